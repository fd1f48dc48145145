use std::collections::BTreeSet;

use heaplight_c::*;

use super::Hidden;

/// What a function and its callees may touch, leaving out the threads that they start.
#[derive(Clone, Default)]
pub struct Footprint {
    /// The globals that are read or written.
    pub touched: BTreeSet<VariableId>,
    pub written: BTreeSet<VariableId>,
    /// The local objects, whose contents are dead after the call.
    pub frames: BTreeSet<ObjectId>,
    /// The same inputs may lead to different runs.
    pub chooses: bool,
}

impl Footprint {
    pub fn include(&mut self, other: &Footprint) {
        self.touched.extend(&other.touched);
        self.written.extend(&other.written);
        self.frames.extend(&other.frames);
        self.chooses |= other.chooses;
    }

    fn write(&mut self, variable: VariableId) {
        self.touched.insert(variable);
        self.written.insert(variable);
    }
}

impl Hidden {
    /// An approximated value that its arguments alone do not decide.
    pub fn is_read_by(operation: &Operation, _: &[Expression]) -> bool {
        !operation.is_pure()
    }
}

pub fn footprints(
    program: &Program,
    hidden: Hidden,
    registers: &crate::Set<VariableId>,
) -> Vec<Footprint> {
    let mut all: Vec<_> =
        program.function_ids().map(|function| own(program, function, hidden)).collect();
    let calls = |function| {
        program
            .edges_of(function)
            .filter(|edge| matches!(edge.action, Action::Call { .. }))
            .filter_map(|edge| edge.action.callee())
    };
    // A register is the business of the function that fills it; only the status travels further.
    let travels =
        |variable: &VariableId| !registers.contains(variable) || *variable == hidden.status;
    for group in crate::callees_first(program.function_ids(), calls) {
        let mut joint = Footprint::default();
        group
            .iter()
            .flat_map(|&member| calls(member).chain([member]))
            .for_each(|function| joint.include(&all[function.index()]));
        joint.touched.retain(travels);
        joint.written.retain(travels);
        for member in group {
            let footprint = &mut all[member.index()];
            footprint.touched.retain(|variable| footprint.written.contains(variable));
            footprint.include(&joint);
        }
    }
    all
}

fn own(program: &Program, function: FunctionId, hidden: Hidden) -> Footprint {
    let mut footprint = Footprint::default();
    for Edge { action, .. } in program.edges_of(function) {
        for expression in action.expressions() {
            expression.visit(&mut |part| match part.kind {
                ExpressionKind::Variable(variable) if program[variable].owner.is_none() => {
                    _ = footprint.touched.insert(variable)
                }
                ExpressionKind::Load(_) => _ = footprint.touched.insert(hidden.memory),
                ExpressionKind::Address { object, .. }
                    if matches!(program[object].kind, ObjectKind::Local(_)) =>
                {
                    _ = footprint.frames.insert(object)
                }
                _ => {}
            });
        }
        action
            .target()
            .into_iter()
            .filter(|&target| program[target].owner.is_none())
            .for_each(|target| footprint.write(target));
        match action {
            Action::Thread(_)
            | Action::Store { .. }
            | Action::Copy { .. }
            | Action::Fill { byte: Some(_), .. } => footprint.write(hidden.memory),
            Action::Fill { .. } => {
                footprint.write(hidden.memory);
                footprint.chooses = true;
            }
            Action::Allocate { .. } => footprint.write(hidden.heap_top),
            Action::External { writes, .. } => {
                footprint.write(hidden.world);
                footprint.touched.insert(hidden.memory);
                footprint.written.extend(writes.first().map(|_| hidden.memory));
            }
            Action::Input { source, .. } if crate::search::is_from_outside(source) => {
                footprint.write(hidden.world)
            }
            Action::Input { .. } => footprint.chooses = true,
            Action::Approximate { operation, arguments, .. }
                if Hidden::is_read_by(operation, arguments) =>
            {
                footprint.touched.extend([hidden.memory, hidden.world]);
                footprint.chooses |= arguments.is_empty();
            }
            _ => {}
        }
    }
    footprint
}
