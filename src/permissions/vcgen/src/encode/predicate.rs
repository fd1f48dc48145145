//! Folding and unfolding. A predicate's snapshot is the tuple of the values folded into it.

use heaplight_ivl::{Access, Assertion, PredicateId, Resource};
use heaplight_logic::{Notation, Sort, Term};
use heaplight_semantics::{Obstacle, Reason};

use super::assertion::{Direction, Transfer, slots};
use super::definedness::Definedness;
use super::heap::{Heap, Place, Share};
use super::scope::Scope;
use super::{Encoded, Encoder, Unsupported};
use crate::budgets::BUDGETS;

struct Instance<'a> {
    id: PredicateId,
    body: &'a Assertion,
    place: Place,
    share: Share,
    /// That of the body.
    scope: Scope,
}

impl<'a> Encoder<'a> {
    fn instance(&mut self, access: &Access, scope: &Scope) -> Encoded<Instance<'a>> {
        let (terms, program) = (self.terms, self.program);
        let abstract_one = Unsupported(Obstacle::AbstractPredicate, access.location.span);
        let Resource::Predicate(id) = access.location.resource else { return Err(abstract_one) };
        let body = program[id].body.as_ref().ok_or(abstract_one)?;
        let place = self.place(&access.location, scope)?;

        let share = self.measure(&access.amount, scope)?;
        self.demand(
            self.is_positive(share.amount),
            Reason::AmountNotPositive,
            access.amount.span,
            scope,
        );
        let definedness = Definedness::declared_or(Definedness::Guarded, [body]);
        let mut inner = scope.inside(&program[id].parameters, &place.keys, definedness);
        if scope.definedness == Definedness::Guarded {
            inner = inner.given(terms, self.is_positive(share.amount));
        }
        inner.depth += 1;
        inner.is_partial |= share.is_wildcard || share.amount != terms.real(1);
        inner.only_reading = false;
        Ok(Instance { id, body, place, share, scope: inner })
    }

    fn parts(&self, instance: &Instance, snapshot: Term) -> Vec<Term> {
        let part = |(index, slot): (usize, super::assertion::Slot)| {
            let name = format!(
                "{}#{}.{index}",
                self.resource_name(slot.resource).replace('#', "′"),
                instance.id.0
            );
            self.terms.call(&name, Notation::Selector, &[snapshot], self.slot_sort(slot))
        };
        slots(instance.body).into_iter().enumerate().map(part).collect()
    }

    fn tuple(&self, instance: &Instance, parts: &[Term]) -> Term {
        let name = format!("{}#tuple{}", self.program[instance.id].name, instance.id.0);
        self.terms.call(&name, Notation::Framed(0), parts, self.value_sort(instance.place.resource))
    }

    /// Says that the program looks inside this snapshot, so functions of it may be unrolled.
    pub(super) fn is_opened(&self, snapshot: Term) -> Term {
        self.terms.call("opened", Notation::Bookkeeping, &[snapshot], Sort::Bool)
    }

    pub(super) fn fold(&mut self, access: &Access, scope: &Scope) -> Encoded<Heap> {
        let (terms, mut instance) = (self.terms, self.instance(access, scope)?);
        // The declaration's check may rest on the separation that the full amounts give. Checking a
        // smaller fold here keeps the body of every instance defined.
        if instance.scope.is_partial || instance.scope.definedness == Definedness::Guarded {
            instance.scope.definedness = Definedness::Checked;
        }
        let unknown =
            slots(instance.body).into_iter().map(|slot| self.fresh("part", self.slot_sort(slot)));
        let footprint = Some(unknown.collect());
        let mut transfer =
            Transfer { scale: instance.share, footprint, ..Transfer::exhale(terms, scope) };
        self.transfer(instance.body, &instance.scope, &mut transfer)?;
        let values = transfer.footprint.unwrap_or_default();
        let snapshot = self.define(&self.program[instance.id].name, self.tuple(&instance, &values));
        let parts = terms.all_equal(&self.parts(&instance, snapshot), &values);
        self.background(terms.and(parts, self.is_opened(snapshot)), scope);
        self.gain(&mut transfer.heap, &instance.place, instance.share, snapshot, scope);
        Ok(transfer.heap)
    }

    pub(super) fn unfold(&mut self, access: &Access, scope: &Scope) -> Encoded<Heap> {
        let instance = self.instance(access, scope)?;
        let enough = self.covers(self.amount_at(&scope.heap, &instance.place), instance.share);
        self.check(enough, Reason::NoPermission, access.location.span, scope);
        self.open(instance, false, scope)
    }

    /// The scope of an `unfolding`'s body, unless too many are nested.
    pub(super) fn unfolding(&mut self, access: &Access, scope: &Scope) -> Encoded<Option<Scope>> {
        if scope.depth >= BUDGETS.unfolded_values {
            return Ok(None);
        }
        // Where only a part of the enclosing predicate is held, so is only a part of this one.
        let scope =
            &Scope { only_reading: scope.only_reading || scope.is_partial, ..scope.clone() };
        let mut instance = self.instance(access, scope)?;
        let enough = self.covers(self.amount_at(&scope.heap, &instance.place), instance.share);
        self.demand(enough, Reason::NoPermission, access.location.span, scope);
        let mut inner = scope.clone();
        if scope.definedness == Definedness::Guarded {
            let is_defined = self.terms.and(enough, self.is_positive(instance.share.amount));
            instance.scope = instance.scope.given(self.terms, is_defined);
            inner = inner.given(self.terms, is_defined);
        }
        Ok(Some(inner.in_heap(self.open(instance, true, scope)?)))
    }

    fn open(&mut self, instance: Instance, is_temporary: bool, scope: &Scope) -> Encoded<Heap> {
        let snapshot = self.value_at(scope, &instance.place);
        let mut transfer = Transfer {
            scale: instance.share,
            footprint: Some(self.parts(&instance, snapshot)),
            is_temporary,
            ..Transfer::new(Direction::Inhale, self.terms, scope)
        };
        transfer.with_facts &= scope.depth < BUDGETS.unfolded_facts;
        if !scope.in_axiom {
            self.lose(&mut transfer.heap, &instance.place, instance.share, scope);
        }
        self.transfer(instance.body, &instance.scope, &mut transfer)?;
        if !scope.in_axiom {
            let whole = self.tuple(&instance, &transfer.footprint.unwrap_or_default());
            let facts = self.terms.and(self.terms.equal(snapshot, whole), self.is_opened(snapshot));
            self.background(facts, &instance.scope);
        }
        Ok(transfer.heap)
    }
}
