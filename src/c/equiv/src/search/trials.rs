//! Tries input after input within a budget, and keeps what they show.

use std::collections::VecDeque;

use heaplight_c::VariableId;
use heaplight_schedules::Log;

use super::bench::{Bench, Gap, Runs};
use super::inputs::{Form, Input, Value};
use super::outputs::Outcome;
use super::sampler::Sampler;
use super::witness::{Witness, tell_apart};
use crate::Set;
use crate::budgets::{BUDGETS, SearchBudget};
use crate::model::{Both, Global, Model, Version};

/// The steps after which a slice of the search ends.
const SLICE: u64 = 200_000;

pub struct Search {
    pub bench: Bench,
    sampler: Sampler,
    /// The parameters of the whole old program.
    parameters: Vec<VariableId>,
    tried: Set<Input>,
    /// Inputs whose runs were cut, to be tried again with more steps.
    cut: VecDeque<Input>,
    /// On some input that was tried, the question asks something.
    has_common_input: bool,
    pub witness: Option<Box<Witness>>,
    /// The only input was followed to the end in both versions, with the same outcomes.
    pub is_exhausted: bool,
    /// An input on which only the given version can deadlock.
    pub deadlock: Option<(Version, Input)>,
    /// Why some run could not be followed, other than for its length.
    pub gap: Option<Gap>,
    pub states: u32,
}

pub enum Determinism {
    /// The input has so many outcomes.
    Refuted(Input, usize),
    /// There is only one input, and all its runs have one outcome.
    Enumerated,
    /// So many inputs have one outcome each.
    Untested(usize),
}

impl Search {
    pub(crate) fn new(model: &Model) -> Search {
        Search {
            bench: Bench::new(model),
            sampler: Sampler::new(model),
            parameters: model.program[model.roots.old].parameters.clone(),
            tried: Set::default(),
            cut: VecDeque::new(),
            has_common_input: false,
            witness: None,
            is_exhausted: false,
            deadlock: None,
            gap: None,
            states: 0,
        }
    }

    pub fn inputs_tried(&self) -> usize {
        self.tried.len()
    }

    pub fn reads_text(&self) -> bool {
        self.sampler.reads_text
    }

    pub fn first_input(&self) -> Input {
        self.sampler.first(&self.bench.fields)
    }

    pub(crate) fn has_difference(&self) -> bool {
        self.witness.as_ref().is_some_and(|witness| witness.doubt.is_none())
    }

    pub(crate) fn replay_witness(&mut self) -> Log {
        let Some(witness) = &self.witness else { return Log::default() };
        self.bench.replay(witness.version, &witness.input, &witness.way)
    }

    /// The deep search takes turns between large inputs and those that were cut.
    pub(crate) fn queue_large_inputs(&mut self) {
        let mut cut = std::mem::take(&mut self.cut);
        let mut queue = Set::default();
        for large in self.sampler.large(&self.bench.fields) {
            queue.extend([large].into_iter().chain(cut.pop_front()));
        }
        self.cut = queue.into_iter().chain(cut).collect();
    }

    /// Spends a slice of the budget, and tells whether some is left.
    pub(crate) fn advance(&mut self, budget: &mut SearchBudget) -> bool {
        let is_deep = budget.steps_each == BUDGETS.deep_search.steps_each;
        let until = budget.steps.saturating_sub(SLICE);
        while budget.steps > until
            && budget.inputs > 0
            && !self.has_difference()
            && !self.is_exhausted
        {
            budget.inputs -= 1;
            let next = if is_deep { self.cut.pop_front() } else { self.fresh_input() };
            if let Some(input) = next {
                budget.steps =
                    budget.steps.saturating_sub(self.try_input(input, budget.steps_each));
            }
        }
        budget.steps > 0 && budget.inputs > 0
    }

    fn fresh_input(&mut self) -> Option<Input> {
        Some(self.sampler.next(&self.bench.fields)).filter(|input| !self.tried.contains(input))
    }

    /// Whether some input is one that the question asks about. A run that cannot be followed to its
    /// end, and is defined so far, counts as one.
    pub(crate) fn find_common_input(&mut self) -> bool {
        for _ in 0..BUDGETS.quick_search.inputs {
            if self.has_common_input {
                break;
            }
            if let Some(input) = self.fresh_input() {
                self.try_input(input, BUDGETS.quick_search.steps_each);
            }
            // A program without inputs gets the time to show how its one run ends.
            if self.sampler.is_single(&self.bench.fields)
                && !self.bench.has_threads
                && let Some(input) = self.cut.pop_front()
            {
                self.has_common_input = false;
                self.try_input(input, BUDGETS.deep_search.steps_each);
            }
        }
        self.has_common_input
    }

