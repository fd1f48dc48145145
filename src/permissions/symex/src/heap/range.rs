//! Turns `forall i :: c(i) ==> acc(e(i).f, p(i))` into an amount for each location `r`. That takes
//! the inverse of `e`, which is why `e` must be injective.

use std::rc::Rc;

use heaplight_ivl::{Resource, Type};
use heaplight_logic::{Op, Sort, Term};
use heaplight_semantics::Reason;
use heaplight_source::Span;

use super::{Claim, is_positive};
use crate::executor::{Executor, Run};
use crate::prove::{Obligation, Why};
use crate::scope::Scope;
use crate::state::Topic;

/// A quantified permission as it was written, evaluated.
pub(crate) struct Range {
    pub variables: Vec<Term>,
    pub patterns: Vec<Vec<Term>>,
    /// What evaluating it has shown about any values of the variables.
    pub facts: Term,
    pub condition: Term,
    pub arguments: Vec<Term>,
    pub amount: Term,
    /// Whether the formal variables are one of its locations.
    pub domain: Term,
    /// The variables' values for the location that the formal variables are.
    pub inverses: Vec<Term>,
}

impl Executor {
    pub fn formals(&self, resource: Resource) -> Rc<[Term]> {
        let program = &self.shared.program;
        let types: Vec<&Type> = match resource {
            Resource::Field(_) => vec![&Type::Ref],
            Resource::Predicate(id) => {
                program[id].parameters.iter().map(|parameter| &parameter.ty).collect()
            }
            Resource::Wand(id) => program[id].parameters.iter().collect(),
        };
        let name = |index: usize| format!("r{}#formal", "′".repeat(index));
        types
            .into_iter()
            .enumerate()
            .map(|(index, ty)| self.terms.variable(&name(index), self.pure().sort(ty)))
            .collect()
    }

    /// Completes a range with its domain and inverses. It must be shown to be injective if there is
    /// a `culprit`.
    pub fn claim_range(
        &mut self,
        scope: &Scope,
        resource: Resource,
        mut range: Range,
        culprit: Option<Span>,
    ) -> Run<Claim> {
        let (terms, formals) = (self.terms.clone(), self.formals(resource));
        let is_held = terms.and(range.condition, is_positive(&terms, range.amount));
        let position = |variable: &Term| {
            Some(formals[range.arguments.iter().position(|argument| argument == variable)?])
        };
        if let Some(inverses) = range.variables.iter().map(position).collect::<Option<Vec<Term>>>()
        {
            let at_formals = |term| terms.substitute(term, &range.variables, &inverses);
            let arguments: Vec<Term> =
                range.arguments.iter().map(|&argument| at_formals(argument)).collect();
            (range.domain, range.inverses) =
                (terms.and(at_formals(is_held), terms.all_equal(&formals, &arguments)), inverses);
        } else {
            let key = self.range_key(&range, is_held);
            self.invert(scope, &mut range, &formals, is_held, key);
            if let (true, Some(culprit)) =
                (self.is_news(Topic::Injectivity, key, scope.guard), culprit)
            {
                self.insist_on_injective(scope, &range, is_held, culprit)?;
            }
            self.assume_reached(scope, &range, &formals, is_held);
        }
        let amount = terms.ite(
            range.domain,
            terms.substitute(range.amount, &range.variables, &range.inverses),
            terms.real(0),
        );
        Ok(Claim { resource, arguments: formals, amount, range: Some(Rc::new(range)) })
    }

    /// The same for ranges that differ only in the names of their variables. They share their
    /// symbols, so that giving back what was received needs no question.
    fn range_key(&self, range: &Range, is_held: Term) -> Term {
        let terms = &self.terms;
        let standard = |(index, &variable): (usize, &Term)| {
            terms.variable(&format!("#key{index}"), terms[variable].sort)
        };
        let variables: Vec<Term> = range.variables.iter().enumerate().map(standard).collect();
        let parts = terms.intern(Op::Pattern, &[&[is_held], &range.arguments[..]].concat());
        self.closed(&variables, terms.substitute(parts, &range.variables, &variables))
    }

    /// A key in which the variables are no longer free. It is no formula.
    pub(super) fn closed(&self, variables: &[Term], term: Term) -> Term {
        self.terms.intern(
            Op::Quantifier { universal: true, variables: variables.len() as u32 },
            &[&[term], variables].concat(),
        )
    }

    fn invert(
        &mut self,
        scope: &Scope,
        range: &mut Range,
        formals: &[Term],
        is_held: Term,
        key: Term,
    ) {
        let terms = self.terms.clone();
        if let Some(known) = self.recall(key) {
            let symbols = &terms[terms[known].arguments[0]].arguments;
            (range.domain, range.inverses) = (symbols[0], symbols[1..].to_vec());
            return;
        }
        let arguments = [&terms[key].free, formals].concat();
        range.domain = self.fresh_application("range", &arguments, Sort::Bool, Some(key));
        let inverse = |&variable: &Term| {
            self.fresh_application(
                &format!("{}⁻¹", terms.show(variable)),
                &arguments,
                terms[variable].sort,
                Some(key),
            )
        };
        range.inverses = range.variables.iter().map(inverse).collect();
        self.remember(
            key,
            self.closed(
                formals,
                terms.intern(Op::Pattern, &[&[range.domain], &range.inverses[..]].concat()),
            ),
        );
        let has_source = terms.and(is_held, terms.all_equal(&range.arguments, formals));
        let has_source = terms
            .implies(range.domain, terms.substitute(has_source, &range.variables, &range.inverses));
        self.state_fact(
            scope.origin,
            terms.forall(formals, &[vec![range.domain]], has_source),
            Why::Range,
        );
    }

    fn insist_on_injective(
        &mut self,
        scope: &Scope,
        range: &Range,
        is_held: Term,
        culprit: Span,
    ) -> Run {
        let terms = self.terms.clone();
        let twin = |&variable: &Term| {
            terms.variable(
                &format!("{}′#twin{}", terms.show(variable), variable.index()),
                terms[variable].sort,
            )
        };
        let twins: Vec<Term> = range.variables.iter().map(twin).collect();
        let at_twins = |&term: &Term| terms.substitute(term, &range.variables, &twins);
        let collide = terms
            .all_equal(&range.arguments, &range.arguments.iter().map(at_twins).collect::<Vec<_>>());
        let goal = terms.implies(
            terms.all([range.facts, at_twins(&range.facts), is_held, at_twins(&is_held), collide]),
            terms.all_equal(&range.variables, &twins),
        );
        self.insist(scope, Obligation::new(goal, Reason::NotInjective, culprit))
    }

    /// Says that each receiver is in the domain, and that the inverses lead back from it.
    fn assume_reached(&mut self, scope: &Scope, range: &Range, formals: &[Term], is_held: Term) {
        let terms = self.terms.clone();
        let at_receiver = |&term: &Term| terms.substitute(term, formals, &range.arguments);
        let for_all =
            |fact| terms.forall(&range.variables, &range.patterns, terms.implies(is_held, fact));
        let is_reached = for_all(at_receiver(&range.domain));
        if self.is_news(Topic::Axiom, is_reached, Term::TRUE) {
            self.state_fact(scope.origin, is_reached, Why::Range);
        }
        let round_trip: Vec<Term> = range.inverses.iter().map(at_receiver).collect();
        let returns = for_all(terms.all_equal(&round_trip, &range.variables));
        if self.is_news(Topic::Axiom, returns, scope.guard) {
            self.assume(scope, returns, Why::Snapshot);
        }
    }
}
