//! What is known of the lock order, among the levels that the thread can read or holds.

use std::cmp::Ordering;

use heaplight_chalice::events::{ENTRY_LEVEL, LOCK_LEVEL, LOCK_OBJECT};
use heaplight_solver::Interrupt;

use super::holdings::{by_reference, pairs};
use crate::symex::view::Probe;

const MOST_LEVELS: usize = 10;

type Chains = Vec<Vec<String>>;

/// The chains that cover the order, and the pairs that it leaves open.
pub fn known_order(probe: &mut Probe) -> Result<(Chains, Vec<[String; 2]>), Interrupt> {
    let mut shared = Vec::new();
    for (object, level) in [pairs(probe, LOCK_OBJECT, LOCK_LEVEL), probe.field("mu")].concat() {
        if probe.sign(level)? != Some(Ordering::Equal) {
            shared.push((object, level));
        }
    }
    let shared = by_reference(probe, shared, |_, _, later| later)?;
    let start = probe.apply(ENTRY_LEVEL, &[]).filter(|_| !shared.is_empty()).map(|it| (it, it));
    let mut levels: Vec<_> = start.into_iter().chain(shared).take(MOST_LEVELS).collect();
    levels.sort_by_key(|level| level.0);
    let names: Vec<String> = levels.iter().map(|level| probe.show(level.0)).collect();
    let mut below = Vec::new();
    for low in &levels {
        let row = levels.iter().map(|high| probe.is_less(low.1, high.1));
        below.push(row.collect::<Result<Vec<bool>, _>>()?);
    }
    close(&mut below);
    let named = |chain: Vec<usize>| chain.into_iter().map(|level| names[level].clone()).collect();
    let open = all_pairs(names.len()).filter(|&(a, b)| a < b && !below[a][b] && !below[b][a]);
    let open = open.map(|(a, b)| [names[a].clone(), names[b].clone()]).collect();
    Ok((chains(&below).into_iter().map(named).collect(), open))
}

fn all_pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |first| (0..count).map(move |second| (first, second)))
}

fn close(below: &mut [Vec<bool>]) {
    for middle in 0..below.len() {
        for (low, high) in all_pairs(below.len()) {
            below[low][high] |= below[low][middle] && below[middle][high];
        }
    }
}

/// Strings together the pairs that have nothing between them, from the lowest levels up.
fn chains(below: &[Vec<bool>]) -> Vec<Vec<usize>> {
    let levels = || 0..below.len();
    let is_direct = |&(low, high): &(usize, usize)| {
        below[low][high] && !levels().any(|middle| below[low][middle] && below[middle][high])
    };
    let mut links: Vec<_> = all_pairs(below.len()).filter(is_direct).collect();
    links.sort_by_key(|&(low, _)| levels().filter(|&lower| below[lower][low]).count());
    let mut chains: Vec<Vec<usize>> = Vec::new();
    for (low, high) in links {
        match chains.iter_mut().find(|chain| chain.last() == Some(&low)) {
            Some(chain) => chain.push(high),
            None => chains.push(vec![low, high]),
        }
    }
    chains
}
