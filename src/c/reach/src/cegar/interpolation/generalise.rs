//! Farkas interpolants that hold for any number of rounds of the path's loops.
//!
//! An interpolant for a path with two rounds may well say `i == 2`, and the next one `i == 3`. So
//! wherever the path stays infeasible, any number of further rounds is put in at a loop head. The
//! interpolant there must survive them all, as `s == 2 * i` does. The idea is that of Hojjat, Iosif,
//! Konečný, Kuncak and Rümmer, *Accelerating Interpolants* (ATVA 2012).

use heaplight_c::{Action, BinaryOperator, Expression, ExpressionKind, Program};
use heaplight_c_semantics::symbolic::{Executor, Symbolic};
use heaplight_logic::{Linear, Terms};
use heaplight_solver::Interrupt;
use heaplight_solver::bits::Decision;

use super::condition::Condition;
use super::constraints::{Constraints, Rounds};
use super::farkas::{self, Constraint, Symbol};
use super::formula::Formula;
use crate::budgets::Budgets;
use crate::cegar::graph::block::Block;
use crate::cegar::path::Path;
use crate::cegar::prefix::{Interpolants, Technique};
use crate::decision::Decider;
use crate::linear::{Sum, number};
use crate::program::{Flow, Move, Point};
use crate::settings::Domain;
use crate::task::Task;

/// One interpolant for each position up to the last move.
struct Sequence {
    conditions: Vec<Condition>,
    /// At how many visits of loop heads no rounds could be put in.
    fixed: usize,
}

struct Problem<'a> {
    program: &'a Program,
    moves: &'a [Move],
    /// The positions of loop heads, each with the rounds to try there, the most general first.
    heads: Vec<(usize, Vec<Rounds>)>,
    work: u64,
}

/// One side of a disequation, by its index: `sum < 0` if the sign is 1, and `sum > 0` if it is -1.
type Case = (usize, i128);

/// The interpolants of the path up to the move `end`, without the assumptions of the `sliced` moves.
pub(crate) fn interpolate(
    task: &mut Task,
    path: &Path,
    end: usize,
    sliced: &[usize],
) -> Result<Option<Interpolants>, Interrupt> {
    let positions: Vec<usize> =
        path.nodes[1..].iter().map(|node| node.0).take_while(|&position| position <= end).collect();
    // Under `auto`, weakest preconditions are good enough unless there is a loop to generalise.
    let must_generalise = task.settings.domain == Domain::Auto;
    if end > Budgets::FARKAS_MOVES
        || !task.suits_arithmetic()
        || must_generalise && positions.is_empty()
    {
        return Ok(None);
    }
    let mut moves = path.moves[..=end].to_vec();
    for &index in sliced {
        let is_kept = |action: &&Action| !matches!(action, Action::Assume { .. });
        moves[index].actions = moves[index].actions.iter().filter(is_kept).cloned().collect();
    }
    let heads = positions.iter().map(|&at| (at, rounds_at(task, path, at))).collect();
    let mut problem = Problem { program: &task.flow.program, moves: &moves, heads, work: 0 };
    let disequations = problem.constraints(&[], &[]).disequations;
    let splits: Vec<usize> = disequations.iter().map(|it| it.position).collect();
    let sequence = problem.solve(
        &[],
        splits.len().saturating_sub(Budgets::FARKAS_SPLITS)..splits.len(),
        &splits,
    );
    task.work += problem.work;
    let Some(Sequence { conditions, fixed }) = sequence else { return Ok(None) };
    let technique = match fixed {
        _ if fixed < positions.len() => Technique::Generalised { fixed: fixed as u32 },
        _ if must_generalise => return Ok(None),
        _ => Technique::Farkas,
    };
    // An equation that survives wrapping is the cheaper predicate.
    for is_wide in [false, true] {
        let sequence: Vec<Expression> =
            conditions.iter().map(|it| it.expression(is_wide)).collect();
        if is_inductive(task, &moves, &positions, &sequence)? {
            let formulas = sequence.into_iter().map(Formula::of).collect();
            return Ok(Some(Interpolants::Formulas(formulas, technique)));
        }
    }
    Ok(None)
}

/// Whether the moves truly lead from `true` through the interpolants at the positions to `false`.
fn is_inductive(
    task: &mut Task,
    moves: &[Move],
    positions: &[usize],
    sequence: &[Expression],
) -> Result<bool, Interrupt> {
    let terms = Terms::default();
    let mut decider = Decider::new(&terms);
    let cuts = [&[0], positions, &[moves.len()]].concat();
    for pair in cuts.windows(2).rev() {
        let flow = &task.flow;
        let mut executor = Executor::new(flow, &terms);
        let mut state = Symbolic::default();
        let mut facts = vec![executor.evaluate(flow, &state, &sequence[pair[0]])];
        facts.extend(
            moves[pair[0]..pair[1]].iter().map(|step| executor.effect(flow, &mut state, step)),
        );
        if let Some(after) = sequence.get(pair[1]) {
            facts.push(terms.not(executor.evaluate(flow, &state, after)));
        }
        task.work += executor.take_work();
        if decider.decide(task, &facts, Budgets::ABSTRACTION)? != Decision::Unsatisfiable {
            return Ok(false);
        }
    }
    Ok(true)
}

