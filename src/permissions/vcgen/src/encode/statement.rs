//! The statements that have no control flow.

use heaplight_ivl::{
    Assertion, Expression, FieldId, Method, Resource, Statement, StatementKind, Type, Variable,
};
use heaplight_logic::{Compound, Term};
use heaplight_semantics::{AttemptKind, Enclosure, Obstacle, Reason};
use heaplight_source::Span;

use super::assertion::Transfer;
use super::definedness::Definedness;
use super::heap::{Place, Share};
use super::scope::{Labelled, Scope};
use super::{Encoded, Encoder, Unsupported};
use crate::passive::{Refutation, Rule};

impl Encoder<'_> {
    /// Starts a block, and says in the scope how its failures are reported.
    pub(super) fn enter(
        &mut self,
        rule: Rule,
        span: Span,
        attempt: heaplight_semantics::Attempt,
        enclosure: &Enclosure,
        scope: &mut Scope,
    ) {
        self.begin(if enclosure.silent { Rule::Bookkeeping } else { rule }, span);
        scope.attempt = enclosure.attempt.as_deref().cloned().unwrap_or(attempt);
        scope.definedness =
            if enclosure.unchecked { Definedness::Guarded } else { Definedness::Checked };
    }

    pub(super) fn statement(
        &mut self,
        statement: &Statement,
        enclosure: &Enclosure,
        scope: &mut Scope,
    ) -> Encoded {
        let span = statement.span;
        let (rule, attempt) = classify(statement);
        self.enter(rule, span, attempt, enclosure, scope);
        match &*statement.kind {
            StatementKind::Declare(variable) => self.havoc(std::slice::from_ref(variable), scope),
            StatementKind::Assign(variable, value) => {
                let value = self.value(value, scope)?;
                scope.store.insert_mut(variable.name.clone(), self.define(&variable.name, value));
            }
            StatementKind::Write(location, value) => {
                let (place, value) = (self.place(location, scope)?, self.value(value, scope)?);
                let is_whole =
                    self.terms.less_equal(self.terms.real(1), self.amount_at(&scope.heap, &place));
                self.check(is_whole, Reason::NoPermission, location.span, scope);
                let mut heap = scope.heap.clone();
                self.set_value(&mut heap, &place, value, scope);
                scope.heap = heap;
            }
            StatementKind::New(variable, fields) => self.allocate(variable, fields, scope),
            StatementKind::Call { method, arguments, targets } => {
                self.call(&self.program[*method], arguments, targets, enclosure, scope)?;
            }
            StatementKind::Inhale(assertion) => scope.heap = self.inhale(assertion, scope)?,
            StatementKind::Exhale(assertion) => scope.heap = self.exhale(assertion, scope)?,
            StatementKind::Assert(assertion) => _ = self.exhale(assertion, scope)?,
            StatementKind::Refute(assertion) => self.refute(assertion, span, scope)?,
            StatementKind::Fold(access) => scope.heap = self.fold(access, scope)?,
            StatementKind::Unfold(access) => scope.heap = self.unfold(access, scope)?,
            StatementKind::Havoc { variables, condition, location } => {
                scope.heap = self.forget(variables, condition.as_slice(), location, scope)?;
            }
            StatementKind::Label { name, .. } => {
                scope.labels.insert_mut(
                    name.clone(),
                    Labelled { reached: Term::TRUE, heap: scope.heap.clone() },
                );
            }
            StatementKind::Package(..) | StatementKind::Apply(_) => {
                return Err(Unsupported(Obstacle::Wand, span));
            }
            _ => {}
        }
        Ok(())
    }

    fn refute(&mut self, claim: &Assertion, span: Span, scope: &Scope) -> Encoded {
        let first = self.passive.obligations.len();
        self.aside(|this| {
            this.begin(Rule::Refute, span);
            this.exhale(claim, scope).map(drop)
        })?;
        let obligations = first..self.passive.obligations.len();
        self.passive.refutations.push(Refutation { obligations, span, claim: claim.span });
        Ok(())
    }

    fn call(
        &mut self,
        method: &Method,
        arguments: &[Expression],
        targets: &[Variable],
        enclosure: &Enclosure,
        scope: &mut Scope,
    ) -> Encoded {
        let arguments = self.values(arguments, scope)?;
        let definedness = Definedness::declared_or(Definedness::Checked, &method.preconditions);
        let inside = scope.inside(&method.parameters, &arguments, definedness);
        let mut callee = Scope { entry: scope.heap.clone(), ..inside };
        if enclosure.attempt.is_none() {
            callee.attempt.kind = AttemptKind::CallPrecondition(method.name.clone());
        }
        let mut transfer = Transfer::exhale(self.terms, &callee);
        for clause in &method.preconditions {
            self.transfer(clause, &callee, &mut transfer)?;
        }
        callee.heap = transfer.heap;
        let contract = method.preconditions.iter().chain(&method.postconditions);
        callee.definedness = Definedness::declared_or(Definedness::Guarded, contract);
        self.havoc(targets, scope);
        for (result, target) in method.results.iter().zip(targets) {
            callee.store.insert_mut(result.name.clone(), scope.store[&target.name]);
        }
        for clause in &method.postconditions {
            callee.heap = self.inhale(clause, &callee)?;
        }
        scope.heap = callee.heap;
        Ok(())
    }

    fn allocate(&mut self, variable: &Variable, fields: &[FieldId], scope: &mut Scope) {
        let terms = self.terms;
        let object = self.fresh(&variable.name, self.pure.sort(&Type::Ref));
        let locals = scope.store.values().copied().chain([self.pure.null()]);
        let mut facts: Vec<_> = locals.map(|value| self.lacks(value, object)).collect();
        // A quantified permission may cover all objects, which would leave none to be new.
        for (&resource, maps) in &scope.heap.maps {
            if self.quantified.contains(&resource) {
                continue;
            }
            let place = self.any_place(resource);
            let (held, value) =
                (self.select(maps.amounts, &place.keys), self.select(maps.values, &place.keys));
            let elsewhere =
                terms.all(place.keys.iter().chain([&value]).map(|&it| self.lacks(it, object)));
            let fact = terms.implies(self.is_positive(held), elsewhere);
            facts.push(terms.forall(&place.keys, &[vec![held], vec![value]], fact));
        }
        self.background(terms.all(facts), scope);
        let mut heap = scope.heap.clone();
        for &field in fields {
            let place = Place { resource: Resource::Field(field), keys: vec![object] };
            let value = self.fresh(&self.program[field].name, self.value_sort(place.resource));
            let whole = Share { condition: Term::TRUE, amount: terms.real(1), is_wildcard: false };
            self.gain(&mut heap, &place, whole, value, scope);
        }
        scope.heap = heap;
        scope.store.insert_mut(variable.name.clone(), object);
    }

    /// That the value is not the object, and has no such element.
    fn lacks(&self, value: Term, object: Term) -> Term {
        let (terms, reference) = (self.terms, self.terms[object].sort);
        terms.not(match terms.compound(terms[value].sort) {
            _ if terms[value].sort == reference => terms.equal(object, value),
            Some(&(Compound::Seq(element) | Compound::Set(element))) if element == reference => {
                self.pure.contains(value, object)
            }
            _ => Term::FALSE,
        })
    }
}

