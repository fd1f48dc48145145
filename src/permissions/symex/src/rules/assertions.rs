//! Produces and consumes assertions, conjunct by conjunct.
//!
//! Each `acc` in an assertion is a slot, whether or not its condition holds. The slots' values, in
//! order, are the assertion's snapshot: what a predicate remembers and a function depends on.

use std::cell::RefCell;
use std::rc::Rc;

use heaplight_ivl::{Assertion, AssertionKind, Expression, ExpressionKind, Operator};
use heaplight_logic::{Sort, Term, Terms};
use heaplight_semantics::Reason;

use crate::executor::{Executor, Run};
use crate::heap::{Amount, Heap};
use crate::prove::{Obligation, Why};
use crate::scope::Scope;

/// One pass over an assertion.
pub(super) struct Walk {
    pub mode: Mode,
    /// Multiplies every amount.
    pub scale: Amount,
    /// Whether amounts count for this assertion itself, whatever the expressions in it do.
    pub counts_amounts: bool,
    /// Whether anyone will look at the slots.
    pub keeps_slots: bool,
    pub slots: Vec<Term>,
    /// If amounts do not count, consuming takes nothing, and collects here what it looked at.
    pub footprint: Heap,
}

#[derive(Clone)]
pub(super) enum Mode {
    /// With fresh values.
    Produce,
    /// With the values that the functions `name.0`, `name.1` and so on have for the arguments.
    Restore { name: String, arguments: Vec<Term> },
    /// Unless it `checks`, the assertion is known to hold.
    Consume { checks: bool },
}

impl Walk {
    pub fn new(terms: &Terms, scope: &Scope, mode: Mode) -> Walk {
        let counts_amounts = scope.counts_amounts;
        Walk {
            mode,
            scale: Amount::whole(terms),
            counts_amounts,
            keeps_slots: true,
            slots: Vec::new(),
            footprint: Heap::default(),
        }
    }

    /// For a function's precondition.
    pub fn inspecting(terms: &Terms, checks: bool) -> Walk {
        let (mode, scale) = (Mode::Consume { checks }, Amount::whole(terms));
        Walk {
            mode,
            scale,
            counts_amounts: false,
            keeps_slots: true,
            slots: Vec::new(),
            footprint: Heap::default(),
        }
    }

    pub fn is_consuming(&self) -> bool {
        matches!(self.mode, Mode::Consume { .. })
    }
}

impl Executor {
    pub fn inhale(&mut self, scope: &Scope, assertion: &Assertion) -> Run {
        let mut walk = Walk { keeps_slots: false, ..Walk::new(&self.terms, scope, Mode::Produce) };
        self.walk(&Scope { is_exhaled: false, ..scope.clone() }, assertion, &mut walk)
    }

    pub fn exhale(&mut self, scope: &Scope, assertion: &Assertion) -> Run {
        let mut walk = Walk {
            keeps_slots: false,
            ..Walk::new(&self.terms, scope, Mode::Consume { checks: true })
        };
        self.walk(&self.exhaling(scope), assertion, &mut walk)
    }

    /// Keeps reading the heap as it is now, unless the scope already reads an earlier one.
    pub(super) fn exhaling(&self, scope: &Scope) -> Scope {
        let reads =
            scope.reads.clone().unwrap_or_else(|| Rc::new(RefCell::new(self.state.heap.clone())));
        Scope { reads: Some(reads), is_exhaled: true, ..scope.clone() }
    }

    pub(super) fn walk(&mut self, scope: &Scope, assertion: &Assertion, walk: &mut Walk) -> Run {
        let scope = &scope.at(assertion.span);
        match &*assertion.kind {
            AssertionKind::Pure(_) if matches!(walk.mode, Mode::Consume { checks: false }) => {
                Ok(())
            }
            AssertionKind::Pure(expression) => self.walk_pure(scope, expression, walk),
            AssertionKind::Access(access) => self.walk_access(scope, access, walk),
            AssertionKind::Quantified(quantified) => self.walk_quantified(scope, quantified, walk),
            AssertionKind::All(conjuncts) => {
                conjuncts.iter().try_for_each(|conjunct| self.walk(scope, conjunct, walk))
            }
            AssertionKind::Conditional { condition, then, otherwise } => {
                self.walk_conditional(scope, condition, [Some(then), otherwise.as_ref()], walk)
            }
            AssertionKind::Let { variable, value, body } => {
                let scope = self.let_scope(scope, variable, value)?;
                self.walk(&scope, body, walk)
            }
            AssertionKind::InhaleExhale(_, exhaled) if walk.is_consuming() => {
                self.walk(scope, exhaled, walk)
            }
            AssertionKind::InhaleExhale(inhaled, exhaled)
                if self.slot_sorts(inhaled) == self.slot_sorts(exhaled) =>
            {
                self.walk(scope, inhaled, walk)
            }
            AssertionKind::InhaleExhale(inhaled, exhaled) => {
                let mut apart = Walk {
                    scale: walk.scale,
                    counts_amounts: walk.counts_amounts,
                    ..Walk::new(&self.terms, scope, Mode::Produce)
                };
                self.walk(scope, inhaled, &mut apart)?;
                for sort in self.slot_sorts(exhaled) {
                    let value = self.next_value(scope, walk, sort, |_| "slot".into());
                    walk.slots.push(value);
                }
                Ok(())
            }
            AssertionKind::Explained(wording, body) => {
                self.walk(&Scope { reason: Some(wording.clone()), ..scope.clone() }, body, walk)
            }
        }
    }

