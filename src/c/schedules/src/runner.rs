//! One move of one thread: a step that other threads can see, and the private steps after it.
//!
//! Private steps commute with all steps of other threads, so no schedule needs to separate them
//! (Lipton, "Reduction: a method of proving properties of parallel programs", CACM 18(12), 1975).

use std::rc::Rc;

use heaplight_c::*;
use heaplight_c_semantics::machine::{Access, Cause, Chooser, Code, Machine, Mode, State, Stop};

use crate::Map;
use crate::budgets::BUDGETS;
use crate::samples::Samples;
use crate::world::World;

/// What stands for a choice among more values than can be tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    /// An unknown value, on which a branch goes both ways. Every real run is among those found.
    Unknown,
    /// Some values, with the given one in memory that nothing has written. Every run found is real.
    Sampled { garbage: u64 },
}

/// A state between two moves.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node<W> {
    pub state: State,
    pub world: W,
    /// The threads that are known to go on for ever with nothing that others could see.
    pub endless: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub thread: usize,
    /// The value of the choice that it starts with, or the outcome of a test on an unknown value.
    pub choice: Option<u64>,
    pub is_guess: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// All threads have returned.
    Finished,
    Exited(EdgeId),
    Error(EdgeId),
    /// The edge misuses a pointer, and no check before it has said so.
    Undefined(EdgeId),
    /// An assumption has failed, so this is no run of the program.
    Excluded,
    /// Every thread waits for another.
    Deadlock,
    /// No schedule leads to an end from here. The location is one that is passed again and again.
    Endless {
        at: LocationId,
        may_be_undefined: bool,
    },
    Lost(Cause),
}

/// What a replay keeps.
#[derive(Clone, Default)]
pub struct Log {
    pub events: Vec<Event>,
    /// The function that each thread starts in, after the first.
    pub threads: Vec<FunctionId>,
    /// The globals that each event has the values of.
    pub globals: Vec<VariableId>,
    /// The run has more events.
    pub is_cut: bool,
}

#[derive(Clone)]
pub struct Event {
    pub thread: usize,
    pub edge: EdgeId,
    /// What it wrote, read or chose, or the thread that it started or joined.
    pub value: Option<u64>,
    /// The memory that it read or wrote.
    pub address: Option<u64>,
    pub globals: Vec<Option<u64>>,
}

pub struct Runner {
    pub program: Rc<Program>,
    pub machine: Machine,
    pub data: Data,
    /// Edges taken, and the size of the states that were saved.
    pub work: u64,
    /// What the last move touched that other threads could.
    pub(crate) accesses: Vec<Access>,
    /// The last move ended only because it was long.
    pub(crate) was_long: bool,
    /// A choice had more values than were tried.
    pub(crate) has_sampled: bool,
    pub(crate) changing_globals: Vec<VariableId>,
    has_threads: bool,
    /// For each location, whether other threads can see its step.
    is_visible: Vec<bool>,
    samples: Map<LocationId, Rc<Samples>>,
    log: Option<Log>,
}

/// Answers the machine's questions during one step.
struct Answers<'a, W> {
    program: &'a Program,
    world: &'a mut W,
    choice: Option<u64>,
    garbage: Option<u64>,
    has_read_garbage: bool,
}

impl<W: World> Chooser for Answers<'_, W> {
    fn input(&mut self, _: &Machine, edge: EdgeId, _: Scalar) -> Option<u64> {
        match &self.program[edge].action {
            Action::Input { source, .. } if W::decides(source) => self.world.answer(source),
            _ => self.choice,
        }
    }

    fn memory(&mut self, _: u64, _: Scalar) -> Option<u64> {
        self.has_read_garbage = true;
        self.garbage
    }

    fn external(&mut self, machine: &Machine, edge: EdgeId) -> bool {
        self.world.hear(self.program, machine, edge)
    }
}

