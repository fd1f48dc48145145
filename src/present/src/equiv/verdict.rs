//! The verdict of a comparison, with its reason.

use heaplight_equiv::model::{EntryError, Mismatch};
use heaplight_equiv::proof::Failure;
use heaplight_equiv::{Case, Comparison, Difference, Doubt, Finding, Rejection};
use heaplight_schedules::Ending;
use heaplight_source::{Diagnostic, Refusal, Sources, Span};
use heaplight_trace::{Outcome, Statistics, Verdict};

use super::values::show_input;
use super::words::{describe, entry_name, for_input, show_gap, show_obstacle, version_name};

pub fn refusal(rejection: Rejection) -> Refusal {
    let message = match rejection {
        Rejection::Program(refusal) => return refusal,
        Rejection::Entry(EntryError::Missing(version, name)) => {
            format!("The {} version does not define the entry `{name}`.", version_name(version))
        }
        Rejection::Entry(EntryError::NoneInCommon) => {
            "The two versions have no common function that could be the entry.".into()
        }
        Rejection::Entry(EntryError::Ambiguous(first, second)) => format!(
            "More than one function could be the entry, such as `{first}` and `{second}`. Name the entry."
        ),
    };
    Refusal::Invalid(vec![Diagnostic::error("entry.missing", Span::default(), message)])
}

pub fn outcome(comparison: &Comparison, sources: &Sources) -> Outcome {
    let queries = comparison.cases.iter().map(Case::questions).sum();
    let states = comparison.cases.iter().map(|case| case.search.states).sum();
    let mut outcome = Outcome {
        verdict: Verdict::Unknown,
        reason: None,
        diagnostics: Vec::new(),
        members: Vec::new(),
        statistics: Statistics { queries, z3_queries: queries, states, ..Statistics::default() },
    };
    if !comparison.is_finished {
        return outcome;
    }
    let case = comparison.decisive().map(|case| &comparison.cases[case]);
    let place = |case: &Case, sentence: String| match comparison.cases.len() {
        1 => sentence,
        _ => format!("In `{}`: {sentence}", entry_name(case)),
    };
    match (
        case.and_then(|case| Some((case, case.finding.as_ref()?))),
        comparison.mismatches.first(),
    ) {
        (Some((case, Finding::Different(difference))), _) => {
            let (span, message) = show_difference(case, difference, sources);
            outcome.verdict = Verdict::Failed;
            outcome.diagnostics.push(Diagnostic::error(
                "equiv.different",
                span,
                place(case, message),
            ));
        }
        (_, Some((name, mismatch))) => {
            let (span, message) = show_mismatch(name, mismatch);
            outcome.diagnostics.push(Diagnostic::warning("equiv.unmapped", span, &message));
            outcome.reason = Some(message);
        }
        (Some((case, Finding::Unknown(doubt))), _) => {
            let reason = place(case, show_doubt(case, doubt, sources));
            if let Doubt::LoneOutput(global) = doubt {
                let span = global.span(&case.model.program);
                outcome.diagnostics.push(Diagnostic::warning("equiv.unmapped", span, &reason));
            }
            outcome.reason = Some(reason);
        }
        _ => outcome.verdict = Verdict::Verified,
    }
    outcome.diagnostics.extend(warnings(comparison));
    outcome
}

fn warnings(comparison: &Comparison) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (name, span) in &comparison.removed {
        let message =
            format!("The new version no longer exports `{name}`, so other files cannot call it.");
        warnings.push(Diagnostic::warning("equiv.removed", *span, message));
    }
    for case in comparison.cases.iter().filter(|case| case.model.is_partial) {
        if let Some((version, input)) = &case.search.deadlock {
            let sentence = format!("only the {} version can deadlock.", version_name(*version));
            let message = for_input(input, &show_input(&case.search.bench, input, None), &sentence);
            warnings.push(Diagnostic::warning("equiv.deadlock", place_of_change(case), message));
        }
    }
    warnings
}

