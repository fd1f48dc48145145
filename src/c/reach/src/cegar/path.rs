use heaplight_c::{EdgeId, LocationId};

use super::graph::arg::NodeId;
use crate::program::{Flow, Move};

/// A path of the ARG from its root to an error. A *position* lies between two moves: position 0 is
/// before the first.
#[derive(Clone, Default)]
pub struct Path {
    pub moves: Vec<Move>,
    /// The nodes that it passes, with their positions.
    pub nodes: Vec<(usize, NodeId)>,
}

impl Path {
    pub fn location(&self, flow: &Flow, position: usize) -> LocationId {
        position.checked_sub(1).map_or(flow.start(), |index| self.moves[index].to).location
    }

    pub fn error(&self) -> EdgeId {
        self.moves[self.moves.len() - 1].edge
    }
}
