//! A block: all that can happen from one node until the next loop heads.
//!
//! Its states know values only. States with equal values merge where paths join, so branches that
//! the precision cannot tell apart do not multiply.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use heaplight_c_semantics::symbolic::{Executor, Symbolic};
use heaplight_logic::{Term, Terms};
use heaplight_solver::bits::Model;
use rustc_hash::FxHashMap;

use crate::program::{Flow, Move, Point, Rank};
use crate::values::{Tracked, Tracking, Transfer, Values};

pub(crate) struct Block {
    /// The first one is where the block starts.
    pub states: Vec<State>,
    /// All links into a state come before those out of it.
    pub links: Vec<Link>,
    /// The states at cuts and targets.
    pub ends: Vec<usize>,
    ready: Vec<usize>,
    waiting: BinaryHeap<Reverse<(Rank, usize)>>,
    mergeable: FxHashMap<(Point, Values, bool), usize>,
    /// Without merging, each end is that of one path.
    merges: bool,
    pub work: u64,
}

pub(crate) struct State {
    pub point: Point,
    pub values: Values,
    /// The first link into it.
    pub arrival: usize,
}

pub(crate) struct Link {
    pub from: usize,
    pub to: usize,
    pub step: Move,
}

/// The runs through a block.
pub(crate) struct BlockFormula {
    pub executor: Executor,
    pub start: Symbolic,
    /// Only those at the ends are kept.
    pub states: Vec<Option<Symbolic>>,
    /// For each link, the condition under which a run takes it.
    guards: Vec<Term>,
}

struct Nothing;

impl Tracking for Nothing {
    fn tracks(&self, _: Tracked) -> bool {
        false
    }
}

impl Block {
    pub fn new(point: Point, values: Values) -> Block {
        Block {
            states: vec![State { point, values, arrival: 0 }],
            links: Vec::new(),
            ends: Vec::new(),
            ready: vec![0],
            waiting: BinaryHeap::new(),
            mergeable: FxHashMap::default(),
            merges: true,
            work: 40,
        }
    }

    /// A block that knows no values, unless it has more than so many states.
    pub fn without_values(flow: &mut Flow, start: Point, most: usize) -> Option<Block> {
        let mut block = Block::new(start, Values::default());
        block.grow(flow, &mut Nothing, most).then_some(block)
    }

    /// The same without merging.
    pub fn path_by_path(flow: &mut Flow, start: Point, most: usize) -> Option<Block> {
        let mut block = Block { merges: false, ..Block::new(start, Values::default()) };
        block.grow(flow, &mut Nothing, most).then_some(block)
    }

    /// Explores so many states at most, and says whether the block is complete.
    pub fn grow(&mut self, flow: &mut Flow, tracking: &mut impl Tracking, states: usize) -> bool {
        for _ in 0..states {
            let Some(from) = self.ready.pop().or_else(|| self.next_join()) else { return true };
            let point = self.states[from].point;
            for step in flow.moves(point).into_iter().flatten() {
                let mut values = self.states[from].values.clone();
                let mut transfer = Transfer { flow, values: &mut values, tracking };
                self.work += 7;
                if step.actions.iter().all(|action| transfer.apply(action)) {
                    values.tidy(flow, point, &step);
                    let to = self.arrive(flow, &step, values);
                    self.links.push(Link { from, to, step });
                }
            }
        }
        false
    }

    fn next_join(&mut self) -> Option<usize> {
        let Reverse((_, index)) = self.waiting.pop()?;
        let State { point, values, .. } = &self.states[index];
        self.mergeable.remove(&(*point, values.clone(), false));
        Some(index)
    }

    fn arrive(&mut self, flow: &Flow, step: &Move, values: Values) -> usize {
        let index = self.states.len();
        let point = step.to;
        let is_end = step.is_target() || flow.is_cut(point.location);
        let is_alone = self.ready.is_empty() && self.waiting.is_empty() && !step.is_branch();
        if !self.merges && is_end {
            self.ends.push(index);
        } else if self.merges && (is_end || flow.joins(step) && !is_alone) {
            self.work += 20 + values.len() as u64 / 4;
            match self.mergeable.entry((point, values.clone(), step.is_target())) {
                Entry::Occupied(known) => return *known.get(),
                Entry::Vacant(place) => place.insert(index),
            };
            match is_end {
                true => self.ends.push(index),
                false => self.waiting.push(Reverse((flow.rank(point), index))),
            }
        } else {
            self.ready.push(index);
        }
        self.states.push(State { point, values, arrival: self.links.len() });
        index
    }

    pub fn is_target(&self, end: usize) -> bool {
        self.links[self.states[end].arrival].step.is_target()
    }

    /// The moves to a state: those of the model's run if there is one, and else the first found.
    pub fn path(&self, mut to: usize, mut run: Option<(&BlockFormula, &mut Model)>) -> Vec<Move> {
        let mut moves = Vec::new();
        let mut before = self.links.len();
        while to != 0 {
            let first = self.states[to].arrival;
            let taken = run.as_mut().and_then(|(formula, model)| {
                (first..before)
                    .rfind(|&link| self.links[link].to == to && model.holds(formula.guards[link]))
            });
            before = taken.unwrap_or(first);
            moves.push(self.links[before].step.clone());
            to = self.links[before].from;
        }
        moves.reverse();
        moves
    }

    /// Encodes the runs that lead to the wanted ends.
    pub fn formula(&self, flow: &Flow, terms: &Terms, wanted: &[usize]) -> BlockFormula {
        let start = self.states[0].values.symbolic(&flow.program, terms);
        self.formula_from(flow, terms, wanted, start)
    }

    /// The same from a state that knows more than the block's own values.
    pub fn formula_from(
        &self,
        flow: &Flow,
        terms: &Terms,
        wanted: &[usize],
        start: Symbolic,
    ) -> BlockFormula {
        let mut uses = vec![0_u32; self.states.len()];
        for &end in wanted {
            uses[end] = 1;
        }
        for link in self.links.iter().rev() {
            uses[link.from] += u32::from(uses[link.to] > 0);
        }
        let mut executor = Executor::new(flow, terms);
        let mut states = vec![None; self.states.len()];
        states[0] = Some(start.clone());
        let mut guards = vec![Term::FALSE; self.links.len()];
        for (Link { from, to, step }, guard) in self.links.iter().zip(&mut guards) {
            if uses[*to] == 0 {
                continue;
            }
            uses[*from] -= 1;
            let before =
                if uses[*from] == 0 { states[*from].take() } else { states[*from].clone() };
            let Some(after) = before.and_then(|state| executor.take(flow, state, step)) else {
                continue;
            };
            *guard = after.guard;
            states[*to] = Some(match &states[*to] {
                Some(earlier) => {
                    executor.merge(flow, [earlier, &after], &|it| flow.matters(step.to, it))
                }
                None => after,
            });
        }
        BlockFormula { executor, start, states, guards }
    }
}
