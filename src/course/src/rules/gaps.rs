//! What is written into a gap stays in it. Where the task has a syntax tree, [`Answer::align`] has
//! checked most of that. A task may also be incomplete, as with `r := ` before a gap.

use std::ops::Range;

use heaplight_api::Program;
use heaplight_outline::{Kind, Token};
use heaplight_source::Span;

use crate::answer::Answer;
use crate::finding::{Finding, Reason};

/// The tokens between two fixed ones, or before the first or after the last.
struct Gap {
    own: Range<usize>,
    in_task: Range<usize>,
}

pub(super) fn check(answer: &Answer) -> Vec<Finding> {
    let tokens = &answer.outline.tokens;
    let given = &answer.task.outline.tokens;
    let mut findings = Vec::new();
    for Gap { own, in_task } in gaps(answer) {
        let Some(text) = tokens[own.clone()].iter().map(|it| it.span).reduce(Span::to) else {
            continue;
        };
        let line = answer.line_in_task(in_task.start.saturating_sub(1));
        let is_in_phrase = answer.outline.around(text).any(|it| it.kind.is_phrase());
        let escapes = lowest_depth(&tokens[own]) < lowest_depth(&given[in_task.clone()]);
        if answer.task.outline.is_parsed {
            findings.extend((is_in_phrase && escapes).then_some((text, Reason::Extended(line))));
        } else if escapes || wraps_fixed_text(answer, text, &given[in_task.clone()]) {
            findings
                .push((text, Reason::Moved(answer.line_in_task(in_task.end.min(given.len() - 1)))));
        } else if extends_a_whole_phrase(answer, text) {
            findings.push((text, Reason::Extended(line)));
        }
    }
    findings
}

fn gaps(answer: &Answer) -> Vec<Gap> {
    let fixed = answer.origins.iter().enumerate().filter_map(|(own, it)| Some((own, (*it)?)));
    let end = (answer.origins.len(), answer.task.outline.tokens.len());
    let mut start = (0, 0);
    let mut gaps = Vec::new();
    for (own, origin) in fixed.chain([end]) {
        gaps.push(Gap { own: start.0..own, in_task: start.1..origin });
        start = (own + 1, origin + 1);
    }
    gaps
}

/// Below zero if the tokens close a bracket that they did not open.
fn lowest_depth(tokens: &[Token]) -> i32 {
    let mut depth = 0;
    let depths = tokens.iter().map(|token| {
        depth += token.nesting();
        depth
    });
    depths.fold(0, i32::min)
}

/// Whether an `if`, a loop or a member starts in the gap and goes on into fixed text, although the
/// task's gap does not have its first word.
fn wraps_fixed_text(answer: &Answer, gap: Span, given: &[Token]) -> bool {
    answer.outline.nodes.iter().any(|node| {
        let first = answer.outline.tokens.within(node.span).first().map(|token| token.text);
        matches!(node.kind, Kind::If | Kind::Loop { .. } | Kind::Member(_))
            && gap.range().contains(&(node.span.start as usize))
            && answer.has_fixed_text(node.span)
            && !given.iter().any(|token| Some(token.text) == first)
    })
}

/// Whether a phrase has fixed text that is complete without its part in the gap.
fn extends_a_whole_phrase(answer: &Answer, gap: Span) -> bool {
    answer.fixed_phrases(answer.outline.tokens.everything()).any(|phrase| {
        let added =
            phrase.span.start.max(gap.start) as usize..phrase.span.end.min(gap.end) as usize;
        if added.is_empty() || answer.positions(added.clone().into()).next().is_none() {
            return false;
        }
        let mut text = answer.outline.tokens.source.to_owned();
        text.replace_range(added, " ");
        let shortened = Program { name: String::new(), text };
        answer.language.read_outline(&shortened, &[], |outline| outline.is_parsed)
    })
}
