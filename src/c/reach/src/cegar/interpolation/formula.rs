//! Interpolants, written as C conditions.

use std::collections::BTreeSet;
use std::rc::Rc;

use heaplight_c::{BinaryOperator, Expression, ExpressionKind, Scalar, UnaryOperator, VariableId};

use crate::program::Flow;
use crate::values::Tracked;

/// Says that not all of some conditions hold, whatever values its bound variables have.
#[derive(Clone)]
pub struct Formula {
    /// None is `true`.
    pub(super) denied: Option<Rc<[Expression]>>,
    pub bound: Rc<[VariableId]>,
}

pub(crate) fn literal(condition: Expression, holds: bool) -> Expression {
    if holds { condition } else { condition.unary(UnaryOperator::Not) }
}

/// The comparisons that a condition is made of, each in one of its two signs.
pub(crate) fn atoms(condition: &Expression) -> Vec<Expression> {
    use BinaryOperator::{GreaterEqual, LessEqual, NotEqual};
    match &condition.kind {
        ExpressionKind::Constant(_) => Vec::new(),
        ExpressionKind::Unary(..) | ExpressionKind::Binary(..) | ExpressionKind::Conditional(_)
            if condition.operands().iter().all(|operand| operand.scalar == Scalar::BOOL) =>
        {
            condition.operands().iter().flat_map(atoms).collect()
        }
        ExpressionKind::Binary(NotEqual | LessEqual | GreaterEqual, _) => {
            vec![literal(condition.clone(), false)]
        }
        _ => vec![condition.clone()],
    }
}

pub(crate) fn mentions(expression: &Expression, is_wanted: &dyn Fn(VariableId) -> bool) -> bool {
    match expression.kind {
        ExpressionKind::Variable(variable) => is_wanted(variable),
        _ => expression.operands().iter().any(|operand| mentions(operand, is_wanted)),
    }
}

fn join(
    conditions: impl Iterator<Item = Expression>,
    operator: BinaryOperator,
) -> Option<Expression> {
    conditions.reduce(|left, right| left.binary(operator, right))
}

impl Formula {
    pub fn truth() -> Formula {
        Formula { denied: None, bound: [].into() }
    }

    pub fn falsity() -> Formula {
        Formula { denied: Some([].into()), bound: [].into() }
    }

    pub fn all(conditions: impl Iterator<Item = Expression>) -> Formula {
        let denied = join(conditions, BinaryOperator::And).map(|all| [literal(all, false)].into());
        Formula { denied, bound: [].into() }
    }

    pub fn of(condition: Expression) -> Formula {
        match condition.as_constant() {
            Some(1) => Formula::truth(),
            _ => Formula::all([condition].into_iter()),
        }
    }

    pub fn is_true(&self) -> bool {
        self.denied.is_none()
    }

    /// It has no quantifier.
    pub fn is_plain(&self) -> bool {
        self.bound.is_empty()
    }

    pub fn is_same(&self, other: &Formula) -> bool {
        self.denied == other.denied
    }

    fn conditions(&self) -> impl Iterator<Item = &Expression> {
        self.denied.iter().flat_map(|denied| denied.iter())
    }

    /// The formula with its bound variables left free.
    pub fn body(&self) -> Expression {
        let cases = self.conditions().map(|condition| literal(condition.clone(), false));
        join(cases, BinaryOperator::Or)
            .unwrap_or(Expression::constant(self.is_true().into(), Scalar::BOOL))
    }

    pub fn predicates(&self) -> Vec<Expression> {
        let is_free =
            |atom: &Expression| !mentions(atom, &|variable| self.bound.contains(&variable));
        self.conditions().flat_map(atoms).filter(is_free).collect()
    }

    pub fn collect_items(&self, flow: &Flow, items: &mut BTreeSet<Tracked>) {
        for condition in self.conditions() {
            condition.visit(&mut |part| match &part.kind {
                ExpressionKind::Variable(variable) if !self.bound.contains(variable) => {
                    items.insert(Tracked::Variable(flow.origin(*variable)));
                }
                ExpressionKind::Load(address) => {
                    items.insert(address.base_object().map_or(Tracked::Heap, Tracked::Object));
                }
                ExpressionKind::Query(query, _) if query.reads_header() => {
                    items.insert(Tracked::Heap);
                }
                _ => {}
            });
        }
    }
}
