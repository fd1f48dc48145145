//! Names each input by the place that the program puts it in, by following the run.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{
    Action, EdgeId, Expression, ExpressionKind, InputSource, Notation, Program, Read, Scalar,
    VariableId,
};
use heaplight_c_semantics::machine::{Choice, Code, Counterexample, Machine, Mode, Origin, Stop};
use heaplight_reach::values::Place;
use heaplight_source::Span;

use super::{float_text, quoted};

/// Later inputs are named by where they come from.
const MOST_STEPS: usize = 50_000;

pub struct NamedInput {
    pub choice: Choice,
    /// The variable or memory that first holds it.
    place: Option<String>,
    span: Option<Span>,
    /// False for an uninitialised variable that the run writes before it reads it.
    pub is_used: bool,
}

struct Follower<'p> {
    program: &'p Program,
    inputs: Vec<NamedInput>,
    /// The temporaries that hold an input with no name yet, and the variables that nothing has read.
    holders: BTreeMap<VariableId, usize>,
}

pub fn name_inputs(program: &Program, counterexample: &Counterexample) -> Vec<NamedInput> {
    let unnamed = |&choice: &Choice| {
        let span = match choice.origin {
            Origin::Input(edge) => Some(program[edge].span),
            Origin::Memory(_) => None,
        };
        NamedInput { choice, place: None, span, is_used: true }
    };
    let inputs = counterexample.choices.iter().map(unnamed).collect();
    let mut follower = Follower { program, inputs, holders: BTreeMap::new() };
    if !counterexample.choices.is_empty() {
        follower.follow(counterexample);
    }
    follower.inputs
}

fn show_cell(program: &Program, address: u64, scalar: Scalar) -> String {
    let cell = Place::Cell { address, bytes: scalar.bytes() as u8 };
    program.show_expression(&cell.expression(program))
}

/// The variable that a value is a copy of.
fn copied(value: &Expression) -> Option<VariableId> {
    match &value.kind {
        ExpressionKind::Variable(variable) => Some(*variable),
        ExpressionKind::Convert(inner) if value.scalar != Scalar::BOOL => copied(inner),
        _ => None,
    }
}

