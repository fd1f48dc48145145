//! The inputs that the search tries: small ones first, then the programs' own constants, then
//! extremes and seeded random ones.

use std::collections::BTreeSet;

use heaplight_c::*;

use super::inputs::{Field, Form, Input, Value};
use crate::Set;
use crate::budgets::BUDGETS;
use crate::calls::reachable_edges;
use crate::model::{Model, mentioned};

#[derive(Clone)]
pub struct Sampler {
    /// In the order to try.
    numbers: Vec<i64>,
    letters: Vec<u8>,
    random: fastrand::Rng,
    count: usize,
    pub reads_text: bool,
    reads_letters: bool,
    allocates: bool,
    /// An earlier call may leave something behind that the search cannot set itself.
    remembers: bool,
}

impl Sampler {
    pub fn new(model: &Model) -> Sampler {
        let program = &model.program;
        let edges: Vec<_> =
            model.entries.iter().flat_map(|&it| reachable_edges(program, it)).collect();
        let mut constants = BTreeSet::new();
        for expression in edges.iter().flat_map(|edge| edge.action.expressions()) {
            expression.visit(&mut |part| {
                constants.extend(part.as_constant().map(|bits| part.scalar.number(bits) as i64))
            });
        }
        let mut constants: Vec<_> = constants.into_iter().collect();
        constants.sort_by_key(|constant| constant.unsigned_abs());
        let near = constants.iter().flat_map(|it| [0, 1, -1, 2].map(|step| it.wrapping_add(step)));
        let mut numbers = Set::from_iter([1, 0, 2, 3, -1, 4, 5, -2, 8]);
        numbers.extend(near.take(96));
        numbers.extend([7, 12, -5, 25, 100, -100, i32::MIN.into(), i32::MAX.into(), 1000]);
        let mut letters = Set::from_iter(*b"ab A0z\n");
        letters.extend(constants.iter().filter(|it| (32..127).contains(*it)).map(|&it| it as u8));
        let asks = |wanted: &dyn Fn(&InputSource) -> bool| {
            edges
                .iter()
                .any(|it| matches!(&it.action, Action::Input { source, .. } if wanted(source)))
        };
        let used = mentioned(program, edges.iter().copied());
        Sampler {
            numbers: numbers.into_iter().collect(),
            letters: letters.into_iter().collect(),
            random: fastrand::Rng::with_seed(1),
            count: 0,
            reads_text: asks(&|source| matches!(source, InputSource::Stdin(_))),
            reads_letters: asks(&|source| *source == InputSource::Stdin(Read::Byte)),
            allocates: asks(&|source| *source == InputSource::Allocation),
            remembers: model.interface.inputs.iter().any(|it| used.contains(it))
                || !model.is_partial && !model.is_main() && asks(&|it| *it == InputSource::Random),
        }
    }

    pub fn restarted(&self) -> Sampler {
        Sampler { count: 0, random: fastrand::Rng::with_seed(1), ..self.clone() }
    }

    /// The programs read no input, so one stands for all.
    pub fn is_single(&self, fields: &[Field]) -> bool {
        !(self.reads_text || self.allocates || self.remembers || fields.iter().any(|it| it.is_used))
    }

    /// The numbers count up from 1, and the globals are as at the start.
    pub fn first(&self, fields: &[Field]) -> Input {
        self.plain(fields, &mut |position| position as i64 + 1)
    }

    fn plain(&self, fields: &[Field], number: &mut dyn FnMut(usize) -> i64) -> Input {
        let mut positions = 0..;
        let mut next = || number(positions.next().unwrap_or_default());
        let mut input = Input::default();
        for field in fields {
            input.values.push(match field.global {
                Some(_) => Value::Initial,
                None => cells(field, field.cells.len(), &mut |cell| match cell.scalar.bits {
                    8 if !cell.path.is_empty() => i64::from(b'a') + (cell.offset % 26) as i64,
                    _ => next(),
                }),
            });
        }
        for _ in 0..BUDGETS.typed_values * usize::from(self.reads_text) {
            input.text.extend(format!("{}\n", next()).bytes());
        }
        input
    }

