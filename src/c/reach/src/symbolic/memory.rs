//! Memory as bytes, without a theory of arrays: a read becomes a choice among the earlier writes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use heaplight_logic::{BitOperator, Op, Sort, Term, Terms};
use rustc_hash::FxHashMap;

use super::sums;
use crate::program::Flow;

/// A higher pile of layers is forgotten, which loses precision but no run.
const MOST_LAYERS: u32 = 600;
/// After this much work, a read that would have to search gives any byte, for the same reason.
const MOST_WORK: u64 = 6_000_000;

/// Bytes at known addresses, above a pile of layers that holds all the others.
#[derive(Clone, Default)]
pub(super) struct Memory {
    cells: Rc<BTreeMap<u64, Term>>,
    below: usize,
}

enum Layer {
    Arbitrary,
    /// Bytes that were at known addresses when a write went to an unknown one.
    Cells(Memory),
    Overlay {
        start: Term,
        size: Term,
        source: Source,
        below: usize,
    },
    Choice {
        test: Term,
        then: usize,
        otherwise: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Byte(Term),
    /// The bytes of a layer, this far from where they are written.
    Layer(usize, Term),
}

pub(super) struct Layers {
    terms: Terms,
    width: u32,
    /// Each with its height.
    layers: Vec<(Layer, u32)>,
    reads: FxHashMap<(usize, Term), Term>,
    /// For each arbitrary layer, the bytes that were read from it: address and unknown.
    samples: FxHashMap<usize, Vec<(Term, Term)>>,
    /// All unknown bytes, oldest first, with their addresses.
    pub unknowns: Vec<(Term, Term)>,
    pub work: u64,
}

impl Layers {
    pub fn new(terms: &Terms, width: u32) -> Layers {
        Layers {
            terms: terms.clone(),
            width,
            layers: vec![(Layer::Arbitrary, 0)],
            reads: FxHashMap::default(),
            samples: FxHashMap::default(),
            unknowns: Vec::new(),
            work: 0,
        }
    }

    pub fn address(&self, address: u64) -> Term {
        self.terms.bits(address.into(), self.width)
    }

    pub fn offset(&self, address: Term, by: u64) -> Term {
        self.terms.on_bits(BitOperator::Add, &[address, self.address(by)])
    }

    pub fn distance(&self, to: Term, from: Term) -> Term {
        sums::make(&self.terms, Op::Bits(BitOperator::Subtract), &[to, from])
    }

    pub fn same(&self, left: Term, right: Term) -> Term {
        sums::make(&self.terms, Op::Equal, &[left, right])
    }

    pub fn is_within(&self, address: Term, start: Term, size: Term) -> Term {
        match self.terms.as_bits(size) {
            Some(1) => self.same(address, start),
            _ => {
                let less = BitOperator::Less { signed: false };
                self.terms.on_bits(less, &[self.distance(address, start), size])
            }
        }
    }

    pub fn unknown_byte(&mut self, address: Term) -> Term {
        let byte = self.terms.constant(&format!("byte#{}", self.unknowns.len()), Sort::Bits(8));
        self.unknowns.push((address, byte));
        byte
    }

    pub fn arbitrary(&mut self) -> usize {
        self.push(Layer::Arbitrary, &[])
    }

    fn push(&mut self, layer: Layer, below: &[usize]) -> usize {
        let height = below.iter().map(|&index| self.layers[index].1 + 1).max().unwrap_or(0);
        self.layers.push(if height > MOST_LAYERS {
            (Layer::Arbitrary, 0)
        } else {
            (layer, height)
        });
        self.layers.len() - 1
    }

    /// All of the memory as one layer.
    pub fn flatten(&mut self, memory: &Memory) -> usize {
        match memory.cells.is_empty() {
            true => memory.below,
            false => self.push(Layer::Cells(memory.clone()), &[memory.below]),
        }
    }

    pub fn read(&mut self, memory: &Memory, address: Term) -> Term {
        if let Some(known) = self.terms.as_bits(address) {
            let cell = memory.cells.get(&(known as u64)).copied();
            return cell.unwrap_or_else(|| self.read_layer(memory.below, address));
        }
        if self.work > MOST_WORK {
            return self.unknown_byte(address);
        }
        let mut byte = self.read_layer(memory.below, address);
        self.work += 80 * memory.cells.len() as u64;
        for (&at, &cell) in memory.cells.iter() {
            byte = self.terms.ite(self.same(address, self.address(at)), cell, byte);
        }
        byte
    }

