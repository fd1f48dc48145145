//! The application of a function. Its value is that of its body, and never what its postcondition
//! promises.

use heaplight_ivl::{Function, FunctionId};
use heaplight_source::Span;

use crate::check::Footprint;
use crate::machine::{Activation, Machine};
use crate::outcome::{Fault, Result, Stop, Undecided};
use crate::state::State;
use crate::value::Value;

impl Machine<'_> {
    pub fn apply(
        &mut self,
        state: &State,
        id: FunctionId,
        arguments: Vec<Value>,
        span: Span,
    ) -> Result<Value> {
        let function = &self.program[id];
        self.check_receiver(&arguments, span)?;
        let inner = State { only_reads: true, ..state.entering(&function.parameters, &arguments) };
        let is_same =
            |it: &&mut Activation| it.member == function.span && it.arguments == arguments;
        if let Some(earlier) = self.activations.iter_mut().find(is_same) {
            earlier.is_endless = true;
            return Err(Fault::Endless.at(span));
        }
        self.check_all(&inner, &function.preconditions)
            .and_then(|footprint| self.value_of(&inner, id, &arguments, &footprint))
            .map_err(|stop| stop.inside(span, &function.parameters, &arguments))
    }

    /// The value in a state that meets the precondition.
    pub fn value_of(
        &mut self,
        state: &State,
        id: FunctionId,
        arguments: &[Value],
        footprint: &Footprint,
    ) -> Result<Value> {
        let function = &self.program[id];
        let (result, is_endless) = self.activated(function.span, state, arguments, |this| {
            function.body.as_ref().map(|body| this.evaluate(state, body)).transpose()
        });
        match result {
            Ok(Some(value)) => Ok(value),
            Ok(None) if self.theory.constrains_functions => Err(Undecided::Uninterpreted.into()),
            Ok(None) => self.uninterpreted(state, id, arguments, footprint),
            Err(stop @ Stop::Fails(_)) if is_endless => {
                self.excuse_endless(function, state, stop)?;
                self.uninterpreted(state, id, arguments, footprint)
            }
            Err(stop) => Err(stop),
        }
    }

    /// A function that claims to end, and does not, fails. If it makes no claim, the application
    /// has some value, of which nothing is known.
    fn excuse_endless(&mut self, function: &Function, state: &State, stop: Stop) -> Result {
        match self.measure_that_applies(function.span, state)? {
            Some(measure) if measure.parts.is_some() => return Err(stop),
            None if !self.trusts_termination => self.endless.get_or_insert(stop),
            _ => return Err(Undecided::TrustedTermination.into()),
        };
        Ok(())
    }

    /// A value that depends only on the arguments and the footprint. The postcondition of a
    /// function without a body is taken on trust.
    fn uninterpreted(
        &mut self,
        state: &State,
        id: FunctionId,
        arguments: &[Value],
        footprint: &Footprint,
    ) -> Result<Value> {
        let function = &self.program[id];
        self.uninterpreted_uses += 1;
        let mut key = (id, arguments.to_vec());
        for chunk in footprint.owned.keys().filter_map(|address| state.heap.chunks.get(address)) {
            key.1.push(self.read(&chunk.cell)?);
        }
        if let Some(cell) = self.function_values.get(&key).cloned() {
            return self.read(&cell);
        }
        let cell = self.unknown(&function.result.ty, false);
        self.function_values.insert(key, cell.clone());
        if function.body.is_none() {
            let mut after = state.clone();
            after.store.insert_mut(function.result.name.clone(), cell.clone());
            let assumed = self.inhale_all(&mut after, &function.postconditions);
            if let Err(Stop::Undecided(reason)) = assumed {
                self.abandoned = Some(reason);
            }
            assumed?;
        }
        self.read(&cell)
    }
}
