//! `s[1]` and `x in s` are worked out where `s` is written element by element, which is slow in Z3.
//! They may be triggers, though, so they are put back if a goal fails in the presence of a quantifier.

use heaplight_logic::{Op, Term};

use crate::executor::Executor;
use crate::prove::Why;
use crate::scope::Scope;

impl Executor {
    pub(super) fn look_into_literal(&mut self, scope: &Scope, term: Term) -> Term {
        let may_go = scope.defines && scope.binders.is_empty() && !self.has_variables(term);
        let Some(value) = self.terms.inside_literal(term).filter(|_| may_go) else { return term };
        self.state.worked_out.push_front_mut(self.terms.equal(term, value));
        value
    }

    /// Returns whether that added a fact.
    pub fn put_literals_back(&mut self, scope: &Scope, goal: Term) -> bool {
        if self.state.worked_out.is_empty() || !self.meets_quantifier(goal) {
            return false;
        }
        for &equation in &std::mem::take(&mut self.state.worked_out) {
            self.state_fact(scope.origin, equation, Why::Snapshot);
        }
        true
    }

    fn meets_quantifier(&self, goal: Term) -> bool {
        let roots: Vec<_> =
            self.state.facts.newest_first().map(|it| it.term).chain([goal]).collect();
        let is_quantifier = |part: &Term| matches!(self.terms[*part].op, Op::Quantifier { .. });
        !self.shared.program.axioms.is_empty()
            || self.terms.subterms(&roots, |_| true).iter().any(is_quantifier)
    }
}
