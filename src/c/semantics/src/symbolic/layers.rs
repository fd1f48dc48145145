//! A map from addresses to cells without a theory of arrays: a read becomes a choice among the
//! earlier writes. The cells are bytes, or the headers of objects.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::AddressSpace;
use heaplight_logic::{BitOperator, Op, Sort, Term, Terms};
use rustc_hash::FxHashMap;

use super::sums;

/// A higher pile of layers is forgotten, which loses precision but no run.
const MOST_LAYERS: u32 = 600;
/// After this much work, a read that would have to search gives any cell, for the same reason.
const MOST_WORK: u64 = 6_000_000;

/// Cells at known addresses, above a pile of layers that holds all the others.
#[derive(Clone, Default)]
pub(super) struct Memory {
    cells: Rc<BTreeMap<u64, Term>>,
    below: usize,
}

/// An address, with the number of its region if that is known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub term: Term,
    pub region: Option<u64>,
}

enum Layer {
    Arbitrary,
    /// Cells that were at known addresses when a write went to an unknown one.
    Cells(Memory),
    Overlay {
        start: Address,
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
    Cell(Term),
    /// The cells of a layer, this far from where they are written.
    Layer(usize, Term),
}

pub(super) struct Layers {
    terms: Terms,
    pub space: AddressSpace,
    /// What unknown cells are called, and their width.
    name: &'static str,
    bits: u32,
    /// Each with its height.
    layers: Vec<(Layer, u32)>,
    reads: FxHashMap<(usize, Address), Term>,
    /// For each arbitrary layer, the cells that were read from it: address and unknown.
    samples: FxHashMap<usize, Vec<(Address, Term)>>,
    /// All unknown cells, oldest first, with their addresses.
    pub unknowns: Vec<(Term, Term)>,
    pub work: u64,
}

impl Memory {
    pub fn len(&self) -> u64 {
        self.cells.len() as u64
    }

    pub fn set(&mut self, address: u64, cell: Term) {
        Rc::make_mut(&mut self.cells).insert(address, cell);
    }
}

impl Address {
    fn may_meet(self, other: Address) -> bool {
        self.region.zip(other.region).is_none_or(|(own, other)| own == other)
    }
}

impl Layers {
    pub fn new(terms: &Terms, space: AddressSpace, name: &'static str, bits: u32) -> Layers {
        Layers {
            terms: terms.clone(),
            space,
            name,
            bits,
            layers: vec![(Layer::Arbitrary, 0)],
            reads: FxHashMap::default(),
            samples: FxHashMap::default(),
            unknowns: Vec::new(),
            work: 0,
        }
    }

    pub fn word(&self, value: u64) -> Term {
        self.space.pointer.term(&self.terms, value)
    }

    pub fn known(&self, address: u64) -> Address {
        let address = self.space.pointer.truncate(address);
        Address { term: self.word(address), region: Some(self.space.number(address)) }
    }

    pub fn address(&self, term: Term, region: Option<u64>) -> Address {
        self.terms.as_bits(term).map_or(Address { term, region }, |known| self.known(known as u64))
    }

