//! Threads in the lock order, after Leino, Müller and Smans, "Deadlock-free Channels and Locks"
//! (ESOP 2010): `join t` needs `waitlevel << t`, as `acquire x` needs `waitlevel << x`.
//!
//! There, `fork` names the thread's level. Here it is inferred: it is the lowest level that the
//! thread ever waits for. That is above the `waitlevel` at the fork, with which the thread starts.
//!
//! A cycle of joins alone need not pass through any level, so threads also have a rank: a new one
//! ranks just above its parent, and a thread joins only those that rank above it.

use heaplight_ivl::{Assertion, At, Expression, MethodId, Operator, Resource, StatementKind, Type};

use super::Lowering;
use super::assertion::{Element, for_each};
use super::emit::Group;
use super::locks::{Level, Start, ThreadView, all_below};
use super::scope::{Past, Scope};
use crate::events::{self, Attempt, Reason, Step};
use crate::typed::{self, JOINABLE, Routine, Term, TermKind, mentions, resources};

impl Lowering<'_> {
    fn thread_level(&mut self, at: At, token: &Expression) -> Expression {
        self.symbol(at, "levelOf", vec![token.clone()], Type::Perm)
    }

    /// Among the threads that exist at a fork, the same ones rank above the parent and the child.
    fn ranks_above(&mut self, at: At, start: &Start, token: &Expression) -> Expression {
        match start {
            Start::Other(thread) => {
                self.symbol(at, "ranksAboveOther", vec![thread.clone(), token.clone()], Type::Bool)
            }
            Start::Own | Start::NoLocks => {
                self.symbol(at, "ranksAbove", vec![token.clone()], Type::Bool)
            }
        }
    }

    /// Whether the thread of a token, or of each in a sequence, may ever wait.
    fn may_wait(&self, ty: &typed::Type) -> bool {
        match ty {
            typed::Type::Token(method) => self.effects[method.0].waits,
            typed::Type::Sequence(element) => self.may_wait(element),
            _ => false,
        }
    }

    /// `waitlevel << token`. A thread that never waits is above every level.
    pub(super) fn may_join(
        &mut self,
        at: At,
        view: &ThreadView,
        ty: &typed::Type,
        token: &Expression,
    ) -> Expression {
        if !self.may_wait(ty) {
            return at.boolean(true);
        }
        let level = [Level::unnamed(self.thread_level(at, token))];
        at.all([all_below(at, &view.levels, &level), self.ranks_above(at, &view.start, token)])
    }

    /// Checks that waiting for a thread cannot close a cycle.
    pub(super) fn require_joinable_here(&mut self, at: At, term: &Term, token: &Expression) {
        if !self.may_wait(&term.ty) {
            return;
        }

        let level = Level::new(self.thread_level(at, token), events::Level::Thread(term.span));
        let view = self.view(at);
        let mut demands = self.lock_order(at.hidden(), &view.levels, &level);
        let ranks_above = self.ranks_above(at, &view.start, token);
        demands.push(self.demand(at.hidden(), ranks_above, Reason::JoinCycle(term.span)));
        self.group(at, Group::showing(Step::CheckJoinOrder(term.span)), |this| {
            this.emit(at.hidden(), StatementKind::Assert(at.hidden().separate(demands)))
        });
        self.require_no_idle_credit(at, None);
    }

    /// Says what is known of a new thread's level. The scope is that of its precondition.
    pub(super) fn place_thread(&mut self, at: At, token: &Expression, id: MethodId, scope: &Scope) {
        let fact = self.may_join(at, &scope.thread, &typed::Type::Token(id), token);
        if fact.is(true) {
            return;
        }
        self.assume(at, fact);
        let bounds = upper_bounds(&self.program.methods[id.0]);
        if let Past::Heap(fork) = &scope.past
            && !bounds.is_empty()
            && !self.effects[id.0].depends_on_level
        {
            // It would do just the same if it started right below the lowest of these bounds.
            let level = self.thread_level(at, token);
            let bounds =
                bounds.iter().map(|bound| at.old(fork.clone(), self.expression(bound, scope)));
            let fact = at.any(bounds.map(|bound| at.at_most(&bound, &level)));
            self.group(at, Group::silent().unchecked(), |this| this.assume(at, fact));
        }
    }

    /// In the contract and the loops of a method that forks or joins, a permission to `t.joinable`
    /// also says that `t` is above the `waitlevel` that the method began with.
    pub(super) fn implies_order(&self, id: MethodId) -> bool {
        self.effects[id.0].manages_threads
            && self.program.methods[id.0].contract.lock_changes.is_empty()
    }

    /// What a permission says of the order of threads, by that rule.
    pub(super) fn implied_order(
        &mut self,
        claim: &Term,
        token: &Expression,
        element: Element,
        scope: &Scope,
    ) -> Option<Assertion> {
        let (at, tokens) = (At(claim.span).hidden(), &claim.operands[0]);
        if claim.resource() != Some(Resource::Field(JOINABLE)) || !self.may_wait(&tokens.ty) {
            return None;
        }
        let fact = self.may_join(at, scope.joiner.as_ref()?, &tokens.ty, token);
        Some(self.demand(at, for_each(at, element, fact), Reason::TokenBelowWaitLevel(tokens.span)))
    }

    /// Nobody has to join a thread, and nobody could release its locks. So it ends with no debt
    /// and no lock, whatever its contract says.
    pub(super) fn end_thread(&mut self, at: At, id: MethodId) {
        let Some(fork) = self.effects[id.0].forked_at else { return };
        let method = &self.program.methods[id.0];
        let attempt = Attempt::ThreadDebt { method: method.name.clone(), fork };
        self.group(at, Group::silent().failing(attempt), |this| this.check_balances(at));
        if method.contract.lock_changes.is_empty() {
            return;
        }
        let attempt = Attempt::ThreadLocks { method: method.name.clone(), fork };
        self.group(at, Group::silent().failing(attempt), |this| {
            for lock in this.member.thread.locks.clone() {
                let object = at.variable(&lock.object);
                let was_free =
                    at.all([at.is_nonzero(&object), at.is_zero(&this.entry_mode(at, &object))]);
                let is_free = at.is_zero(&this.present_mode(at, &object));
                this.require(at, at.implies(was_free, is_free), Reason::LockKept(lock.origin));
            }
        });
    }

    /// The body of an external method is not seen, so its contract has to show how it ends.
    pub(super) fn check_forked_external(&mut self, at: At, method: &Routine) {
        let may_owe =
            resources(&method.contract.postconditions).iter().any(|it| it.part.may_be_debt());
        if self.program.classes[method.class].external
            && (may_owe || !method.contract.lock_changes.is_empty())
        {
            self.refuse(at.0, "Forking an external method that may end with a debt or a lock");
        }
    }
}

/// Each `x` of a conjunct `waitlevel << x`, if the precondition says nothing else of `waitlevel`.
fn upper_bounds(method: &Routine) -> Vec<&Term> {
    let speaks_of_level = |kind: &TermKind| {
        matches!(
            kind,
            TermKind::WaitLevel
                | TermKind::Access(Resource::Field(JOINABLE))
                | TermKind::AccessEach(JOINABLE)
        )
    };
    let mut bounds = Vec::new();
    let mut claims: Vec<&Term> = method.contract.preconditions.iter().collect();
    while let Some(claim) = claims.pop() {
        match (&claim.kind, &*claim.operands) {
            (TermKind::Operation(Operator::And), parts) => claims.extend(parts),
            (TermKind::Below, [Term { kind: TermKind::WaitLevel, .. }, bound])
                if bound.ty == typed::Type::Level
                    && !mentions(&claim.operands[1..], speaks_of_level) =>
            {
                bounds.push(bound)
            }
            _ if claim.mentions(speaks_of_level) => return Vec::new(),
            _ => {}
        }
    }
    bounds
}
