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

mod equations;
mod guesses;

use std::collections::{BTreeMap, VecDeque};

use heaplight_c::{Expression, LocationId};
use heaplight_c_semantics::symbolic::Symbolic;
use heaplight_logic::{Term, Terms};
use heaplight_solver::Interrupt;
use heaplight_solver::bits::{BitBlaster, Decision};

use super::search::{Priority, Search};
use crate::budgets::Budgets;
use crate::cegar::graph::block::{Block, BlockFormula};
use crate::finding::{Doubt, Finding, Proof};
use crate::program::Point;
use crate::task::Task;
use crate::values::{Tracked, Tracking, Values};
use guesses::{Guesses, LEVELS};

pub(crate) struct Houdini {
    guesses: Guesses,
    /// Each level guesses more kinds of invariant than the one before.
    level: usize,
    /// For each head that has been reached, the guesses that still stand.
    standing: BTreeMap<Point, Vec<Expression>>,
    queue: VecDeque<Point>,
    check: Option<Check>,
}

/// The obligations of the block that starts at one head.
struct Check {
    head: Point,
    block: Block,
    formula: BlockFormula,
    blaster: BitBlaster,
    /// The ends that are still to be checked, the next one last.
    ends: Vec<usize>,
    /// How many of that end's guesses have been shown. None while all are tried at once.
    shown: Option<usize>,
    slices: u32,
}

struct Nothing;

impl Tracking for Nothing {
    fn tracks(&self, _: Tracked) -> bool {
        false
    }
}

fn given_up() -> Finding {
    Finding::GaveUp(Doubt::Exhausted)
}

impl Houdini {
    pub fn new(task: &mut Task) -> Houdini {
        let guesses = Guesses::new(task);
        let mut houdini = Houdini {
            guesses,
            level: 0,
            standing: BTreeMap::new(),
            queue: VecDeque::new(),
            check: None,
        };
        houdini.start(task);
        houdini
    }

    fn start(&mut self, task: &Task) {
        self.standing = BTreeMap::from([(task.flow.start(), Vec::new())]);
        self.queue = [task.flow.start()].into();
    }

    fn open(&mut self, task: &mut Task, head: Point) -> Option<Check> {
        let mut block = Block::new(head, Values::default());
        // Along one path sums cancel, which the solver finds hard to see through a merge.
        block.merges = false;
        if !block.grow(&mut task.flow, &mut Nothing, Budgets::SMALL_BLOCK) {
            block = Block::new(head, Values::default());
        }
        let is_complete = block.grow(&mut task.flow, &mut Nothing, Budgets::HOUDINI_BLOCK_STATES);
        task.work += block.work;
        if !is_complete || self.standing.len() > Budgets::HOUDINI_HEADS {
            return None;
        }
        let terms = Terms::default();
        let formula = block.formula(&task.flow, &terms, &block.ends);
        let mut ends: Vec<usize> =
            block.ends.iter().copied().filter(|&end| formula.states[end].is_some()).collect();
        ends.sort_by_key(|&end| !block.is_target(end));
        Some(Check {
            head,
            block,
            formula,
            blaster: BitBlaster::new(&terms),
            ends,
            shown: None,
            slices: 0,
        })
    }

    /// Asks one question about the next end. False if the error cannot be excluded.
    fn examine(&mut self, task: &mut Task, check: &mut Check, end: usize) -> bool {
        let (point, terms) = (check.block.states[end].point, check.formula.executor.terms.clone());
        let (start, Some(last)) = (check.formula.start.clone(), check.formula.states[end].clone())
        else {
            return true;
        };
        let is_target = check.block.is_target(end);
        let is_new = !is_target && !self.standing.contains_key(&point);
        let mut evaluate = |state: &Symbolic, head: Point| -> Vec<Term> {
            let guesses = self.standing.get(&head).into_iter().flatten();
            guesses.map(|guess| check.formula.executor.evaluate(&task.flow, state, guess)).collect()
        };
        let (premises, goals) = (evaluate(&start, check.head), evaluate(&last, point));
        let mut question = [&premises[..], &[last.guard]].concat();
        if !is_target && !is_new {
            goals.iter().for_each(|&goal| check.blaster.watch(goal));
            let tried =
                check.shown.map_or(&goals[..], |shown| &goals[shown..goals.len().min(shown + 1)]);
            question.push(
                terms.not(terms.all(tried.iter().copied().filter(|goal| !premises.contains(goal)))),
            );
        }
        let decision = check.blaster.decide(&question, Budgets::HOUDINI_SLICE);
        task.work += check.formula.executor.take_work();
        task.account(&mut check.blaster);
        check.slices += 1;
        let patience = if is_target { 60 } else { 3 << (self.level / 2) };
        let is_dropped: Vec<bool> = match (decision, check.shown) {
            (Decision::Open, _) if check.slices < patience && !is_new => return true,
            (Decision::Unsatisfiable, Some(shown)) if shown + 1 < goals.len() => {
                (check.shown, check.slices) = (Some(shown + 1), 0);
                return true;
            }
            (Decision::Unsatisfiable, _) => {
                (check.shown, check.slices) = (None, 0);
                check.ends.pop();
                return true;
            }
            _ if is_target => return false,
            _ if is_new => {
                self.standing.insert(point, self.guesses.at(task, point, self.level));
                self.queue.push_back(point);
                return true;
            }
            (Decision::Satisfiable, _) => {
                goals.iter().map(|&goal| !check.blaster.holds(goal)).collect()
            }
            (Decision::Open, None) => {
                (check.shown, check.slices) = (Some(0), 0);
                return true;
            }
            (Decision::Open, Some(shown)) => (0..goals.len()).map(|index| index == shown).collect(),
        };
        let dropped_before =
            |shown: usize| is_dropped[..shown].iter().filter(|&&is_dropped| is_dropped).count();
        (check.shown, check.slices) = (check.shown.map(|shown| shown - dropped_before(shown)), 0);
        let mut verdicts = is_dropped.iter();
        self.standing.entry(point).or_default().retain(|_| verdicts.next() == Some(&false));
        if !self.queue.contains(&point) {
            self.queue.push_back(point);
        }
        true
    }

    fn proof(&self) -> Proof {
        let mut invariants: BTreeMap<LocationId, Vec<Expression>> = BTreeMap::new();
        for (point, guesses) in &self.standing {
            let common = invariants.entry(point.location).or_insert_with(|| guesses.clone());
            common.retain(|guess| guesses.contains(guess));
        }
        Proof::Invariants(invariants)
    }
}

impl Search for Houdini {
    /// It gives up soon where it is of no use.
    fn priority(&self) -> Priority {
        Priority::High
    }

    fn advance(&mut self, task: &mut Task) -> Result<Option<Finding>, Interrupt> {
        if !self.guesses.observe(task) {
            return Ok(None);
        }
        let Some(mut check) = self.check.take() else {
            let Some(head) = self.queue.pop_front() else {
                return Ok(Some(Finding::Verified(self.proof())));
            };
            self.check = self.open(task, head);
            return Ok(self.check.is_none().then(given_up));
        };
        let Some(&end) = check.ends.last() else { return Ok(None) };
        if self.examine(task, &mut check, end) {
            self.check = Some(check);
            return Ok(None);
        }
        self.level += 1;
        self.start(task);
        Ok((self.level == LEVELS).then(given_up))
    }
}
