//! States that know the values of some variables and memory cells, and what actions do to them.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use heaplight_c::{
    Action, BinaryOperator, Environment, Expression, ExpressionKind, ObjectId, Program, Query,
    Scalar, UnaryOperator, VariableId,
};
use heaplight_c_semantics::symbolic::Symbolic;
use heaplight_logic::Terms;

use crate::program::{Flow, Move, MoveKind, Point};

/// A longer stretch of memory becomes unknown when it is filled.
const LONGEST_FILL: u64 = 1 << 14;

/// Clones share their contents until one of them changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values {
    /// The fingerprints of all entries, combined by exclusive or.
    digest: u64,
    variables: Rc<Vec<(VariableId, u64)>>,
    /// They do not overlap.
    cells: Rc<Vec<Cell>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Cell {
    address: u64,
    bytes: u8,
    value: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Variable(VariableId),
    /// The header of an object counts as a cell at the very start of its region.
    Cell {
        address: u64,
        bytes: u8,
    },
}

/// The units in which a precision grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tracked {
    Variable(VariableId),
    Object(ObjectId),
    Heap,
}

/// Says what is worth knowing, and may watch how values come about.
pub trait Tracking {
    fn tracks(&self, item: Tracked) -> bool;

    fn read(&mut self, _: Place) {}

    fn written(&mut self, _: Place, _value: u64) {}
}

pub struct Transfer<'a, T> {
    pub flow: &'a Flow,
    pub values: &'a mut Values,
    pub tracking: &'a mut T,
}

impl Place {
    pub fn unit(self, flow: &Flow) -> Tracked {
        match self {
            Place::Variable(variable) => Tracked::Variable(flow.origin(variable)),
            Place::Cell { address, .. } => {
                flow.program.object_at(address).map_or(Tracked::Heap, Tracked::Object)
            }
        }
    }

    pub fn expression(self, program: &Program) -> Expression {
        let (address, bytes) = match self {
            Place::Variable(variable) => {
                return Expression::variable(variable, program[variable].scalar);
            }
            Place::Cell { address, bytes } => (address, bytes),
        };
        if is_header(program, address) {
            return pointer_to(program, address + program.space().margin()).query(Query::Size);
        }
        pointer_to(program, address).load(Scalar { bits: bytes * 8, signed: true })
    }

    /// The condition that the place holds the value.
    pub fn holds(self, program: &Program, value: u64) -> Expression {
        let place = self.expression(program);
        let value = match self {
            // A header holds the size, and whether the object is a live block.
            Place::Cell { address, .. } if is_header(program, address) => {
                let space = program.space();
                let size = Expression::constant(value & !space.heap_bit(), place.scalar);
                let mut kind = pointer_to(program, address + space.margin()).query(Query::IsOnHeap);
                if value & space.heap_bit() == 0 {
                    kind = kind.unary(UnaryOperator::Not);
                }
                return place.binary(BinaryOperator::Equal, size).binary(BinaryOperator::And, kind);
            }
            _ if self.is_pointer(program) => pointer_to(program, value),
            _ => Expression::constant(value, place.scalar),
        };
        place.binary(BinaryOperator::Equal, value)
    }

    pub fn is_pointer(self, program: &Program) -> bool {
        matches!(self, Place::Variable(variable) if program[variable].pointee_size.is_some())
    }
}

fn is_header(program: &Program, address: u64) -> bool {
    address != 0 && address.is_multiple_of(program.space().region_size())
}

pub fn pointer_to(program: &Program, address: u64) -> Expression {
    let kind = match program.object_at(address) {
        Some(object) => ExpressionKind::Address { object, offset: program.space().offset(address) },
        None => ExpressionKind::Constant(address),
    };
    Expression { kind, scalar: program.pointer }
}

impl Hash for Values {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest.hash(hasher);
    }
}

fn fingerprint(place: u64, value: u64) -> u64 {
    fastrand::Rng::with_seed(place.rotate_left(32) ^ value).u64(..)
}

