//! The names of rules, and the sentences about proofs and runs.

use heaplight_equiv::Case;
use heaplight_equiv::model::Version;
use heaplight_equiv::proof::{Obstacle, Rule};
use heaplight_equiv::search::{Claim, End, Gap, Input, Outcome, Witness};
use heaplight_schedules::Ending;
use heaplight_source::Sources;

use super::values::{Binding, listed, show_input, show_outcome};
use crate::c_checks::deed_at;
use crate::lanes::show_loss;

pub const ENUMERATED: &str = "No rule applies, but the programs have no inputs, so every run of both \
     was followed. They give the same outputs.";

pub fn version_name(version: Version) -> &'static str {
    match version {
        Version::Old => "old",
        Version::New => "new",
    }
}

pub fn entry_name(case: &Case) -> &str {
    &case.model.program[case.model.entries.old].name
}

pub fn rule_name(rule: Rule) -> &'static str {
    match rule {
        Rule::Unchanged => "unchanged",
        Rule::Streams => "rule 1",
        Rule::Environments => "rule 2",
        Rule::InStep => "in step",
        Rule::Unrolled => "unrolled",
        Rule::Product => "product",
    }
}

pub fn rule_story(rule: Rule) -> &'static str {
    match rule {
        Rule::Unchanged => {
            "The code is the same, and all that it calls is proved. That takes no question to Z3."
        }
        Rule::Streams => {
            "Rule 1 holds: whatever the other threads write, both versions make the same \
             reads, writes and calls in the same order."
        }
        Rule::Environments => {
            "Rule 1 fails, but only for values that no thread writes. Rule 2 holds: for \
             each value that a read can really give, the two streams are equal."
        }
        Rule::InStep => {
            "Equal inputs give equal outputs. Calls of proved pairs stand as one \
             uninterpreted function, and loops run in step."
        }
        Rule::Unrolled => {
            "With calls inlined and loops unrolled, every run that counts is covered, and the \
             outputs agree on all of them."
        }
        Rule::Product => {
            "The two are not in step, so they run side by side as one program. Inferred \
             invariants and unfolded recursive calls show that the outputs agree."
        }
    }
}

pub fn show_obstacle(case: &Case, obstacle: &Obstacle, sources: &Sources) -> String {
    let prepared = &case.pairs.prepared;
    let program = &prepared.program;
    match obstacle {
        Obstacle::TooHard => "Z3 did not decide a premise within its budget.".into(),
        Obstacle::TooLarge => "The code is too large once its calls and loops are expanded.".into(),
        Obstacle::LoopsNotAligned => "The loops of the two versions could not be aligned.".into(),
        Obstacle::PastTheBound(bound) => format!("Some runs take more than {bound} rounds."),
        Obstacle::MayNotEnd(head) => format!(
            "The loop in line {} of the {} version could not be shown to end whenever the other version does.",
            sources.position(program[*head].span.start).line,
            version_name(prepared.version_of(program[*head].function))
        ),
        Obstacle::Unsupported(reason) => reason.to_string(),
        Obstacle::JoinWithoutThread => "A thread is joined, but none is started.".into(),
        Obstacle::Assumes(function) => {
            format!("Its proof assumes `{}`, which is not proved.", program[*function].name)
        }
        Obstacle::Starts(function) => {
            format!("It starts `{}`, which is not proved.", program[*function].name)
        }
    }
}

/// It ends a sentence that starts "a run".
pub fn show_gap(case: &Case, gap: Gap) -> String {
    match gap {
        Gap::TooLong => "is longer than the search's bound".into(),
        Gap::Choice => "chooses among more values than the search tries".into(),
        Gap::Lost(cause) => show_loss(case.search.bench.program(), cause),
    }
}

pub fn witness_input(case: &Case, witness: &Witness) -> Vec<Binding> {
    let read = witness.runs.iter().map(|runs| runs.bytes_read).max();
    show_input(
        &case.search.bench,
        &witness.input,
        read.filter(|&it| it > 0 || witness.input.text.is_empty() && case.search.reads_text()),
    )
}

/// `sentence` starts with a small letter.
pub fn for_input(input: &Input, shown: &[Binding], sentence: &str) -> String {
    let mut conditions =
        Vec::from_iter((!shown.is_empty()).then(|| format!("for {}", listed(shown))));
    conditions.extend(
        input.failing_allocation.map(|it| format!("if allocation number {} fails", it + 1)),
    );
    if input.earlier_calls > 0 {
        conditions.push(format!("at call number {} in a row", input.earlier_calls + 1));
    }
    conditions.push(sentence.into());
    let sentence = conditions.join(", ");
    sentence[..1].to_uppercase() + &sentence[1..]
}

pub fn describe(case: &Case, witness: &Witness, sources: &Sources) -> String {
    let sentence = match &witness.claim {
        Claim::Outcome(outcome) => contrast(case, witness, outcome),
        Claim::Undefined => {
            let (Ending::Error(edge) | Ending::Undefined(edge)) = witness.way.ending else {
                unreachable!("an undefined run ends at an edge")
            };
            let edge = &case.search.bench.program()[edge];
            let line = sources.position(edge.span.start).line;
            let old = if witness.doubt.is_none() { "is defined" } else { "seems defined" };
            format!("the old version {old}, but the new one can {} in line {line}.", deed_at(edge))
        }
    };
    let doubt = witness.doubt.map(|(version, gap)| {
        format!(
            " This is only a candidate, since a run of the {} version {}.",
            version_name(version),
            show_gap(case, gap)
        )
    });
    for_input(&witness.input, &witness_input(case, witness), &sentence) + &doubt.unwrap_or_default()
}

fn contrast(case: &Case, witness: &Witness, outcome: &Outcome) -> String {
    let [own, other] = [witness.version, witness.version.other()].map(version_name);
    let rivals = &witness.runs[witness.version.other()];
    let others: Vec<_> = rivals.possible.iter().collect();
    let with = |outcome: &Outcome, others: &[&Outcome]| {
        let mut shown = show_outcome(outcome, others);
        shown.drain(..usize::from(outcome.end == End::Never));
        if shown.is_empty() { String::new() } else { format!(" with {}", listed(&shown)) }
    };
    let is_only = witness.runs[witness.version].possible.len() == 1 && !case.model.has_threads;
    let never = match witness.way.ending {
        Ending::Deadlock => "can deadlock",
        Ending::Endless { may_be_undefined: true, .. } => {
            "repeats itself for ever, or until it is undefined"
        }
        _ if is_only => "never ends",
        _ => "can go on for ever",
    };
    let own_part = match outcome.end {
        End::Never => format!("the {own} version {never}{}", with(outcome, &others)),
        _ if is_only => format!("the {own} version ends{}", with(outcome, &others)),
        _ => format!("the {own} version can end{}", with(outcome, &others)),
    };
    let other_part = match &others[..] {
        _ if witness.doubt.is_some() => format!("no such run of the {other} version was found"),
        [] => format!("the {other} version never ends"),
        [only] if only.end == End::Never => {
            format!("the {other} version never ends{}", with(only, &[outcome]))
        }
        [only] if outcome.end == End::Never => {
            format!("the {other} version ends{}", with(only, &[outcome]))
        }
        [only] if is_only && !with(only, &[outcome]).is_empty() => {
            format!("the {other} version{}", with(only, &[outcome]))
        }
        [only] if is_only && only.end == End::Return => format!("the {other} version returns"),
        _ => format!("no run of the {other} version can"),
    };
    format!("{own_part}, but {other_part}.")
}
