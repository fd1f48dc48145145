//! At the head of a loop, the thread's locks are those that the method began with, except for the
//! objects in the loop's `lockchange` clause. Its credits are only those of the invariant.

use heaplight_ivl::{Assertion, At, Expression, Moment, Resource, StatementKind, Type};
use num_bigint::BigInt;

use super::emit::Group;
use super::locks::{Level, Lock, Thread, changed_lock, same_highest};
use super::scope::Scope;
use super::transfer::reads_predicate;
use super::{Lowering, lower_type};
use crate::events::{Attempt, LockChange};
use crate::typed::{Amount, Contract, Guarded, Statement, Term, TermKind, resources};

impl Lowering<'_> {
    pub(super) fn repetition(
        &mut self,
        at: At,
        condition: &Term,
        contract: &Contract,
        body: &[Statement],
    ) {
        let (invariants, changes) = (&*contract.invariants, &*contract.lock_changes);
        let head_span = At(heaplight_source::Span { end: condition.span.end, ..at.0 });
        let outer_fraction = self.member.fraction.clone();
        let returned_read_predicate = self.member.returns_read_predicate;
        self.member.returns_read_predicate |= reads_predicate(invariants);
        self.check_loop_can_pay(head_span, condition, body);
        let head = self.enter_loop(head_span, contract);
        let before = self.label(at);
        let iterated =
            self.options.check_leaks.then(|| self.arbitrary(at, "$iterated", Type::Bool));
        if let Some(iterated) = &iterated {
            self.assign(at, iterated, at.boolean(false));
        }

        let (outer_debts, releases) = (self.debt_levels(at), self.member.thread.releases.clone());
        let (base, epoch) = (self.member.thread.base.clone(), self.member.thread.epoch.clone());
        let inner = Thread {
            base,
            epoch,
            locks: head.clone(),
            accounts: Vec::new(),
            outer_debts,
            releases,
        };
        let mut outer = std::mem::replace(&mut self.member.thread, inner);
        let scope = self.contract_scope(at);
        let mut clauses = self.clauses(invariants, &scope);
        clauses.extend(self.head_facts(at, changes, &head, &scope));
        clauses.extend(self.framed_values(invariants, &before, &scope));
        clauses.extend(
            iterated.as_ref().map(|iterated| self.no_leaks(head_span, at.variable(iterated))),
        );
        let condition = self.expression(condition, &scope);
        let body = self.loop_body(at, |this| {
            this.gain_credits(invariants, &scope);
            this.statements(body);
            this.end_iteration(head_span, contract, &head);
            if let Some(iterated) = &iterated {
                this.assign(at, iterated, at.boolean(true));
            }
        });
        self.emit(at, StatementKind::While { condition, invariants: clauses, body });

        // The body may have assigned any of the variables that name channels.
        for account in &mut outer.accounts {
            account.known_as = None;
        }
        self.member.thread = outer;
        self.gain_credits(invariants, &scope);
        self.member.fraction = outer_fraction;
        self.member.returns_read_predicate = returned_read_predicate;
    }

    /// Gives the entries for the locks at the loop's head.
    fn enter_loop(&mut self, at: At, contract: &Contract) -> Vec<Lock> {
        let chosen = self.choose_fraction(at, &[&contract.invariants]);
        let is_chosen = chosen.is_some();
        self.member.fraction = chosen.or(self.member.fraction.take());
        let scope = self.scope(at);
        let failing = Group::silent().failing(Attempt::EstablishInvariant);
        self.group(at, failing, |this| {
            this.prepare(at, &contract.invariants, &scope);
            this.require_no_idle_credit(at, None);
            if is_chosen {
                this.bound_fraction(at, &contract.invariants, &scope);
            }
        });
        let entries = self.restate_locks(at, &contract.lock_changes, Attempt::LocksBeforeLoop);
        let add =
            |(term, entry)| self.add_lock(at, entry, changed_lock(at, term, LockChange::ByLoop));
        let head: Vec<Lock> = contract.lock_changes.iter().zip(entries).map(add).collect();
        let scope = self.scope(at);
        self.assume_head_facts(at, &contract.lock_changes, &head, &scope);
        head
    }

    fn end_iteration(&mut self, at: At, contract: &Contract, head: &[Lock]) {
        let scope = self.scope(at);
        let failing = Group::silent().failing(Attempt::PreserveInvariant);
        self.group(at, failing, |this| this.prepare(at, &contract.invariants, &scope));
        let failing = Group::silent().failing(Attempt::LoopDebt);
        self.group(at, failing, |this| this.check_balances(at));
        let entries = self.restate_locks(at, &contract.lock_changes, Attempt::LocksInLoop);
        for (lock, entry) in head.iter().zip(entries) {
            for (variable, value) in [&lock.object, &lock.mode, &lock.level].into_iter().zip(entry)
            {
                self.assign(at, variable, value);
            }
        }
        self.assume_head_facts(at, &contract.lock_changes, head, &scope);
    }

    fn loop_body(&mut self, at: At, work: impl FnOnce(&mut Self)) -> Vec<heaplight_ivl::Statement> {
        let (records, branch) =
            (std::mem::take(&mut self.member.records), std::mem::take(&mut self.member.branch));
        let forks = std::mem::take(&mut self.member.forks);

        let body = self.capture(|this| {
            // An iteration undoes no `fold` from before the loop, as the next would again.
            this.member.open = Default::default();
            work(this);
        });

        let own = std::mem::replace(&mut self.member.records, records);
        self.member.branch = branch;
        self.member.forks = forks;
        self.member.forks.retain(|fork| !assigns(&body, &fork.token));
        let start = self.capture(|this| {
            for record in &own {
                this.emit(at.hidden(), StatementKind::Declare(record.variable.clone()));
            }
            this.clear_optional(at, &own);
        });
        [start, body].concat()
    }

    /// Checks that only the listed locks have changed, and drops all entries. Gives those that
    /// describe the same locks again, one for each listed object.
    fn restate_locks(&mut self, at: At, listed: &[Term], attempt: Attempt) -> Vec<[Expression; 3]> {
        let Some(base) = self.member.thread.base.clone() else { return Vec::new() };
        let objects = self.group(at, Group::silent().failing(attempt), |this| {
            let objects = this.arguments(at, listed);
            this.check_lock_changes(at, &objects);
            objects
        });
        let entry = |object: Expression| {
            let (mode, level) = (self.present_mode(at, &object), self.held_level(at, &object));
            let unless_null =
                |value: Expression| at.choose(at.is_zero(&object), at.zero(&value.ty), value);
            [object.clone(), self.copy(at, unless_null(mode)), self.copy(at, unless_null(level))]
        };
        let entries: Vec<[Expression; 3]> = objects.into_iter().map(entry).collect();
        let mut rest = self.entry_level(at);
        if !entries.is_empty() {
            rest = at.variable(&self.arbitrary(at, "$waitlevel", Type::Perm));
            let levels = entries.iter().map(|[_, _, level]| level).chain([&rest]);
            let restated: Vec<Level> = levels.map(|level| Level::unnamed(level.clone())).collect();
            self.assume(at, same_highest(at, &restated, &self.lock_levels(at)));
        }
        self.assign(at, &base, rest);
        for lock in self.member.thread.locks.clone() {
            for variable in [lock.object, lock.mode, lock.level] {
                self.assign(at, &variable, at.zero(&variable.ty));
            }
        }
        // Other arms of a conditional still need the entries that were made outside of this one.
        let branch = self.member.branch;
        self.member.thread.locks.retain(|lock| branch != 0 && lock.branch != branch);
        for lock in &mut self.member.thread.locks {
            lock.acquired_as = None;
        }
        entries
    }

    fn assume_head_facts(&mut self, at: At, listed: &[Term], head: &[Lock], scope: &Scope) {
        if !head.is_empty()
            && let Some(facts) = self.head_facts(at, listed, head, scope)
        {
            self.group(at, Group::silent().unchecked(), |this| {
                this.emit(at.hidden(), StatementKind::Inhale(facts))
            });
        }
    }

    fn head_facts(
        &mut self,
        at: At,
        listed: &[Term],
        head: &[Lock],
        scope: &Scope,
    ) -> Option<Assertion> {
        let (base, at_start) =
            (at.variable(self.member.thread.base.as_ref()?), self.entry_level(at));
        let (mut facts, mut untouched) = (Vec::new(), Vec::new());
        for (term, lock) in listed.iter().zip(head) {
            let object = at.variable(&lock.object);
            facts.extend([
                at.equal(&object, &self.expression(term, scope)),
                self.lock_facts(at, lock),
            ]);
            untouched.push(at.is_zero(&self.entry_mode(at, &object)));
        }
        let lowered = at.all([at.is_nonnegative(&base), at.at_most(&base, &at_start)]);
        facts.push(at.choose(at.all(untouched), at.equal(&base, &at_start), lowered));
        Some(at.hidden().assumed(at.all(facts)))
    }

    /// A field keeps its value throughout the loop if a part of its permission stays outside.
    fn framed_values(
        &mut self,
        invariants: &[Term],
        before: &Moment,
        scope: &Scope,
    ) -> Vec<Assertion> {
        let all = resources(invariants);
        let framed = |access: &Guarded| {
            let TermKind::Access(Resource::Field(field)) = access.part.kind else { return None };
            let same_field =
                all.iter().filter(|other| other.part.resource() == access.part.resource());
            let taken: BigInt = same_field
                .map(|other| percent_taken(&other.part.operands[1]))
                .sum::<Option<_>>()?;
            if taken >= 100.into() {
                return None;
            }
            let (at, ty) = (At(access.part.span), lower_type(&self.program.fields[field.0].ty));
            let (guard, receiver) =
                (self.guard(access, scope), self.expression(&access.part.operands[0], scope));
            let kept = self.sharing(at, vec![receiver], |_, receiver| {
                let location = at.field(field, &receiver[0]);
                let stays = at.less(
                    &at.fraction(taken, 100),
                    &at.old(before.clone(), at.held(location.clone())),
                );
                let value = at.read(location, ty);
                at.implies(stays, at.equal(&value, &at.old(before.clone(), value.clone())))
            });
            Some(at.hidden().assumed(at.implies(guard, kept)))
        };
        all.iter().filter_map(framed).collect()
    }
}

/// How much an amount takes at most, not counting what is chosen to leave something.
fn percent_taken(amount: &Term) -> Option<BigInt> {
    match (&amount.kind, amount.operands.first().map(|operand| &operand.kind)) {
        (TermKind::Amount(Amount::Percent), Some(TermKind::Number(percent))) => {
            Some(percent.clone())
        }
        (TermKind::Amount(Amount::Read | Amount::Star), _) => Some(0.into()),
        _ => None,
    }
}

fn assigns(statements: &[heaplight_ivl::Statement], name: &str) -> bool {
    statements.iter().any(|statement| match &*statement.kind {
        StatementKind::Assign(variable, _) | StatementKind::New(variable, _) => {
            *variable.name == *name
        }
        StatementKind::If { then, otherwise, .. } => {
            assigns(then, name) || assigns(otherwise, name)
        }
        StatementKind::While { body, .. } | StatementKind::Block(body) => assigns(body, name),
        StatementKind::Lowered(lowered) => assigns(&lowered.body, name),
        _ => false,
    })
}
