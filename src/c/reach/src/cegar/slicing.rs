//! The extraction of infeasible sliced prefixes, for any domain.
//!
//! Beyer, Löwe and Wendler, *Sliced Path Prefixes: An Effective Method to Enable Refinement
//! Selection* (FORTE 2015). `SP` is the domain's strongest postcondition.
//!
//! ```text
//! Σ := ∅;  σf := ⟨⟩                  σf is always feasible
//! for each operation op of the path
//!     if SP(σf · op) is false
//!         Σ  := Σ ∪ { σf · op }      an infeasible sliced prefix
//!         σf := σf · [true]          the contradicted assumption is sliced away
//!     else
//!         σf := σf · op
//! ```
//!
//! A sliced prefix assumes less than the path does. So its interpolants are interpolants of the
//! path too, and any prefix excludes the whole path.

use std::rc::Rc;

use heaplight_solver::Interrupt;

use super::path::Path;
use super::prefix::{Interpolants, Prefix};
use crate::task::Task;

/// The feasible path σf, as a domain sees it.
pub(crate) trait FeasiblePath {
    /// Appends the path's move with this index, and says whether that was feasible. If it was not,
    /// the move is appended without its assumption.
    fn append(&mut self, task: &mut Task, path: &Path, index: usize) -> Result<bool, Interrupt>;

    /// The interpolants of the prefix with this number, unless the domain passes it over.
    fn interpolate(
        &mut self,
        task: &mut Task,
        path: &Path,
        number: usize,
    ) -> Result<Option<Interpolants>, Interrupt>;
}

pub(crate) fn sliced_prefixes(
    task: &mut Task,
    path: &Path,
    feasible: &mut impl FeasiblePath,
) -> Result<Vec<Prefix>, Interrupt> {
    // A prefix is known by its last move: the earlier ones in this list are sliced away from it.
    let mut contradictions = Vec::new();
    for index in 0..path.moves.len() {
        if !feasible.append(task, path, index)? {
            contradictions.push(index);
        }
    }
    let contradictions: Rc<[usize]> = contradictions.into();
    let mut prefixes = Vec::new();
    for (number, &end) in contradictions.iter().enumerate() {
        if let Some(interpolants) = feasible.interpolate(task, path, number)? {
            prefixes.push(Prefix::new(task, end, contradictions.clone(), interpolants));
        }
    }
    Ok(prefixes)
}
