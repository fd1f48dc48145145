//! A pointer is an object and an offset, packed into one machine word as in CBMC.
//!
//! The high bits are the object's number, and the low bits a position in the object's *region*.
//! The object starts a quarter of the way in and fills at most half of it, so a pointer just
//! outside an object still names that object. Null lies in region 0, which holds no object. Then
//! come [`Program::objects`], and then those that [`super::Action::Allocate`] creates.

use super::{Object, ObjectId, Program, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AddressSpace {
    pub pointer: Scalar,
    /// How many low bits of a pointer are its position in the region.
    pub region_bits: u8,
}

/// What an expression can ask about a pointer. Numbers have the type of a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// The number of its object.
    Object,
    /// Its distance from the start of its object, in bytes. Before the start, it wraps around.
    Offset,
    /// The bytes of its object, or 0 if that is not alive.
    Size,
    /// One bit: its object is alive, and may be freed.
    IsOnHeap,
    /// One bit: its object is a string literal, or a global that is `const`.
    IsReadOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// It lives until it is freed.
    Heap,
    /// A local variable, which lives until its block ends.
    Stack,
}

impl Query {
    /// Whether the answer depends on the object's *header*, which changes as objects come and go.
    pub fn reads_header(self) -> bool {
        matches!(self, Query::Size | Query::IsOnHeap)
    }
}

impl AddressSpace {
    pub fn region_size(self) -> u64 {
        1 << self.region_bits
    }

    /// How many regions there are.
    pub fn regions(self) -> u64 {
        1 << (self.pointer.bits - self.region_bits)
    }

    pub fn largest_object(self) -> u64 {
        self.region_size() / 2
    }

    /// The room before an object.
    pub fn margin(self) -> u64 {
        self.region_size() / 4
    }

    pub fn start_of(self, number: u64) -> u64 {
        (number << self.region_bits) + self.margin()
    }

    pub fn number(self, address: u64) -> u64 {
        address >> self.region_bits
    }

    pub fn offset(self, address: u64) -> u64 {
        self.pointer.truncate((address & (self.region_size() - 1)).wrapping_sub(self.margin()))
    }

    /// A header is the size of a live object, with this bit set if it is on the heap, or else 0.
    pub fn heap_bit(self) -> u64 {
        1 << (self.pointer.bits - 1)
    }

    /// Allocation stops below this region. Those above are left to pointers that come from outside.
    pub fn first_foreign_region(self) -> u64 {
        self.regions() - self.regions() / 8
    }
}

impl Program {
    pub fn space(&self) -> AddressSpace {
        AddressSpace { pointer: self.pointer, region_bits: self.region_bits }
    }

    /// The address of the first object that a run allocates.
    pub fn heap_start(&self) -> u64 {
        self.space().start_of(self.objects.len() as u64 + 1)
    }

    /// The object in whose region an address lies, unless that is an allocated one.
    pub fn object_at(&self, address: u64) -> Option<ObjectId> {
        let index = self.space().number(address).checked_sub(1)?;
        (index < self.objects.len() as u64).then_some(ObjectId(index as u32))
    }

    /// Answers a query. `header` gives that of the allocated object with a number, if it is known.
    pub fn answer(
        &self,
        query: Query,
        pointer: u64,
        header: impl FnOnce(u64) -> Option<u64>,
    ) -> Option<u64> {
        let space = self.space();
        let object = self.object_at(pointer).map(|object| &self[object]);
        let header = || match (object, space.number(pointer)) {
            (Some(object), _) => Some(object.size),
            (None, 0) => Some(0),
            (None, number) => header(number),
        };
        Some(match query {
            Query::Object => space.number(pointer),
            Query::Offset => space.offset(pointer),
            Query::Size => header()? & !space.heap_bit(),
            Query::IsOnHeap => (header()? & space.heap_bit() != 0).into(),
            Query::IsReadOnly => object.is_some_and(Object::is_read_only).into(),
        })
    }
}
