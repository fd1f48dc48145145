//! Calls: inlined, or replaced by uninterpreted functions.

use heaplight_c::*;
use heaplight_logic::{Sort, Term};

use super::encoder::Encoder;
use super::segment::{Call, Cut, State};
use super::setting::Calls;
use crate::budgets::BUDGETS;
use crate::event::{EventKind, Field, Role};
use crate::model::Global;
use crate::proof::Obstacle;

impl Encoder<'_> {
    pub fn call(
        &mut self,
        edge: EdgeId,
        callee: FunctionId,
        arguments: Vec<Field>,
        mut state: State,
    ) -> Option<State> {
        let setting = self.setting;
        let is_proved = setting.proved_twin(callee).is_some();
        let is_open = callee == self.function
            || self.stack.iter().any(|&call| self.program[call].action.callee() == Some(callee));
        // Every cycle of calls passes through a function that stays a call.
        let can_inline = !self.program[callee].is_recursive
            || setting.bound.is_some()
            || !is_open && setting.prepared.twin(callee).is_none();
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
        if let Some(bound) = self.setting.bound.filter(|&bound| rounds > bound) {
            self.give_up(&state, Obstacle::PastTheBound(bound));
            return None;
        }
        if self.stack.len() > BUDGETS.inlined_calls {
            self.give_up(&state, Obstacle::TooLarge);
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
    pub fn leave(&self, state: &mut State, call: EdgeId) {
        let Action::Call { callee, target, .. } = self.program[call].action else { return };
        let result = self.program[callee].result.map(|result| self.read(state, result));
        state.values.retain(|&variable, _| self.program[variable].owner != Some(callee));
        state.values.extend(target.zip(result));
    }

    /// Twins that are proved equal have one name.
    pub fn name_in_stream(&self, function: FunctionId) -> FunctionId {
        self.setting.proved_twin(function).map_or(function, |twin| twin.min(function))
    }

    /// With threads, the call is an event, and its outputs depend on its place in the stream. Without,
    /// they are functions of its inputs, and so is whether it is defined and whether it ends.
    fn abstract_call(
        &mut self,
        edge: EdgeId,
        callee: FunctionId,
        mut fields: Vec<Field>,
        state: &mut State,
    ) {
        let (prepared, function) = (self.setting.prepared, &self.program[callee]);
        let (hidden, span) = (prepared.hidden, self.program[edge].span);
        let twin = self.setting.proved_twin(callee);
        let footprint = prepared.footprint(twin.into_iter().chain([callee]));
        let name = self.name_in_stream(callee);
        let is_common = |variable| twin.is_none() || prepared.is_mapped(Global::Variable(variable));
        for &global in
            footprint.touched.iter().filter(|&&it| !prepared.is_shared(it) && is_common(it))
        {
            if !prepared.is_register(global)
                && (global != hidden.next_object || footprint.changes_heap)
            {
                fields.push(self.field(global, self.read(state, global), Role::Operand));
            }
        }
        let variables =
            function.parameters.iter().copied().chain(fields.iter().filter_map(|it| it.variable));
        let inputs: Vec<_> = variables.zip(fields.iter().map(|field| field.term)).collect();
        let is_deterministic =
            !footprint.chooses && footprint.touched.iter().all(|&it| is_common(it));
        let mut operands: Vec<_> = inputs.iter().map(|(_, term)| *term).collect();
        if !is_deterministic {
            operands.push(self.choose(state, &format!("{name:?}"), Sort::Bits(64)));
        }
        let changed = footprint.written.iter().copied();
        let changed =
            changed.filter(|&it| !prepared.is_shared(it) && footprint.changes(it, hidden));
        let mut outputs = Vec::new();
        for variable in function.result.into_iter().chain(changed) {
            let is_result = function.result == Some(variable);
            // What only one version has was not compared, so each side gets its own function.
            let symbol = match variable {
                _ if is_result => format!("result of {name:?}"),
                _ if is_common(variable) => format!("{variable:?} after {name:?}"),
                _ => format!("{variable:?} after {callee:?} alone"),
            };
            let sort = self.setting.sort(variable);
            let term = match self.is_observed() {
                true => self.answer(state, &symbol, sort),
                false => self.apply(&symbol, &operands, sort),
            };
            if is_result || is_common(variable) {
                let field = self.field(variable, term, Role::Answer);
                fields.push(Field { variable: (!is_result).then_some(variable), ..field });
            }
            outputs.push((variable, term));
        }
        for &(variable, term) in &outputs {
            let target = if function.result == Some(variable) {
                self.program[edge].action.target()
            } else {
                Some(variable)
            };
            state.values.extend(target.map(|target| (target, term)));
        }
        let (guard, mut is_defined) = (state.guard, Term::TRUE);
        if self.is_observed() {
            self.emit(state, EventKind::Call(name), fields, span);
        } else {
            if footprint.may_fault {
                is_defined = self.apply(&format!("{name:?} is defined"), &operands, Sort::Bool);
                self.leave_for(Cut::Fault, state, self.terms.not(is_defined), span);
            }
            if !self.setting.ends(callee) {
                let ends = self.apply(&format!("{name:?} ends"), &operands, Sort::Bool);
                self.leave_for(Cut::Divergence, state, self.terms.not(ends), span);
            }
        }
        let returns = state.guard;
        self.segment.calls.push(Call {
            callee,
            guard,
            is_defined,
            returns,
            inputs,
            outputs,
            is_deterministic,
        });
    }
}
