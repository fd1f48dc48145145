//! Which memory a write through an unknown pointer can reach.

use std::ops::Range;

use heaplight_c::{Action, BinaryOperator, Expression, ExpressionKind, ObjectId, Program};

/// The heap gives exact addresses to blocks up to this size.
pub const LARGEST_BLOCK: u64 = 1 << 24;

/// The room that an allocation takes, with a gap behind it.
pub fn block_size(size: Expression) -> Expression {
    let constant = |value| Expression::constant(value, size.scalar);
    let (padding, mask) = (constant(31), constant(!15));
    size.binary(BinaryOperator::Add, padding).binary(BinaryOperator::And, mask)
}

/// The object that a valid access at this address lies in, if the expression names it.
pub fn base_object(address: &Expression) -> Option<ObjectId> {
    match &address.kind {
        ExpressionKind::Address { object, .. } => Some(*object),
        ExpressionKind::Binary(BinaryOperator::Add, parts) => base_object(&parts[0]),
        _ => None,
    }
}

pub struct Objects {
    /// The object's address is only ever used to access it on the spot.
    is_private: Vec<bool>,
}

impl Objects {
    pub fn of(program: &Program) -> Objects {
        let mut objects = Objects { is_private: vec![true; program.objects.len()] };
        for edge in &program.edges {
            let addresses = match edge.action {
                Action::Store { .. } | Action::Fill { .. } => 1,
                _ => 0,
            };
            for (index, expression) in edge.action.expressions().into_iter().enumerate() {
                objects.scan(expression, index < addresses);
            }
        }
        objects
    }

    fn scan(&mut self, expression: &Expression, is_accessed: bool) {
        match &expression.kind {
            ExpressionKind::Address { object, .. } => {
                self.is_private[object.index()] &= is_accessed
            }
            ExpressionKind::Load(address) => self.scan(address, true),
            ExpressionKind::Binary(BinaryOperator::Add, parts) => {
                self.scan(&parts[0], is_accessed);
                self.scan(&parts[1], false);
            }
            _ => expression.operands().iter().for_each(|operand| self.scan(operand, false)),
        }
    }

    pub fn is_private(&self, program: &Program, address: u64) -> bool {
        program.object_at(address).is_some_and(|object| self.is_private[object.index()])
    }

    pub fn extent(program: &Program, object: ObjectId) -> Range<u64> {
        program[object].address..program[object].address + program[object].size
    }
}
