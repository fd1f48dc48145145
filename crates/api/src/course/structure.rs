//! The ways around a proof that show only once Viper or Chalice is compiled: fixed text that has
//! been given another meaning, members without a body, and proofs that never end.

use std::collections::BTreeSet;

use heaplight_ivl::{
    Assertion, AssertionKind, ExpressionKind, Part, Program, Statement, StatementKind,
};
use heaplight_source::Span;

use super::fixed::Tokens;
use super::shortcuts::Finding;

/// What functions, predicates and methods have in common.
struct Declaration<'a> {
    name: &'a str,
    span: Span,
    preconditions: &'a [Assertion],
    postconditions: &'a [Assertion],
    body: Option<Vec<Part<'a>>>,
}

/// A clause or a statement, with all that decides its meaning.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Piece<'a> {
    member: &'a str,
    role: &'static str,
    depth: u32,
    words: &'a [&'a str],
}

pub(super) struct Compiled<'a> {
    tokens: &'a Tokens<'a>,
    program: &'a Program,
    declarations: Vec<Declaration<'a>>,
}

impl<'a> Compiled<'a> {
    pub fn new(tokens: &'a Tokens<'a>, program: &'a Program) -> Compiled<'a> {
        let functions = program.functions.iter().map(|function| Declaration {
            name: &function.name,
            span: function.span,
            preconditions: &function.preconditions,
            postconditions: &function.postconditions,
            body: function.body.as_ref().map(|body| vec![body.into()]),
        });
        let methods = program.methods.iter().map(|method| Declaration {
            name: &method.name,
            span: method.span,
            preconditions: &method.preconditions,
            postconditions: &method.postconditions,
            body: method.body.as_ref().map(|body| body.iter().map(Part::from).collect()),
        });
        let predicates = program.predicates.iter().map(|predicate| Declaration {
            name: &predicate.name,
            span: predicate.span,
            preconditions: &[],
            postconditions: &[],
            body: predicate.body.as_ref().map(|body| vec![body.into()]),
        });
        Compiled {
            tokens,
            program,
            declarations: functions.chain(methods).chain(predicates).collect(),
        }
    }

    /// What this answer does that the task does not allow.
    pub fn departures(&self, task: &Compiled) -> Vec<Finding> {
        let mut findings = Vec::new();
        let own: BTreeSet<_> = self.fixed_pieces().into_iter().collect();
        if let Some(lost) = task.fixed_pieces().iter().find(|piece| !own.contains(piece)) {
            let span = self.find(lost.member).map_or(Span::default(), |member| member.span);
            let Piece { role, member, .. } = lost;
            findings.push((span, format!("A fixed {role} of `{member}` is extended or moved.")));
        }
        let is_written = |member: &&Declaration| {
            !member.name.starts_with('@') && !self.tokens.within(member.span).is_empty()
        };
        for member in self.declarations.iter().filter(is_written) {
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
        let words = &self.tokens.words[self.tokens.within(member.span)];
        let heading = words.iter().take_while(|&&word| word != "{");
        let has_measure = heading.into_iter().any(|&word| word == "decreases");
        if !has_measure && self.repetitions(member) > original.map_or(0, |it| task.repetitions(it))
        {
            let advice = "so it needs a `decreases` clause: what never ends proves anything";
            refuse(member.span, format!("`{name}` has a new loop or recursive call, {advice}."));
        }
    }

    fn find(&self, name: &str) -> Option<&Declaration<'a>> {
        self.declarations.iter().find(|member| member.name == name)
    }

    fn is_fixed(&self, span: Span) -> bool {
        self.tokens.is_fixed(&self.tokens.within(span))
    }

    /// Whether it is text that the student may have written.
    fn is_free(&self, span: Span) -> bool {
        !self.tokens.within(span).is_empty() && !self.is_fixed(span)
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

    /// How many loops the member has, and calls that lead back to it.
    fn repetitions(&self, member: &Declaration) -> usize {
        let repeats = |part: &Part| match part {
            Part::Statement(it) if matches!(*it.kind, StatementKind::While { .. }) => true,
            _ => self.callee(*part).is_some_and(|callee| self.reaches(callee, member.name)),
        };
        member.body.iter().flatten().flat_map(|part| part.descendants()).filter(repeats).count()
    }

    fn reaches(&self, from: &'a str, target: &str) -> bool {
        let (mut seen, mut waiting) = (BTreeSet::from([from]), vec![from]);
        while let Some(name) = waiting.pop() {
            let parts = self.find(name).into_iter().flat_map(Declaration::parts);
            waiting.extend(parts.filter_map(|it| self.callee(it)).filter(|&it| seen.insert(it)));
        }
        seen.contains(target)
    }

    fn callee(&self, part: Part) -> Option<&'a str> {
        match part {
            Part::Statement(statement) => match *statement.kind {
                StatementKind::Call { method, .. } => Some(&self.program[method].name),
                _ => None,
            },
            Part::Expression(expression) => match *expression.kind {
                ExpressionKind::Apply { function, .. } => Some(&self.program[function].name),
                _ => None,
            },
            Part::Assertion(_) => None,
        }
    }
}

impl<'a> Declaration<'a> {
    fn parts(&self) -> impl Iterator<Item = Part<'a>> {
        let clauses = self.preconditions.iter().chain(self.postconditions).map(Part::from);
        clauses.chain(self.body.iter().flatten().copied()).flat_map(Part::descendants)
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