impl Runner {
    /// `starts` are the functions that set the globals.
    pub fn new(program: Rc<Program>, starts: &[FunctionId]) -> Runner {
        let mut is_changing = vec![false; program.variables.len()];
        for edge in program.edges.iter().filter(|it| !starts.contains(&program[it.from].function)) {
            if let Some(target) = edge.action.target() {
                is_changing[target.index()] = program[target].owner.is_none();
            }
        }
        let is_visible = program.locations.iter().map(|location| {
            let is_visible = |&edge: &EdgeId| is_visible(&program[edge].action, &is_changing);
            !starts.contains(&location.function) && location.outgoing.iter().any(is_visible)
        });
        Runner {
            machine: Machine::new(&program, Rc::new(Code::new(&program, Mode::Stepping))),
            data: Data::Unknown,
            work: 0,
            accesses: Vec::new(),
            was_long: false,
            has_sampled: false,
            changing_globals: program.variable_ids().filter(|it| is_changing[it.index()]).collect(),
            has_threads: program.starts_threads(),
            is_visible: is_visible.collect(),
            samples: Map::default(),
            log: None,
            program,
        }
    }

    /// The machine's present state.
    pub fn save<W>(&mut self, world: W, endless: Vec<usize>) -> Node<W> {
        let state = self.machine.save(&self.program);
        self.work += state.weight() / 4;
        Node { state, world, endless }
    }

    /// The moves that a thread can make. With none, it has ended or must wait.
    pub(crate) fn moves<W: World>(&mut self, node: &Node<W>, thread: usize) -> Vec<Move> {
        let Some(at) = node.state.threads()[thread].location() else { return Vec::new() };
        let is_shut_out = node.state.atomic().is_some_and(|owner| owner != thread);
        if is_shut_out || node.endless.contains(&thread) || self.is_dead_end(at) {
            return Vec::new();
        }
        self.machine.restore(&self.program, &node.state, thread);
        let with = |choice, is_guess| Move { thread, choice, is_guess };
        if !self.machine.is_enabled(&self.program) {
            Vec::new()
        } else if let Some(samples) = self.samples_at::<W>(at) {
            self.has_sampled |= !samples.is_complete;
            samples.values.iter().map(|&value| with(Some(value), false)).collect()
        } else if self.data == Data::Unknown && self.tests_unknown(at) {
            vec![with(Some(1), true), with(Some(0), true)]
        } else {
            vec![with(None, false)]
        }
    }

    /// An assumption has failed.
    pub(crate) fn is_dead_end(&self, at: LocationId) -> bool {
        self.program[at].outgoing.is_empty() && at != self.program[self.program[at].function].exit
    }

    pub(crate) fn tests_unknown(&self, at: LocationId) -> bool {
        let next = self.program[at].outgoing.first().map(|&edge| &self.program[edge].action);
        let Some(Action::Assume { condition, .. }) = next else { return false };
        let mut is_known = true;
        condition.visit(&mut |part| {
            is_known &= !part.operands().is_empty()
                && !matches!(part.kind, ExpressionKind::Load(_))
                || self.machine.evaluate(&self.program, part).is_some();
        });
        !is_known
    }

    /// The values to try, if the step at the location is a choice that does not stay unknown.
    pub(crate) fn samples_at<W: World>(&mut self, at: LocationId) -> Option<Rc<Samples>> {
        let program = &self.program;
        let &edge = program[at].outgoing.first()?;
        let Action::Input { target, source } = &program[edge].action else { return None };
        if W::decides(source) {
            return None;
        }
        let samples =
            self.samples.entry(at).or_insert_with(|| Samples::of(program, *target).into());
        (samples.is_only_tested || self.data != Data::Unknown).then(|| samples.clone())
    }

