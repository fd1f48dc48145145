//! Finds the loops: each `while` with its body, and each label that a later node jumps back to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use heaplight_ivl::{StatementKind, Variable};
use heaplight_source::Span;
use indexmap::IndexSet;
use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxBuildHasher;

use super::{Flow, Instruction, Loop, Node, NodeId, graph_of};

struct Finder<'a> {
    nodes: &'a [Node],
    graph: DiGraph<(), ()>,
    /// Each reachable node's place in post-order. Only an edge that closes a cycle does not go down.
    ranks: Vec<Option<usize>>,
    /// By head.
    bodies: BTreeMap<NodeId, BTreeSet<NodeId>>,
}

pub(super) fn find(mut nodes: Vec<Node>, whiles: &[Range<NodeId>]) -> Result<Flow, Span> {
    let graph = graph_of(&nodes);
    let order: Vec<NodeId> =
        DfsPostOrder::new(&graph, NodeIndex::new(0)).iter(&graph).map(NodeIndex::index).collect();
    let mut finder =
        Finder { nodes: &nodes, graph, ranks: vec![None; nodes.len()], bodies: BTreeMap::new() };
    for (rank, &id) in order.iter().enumerate() {
        finder.ranks[id] = Some(rank);
    }
    let whiles: BTreeMap<NodeId, Range<NodeId>> =
        whiles.iter().map(|range| (range.start, range.clone())).collect();
    for &head in &order {
        finder.collect(head, whiles.get(&head).cloned().unwrap_or_default())?;
    }
    let (bodies, mut loops) = (finder.bodies, Vec::new());
    for (&head, body) in order.iter().rev().filter_map(|head| bodies.get_key_value(head)) {
        let parent = nodes[head].innermost_loop;
        for &id in body.iter() {
            nodes[id].innermost_loop = Some(loops.len());
        }
        let modified: IndexSet<&Variable, FxBuildHasher> =
            body.iter().flat_map(|&id| targets(&nodes[id])).collect();
        loops.push(Loop { head, parent, modified: modified.into_iter().cloned().collect() });
    }
    let is_jump = |node: &Node| matches!(&node.instruction, Instruction::Run(statement) if matches!(*statement.kind, StatementKind::Goto(_)));
    Ok(Flow { has_jumps: nodes.iter().any(is_jump), nodes, loops })
}

impl Finder<'_> {
    fn predecessors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.graph
            .neighbors_directed(NodeIndex::new(id), Incoming)
            .map(NodeIndex::index)
            .filter(|&id| self.ranks[id].is_some())
    }

    /// Records the loop with this head, if there is one. The loops within it are known already.
    fn collect(&mut self, head: NodeId, written_body: Range<NodeId>) -> Result<(), Span> {
        let closing = self.predecessors(head).filter(|&id| self.ranks[id] <= self.ranks[head]);
        let mut unvisited: Vec<NodeId> =
            closing.chain(written_body.filter(|&id| self.ranks[id].is_some())).collect();
        if unvisited.is_empty() {
            return Ok(());
        }
        let mut body = BTreeSet::from([head]);
        while let Some(id) = unvisited.pop() {
            if self.ranks[id] > self.ranks[head]
                || !matches!(self.nodes[head].instruction, Instruction::Head { .. })
            {
                return Err(self.nearest_head(head));
            }
            if body.insert(id) {
                unvisited.extend(
                    self.predecessors(id)
                        .chain(self.bodies.get(&id).into_iter().flatten().copied()),
                );
            }
        }
        self.bodies.insert(head, body);
        Ok(())
    }

    fn nearest_head(&self, id: NodeId) -> Span {
        let span = |node: &Node| {
            if let Instruction::Head { span, .. } = node.instruction { Some(span) } else { None }
        };
        self.nodes[..=id].iter().rev().chain(&self.nodes[id..]).find_map(span).unwrap_or_default()
    }
}

fn targets(node: &Node) -> &[Variable] {
    let Instruction::Run(statement) = &node.instruction else { return &[] };
    match &*statement.kind {
        StatementKind::Declare(variable)
        | StatementKind::Assign(variable, _)
        | StatementKind::New(variable, _) => std::slice::from_ref(variable),
        StatementKind::Call { targets, .. } => targets,
        _ => &[],
    }
}
