//! The state of a run. It is persistent, so a copy is cheap.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_ivl::{FieldId, Moment, Name, Resource, Statement, Type, Variable};
use num_traits::{CheckedAdd, CheckedMul, Zero};
use rpds::RedBlackTreeMap as Map;

use crate::outcome::{Result, Undecided};
use crate::value::{Fraction, Value};

/// Holds a value that may be chosen as late as its first use: the lazy initialisation of Khurshid,
/// Păsăreanu and Visser, "Generalized Symbolic Execution for Model Checking and Testing", 2003.
#[derive(Clone, Debug)]
pub struct Cell(pub(crate) Rc<Contents>);

#[derive(Debug)]
pub(crate) struct Contents {
    pub value: OnceCell<Value>,
    pub ty: Type,
    /// How many objects `new` had made when the cell came to be. It cannot hold a later one.
    pub age: usize,
    /// Whether null is the first choice, which keeps linked structures short.
    pub prefers_null: bool,
}

/// A field of an object, or an instance of a predicate or a wand.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub resource: Resource,
    pub arguments: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Chunk {
    pub amount: Fraction,
    pub cell: Cell,
}

pub(crate) type Amounts = BTreeMap<Address, Fraction>;

#[derive(Clone, Default)]
pub struct Heap {
    /// The fields and the predicates without a body that are owned, in positive amounts.
    pub chunks: Map<Address, Chunk>,
    pub(crate) wands: Vec<Rc<HeldWand>>,
    /// What `perm` sees: predicates are not their contents, and what a caller or a loop has set
    /// aside is missing. Nothing else depends on it. None once the annotations do not account for it.
    pub(crate) visible: Option<Rc<Amounts>>,
}

pub(crate) struct HeldWand {
    pub address: Address,
    /// The script of its `package`, and the state there. A wand that was inhaled has none.
    pub proof: Option<(Vec<Statement>, State)>,
}

#[derive(Clone, Default)]
pub struct State {
    pub store: Map<Name, Cell>,
    pub heap: Heap,
    pub(crate) earlier: Map<Moment, Heap>,
    /// Chooses the half of `[inhaled, exhaled]`.
    pub(crate) is_inhaling: bool,
    /// Within a function, any positive amount is as good as another.
    pub(crate) only_reads: bool,
}

impl Address {
    pub fn of_field(field: FieldId, object: &Value) -> Address {
        Address { resource: Resource::Field(field), arguments: vec![object.clone()] }
    }
}

impl Cell {
    pub(crate) fn of(value: Value) -> Cell {
        // The other fields matter only until there is a value.
        Cell(Rc::new(Contents { value: value.into(), ty: Type::Int, age: 0, prefers_null: false }))
    }

    /// None if the run does not depend on it.
    pub fn value(&self) -> Option<&Value> {
        self.0.value.get()
    }
}

impl State {
    pub(crate) fn bind(&mut self, variable: &Variable, value: Value) {
        self.store.insert_mut(variable.name.clone(), Cell::of(value));
    }

    pub(crate) fn with(&self, variable: &Variable, value: Value) -> State {
        let mut state = self.clone();
        state.bind(variable, value);
        state
    }

    /// The same heap, seen from inside another member.
    pub(crate) fn entering(&self, parameters: &[Variable], arguments: &[Value]) -> State {
        let mut state = State { store: Map::new(), earlier: Map::new(), ..self.clone() };
        for (parameter, argument) in parameters.iter().zip(arguments) {
            state.bind(parameter, argument.clone());
        }
        state
    }

    /// Names the present heap, for `old`.
    pub(crate) fn remember(&mut self, moment: Moment) {
        self.earlier.insert_mut(moment, self.heap.clone());
    }
}

impl Heap {
    pub(crate) fn owned(&self, address: &Address) -> Fraction {
        self.chunks.get(address).map_or(Fraction::zero(), |chunk| chunk.amount)
    }

    /// Where some is owned already, the value stays.
    pub(crate) fn add(&mut self, address: Address, chunk: Chunk) -> Result {
        let chunk = match self.chunks.get(&address) {
            Some(own) => Chunk { amount: sum(own.amount, chunk.amount)?, cell: own.cell.clone() },
            None => chunk,
        };
        if chunk.amount.is_zero() {
            self.chunks.remove_mut(&address);
        } else {
            self.chunks.insert_mut(address, chunk);
        }
        Ok(())
    }

    pub(crate) fn absorb(&mut self, other: &Heap) -> Result {
        other
            .chunks
            .iter()
            .try_for_each(|(address, chunk)| self.add(address.clone(), chunk.clone()))
    }

    /// Takes out amounts that are owned. A location whose last part goes loses its value.
    pub(crate) fn split_off(&mut self, amounts: &Amounts) -> Result<Heap> {
        let mut taken = Heap::default();
        for (address, &amount) in amounts {
            if let Some(Chunk { cell, .. }) = self.chunks.get(address).cloned() {
                self.add(address.clone(), Chunk { amount: -amount, cell: cell.clone() })?;
                taken.add(address.clone(), Chunk { amount, cell })?;
            }
        }
        Ok(taken)
    }

    /// Changes what `perm` sees of one location.
    pub(crate) fn show(&mut self, address: &Address, change: Fraction) -> Result {
        if let Some(visible) = &mut self.visible
            && increase(Rc::make_mut(visible), address, change)? < Fraction::zero()
        {
            self.visible = None;
        }
        Ok(())
    }

    pub(crate) fn show_all(&mut self, amounts: Option<&Amounts>) -> Result {
        let Some(amounts) = amounts else {
            self.visible = None;
            return Ok(());
        };
        amounts.iter().try_for_each(|(address, amount)| self.show(address, *amount))
    }
}

/// Gives the new amount.
pub(crate) fn increase(amounts: &mut Amounts, address: &Address, by: Fraction) -> Result<Fraction> {
    let amount = amounts.entry(address.clone()).or_default();
    *amount = sum(*amount, by)?;
    Ok(*amount)
}

pub(crate) fn sum(left: Fraction, right: Fraction) -> Result<Fraction> {
    Ok(left.checked_add(&right).ok_or(Undecided::LargeNumber)?)
}

pub(crate) fn product(left: Fraction, right: Fraction) -> Result<Fraction> {
    Ok(left.checked_mul(&right).ok_or(Undecided::LargeNumber)?)
}
