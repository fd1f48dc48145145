//! What Houdini must show of the block that starts at one head, one question at a time.
//!
//! A guess about all `k` is shown for one arbitrary `k`. It is assumed for that `k`, and for the
//! indices at which the block reads.

use std::collections::BTreeMap;

use heaplight_c::{Action, BinaryOperator, Expression, ExpressionKind, VariableId};
use heaplight_c_semantics::symbolic::Symbolic;
use heaplight_logic::{Term, Terms};
use heaplight_solver::Interrupt;
use heaplight_solver::bits::Decision;
use rustc_hash::FxHashMap;

use super::arrays::indices;
use super::cases;
use super::guesses::Level;
use crate::budgets::Budgets;
use crate::cegar::graph::block::{Block, BlockFormula};
use crate::decision::Decider;
use crate::finding::Fact;
use crate::program::{Flow, Point};
use crate::task::Task;

pub(super) struct Obligations {
    pub head: Point,
    block: Block,
    formula: BlockFormula,
    decider: Decider,
    /// The ends that are still to be checked, the next one last.
    ends: Vec<usize>,
    /// The values that the guesses at the head fix. A known pointer makes accesses much cheaper.
    constants: Vec<(VariableId, u64)>,
    /// How many of that end's guesses have been shown. None while all are tried at once.
    shown: Option<usize>,
    /// With guesses about ranges, each formula as [`cases::split`] makes it.
    splits: Option<FxHashMap<Term, Term>>,
    /// The slices of work that the present question has had, and that one about guesses may have.
    slices: u32,
    most_slices: u32,
}

pub(super) enum Progress {
    Unfinished,
    AllMet,
    /// The block may reach a head that has no guesses yet.
    Reaches(Point),
    /// Of the guesses at a head, only these may be kept.
    Keeps(Point, Vec<Fact>),
    /// The guesses do not exclude an error.
    Error,
}

impl Obligations {
    /// None if the block is too large.
    pub fn of(task: &mut Task, head: Point, guesses: &[Fact], level: Level) -> Option<Obligations> {
        // Along one path sums cancel, which the solver finds hard to see through a merge.
        let flow = &mut task.flow;
        let block = Block::path_by_path(flow, head, Budgets::SMALL_BLOCK)
            .or_else(|| Block::without_values(flow, head, Budgets::HOUDINI_BLOCK_STATES))?;
        task.work += block.work;
        let terms = Terms::default();
        let constants = constants(flow, guesses);
        let mut start = Symbolic::default();
        for &(variable, value) in &constants {
            start.set(variable, flow.program[variable].scalar.term(&terms, value));
        }
        let mut obligations = Obligations {
            head,
            formula: block.formula_from(flow, &terms, &block.ends, start),
            block,
            decider: Decider::new(&terms),
            ends: Vec::new(),
            constants,
            shown: None,
            splits: matches!(level, Level::Elements | Level::ConditionalElements)
                .then(FxHashMap::default),
            slices: 0,
            most_slices: if level < Level::Sums { 3 } else { 6 },
        };
        obligations.list_ends();
        Some(obligations)
    }

    /// The head's own loop settles first, so that the others are checked only once.
    fn list_ends(&mut self) {
        let Obligations { block, formula, head, .. } = self;
        self.ends =
            block.ends.iter().copied().filter(|&end| formula.states[end].is_some()).collect();
        self.ends.sort_by_key(|&end| (block.states[end].point == *head, block.is_target(end)));
    }

    /// Starts again after guesses at the head were dropped. False if the formula rests on them.
    pub fn reopen(&mut self, flow: &Flow, guesses: &[Fact]) -> bool {
        // An end whose guesses are being tried one by one is finished first, and checked again later.
        let current = self.shown.and(self.ends.last().copied());
        self.list_ends();
        self.ends.extend(current);
        constants(flow, guesses) == self.constants
    }

