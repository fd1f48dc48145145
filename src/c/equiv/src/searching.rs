//! The search's budgets, and what it has found so far.

use std::collections::VecDeque;

use crate::search::{Input, Inputs, Machine, Witness};

pub struct Search {
    pub machine: Machine,
    pub inputs: Inputs,
    tried: crate::Set<Input>,
    /// Inputs whose runs were cut, to be tried again with more fuel.
    cut: VecDeque<Input>,
    pub witness: Option<Box<Witness>>,
    /// The only input was followed to the end on both sides, with the same outputs.
    pub is_exhausted: bool,
    /// An input on which only one version, the given one, can deadlock.
    pub deadlock: Option<(usize, Input)>,
    pub states: u32,
    /// Why some run could not be followed, other than for its length.
    pub gap: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Budget {
    pub inputs: usize,
    /// In steps, for all inputs together and for one version on one input.
    pub fuel: u64,
    pub fuel_each: u64,
}

pub const QUICK: Budget = Budget { inputs: 150, fuel: 600_000, fuel_each: 10_000 };
pub const WIDE: Budget = Budget { inputs: 1_500, fuel: 3_000_000, fuel_each: 10_000 };
pub const DEEP: Budget = Budget { inputs: 30, fuel: 16_000_000, fuel_each: 2_000_000 };

/// The steps after which a slice of the run ends.
const SLICE: u64 = 200_000;

impl Search {
    pub fn new(machine: Machine) -> Search {
        let inputs = Inputs::new(&machine);
        Search {
            machine,
            inputs,
            tried: crate::Set::default(),
            cut: VecDeque::new(),
            witness: None,
            is_exhausted: false,
            deadlock: None,
            states: 0,
            gap: None,
        }
    }

    pub fn inputs_tried(&self) -> usize {
        self.tried.len()
    }

    pub fn has_proof_of_difference(&self) -> bool {
        self.witness.as_ref().is_some_and(|witness| witness.doubt.is_none())
    }

    /// The deep search takes turns between large inputs and those that were cut.
    pub fn queue_large_inputs(&mut self) {
        let mut cut = std::mem::take(&mut self.cut).into_iter();
        self.cut = self
            .inputs
            .large()
            .into_iter()
            .flat_map(|large| [Some(large), cut.next()])
            .flatten()
            .collect::<crate::Set<_>>()
            .into_iter()
            .collect();
        self.cut.extend(cut);
    }

    /// Spends a slice of the budget, and tells whether some is left.
    pub fn advance(&mut self, budget: &mut Budget) -> bool {
        let (is_deep, until) =
            (budget.fuel_each > QUICK.fuel_each, budget.fuel.saturating_sub(SLICE));
        while budget.fuel > until
            && budget.inputs > 0
            && !self.has_proof_of_difference()
            && !self.is_exhausted
        {
            budget.inputs -= 1;
            let next = if is_deep {
                self.cut.pop_front()
            } else {
                Some(self.inputs.next()).filter(|input| !self.tried.contains(input))
            };
            if let Some(input) = next {
                budget.fuel = budget.fuel.saturating_sub(self.try_input(input, budget.fuel_each));
            }
        }
        budget.fuel > 0 && budget.inputs > 0
    }

    /// Gives the fuel that it took.
    pub fn try_input(&mut self, input: Input, fuel: u64) -> u64 {
        let explorations = self.machine.explore_both(&input, fuel);
        let [old, new] = &explorations;
        let (used, is_whole) =
            (old.fuel_used + new.fuel_used + 20, old.gap.is_none() && new.gap.is_none());
        self.states += old.states + new.states;
        let gaps = [old, new].into_iter().filter(|it| !it.ran_out());
        self.gap = self.gap.take().or_else(|| gaps.filter_map(|it| it.gap.clone()).next());
        if self.tried.insert(input.clone())
            && (old.ran_out() || new.ran_out())
            && fuel < DEEP.fuel_each
        {
            self.cut.push_back(input.clone());
        }
        if is_whole && self.machine.has_threads && old.has_deadlock != new.has_deadlock {
            self.deadlock.get_or_insert((usize::from(new.has_deadlock), input.clone()));
        }
        match self.machine.tell_apart(&input, explorations) {
            Ok(witness) if witness.doubt.is_none() || self.witness.is_none() => {
                self.witness = Some(witness)
            }
            Ok(_) => {}
            Err(explorations) => {
                self.witness.take_if(|candidate| candidate.input == input);
                let is_known = explorations
                    .iter()
                    .flat_map(|found| found.outputs.keys())
                    .all(|output| output.is_known());
                self.is_exhausted = is_whole && is_known && self.inputs.is_single();
            }
        }
        used
    }
}