    fn walk_conditional(
        &mut self,
        scope: &Scope,
        condition: &Expression,
        arms: [Option<&Assertion>; 2],
        walk: &mut Walk,
    ) -> Run {
        let terms = self.terms.clone();
        let is_pure = arms.iter().flatten().all(|arm| self.slot_sorts(arm).is_empty());
        let techniques = self.shared.settings.techniques;
        let forks =
            if is_pure { techniques.branch_on_pure } else { !techniques.conditional_chunks };
        let (value, side) = self.choose(scope, condition, forks)?;
        for (arm, wanted) in arms.into_iter().zip([true, false]) {
            match (arm, side) {
                (None, _) => {}
                (Some(arm), None) => self.walk(
                    &scope.assuming(&terms, if wanted { value } else { terms.not(value) }),
                    arm,
                    walk,
                )?,
                (Some(arm), Some(side)) if side == wanted => self.walk(scope, arm, walk)?,
                (Some(arm), Some(_)) => walk
                    .slots
                    .extend(self.slot_sorts(arm).into_iter().map(|sort| self.unused(sort))),
            }
        }
        Ok(())
    }

    /// The condition's value, and its side if that is known or the path has forked on it.
    pub(super) fn choose(
        &mut self,
        scope: &Scope,
        condition: &Expression,
        forks: bool,
    ) -> Run<(Term, Option<bool>)> {
        let value = self.evaluate(scope, condition)?;
        let side = if forks && scope.may_fork {
            Some(self.branch(scope, value, condition.span)?)
        } else {
            self.truth(scope, value)?
        };
        Ok((value, side))
    }

    fn walk_pure(&mut self, scope: &Scope, expression: &Expression, walk: &mut Walk) -> Run {
        let scope = &scope.at(expression.span);
        let pure = |expression: &Expression| Assertion::from(expression.clone());
        match &*expression.kind {
            ExpressionKind::Operation(Operator::And, conjuncts) => {
                conjuncts.iter().try_for_each(|conjunct| self.walk_pure(scope, conjunct, walk))
            }
            ExpressionKind::Operation(Operator::Implies | Operator::Conditional, operands) => {
                let (then, otherwise) = (pure(&operands[1]), operands.get(2).map(pure));
                self.walk_conditional(scope, &operands[0], [Some(&then), otherwise.as_ref()], walk)
            }
            ExpressionKind::Let { variable, value, body } => {
                let scope = self.let_scope(scope, variable, value)?;
                self.walk_pure(&scope, body, walk)
            }
            _ if walk.is_consuming() => self.check_conjunct(scope, expression, walk.counts_amounts),
            _ => {
                let fact = self.evaluate(scope, expression)?;
                self.assume(
                    scope,
                    fact,
                    if scope.expanding.is_empty() { Why::Assumed } else { Why::Definition },
                );
                self.record(scope, "assume", |this| {
                    format!("Assume `{}`{}.", this.quote(expression.span), this.provided(scope))
                });
                if scope.guard == Term::TRUE { self.compress_after(scope, fact) } else { Ok(()) }
            }
        }
    }

    /// A proved conjunct is kept as a fact, since its terms may trigger quantifiers later.
    fn check_conjunct(&mut self, scope: &Scope, conjunct: &Expression, keeps_fact: bool) -> Run {
        let mut holds = true;
        let mut check = |this: &mut Executor, scope: &Scope, goal: Term, patterns: &[Vec<Term>]| {
            // Z3 would overlook a trigger in a part of the goal that it has no need to decide.
            let parts = if patterns.is_empty() {
                Vec::new()
            } else {
                this.terms.subterms(&[goal], |_| true)
            };
            patterns
                .concat()
                .into_iter()
                .filter(|part| parts.contains(part))
                .for_each(|part| this.mention(scope, part));
            holds = this.demand(scope, Obligation::new(goal, Reason::False, conjunct.span))?;
            Ok(())
        };
        let fact = match &*conjunct.kind {
            ExpressionKind::Quantifier(quantifier) if quantifier.universal => {
                self.evaluate_quantifier(scope, quantifier, check)?
            }
            _ => {
                let goal = self.evaluate(scope, conjunct)?;
                check(self, scope, goal, &[]).map(|()| goal)?
            }
        };
        if holds && keeps_fact {
            self.assume(scope, fact, Why::Proved);
        }
        if holds {
            self.record(scope, "check", |this| {
                format!("`{}` holds{}.", this.quote(conjunct.span), this.provided(scope))
            });
        }
        Ok(())
    }

    /// The end of a sentence about something that is done only under the scope's condition.
    pub(super) fn provided(&self, scope: &Scope) -> String {
        if scope.condition == Term::TRUE {
            String::new()
        } else {
            format!(" where `{}`", self.terms.show(scope.condition))
        }
    }

    pub(super) fn slot_sorts(&self, assertion: &Assertion) -> Vec<Sort> {
        match &*assertion.kind {
            AssertionKind::Pure(_) => Vec::new(),
            AssertionKind::Access(access) => vec![self.value_sort(access.location.resource)],
            AssertionKind::Quantified(quantified) => {
                vec![self.table_sort(quantified.access.location.resource)]
            }
            AssertionKind::All(conjuncts) => {
                conjuncts.iter().flat_map(|conjunct| self.slot_sorts(conjunct)).collect()
            }
            AssertionKind::Conditional { then, otherwise, .. } => {
                [then].into_iter().chain(otherwise).flat_map(|arm| self.slot_sorts(arm)).collect()
            }
            AssertionKind::Let { body, .. }
            | AssertionKind::InhaleExhale(_, body)
            | AssertionKind::Explained(_, body) => self.slot_sorts(body),
        }
    }
}
