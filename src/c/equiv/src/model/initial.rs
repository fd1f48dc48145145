//! What the globals hold before the first call, as the machine finds by running each start function.

use std::rc::Rc;

use heaplight_c::*;
use heaplight_c_semantics::machine::{Chooser, Code, Machine, Mode, Stop};

use super::globals::{Global, mentioned};
use super::versions::{Both, Version};
use crate::Set;

pub struct InitialValues {
    machines: Both<Machine>,
    /// The globals that each version sets.
    set: Both<Set<Global>>,
    /// All values could be computed.
    is_exact: bool,
}

pub enum Agreement {
    Same,
    /// With the name of the first number that differs, such as `table[2]`.
    Differs {
        name: String,
        scalar: Scalar,
        values: Both<u64>,
    },
    Unknown,
}

/// What another file initialises stays unknown.
struct DefinedElsewhere;

impl Chooser for DefinedElsewhere {
    fn input(&mut self, _: &Machine, _: EdgeId, _: Scalar) -> Option<u64> {
        None
    }

    fn memory(&mut self, _: u64, _: Scalar) -> Option<u64> {
        None
    }
}

impl InitialValues {
    pub fn after(program: &Program, starts: Both<FunctionId>) -> InitialValues {
        let code = Rc::new(Code::new(program, Mode::Fast));
        let mut is_exact = true;
        let machines = starts.map(|start| {
            let mut machine = Machine::new(program, code.clone());
            machine.call(program, start, &[]);
            is_exact &= machine.run(program, &mut DefinedElsewhere, u64::MAX) == Stop::Finished;
            is_exact &= program.edges_of(start).all(|edge| match edge.action {
                Action::Approximate { target, .. } => machine.variable(target).is_some(),
                _ => true,
            });
            machine
        });
        let set = starts.map(|start| mentioned(program, program.edges_of(start)));
        InitialValues { machines, set, is_exact }
    }

    pub fn compare(&self, program: &Program, global: Global) -> Agreement {
        let differs = |name: String, scalar, values: Both<Option<u64>>| match values {
            Both { old: Some(old), new: Some(new) } => {
                Agreement::Differs { name, scalar, values: Both { old, new } }
            }
            _ => Agreement::Unknown,
        };
        let machines = self.machines.each_ref();
        match global {
            _ if !self.is_exact => Agreement::Unknown,
            Global::Variable(variable) => {
                let Variable { name, scalar, pointee_size, .. } = &program[variable];
                match machines.map(|machine| machine.variable(variable)) {
                    values if values.old == values.new => Agreement::Same,
                    _ if pointee_size.is_some() => Agreement::Unknown,
                    values => differs(name.to_string(), *scalar, values),
                }
            }
            Global::Object(object) => {
                let Object { name, address, size, shape, .. } = &program[object];
                if machines.old.object(*address) == machines.new.object(*address) {
                    return Agreement::Same;
                }
                for cell in program.cells(shape, *size) {
                    match machines.map(|it| it.peek(address + cell.offset, cell.scalar)) {
                        values if values.old == values.new => {}
                        _ if cell.pointee.is_some() => return Agreement::Unknown,
                        values => {
                            return differs(format!("{name}{}", cell.path), cell.scalar, values);
                        }
                    }
                }
                Agreement::Same
            }
        }
    }

    /// A machine that has the one initial value of a global, unless the versions disagree on it.
    pub fn holder(&self, program: &Program, global: Global) -> Option<&Machine> {
        match self.set.each_ref().map(|set| set.contains(&global)) {
            _ if !self.is_exact => None,
            Both { old: true, new: true } => {
                let is_same = matches!(self.compare(program, global), Agreement::Same);
                is_same.then_some(&self.machines[Version::Old])
            }
            is_set => Some(&self.machines[is_set.only()?]),
        }
    }
}
