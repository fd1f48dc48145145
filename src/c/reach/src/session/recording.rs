//! The steps of a run, kept for the page.

use heaplight_c::{EdgeId, Expression, LocationId, Program, VariableId};
use heaplight_source::Span;
use heaplight_trace::{Step, StepId, StepName, Trace};
use rustc_hash::FxHashMap;

use crate::budgets::Budgets;
use crate::cegar::graph::arg::{AbstractState, Arg, NodeId, Placement};
use crate::cegar::graph::block::Block;
use crate::cegar::observer::Successor;
use crate::cegar::precision::{Cube, Precision};
use crate::cegar::refinement::{Basis, Refinement};
use crate::finding::Finding;
use crate::program::MoveKind;
use crate::replay::RunStep;
use crate::settings::Domain;
use crate::task::Task;
use crate::values::Tracked;

/// The numbers are indices of recorded states, of refinements, and of the counterexample's steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    State(usize),
    /// An abstract error path, before it is refined.
    Path(usize),
    Refinement(usize),
    /// A variable has taken too many values.
    Ban(VariableId),
    Run(usize),
    Verdict,
}

pub struct Recording {
    pub trace: Trace<Event>,
    pub states: Vec<RecordedState>,
    pub refinements: Vec<RecordedRefinement>,
    pub is_truncated: bool,
    /// Which of the states each node of the ARG is.
    by_node: FxHashMap<NodeId, usize>,
    /// The error states that are still to be examined, the next one last.
    errors: Vec<usize>,
    examined: Option<usize>,
    moves: usize,
}

pub struct RecordedState {
    pub state: AbstractState,
    pub parent: Option<usize>,
    /// None where a whole block lies between it and its parent.
    pub arrival: Option<(EdgeId, MoveKind)>,
    /// The other states that lead here.
    pub merged: Vec<usize>,
    pub role: Role,
    pub born: StepId,
    pub removed: Option<StepId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It lies inside a block.
    Inner,
    Node,
    CoveredBy(usize),
    /// The predicates show that no run gets here.
    Unreachable,
    Error,
}

pub struct RecordedRefinement {
    pub name: StepName,
    pub refinement: Refinement,
    pub step: StepId,
    pub error: Option<usize>,
    /// The precision after it.
    pub items: Vec<Tracked>,
    pub predicates: Vec<(LocationId, Expression)>,
}

impl Event {
    /// The word that links know the step by, which never changes.
    pub fn kind(self) -> &'static str {
        match self {
            Event::State(_) => "state",
            Event::Path(_) => "path",
            Event::Refinement(_) => "refinement",
            Event::Ban(_) => "ban",
            Event::Run(_) => "run",
            Event::Verdict => "verdict",
        }
    }
}

impl Recording {
    pub(super) fn new(task: &Task) -> Recording {
        let mut recording = Recording {
            trace: Trace::default(),
            states: Vec::new(),
            refinements: Vec::new(),
            is_truncated: false,
            by_node: [(Arg::ROOT, 0)].into_iter().collect(),
            errors: Vec::new(),
            examined: None,
            moves: 0,
        };
        recording.add(task, AbstractState::initial(task.flow.start()), None, None, Role::Node);
        recording
    }

    fn push(&mut self, span: Span, content: Event) -> StepId {
        let parent = (self.trace.steps().len() as StepId).checked_sub(1);
        self.trace.push(Step { parent, depth: 0, span, kind: content.kind(), content })
    }

    fn add(
        &mut self,
        task: &Task,
        state: AbstractState,
        parent: Option<usize>,
        arrival: Option<(EdgeId, MoveKind)>,
        role: Role,
    ) -> usize {
        let program = &task.flow.program;
        let span =
            arrival.map_or(program[state.point.location].span, |(edge, _)| program[edge].span);
        let born = self.push(span, Event::State(self.states.len()));
        let merged = Vec::new();
        self.states.push(RecordedState {
            state,
            parent,
            arrival,
            merged,
            role,
            born,
            removed: None,
        });
        self.states.len() - 1
    }

