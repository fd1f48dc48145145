//! Which objects a write through an unknown pointer can reach.

use heaplight_c::{Action, BinaryOperator, Expression, ExpressionKind, Program};

pub struct Aliasing {
    /// The object's address is only ever used to access it on the spot.
    is_private: Vec<bool>,
}

impl Aliasing {
    pub fn of(program: &Program) -> Aliasing {
        let mut aliasing = Aliasing { is_private: vec![true; program.objects.len()] };
        for edge in &program.edges {
            let addresses = match edge.action {
                Action::Error { .. } => continue,
                Action::Store { .. } | Action::Fill { .. } => 1,
                _ => 0,
            };
            for (index, expression) in edge.action.expressions().into_iter().enumerate() {
                aliasing.scan(expression, index < addresses);
            }
        }
        aliasing
    }

    fn scan(&mut self, expression: &Expression, is_accessed: bool) {
        match &expression.kind {
            ExpressionKind::Address { object, .. } => {
                self.is_private[object.index()] &= is_accessed
            }
            ExpressionKind::Load(address) => self.scan(address, true),
            ExpressionKind::Binary(BinaryOperator::Advance, parts) => {
                self.scan(&parts[0], is_accessed);
                self.scan(&parts[1], false);
            }
            _ => {
                for operand in expression.operands() {
                    self.scan(operand, false);
                }
            }
        }
    }

    /// Whether the address lies in an object that no pointer leads to.
    pub fn is_private(&self, program: &Program, address: u64) -> bool {
        program.object_at(address).is_some_and(|object| self.is_private[object.index()])
    }
}