    /// Gives the next state. At an ending, the machine stays where the run has stopped.
    pub(crate) fn run<W: World>(
        &mut self,
        node: &Node<W>,
        step: Move,
    ) -> Result<Node<W>, (Ending, W)> {
        self.machine.restore(&self.program, &node.state, step.thread);
        self.accesses.clear();
        self.was_long = false;
        let mut world = node.world.clone();
        let threads = node.state.threads().iter().enumerate();
        let mut rivals =
            threads.filter(|(index, it)| *index != step.thread && it.location().is_some());
        let mut has_rivals = rivals.next().is_some();
        let mut atomic_depth = node.state.atomic_depth();
        let longest = BUDGETS.edges_in_a_move.max(node.state.weight());
        let mut edges = 0;
        while let Some(at) = self.machine.location() {
            let is_visible = self.is_visible[at.index()];
            if edges > 0 {
                let is_cut = self.program[at].is_loop_head || self.is_entry(at);
                self.was_long = edges > longest && is_cut;
                let gives_way = is_visible && has_rivals && atomic_depth == 0;
                if gives_way || self.was_long || self.samples_at::<W>(at).is_some() {
                    break;
                }
            }
            if is_visible && has_rivals {
                self.accesses.extend(self.machine.accesses(&self.program));
            }
            let stop = match step.choice {
                Some(outcome) if step.is_guess && edges == 0 => self.force(at, outcome == 1),
                choice => self.step(&mut world, choice.filter(|_| edges == 0)),
            };
            let ending = match stop {
                Stop::Took(edge) => {
                    match self.program[edge].action {
                        Action::Thread(ThreadAction::Spawn { .. }) => has_rivals = true,
                        Action::Thread(ThreadAction::AtomicBegin) => atomic_depth += 1,
                        Action::Thread(ThreadAction::AtomicEnd) => {
                            atomic_depth = atomic_depth.saturating_sub(1)
                        }
                        _ => {}
                    }
                    None
                }
                Stop::Entered(_) | Stop::Returned(_) | Stop::Paused => None,
                Stop::Finished if !has_rivals => Some(Ending::Finished),
                Stop::Finished | Stop::Blocked | Stop::Stuck => break,
                // It ends the run, so the steps before it must be able to stand alone.
                Stop::Lost(_) | Stop::Undefined(_) if edges > 0 && has_rivals => break,
                Stop::Lost(Cause::UnknownValue(_)) if edges > 0 => break,
                Stop::Lost(cause) => Some(Ending::Lost(cause)),
                Stop::Error(edge) => Some(Ending::Error(edge)),
                Stop::Undefined(edge) => Some(Ending::Undefined(edge)),
                Stop::Exited(edge) => Some(Ending::Exited(edge)),
            };
            if let Some(ending) = ending {
                return Err((ending, world));
            }
            edges += 1;
        }
        Ok(self.save(world, node.endless.clone()))
    }

    pub(crate) fn is_visible_at(&self, at: LocationId) -> bool {
        self.is_visible[at.index()]
    }

    pub(crate) fn is_entry(&self, at: LocationId) -> bool {
        at == self.program[self.program[at].function].entry
    }

    pub(crate) fn force(&mut self, at: LocationId, holds: bool) -> Stop {
        let is_chosen = |edge: &&EdgeId| matches!(self.program[**edge].action, Action::Assume { holds: own, .. } if own == holds);
        let edge = *self.program[at].outgoing.iter().find(is_chosen).expect("a test has two edges");
        self.machine.go_to(self.program[edge].to);
        Stop::Took(edge)
    }

    /// Takes one edge of the running thread.
    pub fn step<W: World>(&mut self, world: &mut W, choice: Option<u64>) -> Stop {
        let address = self.log.as_ref().and_then(|_| self.next_address());
        let garbage = match self.data {
            Data::Unknown => None,
            Data::Sampled { garbage } => Some(garbage),
        };
        let program = &*self.program;
        let mut answers = Answers { program, world, choice, garbage, has_read_garbage: false };
        let stop = self.machine.step(program, &mut answers);
        self.has_sampled |= answers.has_read_garbage && garbage.is_some();
        self.work += 1;
        if self.log.is_some() {
            self.record(stop, address);
        }
        stop
    }

    /// Runs a schedule again, and keeps its events. Gives its ending, if its last move has one.
    pub fn replay<W: World>(
        &mut self,
        start: &Node<W>,
        schedule: &[Move],
    ) -> (Log, Option<Ending>) {
        let mut globals = self.changing_globals.clone();
        globals.retain(|&global| !self.program[global].is_library);
        globals.truncate(BUDGETS.logged_globals);
        self.log = Some(Log { globals, ..Log::default() });
        let (mut node, mut ending) = (start.clone(), None);
        for &step in schedule {
            assert!(self.moves(&node, step.thread).contains(&step), "the schedule can be followed");
            match self.run(&node, step) {
                Ok(next) => node = next,
                Err((last, _)) => ending = Some(last),
            }
        }
        (self.log.take().unwrap_or_default(), ending)
    }

