//! The abstract reachability graph.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Cube;
use crate::program::Point;
use crate::values::Values;

pub(crate) type NodeId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Abstract {
    pub point: Point,
    pub values: Values,
    pub cube: Cube,
}

pub(crate) struct Node {
    pub state: Abstract,
    pub parent: Option<NodeId>,
    /// The version of the precision under which the parent's block led here.
    pub version: u32,
    children: Vec<NodeId>,
    /// The nodes that have a successor which this one covers.
    covers: Vec<NodeId>,
    is_removed: bool,
    is_queued: bool,
}

pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    reached: FxHashMap<Abstract, NodeId>,
    queue: VecDeque<NodeId>,
}

impl Graph {
    pub fn new(point: Point) -> Graph {
        let mut graph =
            Graph { nodes: Vec::new(), reached: FxHashMap::default(), queue: VecDeque::new() };
        graph.insert(Abstract { point, values: Values::default(), cube: [].into() }, None, 0);
        graph
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn states(&self) -> impl Iterator<Item = &Abstract> {
        self.nodes.iter().filter(|node| !node.is_removed).map(|node| &node.state)
    }

    /// The next node to expand, breadth first, which keeps error paths short.
    pub fn next(&mut self) -> Option<NodeId> {
        let nodes = &mut self.nodes;
        let id = std::iter::from_fn(|| self.queue.pop_front())
            .find(|&id| !nodes[id as usize].is_removed)?;
        nodes[id as usize].is_queued = false;
        Some(id)
    }

    /// The new node, or else the one that covers the state.
    pub fn add(&mut self, state: Abstract, parent: NodeId, version: u32) -> Result<NodeId, NodeId> {
        if let Some(&known) = self.reached.get(&state) {
            let covers = &mut self.nodes[known as usize].covers;
            covers.extend((covers.last() != Some(&parent)).then_some(parent));
            return Err(known);
        }
        let id = self.insert(state, Some(parent), version);
        self.nodes[parent as usize].children.push(id);
        Ok(id)
    }

    fn insert(&mut self, state: Abstract, parent: Option<NodeId>, version: u32) -> NodeId {
        let id = self.nodes.len() as NodeId;
        self.reached.insert(state.clone(), id);
        let (children, covers) = (Vec::new(), Vec::new());
        self.nodes.push(Node {
            state,
            parent,
            version,
            children,
            covers,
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
    pub fn restart_at(&mut self, pivot: NodeId) {
        if pivot == 0 {
            *self = Graph::new(self.node(0).state.point);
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
        reopened.into_iter().chain([pivot]).for_each(|id| self.reopen(id));
    }

    pub fn reopen(&mut self, id: NodeId) {
        if !std::mem::replace(&mut self.nodes[id as usize].is_queued, true) {
            self.queue.push_front(id);
        }
    }
}