    fn read_layer(&mut self, index: usize, address: Term) -> Term {
        if let Some(&byte) = self.reads.get(&(index, address)) {
            return byte;
        }
        self.work += 50;
        let byte = match self.layers[index].0 {
            _ if self.work > MOST_WORK => self.unknown_byte(address),
            Layer::Arbitrary => self.sample(index, address),
            Layer::Cells(ref memory) => self.read(&memory.clone(), address),
            Layer::Choice { test, then, otherwise } => {
                let arms = [then, otherwise].map(|arm| self.read_layer(arm, address));
                self.terms.ite(test, arms[0], arms[1])
            }
            Layer::Overlay { start, size, source, below } => {
                match self.is_within(address, start, size) {
                    Term::FALSE => self.read_layer(below, address),
                    Term::TRUE => self.read_source(source, address),
                    test => {
                        let new = self.read_source(source, address);
                        let old = self.read_layer(below, address);
                        self.terms.ite(test, new, old)
                    }
                }
            }
        };
        self.reads.insert((index, address), byte);
        byte
    }

    fn read_source(&mut self, source: Source, address: Term) -> Term {
        match source {
            Source::Byte(byte) => byte,
            Source::Layer(layer, distance) => {
                self.read_layer(layer, self.distance(address, distance))
            }
        }
    }

    /// Two reads at one address must see one byte, so a new one defers to those before it.
    fn sample(&mut self, layer: usize, address: Term) -> Term {
        let unknown = self.unknown_byte(address);
        let mut samples = self.samples.remove(&layer).unwrap_or_default();
        let mut byte = unknown;
        self.work += samples.len() as u64 / 2;
        let is_literal = self.terms.is_value(address);
        for &(earlier, value) in samples.iter().rev() {
            if !(is_literal && self.terms.is_value(earlier)) {
                byte = self.terms.ite(self.same(address, earlier), value, byte);
                self.work += 80;
            }
        }
        samples.push((address, unknown));
        self.samples.insert(layer, samples);
        byte
    }

    pub fn size(memory: &Memory) -> u64 {
        memory.cells.len() as u64
    }

    pub fn set(memory: &mut Memory, address: u64, byte: Term) {
        Rc::make_mut(&mut memory.cells).insert(address, byte);
    }

    /// Writes to a stretch of unknown place or size. It lies in `bounds`, if there are any, and
    /// else in no private object.
    pub fn overlay(
        &mut self,
        flow: &Flow,
        memory: &mut Memory,
        (start, size): (Term, Term),
        bounds: Option<Range<u64>>,
        source: Source,
    ) {
        self.work += 5 * memory.cells.len() as u64;
        let is_safe = |at: &u64| match &bounds {
            Some(bounds) => !bounds.contains(at),
            None => flow.objects.is_private(&flow.program, *at),
        };
        let (safe, exposed): (BTreeMap<_, _>, BTreeMap<_, _>) =
            memory.cells.iter().map(|(&at, &byte)| (at, byte)).partition(|cell| is_safe(&cell.0));
        let below = self.flatten(&Memory { cells: exposed.into(), below: memory.below });
        let parts = [below, if let Source::Layer(layer, _) = source { layer } else { below }];
        let below = self.push(Layer::Overlay { start, size, source, below }, &parts);
        *memory = Memory { cells: safe.into(), below };
    }

    pub fn forget_shared(&mut self, flow: &Flow, memory: &mut Memory) {
        let cells = memory.cells.iter().map(|(&at, &byte)| (at, byte));
        let private = cells.filter(|cell| flow.objects.is_private(&flow.program, cell.0));
        *memory = Memory { cells: Rc::new(private.collect()), below: self.arbitrary() };
    }

    pub fn choose(&mut self, test: Term, then: &Memory, otherwise: &Memory) -> Memory {
        let mut chosen = then.clone();
        if then.below != otherwise.below {
            let choice = Layer::Choice { test, then: then.below, otherwise: otherwise.below };
            chosen.below = self.push(choice, &[then.below, otherwise.below]);
        }
        if Rc::ptr_eq(&then.cells, &otherwise.cells) {
            return chosen;
        }

        let changed = then.cells.iter().filter(|(at, byte)| otherwise.cells.get(at) != Some(byte));
        let added = otherwise.cells.iter().filter(|(at, _)| !then.cells.contains_key(at));
        for (&at, _) in changed.chain(added) {
            let arms = [then, otherwise].map(|arm| self.read(arm, self.address(at)));
            Rc::make_mut(&mut chosen.cells).insert(at, self.terms.ite(test, arms[0], arms[1]));
        }
        chosen
    }
}