fn classify(statement: &Statement) -> (Rule, heaplight_semantics::Attempt) {
    let (rule, kind) = match &*statement.kind {
        StatementKind::Assign(..) => (Rule::Assign, AttemptKind::Assignment),
        StatementKind::Write(..) => (Rule::Write, AttemptKind::Assignment),
        StatementKind::New(..) => (Rule::New, AttemptKind::Assignment),
        StatementKind::Call { .. } => (Rule::Call, AttemptKind::Call),
        StatementKind::Inhale(claim) => return (Rule::Inhale, AttemptKind::Inhale.at(claim.span)),
        StatementKind::Exhale(claim) => return (Rule::Exhale, AttemptKind::Exhale.at(claim.span)),
        StatementKind::Assert(claim) => return (Rule::Assert, AttemptKind::Assert.at(claim.span)),
        StatementKind::Fold(_) => (Rule::Fold, AttemptKind::Fold),
        StatementKind::Unfold(_) => (Rule::Unfold, AttemptKind::Unfold),
        StatementKind::Havoc { variables, .. } if variables.is_empty() => {
            (Rule::Havoc, AttemptKind::Havoc)
        }
        StatementKind::Havoc { .. } => (Rule::Havoc, AttemptKind::HavocAll),
        _ => (Rule::Bookkeeping, AttemptKind::Refute),
    };
    (rule, kind.at(statement.span))
}
