//! Concrete runs: the witness, the outputs for an input, and the check for determinism.

use heaplight_c::*;
use heaplight_source::Span;
use serde::Serialize;
use ts_rs::TS;

use super::{Binding, VERSIONS, bindings};
use crate::Comparison;
use crate::model::Both;
use crate::search::{Event, Exploration, Input, Inputs, LONGEST_LOG, Machine, Output, Witness};
use crate::searching::{DEEP, QUICK};

const MOST_ROWS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivWitness")]
pub struct WitnessView {
    /// "old" or "new": the version that runs.
    pub version: String,
    /// A bound cut the search of the other version.
    pub is_candidate: bool,
    pub input: Vec<Binding>,
    pub output: Vec<Binding>,
    pub lanes: Vec<String>,
    pub events: Vec<LaneEvent>,
    /// The run goes on after the last event.
    pub is_cut: bool,
    /// The step of the first event.
    pub first_step: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivLaneEvent")]
pub struct LaneEvent {
    pub lane: u32,
    pub text: String,
    pub span: Span,
    /// The globals that change, after the event.
    pub globals: Vec<Binding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivOutputs")]
pub struct OutputsView {
    pub rows: Vec<OutputRow>,
    /// Whole sentences: what is wrong with the input, or why a set may be incomplete.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivOutputRow")]
pub struct OutputRow {
    pub values: Vec<Binding>,
    pub old: bool,
    pub new: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivDeterminism")]
pub struct DeterminismView {
    pub message: String,
    /// An input with more than one output.
    pub input: Option<Vec<Binding>>,
}

impl Comparison {
    pub(super) fn witness_view(&self, witness: &Witness) -> WitnessView {
        let machine = &self.search.machine;
        let others: Vec<_> = witness.explorations[1 - witness.side].outputs.keys().collect();
        let changing = machine.changing_globals();
        let events = self.events.iter().map(|event| {
            let globals = changing.iter().map(|&(variable, slot)| {
                let Variable { name, scalar, .. } = &machine.program[variable];
                Binding {
                    name: name.to_string(),
                    value: Machine::show_word(event.globals[slot], *scalar),
                }
            });
            LaneEvent {
                lane: event.thread as u32,
                text: self.event_text(event),
                span: event.span,
                globals: globals.collect(),
            }
        });
        WitnessView {
            version: VERSIONS[witness.side].into(),
            is_candidate: witness.doubt.is_some(),
            input: bindings(machine.show_used_input(&witness.input)),
            output: bindings(machine.show_output(&witness.output, &others)),
            lanes: self.lane_names(&self.events),
            events: events.collect(),
            is_cut: self.events.len() == LONGEST_LOG,
            first_step: self.pairs.all.len() as u32 + 1,
        }
    }

    /// A thread is named after its function, with a number if there are several.
    pub(super) fn lane_names(&self, events: &[Event]) -> Vec<String> {
        let program = &self.search.machine.program;
        let started =
            events.iter().map(|event| &program[event.edge].action).filter_map(Action::callee);
        let names: Vec<_> = [self.entries[0]]
            .into_iter()
            .chain(started)
            .map(|function| &program[function].name)
            .collect();
        let numbered = names.iter().enumerate().map(|(index, name)| {
            match names.iter().filter(|other| *other == name).count() {
                1 => name.to_string(),
                _ => format!(
                    "{name} {}",
                    names[..=index].iter().filter(|other| *other == name).count()
                ),
            }
        });
        numbered.collect()
    }

    pub(super) fn event_text(&self, event: &Event) -> String {
        let program = &self.search.machine.program;
        let value =
            event.value.map_or(String::new(), |(word, scalar)| Machine::show_word(word, scalar));
        let is_read = |source: &Expression| {
            source.reads_memory()
                || matches!(source.kind, ExpressionKind::Variable(variable) if program[variable].owner.is_none())
        };
        match &program[event.edge].action {
            Action::Assign { target, value: source }
                if self.search.machine.has_threads
                    && program[*target].owner.is_some()
                    && is_read(source) =>
            {
                format!("read {} → {value}", program.show_expression(source))
            }
            Action::Assign { target, .. } | Action::Input { target, .. }
                if !program[*target].is_temporary =>
            {
                format!("{} = {value}", program[*target].name)
            }
            Action::Input { source: InputSource::Nondet(name), .. } => {
                format!("{}() → {value}", name.trim_start_matches("__VERIFIER_"))
            }
            Action::Store { address, value: stored } => {
                format!("{} = {value}", program.show_place(address, stored.scalar))
            }
            Action::Thread(ThreadAction::Spawn { function, .. }) => {
                format!("spawn {}", program[*function].name)
            }
            other => program.show_action(other),
        }
    }