impl Values {
    pub fn get(&self, variable: VariableId) -> Option<u64> {
        let index = self.variables.binary_search_by_key(&variable, |entry| entry.0).ok()?;
        Some(self.variables[index].1)
    }

    pub fn entries(&self) -> impl Iterator<Item = (Place, u64)> {
        let variables = self.variables.iter().map(|&(name, value)| (Place::Variable(name), value));
        variables.chain(self.cells.iter().map(|cell| (cell.place(), cell.value)))
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.variables.len() + self.cells.len()
    }

    /// A symbolic state that knows these values.
    pub fn symbolic(&self, program: &Program, terms: &Terms) -> Symbolic {
        let mut state = Symbolic::default();
        for &(variable, value) in self.variables.iter() {
            state.set(variable, program[variable].scalar.term(terms, value));
        }
        for cell in self.cells.iter() {
            if is_header(program, cell.address) && u64::from(cell.bytes) == program.pointer.bytes()
            {
                let start = cell.address + program.space().margin();
                state.set_header(start, program.pointer.term(terms, cell.value));
                continue;
            }
            for address in cell.address..cell.end() {
                state.set_byte(address, Scalar::BYTE.term(terms, cell.byte(address)));
            }
        }
        state
    }

    fn set(&mut self, variable: VariableId, value: Option<u64>) {
        let found = self.variables.binary_search_by_key(&variable, |entry| entry.0);
        let old = found.ok().map(|index| self.variables[index].1);
        if old == value {
            return;
        }
        let print =
            |value: Option<u64>| value.map_or(0, |value| fingerprint(variable.0.into(), value));
        self.digest ^= print(old) ^ print(value);
        let variables = Rc::make_mut(&mut self.variables);
        match (found, value) {
            (Ok(index), Some(value)) => variables[index].1 = value,
            (Err(index), Some(value)) => variables.insert(index, (variable, value)),
            (Ok(index) | Err(index), None) => _ = variables.remove(index),
        }
    }

    fn forget(&mut self, is_dead: impl Fn(VariableId) -> bool) {
        for index in (0..self.variables.len()).rev() {
            if is_dead(self.variables[index].0) {
                self.set(self.variables[index].0, None);
            }
        }
    }

    fn splice(&mut self, old: Range<usize>, new: Vec<Cell>) {
        for cell in self.cells[old.clone()].iter().chain(&new) {
            self.digest ^= fingerprint(cell.address, cell.value);
        }
        Rc::make_mut(&mut self.cells).splice(old, new);
    }

    /// Drops what cannot matter after the move, so that more states are equal.
    pub fn tidy(&mut self, flow: &Flow, from: Point, step: &Move) {
        match step.kind {
            MoveKind::Enter => self.forget(|variable| flow.is_dead(from, variable)),
            MoveKind::Leave => self.forget(|variable| flow.owns(from, variable)),
            MoveKind::Edge => {}
        }
        if flow.joins(step) {
            self.forget(|variable| flow.is_dead(step.to, variable));
        }
    }

    fn overlapping(&self, addresses: &Range<u64>) -> Range<usize> {
        let first = self.cells.partition_point(|cell| cell.end() <= addresses.start);
        first..first + self.cells[first..].partition_point(|cell| cell.address < addresses.end)
    }
}

impl Cell {
    fn end(&self) -> u64 {
        self.address.saturating_add(self.bytes.into())
    }

    fn place(&self) -> Place {
        Place::Cell { address: self.address, bytes: self.bytes }
    }

    fn byte(&self, address: u64) -> u64 {
        (self.value >> (8 * (address - self.address))) & 0xff
    }
}

