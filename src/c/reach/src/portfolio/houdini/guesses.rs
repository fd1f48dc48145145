//! Guesses invariants from the values that runs show at loop heads.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use heaplight_c::{
    Action, BinaryOperator, Environment, Expression, ExpressionKind, LocationId, ObjectId, Scalar,
    VariableId,
};
use heaplight_c_semantics::machine::{Code, Machine, Mode, Stop};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::equations::equations;
use crate::budgets::Budgets;
use crate::cegar::interpolation::formula::{atoms, literal};
use crate::portfolio::inputs::{Generator, RandomInputs};
use crate::program::{Flow, Point};
use crate::task::Task;

pub(super) const LEVELS: usize = 4;

/// With more variables than this, guesses relate only those that the program compares.
const FEW: usize = 10;

type Set = IndexSet<Expression, FxBuildHasher>;

pub(super) struct Guesses {
    machine: Machine,
    generator: Generator,
    runs: u32,
    steps: u32,
    /// By the head and the calls that are open there.
    samples: BTreeMap<Vec<LocationId>, Samples>,
}

struct Samples {
    variables: Vec<VariableId>,
    rows: BTreeSet<Vec<u64>>,
    visits: u32,
}

struct Row<'a>(&'a [VariableId], &'a [u64]);

impl Environment for Row<'_> {
    fn variable(&mut self, variable: VariableId) -> Option<u64> {
        Some(self.1[self.0.binary_search(&variable).ok()?])
    }

    fn address(&mut self, _: ObjectId) -> Option<u64> {
        None
    }

    fn load(&mut self, _: u64, _: Scalar) -> Option<u64> {
        None
    }
}

impl Samples {
    fn new(flow: &Flow, stack: &[LocationId]) -> Samples {
        let program = &flow.program;
        let is_live = |&variable: &VariableId| match program[variable].owner {
            None => !program[variable].is_temporary,
            Some(_) => stack.iter().any(|&location| flow.is_live(location, variable)),
        };
        Samples {
            variables: program.variable_ids().filter(is_live).collect(),
            rows: BTreeSet::new(),
            visits: 0,
        }
    }

    /// For each row, whether the condition holds. None if it speaks of anything else.
    fn truths(&self, condition: &Expression) -> Option<Vec<bool>> {
        let mut is_known = !condition.reads_memory();
        condition.for_each_variable(&mut |variable| {
            is_known &= self.variables.binary_search(&variable).is_ok()
        });
        let truth = |row: &Vec<u64>| Some(condition.evaluate(&mut Row(&self.variables, row))? != 0);
        self.rows.iter().map(truth).collect::<Option<_>>().filter(|_| is_known)
    }
}

impl Guesses {
    pub fn new(task: &mut Task) -> Guesses {
        let program = &task.flow.program;
        let machine = Machine::new(program, Rc::new(Code::new(program, Mode::Stepping)));
        Guesses {
            machine,
            generator: Generator::new(3),
            runs: 0,
            steps: 0,
            samples: BTreeMap::new(),
        }
    }

    /// Watches one more run, or says that it has seen enough.
    pub fn observe(&mut self, task: &mut Task) -> bool {
        if self.runs >= Budgets::SAMPLE_RUNS && !self.samples.is_empty()
            || self.steps >= Budgets::SAMPLE_STEPS
        {
            return true;
        }
        let (flow, program) = (&task.flow, &task.flow.program);
        self.runs += 1;
        self.generator.start_run(Generator::SMALL_RANGES);
        self.machine.restart(program);
        self.samples.values_mut().for_each(|samples| samples.visits = 0);
        let before = self.steps;
        for _ in 0..Budgets::SAMPLE_RUN_STEPS {
            self.steps += 1;
            let mut inputs =
                RandomInputs { program, classes: &task.classes, generator: &mut self.generator };
            let edge = match self.machine.run(program, &mut inputs, 1 << 20) {
                Stop::Took(edge) | Stop::Returned(edge)
                    if program[program[edge].to].is_loop_head =>
                {
                    edge
                }
                Stop::Took(_) | Stop::Entered(_) | Stop::Returned(_) => continue,
                _ => break,
            };
            let sites = self.machine.open_calls().iter().take(32).map(|&call| program[call].to);
            let stack: Vec<LocationId> = sites.chain([program[edge].to]).collect();
            let samples =
                self.samples.entry(stack).or_insert_with_key(|stack| Samples::new(flow, stack));
            samples.visits += 1;
            // The first run fills half of the table, and later ones each add a few rows.
            if samples.rows.len() < Budgets::SAMPLES
                && (self.runs == 1 && samples.visits < 200
                    || samples.visits < 8
                    || samples.visits.is_multiple_of(7) && samples.visits < 60)
            {
                samples.rows.extend(
                    samples
                        .variables
                        .iter()
                        .map(|&variable| self.machine.variable(variable))
                        .collect::<Option<Vec<_>>>(),
                );
            }
        }
        task.work += 8 * u64::from(self.steps - before);
        false
    }

