//! Houdini: guess many invariants, and drop guesses until the rest is inductive.
//!
//! Flanagan and Leino, *Houdini, an Annotation Assistant for ESC/Java* (FME 2001).
//!
//! ```text
//! I(head) := all guesses at each loop head
//! while some block from head h to head h′ has a run from I(h) to a state outside I(h′)
//!     drop from I(h′) each guess that is false in that state
//! the program is safe if no block has a run from I(h) to an error
//! ```
//!
//! If an error remains, it starts again with more kinds of guess.

mod arrays;
mod equations;
mod guesses;
mod obligations;
mod samples;

use std::collections::{BTreeMap, VecDeque};

use heaplight_c::LocationId;
use heaplight_solver::Interrupt;

use super::search::{Priority, Search};
use crate::budgets::Budgets;
use crate::finding::{Doubt, Fact, Finding, Proof};
use crate::program::Point;
use crate::task::Task;
use guesses::{Guesser, Level};
use obligations::{Obligations, Progress};

pub(crate) struct Houdini {
    guesser: Guesser,
    /// The present level comes first.
    levels: VecDeque<Level>,
    /// For each head that has been reached, the guesses that still stand.
    standing: BTreeMap<Point, Vec<Fact>>,
    /// The heads whose blocks must be checked again.
    queue: VecDeque<Point>,
    obligations: Option<Obligations>,
}

impl Search for Houdini {
    /// It gives up soon where it is of no use.
    fn priority(&self) -> Priority {
        Priority::High
    }

    fn advance(&mut self, task: &mut Task) -> Result<Option<Finding>, Interrupt> {
        let Some(&level) = self.levels.front() else {
            return Ok(Some(Finding::GaveUp(Doubt::Exhausted)));
        };
        if self.guesser.sampler.run_again(task) {
            return Ok(None);
        }
        let Some(obligations) = &mut self.obligations else {
            let Some(head) = self.queue.pop_front() else {
                return Ok(Some(Finding::Verified(self.proof())));
            };
            self.obligations = Obligations::of(task, head, &self.standing[&head], level);
            if self.obligations.is_none() || self.standing.len() > Budgets::HOUDINI_HEADS {
                self.levels.clear();
            }
            return Ok(None);
        };
        match obligations.advance(task, &self.standing)? {
            Progress::Unfinished => {}
            Progress::AllMet => self.obligations = None,
            Progress::Reaches(head) => {
                let guesses = self.guesser.at(task, head, level);
                self.update(head, guesses);
            }
            Progress::Keeps(head, guesses) => self.update(head, guesses),
            Progress::Error => {
                self.levels.pop_front();
                self.start(task);
            }
        }
        Ok(None)
    }
}

impl Houdini {
    pub fn new(task: &mut Task) -> Houdini {
        let guesser = Guesser::new(task);
        let mut houdini = Houdini {
            levels: guesser.levels(),
            guesser,
            standing: BTreeMap::new(),
            queue: VecDeque::new(),
            obligations: None,
        };
        houdini.start(task);
        houdini
    }

    fn start(&mut self, task: &Task) {
        self.standing.clear();
        self.queue.clear();
        self.obligations = None;
        self.update(task.flow.start(), Vec::new());
    }

    fn update(&mut self, head: Point, guesses: Vec<Fact>) {
        self.standing.insert(head, guesses);
        if self.queue.contains(&head) {
            return;
        }
        // A loop settles before those behind it, which would otherwise be checked many times.
        if self.obligations.as_ref().is_some_and(|obligations| obligations.head == head) {
            self.queue.push_front(head);
        } else {
            self.queue.push_back(head);
        }
    }

    fn proof(&self) -> Proof {
        let mut invariants: BTreeMap<LocationId, Vec<Fact>> = BTreeMap::new();
        for (point, guesses) in &self.standing {
            let common = invariants.entry(point.location).or_insert_with(|| guesses.clone());
            common.retain(|guess| guesses.contains(guess));
        }
        Proof::Invariants(invariants)
    }
}