/// All ways through the loop at a position, then the one that the path takes next, and the one
/// that it came by.
fn rounds_at(task: &mut Task, path: &Path, position: usize) -> Vec<Rounds> {
    let head = path.moves[position - 1].to;
    let mut found: Vec<Rounds> = all_rounds(task, head).into_iter().collect();
    let next = path.moves[position..].iter().position(|step| step.to == head);
    let previous = path.moves[..position - 1].iter().rposition(|step| step.to == head);
    let next = next.map(|length| position..position + length + 1);
    for round in next.into_iter().chain(previous.map(|index| index + 1..position)) {
        let mut rounds = Rounds::default();
        rounds.add(&task.flow.program, &path.moves[round]);
        if !found.contains(&rounds) {
            found.push(rounds);
        }
    }
    found
}

/// The ways from one head to the next within the loop, which may have inner loops.
fn all_rounds(task: &mut Task, head: Point) -> Option<Rounds> {
    let is_inside = |flow: &Flow, point: Point| {
        flow.stack(point).any(|at| {
            at.context == head.context && flow.loops.around(at.location).contains(&head.location)
        })
    };
    let mut rounds = Rounds::default();
    let mut heads = vec![head];
    for index in 0..Budgets::FARKAS_NESTED_LOOPS {
        let Some(&start) = heads.get(index) else {
            return is_inside(&task.flow, head).then_some(rounds);
        };
        let block = Block::path_by_path(&mut task.flow, start, Budgets::FARKAS_BLOCK)?;
        task.work += block.work;
        for &end in &block.ends {
            let point = block.states[end].point;
            if !block.is_target(end) && is_inside(&task.flow, point) {
                rounds.add(&task.flow.program, &block.path(end, None));
                if !heads.contains(&point) {
                    heads.push(point);
                }
            }
        }
    }
    None
}

impl Problem<'_> {
    /// Splits on the `open` disequations, from the last, until each case has a refutation.
    fn solve(
        &mut self,
        cases: &[Case],
        mut open: std::ops::Range<usize>,
        positions: &[usize],
    ) -> Option<Sequence> {
        // The last move is what the path is after, and may be all that contradicts further rounds.
        let ends_in_split = cases.is_empty() && positions.last() == Some(&(self.moves.len() - 1));
        if !ends_in_split && let Some(sequence) = self.solve_case(cases) {
            return Some(sequence);
        }
        let index = open.next_back()?;
        let less = self.solve(&[cases, &[(index, 1)]].concat(), open.clone(), positions)?;
        let greater = self.solve(&[cases, &[(index, -1)]].concat(), open, positions)?;
        // Before the split, both cases lie ahead and must be excluded. Behind it, one was taken.
        let join = |(position, (first, second)): (usize, (Condition, Condition))| {
            let is_ahead = position <= positions[index];
            first.join(if is_ahead { BinaryOperator::And } else { BinaryOperator::Or }, second)
        };
        let pairs = less.conditions.into_iter().zip(greater.conditions);
        let fixed = less.fixed.max(greater.fixed);
        Some(Sequence { conditions: pairs.enumerate().map(join).collect(), fixed })
    }

    fn solve_case(&mut self, cases: &[Case]) -> Option<Sequence> {
        let mut added: Vec<(usize, Rounds)> = Vec::new();
        let mut refuted = self.refute(cases, &added)?;
        for (position, options) in self.heads.clone() {
            for rounds in options {
                added.push((position, rounds));
                if let Some(general) = self.refute(cases, &added) {
                    refuted = general;
                    break;
                }
                added.pop();
            }
        }
        let (constraints, multipliers) = refuted;
        let condition = |position| {
            let sum = farkas::interpolant(&constraints.all, &multipliers, position);
            Some(Condition::at_most_zero(&constraints.in_program_terms(sum)?))
        };
        self.work += 100 * (self.moves.len() * multipliers.summands.len()) as u64;
        let conditions = (0..self.moves.len()).map(condition).collect::<Option<_>>()?;
        Some(Sequence { conditions, fixed: self.heads.len() - added.len() })
    }

    fn refute(
        &mut self,
        cases: &[Case],
        added: &[(usize, Rounds)],
    ) -> Option<(Constraints, Linear<usize>)> {
        if self.work > Budgets::FARKAS {
            return None;
        }
        self.work += 150 * self.moves.len() as u64;
        let constraints = self.constraints(cases, added);
        let multipliers = farkas::refute(&constraints.all, &mut self.work)?;
        Some((constraints, multipliers))
    }

    fn constraints(&self, cases: &[Case], added: &[(usize, Rounds)]) -> Constraints {
        let mut constraints = Constraints::default();
        for (index, step) in self.moves.iter().enumerate() {
            constraints.position = index;
            constraints.keeps_limits = index + 1 == self.moves.len();
            for action in step.actions.iter() {
                constraints.add_action(self.program, action);
            }
            for (_, rounds) in added.iter().filter(|entry| entry.0 == index + 1) {
                constraints.add_rounds(rounds);
            }
        }
        for &(index, sign) in cases {
            let disequation = &constraints.disequations[index];
            let mut sum = Linear::<Symbol> { constant: number(1), ..Linear::default() };
            sum.add_multiple(&disequation.sum, &number(sign));
            constraints.all.push(Constraint { sum, ..disequation.clone() });
        }
        constraints
    }
}

impl Constraints {
    fn in_program_terms(&self, sum: Linear<Symbol>) -> Option<Sum> {
        let mut summands = sum.summands;
        summands.sort_by_key(|summand| summand.0);
        let named = summands
            .into_iter()
            .map(|(symbol, factor)| Some((self.meanings[symbol].clone()?, factor)));
        let mut summands: Vec<_> = named.collect::<Option<_>>()?;
        // One order of the variables makes equal conditions look equal.
        summands.sort_by_key(|(atom, _): &(Expression, _)| match atom.kind {
            ExpressionKind::Variable(variable) => Some(variable),
            _ => None,
        });
        Some(Sum { summands, constant: sum.constant })
    }
}
