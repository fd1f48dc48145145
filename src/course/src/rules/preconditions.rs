//! A precondition makes a proof easier, so a student adds one only where the task asks for it.

use heaplight_outline::{Clause, Kind, Meaning, Member, Node};
use heaplight_source::Span;

use crate::answer::Answer;
use crate::calls::Calls;
use crate::finding::{Finding, Reason};
use crate::task::Allowance;

pub(super) fn check(answer: &Answer, calls: &Calls) -> Vec<Finding> {
    if answer.task.allows(Allowance::Preconditions) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (index, &(span, member)) in calls.members.iter().enumerate() {
        let preconditions = answer.outline.within(span).filter(|node| is_precondition(node));
        let (fixed, added): (Vec<_>, Vec<_>) =
            preconditions.partition(|clause| answer.has_fixed_text(clause.span));
        if added.is_empty() || !has_obligation(answer, span) || has_placeholder(answer, member) {
            continue;
        }
        let is_asked_for = fixed.is_empty()
            && (has_only_its_contract_open(answer, member)
                || is_pinned_by_client(answer, calls, index));
        for clause in added {
            if !(is_asked_for
                || fixed.is_empty() && only_asks_permission(answer, calls, clause.span))
            {
                let name = answer.outline.text(member.name).into();
                findings.push((clause.span, Reason::Precondition(name)));
            }
        }
    }
    findings
}

fn is_precondition(node: &Node) -> bool {
    matches!(node.kind, Kind::Clause(Clause::Requires))
}

fn has_obligation(answer: &Answer, member: Span) -> bool {
    answer.fixed_phrases(member).any(|phrase| !matches!(phrase.kind, Kind::Head))
}

/// Whether the task has a precondition there that it does not fix.
fn has_placeholder(answer: &Answer, member: &Member) -> bool {
    let task = answer.task;
    let mut parts =
        answer.member_in_task(member.name).into_iter().flat_map(|it| task.outline.within(it));
    parts.any(|node| is_precondition(node) && !task.is_fixed(node.span.start))
}

/// With a body that has no gap, the exercise can only be about the contract.
fn has_only_its_contract_open(answer: &Answer, member: &Member) -> bool {
    let Some(body) = member.body.filter(|&body| answer.is_fixed(body)) else { return false };
    let mut origins = answer.positions(body).filter_map(|position| answer.origins[position]);
    let (first, last) = (origins.next(), origins.next_back());
    let holds =
        |region: &Vec<usize>, end: Option<usize>| end.is_some_and(|it| region.contains(&it));
    answer.task.regions.iter().any(|region| holds(region, first) && holds(region, last))
}

/// The whole contract is the student's, and fixed code has to meet it.
fn is_pinned_by_client(answer: &Answer, calls: &Calls, index: usize) -> bool {
    let span = calls.members[index].0;
    let is_postcondition = |node: &Node| matches!(node.kind, Kind::Clause(Clause::Ensures));
    let mut fixed_elsewhere = (0..answer.origins.len()).filter(|&position| {
        answer.origins[position].is_some() && !span.contains(answer.outline.tokens[position].span)
    });
    !answer.fixed_phrases(span).any(is_postcondition)
        && fixed_elsewhere.any(|position| calls.named_at(position).contains(&index))
}

/// Whether it only names fields and fixed predicates to own, and so says nothing of any value.
fn only_asks_permission(answer: &Answer, calls: &Calls, clause: Span) -> bool {
    let mut depth = 0;
    answer.positions(clause).skip(1).all(|position| {
        let token = answer.outline.tokens[position];
        depth += token.nesting();
        let declaration = calls.names.resolve(position);
        match (token.text, declaration.map(|it| it.meaning)) {
            ("acc" | "rd" | "(" | ")", _) => true,
            ("&&", _) => depth == 0,
            (_, Some(Meaning::Predicate)) => declaration.is_some_and(|it| {
                calls.around(it.name).is_some_and(|at| answer.is_fixed(calls.members[at].0))
            }),
            _ if !is_in_application(answer, clause, position) => false,
            ("." | "," | "/" | "this" | "write" | "wildcard", _) => true,
            // A predicate over a number or a truth value would say something of it.
            (_, Some(Meaning::Parameter)) => declaration.is_some_and(|it| {
                !matches!(answer.outline.tokens.words(it.whole).last(), Some(&("Int" | "Bool")))
            }),
            (_, Some(meaning)) => meaning == Meaning::Field,
            (number, None) => token.is_name || number.parse::<u8>().is_ok(),
        }
    })
}

/// Whether a token lies in the brackets of an `acc` or of a predicate.
fn is_in_application(answer: &Answer, clause: Span, position: usize) -> bool {
    let tokens = &answer.outline.tokens;
    (tokens.position(clause.start) + 2..position).any(|opening| {
        let applied = tokens[opening - 1];
        tokens[opening].text == "("
            && (applied.is_name || matches!(applied.text, "acc" | "rd"))
            && tokens.partner(opening).is_some_and(|closing| position < closing)
    })
}