    fn next_address(&self) -> Option<u64> {
        let &edge = self.program[self.machine.location()?].outgoing.first()?;
        let operand = match &self.program[edge].action {
            Action::Assign { value, .. } => value.loaded_address()?,
            Action::Store { address, .. } => address,
            action @ Action::Thread(_) => *action.expressions().first()?,
            _ => return None,
        };
        self.machine.evaluate(&self.program, operand)
    }

    /// With threads, a replay shows what they share; without, every assignment to a variable.
    fn is_shown(&self, edge: EdgeId) -> bool {
        let program = &self.program;
        let Edge { from, action, .. } = &program[edge];
        let is_named = action.target().is_some_and(|target| !program[target].is_temporary);
        let is_in_library = program[program[*from].function].is_library;
        match action {
            Action::Input { source, .. } => *source != InputSource::Uninitialised || is_named,
            Action::Thread(ThreadAction::Lock(_) | ThreadAction::Unlock(_))
            | Action::Error { .. } => true,
            _ if is_in_library || action.target().is_some_and(|it| program[it].is_library) => false,
            Action::Release { storage: Storage::Stack, .. } | Action::Fill { byte: None, .. } => {
                false
            }
            Action::Assume { .. } => false,
            Action::Assign { .. } | Action::Call { .. } if !self.has_threads => is_named,
            _ => self.is_visible[from.index()],
        }
    }

    fn record(&mut self, stop: Stop, address: Option<u64>) {
        let (program, machine) = (&self.program, &self.machine);
        let is_library = |call: EdgeId| {
            let is_library = |function: FunctionId| program[function].is_library;
            program[call].action.callee().is_some_and(is_library)
                && !is_library(program[program[call].from].function)
        };
        let edge = match stop {
            Stop::Entered(edge) if self.has_threads && is_library(edge) => edge,
            Stop::Took(edge) | Stop::Returned(edge) | Stop::Exited(edge) | Stop::Error(edge)
                if self.is_shown(edge) =>
            {
                edge
            }
            Stop::Undefined(edge) => edge,
            _ => return,
        };
        let Some(log) = &mut self.log else { return };
        let value = match &program[edge].action {
            Action::Thread(ThreadAction::Spawn { function, .. }) => {
                log.threads.push(*function);
                Some(log.threads.len() as u64)
            }
            Action::Thread(ThreadAction::Join { .. }) => {
                address.and_then(|handle| machine.thread_with(handle)).map(|it| it as u64)
            }
            Action::Store { value, .. } => address.and_then(|it| machine.peek(it, value.scalar)),
            _ if matches!(stop, Stop::Entered(_) | Stop::Undefined(_)) => None,
            action => action.target().and_then(|target| machine.variable(target)),
        };
        log.is_cut = log.events.len() == BUDGETS.logged_events;
        if !log.is_cut {
            let globals = log.globals.iter().map(|&global| machine.variable(global)).collect();
            log.events.push(Event { thread: machine.running(), edge, value, address, globals });
        }
    }
}

/// A check of a pointer is private: if the object dies before the access, the machine says so there.
fn is_visible(action: &Action, is_changing: &[bool]) -> bool {
    let mut is_shared = action.target().is_some_and(|target| is_changing[target.index()]);
    for expression in action.expressions() {
        expression.visit(&mut |part| match part.kind {
            ExpressionKind::Variable(variable) => is_shared |= is_changing[variable.index()],
            ExpressionKind::Load(_) => is_shared = true,
            _ => {}
        });
    }
    match action {
        Action::Input { source, .. } => is_shared || source.is_from_outside(),
        Action::Allocate { storage, .. } => is_shared || *storage == Storage::Heap,
        Action::Skip
        | Action::Assume { .. }
        | Action::Assign { .. }
        | Action::Approximate { .. }
        | Action::Call { .. } => is_shared,
        _ => true,
    }
}
