use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use heaplight_source::{Diagnostic, Span};

use super::{Action, Expression, Records, Scalar, Shape};

/// Each table is indexed by its id type: `program[edge]`.
#[derive(Clone, Debug)]
pub struct Program {
    pub functions: Vec<Function>,
    pub locations: Vec<Location>,
    pub edges: Vec<Edge>,
    pub variables: Vec<Variable>,
    pub objects: Vec<Object>,
    pub records: Records,
    /// Where a run begins: it sets the globals and calls `main`. Reaching its exit ends the run.
    pub start: FunctionId,
    pub pointer: Scalar,
    /// See [`Program::space`].
    pub region_bits: u8,
    pub warnings: Vec<Diagnostic>,
    /// What the file calls or mentions, and some other file has to define.
    pub undefined_functions: BTreeSet<Rc<str>>,
    pub undefined_variables: BTreeSet<Rc<str>>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Rc<str>,
    /// The whole definition.
    pub span: Span,
    /// No edge leads here.
    pub entry: LocationId,
    /// No edge leaves from here; control goes back to the caller.
    pub exit: LocationId,
    /// A struct is passed as its address. One is returned through an extra, last parameter.
    pub parameters: Vec<VariableId>,
    /// Holds the returned value at the exit.
    pub result: Option<VariableId>,
    /// All that an activation owns, with the parameters and the result.
    pub locals: Vec<VariableId>,
    /// In reverse postorder, so only edges into loop heads lead backwards. Ids rise along it.
    pub locations: Vec<LocationId>,
    /// It lies on a cycle of calls.
    pub is_recursive: bool,
    /// It is not `static`.
    pub is_exported: bool,
    /// It belongs to the standard library, and all its spans are those of a call of it.
    pub is_library: bool,
}

impl Function {
    pub fn closing_brace(&self) -> Span {
        Span { start: self.span.end.saturating_sub(1).max(self.span.start), ..self.span }
    }
}

#[derive(Clone, Debug)]
pub struct Location {
    pub function: FunctionId,
    /// None, one, or two `Assume` edges on one condition, the true one first.
    pub outgoing: Vec<EdgeId>,
    pub incoming: Vec<EdgeId>,
    /// Every cycle within a function passes through a loop head.
    pub is_loop_head: bool,
    /// The loop or label that starts here, or else the code that runs next.
    pub span: Span,
}

/// Both ends lie in one function.
#[derive(Clone, Debug)]
pub struct Edge {
    pub from: LocationId,
    pub to: LocationId,
    pub action: Action,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// As people know it (`i`, `point.x`), and not unique.
    pub name: Rc<str>,
    pub scalar: Scalar,
    /// None for globals and static locals.
    pub owner: Option<FunctionId>,
    pub span: Span,
    /// The source has no name for it.
    pub is_temporary: bool,
    /// A global that is not `static`.
    pub is_exported: bool,
    /// Its bits are those of a `float` or a `double`.
    pub is_float: bool,
    /// A global that is declared `const`.
    pub is_constant: bool,
    /// A global in which the standard library keeps its own state.
    pub is_library: bool,
    /// A parameter that is the address of a struct, which the function copies or returns.
    pub is_by_value: bool,
    /// It is named `&x`, and holds the address of the allocated local `x`.
    pub is_address_of_local: bool,
    /// For a pointer, the size of what it points to (0 when unknown).
    pub pointee_size: Option<u64>,
    pub pointee: Shape,
}

impl Variable {
    pub fn new(name: &str, scalar: Scalar, owner: Option<FunctionId>, span: Span) -> Variable {
        let name = name.into();
        Variable {
            name,
            scalar,
            owner,
            span,
            is_temporary: false,
            is_exported: false,
            is_float: false,
            is_constant: false,
            is_library: false,
            is_by_value: false,
            is_address_of_local: false,
            pointee_size: None,
            pointee: Shape::Opaque,
        }
    }
}

/// A named stretch of memory.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: Rc<str>,
    pub address: u64,
    pub size: u64,
    /// It is only declared, as in `extern int a[];`, so its size is an assumption.
    pub is_incomplete: bool,
    /// A compiler puts it at a multiple of this.
    pub alignment: u64,
    pub kind: ObjectKind,
    /// It is declared `const`.
    pub is_constant: bool,
    pub shape: Shape,
    pub span: Span,
}

impl Object {
    /// Nothing but the start function may write to it.
    pub fn is_read_only(&self) -> bool {
        self.kind == ObjectKind::Text
            || self.is_constant && matches!(self.kind, ObjectKind::Global { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Global {
        is_exported: bool,
    },
    /// No pointer to it is used after its life. For reachability, its function never runs twice
    /// at once. Other locals are allocated instead.
    Local(FunctionId),
    /// A string literal, which nothing but the start function writes.
    Text,
    /// What a function pointer points to.
    Code,
}

macro_rules! table {
    ($id:ident, $item:ty, $field:ident, $all:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }

        impl Program {
            pub fn $all(&self) -> impl DoubleEndedIterator<Item = $id> + use<> {
                (0..self.$field.len() as u32).map($id)
            }
        }
    };
}

table!(FunctionId, Function, functions, function_ids);
table!(LocationId, Location, locations, location_ids);
table!(EdgeId, Edge, edges, edge_ids);
table!(VariableId, Variable, variables, variable_ids);
table!(ObjectId, Object, objects, object_ids);

impl Program {
    pub fn read(&self, variable: VariableId) -> Expression {
        Expression::variable(variable, self[variable].scalar)
    }

    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId(self.variables.len() as u32 - 1)
    }

    pub fn add_location(&mut self, function: FunctionId) -> LocationId {
        let (outgoing, incoming, span) = (Vec::new(), Vec::new(), Span::default());
        self.locations.push(Location { function, outgoing, incoming, is_loop_head: false, span });
        LocationId(self.locations.len() as u32 - 1)
    }

    pub fn add_edge(&mut self, edge: Edge) {
        let id = EdgeId(self.edges.len() as u32);
        self[edge.from].outgoing.push(id);
        self[edge.to].incoming.push(id);
        self.edges.push(edge);
    }

    pub fn starts_threads(&self) -> bool {
        self.edges
            .iter()
            .any(|it| matches!(it.action, Action::Thread(super::ThreadAction::Spawn { .. })))
    }

    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        self.function_ids().find(|&function| &*self[function].name == name)
    }

    pub fn edges_of(&self, function: FunctionId) -> impl Iterator<Item = &Edge> {
        let outgoing = self[function].locations.iter().flat_map(|&at| &self[at].outgoing);
        outgoing.map(|&edge| &self[edge])
    }

    /// What it calls or starts as a thread, once for each edge.
    pub fn callees_of(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        self.edges_of(function).filter_map(|edge| edge.action.callee())
    }
}
