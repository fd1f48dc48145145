use heaplight_solver::Interrupt;

use crate::finding::Finding;
use crate::task::Task;

/// How much of the work a search gets. Its own work is multiplied by this number, and the search
/// with the lowest total goes next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Priority {
    Highest = 1,
    High = 2,
    Normal = 3,
    Low = 6,
    Lowest = 9,
}

pub(super) trait Search {
    /// Does a few milliseconds of work. After a finding there is nothing more to do.
    fn advance(&mut self, task: &mut Task) -> Result<Option<Finding>, Interrupt>;

    /// It falls as the search's prospects fade.
    fn priority(&self) -> Priority;
}
