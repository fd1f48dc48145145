//! Bounded model checking: all runs up to a growing bound, as one formula.
//!
//! Clarke, Kroening and Lerda, *A Tool for Checking ANSI-C Programs* (TACAS 2004). A model is a
//! counterexample. If there is none, and no run goes beyond the bound, that is a proof.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use heaplight_c::LocationId;
use heaplight_c_semantics::symbolic::{Executor, Symbolic};
use heaplight_logic::{Term, Terms};
use heaplight_solver::Interrupt;
use heaplight_solver::bits::{BitBlaster, Decision, by_ranks};
use rustc_hash::FxHashMap;

use super::search::{Priority, Search};
use crate::budgets::Budgets;
use crate::finding::{Doubt, Finding, Proof};
use crate::program::{Flow, Move, MoveKind, Point, Rank};
use crate::task::Task;

/// What one round of a loop takes from the bound. It is less if constants decided that the loop
/// goes on, since such a loop is likely to end.
const ROUND: u32 = 1024;
const DECIDED_ROUND: u32 = 64;
const STRAIGHT_ROUND: u32 = 1;

pub(crate) struct Bmc {
    bound: u32,
    executor: Executor,
    /// The states at joins, and whether they are about to start a loop's next round.
    waiting: BTreeMap<(Rank, Reverse<Point>, bool), Symbolic>,
    ready: Vec<(Point, Symbolic)>,
    rounds: FxHashMap<Point, Rounds>,
    most_rounds: BTreeMap<LocationId, u32>,
    /// The guards of the runs that reach a target, and of those that exceed the bound.
    targets: Vec<Term>,
    beyond: Vec<Term>,
    work: u64,
    question: Question,
    blaster: BitBlaster,
    /// The formula last found hard, and its form over ranks while that may yet be unsatisfiable.
    hard: Option<Term>,
    ranked: Option<(Term, BitBlaster)>,
    /// Set once an error was found that cannot be replayed. No proof is possible then.
    has_doubts: bool,
}

#[derive(Clone, Copy)]
struct Rounds {
    count: u32,
    spent: u32,
    is_decided: bool,
    guard: Term,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Target,
    ValidTarget,
    Beyond,
}

impl Bmc {
    pub fn new(task: &mut Task) -> Bmc {
        Bmc::with_bound(&task.flow, 1)
    }

    fn with_bound(flow: &Flow, bound: u32) -> Bmc {
        let terms = Terms::default();
        Bmc {
            bound,
            executor: Executor::for_whole_runs(flow, &terms),
            waiting: BTreeMap::new(),
            ready: vec![(flow.start(), Symbolic::default())],
            rounds: FxHashMap::default(),
            most_rounds: BTreeMap::new(),
            targets: Vec::new(),
            beyond: Vec::new(),
            work: 0,
            question: Question::Target,
            blaster: BitBlaster::new(&terms),
            hard: None,
            ranked: None,
            has_doubts: false,
        }
    }

    /// Takes one state further, if any is left.
    fn step(&mut self, flow: &mut Flow) -> Option<()> {
        let (point, state) = match self.ready.pop() {
            Some(ready) => ready,
            None => {
                let ((_, Reverse(point), is_next_round), state) = self.waiting.pop_first()?;
                if flow.program[point.location].is_loop_head
                    && !self.count_round(point, &state, is_next_round)
                {
                    self.beyond.push(state.guard);
                    return Some(());
                }
                (point, state)
            }
        };
        let moves = flow.moves(point);
        let [first, second] = &moves;
        let other = second.as_ref().and_then(|step| self.executor.take(flow, state.clone(), step));
        let states = [first.as_ref().and_then(|step| self.executor.take(flow, state, step)), other];
        if let ([Some(first), Some(second)], 1) = (&moves, states.iter().flatten().count()) {
            let around = |step: &Move| flow.loops.around(step.to.location);
            let (taken, skipped) =
                if states[0].is_some() { (first, second) } else { (second, first) };
            for &location in around(taken).iter().filter(|head| !around(skipped).contains(head)) {
                self.rounds
                    .entry(Point { location, ..point })
                    .and_modify(|rounds| rounds.is_decided = true);
            }
        }
        for (step, state) in moves.iter().zip(states) {
            if let Some((step, state)) = step.as_ref().zip(state) {
                self.arrive(flow, point, step, state);
            }
        }
        Some(())
    }

    fn count_round(&mut self, head: Point, state: &Symbolic, is_next_round: bool) -> bool {
        let first = Rounds { count: 0, spent: 0, is_decided: false, guard: state.guard };
        let rounds = self.rounds.entry(head).or_insert(first);
        let cost = match rounds.is_decided {
            true if rounds.guard == state.guard => STRAIGHT_ROUND,
            true => DECIDED_ROUND,
            false => ROUND,
        };
        *rounds = match is_next_round {
            true => Rounds { count: rounds.count + 1, spent: rounds.spent + cost, ..first },
            false => first,
        };
        let most = self.most_rounds.entry(head.location).or_default();
        *most = rounds.count.max(*most);
        rounds.spent <= self.bound * ROUND
    }

