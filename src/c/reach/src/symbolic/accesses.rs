//! Loads, stores, fills and copies, each by the cheapest encoding that its address allows.

use heaplight_c::{Expression, Scalar};
use heaplight_logic::{BitOperator, Op, Term, Terms};

use super::memory::{Layers, Source};
use super::{Executor, Symbolic, value_of};
use crate::program::{Flow, Objects, base_object};

/// Up to this size, memory is filled and copied byte by byte.
const LONGEST_STRETCH: u64 = 1024;
/// Up to this length, an array is accessed element by element.
const MOST_ELEMENTS: u64 = 128;

impl Executor {
    pub(super) fn wish_valid(
        &mut self,
        flow: &Flow,
        state: &Symbolic,
        address: &Expression,
        at: Term,
    ) {
        let extent = match base_object(address) {
            Some(object) => Objects::extent(&flow.program, object),
            None => 1 << 16..flow.program.pointer.truncate(u64::MAX) - (1 << 16),
        };
        let [start, size] =
            [extent.start, extent.end - extent.start].map(|at| self.layers.address(at));
        let is_valid = self.layers.is_within(at, start, size);
        if is_valid != Term::TRUE {
            self.wishes.push(self.terms.implies(state.guard, is_valid));
        }
    }

    pub(super) fn load(&mut self, state: &Symbolic, at: Term, bytes: u64, depth: u32) -> Term {
        let terms = self.terms.clone();
        if let Some((test, arms)) = self.choice_of_addresses(at).filter(|_| depth < 12) {
            let [then, otherwise] = arms.map(|arm| self.load(state, arm, bytes, depth + 1));
            return terms.ite(test, then, otherwise);
        }
        let read = |index| self.layers.read(&state.memory, self.layers.offset(at, index));
        let join = |low, high| terms.on_bits(BitOperator::Concatenate, &[high, low]);
        (0..bytes).map(read).reduce(join).unwrap_or(at)
    }

    /// An address that is one of a few known ones is better accessed case by case.
    fn choice_of_addresses(&self, at: Term) -> Option<(Term, [Term; 2])> {
        let &[test, then, otherwise] = &*self.terms[at].arguments else { return None };
        let is_chain = self.terms.is_value(then) || self.terms.is_value(otherwise);
        (self.terms[at].op == Op::Ite && is_chain).then_some((test, [then, otherwise]))
    }

    /// The addresses that an access to a small array can have, if it is valid and plainly aligned.
    pub(super) fn elements(
        &self,
        flow: &Flow,
        address: &Expression,
        at: Term,
        bytes: u64,
    ) -> Option<Vec<u64>> {
        let extent = Objects::extent(
            &flow.program,
            base_object(address).filter(|_| !self.terms.is_value(at))?,
        );
        let is_small = (extent.end - extent.start) / bytes <= MOST_ELEMENTS;
        let is_aligned =
            extent.start.is_multiple_of(bytes) && is_multiple(&self.terms, at, bytes, 8);
        (is_small && is_aligned).then(|| extent.step_by(bytes as usize).collect())
    }

    pub(super) fn load_element(
        &mut self,
        state: &Symbolic,
        at: Term,
        scalar: Scalar,
        elements: Vec<u64>,
    ) -> Term {
        let outside = self.approximation(scalar.sort());
        elements.into_iter().fold(outside, |others, element| {
            let element = self.layers.address(element);
            let value = self.load(state, element, scalar.bytes(), 0);
            self.work += 80;
            self.terms.ite(self.layers.same(at, element), value, others)
        })
    }

