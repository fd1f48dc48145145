//! How memory divides into the elements and members that the source names.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Program, Scalar};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Number(Scalar),
    Pointer(Rc<Shape>),
    /// With the size of an element.
    Array(Rc<Shape>, u64),
    Record(RecordId),
    /// Bytes of which nothing is known.
    Opaque,
}

/// It is unique among the programs of one set of sources, so their tables can be joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId {
    pub file: u32,
    pub index: usize,
}

pub type Records = FxHashMap<RecordId, Rc<[RecordField]>>;

#[derive(Debug)]
pub struct RecordField {
    pub name: Option<Rc<str>>,
    pub offset: u64,
    pub size: u64,
    pub shape: Shape,
}

/// One number or pointer in memory.
#[derive(Clone, Debug)]
pub struct MemoryCell {
    /// Such as `.points[2].x`.
    pub path: String,
    pub offset: u64,
    pub scalar: Scalar,
    pub pointee: Option<Rc<Shape>>,
}

impl Program {
    /// The bytes of a number, a pointer, or a struct with the usual padding.
    pub fn size_of(&self, shape: &Shape) -> Option<u64> {
        match shape {
            Shape::Number(scalar) => Some(scalar.bytes()),
            Shape::Pointer(_) => Some(self.pointer.bytes()),
            Shape::Record(id) => {
                let end = self.records.get(id)?.iter().map(|it| it.offset + it.size).max()?;
                Some(end.next_multiple_of(self.alignment(shape)))
            }
            Shape::Array(..) | Shape::Opaque => None,
        }
    }

    fn alignment(&self, shape: &Shape) -> u64 {
        match shape {
            Shape::Array(element, _) => self.alignment(element),
            Shape::Record(id) if let Some(fields) = self.records.get(id) => {
                fields.iter().map(|field| self.alignment(&field.shape)).max().unwrap_or(1)
            }
            _ => self.size_of(shape).unwrap_or(1).min(self.pointer.bytes()),
        }
    }

    /// The cell that a byte belongs to. Padding belongs to none.
    pub fn cell_at(&self, shape: &Shape, offset: u64) -> Option<MemoryCell> {
        let inside = |step: String, start: u64, part: &Shape| {
            let cell = self.cell_at(part, offset - start)?;
            Some(MemoryCell { path: step + &cell.path, offset: start + cell.offset, ..cell })
        };
        let whole = |scalar: Scalar, pointee| {
            let cell = MemoryCell { path: String::new(), offset: 0, scalar, pointee };
            (offset < scalar.bytes()).then_some(cell)
        };
        match shape {
            Shape::Number(scalar) => whole(*scalar, None),
            Shape::Pointer(target) => whole(self.pointer, Some(target.clone())),
            Shape::Array(element, size) => {
                inside(format!("[{}]", offset / size), offset / size * size, element)
            }
            Shape::Record(id) if let Some(fields) = self.records.get(id) => {
                let covers =
                    |it: &&RecordField| it.offset <= offset && offset - it.offset < it.size;
                fields.iter().rev().filter(covers).find_map(|field| {
                    let step = field.name.as_ref().map_or(String::new(), |name| format!(".{name}"));
                    inside(step, field.offset, &field.shape)
                })
            }
            _ => inside(format!("+{offset}"), offset, &Shape::Number(Scalar::BYTE)),
        }
    }

    /// The cells that the first `size` bytes belong to. Those of a union may overlap.
    pub fn cells(&self, shape: &Shape, size: u64) -> impl Iterator<Item = MemoryCell> {
        let mut offset = 0;
        std::iter::from_fn(move || {
            let cell = (offset..size).find_map(|byte| self.cell_at(shape, byte))?;
            offset = cell.offset + cell.scalar.bytes();
            Some(cell)
        })
    }
}
