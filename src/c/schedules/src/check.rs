//! Can some schedule of a program's threads reach an error?
//!
//! The proof is an exhaustive search of states, in which values that may be anything are unknown.
//! Random schedules and sample values only look for errors.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use heaplight_c::{Check, EdgeId, Options, Program};
use heaplight_c_semantics::machine::{Cause, Counterexample};
use heaplight_source::Span;
use heaplight_trace::{Step, StepId, Trace};

use crate::budgets::BUDGETS;
use crate::explore::{Explorer, Reached};
use crate::runner::{Data, Ending, Log, Move, Node, Runner};
use crate::walks::walk;
use crate::world::Open;

pub struct ThreadCheck {
    runner: Runner,
    start: Node<Open>,
    /// The checks that the program has errors of.
    asked: Vec<Check>,
    /// An invalid access is an error, and not a run that the question leaves out.
    asks_about_memory: bool,
    exhaustive: Explorer<Open>,
    sampled: Explorer<Open>,
    random: fastrand::Rng,
    /// The searches that are still to run, each with the work that it has left.
    plan: VecDeque<(Search, u64)>,
    /// Errors that the exhaustive search has reached only through guesses.
    suspects: BTreeMap<Check, EdgeId>,
    lost: Option<Cause>,
    /// The search with samples has had to give up on a run.
    is_sample_lost: bool,
    pub bugs: Vec<Bug>,
    /// A run at whose end every thread waits for another.
    pub deadlock: Option<Log>,
    pub trace: Trace<ThreadStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Search {
    Exhaustive,
    Random,
    Sampled,
}

const SEARCHES: [Search; 3] = [Search::Exhaustive, Search::Random, Search::Sampled];

/// A run that has been replayed to its error.
pub struct Bug {
    pub check: Check,
    pub run: Counterexample,
    pub thread: usize,
    /// The values of the error's operands.
    pub operands: Vec<Option<u64>>,
    pub log: Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadStep {
    Search,
    /// Positions among the bugs, and among the events of that one.
    Event {
        bug: usize,
        event: usize,
    },
    Conclusion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Holds,
    /// A position among the bugs.
    Fails(usize),
    Open(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    TooManyStates,
    /// Whether this error is reached depends on unknown values, and no sample of them reaches it.
    DependsOnData(EdgeId),
    Lost(Cause),
}

impl ThreadStep {
    /// Links rely on it.
    fn kind(self) -> &'static str {
        match self {
            ThreadStep::Search => "search",
            ThreadStep::Event { .. } => "event",
            ThreadStep::Conclusion => "conclusion",
        }
    }
}

impl ThreadCheck {
    pub fn new(program: Program, options: &Options, unchecked: &[Check]) -> ThreadCheck {
        let faults = program.edges.iter().filter_map(|edge| edge.action.fault());
        let mut asked: Vec<_> = faults.map(|fault| fault.check()).collect();
        asked.sort();
        asked.dedup();
        asked.retain(|check| !unchecked.contains(check));
        let starts = [program.start];
        let mut runner = Runner::new(Rc::new(program), &starts);
        let start = runner.save(Open, Vec::new());
        let mut check = ThreadCheck {
            exhaustive: Explorer::reduced(&runner, start.clone(), Data::Unknown),
            sampled: Explorer::reduced(&runner, start.clone(), Data::Sampled { garbage: 0 }),
            runner,
            start,
            asked,
            asks_about_memory: options.asks(Check::Memory) && !unchecked.contains(&Check::Memory),
            random: fastrand::Rng::with_seed(1),
            plan: BUDGETS
                .turns
                .into_iter()
                .flat_map(|turn| SEARCHES.into_iter().zip(turn))
                .collect(),
            suspects: BTreeMap::new(),
            lost: None,
            is_sample_lost: false,
            bugs: Vec::new(),
            deadlock: None,
            trace: Trace::default(),
        };
        check.record(ThreadStep::Search, Span::default());
        check
    }

    pub fn program(&self) -> &Program {
        &self.runner.program
    }

    pub fn is_finished(&self) -> bool {
        self.plan.is_empty()
    }

    pub fn states(&self) -> usize {
        self.exhaustive.states() + self.sampled.states() - 1
    }

    /// Each check that the program can fail by its text, in order.
    pub fn standings(&self) -> Vec<(Check, Standing)> {
        self.asked.iter().map(|&check| (check, self.standing(check))).collect()
    }

    /// Why some runs were not followed, if any were not.
    pub fn doubt(&self) -> Option<Doubt> {
        if self.do_samples_cover_all() {
            return None;
        }
        let too_many = (!self.exhaustive.is_complete()).then_some(Doubt::TooManyStates);
        self.lost.map(Doubt::Lost).or(too_many)
    }

    /// Each choice has so few cases that all were tried.
    fn do_samples_cover_all(&self) -> bool {
        self.sampled.is_complete() && !self.sampled.has_sampled && !self.is_sample_lost
    }

