//! One move of one thread: a visible action, and the private work around it.

use heaplight_c::*;
use heaplight_source::Span;

use super::choices::is_scan;
use super::inputs::{Input, SCANNED};
use super::machine::Machine;
use super::memory::Word;
use super::printing;
use super::state::*;

/// Why a run cannot be followed further. It ends a sentence that starts "a run".
pub type Gap = String;

pub const OUT_OF_FUEL: &str = "is longer than the search's bound";
const INVALID: &str = "accesses memory that is invalid or too large to follow";
const UNKNOWN: &str = "depends on a value that is uninitialised or not modelled";

/// A replay keeps no more events than this.
pub const LONGEST_LOG: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub thread: usize,
    /// What a `__VERIFIER_nondet_*` call at the start of the move returns.
    pub choice: u64,
}

/// What a replay shows of an action.
pub struct Event {
    pub thread: usize,
    pub edge: EdgeId,
    pub span: Span,
    /// What it wrote, read or chose.
    pub value: Option<(Word, Scalar)>,
    /// The outputs and other globals afterwards.
    pub globals: Vec<Word>,
}

pub struct Runner<'a> {
    pub machine: &'a Machine,
    pub input: &'a Input,
    pub fuel: u64,
    pub log: Option<Vec<Event>>,
}

/// An earlier point of the same move. If the top frame and all shared data come back to it, and
/// that frame has not returned, the thread repeats itself for ever, in a loop or by recursion.
struct Checkpoint {
    at: LocationId,
    depth: usize,
    locals: Vec<Word>,
    shared: Shared,
}

