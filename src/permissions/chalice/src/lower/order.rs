//! The lock order: placing something in it, and waiting only for what is above `waitlevel`.

use heaplight_ivl::{At, Expression, StatementKind, Type};

use super::Lowering;
use super::emit::Group;
use super::locks::{Level, all_below};
use super::scope::Scope;
use crate::events::{self, Reason, Step};
use crate::syntax::Bounds;
use crate::typed::{MU, Term, TermKind};

impl Lowering<'_> {
    /// A new level within the bounds, or else above `waitlevel`. A bound that is null is none.
    pub(super) fn choose_level(&mut self, at: At, bounds: &Bounds<Term>) -> Expression {
        let scope = self.scope(at);
        let mut side = |terms: &[Term]| {
            terms.iter().map(|term| self.bound(at, term, &scope)).collect::<Vec<_>>()
        };
        let (mut lower, upper) = (side(&bounds.lower), side(&bounds.upper));
        if bounds.all().next().is_none() {
            lower.push((at.boolean(true), scope.thread.levels.clone()));
        }
        lower.push((at.boolean(true), vec![Level::new(at.rational(0), events::Level::Bottom)]));
        let level = [Level::unnamed(self.unknown(at, "level", Type::Perm))];
        let mut facts = Vec::new();
        for (applies, lows) in &lower {
            for (counts, highs) in &upper {
                for low in lows {
                    let ordered = all_below(at, std::slice::from_ref(low), highs);
                    let ordered = at.implies(at.all([applies.clone(), counts.clone()]), ordered);
                    let reason = Reason::EmptyBounds {
                        high: highs[0].origin.clone(),
                        low: low.origin.clone(),
                    };
                    self.require(at, ordered, reason);
                }
            }
            facts.push(at.implies(applies.clone(), all_below(at, lows, &level)));
        }
        for (counts, highs) in upper {
            facts.push(at.implies(counts, all_below(at, &level, &highs)));
        }
        self.emit(at.hidden(), StatementKind::Inhale(at.all(facts).into()));
        level[0].value.clone()
    }

    /// Whether a bound applies, and the levels whose highest it is.
    fn bound(&mut self, at: At, term: &Term, scope: &Scope) -> (Expression, Vec<Level>) {
        let TermKind::Read(MU) = term.kind else {
            return (at.boolean(true), self.levels(term, scope));
        };
        let object = self.expression(&term.operands[0], scope);
        let object = self.evaluate(at, object);
        let (applies, mu) = (at.is_nonzero(&object), self.read(At(term.span), MU, &object, scope));
        let level = self.copy(at, at.choose(applies.clone(), mu, at.rational(0)));
        self.assume(at, at.is_nonnegative(&level));
        (applies, vec![Level::new(level, events::Level::Written(term.span))])
    }

    /// Checks that waiting for an object or a channel cannot close a cycle, and gives its level.
    pub(super) fn require_above_wait_level(
        &mut self,
        at: At,
        term: &Term,
        value: &Expression,
    ) -> Expression {
        let mu = at.read(at.field(MU, value), Type::Perm);
        self.require(at, at.equal(&mu, &mu), Reason::LevelNotReadable(term.span));
        let level = Level::new(self.copy(at, mu), events::Level::Written(term.span));
        let lower = self.view(at).levels.clone();
        let ordered = at.hidden().separate(self.lock_order(at.hidden(), &lower, &level));
        self.group(at, Group::showing(Step::CheckLockOrder(term.span)), |it| {
            it.emit(at.hidden(), StatementKind::Assert(ordered))
        });
        self.require_no_idle_credit(at, Some(value));
        level.value
    }
}
