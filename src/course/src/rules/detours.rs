//! The student's code may not keep a run from getting to the fixed code.

use std::collections::BTreeSet;

use heaplight_api::{Language, Program};
use heaplight_outline::{Jump, Kind, Meaning, Member, Node, Outline};
use heaplight_source::Span;

use crate::answer::Answer;
use crate::calls::Calls;
use crate::finding::{Finding, Reason};
use crate::task::Allowance;

/// The C functions that end a run, or drop it.
const ENDERS: [&str; 16] = [
    "abort",
    "exit",
    "_exit",
    "_Exit",
    "quick_exit",
    "longjmp",
    "pthread_exit",
    "assume",
    "assume_abort_if_not",
    "__VERIFIER_assume",
    "__CPROVER_assume",
    "__builtin_assume",
    "__builtin_trap",
    "__builtin_unreachable",
    "__builtin_abort",
    "__builtin_exit",
];

/// Without another thread, these can only wait for ever.
const WAITERS: [&str; 4] = ["pthread_mutex_lock", "pthread_join", "pthread_cond_wait", "sem_wait"];

pub(super) fn check(answer: &Answer, calls: &Calls, library: &[Program]) -> Vec<Finding> {
    let mut findings = Vec::new();
    if !answer.task.allows(Allowance::Jumps) {
        for node in answer.outline.nodes.iter().filter(|node| skips_fixed_code(answer, calls, node))
        {
            let word = answer.outline.tokens.within(node.span)[0];
            findings.push((word.span, Reason::Jump(word.text.into())));
        }
    }
    if answer.language == Language::C && !answer.task.allows(Allowance::Assumptions) {
        findings.extend(endings(answer, calls, library));
    }
    findings
}

fn skips_fixed_code(answer: &Answer, calls: &Calls, node: &Node) -> bool {
    let Kind::Jump(jump) = node.kind else { return false };
    let Some(first) = answer.outline.tokens.within(node.span).first() else { return false };
    let Some(member) = calls.around(node.span).map(|index| calls.members[index]) else {
        return true;
    };
    let is_left = |outer: &&Node| match outer.kind {
        Kind::Loop { .. } => true,
        Kind::If => jump == Jump::Break && answer.outline.text(outer.span).starts_with("switch"),
        _ => false,
    };
    let loops = answer.outline.around(node.span).filter(|it| matches!(it.kind, Kind::Loop { .. }));
    let skipped = match jump {
        _ if answer.is_fixed(first.span) => return false,
        Jump::Goto => return true,
        Jump::Return => Span { start: loops.last().unwrap_or(node).span.start, ..member.0 },
        _ => answer.outline.around(node.span).find(is_left).map_or(member.0, |outer| outer.span),
    };
    let is_work = |phrase: &Node| !matches!(phrase.kind, Kind::Jump(_) | Kind::Condition);
    let count = |outline: &Outline, span| {
        outline.within(span).filter(|it| matches!(it.kind, Kind::Jump(own) if own == jump)).count()
    };
    let (own, in_task) = free_part(answer, calls, first.span);
    answer.fixed_phrases(skipped).any(is_work)
        && count(answer.outline, own) > count(&answer.task.outline, in_task)
}

/// The part of a token's gap that lies in its member, in the answer and in the task. What the task
/// has there, the student may keep there, but not move or copy elsewhere.
fn free_part(answer: &Answer, calls: &Calls, token: Span) -> (Span, Span) {
    let (own, in_task) = answer.gap_around(answer.outline.tokens.position(token.start));
    let Some(index) = calls.around(token) else { return (own, in_task) };
    let (whole, member) = calls.members[index];
    let overlap = |one: Span, other: Span| {
        let start = one.start.max(other.start);
        Span { start, end: one.end.min(other.end).max(start) }
    };
    (overlap(own, whole), overlap(in_task, answer.member_in_task(member.name).unwrap_or_default()))
}

/// The places where the student names a function that can end the run, unless the task does so
/// there in the same words.
fn endings(answer: &Answer, calls: &Calls, library: &[Program]) -> Vec<Finding> {
    let (outline, task) = (answer.outline, &answer.task.outline);
    let mut enders: BTreeSet<String> = ENDERS.map(String::from).into();
    if task.tokens.iter().all(|token| token.text != "pthread_create") {
        enders.extend(WAITERS.map(String::from));
    }
    for file in library {
        Language::C
            .read_outline(file, library, |outline| add_enders(outline, |_, _| true, &mut enders));
    }
    // The student's own functions are not added, since the calls in them are reported.
    let is_given = |span, member: &Member| {
        answer.has_fixed_text(span) || answer.member_in_task(member.name).is_some()
    };
    add_enders(outline, is_given, &mut enders);
    let statement = |outline: &Outline, span| {
        let whole =
            outline.around(span).filter(|it| matches!(it.kind, Kind::If | Kind::Action { .. }));
        whole.last().map(|node| outline.tokens.words(node.span).concat())
    };
    let is_kept = |span| {
        let given = task.tokens.within(free_part(answer, calls, span).1);
        statement(outline, span).is_some_and(|words| {
            given.iter().any(|it| statement(task, it.span).as_ref() == Some(&words))
        })
    };
    let mut findings = Vec::new();
    for (position, token) in outline.tokens.iter().enumerate() {
        let is_declared_here =
            calls.names.resolve(position).is_some_and(|it| it.name == token.span);
        if (enders.contains(token.text) || enders.contains(heaplight_c::plain_name(token.text)))
            && !is_declared_here
            && !answer.is_fixed(token.span)
            && !is_kept(token.span)
        {
            findings.push((token.span, Reason::EndsTheRun(token.text.into())));
        }
    }
    findings
}

/// Adds the functions and macros that are marked as not returning, or that name a known ender.
fn add_enders(
    outline: &Outline,
    counts: impl Fn(Span, &Member) -> bool,
    enders: &mut BTreeSet<String>,
) {
    for declaration in outline.declarations.iter().filter(|it| it.meaning == Meaning::Method) {
        let words = outline.tokens.words(declaration.whole);
        if words.iter().any(|word| word.trim_matches('_').eq_ignore_ascii_case("noreturn")) {
            enders.insert(outline.text(declaration.name).into());
        }
    }
    // These end a run too, but with an error.
    let is_check =
        |name: &str| matches!(name, "reach_error" | "__VERIFIER_assert" | "__assert_fail");
    loop {
        let known = enders.len();
        for (span, member) in outline.members().filter(|(span, member)| counts(*span, member)) {
            let name = outline.text(member.name);
            if !is_check(name)
                && outline.tokens.within(span).iter().any(|it| enders.contains(it.text))
            {
                enders.insert(name.into());
            }
        }
        if enders.len() == known {
            return;
        }
    }
}
