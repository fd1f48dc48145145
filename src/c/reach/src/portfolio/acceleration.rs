//! Loop acceleration: finds the bugs behind loops that are too long to run, such as the overflow
//! of a counter.
//!
//! The program runs with one fixed value for each input. When two rounds of a loop take the same
//! way, and the second adds `δ` to the variables, the closed form of further rounds is
//!
//! ```text
//! x(n) = x(0) + n·δ
//! ```
//!
//! The solver finds the first round that does not lead from `x(n)` to `x(n + 1)` on that way, which
//! proves the form for all rounds before it. The machine leaps to that round and runs on.

use std::collections::BTreeSet;
use std::rc::Rc;

use fastrand::Rng;
use heaplight_c::{Action, BinaryOperator, EdgeId, Expression, Scalar, VariableId};
use heaplight_c_semantics::machine::{Chooser, Code, Machine, Mode, Stop};
use heaplight_c_semantics::symbolic::{Executor, Symbolic};
use heaplight_logic::{BitOperator, Sort, Term, Terms};
use heaplight_solver::Interrupt;
use heaplight_solver::bits::{BitBlaster, Decision};
use rustc_hash::FxHashMap;

use super::inputs::pick;
use super::search::{Priority, Search};
use crate::budgets::Budgets;
use crate::bug::{Bug, Leap};
use crate::finding::{Doubt, Finding};
use crate::program::{Flow, Move, MoveKind, Point};
use crate::task::Task;

/// Rounds are counted in unsigned words of this type.
const COUNT: Scalar = Scalar::unsigned(64);

pub(super) struct Acceleration {
    machine: Machine,
    inputs: FixedInputs,
    runs: u32,
}

/// Gives each input edge one value for a whole run.
struct FixedInputs {
    random: Rng,
    values: FxHashMap<EdgeId, u64>,
}

/// The run as it was at a loop head.
struct Visit {
    steps: usize,
    choices: usize,
    /// The variables that the round before has written.
    values: Vec<(VariableId, Option<u64>)>,
}

/// The last round of a loop.
struct Round<'a> {
    moves: &'a [Move],
    inputs: Vec<u64>,
    /// Each variable that it writes and that lives on, with `x(0)` and `δ`.
    counters: Vec<(VariableId, u64, u64)>,
}

impl Chooser for FixedInputs {
    fn input(&mut self, _: &Machine, edge: EdgeId, scalar: Scalar) -> Option<u64> {
        let largest = scalar.truncate(u64::MAX) >> u8::from(scalar.signed);
        let choices =
            [1, 1, 1, 0, 2, 100, largest, largest, largest - 1, largest / 2, !largest, !0];
        Some(*self.values.entry(edge).or_insert_with(|| pick(&mut self.random, &choices)))
    }

    fn memory(&mut self, _: u64, _: Scalar) -> Option<u64> {
        Some(0)
    }
}

impl Search for Acceleration {
    fn priority(&self) -> Priority {
        Priority::Normal
    }

    fn advance(&mut self, task: &mut Task) -> Result<Option<Finding>, Interrupt> {
        let bug = self.run(task);
        self.runs += 1;
        let is_last = self.inputs.values.is_empty() || self.runs == Budgets::ACCELERATED_RUNS;
        Ok(bug.map(Finding::Failed).or(is_last.then_some(Finding::GaveUp(Doubt::Exhausted))))
    }
}

impl Acceleration {
    pub fn new(task: &Task) -> Acceleration {
        let program = &task.flow.program;
        let machine = Machine::new(program, Rc::new(Code::new(program, Mode::Stepping)));
        let inputs = FixedInputs { random: Rng::with_seed(4), values: FxHashMap::default() };
        Acceleration { machine, inputs, runs: 0 }
    }

