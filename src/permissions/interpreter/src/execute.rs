//! Statements.

use std::rc::Rc;
use std::slice::from_ref;

use heaplight_ivl::{
    Assertion, Expression, FieldId, Location, MethodId, Moment, Name, Part, Resource, Statement,
    StatementKind, Variable,
};
use heaplight_source::Span;
use num_traits::{One, Zero};

use crate::evaluate::{lacking, matching};
use crate::machine::Machine;
use crate::outcome::{Fault, Result, Undecided};
use crate::record::StepKind;
use crate::state::{Address, Amounts, Cell, Chunk, State};
use crate::value::{Fraction, Value};

/// The label that control is on its way to, if any. Until it gets there, it executes nothing.
type Jump = Option<Name>;

impl Machine<'_> {
    pub fn execute_all(&mut self, state: &mut State, block: &[Statement]) -> Result<Jump> {
        self.execute_from(state, block, None)
    }

    fn execute_from(
        &mut self,
        state: &mut State,
        block: &[Statement],
        mut jump: Jump,
    ) -> Result<Jump> {
        let mut next = 0;
        loop {
            if let Some(label) = &jump {
                match block.iter().position(|statement| has_label(statement, label)) {
                    Some(position) => next = position,
                    None => return Ok(jump),
                }
            }
            let Some(statement) = block.get(next) else { return Ok(None) };
            jump = self.nested(|this| this.execute(state, statement, &block[next..], jump))?;
            next += 1;
        }
    }

    /// `rest` is the block from this statement on.
    fn execute(
        &mut self,
        state: &mut State,
        statement: &Statement,
        rest: &[Statement],
        jump: Jump,
    ) -> Result<Jump> {
        match &*statement.kind {
            StatementKind::If { condition, then, otherwise } => {
                let takes_then = match &jump {
                    Some(label) => then.iter().any(|inner| has_label(inner, label)),
                    None => self.branch(state, condition)?,
                };
                self.execute_from(state, if takes_then { then } else { otherwise }, jump)
            }
            StatementKind::While { .. } => self.iterate(state, statement, jump),
            StatementKind::Block(body) => self.execute_from(state, body, jump),
            StatementKind::Lowered(lowered) => self.execute_from(state, &lowered.body, jump),
            StatementKind::Goto(label) => {
                self.begin_step(StepKind::Statement, statement.span, state);
                Ok(Some(label.clone()))
            }
            StatementKind::Label { name, invariants } => {
                if rest.iter().any(|later| jumps_to(later, name)) {
                    state.heap.visible = None;
                    self.begin_step(StepKind::Statement, statement.span, state);
                    self.check_all(state, invariants)?;
                    require_one_reading(invariants)?;
                } else if jump.is_some() {
                    // A jump from further out may close a loop here too.
                    state.heap.visible = None;
                    require_one_reading(invariants)?;
                }
                state.remember(Moment::Label(name.clone()));
                Ok(None)
            }
            StatementKind::Call { method, arguments, targets } => {
                self.begin_step(StepKind::Call(*method), statement.span, state);
                let arguments = self.evaluate_all(state, arguments)?;
                let results = self.call(state, *method, &arguments)?;
                for (target, result) in targets.iter().zip(results) {
                    state.store.insert_mut(target.name.clone(), result);
                }
                Ok(None)
            }
            _ => self.perform(state, statement).map(|()| None),
        }
    }

    /// Executes a statement that is one step.
    pub fn perform(&mut self, state: &mut State, statement: &Statement) -> Result {
        if let StatementKind::Declare(variable) = &*statement.kind {
            self.declare(state, from_ref(variable));
            return Ok(());
        }
        self.begin_step(StepKind::Statement, statement.span, state);
        match &*statement.kind {
            StatementKind::Assign(variable, value) => {
                let value = self.evaluate(state, value)?;
                state.bind(variable, value);
            }
            StatementKind::Write(location, value) => {
                let address = self.address(state, location)?;
                let value = self.evaluate(state, value)?;
                write(state, location, address, value)?;
            }
            StatementKind::New(variable, fields) => {
                let object = self.create(state, fields)?;
                state.bind(variable, object);
            }
            StatementKind::Inhale(assertion) => self.inhale_all(state, from_ref(assertion))?,
            StatementKind::Exhale(assertion) => drop(self.exhale(state, from_ref(assertion))?),
            StatementKind::Assert(assertion) => drop(self.check_all(state, from_ref(assertion))?),
            StatementKind::Fold(access) => self.fold(state, access)?,
            StatementKind::Unfold(access) => drop(self.unfold(state, access)?),
            StatementKind::Package(wand, script) => {
                self.package(state, wand, script, statement.span)?;
            }
            StatementKind::Apply(wand) => self.apply_wand(state, wand)?,
            StatementKind::Havoc { variables, condition, location } => {
                self.havoc(state, variables, condition.as_ref(), location)?;
            }
            // `refute` speaks of all runs at once, so no single run fails it.
            _ => {}
        }
        self.end_step(state);
        Ok(())
    }

    pub fn branch(&mut self, state: &State, condition: &Expression) -> Result<bool> {
        self.begin_step(StepKind::Statement, condition.span, state);
        let value = self.holds(state, condition)?;
        if let Some(step) = self.last_step() {
            step.kind = StepKind::Branch(value);
        }
        Ok(value)
    }

    /// The invariant is checked each time that the condition is about to be evaluated.
    fn iterate(&mut self, state: &mut State, whole: &Statement, mut jump: Jump) -> Result<Jump> {
        let StatementKind::While { condition, invariants, body } = &*whole.kind else {
            return Ok(jump);
        };
        let mut frame = None;
        let mut rank = Ok(None);
        for rounds in 0.. {
            if jump.is_none() {
                self.announce(StepKind::Invariant(rounds), invariants, state);
                let outside = self.narrow(state, invariants)?;
                if rounds == 0 {
                    frame = outside;
                }
                if !self.branch(state, condition)? {
                    break;
                }
                rank = self.progress(whole.span, state, rank).inspect_err(|_| {
                    self.begin_step(StepKind::Measure, whole.span, state);
                })?;
            }
            jump = self.execute_from(state, body, jump)?;
            if jump.is_some() {
                break;
            }
        }
        state.heap.show_all(frame.as_deref())?;
        Ok(jump)
    }

    /// Checks a contract, and lets `perm` see only its footprint. Gives what it saw beside that.
    fn narrow(&mut self, state: &mut State, contract: &[Assertion]) -> Result<Option<Rc<Amounts>>> {
        let footprint = self.set_aside(state, contract)?;
        require_one_reading(contract)?;
        Ok(std::mem::replace(&mut state.heap.visible, footprint.visible().cloned().map(Rc::new)))
    }

    /// Begins a step for the clauses of a contract, if there are any.
    pub fn announce(&mut self, kind: StepKind, clauses: &[Assertion], state: &State) {
        if let Some(span) = clauses.iter().map(|clause| clause.span).reduce(Span::to) {
            self.begin_step(kind, span, state);
        }
    }

    /// A method without a body may do anything that its contract allows.
    fn call(&mut self, caller: &mut State, id: MethodId, arguments: &[Value]) -> Result<Vec<Cell>> {
        let method = &self.program[id];
        let mut state = caller.entering(&method.parameters, arguments);
        self.declare(&mut state, &method.results);
        if let Some(body) = &method.body {
            let frame = self.narrow(&mut state, &method.preconditions)?;
            state.remember(Moment::Entry);
            self.end_step(&state);
            let entry = state.clone();
            let run = |this: &mut Self| this.execute_all(&mut state, body);
            self.activated(method.span, &entry, arguments, run).0?;
            self.announce(StepKind::Postcondition, &method.postconditions, &state);
            self.narrow(&mut state, &method.postconditions)?;
            state.heap.show_all(frame.as_deref())?;
        } else {
            state.remember(Moment::Entry);
            self.exhale(&mut state, &method.preconditions)?;
            self.inhale_all(&mut state, &method.postconditions)?;
        }
        caller.heap = state.heap;
        Ok(method.results.iter().map(|result| state.store[&result.name].clone()).collect())
    }

    pub fn create(&mut self, state: &mut State, fields: &[FieldId]) -> Result<Value> {
        let object = self.allocate();
        for &field in fields {
            let address = Address::of_field(field, &object);
            let cell = self.unknown(&self.program[field].ty, true);
            state.heap.show(&address, Fraction::one())?;
            state.heap.add(address, Chunk { amount: Fraction::one(), cell })?;
        }
        Ok(object)
    }

    /// Changes the fields of which nothing is folded or set aside. The others may keep their values.
    fn havoc(
        &mut self,
        state: &mut State,
        variables: &[Variable],
        condition: Option<&Expression>,
        location: &Location,
    ) -> Result {
        let before = state.clone();
        for (address, &amount) in before.heap.visible.as_deref().into_iter().flatten() {
            let Resource::Field(field) = address.resource else { continue };
            let instance = matching(&before, variables, &location.arguments, &address.arguments);
            let is_bound = variables.iter().all(|it| instance.store.contains_key(&it.name));
            if address.resource == location.resource
                && !amount.is_zero()
                && amount == before.heap.owned(address)
                && is_bound
                && condition.map_or(Ok(true), |condition| self.holds(&instance, condition))?
                && self.address(&instance, location)? == *address
            {
                let cell = self.unknown(&self.program[field].ty, true);
                state.heap.chunks.insert_mut(address.clone(), Chunk { amount, cell });
            }
        }
        Ok(())
    }
}

