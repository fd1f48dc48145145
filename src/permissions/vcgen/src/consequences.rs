//! Errors that only follow from another are not reported, as in symbolic execution.

use heaplight_semantics::{AttemptKind, Reason};

use crate::passive::{Command, Passive};

/// The obligations that are moot once this one has failed.
pub fn consequences(passive: &Passive, failed: usize) -> Vec<usize> {
    let mut moot = Vec::new();
    let own = &passive.obligations[failed];
    if let AttemptKind::Contract = own.attempt.kind {
        let in_same_clause = |&index: &usize| {
            let other = &passive.obligations[index].attempt;
            other.span == own.attempt.span && !matches!(other.kind, AttemptKind::Contract)
        };
        moot.extend((0..passive.obligations.len()).filter(in_same_clause));
    }
    if let Reason::NoPermission = own.reason {
        moot.extend(cut_off(passive, failed));
    }
    moot
}

/// A missing permission ends its path. If several paths lead to it, some may go on, and nothing is
/// cut off.
fn cut_off(passive: &Passive, failed: usize) -> Vec<usize> {
    let (mut paths, mut unreached) = (vec![0u8; passive.blocks.len()], Vec::new());
    paths[0] = 1;
    for (index, block) in passive.blocks.iter().enumerate() {
        let mut count = paths[index];
        for command in &block.commands {
            match *command {
                Command::Check { obligation, .. } if count == 0 => unreached.push(obligation),
                Command::Check { obligation, .. } if obligation == failed && count == 1 => {
                    count = 0
                }
                _ => {}
            }
        }
        for &next in &block.successors {
            paths[next] = paths[next].saturating_add(count);
        }
    }
    unreached
}
