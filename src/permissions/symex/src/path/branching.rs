//! Splitting a path on a condition (the Syxc talk, "Branching").

use heaplight_logic::Term;
use heaplight_solver::{Answer, Effort, Fact};
use heaplight_source::Span;

use super::compression::compress;
use super::decider::knowledge::Why;
use super::decider::questions::Purpose;
use super::events::Event;
use super::running::Path;
use super::scope::Scope;
use crate::halt::Run;

impl Path {
    /// Follows each side of the condition that is possible, on a path of its own. It returns `true`
    /// in the one and `false` in the other.
    pub(crate) fn branch(&mut self, scope: &Scope, condition: Term, span: Span) -> Run<bool> {
        let forced = self.forced_side(scope, condition)?;
        let scope = &scope.at(span);
        let last = self.recorder.last;
        let side = if let Some(side) = forced {
            let condition = self.decider.terms.literal(condition, !side);
            self.record(scope, Event::Prune { side: !side, condition });
            self.recorder.last = last;
            side
        } else {
            let (side, other) = self.decider.fork();
            self.forks.extend(other.map(|replay| (replay, last)));
            side
        };
        self.enter_side(scope, condition, side, forced.is_none())?;
        Ok(side)
    }

    /// Runs a rule on each side of the condition in turn, and goes back to the state before. The
    /// rule must keep for itself what it wants of each side.
    pub(crate) fn on_each_side(
        &mut self,
        scope: &Scope,
        condition: Term,
        mut rule: impl FnMut(&mut Path, bool) -> Run,
    ) -> Run {
        let before = self.checkpoint();
        let last = self.recorder.last;
        for side in [true, false] {
            self.enter_side(scope, condition, side, true)?;
            rule(self, side)?;
            self.go_back_to(&before);
            self.recorder.last = last;
        }
        Ok(())
    }

    fn enter_side(&mut self, scope: &Scope, condition: Term, side: bool, is_open: bool) -> Run {
        let term = self.decider.terms.literal(condition, side);
        if term != Term::TRUE {
            let fact = Fact {
                term,
                origin: scope.site.origin,
                reason: Why::Branch.tag(),
                branch: is_open,
            };
            self.decider.knowledge.facts.push(fact);
        }
        self.record(scope, Event::Branch { side });
        compress(self, scope, term)
    }

    fn forced_side(&mut self, scope: &Scope, condition: Term) -> Run<Option<bool>> {
        let sides = [(true, condition), (false, self.decider.terms.not(condition))];
        for (side, literal) in sides {
            if self.knows_after_separating(scope, literal, Purpose::BranchImpossible)? {
                return Ok(Some(side));
            }
        }
        if self.decider.is_undetermined(condition)? {
            return Ok(None);
        }
        for (side, literal) in sides {
            if self.decider.ask_z3(literal, Effort::Quick, Purpose::BranchImpossible)?
                == Answer::Proved
            {
                return Ok(Some(side));
            }
        }
        Ok(None)
    }
}
