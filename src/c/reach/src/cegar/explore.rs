//! Grows the graph until it is complete or meets an error.

use std::collections::BTreeMap;

use heaplight_solver::Interrupt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Abstract;
use super::precision::Earlier;
use super::{Block, Cube, Graph, NodeId, Precision};
use crate::Domain;
use crate::predicates::Abstraction;
use crate::program::Class;
use crate::random::Random;
use crate::record::Recording;
use crate::task::{EVEN, Finding, Proof, Search, Task};
use crate::values::{Place, Tracked};

const STATES_PER_SLICE: usize = 2000;
const LARGEST_BLOCK: usize = 3_000_000;
const MOST_NODES: usize = 1_000_000;
/// Under `auto`, a loop counter that takes more values than this is left to predicates.
const MOST_COUNTER_VALUES: usize = 128;
/// So is any other variable that takes more than this.
const MOST_VALUES: usize = 256;

pub(crate) struct Cegar {
    pub precision: Precision,
    pub graph: Graph,
    pub recording: Option<Recording>,
    pub(super) abstraction: Abstraction,
    pub(super) random: Random,
    /// The node whose block is being explored.
    current: Option<(NodeId, Block)>,
    /// Why no proof is possible any more: an error path was neither refuted nor replayed.
    pub(super) doubt: Option<String>,
    /// Whether the whole graph was built under the present precision.
    pub(super) is_uniform: bool,
    /// How many refinements each error has had, by its place in the source.
    pub(super) occurrences: BTreeMap<(u32, u32), u32>,
    counter_values: FxHashMap<Tracked, FxHashSet<u64>>,
}

/// What an error path has led to.
pub(super) enum Turn {
    Refined,
    Ignored,
    Done(Finding),
}

impl Cegar {
    pub fn new(task: &Task) -> Cegar {
        let mut precision = Precision::default();
        precision.uses_formulas = task.settings.domain == Domain::Predicate;
        Cegar {
            precision,
            graph: Graph::new(task.flow.start()),
            recording: task.settings.record.then(|| Recording::new(task)),
            abstraction: Abstraction::default(),
            random: Random::new(0),
            current: None,
            doubt: None,
            is_uniform: true,
            occurrences: BTreeMap::new(),
            counter_values: FxHashMap::default(),
        }
    }

    pub(super) fn block_of(&self, node: NodeId) -> Block {
        let state = &self.graph.node(node).state;
        Block::new(state.point, state.values.clone())
    }

    pub(super) fn restart_at(&mut self, pivot: NodeId) {
        self.graph.restart_at(pivot);
        self.is_uniform = pivot == 0;
        // A doubtful path that is still there will be met again.
        self.doubt.take_if(|_| pivot == 0);
        if let Some(recording) = &mut self.recording {
            recording.restart(pivot);
        }
    }

    fn conclude(
        &mut self,
        task: &mut Task,
        node: NodeId,
        block: &Block,
    ) -> Result<Option<Finding>, Interrupt> {
        let cube = self.graph.node(node).state.cube.clone();
        let successors = self.abstraction.successors(task, &self.precision, &cube, block);
        let (targets, cuts): (Vec<_>, Vec<_>) =
            successors.into_iter().partition(|(end, _)| block.is_target(*end));
        let version = self.precision.version;
        let mut arrivals = Vec::new();
        let mut runaway = None;
        for (end, cube) in cuts {
            let state = &block.states[end];
            let reached =
                Abstract { point: state.point, values: state.values.clone(), cube: cube.clone() };
            let added = self.graph.add(reached, node, version);
            task.work += 30 + state.values.len() as u64;
            if let (Ok(id), Domain::Auto) = (added, task.settings.domain) {
                runaway = runaway.or_else(|| self.runaway_counter(task, id));
            }
            arrivals.push((end, cube, added));
        }
        task.statistics.states += match task.settings.domain {
            Domain::Predicate => arrivals.len() + targets.len(),
            _ => block.states.len() - 1,
        } as u32;
        if let Some(recording) = &mut self.recording {
            let targets: Vec<usize> = targets.iter().map(|target| target.0).collect();
            recording.block(task, node, block, &arrivals, &targets);
        }
        for (end, _) in targets {
            match self.examine(task, node, block, end)? {
                Turn::Ignored => self.recording.iter_mut().for_each(Recording::skip_error),
                Turn::Done(finding) => return Ok(Some(finding)),
                Turn::Refined => return Ok(None),
            }
        }
        if let Some(counter) = runaway {
            self.precision.ban(counter);
            if let Some(recording) = &mut self.recording {
                recording.ban(task, counter);
            }
            self.restart_at(0);
        }
        Ok(None)
    }

    fn runaway_counter(&mut self, task: &Task, node: NodeId) -> Option<Tracked> {
        self.graph.node(node).state.values.entries().find_map(|(place, value)| {
            let Place::Variable(variable) = place else { return None };
            let (origin, unit) = (task.flow.origin(variable), place.unit(&task.flow));
            let is_counter =
                task.classes.class(origin) == Class::LoopCounter || origin == task.flow.heap;
            let values = self.counter_values.entry(unit).or_default();
            values.insert(value);
            (values.len() > if is_counter { MOST_COUNTER_VALUES } else { MOST_VALUES })
                .then_some(unit)
        })
    }

    pub(super) fn cube_of(&self, node: NodeId) -> Cube {
        self.graph.node(node).state.cube.clone()
    }
}

impl Search for Cegar {
    /// Predicates seldom succeed where values have run away.
    fn handicap(&self) -> u64 {
        if self.precision.banned.is_empty() { EVEN } else { 2 * EVEN }
    }

    fn advance(&mut self, task: &mut Task) -> Result<Option<Finding>, Interrupt> {
        let next = self
            .current
            .take()
            .or_else(|| self.graph.next().map(|node| (node, self.block_of(node))));
        let Some((node, mut block)) = next else {
            return Ok(Some(
                self.doubt.clone().map_or(Finding::Verified(Proof::Graph), Finding::GaveUp),
            ));
        };
        let mut tracking = Earlier(&self.precision, self.precision.version);
        let is_complete = block.grow(&mut task.flow, &mut tracking, STATES_PER_SLICE);
        task.work += std::mem::take(&mut block.work);
        if block.states.len() > LARGEST_BLOCK || self.graph.nodes.len() > MOST_NODES {
            return Ok(Some(Finding::GaveUp(
                "the reachability graph has outgrown its budget".into(),
            )));
        }
        if is_complete {
            return self.conclude(task, node, &block);
        }
        self.current = Some((node, block));
        Ok(None)
    }
}
