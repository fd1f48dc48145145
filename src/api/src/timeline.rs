//! Moving through a trace. It works the same for every engine: a step comes after the deeper
//! steps that are inside it.

use heaplight_source::Span;
use heaplight_trace::{StepId, StepName, Trace};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Move {
    /// To this step, or to the last one if the trace is shorter.
    To(StepId),
    /// To the next step that is not inside this one.
    Over(StepId),
    /// To the previous step that is no deeper than this one.
    Back(StepId),
    /// To the first step inside this one, or else to the very next step.
    Into(StepId),
    /// To the step that this one is inside of.
    Out(StepId),
    /// To a step that starts in the span. Repeating the move visits each of them in turn.
    Within {
        span: Span,
        after: Option<StepId>,
    },
    Named(StepName),
    Marked(Mark),
    /// To the step that reported the outcome's diagnostic with this index.
    Diagnostic(u32),
}

/// How a lesson names a step. With no kind, only the outermost steps count.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[ts(rename = "StepMark")]
pub struct Mark {
    /// Where the step starts.
    pub span: Option<Span>,
    pub kind: Option<String>,
    pub occurrence: u32,
}

/// Where a move ended.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub id: StepId,
    pub name: StepName,
    pub depth: u8,
    pub has_inner_steps: bool,
}

/// A step that is marked on the timeline.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Landmark {
    pub step: StepId,
    pub kind: LandmarkKind,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum LandmarkKind {
    /// The start of a member, a refinement or the like.
    Section,
    Failure,
}

/// A trace without its engine's content.
pub trait Timeline {
    fn length(&self) -> u32;

    /// The span and depth of a step that exists.
    fn shape(&self, id: StepId) -> (Span, u8);

    fn name(&self, id: StepId) -> Option<StepName>;

    fn find(&self, name: &StepName) -> Option<StepId>;
}

impl<Content> Timeline for Trace<Content> {
    fn length(&self) -> u32 {
        self.steps().len() as u32
    }

    fn shape(&self, id: StepId) -> (Span, u8) {
        let step = &self.steps()[id as usize];
        (step.span, step.depth)
    }

    fn name(&self, id: StepId) -> Option<StepName> {
        Trace::name(self, id)
    }

    fn find(&self, name: &StepName) -> Option<StepId> {
        Trace::find(self, name)
    }
}

impl dyn Timeline + '_ {
    /// Only the engine can answer [`Move::Diagnostic`].
    pub(crate) fn target(&self, movement: &Move) -> Option<StepId> {
        let last = self.length().checked_sub(1)?;
        let depth = |id: StepId| self.shape(id.min(last)).1;
        match *movement {
            Move::To(id) => Some(id.min(last)),
            Move::Over(from) => (from..=last).skip(1).find(|&id| depth(id) <= depth(from)),
            Move::Back(from) => (0..from.min(last)).rfind(|&id| depth(id) <= depth(from)),
            Move::Into(from) => {
                let inner = (0..from.min(last)).rev().take_while(|&id| depth(id) > depth(from));
                inner.last().or_else(|| (from..=last).nth(1))
            }
            Move::Out(from) => (from..=last).find(|&id| depth(id) < depth(from)),
            Move::Within { span, after } => self.within(span, after),
            Move::Named(ref name) => self.find(name),
            Move::Marked(ref mark) => self.marked(mark),
            Move::Diagnostic(_) => None,
        }
    }

    pub(crate) fn place(&self, id: StepId) -> Option<Place> {
        let name = self.name(id)?;
        let depth = self.shape(id).1;
        let has_inner_steps = id > 0 && self.shape(id - 1).1 > depth;
        Some(Place { id, name, depth, has_inner_steps })
    }

    fn marked(&self, mark: &Mark) -> Option<StepId> {
        let is_placed = |&id: &StepId| {
            mark.span.is_none_or(|span| (span.start..=span.end).contains(&self.shape(id).0.start))
        };
        let steps = (0..self.length()).filter(is_placed);
        let outermost = steps.clone().map(|id| self.shape(id).1).min()?;
        let is_wanted = |&id: &StepId| match &mark.kind {
            Some(kind) => self.name(id).is_some_and(|name| name.kind == *kind),
            None => self.shape(id).1 == outermost,
        };
        steps.filter(is_wanted).nth(mark.occurrence as usize)
    }

    fn within(&self, span: Span, after: Option<StepId>) -> Option<StepId> {
        let starts_within =
            |&id: &StepId| (span.start..=span.end).contains(&self.shape(id).0.start);
        let mut steps: Vec<_> = (0..self.length()).filter(starts_within).collect();
        let outermost = steps.iter().map(|&id| self.shape(id).1).min()?;
        steps.retain(|&id| self.shape(id).1 == outermost);
        let current = steps.iter().position(|&id| Some(id) == after);
        Some(steps[current.map_or(0, |index| (index + 1) % steps.len())])
    }
}

#[cfg(test)]
mod tests {
    use heaplight_trace::Step;

    use super::*;

    /// Steps as (start, depth): a statement, another with two conjuncts, and the first again.
    fn target(movement: Move) -> Option<StepId> {
        let mut trace = Trace::default();
        for (start, depth) in [(0, 0), (12, 1), (14, 1), (10, 0), (0, 0)] {
            let span = Span { start, end: start + 1 };
            trace.push(Step { parent: None, depth, span, kind: "step", content: () });
        }
        (&trace as &dyn Timeline).target(&movement)
    }

    #[test]
    fn stepping_skips_inner_steps_and_ends_at_the_edges() {
        assert_eq!(target(Move::Over(0)), Some(3));
        assert_eq!(target(Move::Over(1)), Some(2));
        assert_eq!(target(Move::Back(3)), Some(0));
        assert_eq!(target(Move::Into(3)), Some(1));
        assert_eq!(target(Move::Into(1)), Some(2));
        assert_eq!(target(Move::Out(1)), Some(3));
        assert_eq!(target(Move::Over(4)), None);
        assert_eq!(target(Move::Back(0)), None);
        assert_eq!(target(Move::To(99)), Some(4));
    }

    #[test]
    fn a_line_leads_to_each_of_its_visits_in_turn() {
        let line = |after| target(Move::Within { span: Span { start: 0, end: 9 }, after });
        assert_eq!([line(Some(3)), line(Some(0)), line(Some(4))], [Some(0), Some(4), Some(0)]);
    }
}
