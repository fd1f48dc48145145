//! What the page shows of a comparison.

mod listing;
mod pair;
mod runs;
mod words;

use heaplight_logic::{Term, Terms};
use heaplight_source::Span;
use serde::Serialize;
use ts_rs::TS;

use crate::prove::Failure;
use crate::{Comparison, Rule, StepContent};
pub use listing::ListingLine;
pub use pair::{PairView, StreamEvent, StreamsView};
pub use runs::{DeterminismView, LaneEvent, OutputRow, OutputsView, WitnessView};

pub(crate) const VERSIONS: [&str; 2] = ["old", "new"];

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivOverview")]
pub struct Overview {
    pub entry: String,
    pub has_threads: bool,
    pub functions: Vec<MappedFunction>,
    pub shared: Vec<String>,
    pub witness: Option<WitnessView>,
    /// An input to start from, with a text for each of its fields.
    pub input: Vec<Binding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivFunction")]
pub struct MappedFunction {
    pub name: String,
    pub is_thread: bool,
    pub result: PairResult,
    /// The result in a word or two.
    pub label: String,
    pub rule: Option<Rule>,
    /// The step that shows the pair.
    pub step: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivPairResult")]
pub enum PairResult {
    Waiting,
    Proved,
    /// No rule applies, which does not make the programs different.
    Open,
    /// The other version has no function of this name and prototype.
    Unmapped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "EquivBinding")]
pub struct Binding {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivStep")]
pub struct StepView {
    pub title: String,
    pub narration: String,
    /// The code that the step is about, in either version.
    pub spans: Vec<Span>,
    pub pair: Option<PairView>,
    /// How many of the witness's events have happened.
    pub events: Option<u32>,
}

fn bindings(pairs: Vec<(String, String)>) -> Vec<Binding> {
    pairs.into_iter().map(|(name, value)| Binding { name, value }).collect()
}

pub(crate) fn bits_of(terms: &Terms, literal: Option<Term>) -> Option<u64> {
    match literal? {
        Term::TRUE => Some(1),
        Term::FALSE => Some(0),
        number => terms.as_bits(number).map(|bits| bits as u64),
    }
}

impl Comparison {
    pub fn overview(&self) -> Overview {
        let (prepared, program) = (&self.pairs.prepared, &self.pairs.prepared.program);
        let spawns = program
            .edges
            .iter()
            .filter(|edge| matches!(edge.action, heaplight_c::Action::Thread(_)));
        let threads: crate::Set<_> = spawns.filter_map(|edge| edge.action.callee()).collect();
        let mapped = self.pairs.all.iter().enumerate().map(|(index, state)| {
            let (result, rule, label) = match &state.result {
                None => (PairResult::Waiting, None, "waiting"),
                Some(Err(_)) if self.is_enumerated(index) => (PairResult::Proved, None, "all runs"),
                Some(Ok(proof)) => {
                    (PairResult::Proved, Some(proof.rule), words::rule_name(proof.rule))
                }
                Some(Err(Failure::Premise(_))) => (PairResult::Open, None, "premise fails"),
                Some(Err(_)) => (PairResult::Open, None, "not proved"),
            };
            // The mapping is step 0, and the pairs follow in their order.
            let step = state
                .result
                .as_ref()
                .map(|_| index as u32 + 1)
                .filter(|&step| self.trace().get(step).is_some());
            MappedFunction {
                name: self.pair_name(index),
                is_thread: threads.contains(&state.pair[0]),
                result,
                label: label.into(),
                rule,
                step,
            }
        });
        let lone = prepared.functions.iter().flatten().filter(|function| {
            prepared.twins[function.index()].is_none() && !prepared.starts.contains(function)
        });
        let lone = lone.map(|&function| MappedFunction {
            name: program[function].name.to_string(),
            is_thread: threads.contains(&function),
            result: PairResult::Unmapped,
            label: format!("only {}", VERSIONS[prepared.side_of(function)]),
            rule: None,
            step: None,
        });
        let shared = program.variable_ids().filter(|&variable| {
            prepared.is_shared(variable) && !program[variable].name.starts_with('‹')
        });
        let witness = self.search.witness.as_ref().filter(|_| self.is_finished());
        let input = witness.map_or_else(
            || self.search.inputs.with_parameters(&[]),
            |witness| witness.input.clone(),
        );
        Overview {
            entry: program[self.entries[0]].name.to_string(),
            has_threads: prepared.has_threads,
            functions: lone.chain(mapped).collect(),
            shared: shared.map(|variable| program[variable].name.to_string()).collect(),
            witness: witness.map(|witness| self.witness_view(witness)),
            input: bindings(self.search.machine.show_input(&input)),
        }
    }

    /// The pair is the whole program, and following all its runs has settled it.
    fn is_enumerated(&self, index: usize) -> bool {
        self.search.is_exhausted && index + 1 == self.pairs.all.len()
    }

    fn pair_name(&self, index: usize) -> String {
        let pair = self.pairs.all[index].pair;
        if pair == self.pairs.prepared.roots {
            "whole program".into()
        } else {
            self.pairs.prepared.program[pair[0]].name.to_string()
        }
    }

    /// For a pair, this asks Z3 for an example of its streams.
    pub fn step_view(
        &mut self,
        step: u32,
    ) -> Result<Option<StepView>, heaplight_solver::Interrupt> {
        let Some(&heaplight_trace::Step { content, span, .. }) = self.trace().get(step) else {
            return Ok(None);
        };
        let (title, narration) = self.narrate(content);
        let mut view = StepView { title, narration, spans: Vec::new(), pair: None, events: None };
        match content {
            StepContent::Mapping => {}
            StepContent::Pair(index) => {
                let pair = self.pair_view(index)?;
                let parting = pair.streams.iter().flat_map(|streams| {
                    streams.parting.into_iter().flat_map(|row| {
                        [streams.old.get(row as usize), streams.new.get(row as usize)]
                    })
                });
                view.spans = parting.flatten().map(|event| event.span).collect();
                view.pair = Some(pair);
            }
            StepContent::Event(index) => {
                (view.spans, view.events) = (vec![span], Some(index as u32 + 1))
            }
            StepContent::Conclusion => {
                view.events = self.search.witness.as_ref().map(|_| self.events.len() as u32)
            }
        }
        Ok(Some(view))
    }
}
