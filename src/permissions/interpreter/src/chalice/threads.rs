//! Threads, and their schedules.
//!
//! As a thread uses only what it owns, threads can affect each other only where they acquire, send,
//! receive or join. Choosing who goes next at those places gives all schedules.

use std::collections::VecDeque;

use heaplight_chalice::typed::{JOINABLE, MU, MonitorOperation};
use heaplight_ivl::{Expression, MethodId, Moment, Variable};
use heaplight_source::Span;
use num_traits::{One, Zero};

use super::code::{Builtin, Code, Instruction};
use super::system::{Frame, Lock, System, Thread, set};
use crate::assertions::{OUTERMOST, SOME};
use crate::evaluate::variable_cell;
use crate::machine::Machine;
use crate::outcome::{Fault, Result, Stop, Undecided};
use crate::record::StepKind;
use crate::state::{Cell, Heap, State, product};
use crate::value::{Fraction, Value};

pub fn run(machine: &mut Machine, code: &Code, id: MethodId) -> Result {
    let (monitors, messages) = Default::default();
    let threads = Vec::new();
    let mut system =
        System { machine, code, threads, monitors, messages, has_outside_debtors: false };
    system.start(id)?;
    loop {
        // What no other thread can notice is done at once.
        for thread in 0..system.threads.len() {
            system.machine.thread = thread;
            while system.next_instruction().is_some_and(|it| !it.is_some_and(synchronises)) {
                system.step()?;
            }
        }
        let mut ready = Vec::new();
        for thread in 0..system.threads.len() {
            system.machine.thread = thread;
            if system.can_go_on()? {
                ready.push(thread);
            }
        }
        if ready.is_empty() {
            return system.end(id);
        }
        system.machine.thread = system.machine.choices.pick(&ready);
        system.step()?;
    }
}

fn synchronises(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(
        instruction,
        Join { .. }
            | Send { .. }
            | Receive { .. }
            | Monitor { operation: MonitorOperation::Acquire { .. }, .. }
    )
}

