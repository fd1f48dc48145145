//! The state of a Chalice program, and how permissions move in it.
//!
//! Each thread, each monitor and each message owns a heap, and a value moves with the permission to
//! it. A monitor that the run did not share starts in any state that meets its invariant. A channel
//! that the run did not make always has a message from some unknown thread.

use std::collections::{BTreeMap, VecDeque};

use heaplight_chalice::typed::MU;
use heaplight_ivl::{FieldId, Location, MethodId, Moment, Resource, Variable};
use heaplight_source::Span;

use super::code::{Builtin, Class, Code};
use crate::evaluate::lacking;
use crate::execute::write;
use crate::machine::Machine;
use crate::outcome::{Fault, Result, Undecided};
use crate::state::{Address, Cell, Chunk, Heap, State, sum};
use crate::value::{Fraction, Value};

pub struct System<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    pub code: &'m Code,
    pub threads: Vec<Thread<'m>>,
    /// What each monitor that the run has shared or used holds while no thread does.
    pub monitors: BTreeMap<Value, Monitor>,
    pub messages: BTreeMap<Value, VecDeque<(Vec<Value>, Heap)>>,
    /// Whether an unknown thread may have taken over a debt.
    pub has_outside_debtors: bool,
}

#[derive(Default)]
pub struct Thread<'m> {
    pub token: Option<Value>,
    /// Its heap is the thread's, and the rest belongs to the innermost frame.
    pub state: State,
    /// Empty once the thread has ended.
    pub frames: Vec<Frame<'m>>,
    pub locks: BTreeMap<Value, Lock>,
    pub results: Vec<Cell>,
}

pub struct Frame<'m> {
    pub method: MethodId,
    pub next: usize,
    /// The caller's state, and its variables for the results.
    pub caller: Option<(State, &'m [Variable])>,
    /// How often each loop has gone round since it was entered.
    pub rounds: BTreeMap<Span, usize>,
}

pub struct Lock {
    pub level: Fraction,
    /// The part of the monitor's heap that a read lock was lent.
    pub lent: Option<Heap>,
    /// The heap just after the acquire, for `old` in the monitor invariant.
    pub acquired: Option<Heap>,
}

#[derive(Default)]
pub struct Monitor {
    pub heap: Heap,
    /// Whether this run shared it, so that no unknown thread uses it.
    pub is_own: bool,
}

impl<'m> System<'m, '_> {
    pub fn current(&mut self) -> &mut Thread<'m> {
        &mut self.threads[self.machine.thread]
    }

    /// Takes the invariant of a monitor, or the `where` clause of a message, from the thread.
    pub fn hand_over(
        &mut self,
        state: &mut State,
        class: usize,
        arguments: &[Value],
        old: Option<Heap>,
    ) -> Result<Heap> {
        let Class { parameters, invariants, .. } = &self.code.classes[class];
        let mut inner = state.entering(parameters, arguments);
        if let Some(old) = old {
            inner.earlier.insert_mut(Moment::Entry, old);
        }
        let heap = self.machine.exhale(&mut inner, invariants)?;
        state.heap = inner.heap;
        Ok(heap)
    }

    /// Makes up what unknown threads have left in a monitor or sent on a channel. It must fit
    /// beside all that is owned anywhere.
    pub fn obtain(
        &mut self,
        state: &State,
        class: usize,
        object: &Value,
    ) -> Result<(Vec<Cell>, Heap)> {
        self.meet(class, object);
        let Class { parameters, invariants, has_old, .. } = &self.code.classes[class];
        if *has_old {
            return Err(Undecided::Environment.into());
        }
        let mut whole = state.entering(parameters, std::slice::from_ref(object));
        self.machine.declare(&mut whole, &parameters[1..]);
        let threads = self.threads.iter().map(|thread| &thread.state.heap);
        let monitors = self.monitors.values().map(|monitor| &monitor.heap);
        let messages = self.messages.values().flatten().map(|(_, heap)| heap);
        for heap in threads.chain(monitors).chain(messages) {
            whole.heap.absorb(heap)?;
        }
        let before = whole.heap.clone();
        self.machine.inhale_all(&mut whole, invariants)?;
        let mut gained = Heap::default();
        for (address, chunk) in &whole.heap.chunks {
            let amount = sum(chunk.amount, -before.owned(address))?;
            gained.add(address.clone(), Chunk { amount, cell: chunk.cell.clone() })?;
        }
        Ok((parameters.iter().map(|it| whole.store[&it.name].clone()).collect(), gained))
    }

    /// Notes that unknown threads may now owe a message, if credits pass through this object.
    pub fn meet(&mut self, class: usize, object: &Value) {
        self.has_outside_debtors |=
            self.code.classes[class].has_credit && !self.machine.allocated.contains(object);
    }

    /// The object's level, if the thread may read it.
    pub fn level(&mut self, state: &State, object: &Value) -> Result<Option<Fraction>> {
        match state.heap.chunks.get(&Address::of_field(MU, object)) {
            Some(chunk) => Ok(self.machine.read(&chunk.cell)?.number()),
            None => Ok(None),
        }
    }

    pub fn get(
        &mut self,
        state: &State,
        field: FieldId,
        object: &Value,
        span: Span,
    ) -> Result<Value> {
        let address = Address::of_field(field, object);
        match state.heap.chunks.get(&address) {
            Some(chunk) => self.machine.read(&chunk.cell),
            None => Err(lacking(state, &built_in(field, span), address, Fault::NotOwned)),
        }
    }
}

impl Frame<'_> {
    pub fn of(method: MethodId) -> Self {
        Frame { method, next: 0, caller: None, rounds: BTreeMap::new() }
    }
}

impl Thread<'_> {
    pub fn wait_level(&self) -> Fraction {
        self.locks.values().map(|lock| lock.level).max().unwrap_or_default()
    }

    /// Sets the variables through which assertions see the thread's locks.
    pub fn describe(&self, state: &mut State) {
        state.bind(&Builtin::WaitLevel.variable(), Value::Perm(self.wait_level()));
        for (builtin, is_read) in [(Builtin::WriteLocks, false), (Builtin::ReadLocks, true)] {
            let locks = self.locks.iter().filter(|(_, lock)| lock.lent.is_some() == is_read);
            state.bind(&builtin.variable(), Value::set(locks.map(|(it, _)| it.clone()).collect()));
        }
    }
}

fn built_in(field: FieldId, span: Span) -> Location {
    Location { resource: Resource::Field(field), arguments: Vec::new(), span }
}

pub fn set(state: &mut State, field: FieldId, object: &Value, value: Value, span: Span) -> Result {
    write(state, &built_in(field, span), Address::of_field(field, object), value)
}