    pub(super) fn store(
        &mut self,
        flow: &Flow,
        state: &mut Symbolic,
        address: &Expression,
        at: Term,
        value: Term,
    ) {
        let terms = self.terms.clone();
        let part = |low| terms.on_bits(BitOperator::Extract { high: low + 7, low }, &[value]);
        let bytes: Vec<Term> = (0..terms.width(value)).step_by(8).map(part).collect();
        let known = self.choice_of_addresses(at).map_or(vec![at], |choice| choice.1.into());
        let known: Option<Vec<u64>> = known.into_iter().map(|arm| value_of(&terms, arm)).collect();
        let Some(places) = known.or_else(|| self.elements(flow, address, at, bytes.len() as u64))
        else {
            let bounds = base_object(address).map(|object| Objects::extent(&flow.program, object));
            for (index, byte) in (0..).zip(bytes) {
                let stretch = (self.layers.offset(at, index), self.layers.address(1));
                self.layers.overlay(
                    flow,
                    &mut state.memory,
                    stretch,
                    bounds.clone(),
                    Source::Byte(byte),
                );
            }
            return;
        };
        for place in places {
            let is_hit = self.layers.same(at, self.layers.address(place));
            for (index, &byte) in (0..).zip(&bytes) {
                let cell = flow.program.pointer.truncate(place.wrapping_add(index));
                let old = match is_hit {
                    Term::TRUE => byte,
                    _ => self.layers.read(&state.memory, self.layers.address(cell)),
                };
                Layers::set(&mut state.memory, cell, terms.ite(is_hit, byte, old));
                self.work += 40;
            }
        }
    }

    /// The addresses of a stretch that is known and short.
    fn short(&self, (start, size): (Term, Term)) -> Option<std::ops::Range<u64>> {
        let (start, size) = (self.terms.as_bits(start)? as u64, self.terms.as_bits(size)? as u64);
        (size <= LONGEST_STRETCH).then(|| start..start.saturating_add(size))
    }

    pub(super) fn fill(
        &mut self,
        flow: &Flow,
        state: &mut Symbolic,
        address: &Expression,
        stretch: (Term, Term),
        byte: Option<Term>,
    ) {
        if let Some(addresses) = self.short(stretch) {
            for at in addresses {
                let byte =
                    byte.unwrap_or_else(|| self.layers.unknown_byte(self.layers.address(at)));
                Layers::set(&mut state.memory, at, byte);
                self.work += 10;
            }
            return;
        }
        let source = match byte {
            Some(byte) => Source::Byte(byte),
            None => Source::Layer(self.layers.arbitrary(), self.layers.address(0)),
        };
        let bounds = base_object(address).map(|object| Objects::extent(&flow.program, object));
        self.layers.overlay(flow, &mut state.memory, stretch, bounds, source);
    }

    pub(super) fn copy(
        &mut self,
        flow: &Flow,
        state: &mut Symbolic,
        address: &Expression,
        stretch: (Term, Term),
        from: Term,
    ) {
        let before = state.memory.clone();
        if let Some(addresses) = self.short(stretch) {
            for (index, at) in (0..).zip(addresses) {
                let byte = self.layers.read(&before, self.layers.offset(from, index));
                Layers::set(&mut state.memory, at, byte);
                self.work += 10;
            }
            return;
        }
        let source =
            Source::Layer(self.layers.flatten(&before), self.layers.distance(stretch.0, from));
        let bounds = base_object(address).map(|object| Objects::extent(&flow.program, object));
        self.layers.overlay(flow, &mut state.memory, stretch, bounds, source);
    }
}

/// Whether the form of a sum shows that it is a multiple of a power of two.
fn is_multiple(terms: &Terms, term: Term, unit: u64, depth: u32) -> bool {
    let mut parts = terms[term]
        .arguments
        .iter()
        .map(|&part| depth > 0 && is_multiple(terms, part, unit, depth - 1));
    match terms[term].op {
        _ if unit == 1 => true,
        Op::BitsValue { value, .. } => value.is_multiple_of(unit.into()),
        Op::Bits(BitOperator::Add | BitOperator::Subtract) => parts.all(|is_multiple| is_multiple),
        Op::Bits(BitOperator::Multiply) => parts.any(|is_multiple| is_multiple),
        _ => false,
    }
}
