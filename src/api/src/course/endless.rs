//! What never ends proves anything. So a loop or a recursion needs a measure, unless all that steers
//! it is as the task has it.

use std::collections::BTreeSet;

use heaplight_ivl::{ExpressionKind, Operator, Part, StatementKind};
use heaplight_source::Span;

use super::compiled::{Compiled, Declaration};
use super::shortcuts::Finding;
use crate::Language;

type Words<'a> = &'a [&'a str];

/// A loop's condition, an assignment or a call.
#[derive(Clone, PartialEq)]
struct Action<'a> {
    /// The variables and fields that it may change.
    targets: BTreeSet<&'a str>,
    value: Vec<&'a str>,
    /// The conditions around it, each with the number of the branch that it is in.
    guards: Vec<(Vec<&'a str>, usize)>,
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
                    _ if is_given => continue,
                    Language::Viper if self.has_measure(span) => continue,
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
        let recurs = |part| self.reached_from(part).contains(member.name);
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
            let steers = |it: &&Action| it.repeats || !it.targets.is_disjoint(&names);
            let mut steering: Vec<_> = actions.iter().filter(steers).cloned().collect();
            let read: BTreeSet<_> = steering.iter().flat_map(Action::sources).collect();
            if read == names {
                steering.iter_mut().for_each(|it| it.targets.retain(|name| names.contains(name)));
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
            let (targets, repeats) = (self.changed_by(part), repeats(part));
            if repeats || !targets.is_empty() {
                let value = plainly(sides(self.words(part.span())).1);
                actions.push(Action { targets, value, guards: guards.clone(), repeats });
            }
            let children = part.children();
            for (index, &child) in children.iter().enumerate() {
                let condition = || plainly(self.words(children[0].span()));
                let guard = branch(part, index).map(|side| (condition(), side));
                waiting.push((child, guards.iter().cloned().chain(guard).collect()));
            }
        }
        actions
    }

    /// What a statement assigns, and the fields that its callees do.
    fn changed_by(&self, part: Part) -> BTreeSet<&'a str> {
        let Part::Statement(statement) = part else { return BTreeSet::new() };
        let places = sides(self.words(statement.span)).0.split(|&word| word == ",");
        let assigned =
            places.filter_map(|it| it.split(|&word| word == ":").next()?.last().copied());
        let callees = self.reached_from(part).into_iter().filter_map(|name| self.find(name));
        let written = callees.flat_map(Declaration::parts).filter_map(|part| match part {
            Part::Statement(it) if let StatementKind::Write(location, _) = &*it.kind => {
                self.words(location.span).last().copied()
            }
            _ => None,
        });
        assigned.chain(written).collect()
    }

    /// The members that a call may lead to.
    fn reached_from(&self, call: Part) -> BTreeSet<&'a str> {
        let mut waiting = self.callees(call);
        let mut seen = BTreeSet::from_iter(waiting.iter().copied());
        while let Some(name) = waiting.pop() {
            let parts = self.find(name).into_iter().flat_map(Declaration::parts);
            waiting.extend(parts.flat_map(|it| self.callees(it)).filter(|&it| seen.insert(it)));
        }
        seen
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
    fn sources(&self) -> impl Iterator<Item = &'a str> {
        self.guards.iter().flat_map(|guard| &guard.0).chain(&self.value).copied()
    }
}

/// Before and after the `:=`. Without one outside of a block, all is on the right.
fn sides<'a>(words: Words<'a>) -> (Words<'a>, Words<'a>) {
    let mut pairs = words.windows(2).take_while(|pair| pair[0] != "{");
    pairs
        .position(|pair| pair == [":", "="])
        .map_or((&[], words), |at| (&words[..at], &words[at + 2..]))
}

/// Without what has no bearing on a value: `this.`, `unfolding … in`, and brackets around the whole.
fn plainly<'a>(mut words: Words<'a>) -> Vec<&'a str> {
    let mut plain = Vec::new();
    while let [first, rest @ ..] = words {
        words = match (*first, rest) {
            ("this", [".", rest @ ..]) => rest,
            ("call" | ";", _) => rest,
            ("(", [inner @ .., ")"]) if plain.is_empty() && is_balanced(inner) => inner,
            ("unfolding", _) if let Some(end) = rest.iter().position(|&it| it == "in") => {
                &rest[end + 1..]
            }
            _ => {
                plain.push(*first);
                rest
            }
        };
    }
    plain
}

fn is_balanced(words: Words) -> bool {
    let step =
        |depth: u32, &word| (depth + u32::from(word == "(")).checked_sub((word == ")").into());
    words.iter().try_fold(0, step) == Some(0)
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
