//! Concrete runs: the witness, the outputs for an input, and the check for determinism.

use heaplight_equiv::model::Version;
use heaplight_equiv::search::{Claim, Determinism, End, Outcome, Runs, Witness};
use heaplight_equiv::{Case, Set};
use heaplight_schedules::Ending;
use heaplight_source::Sources;
use serde::Serialize;
use ts_rs::TS;

use super::values::{Binding, editable, parse_input, show_input, show_outcome};
use super::words::{entry_name, for_input, show_gap, version_name, witness_input};
use crate::c_checks::deed_at;
use crate::lanes::{Lanes, ScheduleView};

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
    /// The start of a sentence, which the output completes.
    pub ending: String,
    pub output: Vec<Binding>,
    pub schedule: ScheduleView,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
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

pub fn lanes(case: &Case) -> Lanes<'_> {
    Lanes { program: case.search.bench.program(), log: &case.log, first: entry_name(case) }
}

pub fn witness_view(case: &Case, witness: &Witness, first_step: u32) -> WitnessView {
    let others: Vec<_> = witness.runs[witness.version.other()].possible.iter().collect();
    let output = match &witness.claim {
        Claim::Outcome(outcome) if outcome.end != End::Never => show_outcome(outcome, &others),
        _ => Vec::new(),
    };
    let ending = match (&witness.claim, witness.way.ending) {
        (Claim::Undefined, _) => "From here on, its behaviour is undefined.",
        (_, Ending::Deadlock) => "Now every thread waits for another.",
        (_, Ending::Endless { .. }) => "It goes on like this, and never returns.",
        _ if output.is_empty() => "It ends.",
        _ => "It ends with",
    };
    WitnessView {
        version: version_name(witness.version).into(),
        is_candidate: witness.doubt.is_some(),
        input: witness_input(case, witness),
        ending: ending.into(),
        output,
        schedule: lanes(case).view(first_step),
    }
}

/// `fields` holds a text for each field of the overview's input.
pub fn outputs(case: &mut Case, fields: &[String], sources: &Sources) -> OutputsView {
    let runs = match parse_input(&case.search.bench, fields) {
        Ok(input) => case.search.run_both(&input),
        Err(message) => return OutputsView { rows: Vec::new(), notes: vec![message] },
    };
    let all: Set<_> = runs.iter().flat_map(|runs| runs.outcomes.keys()).collect();
    let mut all: Vec<_> = all.into_iter().collect();
    let is_common = |outcome: &Outcome| runs.iter().all(|it| it.outcomes.contains_key(outcome));
    all.sort_by_key(|&outcome| (is_common(outcome), outcome));
    let notes = Version::BOTH.map(|version| note(case, version, &runs[version], sources));
    let mut notes: Vec<_> = notes.into_iter().flatten().collect();
    if all.len() > MOST_ROWS {
        notes.push(format!("Only {MOST_ROWS} of {} outputs are shown.", all.len()));
        all.truncate(MOST_ROWS);
    }
    let row = |outcome: &&Outcome| OutputRow {
        values: show_outcome(outcome, &all),
        old: runs.old.outcomes.contains_key(*outcome),
        new: runs.new.outcomes.contains_key(*outcome),
    };
    OutputsView { rows: all.iter().map(row).collect(), notes }
}

fn note(case: &Case, version: Version, runs: &Runs, sources: &Sources) -> Option<String> {
    let version = version_name(version);
    Some(match (runs.fault.as_ref().map(|way| way.ending), runs.gap) {
        (Some(Ending::Error(edge) | Ending::Undefined(edge)), _) => {
            let edge = &case.search.bench.program()[edge];
            let line = sources.position(edge.span.start).line;
            format!("The {version} version is undefined: it can {} in line {line}.", deed_at(edge))
        }
        (_, Some(gap)) => {
            format!("The {version} version may have more outputs: a run {}.", show_gap(case, gap))
        }
        _ if !runs.is_exact => format!(
            "The {version} version may have more outputs: it chooses among more values than are tried."
        ),
        _ if runs.outcomes.is_empty() => format!("The {version} version never ends."),
        _ if runs.has_deadlock => format!("The {version} version can deadlock."),
        _ => return None,
    })
}

/// Can one input give two outputs?
pub fn determinism(case: &mut Case, version: Version) -> DeterminismView {
    let name = version_name(version);
    let prepared = &case.pairs.prepared;
    let chooses =
        prepared.has_threads || prepared.footprints[prepared.roots[version].index()].chooses;
    let message = match case.search.determinism(version) {
        Determinism::Refuted(input, count) => {
            let (bench, reads_text) = (&case.search.bench, case.search.reads_text());
            let sentence =
                format!("the {name} version has {count} outputs, so it is not deterministic.");
            let shown = show_input(bench, &input, reads_text.then_some(input.text.len()));
            let message = for_input(&input, &shown, &sentence);
            return DeterminismView { message, input: Some(editable(bench, &input, reads_text)) };
        }
        _ if !chooses => {
            format!("The {name} version is deterministic: it has no threads and makes no choices.")
        }
        Determinism::Enumerated => {
            format!(
                "The {name} version is deterministic: it has no inputs, and all its runs give one output."
            )
        }
        Determinism::Untested(count) => {
            format!(
                "None of {count} inputs gave the {name} version two outputs. That is no proof for the others."
            )
        }
    };
    DeterminismView { message, input: None }
}
