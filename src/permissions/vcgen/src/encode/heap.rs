//! The heap and the permission mask: two maps for each resource, nested once for each argument.

use heaplight_ivl::{Location, Resource, Type};
use heaplight_logic::{Compound, Op, Sort, Term};
use heaplight_semantics::Obstacle;
use rpds::{RedBlackTreeMap, Vector};

use super::scope::Scope;
use super::{Encoded, Encoder, Unsupported};

/// By default, nothing is held.
#[derive(Clone, Default)]
pub struct Heap {
    pub maps: RedBlackTreeMap<Resource, Maps>,
    /// What was just unfolded within an expression. Reading it from here keeps updates of maps out
    /// of triggers and axioms.
    pub unfolded: Vector<Unfolded>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Maps {
    /// Means nothing where the amount is zero.
    pub values: Term,
    pub amounts: Term,
}

#[derive(Clone)]
pub struct Unfolded {
    pub place: Place,
    pub condition: Term,
    pub value: Term,
}

/// A location with its arguments evaluated.
#[derive(Clone, PartialEq, Eq)]
pub struct Place {
    pub resource: Resource,
    pub keys: Vec<Term>,
}

impl<'a> Encoder<'a> {
    pub(super) fn place(&mut self, location: &Location, scope: &Scope) -> Encoded<Place> {
        if let Resource::Wand(_) = location.resource {
            return Err(Unsupported(Obstacle::Wand, location.span));
        }
        Ok(Place { resource: location.resource, keys: self.values(&location.arguments, scope)? })
    }

    pub(super) fn resource_name(&self, resource: Resource) -> &'a str {
        match resource {
            Resource::Field(id) => &self.program[id].name,
            Resource::Predicate(id) => &self.program[id].name,
            Resource::Wand(_) => "wand",
        }
    }

    /// The bases for the names of a resource's values and of its amounts.
    pub(super) fn map_names(&self, resource: Resource) -> [String; 2] {
        let name = self.resource_name(resource);
        let (mark, name) = name.strip_prefix('$').map_or(("", name), |rest| ("$", rest));
        ["H", "Π"].map(|letter| format!("{mark}{letter}.{name}"))
    }

    pub(super) fn key_sorts(&self, resource: Resource) -> Vec<Sort> {
        match resource {
            Resource::Predicate(id) => {
                self.program[id].parameters.iter().map(|it| self.pure.sort(&it.ty)).collect()
            }
            _ => vec![self.pure.sort(&Type::Ref)],
        }
    }

    /// A predicate's value is a snapshot of what is folded into it.
    pub(super) fn value_sort(&self, resource: Resource) -> Sort {
        match resource {
            Resource::Field(id) => self.pure.sort(&self.program[id].ty),
            _ => self.terms.sort(Compound::Uninterpreted("Snapshot".into())),
        }
    }

    pub(super) fn map_sort(&self, resource: Resource, value: Sort) -> Sort {
        let keys = self.key_sorts(resource).into_iter();
        keys.rfold(value, |inner, key| self.terms.sort(Compound::Array(key, inner)))
    }

    pub(super) fn maps(&self, heap: &Heap, resource: Resource) -> Maps {
        heap.maps.get(&resource).copied().unwrap_or_else(|| {
            let terms = self.terms;
            let amounts =
                self.key_sorts(resource).into_iter().rfold(terms.real(0), |inner, key| {
                    terms.make(
                        Op::ConstantArray(terms.sort(Compound::Array(key, terms[inner].sort))),
                        &[inner],
                    )
                });
            let [name, _] = self.map_names(resource);
            let sort = self.map_sort(resource, self.value_sort(resource));
            Maps { values: terms.constant(&format!("{name}#{resource:?}"), sort), amounts }
        })
    }

    pub(super) fn select(&self, map: Term, keys: &[Term]) -> Term {
        keys.iter().fold(map, |map, &key| self.terms.make(Op::Select, &[map, key]))
    }

    fn updated(&self, map: Term, keys: &[Term], value: Term) -> Term {
        let Some((&first, rest)) = keys.split_first() else { return value };
        let inner = self.updated(self.select(map, &[first]), rest, value);
        self.terms.make(Op::Store, &[map, first, inner])
    }

    pub(super) fn amount_at(&self, heap: &Heap, place: &Place) -> Term {
        self.select(self.maps(heap, place.resource).amounts, &place.keys)
    }

    pub(super) fn is_positive(&self, amount: Term) -> Term {
        self.terms.less(self.terms.real(0), amount)
    }

