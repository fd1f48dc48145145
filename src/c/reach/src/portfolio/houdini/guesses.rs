//! Guesses invariants from the program's text, and keeps those that all samples satisfy.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use heaplight_c::{
    Action, BinaryOperator, Expression, ExpressionKind, FunctionId, Program, Query, Scalar,
};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::arrays::Arrays;
use super::equations::equations;
use super::samples::{Sampler, Samples};
use crate::budgets::Budgets;
use crate::cegar::interpolation::formula::{atoms, literal};
use crate::finding::Fact;
use crate::program::{Class, Point, Summary};
use crate::task::Task;
use crate::values::pointer_to;

/// With more numbers than this at a head, guesses relate only those that the program compares.
const FEW: usize = 10;
/// Sums in guesses are computed in this type, so that they do not wrap.
const WIDE: Scalar = Scalar { bits: 64, signed: true };

type Set = IndexSet<Expression, FxBuildHasher>;

/// The kinds of guess, in the order they are tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    /// Intervals, order, linear equations, and the program's own tests.
    Simple,
    /// Those, and facts about all elements in a range.
    Elements,
    /// Those, and facts about elements under a condition.
    ConditionalElements,
    /// The simple ones, and `a || b`. Each later level adds to the one before.
    Disjunctions,
    /// `x + y <= z`, and bounds near the program's literals.
    Sums,
    /// Equations with products.
    Products,
}

pub(super) struct Guesser {
    pub sampler: Sampler,
    arrays: Arrays,
    /// The least literals of the program.
    literals: Vec<i128>,
    /// What the program tests and assigns, in both signs.
    tests: Set,
}

/// The samples at one head.
struct Evidence<'a> {
    program: &'a Program,
    samples: &'a Samples,
    /// The columns that are no pointers, by their indices.
    numbers: Vec<usize>,
}

impl Guesser {
    pub fn new(task: &mut Task, summaries: &BTreeMap<FunctionId, Summary>) -> Guesser {
        let arrays = Arrays::of(&mut task.flow);
        let program = &task.flow.program;
        let mut literals = BTreeSet::from([-1, 0, 1]);
        for expression in program.edges.iter().flat_map(|edge| edge.action.expressions()) {
            expression.visit(&mut |part| {
                literals.extend(part.as_constant().map(|value| part.scalar.number(value)))
            });
        }
        // The largest are those of the checks for overflow.
        literals.retain(|literal| literal.abs() < 1 << 30);
        let literals = literals.into_iter().take(24).collect();
        task.work += 100 * program.edges.len() as u64;
        let mut tests = tests(program);
        // At the exit of a function, its tests are about the arguments that it had on entry.
        for (&function, summary) in summaries {
            let pairs: Vec<_> =
                program[function].parameters.iter().zip(&summary.arguments).collect();
            let on_entry = |test: &Expression| {
                test.rewrite(&mut |part| {
                    let found =
                        pairs.iter().find(|pair| part.kind == ExpressionKind::Variable(*pair.0));
                    found.map_or(part, |pair| program.read(*pair.1))
                })
            };
            tests.extend(tests.iter().map(on_entry).collect::<Vec<_>>());
        }
        Guesser { sampler: Sampler::new(program, summaries.clone()), arrays, literals, tests }
    }

    pub fn levels(&self) -> VecDeque<Level> {
        use Level::*;
        match self.arrays.is_empty() {
            true => [Simple, Disjunctions, Sums, Products].into(),
            false => [Simple, Elements, ConditionalElements, Disjunctions, Sums, Products].into(),
        }
    }

    pub fn at(&mut self, task: &mut Task, head: Point, level: Level) -> Vec<Fact> {
        let program = &task.flow.program;
        let samples = self.sampler.at(&task.flow, head);
        let is_number = |&index: &usize| {
            let variable = samples.variables.get(index);
            samples.columns[index].scalar != Scalar::BOOL
                && variable.is_none_or(|&variable| program[variable].pointee_size.is_none())
        };
        let numbers = (0..samples.columns.len()).filter(is_number).collect();
        let evidence = Evidence { program, samples, numbers };
        let tests: Set = self.tests.iter().filter(|test| samples.covers(test)).cloned().collect();
        let mut candidates = tests.clone();
        candidates.extend(evidence.pointers());
        candidates.extend(evidence.intervals(&self.literals, level));
        if evidence.numbers.len() <= FEW {
            candidates.extend(evidence.congruences());
            candidates.extend(evidence.orders(&self.literals, level));
            candidates.extend(evidence.rates(task, &self.literals));
        }
        let mut work = candidates.len() * (20 + 4 * samples.rows.len());
        let mut guesses = Set::default();
        let mut cases = Vec::new();
        for condition in candidates {
            match samples.values(program, &condition) {
                Some(truths) if !truths.contains(&0) => _ = guesses.insert(condition),
                Some(truths) => cases.push((condition, truths)),
                None => {}
            }
        }
        if evidence.numbers.len() <= 4 * FEW {
            let with_products = level == Level::Products && evidence.numbers.len() <= 5;
            guesses.extend(evidence.equations(samples.rows.iter(), with_products));
        }
        if level >= Level::Disjunctions {
            work += tests.len() * cases.len() * (5 + samples.rows.len() / 8);
            guesses.extend(evidence.disjunctions(&tests, &cases, &guesses));
        }
        let plain = guesses.into_iter().filter(|guess| guess.as_constant().is_none());
        let mut facts: Vec<Fact> = plain.map(|condition| Fact { range: None, condition }).collect();
        if matches!(level, Level::Elements | Level::ConditionalElements) {
            let conditions = (level == Level::ConditionalElements).then_some(&tests);
            facts.extend(self.arrays.guesses(samples, conditions));
        }
        task.work += work as u64;
        facts
    }
}