    /// Asks one question about the next end.
    pub fn advance(
        &mut self,
        task: &mut Task,
        standing: &BTreeMap<Point, Vec<Fact>>,
    ) -> Result<Progress, Interrupt> {
        let Some(&end) = self.ends.last() else { return Ok(Progress::AllMet) };
        let point = self.block.states[end].point;
        let is_error = self.block.is_target(end);
        let last = self.formula.states[end].clone().unwrap_or_default();
        let mut question = self.premises(&task.flow, &standing[&self.head], &last);
        question.push(last.guard);
        self.split(&mut task.work, &mut question);
        let guesses = standing.get(&point).filter(|_| !is_error);
        let mut goals = Vec::new();
        if let Some(guesses) = guesses {
            let executor = &mut self.formula.executor;
            goals.extend(
                guesses.iter().map(|it| executor.evaluate(&task.flow, &last, &it.instance())),
            );
            self.split(&mut task.work, &mut goals);
            self.decider.watch(&goals);
            let tried =
                self.shown.map_or(0..goals.len(), |shown| shown..goals.len().min(shown + 1));
            let open = goals[tried].iter().copied().filter(|goal| !question.contains(goal));
            let terms = &self.formula.executor.terms;
            question.push(terms.not(terms.all(open)));
        }
        let decision = self.decider.decide(task, &question, Budgets::HOUDINI_SLICE)?;
        task.work += self.formula.executor.take_work();
        self.slices += 1;
        let most_slices = match guesses {
            Some(_) => self.most_slices,
            None if is_error => Budgets::HOUDINI_ERROR_SLICES,
            None => 1,
        };
        if decision == Decision::Open && self.slices < most_slices {
            return Ok(Progress::Unfinished);
        }
        self.slices = 0;
        Ok(match (decision, guesses) {
            (Decision::Unsatisfiable, _) => {
                self.shown = self.shown.map(|shown| shown + 1).filter(|&next| next < goals.len());
                if self.shown.is_none() {
                    self.ends.pop();
                }
                Progress::Unfinished
            }
            (_, None) if is_error => Progress::Error,
            (_, None) => Progress::Reaches(point),
            (Decision::Open, _) if self.shown.is_none() => {
                self.shown = Some(0);
                Progress::Unfinished
            }
            (_, Some(guesses)) => Progress::Keeps(point, self.survivors(decision, guesses, &goals)),
        })
    }

    fn split(&mut self, work: &mut u64, formulas: &mut [Term]) {
        let Some(splits) = &mut self.splits else { return };
        let terms = &self.formula.executor.terms;
        for formula in formulas {
            *formula = *splits.entry(*formula).or_insert_with(|| {
                *work += 100 * u64::from(terms[*formula].size.min(1000));
                cases::split(terms, *formula)
            });
        }
    }

    /// A model drops all the guesses that it falsifies, and a question that stays open its one guess.
    fn survivors(&mut self, decision: Decision, guesses: &[Fact], goals: &[Term]) -> Vec<Fact> {
        let is_kept: Vec<bool> = match decision {
            Decision::Satisfiable => goals.iter().map(|&goal| self.decider.holds(goal)).collect(),
            _ => (0..goals.len()).map(|index| Some(index) != self.shown).collect(),
        };
        self.shown = self.shown.map(|shown| is_kept[..shown].iter().filter(|&&kept| kept).count());
        guesses.iter().zip(is_kept).filter(|entry| entry.1).map(|entry| entry.0.clone()).collect()
    }

    fn premises(&mut self, flow: &Flow, guesses: &[Fact], last: &Symbolic) -> Vec<Term> {
        let BlockFormula { executor, start, .. } = &mut self.formula;
        let mut premises: Vec<Term> =
            guesses.iter().map(|guess| executor.evaluate(flow, start, &guess.instance())).collect();
        let Some(range) = guesses.iter().find_map(|guess| guess.range.as_ref()) else {
            return premises;
        };
        let actions = self.block.links.iter().flat_map(|link| link.step.actions.iter());
        let mut instances = Vec::new();
        for index in actions.flat_map(Action::expressions).flat_map(indices) {
            // An index that the block computes has its value at the end.
            let mut is_computed = false;
            index.for_each_variable(&mut |variable| {
                is_computed |= !flow.matters(self.head, variable)
            });
            let index = index.convert(flow.program[range.index].scalar);
            let value = executor.evaluate(flow, if is_computed { last } else { start }, &index);
            if instances.len() < Budgets::INSTANCES && !instances.contains(&value) {
                instances.push(value);
            }
        }
        for value in instances {
            let mut state = start.clone();
            state.set(range.index, value);
            let quantified = guesses.iter().filter(|guess| guess.range.is_some());
            premises
                .extend(quantified.map(|guess| executor.evaluate(flow, &state, &guess.instance())));
        }
        premises
    }
}

fn constants(flow: &Flow, guesses: &[Fact]) -> Vec<(VariableId, u64)> {
    let mut found = BTreeMap::new();
    for guess in guesses.iter().filter(|guess| guess.range.is_none()) {
        if let ExpressionKind::Binary(BinaryOperator::Equal, sides) = &guess.condition.kind
            && let ExpressionKind::Variable(variable) = sides[0].kind
            && let Some(value) = constant(flow, &sides[1])
        {
            found.insert(variable, value);
        }
    }
    found.into_iter().collect()
}

fn constant(flow: &Flow, expression: &Expression) -> Option<u64> {
    match expression.kind {
        ExpressionKind::Address { object, offset } => {
            Some(expression.scalar.truncate(flow.program[object].address.wrapping_add(offset)))
        }
        _ => expression.as_constant(),
    }
}
