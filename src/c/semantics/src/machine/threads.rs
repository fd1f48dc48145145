//! Threads, and states that a search of schedules can store and compare.
//!
//! One thread runs at a time, with its locals in the registers. The machine never switches by
//! itself. A function that two threads may run at once must allocate its local objects
//! ([`Program::allocate_locals`]).

use std::rc::Rc;

use heaplight_c::{EdgeId, LocationId, Program, Scalar, ThreadAction, VariableId};

use super::code::Register;
use super::memory::Memory;
use super::{BUDGETS, Cause, Chooser, Code, Machine, Mode, Stop, Value};

/// The `pthread_t` of the first thread. It is unlike the numbers that programs compute.
pub const FIRST_HANDLE: u64 = 0x2e5a_d100;

/// All that the future of a run depends on. Dead locals are left out, so that more states repeat.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct State {
    globals: Vec<Value>,
    memory: Memory,
    threads: Vec<Rc<Thread>>,
    atomic: Option<(usize, u32)>,
}

/// A thread that is not running.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Thread {
    location: Option<LocationId>,
    calls: Vec<EdgeId>,
    saved: Vec<Value>,
    /// The values of [`in_registers`].
    locals: Vec<Value>,
    result: Value,
}

impl State {
    pub fn threads(&self) -> &[Rc<Thread>] {
        &self.threads
    }

    /// The thread that is in an atomic section.
    pub fn atomic(&self) -> Option<usize> {
        self.atomic.map(|(thread, _)| thread)
    }

    pub fn atomic_depth(&self) -> u32 {
        self.atomic.map_or(0, |(_, depth)| depth)
    }

    pub fn has_memory_of(&self, other: &State) -> bool {
        self.memory == other.memory
    }

    /// About how much work it is to copy and hash it, in steps.
    pub fn weight(&self) -> u64 {
        let values: usize = self.threads.iter().map(|thread| thread.values().count() + 8).sum();
        (values + self.globals.len() + self.memory.objects.len()) as u64 + self.memory.stored / 4
    }
}

impl Thread {
    /// None once it has ended.
    pub fn location(&self) -> Option<LocationId> {
        self.location
    }

    /// Its open calls, the outermost first.
    pub fn calls(&self) -> &[EdgeId] {
        &self.calls
    }

    /// What its first function has returned.
    pub fn result(&self) -> Option<u64> {
        self.result.known()
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Value> {
        self.saved.iter().chain(&self.locals).copied().chain([self.result])
    }
}

impl Code {
    pub(super) fn live(&self, location: LocationId) -> &[VariableId] {
        self.liveness.as_ref().expect("the code was compiled for this").at(location)
    }

    /// The locals of a caller that are still needed after the call.
    fn live_across(&self, program: &Program, call: EdgeId) -> impl Iterator<Item = VariableId> {
        let target = program[call].action.target();
        self.live(program[call].to).iter().copied().filter(move |&local| Some(local) != target)
    }
}

/// The live locals that a thread keeps in registers while it runs.
fn in_registers<'a>(
    program: &'a Program,
    code: &'a Code,
    thread: &'a Thread,
) -> impl Iterator<Item = VariableId> + 'a {
    let unsaved = thread.calls.iter().filter(|&&call| Machine::reentered(program, call).is_none());
    let own = thread.location.into_iter().flat_map(|location| code.live(location));
    unsaved.flat_map(|&call| code.live_across(program, call)).chain(own.copied())
}

impl Machine {
    pub fn running(&self) -> usize {
        self.running
    }

    /// In stepping code, the locals that may still be read.
    pub fn live_at(&self, location: LocationId) -> &[VariableId] {
        self.code.live(location)
    }

    pub fn thread_count(&self) -> usize {
        self.threads.len()
    }

    /// What the running thread's first function has returned, after [`Stop::Finished`].
    pub fn result(&self) -> Option<u64> {
        self.threads[self.running].result()
    }

    pub fn switch(&mut self, program: &Program, thread: usize) {
        if thread != self.running {
            self.suspend(program);
            self.resume(program, thread);
        }
    }

    /// From now on, objects may get other addresses than a prover would give them.
    pub fn save(&mut self, program: &Program) -> State {
        self.suspend(program);
        self.recycle();
        State {
            globals: self.globals().collect(),
            memory: self.memory.clone(),
            threads: self.threads.clone(),
            atomic: self.atomic,
        }
    }

    /// Goes back to a state, with the given thread running. It forgets the choices so far.
    pub fn restore(&mut self, program: &Program, state: &State, thread: usize) {
        for (global, &value) in self.code.globals.iter().zip(&state.globals) {
            self.registers[global.index()] = value;
        }
        self.memory.clone_from(&state.memory);
        self.threads.clone_from(&state.threads);
        self.atomic = state.atomic;
        self.choices.clear();
        self.resume(program, thread);
    }

