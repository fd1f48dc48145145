//! Variables and objects that live for the whole run.

use std::rc::Rc;

use heaplight_c::*;
use heaplight_source::Span;

use crate::Set;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Global {
    Variable(VariableId),
    Object(ObjectId),
}

impl Global {
    pub fn all(program: &Program) -> impl Iterator<Item = Global> {
        let variables = program.variable_ids().filter(|&it| program[it].owner.is_none());
        let is_global = |&object: &ObjectId| {
            matches!(program[object].kind, ObjectKind::Global { .. } | ObjectKind::Text)
        };
        let objects = program.object_ids().filter(is_global);
        variables.map(Global::Variable).chain(objects.map(Global::Object))
    }

    pub fn name(self, program: &Program) -> &Rc<str> {
        match self {
            Global::Variable(variable) => &program[variable].name,
            Global::Object(object) => &program[object].name,
        }
    }

    pub fn span(self, program: &Program) -> Span {
        match self {
            Global::Variable(variable) => program[variable].span,
            Global::Object(object) => program[object].span,
        }
    }

    pub fn is_exported(self, program: &Program) -> bool {
        match self {
            Global::Variable(variable) => program[variable].is_exported,
            Global::Object(it) => program[it].kind == ObjectKind::Global { is_exported: true },
        }
    }

    pub fn is_constant(self, program: &Program) -> bool {
        match self {
            Global::Variable(variable) => program[variable].is_constant,
            Global::Object(it) => program[it].is_constant || program[it].kind == ObjectKind::Text,
        }
    }

    pub fn is_library(self, program: &Program) -> bool {
        matches!(self, Global::Variable(variable) if program[variable].is_library)
    }
}

/// The globals that are written after the start.
#[derive(Default)]
pub struct Written {
    /// Some edge names it as the place that it writes.
    pub surely: Set<Global>,
    /// That, or its address is used for more than reading.
    pub possibly: Set<Global>,
    /// Its address is used for more than accessing it there and then.
    pub escaped: Set<Global>,
    /// It holds a mutex or a semaphore.
    pub by_threads: Set<Global>,
}

pub fn written(program: &Program, starts: &[FunctionId]) -> Written {
    let mut written = Written::default();
    for Edge { from, action, .. } in &program.edges {
        let mut read = action.expressions();
        let place = match action {
            Action::Store { .. } | Action::Fill { .. } | Action::Copy { .. } => {
                read[0].base_object().inspect(|_| _ = read.remove(0)).map(Global::Object)
            }
            Action::Error { .. } => continue,
            _ => action.target().filter(|&it| program[it].owner.is_none()).map(Global::Variable),
        };
        if !starts.contains(&program[*from].function) {
            written.surely.extend(place);
        }
        for expression in read {
            note_escapes(expression, &mut written.escaped);
        }
        if let Action::Thread(
            ThreadAction::Lock(address) | ThreadAction::Wait(address) | ThreadAction::Post(address),
        ) = action
        {
            written.by_threads.extend(address.base_object().map(Global::Object));
        }
    }
    written.possibly = &written.surely | &written.escaped;
    written
}

fn note_escapes(expression: &Expression, escaped: &mut Set<Global>) {
    match &expression.kind {
        ExpressionKind::Address { object, .. } => _ = escaped.insert(Global::Object(*object)),
        ExpressionKind::Query(..) => {}
        ExpressionKind::Binary(operator, _) if operator.is_comparison() => {}
        ExpressionKind::Load(address) if address.base_object().is_some() => {}
        _ => {
            for operand in expression.operands() {
                note_escapes(operand, escaped);
            }
        }
    }
}

pub fn mentioned<'a>(program: &Program, edges: impl Iterator<Item = &'a Edge>) -> Set<Global> {
    let mut found = Set::default();
    for Edge { action, .. } in edges {
        found.extend(action.target().map(Global::Variable));
        for expression in action.expressions() {
            expression.visit(&mut |part| match part.kind {
                ExpressionKind::Variable(it) => _ = found.insert(Global::Variable(it)),
                ExpressionKind::Address { object, .. } => _ = found.insert(Global::Object(object)),
                _ => {}
            });
        }
    }
    found.retain(|it| !matches!(*it, Global::Variable(local) if program[local].owner.is_some()));
    found
}

/// Turns an exported variable into an object, so that pointers can lead to it.
pub fn move_to_memory(program: &mut Program, variable: VariableId) -> ObjectId {
    let Variable { name, scalar, span, pointee, pointee_size, .. } = program[variable].clone();
    let stored = if scalar == Scalar::BOOL { Scalar::BYTE } else { scalar };
    let shape = pointee_size.map_or(Shape::Number(stored), |_| Shape::Pointer(pointee.into()));
    let (object, kind) =
        (ObjectId(program.objects.len() as u32), ObjectKind::Global { is_exported: true });
    let size = stored.bytes();
    program.objects.push(Object {
        is_incomplete: false,
        name,
        address: 0,
        size,
        kind,
        is_constant: false,
        shape,
        span,
        alignment: size,
    });
    program[variable].is_exported = false;
    let address =
        Expression { kind: ExpressionKind::Address { object, offset: 0 }, scalar: program.pointer };
    program.rewrite(&mut |part| match part.kind == ExpressionKind::Variable(variable) {
        true => address.clone().load(stored).convert(scalar),
        false => part,
    });
    for edge in program.edge_ids() {
        if program[edge].action.target() != Some(variable) {
            continue;
        }
        let store = |value: Expression| Action::Store {
            address: address.clone(),
            value: value.convert(stored),
        };
        if let Action::Assign { value, .. } = &program[edge].action {
            program[edge].action = store(value.clone());
            continue;
        }
        let owner = Some(program[program[edge].from].function);
        let carrier = Variable { owner, is_temporary: true, ..program[variable].clone() };
        let carrier = program.add_variable(carrier);
        *program[edge].action.target_mut().expect("it has a target") = carrier;
        program.insert_after(edge, store(program.read(carrier)));
    }
    object
}
