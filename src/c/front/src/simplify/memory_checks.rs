//! Puts a check before every access to memory, every `free`, and arithmetic on pointers.

use super::accesses::{Path, both, either, truth};
use crate::*;

/// What must hold before an action, and what happens otherwise.
struct Obligation {
    holds: Expression,
    failure: Action,
}

struct Collector<'a> {
    program: &'a Program,
    /// Some object is read-only.
    has_constants: bool,
    /// The start function gives the constants their bytes.
    is_in_start: bool,
    obligations: Vec<Obligation>,
}

/// The automata must be in order, with their objects placed.
pub fn insert(program: &mut Program) {
    let has_constants = program.objects.iter().any(Object::is_read_only);
    // For each edge, the conditions that are known to hold behind it.
    let mut known_after: Vec<Vec<Expression>> = vec![Vec::new(); program.edges.len()];
    for mut at in program.location_ids() {
        let outgoing = program[at].outgoing.clone();
        let Some(&first) = outgoing.first() else { continue };
        let mut known = match &program[at].incoming[..] {
            [only] if !program[at].is_loop_head => std::mem::take(&mut known_after[only.index()]),
            _ => Vec::new(),
        };
        let is_in_start = program[at].function == program.start;
        let mut collector =
            Collector { program, has_constants, is_in_start, obligations: Vec::new() };
        collector.action(&program[first].action);
        for Obligation { holds, failure } in collector.obligations {
            if !known.contains(&holds) {
                at = program.insert_check(at, holds.clone(), failure, program[first].span);
                known.push(holds);
            }
        }
        known.retain(|condition| !may_change(&program[first].action, condition));
        known.drain(..known.len().saturating_sub(MOST_REMEMBERED));
        for edge in outgoing {
            known_after[edge.index()] = known.clone();
        }
    }
}

/// A check is left out if it is among this many that the same straight code has passed.
const MOST_REMEMBERED: usize = 16;

fn may_change(action: &Action, condition: &Expression) -> bool {
    let mut is_changed = false;
    condition.visit(&mut |part| {
        is_changed |= match (action, &part.kind) {
            (Action::Assume { .. }, _) => false,
            (_, ExpressionKind::Variable(variable)) if action.target() == Some(*variable) => true,
            (Action::Assign { .. } | Action::Input { .. } | Action::Approximate { .. }, _) => false,
            (Action::Store { .. }, kind) => matches!(kind, ExpressionKind::Load(_)),
            _ => true,
        }
    });
    is_changed
}

