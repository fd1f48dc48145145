//! Memory as one array of bytes, for programs without threads.

use heaplight_c::*;
use heaplight_logic::{BitOperator, Op, Sort, Term};

use super::{Encoder, State};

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

    pub(super) fn load(&self, state: &State, address: Term, scalar: Scalar) -> Term {
        let higher = (1..scalar.bytes()).map(|offset| self.byte(state, address, offset.into()));
        higher.fold(self.byte(state, address, 0), |low, high| {
            self.terms.on_bits(BitOperator::Concatenate, &[high, low])
        })
    }

    pub(super) fn store(&self, state: &mut State, address: Term, value: Term) {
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

    /// The operands are the address, the size and perhaps the byte.
    pub(super) fn fill(&self, state: &mut State, operands: &[Term]) {
        let byte = operands.get(2).copied();
        let seed = byte.unwrap_or_else(|| self.choose(state, "‹contents›", Sort::Bits(64)));
        let Some(size) = self.short(operands[1]) else {
            return self.change(state, "‹fill›", &[operands[0], operands[1], seed]);
        };
        let arbitrary =
            |offset| self.apply("‹byte›", &[seed, self.terms.bits(offset, 16)], Sort::Bits(8));
        self.store_bytes(
            state,
            operands[0],
            (0..size).map(|offset| byte.unwrap_or_else(|| arbitrary(offset))).collect(),
        );
    }

    /// The operands are the destination, the source and the size.
    pub(super) fn copy(&self, state: &mut State, operands: &[Term]) {
        let Some(size) = self.short(operands[2]) else {
            return self.change(state, "‹copy›", operands);
        };
        self.store_bytes(
            state,
            operands[0],
            (0..size).map(|offset| self.byte(state, operands[1], offset)).collect(),
        );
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

    pub(super) fn is_text(&self, address: &Expression) -> bool {
        base_object(address).is_some_and(|object| self.program[object].kind == ObjectKind::Text)
    }

    /// Drops the runs in which `a[i]` leaves `a`: a verdict speaks only of valid accesses.
    pub(super) fn stay_within_object(
        &self,
        state: &mut State,
        address: &Expression,
        at: Term,
        scalar: Scalar,
    ) {
        let Some(object) = base_object(address).map(|object| &self.program[object]) else { return };
        let (terms, constant) = (self.terms, |value| address.scalar.term(self.terms, value));
        let offset = terms.on_bits(BitOperator::Subtract, &[at, constant(object.address)]);
        let fits = terms.on_bits(
            BitOperator::Less { signed: false },
            &[offset, constant((object.size + 1).saturating_sub(scalar.bytes()))],
        );
        state.guard = terms.and(state.guard, fits);
    }
}

fn base_object(address: &Expression) -> Option<ObjectId> {
    match &address.kind {
        ExpressionKind::Address { object, .. } => Some(*object),
        ExpressionKind::Binary(BinaryOperator::Add, parts) => base_object(&parts[0]),
        _ => None,
    }
}
