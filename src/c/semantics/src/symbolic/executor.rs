//! Symbolic states that stand for many paths at once.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{
    Action, Expression, InputSource, ObjectId, Operation, Program, Query, Scalar, Valuation,
    VariableId,
};
use heaplight_logic::{Op, Sort, Term, Terms};
use heaplight_solver::bits::{Model, value_of};

use super::layers::{Layers, Memory};
use super::value_sets::ValueSets;
use super::{Effects, execute, sums};
use crate::machine::Witness;
use crate::{Aliasing, Allocator};

/// States share their variables in groups of this many.
pub(super) const CHUNK: usize = 32;

pub(super) type Chunk = Rc<[Option<Term>; CHUNK]>;

/// A program with what is known of it beforehand.
pub trait Context {
    fn program(&self) -> &Program;
    fn aliasing(&self) -> &Aliasing;
    fn allocator(&self) -> Allocator;
}

#[derive(Clone)]
pub struct Symbolic {
    /// The condition under which a run gets here: `true`, or an earlier guard and one more
    /// condition. Guards with a common past thus share it, and a merge can factor it out.
    pub guard: Term,
    /// A variable that is missing still has the value that it had at the start.
    pub(super) variables: Rc<Vec<Option<Chunk>>>,
    pub(super) bytes: Memory,
    /// By the start of the object.
    pub(super) headers: Memory,
}

pub struct Executor {
    pub terms: Terms,
    pub(super) bytes: Layers,
    pub(super) headers: Layers,
    pub(super) value_sets: ValueSets,
    /// The inputs in the order they were read, each with its guard.
    pub inputs: Vec<(Term, Term)>,
    /// A run that meets these conditions has a better chance to be replayed. They only matter
    /// where the automata do not check accesses.
    pub valid_accesses: Vec<Term>,
    /// For [`Executor::for_whole_runs`]: the number of each allocated object, with its guard.
    pub(super) allocations: Option<Vec<(Term, u64)>>,
    approximations: u32,
    pub(super) work: u64,
    reported: u64,
}

/// An executor at work on one state.
pub(super) struct Step<'a> {
    pub context: &'a dyn Context,
    pub executor: &'a mut Executor,
    pub state: &'a mut Symbolic,
    /// A run makes these accesses, so they are valid or the run does not count. Those of a
    /// predicate may go anywhere.
    pub is_run: bool,
}

impl Default for Symbolic {
    fn default() -> Symbolic {
        Symbolic {
            guard: Term::TRUE,
            variables: Rc::default(),
            bytes: Memory::default(),
            headers: Memory::default(),
        }
    }
}

impl Symbolic {
    pub(super) fn get(&self, variable: VariableId) -> Option<Term> {
        self.variables.get(variable.index() / CHUNK)?.as_ref()?[variable.index() % CHUNK]
    }

    pub fn set(&mut self, variable: VariableId, value: Term) {
        let chunks = Rc::make_mut(&mut self.variables);
        let index = variable.index() / CHUNK;
        chunks.resize(chunks.len().max(index + 1), None);
        Rc::make_mut(chunks[index].get_or_insert_default())[variable.index() % CHUNK] = Some(value);
    }

    pub fn set_byte(&mut self, address: u64, byte: Term) {
        self.bytes.set(address, byte);
    }

    pub fn set_header(&mut self, start: u64, header: Term) {
        self.headers.set(start, header);
    }
}

impl Valuation for Step<'_> {
    fn terms(&self) -> &Terms {
        &self.executor.terms
    }

    fn variable(&mut self, variable: VariableId, _: Scalar) -> Term {
        self.executor.variable(self.context.program(), self.state, variable)
    }

    fn address(&mut self, object: ObjectId) -> u64 {
        self.context.program()[object].address
    }

    fn load(&mut self, address: &Expression, at: Term, scalar: Scalar) -> Term {
        self.load_value(address, at, scalar)
    }

    fn query(&mut self, query: Query, pointer: Term) -> Term {
        self.answer(query, pointer)
    }

    fn make(&self, op: Op, arguments: &[Term]) -> Term {
        sums::make(self.terms(), op, arguments)
    }
}

impl Effects for Step<'_> {
    fn assign(&mut self, target: VariableId, value: Term) {
        if target == self.context.allocator().next
            && let Some(allocations) = &mut self.executor.allocations
            && let Some(number) =
                self.state.get(target).and_then(|it| value_of(&self.executor.terms, it))
        {
            allocations.push((self.state.guard, number));
        }
        self.state.set(target, value);
    }

    fn input(&mut self, target: VariableId, _: &InputSource) -> Term {
        let Executor { terms, inputs, .. } = self.executor;
        let sort = self.context.program()[target].scalar.sort();
        let input = terms.constant(&format!("input#i{}", inputs.len()), sort);
        inputs.push((self.state.guard, input));
        input
    }

    fn approximate(&mut self, target: VariableId, _: &Operation, _: &[Term]) -> Term {
        self.executor.approximation(self.context.program()[target].scalar.sort())
    }

    fn store(&mut self, address: &Expression, at: Term, value: Term) {
        self.store_value(address, at, value)
    }

    fn fill(&mut self, address: &Expression, at: Term, size: Term, byte: Option<Term>) {
        self.fill_bytes(address, at, size, byte)
    }

    fn copy(&mut self, addresses: [&Expression; 2], at: [Term; 2], size: Term) {
        self.copy_bytes(addresses, at, size)
    }

    fn set_header(&mut self, at: Term, header: Term) {
        self.store_header(at, header)
    }

    fn external(&mut self, _: &str, _: &[Term], may_write: bool) {
        if may_write {
            let context = self.context;
            let is_private = |address| context.aliasing().is_private(context.program(), address);
            self.executor.bytes.forget(&mut self.state.bytes, &is_private);
        }
    }
}

