//! The ways around a proof that show only once Viper or Chalice is compiled: fixed text that has
//! been given another meaning, and members without a body.

use std::collections::BTreeSet;

use heaplight_ivl::{Assertion, AssertionKind, ExpressionKind, Part, Statement, StatementKind};
use heaplight_source::Span;

use super::compiled::{Compiled, Declaration};
use super::shortcuts::Finding;

/// A clause or a statement, with all that decides its meaning.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Piece<'a> {
    member: &'a str,
    role: &'static str,
    depth: u32,
    words: &'a [&'a str],
}

impl<'a> Compiled<'a> {
    /// What this answer does that the task does not allow.
    pub fn departures(&self, task: &Compiled) -> Vec<Finding> {
        let mut findings = Vec::new();
        let own: BTreeSet<_> = self.fixed_pieces().into_iter().collect();
        if let Some(lost) = task.fixed_pieces().iter().find(|piece| !own.contains(piece)) {
            let span = self.find(lost.member).map_or(Span::default(), |member| member.span);
            let Piece { role, member, .. } = lost;
            findings.push((span, format!("A fixed {role} of `{member}` is extended or moved.")));
        }
        for member in self.written() {
            self.compare(member, task, &mut findings);
        }
        findings.dedup();
        findings
    }

    fn compare(&self, member: &Declaration, task: &Compiled, findings: &mut Vec<Finding>) {
        let (name, original) = (member.name, task.find(member.name));
        let mut refuse = |span, message: String| findings.push((span, message));
        let is_given = original.is_some_and(|it| it.body.is_none() && task.is_fixed(it.span));
        if member.body.is_none() && !(is_given && self.is_fixed(member.span)) {
            refuse(member.span, format!("`{name}` has no body, so its contract is never proved."));
        }
        if original.is_some_and(|it| it.preconditions.iter().any(|it| task.is_fixed(it.span))) {
            let is_added = |clause: &&Assertion| self.is_free(clause.span);
            let allowed =
                original.iter().flat_map(|it| it.preconditions).any(|it| task.is_free(it.span));
            for clause in member.preconditions.iter().filter(is_added).filter(|_| !allowed) {
                refuse(clause.span, format!("The precondition of `{name}` is fixed."));
            }
        }
        for span in member.parts().filter_map(two_faced).filter(|&span| self.is_free(span)) {
            if self.tokens.words[self.tokens.within(span).start] == "[" {
                refuse(span, "`[A, B]` assumes `A` but proves only `B`.".into());
            }
        }
    }

    fn fixed_pieces(&self) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        for member in &self.declarations {
            let mut waiting: Vec<(&str, u32, Part)> = Vec::new();
            waiting.extend(member.preconditions.iter().map(|it| ("precondition", 0, it.into())));
            waiting.extend(member.postconditions.iter().map(|it| ("postcondition", 0, it.into())));
            waiting.extend(member.body.iter().flatten().map(|&part| ("part", 0, part)));
            while let Some((role, depth, part)) = waiting.pop() {
                let range = self.tokens.within(part.span());
                if self.tokens.is_fixed(&range) {
                    let words = &self.tokens.words[range];
                    pieces.push(Piece { member: member.name, role, depth, words });
                } else if let Part::Statement(Statement { kind, .. }) = part {
                    let is_nested = !matches!(**kind, StatementKind::Lowered(_));
                    let depth = depth + u32::from(is_nested);
                    waiting.extend(part.children().into_iter().map(|part| (role, depth, part)));
                }
            }
        }
        pieces
    }
}

fn two_faced(part: Part) -> Option<Span> {
    let is_two_faced = match part {
        Part::Expression(it) => matches!(*it.kind, ExpressionKind::InhaleExhale(..)),
        Part::Assertion(it) => matches!(*it.kind, AssertionKind::InhaleExhale(..)),
        Part::Statement(_) => false,
    };
    is_two_faced.then(|| part.span())
}
