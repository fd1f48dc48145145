//! Where a run starts and ends.

use heaplight_ivl::{
    Assertion, FunctionId, MethodId, Moment, Name, PredicateId, Program, Variable,
};
use heaplight_source::Span;

use crate::assertions::{Amount, Nesting, OUTERMOST, SOME};
use crate::evaluate::variable_cell;
use crate::machine::{Dialect, Machine};
use crate::outcome::{Result, Stop, Undecided};
use crate::record::StepKind;
use crate::state::State;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    Predicate(PredicateId),
    Function(FunctionId),
    Method(MethodId),
}

pub fn members(program: &Program) -> Vec<(Member, Name, Span)> {
    let mut members = Vec::new();
    for (index, it) in program.predicates.iter().enumerate() {
        members.push((Member::Predicate(PredicateId(index)), it.name.clone(), it.span));
    }
    for (index, it) in program.functions.iter().enumerate() {
        members.push((Member::Function(FunctionId(index)), it.name.clone(), it.span));
    }
    for (index, it) in program.methods.iter().enumerate() {
        members.push((Member::Method(MethodId(index)), it.name.clone(), it.span));
    }
    members
}

impl Machine<'_> {
    pub fn run(&mut self, member: Member) -> Result {
        let mut state = State::default();
        state.heap.visible = Some(Default::default());
        match member {
            // The body of a predicate must be defined wherever it is assumed.
            Member::Predicate(id) => {
                let predicate = &self.program[id];
                let (parameters, body) = (&predicate.parameters, predicate.body.as_slice());
                self.start(&mut state, predicate.span, parameters, body, OUTERMOST)
            }
            Member::Function(id) => {
                let result = self.run_function(state, id);
                // Without a measure, its contract says nothing of an application that does not end.
                match self.endless.take() {
                    Some(_) => Err(Undecided::TrustedTermination.into()),
                    None => result,
                }
            }
            Member::Method(id) => self.run_method(state, id),
        }
    }

    /// Makes up arguments and a heap that meet the precondition.
    pub fn start(
        &mut self,
        state: &mut State,
        member: Span,
        parameters: &[Variable],
        preconditions: &[Assertion],
        nesting: Nesting,
    ) -> Result {
        self.declare(state, parameters);
        if self.dialect == Dialect::Chalice
            && self.read(variable_cell(state, &parameters[0])?)? == Value::Null
        {
            return Err(Stop::Infeasible);
        }
        self.begin_step(StepKind::Start, member, state);
        for precondition in preconditions {
            self.inhale(state, precondition, nesting)?;
            self.end_step(state);
        }
        state.remember(Moment::Entry);
        Ok(())
    }

    fn run_function(&mut self, mut state: State, id: FunctionId) -> Result {
        let function = &self.program[id];
        let nesting = match self.dialect {
            Dialect::Viper => Nesting { scale: Amount::Exactly(SOME), ..OUTERMOST },
            Dialect::Chalice => OUTERMOST,
        };
        state.only_reads = true;
        self.start(
            &mut state,
            function.span,
            &function.parameters,
            &function.preconditions,
            nesting,
        )?;
        let Some(body) = &function.body else {
            self.declare(&mut state, std::slice::from_ref(&function.result));
            return self.inhale_all(&mut state, &function.postconditions);
        };
        let arguments = function.parameters.iter().map(|it| self.read(variable_cell(&state, it)?));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        self.begin_step(StepKind::Evaluation, body.span, &state);
        let value = self.value_of(&state, id, &arguments, &Default::default())?;
        state.bind(&function.result, value);
        self.end_step(&state);
        self.announce(StepKind::Postcondition, &function.postconditions, &state);
        self.check_all(&state, &function.postconditions).map(drop)
    }

    fn run_method(&mut self, mut state: State, id: MethodId) -> Result {
        let method = &self.program[id];
        self.start(&mut state, method.span, &method.parameters, &method.preconditions, OUTERMOST)?;
        self.declare(&mut state, &method.results);
        let Some(body) = &method.body else {
            state.heap = State::default().heap;
            return self.inhale_all(&mut state, &method.postconditions);
        };
        let entry = state.clone();
        self.activated(method.span, &entry, &[], |this| this.execute_all(&mut state, body)).0?;
        self.announce(StepKind::Postcondition, &method.postconditions, &state);
        self.check_all(&state, &method.postconditions).map(drop)
    }
}
