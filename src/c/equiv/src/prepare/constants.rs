//! Globals that never change. Each pair may rely on their values, and not only the whole program.

use heaplight_c::*;

use crate::model::{Both, Global, Model};
use crate::{Map, Set};

/// A larger table stays in memory.
const LARGEST_TABLE: u64 = 1 << 12;

#[derive(Default)]
pub struct Constants {
    variables: Map<VariableId, u64>,
    objects: Map<ObjectId, Vec<u8>>,
}

impl Constants {
    /// Puts the value of each constant variable in its place.
    pub fn propagate(program: &mut Program, model: &Model) -> Constants {
        let mut constants = Constants::default();
        for &global in &model.interface.constants {
            let Some(machine) = model.initial.holder(&model.program, global) else { continue };
            match global {
                Global::Variable(variable) if program[variable].pointee_size.is_none() => {
                    constants.variables.extend(machine.variable(variable).map(|it| (variable, it)));
                }
                Global::Object(object) if program[object].size <= LARGEST_TABLE => {
                    let Object { address, size, .. } = program[object];
                    let byte = |offset| Some(machine.peek(address + offset, Scalar::BYTE)? as u8);
                    let bytes: Option<Vec<u8>> = (0..size).map(byte).collect();
                    constants.objects.extend(bytes.map(|bytes| (object, bytes)));
                }
                _ => {}
            }
        }
        program.rewrite(&mut |part| match part.kind {
            ExpressionKind::Variable(it) if let Some(&value) = constants.variables.get(&it) => {
                Expression::constant(value, part.scalar)
            }
            _ => part,
        });
        constants
    }

    pub fn globals(&self) -> impl Iterator<Item = Global> {
        let variables = self.variables.keys().copied().map(Global::Variable);
        variables.chain(self.objects.keys().copied().map(Global::Object))
    }

    pub fn bytes(&self, object: ObjectId) -> Option<&[u8]> {
        self.objects.get(&object).map(Vec::as_slice)
    }
}

/// Takes the writes to these globals out of the start functions.
pub fn forget_initial_values(
    program: &mut Program,
    starts: Both<FunctionId>,
    globals: &Set<Global>,
) {
    for edge in program.edge_ids() {
        let action = &program[edge].action;
        let place = match action {
            Action::Store { .. } | Action::Fill { .. } | Action::Copy { .. } => {
                action.expressions()[0].base_object().map(Global::Object)
            }
            _ => action.target().map(Global::Variable),
        };
        let is_initial = starts.contains(&program[program[edge].from].function);
        if is_initial && place.is_some_and(|place| globals.contains(&place)) {
            program[edge].action = Action::Skip;
        }
    }
}

/// Removes the branches that a constant condition rules out.
pub fn fold_branches(mut program: Program) -> Program {
    for at in program.location_ids() {
        if let [yes, no] = program[at].outgoing[..]
            && let Some(value) = program[yes].action.expressions()[0].as_constant()
        {
            let taken = if value == 0 { no } else { yes };
            program[taken].action = Action::Skip;
            program[at].outgoing = vec![taken];
        }
    }
    program.normalized()
}
