//! What never ends proves anything. So a loop or a recursion needs a measure, unless all that steers
//! it is as the task has it.

use std::collections::BTreeSet;

use heaplight_ivl::{ExpressionKind, Operator, Part, StatementKind};
use heaplight_source::Span;

use super::compiled::{Compiled, Declaration};
use super::shortcuts::Finding;
use crate::Language;

type Words<'a> = &'a [&'a str];

/// A loop's condition, an assignment or a recursive call.
#[derive(Clone, PartialEq)]
struct Action<'a> {
    words: Words<'a>,
    /// The conditions around it, each with the number of the branch that it is in.
    guards: Vec<(Words<'a>, usize)>,
    repeats: bool,
}

/// A loop, or all the recursive calls of a member.
struct Repetition<'a> {
    span: Span,
    is_loop: bool,
    steering: Vec<Action<'a>>,
}

impl<'a> Compiled<'a> {
    pub fn endless(&self, task: &Compiled, language: Language) -> Vec<Finding> {
        let mut findings = Vec::new();
        for member in self.written() {
            let given = task.find(member.name).map_or(Vec::new(), |it| task.repetitions(it));
            for Repetition { span, is_loop, steering } in self.repetitions(member) {
                let is_given = given.iter().any(|it| it.steering == steering);
                // Chalice has a rule of its own for functions.
                let is_function = matches!(member.body.as_deref(), Some([Part::Expression(_)]));
                let advice = match language {
                    _ if is_given || self.has_measure(span) => continue,
                    Language::Chalice if is_function => continue,
                    Language::Chalice => "and Chalice cannot prove that it ends",
                    _ => "so it needs a `decreases` clause",
                };
                let what = if is_loop { "loop" } else { "recursion" };
                let message = format!(
                    "This {what} is new or changed, {advice}. What never ends proves anything."
                );
                findings.push((span, message));
            }
        }
        findings
    }

    fn has_measure(&self, span: Span) -> bool {
        let mut depth = 0;
        self.words(span).iter().any(|&word| {
            depth += i32::from(word == "{") - i32::from(word == "}");
            word == "decreases" && depth == 0
        })
    }

    fn repetitions(&self, member: &Declaration<'a>) -> Vec<Repetition<'a>> {
        let recurs = |part| self.callees(part).iter().any(|it| self.reaches(it, member.name));
        let body = member.body.iter().flatten().copied();
        let steering = self.steering(body, &recurs);
        let recursion = Repetition { span: member.span, is_loop: false, steering };
        let loops = member.parts().filter_map(|part| {
            let Part::Statement(statement) = part else { return None };
            let StatementKind::While { condition, .. } = &*statement.kind else { return None };
            let steering = self.steering([part], &|it| it.span() == condition.span);
            Some(Repetition { span: statement.span, is_loop: true, steering })
        });
        Some(recursion).filter(|it| !it.steering.is_empty()).into_iter().chain(loops).collect()
    }

    /// The actions that repeat, and the assignments to the names that those depend on.
    fn steering(
        &self,
        parts: impl IntoIterator<Item = Part<'a>>,
        repeats: &dyn Fn(Part<'a>) -> bool,
    ) -> Vec<Action<'a>> {
        let (actions, mut names) = (self.actions(parts, repeats), BTreeSet::new());
        loop {
            let steers = |it: &&Action| it.repeats || it.targets().any(|it| names.contains(it));
            let steering: Vec<_> = actions.iter().filter(steers).cloned().collect();
            let read: BTreeSet<_> = steering.iter().flat_map(Action::sources).collect();
            if read == names {
                return steering;
            }
            names = read;
        }
    }

    fn actions(
        &self,
        parts: impl IntoIterator<Item = Part<'a>>,
        repeats: &dyn Fn(Part<'a>) -> bool,
    ) -> Vec<Action<'a>> {
        let mut actions = Vec::new();
        let mut waiting: Vec<_> = parts.into_iter().map(|part| (part, Vec::new())).collect();
        while let Some((part, guards)) = waiting.pop() {
            let (words, repeats) = (self.words(part.span()), repeats(part));
            let mut before_block = words.windows(2).take_while(|pair| pair[0] != "{");
            let assigns =
                matches!(part, Part::Statement(_)) && before_block.any(|pair| pair == [":", "="]);
            if repeats || assigns {
                actions.push(Action { words, guards: guards.clone(), repeats });
            }
            let children = part.children();
            for (index, &child) in children.iter().enumerate() {
                let guard = branch(part, index).map(|it| (self.words(children[0].span()), it));
                waiting.push((child, guards.iter().copied().chain(guard).collect()));
            }
        }
        actions
    }

    fn reaches(&self, from: &'a str, target: &str) -> bool {
        let (mut seen, mut waiting) = (BTreeSet::from([from]), vec![from]);
        while let Some(name) = waiting.pop() {
            let parts = self.find(name).into_iter().flat_map(Declaration::parts);
            waiting.extend(parts.flat_map(|it| self.callees(it)).filter(|&it| seen.insert(it)));
        }
        seen.contains(target)
    }

    fn callees(&self, part: Part) -> Vec<&'a str> {
        match part {
            Part::Statement(statement) => match (&*statement.kind, self.words(statement.span)) {
                (StatementKind::Call { method, .. }, _) => vec![&self.program[*method].name],
                (StatementKind::Lowered(_), words @ ["call" | "fork", ..]) => self.named_in(words),
                _ => Vec::new(),
            },
            Part::Expression(expression) => match *expression.kind {
                ExpressionKind::Apply { function, .. } => vec![&self.program[function].name],
                _ => Vec::new(),
            },
            Part::Assertion(_) => Vec::new(),
        }
    }

    /// Chalice's calls are lowered to their contracts, so a method of any class may be meant.
    fn named_in(&self, words: Words) -> Vec<&'a str> {
        let is_called = |name: &str| words.windows(2).any(|pair| pair == [name, "("]);
        let names = self.program.methods.iter().map(|method| &*method.name);
        names.filter(|name| name.rsplit('.').next().is_some_and(is_called)).collect()
    }
}

impl<'a> Action<'a> {
    fn sides(&self) -> (Words<'a>, Words<'a>) {
        self.words.split_at(self.words.windows(2).position(|pair| pair == [":", "="]).unwrap_or(0))
    }

    /// Of `x.f`, only the field is assigned.
    fn targets(&self) -> impl Iterator<Item = &'a str> {
        let places = self.sides().0.split(|&word| word == ",");
        places
            .flat_map(|place| match place {
                [.., ".", field] => std::slice::from_ref(field),
                [.., name, ":", _] => std::slice::from_ref(name),
                _ => place,
            })
            .copied()
    }

    fn sources(&self) -> impl Iterator<Item = &'a str> {
        self.guards.iter().flat_map(|guard| guard.0).chain(self.sides().1).copied()
    }
}

/// If the first child of a part decides whether this one runs, which of its branches this is in.
fn branch(part: Part, child: usize) -> Option<usize> {
    use Operator::{And, Conditional, Implies, Or};
    let branch = match part {
        Part::Statement(statement) => match &*statement.kind {
            StatementKind::If { then, .. } => Some(usize::from(child > then.len())),
            StatementKind::While { .. } => Some(0),
            _ => None,
        },
        Part::Expression(expression) => match *expression.kind {
            ExpressionKind::Operation(operator @ (And | Or | Implies | Conditional), _) => {
                Some(2 * operator as usize + child)
            }
            ExpressionKind::Let { .. } => Some(0),
            _ => None,
        },
        Part::Assertion(_) => None,
    };
    branch.filter(|_| child > 0)
}
