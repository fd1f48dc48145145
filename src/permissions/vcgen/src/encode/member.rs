//! What must be shown of each kind of member.

use heaplight_ivl::{Assertion, Function, Method, Predicate};
use heaplight_semantics::{AttemptKind, Member};

use super::assertion::Transfer;
use super::definedness::Definedness;
use super::heap::Heap;
use super::scope::Scope;
use super::{Encoded, Encoder};
use crate::passive::Rule;

impl Encoder<'_> {
    pub(super) fn member(&mut self, member: Member) -> Encoded {
        let program = self.program;
        let scope = Scope::new(AttemptKind::Contract.at(member.span(program)));
        match member {
            Member::Function(id) => {
                self.function(&program[id], Scope { only_reading: true, ..scope })
            }
            Member::Predicate(id) => self.predicate(&program[id], scope),
            Member::Method(id) => self.method(&program[id], scope),
        }
    }

    /// Inhales clauses, each as a step of its own.
    pub(super) fn inhale_clauses(
        &mut self,
        clauses: &[Assertion],
        rule: Rule,
        definedness: Definedness,
        scope: &Scope,
    ) -> Encoded<Heap> {
        let mut scope = Scope { definedness, ..scope.clone() };
        for clause in clauses {
            self.begin(rule.clone(), clause.span);
            scope.attempt = AttemptKind::Contract.at(clause.span);
            scope.heap = self.inhale(clause, &scope)?;
        }
        Ok(scope.heap)
    }

    pub(super) fn exhale_clauses(
        &mut self,
        clauses: &[Assertion],
        rule: Rule,
        attempt: AttemptKind,
        scope: &Scope,
    ) -> Encoded<Heap> {
        let mut scope = scope.clone();
        let mut transfer = Transfer::exhale(self.terms, &scope);
        for clause in clauses {
            self.begin(rule.clone(), clause.span);
            scope.attempt = attempt.clone().at(clause.span);
            self.transfer(clause, &scope, &mut transfer)?;
        }
        Ok(transfer.heap)
    }

    /// Checks on a side branch that the clauses are well defined in this scope.
    fn check_well_formed(&mut self, clauses: &[Assertion], scope: &Scope) -> Encoded {
        self.aside(|this| {
            this.inhale_clauses(clauses, Rule::WellFormed, Definedness::Checked, scope).map(drop)
        })
    }

    fn predicate(&mut self, predicate: &Predicate, mut scope: Scope) -> Encoded {
        self.havoc(&predicate.parameters, &mut scope);
        scope.attempt = AttemptKind::Predicate(predicate.name.clone()).at(predicate.span);
        if let Some(body) = &predicate.body {
            self.begin(Rule::WellFormed, body.span);
            self.inhale(body, &scope)?;
        }
        self.arrive_at(0);
        Ok(())
    }

    fn function(&mut self, function: &Function, mut scope: Scope) -> Encoded {
        self.havoc(&function.parameters, &mut scope);
        scope.heap = self.inhale_clauses(
            &function.preconditions,
            Rule::Precondition,
            Definedness::Checked,
            &scope,
        )?;
        self.arrive_at(0);
        let mut unknown = scope.clone();
        self.havoc(std::slice::from_ref(&function.result), &mut unknown);
        self.check_well_formed(&function.postconditions, &unknown)?;
        self.passive.contract_checks = self.passive.obligations.len();
        let Some(body) = &function.body else { return Ok(()) };
        self.begin(Rule::Body, body.span);
        scope.attempt = AttemptKind::Function(function.name.clone()).at(function.span);
        let value = self.value(body, &scope)?;
        scope.definedness =
            Definedness::declared_or(Definedness::Checked, &function.postconditions);
        let scope = scope.with(&function.result, self.define(&function.result.name, value));
        self.exhale_clauses(
            &function.postconditions,
            Rule::Postcondition,
            AttemptKind::Postcondition,
            &scope,
        )
        .map(drop)
    }

    fn method(&mut self, method: &Method, mut scope: Scope) -> Encoded {
        self.havoc(&method.parameters, &mut scope);
        self.havoc(&method.results, &mut scope);
        scope.heap = self.inhale_clauses(
            &method.preconditions,
            Rule::Precondition,
            Definedness::Checked,
            &scope,
        )?;
        self.arrive_at(0);
        scope.entry = scope.heap.clone();
        self.check_well_formed(&method.postconditions, &scope.in_heap(Heap::default()))?;
        method.body.as_ref().map_or(Ok(()), |body| self.body(method, body, scope))
    }
}