    /// Conditions that held in every sample. Higher levels add cases, sums and products.
    pub fn at(&self, task: &mut Task, point: Point, level: usize) -> Vec<Expression> {
        let flow = &task.flow;
        let mut stack: Vec<LocationId> = flow.stack(point).map(|site| site.location).collect();
        stack.reverse();
        let unseen = Samples::new(flow, &stack);
        let samples = self.samples.get(&stack).unwrap_or(&unseen);
        let is_always = |truths: &Vec<bool>| truths.iter().all(|&holds| holds);
        let (mut guesses, mut cases) = (Set::default(), Vec::new());
        let tests = tests(flow, &samples.variables);
        let simple = tests.iter().cloned().chain(bounds(flow, samples, level)).collect::<Set>();
        let mut work = simple.len() * (20 + 4 * samples.rows.len());
        for condition in simple {
            match samples.truths(&condition) {
                Some(truths) if is_always(&truths) => _ = guesses.insert(condition),
                Some(truths) => cases.push((condition, truths)),
                None => {}
            }
        }
        let variables: Vec<Expression> =
            samples.variables.iter().map(|&variable| flow.read(variable)).collect();
        if variables.len() <= 4 * FEW {
            let rows: Vec<&[u64]> = samples.rows.iter().map(|row| &row[..]).collect();
            guesses.extend(equations(&variables, &rows, level >= 3 && variables.len() <= 5));
        }
        if level >= 1 {
            let mut implications = Vec::new();
            for (first, first_truths) in cases.iter().filter(|case| tests.contains(&case.0)) {
                let others: Vec<&[u64]> = samples
                    .rows
                    .iter()
                    .zip(first_truths)
                    .filter(|row| !row.1)
                    .map(|row| &row.0[..])
                    .collect();
                let covers = |case: &&(Expression, Vec<bool>)| {
                    case.0 != literal(first.clone(), false)
                        && first_truths.iter().zip(&case.1).all(|(a, b)| a | b)
                };
                let mut seconds: Vec<Expression> =
                    cases.iter().filter(covers).map(|case| case.0.clone()).collect();
                if variables.len() <= FEW && others.len() > 2 * variables.len() {
                    seconds.extend(
                        equations(&variables, &others, false)
                            .into_iter()
                            .filter(|equation| !guesses.contains(equation)),
                    );
                }
                implications.extend(
                    seconds
                        .into_iter()
                        .map(|second| first.clone().binary(BinaryOperator::Or, second)),
                );
                work += cases.len() * (5 + samples.rows.len() / 8);
                if implications.len() > Budgets::DISJUNCTIONS {
                    break;
                }
            }
            guesses.extend(implications);
        }
        task.work += work as u64;
        guesses.into_iter().filter(|guess| guess.as_constant().is_none()).collect()
    }
}

/// What the program tests and assigns among these variables, in both signs.
fn tests(flow: &Flow, variables: &[VariableId]) -> Set {
    use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual};
    let mut found = Set::default();
    let mut add = |atom: Expression| {
        let mut is_known = !atom.reads_memory();
        atom.for_each_variable(&mut |variable| {
            is_known &= variables.binary_search(&variable).is_ok()
        });
        if is_known && atom.as_constant().is_none() {
            found.extend([literal(atom.clone(), false), atom]);
        }
    };
    for edge in &flow.program.edges {
        if let Action::Assign { target, value } = &edge.action
            && value.operands().is_empty()
        {
            add(flow.read(*target).binary(Equal, value.clone()));
        }
        for expression in edge.action.expressions() {
            expression.visit(&mut |part| {
                for atom in if part.scalar == Scalar::BOOL { atoms(part) } else { Vec::new() } {
                    // A loop that runs while `i < n` ends with `i <= n`.
                    if let ExpressionKind::Binary(operator @ (Less | Greater), sides) = &atom.kind {
                        let weaker = if *operator == Less { LessEqual } else { GreaterEqual };
                        add(sides[0].clone().binary(weaker, sides[1].clone()));
                    }
                    add(atom);
                }
            });
        }
    }
    found
}

