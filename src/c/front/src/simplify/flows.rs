//! Where pointers can flow, whatever the order of the statements.

use std::collections::{BTreeMap, BTreeSet};

use crate::*;

/// Where a value comes from: the address of an object, or a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Object(ObjectId),
    Variable(VariableId),
}

/// For each source, the locals that get its value. None stands for memory, a global or another
/// thread, where a value may stay for any time.
#[derive(Default)]
pub struct Flows(BTreeMap<Source, BTreeSet<Option<VariableId>>>);

impl Source {
    pub fn of(expression: &Expression) -> Option<Source> {
        match expression.kind {
            ExpressionKind::Address { object, .. } => Some(Source::Object(object)),
            ExpressionKind::Variable(variable) => Some(Source::Variable(variable)),
            _ => None,
        }
    }
}

impl Flows {
    pub fn of(program: &Program) -> Flows {
        let mut flows = Flows::default();
        let local = |variable: VariableId| program[variable].owner.map(|_| variable);
        for edge in &program.edges {
            match &edge.action {
                Action::Assign { target, value } => flows.add(value, local(*target)),
                Action::Store { value, .. } => flows.add(value, None),
                Action::Approximate { target, operation: Operation::Address, arguments } => {
                    flows.add(&arguments[0], local(*target))
                }
                Action::Approximate { arguments, .. } => {
                    for argument in arguments {
                        flows.add(argument, None);
                    }
                }
                Action::Call { callee, arguments, target } => {
                    for (argument, &parameter) in arguments.iter().zip(&program[*callee].parameters)
                    {
                        flows.add(argument, Some(parameter));
                    }
                    if let Some((result, target)) = program[*callee].result.zip(*target) {
                        flows.add(&program.read(result), local(target));
                    }
                }
                Action::Thread(ThreadAction::Spawn { arguments, function, .. }) => {
                    let result = program[*function].result.map(|result| program.read(result));
                    for value in arguments.iter().chain(&result) {
                        flows.add(value, None);
                    }
                }
                _ => {}
            }
        }
        flows
    }

    fn add(&mut self, value: &Expression, to: Option<VariableId>) {
        Flows::sources(value, &mut |source| _ = self.0.entry(source).or_default().insert(to));
    }

    /// Visits the sources from which a pointer could get into a value.
    pub fn sources(value: &Expression, visitor: &mut dyn FnMut(Source)) {
        match &value.kind {
            _ if value.scalar == Scalar::BOOL => {}
            _ if let Some(source) = Source::of(value) => visitor(source),
            ExpressionKind::Load(_) | ExpressionKind::Query(..) => {}
            _ => {
                for operand in value.operands() {
                    Flows::sources(operand, visitor);
                }
            }
        }
    }

    /// The locals that may hold a pointer from the source. None if it may get anywhere.
    pub fn holders(&self, source: Source) -> Option<BTreeSet<VariableId>> {
        let mut holders = BTreeSet::new();
        let mut pending = vec![source];
        while let Some(source) = pending.pop() {
            for &holder in self.0.get(&source).into_iter().flatten() {
                if holders.insert(holder?) {
                    pending.push(Source::Variable(holder?));
                }
            }
        }
        Some(holders)
    }
}
