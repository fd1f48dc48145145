//! Grows the ARG until it is complete or meets an error.
//!
//! ```text
//! while a node waits
//!     for each abstract successor of the node
//!         if it is an error:              report the path to it
//!         if an equal state has a node:   it is covered
//!         else:                           it becomes a node that waits
//! ```

use heaplight_solver::Interrupt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::abstraction::Abstraction;
use super::arg::{AbstractState, Arg, NodeId, Placement};
use super::block::Block;
use crate::budgets::Budgets;
use crate::cegar::observer::{Observer, Successor};
use crate::cegar::path::Path;
use crate::cegar::precision::{Earlier, Precision};
use crate::finding::{Doubt, Finding};
use crate::program::Class;
use crate::settings::Domain;
use crate::task::Task;
use crate::values::{Place, Tracked};

pub struct Explorer {
    pub arg: Arg,
    abstraction: Abstraction,
    current: Option<Expansion>,
    /// Why no proof is possible any more: an error path was neither refuted nor replayed.
    doubt: Option<Doubt>,
    is_uniform: bool,
    seen_values: FxHashMap<Tracked, FxHashSet<u64>>,
}

pub(crate) enum Exploration {
    Unfinished,
    Complete,
    Error(Path),
    GaveUp(Doubt),
}

/// The work on one node.
struct Expansion {
    node: NodeId,
    block: Block,
    /// Once the block is complete, its errors that are still to be reported, the next one last.
    errors: Option<Vec<usize>>,
    /// An item that has taken too many values.
    overgrown: Option<Tracked>,
}

impl Explorer {
    pub(crate) fn new(task: &Task) -> Explorer {
        Explorer {
            arg: Arg::new(task.flow.start()),
            abstraction: Abstraction::default(),
            current: None,
            doubt: None,
            is_uniform: true,
            seen_values: FxHashMap::default(),
        }
    }

    /// Whether the whole ARG was built under the present precision.
    pub(crate) fn is_uniform(&self) -> bool {
        self.is_uniform
    }

    /// Goes on without the error path that was reported last. The search for bugs continues, so
    /// there is no finding yet, but the ARG can no longer be a proof.
    pub(crate) fn set_aside(&mut self, doubt: Doubt) -> Option<Finding> {
        self.doubt.get_or_insert(doubt);
        None
    }

    pub(crate) fn restart_at(&mut self, pivot: NodeId, observer: &mut impl Observer) {
        if let Some(expansion) = self.current.take() {
            self.arg.reopen(expansion.node);
        }
        self.arg.restart_at(pivot);
        self.is_uniform = pivot == Arg::ROOT;
        if pivot == Arg::ROOT {
            // A doubtful path that is still there will be met again.
            self.doubt = None;
        }
        observer.pruned(pivot);
    }

    /// Does one slice of work.
    pub(crate) fn explore(
        &mut self,
        task: &mut Task,
        precision: &mut Precision,
        observer: &mut impl Observer,
    ) -> Result<Exploration, Interrupt> {
        let Some(mut expansion) = self.current.take().or_else(|| self.next_expansion()) else {
            return Ok(self.doubt.clone().map_or(Exploration::Complete, Exploration::GaveUp));
        };
        if expansion.errors.is_none() {
            let block = &mut expansion.block;
            let mut tracking = Earlier(precision, precision.version);
            let is_complete = block.grow(&mut task.flow, &mut tracking, Budgets::STATES_PER_SLICE);
            task.work += std::mem::take(&mut block.work);
            if block.states.len() > Budgets::BLOCK_STATES || self.arg.len() > Budgets::NODES {
                return Ok(Exploration::GaveUp(Doubt::GraphTooLarge));
            }
            if !is_complete {
                self.current = Some(expansion);
                return Ok(Exploration::Unfinished);
            }
            self.add_successors(task, precision, &mut expansion, observer)?;
        }
        if let Some(error) = expansion.errors.as_mut().and_then(Vec::pop) {
            observer.examines_next_error();
            let path = self.error_path(task, precision, &expansion, error)?;
            self.current = Some(expansion);
            return Ok(Exploration::Error(path));
        }
        if let Some(item) = expansion.overgrown {
            precision.ban(item);
            observer.banned(task, item);
            self.restart_at(Arg::ROOT, observer);
        }
        Ok(Exploration::Unfinished)
    }

