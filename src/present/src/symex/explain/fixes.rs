//! Guesses at small changes to a Viper program that might mend a failed proof. Each only adds
//! something that is itself checked, so none can make a wrong program verify.

use heaplight_ivl::{Expression, ExpressionKind, Operator, Statement, StatementKind};
use heaplight_solver::Interrupt;
use heaplight_source::Span;
use heaplight_symex::{Run, StepKind};
use heaplight_trace::StepId;

use super::case::{Case, settled};
use super::types::{Fix, Insertion};
use super::whereabouts::Remedy;
use crate::symex::run::Presenter;

/// Where a line may go.
#[derive(Clone, Copy)]
enum Anchor {
    Before(Span),
    After(Span),
}

impl Presenter<'_> {
    /// Lists of alternatives, likeliest first. The caller must verify a fix before it offers it.
    pub fn guess_fixes(&self, id: StepId) -> Result<Vec<Vec<Fix>>, Interrupt> {
        Ok(settled(self.case(id).and_then(|mut case| case.fixes()))?.unwrap_or_default())
    }
}

impl Case<'_> {
    fn fixes(&mut self) -> Run<Vec<Vec<Fix>>> {
        if self.viewer.shared.sources.file_at(self.path[0].span.start).base > 0 {
            return Ok(Vec::new());
        }
        let remedies = match &self.failure.obligation.claim {
            Some(claim) => {
                self.whereabouts(claim)?.into_iter().filter_map(|it| it.remedy).collect()
            }
            None => Vec::from_iter(self.stronger_invariant()),
        };
        Ok(remedies.into_iter().map(|remedy| self.alternatives(remedy)).collect())
    }

    fn alternatives(&self, remedy: Remedy) -> Vec<Fix> {
        let anchors = self.anchors();
        let at_each = |line: &str| anchors.iter().map(|&at| self.fix(&[(at, line)])).collect();
        match remedy {
            Remedy::Statement(line) => at_each(&line),
            Remedy::Unfold(instance) => {
                let open = format!("unfold {instance}");
                let close = format!("fold {instance}");
                let mut fixes: Vec<Fix> = at_each(&open);
                if let Some(&Anchor::Before(statement)) = anchors.first() {
                    let end = self.viewer.body().last().map_or(statement, |last| last.span);
                    fixes.extend([statement, end].map(|last| {
                        self.fix(&[
                            (Anchor::Before(statement), &open),
                            (Anchor::After(last), &close),
                        ])
                    }));
                }
                fixes
            }
            Remedy::Invariant(span, clauses) => {
                clauses.iter().filter_map(|clause| self.add_invariant(span, clause)).collect()
            }
        }
    }

    /// Before the failing statement, after the last one that ran, and at the method's end.
    fn anchors(&self) -> Vec<Anchor> {
        let spans = || self.viewer.statements().map(|statement| statement.span);
        let failing = spans().filter(|span| span.contains(self.failure.error.span)).last();
        let mut ran = self
            .path
            .iter()
            .rev()
            .filter(|step| step.depth == 0 && step.content.kind() != StepKind::Fail);
        let latest = ran.find_map(|step| spans().find(|span| span.start == step.span.start));
        let last = self.viewer.body().last().map(|statement| statement.span);
        let first = failing.map(Anchor::Before).or(last.map(Anchor::After));
        first.into_iter().chain(latest.map(Anchor::After)).collect()
    }

    /// For the latest loop: the failed conjunct itself, the bound that the condition suggests, and
    /// the conjunct with that bound replaced by the counter.
    fn stronger_invariant(&self) -> Option<Remedy> {
        let head = self.path.iter().rfind(|step| step.content.kind() == StepKind::Iterate)?.span;
        let (span, condition, _) = self.loop_at(head)?;
        let conjunct = self.viewer.quote(self.failure.obligation.culprit);
        let mut clauses = vec![conjunct.clone()];
        if let ExpressionKind::Operation(operator, sides) = &*condition.kind
            && let [counter, bound] = &sides[..]
        {
            let counter = self.viewer.quote(counter.span);
            let bound = self.viewer.quote(bound.span);
            let sign = if *operator == Operator::Greater { ">=" } else { "<=" };
            let limit = format!("{counter} {sign} {bound}");
            let general = replace_word(&conjunct, &bound, &counter);
            clauses.extend([limit.clone(), general.clone(), format!("{limit} && {general}")]);
        }
        Some(Remedy::Invariant(span, clauses))
    }

    /// The loop that starts here: its span, its condition and the span of its last invariant.
    fn loop_at(&self, head: Span) -> Option<(Span, &Expression, Option<Span>)> {
        self.viewer.statements().find_map(|Statement { kind, span }| match &**kind {
            StatementKind::While { condition, invariants, .. } if span.start == head.start => {
                let written = invariants.iter().map(|it| it.span).filter(|it| span.contains(*it));
                Some((*span, condition, written.max()))
            }
            _ => None,
        })
    }

    /// A permission goes first, as the other invariants may read its location.
    fn add_invariant(&self, head: Span, clause: &str) -> Option<Fix> {
        let (span, condition, last) = self.loop_at(head)?;
        let rest = Span { start: condition.span.end, end: span.end };
        let text = self.viewer.shared.sources.text(rest);
        let after_condition = rest.start
            + text.find(|it| it != ')' && it != ' ').map(|end| text[..end].trim_end().len())?
                as u32;
        let offset = match last {
            Some(last) if self.failure.obligation.claim.is_none() => self.end_of_line(last),
            _ => after_condition,
        };
        let new_line = format!("\n{} ", self.indentation(span));
        let next = self.text().get(offset as usize..)?.trim_start_matches(' ');
        let end = if next.starts_with(char::is_alphabetic) { &*new_line } else { "" };
        let insertion = Insertion { offset, text: format!("{new_line} invariant {clause}{end}") };
        let label =
            format!("Add `invariant {clause}` to the loop on line {}", self.viewer.line(span));
        Some(Fix { label, insertions: vec![insertion] })
    }

    fn fix(&self, lines: &[(Anchor, &str)]) -> Fix {
        let mut labels = Vec::new();
        let mut insertions = Vec::new();
        for &(anchor, line) in lines {
            let (offset, text, side) = match anchor {
                Anchor::Before(span) => {
                    (span.start, format!("{line}\n{}", self.indentation(span)), "before")
                }
                Anchor::After(span) => {
                    (self.end_of_line(span), format!("\n{}{line}", self.indentation(span)), "after")
                }
            };
            let number = self.viewer.shared.sources.position(offset).line;
            labels.push(format!("`{line}` {side} line {number}"));
            insertions.insert(0, Insertion { offset, text });
        }
        Fix { label: format!("Add {}", labels.join(", and ")), insertions }
    }

    fn text(&self) -> &str {
        &self.viewer.shared.sources.file_at(0).text
    }

    fn indentation(&self, span: Span) -> &str {
        let line = self.text().get(..span.start as usize).and_then(|it| it.rsplit('\n').next());
        let line = line.unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    /// The end of the span, or of the comment that follows it.
    fn end_of_line(&self, span: Span) -> u32 {
        let rest = self.text().get(span.end as usize..).and_then(|it| it.lines().next());
        let is_trailing = |rest: &&str| {
            let rest = rest.trim_start_matches([' ', '\t', ';', ')']);
            rest.is_empty() || rest.starts_with("//")
        };
        span.end.min(self.text().len() as u32) + rest.filter(is_trailing).map_or(0, str::len) as u32
    }
}

fn replace_word(text: &str, word: &str, replacement: &str) -> String {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut result = String::new();
    let mut copied = 0;
    for (index, _) in text.match_indices(word) {
        if !text[..index].ends_with(is_letter) && !text[index + word.len()..].starts_with(is_letter)
        {
            result.extend([&text[copied..index], replacement]);
            copied = index + word.len();
        }
    }
    result + &text[copied..]
}