/// Bounds, remainders and order relations, most of which the samples will refute.
fn bounds(flow: &Flow, samples: &Samples, level: usize) -> Vec<Expression> {
    use BinaryOperator::{Add, And, Equal, GreaterEqual, Less, LessEqual, Multiply};
    let variables: Vec<Expression> = samples
        .variables
        .iter()
        .map(|&variable| flow.read(variable))
        .filter(|variable| variable.scalar.bits > 1)
        .collect();
    let is_few = variables.len() <= FEW;
    let mut literals = BTreeSet::from([-1, 0, 1]);
    for expression in
        flow.program.edges.iter().filter(|_| is_few).flat_map(|edge| edge.action.expressions())
    {
        expression.visit(&mut |part| {
            literals.extend(part.as_constant().map(|value| part.scalar.number(value)))
        });
    }
    let near = |literal: &i128| {
        if level < 2 {
            vec![*literal]
        } else {
            vec![*literal, literal - 1, literal + 1, 2 * literal]
        }
    };
    let literals: BTreeSet<i128> = literals.iter().take(24).flat_map(near).collect();
    let mut found = Vec::new();
    for (index, first) in variables.iter().enumerate() {
        let constant = |value: i128| Expression::constant(value as u64, first.scalar);
        let numbers = || {
            samples
                .rows
                .iter()
                .filter_map(|row| first.evaluate(&mut Row(&samples.variables, row)))
                .map(|value| first.scalar.number(value))
        };
        let fits = |literal: &&i128| {
            first.scalar.number(first.scalar.truncate(**literal as u64)) == **literal
        };
        for &literal in literals.iter().filter(fits).chain(&numbers().min()).chain(&numbers().max())
        {
            found.extend(
                [LessEqual, GreaterEqual]
                    .map(|order| first.clone().binary(order, constant(literal))),
            );
        }
        if is_few && first.scalar.bits >= 32 {
            // A bound with room to spare shows that a sum does not overflow.
            found.push(first.clone().binary(LessEqual, constant(1 << 29)));
            found.extend(
                first.scalar.signed.then(|| first.clone().binary(GreaterEqual, constant(-1 << 29))),
            );
        }
        let sample = numbers().next().unwrap_or(0);
        for bits in (1..=if is_few { 24 } else { 0 }).filter(|&bits| bits < first.scalar.bits) {
            let mask = (1 << bits) - 1;
            if numbers().all(|number| (number ^ sample) & mask == 0)
                && numbers().any(|number| number != sample)
                || bits == 1
            {
                found.push(
                    first
                        .clone()
                        .binary(And, constant(mask))
                        .binary(Equal, constant(sample & mask)),
                );
            }
        }
        let others = || {
            variables
                .iter()
                .filter(|other| is_few && *other != first && other.scalar.bits == first.scalar.bits)
                .map(|other| other.clone().convert(first.scalar))
        };
        for (position, second) in others().enumerate() {
            found
                .extend([Less, LessEqual].map(|order| first.clone().binary(order, second.clone())));
            if level >= 2 && variables.len() <= 5 {
                // The largest literals are those that bound the loops.
                let gaps = literals.iter().rev().filter(|&&literal| literal > 2).take(10);
                found.extend(gaps.map(|&gap| {
                    first.clone().binary(LessEqual, second.clone().binary(Add, constant(gap)))
                }));
            }
            if level >= 2 {
                let shifted = [(Add, 1), (Add, 2), (Add, -2), (Multiply, 2)]
                    .map(|(operator, by)| second.clone().binary(operator, constant(by)));
                found.extend(shifted.map(|side| first.clone().binary(LessEqual, side)));
                for third in others()
                    .filter(|third| position >= index && *third != second && variables.len() <= 7)
                {
                    let sum = first.clone().binary(Add, second.clone());
                    found.extend(
                        [LessEqual, GreaterEqual]
                            .map(|order| sum.clone().binary(order, third.clone())),
                    );
                }
            }
        }
    }
    found
}
