//! What an entry takes: its parameters, the globals that it may find changed, and the standard input.

use std::rc::Rc;

use heaplight_c::*;

use crate::budgets::BUDGETS;
use crate::model::{Global, Model};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// One for each field.
    pub values: Vec<Value>,
    /// The standard input.
    pub text: Vec<u8>,
    /// How many allocations succeed before one fails.
    pub failing_allocation: Option<u32>,
    /// How often the entry has been called before, with the same arguments.
    pub earlier_calls: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A global keeps its initial value.
    Initial,
    /// The number itself, or the cells of the memory that it points to. In a cell that is a pointer, 0
    /// stands for null, and any other number for that element of this memory, counted from 1.
    Cells(Vec<u64>),
    Null,
    /// It points where this earlier field does.
    Same(usize),
    Address(ObjectId),
}

/// A parameter or a global.
pub struct Field {
    pub name: Rc<str>,
    pub form: Form,
    /// None for a parameter.
    pub global: Option<Global>,
    /// Some version reads it.
    pub is_used: bool,
    /// Of a number, of the first elements behind a pointer, or of a global object.
    pub cells: Vec<MemoryCell>,
}

pub enum Form {
    Number,
    Pointer {
        element: Shape,
        element_size: u64,
        /// The exported objects that it may point to.
        targets: Vec<ObjectId>,
    },
    /// A struct that is passed by value, or a global object.
    Memory {
        size: u64,
    },
}

/// More cells of one input or output are not looked at.
pub const MOST_CELLS: usize = 4096;

impl Field {
    /// The parameters first.
    pub fn all(model: &Model) -> Vec<Field> {
        let program = &model.program;
        let liveness = Liveness::of(program);
        let mut fields = Vec::new();
        for (index, &parameter) in program[model.entries.old].parameters.iter().enumerate() {
            let reads = |&entry: &FunctionId| {
                liveness.is_live(program[entry].entry, program[entry].parameters[index])
            };
            fields.push(Field {
                is_used: model.entries.iter().any(reads),
                ..Field::of(model, parameter)
            });
        }
        for &global in &model.interface.settable {
            let field = match global {
                Global::Variable(variable) => Field::of(model, variable),
                Global::Object(object) => {
                    let Object { name, size, shape, .. } = &program[object];
                    let cells = program
                        .cells(shape, *size)
                        .take(BUDGETS.buffer_elements as usize * 8)
                        .collect();
                    let form = Form::Memory { size: *size };
                    Field { name: name.clone(), form, global: None, is_used: true, cells }
                }
            };
            fields.push(Field { global: Some(global), ..field });
        }
        fields
    }

    fn of(model: &Model, variable: VariableId) -> Field {
        let program = &model.program;
        let Variable { name, scalar, pointee, pointee_size, is_by_value, .. } = &program[variable];
        let field =
            |form, cells| Field { name: name.clone(), form, global: None, is_used: true, cells };
        let (element, element_size) = match (pointee, *pointee_size) {
            (_, None) => {
                let cell =
                    MemoryCell { path: String::new(), offset: 0, scalar: *scalar, pointee: None };
                return field(Form::Number, vec![cell]);
            }
            (Shape::Opaque, _) | (_, Some(0)) => (Shape::Number(Scalar::INT), Scalar::INT.bytes()),
            (shape, Some(size)) => (shape.clone(), size),
        };
        let cells = |shape: &Shape, size| program.cells(shape, size).take(MOST_CELLS).collect();
        if *is_by_value {
            return field(Form::Memory { size: element_size }, cells(&element, element_size));
        }
        let holds_elements = |object: &ObjectId| match &program[*object].shape {
            Shape::Array(inner, _) if **inner == element => true,
            shape => *shape == element,
        };
        let targets = model.interface.observed.iter().filter_map(|global| match *global {
            Global::Object(object) if global.is_exported(program) && !model.is_partial => {
                Some(object)
            }
            _ => None,
        });
        let targets = targets.filter(holds_elements).collect();
        let array = Shape::Array(element.clone().into(), element_size);
        let form = Form::Pointer { element, element_size, targets };
        field(form, cells(&array, BUDGETS.buffer_elements * element_size))
    }

    /// The bytes of the memory that holds so many of its cells.
    pub fn size(&self, cells: usize) -> u64 {
        match self.form {
            Form::Number => 0,
            Form::Memory { size } => size,
            Form::Pointer { element_size, .. } => {
                let last = cells.checked_sub(1).map(|last| self.cells[last].offset);
                last.map_or(0, |offset| (offset / element_size + 1) * element_size)
            }
        }
    }

    /// Whether the cell is a pointer that may lead to an element of the same memory.
    pub fn is_link(&self, cell: &MemoryCell) -> bool {
        matches!(&self.form, Form::Pointer { element, .. } if cell.pointee.as_deref() == Some(element))
    }

    /// Whether it may point where the other does.
    pub fn may_alias(&self, other: &Field) -> bool {
        match (&self.form, &other.form) {
            (Form::Pointer { element: own, .. }, Form::Pointer { element, .. }) => own == element,
            _ => false,
        }
    }
}