    fn run(&mut self, task: &mut Task) -> Option<Bug> {
        self.inputs.values.clear();
        self.machine.restart(&task.flow.program);
        let mut moves: Vec<Move> = Vec::new();
        let mut visits: FxHashMap<Point, Vec<Visit>> = FxHashMap::default();
        let mut leaps = Vec::new();
        let mut tries = 0;
        while moves.len() < Budgets::ACCELERATED_STEPS {
            task.work += 25;
            let taken = match self.machine.step(&task.flow.program, &mut self.inputs) {
                Stop::Took(edge) => (edge, MoveKind::Edge),
                Stop::Entered(edge) => (edge, MoveKind::Enter),
                Stop::Returned(edge) => (edge, MoveKind::Leave),
                Stop::Error(error) => {
                    return Some(Bug {
                        leaps,
                        ..Bug::at(&task.flow.program, &self.machine, error)
                    });
                }
                _ => return None,
            };
            let from = moves.last().map_or(task.flow.start(), |step| step.to);
            let mut possible = task.flow.moves(from).into_iter().flatten();
            let step = possible.find(|step| (step.edge, step.kind) == taken)?;
            let head = step.to;
            moves.push(step);
            if !task.flow.program[head.location].is_loop_head {
                continue;
            }
            let visits = visits.entry(head).or_default();
            visits.push(self.visit(task, &moves, visits.last()));
            // Trying at ever longer intervals keeps a loop without a closed form cheap.
            if visits.len().is_power_of_two()
                && tries < Budgets::LEAPS
                && let Some(round) = self.repeated_round(&task.flow, &moves, visits)
            {
                tries += 1;
                if let Some(leap) = self.leap(task, &round, moves.len()) {
                    leaps.push(leap);
                    visits.clear();
                }
            }
        }
        None
    }

    fn visit(&self, task: &Task, moves: &[Move], last: Option<&Visit>) -> Visit {
        let head = moves[moves.len() - 1].to;
        let round = &moves[last.map_or(moves.len(), |last| last.steps)..];
        let written: BTreeSet<VariableId> = actions(round).filter_map(Action::target).collect();
        let mut values = Vec::new();
        if is_repeatable(&task.flow, round) {
            let kept = written.into_iter().filter(|&variable| task.flow.matters(head, variable));
            values.extend(kept.map(|variable| (variable, self.machine.variable(variable))));
        }
        Visit { steps: moves.len(), choices: self.machine.choices.len(), values }
    }