impl Runner<'_> {
    pub fn is_enabled(&self, state: &State, index: usize) -> bool {
        let thread = &state.threads[index];
        let is_shut_out = state.shared.atomic.is_some_and(|(owner, _)| owner != index);
        !thread.frames.is_empty()
            && !thread.is_stuck
            && !is_shut_out
            && !self.must_wait(state, index)
    }

    fn must_wait(&self, state: &State, index: usize) -> bool {
        let program = &self.machine.program;
        let Some(&edge) = program[state.threads[index].top().at].outgoing.first() else {
            return false;
        };
        let word =
            |expression: &Expression| expression.evaluate(&mut self.machine.view(state, index));
        let count = |address: &Expression| word(&address.clone().load(Scalar::INT));
        match &program[edge].action {
            Action::Thread(ThreadAction::Lock(mutex)) => {
                count(mutex).is_some_and(|count| count != 0)
            }
            Action::Thread(ThreadAction::Wait(semaphore)) => count(semaphore) == Some(0),
            Action::Thread(ThreadAction::Join { handle, .. }) => word(handle)
                .and_then(|handle| state.thread_with(handle))
                .is_some_and(|other| !other.frames.is_empty()),
            _ => false,
        }
    }

    pub fn run(
        &mut self,
        state: &mut State,
        Move { thread: index, choice }: Move,
    ) -> Result<(), Gap> {
        let machine = self.machine;
        let (mut has_acted, mut steps, mut checkpoint) = (false, 0u64, None);
        while !state.threads[index].frames.is_empty() && state.shared.halt.is_none() {
            self.fuel = self.fuel.checked_sub(1).ok_or(OUT_OF_FUEL)?;
            let at = state.threads[index].top().at;
            let is_visible = machine.is_visible[at.index()];
            let gives_way = is_visible
                && (has_acted && has_rivals(state, index) || self.must_wait(state, index));
            if gives_way || steps > 0 && machine.choices.at(at).is_some() {
                machine.clear_dead(&mut state.threads[index], at);
                break;
            }
            if machine.program[at].outgoing.is_empty()
                && at != machine.program[machine.program[at].function].exit
                || self.repeats(state, index, steps, &mut checkpoint)
            {
                let thread = &mut state.threads[index];
                *thread = Thread {
                    frames: vec![Frame { at, base: 0, objects: 0 }],
                    values: Vec::new(),
                    is_stuck: true,
                    ..*thread
                };
                break;
            }
            self.step(state, index, choice)?;
            (has_acted, steps) = (has_acted || is_visible, steps + 1);
        }
        Ok(())
    }

    /// Brent's method: the checkpoint moves up whenever the number of steps has doubled.
    fn repeats(
        &mut self,
        state: &mut State,
        index: usize,
        steps: u64,
        checkpoint: &mut Option<Checkpoint>,
    ) -> bool {
        let thread = &mut state.threads[index];
        let (Frame { at, base, .. }, depth) = (thread.top(), thread.frames.len());
        let is_due = steps >= 16 && steps.is_power_of_two();
        checkpoint.take_if(|earlier| depth < earlier.depth);
        if !is_due && checkpoint.as_ref().is_none_or(|earlier| earlier.at != at) {
            return false;
        }
        self.machine.clear_dead(thread, at);
        let locals = &thread.values[base..];
        let repeats = checkpoint.as_ref().is_some_and(|earlier| {
            earlier.at == at && earlier.locals == locals && earlier.shared == state.shared
        });
        if is_due {
            *checkpoint =
                Some(Checkpoint { at, depth, locals: locals.into(), shared: state.shared.clone() });
        }
        repeats
    }

    fn step(&mut self, state: &mut State, index: usize, choice: u64) -> Result<(), Gap> {
        let (machine, program) = (self.machine, &self.machine.program);
        let at = state.threads[index].top().at;
        let Some(&id) = program[at].outgoing.first() else {
            self.give_back(state, index);
            return Ok(());
        };
        let (edge, mut view) = (&program[id], machine.view(state, index));
        let mut word = |expression: &Expression| expression.evaluate(&mut view);
        // The two common actions get by without a list of operands.
        let (first, operands) = match &edge.action {
            Action::Assume { condition: only, .. } | Action::Assign { value: only, .. } => {
                (word(only), Vec::new())
            }
            other => (None, other.expressions().into_iter().map(word).collect()),
        };
        if view.is_invalid {
            return Err(INVALID.into());
        }
        let value = match &edge.action {
            Action::Assume { .. } => {
                let taken = program[at].outgoing[usize::from(first.ok_or(UNKNOWN)? == 0)];
                state.threads[index].go(program[taken].to);
                return Ok(());
            }
            Action::Call { callee, .. } => {
                return self.call(state, index, edge, *callee, &operands);
            }
            Action::Assign { .. } => first,
            Action::Input { source, target } => self
                .read_input(state, source, choice)?
                .map(|word| program[*target].scalar.truncate(word)),
            action => self.perform(state, index, action, &operands)?,
        };
        edge.action
            .target()
            .into_iter()
            .for_each(|target| machine.set(state, index, target, value));
        state.threads[index].go(edge.to);
        let is_shown = |log: &&mut Vec<Event>| log.len() < LONGEST_LOG && machine.is_shown(id);
        if let Some(log) = self.log.as_mut().filter(is_shown) {
            let scalar = match &edge.action {
                Action::Store { value, .. } => Some(value.scalar),
                action => action.target().map(|target| program[target].scalar),
            };
            let value = scalar.map(|scalar| (value, scalar));
            log.push(Event {
                thread: index,
                edge: id,
                span: edge.span,
                value,
                globals: state.shared.globals.clone(),
            });
        }
        Ok(())
    }

    fn call(
        &self,
        state: &mut State,
        index: usize,
        edge: &Edge,
        callee: FunctionId,
        arguments: &[Word],
    ) -> Result<(), Gap> {
        if self.machine.is_tail_call(edge) {
            self.machine.pop(state, index);
        } else if self.machine.has_threads {
            self.machine.clear_dead(&mut state.threads[index], edge.to);
        }
        self.machine.push(state, index, callee, arguments).ok_or_else(|| INVALID.into())
    }

    fn give_back(&self, state: &mut State, index: usize) {
        let (result, program) = (self.machine.pop(state, index), &self.machine.program);
        let Some(caller) = state.threads[index].frames.last() else {
            state.threads[index].result = result;
            return;
        };
        let call = &program[program[caller.at].outgoing[0]];
        call.action
            .target()
            .into_iter()
            .for_each(|target| self.machine.set(state, index, target, result));
        state.threads[index].go(call.to);
    }

    fn read_input(
        &self,
        state: &mut State,
        source: &InputSource,
        choice: u64,
    ) -> Result<Word, Gap> {
        let has_more = state.shared.scanned < SCANNED;
        Ok(match source {
            _ if is_scan(source) && !has_more && self.machine.checks_scans => {
                return Err("reads past the end of the input".into());
            }
            _ if is_scan(source) => {
                state.shared.scanned += 1;
                Some(self.input.scanned(state.shared.scanned - 1))
            }
            InputSource::Nondet(_) => Some(choice),
            InputSource::Stdin(Read::HasNumber(_)) => Some(has_more.into()),
            InputSource::Stdin(Read::HasEnded) => Some(1),
            InputSource::Uninitialised => None,
            other => return Err(undefined(other.name())),
        })
    }

    /// Gives the value for the action's target, or the one that it stores.
    fn perform(
        &mut self,
        state: &mut State,
        index: usize,
        action: &Action,
        operands: &[Word],
    ) -> Result<Word, Gap> {
        let known = |position: usize| operands[position].ok_or(UNKNOWN);
        let Shared { memory, heap_top, printed, halt, .. } = &mut state.shared;
        match action {
            Action::Store { value, .. } => {
                memory.store(known(0)?, value.scalar.bytes(), operands[1]).ok_or(INVALID)?;
                return Ok(operands[1]);
            }
            Action::Fill { .. } => {
                let byte = operands.get(2).copied().flatten().map(|byte| byte as u8);
                memory.write(known(0)?, known(1)?).ok_or(INVALID)?.fill(byte);
                self.fuel = self.fuel.saturating_sub(known(1)? / 64);
            }
            Action::Copy { .. } => {
                let bytes = memory.read(known(1)?, known(2)?).ok_or(INVALID)?.to_vec();
                memory.write(known(0)?, known(2)?).ok_or(INVALID)?.copy_from_slice(&bytes);
                self.fuel = self.fuel.saturating_sub(known(2)? / 64);
            }
            Action::Allocate { .. } => {
                let (address, size) = (*heap_top, known(0)?);
                memory.add(address, size).filter(|()| address - HEAP < 1 << 26).ok_or(INVALID)?;
                *heap_top = (address + size + 1).next_multiple_of(16);
                self.fuel = self.fuel.saturating_sub(size / 64);
                return Ok(Some(address));
            }
            Action::External { name, arguments, .. } => {
                let values: Option<Vec<_>> = arguments
                    .iter()
                    .zip(operands)
                    .map(|(argument, word)| Some(((*word)?, argument.scalar)))
                    .collect();
                printed.extend(
                    printing::printed(name, &values.ok_or(UNKNOWN)?, memory)
                        .ok_or_else(|| undefined(name))?,
                );
            }
            Action::Thread(action) => return self.synchronize(state, index, action, operands),
            Action::Error { .. } => *halt = Some(Halt::Error),
            Action::Exit { status: None } => *halt = Some(Halt::Abort),
            Action::Exit { .. } => *halt = Some(Halt::Exit(known(0)? as i32)),
            Action::Unsupported { reason } => {
                return Err(format!(
                    "reaches code that is not modelled ({})",
                    reason.trim_end_matches('.')
                ));
            }
            _ => {}
        }
        Ok(None)
    }

    fn synchronize(
        &self,
        state: &mut State,
        index: usize,
        action: &ThreadAction,
        operands: &[Word],
    ) -> Result<Word, Gap> {
        let first = || operands[0].ok_or(UNKNOWN);
        let Shared { memory, atomic, .. } = &mut state.shared;
        let change: fn(u64) -> u64 = match action {
            ThreadAction::Spawn { function, .. } => {
                let started = self
                    .machine
                    .spawn(state, *function, operands)
                    .ok_or("starts more threads than the search follows")?;
                return Ok(Some(HANDLES.start + started as u64));
            }
            ThreadAction::Join { .. } => {
                return Ok(state
                    .thread_with(first()?)
                    .ok_or("joins a thread that does not exist")?
                    .result);
            }
            ThreadAction::AtomicBegin | ThreadAction::AtomicEnd => {
                let depth = atomic.map_or(0, |(_, depth)| depth);
                let depth = if *action == ThreadAction::AtomicBegin {
                    depth + 1
                } else {
                    depth.saturating_sub(1)
                };
                *atomic = (depth > 0).then_some((index, depth));
                return Ok(None);
            }
            ThreadAction::Lock(_) | ThreadAction::Post(_) => |count| count + 1,
            ThreadAction::Wait(_) => |count| count - 1,
            ThreadAction::Unlock(_) => |_| 0,
        };
        let count = memory.load(first()?, 4).ok_or(INVALID)?.ok_or(UNKNOWN)?;
        memory.store(first()?, 4, Some(change(count)));
        Ok(None)
    }
}

/// Another thread could take the next step.
fn has_rivals(state: &State, index: usize) -> bool {
    let mut others = state.threads.iter().enumerate().filter(|&(other, _)| other != index);
    state.shared.atomic.is_none()
        && others.any(|(_, thread)| !thread.frames.is_empty() && !thread.is_stuck)
}

fn undefined(name: &str) -> Gap {
    format!("calls `{name}` in a way that is not modelled")
}
