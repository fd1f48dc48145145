//! A run of a C program as a schedule: time runs down, and each thread has a lane.

use heaplight_c::*;
use heaplight_c_semantics::machine::{Cause, FIRST_HANDLE};
use heaplight_schedules::{Event, Log};
use heaplight_source::Span;
use serde::Serialize;
use ts_rs::TS;

use crate::c_memory::show_cause;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "Schedule")]
pub struct ScheduleView {
    pub lanes: Vec<String>,
    /// The globals that change.
    pub globals: Vec<String>,
    pub events: Vec<LaneEvent>,
    /// The run goes on after the last event.
    pub is_cut: bool,
    /// The step of the first event.
    pub first_step: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct LaneEvent {
    pub lane: u32,
    pub text: String,
    pub span: Span,
    /// Their values after the event.
    pub globals: Vec<String>,
}

pub struct Lanes<'a> {
    pub program: &'a Program,
    pub log: &'a Log,
    /// The name of the function that the first thread runs.
    pub first: &'a str,
}

impl Lanes<'_> {
    pub fn view(&self, first_step: u32) -> ScheduleView {
        let (program, log) = (self.program, self.log);
        let event = |event: &Event| {
            let values = log.globals.iter().zip(&event.globals);
            LaneEvent {
                lane: event.thread as u32,
                text: self.text(event),
                span: program[event.edge].span,
                globals: values.map(|(&it, &value)| self.variable_value(it, value)).collect(),
            }
        };
        ScheduleView {
            lanes: (0..=log.threads.len()).map(|thread| self.name(thread)).collect(),
            globals: log.globals.iter().map(|&global| program[global].name.to_string()).collect(),
            events: log.events.iter().map(event).collect(),
            is_cut: log.is_cut,
            first_step,
        }
    }

    pub fn narration(&self, event: usize) -> String {
        let event = &self.log.events[event];
        format!("`{}` takes a step: `{}`.", self.name(event.thread), self.text(event))
    }

    /// A thread is named after its function, with a number if there are several.
    pub fn name(&self, thread: usize) -> String {
        let Some(index) = thread.checked_sub(1) else { return self.first.into() };
        let (threads, function) = (&self.log.threads, self.log.threads[index]);
        let count = |threads: &[FunctionId]| threads.iter().filter(|&&it| it == function).count();
        match count(threads) {
            1 => self.program[function].name.to_string(),
            _ => format!("{} {}", self.program[function].name, count(&threads[..thread])),
        }
    }

    fn variable_value(&self, variable: VariableId, value: Option<u64>) -> String {
        let Variable { scalar, pointee_size, .. } = self.program[variable];
        match (value, pointee_size) {
            (Some(0), Some(_)) => "NULL".into(),
            _ => self.value(value, scalar),
        }
    }

    /// Addresses and the handles of threads are not shown as the numbers that they happen to be.
    fn value(&self, value: Option<u64>, scalar: Scalar) -> String {
        let Some(value) = value else { return "?".into() };
        let (program, space) = (self.program, self.program.space());
        let thread = value.checked_sub(FIRST_HANDLE);
        let is_address =
            scalar == space.pointer && space.number(value) > 0 && space.offset(value) < 1 << 12;
        match (thread, program.object_at(value)) {
            (Some(thread), _) if thread <= self.log.threads.len() as u64 => {
                self.name(thread as usize)
            }
            (_, Some(object)) if is_address => {
                let kind = ExpressionKind::Address { object, offset: space.offset(value) };
                program.show_expression(&Expression { kind, scalar })
            }
            (_, None) if is_address => {
                format!("&block{}", space.number(value) - program.objects.len() as u64)
            }
            _ => scalar.number(value).to_string(),
        }
    }

    /// By its own name if it lies in a named object, or else as the code spells it.
    fn place(&self, written: &Expression, address: Option<u64>, scalar: Scalar) -> String {
        let (program, space) = (self.program, self.program.space());
        let known = address.and_then(|address| {
            let object = &program[program.object_at(address)?];
            let cell = program.cell_at(&object.shape, space.offset(address))?;
            (space.offset(address) < object.size).then(|| format!("{}{}", object.name, cell.path))
        });
        known.unwrap_or_else(|| program.show_place(written, scalar))
    }

    fn text(&self, event: &Event) -> String {
        let program = self.program;
        let action = &program[event.edge].action;
        let value = action.target().map(|target| self.variable_value(target, event.value));
        let value = value.unwrap_or_default();
        let has_threads = !self.log.threads.is_empty();
        let is_local = |variable: &VariableId| program[*variable].owner.is_some();
        match action {
            Action::Assign { target, value: source } if has_threads && is_local(target) => {
                let place = match source.loaded_address() {
                    Some(address) => self.place(address, event.address, source.scalar),
                    None => program.show_expression(source),
                };
                format!("read {place} → {value}")
            }
            Action::Call { callee, .. } if has_threads => format!("{}(…)", program[*callee].name),
            Action::Input { target, source } if program[*target].is_temporary => {
                format!("{}() → {value}", source.name().trim_start_matches("__VERIFIER_"))
            }
            Action::Store { address, value: stored } => {
                let place = self.place(address, event.address, stored.scalar);
                format!("{place} = {}", self.value(event.value, stored.scalar))
            }
            Action::Thread(ThreadAction::Spawn { .. } | ThreadAction::Join { .. })
                if let Some(thread) = event.value =>
            {
                let verb = if action.callee().is_some() { "spawn" } else { "join" };
                format!("{verb} {}", self.name(thread as usize))
            }
            Action::Thread(ThreadAction::Lock(_) | ThreadAction::Unlock(_))
                if event.address.and_then(|it| program.object_at(it)).is_some() =>
            {
                let verb = if matches!(action, Action::Thread(ThreadAction::Lock(_))) {
                    "lock"
                } else {
                    "unlock"
                };
                format!("{verb}({})", self.value(event.address, program.pointer))
            }
            Action::Error { fault, .. } => format!("✗ {}", fault_name(*fault)),
            Action::Allocate { .. } => format!("allocate → {value}"),
            Action::External { name, .. } => format!("{name}(…)"),
            Action::Exit { status: Some(_) } => "the process ends".into(),
            _ => match action.target() {
                Some(target) if !program[target].is_temporary => {
                    format!("{} = {value}", program[target].name)
                }
                _ => program.show_action(action),
            },
        }
    }
}

/// Why a run was not followed. It ends a sentence that starts "a run".
pub fn show_loss(program: &Program, cause: Cause) -> String {
    match cause {
        Cause::Unsupported(edge) if let Action::Unsupported { reason } = &program[edge].action => {
            format!("reaches what is not modelled ({})", reason.trim_end_matches('.'))
        }
        _ => format!("depends on {}", show_cause(program, cause)),
    }
}

fn fault_name(fault: Fault) -> &'static str {
    match fault.check() {
        Check::Assertions => "the assertion fails",
        Check::Memory => "invalid use of memory",
        Check::Leaks => "memory leaks",
        Check::Division => "division by zero",
        Check::Shifts => "invalid shift",
        Check::Overflow => "overflow",
        Check::Other => "undefined behaviour",
    }
}
