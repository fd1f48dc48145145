//! A counterexample, step by step.

use std::collections::BTreeMap;

use heaplight_c::Program;
use heaplight_reach::program::MoveKind;
use heaplight_reach::replay::RunStep;
use heaplight_reach::values::Place;
use heaplight_source::Span;
use heaplight_trace::StepId;
use serde::Serialize;
use ts_rs::TS;

use super::words::{Views, grouped, move_text, show_value};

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

impl Views<'_> {
    /// At a step outside the counterexample, the state at its error.
    pub fn run_view(&self, step: StepId) -> Option<RunView> {
        const NEIGHBOURS: usize = 30;
        let (program, last) = (self.program(), self.run.len().checked_sub(1)?);
        let first = (self.trace()?.steps().len() - 1 - self.run.len()) as StepId;
        let current = step.checked_sub(first).map_or(last, |index| last.min(index as usize));
        let line = |index: usize| {
            let RunStep { edge, is_return, writes, leap, .. } = &self.run[index];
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
            let effect = match leap {
                Some(rounds) => format!("{} rounds later: {effect}", grouped(*rounds)),
                None => effect,
            };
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
            false => frames(program, &self.run[..=current]),
        };
        Some(RunView { lines, frames, length: self.run.len() as u32 })
    }
}

/// The values after the last of the steps: the innermost activation first, and the globals last.
fn frames(program: &Program, steps: &[RunStep]) -> Vec<FrameView> {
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
        let is_hidden =
            matches!(place, Place::Variable(variable) if program[variable].is_temporary) && !is_new;
        let value = value.map_or("approximated".into(), |value| show_value(program, place, value));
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
