//! The search for a failing run: first the simplest lists of choices in order, then random ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::choices::{Choice, Choices};
use crate::outcome::{Result, Stop, Undecided};
use crate::record::FailingRun;

/// All that limits a search. A step is about one node of the syntax tree.
#[derive(Clone, Copy)]
pub struct Budgets {
    pub steps_of_a_run: usize,
    /// For the runs in order, for the random ones, and for shrinking: each gets this much.
    pub steps_of_a_phase: usize,
    pub runs_of_a_phase: usize,
}

impl Default for Budgets {
    fn default() -> Budgets {
        Budgets { steps_of_a_run: 20_000, steps_of_a_phase: 500_000, runs_of_a_phase: 3_000 }
    }
}

#[derive(Default)]
pub struct Finding {
    pub failing: Option<FailingRun>,
    /// How many of the runs in order reached their end with every claim true. They all differ.
    pub passed: usize,
    /// Why some run could not be judged.
    pub undecided: Option<Undecided>,
}

/// How one list of choices turned out.
pub struct Attempt {
    pub ending: Result,
    pub choices: Vec<Choice>,
    pub fuel_left: usize,
    /// If it failed and was recorded.
    pub run: Option<FailingRun>,
}

/// Runs a member on some choices, with or without recording.
type Runner<'r> = &'r dyn Fn(Choices, bool) -> Attempt;

/// What it adds to the cost of a list to raise one of its choices by one.
const CHANGE: usize = 4;

/// The same for the last choice of an infeasible run, which is the likeliest to be in the way.
const REPAIR: usize = 1;

pub fn search(budgets: Budgets, runner: Runner) -> Finding {
    let phase = || Phase { runner, budgets, steps: 0, runs: 0 };
    let mut finding = Finding::default();
    let mut waiting = BinaryHeap::from([Reverse((0, Vec::new()))]);
    let mut failing = phase().in_order(&mut waiting, &mut finding);
    if failing.is_none() && !waiting.is_empty() {
        failing = phase().at_random();
    }
    if let Some(choices) = failing {
        finding.failing = runner(Choices::following(phase().shrink(choices)), true).run;
    }
    finding
}

struct Phase<'r> {
    runner: Runner<'r>,
    budgets: Budgets,
    steps: usize,
    runs: usize,
}

impl Phase<'_> {
    fn is_over(&self) -> bool {
        self.steps >= self.budgets.steps_of_a_phase || self.runs >= self.budgets.runs_of_a_phase
    }

    fn attempt(&mut self, choices: Choices) -> Attempt {
        let attempt = (self.runner)(choices, false);
        self.steps += self.budgets.steps_of_a_run - attempt.fuel_left;
        self.runs += 1;
        attempt
    }

    /// Cheapest first. A list leads to those that raise its last planned choice or a later one, so
    /// each list comes up once.
    fn in_order(
        &mut self,
        waiting: &mut BinaryHeap<Reverse<(usize, Vec<usize>)>>,
        finding: &mut Finding,
    ) -> Option<Vec<usize>> {
        /// Later choices than this are left to the random runs.
        const LONGEST_PLAN: usize = 48;
        while !self.is_over() {
            let Reverse((cost, planned)) = waiting.pop()?;
            let first = planned.len().saturating_sub(1);
            let attempt = self.attempt(Choices::following(planned));
            let taken = attempt.taken();
            match attempt.ending {
                Err(Stop::Fails(_)) => return Some(taken),
                Err(Stop::Undecided(reason)) => finding.undecided = Some(reason),
                Err(Stop::Infeasible) => {}
                Ok(()) => finding.passed += 1,
            }
            let is_infeasible = matches!(attempt.ending, Err(Stop::Infeasible));
            for (position, choice) in attempt.choices.iter().enumerate().take(LONGEST_PLAN) {
                if position >= first && choice.taken + 1 < choice.options {
                    let is_repair = is_infeasible && position + 1 == taken.len();
                    let next = [&taken[..position], &[choice.taken + 1]].concat();
                    waiting.push(Reverse((cost + if is_repair { REPAIR } else { CHANGE }, next)));
                }
            }
        }
        None
    }

    fn at_random(&mut self) -> Option<Vec<usize>> {
        let mut random = fastrand::Rng::with_seed(0);
        let mut planned = Vec::new();
        while !self.is_over() {
            let attempt = self
                .attempt(Choices { random: Some(random.fork()), ..Choices::following(planned) });
            planned = attempt.taken();
            match attempt.ending {
                Err(Stop::Fails(_)) => return Some(planned),
                // Most of what met the assumptions so far is kept, and the rest is drawn again.
                Err(Stop::Infeasible) if random.u8(..16) > 0 => {
                    planned.truncate(planned.len().saturating_sub(random.usize(1..3)));
                }
                _ => planned.clear(),
            }
        }
        None
    }

    /// Drops and lowers choices for as long as the run still fails, as in MacIver and Donaldson,
    /// "Test-Case Reduction via Test-Case Generation", 2020.
    fn shrink(&mut self, mut best: Vec<usize>) -> Vec<usize> {
        let size = |choices: &[usize]| (choices.iter().sum::<usize>(), choices.len());
        let mut position = 0;
        while position < best.len() && !self.is_over() {
            let (before, after) = (&best[..position], &best[position + 1..]);
            let lowered = (0..best[position]).map(|lower| [before, &[lower], after].concat());
            let smaller = lowered.chain([[before, after].concat()]).find_map(|planned| {
                let attempt = self.attempt(Choices::following(planned));
                let taken = attempt.taken();
                let fails = matches!(attempt.ending, Err(Stop::Fails(_)));
                (fails && size(&taken) < size(&best)).then_some(taken)
            });
            position = if smaller.is_some() { 0 } else { position + 1 };
            best = smaller.unwrap_or(best);
        }
        best
    }
}

impl Attempt {
    fn taken(&self) -> Vec<usize> {
        self.choices.iter().map(|choice| choice.taken).collect()
    }
}
