//! Lays statements out as nodes, in source order.

use std::ops::Range;

use heaplight_ivl::{Expression, Name, Statement, StatementKind};
use rustc_hash::FxHashMap;

use super::{Enclosure, Instruction, Node, NodeId, skipped};

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    whiles: Vec<Range<NodeId>>,
    labels: FxHashMap<Name, NodeId>,
    jumps: Vec<(NodeId, Name)>,
    /// The declarations that each jump passes over.
    skipped: Vec<Vec<Statement>>,
}

/// The nodes, and those of each `while`, starting with its head.
pub(super) fn nodes(body: &[Statement]) -> (Vec<Node>, Vec<Range<NodeId>>) {
    let mut builder = Builder { skipped: skipped::declarations(body), ..Builder::default() };
    builder.sequence(body, &Enclosure::default());
    let end = builder.push(Instruction::Return, &Enclosure::default());
    builder.nodes[end].next = None;
    for (jump, label) in &builder.jumps {
        builder.nodes[*jump].next = Some(builder.labels[label]);
    }
    (builder.nodes, builder.whiles)
}

impl Builder {
    fn push(&mut self, instruction: Instruction, enclosure: &Enclosure) -> NodeId {
        let id = self.nodes.len();
        self.nodes.push(Node {
            instruction,
            next: Some(id + 1),
            enclosure: enclosure.clone(),
            innermost_loop: None,
        });
        id
    }

    fn sequence(&mut self, statements: &[Statement], enclosure: &Enclosure) {
        for statement in statements.iter() {
            self.statement(statement, enclosure);
        }
    }

    /// Returns the block's last node.
    fn block(&mut self, statements: &[Statement], enclosure: &Enclosure) -> NodeId {
        self.sequence(statements, enclosure);
        self.push(Instruction::Forget(Statement::declared(statements)), enclosure)
    }

    /// Fills in the place of a branch, once all of its statement is laid out.
    fn branch(
        &mut self,
        at: NodeId,
        statement: &Statement,
        condition: &Expression,
        otherwise: NodeId,
    ) {
        self.nodes[at].instruction = Instruction::Branch {
            condition: condition.clone(),
            is_loop: matches!(*statement.kind, StatementKind::While { .. }),
            otherwise,
            statement: statement.clone(),
            after: self.nodes.len(),
        };
    }

    fn statement(&mut self, statement: &Statement, enclosure: &Enclosure) {
        let span = statement.span;
        match &*statement.kind {
            StatementKind::If { condition, then, otherwise } => {
                let branch = self.push(Instruction::Return, enclosure);
                let last = self.block(then, enclosure);
                self.nodes[last].next = Some(self.block(otherwise, enclosure) + 1);
                self.branch(branch, statement, condition, last + 1);
            }
            StatementKind::While { condition, invariants, body } => {
                let head = self
                    .push(Instruction::Head { span, invariants: invariants.clone() }, enclosure);
                let branch = self.push(Instruction::Return, enclosure);
                let last = self.block(body, enclosure);
                self.branch(branch, statement, condition, last + 1);
                self.nodes[last].next = Some(head);
                self.whiles.push(head..last + 1);
            }
            StatementKind::Label { name, invariants } => {
                let head = self
                    .push(Instruction::Head { span, invariants: invariants.clone() }, enclosure);
                self.labels.insert(name.clone(), head);
                self.push(Instruction::Run(statement.clone()), enclosure);
            }
            StatementKind::Goto(label) => {
                for declaration in std::mem::take(&mut self.skipped[self.jumps.len()]) {
                    let at_jump = Statement { span, ..declaration };
                    self.push(Instruction::Run(at_jump), enclosure);
                }
                let jump = self.push(Instruction::Run(statement.clone()), enclosure);
                self.jumps.push((jump, label.clone()));
            }
            StatementKind::Block(body) => _ = self.block(body, enclosure),
            StatementKind::Lowered(lowered) => {
                self.sequence(&lowered.body, &enclosure.enter(lowered, span));
                self.push(Instruction::Conclude(statement.clone()), enclosure);
            }
            _ => _ = self.push(Instruction::Run(statement.clone()), enclosure),
        }
    }
}
