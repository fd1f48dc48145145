//! The locks that the thread holds, and its `waitlevel`.
//!
//! Each change of a lock is an entry with an object, a mode and a level, and a later entry for an
//! object overrides the earlier ones. The mode is positive for a write lock, negative for a read
//! lock, and 0 for none. Objects with no entry are as they were when the method began. `waitlevel`
//! is the highest of a list of levels, so comparing it is a plain conjunction.

use std::rc::Rc;

use heaplight_ivl::{At, Expression, Name, Type, Variable};

use super::Lowering;
use super::channels::Account;
use crate::events::{self, LockChange, Reason};
use crate::typed::{MU, Term};

#[derive(Clone, Default)]
pub struct Thread {
    /// The highest level among the locks and debts that the method began with, and still has.
    pub base: Option<Variable>,
    pub locks: Vec<Lock>,
    pub accounts: Vec<Account>,
    /// The debts of the code around the loop whose body this is.
    pub outer_debts: Vec<Level>,
    /// For each release so far, the object and a number for the state that it was left in.
    pub releases: Vec<(Variable, Variable)>,
    /// Picks the states that the other objects were last seen in.
    pub epoch: Option<Variable>,
}

#[derive(Clone)]
pub struct Lock {
    pub object: Variable,
    pub mode: Variable,
    /// 0 once the lock is given up, or the entry is overridden.
    pub level: Variable,
    pub origin: events::Level,
    /// The variable that named the object when it was acquired, until that is assigned.
    pub acquired_as: Option<Name>,
    pub branch: usize,
}

#[derive(Clone)]
pub struct Level {
    pub value: Expression,
    pub origin: events::Level,
}

/// A thread as an assertion sees it.
#[derive(Clone, Default)]
pub struct ThreadView {
    pub levels: Vec<Level>,
    pub modes: Vec<(Expression, Expression)>,
    pub start: Start,
    pub releases: Vec<(Expression, Expression)>,
    pub epoch: Option<Expression>,
}

/// What a thread holds apart from its entries.
#[derive(Clone, Default)]
pub enum Start {
    #[default]
    NoLocks,
    Own,
    /// Whatever the thread of this token does.
    Other(Expression),
}

impl Level {
    pub fn new(value: Expression, origin: events::Level) -> Level {
        Level { value, origin }
    }

    /// A level that no error names.
    pub fn unnamed(value: Expression) -> Level {
        Level::new(value, events::Level::Bottom)
    }
}

/// Where the level of a lock comes from, once a statement has changed it.
pub fn changed_lock(at: At, object: &Term, change: LockChange) -> events::Level {
    events::Level::Lock { object: object.span, change, statement: at.0 }
}