impl Follower<'_> {
    fn follow(&mut self, counterexample: &Counterexample) {
        let program = self.program;
        let mut machine = Machine::new(program, Rc::new(Code::new(program, Mode::Stepping)));
        let mut witness = counterexample.witness();
        for _ in 0..MOST_STEPS {
            let before = machine.choices.len();
            let stop = machine.step(program, &mut witness);
            let (Stop::Took(edge) | Stop::Entered(edge) | Stop::Returned(edge) | Stop::Error(edge)) =
                stop
            else {
                break;
            };
            if stop != Stop::Returned(edge) {
                self.note_copies(&machine, edge);
            }
            for index in before..machine.choices.len().min(self.inputs.len()) {
                // Where the run leaps over rounds of a loop, this one parts from it.
                if machine.choices[index].origin != self.inputs[index].choice.origin {
                    return;
                }
                self.note_choice(index, edge);
            }
            if stop == Stop::Error(edge) {
                return;
            }
        }
        for &index in self.holders.values() {
            self.inputs[index].is_used = true;
        }
    }

    fn is_hidden(&self, variable: VariableId) -> bool {
        let own = &self.program[variable];
        let owner = own.owner.map(|owner| &self.program[owner]);
        own.is_temporary
            || own.is_library
            || owner.is_some_and(|owner| owner.is_library || owner.result == Some(variable))
    }

    fn note_choice(&mut self, index: usize, edge: EdgeId) {
        let choice = self.inputs[index].choice;
        match (choice.origin, self.program[edge].action.target()) {
            (Origin::Memory(address), _) => {
                let name = show_cell(self.program, address, choice.scalar);
                self.inputs[index].place = Some(name);
                self.inputs[index].span = Some(self.program[edge].span);
            }
            (_, Some(target)) => {
                self.inputs[index].is_used =
                    *choice.source(self.program) != InputSource::Uninitialised;
                self.hold(target, index);
            }
            _ => {}
        }
    }

    fn hold(&mut self, variable: VariableId, index: usize) {
        self.holders.insert(variable, index);
        if !self.is_hidden(variable) {
            let own = &self.program[variable];
            self.inputs[index].place.get_or_insert(own.name.to_string());
        }
    }

    fn note_copies(&mut self, machine: &Machine, edge: EdgeId) {
        let program = self.program;
        let action = &program[edge].action;
        for expression in action.expressions() {
            expression.for_each_variable(&mut |variable| {
                if let Some(&index) = self.holders.get(&variable) {
                    self.inputs[index].is_used = true;
                }
            });
        }
        let held = |value: &Expression| self.holders.get(&copied(value)?).copied();
        let copies: Vec<_> = match action {
            Action::Assign { target, value } => vec![(*target, held(value))],
            Action::Call { callee, arguments, .. } => program[*callee]
                .parameters
                .iter()
                .copied()
                .zip(arguments.iter().map(held))
                .collect(),
            Action::Store { address, value } if let Some(index) = held(value) => {
                if let Some(address) = machine.evaluate(program, address) {
                    let place = &mut self.inputs[index].place;
                    place.get_or_insert_with(|| show_cell(program, address, value.scalar));
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        if let Some(target) = action.target() {
            self.holders.remove(&target);
        }
        for (variable, index) in copies {
            match index {
                Some(index) => self.hold(variable, index),
                None => _ = self.holders.remove(&variable),
            }
        }
    }
}

/// The inputs that a person needs to know, each with its place in the text.
pub fn list(program: &Program, inputs: &[NamedInput]) -> Vec<(String, Option<Span>)> {
    let is_byte =
        |input: &NamedInput| *input.choice.source(program) == InputSource::Stdin(Read::Byte);
    let is_one_text = |one: &NamedInput, next: &NamedInput| {
        is_byte(one) && is_byte(next) && one.span == next.span
    };
    let groups = inputs.chunk_by(is_one_text).filter(|group| group[0].is_used);
    let describe = |group: &[NamedInput]| match is_byte(&group[0]) {
        true => describe_bytes(group),
        false => describe(program, &group[0]),
    };
    groups.filter_map(|group| Some((describe(group)?, group[0].span))).collect()
}

fn character(number: i128) -> String {
    if number == -1 { "EOF".into() } else { quoted(&[number as u8], '\'') }
}

/// The bytes that one call reads in a row. Those that are only looked at are left to the typed text.
fn describe_bytes(group: &[NamedInput]) -> Option<String> {
    let number = |input: &NamedInput| input.choice.scalar.number(input.choice.value);
    let stored: Vec<_> = group.iter().filter(|input| input.place.is_some()).collect();
    let name = stored.first()?.place.as_ref()?;
    let bytes: Vec<u8> = stored.iter().filter_map(|it| u8::try_from(number(it)).ok()).collect();
    Some(match (name.strip_suffix("[0]"), &stored[..]) {
        (Some(array), _) => format!("{array} = {}", quoted(&bytes, '"')),
        (None, [only]) => format!("{name} = {}", character(number(only))),
        (None, _) => format!("{name} = {} in turn", quoted(&bytes, '"')),
    })
}

fn describe(program: &Program, input: &NamedInput) -> Option<String> {
    let Choice { scalar, value, origin } = input.choice;
    let source = input.choice.source(program);
    let target = match origin {
        Origin::Input(edge) => program[edge].action.target().map(|target| &program[target]),
        Origin::Memory(_) => None,
    };
    let called = format!("{}()", source.name().trim_start_matches("__VERIFIER_"));
    let name = input.place.as_ref().unwrap_or(&called);
    let number = scalar.number(value);
    let shown = match source {
        InputSource::Stdin(Read::HasNumber(_) | Read::HasEnded) => return None,
        InputSource::Allocation => return (value != 0).then(|| "malloc() = NULL".into()),
        InputSource::Order => {
            return (value != 0).then(|| "operands in another order".into());
        }
        InputSource::ExternalPointer(_) => {
            return Some(format!("{called} {} NULL", if value == 0 { "=" } else { "≠" }));
        }
        InputSource::Random => (value & i32::MAX as u64).to_string(),
        InputSource::Stdin(Read::Number { notation: Notation::Hexadecimal, .. }) => {
            format!("{value:#x}")
        }
        _ if target.is_some_and(|it| it.is_float) => float_text(value, scalar.bits),
        InputSource::Uninitialised if target.is_some_and(|it| it.pointee_size.is_some()) => {
            return Some(format!("{name} uninitialised"));
        }
        InputSource::Stdin(_) => number.to_string(),
        _ if scalar.bits == 8 && (32..127).contains(&number) => character(number),
        _ => number.to_string(),
    };
    let is_garbage = *source == InputSource::Uninitialised
        && !program.undefined_variables.contains(name.as_str());
    Some(format!("{name} = {shown}{}", if is_garbage { " (uninitialised)" } else { "" }))
}
