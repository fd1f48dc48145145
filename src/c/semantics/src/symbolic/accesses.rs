//! Loads, stores, fills, copies and headers, each by the cheapest encoding that its address allows.

use heaplight_c::{Expression, Query, Scalar, Valuation};
use heaplight_logic::{BitOperator, Op, Term, Terms};
use heaplight_solver::bits::value_of;

use super::executor::Step;
use super::layers::{Address, Source};

/// Up to this size, memory is filled and copied byte by byte.
const LONGEST_STRETCH: u64 = 1024;
/// Up to this length, an array is accessed element by element.
const MOST_ELEMENTS: u64 = 128;

/// Where a valid access can go.
enum Target {
    /// To one of these addresses.
    Among(Vec<u64>),
    Anywhere(Address),
}

impl Step<'_> {
    fn word(&self, value: u64) -> Term {
        self.executor.bytes.word(value)
    }

    fn is_at(&self, pointer: Term, address: u64) -> Term {
        self.executor.bytes.same(pointer, self.word(address))
    }

    fn values(&mut self, term: Term) -> Option<Vec<u64>> {
        self.executor.value_sets.of(&self.executor.terms, term)
    }

    /// The regions that a pointer can lie in, if they are few.
    fn regions(&mut self, pointer: Term) -> Option<Vec<u64>> {
        let space = self.context.program().space();
        let mut numbers: Vec<u64> =
            self.values(pointer)?.into_iter().map(|it| space.number(it)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        Some(numbers)
    }

    /// The region of an access, if the pointer that it starts from shows it.
    fn locate(&mut self, address: &Expression, at: Term) -> Address {
        let base = match address.base() {
            _ if self.terms().is_value(at) => at,
            base if std::ptr::eq(base, address) => at,
            base => base.to_term(self),
        };
        // A number that is cast to a pointer says nothing.
        let region = match self.regions(base).as_deref() {
            Some(&[number]) if number != 0 => Some(number),
            Some(&[0, number]) if self.is_run => Some(number),
            _ => None,
        };
        self.executor.bytes.address(at, region)
    }

    /// The most bytes that the object in a region can have.
    fn largest_size(&mut self, number: u64) -> u64 {
        let program = self.context.program();
        let start = program.space().start_of(number);
        if let Some(size) = program.answer(Query::Size, start, |_| None) {
            return size;
        }
        let keeps_headers = self.context.allocator().keeps_headers;
        let size = keeps_headers.then(|| self.answer(Query::Size, self.word(start)));
        let sizes = size.and_then(|size| self.values(size));
        sizes.and_then(|sizes| sizes.into_iter().max()).unwrap_or(program.space().largest_object())
    }

    fn target(&mut self, address: &Expression, at: Term, bytes: u64) -> Target {
        let space = self.context.program().space();
        let located = self.locate(address, at);
        if let Some(mut addresses) = self.values(at) {
            let count = addresses.len();
            addresses.retain(|&it| {
                let size = self.largest_size(space.number(it));
                bytes <= size && space.offset(it) <= size - bytes
            });
            if addresses.len() < count {
                self.require(|this| {
                    this.terms().any(addresses.iter().map(|&it| this.is_at(at, it)))
                });
            }
            return if count == 1 { Target::Anywhere(located) } else { Target::Among(addresses) };
        }
        let Some(number) = located.region else {
            self.require(|this| this.is_inside_some_object(at));
            return Target::Anywhere(located);
        };
        let start = space.start_of(number);
        let size = self.largest_size(number);
        self.require(|this| this.executor.bytes.is_within(at, this.word(start), this.word(size)));
        if size / bytes <= MOST_ELEMENTS && is_multiple(self.terms(), at, bytes, 8) {
            return Target::Among((0..size / bytes).map(|index| start + index * bytes).collect());
        }
        Target::Anywhere(located)
    }

    /// Notes what makes an access valid, unless the automata check that.
    fn require(&mut self, condition: impl FnOnce(&mut Self) -> Term) {
        if self.is_run && !self.context.allocator().keeps_headers {
            let condition = condition(self);
            let valid = self.terms().implies(self.state.guard, condition);
            if valid != Term::TRUE {
                self.executor.valid_accesses.push(valid);
            }
        }
    }

    /// Roughly: the address lies in a region that holds an object, and not in its margins.
    fn is_inside_some_object(&mut self, at: Term) -> Term {
        let space = self.context.program().space();
        let next = self.variable(self.context.allocator().next, space.pointer);
        let number = self.answer(Query::Object, at);
        let offset = self.answer(Query::Offset, at);
        let terms = self.terms();
        let less = |left, right| terms.on_bits(BitOperator::Less { signed: false }, &[left, right]);
        let is_own = terms.and(less(self.word(0), number), less(number, next));
        let is_foreign = less(self.word(space.first_foreign_region() - 1), number);
        terms.and(terms.or(is_own, is_foreign), less(offset, self.word(space.largest_object() - 8)))
    }

    fn read(&mut self, address: Address, bytes: u64) -> Term {
        let terms = self.terms().clone();
        let layers = &mut self.executor.bytes;
        let read = |index| layers.read(&self.state.bytes, layers.offset(address, index));
        let join = |low, high| terms.on_bits(BitOperator::Concatenate, &[high, low]);
        (0..bytes).map(read).reduce(join).expect("a value has bytes")
    }

    pub(super) fn load_value(&mut self, address: &Expression, at: Term, scalar: Scalar) -> Term {
        let terms = self.terms().clone();
        match self.target(address, at, scalar.bytes()) {
            Target::Among(mut addresses) => {
                let last = if self.is_run { addresses.pop() } else { None };
                let mut chosen = match last {
                    Some(last) => self.read(self.executor.bytes.known(last), scalar.bytes()),
                    None => self.executor.approximation(scalar.sort()),
                };
                for address in addresses {
                    let value = self.read(self.executor.bytes.known(address), scalar.bytes());
                    chosen = terms.ite(self.is_at(at, address), value, chosen);
                    self.executor.work += 80;
                }
                chosen
            }
            Target::Anywhere(located) => {
                let value = self.read(located, scalar.bytes());
                match located.region {
                    Some(number) if !self.is_run && !terms.is_value(at) => {
                        let is_inside =
                            terms.equal(self.answer(Query::Object, at), self.word(number));
                        terms.ite(is_inside, value, self.executor.approximation(scalar.sort()))
                    }
                    _ => value,
                }
            }
        }
    }

    pub(super) fn store_value(&mut self, address: &Expression, at: Term, value: Term) {
        let terms = self.terms().clone();
        let part = |low| terms.on_bits(BitOperator::Extract { high: low + 7, low }, &[value]);
        let bytes: Vec<Term> = (0..terms.width(value)).step_by(8).map(part).collect();
        let addresses = match self.target(address, at, bytes.len() as u64) {
            Target::Among(addresses) => addresses,
            Target::Anywhere(located) if let Some(known) = value_of(&terms, located.term) => {
                vec![known]
            }
            Target::Anywhere(located) => {
                for (index, byte) in (0..).zip(bytes) {
                    let start = self.executor.bytes.offset(located, index);
                    self.overlay(start, self.word(1), Source::Cell(byte));
                }
                return;
            }
        };
        for &start in &addresses {
            let is_hit = if addresses.len() == 1 { Term::TRUE } else { self.is_at(at, start) };
            for (index, &byte) in (0..).zip(&bytes) {
                let cell = self.context.program().pointer.truncate(start.wrapping_add(index));
                let old = match is_hit {
                    Term::TRUE => byte,
                    _ => self.read(self.executor.bytes.known(cell), 1),
                };
                self.state.bytes.set(cell, terms.ite(is_hit, byte, old));
                self.executor.work += 40;
            }
        }
    }

    fn overlay(&mut self, start: Address, size: Term, source: Source) {
        let context = self.context;
        let is_private = |address| context.aliasing().is_private(context.program(), address);
        self.executor.bytes.overlay(&mut self.state.bytes, start, size, source, &is_private);
    }

    /// The addresses of a stretch that is known and short.
    fn short(&self, start: Term, size: Term) -> Option<std::ops::Range<u64>> {
        let start = value_of(self.terms(), start)?;
        let size = value_of(self.terms(), size)?;
        (size <= LONGEST_STRETCH).then(|| start..start.saturating_add(size))
    }

    pub(super) fn fill_bytes(
        &mut self,
        address: &Expression,
        at: Term,
        size: Term,
        byte: Option<Term>,
    ) {
        if let Some(addresses) = self.short(at, size) {
            for at in addresses {
                let byte = byte
                    .unwrap_or_else(|| self.executor.bytes.unknown(self.executor.bytes.word(at)));
                self.state.bytes.set(at, byte);
                self.executor.work += 10;
            }
            return;
        }
        let source = match byte {
            Some(byte) => Source::Cell(byte),
            None => Source::Layer(self.executor.bytes.arbitrary(), self.word(0)),
        };
        let start = self.locate(address, at);
        self.overlay(start, size, source);
    }

    pub(super) fn copy_bytes(
        &mut self,
        [address, source]: [&Expression; 2],
        [at, from]: [Term; 2],
        size: Term,
    ) {
        if let Some(addresses) = self.short(at, size) {
            let read = |index| {
                let at = self.terms().on_bits(BitOperator::Add, &[from, self.word(index)]);
                self.load_value(source, at, Scalar::BYTE)
            };
            let bytes: Vec<Term> = (0..addresses.end - addresses.start).map(read).collect();
            for (at, byte) in addresses.zip(bytes) {
                self.state.bytes.set(at, byte);
                self.executor.work += 10;
            }
            return;
        }
        let layers = &mut self.executor.bytes;
        let source = Source::Layer(layers.flatten(&self.state.bytes), layers.distance(at, from));
        let start = self.locate(address, at);
        self.overlay(start, size, source);
    }

    /// The start of the object with a number, which is where its header is kept.
    fn start_of(&self, number: Term) -> Address {
        let space = self.context.program().space();
        let terms = self.terms();
        let region =
            terms.on_bits(BitOperator::ShiftLeft, &[number, self.word(space.region_bits.into())]);
        let start = terms.on_bits(BitOperator::Or, &[region, self.word(space.margin())]);
        self.executor.headers.address(start, None)
    }

    pub(super) fn answer(&mut self, query: Query, pointer: Term) -> Term {
        let program = self.context.program();
        let terms = self.terms().clone();
        if !terms.is_value(pointer)
            && let Some(addresses) = self.values(pointer)
        {
            // Where all cases agree, this folds to a literal.
            let cases = addresses.into_iter().map(|it| (it, self.answer(query, self.word(it))));
            let mut cases: Vec<(u64, Term)> = cases.collect();
            let usual = cases.pop().expect("a term has a value").1;
            cases.retain(|case| case.1 != usual);
            self.executor.work += 80 * cases.len() as u64;
            let choose =
                |others, (address, answer)| terms.ite(self.is_at(pointer, address), answer, others);
            return cases.into_iter().fold(usual, choose);
        }
        let mut header = |number| {
            let start = self.start_of(number);
            self.executor.headers.read(&self.state.headers, start)
        };
        program.answer_term(&terms, query, pointer, &mut header)
    }

    pub(super) fn store_header(&mut self, at: Term, header: Term) {
        let terms = self.terms().clone();
        let space = self.context.program().space();
        let number = self.answer(Query::Object, at);
        let Some(regions) = self.regions(at) else {
            let start = self.start_of(number);
            let one = self.word(1);
            let headers = &mut self.state.headers;
            return self.executor.headers.overlay(
                headers,
                start,
                one,
                Source::Cell(header),
                &|_| false,
            );
        };
        for region in regions {
            let start = space.start_of(region);
            let layers = &mut self.executor.headers;
            let new = match terms.equal(number, layers.word(region)) {
                Term::TRUE => header,
                is_hit => {
                    terms.ite(is_hit, header, layers.read(&self.state.headers, layers.known(start)))
                }
            };
            self.state.headers.set(start, new);
        }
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
