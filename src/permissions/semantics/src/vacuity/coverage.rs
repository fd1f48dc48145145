//! Finds the places in a verified member that no run reaches.
//!
//! The executor notes its facts at each node. A node is reached if some of those are consistent,
//! and then so are all nodes that dominate it, so one probe serves a whole path. A contradiction
//! that the proof has not noticed cannot have helped it, so Z3 is asked only if it proved
//! something. It is asked about the end, and about the other nodes only if the code assumes something.

use std::collections::BTreeSet;

use heaplight_ivl::{AssertionKind, ExpressionKind, Program, Statement, StatementKind};
use heaplight_logic::{Op, Term, Terms};
use heaplight_solver::{Answer, Effort, Facts, Interrupt, Prover};
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::NodeIndex;

use super::kinds::Vacuity;
use crate::flow::{Flow, Instruction, NodeId};
use crate::member::Member;

/// A node that more paths lead to is taken to be reached.
const MOST_PATHS: usize = 8;

#[derive(Default)]
pub struct Coverage {
    /// By node.
    visits: Vec<Vec<Facts>>,
}

struct Probe<'a> {
    terms: &'a Terms,
    prover: &'a mut Prover,
    may_ask_z3: bool,
    /// The latest facts that were found consistent.
    consistent: Facts,
}

impl Coverage {
    /// A path has got to this node. A member without statements has only the node 0.
    pub fn visit(&mut self, node: NodeId, facts: &Facts) {
        if self.visits.len() <= node {
            self.visits.resize(node + 1, Vec::new());
        }
        let visits = &mut self.visits[node];
        let is_same = |it: &Facts| it.len() == facts.len() && it.shared_length(facts) == it.len();
        if visits.len() <= MOST_PATHS && !visits.last().is_some_and(is_same) {
            visits.push(facts.clone());
        }
    }

    /// For a member that has verified.
    pub fn vacuities(
        &self,
        program: &Program,
        member: Member,
        flow: Option<&Flow>,
        terms: &Terms,
        prover: &mut Prover,
    ) -> Result<Vec<Vacuity>, Interrupt> {
        let may_ask_z3 = prover.tally().z3_proofs > 0;
        let mut probe = Probe { terms, prover, may_ask_z3, consistent: Facts::default() };
        let body = if let Member::Method(id) = member { program[id].body.as_ref() } else { None };
        let (Some(body), Some(flow)) = (body, flow) else {
            let is_vacuous = !self.is_reached(0, &mut probe)?;
            return Ok(Vec::from_iter(is_vacuous.then_some(Vacuity::Start(member))));
        };
        if member.function(program).is_some() {
            return Ok(Vec::new());
        }
        let reached = self.reached_nodes(flow, &mut probe)?;
        if !reached[0] {
            return Ok(vec![Vacuity::Start(member)]);
        }
        let nodes = flow.nodes.iter().zip(&reached).filter(|(_, is_reached)| **is_reached);
        let starts = nodes.filter_map(|(node, _)| start_of(&node.instruction)).collect();
        let mut found = Vec::new();
        find_unreached(body, &starts, &mut found);
        if reached.last() == Some(&false) {
            found.push(Vacuity::End(member));
        }
        Ok(found)
    }

    fn reached_nodes(&self, flow: &Flow, probe: &mut Probe) -> Result<Vec<bool>, Interrupt> {
        let dominators = simple_fast(&flow.graph(), NodeIndex::new(0));
        let has_assumption = flow.nodes.iter().any(|node| {
            matches!(&node.instruction, Instruction::Run(it) if matches!(*it.kind, StatementKind::Inhale(_)))
                && node.enclosure.depth == 0
        });
        let mut reached = vec![false; flow.nodes.len()];
        for node in (0..flow.nodes.len()).rev() {
            if !reached[node] && self.is_reached(node, probe)? {
                for dominator in dominators.dominators(NodeIndex::new(node)).into_iter().flatten() {
                    if std::mem::replace(&mut reached[dominator.index()], true) {
                        break;
                    }
                }
                probe.may_ask_z3 &= has_assumption || node + 1 < flow.nodes.len();
            }
        }
        Ok(reached)
    }

    fn is_reached(&self, node: NodeId, probe: &mut Probe) -> Result<bool, Interrupt> {
        let visits = self.visits.get(node).map_or(&[][..], Vec::as_slice);
        for facts in visits.iter().rev() {
            if visits.len() > MOST_PATHS || probe.is_consistent(facts)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Probe<'_> {
    fn is_consistent(&mut self, facts: &Facts) -> Result<bool, Interrupt> {
        let known = self.consistent.shared_length(facts);
        if known == facts.len() {
            return Ok(true);
        }
        let is_contradictory = if self.may_ask_z3 {
            self.prover.prove(facts, Term::FALSE, Effort::Brief)? == Answer::Proved
        } else {
            self.prover.knows(facts, Term::FALSE)? || self.refutes_one(facts, known)?
        };
        if !is_contradictory {
            self.consistent = facts.clone();
        }
        Ok(!is_contradictory)
    }

    /// The Prover does arithmetic only near a goal, so each new comparison is turned into one.
    fn refutes_one(&mut self, facts: &Facts, known: usize) -> Result<bool, Interrupt> {
        let terms = self.terms;
        let mut earlier = Facts::default();
        for (index, fact) in facts.since(0).into_iter().enumerate() {
            let node = &terms[fact.term];
            let atom = if node.op == Op::Not { &terms[node.arguments[0]] } else { node };
            let compares = matches!(atom.op, Op::Less | Op::LessEqual | Op::Equal | Op::And);
            if index >= known && compares && self.prover.knows(&earlier, terms.not(fact.term))? {
                return Ok(true);
            }
            earlier.push(fact);
        }
        Ok(false)
    }
}

fn start_of(instruction: &Instruction) -> Option<u32> {
    match instruction {
        Instruction::Run(statement)
        | Instruction::Branch { statement, .. }
        | Instruction::Conclude(statement) => Some(statement.span.start),
        Instruction::Head { span, .. } => Some(span.start),
        Instruction::Forget(_) | Instruction::Return => None,
    }
}

/// Collects the first statement of each block in which no reached node starts.
fn find_unreached(block: &[Statement], starts: &BTreeSet<u32>, found: &mut Vec<Vacuity>) {
    for Statement { kind, span } in block.iter().filter(|it| it.span.start < it.span.end) {
        match &**kind {
            StatementKind::Block(body) => find_unreached(body, starts, found),
            StatementKind::Lowered(lowered) if lowered.sentence.is_none() => {}
            StatementKind::Label { .. } => {}
            // This is how people say that they know the code to be dead.
            StatementKind::Assert(assertion)
                if let AssertionKind::Pure(claim) = &*assertion.kind
                    && matches!(*claim.kind, ExpressionKind::Bool(false)) =>
            {
                return;
            }
            _ if starts.range(span.start..span.end).next().is_none() => {
                return found.push(Vacuity::Statement(*span));
            }
            StatementKind::If { then, otherwise, .. } => {
                find_unreached(then, starts, found);
                find_unreached(otherwise, starts, found);
            }
            StatementKind::While { body, .. } => find_unreached(body, starts, found),
            _ => {}
        }
    }
}