impl<T: Tracking> Environment for Transfer<'_, T> {
    fn variable(&mut self, variable: VariableId) -> Option<u64> {
        let value = self.values.get(variable)?;
        self.tracking.read(Place::Variable(variable));
        Some(value)
    }

    fn address(&mut self, object: ObjectId) -> Option<u64> {
        Some(self.flow.program[object].address)
    }

    fn load(&mut self, address: u64, scalar: Scalar) -> Option<u64> {
        let wanted = address..address.checked_add(scalar.bytes())?;
        let (mut value, mut found) = (0, 0);
        for cell in &self.values.cells[self.values.overlapping(&wanted)] {
            self.tracking.read(cell.place());
            for at in cell.address.max(wanted.start)..cell.end().min(wanted.end) {
                value |= cell.byte(at) << (8 * (at - address));
                found += 1;
            }
        }
        (found == scalar.bytes()).then_some(value)
    }

    fn query(&mut self, query: Query, pointer: u64) -> Option<u64> {
        let program = &self.flow.program;
        let header = |number| self.load(number << program.region_bits, program.pointer);
        program.answer(query, pointer, header)
    }
}

impl<T: Tracking> Transfer<'_, T> {
    /// False if the values contradict the action; they are then unchanged.
    pub fn apply(&mut self, action: &Action) -> bool {
        match action {
            Action::Assume { condition, holds } => match condition.evaluate(self) {
                Some(value) => return (value != 0) == *holds,
                None => self.learn(condition, u64::from(*holds)),
            },
            Action::Assign { target, value } if self.tracks(Place::Variable(*target)) => {
                let value = value.evaluate(self);
                self.assign(*target, value);
            }
            Action::Approximate { target, operation, arguments }
                if operation.is_pure() && self.tracks(Place::Variable(*target)) =>
            {
                let known: Option<Vec<u64>> =
                    arguments.iter().map(|it| it.evaluate(self)).collect();
                self.assign(*target, known.and_then(|arguments| operation.evaluate(&arguments)));
            }
            Action::SetHeader { address, header } => self.set_header(address, header),
            Action::Assign { target, .. }
            | Action::Input { target, .. }
            | Action::Approximate { target, .. } => self.values.set(*target, None),
            Action::Store { address, value } => {
                let bytes = value.scalar.bytes();
                let (at, value) = (address.evaluate(self), value.evaluate(self));
                let cell = |(address, value)| Cell { address, bytes: bytes as u8, value };
                self.write(address, at, Some(bytes), at.zip(value).map(cell));
            }
            Action::Fill { address, size, byte } => self.fill(address, size, byte.as_ref()),
            Action::Copy { destination, source, size } => self.copy(destination, source, size),
            Action::External { writes, .. } if !writes.is_empty() => self.forget_shared_memory(),
            _ => {}
        }
        true
    }

    fn tracks(&self, place: Place) -> bool {
        self.tracking.tracks(place.unit(self.flow))
    }

    fn assign(&mut self, variable: VariableId, value: Option<u64>) {
        self.values.set(variable, value);
        if let Some(value) = value {
            self.tracking.written(Place::Variable(variable), value);
        }
    }

    /// An expression of unknown value is assumed to have this one.
    fn learn(&mut self, expression: &Expression, value: u64) {
        use BinaryOperator::{Equal, NotEqual};
        match (&expression.kind, value) {
            (ExpressionKind::Variable(variable), _) if self.tracks(Place::Variable(*variable)) => {
                self.assign(*variable, Some(value))
            }
            (ExpressionKind::Convert(inner), _) if inner.scalar.bits <= expression.scalar.bits => {
                self.learn(inner, inner.scalar.truncate(value))
            }
            (ExpressionKind::Unary(UnaryOperator::Not, inner), _) => {
                self.learn(inner, inner.scalar.truncate(!value))
            }
            (ExpressionKind::Binary(Equal, sides), 1)
            | (ExpressionKind::Binary(NotEqual, sides), 0) => {
                if let Some(value) = sides[1].evaluate(self) {
                    self.learn(&sides[0], value);
                } else if let Some(value) = sides[0].evaluate(self) {
                    self.learn(&sides[1], value);
                }
            }
            _ => {}
        }
    }

    fn set_header(&mut self, address: &Expression, header: &Expression) {
        let program = &self.flow.program;
        let Some(pointer) = address.evaluate(self) else {
            return self.retain_cells(|cell| !is_header(program, cell.address));
        };
        let at = program.space().number(pointer) << program.region_bits;
        let bytes = program.pointer.bytes();
        let cell =
            header.evaluate(self).map(|value| Cell { address: at, bytes: bytes as u8, value });
        if at != 0 {
            self.write(address, Some(at), Some(bytes), cell);
        }
    }

    fn fill(&mut self, address: &Expression, size: &Expression, byte: Option<&Expression>) {
        let (at, size) = (address.evaluate(self), size.evaluate(self));
        let byte = byte.and_then(|byte| byte.evaluate(self));
        let mut cells = Vec::new();
        if let (Some(at), Some(size @ ..=LONGEST_FILL), Some(byte)) = (at, size, byte) {
            let cell = |offset, bytes: u8| {
                let value = Scalar::unsigned(bytes * 8).truncate((byte & 0xff) * 0x0101_0101);
                Cell { address: at.saturating_add(offset), bytes, value }
            };
            cells.extend((0..size / 4).map(|word| cell(4 * word, 4)));
            cells.extend((size / 4 * 4..size).map(|offset| cell(offset, 1)));
        }
        self.write(address, at, size, cells);
    }

    fn copy(&mut self, destination: &Expression, source: &Expression, size: &Expression) {
        let (to, from) = (destination.evaluate(self), source.evaluate(self));
        let (size, mut cells) = (size.evaluate(self), Vec::new());
        if let (Some(to), Some(from), Some(size)) = (to, from, size) {
            let read = from..from.saturating_add(size);
            for cell in &self.values.cells[self.values.overlapping(&read)] {
                if read.start <= cell.address && cell.end() <= read.end {
                    self.tracking.read(cell.place());
                    cells.push(Cell { address: to.saturating_add(cell.address - from), ..*cell });
                }
            }
        }
        self.write(destination, to, size, cells);
    }

    /// Puts the cells in the place of `size` bytes, where the address and the size are known.
    fn write(
        &mut self,
        address: &Expression,
        at: Option<u64>,
        size: Option<u64>,
        cells: impl IntoIterator<Item = Cell>,
    ) {
        let written = match (at.zip(size), address.base_object()) {
            (Some((at, size)), _) => at..at.saturating_add(size),
            (None, Some(object)) => {
                let object = &self.flow.program[object];
                object.address..object.address + object.size
            }
            (None, None) => return self.forget_shared_memory(),
        };
        let old = self.values.overlapping(&written);
        let mut new: Vec<Cell> =
            cells.into_iter().filter(|cell| self.tracks(cell.place())).collect();
        if old.is_empty() && new.is_empty() {
            return;
        }
        // The bytes of a cell that is only partly overwritten live on.
        for cell in &self.values.cells[old.clone()] {
            for address in (cell.address..cell.end()).filter(|at| !written.contains(at)) {
                self.tracking.read(cell.place());
                new.push(Cell { address, bytes: 1, value: cell.byte(address) });
            }
        }
        new.sort_unstable_by_key(|cell| cell.address);
        new.iter().for_each(|cell| self.tracking.written(cell.place(), cell.value));
        self.values.splice(old, new);
    }

    fn forget_shared_memory(&mut self) {
        let Flow { program, aliasing, .. } = self.flow;
        self.retain_cells(|cell| {
            aliasing.is_private(program, cell.address) || is_header(program, cell.address)
        });
    }

    fn retain_cells(&mut self, survives: impl Fn(&Cell) -> bool) {
        if !self.values.cells.iter().all(&survives) {
            let kept = self.values.cells.iter().copied().filter(survives).collect();
            self.values.splice(0..self.values.cells.len(), kept);
        }
    }
}
