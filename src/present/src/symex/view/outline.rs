//! A proof outline: a member's text, with the state as a formula between its lines.

use std::collections::{BTreeMap, BTreeSet};

use heaplight_ivl::{Statement, StatementKind};
use heaplight_source::Span;
use heaplight_symex::StepKind;
use heaplight_trace::StepId;
use serde::Serialize;
use ts_rs::TS;

use super::latex;
use crate::symex::run::{Presenter, Viewer};

/// How many paths are spelt out between two lines.
const MOST_CASES: usize = 4;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Outline {
    pub member: String,
    pub lines: Vec<OutlineLine>,
    pub text: String,
    pub latex: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct OutlineLine {
    pub indentation: u32,
    pub text: String,
    /// For a formula, the step whose state it shows. Formulas in a row are alternatives.
    pub step: Option<StepId>,
}

struct Outliner<'a> {
    run: Presenter<'a>,
    viewer: Viewer<'a>,
    /// The member's outermost steps, by where they start.
    steps: BTreeMap<u32, Vec<StepId>>,
    /// By the line that they stand above: their column, and the steps that end there.
    states: BTreeMap<u32, (u32, Vec<StepId>)>,
    failing_lines: BTreeSet<u32>,
}

impl Presenter<'_> {
    /// Of the member that the step belongs to.
    pub fn outline(&self, id: StepId) -> Option<Outline> {
        let step = self.trace().get(id)?;
        let viewer = self.viewer_of(step)?;
        let failing_lines =
            viewer.executor.path.findings.diagnostics.iter().map(|it| viewer.line(it.span));
        let mut outliner = Outliner {
            run: *self,
            viewer,
            steps: BTreeMap::new(),
            states: BTreeMap::new(),
            failing_lines: failing_lines.collect(),
        };
        for (id, other) in (0..).zip(self.trace().steps()) {
            let is_aside = matches!(
                other.content.kind(),
                StepKind::Fail
                    | StepKind::Prune
                    | StepKind::Iterate
                    | StepKind::Preserve
                    | StepKind::Vacuous
            );
            if other.content.member == step.content.member && other.depth == 0 && !is_aside {
                outliner.steps.entry(other.span.start).or_default().push(id);
            }
        }
        outliner.block(viewer.body());
        let lines = outliner.lines();
        let member = viewer.member.name(&self.shared().program).to_string();
        Some(Outline { member, text: plain_text(&lines), latex: latex::outline(&lines), lines })
    }
}

impl Outliner<'_> {
    fn block(&mut self, block: &[Statement]) {
        let mut previous = None;
        let mut needs_start = true;
        for statement in block.iter().filter(|it| it.span.start < it.span.end) {
            let (start, inner): (Span, Vec<&[Statement]>) = match &*statement.kind {
                StatementKind::If { condition, then, otherwise } => {
                    (condition.span, vec![then, otherwise])
                }
                StatementKind::While { body, .. } | StatementKind::Block(body) => {
                    (statement.span, vec![body])
                }
                _ => (statement.span, Vec::new()),
            };
            let steps = self.steps.get(&start.start).cloned().unwrap_or_default();
            // A declaration with a value is two statements, which start at the same place.
            let trace = self.run.0.trace();
            let kind = |id: &StepId| trace.get(*id).map(|step| step.content.kind());
            let alike = |one: Option<&StepId>| -> Vec<StepId> {
                steps.iter().filter(|id| kind(id) == one.and_then(kind)).copied().collect()
            };
            let before = alike(steps.first())
                .into_iter()
                .filter_map(|id| self.run.step_before(id))
                .collect();
            let after =
                alike(steps.iter().find(|id| kind(id) == Some(StepKind::Rejoin)).or(steps.last()));
            if needs_start && previous != Some(statement.span.start) {
                self.place(statement.span, before, false);
            }
            (previous, needs_start) = (Some(statement.span.start), !inner.is_empty());
            let is_loop = matches!(*statement.kind, StatementKind::While { .. });
            if inner.is_empty()
                || is_loop && steps.iter().any(|id| kind(id) == Some(StepKind::Rejoin))
            {
                self.place(statement.span, after, true);
            }
            for block in inner {
                self.block(block);
            }
        }
    }

    /// A formula is left out where the statement shares its line with another.
    fn place(&mut self, span: Span, steps: Vec<StepId>, is_after: bool) {
        let sources = &self.viewer.shared.sources;
        let file = sources.file_at(span.start);
        let local = |offset: u32| (offset - file.base) as usize;
        let lead = file.text[..local(span.start)].rsplit('\n').next().unwrap_or_default();
        let rest = file.text.get(local(span.end)..).and_then(|rest| rest.lines().next());
        let rest = rest.unwrap_or_default().trim_start_matches([' ', '\t', ';']);
        let is_alone =
            lead.trim().is_empty() && (!is_after || rest.is_empty() || rest.starts_with("//"));
        let line =
            if is_after { sources.position(span.end).line + 1 } else { self.viewer.line(span) };
        if is_alone && !steps.is_empty() {
            self.states.insert(line, (width(lead), steps));
        }
    }

    fn lines(&self) -> Vec<OutlineLine> {
        let span = self.viewer.member.span(&self.viewer.shared.program);
        let mut lines = Vec::new();
        for (number, line) in
            (self.viewer.line(span)..).zip(self.viewer.shared.sources.text(span).lines())
        {
            if let Some((indentation, steps)) = self.states.get(&number) {
                let first = lines.len();
                for (index, &id) in steps.iter().enumerate().take(MOST_CASES + 1) {
                    let state = &self.run.trace().steps()[id as usize].content.state;
                    let text =
                        if index < MOST_CASES { self.viewer.formula(state) } else { "…".into() };
                    if !lines[first..].iter().any(|other: &OutlineLine| other.text == text) {
                        lines.push(OutlineLine { indentation: *indentation, text, step: Some(id) });
                    }
                }
            }
            let text = line.trim_start();
            let remark = if self.failing_lines.contains(&number) { "  // not proved" } else { "" };
            lines.push(OutlineLine {
                indentation: width(&line[..line.len() - text.len()]),
                text: [text, remark].concat(),
                step: None,
            });
        }
        lines
    }
}

fn width(space: &str) -> u32 {
    space.chars().map(|character| if character == '\t' { 4 } else { 1 }).sum()
}

fn plain_text(lines: &[OutlineLine]) -> String {
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        text += &" ".repeat(line.indentation as usize);
        text += &match line.step {
            None => format!("{}\n", line.text),
            Some(_) if lines[index - 1].step.is_some() => format!("∨ {{ {} }}\n", line.text),
            Some(_) => format!("{{ {} }}\n", line.text),
        };
    }
    text
}