impl Collector<'_> {
    fn action(&mut self, action: &Action) {
        let always = truth(true);
        let word = |bytes| Expression::constant(bytes, self.program.pointer);
        match action {
            Action::Error { .. } => {}
            Action::Store { address, value } => {
                self.value(value, &always);
                self.access(address, word(value.scalar.bytes()), Fault::InvalidWrite, &always);
            }
            Action::Fill { address, size, byte } => {
                for operand in [size].into_iter().chain(byte) {
                    self.value(operand, &always);
                }
                self.access(address, size.clone(), Fault::InvalidWrite, &always);
            }
            Action::Copy { destination, source, size } => {
                self.value(size, &always);
                self.access(source, size.clone(), Fault::InvalidRead, &always);
                self.access(destination, size.clone(), Fault::InvalidWrite, &always);
            }
            Action::Thread(
                ThreadAction::Lock(address)
                | ThreadAction::Unlock(address)
                | ThreadAction::Wait(address)
                | ThreadAction::Post(address),
            ) => self.access(address, word(Scalar::INT.bytes()), Fault::InvalidWrite, &always),
            _ => {
                for operand in action.expressions() {
                    self.value(operand, &always);
                }
            }
        }
        match action {
            Action::Release { address, storage: Storage::Heap } => self.free(address),
            Action::Allocate { size, .. } => {
                let largest = word(self.program.space().largest_object());
                let reason = "So large a block is not supported.".into();
                self.require(
                    size.clone().binary(BinaryOperator::LessEqual, largest),
                    Action::Unsupported { reason },
                );
            }
            _ => {}
        }
    }

    fn require(&mut self, holds: Expression, failure: Action) {
        if holds != truth(true) {
            self.obligations.push(Obligation { holds, failure });
        }
    }

    fn require_if(&mut self, guard: &Expression, holds: Expression, failure: Action) {
        self.require(either(guard.clone().unary(UnaryOperator::Not), holds), failure);
    }

    /// The expression is evaluated where the guard holds.
    fn value(&mut self, expression: &Expression, guard: &Expression) {
        let narrowed = |test: &Expression, holds: bool| {
            both(
                guard.clone(),
                if holds { test.clone() } else { test.clone().unary(UnaryOperator::Not) },
            )
        };
        match &expression.kind {
            ExpressionKind::Load(address) => {
                let bytes = Expression::constant(expression.scalar.bytes(), self.program.pointer);
                self.access(address, bytes, Fault::InvalidRead, guard);
            }
            ExpressionKind::Binary(BinaryOperator::Advance, _) | ExpressionKind::Address { .. } => {
                let path = self.path(expression, guard);
                let holds = path.stays_near(self.program);
                let failure =
                    Action::Error { fault: Fault::StrayPointer, operands: vec![path.base] };
                self.require_if(guard, holds, failure);
            }
            ExpressionKind::Conditional(parts) => {
                self.value(&parts[0], guard);
                self.value(&parts[1], &narrowed(&parts[0], true));
                self.value(&parts[2], &narrowed(&parts[0], false));
            }
            ExpressionKind::Binary(
                operator @ (BinaryOperator::And | BinaryOperator::Or),
                parts,
            ) if expression.scalar == Scalar::BOOL => {
                self.value(&parts[0], guard);
                self.value(&parts[1], &narrowed(&parts[0], *operator == BinaryOperator::And));
            }
            _ => {
                for operand in expression.operands() {
                    self.value(operand, guard);
                }
            }
        }
    }

    /// Checks what an address is computed from.
    fn path(&mut self, address: &Expression, guard: &Expression) -> Path {
        match &address.kind {
            ExpressionKind::Binary(BinaryOperator::Advance, parts) => {
                self.path(&parts[0], guard);
                self.value(&parts[1], guard);
            }
            ExpressionKind::Address { .. } => {}
            _ => self.value(address, guard),
        }
        Path::of(address)
    }

    fn access(
        &mut self,
        address: &Expression,
        bytes: Expression,
        fault: Fault,
        guard: &Expression,
    ) {
        let path = self.path(address, guard);
        let failure = Action::Error {
            fault,
            operands: vec![path.base.clone(), path.distance(), bytes.clone()],
        };
        let outside = match path.base.base_object() {
            Some(object) if self.program[object].is_incomplete => {
                let reason =
                    "So distant an element of an array of unknown length is not supported.";
                Action::Unsupported { reason: reason.into() }
            }
            _ => failure.clone(),
        };
        self.require_if(guard, path.is_inside(self.program, &bytes), outside);
        if fault == Fault::InvalidWrite && !self.is_in_start {
            let is_constant = match path.base.base_object() {
                Some(object) => truth(self.program[object].is_read_only()),
                None if self.has_constants => path.base.query(Query::IsReadOnly),
                None => truth(false),
            };
            let writes_constant = both(bytes.is_nonzero(), is_constant);
            self.require_if(guard, writes_constant.unary(UnaryOperator::Not), failure);
        }
    }

    fn free(&mut self, pointer: &Expression) {
        let zero = Expression::constant(0, pointer.scalar);
        let is_null = pointer.clone().binary(BinaryOperator::Equal, zero.clone());
        let is_start = pointer.clone().query(Query::Offset).binary(BinaryOperator::Equal, zero);
        let holds = match pointer.base_object() {
            Some(_) => truth(false),
            None => either(is_null, both(pointer.clone().query(Query::IsOnHeap), is_start)),
        };
        self.require(
            holds,
            Action::Error { fault: Fault::InvalidFree, operands: vec![pointer.clone()] },
        );
    }
}
