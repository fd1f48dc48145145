//! What the loop tells whoever watches it. Watching never changes the result.

use super::graph::arg::{NodeId, Placement};
use super::graph::block::Block;
use super::precision::{Cube, Precision};
use super::refinement::Refinement;
use crate::task::Task;
use crate::values::Tracked;

/// A successor of a node: the state of its block, the predicates there, and its place in the ARG.
pub(crate) struct Successor {
    pub end: usize,
    pub cube: Cube,
    pub placement: Placement,
}

pub(crate) trait Observer {
    /// `errors` are states of the block, which are then examined in this order.
    fn expanded(
        &mut self,
        task: &Task,
        node: NodeId,
        block: &Block,
        successors: &[Successor],
        errors: &[usize],
    );

    fn examines_next_error(&mut self);

    fn refined(&mut self, precision: &Precision, refinement: Refinement);

    /// The item has taken too many values, and is no longer tracked.
    fn banned(&mut self, task: &Task, item: Tracked);

    /// All below the node has been removed.
    fn pruned(&mut self, pivot: NodeId);
}
