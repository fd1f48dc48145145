//! Finds a task's fixed regions in an answer, and checks that each token of them still has the same
//! place in the syntax tree. Layout, comments and spare semicolons are free.

use std::mem::{Discriminant, discriminant};

use heaplight_api::Language;
use heaplight_outline::{Kind, Node, Outline};
use heaplight_source::Span;

use crate::finding::{Finding, Reason};
use crate::task::Task;

pub(crate) struct Answer<'a> {
    pub language: Language,
    pub task: &'a Task<'a>,
    pub outline: &'a Outline<'a>,
    significant: Vec<bool>,
    /// For each fixed token, its position in the task.
    pub origins: Vec<Option<usize>>,
}

/// One of the nodes around a token.
#[derive(PartialEq)]
enum Surrounding<'a> {
    Member(&'a str),
    Arm(usize),
    Container(Discriminant<Kind>),
    Phrase { is_first: bool, is_last: bool },
}

/// For each token, whether it is more than a spare semicolon.
pub(crate) fn significance(outline: &Outline, language: Language) -> Vec<bool> {
    let mut parentheses = 0;
    let mut previous = ";";
    let mut significant = Vec::new();
    for token in outline.tokens.iter() {
        parentheses += i32::from(token.text == "(") - i32::from(token.text == ")");
        let ends_nothing = parentheses == 0 && matches!(previous, ";" | "{" | "}");
        significant.push(token.text != ";" || (language == Language::C && !ends_nothing));
        previous = token.text;
    }
    significant
}

fn surroundings<'a>(
    outline: &Outline<'a>,
    significant: &[bool],
    position: usize,
) -> Vec<Surrounding<'a>> {
    let describe = |node: &Node| match &node.kind {
        Kind::Member(member) => Surrounding::Member(outline.text(member.name)),
        Kind::Arm(number) => Surrounding::Arm(*number),
        kind if kind.is_phrase() => {
            let own = outline.tokens.positions(node.span);
            let is_last = (position + 1..own.end).all(|later| !significant[later]);
            Surrounding::Phrase { is_first: own.start == position, is_last }
        }
        kind => Surrounding::Container(discriminant(kind)),
    };
    outline.around(outline.tokens[position].span).map(describe).collect()
}

impl<'a> Answer<'a> {
    /// Each region is looked for after the one before it. Of several places with its tokens, it
    /// takes the first where they mean the same.
    pub fn align(
        language: Language,
        task: &'a Task<'a>,
        outline: &'a Outline<'a>,
    ) -> Result<Answer<'a>, Finding> {
        let significant = significance(outline, language);
        let mut rest: Vec<usize> = (0..significant.len()).filter(|&it| significant[it]).collect();
        let origins = vec![None; significant.len()];
        let mut answer = Answer { language, task, outline, significant, origins };
        let in_task = significance(&task.outline, language);
        for region in &task.regions {
            let start = answer.find(region, &rest, &in_task)?;
            for (position, &origin) in rest.drain(..start + region.len()).skip(start).zip(region) {
                answer.origins[position] = Some(origin);
            }
        }
        Ok(answer)
    }

    fn find(&self, region: &[usize], rest: &[usize], in_task: &[bool]) -> Result<usize, Finding> {
        let (tokens, given) = (&self.outline.tokens, &self.task.outline.tokens);
        let mut departure = None;
        let mut longest = (0, rest.first());
        for start in 0..rest.len() {
            let pairs = || rest[start..].iter().copied().zip(region.iter().copied());
            let alike = pairs().take_while(|&(own, it)| tokens[own].text == given[it].text).count();
            if alike == region.len() {
                match pairs().find_map(|(own, origin)| self.departure(own, origin, in_task)) {
                    None => return Ok(start),
                    Some(found) => _ = departure.get_or_insert(found),
                }
            } else if alike > longest.0 {
                longest = (alike, rest.get(start + alike).or(rest.last()));
            }
        }
        let place = longest.1.map_or(Span::default(), |&position| tokens[position].span);
        Err(departure.unwrap_or((place, Reason::Changed(self.line_in_task(region[longest.0])))))
    }

    /// How a token's place differs from that in the task. Without both trees, the depth must do.
    fn departure(&self, own: usize, origin: usize, in_task: &[bool]) -> Option<Finding> {
        let (task, span) = (&self.task.outline, self.outline.tokens[own].span);
        if !(task.is_parsed && self.outline.is_parsed) {
            let is_first = self.task.regions.iter().any(|region| region[0] == origin);
            let has_moved = is_first && braces(task, origin) != braces(self.outline, own);
            return has_moved.then(|| (span, Reason::Moved(self.line_in_task(origin))));
        }
        let before = surroundings(task, in_task, origin);
        let after = surroundings(self.outline, &self.significant, own);
        match (before.first(), after.first()) {
            _ if before == after => None,
            (Some(one @ Surrounding::Phrase { .. }), Some(other)) if one != other => {
                Some((span, Reason::Extended(self.line_in_task(origin))))
            }
            _ => Some((span, Reason::Moved(self.line_in_task(origin)))),
        }
    }

    pub fn line_in_task(&self, origin: usize) -> String {
        let tokens = &self.task.outline.tokens;
        let (before, after) = tokens.source.split_at(tokens[origin].span.start as usize);
        let start = before.rfind('\n').map_or(0, |index| index + 1);
        format!("{}{}", &before[start..], after.lines().next().unwrap_or_default()).trim().into()
    }

    /// The positions of the tokens in a span that count.
    pub fn positions(&self, span: Span) -> impl DoubleEndedIterator<Item = usize> {
        self.outline.tokens.positions(span).filter(|&position| self.significant[position])
    }

    pub fn is_fixed(&self, span: Span) -> bool {
        self.positions(span).all(|position| self.origins[position].is_some())
    }

    pub fn has_fixed_text(&self, span: Span) -> bool {
        self.positions(span).any(|position| self.origins[position].is_some())
    }

    /// The clauses, statements and other phrases in a span that the task fixes.
    pub fn fixed_phrases(&self, span: Span) -> impl Iterator<Item = &'a Node> {
        self.outline.within(span).filter(|it| it.kind.is_phrase() && self.has_fixed_text(it.span))
    }

    /// The span of the member in the task that has the name of one in the answer.
    pub fn member_in_task(&self, name: Span) -> Option<Span> {
        let (task, name) = (&self.task.outline, self.outline.text(name));
        task.members().find(|(_, member)| task.text(member.name) == name).map(|(span, _)| span)
    }

    /// The gap that a free token lies in, as a span of the answer and as one of the task.
    pub fn gap_around(&self, position: usize) -> (Span, Span) {
        let (tokens, given) = (&self.outline.tokens, &self.task.outline.tokens);
        let fixed = |own: usize| Some((tokens[own].span, given[self.origins[own]?].span));
        let (mut own, mut in_task) = (tokens.everything(), given.everything());
        if let Some(before) = (0..position).rev().find_map(fixed) {
            own.start = before.0.end;
            in_task.start = before.1.end;
        }
        if let Some(after) = (position..tokens.len()).find_map(fixed) {
            own.end = after.0.start;
            in_task.end = after.1.start;
        }
        (own, in_task)
    }
}

/// How many braces are open before a token.
fn braces(outline: &Outline, position: usize) -> i32 {
    let before = outline.tokens[..position].iter();
    before.map(|token| i32::from(token.text == "{") - i32::from(token.text == "}")).sum()
}
