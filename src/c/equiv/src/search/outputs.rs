//! What can be seen of a run that has come to its end.

use std::rc::Rc;

use heaplight_c::*;
use heaplight_c_semantics::machine::{Life, Machine};

use super::console::string_at;
use super::inputs::MOST_CELLS;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Outcome {
    pub end: End,
    pub cells: Vec<Cell>,
    /// None if it may have been lost. Of a run that never ends, only the start.
    pub printed: Option<Vec<u8>>,
    /// It has effects that are not listed here.
    pub is_vague: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum End {
    Return,
    Exit(i32),
    Abort,
    FailedAssertion,
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub name: Rc<str>,
    pub seen: Seen,
}

/// Which address or handle something happens to get is no difference between programs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Seen {
    Number(i128),
    Null,
    /// A pointer to so many bytes into a named input or global.
    Into(Rc<str>, u64),
    Literal(Vec<u8>),
    /// A pointer to anything else.
    Elsewhere,
    /// Of the memory behind a pointer among the inputs.
    IsFreed(bool),
    Unknown,
}

/// Reads outputs from a stopped machine.
pub struct Reader<'a> {
    pub program: &'a Program,
    pub machine: &'a Machine,
    /// Where the inputs and the exported globals lie.
    pub named: &'a [(Rc<str>, u64)],
    pub cells: Vec<Cell>,
}

impl Reader<'_> {
    /// `pointee` is what it points to, if it is a pointer. A block that it leads to is read too, as
    /// deep as `depth`.
    pub fn value(
        &mut self,
        name: Rc<str>,
        value: Option<u64>,
        scalar: Scalar,
        pointee: Option<&Shape>,
        depth: u32,
    ) {
        let space = self.program.space();
        let seen = match (value, pointee) {
            (None, _) => Seen::Unknown,
            (Some(handle), None)
                if self.machine.thread_count() > 1
                    && self.machine.thread_with(handle).is_some() =>
            {
                Seen::Unknown
            }
            (Some(address), None)
                if scalar == space.pointer && self.is_start_of_object(address) =>
            {
                Seen::Unknown
            }
            (Some(number), None) => Seen::Number(scalar.number(number)),
            (Some(0), Some(_)) => Seen::Null,
            (Some(address), Some(_)) => {
                let is_there =
                    |(_, start): &&(Rc<str>, u64)| space.number(*start) == space.number(address);
                match (self.named.iter().find(is_there), self.machine.object(address)) {
                    (Some((name, _)), _) => Seen::Into(name.clone(), space.offset(address)),
                    (_, Some(object)) if object.life == Life::ReadOnly => {
                        string_at(self.machine, address).map_or(Seen::Elsewhere, Seen::Literal)
                    }
                    (_, Some(_)) => Seen::Elsewhere,
                    (_, None) => Seen::Number(address.into()),
                }
            }
        };
        let is_followed = seen == Seen::Elsewhere && depth > 0;
        self.cells.push(Cell { name: name.clone(), seen });
        if let (true, Some(address), Some(pointee)) = (is_followed, value, pointee)
            && let Some(block) = self.machine.object(address).filter(|it| it.is_alive())
        {
            let size = block.size.saturating_sub(space.offset(address));
            let shape = match pointee {
                Shape::Number(scalar) => Shape::Array(pointee.clone().into(), scalar.bytes()),
                Shape::Record(_) => pointee.clone(),
                _ => return,
            };
            for cell in self.program.cells(&shape, size).take(MOST_CELLS / 64) {
                let name = format!("{name}{}", cell.path.replacen('.', "->", 1));
                self.cell(name.into(), address, &cell, depth - 1);
            }
        }
    }

    pub fn cell(&mut self, name: Rc<str>, start: u64, cell: &MemoryCell, depth: u32) {
        let value = self.machine.peek(start + cell.offset, cell.scalar);
        self.value(name, value, cell.scalar, cell.pointee.as_deref(), depth);
    }

    fn is_start_of_object(&self, address: u64) -> bool {
        let object = self.machine.object(address);
        object.is_some_and(|object| self.program.space().offset(address) <= object.size)
    }
}

impl Seen {
    fn may_equal(&self, other: &Seen) -> bool {
        match (self, other) {
            (Seen::Unknown, _) | (_, Seen::Unknown) => true,
            (Seen::Literal(_), Seen::Elsewhere) | (Seen::Elsewhere, Seen::Literal(_)) => true,
            _ => self == other,
        }
    }
}

impl Outcome {
    /// Whether a cell is known to hold something else in the other outcome.
    pub fn differs_at(&self, index: usize, other: &Outcome) -> bool {
        let cell = &self.cells[index];
        let aligned = other.cells.get(index).filter(|it| it.name == cell.name);
        let twin = aligned.or_else(|| other.cells.iter().find(|it| it.name == cell.name));
        twin.is_some_and(|twin| !cell.seen.may_equal(&twin.seen))
    }

    pub fn differs_in_print(&self, other: &Outcome) -> bool {
        let Some((own, others)) = self.printed.as_ref().zip(other.printed.as_ref()) else {
            return false;
        };
        let may_go_on = |outcome: &Outcome, start: &[u8], whole: &[u8]| {
            outcome.end == End::Never && whole.starts_with(start)
        };
        own != others && !may_go_on(self, own, others) && !may_go_on(other, others, own)
    }

    /// Nothing that is known tells them apart.
    pub fn may_equal(&self, other: &Outcome) -> bool {
        self.end == other.end
            && !self.differs_in_print(other)
            && !(0..self.cells.len()).any(|index| self.differs_at(index, other))
    }

    pub fn is_known(&self) -> bool {
        let is_known = |cell: &Cell| !matches!(cell.seen, Seen::Unknown | Seen::Elsewhere);
        self.end != End::Never
            && self.printed.is_some()
            && !self.is_vague
            && self.cells.iter().all(is_known)
    }
}
