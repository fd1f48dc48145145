//! Folding and unfolding. A predicate instance's snapshot is the tuple of its body's slots.

use heaplight_ivl::{Access, Assertion, Expression, Part, PredicateId, Resource};
use heaplight_logic::{Notation, Term};
use heaplight_semantics::Reason;
use heaplight_source::Span;

use super::assertions::{Mode, Walk};
use crate::executor::{Executor, Run};
use crate::heap::{Amount, Claim, is_positive};
use crate::prove::{Obligation, Why};
use crate::scope::Scope;

/// An evaluated `acc(P(..), amount)`, ready to be opened or closed.
struct Instance {
    id: PredicateId,
    claim: Claim,
    amount: Amount,
    body: Assertion,
    /// Has the arguments in its store.
    inside: Scope,
}

impl Executor {
    pub fn fold(&mut self, scope: &Scope, access: &Access) -> Run {
        let Instance { id, claim, amount, body, inside } = self.instance(scope, access)?;
        let mut walk =
            Walk { scale: amount, ..Walk::new(&self.terms, scope, Mode::Consume { checks: true }) };
        self.walk(&self.exhaling(&inside), &body, &mut walk)?;
        let hint = |this: &Executor| this.hint(claim.resource, &claim.arguments);
        let snapshot = self.name(scope, self.tuple(id, &walk.slots), hint, Why::Slot);
        for (index, &value) in walk.slots.iter().enumerate() {
            let slot = self.slot(&self.slots_name(id), index, &[snapshot], self.terms[value].sort);
            if self.recall(slot).is_none() {
                self.remember(slot, value);
                self.state_fact(scope.origin, self.terms.equal(slot, value), Why::Slot);
            }
        }
        self.add(scope, claim, snapshot, scope.counts_amounts)?;
        self.note_opened(scope, id, snapshot)
    }

    pub fn unfold(&mut self, scope: &Scope, access: &Access) -> Run {
        let instance = self.instance(scope, access)?;
        self.open(scope, instance, Some(access.location.span))
    }

    fn open(&mut self, scope: &Scope, instance: Instance, culprit: Option<Span>) -> Run {
        let Instance { id, claim, amount, body, inside } = instance;
        let snapshot = if scope.counts_amounts {
            let withdrawal = self.take(scope, &claim, amount.is_wild, culprit)?;
            self.value_taken(scope, &withdrawal)
        } else {
            self.read(scope, &self.state.heap.clone(), &claim, culprit)?
        };
        let mode = Mode::Restore { name: self.slots_name(id), arguments: vec![snapshot] };
        let mut walk = Walk { scale: amount, ..Walk::new(&self.terms, scope, mode) };
        self.walk(&Scope { is_exhaled: false, reads: None, ..inside }, &body, &mut walk)?;
        let tuple = self.tuple(id, &walk.slots);
        if self.recall(tuple) != Some(snapshot) {
            self.assume(scope, self.terms.equal(snapshot, tuple), Why::Snapshot);
            if scope.guard == Term::TRUE {
                self.remember(tuple, snapshot);
            }
        }
        self.note_opened(scope, id, snapshot)
    }

    /// A predicate's body may unfold the same predicate. That is followed one level deep.
    pub(super) fn unfolding(
        &mut self,
        scope: &Scope,
        access: &Access,
        body: &Expression,
    ) -> Run<Term> {
        let Resource::Predicate(id) = access.location.resource else {
            unreachable!("only predicates are unfolded")
        };
        if scope.unfolding.iter().filter(|&&outer| outer == id).count() > 1 {
            return Ok(self.fresh(scope, "unfolding", self.pure().sort(&body.ty)));
        }
        self.in_heap(scope, self.readable(scope), |this, scope| {
            this.spend()?;
            let mut instance = this.instance(scope, access)?;
            instance.inside.unfolding.push_front_mut(id);
            this.open(scope, instance, scope.checks.then_some(access.location.span))?;
            this.evaluate(scope, body)
        })
    }

    fn instance(&mut self, scope: &Scope, access: &Access) -> Run<Instance> {
        let Resource::Predicate(id) = access.location.resource else {
            unreachable!("only predicates are folded")
        };
        let program = self.shared.program.clone();
        let Some(body) = program[id].body.clone() else {
            unreachable!("an abstract predicate is never folded")
        };
        let arguments = self.evaluate_all(scope, &access.location.arguments)?;
        let wildcard = self.wildcard_for(scope, &access.amount);
        let amount = self.evaluate_amount(scope, &access.amount, wildcard)?;
        let is_allowed = is_positive(&self.terms, amount.term);
        if scope.checks && is_allowed != Term::TRUE {
            self.insist(
                scope,
                Obligation::new(is_allowed, Reason::AmountNotPositive, access.amount.span),
            )?;
        }
        // The body is known to be defined, but its own `unfolding`s name amounts that are not scaled.
        let checks = scope.checks && Part::from(&body).depends_on_use();
        let inside = Scope {
            checks,
            counts_amounts: false,
            ..scope.entering(&program[id].parameters, &arguments)
        };
        Ok(Instance {
            id,
            claim: Claim::single(access.location.resource, arguments, amount.term),
            amount,
            body,
            inside,
        })
    }

    fn slots_name(&self, id: PredicateId) -> String {
        format!("{}.slot", self.shared.program[id].name.replace('#', "′"))
    }

    fn tuple(&self, id: PredicateId, slots: &[Term]) -> Term {
        let name = format!("{}.slots#{}", self.resource_name(Resource::Predicate(id)), id.0);
        self.terms.call(&name, Notation::Bookkeeping, slots, self.opaque_sort("Snapshot"))
    }
}