    pub fn offset(&self, address: Address, by: u64) -> Address {
        let moved = self.terms.on_bits(BitOperator::Add, &[address.term, self.word(by)]);
        self.address(moved, address.region)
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

    pub fn unknown(&mut self, address: Term) -> Term {
        let name = format!("{}#{}", self.name, self.unknowns.len());
        let cell = self.terms.constant(&name, Sort::Bits(self.bits));
        self.unknowns.push((address, cell));
        cell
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

    pub fn read(&mut self, memory: &Memory, address: Address) -> Term {
        if let Some(known) = self.terms.as_bits(address.term) {
            let cell = memory.cells.get(&(known as u64)).copied();
            return cell.unwrap_or_else(|| self.read_layer(memory.below, address));
        }
        if self.work > MOST_WORK {
            return self.unknown(address.term);
        }
        let range = address.region.map_or(0..=u64::MAX, |number| {
            let first = number << self.space.region_bits;
            first..=first + (self.space.region_size() - 1)
        });
        let mut chosen = self.read_layer(memory.below, address);
        for (&at, &cell) in memory.cells.range(range) {
            self.work += 80;
            chosen = self.terms.ite(self.same(address.term, self.word(at)), cell, chosen);
        }
        chosen
    }

    fn read_layer(&mut self, index: usize, address: Address) -> Term {
        if let Some(&cell) = self.reads.get(&(index, address)) {
            return cell;
        }
        self.work += 50;
        let cell = match self.layers[index].0 {
            _ if self.work > MOST_WORK => self.unknown(address.term),
            Layer::Arbitrary => self.sample(index, address),
            Layer::Cells(ref memory) => self.read(&memory.clone(), address),
            Layer::Choice { test, then, otherwise } => {
                let arms = [then, otherwise].map(|arm| self.read_layer(arm, address));
                self.terms.ite(test, arms[0], arms[1])
            }
            Layer::Overlay { start, below, .. } if !start.may_meet(address) => {
                self.read_layer(below, address)
            }
            Layer::Overlay { start, size, source, below } => {
                match self.is_within(address.term, start.term, size) {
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
        self.reads.insert((index, address), cell);
        cell
    }

    fn read_source(&mut self, source: Source, address: Address) -> Term {
        match source {
            Source::Cell(cell) => cell,
            Source::Layer(layer, distance) => {
                self.read_layer(layer, self.address(self.distance(address.term, distance), None))
            }
        }
    }

    /// Two reads at one address must see one cell, so a new one defers to those before it.
    fn sample(&mut self, layer: usize, address: Address) -> Term {
        let unknown = self.unknown(address.term);
        let mut samples = self.samples.remove(&layer).unwrap_or_default();
        let mut cell = unknown;
        self.work += samples.len() as u64 / 2;
        let is_literal = self.terms.is_value(address.term);
        for &(earlier, value) in samples.iter().rev() {
            if earlier.may_meet(address) && !(is_literal && self.terms.is_value(earlier.term)) {
                cell = self.terms.ite(self.same(address.term, earlier.term), value, cell);
                self.work += 80;
            }
        }
        samples.push((address, unknown));
        self.samples.insert(layer, samples);
        cell
    }

    /// Writes to a stretch of unknown place or size. Without a region, it misses what is private.
    pub fn overlay(
        &mut self,
        memory: &mut Memory,
        start: Address,
        size: Term,
        source: Source,
        is_private: &dyn Fn(u64) -> bool,
    ) {
        self.work += 5 * memory.len();
        let is_missed = |at: u64| match start.region {
            Some(number) => self.space.number(at) != number,
            None => is_private(at),
        };
        let (missed, exposed): (BTreeMap<_, _>, BTreeMap<_, _>) =
            memory.cells.iter().map(|(&at, &cell)| (at, cell)).partition(|cell| is_missed(cell.0));
        let below = self.flatten(&Memory { cells: exposed.into(), below: memory.below });
        let parts = [below, if let Source::Layer(layer, _) = source { layer } else { below }];
        let below = self.push(Layer::Overlay { start, size, source, below }, &parts);
        *memory = Memory { cells: missed.into(), below };
    }

    /// Makes all cells arbitrary but the private ones at known addresses.
    pub fn forget(&mut self, memory: &mut Memory, is_private: &dyn Fn(u64) -> bool) {
        let cells = memory.cells.iter().map(|(&at, &cell)| (at, cell));
        let private = cells.filter(|cell| is_private(cell.0));
        *memory = Memory { cells: Rc::new(private.collect()), below: self.arbitrary() };
    }

    /// The first memory where the test holds, and the second elsewhere. `unused` may give, for
    /// each, the number from which on it has allocated no region and so has no say.
    pub fn choose(&mut self, test: Term, arms: [&Memory; 2], unused: Option<[u64; 2]>) -> Memory {
        let [then, otherwise] = arms;
        let mut chosen = then.clone();
        if then.below != otherwise.below {
            let choice = Layer::Choice { test, then: then.below, otherwise: otherwise.below };
            chosen.below = self.push(choice, &[then.below, otherwise.below]);
        }
        if Rc::ptr_eq(&then.cells, &otherwise.cells) {
            return chosen;
        }
        let changed = then.cells.iter().filter(|(at, cell)| otherwise.cells.get(at) != Some(cell));
        let added = otherwise.cells.iter().filter(|(at, _)| !then.cells.contains_key(at));
        for (&at, _) in changed.chain(added) {
            let allocated = |first_unused| self.space.number(at) < first_unused;
            let cell = match unused.map(|numbers| numbers.map(allocated)) {
                Some([true, false]) => self.read(then, self.known(at)),
                Some([false, true]) => self.read(otherwise, self.known(at)),
                _ => {
                    let cells = arms.map(|arm| self.read(arm, self.known(at)));
                    self.terms.ite(test, cells[0], cells[1])
                }
            };
            chosen.set(at, cell);
        }
        chosen
    }
}
