//! The nodes of the ARG: a tree, in which a node may also cover successors of other nodes.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::cegar::precision::Cube;
use crate::program::Point;
use crate::values::Values;

pub type NodeId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AbstractState {
    pub point: Point,
    pub values: Values,
    pub cube: Cube,
}

#[derive(Clone, Copy)]
pub(crate) enum Placement {
    New(NodeId),
    CoveredBy(NodeId),
}

pub(crate) struct Node {
    pub state: AbstractState,
    pub parent: Option<NodeId>,
    /// The version of the precision under which the parent's block led here.
    pub version: u32,
    children: Vec<NodeId>,
    /// The nodes that have a successor which this one covers.
    covers: Vec<NodeId>,
    is_removed: bool,
    is_queued: bool,
}

pub struct Arg {
    nodes: Vec<Node>,
    reached: FxHashMap<AbstractState, NodeId>,
    queue: VecDeque<NodeId>,
}

impl AbstractState {
    /// It knows nothing.
    pub(crate) fn initial(point: Point) -> AbstractState {
        AbstractState { point, values: Values::default(), cube: [].into() }
    }
}

impl Arg {
    pub(crate) const ROOT: NodeId = 0;

    pub(crate) fn new(point: Point) -> Arg {
        let mut arg =
            Arg { nodes: Vec::new(), reached: FxHashMap::default(), queue: VecDeque::new() };
        arg.insert(AbstractState::initial(point), None, 0);
        arg
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// With the nodes that have been removed.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn states(&self) -> impl Iterator<Item = &AbstractState> {
        self.nodes.iter().filter(|node| !node.is_removed).map(|node| &node.state)
    }

    /// The next node to expand, breadth first, which keeps error paths short.
    pub(crate) fn next_waiting(&mut self) -> Option<NodeId> {
        let nodes = &mut self.nodes;
        let id = std::iter::from_fn(|| self.queue.pop_front())
            .find(|&id| !nodes[id as usize].is_removed)?;
        nodes[id as usize].is_queued = false;
        Some(id)
    }

    pub(crate) fn add(&mut self, state: AbstractState, parent: NodeId, version: u32) -> Placement {
        if let Some(&known) = self.reached.get(&state) {
            let covers = &mut self.nodes[known as usize].covers;
            if covers.last() != Some(&parent) {
                covers.push(parent);
            }
            return Placement::CoveredBy(known);
        }
        let id = self.insert(state, Some(parent), version);
        self.nodes[parent as usize].children.push(id);
        Placement::New(id)
    }

    fn insert(&mut self, state: AbstractState, parent: Option<NodeId>, version: u32) -> NodeId {
        let id = self.nodes.len() as NodeId;
        self.reached.insert(state.clone(), id);
        self.nodes.push(Node {
            state,
            parent,
            version,
            children: Vec::new(),
            covers: Vec::new(),
            is_removed: false,
            is_queued: true,
        });
        self.queue.push_back(id);
        id
    }

    /// From the root down to the node.
    pub fn ancestry(&self, id: NodeId) -> Vec<NodeId> {
        let mut line: Vec<_> =
            std::iter::successors(Some(id), |&id| self.node(id).parent).collect();
        line.reverse();
        line
    }

    /// Removes all below a node. It is expanded again, and so is each node that has lost a cover.
    pub(crate) fn restart_at(&mut self, pivot: NodeId) {
        if pivot == Arg::ROOT {
            *self = Arg::new(self.node(Arg::ROOT).state.point);
            return;
        }
        let mut doomed = std::mem::take(&mut self.nodes[pivot as usize].children);
        let mut reopened = Vec::new();
        while let Some(id) = doomed.pop() {
            let node = &mut self.nodes[id as usize];
            node.is_removed = true;
            self.reached.remove(&node.state);
            doomed.append(&mut node.children);
            reopened.append(&mut node.covers);
        }
        for id in reopened {
            self.reopen(id);
        }
        self.reopen(pivot);
    }

    pub(crate) fn reopen(&mut self, id: NodeId) {
        if !std::mem::replace(&mut self.nodes[id as usize].is_queued, true) {
            self.queue.push_front(id);
        }
    }
}
