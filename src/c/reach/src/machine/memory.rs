//! Sparse memory that knows which of its bytes may be accessed, are unset or are approximated.

use std::ops::Range;

use heaplight_c::{ObjectId, Program};
use rustc_hash::FxHashMap;

use crate::program::Objects;

const PAGE: u64 = 128;
/// The heap ends here. Above lies the memory that arbitrary pointers point into.
const OUTSIDE: u64 = 1 << 31;
/// How far an access may lie from an arbitrary pointer.
const REACH: u64 = 1 << 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Byte {
    #[default]
    Unset,
    Known(u8),
    Approximated,
}

#[derive(Default)]
pub(super) struct Memory {
    pages: Vec<(u64, [Byte; PAGE as usize])>,
    index: FxHashMap<u64, usize>,
    /// In ascending order.
    blocks: Vec<Range<u64>>,
    outside: Vec<Range<u64>>,
}

impl Memory {
    pub fn clear(&mut self) {
        self.pages.clear();
        self.index.clear();
        self.blocks.clear();
        self.outside.clear();
    }

    pub fn size(&self) -> u64 {
        self.pages.len() as u64 * PAGE + self.blocks.len() as u64 * 8
    }

    pub fn get(&self, address: u64) -> Byte {
        let page = self.index.get(&(address / PAGE));
        page.map_or(Byte::Unset, |&page| self.pages[page].1[(address % PAGE) as usize])
    }

    pub fn set(&mut self, address: u64, byte: Byte) {
        let page = *self.index.entry(address / PAGE).or_insert_with(|| {
            self.pages.push((address / PAGE, [Byte::Unset; PAGE as usize]));
            self.pages.len() - 1
        });
        self.pages[page].1[(address % PAGE) as usize] = byte;
    }

    /// The value of some bytes, if all of them are known.
    pub fn word(&self, address: u64, bytes: u64) -> Option<u64> {
        (0..bytes).rev().try_fold(0, |word, index| match self.get(address.wrapping_add(index)) {
            Byte::Known(byte) => Some(word << 8 | u64::from(byte)),
            _ => None,
        })
    }

    /// Lays blocks out as the abstract domains do.
    pub fn allocate(&mut self, program: &Program, size: u64) -> Option<u64> {
        let next = |last: &Range<u64>| (last.end + 31) & !15;
        let start = self.blocks.last().map_or(program.heap_start(), next);
        let end =
            start.checked_add(size).filter(|&end| end < program.heap_start() + OUTSIDE / 2)?;
        self.blocks.push(start..end);
        Some(start)
    }

    /// A pointer that the environment has chosen may point to memory that it owns.
    pub fn admit(&mut self, program: &Program, pointer: u64) {
        let is_outside =
            (OUTSIDE + REACH..program.pointer.truncate(u64::MAX) - REACH).contains(&pointer);
        if is_outside && self.outside.len() < 4096 {
            self.outside.push(pointer - REACH..pointer + REACH);
        }
    }

    /// The object or block that an address lies in.
    pub fn region(&self, program: &Program, address: u64) -> Option<Range<u64>> {
        if address < program.heap_start() {
            return Some(Objects::extent(program, program.object_at(address)?));
        }
        if address >= program.heap_start() + OUTSIDE / 2 {
            return self.outside.iter().rfind(|region| region.contains(&address)).cloned();
        }
        let index = self.blocks.partition_point(|block| block.start <= address);
        Some(self.blocks[index.checked_sub(1)?].clone())
    }

    pub fn is_valid(
        &self,
        program: &Program,
        at: u64,
        size: u64,
        object: Option<ObjectId>,
    ) -> bool {
        let region = match object {
            Some(object) => Some(Objects::extent(program, object)),
            None => self.region(program, at),
        };
        size == 0
            || region
                .is_some_and(|region| region.start <= at && at.saturating_add(size) <= region.end)
    }
}
