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
//!
//! With summaries, the entry and the exit of a recursive function are heads too, and a call assumes
//! the guesses at the exit.

mod arrays;
mod cases;
mod equations;
mod guesses;
mod obligations;
mod samples;

use std::collections::{BTreeMap, VecDeque};

use heaplight_c::{BinaryOperator, Expression, FunctionId, LocationId, Scalar};
use heaplight_solver::Interrupt;

use super::search::{Priority, Search};
use crate::budgets::Budgets;
use crate::finding::{Doubt, Fact, Finding, Proof};
use crate::program::{Flow, Point, Summary, written_globals};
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
    /// The program with summaries, which stands in for the task's own except for sampling.
    summarised: Option<Flow>,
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
        self.swap_flows(task);
        let finding = self.step(task, level);
        self.swap_flows(task);
        finding
    }
}

impl Houdini {
    fn step(&mut self, task: &mut Task, level: Level) -> Result<Option<Finding>, Interrupt> {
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
                self.update(task, head, guesses);
            }
            Progress::Keeps(head, guesses) => self.update(task, head, guesses),
            Progress::Error => {
                self.levels.pop_front();
                self.start(task);
            }
        }
        Ok(None)
    }

    pub fn new(task: &mut Task) -> Houdini {
        Houdini::over(task, BTreeMap::new())
    }

    /// None unless the program has recursive functions, and none of them writes to memory.
    pub fn with_summaries(task: &mut Task) -> Option<Houdini> {
        let flow = &mut task.flow;
        let mut summaries = BTreeMap::new();
        for function in flow.program.function_ids() {
            if flow.program[function].is_recursive {
                let written = written_globals(&flow.program, function)?;
                let mut arguments = Vec::new();
                for parameter in flow.program[function].parameters.clone() {
                    let name = format!("old({})", flow.program[parameter].name);
                    arguments.push(flow.add_variable(&name, flow.program[parameter].scalar));
                }
                summaries.insert(function, Summary { arguments, written, condition: truth(false) });
            }
        }
        (!summaries.is_empty()).then(|| Houdini::over(task, summaries))
    }

    fn over(task: &mut Task, summaries: BTreeMap<FunctionId, Summary>) -> Houdini {
        let guesser = Guesser::new(task, &summaries);
        let start = task.flow.start();
        Houdini {
            levels: guesser.levels(),
            guesser,
            standing: [(start, Vec::new())].into(),
            queue: [start].into(),
            obligations: None,
            summarised: (!summaries.is_empty()).then(|| task.flow.summarised(summaries)),
        }
    }

    fn swap_flows(&mut self, task: &mut Task) {
        if let Some(flow) = &mut self.summarised {
            std::mem::swap(flow, &mut task.flow);
        }
    }

    fn start(&mut self, task: &mut Task) {
        self.standing.clear();
        self.queue.clear();
        self.obligations = None;
        for summary in task.flow.summaries.values_mut() {
            summary.condition = truth(false);
        }
        let start = task.flow.start();
        self.update(task, start, Vec::new());
    }

    fn update(&mut self, task: &mut Task, head: Point, guesses: Vec<Fact>) {
        let function = task.flow.program[head.location].function;
        if head.location == task.flow.program[function].exit
            && let Some(summary) = task.flow.summaries.get_mut(&function)
        {
            let plain = guesses.iter().filter(|guess| guess.range.is_none());
            let conditions: Vec<Expression> = plain.map(|guess| guess.condition.clone()).collect();
            summary.condition = conjunction(&conditions);
            // Any block may have assumed the stronger summary.
            self.queue = self.standing.keys().copied().collect();
        }
        if let Some(obligations) = self.obligations.as_mut().filter(|it| it.head == head) {
            if !obligations.reopen(&task.flow, &guesses) {
                self.obligations = None;
                self.queue.push_front(head);
            }
        } else if !self.queue.contains(&head) {
            self.queue.push_back(head);
        }
        self.standing.insert(head, guesses);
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

fn truth(value: bool) -> Expression {
    Expression::constant(value.into(), Scalar::BOOL)
}

/// It is balanced, so that many conditions do not make it deep.
fn conjunction(conditions: &[Expression]) -> Expression {
    match conditions {
        [] => truth(true),
        [only] => only.clone(),
        _ => {
            let (first, second) = conditions.split_at(conditions.len() / 2);
            conjunction(first).binary(BinaryOperator::And, conjunction(second))
        }
    }
}
