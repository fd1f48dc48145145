//! Sharing objects, and locking them.

use heaplight_ivl::{At, Expression, StatementKind, Type};

use super::Lowering;
use super::emit::Group;
use super::locks::{Level, is_level_of, none_above};
use super::scope::{Fraction, Past, Scope};

use crate::events::Action;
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
        let group = self.monitor_group(operation, term);
        self.group(at, group, |this| {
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
        });
    }

    pub(super) fn monitor_group(&self, operation: MonitorOperation, term: &Term) -> Group {
        let object = self.quote(term.span);
        let (word, sentence) = match operation {
            MonitorOperation::Share => {
                ("share", format!("Share {object}: it gets a lock, and a level in the lock order."))
            }
            MonitorOperation::Unshare => (
                "unshare",
                format!("Make {object} local again. What its monitor held stays with this thread."),
            ),
            MonitorOperation::Acquire { read: false } => {
                ("acquire", format!("Acquire the lock of {object}."))
            }
            MonitorOperation::Acquire { read: true } => {
                ("acquire", format!("Acquire a read lock of {object}."))
            }
            MonitorOperation::Release { read: false } => {
                ("release", format!("Release the lock of {object}."))
            }
            MonitorOperation::Release { read: true } => {
                ("release", format!("Release the read lock of {object}."))
            }
            MonitorOperation::Downgrade => {
                ("downgrade", format!("Turn the lock of {object} into a read lock."))
            }
            MonitorOperation::Reorder => {
                ("reorder", format!("Move {object} to a new level in the lock order."))
            }
            MonitorOperation::Free => {
                ("free", format!("Free {object}, giving up all of its fields."))
            }
        };
        let failing = match word {
            "acquire" => format!("Acquiring {object} might deadlock."),
            _ => format!("It might not be possible to {word} {object}."),
        };
        let group = Group::saying(sentence).failing(&format!("{word}.failed"), failing);
        if word == "free" { group } else { group.doing(Action::Monitor(operation), &object) }
    }

    fn share(&mut self, at: At, monitor: &Monitor, bounds: &Bounds<Term>) {
        let mu = self.require_writable_level(at, monitor);
        let reason = format!("{} might be shared already.", self.quote(monitor.term.span));
        self.require(at, at.is_zero(&mu), "already.shared", reason);
        let level = self.choose_level(at, bounds);
        self.emit(at.hidden(), StatementKind::Write(at.field(MU, &monitor.value), level.clone()));
        self.leave_monitor(at, monitor, Fraction::Shared, Past::Present, &level);
    }

    pub(super) fn acquire(&mut self, at: At, monitor: &Monitor, read: bool) {
        let (object, quote) = (&monitor.value, self.quote(monitor.term.span));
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
        let description = format!("that of {quote}, which is locked on line {}", self.line(at.0));
        self.add_lock(
            at,
            [object.clone(), if read { at.int(-1) } else { mode.clone() }, level],
            description.into(),
        );
        let acquired_as = object.as_variable().map(|variable| variable.name.clone());
        self.member
            .thread
            .locks
            .last_mut()
            .into_iter()
            .for_each(|lock| lock.acquired_as = acquired_as.clone());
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
        let what = if read { "A share of the invariant, enough to read," } else { "The invariant" };
        let sentence =
            format!("{what} comes out of the monitor of {}.", self.quote(monitor.term.span));
        self.take(at, invariants, &scope, sentence);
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
        let (class, object) = (self.class_of(monitor.term), self.quote(monitor.term.span));
        let (invariants, scope) =
            (&*class.invariants, Scope::inside(&monitor.value, fraction).with_past(past));
        let whole = match scope.fraction {
            Fraction::BesideReader => Scope { fraction: Fraction::Shared, ..scope.clone() },
            _ => scope.clone(),
        };
        self.fold_own(at, invariants, &whole);
        self.prepare(at, invariants, &whole);
        let before = self.features.history.then(|| Past::Heap(self.label(at)));
        let group = Group::saying(format!("The invariant goes into the monitor of {object}."))
            .failing(
                "monitor.invariant",
                format!("The monitor invariant of `{}` might not hold.", class.name),
            );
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
        let (object, quote) = (&monitor.value, self.quote(monitor.term.span));
        let (mode, level) = (self.present_mode(at, object), self.held_level(at, object));
        let (mode, level) = (self.copy(at, mode), self.copy(at, level));
        let (held, kind) =
            if read { (at.is_negative(&mode), "a read") } else { (at.is_positive(&mode), "the") };
        self.require(
            at,
            held,
            "lock.not.held",
            format!("This thread might not hold {kind} lock of {quote}."),
        );
        if self.last_acquired(monitor).is_none() {
            let counted = none_above(at, &[Level::new(level.clone(), "")], &self.lock_levels(at));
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
        let description = format!(
            "that of {}, which is unlocked on line {}",
            self.quote(monitor.term.span),
            self.line(at.0)
        );
        let earlier = self.lock_levels(at).len();
        self.change_lock(
            at,
            [monitor.value.clone(), at.int(0), at.rational(0)],
            description.into(),
        );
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
        let description = format!(
            "that of {}, which is downgraded on line {}",
            self.quote(monitor.term.span),
            self.line(at.0)
        );
        self.change_lock(at, [monitor.value.clone(), at.int(-1), level], description.into());
    }

    fn reorder(&mut self, at: At, monitor: &Monitor, bounds: &Bounds<Term>) {
        let (mode, _) = self.require_held(at, monitor, false);
        self.require_writable_level(at, monitor);
        let level = self.choose_level(at, bounds);
        self.emit(at.hidden(), StatementKind::Write(at.field(MU, &monitor.value), level.clone()));
        let description = format!(
            "that of {}, which is reordered on line {}",
            self.quote(monitor.term.span),
            self.line(at.0)
        );
        self.change_lock(at, [monitor.value.clone(), mode, level], description.into());
    }

    fn require_writable_level(&mut self, at: At, monitor: &Monitor) -> Expression {
        let mu = at.field(MU, &monitor.value);
        let reason = format!(
            "That needs all of the permission to `mu` of {}.",
            self.quote(monitor.term.span)
        );
        let all = at.hidden().explained(
            "insufficient.permission",
            reason,
            at.hidden().access(mu.clone(), at.rational(1)),
        );
        self.emit(at.hidden(), StatementKind::Assert(all));
        at.read(mu, Type::Perm)
    }

    fn free(&mut self, at: At, monitor: &Monitor) {
        let (class, quote) = (self.class_of(monitor.term), self.quote(monitor.term.span));
        let whole = |field: &heaplight_ivl::FieldId| {
            let reason = format!(
                "That needs all of the permission to `{}` of {quote}.",
                self.program.fields[field.0].name
            );
            let access = at.hidden().access(at.field(*field, &monitor.value), at.rational(1));
            at.hidden().explained("insufficient.permission", reason, access)
        };
        let fields = class.fields.iter().chain([&MU]).map(whole).collect();
        self.emit(at.hidden(), StatementKind::Exhale(at.hidden().separate(fields)));
    }
}