    /// The last round, if it took the way of the one before and has changed nothing but variables.
    fn repeated_round<'a>(
        &self,
        flow: &Flow,
        moves: &'a [Move],
        visits: &[Visit],
    ) -> Option<Round<'a>> {
        let [first, second, third] = visits.last_chunk()?;
        let way =
            |from: &Visit, to: &Visit| moves[from.steps..to.steps].iter().map(|step| step.edge);
        let moves = &moves[second.steps..];
        if !way(first, second).eq(way(second, third)) || !is_repeatable(flow, moves) {
            return None;
        }
        let counters =
            second.values.iter().zip(&third.values).map(|(before, &(variable, now))| {
                Some((variable, now?, now?.wrapping_sub(before.1?)))
            });
        let inputs = self.machine.choices[second.choices..].iter().map(|choice| choice.value);
        Some(Round { moves, inputs: inputs.collect(), counters: counters.collect::<Option<_>>()? })
    }

    fn leap(&mut self, task: &mut Task, round: &Round, steps: usize) -> Option<Leap> {
        let terms = Terms::default();
        let count = terms.constant("rounds", Sort::Bits(COUNT.bits.into()));
        let keeps_form = self.keeps_form(task, &terms, round, count)?;
        let rounds = least(task, &terms, count, terms.not(keeps_form))?;
        let mut values = Vec::new();
        for &(variable, start, increment) in &round.counters {
            let value = start.wrapping_add(rounds.wrapping_mul(increment));
            values.push((variable, task.flow.program[variable].scalar.truncate(value)));
        }
        for &(variable, value) in &values {
            self.machine.set_variable(variable, Some(value));
        }
        let head = round.moves[round.moves.len() - 1].to.location;
        let choices = self.machine.choices.len();
        Some(Leap { head, steps, choices, choices_per_round: round.inputs.len(), rounds, values })
    }

    /// The condition that the round leads from `x(count)` to `x(count + 1)`.
    fn keeps_form(
        &self,
        task: &mut Task,
        terms: &Terms,
        round: &Round,
        count: Term,
    ) -> Option<Term> {
        let flow = &task.flow;
        let mut executor = Executor::new(flow, terms);
        let mut state = Symbolic::default();
        for expression in actions(round.moves).flat_map(Action::expressions) {
            expression.for_each_variable(&mut |variable| {
                if let Some(value) = self.machine.variable(variable) {
                    state.set(variable, flow.program[variable].scalar.term(terms, value));
                }
            });
        }
        let form = |(variable, start, increment): (VariableId, u64, u64), count| {
            let scalar = flow.program[variable].scalar;
            let factors = [COUNT.convert_term(terms, count, scalar), scalar.term(terms, increment)];
            let growth = terms.on_bits(BitOperator::Multiply, &factors);
            terms.on_bits(BitOperator::Add, &[growth, scalar.term(terms, start)])
        };
        for &counter in &round.counters {
            // One bit is a truth value, and no number.
            let (variable, _, increment) = counter;
            match flow.program[variable].scalar {
                Scalar::BOOL if increment != 0 => return None,
                Scalar::BOOL => state.set(variable, (counter.1 != 0).into()),
                _ => state.set(variable, form(counter, count)),
            }
        }
        let before = state.clone();
        let mut facts: Vec<Term> =
            round.moves.iter().map(|step| executor.effect(flow, &mut state, step)).collect();
        for &(variable, _, increment) in &round.counters {
            let old = flow.read(variable);
            let new = old
                .clone()
                .binary(BinaryOperator::Add, Expression::constant(increment, old.scalar));
            facts.push(terms.equal(
                executor.evaluate(flow, &state, &old),
                executor.evaluate(flow, &before, &new),
            ));
        }
        task.work += executor.take_work();
        let input = |term: Term| {
            let value = *round.inputs.get(executor.inputs.iter().position(|it| it.1 == term)?)?;
            Some(match terms[term].sort {
                Sort::Bits(width) => terms.bits(value.into(), width),
                _ => (value != 0).into(),
            })
        };
        let reads_alike = executor.inputs.len() == round.inputs.len();
        reads_alike.then(|| terms.rewrite(terms.all(facts), input))
    }
}

fn actions(moves: &[Move]) -> impl Iterator<Item = &Action> {
    moves.iter().flat_map(|step| step.actions.iter())
}

/// The moves change nothing that a closed form of the machine's variables would miss.
fn is_repeatable(flow: &Flow, moves: &[Move]) -> bool {
    let is_plain = |action: &Action| match action {
        Action::Skip | Action::Assume { .. } | Action::Assign { .. } | Action::Input { .. } => true,
        Action::External { writes, .. } => writes.is_empty(),
        _ => false,
    };
    // In a recursive function, the moves speak of copies of the variables.
    moves.iter().all(|step| {
        flow.level(step.to) == 0
            && (step.kind != MoveKind::Edge || is_plain(&flow.program[step.edge].action))
    })
}

/// The least count for which the formula can hold, unless a leap would be too short to be worth it.
fn least(task: &mut Task, terms: &Terms, count: Term, formula: Term) -> Option<u64> {
    let mut blaster = BitBlaster::new(terms);
    let mut find_up_to = |limit: u64| {
        let sides = [count, COUNT.term(terms, limit)];
        let is_small = terms.on_bits(BitOperator::LessEqual { signed: false }, &sides);
        let decision = blaster.decide(&[formula, is_small], Budgets::LEAP_QUESTION);
        task.account(&mut blaster);
        match decision {
            Decision::Satisfiable => Some(Some(blaster.model().value(count))),
            Decision::Unsatisfiable => Some(None),
            Decision::Open => None,
        }
    };
    if find_up_to(Budgets::SHORTEST_LEAP)?.is_some() {
        return None;
    }
    // The formula holds for no count up to `low`, and for `high`.
    let mut low = Budgets::SHORTEST_LEAP;
    let mut high = find_up_to(u64::MAX)??;
    while high - low > 1 {
        let middle = low.midpoint(high);
        match find_up_to(middle)? {
            Some(found) => high = found,
            None => low = middle,
        }
    }
    Some(high)
}
