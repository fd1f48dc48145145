//! The view of each step of a comparison.

use heaplight_c::{Action, FunctionId};
use heaplight_equiv::proof::{Failure, Rule};
use heaplight_equiv::{Case, Comparison, Set, StepContent};
use heaplight_solver::Interrupt;
use heaplight_source::{Sources, Span};
use heaplight_trace::{StepId, Verdict};
use serde::Serialize;
use ts_rs::TS;

use super::pair::{PairView, is_enumerated, pair_name, pair_view};
use super::runs::{WitnessView, lanes, witness_view};
use super::values::{Binding, editable};
use super::verdict::outcome;
use super::words::*;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivOverview")]
pub struct Overview {
    /// The entry that the verdict rests on.
    pub entry: String,
    pub has_threads: bool,
    pub witness: Option<WitnessView>,
    /// An input to start from, with a text for each of its fields.
    pub input: Vec<Binding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivMapping")]
pub struct Mapping {
    pub entry: String,
    pub has_threads: bool,
    pub functions: Vec<MappedFunction>,
    pub shared: Vec<String>,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivStep")]
pub struct StepView {
    pub title: String,
    pub narration: String,
    /// The code that the step is about, in either version.
    pub spans: Vec<Span>,
    pub mapping: Option<Mapping>,
    pub pair: Option<PairView>,
    /// How many of the witness's events have happened.
    pub events: Option<u32>,
}

fn step_with(comparison: &Comparison, content: StepContent) -> Option<StepId> {
    comparison.trace.steps().iter().position(|step| step.content == content).map(|it| it as StepId)
}

pub fn overview(comparison: &Comparison) -> Option<Overview> {
    let case = &comparison.cases[comparison.decisive()?];
    let search = &case.search;
    let witness = if comparison.is_finished { search.witness.as_ref() } else { None };
    let input = witness.map_or_else(|| search.first_input(), |witness| witness.input.clone());
    let first_step = || (comparison.trace.steps().len() - 1 - case.log.events.len()) as u32;
    Some(Overview {
        entry: entry_name(case).into(),
        has_threads: case.model.has_threads,
        witness: witness.map(|witness| witness_view(case, witness, first_step())),
        input: editable(&search.bench, &input, search.reads_text()),
    })
}

pub fn mapping(comparison: &Comparison, index: usize) -> Mapping {
    let case = &comparison.cases[index];
    let (prepared, program) = (&case.pairs.prepared, &case.pairs.prepared.program);
    let spawns = program.edges.iter().filter(|edge| matches!(edge.action, Action::Thread(_)));
    let threads: Set<_> = spawns.filter_map(|edge| edge.action.callee()).collect();
    let is_lone =
        |&&it: &&FunctionId| prepared.twin(it).is_none() && !prepared.starts.contains(&it);
    let lone =
        prepared.functions.iter().flatten().filter(is_lone).map(|&function| MappedFunction {
            name: program[function].name.to_string(),
            is_thread: threads.contains(&function),
            result: PairResult::Unmapped,
            label: format!("only {}", version_name(prepared.version_of(function))),
            rule: None,
            step: None,
        });
    let mapped = case.pairs.all.iter().enumerate().map(|(pair, state)| {
        let (result, rule, label) = match &state.result {
            None => (PairResult::Waiting, None, "waiting"),
            Some(Ok(proof)) => (PairResult::Proved, Some(proof.rule), rule_name(proof.rule)),
            Some(Err(_)) if is_enumerated(case, pair) => (PairResult::Proved, None, "all runs"),
            Some(Err(Failure::Premise(_))) => (PairResult::Open, None, "premise fails"),
            Some(Err(_)) => (PairResult::Open, None, "not proved"),
        };
        MappedFunction {
            name: pair_name(case, pair),
            is_thread: threads.contains(&state.pair.old),
            result,
            label: label.into(),
            rule,
            step: step_with(comparison, StepContent::Pair { case: index, pair }),
        }
    });
    let shared = program
        .variable_ids()
        .filter(|&it| prepared.is_shared(it) && !prepared.hidden.all().contains(&it));
    Mapping {
        entry: entry_name(case).into(),
        has_threads: prepared.has_threads,
        functions: lone.chain(mapped).collect(),
        shared: shared.map(|variable| program[variable].name.to_string()).collect(),
    }
}

/// For a pair, this asks Z3 for an example of its streams.
pub fn step_view(
    comparison: &mut Comparison,
    step: StepId,
    sources: &Sources,
) -> Result<Option<StepView>, Interrupt> {
    let Some(&heaplight_trace::Step { content, span, .. }) = comparison.trace.get(step) else {
        return Ok(None);
    };
    Ok(Some(match content {
        StepContent::Mapping { case } => StepView {
            title: "Map the functions".into(),
            narration: mapping_story(&comparison.cases[case], case > 0),
            mapping: Some(mapping(comparison, case)),
            ..StepView::default()
        },
        StepContent::Pair { case, pair } => {
            let view = pair_view(&mut comparison.cases[case], pair, sources)?;
            let is_whole = pair + 1 == comparison.cases[case].pairs.all.len();
            StepView {
                title: if is_whole {
                    "Compare the whole programs".into()
                } else {
                    format!("Compare `{}`", view.name)
                },
                narration: pair_story(&comparison.cases[case], pair, sources),
                spans: view.parting_spans(),
                mapping: Some(mapping(comparison, case)),
                pair: Some(view),
                events: None,
            }
        }
        StepContent::Event { case, event } => {
            let case = &comparison.cases[case];
            let version = case.search.witness.as_ref().map_or("", |it| version_name(it.version));
            StepView {
                title: format!("Run the {version} version"),
                narration: lanes(case).narration(event),
                spans: vec![span],
                events: Some(event as u32 + 1),
                ..StepView::default()
            }
        }
        StepContent::Conclusion => {
            let (title, narration) = conclusion(comparison, sources);
            let decisive = comparison.decisive();
            let case =
                decisive.map(|it| &comparison.cases[it]).filter(|it| it.search.witness.is_some());
            StepView {
                title: title.into(),
                narration,
                mapping: decisive.map(|case| mapping(comparison, case)),
                events: case.map(|case| case.log.events.len() as u32),
                ..StepView::default()
            }
        }
    }))
}

fn mapping_story(case: &Case, is_further: bool) -> String {
    let pairs = &case.pairs.all[..case.pairs.all.len() - 1];
    let why = format!(
        "`{}` is exported, so other files may call it with any arguments. ",
        entry_name(case)
    );
    format!(
        "{}Functions of one name and prototype form a pair, and so do globals of one name. Pairs with \
         changed code: {} of {}. They are checked one at a time, callees first.",
        if is_further { &why } else { "" },
        pairs.iter().filter(|state| state.change.is_some()).count(),
        pairs.len()
    )
}

fn pair_story(case: &Case, pair: usize, sources: &Sources) -> String {
    match &case.pairs.all[pair].result {
        Some(Ok(proof)) => rule_story(proof.rule),
        _ if is_enumerated(case, pair) => ENUMERATED,
        Some(Err(Failure::Undecided(obstacle))) => return show_obstacle(case, obstacle, sources),
        _ if case.model.has_threads => {
            "The streams can part, so neither rule applies to this pair. That alone does not make \
             the programs different: it may be that no output shows it."
        }
        _ => {
            "No rule shows that these two always agree. That alone does not make the programs \
             different: they may never be called in the way that tells them apart."
        }
    }
    .into()
}

fn conclusion(comparison: &Comparison, sources: &Sources) -> (&'static str, String) {
    let mut outcome = outcome(comparison, sources);
    let story = match (outcome.verdict, comparison.cases.first()) {
        (Verdict::Failed, _) => {
            return ("The versions differ", outcome.diagnostics.remove(0).message);
        }
        (Verdict::Verified, Some(case)) if !case.pairs.is_proved(case.model.roots.old) => {
            ENUMERATED
        }
        (Verdict::Verified, Some(case)) if case.model.has_threads => {
            "Each thread can be replaced by its twin in any schedule, so both versions have the \
             same outputs for every input."
        }
        (Verdict::Verified, Some(case)) if case.model.is_partial => {
            "On every input on which both versions end, their outputs agree. That is for a first \
             call, with the globals at their initial values."
        }
        (Verdict::Verified, _) => {
            "On every input on which the old version is defined, the new one is defined too, ends \
             exactly if the old one does, and has the same outputs."
        }
        _ => return ("No verdict", outcome.reason.unwrap_or_default()),
    };
    ("The versions are equivalent", story.into())
}