    pub fn next(&mut self, fields: &[Field]) -> Input {
        self.count += 1;
        let count = self.count - 1;
        if count == 0 {
            return self.first(fields);
        }
        // The pool widens as the search goes on.
        let pool = &self.numbers[..self.numbers.len().min(3 + count / 3)];
        let mut random = self.random.fork();
        let mut number = |position| match self.numbers.get(count / 2) {
            Some(&number) if count % 2 == 1 && position == 0 => number,
            _ if count > 60 && random.u8(..4) == 0 => random.i64(..) >> random.u8(32..60),
            _ => pool[random.usize(..pool.len())],
        };
        let mut input = self.plain(fields, &mut number);
        let random = &mut self.random;
        let letter = |random: &mut fastrand::Rng| self.letters[random.usize(..self.letters.len())];
        for (index, field) in fields.iter().enumerate().filter(|(_, field)| field.is_used) {
            let mut length = field.cells.len();
            if let Form::Pointer { element_size, targets, .. } = &field.form {
                let has_cells = |it: &usize| matches!(input.values[*it], Value::Cells(_));
                let earlier =
                    (0..index).filter(has_cells).rfind(|&it| field.may_alias(&fields[it]));
                let special = match random.u8(..12) {
                    _ if count < 6 => None,
                    0 => Some(Value::Null),
                    1 | 2 => earlier.map(Value::Same),
                    3 | 4 => random.choice(targets.iter().copied()).map(Value::Address),
                    _ => None,
                };
                if let Some(special) = special {
                    input.values[index] = special;
                    continue;
                }
                let size = element_size
                    * random.u64(1..=BUDGETS.buffer_elements.min(2 + count as u64 / 4));
                length = field.cells.partition_point(|cell| cell.offset < size);
            }
            let is_kept = field.global.is_some() && (count < 3 || random.u8(..3) == 0);
            if !is_kept && (field.global.is_some() || !matches!(field.form, Form::Number)) {
                input.values[index] = cells(field, length, &mut |cell| match cell.scalar.bits {
                    8 if random.u8(..4) > 0 => letter(random).into(),
                    _ => number(1),
                });
            }
        }
        if self.reads_letters && random.bool() {
            input.text = (0..random.usize(..12)).map(|_| letter(random)).collect();
        } else if self.reads_text && random.u8(..4) == 0 {
            let lines = input.text.split_inclusive(|&byte| byte == b'\n');
            input.text =
                lines.take(random.usize(..BUDGETS.typed_values)).flatten().copied().collect();
        }
        if self.allocates && count > 8 && random.u8(..4) == 0 {
            input.failing_allocation = Some(random.u32(..3));
        }
        if self.remembers && random.u8(..3) == 0 {
            input.earlier_calls = random.u32(1..=1 + count as u32 / 16);
        }
        input
    }

    /// Inputs that make counters and sums overflow, if the runs are long enough.
    pub fn large(&self, fields: &[Field]) -> Set<Input> {
        let mut inputs = Set::default();
        for size in [300, -300, 5_000, 70_000, -70_000] {
            for chosen in 0..=fields.len().min(3) {
                let is_large = |position| chosen == 0 || position + 1 == chosen;
                inputs.insert(self.plain(fields, &mut |it| if is_large(it) { size } else { 1 }));
            }
        }
        inputs
    }
}

/// Links make a list of the elements, and an array of characters ends with a zero.
fn cells(field: &Field, length: usize, number: &mut dyn FnMut(&MemoryCell) -> i64) -> Value {
    let size = field.size(length);
    let mut linked = Set::default();
    let value = |(index, cell): (usize, &MemoryCell)| match field.form {
        Form::Pointer { element_size, .. } if field.is_link(cell) => {
            let next = cell.offset / element_size + 1;
            if next * element_size < size && linked.insert(next) { next + 1 } else { 0 }
        }
        _ if cell.pointee.is_some() => 0,
        _ if cell.scalar.bits == 8 && cell.path.ends_with(']') && index + 1 == length => 0,
        _ => cell.scalar.truncate(number(cell) as u64),
    };
    Value::Cells(field.cells[..length].iter().enumerate().map(value).collect())
}
