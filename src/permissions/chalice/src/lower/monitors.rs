//! Sharing objects, and locking them.

use heaplight_ivl::{Assertion, At, Expression, FieldId, StatementKind, Type};

use super::Lowering;
use super::emit::Group;
use super::locks::{Level, changed_lock, is_level_of, none_above};
use super::scope::{Fraction, Past, Scope};

use crate::events::{Attempt, LockChange, Reason, Step};
use crate::syntax::{Bounds, MonitorOperation};
use crate::typed::{MU, Term};

/// The object of a statement.
pub struct Monitor<'t> {
    pub term: &'t Term,
    pub value: Expression,
}

impl Lowering<'_> {
    pub(super) fn monitor_statement(
        &mut self,
        at: At,
        operation: MonitorOperation,
        term: &Term,
        bounds: &Bounds<Term>,
    ) {
        self.monitor_event(at, operation, term, |this| {
            let monitor =
                Monitor { term, value: this.arguments(at, std::slice::from_ref(term)).remove(0) };
            match operation {
                MonitorOperation::Share => this.share(at, &monitor, bounds),
                MonitorOperation::Unshare => this.unshare(at, &monitor),
                MonitorOperation::Acquire { read } => this.acquire(at, &monitor, read),
                MonitorOperation::Release { read } => this.release(at, &monitor, read),
                MonitorOperation::Downgrade => this.downgrade(at, &monitor),
                MonitorOperation::Reorder => this.reorder(at, &monitor, bounds),
                MonitorOperation::Free => this.free(at, &monitor),
            }
            monitor.value
        });
    }

    pub(super) fn monitor_event(
        &mut self,
        at: At,
        operation: MonitorOperation,
        term: &Term,
        work: impl FnOnce(&mut Self) -> Expression,
    ) -> Expression {
        self.event(
            at,
            Step::Monitor(operation, term.span),
            Attempt::Monitor(operation, term.span),
            work,
        )
    }

    fn share(&mut self, at: At, monitor: &Monitor, bounds: &Bounds<Term>) {
        let mu = self.require_writable_level(at, monitor);
        self.require(at, at.is_zero(&mu), Reason::AlreadyShared(monitor.term.span));
        let level = self.choose_level(at, bounds);
        self.emit(at.hidden(), StatementKind::Write(at.field(MU, &monitor.value), level.clone()));
        self.leave_monitor(at, monitor, Fraction::Shared, Past::Present, &level);
    }

    pub(super) fn acquire(&mut self, at: At, monitor: &Monitor, read: bool) {
        let object = &monitor.value;
        let level = self.require_above_wait_level(at, monitor.term, object);
        // A lock that is held is not above `waitlevel`.
        let unlocked = at.is_zero(&self.present_mode(at, object));
        self.assume(at, unlocked);
        let (past, mode) = if self.features.history {
            let view = self.view(at);
            let mode = at.variable(&self.arbitrary(at, "$acquire", Type::Int));
            self.assume(at, at.is_positive(&mode));
            (Past::Saved(self.release_state(at, &view, object, level.clone())), mode)
        } else {
            (Past::Present, at.int(1))
        };
        let entry = [object.clone(), if read { at.int(-1) } else { mode.clone() }, level];
        self.add_lock(at, entry, changed_lock(at, monitor.term, LockChange::Acquired));
        if let Some(lock) = self.member.thread.locks.last_mut() {
            lock.acquired_as = object.as_variable().map(|variable| variable.name.clone());
        }
        self.enter_monitor(
            at,
            monitor,
            read,
            past,
            (self.features.history && !read).then_some(mode),
        );
    }

    fn enter_monitor(
        &mut self,
        at: At,
        monitor: &Monitor,
        read: bool,
        past: Past,
        state: Option<Expression>,
    ) {
        let invariants = &*self.class_of(monitor.term).invariants;
        let scope =
            Scope::inside(&monitor.value, if read { Fraction::Reader } else { Fraction::Shared })
                .with_past(past);
        self.take(
            at,
            invariants,
            &scope,
            Step::InvariantFromMonitor { object: monitor.term.span, read },
        );
        if let Some(state) = state {
            self.save(at, &state, invariants, invariants, &[], &scope.with_past(Past::Present));
        }
        self.unfold_own(at, invariants, &scope);
    }

    fn leave_monitor(
        &mut self,
        at: At,
        monitor: &Monitor,
        fraction: Fraction,
        past: Past,
        level: &Expression,
    ) {
        let class = self.class_of(monitor.term);
        let (invariants, scope) =
            (&*class.invariants, Scope::inside(&monitor.value, fraction).with_past(past));
        let whole = match scope.fraction {
            Fraction::BesideReader => Scope { fraction: Fraction::Shared, ..scope.clone() },
            _ => scope.clone(),
        };
        self.fold_own(at, invariants, &whole);
        self.prepare(at, invariants, &whole);
        let before = self.features.history.then(|| Past::Heap(self.label(at)));
        let group = Group::showing(Step::InvariantToMonitor(monitor.term.span))
            .failing(Attempt::MonitorInvariant(class.name.clone()));
        self.give(at, invariants, &scope, group);
        if let Some(before) = before {
            self.note_release(
                at,
                &monitor.value,
                level.clone(),
                invariants,
                &scope.with_past(before),
            );
        }
    }

    pub(super) fn release(&mut self, at: At, monitor: &Monitor, read: bool) {
        let (mode, level) = self.require_held(at, monitor, read);
        match read {
            true => self.leave_monitor(at, monitor, Fraction::Reader, Past::Present, &level),
            false => self.leave_monitor(at, monitor, Fraction::Shared, Past::Saved(mode), &level),
        }
        self.unlock(at, monitor, &level);
    }

    /// Gives the lock's mode and level.
    fn require_held(&mut self, at: At, monitor: &Monitor, read: bool) -> (Expression, Expression) {
        let object = &monitor.value;
        let (mode, level) = (self.present_mode(at, object), self.held_level(at, object));
        let (mode, level) = (self.copy(at, mode), self.copy(at, level));
        let held = if read { at.is_negative(&mode) } else { at.is_positive(&mode) };
        self.require(at, held, Reason::NotHeld { object: monitor.term.span, read });
        if self.last_acquired(monitor).is_none() {
            let counted = none_above(at, &[Level::unnamed(level.clone())], &self.lock_levels(at));
            self.assume(
                at,
                at.all([at.is_positive(&level), counted, is_level_of(at, object, &level)]),
            );
        }
        (mode, level)
    }

    /// The latest entry, if it is for this very object, and is made on every way here.
    fn last_acquired(&self, monitor: &Monitor) -> Option<super::locks::Lock> {
        let name = monitor.value.as_variable().map(|variable| &variable.name)?;
        let last = self.member.thread.locks.last()?;
        (last.acquired_as.as_ref() == Some(name) && last.branch == self.member.branch)
            .then(|| last.clone())
    }

    fn unlock(&mut self, at: At, monitor: &Monitor, level: &Expression) {
        if let Some(lock) = self.last_acquired(monitor) {
            // All is as it was before the acquire, so later statements need not look at it.
            self.assign(at, &lock.object, at.null());
            self.member.thread.locks.pop();
            return;
        }
        let origin = changed_lock(at, monitor.term, LockChange::Released);
        let earlier = self.lock_levels(at).len();
        self.change_lock(at, [monitor.value.clone(), at.int(0), at.rational(0)], origin);
        // No two objects have the same level.
        let others = self.lock_levels(at).into_iter().take(earlier);
        self.assume(at, at.all(others.map(|other| at.not(at.equal(&other.value, level)))));
    }

    fn unshare(&mut self, at: At, monitor: &Monitor) {
        let (_, level) = self.require_held(at, monitor, false);
        self.require_writable_level(at, monitor);
        self.emit(at.hidden(), StatementKind::Write(at.field(MU, &monitor.value), at.rational(0)));
        self.unlock(at, monitor, &level);
    }

    fn downgrade(&mut self, at: At, monitor: &Monitor) {
        let (mode, level) = self.require_held(at, monitor, false);
        // The reader's part never leaves, so all values stay known.
        self.leave_monitor(at, monitor, Fraction::BesideReader, Past::Saved(mode), &level);
        let invariants = &*self.class_of(monitor.term).invariants;
        self.unfold_own(at, invariants, &Scope::inside(&monitor.value, Fraction::Reader));
        let origin = changed_lock(at, monitor.term, LockChange::Downgraded);
        self.change_lock(at, [monitor.value.clone(), at.int(-1), level], origin);
    }

    fn reorder(&mut self, at: At, monitor: &Monitor, bounds: &Bounds<Term>) {
        let (mode, _) = self.require_held(at, monitor, false);
        self.require_writable_level(at, monitor);
        let level = self.choose_level(at, bounds);
        self.emit(at.hidden(), StatementKind::Write(at.field(MU, &monitor.value), level.clone()));
        let origin = changed_lock(at, monitor.term, LockChange::Reordered);
        self.change_lock(at, [monitor.value.clone(), mode, level], origin);
    }

    /// All of the permission to a field of the object.
    fn whole_field(&self, at: At, monitor: &Monitor, field: FieldId) -> Assertion {
        let access = at.hidden().access(at.field(field, &monitor.value), at.rational(1));
        let field = self.program.fields[field.0].name.clone();
        self.explained(
            at.hidden(),
            Reason::FieldNotOwned { field, object: monitor.term.span },
            access,
        )
    }

    fn require_writable_level(&mut self, at: At, monitor: &Monitor) -> Expression {
        self.emit(at.hidden(), StatementKind::Assert(self.whole_field(at, monitor, MU)));
        at.read(at.field(MU, &monitor.value), Type::Perm)
    }

    fn free(&mut self, at: At, monitor: &Monitor) {
        let fields = self.class_of(monitor.term).fields.iter().chain([&MU]);
        let all = fields.map(|&field| self.whole_field(at, monitor, field)).collect();
        self.emit(at.hidden(), StatementKind::Exhale(at.hidden().separate(all)));
    }
}
