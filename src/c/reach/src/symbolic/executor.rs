//! Symbolic states that stand for many paths at once, and what actions do to them.

use std::rc::Rc;

use heaplight_c::{Action, Expression, ObjectId, Query, Scalar, Valuation, VariableId};
use heaplight_logic::{Op, Sort, Term, Terms};

use super::memory::{Layers, Memory};
use super::{Model, sums};
use crate::machine::Witness;
use crate::program::{Flow, Move, Point};
use crate::values::{Place, Values};

const CHUNK: usize = 32;

type Chunk = Rc<[Option<Term>; CHUNK]>;

#[derive(Clone)]
pub(crate) struct Symbolic {
    /// The condition under which a run gets here: `true`, or an earlier guard and one more
    /// condition. Guards with a common past thus share it, and a merge can factor it out.
    pub guard: Term,
    /// A variable that is missing still has the value that it had at the start.
    variables: Rc<Vec<Option<Chunk>>>,
    pub(super) memory: Memory,
}

pub(crate) struct Executor {
    pub terms: Terms,
    pub(super) layers: Layers,
    /// The inputs in the order they were read, each with its guard.
    pub inputs: Vec<(Term, Term)>,
    approximations: u32,
    /// What a run should meet so that it can be replayed: its accesses are valid.
    pub wishes: Vec<Term>,
    pub(super) work: u64,
    reported: u64,
}

struct Reader<'a> {
    flow: &'a Flow,
    executor: &'a mut Executor,
    state: &'a Symbolic,
}

impl Default for Symbolic {
    fn default() -> Symbolic {
        Symbolic { guard: Term::TRUE, variables: Rc::default(), memory: Memory::default() }
    }
}

impl Symbolic {
    fn get(&self, variable: VariableId) -> Option<Term> {
        self.variables.get(variable.index() / CHUNK)?.as_ref()?[variable.index() % CHUNK]
    }

    pub fn set(&mut self, variable: VariableId, value: Term) {
        let (chunks, index) = (Rc::make_mut(&mut self.variables), variable.index() / CHUNK);
        chunks.resize(chunks.len().max(index + 1), None);
        Rc::make_mut(chunks[index].get_or_insert_default())[variable.index() % CHUNK] = Some(value);
    }
}

impl Valuation for Reader<'_> {
    fn terms(&self) -> &Terms {
        &self.executor.terms
    }

    fn variable(&mut self, variable: VariableId, _: Scalar) -> Term {
        self.executor.variable(self.flow, self.state, variable)
    }

    fn address(&mut self, object: ObjectId) -> u64 {
        self.flow.program[object].address
    }

    fn load(&mut self, address: &Expression, at: Term, scalar: Scalar) -> Term {
        self.executor.wish_valid(self.flow, self.state, address, at);
        match self.executor.elements(self.flow, address, at, scalar.bytes()) {
            Some(elements) => self.executor.load_element(self.state, at, scalar, elements),
            None => self.executor.load(self.state, at, scalar.bytes(), 0),
        }
    }

    fn query(&mut self, query: Query, pointer: Term) -> Term {
        let (terms, program) = (self.executor.terms.clone(), &self.flow.program);
        let mut header = |_| self.executor.approximation(program.pointer.sort());
        program.answer_term(&terms, query, pointer, &mut header)
    }

    fn make(&self, op: Op, arguments: &[Term]) -> Term {
        sums::make(self.terms(), op, arguments)
    }
}

impl Executor {
    /// Executors name their unknowns alike, so equal work in one table gives equal terms.
    pub fn new(flow: &Flow, terms: &Terms) -> Executor {
        Executor {
            terms: terms.clone(),
            layers: Layers::new(terms, flow.program.pointer.bits.into()),
            inputs: Vec::new(),
            approximations: 0,
            wishes: Vec::new(),
            work: 0,
            reported: 0,
        }
    }

    pub fn take_work(&mut self) -> u64 {
        let total = self.work + self.layers.work;
        total - std::mem::replace(&mut self.reported, total)
    }

    pub fn state_of(&mut self, flow: &Flow, values: &Values) -> Symbolic {
        let mut state = Symbolic::default();
        for (place, value) in values.entries() {
            self.work += 3;
            match place {
                Place::Variable(variable) => {
                    state.set(variable, flow.program[variable].scalar.term(&self.terms, value))
                }
                Place::Cell { address, bytes } => {
                    for index in 0..u64::from(bytes) {
                        let byte = self.terms.bits((value >> (8 * index)).into(), 8);
                        Layers::set(&mut state.memory, address + index, byte);
                    }
                }
            }
        }
        state
    }

    pub fn evaluate(&mut self, flow: &Flow, state: &Symbolic, expression: &Expression) -> Term {
        self.work += 45;
        expression.to_term(&mut Reader { flow, executor: self, state })
    }

    fn variable(&self, flow: &Flow, state: &Symbolic, variable: VariableId) -> Term {
        state.get(variable).unwrap_or_else(|| {
            let name = format!("{}#{}", flow.program[variable].name, variable.0);
            self.terms.constant(&name, flow.program[variable].scalar.sort())
        })
    }

