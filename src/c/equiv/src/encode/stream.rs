//! The observable stream of a function: what other threads, or its caller, could see of it.

use heaplight_c::*;
use heaplight_logic::{Sort, Term, Terms};
use heaplight_source::Span;

use super::{Calls, Encoder, State, state};

#[derive(Clone)]
pub struct Event {
    pub guard: Term,
    pub position: Term,
    /// Such as `R` or `call f`. People see what comes before the first `#`.
    pub name: String,
    pub fields: Vec<Field>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Field {
    /// A global; or else the field is known by its position.
    pub variable: Option<VariableId>,
    pub term: Term,
    pub scalar: Scalar,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Operand,
    /// What the rest of the program answers.
    Answer,
}

impl Field {
    pub fn operand(term: Term, scalar: Scalar) -> Field {
        Field { variable: None, term, scalar, role: Role::Operand }
    }
}

/// Each event of one stream has an equal one at its position in the other.
pub fn streams_agree(terms: &Terms, [old, new]: [&[Event]; 2]) -> Term {
    let is_alike = |first: &Event, second: &Event| {
        let shape = |field: &Field| (field.variable, field.scalar.bits);
        first.name == second.name
            && first.fields.iter().map(shape).eq(second.fields.iter().map(shape))
    };
    let equal = |first: &Event, second: &Event| {
        let fields = first
            .fields
            .iter()
            .zip(&second.fields)
            .filter(|(field, _)| !matches!(field.role, Role::Read | Role::Answer));
        let fields = fields.map(|(first, second)| terms.equal(first.term, second.term));
        match terms.equal(first.position, second.position) {
            Term::FALSE => Term::FALSE,
            is_level => terms.all([is_level, second.guard].into_iter().chain(fields)),
        }
    };
    let matched = [(old, new), (new, old)].into_iter().flat_map(|(own, other)| {
        own.iter().map(move |event| {
            let partners = other.iter().filter(|partner| is_alike(event, partner));
            terms.implies(event.guard, terms.any(partners.map(|partner| equal(event, partner))))
        })
    });
    terms.all(matched)
}

impl Encoder<'_> {
    pub(super) fn emit(&mut self, state: &mut State, name: &str, fields: Vec<Field>, span: Span) {
        let position = state.position;
        state.position = state::successor(self.terms, position);
        self.segment.events.push(Event {
            guard: state.guard,
            position,
            name: name.into(),
            fields,
            span,
        });
    }

    /// The talk's `UF_x(c)`: what the rest of the program answers to the next event.
    pub(super) fn answer(&self, state: &State, name: &str, sort: Sort) -> Term {
        self.apply(&format!("UF_{name}#{}", self.tag), &[state.position], sort)
    }

    /// An event that may be answered with a value.
    pub(super) fn exchange(
        &mut self,
        state: &mut State,
        name: &str,
        mut fields: Vec<Field>,
        answer: Option<Scalar>,
        span: Span,
    ) -> Term {
        let term = self.answer(state, name, answer.map_or(Sort::Bool, Scalar::sort));
        fields.extend(answer.map(|scalar| Field {
            variable: None,
            term,
            scalar,
            role: Role::Answer,
        }));
        self.emit(state, name, fields, span);
        term
    }

    pub(super) fn field(&self, variable: VariableId, term: Term, role: Role) -> Field {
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
    pub(super) fn is_observed(&self) -> bool {
        self.setting.prepared.has_threads && !self.is_starting()
    }

    pub(super) fn is_starting(&self) -> bool {
        self.activations
            .last()
            .is_some_and(|(function, ..)| self.setting.prepared.starts.contains(function))
    }

    fn is_exposed(&self, state: &State, variable: VariableId) -> bool {
        self.is_observed()
            && self.setting.prepared.is_shared(variable)
            && !state.shadows.contains_key(&variable)
    }

    pub(super) fn fetch(&mut self, state: &mut State, variable: VariableId, span: Span) -> Term {
        if !self.is_exposed(state, variable) {
            return self.read(state, variable);
        }
        let field = self.incoming(state, variable);
        self.emit(state, "R", vec![field.clone()], span);
        field.term
    }

    pub(super) fn assign(
        &mut self,
        state: &mut State,
        variable: VariableId,
        term: Term,
        span: Span,
    ) {
        if self.is_exposed(state, variable) {
            self.emit(state, "W", vec![self.field(variable, term, Role::Write)], span);
        } else {
            state.values.insert(variable, term);
        }
    }

    /// Takes a mutex, or else begins an atomic section, and reads all that it protects at once.
    pub(super) fn acquire(
        &mut self,
        state: &mut State,
        name: &str,
        mut fields: Vec<Field>,
        mutex: Option<u64>,
        span: Span,
    ) {
        let prepared = self.setting.prepared;
        let is_protected = |variable: &VariableId| match mutex {
            Some(mutex) => {
                prepared.guarded.get(&mutex).is_some_and(|guarded| guarded.contains(variable))
            }
            None => ![prepared.hidden.memory, prepared.hidden.world, prepared.hidden.heap_top]
                .contains(variable),
        };
        let keeps_shadows = self.setting.calls != Calls::Skipped && !prepared.may_halt;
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
        self.emit(state, name, fields, span);
    }

    /// Writes back the shadows whose holder is chosen.
    pub(super) fn write_back(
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
    pub(super) fn release_all(&mut self, state: &mut State, span: Span) {
        let fields = self.write_back(state, |_| true);
        if !fields.is_empty() {
            self.emit(state, "W", fields, span);
        }
    }

    /// A loop is a function that calls itself last; its arguments are compared by invariants.
    pub(super) fn emit_loop(&mut self, state: &mut State, span: Span) {
        if self.is_observed() {
            self.release_all(state, span);
            self.emit(state, "call loop#head", Vec::new(), span);
        }
    }

    pub(super) fn emit_return(&mut self, state: &mut State) {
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
            self.emit(state, "return", result.into_iter().chain(outputs).collect(), span);
        }
    }

    /// The values that the threads start from.
    pub(super) fn emit_start(&mut self, state: &mut State, span: Span) {
        let prepared = self.setting.prepared;
        let globals =
            self.setting.footprint.written.iter().filter(|&&variable| {
                prepared.is_mapped(variable) && !prepared.is_register(variable)
            });
        let fields = globals
            .map(|&variable| self.field(variable, self.read(state, variable), Role::Operand))
            .collect();
        self.emit(state, "start", fields, span);
    }
}
