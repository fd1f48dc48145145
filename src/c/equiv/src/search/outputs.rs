//! What can be seen of a run that has ended.

use heaplight_c::*;

use super::inputs::{BUFFER_CELLS, cell_of};
use super::machine::{Machine, buffer_address};
use super::memory::Word;
use super::state::{HANDLES, Halt, STACKS, State};
use crate::model::Model;

/// One number of the output.
pub struct Observed {
    pub name: String,
    pub scalar: Scalar,
    source: Source,
}

enum Source {
    Result,
    Variable(VariableId),
    Memory(u64),
    /// The rest of an object that is too large to list.
    Unlisted,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Output {
    pub halt: Option<Halt>,
    /// In the order of [`Machine::observed`].
    pub words: Vec<Word>,
    pub printed: Vec<u8>,
}

const MOST_CELLS: usize = 4096;

impl Observed {
    pub fn all(model: &Model) -> Vec<Observed> {
        let (program, mut all) = (&model.program, Vec::new());
        let root = &program[model.roots[0]];
        let mut add = |name: String, scalar, source| all.push(Observed { name, scalar, source });
        root.result
            .into_iter()
            .for_each(|result| add("result".into(), program[result].scalar, Source::Result));
        for &variable in &model.output_variables {
            add(
                program[variable].name.to_string(),
                program[variable].scalar,
                Source::Variable(variable),
            );
        }
        let buffers = root.parameters.iter().enumerate().filter_map(|(index, &parameter)| {
            let (parameter, cell) = (&program[parameter], cell_of(&program[parameter])?);
            let shape = match (&parameter.pointee, parameter.pointee_size) {
                (record @ Shape::Record(_), Some(size @ 1..)) => {
                    Shape::Array(record.clone().into(), size)
                }
                _ => Shape::Array(Shape::Number(cell).into(), cell.bytes()),
            };
            Some((&parameter.name, shape, buffer_address(index), BUFFER_CELLS * cell.bytes()))
        });
        let objects = model.output_objects.iter().map(|&object| &program[object]);
        let objects = objects.map(|it| (&it.name, it.shape.clone(), it.address, it.size));
        for (name, shape, address, size) in buffers.chain(objects) {
            let mut cells = program.cells(&shape, size);
            for cell in cells.by_ref().take(MOST_CELLS) {
                let source = Source::Memory(address + cell.offset);
                add(format!("{name}{}", cell.path), cell.scalar, source);
            }
            if cells.next().is_some() {
                add(format!("{name}[…]"), Scalar::INT, Source::Unlisted);
            }
        }
        all
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.source, Source::Memory(_) | Source::Unlisted)
    }
}

impl Machine {
    pub fn output(&self, state: &State) -> Output {
        let shared = &state.shared;
        let (halt, status) = match shared.halt {
            Some(Halt::Exit(status)) if self.is_main && (status == 0 || self.has_result()) => {
                (None, status as u32)
            }
            other => (other, 0),
        };
        let words = self.observed.iter().map(|observed| {
            let (word, variable) = match observed.source {
                Source::Result if shared.halt.is_some() => (Some(status.into()), None),
                Source::Result => (state.threads[0].result, self.program[self.roots[0]].result),
                Source::Variable(variable) => (self.global(state, variable), Some(variable)),
                Source::Memory(address) => {
                    (shared.memory.load(address, observed.scalar.bytes()).flatten(), None)
                }
                Source::Unlisted => (None, None),
            };
            // Which address or handle something happens to get is no difference between programs.
            let is_pointer =
                variable.is_some_and(|variable| self.program[variable].pointee_size.is_some());
            let may_be_pointer = variable.is_none() && observed.scalar.bits >= 32;
            word.filter(|&word| {
                !(is_pointer && word >= STACKS
                    || self.has_threads && HANDLES.contains(&word)
                    || (is_pointer || may_be_pointer) && self.is_unnamed_address(state, word))
            })
        });
        Output { halt, words: words.collect(), printed: shared.printed.clone() }
    }

    fn has_result(&self) -> bool {
        self.program[self.roots[0]].result.is_some_and(|it| self.program[it].scalar == Scalar::INT)
    }

    fn is_unnamed_address(&self, state: &State, word: u64) -> bool {
        let is_unnamed = |object: &&Object| object.kind != ObjectKind::Global { is_exported: true };
        (super::state::HEAP..state.shared.heap_top).contains(&word)
            || self
                .program
                .objects
                .iter()
                .filter(is_unnamed)
                .any(|object| (object.address..=object.address + object.size).contains(&word))
    }

    pub fn show_word(word: Word, scalar: Scalar) -> String {
        word.map_or("?".into(), |word| scalar.number(word).to_string())
    }

    /// Names and values. Of long lists in memory, only the cells where some outputs differ.
    pub fn show_output(&self, output: &Output, beside: &[&Output]) -> Vec<(String, String)> {
        let is_short = self.observed.len() <= 6;
        let mut shown = Vec::new();
        match output.halt {
            Some(Halt::Exit(status)) => shown.push(("exit status".into(), status.to_string())),
            Some(Halt::Abort) => shown.push(("end".into(), "abort".into())),
            Some(Halt::Error) => shown.push(("end".into(), "error".into())),
            None => {}
        }
        for (index, (observed, &word)) in self.observed.iter().zip(&output.words).enumerate() {
            let varies = beside.iter().any(|other| other.words[index] != word);
            let is_void = output.halt.is_some() && matches!(observed.source, Source::Result);
            if !is_void && (is_short || varies || !observed.is_in_memory()) {
                shown.push((observed.name.clone(), Machine::show_word(word, observed.scalar)));
            }
        }
        if beside.iter().chain([&output]).any(|other| !other.printed.is_empty()) {
            shown.push((
                "printed".into(),
                format!("{:?}", String::from_utf8_lossy(&output.printed)),
            ));
        }
        shown
    }
}

impl Output {
    /// No known number tells them apart.
    pub fn may_equal(&self, other: &Output) -> bool {
        let agree = |(first, second): (&Word, &Word)| {
            first.is_none() || second.is_none() || first == second
        };
        self.halt == other.halt
            && self.printed == other.printed
            && self.words.iter().zip(&other.words).all(agree)
    }

    pub fn is_known(&self) -> bool {
        self.words.iter().all(Option::is_some)
    }
}
