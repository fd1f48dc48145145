//! One concrete run. Every location always has a value; the masks say which may be used.

use super::generate::Dice;
use super::syntax::*;

/// Index 0 is `null`.
pub const OBJECTS: usize = 5;
const WHOLE: u64 = 1 << 56;

type Mask = [[u64; OBJECTS]; 4];

#[derive(Clone, Default)]
pub struct Heap {
    f: [i64; OBJECTS],
    n: [usize; OBJECTS],
    mask: Mask,
}

#[derive(Clone)]
pub struct Run {
    heap: Heap,
    start: Heap,
    /// What the enclosing loop has put aside.
    frame: Mask,
    parameters: [usize; 3],
    flag: bool,
    set: [bool; OBJECTS],
    local: i64,
    dice: Dice,
}

#[derive(PartialEq)]
pub enum End {
    Fails,
    /// An assumption does not hold, so this is no run of the program.
    Vanishes,
}

fn require(holds: bool, otherwise: End) -> Result<(), End> {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Heap {
    fn held(&self, resource: Resource, object: usize) -> Result<usize, End> {
        require(self.mask[resource as usize][object] > 0, End::Fails).map(|()| object)
    }
}

impl Run {
    pub fn new(mut dice: Dice) -> Run {
        let parameters =
            [(); 3].map(|()| if dice.below(12) == 0 { 0 } else { 1 + dice.below(OBJECTS - 1) });
        let set = std::array::from_fn(|object| object > 0 && dice.below(3) == 0);
        let (heap, flag) = (Heap::default(), dice.below(2) == 0);
        let mut run = Run {
            start: heap.clone(),
            heap,
            frame: Mask::default(),
            parameters,
            flag,
            set,
            local: 0,
            dice,
        };
        run.forget_what_is_lost();
        run
    }

    pub fn mark_start(&mut self) {
        self.start = self.heap.clone();
    }

    pub fn run(&mut self, statement: &Statement) -> Result<(), End> {
        let heap = self.heap.clone();
        match statement {
            Statement::Inhale(assertion) => self.inhale(assertion)?,
            Statement::Exhale(assertion) => self.exhale(&heap, assertion)?,
            Statement::Assert(assertion) => self.clone().exhale(&heap, assertion)?,
            Statement::Assign(value) => self.local = self.number(&heap, value)?,
            Statement::Write(receiver, value) => {
                self.heap.f[self.writable(Resource::F, receiver)?] = self.number(&heap, value)?
            }
            Statement::Relink(receiver, target) => {
                self.heap.n[self.writable(Resource::N, receiver)?] =
                    self.reference(&heap, target)?
            }
            Statement::Fold(resource, receiver, share) => {
                self.fold(*resource, self.reference(&heap, receiver)?, *share)?
            }
            Statement::Unfold(resource, receiver, share) => {
                let object = self.reference(&heap, receiver)?;
                let amount = self.take(*resource, object, *share)?;
                self.body(*resource, object).into_iter().for_each(|(field, at, divisor)| {
                    self.heap.mask[field as usize][at] += amount / divisor
                });
            }
            Statement::If(condition, then, otherwise) => {
                self.run(if self.condition(&heap, condition)? { then } else { otherwise })?
            }
            Statement::Loop(invariant, body) => self.repeat(invariant, body)?,
        }
        self.forget_what_is_lost();
        Ok(())
    }

    fn repeat(&mut self, invariant: &Assertion, body: &Statement) -> Result<(), End> {
        self.exhale(&self.heap.clone(), invariant)?;
        self.frame = std::mem::take(&mut self.heap.mask);
        for _ in 0..2 {
            self.inhale(invariant)?;
            self.run(body)?;
            self.exhale(&self.heap.clone(), invariant)?;
            self.heap.mask = Mask::default();
        }
        self.inhale(invariant)?;
        self.heap.mask = self.with_frame();
        self.frame = Mask::default();
        Ok(())
    }

    fn with_frame(&self) -> Mask {
        std::array::from_fn(|resource| {
            std::array::from_fn(|object| {
                self.heap.mask[resource][object] + self.frame[resource][object]
            })
        })
    }

    /// The field, the object and the divisor of each amount in a predicate's body.
    fn body(&self, predicate: Resource, object: usize) -> Vec<(Resource, usize, u64)> {
        match (predicate, self.heap.n[object]) {
            (Resource::Cell, _) => vec![(Resource::F, object, 2)],
            (_, 0) => vec![(Resource::N, object, 1)],
            (_, next) => vec![(Resource::N, object, 1), (Resource::F, next, 2)],
        }
    }

    /// The amounts of the fields, including what is folded away or put aside.
    fn totals(&self) -> Mask {
        let mut totals = self.with_frame();
        for predicate in [Resource::Cell, Resource::Link] {
            for object in 0..OBJECTS {
                for (field, at, divisor) in self.body(predicate, object) {
                    totals[field as usize][at] += totals[predicate as usize][object] / divisor;
                }
            }
        }
        totals
    }

    fn forget_what_is_lost(&mut self) {
        let totals = self.totals();
        let lost =
            |field: Resource| (0..OBJECTS).filter(move |&at| totals[field as usize][at] == 0);
        for object in lost(Resource::F) {
            self.heap.f[object] = [-1, 0, 1, 1, 2, 3][self.dice.below(6)];
        }
        for object in lost(Resource::N) {
            self.heap.n[object] = self.dice.below(OBJECTS);
        }
    }

    fn fold(&mut self, predicate: Resource, object: usize, share: Share) -> Result<(), End> {
        let body = self.body(predicate, object);
        let held = body.iter().map(|&(field, at, _)| self.heap.mask[field as usize][at]);
        let finest = held.min_by_key(|&held| (held > 0, held.trailing_zeros())).unwrap();
        let amount = amount_within(share, finest)?;
        for (field, at, divisor) in body {
            let held = &mut self.heap.mask[field as usize][at];
            *held = held.checked_sub(amount / divisor).ok_or(End::Fails)?;
        }
        self.heap.mask[predicate as usize][object] += amount;
        require(predicate == Resource::Link || self.heap.f[object] >= 0, End::Fails)
    }

    fn take(&mut self, resource: Resource, object: usize, share: Share) -> Result<u64, End> {
        let held = &mut self.heap.mask[resource as usize][object];
        let amount = amount_within(share, *held)?;
        *held = held.checked_sub(amount).ok_or(End::Fails)?;
        Ok(amount)
    }

    fn give(&mut self, resource: Resource, object: usize, share: Share) -> Result<(), End> {
        self.heap.mask[resource as usize][object] += match share {
            Share::Quarters(count) => WHOLE / 4 * count,
            Share::Wildcard => WHOLE >> [1, 4][self.dice.below(2)],
        };
        let is_possible = self.totals()[..2]
            .iter()
            .all(|field| field[0] == 0 && field.iter().all(|&total| total <= WHOLE));
        require(
            is_possible && (resource != Resource::Cell || self.heap.f[object] >= 0),
            End::Vanishes,
        )
    }

    fn members(&self) -> Vec<usize> {
        (0..OBJECTS).filter(|&object| self.set[object]).collect()
    }

    fn inhale(&mut self, assertion: &Assertion) -> Result<(), End> {
        match assertion {
            Assertion::Pure(condition) => {
                require(self.condition(&self.heap, condition)?, End::Vanishes)
            }
            Assertion::Access(resource, receiver, share) => {
                self.give(*resource, self.reference(&self.heap, receiver)?, *share)
            }
            Assertion::Each(resource, share) => self
                .members()
                .into_iter()
                .try_for_each(|object| self.give(*resource, object, *share)),
            Assertion::Both(left, right) => self.inhale(left).and_then(|()| self.inhale(right)),
            Assertion::Implies(condition, body) if self.condition(&self.heap, condition)? => {
                self.inhale(body)
            }
            Assertion::Implies(..) => Ok(()),
        }
    }

    fn exhale(&mut self, reads: &Heap, assertion: &Assertion) -> Result<(), End> {
        match assertion {
            Assertion::Pure(condition) => require(self.condition(reads, condition)?, End::Fails),
            Assertion::Access(resource, receiver, share) => {
                self.take(*resource, self.reference(reads, receiver)?, *share).map(drop)
            }
            Assertion::Each(resource, share) => self
                .members()
                .into_iter()
                .try_for_each(|object| self.take(*resource, object, *share).map(drop)),
            Assertion::Both(left, right) => {
                self.exhale(reads, left).and_then(|()| self.exhale(reads, right))
            }
            Assertion::Implies(condition, body) if self.condition(reads, condition)? => {
                self.exhale(reads, body)
            }
            Assertion::Implies(..) => Ok(()),
        }
    }

    fn writable(&self, field: Resource, receiver: &Reference) -> Result<usize, End> {
        let object = self.reference(&self.heap, receiver)?;
        require(self.heap.mask[field as usize][object] == WHOLE, End::Fails).map(|()| object)
    }

    fn reference(&self, heap: &Heap, reference: &Reference) -> Result<usize, End> {
        Ok(match reference {
            Reference::Null => 0,
            Reference::Parameter(index) => self.parameters[*index],
            Reference::Next(inner) => {
                heap.n[heap.held(Resource::N, self.reference(heap, inner)?)?]
            }
        })
    }

    fn number(&self, heap: &Heap, number: &Number) -> Result<i64, End> {
        let read = |heap: &Heap, resource, receiver| {
            Ok(heap.f[heap.held(resource, self.reference(heap, receiver)?)?])
        };
        match number {
            Number::Literal(value) => Ok(*value),
            Number::Local => Ok(self.local),
            Number::Field(receiver) => read(heap, Resource::F, receiver),
            Number::Old(receiver) => read(&self.start, Resource::F, receiver),
            Number::Get(receiver) => read(heap, Resource::Cell, receiver),
            Number::Successor(inner) => Ok(self.number(heap, inner)? + 1),
        }
    }

    fn condition(&self, heap: &Heap, condition: &Condition) -> Result<bool, End> {
        Ok(match condition {
            Condition::Flag => self.flag,
            Condition::Same(left, right) => {
                self.reference(heap, left)? == self.reference(heap, right)?
            }
            Condition::Member(element) => self.set[self.reference(heap, element)?],
            Condition::AtMost(left, right) => {
                self.number(heap, left)? <= self.number(heap, right)?
            }
            Condition::Equal(left, right) => {
                self.number(heap, left)? == self.number(heap, right)?
            }
            Condition::Holds(resource, receiver, count) => {
                self.heap.mask[*resource as usize][self.reference(heap, receiver)?]
                    >= WHOLE / 4 * count
            }
            Condition::AllPositive => {
                let objects: Vec<usize> = self
                    .members()
                    .into_iter()
                    .map(|object| heap.held(Resource::F, object))
                    .collect::<Result<_, _>>()?;
                objects.into_iter().all(|object| heap.f[object] > 0)
            }
            Condition::Not(inner) => !self.condition(heap, inner)?,
            Condition::Either(left, right) => {
                self.condition(heap, left)? || self.condition(heap, right)?
            }
        })
    }
}

/// Whoever gives a wildcard away may make it as small as they like: here, well below the smallest
/// part that went into what is held.
fn amount_within(share: Share, held: u64) -> Result<u64, End> {
    match share {
        Share::Quarters(count) => Ok(WHOLE / 4 * count),
        Share::Wildcard if held == 0 => Err(End::Fails),
        Share::Wildcard if held.trailing_zeros() < 12 => Err(End::Vanishes),
        Share::Wildcard => Ok(1 << (held.trailing_zeros() - 8)),
    }
}