/// Writing takes the full amount.
pub fn write(state: &mut State, location: &Location, address: Address, value: Value) -> Result {
    let owned = state.heap.owned(&address);
    if owned.is_one() {
        state.heap.chunks.insert_mut(address, Chunk { amount: owned, cell: Cell::of(value) });
        return Ok(());
    }
    let fault = match owned.is_zero() {
        true => Fault::NotOwned,
        false => Fault::TooLittle { needed: Fraction::one(), owned },
    };
    Err(lacking(state, location, address, fault))
}

/// A contract that says one thing where it is checked and another where it is assumed has an
/// assumption hidden in it. What follows it is no run of the code alone.
fn require_one_reading(contract: &[Assertion]) -> Result {
    match contract.iter().any(|clause| Part::from(clause).depends_on_use()) {
        true => Err(Undecided::Annotations.into()),
        false => Ok(()),
    }
}

fn statements(whole: &Statement) -> impl Iterator<Item = &StatementKind> {
    Part::from(whole).descendants().filter_map(|part| match part {
        Part::Statement(statement) => Some(&*statement.kind),
        _ => None,
    })
}

fn has_label(statement: &Statement, label: &Name) -> bool {
    statements(statement).any(|it| matches!(it, StatementKind::Label { name, .. } if name == label))
}

fn jumps_to(statement: &Statement, label: &Name) -> bool {
    statements(statement).any(|it| matches!(it, StatementKind::Goto(name) if name == label))
}
