//! Where a debt may go, so that some thread is always there to pay it.
//!
//! The credits for a channel, less the debts, are at most its messages. So if a thread waits at an
//! empty channel, the debt for its credit is somewhere. The lock order helps only if a thread has it.
//!
//! - Monitors and predicates hold no debts, as nobody has to open them.
//! - A message may hold a debt to its own channel: while it is there, the channel is not empty.
//! - A message may hold a debt to another channel only if it is sure to be received. The credits
//!   for its channel are then *obligations* to receive. They equal its messages exactly, stay
//!   with threads, and a thread that has one waits for nothing else.

use heaplight_ivl::{Assertion, At, Expression, MethodId};

use super::Lowering;
use super::emit::Group;
use super::scope::{Keeper, Scope};
use crate::effects::may_pay;
use crate::events::{Attempt, Reason};
use crate::typed::{Class, Statement, StatementKind, Term, TermKind, resources, substatements};

impl Lowering<'_> {
    /// What a `credit` must meet where it stands.
    pub(super) fn credit(&mut self, claim: &Term, scope: &Scope) -> Assertion {
        let (at, channel) = (At(claim.span).hidden(), &claim.operands[0]);
        let count = self.expression(&claim.operands[1], scope);
        let value = self.expression(channel, scope);
        let defined = self.sharing(at, vec![count.clone()], |_, _| at.is_nonzero(&value));
        let mut demands = vec![self.demand(at, defined, Reason::Null(channel.span))];
        let may_owe = match scope.keeper {
            Keeper::Thread => return at.separate(demands),
            Keeper::Message => channel.is_this() || claim.is_written_as_debt(),
            Keeper::Monitor | Keeper::Predicate => false,
        };
        if !may_owe && claim.may_be_debt() {
            demands.push(self.demand(
                at,
                at.is_nonnegative(&count),
                Reason::DebtStranded(claim.span),
            ));
        }
        if carries_debts(self.class_of(channel)) {
            demands.push(self.demand(
                at,
                at.at_most(&count, &at.int(0)),
                Reason::CreditStranded(claim.span),
            ));
        }
        at.separate(demands)
    }

    /// At the end of a method or an iteration, what its contract does not hand on is lost.
    pub(super) fn check_balances(&mut self, at: At) {
        self.require_no_debt(at);
        self.require_no_idle_credit(at, None);
    }

    /// A method that never sends could hand its debt on for ever, to calls, threads or iterations.
    pub(super) fn check_can_pay(&mut self, at: At, id: MethodId) {
        use StatementKind::{Call, Fork, While};
        let method = &self.program.methods[id.0];
        let may_not_end = substatements(&method.body)
            .any(|it| matches!(it.kind, Call(..) | Fork(..) | While(..)));
        let returns_debt =
            resources(&method.contract.postconditions).iter().any(|it| it.part.may_be_debt());
        if may_not_end && !returns_debt && !self.effects[id.0].may_pay {
            let failing = Group::silent().failing(Attempt::UnpayableDebt(method.name.clone()));
            self.group(at, failing, |this| this.require_no_debt(at));
        }
    }

    /// Nothing after `while (true)` runs, so only its body can pay.
    pub(super) fn check_loop_can_pay(&mut self, at: At, condition: &Term, body: &[Statement]) {
        if matches!(condition.kind, TermKind::Bool(true))
            && !may_pay(self.program, &self.effects, body)
        {
            self.group(at, Group::silent().failing(Attempt::EndlessLoopDebt), |this| {
                this.require_no_debt(at)
            });
        }
    }

    fn require_no_debt(&mut self, at: At) {
        for account in self.member.thread.accounts.clone() {
            let paid = at.is_nonnegative(&self.balance_of(at, &account));
            self.require(at, paid, Reason::DebtLeft(account.shown));
        }
    }

    /// Checks that there is no obligation to receive, except from the channel that is waited for.
    pub(super) fn require_no_idle_credit(&mut self, at: At, awaited: Option<&Expression>) {
        for account in self.member.thread.accounts.clone() {
            if !carries_debts(&self.program.classes[account.class]) {
                continue;
            }
            let mut excuses = vec![at.at_most(&self.balance_of(at, &account), &at.int(0))];
            excuses
                .extend(awaited.map(|channel| at.equal(channel, &at.variable(&account.channel))));
            excuses.extend(self.member.has_debt.iter().map(|has_debt| at.not(has_debt.clone())));
            self.require(at, at.any(excuses), Reason::CreditUnused(account.shown));
        }
    }

    /// That a precondition which hands over debts to such channels under conditions does hand one
    /// over. Each caller shows this, so the method need not balance its messages otherwise.
    pub(super) fn hands_over_debt(
        &mut self,
        at: At,
        preconditions: &[Term],
        scope: &Scope,
    ) -> Expression {
        let mut debts = resources(preconditions);
        debts.retain(|it| {
            it.part.is_written_as_debt() && carries_debts(self.class_of(&it.part.operands[0]))
        });
        if debts.iter().all(|debt| debt.guards.is_empty()) {
            return at.boolean(true);
        }
        at.any(debts.iter().map(|debt| self.guard(debt, scope)))
    }
}

/// Whether the messages of a channel may hold a debt to another channel.
fn carries_debts(channel: &Class) -> bool {
    let all = resources(&channel.invariants);
    all.iter().any(|it| it.part.is_written_as_debt() && !it.part.operands[0].is_this())
}