    pub(super) fn value_at(&self, scope: &Scope, place: &Place) -> Term {
        let known = self.terms.conjuncts(scope.path);
        let holds = |condition| self.terms.conjuncts(condition).iter().all(|it| known.contains(it));
        match scope.heap.unfolded.iter().find(|it| it.place == *place && holds(it.condition)) {
            Some(unfolded) => unfolded.value,
            None => self.select(self.maps(&scope.heap, place.resource).values, &place.keys),
        }
    }

    pub(super) fn set_value(&mut self, heap: &mut Heap, place: &Place, value: Term, scope: &Scope) {
        let (maps, [name, _]) = (self.maps(heap, place.resource), self.map_names(place.resource));
        let values = self.abbreviate(&name, self.updated(maps.values, &place.keys, value), scope);
        heap.maps.insert_mut(place.resource, Maps { values, ..maps });
    }

    pub(super) fn set_amount(
        &mut self,
        heap: &mut Heap,
        place: &Place,
        amount: Term,
        scope: &Scope,
    ) {
        let (maps, [_, name]) = (self.maps(heap, place.resource), self.map_names(place.resource));
        let amounts =
            self.abbreviate(&name, self.updated(maps.amounts, &place.keys, amount), scope);
        heap.maps.insert_mut(place.resource, Maps { amounts, ..maps });
    }

    /// What a footprint has in place of a location that is not part of it.
    pub(super) fn absent(&self, sort: Sort) -> Term {
        self.terms.constant("–", sort)
    }

    fn is_whole_field(&self, place: &Place, amount: Term) -> bool {
        matches!(place.resource, Resource::Field(_)) && amount == self.terms.real(1)
    }

    /// Adds permission to a location that has this value.
    pub(super) fn gain(
        &mut self,
        heap: &mut Heap,
        place: &Place,
        share: Share,
        value: Term,
        scope: &Scope,
    ) {
        let terms = self.terms;
        let (held, former) = (
            self.amount_at(heap, place),
            self.select(self.maps(heap, place.resource).values, &place.keys),
        );
        let arrives = self.arrives(share);
        if !scope.in_axiom {
            let amount = self.settle(share, None, scope);
            let is_whole = self.is_whole_field(place, amount);
            let total = if is_whole { amount } else { terms.add(held, amount) };
            if let Resource::Field(_) = place.resource {
                let fits = if is_whole {
                    terms.equal(held, terms.real(0))
                } else {
                    terms.less_equal(total, terms.real(1))
                };
                let exists = terms.not(terms.equal(place.keys[0], self.pure.null()));
                self.background(terms.and(terms.implies(arrives, exists), fits), scope);
            }
            if !is_whole {
                let shared = terms.and(arrives, self.is_positive(held));
                self.background(terms.implies(shared, terms.equal(value, former)), scope);
            }
            self.set_amount(heap, place, total, scope);
        }
        self.set_value(heap, place, terms.ite(arrives, value, former), scope);
    }

    /// The condition that enough is held to give the share away.
    pub(super) fn covers(&self, held: Term, share: Share) -> Term {
        let enough = if share.is_wildcard {
            self.terms.implies(self.is_positive(share.amount), self.is_positive(held))
        } else {
            self.terms.less_equal(share.amount, held)
        };
        self.terms.implies(share.condition, enough)
    }

    pub(super) fn lose(&mut self, heap: &mut Heap, place: &Place, share: Share, scope: &Scope) {
        let held = self.amount_at(heap, place);
        let amount = self.settle(share, Some(held), scope);
        let is_whole = self.is_whole_field(place, amount);
        let left = if is_whole { self.terms.real(0) } else { self.terms.subtract(held, amount) };
        self.set_amount(heap, place, left, scope);
    }

    pub(super) fn arrives(&self, share: Share) -> Term {
        self.terms.and(share.condition, self.is_positive(share.amount))
    }

    /// The amount that moves. A wildcard that is given away is less than what is held.
    pub(super) fn settle(&mut self, share: Share, held: Option<Term>, scope: &Scope) -> Term {
        let terms = self.terms;
        if !share.is_wildcard {
            return terms.ite(share.condition, share.amount, terms.real(0));
        }
        let some = self.arbitrary("ω", Sort::Real, scope);
        let below = held.map(|held| terms.implies(self.is_positive(held), terms.less(some, held)));
        self.background(terms.all([self.is_positive(some)].into_iter().chain(below)), scope);
        terms.ite(self.arrives(share), some, terms.real(0))
    }
}

/// An amount that moves if a condition holds.
#[derive(Clone, Copy)]
pub struct Share {
    pub condition: Term,
    pub amount: Term,
    /// Only whether the amount is positive counts.
    pub is_wildcard: bool,
}
