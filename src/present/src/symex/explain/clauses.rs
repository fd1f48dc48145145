//! Finds the specification that a failed conjunct belongs to, and splits it up.

use heaplight_ivl::{Assertion, AssertionKind, ExpressionKind, Operator, Program, StatementKind};
use heaplight_source::Span;

use super::case::is_written;
use crate::symex::run::statements_in;

/// The conjuncts, in the order in which they are checked, among which the culprit stands.
pub(super) fn conjuncts_around(program: &Program, culprit: Span) -> Vec<Span> {
    let has_culprit = |conjuncts: &Vec<Span>| conjuncts.iter().any(|span| span.contains(culprit));
    let found = specifications(program).into_iter().map(conjuncts).find(has_culprit);
    found.unwrap_or_else(|| vec![culprit])
}

fn specifications(program: &Program) -> Vec<&[Assertion]> {
    let mut all: Vec<&[Assertion]> = Vec::new();
    all.extend(program.predicates.iter().map(|predicate| predicate.body.as_slice()));
    for function in &program.functions {
        all.extend([&*function.preconditions, &function.postconditions]);
    }
    for method in &program.methods {
        all.extend([&*method.preconditions, &method.postconditions]);
        for statement in statements_in(method.body.as_deref().unwrap_or_default()) {
            use StatementKind::*;
            match &*statement.kind {
                Assert(assertion) | Exhale(assertion) => all.push(std::slice::from_ref(assertion)),
                While { invariants, .. } | Label { invariants, .. } => all.push(invariants),
                Package(wand, _) | Apply(wand) => {
                    all.extend([&wand.left, &wand.right].map(std::slice::from_ref))
                }
                _ => {}
            }
        }
    }
    all
}

fn conjuncts(clauses: &[Assertion]) -> Vec<Span> {
    let mut waiting: Vec<Assertion> = clauses.iter().rev().cloned().collect();
    let mut spans = Vec::new();
    while let Some(assertion) = waiting.pop() {
        match &*assertion.kind {
            AssertionKind::All(parts) => waiting.extend(parts.iter().rev().cloned()),
            AssertionKind::Pure(expression)
                if let ExpressionKind::Operation(Operator::And, parts) = &*expression.kind =>
            {
                waiting.extend(parts.iter().rev().cloned().map(Assertion::from))
            }
            _ => spans.extend(Some(assertion.span).filter(|&span| is_written(span))),
        }
    }
    spans.dedup();
    spans
}
