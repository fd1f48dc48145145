//! Partial-order reduction: in each state, only a persistent set of threads needs to move.
//!
//! Godefroid, "Partial-order methods for the verification of concurrent systems", LNCS 1032, 1996,
//! chapter 4. A set is persistent if nothing that the other threads can do from here on depends on
//! the next moves of its members. Every error that some schedule reaches is then still reached.
//!
//! ```text
//!   t ∈ T, t can move, the future of u conflicts with t's move     ⇒  u ∈ T
//!   t ∈ T, t waits,    the future of u may end the wait            ⇒  u ∈ T
//! ```

use heaplight_c::*;
use heaplight_c_semantics::machine::{Access, Shared, Thread};

/// Places that threads can share. A bit stands for all whose numbers are equal modulo 128.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Places {
    variables: u128,
    objects: u128,
    /// Allocated objects, which only pointers lead to.
    allocated: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Effects {
    read: Places,
    written: Places,
}

/// For each location, what a thread may do from there until its function returns.
pub struct Futures(Vec<Effects>);

/// What a thread does next.
pub enum Next {
    /// It has ended, or ends the whole run.
    Nothing,
    Moves(Effects),
    /// For a mutex or a semaphore.
    Waits(Effects),
    Joins(usize),
}

/// The smallest persistent set that the rules give from one thread. None if no thread can move.
pub fn persistent_set(next: &[Next], futures: &[Effects]) -> Option<Vec<usize>> {
    let can_move = |thread: &usize| matches!(next[*thread], Next::Moves(_));
    let sets = (0..next.len()).filter(can_move).map(|seed| closure(seed, next, futures));
    sets.min_by_key(|set| set.iter().filter(|thread| can_move(thread)).count())
}

fn closure(seed: usize, next: &[Next], futures: &[Effects]) -> Vec<usize> {
    let mut set = vec![seed];
    let mut done = 0;
    while let Some(&member) = set.get(done) {
        for (other, future) in futures.iter().enumerate() {
            let is_needed = match &next[member] {
                Next::Nothing => false,
                Next::Moves(effects) | Next::Waits(effects) => effects.conflicts_with(future),
                Next::Joins(joined) => *joined == other,
            };
            if is_needed && !set.contains(&other) {
                set.push(other);
            }
        }
        done += 1;
    }
    set
}

impl Places {
    const MEMORY: Places = Places { variables: 0, objects: u128::MAX, allocated: true };

    fn variable(variable: VariableId) -> Places {
        Places { variables: 1 << (variable.0 % 128), ..Places::default() }
    }

    fn object(object: ObjectId) -> Places {
        Places { objects: 1 << (object.0 % 128), ..Places::default() }
    }

    fn at(address: &Expression) -> Places {
        address.base_object().map_or(Places::MEMORY, Places::object)
    }

    fn add(&mut self, other: Places) {
        self.variables |= other.variables;
        self.objects |= other.objects;
        self.allocated |= other.allocated;
    }

    fn meets(self, other: Places) -> bool {
        self.variables & other.variables != 0
            || self.objects & other.objects != 0
            || self.allocated && other.allocated
    }
}

impl Effects {
    pub fn of_accesses(program: &Program, accesses: &[Access]) -> Effects {
        let allocated = Places { allocated: true, ..Places::default() };
        let mut effects = Effects::default();
        for access in accesses {
            let places = match access.shared {
                Shared::Global(variable) => Places::variable(variable),
                Shared::Bytes { address, .. } => {
                    program.object_at(address).map_or(allocated, Places::object)
                }
                Shared::Life(_) => allocated,
                Shared::AnyMemory => Places::MEMORY,
            };
            if access.is_write { &mut effects.written } else { &mut effects.read }.add(places);
        }
        effects
    }

    fn of_action(program: &Program, action: &Action) -> Effects {
        let mut effects = Effects::default();
        let is_global = |variable: &VariableId| program[*variable].owner.is_none();
        for expression in action.expressions() {
            expression.visit(&mut |part| match &part.kind {
                ExpressionKind::Variable(it) if is_global(it) => {
                    effects.read.add(Places::variable(*it))
                }
                ExpressionKind::Load(address) => effects.read.add(Places::at(address)),
                _ => {}
            });
        }
        if let Some(target) = action.target().filter(is_global) {
            effects.written.add(Places::variable(target));
        }
        match action {
            Action::Copy { destination, source, .. } => {
                effects.read.add(Places::at(source));
                effects.written.add(Places::at(destination));
            }
            Action::Store { address, .. }
            | Action::Fill { address, .. }
            | Action::Thread(
                ThreadAction::Lock(address)
                | ThreadAction::Unlock(address)
                | ThreadAction::Wait(address)
                | ThreadAction::Post(address),
            ) => effects.written.add(Places::at(address)),
            Action::Release { .. } => effects.written.allocated = true,
            Action::External { .. } => effects.written.add(Places::MEMORY),
            _ => {}
        }
        effects
    }

    pub fn add(&mut self, other: Effects) {
        self.read.add(other.read);
        self.written.add(other.written);
    }

    pub fn writes(&self) -> bool {
        self.written != Places::default()
    }

    fn conflicts_with(&self, other: &Effects) -> bool {
        self.written.meets(other.written)
            || self.written.meets(other.read)
            || self.read.meets(other.written)
    }
}

impl Futures {
    /// The future of a call, or of the start of a thread, includes that of its function.
    pub fn of(program: &Program) -> Futures {
        let own: Vec<_> =
            program.edges.iter().map(|edge| Effects::of_action(program, &edge.action)).collect();
        let mut futures = vec![Effects::default(); program.locations.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (edge, &own) in program.edges.iter().zip(&own).rev() {
                let mut future = futures[edge.from.index()];
                future.add(own);
                future.add(futures[edge.to.index()]);
                if let Some(callee) = edge.action.callee() {
                    future.add(futures[program[callee].entry.index()]);
                }
                has_changed |= std::mem::replace(&mut futures[edge.from.index()], future) != future;
            }
        }
        Futures(futures)
    }

    pub fn of_thread(&self, program: &Program, thread: &Thread) -> Effects {
        let mut future = Effects::default();
        for at in thread.calls().iter().map(|&call| program[call].to).chain(thread.location()) {
            future.add(self.0[at.index()]);
        }
        future
    }
}