impl<'m> System<'m, '_> {
    /// Starts the first thread, which may already hold locks if its precondition asks about them.
    fn start(&mut self, id: MethodId) -> Result {
        let method = &self.machine.program[id];
        let mut state = State::default();
        let [writing, reading] = [Builtin::WriteLocks, Builtin::ReadLocks].map(Builtin::variable);
        self.machine.declare(&mut state, &[writing.clone(), reading.clone()]);
        state.bind(&Builtin::WaitLevel.variable(), Value::Perm(Fraction::zero()));
        state.bind(&Builtin::MethodRead.variable(), Value::Perm(SOME));
        let preconditions = &method.preconditions;
        self.machine.start(
            &mut state,
            method.span,
            &method.parameters,
            preconditions,
            OUTERMOST,
        )?;
        let mut thread = Thread { frames: vec![Frame::of(id)], ..Thread::default() };
        for (locks, is_read) in [(writing, false), (reading, true)] {
            for object in variable_cell(&state, &locks)?.value().map_or(Vec::new(), Value::elements)
            {
                let level = self.level(&state, &object)?;
                let lent = is_read.then(Heap::default);
                let lock = Lock { level: level.unwrap_or_default(), lent, acquired: None };
                let is_shared = object != Value::Null && level != Some(Fraction::zero());
                if !is_shared || thread.locks.insert(object, lock).is_some() {
                    return Err(Stop::Infeasible);
                }
            }
        }
        let mut wait_level = thread.wait_level();
        for channel in &self.code.methods[id.0].debts {
            let channel = self
                .machine
                .evaluate(&state, channel)
                .map_err(|stop| stop.excused(Undecided::Environment))?;
            wait_level = wait_level.max(self.level(&state, &channel)?.unwrap_or_default());
        }
        if !wait_level.is_zero() {
            // The precondition was assumed for a lower `waitlevel`, and may not allow this one.
            state.bind(&Builtin::WaitLevel.variable(), Value::Perm(wait_level));
            let steps = self.machine.steps.take();
            let is_met = self.machine.check_all(&state, preconditions);
            self.machine.steps = steps;
            is_met.map_err(|stop| stop.excused(Stop::Infeasible))?;
        }
        self.machine.declare(&mut state, &method.results);
        self.threads.push(Thread { state, ..thread });
        Ok(())
    }

    /// When no thread can go on, all must have ended.
    fn end(&mut self, id: MethodId) -> Result {
        let is_waiting = |thread: &usize| !self.threads[*thread].frames.is_empty();
        let waiting: Vec<_> = (0..self.threads.len()).filter(is_waiting).collect();
        let Some(&first) = waiting.first() else { return Ok(()) };
        if self.has_outside_debtors || first > 0 && self.code.methods[id.0].leaves_obligations {
            return Err(Undecided::Environment.into());
        }
        let mut span = Span::default();
        for &thread in waiting.iter().rev() {
            self.machine.thread = thread;
            span = self.position().map_or(span, |(_, span)| *span);
            self.machine.begin_step(StepKind::Blocked, span, &self.threads[thread].state);
        }
        Err(Fault::Deadlock.at(span))
    }

    fn position(&self) -> Option<&'m (Instruction, Span)> {
        let frame = self.threads[self.machine.thread].frames.last()?;
        self.code.methods[frame.method.0].instructions.as_ref()?.get(frame.next)
    }

    /// None if the thread has ended, and `Some(None)` at the end of a method.
    fn next_instruction(&self) -> Option<Option<&'m Instruction>> {
        self.threads[self.machine.thread].frames.last()?;
        Some(self.position().map(|(instruction, _)| instruction))
    }

    fn can_go_on(&mut self) -> Result<bool> {
        let Some(next) = self.next_instruction() else { return Ok(false) };
        let Some(instruction) = next else { return Ok(true) };
        let subject = match instruction {
            Instruction::Join { token, .. } => token,
            Instruction::Receive { channel, .. } => channel,
            Instruction::Monitor { object, .. } => object,
            _ => return Ok(true),
        };
        let state = self.current().state.clone();
        let subject = match self.machine.evaluate(&state, subject) {
            // The step itself reports it.
            Err(Stop::Fails(_)) => return Ok(true),
            other => other?,
        };
        Ok(match instruction {
            Instruction::Join { .. } => {
                self.thread_of(&subject).is_none_or(|it| self.threads[it].frames.is_empty())
            }
            Instruction::Receive { .. } => {
                !self.machine.allocated.contains(&subject)
                    || self.messages.get(&subject).is_some_and(|queue| !queue.is_empty())
            }
            Instruction::Monitor { operation, .. } => {
                let reads = matches!(operation, MonitorOperation::Acquire { read: true });
                let mut locks = self.threads.iter().filter_map(|thread| thread.locks.get(&subject));
                locks.all(|lock| reads && lock.lent.is_some())
            }
            _ => true,
        })
    }

    fn thread_of(&self, token: &Value) -> Option<usize> {
        self.threads.iter().position(|thread| thread.token.as_ref() == Some(token))
    }

    fn step(&mut self) -> Result {
        self.machine.nested(|_| Ok(()))?;
        let position = self.position();
        let thread = self.current();
        let mut state = std::mem::take(&mut thread.state);
        thread.describe(&mut state);
        self.frame().next += 1;
        match position {
            Some((instruction, span)) => self.execute(&mut state, instruction, *span)?,
            None => self.leave(&mut state)?,
        }
        self.current().state = state;
        Ok(())
    }

    fn frame(&mut self) -> &mut Frame<'m> {
        self.current().frames.last_mut().expect("only a thread with a frame takes steps")
    }

    fn execute(&mut self, state: &mut State, instruction: &'m Instruction, span: Span) -> Result {
        match instruction {
            Instruction::Plain(statement) => return self.machine.perform(state, statement),
            Instruction::Jump(target) => self.frame().next = *target,
            Instruction::JumpUnless(condition, target) => {
                if !self.machine.branch(state, condition)? {
                    self.frame().next = *target;
                }
            }
            Instruction::Invariant { clauses, is_entry } => {
                let rounds = self.frame().rounds.entry(span).or_default();
                *rounds = if *is_entry { 0 } else { *rounds + 1 };
                let kind = StepKind::Invariant(*rounds);
                state.bind(&Builtin::LoopRead.variable(), small_enough(&state.heap)?);
                self.machine.announce(kind, clauses, state);
                self.machine.check_all(state, clauses)?;
            }
            Instruction::Call { method, arguments, targets } => {
                let callee = self.enter(state, *method, arguments, span, true)?;
                let caller = Some((std::mem::replace(state, callee), &targets[..]));
                self.current().frames.push(Frame { caller, ..Frame::of(*method) });
            }
            Instruction::Fork { method, arguments, token } => {
                let callee = self.enter(state, *method, arguments, span, false)?;
                let object = self.machine.create(state, &[JOINABLE])?;
                set(state, JOINABLE, &object, Value::Bool(true), span)?;
                if let Some(token) = token {
                    state.bind(token, object.clone());
                }
                self.machine.end_step(state);
                let parent = std::mem::replace(&mut self.machine.thread, self.threads.len());
                let start = self.machine.program[*method].span;
                self.machine.begin_step(StepKind::Start, start, &callee);
                self.machine.thread = parent;
                let frames = vec![Frame::of(*method)];
                self.threads.push(Thread {
                    token: Some(object),
                    state: callee,
                    frames,
                    ..Thread::default()
                });
            }
            _ => {
                self.machine.begin_step(StepKind::Statement, span, state);
                self.interact(state, instruction, span)?;
                self.machine.end_step(state);
            }
        }
        Ok(())
    }

    /// The state in which a callee starts. A call shares the thread's heap and locks. A fork takes
    /// the footprint of the precondition away, and starts with no locks.
    fn enter(
        &mut self,
        caller: &mut State,
        id: MethodId,
        arguments: &[Expression],
        span: Span,
        is_call: bool,
    ) -> Result<State> {
        let method = &self.machine.program[id];
        self.machine.begin_step(StepKind::Call(id), span, caller);
        let arguments = self.machine.evaluate_all(caller, arguments)?;
        self.machine.check_receiver(&arguments, span)?;
        let mut state = caller.entering(&method.parameters, &arguments);
        state.bind(&Builtin::MethodRead.variable(), small_enough(&caller.heap)?);
        if is_call {
            self.current().describe(&mut state);
            self.machine.check_all(&state, &method.preconditions)?;
        } else {
            Thread::default().describe(&mut state);
            let given = self.machine.exhale(&mut state, &method.preconditions)?;
            caller.heap = std::mem::replace(&mut state.heap, given);
        }
        self.code.methods[id.0].instructions.as_ref().ok_or(Undecided::Environment)?;
        state.remember(Moment::Entry);
        self.machine.declare(&mut state, &method.results);
        Ok(state)
    }

    fn leave(&mut self, state: &mut State) -> Result {
        let id = self.frame().method;
        self.code.methods[id.0].instructions.as_ref().ok_or(Undecided::Environment)?;
        let method = &self.machine.program[id];
        self.machine.announce(StepKind::Postcondition, &method.postconditions, state);
        self.machine.check_all(state, &method.postconditions)?;
        let results: Vec<_> =
            method.results.iter().map(|it| state.store[&it.name].clone()).collect();
        match self.current().frames.pop().and_then(|frame| frame.caller) {
            Some((caller, targets)) => {
                *state = State { heap: state.heap.clone(), ..caller };
                assign(state, targets, results);
            }
            None => self.current().results = results,
        }
        Ok(())
    }

    fn interact(&mut self, state: &mut State, instruction: &Instruction, span: Span) -> Result {
        match instruction {
            Instruction::Resolve(constant, value) => {
                let value = self.machine.evaluate(state, value)?;
                let cell = variable_cell(state, constant)?;
                if cell.value().is_some_and(|foretold| *foretold != value) {
                    return Err(Stop::Infeasible);
                }
                state.bind(constant, value);
            }
            Instruction::New { target, class, bounds } => {
                let class = &self.code.classes[*class];
                let level = match class.is_channel {
                    true => self.choose_level(state, bounds, span)?,
                    false => Fraction::zero(),
                };
                let object = self.machine.create(state, &[&class.fields[..], &[MU]].concat())?;
                set(state, MU, &object, Value::Perm(level), span)?;
                state.bind(target, object);
            }
            Instruction::Join { token, targets } => {
                let token = self.machine.evaluate(state, token)?;
                if !self.get(state, JOINABLE, &token, span)?.is_true() {
                    return Err(Fault::NotJoinable.at(span));
                }
                set(state, JOINABLE, &token, Value::Bool(false), span)?;
                let ended = self.thread_of(&token).ok_or(Undecided::Environment)?;
                state.heap.absorb(&std::mem::take(&mut self.threads[ended].state.heap))?;
                assign(state, targets, self.threads[ended].results.clone());
            }
            Instruction::Send { class, message } => {
                let message = self.machine.evaluate_all(state, message)?;
                self.machine.check_receiver(&message, span)?;
                let heap = self.hand_over(state, *class, &message, None)?;
                self.meet(*class, &message[0]);
                self.messages.entry(message[0].clone()).or_default().push_back((message, heap));
            }
            Instruction::Receive { class, channel, targets } => {
                let channel = self.machine.evaluate(state, channel)?;
                self.machine.check_receiver(std::slice::from_ref(&channel), span)?;
                let queued = self.messages.get_mut(&channel).and_then(VecDeque::pop_front);
                let (message, heap) = match queued {
                    Some((message, heap)) => (message.into_iter().map(Cell::of).collect(), heap),
                    None => self.obtain(state, *class, &channel)?,
                };
                state.heap.absorb(&heap)?;
                assign(state, targets, message[1..].to_vec());
            }
            Instruction::Monitor { operation, class, object, bounds } => {
                let object = self.machine.evaluate(state, object)?;
                self.machine.check_receiver(std::slice::from_ref(&object), span)?;
                self.use_monitor(state, *operation, *class, object, bounds, span)?;
            }
            _ => {}
        }
        Ok(())
    }
}

/// A value for `rd` that is far below every amount owned.
fn small_enough(heap: &Heap) -> Result<Value> {
    let least = heap.chunks.values().map(|chunk| chunk.amount).min().unwrap_or(Fraction::one());
    product(least, SOME).map(Value::Perm)
}

fn assign(state: &mut State, targets: &[Variable], values: Vec<Cell>) {
    for (target, value) in targets.iter().zip(values) {
        state.store.insert_mut(target.name.clone(), value);
    }
}
