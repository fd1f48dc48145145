//! An error path in the domain of explicit values.
//!
//! One run along the path, which knows all it can, notes the values that each value came from.
//! The interpolants of a prefix are then the values that its contradiction rests on, each from
//! the move that wrote it to the last one that read it.

use std::collections::{BTreeMap, BTreeSet};

use heaplight_c::Action;
use heaplight_solver::Interrupt;
use rustc_hash::FxHashMap;

use crate::budgets::Budgets;
use crate::cegar::path::Path;
use crate::cegar::prefix::{Interpolants, ValueFact};
use crate::cegar::slicing::FeasiblePath;
use crate::settings::Selection;
use crate::task::Task;
use crate::values::{Place, Tracked, Tracking, Transfer, Values};

#[derive(Default)]
pub(crate) struct ValuePath {
    values: Values,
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
    indirect_stores: Vec<(usize, Vec<usize>)>,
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
        let reads = self.reads.clone();
        self.definitions.push(Definition { place, value, position: self.position, reads });
    }
}

impl FeasiblePath for ValuePath {
    fn append(&mut self, task: &mut Task, path: &Path, index: usize) -> Result<bool, Interrupt> {
        let ValuePath { values, history, contradictions } = self;
        let mut is_feasible = true;
        task.work += 20;
        history.position = index;
        for action in path.moves[index].actions.iter() {
            let mut transfer = Transfer { flow: &task.flow, values, tracking: history };
            let address = address_definitions(action, &mut transfer);
            // A contradicted assumption changes no value, so it is as good as sliced away.
            if !transfer.apply(action) && std::mem::take(&mut is_feasible) {
                contradictions.push((index, history.reads.clone()));
            }
            if !address.is_empty() {
                history.indirect_stores.push((index, address));
            }
            history.reads.clear();
        }
        Ok(is_feasible)
    }

    fn interpolate(
        &mut self,
        task: &mut Task,
        _: &Path,
        number: usize,
    ) -> Result<Option<Interpolants>, Interrupt> {
        let from_last = self.contradictions.len() - 1 - number;
        let is_wanted = match task.settings.select {
            Selection::None => number == 0,
            _ => number.min(from_last) < Budgets::VALUE_PREFIXES / 2,
        };
        if !is_wanted {
            return Ok(None);
        }
        let facts = self.facts(number);
        task.work += 30 * facts.len() as u64;
        Ok(Some(Interpolants::Values(facts)))
    }
}

impl ValuePath {
    /// What the interpolants of a prefix say, and where.
    fn facts(&self, prefix: usize) -> Vec<ValueFact> {
        let (end, reads) = &self.contradictions[prefix];
        let History { definitions, indirect_stores, .. } = &self.history;
        let mut open: BTreeMap<usize, usize> = reads.iter().map(|&read| (read, *end)).collect();
        let mut facts = Vec::new();
        let mut unneeded_stores: BTreeSet<usize> = BTreeSet::new();
        let mut has_cells = false;
        let mut done: FxHashMap<usize, usize> = FxHashMap::default();
        while let Some((index, until)) = open.pop_last() {
            if let Some(&known) = done.get(&index) {
                let fact: &mut ValueFact = &mut facts[known];
                if until < fact.positions.end {
                    continue;
                }
                fact.positions.end = until + 1;
            } else {
                let Definition { place, value, position, .. } = definitions[index];
                done.insert(index, facts.len());
                facts.push(ValueFact { place, value, positions: position + 1..until + 1 });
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
                    unneeded_stores.extend(0..indirect_stores.len());
                }
                let first = indirect_stores.partition_point(|store| store.0 <= *position);
                let last = indirect_stores.partition_point(|store| store.0 < until).max(first);
                while let Some(&store) = unneeded_stores.range(first..last).next() {
                    unneeded_stores.remove(&store);
                    require(&indirect_stores[store].1, indirect_stores[store].0);
                }
            }
        }
        facts.reverse();
        facts
    }
}

/// The definitions that say where an action writes to memory.
fn address_definitions(action: &Action, transfer: &mut Transfer<History>) -> Vec<usize> {
    let (address, size) = match action {
        Action::Store { address, .. } | Action::SetHeader { address, .. } => (address, None),
        Action::Fill { address, size, .. } | Action::Copy { destination: address, size, .. } => {
            (address, Some(size))
        }
        _ => return Vec::new(),
    };
    let is_known = [address].into_iter().chain(size).all(|part| part.evaluate(transfer).is_some());
    let reads = std::mem::take(&mut transfer.tracking.reads);
    if is_known { reads } else { Vec::new() }
}