    /// Whether the running thread can take a step.
    pub fn is_enabled(&self, program: &Program) -> bool {
        let Some(location) = self.location else { return false };
        let is_shut_out = self.atomic.is_some_and(|(owner, _)| owner != self.running);
        let word = |address| self.peek(self.evaluate(program, address)?, Scalar::INT);
        let next = program[location].outgoing.first().map(|&edge| &program[edge].action);
        let must_wait = match next {
            Some(heaplight_c::Action::Thread(action)) => match action {
                ThreadAction::Lock(mutex) => word(mutex).is_some_and(|count| count != 0),
                ThreadAction::Wait(semaphore) => word(semaphore) == Some(0),
                ThreadAction::Join { handle, .. } => {
                    let thread = self.evaluate(program, handle).and_then(|it| self.thread_with(it));
                    thread.is_some_and(|thread| !self.has_ended(thread))
                }
                _ => false,
            },
            _ => false,
        };
        !is_shut_out && !must_wait
    }

    pub(super) fn globals(&self) -> impl Iterator<Item = Value> {
        self.code.globals.iter().map(|global| canonical(self.registers[global.index()]))
    }

    /// The thread that a `pthread_t` names.
    pub fn thread_with(&self, handle: u64) -> Option<usize> {
        let index = usize::try_from(handle.checked_sub(FIRST_HANDLE)?).ok()?;
        (index < self.threads.len()).then_some(index)
    }

    fn has_ended(&self, thread: usize) -> bool {
        thread != self.running && self.threads[thread].location.is_none()
    }

    fn suspend(&mut self, program: &Program) {
        let mut thread = Thread {
            location: self.location,
            calls: self.calls.clone(),
            result: self.threads[self.running].result,
            ..Thread::default()
        };
        let mut saved = self.saved.iter();
        for &call in &self.calls {
            let Some(caller) = Self::reentered(program, call) else { continue };
            for (&local, &value) in program[caller].locals.iter().zip(&mut saved) {
                let is_live = self.code.live_across(program, call).any(|live| live == local);
                thread.saved.push(if is_live { canonical(value) } else { Value::default() });
            }
        }
        let locals = in_registers(program, &self.code, &thread);
        thread.locals = locals.map(|local| canonical(self.registers[local.index()])).collect();
        self.threads[self.running] = Rc::new(thread);
    }

    fn resume(&mut self, program: &Program, index: usize) {
        let thread = self.threads[index].clone();
        for (local, &value) in in_registers(program, &self.code, &thread).zip(&thread.locals) {
            self.registers[local.index()] = value;
        }
        self.calls.clone_from(&thread.calls);
        self.saved.clone_from(&thread.saved);
        self.running = index;
        self.has_dropped_locals = true;
        self.location = thread.location;
        if let Some(location) = thread.location {
            self.go_to(location);
        }
    }

    pub(super) fn finish_thread(&mut self, result: Value) {
        self.location = None;
        self.threads[self.running] =
            Rc::new(Thread { result: canonical(result), ..Thread::default() });
    }

    /// The action's operands are in the registers from `first` on.
    pub(super) fn synchronise(
        &mut self,
        program: &Program,
        chooser: &mut dyn Chooser,
        action: &ThreadAction,
        first: Register,
    ) -> Result<(), Stop> {
        match action {
            ThreadAction::Spawn { handle, function, .. } => {
                if self.code.mode == Mode::Fast || self.threads.len() == BUDGETS.threads {
                    return Err(Stop::Lost(Cause::Threads));
                }
                let function = &program[*function];
                let argument = |local| {
                    let index = function.parameters.iter().position(|parameter| parameter == local);
                    index.map_or(Value::UNKNOWN, |index| self.registers[first as usize + index])
                };
                let locals = self.code.live(function.entry).iter().map(argument).collect();
                let thread = Thread { location: Some(function.entry), locals, ..Thread::default() };
                self.registers[handle.index()] =
                    Value::exact(FIRST_HANDLE + self.threads.len() as u64);
                self.threads.push(Rc::new(thread));
            }
            ThreadAction::Join { result, .. } => {
                let thread = self.thread_with(self.known(first)?.bits);
                let thread = thread.ok_or(Stop::Lost(Cause::Threads))?;
                if !self.has_ended(thread) {
                    return Err(Stop::Blocked);
                }
                if let Some(target) = result {
                    self.registers[target.index()] = self.threads[thread].result;
                }
            }
            ThreadAction::AtomicBegin => {
                self.atomic = Some((self.running, self.atomic.map_or(0, |(_, depth)| depth) + 1));
            }
            ThreadAction::AtomicEnd => {
                self.atomic = match self.atomic {
                    Some((owner, depth @ 2..)) => Some((owner, depth - 1)),
                    _ => None,
                };
            }
            ThreadAction::Unlock(_) => {
                self.store(self.known(first)?, Scalar::INT, Value::exact(0))?
            }
            ThreadAction::Lock(_) | ThreadAction::Wait(_) | ThreadAction::Post(_) => {
                let pointer = self.known(first)?;
                let count = self.load(chooser, pointer, Scalar::INT)?.known();
                let count = match (action, count) {
                    (_, None) => return Err(Stop::Lost(Cause::UnknownValue(self.latest_unknown))),
                    (ThreadAction::Lock(_), Some(1..)) | (ThreadAction::Wait(_), Some(0)) => {
                        return Err(Stop::Blocked);
                    }
                    (ThreadAction::Wait(_), Some(count)) => count - 1,
                    (_, Some(count)) => count + 1,
                };
                self.store(pointer, Scalar::INT, Value::exact(count))?;
            }
        }
        Ok(())
    }
}

/// All unknown values are alike.
fn canonical(value: Value) -> Value {
    if value.is_unknown { Value::UNKNOWN } else { value }
}
