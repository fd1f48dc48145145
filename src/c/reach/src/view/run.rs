//! A counterexample, step by step.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{
    Action, EdgeId, Environment, InputSource, ObjectId, Program, Scalar, VariableId,
};
use heaplight_source::Span;
use serde::Serialize;
use ts_rs::TS;

use super::move_text;
use crate::Analysis;
use crate::machine::{Code, Counterexample, End, Machine, Origin};
use crate::program::MoveKind;
use crate::values::Place;
use heaplight_trace::StepId;

/// Of a longer run, only the first steps and the error can be visited.
const MOST_STEPS: usize = 20_000;

pub(crate) struct RunStep {
    pub edge: EdgeId,
    /// For a call: it is returning.
    pub is_return: bool,
    /// None where the value is only approximated.
    pub writes: Vec<(Place, Option<u64>)>,
    /// Steps were left out before this one.
    pub follows_gap: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct InputView {
    pub text: String,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FrameView {
    pub name: String,
    pub bindings: Vec<ValueView>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ValueView {
    pub name: String,
    pub value: String,
    pub is_new: bool,
}

/// A step of the counterexample among its neighbours, with the values after it.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "CounterexampleView")]
pub struct RunView {
    pub lines: Vec<RunLine>,
    pub frames: Vec<FrameView>,
    pub length: u32,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunLine {
    pub step: StepId,
    pub number: u32,
    pub text: String,
    pub span: Span,
    pub effect: String,
    pub is_current: bool,
}

impl Analysis {
    /// At a step outside the counterexample, the state at its error.
    pub fn run_view(&self, step: StepId) -> Option<RunView> {
        const NEIGHBOURS: usize = 30;
        let (program, last) = (self.program(), self.run.len().checked_sub(1)?);
        let first = (self.trace()?.steps().len() - 1 - self.run.len()) as StepId;
        let current = step.checked_sub(first).map_or(last, |index| last.min(index as usize));
        let line = |index: usize| {
            let RunStep { edge, is_return, writes, .. } = &self.run[index];
            let write = |&(place, value): &(Place, Option<u64>)| {
                let value = value.map_or("?".into(), |value| show_value(program, place, value));
                format!("{} = {value}", program.show_expression(&place.expression(program)))
            };
            let text = move_text(
                program,
                *edge,
                if *is_return { MoveKind::Leave } else { MoveKind::Edge },
            );
            let effect = writes.iter().map(write).collect::<Vec<_>>().join(", ");
            RunLine {
                step: first + index as StepId,
                number: index as u32 + 1,
                effect: if effect == text { String::new() } else { effect },
                text,
                span: program[*edge].span,
                is_current: index == current,
            }
        };
        let lines = (current.saturating_sub(NEIGHBOURS)..=last.min(current + NEIGHBOURS))
            .map(line)
            .collect();
        let frames = match self.run[current].follows_gap {
            true => Vec::new(),
            false => RunStep::frames(program, &self.run[..=current]),
        };
        Some(RunView { lines, frames, length: self.run.len() as u32 })
    }
}

struct Peek<'a>(&'a Program, &'a Machine);

impl Environment for Peek<'_> {
    fn variable(&mut self, variable: VariableId) -> Option<u64> {
        self.1.variable(variable)
    }

    fn address(&mut self, object: ObjectId) -> Option<u64> {
        Some(self.0[object].address)
    }

    fn load(&mut self, address: u64, scalar: Scalar) -> Option<u64> {
        self.1.peek(address, scalar)
    }
}

impl RunStep {
    pub fn all(program: &Program, counterexample: &Counterexample) -> Vec<RunStep> {
        let mut machine = Machine::new(program, Rc::new(Code::new(program, true)));
        let (mut witness, mut steps) = (counterexample.witness(), Vec::new());
        while let event @ (End::Noted(edge) | End::Calling(edge)) =
            machine.run(program, &mut witness, u64::from(u32::MAX))
        {
            if steps.len() == MOST_STEPS {
                steps.push(RunStep {
                    edge: counterexample.error,
                    is_return: false,
                    writes: Vec::new(),
                    follows_gap: true,
                });
                break;
            }
            let (action, mut peek) = (&program[edge].action, Peek(program, &machine));
            let is_return = action.callee().is_some() && event == End::Noted(edge);
            let writes = match action {
                Action::Call { callee, arguments, .. } if !is_return => {
                    let parameters = program[*callee]
                        .parameters
                        .iter()
                        .map(|&parameter| Place::Variable(parameter));
                    parameters
                        .zip(arguments.iter().map(|argument| argument.evaluate(&mut peek)))
                        .collect()
                }
                Action::Store { address, value } => {
                    let cell = |address| {
                        (
                            Place::Cell { address, bytes: value.scalar.bytes() as u8 },
                            machine.peek(address, value.scalar),
                        )
                    };
                    address.evaluate(&mut peek).map(cell).into_iter().collect()
                }
                _ => action
                    .target()
                    .map(|target| (Place::Variable(target), machine.variable(target)))
                    .into_iter()
                    .collect(),
            };
            steps.push(RunStep { edge, is_return, writes, follows_gap: false });
        }
        steps
    }

    /// The values after the last of the steps: the innermost activation first, and the globals last.
    pub fn frames(program: &Program, steps: &[RunStep]) -> Vec<FrameView> {
        let mut frames = vec![("globals and memory".to_string(), BTreeMap::new())];
        for (index, step) in steps.iter().enumerate() {
            match program[step.edge].action.callee() {
                Some(_) if step.is_return => _ = frames.pop(),
                Some(callee) => frames.push((program[callee].name.to_string(), BTreeMap::new())),
                None => {}
            }
            for &(place, value) in &step.writes {
                let is_local =
                    matches!(place, Place::Variable(variable) if program[variable].owner.is_some());
                let frame = if is_local { frames.len() - 1 } else { 0 };
                frames[frame].1.insert(place, (value, index + 1 == steps.len()));
            }
        }
        let binding = |(place, (value, is_new)): (Place, (Option<u64>, bool))| {
            let is_hidden = matches!(place, Place::Variable(variable) if program[variable].is_temporary)
                && !is_new;
            let value =
                value.map_or("approximated".into(), |value| show_value(program, place, value));
            (!is_hidden).then(|| ValueView {
                name: program.show_expression(&place.expression(program)),
                value,
                is_new,
            })
        };
        let views = frames.into_iter().rev().take(40).map(|(name, values)| FrameView {
            name,
            bindings: values.into_iter().filter_map(binding).take(200).collect(),
        });
        views.filter(|frame| !frame.bindings.is_empty()).collect()
    }
}

pub(crate) fn show_value(program: &Program, place: Place, value: u64) -> String {
    let is_pointer = place.is_pointer(program);
    match program.object_at(value).map(|object| &program[object]) {
        Some(object) if is_pointer && object.address == value => format!("&{}", object.name),
        Some(object) if is_pointer => format!("&{} + {}", object.name, value - object.address),
        _ if is_pointer && value != 0 => format!("{value:#x}"),
        _ => place.expression(program).scalar.number(value).to_string(),
    }
}

pub(crate) fn describe_inputs(
    program: &Program,
    counterexample: &Counterexample,
    most: usize,
) -> Vec<InputView> {
    let describe = |choice: &crate::machine::Choice| {
        let value = choice.scalar.number(choice.value);
        let edge = match choice.origin {
            Origin::Input(edge) => &program[edge],
            Origin::Memory(address) => {
                let place =
                    Place::Cell { address, bytes: choice.scalar.bytes() as u8 }.expression(program);
                return InputView {
                    text: format!("{} = {value}", program.show_expression(&place)),
                    span: None,
                };
            }
        };
        let name = match &edge.action {
            Action::Input {
                target,
                source: InputSource::Nondet(name) | InputSource::External(name),
            } if program[*target].is_temporary => {
                let call = if &**name == "argc" { "" } else { "()" };
                format!("{}{call}", name.trim_start_matches("__VERIFIER_"))
            }
            action => {
                action.target().map(|target| program[target].name.to_string()).unwrap_or_default()
            }
        };
        InputView { text: format!("{name} = {value}"), span: Some(edge.span) }
    };
    counterexample.choices.iter().take(most).map(describe).collect()
}
