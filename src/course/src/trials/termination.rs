//! A proof says nothing of runs that never end. So each loop and recursion that the student wrote or
//! steers must end: by its `decreases` clause, or by a measure that is guessed and then checked.

use heaplight_api::{Language, Request};
use heaplight_outline::{Clause, Kind, Meaning, Member, Outline};
use heaplight_source::Span;

use super::measures::{Measure, guesses};
use super::steering::{Repetition, is_stuck, repetitions, steering};
use super::{Edit, Expected, Subject, Trial, insertion};
use crate::calls::Calls;
use crate::finding::Reason;
use crate::task::Allowance;

/// Holds a measure's earlier value.
const BOUND: &str = "bound";

/// In C, what has no measure may instead be shown to repeat at most this often.
const MOST_ROUNDS: u32 = 10_000;

pub(super) fn trials(subject: &Subject) -> Vec<Trial> {
    let answer = subject.answer;
    if answer.task.allows(Allowance::Endless) {
        return Vec::new();
    }
    let mut trials = Vec::from_iter(functions(subject));
    let task = &answer.task.outline;
    let calls_in_task = Calls::of(task);
    let given = repetitions(task, &calls_in_task).into_iter();
    let given: Vec<_> = given
        .map(|it| (owner(task, &calls_in_task, &it), steering(task, &calls_in_task, &it)))
        .collect();
    for repetition in repetitions(answer.outline, subject.calls) {
        let own = steering(answer.outline, subject.calls, &repetition);
        let (place, is_loop) = match &repetition {
            Repetition::Loop { node, .. } => (node.span, true),
            Repetition::Recursion(members) => (subject.calls.members[members[0]].1.name, false),
        };
        let is_given = match task.is_parsed {
            true => {
                let name = owner(answer.outline, subject.calls, &repetition);
                !own.is_empty() && given.iter().any(|it| it.0 == name && it.1 == own)
            }
            false => !own.is_empty() && own.iter().all(|action| answer.is_fixed(action.span)),
        };
        if is_given && !is_stuck(answer.outline, subject.calls, &repetition, &own) {
            continue;
        }
        if let Some(variants) = variants(subject, &repetition) {
            let has_clause = answer.language == Language::Viper;
            let finding = (place, Reason::MayNotEnd { is_loop, has_clause });
            trials.push(Trial { variants, expected: Expected::Verified, finding });
        }
    }
    trials
}

fn owner<'a>(outline: &Outline<'a>, calls: &Calls, repetition: &Repetition) -> Option<&'a str> {
    repetition.owner(calls).map(|member| outline.text(calls.members[member].1.name))
}

/// Where the task trusts that functions end, that holds only of its own.
fn functions(subject: &Subject) -> Option<Trial> {
    let functions = subject.calls.members.iter().filter(|(_, it)| it.meaning == Meaning::Function);
    let (fixed, free): (Vec<&(Span, &Member)>, Vec<_>) =
        functions.partition(|it| subject.answer.is_fixed(it.0));
    let place = free.first().filter(|_| subject.request.options.trust_termination)?.1.name;
    let mut edits = Vec::new();
    if subject.answer.language == Language::Viper {
        let slots = fixed.into_iter().filter_map(|&(span, it)| slot(subject, span, it.body));
        edits.extend(slots.map(|offset| insertion(offset, "decreases _")));
    }
    let mut request = subject.edited(edits);
    request.options.trust_termination = false;
    let finding = (place, Reason::FunctionMayNotEnd);
    Some(Trial { variants: vec![request], expected: Expected::Verified, finding })
}

/// The programs of which one must verify. None if the answer's own proof covers termination.
fn variants(subject: &Subject, repetition: &Repetition) -> Option<Vec<Request>> {
    let edited = |edits| subject.edited(edits);
    match subject.answer.language {
        Language::Viper => Some(in_viper(subject, repetition)?.into_iter().map(edited).collect()),
        Language::Chalice => {
            Some(in_chalice(subject, repetition).into_iter().map(edited).collect())
        }
        Language::C if subject.request.programs.len() == 1 => {
            let edits = in_c(subject, repetition).into_iter();
            Some(edits.map(|edits| subject.asking_reachability(edits)).collect())
        }
        // Full equivalence shows that the two programs end alike.
        Language::C => subject.request.options.partial.then(|| {
            let mut request = subject.request.clone();
            request.options.partial = false;
            vec![request]
        }),
    }
}

/// Where a `decreases` clause goes in a loop or a member, unless it has one.
fn slot(subject: &Subject, whole: Span, body: Option<Span>) -> Option<u32> {
    let end = body.map_or(whole.end, |body| body.start);
    let mut clauses = subject.answer.outline.within(Span { end, ..whole });
    (!clauses.any(|it| matches!(it.kind, Kind::Clause(Clause::Decreases)))).then_some(end)
}

