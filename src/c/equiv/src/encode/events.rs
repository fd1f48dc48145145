//! Records what other threads could see. Under a lock or in an atomic section, shared variables are
//! read once at the start and written once at the end.

use heaplight_c::*;
use heaplight_logic::{Sort, Term};
use heaplight_source::Span;

use super::encoder::Encoder;
use super::segment::{State, successor};
use super::setting::Calls;
use crate::event::{Event, EventKind, Field, Role};
use crate::model::Global;

impl Encoder<'_> {
    pub fn emit(&mut self, state: &mut State, kind: EventKind, fields: Vec<Field>, span: Span) {
        let State { guard, position, .. } = *state;
        state.position = successor(self.terms, position);
        self.segment.events.push(Event { guard, position, kind, fields, span });
    }

    /// The talk's `UF_x(c)`: what the rest of the program answers to the next event.
    pub fn answer(&self, state: &State, name: &str, sort: Sort) -> Term {
        self.apply(&format!("UF_{name}#{}", self.setting.tag), &[state.position], sort)
    }

    /// An event that may be answered with a value.
    pub fn exchange(
        &mut self,
        state: &mut State,
        kind: EventKind,
        mut fields: Vec<Field>,
        answer: Option<Scalar>,
        span: Span,
    ) -> Term {
        let term =
            self.answer(state, &format!("{kind:?}"), answer.map_or(Sort::Bool, Scalar::sort));
        fields.extend(answer.map(|scalar| Field {
            variable: None,
            term,
            scalar,
            role: Role::Answer,
        }));
        self.emit(state, kind, fields, span);
        term
    }

    pub fn field(&self, variable: VariableId, term: Term, role: Role) -> Field {
        Field { variable: Some(variable), term, scalar: self.program[variable].scalar, role }
    }

    fn incoming(&self, state: &State, variable: VariableId) -> Field {
        let name = format!("{}#{}", self.program[variable].name, variable.0);
        self.field(
            variable,
            self.answer(state, &name, self.program[variable].scalar.sort()),
            Role::Read,
        )
    }

    /// Before the threads start, everything is private.
    pub fn is_observed(&self) -> bool {
        self.setting.prepared.has_threads && !self.is_starting()
    }

    pub fn is_starting(&self) -> bool {
        self.activations
            .last()
            .is_some_and(|(function, ..)| self.setting.prepared.starts.contains(function))
    }

    fn is_exposed(&self, state: &State, variable: VariableId) -> bool {
        self.is_observed()
            && self.setting.prepared.is_shared(variable)
            && !state.shadows.contains_key(&variable)
    }

    pub fn fetch(&mut self, state: &mut State, variable: VariableId, span: Span) -> Term {
        if !self.is_exposed(state, variable) {
            return self.read(state, variable);
        }
        let field = self.incoming(state, variable);
        self.emit(state, EventKind::Read, vec![field.clone()], span);
        field.term
    }

    pub fn assign(&mut self, state: &mut State, variable: VariableId, term: Term, span: Span) {
        if self.is_exposed(state, variable) {
            self.emit(state, EventKind::Write, vec![self.field(variable, term, Role::Write)], span);
        } else {
            state.values.insert(variable, term);
        }
    }

    /// Takes a mutex, or else begins an atomic section, and reads all that it protects at once.
    pub fn acquire(
        &mut self,
        state: &mut State,
        kind: EventKind,
        mut fields: Vec<Field>,
        mutex: Option<u64>,
        span: Span,
    ) {
        let prepared = self.setting.prepared;
        let is_protected = |variable: &VariableId| match mutex {
            Some(mutex) => {
                prepared.guarded.get(&mutex).is_some_and(|guarded| guarded.contains(variable))
            }
            None => !prepared.hidden.all().contains(variable),
        };
        let keeps_shadows = self.setting.calls != Calls::Skipped && !prepared.is_seen_early;
        for &variable in self
            .setting
            .footprint
            .touched
            .iter()
            .filter(|variable| keeps_shadows && is_protected(variable))
        {
            if self.is_exposed(state, variable) {
                let field = self.incoming(state, variable);
                state.values.insert(variable, field.term);
                state.shadows.insert(variable, mutex);
                fields.push(field);
            }
        }
        self.emit(state, kind, fields, span);
    }

    /// Writes back the shadows whose holder is chosen.
    pub fn write_back(
        &self,
        state: &mut State,
        is_chosen: impl Fn(Option<u64>) -> bool,
    ) -> Vec<Field> {
        let released: Vec<_> =
            state.shadows.extract_if(.., |_, holder| is_chosen(*holder)).collect();
        released
            .into_iter()
            .filter_map(|(variable, _)| {
                Some(self.field(variable, state.values.remove(&variable)?, Role::Write))
            })
            .collect()
    }

    /// From here on, each access is an event again.
    pub fn release_all(&mut self, state: &mut State, span: Span) {
        let fields = self.write_back(state, |_| true);
        if !fields.is_empty() {
            self.emit(state, EventKind::Write, fields, span);
        }
    }

    /// A loop is a function that calls itself last; its arguments are compared by invariants.
    pub fn emit_loop(&mut self, state: &mut State, span: Span) {
        if self.is_observed() {
            self.release_all(state, span);
            self.emit(state, EventKind::Loop, Vec::new(), span);
        }
    }

    pub fn emit_return(&mut self, state: &mut State) {
        if self.is_observed() {
            let Function { result, span, .. } = self.program[self.function];
            let span = Span { start: span.end.saturating_sub(1), ..span };
            self.release_all(state, span);
            let result = result.map(|result| {
                Field::operand(self.read(state, result), self.program[result].scalar)
            });
            let outputs = self
                .setting
                .outputs()
                .map(|variable| self.field(variable, self.read(state, variable), Role::Operand));
            self.emit(state, EventKind::Return, result.into_iter().chain(outputs).collect(), span);
        }
    }

    /// The values that the threads start from.
    pub fn emit_start(&mut self, state: &mut State, span: Span) {
        let prepared = self.setting.prepared;
        let globals = self.setting.footprint.written.iter().filter(|&&variable| {
            prepared.is_mapped(Global::Variable(variable)) && !prepared.is_register(variable)
        });
        let fields = globals
            .map(|&variable| self.field(variable, self.read(state, variable), Role::Operand))
            .collect();
        self.emit(state, EventKind::Start, fields, span);
    }
}
