//! What a call, a loop or a wand takes from the heap, and what it leaves as the frame.

use heaplight_symex::{Checkpoint, Chunk, Heap, StepKind};
use heaplight_trace::StepId;

use super::formula::separated;
use super::grid::heaps;
use super::naming::Naming;
use crate::symex::run::{Presenter, Viewer};

pub(super) struct Handover<'a> {
    pub start: &'a Checkpoint,
    /// The heap once the footprint is gone. It may also have chunks that are new.
    left: &'a Heap,
}

impl Presenter<'_> {
    pub(super) fn handover(&self, id: StepId) -> Option<Handover<'_>> {
        let step = self.trace().get(id)?;
        let path = self.path_to(id);
        let before = || self.trace().get(self.step_before(id)?);
        let (start, left) = match step.content.kind() {
            StepKind::Establish | StepKind::Package | StepKind::Apply => (before()?, step),
            StepKind::Frame => (
                *path
                    .iter()
                    .rfind(|it| it.depth < step.depth && it.content.kind() != StepKind::Fail)?,
                step,
            ),
            StepKind::Call => {
                let inside = path.iter().rev().skip(1);
                let mut inside = inside
                    .take_while(|it| it.depth > step.depth || it.content.kind() == StepKind::Fail);
                (
                    before()?,
                    inside
                        .find(|it| it.content.kind() == StepKind::Frame)
                        .copied()
                        .or_else(before)?,
                )
            }
            _ => return None,
        };
        Some(Handover { start: &start.content.state, left: &left.content.state.heap })
    }
}

impl Handover<'_> {
    /// Whether all of the chunk, as it is now, stayed behind.
    pub fn leaves(&self, chunk: &Chunk) -> bool {
        let is_same = |left: &std::rc::Rc<Chunk>| left.claim.amount == chunk.claim.amount;
        self.start.heap.find(chunk).is_some() && self.left.find(chunk).is_some_and(is_same)
    }

    /// The footprint and the frame, as formulas.
    pub fn formulas(&self, viewer: Viewer, naming: &Naming) -> (String, String) {
        let mut footprint = Vec::new();
        let mut frame = Vec::new();
        for chunk in viewer.visible_chunks(&self.start.heap) {
            let Some(rest) = self.left.find(chunk) else {
                footprint.push(naming.chunk(chunk));
                continue;
            };
            frame.push(&**rest);
            if chunk.claim.is_quantified() {
                let parts =
                    rest.taken.iter().take(rest.taken.len().saturating_sub(chunk.taken.len()));
                footprint.extend(parts.map(|part| naming.resource(part, None)));
            } else if rest.claim.amount != chunk.claim.amount {
                let amount = viewer.terms.subtract(chunk.claim.amount, rest.claim.amount);
                footprint.push(naming.chunk(&chunk.with_amount(amount)));
            }
        }
        let footprint = if footprint.is_empty() { "emp".into() } else { footprint.join(" ∗ ") };
        (footprint, separated(naming, &frame))
    }
}

/// Inside a loop or a package: what is held, and what has been put aside, if anything has.
pub(super) fn inside(
    viewer: Viewer,
    naming: &Naming,
    state: &Checkpoint,
) -> Option<(String, String)> {
    let frame: Vec<_> = heaps(state).skip(1).flat_map(|it| viewer.visible_chunks(it)).collect();
    let held = viewer.visible_chunks(&state.heap);
    (!frame.is_empty()).then(|| (separated(naming, &held), separated(naming, &frame)))
}