    /// `fields` holds a text for each field of [`super::Overview::input`].
    pub fn outputs(&self, fields: &[String]) -> OutputsView {
        let machine = &self.search.machine;
        let found = match machine.parse_input(fields) {
            Ok(input) => machine.explore_both(&input, DEEP.fuel_each),
            Err(message) => return OutputsView { rows: Vec::new(), notes: vec![message] },
        };
        let mut all: Vec<_> = found
            .iter()
            .flat_map(|side| side.outputs.keys())
            .collect::<crate::Set<_>>()
            .into_iter()
            .collect();
        let is_common =
            |output: &Output| found.iter().all(|side| side.outputs.contains_key(output));
        all.sort_by_key(|&output| (is_common(output), output));
        let mut notes = notes(&found);
        if all.len() > MOST_ROWS {
            notes.push(format!("Only {MOST_ROWS} of {} outputs are shown.", all.len()));
            all.truncate(MOST_ROWS);
        }
        let row = |output: &&Output| OutputRow {
            values: bindings(machine.show_output(output, &all)),
            old: found[0].outputs.contains_key(*output),
            new: found[1].outputs.contains_key(*output),
        };
        OutputsView { rows: all.iter().map(row).collect(), notes }
    }

    /// Can one input give two outputs? `side` is 0 for the old version and 1 for the new one.
    pub fn determinism(&self, side: usize) -> DeterminismView {
        let (machine, side) = (&self.search.machine, side.min(1));
        let (mut inputs, version) = (Inputs::new(machine), VERSIONS[side]);
        let (mut tried, mut fuel, mut is_whole) =
            (crate::Set::<Input>::default(), DEEP.fuel_each, true);
        for _ in 0..QUICK.inputs {
            let input = inputs.next();
            if fuel == 0 || !tried.insert(input.clone()) {
                continue;
            }
            let found = machine.explore(
                side,
                &input,
                if inputs.is_single() { fuel } else { fuel.min(10 * QUICK.fuel_each) },
            );
            if found
                .outputs
                .first()
                .is_some_and(|(first, _)| found.outputs.keys().any(|other| !other.may_equal(first)))
            {
                let message = self.for_input(
                    &input,
                    &format!(
                        "the {version} version has {} outputs, so it is not deterministic.",
                        found.outputs.len()
                    ),
                );
                return DeterminismView {
                    message,
                    input: Some(bindings(machine.show_input(&input))),
                };
            }
            fuel = fuel.saturating_sub(found.fuel_used);
            is_whole &= found.gap.is_none() && found.outputs.keys().all(Output::is_known);
        }
        let prepared = &self.pairs.prepared;
        let message = if !prepared.has_threads
            && !prepared.footprints[prepared.roots[side].index()].chooses
        {
            format!(
                "The {version} version is deterministic: it has no threads and makes no choices."
            )
        } else if is_whole && inputs.is_single() {
            format!(
                "The {version} version is deterministic: it has no inputs, and all its runs give one output."
            )
        } else {
            format!(
                "None of {} inputs gave the {version} version two outputs. That is no proof for the others.",
                tried.len()
            )
        };
        DeterminismView { message, input: None }
    }
}

fn notes(found: &Both<Exploration>) -> Vec<String> {
    let note = |(found, version): (&Exploration, &str)| match &found.gap {
        Some(gap) => Some(format!("The {version} version may have more outputs: a run {gap}.")),
        None if found.outputs.is_empty() => Some(format!("The {version} version never ends.")),
        None => found.has_deadlock.then(|| format!("The {version} version can also deadlock.")),
    };
    found.iter().zip(VERSIONS).filter_map(note).collect()
}
