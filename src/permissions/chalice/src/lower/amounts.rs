//! Amounts of permission, as rational numbers.
//!
//! `rd` is an unknown positive fraction that is only ever bounded from above, so that any small
//! enough value fits all that is assumed. A counting permission is a multiple of `ε`. In a finite
//! run, there is a `δ` below all its positive fractions and an `ε` whose multiples are below that,
//! so an amount is above `δ` just if it has more than counting permissions in it.

use heaplight_ivl::{At, Axiom, Expression, ExpressionKind, Operator, Type, Variable};

use super::Lowering;
use super::scope::{Fraction, Scope};
use crate::typed::{Amount, Term, TermKind, mentions};

impl Lowering<'_> {
    pub(super) fn amount(&mut self, term: &Term, scope: &Scope) -> Expression {
        let at = At(term.span);
        match scope.fraction {
            Fraction::Any if term.mentions_amount(Amount::Read) => wildcard(at),
            // What is given away as `rd*` never adds up again, so readers need not return it all.
            _ if term.is_amount(Amount::Star) => wildcard(at),
            Fraction::Reader => self.reader_share(at, term),
            Fraction::BesideReader => at.arithmetic(
                Operator::Subtract,
                self.expression(term, scope),
                self.reader_share(at, term),
            ),
            _ => self.expression(term, scope),
        }
    }

    pub(super) fn simple_amount(
        &mut self,
        at: At,
        amount: Amount,
        operands: &[Term],
        scope: &Scope,
    ) -> Expression {
        let operand = operands.first().map(|operand| self.expression(operand, scope));
        match (amount, operand) {
            (Amount::Percent, Some(percent)) => match &*percent.kind {
                ExpressionKind::Number(all) if *all == 100.into() => at.rational(1),
                ExpressionKind::Number(some) => at.fraction(some.clone(), 100),
                _ => at.arithmetic(Operator::Divide, to_rational(at, percent), at.rational(100)),
            },
            (Amount::Count, Some(count)) => {
                let unit = self.counting_unit(at);
                at.arithmetic(Operator::Multiply, to_rational(at, count), unit)
            }
            (Amount::Thread, Some(token)) => {
                self.bound_thread_fractions(at);
                self.thread_fraction(at, &token)
            }
            (Amount::Shared, Some(subject)) => {
                // The subject must be well defined, although the amount is the same for all.
                self.sharing(at, vec![subject], |this, _| this.fraction(at, &Fraction::Shared))
            }
            (Amount::Read, _) => self.fraction(at, &scope.fraction),
            _ => wildcard(at),
        }
    }

    pub(super) fn fraction(&mut self, at: At, fraction: &Fraction) -> Expression {
        let name = match fraction {
            Fraction::Any => return wildcard(at),
            Fraction::Chosen(chosen) => return chosen.clone(),
            Fraction::Own => "rd",
            Fraction::Shared | Fraction::Reader | Fraction::BesideReader => "rd(shared)",
        };
        self.constant(at, name, |this, fraction| this.is_small_fraction(at, fraction))
    }

    fn counting_unit(&mut self, at: At) -> Expression {
        self.constant(at, "ε", |this, unit| {
            at.all([at.is_positive(unit), far_below(at, unit, &this.threshold(at))])
        })
    }

    /// What one reader gets of an amount in a monitor invariant, however many others there are.
    /// As in Chalice it is a counting permission, if the program has any, and the amount is more.
    fn reader_share(&mut self, at: At, amount: &Term) -> Expression {
        if self.features.counting && !amount.mentions_amount(Amount::Count) {
            return self.counting_unit(at);
        }
        self.constant(at, "rd(reader)", |this, share| {
            let least = if this.features.counting {
                this.counting_unit(at)
            } else {
                this.fraction(at, &Fraction::Shared)
            };
            at.all([at.is_positive(share), far_below(at, share, &least)])
        })
    }

    /// Adds the axiom that the `rd` of every thread is a small fraction.
    fn bound_thread_fractions(&mut self, at: At) {
        if std::mem::replace(&mut self.has_thread_axiom, true) {
            return;
        }
        let token = Variable { name: "$token".into(), ty: Type::Ref };
        let fraction = self.thread_fraction(at, &at.variable(&token));
        let is_small = self.is_small_fraction(at, &fraction);
        let body = at.hidden().forall(&[token], vec![vec![fraction]], is_small);
        self.lowered.axioms.push(Axiom { body });
    }

    pub(super) fn thread_fraction(&mut self, at: At, token: &Expression) -> Expression {
        self.symbol(at, "rd#thread", vec![token.clone()], Type::Perm)
    }

    fn threshold(&mut self, at: At) -> Expression {
        self.constant(at, "δ", |_, threshold| {
            at.all([at.is_positive(threshold), far_below(at, threshold, &at.fraction(1, 100))])
        })
    }

    /// That an amount is more than any number of counting permissions.
    pub(super) fn is_fraction(&mut self, at: At, amount: &Expression) -> Expression {
        if self.features.counting {
            at.less(&self.threshold(at), amount)
        } else {
            at.is_positive(amount)
        }
    }

    pub(super) fn is_small_fraction(&mut self, at: At, amount: &Expression) -> Expression {
        at.all([self.is_fraction(at, amount), far_below(at, amount, &at.fraction(1, 100))])
    }

    /// That some counting permissions, be their number negative, are as good as nothing.
    pub(super) fn is_infinitesimal(&mut self, at: At, amount: &Expression) -> Expression {
        let (threshold, zero) = (self.threshold(at), at.rational(0));
        let negated = at.arithmetic(Operator::Subtract, zero, amount.clone());
        at.all([far_below(at, amount, &threshold), far_below(at, &negated, &threshold)])
    }

    /// A new value for `rd`, for a call, a fork or a loop that needs one.
    pub(super) fn choose_fraction(&mut self, at: At, contracts: &[&[Term]]) -> Option<Fraction> {
        let reads = |kind: &TermKind| matches!(kind, TermKind::Amount(Amount::Read));
        let is_needed = contracts.iter().any(|claims| mentions(claims, reads));
        is_needed.then(|| Fraction::Chosen(self.small_fraction(at)))
    }

    /// A new fraction, which is far below the one that `rd` means here.
    pub(super) fn small_fraction(&mut self, at: At) -> Expression {
        let chosen = self.unknown(at, "rd", Type::Perm);
        let mut facts = vec![self.is_small_fraction(at, &chosen)];
        if let Some(outer) = self.member.fraction.clone() {
            facts.push(far_below(at, &chosen, &self.fraction(at, &outer)));
        }
        self.assume(at, at.all(facts));
        chosen
    }
}

/// Whether an amount is positive whatever the state.
pub fn is_surely_positive(term: &Term) -> bool {
    match &term.kind {
        TermKind::Number(number) => *number > 0.into(),
        TermKind::Amount(Amount::Read | Amount::Shared | Amount::Star) => true,
        TermKind::Amount(Amount::Percent | Amount::Count)
        | TermKind::Operation(Operator::Add | Operator::Multiply | Operator::ToPerm) => {
            term.operands.iter().all(is_surely_positive)
        }
        _ => false,
    }
}

pub fn wildcard(at: At) -> Expression {
    at.expression(ExpressionKind::Wildcard, Type::Perm)
}

fn to_rational(at: At, number: Expression) -> Expression {
    at.operation(Operator::ToPerm, vec![number], Type::Perm)
}

/// Even a thousand times `small` is less than `large`.
pub fn far_below(at: At, small: &Expression, large: &Expression) -> Expression {
    at.less(&at.arithmetic(Operator::Multiply, at.rational(1000), small.clone()), large)
}
