//! The CEGAR loop.
//!
//! Clarke, Grumberg, Jha, Lu and Veith, *Counterexample-Guided Abstraction Refinement* (CAV 2000),
//! with the refinement step of Beyer, Löwe and Wendler, *Sliced Path Prefixes* (FORTE 2015).
//!
//! ```text
//! precision := ∅
//! loop
//!     explore the ARG under the precision
//!     if it is complete and has no error:  return safe
//!     σ := a path to an error
//!     if σ is feasible:                    return unsafe
//!     φ := select one of the infeasible sliced prefixes of σ
//!     precision := precision ∪ what the interpolants of φ speak of
//!     remove the part of the ARG that the new precision changes
//! ```

use heaplight_solver::Interrupt;

use super::feasibility::{self, Feasibility};
use super::graph::explorer::{Exploration, Explorer};
use super::observer::Observer;
use super::precision::Precision;
use super::refinement::Refinement;
use super::selection::Selector;
use crate::finding::{Doubt, Finding, Proof};
use crate::task::Task;

pub struct Cegar {
    pub precision: Precision,
    pub explorer: Explorer,
}

impl Cegar {
    pub(crate) fn new(task: &Task) -> Cegar {
        Cegar { precision: Precision::new(task.settings.domain), explorer: Explorer::new(task) }
    }

    /// The body of the loop. Call it until it gives a finding.
    pub(crate) fn step(
        &mut self,
        task: &mut Task,
        session: &mut (impl Selector + Observer),
    ) -> Result<Option<Finding>, Interrupt> {
        let Cegar { precision, explorer } = self;
        let path = match explorer.explore(task, precision, session)? {
            Exploration::Unfinished => return Ok(None),
            Exploration::Complete => return Ok(Some(Finding::Verified(Proof::Graph))),
            Exploration::GaveUp(doubt) => return Ok(Some(Finding::GaveUp(doubt))),
            Exploration::Error(path) => path,
        };
        let prefixes = match feasibility::check(task, precision, &path)? {
            Feasibility::Feasible(run) => return Ok(Some(Finding::Failed(run))),
            Feasibility::Undecided(doubt) => return Ok(explorer.set_aside(doubt)),
            Feasibility::Spurious(prefixes) => prefixes,
        };
        let Some(basis) = session.select(task, precision, &path, &prefixes)? else {
            return Ok(Some(Finding::Waiting));
        };
        let mut refinement = Refinement::new(path, prefixes, basis);
        let Some(pivot) = refinement.apply(task, precision, explorer.is_uniform()) else {
            return Ok(explorer.set_aside(Doubt::NoProgress));
        };
        session.refined(precision, refinement);
        explorer.restart_at(pivot, session);
        Ok(None)
    }
}
