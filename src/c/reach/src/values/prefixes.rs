//! Sliced prefixes and their interpolants in the domain of explicit values.
//!
//! One run along the path, which knows all it can, notes the values that each value came from.
//! The interpolants of a prefix are then the values that its contradiction rests on, each from
//! the move that wrote it to the last one that read it.

use std::collections::{BTreeMap, BTreeSet};

use heaplight_c::Action;
use rustc_hash::FxHashMap;

use super::{Place, Tracked, Tracking, Transfer, Values};
use crate::cegar::{Need, Path};
use crate::program::Flow;

pub(crate) struct ValuePath {
    /// The moves that the values contradict, each with the definitions that show it.
    contradictions: Vec<(usize, Vec<usize>)>,
    history: History,
}

#[derive(Default)]
struct History {
    definitions: Vec<Definition>,
    current: FxHashMap<Place, usize>,
    position: usize,
    /// The definitions that the action at hand has read.
    reads: Vec<usize>,
    /// The stores so far whose address was computed, each with the definitions that it needed.
    /// A cell outlives such a store only if its address is known.
    aimed_stores: Vec<(usize, Vec<usize>)>,
}

struct Definition {
    place: Place,
    value: u64,
    position: usize,
    reads: Vec<usize>,
}

impl Tracking for History {
    fn tracks(&self, _: Tracked) -> bool {
        true
    }

    fn read(&mut self, place: Place) {
        self.reads.extend(self.current.get(&place));
    }

    fn written(&mut self, place: Place, value: u64) {
        self.current.insert(place, self.definitions.len());
        let (position, reads) = (self.position, self.reads.clone());
        self.definitions.push(Definition { place, value, position, reads });
    }
}

impl ValuePath {
    pub fn new(flow: &Flow, path: &Path) -> ValuePath {
        let (mut values, mut history) = (Values::default(), History::default());
        let mut contradictions = Vec::new();
        for (position, step) in path.moves.iter().enumerate() {
            history.position = position;
            for action in step.actions.iter() {
                let mut transfer = Transfer { flow, values: &mut values, tracking: &mut history };
                let aim = aim(action, &mut transfer);
                if !transfer.apply(action) {
                    contradictions.push((position, history.reads.clone()));
                }
                history.aimed_stores.extend((!aim.is_empty()).then_some((position, aim)));
                history.reads.clear();
            }
        }
        ValuePath { contradictions, history }
    }

    /// The position of each prefix's last move.
    pub fn ends(&self) -> impl Iterator<Item = usize> {
        self.contradictions.iter().map(|contradiction| contradiction.0)
    }

    /// What the interpolants of a prefix say, and where.
    pub fn needs(&self, prefix: usize) -> Vec<Need> {
        let (end, reads) = &self.contradictions[prefix];
        let History { definitions, aimed_stores, .. } = &self.history;
        let mut open: BTreeMap<usize, usize> = reads.iter().map(|&read| (read, *end)).collect();
        let mut needs = Vec::new();
        let mut unneeded_stores: BTreeSet<usize> = BTreeSet::new();
        let mut has_cells = false;
        let mut done: FxHashMap<usize, usize> = FxHashMap::default();
        while let Some((index, until)) = open.pop_last() {
            if let Some(&known) = done.get(&index) {
                let need: &mut Need = &mut needs[known];
                if until < need.positions.end {
                    continue;
                }
                need.positions.end = until + 1;
            } else {
                let Definition { place, value, position, .. } = definitions[index];
                done.insert(index, needs.len());
                needs.push(Need { place, value, positions: position + 1..until + 1 });
            }
            let Definition { place, position, reads, .. } = &definitions[index];
            let mut require = |reads: &[usize], at: usize| {
                for &read in reads {
                    let until = open.entry(read).or_insert(at);
                    *until = at.max(*until);
                }
            };
            require(reads, *position);
            if let Place::Cell { .. } = place {
                if !std::mem::replace(&mut has_cells, true) {
                    unneeded_stores.extend(0..aimed_stores.len());
                }
                let first = aimed_stores.partition_point(|store| store.0 <= *position);
                let last = aimed_stores.partition_point(|store| store.0 < until).max(first);
                while let Some(&store) = unneeded_stores.range(first..last).next() {
                    unneeded_stores.remove(&store);
                    require(&aimed_stores[store].1, aimed_stores[store].0);
                }
            }
        }
        needs.reverse();
        needs
    }
}

/// The definitions that say where an action writes to memory.
fn aim(action: &Action, transfer: &mut Transfer<History>) -> Vec<usize> {
    let (address, size) = match action {
        Action::Store { address, .. } => (address, None),
        Action::Fill { address, size, .. } | Action::Copy { destination: address, size, .. } => {
            (address, Some(size))
        }
        _ => return Vec::new(),
    };
    let is_known = [address].into_iter().chain(size).all(|part| part.evaluate(transfer).is_some());
    let reads = std::mem::take(&mut transfer.tracking.reads);
    if is_known { reads } else { Vec::new() }
}
