//! Objects with their bounds, their lives and their bytes.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{AddressSpace, EdgeId, ObjectKind, Program, Storage};

use super::{BUDGETS, Value};

/// A value in the low eight bits, and marks above them.
type Byte = u16;
const UNKNOWN: Byte = 1 << 8;
const UNINITIALISED: Byte = 1 << 9;
/// Nothing has written or chosen the byte.
const BLANK: Byte = 1 << 10;

/// From this offset on, bytes are stored one by one.
const FAR: u64 = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Life {
    /// The region holds no object.
    Absent,
    Static,
    /// A string literal.
    ReadOnly,
    /// A global that is `const`. Only the automata's checks keep it from being written.
    Constant,
    Alive(Storage),
    /// The edge has freed it, or has left its block.
    Ended(Storage, EdgeId),
    /// A pointer from outside the program leads here.
    Foreign,
}

/// Why a pointer cannot be used as the program uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Misuse {
    Null,
    Uninitialised,
    /// It leads to no object.
    Wild,
    /// With the edge that ended the object's life.
    Freed(EdgeId),
    Dangling(EdgeId),
    /// The access has `bytes` bytes, from `offset` on, in the object that begins at `start`.
    /// `origin` has allocated that.
    OutOfBounds {
        start: u64,
        origin: Option<EdgeId>,
        size: u64,
        offset: i64,
        bytes: u64,
    },
    ReadOnly,
    /// `free` gets a variable or a literal.
    NotOnHeap,
    /// `free` gets a pointer into the middle of a block.
    NotStart,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Object {
    pub size: u64,
    pub life: Life,
    /// The edge that allocated it.
    pub origin: Option<EdgeId>,
    /// What the bytes hold that `contents` lacks.
    rest: Byte,
    contents: Option<Rc<Contents>>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Contents {
    near: Vec<Byte>,
    far: BTreeMap<u64, Byte>,
}

/// Clones share the bytes of each object until one of them writes to it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Memory {
    pub space: AddressSpace,
    /// By number.
    pub objects: Vec<Object>,
    foreign: BTreeMap<u64, Object>,
    /// The numbers that may be handed out again, the lowest last.
    pub recycled: Vec<u64>,
    /// How many bytes are stored.
    pub stored: u64,
}

impl Object {
    pub(super) fn new(size: u64, life: Life, origin: Option<EdgeId>) -> Object {
        Object { size, life, origin, rest: BLANK, contents: None }
    }

    pub fn is_alive(&self) -> bool {
        !matches!(self.life, Life::Absent | Life::Ended(..))
    }

    fn byte(&self, offset: u64) -> Byte {
        let stored = self.contents.as_ref().and_then(|contents| match offset {
            ..FAR => contents.near.get(offset as usize),
            _ => contents.far.get(&offset),
        });
        stored.copied().unwrap_or(self.rest)
    }

    fn stored(&self) -> u64 {
        self.contents.as_ref().map_or(0, |it| it.near.len() + 16 * it.far.len()) as u64
    }

    /// None if some of the bytes are blank, and none is unknown.
    pub(super) fn read(&self, offset: u64, bytes: u64) -> Option<Value> {
        let mut bits = 0;
        let mut marks = 0;
        for index in (0..bytes).rev() {
            let byte = self.byte(offset + index);
            bits = bits << 8 | u64::from(byte as u8);
            marks |= byte;
        }
        if marks & UNKNOWN != 0 {
            return Some(Value::UNKNOWN);
        }
        let is_uninitialised = marks & UNINITIALISED != 0;
        (marks & BLANK == 0).then_some(Value { bits, is_unknown: false, is_uninitialised })
    }

    fn write(&mut self, offset: u64, bytes: impl ExactSizeIterator<Item = Byte>) {
        let contents = Rc::make_mut(self.contents.get_or_insert_default());
        let end = (offset + bytes.len() as u64).min(FAR) as usize;
        if offset < FAR && contents.near.len() < end {
            contents.near.resize(end, self.rest);
        }
        for (at, byte) in (offset..).zip(bytes) {
            match at {
                ..FAR => contents.near[at as usize] = byte,
                _ => _ = contents.far.insert(at, byte),
            }
        }
    }

    /// The words that it may hold a pointer in, at any alignment.
    pub(super) fn words(&self, bytes: u64) -> impl Iterator<Item = Value> {
        let contents = self.contents.iter();
        let offsets =
            contents.flat_map(|it| (0..it.near.len() as u64).chain(it.far.keys().copied()));
        let rest = (self.rest == UNKNOWN).then_some(Value::UNKNOWN);
        offsets.filter_map(move |offset| self.read(offset, bytes)).chain(rest)
    }
}

fn byte_of(value: Value, index: usize) -> Byte {
    match value {
        Value { is_unknown: true, .. } => UNKNOWN,
        Value { is_uninitialised: true, bits, .. } => {
            Byte::from(bits.to_le_bytes()[index]) | UNINITIALISED
        }
        Value { bits, .. } => bits.to_le_bytes()[index].into(),
    }
}

impl Memory {
    pub fn new(program: &Program) -> Memory {
        Memory {
            space: program.space(),
            objects: Vec::new(),
            foreign: BTreeMap::new(),
            recycled: Vec::new(),
            stored: 0,
        }
    }

    /// Leaves the program's own objects, with blank bytes.
    pub fn clear(&mut self, program: &Program) {
        self.objects.clear();
        self.objects.push(Object::new(0, Life::Absent, None));
        for object in &program.objects {
            let life = match object.kind {
                ObjectKind::Text => Life::ReadOnly,
                _ if object.is_read_only() => Life::Constant,
                _ => Life::Static,
            };
            self.objects.push(Object::new(object.size, life, None));
        }
        self.foreign.clear();
        self.recycled.clear();
        self.stored = 0;
    }