fn tests(program: &Program) -> Set {
    use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual};
    let mut found = Set::default();
    let mut add = |atom: Expression| {
        if atom.as_constant().is_none() {
            found.extend([literal(atom.clone(), false), atom]);
        }
    };
    for edge in &program.edges {
        if let Action::Assign { target, value } = &edge.action
            && value.operands().is_empty()
        {
            add(program.read(*target).binary(Equal, value.clone()));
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

fn constant(value: i128, like: &Expression) -> Expression {
    Expression::constant(value as u64, like.scalar)
}

impl Evidence<'_> {
    /// Each number, with its sampled values.
    fn columns(&self) -> impl Iterator<Item = (&Expression, Vec<i128>)> {
        self.numbers.iter().map(|&index| {
            let column = &self.samples.columns[index];
            (column, self.samples.rows.iter().map(|row| column.scalar.number(row[index])).collect())
        })
    }

    /// A pointer is fixed, or stays in one object.
    fn pointers(&self) -> Vec<Expression> {
        use BinaryOperator::Equal;
        let mut found = Vec::new();
        let Some(row) = self.samples.rows.first() else { return found };
        for (&variable, &value) in self.samples.variables.iter().zip(row) {
            if self.program[variable].pointee_size.is_some() {
                let pointer = self.program.read(variable);
                let address = pointer_to(self.program, value).convert(pointer.scalar);
                let objects = [&pointer, &address].map(|it| it.clone().query(Query::Object));
                found.push(objects[0].clone().binary(Equal, objects[1].clone()));
                found.push(pointer.clone().query(Query::IsOnHeap));
                found.push(pointer.binary(Equal, address));
            }
        }
        found
    }

    /// Bounds by the program's literals, and by the extremes of the samples.
    fn intervals(&self, literals: &[i128], level: Level) -> Vec<Expression> {
        use BinaryOperator::{GreaterEqual, LessEqual};
        let is_few = self.numbers.len() <= FEW;
        let mut bounds: BTreeSet<i128> = [-1, 0, 1].into();
        if is_few {
            bounds.extend(literals);
            // A bound with room to spare shows that a sum does not overflow.
            bounds.extend([-1 << 29, 1 << 29]);
        }
        if is_few && level >= Level::Sums {
            bounds.extend(
                literals.iter().flat_map(|literal| [literal - 1, literal + 1, 2 * literal]),
            );
        }
        let mut found = Vec::new();
        for (column, values) in self.columns() {
            let scalar = column.scalar;
            let fits = |bound: &&i128| scalar.number(scalar.truncate(**bound as u64)) == **bound;
            for &bound in
                bounds.iter().filter(fits).chain(values.iter().min()).chain(values.iter().max())
            {
                let compare = |order| column.clone().binary(order, constant(bound, column));
                found.extend([LessEqual, GreaterEqual].map(compare));
            }
        }
        found
    }

    /// The low bits that a changing number keeps, and its parity in any case.
    fn congruences(&self) -> Vec<Expression> {
        use BinaryOperator::{And, Equal};
        let mut found = Vec::new();
        for (column, values) in self.columns() {
            let first = values.first().copied().unwrap_or(0);
            let changing = values.iter().fold(0, |bits, value| bits | (value ^ first));
            let kept = if changing == 0 { 1 } else { changing.trailing_zeros().clamp(1, 24) };
            for mask in (1..=kept).map(|bits| (1 << bits) - 1) {
                let low = column.clone().binary(And, constant(mask, column));
                found.push(low.binary(Equal, constant(first & mask, column)));
            }
        }
        found
    }

    /// `x < y` and `x <= y`, and later with sums on one side.
    fn orders(&self, literals: &[i128], level: Level) -> Vec<Expression> {
        use BinaryOperator::{Add, GreaterEqual, Less, LessEqual, Multiply};
        let numbers: Vec<&Expression> = self.columns().map(|column| column.0).collect();
        let mut found = Vec::new();
        for (index, &first) in numbers.iter().enumerate() {
            let others = numbers
                .iter()
                .filter(|&&other| other != first && other.scalar.bits == first.scalar.bits);
            let others: Vec<Expression> =
                others.map(|&other| other.clone().convert(first.scalar)).collect();
            for (position, second) in others.iter().enumerate() {
                found.extend(
                    [Less, LessEqual].map(|order| first.clone().binary(order, second.clone())),
                );
                let mut shifts = vec![(Add, 1)];
                if level >= Level::Sums {
                    shifts.extend([(Add, 2), (Add, -2), (Multiply, 2)]);
                }
                if level >= Level::Sums && numbers.len() <= 5 {
                    // The largest literals are those that bound the loops.
                    shifts.extend(
                        literals
                            .iter()
                            .rev()
                            .filter(|&&gap| gap > 2)
                            .take(6)
                            .map(|&gap| (Add, gap)),
                    );
                }
                for (operator, by) in shifts {
                    let side = second.clone().binary(operator, constant(by, first));
                    found.push(first.clone().binary(LessEqual, side));
                }
                if level >= Level::Sums && position >= index && numbers.len() <= 7 {
                    let sum = first.clone().binary(Add, second.clone());
                    for third in others.iter().filter(|&third| third != second) {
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

    /// A running total grows by no more than some literal in each round: `total <= 100 * i`.
    fn rates(&self, task: &Task, literals: &[i128]) -> Vec<Expression> {
        use BinaryOperator::{Add, GreaterEqual, LessEqual, Multiply};
        let variables = &self.samples.variables;
        let is_total = |variable| {
            self.program.edges.iter().any(|edge| {
                matches!(&edge.action, Action::Assign { target, value } if *target == variable
                    && matches!(&value.kind, ExpressionKind::Binary(Add, parts)
                        if parts.contains(&self.program.read(variable))))
            })
        };
        let is_counter = |&variable: &_| task.classes.class(variable) == Class::LoopCounter;
        let (counters, others): (Vec<_>, Vec<_>) = variables.iter().copied().partition(is_counter);
        let mut found = Vec::new();
        for total in others.into_iter().filter(|&variable| is_total(variable)) {
            let total = self.program.read(total).convert(WIDE);
            for &counter in &counters {
                for &rate in literals.iter().filter(|rate| (2..1 << 24).contains(&rate.abs())) {
                    let rounds = self.program.read(counter).convert(WIDE);
                    let bound = constant(rate, &total).binary(Multiply, rounds);
                    found.push(
                        total
                            .clone()
                            .binary(if rate > 0 { LessEqual } else { GreaterEqual }, bound),
                    );
                }
            }
        }
        found
    }

    fn equations<'r>(
        &self,
        rows: impl Iterator<Item = &'r Vec<u64>>,
        with_products: bool,
    ) -> Vec<Expression> {
        let columns: Vec<Expression> =
            self.numbers.iter().map(|&index| self.samples.columns[index].clone()).collect();
        let rows: Vec<Vec<u64>> =
            rows.map(|row| self.numbers.iter().map(|&index| row[index]).collect()).collect();
        equations(&columns, &rows, with_products)
    }

    /// A test of the program, or else something that holds wherever it fails. `cases` are the
    /// conditions that hold in some rows only, with their truth in each.
    fn disjunctions(
        &self,
        tests: &Set,
        cases: &[(Expression, Vec<u64>)],
        known: &Set,
    ) -> Vec<Expression> {
        let mut found = Vec::new();
        for (test, truths) in cases.iter().filter(|case| tests.contains(&case.0)) {
            let negation = literal(test.clone(), false);
            let completes = |case: &&(Expression, Vec<u64>)| {
                case.0 != negation
                    && truths.iter().zip(&case.1).all(|(own, other)| own | other != 0)
            };
            let mut others: Vec<Expression> =
                cases.iter().filter(completes).map(|case| case.0.clone()).collect();
            let rows =
                self.samples.rows.iter().zip(truths).filter(|row| *row.1 == 0).map(|row| row.0);
            if self.numbers.len() <= FEW && rows.clone().count() > 2 * self.numbers.len() {
                others.extend(
                    self.equations(rows, false).into_iter().filter(|it| !known.contains(it)),
                );
            }
            found.extend(
                others.into_iter().map(|other| test.clone().binary(BinaryOperator::Or, other)),
            );
            if found.len() > Budgets::DISJUNCTIONS {
                break;
            }
        }
        found
    }
}
