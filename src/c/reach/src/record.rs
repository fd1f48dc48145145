//! What the page shows of a run. None of it is kept when recording is off.

use heaplight_c::{EdgeId, Expression, LocationId};
use heaplight_source::Span;
use heaplight_trace::{Step, StepId, Trace};
use rustc_hash::FxHashMap;

use crate::Domain;
use crate::cegar::{Basis, Block, Cube, NodeId, Precision, Refinement};
use crate::program::{MoveKind, Point};
use crate::task::Task;
use crate::values::{Tracked, Values};

/// Beyond these, the run goes on unrecorded until its verdict.
const MOST_STATES: usize = 100_000;
const MOST_RECORDED_MOVES: usize = 500_000;

pub enum Event {
    State(usize),
    /// An abstract error path, before it is refined.
    Path(usize),
    Refinement(usize),
    /// A variable has taken too many values.
    Ban(String),
    /// A step of the counterexample.
    Run(usize),
    Verdict,
}

pub(crate) struct Recording {
    pub trace: Trace<Event>,
    pub states: Vec<Shown>,
    pub refinements: Vec<Recorded>,
    pub is_truncated: bool,
    /// Which of the states each node of the graph is.
    by_node: FxHashMap<NodeId, usize>,
    /// The error state that is being examined, and those that are next.
    errors: Vec<usize>,
    moves: usize,
}

pub(crate) struct Shown {
    pub parent: Option<usize>,
    /// None where a whole block lies between it and its parent.
    pub arrival: Option<(EdgeId, MoveKind)>,
    /// The other states that lead here.
    pub merged: Vec<usize>,
    pub point: Point,
    pub values: Values,
    pub cube: Cube,
    pub role: Role,
    pub born: StepId,
    pub removed: Option<StepId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Inner,
    Node,
    CoveredBy(usize),
    /// The predicates show that no run gets here.
    Unreachable,
    Error,
}

pub(crate) struct Recorded {
    pub refinement: Refinement,
    pub step: StepId,
    pub error: Option<usize>,
    /// The precision after it.
    pub items: Vec<Tracked>,
    pub predicates: Vec<(LocationId, Expression)>,
}

impl Recording {
    pub fn new(task: &Task) -> Recording {
        let mut recording = Recording {
            trace: Trace::default(),
            states: Vec::new(),
            refinements: Vec::new(),
            is_truncated: false,
            by_node: [(0, 0)].into_iter().collect(),
            errors: Vec::new(),
            moves: 0,
        };
        recording.add(
            task,
            None,
            None,
            (task.flow.start(), Values::default(), [].into()),
            Role::Node,
        );
        recording
    }

    pub fn push(&mut self, span: Span, kind: &'static str, content: Event) -> StepId {
        let parent = (self.trace.steps().len() as StepId).checked_sub(1);
        self.trace.push(Step { parent, depth: 0, span, kind, content })
    }

    fn add(
        &mut self,
        task: &Task,
        parent: Option<usize>,
        arrival: Option<(EdgeId, MoveKind)>,
        state: (Point, Values, Cube),
        role: Role,
    ) -> usize {
        let ((point, values, cube), index, program) =
            (state, self.states.len(), &task.flow.program);
        let span = arrival.map_or(program[point.location].span, |(edge, _)| program[edge].span);
        let born = self.push(span, "state", Event::State(index));
        self.states.push(Shown {
            parent,
            arrival,
            merged: Vec::new(),
            point,
            values,
            cube,
            role,
            born,
            removed: None,
        });
        index
    }