    fn arrive(&mut self, flow: &Flow, from: Point, step: &Move, state: Symbolic) {
        let is_head = flow.program[step.to.location].is_loop_head;
        if step.is_target() {
            return self.targets.push(state.guard);
        }
        if step.kind == MoveKind::Enter && flow.level(step.to) > self.bound + 1 {
            return self.beyond.push(state.guard);
        }
        if !is_head && !flow.joins(step) {
            return self.ready.push((step.to, state));
        }
        let source =
            if step.kind == MoveKind::Leave { flow.program[step.edge].from } else { from.location };
        let is_next_round = is_head && step.to.location <= source;
        let rank = if is_next_round { flow.rank_after_loop(step.to) } else { flow.rank(step.to) };
        // Loops that end together take their turns from the inside out.
        let key = (rank, Reverse(step.to), is_next_round);
        let merged = match self.waiting.get(&key) {
            Some(earlier) => {
                self.executor.merge(flow, [earlier, &state], &|it| flow.matters(step.to, it))
            }
            None => state,
        };
        self.waiting.insert(key, merged);
    }

    fn decide(&mut self, task: &mut Task, formulas: &[Term]) -> Decision {
        let work = 1_000_000 + 100 * self.blaster.size().min(100_000);
        let decision = self.blaster.decide(formulas, work);
        task.account(&mut self.blaster);
        if decision != Decision::Open {
            return decision;
        }
        let terms = &self.executor.terms;
        if self.hard.replace(formulas[0]) != Some(formulas[0]) {
            self.ranked =
                by_ranks(terms, formulas[0]).map(|ranked| (ranked, BitBlaster::new(terms)));
        }
        let Some((ranked, blaster)) = &mut self.ranked else { return decision };
        let by_rank = blaster.decide(&[*ranked], 2 * work);
        task.account(blaster);
        self.ranked.take_if(|_| by_rank == Decision::Satisfiable);
        if by_rank == Decision::Unsatisfiable { by_rank } else { decision }
    }

    fn ask(&mut self, task: &mut Task) -> Option<Finding> {
        let terms = self.executor.terms.clone();
        let reaches = terms.any(self.targets.iter().copied());
        let formulas = match self.question {
            Question::Target => vec![reaches],
            Question::ValidTarget => {
                vec![reaches, terms.all(self.executor.valid_accesses.iter().copied())]
            }
            Question::Beyond => vec![terms.any(self.beyond.iter().copied())],
        };
        match (self.question, self.decide(task, &formulas)) {
            (_, Decision::Open) if self.blaster.size() > Budgets::BMC_GATES => {
                return Some(given_up());
            }
            (_, Decision::Open) => {}
            (Question::Beyond, Decision::Unsatisfiable) if self.has_doubts => {
                return Some(given_up());
            }
            (Question::Beyond, Decision::Unsatisfiable) => {
                return Some(Finding::Verified(Proof::Bounds(std::mem::take(
                    &mut self.most_rounds,
                ))));
            }
            (Question::Beyond, _) if self.has_doubts && self.bound > 8 => return Some(given_up()),
            (Question::Beyond, _) if self.blaster.size() > Budgets::BMC_GATES / 2 => {
                return Some(given_up());
            }
            (Question::Beyond, _) => {
                *self = Bmc::with_bound(&task.flow, self.bound + 1 + self.bound / 2)
            }
            (_, Decision::Unsatisfiable) => self.question = Question::Beyond,
            (question, Decision::Satisfiable) => {
                if let Ok(counterexample) =
                    task.replay(self.executor.witness(&mut self.blaster.model()))
                {
                    return Some(Finding::Failed(counterexample));
                }
                self.has_doubts = true;
                self.question = if question == Question::Target {
                    Question::ValidTarget
                } else {
                    Question::Beyond
                };
            }
        }
        None
    }
}

fn given_up() -> Finding {
    Finding::GaveUp(Doubt::Exhausted)
}

impl Search for Bmc {
    fn priority(&self) -> Priority {
        if self.bound > 12 { Priority::Lowest } else { Priority::Normal }
    }

    fn advance(&mut self, task: &mut Task) -> Result<Option<Finding>, Interrupt> {
        let steps = (0..1000).map_while(|_| self.step(&mut task.flow)).count() as u64;
        if steps == 0 {
            return Ok(self.ask(task));
        }
        let work = 20 * steps + self.executor.take_work();
        self.work += work;
        task.work += work;
        // A new term's index counts the terms before it.
        let terms = self.executor.terms.bits(self.work.into(), 128).index();
        Ok((self.work > Budgets::BMC_ENCODING || terms > Budgets::BMC_TERMS).then(given_up))
    }
}