    /// The predicate domain has states only at the ends of a block; the others have them all along.
    pub(super) fn block(
        &mut self,
        task: &Task,
        node: NodeId,
        block: &Block,
        successors: &[Successor],
        errors: &[usize],
    ) {
        self.errors.clear();
        self.is_truncated |= self.states.len() + block.states.len() > Budgets::RECORDED_STATES;
        let (Some(&start), false) = (self.by_node.get(&node), self.is_truncated) else { return };
        let has_inner = task.settings.domain != Domain::Predicate;
        let mut recorded = vec![start; block.states.len()];
        // Errors come last, so that the path follows its error on the timeline.
        let others = (1..block.states.len()).filter(|index| !errors.contains(index));
        for index in others.chain(errors.iter().rev().copied()) {
            let inner = &block.states[index];
            let link = &block.links[inner.arrival];
            let is_error = errors.contains(&index);
            let arrival = (has_inner || is_error).then_some((link.step.edge, link.step.kind));
            let parent = Some(recorded[link.from]);
            let state = |cube: Cube| AbstractState {
                point: inner.point,
                values: inner.values.clone(),
                cube,
            };
            let first = successors.partition_point(|successor| successor.end < index);
            let last = successors.partition_point(|successor| successor.end <= index);
            for Successor { cube, placement, .. } in &successors[first..last] {
                let role = self.role_of(*placement);
                recorded[index] = self.add(task, state(cube.clone()), parent, arrival, role);
            }
            if is_error {
                recorded[index] = self.add(task, state([].into()), parent, arrival, Role::Error);
                self.errors.push(recorded[index]);
            } else if first == last && has_inner {
                let is_end = block.ends.binary_search(&index).is_ok();
                let role = if is_end { Role::Unreachable } else { Role::Inner };
                recorded[index] = self.add(task, state([].into()), parent, arrival, role);
            }
        }
        for (number, link) in block.links.iter().enumerate() {
            if has_inner && block.states[link.to].arrival != number {
                self.states[recorded[link.to]].merged.push(recorded[link.from]);
            }
        }
    }

    /// For the state that is recorded next.
    fn role_of(&mut self, placement: Placement) -> Role {
        match placement {
            Placement::New(node) => {
                self.by_node.insert(node, self.states.len());
                Role::Node
            }
            Placement::CoveredBy(node) => {
                Role::CoveredBy(self.by_node.get(&node).copied().unwrap_or(0))
            }
        }
    }

    pub(super) fn next_error(&mut self) {
        self.examined = self.errors.pop();
    }

    pub(super) fn refinement(
        &mut self,
        name: StepName,
        precision: &Precision,
        refinement: Refinement,
    ) {
        self.moves += refinement.path.moves.len() * (1 + refinement.prefixes.len() / 8);
        self.is_truncated |= self.moves > Budgets::RECORDED_MOVES;
        if self.is_truncated && !matches!(refinement.basis, Basis::Waiting(_)) {
            return;
        }
        let index = self.refinements.len();
        self.push(name.span, Event::Path(index));
        let step = self.push(name.span, Event::Refinement(index));
        let located = precision.located.iter().flat_map(|(&location, numbers)| {
            numbers.iter().map(move |&number| (location, precision.literal((number, true))))
        });
        self.refinements.push(RecordedRefinement {
            name,
            refinement,
            step,
            error: self.examined,
            items: precision.tracked.keys().copied().collect(),
            predicates: located.collect(),
        });
    }

    pub(super) fn ban(&mut self, task: &Task, item: Tracked) {
        if let (Tracked::Variable(variable), false) = (item, self.is_truncated) {
            self.push(task.flow.program[variable].span, Event::Ban(variable));
        }
    }

    /// All states below the pivot are gone from the next step on.
    pub(super) fn prune(&mut self, pivot: NodeId) {
        let (Some(&top), false) = (self.by_node.get(&pivot), self.is_truncated) else { return };
        let now = Some(self.trace.steps().len() as StepId);
        for index in top + 1..self.states.len() {
            let RecordedState { parent: Some(parent), removed: None, .. } = self.states[index]
            else {
                continue;
            };
            if parent == top || self.states[parent].removed.is_some() {
                self.states[index].removed = now;
            }
        }
    }

    /// Ends the trace with the verdict. Gives the steps of the counterexample, which come before it.
    pub(crate) fn conclude(
        &mut self,
        program: &Program,
        finding: Option<&Finding>,
    ) -> Vec<RunStep> {
        let main = program.function_named("main");
        let mut span = main.map_or(Span::default(), |main| program[program[main].exit].span);
        let mut run = Vec::new();
        if let Some(Finding::Failed(bug)) = finding {
            span = program[bug.run.error].span;
            run = RunStep::all(program, bug);
            for (index, step) in run.iter().enumerate() {
                self.push(program[step.edge].span, Event::Run(index));
            }
        }
        if !matches!(finding, Some(Finding::Waiting)) {
            self.push(span, Event::Verdict);
        }
        run
    }
}