    fn standing(&self, check: Check) -> Standing {
        if let Some(bug) = self.bugs.iter().position(|bug| bug.check == check) {
            return Standing::Fails(bug);
        }
        if self.do_samples_cover_all() {
            return Standing::Holds;
        }
        let suspect = self.suspects.get(&check).map(|&edge| Doubt::DependsOnData(edge));
        suspect.or(self.doubt()).map_or(Standing::Holds, Standing::Open)
    }

    /// Does one slice of work, and tells whether the check has finished.
    pub fn advance(&mut self) -> bool {
        let Some((search, budget)) = self.plan.pop_front() else { return true };
        let (before, had_bug) = (self.runner.work, !self.bugs.is_empty());
        let has_more = self.search(search, budget.min(BUDGETS.slice));
        let left = budget.saturating_sub(self.runner.work - before);
        if has_more && left > 0 {
            self.plan.push_front((search, left));
        }
        if !had_bug && !self.bugs.is_empty() {
            for (_, budget) in &mut self.plan {
                *budget = BUDGETS.after_a_bug.min(*budget);
            }
        }
        let is_open = |&check: &Check| matches!(self.standing(check), Standing::Open(_));
        let is_settled = !self.bugs.is_empty() || self.doubt().is_none();
        if self.plan.is_empty() || is_settled && !self.asked.iter().any(is_open) {
            self.conclude();
        }
        self.is_finished()
    }

    /// Tells whether going on with this search could find more.
    fn search(&mut self, search: Search, work: u64) -> bool {
        // Unless an unknown value has mattered, samples would only repeat the exhaustive search.
        if search == Search::Sampled && !self.exhaustive.has_guessed && self.lost.is_none() {
            return false;
        }
        let explorer = match search {
            Search::Random => {
                let limit = self.runner.work + work;
                while self.runner.work < limit {
                    if let Some((ending, schedule)) =
                        walk(&mut self.runner, &self.start, &mut self.random)
                    {
                        self.confirm(ending, &schedule);
                    }
                }
                return true;
            }
            Search::Sampled => &mut self.sampled,
            Search::Exhaustive => &mut self.exhaustive,
        };
        let mut endings: Vec<Reached> = Vec::new();
        explorer.explore(&mut self.runner, work, &mut |_, _, reached| {
            let is_like =
                |it: &Reached| it.ending == reached.ending && it.is_real == reached.is_real;
            if !endings.iter().any(is_like) {
                endings.push(reached);
            }
        });
        let schedules: Vec<_> = endings.iter().map(|it| explorer.schedule(it)).collect();
        let has_more = !explorer.is_complete();
        for (reached, schedule) in endings.into_iter().zip(schedules) {
            match (reached.ending, self.error_of(reached.ending)) {
                (Ending::Lost(cause), _) if search == Search::Exhaustive => {
                    self.lost.get_or_insert(cause);
                }
                (Ending::Lost(_), _) => self.is_sample_lost = true,
                (ending, _) if reached.is_real => self.confirm(ending, &schedule),
                (_, Some((check, edge))) => {
                    self.ask(check);
                    self.suspects.entry(check).or_insert(edge);
                }
                _ => {}
            }
        }
        has_more
    }

    fn error_of(&self, ending: Ending) -> Option<(Check, EdgeId)> {
        match ending {
            Ending::Error(edge) => {
                let check = self.program()[edge].action.fault()?.check();
                self.asked.contains(&check).then_some((check, edge))
            }
            Ending::Undefined(edge) if self.asks_about_memory => Some((Check::Memory, edge)),
            _ => None,
        }
    }

    fn ask(&mut self, check: Check) {
        if let Err(place) = self.asked.binary_search(&check) {
            self.asked.insert(place, check);
        }
    }

    /// Replays a schedule, and keeps it if it is the first to fail its check or to deadlock.
    fn confirm(&mut self, ending: Ending, schedule: &[Move]) {
        if ending == Ending::Deadlock && self.deadlock.is_none() {
            self.deadlock = Some(self.runner.replay(&self.start, schedule).0);
        }
        let Some((check, edge)) = self.error_of(ending) else { return };
        if self.bugs.iter().any(|bug| bug.check == check) {
            return;
        }
        let (log, replayed) = self.runner.replay(&self.start, schedule);
        assert_eq!(replayed, Some(ending), "the schedule replays");
        let Runner { program, machine, .. } = &self.runner;
        let operands = program[edge].action.expressions().into_iter();
        let operands = operands.map(|operand| machine.evaluate(program, operand)).collect();
        self.bugs.push(Bug {
            check,
            run: machine.counterexample(edge),
            thread: machine.running(),
            operands,
            log,
        });
        self.ask(check);
    }

    fn conclude(&mut self) {
        self.plan.clear();
        self.bugs.sort_by_key(|bug| bug.check);
        for bug in 0..self.bugs.len() {
            for event in 0..self.bugs[bug].log.events.len() {
                let span = self.program()[self.bugs[bug].log.events[event].edge].span;
                self.record(ThreadStep::Event { bug, event }, span);
            }
        }
        self.record(ThreadStep::Conclusion, Span::default());
    }

    fn record(&mut self, content: ThreadStep, span: Span) {
        let parent = (self.trace.steps().len() as StepId).checked_sub(1);
        self.trace.push(Step { parent, depth: 0, span, kind: content.kind(), content });
    }
}
