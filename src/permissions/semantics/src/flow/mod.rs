//! A method body as a graph, in which `while` and backward jumps make the same kind of loop.

mod build;
mod loops;
mod skipped;

use std::rc::Rc;

use heaplight_ivl::{Assertion, Expression, Lowered, Statement, Variable};
use heaplight_source::Span;
use petgraph::graph::DiGraph;

use crate::errors::{Attempt, AttemptKind};

pub type NodeId = usize;
pub type LoopId = usize;

/// Without the edges back to the heads of its loops, the graph has no cycle.
#[derive(Debug)]
pub struct Flow {
    /// A run starts at the first.
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
    pub has_jumps: bool,
}

#[derive(Debug)]
pub struct Node {
    pub instruction: Instruction,
    /// For a branch, where it goes if the condition holds.
    pub next: Option<NodeId>,
    pub enclosure: Enclosure,
    pub innermost_loop: Option<LoopId>,
}

#[derive(Debug)]
pub enum Instruction {
    /// Has no control flow. A `Label` only names the heap here, and a `Goto` does nothing.
    Run(Statement),
    Branch {
        condition: Expression,
        is_loop: bool,
        otherwise: NodeId,
        /// The whole `if` or `while`, and the node that follows it.
        statement: Statement,
        after: NodeId,
    },
    /// Stands before each `while` and label. It is the head of a loop, or else does nothing.
    Head { span: Span, invariants: Vec<Assertion> },
    /// The end of a block, where these variables go out of scope.
    Forget(Vec<Variable>),
    /// The end of a `Lowered` statement.
    Conclude(Statement),
    /// The end of the body.
    Return,
}

#[derive(Debug)]
pub struct Loop {
    pub head: NodeId,
    pub parent: Option<LoopId>,
    /// The variables that the loop may change.
    pub modified: Vec<Variable>,
}

/// What the `Lowered` statements around a node say about it.
#[derive(Clone, Debug, Default)]
pub struct Enclosure {
    pub attempt: Option<Rc<Attempt>>,
    pub depth: u8,
    pub silent: bool,
    pub unchecked: bool,
}

impl Enclosure {
    pub fn enter(&self, lowered: &Lowered, span: Span) -> Enclosure {
        let attempt =
            lowered.attempt.clone().map(|wording| Rc::new(AttemptKind::Worded(wording).at(span)));
        Enclosure {
            attempt: attempt.or_else(|| self.attempt.clone()),
            depth: self.depth.saturating_add(1),
            silent: self.silent || lowered.sentence.is_none(),
            unchecked: self.unchecked || lowered.unchecked,
        }
    }
}

impl Flow {
    /// Fails, with the label's span, if a jump enters a loop other than at its head.
    pub fn new(body: &[Statement]) -> Result<Flow, Span> {
        let (nodes, whiles) = build::nodes(body);
        loops::find(nodes, &whiles)
    }

    pub fn graph(&self) -> DiGraph<(), ()> {
        graph_of(&self.nodes)
    }

    pub fn is_inside(&self, node: NodeId, wanted: LoopId) -> bool {
        std::iter::successors(self.nodes[node].innermost_loop, |&inner| self.loops[inner].parent)
            .any(|id| id == wanted)
    }

    pub fn loop_at(&self, head: NodeId) -> Option<LoopId> {
        self.nodes[head].innermost_loop.filter(|&id| self.loops[id].head == head)
    }
}

impl Node {
    pub fn successors(&self) -> impl Iterator<Item = NodeId> {
        let otherwise = if let Instruction::Branch { otherwise, .. } = self.instruction {
            Some(otherwise)
        } else {
            None
        };
        self.next.into_iter().chain(otherwise)
    }
}

/// Has the nodes' numbers.
fn graph_of(nodes: &[Node]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let indices: Vec<_> = nodes.iter().map(|_| graph.add_node(())).collect();
    for (node, &from) in nodes.iter().zip(&indices) {
        for next in node.successors() {
            graph.add_edge(from, indices[next], ());
        }
    }
    graph
}