    fn next_expansion(&mut self) -> Option<Expansion> {
        let node = self.arg.next_waiting()?;
        Some(Expansion { node, block: self.block_of(node), errors: None, overgrown: None })
    }

    fn block_of(&self, node: NodeId) -> Block {
        let state = &self.arg.node(node).state;
        Block::new(state.point, state.values.clone())
    }

    fn add_successors(
        &mut self,
        task: &mut Task,
        precision: &Precision,
        expansion: &mut Expansion,
        observer: &mut impl Observer,
    ) -> Result<(), Interrupt> {
        let Expansion { node, block, overgrown, .. } = expansion;
        let start = self.arg.node(*node).state.cube.clone();
        let mut errors = Vec::new();
        let mut successors = Vec::new();
        for (end, cube) in self.abstraction.successors(task, precision, &start, block)? {
            if block.is_target(end) {
                errors.push(end);
                continue;
            }
            let values = block.states[end].values.clone();
            task.work += 30 + values.len() as u64;
            let state =
                AbstractState { point: block.states[end].point, values, cube: cube.clone() };
            let placement = self.arg.add(state, *node, precision.version);
            if let (Placement::New(id), Domain::Auto) = (placement, task.settings.domain) {
                *overgrown = overgrown.or_else(|| self.overgrown_item(task, id));
            }
            successors.push(Successor { end, cube, placement });
        }
        task.statistics.states += match task.settings.domain {
            Domain::Predicate => successors.len() + errors.len(),
            _ => block.states.len() - 1,
        } as u32;
        observer.expanded(task, *node, block, &successors, &errors);
        errors.reverse();
        expansion.errors = Some(errors);
        Ok(())
    }

    /// Notes the node's values, and gives an item that has now taken too many.
    fn overgrown_item(&mut self, task: &Task, node: NodeId) -> Option<Tracked> {
        for (place, value) in self.arg.node(node).state.values.entries() {
            let Place::Variable(variable) = place else { continue };
            let origin = task.flow.origin(variable);
            let is_counter = task.classes.class(origin) == Class::LoopCounter
                || origin == task.flow.allocator.next;
            let most = if is_counter { Budgets::COUNTER_VALUES } else { Budgets::VARIABLE_VALUES };
            let item = place.unit(&task.flow);
            let values = self.seen_values.entry(item).or_default();
            values.insert(value);
            if values.len() > most {
                return Some(item);
            }
        }
        None
    }

    /// Nodes do not keep the ways between them, so each block on the path is explored again.
    fn error_path(
        &self,
        task: &mut Task,
        precision: &Precision,
        last: &Expansion,
        error: usize,
    ) -> Result<Path, Interrupt> {
        task.statistics.paths += 1;
        let cube_of = |node: NodeId| self.arg.node(node).state.cube.clone();
        let mut path = Path::default();
        for pair in self.arg.ancestry(last.node).windows(2) {
            let child = self.arg.node(pair[1]);
            let mut block = self.block_of(pair[0]);
            block.grow(&mut task.flow, &mut Earlier(precision, child.version), usize::MAX);
            task.work += block.work;
            let is_child = |&end: &usize| {
                !block.is_target(end)
                    && block.states[end].point == child.state.point
                    && block.states[end].values == child.state.values
            };
            let end = block.ends.iter().copied().find(is_child).expect("blocks are deterministic");
            let cubes = [cube_of(pair[0]), cube_of(pair[1])];
            path.nodes.push((path.moves.len(), pair[0]));
            path.moves.extend(self.abstraction.path(task, precision, &block, end, cubes)?);
        }
        path.nodes.push((path.moves.len(), last.node));
        let cubes = [cube_of(last.node), [].into()];
        path.moves.extend(self.abstraction.path(task, precision, &last.block, error, cubes)?);
        Ok(path)
    }
}