/// Adds `decreases` clauses. All other loops and methods are assumed to end, as each has its own trial.
fn in_viper(subject: &Subject, repetition: &Repetition) -> Option<Vec<Vec<Edit>>> {
    let nodes = subject.answer.outline.nodes.iter();
    let slots = nodes.filter_map(|node| {
        let body = match &node.kind {
            Kind::Loop { body, .. } => Some(*body),
            Kind::Member(member) if member.meaning == Meaning::Method => member.body,
            _ => return None,
        };
        Some((node.span, slot(subject, node.span, body)?))
    });
    let (tested, others): (Vec<_>, Vec<_>) = slots.partition(|(span, _)| match repetition {
        Repetition::Loop { node, .. } => node.span == *span,
        Repetition::Recursion(members) => {
            members.iter().any(|&it| subject.calls.members[it].0 == *span)
        }
    });
    let guessed: Vec<_> =
        tested.iter().map(|&(span, offset)| (offset, guesses(subject, span))).collect();
    let edits = |number: usize| {
        let assumed = others.iter().map(|&(_, offset)| insertion(offset, "decreases _"));
        let clauses = guessed.iter().map(|(offset, all)| {
            insertion(*offset, format!("decreases {}", all[number].join(" ")))
        });
        assumed.chain(clauses).collect()
    };
    let count = guessed.iter().map(|(_, all)| all.len()).min()?;
    Some((0..count).map(edits).collect())
}

/// Adds assertions that the measure falls: at the end of a loop's body, or before each call.
fn in_chalice(subject: &Subject, repetition: &Repetition) -> Vec<Vec<Edit>> {
    let bound = subject.unused_name(BOUND);
    let keep = |body: Span, measure: &Measure| {
        insertion(body.start + 1, format!("var {bound}: int := {};", measure.join(" ")))
    };
    let falls = |offset, measure: &Measure| {
        insertion(offset, format!("assert 0 <= {bound} && {} < {bound};", measure.join(" ")))
    };
    match repetition {
        Repetition::Loop { node, body, .. } => {
            let edits = |measure| vec![keep(*body, measure), falls(body.end - 1, measure)];
            guesses(subject, node.span).iter().map(edits).collect()
        }
        Repetition::Recursion(members) => {
            let &[index] = &members[..] else { return Vec::new() };
            let (span, member) = subject.calls.members[index];
            let edits = |measure: &Measure| {
                let mut edits = vec![keep(member.body?, measure)];
                for position in subject.answer.outline.tokens.positions(span) {
                    if subject.calls.named_at(position).contains(&index) {
                        let (start, measure) = at_call(subject, span, position, measure)?;
                        edits.push(falls(start, &measure));
                    }
                }
                Some(edits)
            };
            guesses(subject, span).iter().filter_map(edits).collect()
        }
    }
}

/// The start of a call's statement, and the measure with the call's arguments for the parameters.
/// None if the measure reads anything but parameters.
fn at_call<'a>(
    subject: &Subject<'a>,
    member: Span,
    callee: usize,
    measure: &Measure<'a>,
) -> Option<(u32, Measure<'a>)> {
    let outline = subject.answer.outline;
    let mut arguments = vec![Vec::new()];
    let mut depth = 0;
    for token in outline.tokens.within(outline.tokens.group(callee + 1)?) {
        depth += token.nesting();
        match token.text {
            "," if depth == 1 => arguments.push(Vec::new()),
            "(" if depth == 1 => {}
            ")" if depth == 0 => {}
            word => arguments.last_mut()?.push(word),
        }
    }
    let parameters = outline
        .declarations
        .iter()
        .filter(|it| it.meaning == Meaning::Parameter && it.scope == member);
    let parameters: Vec<&str> = parameters.map(|it| outline.text(it.name)).collect();
    let mut substituted = Vec::new();
    for &word in measure {
        match parameters.iter().position(|&parameter| parameter == word) {
            Some(index) => {
                substituted.extend([&["("], &arguments.get(index)?[..], &[")"]].concat())
            }
            None if word.starts_with(|first: char| first.is_alphabetic() || first == '_') => {
                return None;
            }
            None => substituted.push(word),
        }
    }
    Some((outline.around(outline.tokens[callee].span).next()?.span.start, substituted))
}

/// Adds an error to each round that does not lower the measure, or that is one too many.
fn in_c(subject: &Subject, repetition: &Repetition) -> Vec<Vec<Edit>> {
    let bound = subject.unused_name(BOUND);
    let counted = format!("if (++{bound} > {MOST_ROUNDS}) reach_error();");
    match repetition {
        Repetition::Loop { node, body, .. } => {
            let edits = |start: &str, check: &str| {
                vec![
                    insertion(node.span.start, format!("{{ long long {bound} = {start};")),
                    insertion(body.start, format!("{{ {check}")),
                    insertion(body.end, "}"),
                    insertion(node.span.end, "}"),
                ]
            };
            let measured = guesses(subject, node.span).into_iter().take(4).map(|measure| {
                let it = measure.join(" ");
                let check =
                    format!("if ({it} < 0 || {it} >= {bound}) reach_error(); {bound} = {it};");
                edits("0x7fffffffffffffff", &check)
            });
            measured.chain([edits("0", &counted)]).collect()
        }
        Repetition::Recursion(members) => {
            let bodies = members.iter().filter_map(|&member| subject.calls.members[member].1.body);
            let check = format!("static int {bound}; {counted}");
            vec![bodies.map(|body| insertion(body.start + 1, &check)).collect()]
        }
    }
}
