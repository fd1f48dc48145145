//! Memory as one array of bytes, for programs without threads.

use heaplight_c::*;
use heaplight_logic::{BitOperator, Op, Sort, Term, Terms};

use super::encoder::Encoder;
use super::segment::State;

/// A longer fill or copy is an uninterpreted function.
const MOST_BYTES: u128 = 256;

impl Encoder<'_> {
    fn offset(&self, address: Term, bytes: u128) -> Term {
        self.terms.on_bits(
            BitOperator::Add,
            &[address, self.terms.bits(bytes, self.terms.width(address))],
        )
    }

    fn byte(&self, state: &State, address: Term, offset: u128) -> Term {
        self.terms.make(
            Op::Select,
            &[self.read(state, self.setting.prepared.hidden.memory), self.offset(address, offset)],
        )
    }

    fn store_bytes(&self, state: &mut State, address: Term, bytes: Vec<Term>) {
        let memory = self.setting.prepared.hidden.memory;
        let stored = (0..).zip(bytes).fold(self.read(state, memory), |array, (offset, byte)| {
            self.terms.make(Op::Store, &[array, self.offset(address, offset), byte])
        });
        state.values.insert(memory, stored);
    }

    pub fn load(&self, state: &State, address: Term, scalar: Scalar) -> Term {
        let higher = (1..scalar.bytes()).map(|offset| self.byte(state, address, offset.into()));
        higher.fold(self.byte(state, address, 0), |low, high| {
            self.terms.on_bits(BitOperator::Concatenate, &[high, low])
        })
    }

    pub fn store(&self, state: &mut State, address: Term, value: Term) {
        let lows = (0..self.terms.width(value)).step_by(8);
        self.store_bytes(
            state,
            address,
            lows.map(|low| {
                self.terms.on_bits(BitOperator::Extract { high: low + 7, low }, &[value])
            })
            .collect(),
        );
    }

    pub fn fill(&self, state: &mut State, address: Term, length: Term, byte: Option<Term>) {
        let seed = byte.unwrap_or_else(|| self.choose(state, "‹contents›", Sort::Bits(64)));
        let Some(size) = self.short(length) else {
            return self.change(state, "‹fill›", &[address, length, seed]);
        };
        let arbitrary =
            |offset| self.apply("‹byte›", &[seed, self.terms.bits(offset, 16)], Sort::Bits(8));
        self.store_bytes(
            state,
            address,
            (0..size).map(|offset| byte.unwrap_or_else(|| arbitrary(offset))).collect(),
        );
    }

    pub fn copy(&self, state: &mut State, destination: Term, source: Term, length: Term) {
        let Some(size) = self.short(length) else {
            return self.change(state, "‹copy›", &[destination, source, length]);
        };
        self.store_bytes(
            state,
            destination,
            (0..size).map(|offset| self.known_byte(state, self.offset(source, offset))).collect(),
        );
    }

    fn known_byte(&self, state: &State, address: Term) -> Term {
        self.load_constant(state, address, Scalar::BYTE)
            .unwrap_or_else(|| self.byte(state, address, 0))
    }

    fn short(&self, size: Term) -> Option<u128> {
        self.terms.as_bits(size).filter(|&size| size <= MOST_BYTES)
    }

    fn change(&self, state: &mut State, name: &str, operands: &[Term]) {
        let memory = self.setting.prepared.hidden.memory;
        let changed = self.apply(
            name,
            &[operands, &[self.read(state, memory)]].concat(),
            self.setting.sort(memory),
        );
        state.values.insert(memory, changed);
    }

    /// Reads from a table that never changes, by a case for each of its elements.
    pub fn load_constant(&self, state: &State, address: Term, scalar: Scalar) -> Option<Term> {
        let terms = self.terms;
        if let (Op::Ite, &[test, then, otherwise]) = (terms[address].op, &*terms[address].arguments)
        {
            let load = |address| self.load_constant(state, address, scalar);
            return Some(terms.ite(test, load(then)?, load(otherwise)?));
        }
        let object = self.program.object_at(self.constant_part(address)?)?;
        let bytes = self.setting.prepared.constants.bytes(object)?;
        let mut value = self.load(state, address, scalar);
        let size = scalar.bytes() as usize;
        for (element, start) in
            bytes.chunks_exact(size).zip((self.program[object].address..).step_by(size))
        {
            let number = element.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
            let is_here = terms.equal(address, self.program.pointer.term(terms, start));
            value = terms.ite(is_here, scalar.term(terms, number), value);
        }
        Some(value)
    }

    /// The literal in a sum, which for an address tells the object that it most likely lies in.
    fn constant_part(&self, address: Term) -> Option<u64> {
        match (self.terms[address].op, &*self.terms[address].arguments) {
            (Op::Bits(BitOperator::Add), &[left, right]) => {
                self.constant_part(left).max(self.constant_part(right))
            }
            _ => self.terms.as_bits(address).map(|bits| bits as u64),
        }
    }

    /// With 64 bits, every object that a machine can hold fits well inside its region.
    pub fn header(&self, state: &State, number: Term) -> Term {
        let (terms, space) = (self.terms, self.program.space());
        let header = terms
            .make(Op::Select, &[self.read(state, self.setting.prepared.hidden.headers), number]);
        let possible = space.pointer.term(terms, space.heap_bit() | (space.largest_object() - 1));
        if space.pointer.bits == 64 {
            terms.on_bits(BitOperator::And, &[header, possible])
        } else {
            header
        }
    }

    pub fn set_header(&self, state: &mut State, number: Term, header: Term) {
        let headers = self.setting.prepared.hidden.headers;
        let changed = self.terms.make(Op::Store, &[self.read(state, headers), number, header]);
        state.values.insert(headers, changed);
    }

    /// Gives the address of a new object. No run can tell which number an object has, so a run may
    /// be taken to get one that is in the range for allocation.
    pub fn allocate(&self, state: &mut State, size: Term, storage: Storage) -> Term {
        let (terms, space) = (self.terms, self.program.space());
        let word = |value| space.pointer.term(terms, value);
        let next_object = self.setting.prepared.hidden.next_object;
        let number = self.read(state, next_object);
        if !terms.is_value(number) {
            let range = space.number(self.program.heap_start())..space.first_foreign_region();
            state.guard = terms.and(state.guard, is_within(terms, number, range));
        }
        state.values.insert(next_object, terms.on_bits(BitOperator::Add, &[number, word(1)]));
        let mark = word(if storage == Storage::Heap { space.heap_bit() } else { 0 });
        self.set_header(state, number, terms.on_bits(BitOperator::Or, &[size, mark]));
        let region_bits = u32::from(space.region_bits);
        let low = BitOperator::Extract { high: terms.width(number) - region_bits - 1, low: 0 };
        let parts = [terms.on_bits(low, &[number]), terms.bits(space.margin().into(), region_bits)];
        terms.on_bits(BitOperator::Concatenate, &parts)
    }
}

pub fn object_number(program: &Program, terms: &Terms, address: Term) -> Term {
    program.answer_term(terms, Query::Object, address, &mut |number| number)
}

pub fn is_within(terms: &Terms, number: Term, range: std::ops::Range<u64>) -> Term {
    let word = |value: u64| terms.bits(value.into(), terms.width(number));
    let offset = terms.on_bits(BitOperator::Subtract, &[number, word(range.start)]);
    terms.on_bits(BitOperator::Less { signed: false }, &[offset, word(range.end - range.start)])
}