impl Executor {
    /// Executors name their unknowns alike, so equal work in one table gives equal terms.
    pub fn new(context: &dyn Context, terms: &Terms) -> Executor {
        let space = context.program().space();
        Executor {
            terms: terms.clone(),
            bytes: Layers::new(terms, space, "byte", 8),
            headers: Layers::new(terms, space, "header", space.pointer.bits.into()),
            value_sets: ValueSets::default(),
            inputs: Vec::new(),
            valid_accesses: Vec::new(),
            allocations: None,
            approximations: 0,
            work: 0,
            reported: 0,
        }
    }

    /// For runs from the start of the program, whose states nothing else describes. Its merges
    /// skip the numbers that only one side has allocated, so that addresses stay constants.
    pub fn for_whole_runs(context: &dyn Context, terms: &Terms) -> Executor {
        Executor { allocations: Some(Vec::new()), ..Executor::new(context, terms) }
    }

    /// The work since the last call, in units of about 10 ns.
    pub fn take_work(&mut self) -> u64 {
        let total = self.work + self.bytes.work + self.headers.work + self.value_sets.work;
        total - std::mem::replace(&mut self.reported, total)
    }

    pub fn evaluate(
        &mut self,
        context: &dyn Context,
        state: &Symbolic,
        expression: &Expression,
    ) -> Term {
        self.work += 45;
        let state = &mut state.clone();
        expression.to_term(&mut Step { context, executor: self, state, is_run: false })
    }

    pub(super) fn variable(
        &self,
        program: &Program,
        state: &Symbolic,
        variable: VariableId,
    ) -> Term {
        state.get(variable).unwrap_or_else(|| {
            let name = format!("{}#{}", program[variable].name, variable.0);
            self.terms.constant(&name, program[variable].scalar.sort())
        })
    }

    /// Runs the actions, and gives the condition that they assume. The guard does not change.
    pub fn effect(
        &mut self,
        context: &dyn Context,
        state: &mut Symbolic,
        actions: &impl AsRef<[Action]>,
    ) -> Term {
        let actions = actions.as_ref();
        self.work += 45 * actions.len() as u64;
        let mut step = Step { context, executor: self, state, is_run: true };
        let run = |action| execute(context.program(), &mut step, action);
        let conditions: Vec<Term> = actions.iter().map(run).collect();
        self.terms.all(conditions)
    }

    /// The state after the actions, unless its form shows that no run gets past them.
    pub fn take(
        &mut self,
        context: &dyn Context,
        mut state: Symbolic,
        actions: &impl AsRef<[Action]>,
    ) -> Option<Symbolic> {
        match self.effect(context, &mut state, actions) {
            Term::FALSE => return None,
            condition => state.guard = self.extend(state.guard, condition),
        }
        Some(state)
    }

    pub(super) fn extend(&self, guard: Term, condition: Term) -> Term {
        if condition == Term::TRUE {
            guard
        } else {
            self.terms.intern(Op::And, &[guard, condition])
        }
    }

    /// The choices of the run that a model describes.
    pub fn witness(&self, model: &mut Model) -> Witness {
        let mut inputs = Vec::new();
        for &(guard, input) in &self.inputs {
            if model.holds(guard) {
                inputs.push(model.value(input));
            }
        }
        // The machine skips no numbers.
        let space = self.bytes.space;
        let mut renumbered = BTreeMap::new();
        let allocations = self.allocations.as_deref().unwrap_or_default();
        for &(guard, number) in allocations {
            if model.holds(guard) {
                renumbered.insert(number, allocations[0].1 + renumbered.len() as u64);
            }
        }
        let mut memory = BTreeMap::new();
        for &(address, byte) in &self.bytes.unknowns {
            // A byte that the formula does not mention is zero, and must not hide one that it does.
            if let value @ 1.. = model.value(byte) {
                let address = model.value(address);
                let number = space.number(address);
                let skipped = renumbered.get(&number).map_or(0, |new| number.wrapping_sub(*new));
                memory
                    .entry(address.wrapping_sub(skipped << space.region_bits))
                    .or_insert(value as u8);
            }
        }
        Witness::new(inputs, Some(memory))
    }

    pub(super) fn approximation(&mut self, sort: Sort) -> Term {
        self.approximations += 1;
        self.terms.constant(&format!("approximation#a{}", self.approximations), sort)
    }
}
