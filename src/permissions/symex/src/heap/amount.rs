//! Amounts of permission, and wildcards among them.

use heaplight_ivl::{Expression, ExpressionKind, Operator, Part};
use heaplight_logic::{Op, Sort, Term, Terms};

use crate::executor::{Executor, Run};
use crate::prove::Why;
use crate::scope::Scope;

const WILDCARD: &str = "w#wildcard";

#[derive(Clone, Copy)]
pub(crate) struct Amount {
    pub term: Term,
    /// Where this holds, the amount is a multiple of a wildcard, which whoever gives it away may
    /// make as small as they need.
    pub is_wild: Term,
}

impl Amount {
    pub fn whole(terms: &Terms) -> Amount {
        Amount { term: terms.real(1), is_wild: Term::FALSE }
    }

    /// A part of a wildcard is a wildcard, which keeps the arithmetic linear.
    pub fn scaled(self, terms: &Terms, scale: Amount) -> Amount {
        let term = terms.ite(self.is_wild, self.term, terms.multiply(scale.term, self.term));
        Amount { term, is_wild: terms.or(self.is_wild, scale.is_wild) }
    }
}

/// The condition that an amount, which is known not to be negative, is more than 0.
pub(crate) fn is_positive(terms: &Terms, amount: Term) -> Term {
    let node = &terms[amount];
    match (node.op, &*node.arguments) {
        (Op::Apply(symbol), _) if terms[symbol].name.ends_with(&WILDCARD[1..]) => Term::TRUE,
        (Op::Ite, &[condition, then, otherwise]) if node.size < 200 => {
            terms.ite(condition, is_positive(terms, then), is_positive(terms, otherwise))
        }
        (Op::Multiply, &[left, right]) if is_positive(terms, left) == Term::TRUE => {
            is_positive(terms, right)
        }
        _ => terms.less(terms.real(0), amount),
    }
}

impl Executor {
    pub fn wildcard(&mut self, scope: &Scope) -> Term {
        let wildcard = self.fresh(scope, WILDCARD, Sort::Real);
        self.state_fact(
            scope.origin,
            self.terms.less(self.terms.real(0), wildcard),
            Why::Permissions,
        );
        wildcard
    }

    /// The value that `wildcard` has in the expression, if it occurs there.
    pub fn wildcard_for(&mut self, scope: &Scope, amount: &Expression) -> Option<Term> {
        let is_wildcard = |part| matches!(part, Part::Expression(expression) if matches!(*expression.kind, ExpressionKind::Wildcard));
        let occurs = !matches!(*amount.kind, ExpressionKind::Number(_))
            && Part::from(amount).descendants().any(is_wildcard);
        occurs.then(|| self.wildcard(scope))
    }

    pub fn evaluate_amount(
        &mut self,
        scope: &Scope,
        amount: &Expression,
        wildcard: Option<Term>,
    ) -> Run<Amount> {
        let terms = self.terms.clone();
        match (&*amount.kind, wildcard) {
            (ExpressionKind::Wildcard, Some(term)) => Ok(Amount { term, is_wild: Term::TRUE }),
            (ExpressionKind::Operation(Operator::Conditional, operands), Some(_)) => {
                let condition = self.evaluate(scope, &operands[0])?;
                let then = self.evaluate_amount(
                    &scope.assuming(&terms, condition),
                    &operands[1],
                    wildcard,
                )?;
                let otherwise = self.evaluate_amount(
                    &scope.assuming(&terms, terms.not(condition)),
                    &operands[2],
                    wildcard,
                )?;
                let choose =
                    |part: fn(Amount) -> Term| terms.ite(condition, part(then), part(otherwise));
                Ok(Amount {
                    term: choose(|amount| amount.term),
                    is_wild: choose(|amount| amount.is_wild),
                })
            }
            (ExpressionKind::Operation(Operator::Multiply, operands), Some(_)) => {
                let left = self.evaluate_amount(scope, &operands[0], wildcard)?;
                let right = self.evaluate_amount(scope, &operands[1], wildcard)?;
                Ok(Amount {
                    term: terms.multiply(left.term, right.term),
                    is_wild: terms.or(left.is_wild, right.is_wild),
                })
            }
            _ => Ok(Amount { term: self.evaluate(scope, amount)?, is_wild: Term::FALSE }),
        }
    }
}
