//! Each name in the fixed text means what it meant in the task. It may mean a declaration of the
//! student's only if the task leaves that to the student: it has a free one itself, or none at all.

use std::collections::BTreeSet;

use heaplight_api::{Language, Program};
use heaplight_outline::{Declaration, Meaning, Names};

use crate::answer::Answer;
use crate::finding::{Finding, Reason};

/// What C's checks are made of, also where no header names it.
const CHECKS: [&str; 6] = ["assert", "reach_error", "assume", "abort", "exit", "NDEBUG"];

struct Rule<'a> {
    answer: &'a Answer<'a>,
    names: &'a Names<'a>,
    in_task: Names<'a>,
    /// The names that headers and imported files give a meaning.
    provided: BTreeSet<String>,
}

pub(super) fn check(answer: &Answer, names: &Names, library: &[Program]) -> Vec<Finding> {
    let in_task = Names::of(&answer.task.outline);
    let rule = Rule { answer, names, in_task, provided: provided(answer, library) };
    let fixed = (0..answer.origins.len()).filter_map(|own| Some((own, answer.origins[own]?)));
    let mut culprits: Vec<_> =
        fixed.filter_map(|(own, origin)| rule.usurper(own, origin)).collect();
    if answer.language == Language::C {
        culprits.extend(answer.outline.declarations.iter().filter(|it| rule.is_reserved(it)));
    }
    let names: BTreeSet<_> = culprits.into_iter().map(|declaration| declaration.name).collect();
    let finding = |name| (name, Reason::Redeclared(answer.outline.text(name).into()));
    names.into_iter().map(finding).collect()
}

fn provided(answer: &Answer, library: &[Program]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for file in library {
        answer.language.read_outline(file, library, |outline| {
            let global =
                outline.declarations.iter().filter(|it| it.scope.end as usize == file.text.len());
            names.extend(global.map(|declaration| outline.text(declaration.name).to_owned()));
        });
    }
    if answer.language == Language::C {
        let texts = library.iter().map(|file| &*file.text).chain([answer.outline.tokens.source]);
        names.extend(texts.flat_map(heaplight_c::header_words).map(String::from));
    }
    names
}

impl<'a> Rule<'a> {
    /// The student's declaration that a fixed name has come to mean, against the task.
    fn usurper(&self, own: usize, origin: usize) -> Option<&'a Declaration> {
        let tokens = &self.answer.outline.tokens;
        let is_selected = own > 0 && matches!(tokens[own - 1].text, "." | "->");
        let (fixed, mut free): (Vec<&Declaration>, Vec<&Declaration>) =
            self.names.candidates(own).into_iter().partition(|it| self.answer.is_fixed(it.name));
        free.retain(|it| match it.meaning {
            Meaning::Macro => true,
            // After a dot, the type decides.
            _ if is_selected => false,
            Meaning::Method if !self.is_definition(it) => false,
            _ => fixed.first().is_none_or(|first| first.scope.contains(it.scope)),
        });
        let student = *free.first()?;
        let is_called = tokens.get(own + 1).is_some_and(|next| next.text == "(");
        let in_task = self.in_task.candidates(origin);
        let is_placeholder = |it: &&Declaration| {
            it.meaning == student.meaning && !self.answer.task.is_fixed(it.name.start)
        };
        let is_left_open = in_task.iter().any(is_placeholder)
            || match fixed.first() {
                _ if self.provided.contains(tokens[own].text) => false,
                Some(prototype) => {
                    student.meaning == Meaning::Method && self.asks_for_body(prototype)
                }
                // Unlike a function, a macro could assign to its arguments.
                None if student.meaning == Meaning::Macro && is_called => false,
                None => in_task.is_empty() && !tokens[own].text.contains("nondet"),
            };
        (!is_left_open).then_some(student)
    }

    fn is_definition(&self, declaration: &Declaration) -> bool {
        self.answer.outline.members().any(|(_, member)| member.name == declaration.name)
    }

    /// A C prototype without a definition may stand for an input, or for what is to be written. It
    /// is the second if it has parameters, and the task gives the student no function to work on.
    fn asks_for_body(&self, prototype: &Declaration) -> bool {
        let task = self.answer.task;
        let tokens = &self.answer.outline.tokens;
        let parameters = tokens.next_parentheses(prototype.name.end).map(|it| tokens.words(it));
        prototype.meaning == Meaning::Method
            && !matches!(parameters.as_deref(), Some(["(", ")"] | ["(", "void", ")"]))
            && task.outline.members().all(|(_, member)| task.is_fixed(member.name.start))
    }

    /// In C, fixed text also uses names that it does not show: those in the headers' macros.
    fn is_reserved(&self, declaration: &Declaration) -> bool {
        let token = self.answer.outline.tokens.within(declaration.name).first();
        let Some(token) = token.filter(|_| !self.answer.is_fixed(declaration.name)) else {
            return false;
        };
        let is_check = token.text.starts_with("__") || CHECKS.contains(&token.text);
        match declaration.meaning {
            Meaning::Macro => is_check || !token.is_name || self.provided.contains(token.text),
            Meaning::Method => {
                is_check && self.is_definition(declaration) && !self.is_kept(declaration)
            }
            Meaning::Field => false,
            _ => is_check,
        }
    }

    /// Whether the task has this very definition, although it does not fix it.
    fn is_kept(&self, declaration: &Declaration) -> bool {
        let (outline, task) = (self.answer.outline, &self.answer.task.outline);
        let own = outline.members().find(|(_, member)| member.name == declaration.name);
        let given = self.answer.member_in_task(declaration.name);
        own.map(|(span, _)| outline.tokens.words(span)) == given.map(|span| task.tokens.words(span))
    }
}