    /// Tries the numbers that Z3 has found for parameters and globals.
    pub(crate) fn try_numbers(&mut self, numbers: &[(VariableId, Option<u64>)]) {
        let mut input = self.first_input();
        for (index, (field, value)) in self.bench.fields.iter().zip(&mut input.values).enumerate() {
            let is_own = |(variable, _): &&(VariableId, _)| {
                self.parameters.get(index) == Some(variable)
                    || field.global == Some(Global::Variable(*variable))
            };
            match (&field.form, numbers.iter().find(is_own)) {
                (Form::Number, Some(&(_, Some(number)))) => *value = Value::Cells(vec![number]),
                (Form::Pointer { .. }, Some((_, Some(0)))) if field.is_used => *value = Value::Null,
                _ => {}
            }
        }
        self.try_input(input, BUDGETS.deep_search.steps_each);
    }

    /// For an input that the user has typed.
    pub fn run_both(&mut self, input: &Input) -> Both<Runs> {
        Both::from_fn(|version| self.bench.run(version, input, BUDGETS.deep_search.steps_each))
    }

    /// Gives the steps that it took.
    fn try_input(&mut self, input: Input, steps: u64) -> u64 {
        let runs = Both::from_fn(|version| self.bench.run(version, &input, steps));
        let (old, new) = (&runs.old, &runs.new);
        let work = old.work + new.work;
        self.states += old.states + new.states;
        self.gap = self.gap.or(runs.iter().filter_map(|it| it.gap).find(|&it| it != Gap::TooLong));
        let was_cut = runs.iter().any(|it| it.gap == Some(Gap::TooLong));
        if self.tried.insert(input.clone()) && was_cut && steps < BUDGETS.deep_search.steps_each {
            self.cut.push_back(input.clone());
        }
        let may_end = |runs: &Runs| !runs.possible.is_empty() || runs.gap.is_some();
        let is_undefined = old.fault.is_some() || old.may_fault && old.is_exact;
        self.has_common_input |=
            !is_undefined && may_end(old) && may_end(new) && input.earlier_calls == 0;
        let is_whole = runs.iter().all(|it| it.gap.is_none() && it.is_exact && !it.may_fault);
        if let (true, Some(version)) = (is_whole, runs.each_ref().map(|it| it.has_deadlock).only())
        {
            self.deadlock.get_or_insert((version, input.clone()));
        }
        match tell_apart(&self.bench, &input, runs) {
            Ok(witness) if witness.doubt.is_none() || self.witness.is_none() => {
                self.witness = Some(witness)
            }
            Ok(_) => {}
            Err(runs) => {
                self.witness.take_if(|candidate| candidate.input == input);
                let is_known = runs.iter().flat_map(|it| &it.possible).all(Outcome::is_known);
                self.is_exhausted =
                    is_whole && is_known && self.sampler.is_single(&self.bench.fields);
            }
        }
        work
    }

    /// Can one input give two outcomes?
    pub fn determinism(&mut self, version: Version) -> Determinism {
        let mut sampler = self.sampler.restarted();
        let is_single = sampler.is_single(&self.bench.fields);
        let (mut tried, mut steps) = (Set::default(), BUDGETS.deep_search.steps_each);
        for _ in 0..BUDGETS.quick_search.inputs {
            let input = sampler.next(&self.bench.fields);
            if steps == 0 || !tried.insert(input.clone()) {
                continue;
            }
            let allowed =
                if is_single { steps } else { steps.min(10 * BUDGETS.quick_search.steps_each) };
            let runs = self.bench.run(version, &input, allowed);
            let outcomes = || runs.outcomes.keys();
            if outcomes().any(|first| outcomes().any(|other| !other.may_equal(first))) {
                return Determinism::Refuted(input, runs.outcomes.len());
            }
            if is_single
                && runs.gap.is_none()
                && runs.is_exact
                && runs.possible.iter().all(Outcome::is_known)
            {
                return Determinism::Enumerated;
            }
            steps = steps.saturating_sub(runs.work);
        }
        Determinism::Untested(tried.len())
    }
}