/// The first change in a function that is not proved.
fn place_of_change(case: &Case) -> Span {
    let open = case.pairs.all.iter().filter(|state| !case.pairs.is_proved(state.pair.old));
    open.filter_map(|state| state.change).next().unwrap_or_default()
}

fn show_difference(case: &Case, difference: &Difference, sources: &Sources) -> (Span, String) {
    match (difference, &case.search.witness) {
        (Difference::InitialValue { global, name, scalar, values }, _) => {
            let values = values.map(|value| scalar.number(value));
            let message = format!(
                "`{name}` outlives a call, and starts at {} in the old version but at {} in the new one.",
                values.old, values.new
            );
            (global.span(&case.model.program), message)
        }
        (Difference::Run, witness) => {
            let witness = witness.as_ref().expect("the search has found it");
            let program = case.search.bench.program();
            let span = match witness.way.ending {
                Ending::Error(edge) | Ending::Undefined(edge) => program[edge].span,
                Ending::Endless { at, .. } => program[at].span,
                _ => place_of_change(case),
            };
            (span, describe(case, witness, sources))
        }
    }
}

fn show_mismatch(entry: &str, mismatch: &Mismatch) -> (Span, String) {
    match mismatch {
        Mismatch::Prototype(span) => (
            *span,
            format!(
                "The two versions of `{entry}` differ in their parameters or result, so they have no \
                 common inputs and outputs. If it is only a helper, make it `static`, or name the entry."
            ),
        ),
        Mismatch::Layout { name, member, span } => (
            *span,
            format!(
                "The two versions lay `{name}` out differently, so its `{}` cannot be compared.",
                member.trim_start_matches('.')
            ),
        ),
        Mismatch::TooLarge(span) => (*span, "The two versions have too much static memory.".into()),
    }
}

fn show_doubt(case: &Case, doubt: &Doubt, sources: &Sources) -> String {
    let program = &case.model.program;
    match (doubt, &case.search.witness) {
        (Doubt::Vacuous, _) if case.model.is_partial => {
            "No input was found on which the old version is \
            defined and both versions end, so a proof would say nothing."
                .into()
        }
        (Doubt::Vacuous, _) => {
            "No input was found on which the old version is defined, so a proof would \
            say nothing. Check the old version alone first."
                .into()
        }
        (Doubt::LoneOutput(global), _) => format!(
            "The global `{}` is an output of only one version, or its type has changed. Make it \
             `static` if it is no output.",
            global.name(program)
        ),
        (Doubt::InitialValue(global), _) => {
            format!(
                "`{}` could not be shown to start with the same value in both versions.",
                global.name(program)
            )
        }
        (Doubt::HandedOut(function), _) => format!(
            "The caller may get a pointer to `{}`, whose two versions are not proved equivalent.",
            program[*function].name
        ),
        (Doubt::NoRule, Some(witness)) => describe(case, witness, sources),
        (Doubt::NoRule, None) => why_no_rule(case, sources),
    }
}

fn why_no_rule(case: &Case, sources: &Sources) -> String {
    let prepared = &case.pairs.prepared;
    let mut sentences = Vec::new();
    let mut failures =
        case.pairs.all.iter().filter_map(|it| Some((it.pair, it.result.as_ref()?.as_ref().err()?)));
    if let Some((pair, failure)) = failures.next() {
        sentences.push(match pair == prepared.roots {
            true => "No rule proves the whole program.".into(),
            false => format!("No rule proves `{}`.", prepared.program[pair.old].name),
        });
        if let Failure::Undecided(obstacle) = failure {
            sentences.push(show_obstacle(case, obstacle, sources));
        }
    }
    sentences.push(match case.search.inputs_tried() {
        1 => "The search found no difference on 1 input, which proves nothing.".into(),
        count => format!("The search found no difference on {count} inputs, which proves nothing."),
    });
    sentences.extend(
        case.search.gap.map(|it| format!("It cannot follow a run that {}.", show_gap(case, it))),
    );
    sentences.join(" ")
}
