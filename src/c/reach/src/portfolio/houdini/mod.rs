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
use heaplight_solver::bits::Decision;

use super::search::{Priority, Search};
use crate::budgets::Budgets;
use crate::cegar::graph::block::{Block, BlockFormula};
use crate::decision::Decider;
use crate::finding::{Doubt, Finding, Proof};
use crate::program::Point;
use crate::task::Task;
use guesses::{Guesses, LEVELS};

pub(crate) struct Houdini {
    guesses: Guesses,
    /// Each level guesses more kinds of invariant than the one before.
    level: usize,
    /// For each head that has been reached, the guesses that still stand.
    standing: BTreeMap<Point, Vec<Expression>>,
    queue: VecDeque<Point>,
    obligations: Option<Obligations>,
}

/// The obligations of the block that starts at one head.
struct Obligations {
    head: Point,
    block: Block,
    formula: BlockFormula,
    decider: Decider,
    /// The ends that are still to be checked, the next one last.
    ends: Vec<usize>,
    /// How many of that end's guesses have been shown. None while all are tried at once.
    shown: Option<usize>,
    slices: u32,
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
            obligations: None,
        };
        houdini.start(task);
        houdini
    }

    fn start(&mut self, task: &Task) {
        self.standing = BTreeMap::from([(task.flow.start(), Vec::new())]);
        self.queue = [task.flow.start()].into();
    }

    fn open(&mut self, task: &mut Task, head: Point) -> Option<Obligations> {
        // Along one path sums cancel, which the solver finds hard to see through a merge.
        let block =
            Block::path_by_path(&mut task.flow, head, Budgets::SMALL_BLOCK).or_else(|| {
                Block::without_values(&mut task.flow, head, Budgets::HOUDINI_BLOCK_STATES)
            })?;
        task.work += block.work;
        if self.standing.len() > Budgets::HOUDINI_HEADS {
            return None;
        }
        let terms = Terms::default();
        let formula = block.formula(&task.flow, &terms, &block.ends);
        let mut ends: Vec<usize> =
            block.ends.iter().copied().filter(|&end| formula.states[end].is_some()).collect();
        ends.sort_by_key(|&end| !block.is_target(end));
        Some(Obligations {
            head,
            block,
            formula,
            decider: Decider::new(&terms),
            ends,
            shown: None,
            slices: 0,
        })
    }

    /// Asks one question about the next end. False if the error cannot be excluded.
    fn examine(
        &mut self,
        task: &mut Task,
        obligations: &mut Obligations,
        end: usize,
    ) -> Result<bool, Interrupt> {
        let (point, terms) =
            (obligations.block.states[end].point, obligations.formula.executor.terms.clone());
        let (start, Some(last)) =
            (obligations.formula.start.clone(), obligations.formula.states[end].clone())
        else {
            return Ok(true);
        };
        let is_target = obligations.block.is_target(end);
        let is_new = !is_target && !self.standing.contains_key(&point);
        let mut evaluate = |state: &Symbolic, head: Point| -> Vec<Term> {
            let guesses = self.standing.get(&head).into_iter().flatten();
            guesses
                .map(|guess| obligations.formula.executor.evaluate(&task.flow, state, guess))
                .collect()
        };
        let (premises, goals) = (evaluate(&start, obligations.head), evaluate(&last, point));
        let mut question = [&premises[..], &[last.guard]].concat();
        if !is_target && !is_new {
            obligations.decider.watch(&goals);
            let tried = obligations
                .shown
                .map_or(&goals[..], |shown| &goals[shown..goals.len().min(shown + 1)]);
            question.push(
                terms.not(terms.all(tried.iter().copied().filter(|goal| !premises.contains(goal)))),
            );
        }
        let decision = obligations.decider.decide(task, &question, Budgets::HOUDINI_SLICE)?;
        task.work += obligations.formula.executor.take_work();
        obligations.slices += 1;
        let patience = if is_target { 60 } else { 3 << (self.level / 2) };
        let is_dropped: Vec<bool> = match (decision, obligations.shown) {
            (Decision::Open, _) if obligations.slices < patience && !is_new => return Ok(true),
            (Decision::Unsatisfiable, Some(shown)) if shown + 1 < goals.len() => {
                (obligations.shown, obligations.slices) = (Some(shown + 1), 0);
                return Ok(true);
            }
            (Decision::Unsatisfiable, _) => {
                (obligations.shown, obligations.slices) = (None, 0);
                obligations.ends.pop();
                return Ok(true);
            }
            _ if is_target => return Ok(false),
            _ if is_new => {
                self.standing.insert(point, self.guesses.at(task, point, self.level));
                self.queue.push_back(point);
                return Ok(true);
            }
            (Decision::Satisfiable, _) => {
                goals.iter().map(|&goal| !obligations.decider.holds(goal)).collect()
            }
            (Decision::Open, None) => {
                (obligations.shown, obligations.slices) = (Some(0), 0);
                return Ok(true);
            }
            (Decision::Open, Some(shown)) => (0..goals.len()).map(|index| index == shown).collect(),
        };
        let dropped_before =
            |shown: usize| is_dropped[..shown].iter().filter(|&&is_dropped| is_dropped).count();
        (obligations.shown, obligations.slices) =
            (obligations.shown.map(|shown| shown - dropped_before(shown)), 0);
        let mut verdicts = is_dropped.iter();
        self.standing.entry(point).or_default().retain(|_| verdicts.next() == Some(&false));
        if !self.queue.contains(&point) {
            self.queue.push_back(point);
        }
        Ok(true)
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
        let Some(mut obligations) = self.obligations.take() else {
            let Some(head) = self.queue.pop_front() else {
                return Ok(Some(Finding::Verified(self.proof())));
            };
            self.obligations = self.open(task, head);
            return Ok(self.obligations.is_none().then(given_up));
        };
        let Some(&end) = obligations.ends.last() else { return Ok(None) };
        if self.examine(task, &mut obligations, end)? {
            self.obligations = Some(obligations);
            return Ok(None);
        }
        self.level += 1;
        self.start(task);
        Ok((self.level == LEVELS).then(given_up))
    }
}
