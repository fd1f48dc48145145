//! Quantified permissions. The new maps are described point by point.

use heaplight_ivl::{Expression, Location, QuantifiedAccess, Resource, Variable};
use heaplight_logic::{Sort, Term};
use heaplight_semantics::{Obstacle, Reason};

use super::assertion::{Direction, Transfer};
use super::heap::{Heap, Maps, Place, Share};
use super::inverse::Range;
use super::scope::Scope;
use super::{Encoded, Encoder, Unsupported};

impl Encoder<'_> {
    /// A new map that has this value at the keys, which are variables.
    pub(super) fn tabulate(
        &mut self,
        base: &str,
        place: &Place,
        value: Term,
        sources: &[Term],
        scope: &Scope,
    ) -> Term {
        let terms = self.terms;
        let map = self.arbitrary(base, self.map_sort(place.resource, terms[value].sort), scope);
        self.describe(map, place, value, sources, scope);
        map
    }

    fn describe(&mut self, map: Term, place: &Place, value: Term, sources: &[Term], scope: &Scope) {
        let (terms, entry) = (self.terms, self.select(map, &place.keys));
        let patterns: Vec<_> = [entry].iter().chain(sources).map(|&term| vec![term]).collect();
        self.assume(terms.forall(&place.keys, &patterns, terms.equal(entry, value)), scope);
    }

    /// The location for an arbitrary value of the variables, and the condition that it is meant.
    fn element(
        &mut self,
        conditions: &[Expression],
        location: &Location,
        scope: &mut Scope,
    ) -> Encoded<(Place, Term)> {
        let mut all = Term::TRUE;
        for condition in conditions {
            let condition = self.value(condition, scope)?;
            (all, *scope) = (self.terms.and(all, condition), scope.given(self.terms, condition));
        }
        Ok((self.place(location, scope)?, all))
    }

    fn range(&mut self, each: &QuantifiedAccess, scale: Share, scope: &Scope) -> Encoded<Range> {
        let terms = self.terms;
        let (variables, mut inner) = self.bind(&each.variables, scope);
        let ((place, share), commands) = self.capture(|this| {
            let (place, condition) =
                this.element(&each.conditions, &each.access.location, &mut inner)?;
            let scale = Share { condition: terms.and(scale.condition, condition), ..scale };
            Ok((place, this.share(&each.access.amount, scale, &inner)?))
        })?;
        let mut patterns = terms.infer_patterns(&variables, &place.keys);
        patterns.extend(terms.infer_patterns(&variables, &[self.arrives(share)]));
        let patterns = self.limited_patterns(&patterns);
        self.generalise(&variables, &patterns, commands);
        Ok(Range { variables, patterns, place, share })
    }

    pub(super) fn quantified_access(
        &mut self,
        each: &QuantifiedAccess,
        scope: &Scope,
        transfer: &mut Transfer,
    ) -> Encoded {
        let (terms, location) = (self.terms, &each.access.location);
        let mut range = self.range(each, transfer.scale, scope)?;
        self.quantified.insert(location.resource);
        let held = self.amount_at(&transfer.heap, &range.place);
        let enough = terms.forall(&range.variables, &[vec![held]], self.covers(held, range.share));
        if range.place.keys != range.variables {
            range = self.invert(range, location.span, scope);
        }
        let Range { variables, patterns, place, mut share } = range;

        let sort = self.value_sort(place.resource);
        let (direction, map_sort) = (transfer.direction, self.map_sort(place.resource, sort));
        let values = match (direction, transfer.slot().copied()) {
            (Direction::Inhale, Some(given)) => given,
            (Direction::Inhale, None) => self.arbitrary("values", map_sort, scope),
            _ => self.maps(&scope.heap, place.resource).values,
        };
        let (value, held) =
            (self.select(values, &place.keys), self.amount_at(&transfer.heap, &place));
        // These maps exist also where the conditional parts around this one do not apply.
        let always = Scope { path: Term::TRUE, ..scope.clone() };
        if let Some(footprint) =
            transfer.footprint.as_mut().filter(|_| direction != Direction::Inhale)
        {
            let restricted = terms.ite(self.arrives(share), value, self.absent(sort));
            let map = self.described_by("footprint", restricted, &place.keys, &[], map_sort);
            self.describe(map, &place, restricted, &[], &always);
            footprint[transfer.next_slot - 1] = map;
        }
        if let Direction::Exhale | Direction::Inspect = direction {
            self.check(enough, transfer.reason(Reason::NoPermission), location.span, scope);
        }
        if share.is_wildcard
            && !scope.in_axiom
            && matches!(direction, Direction::Inhale | Direction::Exhale)
        {
            let inner = Scope { bound: [&scope.bound[..], &variables].concat(), ..always.clone() };
            let limit = (direction == Direction::Exhale).then_some(held);
            let (amount, facts) = self.capture(|this| Ok(this.settle(share, limit, &inner)))?;
            let facts = terms.all(facts.iter().map(|fact| fact.formula(terms)));
            let triggers = terms.infer_patterns(&variables, &[facts]);
            self.background(terms.forall(&variables, &triggers, facts), &always);
            share = Share { amount, is_wildcard: false, ..share };
        }
        let amount = terms.ite(share.condition, share.amount, terms.real(0));
        match direction {
            Direction::Inhale => {
                self.gain_everywhere(&mut transfer.heap, &place, amount, value, &patterns, scope)
            }
            Direction::Exhale => {
                let ([_, name], maps) =
                    (self.map_names(place.resource), self.maps(&transfer.heap, place.resource));
                let amounts =
                    self.tabulate(&name, &place, terms.subtract(held, amount), &[held], &always);
                transfer.heap.maps.insert_mut(place.resource, Maps { amounts, ..maps });
            }
            Direction::Inspect | Direction::Collect => {}
        }
        Ok(())
    }

    /// Adds an amount to each location. The amount and the value depend on the keys.
    pub(super) fn gain_everywhere(
        &mut self,
        heap: &mut Heap,
        place: &Place,
        amount: Term,
        value: Term,
        triggers: &[Vec<Term>],
        scope: &Scope,
    ) {
        let (terms, maps) = (self.terms, self.maps(heap, place.resource));
        let (held, former) =
            (self.select(maps.amounts, &place.keys), self.select(maps.values, &place.keys));
        let (arrives, [values_name, amounts_name]) =
            (self.is_positive(amount), self.map_names(place.resource));
        let always = Scope { path: Term::TRUE, ..scope.clone() };
        let values = self.tabulate(
            &values_name,
            place,
            terms.ite(arrives, value, former),
            &[former],
            &always,
        );
        let mut amounts = maps.amounts;
        if !scope.in_axiom {
            let total = terms.add(held, amount);
            amounts = self.tabulate(&amounts_name, place, total, &[held], &always);
            let mut facts = vec![terms.implies(self.is_positive(held), terms.equal(value, former))];
            if let Resource::Field(_) = place.resource {
                facts.push(terms.less_equal(total, terms.real(1)));
                facts.push(terms.not(terms.equal(place.keys[0], self.pure.null())));
            }
            let entries = [amounts, values].map(|map| vec![self.select(map, &place.keys)]);
            let facts = terms.implies(arrives, terms.all(facts));
            self.background(
                terms.forall(&place.keys, &[&entries, triggers].concat(), facts),
                scope,
            );
        }
        heap.maps.insert_mut(place.resource, Maps { values, amounts });
    }

    /// A location whose keys are new variables.
    pub(super) fn any_place(&mut self, resource: Resource) -> Place {
        let keys: Vec<Sort> = self.key_sorts(resource);
        Place {
            resource,
            keys: keys.into_iter().map(|sort| self.bound_variable("o", sort)).collect(),
        }
    }

    /// Forgets the values of the locations for which the condition holds.
    pub(super) fn forget(
        &mut self,
        variables: &[Variable],
        condition: &[Expression],
        location: &Location,
        scope: &Scope,
    ) -> Encoded<Heap> {
        let (terms, mut heap) = (self.terms, scope.heap.clone());
        let (variables, mut inner) = self.bind(variables, scope);
        let ((place, condition), commands) =
            self.capture(|this| this.element(condition, location, &mut inner))?;
        if !variables.is_empty() && place.keys != variables {
            return Err(Unsupported(Obstacle::ComputedLocations, location.span));
        }
        self.generalise(&variables, &[], commands);
        let fresh = self.arbitrary("value", self.value_sort(place.resource), &inner);
        let value = terms.ite(condition, fresh, self.value_at(scope, &place));
        if variables.is_empty() {
            self.set_value(&mut heap, &place, value, scope);
        } else {
            let ([name, _], maps) =
                (self.map_names(place.resource), self.maps(&heap, place.resource));
            heap.maps.insert_mut(
                place.resource,
                Maps { values: self.tabulate(&name, &place, value, &[], scope), ..maps },
            );
        }
        Ok(heap)
    }
}
