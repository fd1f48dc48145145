//! The ways in which a path condition is added. `docs/trust.md` says why each may be.

use heaplight_logic::{Notation, Op, Sort, Term};
use heaplight_solver::Fact;
use heaplight_source::Span;

use super::knowledge::{Deferred, Knowledge, Memory, Topic, Why};
use super::questions::Decider;
use crate::halt::Run;
use crate::path::licence::Licence;
use crate::path::site::Site;

/// What was known when a quantifier was entered.
pub struct Outside {
    facts: heaplight_solver::Facts,
    memory: Memory,
}

impl Decider {
    /// Adds a fact where the site's guard and the licence's hold. The rules have no other way.
    pub fn assume(&mut self, licence: Licence, site: &Site, fact: Term, why: Why) {
        let guard = self.terms.and(site.guard, licence.guard());
        self.add_fact(site.origin, self.terms.implies(guard, fact), why);
    }

    pub(in crate::path) fn add_fact(&mut self, origin: Span, term: Term, why: Why) {
        if term != Term::TRUE {
            self.knowledge.facts.push(Fact { term, origin, reason: why.tag(), branch: false });
        }
    }

    pub(in crate::path) fn add_guarded(&mut self, site: &Site, fact: Term, why: Why) {
        self.assume(Licence::EVERYWHERE, site, fact, why);
    }

    /// For a fact that is likely to be there already.
    pub(in crate::path) fn add_unless_known(&mut self, site: &Site, fact: Term, why: Why) -> Run {
        if self.representative(fact)? != Term::TRUE {
            self.add_guarded(site, fact, why);
        }
        Ok(())
    }

    /// Marks the start of facts that will be taken back, so that Z3 can keep the earlier ones.
    pub fn open_scope(&mut self, origin: Span) {
        let reason = Why::Snapshot.tag();
        self.knowledge.facts.push(Fact { term: Term::TRUE, origin, reason, branch: true });
    }

    /// Lets Z3 see a term that no fact has, since it may trigger a quantifier.
    pub fn mention(&mut self, origin: Span, term: Term) {
        let terms = self.terms.clone();
        let is_call = |term: Term| matches!(terms[term].op, Op::Apply(_) | Op::Collection(..));
        let is_open = |part| !is_call(part) && !matches!(terms[part].op, Op::Quantifier { .. });
        for part in terms.subterms(&[term], is_open) {
            if is_call(part)
                && !terms[part].arguments.is_empty()
                && self.is_news(Topic::Mention, part, Term::TRUE)
            {
                let seen = terms.call("seen", Notation::Bookkeeping, &[part], Sort::Bool);
                self.add_fact(origin, seen, Why::Proved);
            }
        }
    }

    /// Whether the topic has been dealt with under this guard, or under a weaker one.
    pub fn is_covered(&self, topic: Topic, subject: Term, guard: Term) -> bool {
        let known = self.terms.conjuncts(guard);
        let is_weaker =
            |&other: &Term| self.terms.conjuncts(other).iter().all(|it| known.contains(it));
        let memories = [&self.knowledge.memory, &self.knowledge.bound_memory];
        memories.iter().filter_map(|it| it.covered.get(&(topic, subject))).flatten().any(is_weaker)
    }

    /// Whether the topic still has to be dealt with under this guard. From now on it has not.
    pub fn is_news(&mut self, topic: Topic, subject: Term, guard: Term) -> bool {
        if self.is_covered(topic, subject, guard) {
            return false;
        }
        let has_variables = self.terms.any_has_variables(&[subject, guard]);
        let covered = &mut self.knowledge.memory_for(has_variables).covered;
        let guards = covered.get(&(topic, subject)).cloned().unwrap_or_default();
        covered.insert_mut((topic, subject), guards.push_front(guard));
        true
    }

    /// Hands the quantified facts to the Prover, which holds each back until it could be of use.
    pub fn make_axioms(&mut self) {
        for fact in std::mem::take(&mut self.knowledge.facts).since(0) {
            if !matches!(self.terms[fact.term].op, Op::Quantifier { universal: true, .. }) {
                self.knowledge.facts.push(fact);
            } else if !self.replay.is_under_way() {
                self.prover.add_axiom(fact.term);
            }
        }
    }

    pub fn enter_quantifier(&mut self, origin: Span) -> Outside {
        let facts = self.knowledge.facts.clone();
        self.open_scope(origin);
        Outside { facts, memory: self.knowledge.bound_memory.clone() }
    }

    /// Nothing was assumed about the variables, so what was learnt holds for all of their values.
    /// It is kept in the form that `for_all` gives it, and returned as it was.
    pub fn leave_quantifier(
        &mut self,
        outside: Outside,
        origin: Span,
        variables: &[Term],
        for_all: impl FnOnce(Term) -> Term,
    ) -> Term {
        let terms = self.terms.clone();
        let learnt = self.knowledge.facts.since(outside.facts.len() + 1);
        self.knowledge.facts = outside.facts;
        self.knowledge.bound_memory = outside.memory;
        let mut open = Vec::new();
        for fact in learnt {
            if !terms.mentions(fact.term, variables) {
                self.knowledge.facts.push(fact);
            } else if !Why::is_among(&fact, &[Why::Proved]) {
                open.push(fact);
            }
        }
        let defines = open.iter().any(|fact| Why::is_among(fact, &[Why::Definition]));
        let body = terms.all(open.iter().map(|fact| fact.term));
        self.add_fact(origin, for_all(body), if defines { Why::Definition } else { Why::Snapshot });
        self.drop_deferred_about(variables);
        body
    }

    fn drop_deferred_about(&mut self, variables: &[Term]) {
        let is_closed = |deferred: &&Deferred| {
            let Deferred::Separation { chunk, others, .. } = deferred else { return true };
            let parts = [others.guard, chunk.claim.amount, chunk.value];
            !parts
                .iter()
                .chain(&*chunk.claim.arguments)
                .any(|&it| self.terms.mentions(it, variables))
        };
        let deferred = &self.knowledge.deferred;
        if !deferred.iter().all(|it| is_closed(&it)) {
            self.knowledge.deferred = deferred.iter().filter(is_closed).cloned().collect();
        }
    }

    /// Keeps what one arm of an `if` has learnt since `before`, under the arm's condition.
    pub fn keep_from_arm(&mut self, condition: Term, arm: &Knowledge, before: &Knowledge) {
        for fact in arm.facts.since(before.facts.len()) {
            let term = self.terms.implies(condition, fact.term);
            if term != Term::TRUE {
                self.knowledge.facts.push(Fact { term, branch: false, ..fact });
            }
        }
        // An arm that has spelt out the deferred facts has done so only under its condition.
        let newest = before.deferred.first();
        let is_new = |it: &&Deferred| newest.is_none_or(|newest| !std::ptr::eq(*it, newest));
        let new: Vec<_> = arm.deferred.iter().take_while(is_new).cloned().collect();
        for mut deferred in new.into_iter().rev() {
            if let Deferred::Separation { others: heap, .. } | Deferred::Allocation { heap, .. } =
                &mut deferred
            {
                heap.guard = self.terms.and(heap.guard, condition);
            }
            self.knowledge.deferred.push_front_mut(deferred);
        }
    }
}
