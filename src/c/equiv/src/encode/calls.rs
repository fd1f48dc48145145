//! Calls: inlined, or replaced by uninterpreted functions.

use heaplight_c::*;
use heaplight_logic::{Sort, Term};

use super::{Calls, Encoder, Field, Role, State};

/// Inlined calls inside one another.
const DEEPEST: usize = 120;

/// A call that was not inlined.
#[derive(Clone)]
pub struct Call {
    pub callee: FunctionId,
    pub guard: Term,
    /// The parameters, and then the globals.
    pub inputs: Vec<(VariableId, Term)>,
    /// The result, if there is one, and then the globals.
    pub outputs: Vec<(VariableId, Term)>,
    pub is_deterministic: bool,
}

impl Encoder<'_> {
    pub(super) fn call(
        &mut self,
        edge: EdgeId,
        callee: FunctionId,
        arguments: Vec<Field>,
        mut state: State,
    ) -> Option<State> {
        let setting = self.setting;
        let is_proved = setting.is_proved[callee.index()];
        let is_open = callee == self.function
            || self.stack.iter().any(|&call| self.program[call].action.callee() == Some(callee));
        // Every cycle of calls passes through a function that stays a call.
        let can_inline = !self.program[callee].is_recursive
            || setting.bound.is_some()
            || !is_open && setting.prepared.twins[callee.index()].is_none();
        let stays = match setting.calls {
            Calls::Skipped => true,
            Calls::Modular => !can_inline || is_proved && state.shadows.is_empty(),
            Calls::Inlined => !can_inline,
        };
        if !stays {
            return self.inline(edge, callee, arguments, state);
        }
        self.release_all(&mut state, self.program[edge].span);
        self.abstract_call(edge, callee, arguments, &mut state);
        Some(state)
    }

    fn inline(
        &mut self,
        edge: EdgeId,
        callee: FunctionId,
        arguments: Vec<Field>,
        mut state: State,
    ) -> Option<State> {
        let outer = self.activations.iter().rfind(|(function, ..)| *function == callee);
        let rounds =
            outer.map_or(0, |&(_, guard, rounds)| rounds + u32::from(guard != state.guard));
        if self.setting.bound.is_some_and(|bound| rounds > bound) {
            self.segment.overflows.push(state.guard);
            return None;
        }
        if self.stack.len() > DEEPEST {
            self.give_up(&state, "The calls are nested too deep to inline.");
            return None;
        }
        let saved: Vec<_> = state
            .values
            .extract_if(.., |&variable, _| self.program[variable].owner == Some(callee))
            .collect();
        state.values.extend(
            self.program[callee]
                .parameters
                .iter()
                .copied()
                .zip(arguments.iter().map(|argument| argument.term)),
        );
        self.stack.push(edge);
        self.activations.push((callee, state.guard, rounds));
        let returned = self.run(callee, state);
        self.activations.pop();
        self.stack.pop();
        let mut state = returned?;
        self.leave(&mut state, edge);
        // In a recursive call, the target is one of the saved locals, and keeps its new value.
        let target = self.program[edge].action.target();
        state.values.extend(saved.into_iter().filter(|(variable, _)| Some(*variable) != target));
        if self.is_observed() && self.setting.prepared.starts.contains(&callee) {
            self.emit_start(&mut state, self.program[edge].span);
        }
        Some(state)
    }

    /// Returns from an inlined call.
    pub(super) fn leave(&self, state: &mut State, call: EdgeId) {
        let Action::Call { callee, target, .. } = self.program[call].action else { return };
        let result = self.program[callee].result.map(|result| self.read(state, result));
        state.values.retain(|&variable, _| self.program[variable].owner != Some(callee));
        state.values.extend(target.zip(result));
    }

    /// Twins that are not proved equal have different names.
    pub(super) fn name_in_stream(&self, function: FunctionId, is_common: bool) -> String {
        let side = self.setting.prepared.side_of(function);
        let (name, prime) =
            (&self.program[function].name, if !is_common && side == 1 { "′" } else { "" });
        format!("{name}{prime}#{}", if is_common { 2 } else { side })
    }

    fn abstract_call(
        &mut self,
        edge: EdgeId,
        callee: FunctionId,
        mut fields: Vec<Field>,
        state: &mut State,
    ) {
        let (prepared, function) = (self.setting.prepared, &self.program[callee]);
        let twin =
            prepared.twins[callee.index()].filter(|_| self.setting.is_proved[callee.index()]);
        let footprint = prepared.footprint(&[callee, twin.unwrap_or(callee)]);
        let name = self.name_in_stream(callee, twin.is_some());
        let is_private = |variable: &VariableId| !prepared.is_shared(*variable);
        let is_common = |variable: &VariableId| twin.is_none() || prepared.is_mapped(*variable);
        let globals = footprint
            .touched
            .iter()
            .copied()
            .filter(is_private)
            .filter(is_common)
            .filter(|&variable| !prepared.is_register(variable));
        fields.extend(
            globals.map(|variable| self.field(variable, self.read(state, variable), Role::Operand)),
        );
        let variables = function
            .parameters
            .iter()
            .copied()
            .chain(fields.iter().filter_map(|field| field.variable));
        let inputs: Vec<_> = variables.zip(fields.iter().map(|field| field.term)).collect();
        let is_deterministic = !footprint.chooses && footprint.touched.iter().all(is_common);
        let mut operands: Vec<_> = inputs.iter().map(|(_, term)| *term).collect();
        operands.extend((!is_deterministic).then(|| self.choose(state, &name, Sort::Bits(64))));
        let mut outputs = Vec::new();
        for variable in
            function.result.into_iter().chain(footprint.written.iter().copied().filter(is_private))
        {
            let is_result = function.result == Some(variable);
            // What only one version has was not compared, so each side gets its own function.
            let owner = if is_result || is_common(&variable) {
                name.clone()
            } else {
                self.name_in_stream(callee, false)
            };
            let (symbol, sort) = (
                if is_result { owner } else { format!("{owner}#{}", variable.0) },
                self.setting.sort(variable),
            );
            let term = if self.is_observed() {
                self.answer(state, &symbol, sort)
            } else {
                self.apply(&symbol, &operands, sort)
            };
            outputs.push((variable, term));
        }
        if self.is_observed() {
            let answers = outputs
                .iter()
                .filter(|(variable, _)| function.result == Some(*variable) || is_common(variable));
            fields.extend(answers.map(|&(variable, term)| Field {
                variable: Some(variable).filter(|_| function.result != Some(variable)),
                ..self.field(variable, term, Role::Answer)
            }));
            self.emit(state, &format!("call {name}"), fields, self.program[edge].span);
        }
        let target = self.program[edge].action.target();
        state.values.extend(outputs.iter().filter_map(|&(variable, term)| {
            Some((if function.result == Some(variable) { target? } else { variable }, term))
        }));
        self.segment.calls.push(Call {
            callee,
            guard: state.guard,
            inputs,
            outputs,
            is_deterministic,
        });
    }
}