    /// Makes the move, and gives the condition that it assumes. The guard does not change.
    pub fn effect(&mut self, flow: &Flow, state: &mut Symbolic, step: &Move) -> Term {
        let conditions: Vec<Term> =
            step.actions.iter().filter_map(|action| self.apply(flow, state, action)).collect();
        self.terms.all(conditions)
    }

    /// The state after the move, unless its form shows that no run makes it.
    pub fn take(&mut self, flow: &Flow, mut state: Symbolic, step: &Move) -> Option<Symbolic> {
        match self.effect(flow, &mut state, step) {
            Term::FALSE => return None,
            condition => state.guard = self.extend(state.guard, condition),
        }
        Some(state)
    }

    fn extend(&self, guard: Term, condition: Term) -> Term {
        if condition == Term::TRUE {
            guard
        } else {
            self.terms.intern(Op::And, &[guard, condition])
        }
    }

    /// One state for the runs of two, of which no run is in both.
    pub fn merge(
        &mut self,
        flow: &Flow,
        at: Point,
        first: &Symbolic,
        second: &Symbolic,
    ) -> Symbolic {
        let terms = self.terms.clone();
        let (mut guards, mut own) = ([first.guard, second.guard], [Vec::new(), Vec::new()]);
        while guards[0] != guards[1] {
            let newer = usize::from(guards[1] > guards[0]);
            own[newer].push(terms[guards[newer]].arguments[1]);
            guards[newer] = terms[guards[newer]].arguments[0];
        }
        self.work +=
            60 + 2 * Layers::size(&first.memory) + 3 * (own[0].len() + own[1].len()) as u64;
        let [test, other] = own.each_ref().map(|own| terms.all(own.iter().rev().copied()));
        let guard = self.extend(guards[0], terms.or(test, other));
        // The branch at which the two parted tells them apart, if that is what they start with.
        let test = match (own[0].last(), own[1].last()) {
            (Some(&left), Some(&right)) if left == terms.not(right) => left,
            _ => test,
        };
        let memory = self.layers.choose(test, &first.memory, &second.memory);
        let mut merged = Symbolic { guard, variables: first.variables.clone(), memory };
        let chunks = first.variables.len().max(second.variables.len());
        for index in 0..chunks {
            let chunk = |state: &Symbolic| Some(Rc::as_ptr(state.variables.get(index)?.as_ref()?));
            if chunk(first) == chunk(second) {
                continue;
            }
            for variable in (index * CHUNK..(index + 1) * CHUNK).map(|id| VariableId(id as u32)) {
                if first.get(variable) != second.get(variable) && flow.matters(at, variable) {
                    let arms = [first, second].map(|arm| self.variable(flow, arm, variable));
                    merged.set(variable, terms.ite(test, arms[0], arms[1]));
                    self.work += 10;
                }
            }
            self.work += 8;
        }
        merged
    }

    /// The choices of the run that a model describes.
    pub fn witness(&self, model: &mut Model) -> Witness {
        let mut witness = Witness::default();
        for &(guard, input) in &self.inputs {
            if model.holds(guard) {
                witness.inputs.push(model.value(input));
            }
        }
        let memory = witness.memory.insert(Default::default());
        for &(address, byte) in &self.layers.unknowns {
            // A byte that the formula does not mention is zero, and must not hide one that it does.
            if let value @ 1.. = model.value(byte) {
                memory.entry(model.value(address)).or_insert(value as u8);
            }
        }
        witness
    }

    fn apply(&mut self, flow: &Flow, state: &mut Symbolic, action: &Action) -> Option<Term> {
        let operands: Vec<Term> = match action {
            Action::External { .. } | Action::Approximate { .. } => Vec::new(),
            _ => action.expressions().iter().map(|part| self.evaluate(flow, state, part)).collect(),
        };
        let sort = |target: &VariableId| flow.program[*target].scalar.sort();
        match action {
            Action::Assume { holds: true, .. } => return Some(operands[0]),
            Action::Assume { .. } => return Some(self.terms.not(operands[0])),
            Action::Assign { target, .. } => state.set(*target, operands[0]),
            Action::Input { target, .. } => {
                let input =
                    self.terms.constant(&format!("input#i{}", self.inputs.len()), sort(target));
                self.inputs.push((state.guard, input));
                state.set(*target, input);
            }
            Action::Approximate { target, .. } => {
                state.set(*target, self.approximation(sort(target)));
            }
            Action::Store { address, .. } => {
                self.wish_valid(flow, state, address, operands[0]);
                self.store(flow, state, address, operands[0], operands[1]);
            }
            Action::Fill { address, byte, .. } => {
                let byte = byte
                    .as_ref()
                    .map(|byte| byte.scalar.convert_term(&self.terms, operands[2], Scalar::BYTE));
                self.fill(flow, state, address, (operands[0], operands[1]), byte)
            }
            Action::Copy { destination, .. } => {
                self.copy(flow, state, destination, (operands[0], operands[2]), operands[1])
            }
            Action::External { writes, .. } if !writes.is_empty() => {
                self.layers.forget_shared(flow, &mut state.memory)
            }
            _ => {}
        }
        None
    }

    pub(super) fn approximation(&mut self, sort: Sort) -> Term {
        self.approximations += 1;
        self.terms.constant(&format!("approximation#a{}", self.approximations), sort)
    }
}
