//! What stands between the CEGAR loop and a user: their choices, the audit, and the recording.

mod choice;
pub mod craig;
pub mod parse;
mod recording;

use std::collections::BTreeMap;

use fastrand::Rng;
use heaplight_solver::Interrupt;
use heaplight_trace::StepName;

use crate::cegar::graph::arg::NodeId;
use crate::cegar::graph::block::Block;
use crate::cegar::observer::{Observer, Successor};
use crate::cegar::path::Path;
use crate::cegar::precision::Precision;
use crate::cegar::prefix::Prefix;
use crate::cegar::refinement::{Basis, Refinement};
use crate::cegar::selection::{self, Selector};
use crate::task::Task;
use crate::values::Tracked;

pub use choice::Pick;
pub use recording::{Event, RecordedRefinement, RecordedState, Recording, Role};

pub struct Session {
    pub recording: Option<Recording>,
    random: Rng,
    /// How many refinements each error has had, by its place in the source.
    occurrences: BTreeMap<(u32, u32), u32>,
    /// How a link names the refinement at hand.
    name: StepName,
}

impl Session {
    pub(crate) fn new(task: &Task) -> Session {
        let kind = Event::Refinement(0).kind().into();
        Session {
            recording: task.settings.record.then(|| Recording::new(task)),
            random: Rng::with_seed(0),
            occurrences: BTreeMap::new(),
            name: StepName { span: Default::default(), kind, occurrence: 0 },
        }
    }

    fn name_refinement(&mut self, task: &Task, path: &Path) {
        let span = task.flow.program[path.error()].span;
        let count = self.occurrences.entry((span.start, span.end)).or_default();
        self.name.span = span;
        self.name.occurrence = *count;
        *count += 1;
    }
}

impl Selector for Session {
    fn select(
        &mut self,
        task: &mut Task,
        precision: &Precision,
        path: &Path,
        prefixes: &[Prefix],
    ) -> Result<Option<Basis>, Interrupt> {
        self.name_refinement(task, path);
        let selected = selection::select(task.settings.select, prefixes, &mut self.random);
        let basis = match choice::chosen(task, &self.name, path, prefixes.len())? {
            Some(basis) => basis,
            None if choice::is_asking(&task.settings) => {
                let basis = Basis::Waiting(selected);
                self.refined(precision, Refinement::new(path.clone(), prefixes.to_vec(), basis));
                return Ok(None);
            }
            None => Basis::Selected(selected),
        };
        if let Basis::Selected(index) | Basis::Chosen(index) = basis
            && task.settings.audit
        {
            craig::audit(task, path, &prefixes[index])?;
        }
        Ok(Some(basis))
    }
}

impl Observer for Session {
    fn expanded(
        &mut self,
        task: &Task,
        node: NodeId,
        block: &Block,
        successors: &[Successor],
        errors: &[usize],
    ) {
        if let Some(recording) = &mut self.recording {
            recording.block(task, node, block, successors, errors);
        }
    }

    fn examines_next_error(&mut self) {
        if let Some(recording) = &mut self.recording {
            recording.next_error();
        }
    }

    fn refined(&mut self, precision: &Precision, refinement: Refinement) {
        if let Some(recording) = &mut self.recording {
            recording.refinement(self.name.clone(), precision, refinement);
        }
    }

    fn banned(&mut self, task: &Task, item: Tracked) {
        if let Some(recording) = &mut self.recording {
            recording.ban(task, item);
        }
    }

    fn pruned(&mut self, pivot: NodeId) {
        if let Some(recording) = &mut self.recording {
            recording.prune(pivot);
        }
    }
}
