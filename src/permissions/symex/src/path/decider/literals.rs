//! `s[1]` and `x in s` are worked out where `s` is written element by element, which is slow in Z3.
//! They may be triggers, though, so they are put back if a goal fails in the presence of a quantifier.

use heaplight_logic::{Op, Term};
use heaplight_source::Span;

use super::knowledge::Why;
use super::questions::Decider;

impl Decider {
    pub fn read_literal(&mut self, term: Term) -> Term {
        match self.terms.inside_literal(term) {
            Some(value) if !self.terms.has_variables(term) => {
                self.knowledge.literal_reads.push_front_mut(self.terms.equal(term, value));
                value
            }
            _ => term,
        }
    }

    pub(in crate::path) fn put_literals_back(&mut self, origin: Span, goal: Term) {
        if !self.knowledge.literal_reads.is_empty() && self.meets_quantifier(goal) {
            for &equation in &std::mem::take(&mut self.knowledge.literal_reads) {
                self.add_fact(origin, equation, Why::Snapshot);
            }
        }
    }

    fn meets_quantifier(&self, goal: Term) -> bool {
        let roots: Vec<_> = self.facts().newest_first().map(|it| it.term).chain([goal]).collect();
        let is_quantifier = |part: &Term| matches!(self.terms[*part].op, Op::Quantifier { .. });
        !self.terms.program.axioms.is_empty()
            || self.terms.subterms(&roots, |_| true).iter().any(is_quantifier)
    }
}
