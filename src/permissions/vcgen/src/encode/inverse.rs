//! Turns a quantified permission to computed locations into one to all locations, by an inverse of
//! the receiver, after Müller, Schwerhoff and Summers, "Automatic Verification of Iterated
//! Separating Conjunctions using Symbolic Execution" (CAV 2016).
//!
//! ```text
//! forall i :: c(i) ==> acc(e(i).f, p(i))
//! forall o :: c(inv(o)) && e(inv(o)) == o ==> acc(o.f, p(inv(o)))
//! ```
//!
//! Some `inv` always picks an `i` for each location. It is the only `i` just if `e` is injective.

use heaplight_logic::{Notation, Sort, Term};
use heaplight_semantics::Reason;
use heaplight_source::Span;

use super::Encoder;
use super::definedness::Definedness;
use super::heap::{Place, Share};
use super::scope::Scope;

/// A share of a location, for each value of the variables.
pub struct Range {
    pub variables: Vec<Term>,
    pub patterns: Vec<Vec<Term>>,
    pub place: Place,
    pub share: Share,
}

impl Encoder<'_> {
    /// The same permissions, with the location's arguments as the variables.
    pub(super) fn invert(&mut self, range: Range, span: Span, scope: &Scope) -> Range {
        let (terms, Range { variables, patterns, place, share }) = (self.terms, &range);
        let arrives = self.arrives(*share);
        let position = |variable: &Term| place.keys.iter().position(|key| key == variable);
        let is_computed = variables.iter().any(|variable| position(variable).is_none());
        // Where any positive amount will do, it does not matter how often a location is named.
        let needs_injectivity = is_computed && !scope.only_reading && !scope.in_axiom;
        if needs_injectivity {
            let is_injective = self.is_injective(&range);
            self.demand(is_injective, Reason::NotInjective, span, scope);
        }

        let any = self.any_place(place.resource);
        let parts = [&[arrives], &place.keys[..]].concat();
        let name = format!("range#{:?}", place.resource);
        let description = terms.call(&name, Notation::Bookkeeping, &parts, Sort::Bool);
        let invert = |(index, variable): (usize, &Term)| match position(variable) {
            Some(position) => any.keys[position],
            None => {
                let (base, sort) = (format!("inv#{index}"), terms[*variable].sort);
                self.described_by(&base, description, variables, &any.keys, sort)
            }
        };
        let inverse: Vec<_> = variables.iter().enumerate().map(invert).collect();
        let inverted = |term| terms.substitute(term, variables, &inverse);
        let is_named = terms.all(
            place.keys.iter().zip(&any.keys).map(|(&key, &own)| terms.equal(inverted(key), own)),
        );

        let picks =
            if needs_injectivity && scope.definedness != Definedness::Guarded {
                terms.all(inverse.iter().zip(variables).map(|(&it, &own)| {
                    terms.equal(terms.substitute(it, &any.keys, &place.keys), own)
                }))
            } else {
                terms.substitute(terms.and(inverted(arrives), is_named), &any.keys, &place.keys)
            };
        if is_computed {
            self.background(
                terms.forall(variables, patterns, terms.implies(arrives, picks)),
                scope,
            );
        }

        let condition = terms.and(inverted(share.condition), is_named);
        let share = Share { condition, amount: inverted(share.amount), ..*share };
        Range { variables: any.keys.clone(), patterns: Vec::new(), place: any, share }
    }

    fn is_injective(&mut self, Range { variables, place, share, .. }: &Range) -> Term {
        let terms = self.terms;
        let others: Vec<_> =
            variables.iter().map(|&it| self.bound_variable("j", terms[it].sort)).collect();
        let other = |term| terms.substitute(term, variables, &others);
        let arrives = self.arrives(*share);
        let meet = terms.all(place.keys.iter().map(|&key| terms.equal(key, other(key))));
        let premise = terms.all([arrives, other(arrives), meet]);
        let body = terms.implies(premise, terms.all_equal(variables, &others));
        let both = [&variables[..], &others].concat();
        terms.forall(&both, &terms.infer_patterns(&both, &[body]), body)
    }
}