impl Lowering<'_> {
    pub(super) fn start_thread(&mut self, at: At) {
        if self.features.levels {
            let level = self.entry_level(at);
            self.member.thread.base = Some(self.record(at, "$waitlevel", level));
        }
        if self.features.history {
            self.member.thread.epoch = Some(self.record(at, "$epoch", at.int(0)));
        }
    }

    pub(super) fn entry_level(&mut self, at: At) -> Expression {
        self.constant(at, events::ENTRY_LEVEL, |_, level| at.is_nonnegative(level))
    }

    pub(super) fn entry_view(&mut self, at: At) -> Rc<ThreadView> {
        let level =
            self.features.levels.then(|| Level::new(self.entry_level(at), events::Level::Entry));
        Rc::new(ThreadView {
            levels: level.into_iter().collect(),
            start: Start::Own,
            ..ThreadView::default()
        })
    }

    pub(super) fn view(&mut self, at: At) -> Rc<ThreadView> {
        if self.member.thread.base.is_none() {
            return self.entry_view(at);
        }
        let levels = [self.lock_levels(at), self.debt_levels(at)].concat();
        let thread = &self.member.thread;
        let pair = |key, value| (at.variable(key), at.variable(value));
        Rc::new(ThreadView {
            levels,
            modes: thread.locks.iter().map(|lock| pair(&lock.object, &lock.mode)).collect(),
            start: Start::Own,
            releases: thread.releases.iter().map(|(object, state)| pair(object, state)).collect(),
            epoch: thread.epoch.as_ref().map(|epoch| at.variable(epoch)),
        })
    }

    /// A view whose levels and releases stay as they are now.
    pub(super) fn frozen_view(&mut self, at: At) -> ThreadView {
        let mut view = ThreadView::clone(&self.view(at));
        for level in &mut view.levels {
            level.value = self.copy(at, level.value.clone());
        }
        for value in view.releases.iter_mut().map(|(object, _)| object).chain(&mut view.epoch) {
            *value = self.copy(at, value.clone());
        }
        view
    }

    pub(super) fn lock_levels(&self, at: At) -> Vec<Level> {
        let thread = &self.member.thread;
        let base =
            thread.base.iter().map(|base| Level::new(at.variable(base), events::Level::Entry));
        let own =
            thread.locks.iter().map(|it| Level::new(at.variable(&it.level), it.origin.clone()));
        base.chain(own).collect()
    }

    pub(super) fn entry_mode(&mut self, at: At, object: &Expression) -> Expression {
        self.symbol(at, events::ENTRY_MODE, vec![object.clone()], Type::Int)
    }

    pub(super) fn mode(&mut self, at: At, view: &ThreadView, object: &Expression) -> Expression {
        let otherwise = match &view.start {
            Start::NoLocks => at.int(0),
            Start::Own => self.entry_mode(at, object),
            Start::Other(thread) => {
                self.symbol(at, "lockedBy", vec![thread.clone(), object.clone()], Type::Int)
            }
        };
        at.look_up(object, view.modes.iter().cloned(), otherwise)
    }

    pub(super) fn present_mode(&mut self, at: At, object: &Expression) -> Expression {
        let locks = self.member.thread.locks.iter();
        let modes: Vec<_> =
            locks.map(|it| (at.variable(&it.object), at.variable(&it.mode))).collect();
        at.look_up(object, modes, self.entry_mode(at, object))
    }

    pub(super) fn holds(
        &mut self,
        at: At,
        view: &ThreadView,
        object: &Expression,
        read: bool,
    ) -> Expression {
        let mode = self.mode(at, view, object);
        if read { at.is_negative(&mode) } else { at.is_positive(&mode) }
    }

    fn level_at_start(&mut self, at: At, object: &Expression) -> Expression {
        let level = self.symbol(at, "levelAtStart", vec![object.clone()], Type::Perm);
        at.choose(at.is_zero(&self.entry_mode(at, object)), at.rational(0), level)
    }

    /// The level of an object's lock if it is held, and else 0.
    pub(super) fn held_level(&mut self, at: At, object: &Expression) -> Expression {
        let otherwise = self.level_at_start(at, object);
        let locks = self.member.thread.locks.iter();
        at.look_up(
            object,
            locks.map(|it| (at.variable(&it.object), at.variable(&it.level))),
            otherwise,
        )
    }

    pub(super) fn add_lock(
        &mut self,
        at: At,
        [object, mode, level]: [Expression; 3],
        origin: events::Level,
    ) -> Lock {
        let lock = Lock {
            object: self.record(at, events::LOCK_OBJECT, object),
            mode: self.record(at, events::LOCK_MODE, mode),
            level: self.record(at, events::LOCK_LEVEL, level),
            origin,
            acquired_as: None,
            branch: self.member.branch,
        };
        self.member.thread.locks.push(lock.clone());
        lock
    }

    /// Adds an entry for an object that may have been locked before.
    pub(super) fn change_lock(
        &mut self,
        at: At,
        entry: [Expression; 3],
        origin: events::Level,
    ) -> Lock {
        let object = &entry[0];
        for lock in self.member.thread.locks.clone() {
            let same = at.equal(&at.variable(&lock.object), object);
            self.assign(at, &lock.level, at.choose(same, at.rational(0), at.variable(&lock.level)));
        }
        if let Some(base) = self.member.thread.base.clone() {
            let lowered = at.variable(&self.arbitrary(at, "$waitlevel", Type::Perm));
            self.assume(
                at,
                at.all([at.is_nonnegative(&lowered), at.at_most(&lowered, &at.variable(&base))]),
            );
            let untouched = at.is_zero(&self.entry_mode(at, object));
            self.assign(at, &base, at.choose(untouched, at.variable(&base), lowered));
        }
        self.add_lock(at, entry, origin)
    }

    /// What holds for every entry, for one whose values are arbitrary.
    pub(super) fn lock_facts(&self, at: At, lock: &Lock) -> Expression {
        let [object, mode, level] =
            [&lock.object, &lock.mode, &lock.level].map(|it| at.variable(it));
        let held = at.all([
            at.is_nonzero(&object),
            at.is_positive(&level),
            is_level_of(at, &object, &level),
        ]);
        at.choose(at.is_zero(&mode), at.is_zero(&level), held)
    }

    /// Checks that only the listed objects are locked differently than when the method began.
    pub(super) fn check_lock_changes(&mut self, at: At, listed: &[Expression]) {
        for lock in self.member.thread.locks.clone() {
            let object = at.variable(&lock.object);
            let (now, before) = (self.present_mode(at, &object), self.entry_mode(at, &object));
            // With two-state invariants, a positive mode also names the state at the acquire.
            let writes = match self.features.history {
                true => at.implies(at.is_positive(&now), at.equal(&now, &before)),
                false => at.boolean(true),
            };
            let kept = at.all([
                at.equal(&at.is_positive(&now), &at.is_positive(&before)),
                at.equal(&at.is_negative(&now), &at.is_negative(&before)),
                at.equal(&self.held_level(at, &object), &self.level_at_start(at, &object)),
                writes,
            ]);
            let excused = listed.iter().map(|listed| at.equal(&object, listed));
            let fine = at.any([at.is_zero(&object)].into_iter().chain(excused).chain([kept]));
            self.require(at, fine, Reason::LockChanged(lock.origin));
        }
    }
}

/// That a level is the object's `mu`, as far as that can be read.
pub fn is_level_of(at: At, object: &Expression, level: &Expression) -> Expression {
    let mu = at.field(MU, object);
    at.implies(at.is_positive(at.held(mu.clone())), at.equal(level, &at.read(mu, Type::Perm)))
}

pub fn all_below(at: At, lower: &[Level], upper: &[Level]) -> Expression {
    at.all(
        lower.iter().map(|low| at.any(upper.iter().map(|high| at.less(&low.value, &high.value)))),
    )
}

pub fn none_above(at: At, lower: &[Level], upper: &[Level]) -> Expression {
    at.all(
        lower
            .iter()
            .map(|low| at.any(upper.iter().map(|high| at.at_most(&low.value, &high.value)))),
    )
}

pub fn same_highest(at: At, left: &[Level], right: &[Level]) -> Expression {
    at.all([none_above(at, left, right), none_above(at, right, left)])
}