    /// The predicate domain has states only at the ends of a block; the others have them all along.
    pub fn block(
        &mut self,
        task: &Task,
        node: NodeId,
        block: &Block,
        arrivals: &[(usize, Cube, Result<NodeId, NodeId>)],
        targets: &[usize],
    ) {
        self.errors.clear();
        self.is_truncated |= self.states.len() + block.states.len() > MOST_STATES;
        let (Some(&start), false) = (self.by_node.get(&node), self.is_truncated) else { return };
        let has_inner = task.settings.domain != Domain::Predicate;
        let mut shown = vec![start; block.states.len()];
        // Errors come last, so that the path follows its error on the timeline.
        let order = (1..block.states.len())
            .filter(|index| !targets.contains(index))
            .chain(targets.iter().rev().copied());
        for index in order {
            let state = &block.states[index];
            let link = &block.links[state.arrival];
            let is_target = targets.contains(&index);
            let own = &arrivals[arrivals.partition_point(|arrival| arrival.0 < index)..];
            let mut cases: Vec<(Cube, Option<Result<NodeId, NodeId>>)> = own
                .iter()
                .take_while(|arrival| arrival.0 == index)
                .map(|arrival| (arrival.1.clone(), Some(arrival.2)))
                .collect();
            if cases.is_empty() && (has_inner || is_target) {
                cases.push(([].into(), None));
            }
            for (cube, added) in cases {
                let role = match added {
                    Some(Ok(id)) => {
                        self.by_node.insert(id, self.states.len());
                        Role::Node
                    }
                    Some(Err(id)) => Role::CoveredBy(self.by_node.get(&id).copied().unwrap_or(0)),
                    None if is_target => Role::Error,
                    None if block.ends.binary_search(&index).is_ok() => Role::Unreachable,
                    None => Role::Inner,
                };
                let arrival = (has_inner || is_target).then_some((link.step.edge, link.step.kind));
                shown[index] = self.add(
                    task,
                    Some(shown[link.from]),
                    arrival,
                    (state.point, state.values.clone(), cube),
                    role,
                );
                self.errors.extend(is_target.then_some(shown[index]));
            }
        }
        for (number, link) in block.links.iter().enumerate().filter(|_| has_inner) {
            if block.states[link.to].arrival != number {
                self.states[shown[link.to]].merged.push(shown[link.from]);
            }
        }
    }

    /// The error that was next has been set aside.
    pub fn skip_error(&mut self) {
        self.errors.pop();
    }

    pub fn refinement(&mut self, precision: &Precision, refinement: Refinement) {
        self.moves += refinement.path.moves.len() * (1 + refinement.prefixes.len() / 8);
        let is_waiting = matches!(refinement.basis, Basis::Waiting(_));
        self.is_truncated |= self.moves > MOST_RECORDED_MOVES;
        if self.is_truncated && !is_waiting {
            return;
        }
        let (index, span) = (self.refinements.len(), refinement.name.span);
        self.push(span, "path", Event::Path(index));
        let step = self.push(span, "refinement", Event::Refinement(index));
        let located = precision.located.iter().flat_map(|(&location, numbers)| {
            numbers.iter().map(move |&number| (location, precision.literal((number, true))))
        });
        let (items, predicates) = (precision.tracked.keys().copied().collect(), located.collect());
        self.refinements.push(Recorded {
            refinement,
            step,
            error: self.errors.pop(),
            items,
            predicates,
        });
    }

    pub fn ban(&mut self, task: &Task, counter: Tracked) {
        if let (Tracked::Variable(variable), false) = (counter, self.is_truncated) {
            let variable = &task.flow.program[variable];
            self.push(variable.span, "ban", Event::Ban(variable.name.to_string()));
        }
    }

    /// All states below the pivot are gone from the next step on.
    pub fn restart(&mut self, pivot: NodeId) {
        let (Some(&top), false) = (self.by_node.get(&pivot), self.is_truncated) else { return };
        let now = Some(self.trace.steps().len() as StepId);
        for index in top + 1..self.states.len() {
            let Shown { parent: Some(parent), removed: None, .. } = self.states[index] else {
                continue;
            };
            if parent == top || self.states[parent].removed.is_some() {
                self.states[index].removed = now;
            }
        }
    }
}
