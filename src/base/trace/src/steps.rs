use heaplight_source::Span;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A step's position in its trace.
pub type StepId = u32;

/// The steps of a run in the order they were taken. Parents make them a tree of paths.
#[derive(Debug)]
pub struct Trace<Content> {
    steps: Vec<Step<Content>>,
    /// The steps' spans again. Naming a step scans them, which is quick if they lie together.
    spans: Vec<Span>,
}

#[derive(Debug)]
pub struct Step<Content> {
    /// The step before this one on its path.
    pub parent: Option<StepId>,
    /// 0 for a statement or a clause; more for the steps inside one.
    pub depth: u8,
    pub span: Span,
    /// A short word that links rely on: once given, it never changes.
    pub kind: &'static str,
    pub content: Content,
}

/// How a link names a step, so that it outlives changes to the engines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct StepName {
    pub span: Span,
    pub kind: String,
    /// How many earlier steps have the same span and kind.
    pub occurrence: u32,
}

impl<Content> Default for Trace<Content> {
    fn default() -> Self {
        Trace { steps: Vec::new(), spans: Vec::new() }
    }
}

impl<Content> Trace<Content> {
    pub fn push(&mut self, step: Step<Content>) -> StepId {
        self.spans.push(step.span);
        self.steps.push(step);
        self.steps.len() as StepId - 1
    }

    pub fn steps(&self) -> &[Step<Content>] {
        &self.steps
    }

    pub fn get(&self, id: StepId) -> Option<&Step<Content>> {
        self.steps.get(id as usize)
    }

    pub fn name(&self, id: StepId) -> Option<StepName> {
        let step = self.get(id)?;
        let occurrence = self.alike(step.span, step.kind).take_while(|&other| other < id).count();
        Some(StepName { span: step.span, kind: step.kind.into(), occurrence: occurrence as u32 })
    }

    /// The named step, or else the nearest one that this run has.
    pub fn find(&self, name: &StepName) -> Option<StepId> {
        let alike = self.alike(name.span, &name.kind).take(name.occurrence as usize + 1).last();
        alike.or_else(|| self.ids(|span| span.contains(name.span)).next())
    }

    fn alike(&self, span: Span, kind: &str) -> impl Iterator<Item = StepId> {
        self.ids(move |other| other == span).filter(move |&id| self.steps[id as usize].kind == kind)
    }

    fn ids(&self, wanted: impl Fn(Span) -> bool) -> impl Iterator<Item = StepId> {
        (0..).zip(&self.spans).filter(move |&(_, &span)| wanted(span)).map(|(id, _)| id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trace(kinds: &[&'static str]) -> Trace<()> {
        let span = Span { start: 0, end: 4 };
        let mut trace = Trace::default();
        for &kind in kinds {
            trace.push(Step { parent: None, depth: 0, span, kind, content: () });
        }
        trace
    }

    #[test]
    fn a_name_finds_its_step_after_other_steps_were_added() {
        let name = trace(&["fold", "fold"]).name(1).unwrap();
        assert_eq!(trace(&["fold", "merge", "fold", "fold"]).find(&name), Some(2));
    }

    #[test]
    fn a_name_without_its_step_finds_the_nearest() {
        let name = trace(&["fold", "fold"]).name(1).unwrap();
        assert_eq!(trace(&["merge", "fold"]).find(&name), Some(1));
        assert_eq!(trace(&["merge"]).find(&name), Some(0));
    }
}
