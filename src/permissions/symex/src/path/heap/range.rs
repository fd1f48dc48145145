//! Turns `forall i :: c(i) ==> acc(e(i).f, p(i))` into an amount for each location `r`:
//!
//! ```text
//! r is in the domain  ?  p(e⁻¹(r))  :  0
//! ```
//!
//! That takes the inverse of `e`, which is why `e` must be injective. The method is that of Müller,
//! Schwerhoff and Summers (CAV 2016).

use std::rc::Rc;

use heaplight_ivl::Resource;
use heaplight_logic::{Sort, Term};
use heaplight_source::Span;

use super::chunk::{Claim, Range};
use crate::path::decider::knowledge::{Topic, Why};
use crate::path::decider::names::Hint;
use crate::path::decider::questions::Decider;
use crate::path::licence::Licence;
use crate::path::site::Site;
use crate::path::symbols::Symbols;

impl Range {
    fn is_held(&self, terms: &Symbols) -> Term {
        terms.and(self.condition, terms.is_positive(self.amount))
    }

    /// Where each variable is itself an argument, the inverses are the formal variables. Returns
    /// whether that is so.
    pub fn invert_directly(&mut self, terms: &Symbols, resource: Resource) -> bool {
        let formals = terms.formals(resource);
        let formal = |variable| Some(formals[self.arguments.iter().position(|it| it == variable)?]);
        let Some(inverses) = self.variables.iter().map(formal).collect::<Option<Vec<Term>>>()
        else {
            return false;
        };
        let at_formals = |&term: &Term| terms.substitute(term, &self.variables, &inverses);
        let arguments: Vec<Term> = self.arguments.iter().map(at_formals).collect();
        self.domain =
            terms.and(at_formals(&self.is_held(terms)), terms.all_equal(&formals, &arguments));
        self.inverses = inverses;
        true
    }

    /// The same for ranges that differ only in the names of their variables. They share their
    /// symbols, so that giving back what was received needs no question.
    pub fn key(&self, terms: &Symbols) -> Term {
        let standard =
            |(index, &it): (usize, &Term)| terms.variable(&format!("#key{index}"), terms[it].sort);
        let variables: Vec<Term> = self.variables.iter().enumerate().map(standard).collect();
        let parts = [self.is_held(terms)].into_iter().chain(self.arguments.iter().copied());
        let parts: Vec<_> =
            parts.map(|it| terms.substitute(it, &self.variables, &variables)).collect();
        terms.key(&variables, &parts)
    }

    /// Makes symbols for the domain and the inverses. The inverses pick some source of each
    /// location, which is possible whether or not there is only one.
    pub fn invert(&mut self, decider: &mut Decider, origin: Span, resource: Resource, key: Term) {
        let terms = decider.terms.clone();
        if let Some(known) = decider.recall(key) {
            let symbols = terms.parts_of_key(known);
            self.domain = symbols[0];
            self.inverses = symbols[1..].to_vec();
            return;
        }
        let formals = terms.formals(resource);
        let arguments = [&terms[key].free, &*formals].concat();
        self.domain =
            decider.fresh_application(Hint::Word("range"), &arguments, Sort::Bool, Some(key));
        for &variable in &self.variables {
            let hint = format!("{}⁻¹", terms.show(variable));
            self.inverses.push(decider.fresh_application(
                Hint::Word(&hint),
                &arguments,
                terms[variable].sort,
                Some(key),
            ));
        }
        decider.remember(key, terms.key(&formals, &[&[self.domain], &self.inverses[..]].concat()));
        let is_source = terms.and(self.is_held(&terms), terms.all_equal(&self.arguments, &formals));
        let has_source = terms
            .implies(self.domain, terms.substitute(is_source, &self.variables, &self.inverses));
        decider.add_fact(
            origin,
            terms.forall(&formals, &[vec![self.domain]], has_source),
            Why::Range,
        );
    }

    /// The goal that two values of the variables which name one location are equal.
    pub fn is_injective(&self, terms: &Symbols) -> Term {
        let twin = |&it: &Term| {
            terms.variable(&format!("{}′#twin{}", terms.show(it), it.index()), terms[it].sort)
        };
        let twins: Vec<Term> = self.variables.iter().map(twin).collect();
        let at_twins = |&term: &Term| terms.substitute(term, &self.variables, &twins);
        let collide = terms
            .all_equal(&self.arguments, &self.arguments.iter().map(at_twins).collect::<Vec<_>>());
        let is_held = self.is_held(terms);
        let premises = [self.facts, at_twins(&self.facts), is_held, at_twins(&is_held), collide];
        terms.implies(terms.all(premises), terms.all_equal(&self.variables, &twins))
    }

    /// Says that each receiver is in the domain and, given that the range is injective, that the
    /// inverses lead back from it.
    pub fn assume_inverse(
        &self,
        decider: &mut Decider,
        injective: Licence,
        site: &Site,
        resource: Resource,
    ) {
        let terms = decider.terms.clone();
        let formals = terms.formals(resource);
        let at_receiver = |&term: &Term| terms.substitute(term, &formals, &self.arguments);
        let is_held = self.is_held(&terms);
        let for_all =
            |fact| terms.forall(&self.variables, &self.patterns, terms.implies(is_held, fact));
        let is_reached = for_all(at_receiver(&self.domain));
        if decider.is_news(Topic::Axiom, is_reached, Term::TRUE) {
            decider.add_fact(site.origin, is_reached, Why::Range);
        }
        let round_trip: Vec<Term> = self.inverses.iter().map(at_receiver).collect();
        let returns = for_all(terms.all_equal(&round_trip, &self.variables));
        if decider.is_news(Topic::Axiom, returns, terms.and(site.guard, injective.guard())) {
            decider.assume(injective, site, returns, Why::Snapshot);
        }
    }

    /// A term over the variables, as one over the formal variables.
    pub fn at_formals(&self, terms: &Symbols, term: Term) -> Term {
        terms.substitute(term, &self.variables, &self.inverses)
    }

    pub fn into_claim(self, terms: &Symbols, resource: Resource) -> Claim {
        let amount = terms.ite(self.domain, self.at_formals(terms, self.amount), terms.real(0));
        Claim { resource, arguments: terms.formals(resource), amount, range: Some(Rc::new(self)) }
    }
}