    pub fn is_too_large(&self) -> bool {
        self.stored > BUDGETS.bytes
    }

    /// The object in whose region an address lies.
    pub fn object(&self, address: u64) -> Option<&Object> {
        let number = self.space.number(address);
        let object = self.objects.get(number as usize).or_else(|| self.foreign.get(&number));
        object.filter(|object| object.life != Life::Absent)
    }

    /// Changes the object at a valid address.
    fn change(&mut self, address: u64, change: impl FnOnce(&mut Object, u64)) {
        let number = self.space.number(address);
        let own = self.objects.get_mut(number as usize);
        let object = own.or_else(|| self.foreign.get_mut(&number)).expect("the address is valid");
        self.stored -= object.stored();
        change(object, self.space.offset(address));
        self.stored += object.stored();
    }

    /// None if the address space has no room for it.
    pub fn allocate(&mut self, size: u64, life: Life, origin: Option<EdgeId>) -> Option<u64> {
        let number = self.recycled.pop().unwrap_or(self.objects.len() as u64);
        if size > self.space.largest_object() || number >= self.space.first_foreign_region() {
            return None;
        }
        let object = Object::new(size, life, origin);
        match self.objects.get_mut(number as usize) {
            Some(place) => *place = object,
            None => self.objects.push(object),
        }
        Some(self.space.start_of(number))
    }

    /// A pointer that comes from outside may lead to memory that the environment owns.
    pub fn admit(&mut self, pointer: u64) {
        let number = self.space.number(pointer);
        if number >= self.space.first_foreign_region() {
            let size = self.space.largest_object();
            self.foreign.entry(number).or_insert(Object::new(size, Life::Foreign, None));
        }
    }

    /// The live object that a pointer leads to.
    fn target(&self, pointer: Value) -> Result<&Object, Misuse> {
        match self.object(pointer.bits) {
            Some(object @ Object { life: Life::Foreign, .. }) => Ok(object),
            _ if pointer.is_uninitialised => Err(Misuse::Uninitialised),
            None if self.space.number(pointer.bits) == 0 => Err(Misuse::Null),
            None => Err(Misuse::Wild),
            Some(&Object { life: Life::Ended(Storage::Heap, edge), .. }) => {
                Err(Misuse::Freed(edge))
            }
            Some(&Object { life: Life::Ended(_, edge), .. }) => Err(Misuse::Dangling(edge)),
            Some(object) => Ok(object),
        }
    }

    /// The object and the offset of an access that lies `distance` bytes behind a pointer.
    pub fn locate(
        &self,
        pointer: Value,
        distance: i64,
        bytes: u64,
    ) -> Result<(&Object, u64), Misuse> {
        let object = self.target(pointer)?;
        let position = pointer.bits & (self.space.region_size() - 1);
        let offset = (position as i64 - self.space.margin() as i64).saturating_add(distance);
        if offset < 0 || bytes > object.size || offset as u64 > object.size - bytes {
            let start = self.space.start_of(self.space.number(pointer.bits));
            return Err(Misuse::OutOfBounds {
                start,
                origin: object.origin,
                size: object.size,
                offset,
                bytes,
            });
        }
        Ok((object, offset as u64))
    }

    /// A literal gets its bytes once, before the program starts.
    pub fn check_write(&self, pointer: Value, bytes: u64) -> Result<(), Misuse> {
        match self.locate(pointer, 0, bytes)? {
            (object, offset) if object.life == Life::ReadOnly && object.byte(offset) != BLANK => {
                Err(Misuse::ReadOnly)
            }
            _ => Ok(()),
        }
    }

    pub fn check_release(&self, pointer: Value, storage: Storage) -> Result<(), Misuse> {
        match self.target(pointer)?.life {
            Life::Foreign => Ok(()),
            life if life != Life::Alive(storage) => Err(Misuse::NotOnHeap),
            _ if self.space.offset(pointer.bits) != 0 => Err(Misuse::NotStart),
            _ => Ok(()),
        }
    }

    pub fn release(
        &mut self,
        pointer: Value,
        storage: Storage,
        edge: EdgeId,
    ) -> Result<(), Misuse> {
        self.check_release(pointer, storage)?;
        self.change(pointer.bits, |object, _| {
            *object = Object::new(object.size, Life::Ended(storage, edge), object.origin)
        });
        Ok(())
    }

    pub fn store(&mut self, pointer: Value, bytes: u64, value: Value) -> Result<(), Misuse> {
        self.check_write(pointer, bytes)?;
        let bytes = (0..bytes as usize).map(|index| byte_of(value, index));
        self.change(pointer.bits, |object, offset| object.write(offset, bytes));
        Ok(())
    }

    /// Gives the blank bytes at a valid address their part of a chosen value.
    pub fn settle(&mut self, address: u64, bytes: u64, chosen: Value) {
        self.change(address, |object, offset| {
            for index in 0..bytes {
                if object.byte(offset + index) == BLANK {
                    object.write(offset + index, [byte_of(chosen, index as usize)].into_iter());
                }
            }
        });
    }

    /// Sets bytes at a valid address to the low byte of a value, or else makes them blank.
    /// False if they are too many.
    pub fn fill(&mut self, address: u64, bytes: u64, value: Option<Value>) -> bool {
        let byte = value.map_or(BLANK, |value| byte_of(value, 0));
        let mut is_done = true;
        self.change(address, |object, offset| {
            if bytes == object.size {
                object.rest = byte;
                object.contents = None;
            } else if bytes <= FAR / 16 {
                object.write(offset, std::iter::repeat_n(byte, bytes as usize));
            } else {
                is_done = false;
            }
        });
        is_done
    }
}
