//! The passive graph as people see it: without empty blocks, and with a number for each step.

use crate::passive::{Command, Passive, Rule};

#[derive(Default)]
pub struct Outline {
    pub nodes: Vec<OutlineNode>,
    /// For each obligation, the step at which it enters the formula. None is the member's last.
    pub owners: Vec<Option<usize>>,
}

#[derive(Clone, Default)]
pub struct OutlineNode {
    pub is_step: bool,
    /// Whether several blocks lead here.
    pub is_shared: bool,
    pub successors: Vec<usize>,
    /// The step that this block is shown with.
    pub owner: Option<usize>,
    has_checks: bool,
    /// Counts the steps and the shared blocks from the end.
    pub number: u32,
}

impl Outline {
    pub fn new(passive: &Passive) -> Outline {
        let mut nodes = vec![OutlineNode::default(); passive.blocks.len()];
        for (index, block) in passive.blocks.iter().enumerate().rev() {
            let mut successors = Vec::new();
            for &next in &block.successors {
                let is_empty = !nodes[next].is_step && passive.blocks[next].commands.is_empty();
                match nodes[next].successors[..] {
                    [] | [_] if is_empty => successors.extend(&nodes[next].successors),
                    _ => successors.push(next),
                }
            }
            successors
                .retain(|&next| nodes[next].has_checks || !is_optional(&passive.blocks[next].rule));
            successors.dedup();
            let checks = block.commands.iter().any(|it| matches!(it, Command::Check { .. }));
            let has_checks = checks || successors.iter().any(|&next| nodes[next].has_checks);
            let is_step = !matches!(block.rule, Rule::Bookkeeping)
                && (has_checks || !is_optional(&block.rule));
            nodes[index] =
                OutlineNode { is_step, successors, has_checks, ..OutlineNode::default() };
        }
        let mut outline = Outline { nodes, owners: vec![None; passive.obligations.len()] };
        outline.assign_owners(passive);
        let named = outline.nodes.iter_mut().rev().filter(|node| node.is_step || node.is_shared);
        for (node, number) in named.zip(1..) {
            node.number = number;
        }
        outline
    }

    fn assign_owners(&mut self, passive: &Passive) {
        let mut is_reached = vec![false; self.nodes.len()];
        is_reached[0] = true;
        for (index, block) in passive.blocks.iter().enumerate() {
            if !is_reached[index] {
                continue;
            }
            let owner =
                if self.nodes[index].is_step { Some(index) } else { self.nodes[index].owner };
            self.nodes[index].owner = owner;
            for next in self.nodes[index].successors.clone() {
                self.nodes[next].is_shared = std::mem::replace(&mut is_reached[next], true);
                self.nodes[next].owner = owner;
            }
            for command in &block.commands {
                if let Command::Check { obligation, .. } = *command {
                    self.owners[obligation] = owner;
                }
            }
        }
    }

    /// The blocks that are steps, last first.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.nodes.len()).rev().filter(|&index| self.nodes[index].is_step)
    }
}

/// Such a block is worth showing only if it leads to a check.
fn is_optional(rule: &Rule) -> bool {
    matches!(rule, Rule::WellFormed)
}
