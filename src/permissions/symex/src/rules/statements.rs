//! Runs the statements that have no control flow.

use heaplight_ivl::*;
use heaplight_logic::Term;
use heaplight_semantics::{AttemptKind, Reason};
use heaplight_source::Span;

use crate::executor::{Executor, Halt, Run};
use crate::heap::{Amount, Chunk, Claim, Unspoken, is_positive};
use crate::prove::Why;
use crate::scope::Scope;

impl Executor {
    /// The scope, with the variables and labels as they are now.
    pub(super) fn current(&self, scope: &Scope) -> Scope {
        Scope { store: self.state.store.clone(), old: self.state.old.clone(), ..scope.clone() }
    }

    pub(super) fn run_statement(&mut self, outer: &Scope, statement: &Statement) -> Run {
        use StatementKind::*;
        let shown = self.current(outer).at(statement.span);
        let attempting = |kind: AttemptKind| shown.deeper().attempting(kind.at(statement.span));
        let of_assertion = |kind: AttemptKind, assertion: &Assertion| {
            shown.deeper().attempting(kind.at(assertion.span))
        };
        let kind = match &*statement.kind {
            Declare(variable) => self.declare(&shown, variable).map(|()| "declare"),
            Assign(variable, value) => self
                .assign(&attempting(AttemptKind::Assignment), variable, value)
                .map(|()| "assign"),
            Write(location, value) => {
                self.write(&attempting(AttemptKind::Assignment), location, value).map(|()| "write")
            }
            New(variable, fields) => self.allocate(&shown, variable, fields).map(|()| "new"),
            Call { method, arguments, targets } => self
                .call(&attempting(AttemptKind::Call), *method, arguments, targets)
                .map(|()| "call"),
            Inhale(assertion) => self
                .inhale(&of_assertion(AttemptKind::Inhale, assertion), assertion)
                .map(|()| "inhale"),
            Exhale(assertion) => self
                .exhale(&of_assertion(AttemptKind::Exhale, assertion), assertion)
                .map(|()| "exhale"),
            Assert(assertion) => self
                .assert(&of_assertion(AttemptKind::Assert, assertion), assertion)
                .map(|()| "assert"),
            Refute(assertion) => {
                self.refute(&attempting(AttemptKind::Refute), assertion).map(|()| "refute")
            }
            Fold(access) => self.fold(&attempting(AttemptKind::Fold), access).map(|()| "fold"),
            Unfold(access) => {
                self.unfold(&attempting(AttemptKind::Unfold), access).map(|()| "unfold")
            }
            Package(wand, script) => {
                self.package(&attempting(AttemptKind::Package), wand, script).map(|()| "package")
            }
            Apply(wand) => {
                self.apply_wand(&attempting(AttemptKind::Apply), wand, true).map(|()| "apply")
            }
            Havoc { variables, condition, location } => {
                let scope = attempting(if variables.is_empty() {
                    AttemptKind::Havoc
                } else {
                    AttemptKind::HavocAll
                });
                self.havoc(&scope, variables, condition.as_ref(), location).map(|()| "havoc")
            }
            Label { name, .. } => {
                self.state.old =
                    self.state.old.with(Moment::Label(name.clone()), self.state.heap.clone());
                Ok("label")
            }
            Goto(_) => Ok("goto"),
            If { .. } | While { .. } | Block(_) | Lowered(_) => {
                unreachable!("the flow graph takes these apart")
            }
        }?;
        self.record(&shown, kind, |this| this.narrate(statement));
        Ok(())
    }

    fn declare(&mut self, scope: &Scope, variable: &Variable) -> Run {
        let value = self.fresh_for(scope, variable);
        self.set_variable(scope, variable, value);
        Ok(())
    }

    fn assign(&mut self, scope: &Scope, variable: &Variable, value: &Expression) -> Run {
        let value = self.evaluate(scope, value)?;
        self.mention(scope, value);
        self.set_variable(scope, variable, value);
        Ok(())
    }

    fn set_variable(&mut self, scope: &Scope, variable: &Variable, value: Term) {
        let before = self
            .state
            .store
            .get(&variable.name)
            .filter(|&before| self.terms[before].sort == self.terms[value].sort);
        let value = before.map_or(value, |before| self.terms.ite(scope.condition, value, before));
        let value = self.shorten(scope, value, |_| variable.name.to_string());
        self.state.store.set(&variable.name, value);
    }

    fn write(&mut self, scope: &Scope, location: &Location, value: &Expression) -> Run {
        let claim = Claim::single(
            location.resource,
            self.evaluate_all(scope, &location.arguments)?,
            self.terms.real(1),
        );
        let value = self.evaluate(scope, value)?;
        self.mention(scope, value);
        let value = self.shorten(scope, value, |this| this.hint(claim.resource, &claim.arguments));
        match &self.take(scope, &claim, Term::FALSE, Some(location.span))?.parts[..] {
            [(chunk, _)]
                if !chunk.claim.is_quantified() && self.state.heap.find(chunk).is_none() =>
            {
                let written = Chunk { value, ..chunk.with_amount(claim.amount) };
                match self.knows(
                    Term::TRUE,
                    self.terms.all_equal(&chunk.claim.arguments, &claim.arguments),
                )? {
                    true => self.state.heap.put(written),
                    false => self.state.heap.put(Chunk { claim, ..written }),
                }
                Ok(())
            }
            _ => self.add(scope, claim, value, true),
        }
    }

    fn allocate(&mut self, scope: &Scope, variable: &Variable, fields: &[FieldId]) -> Run {
        let object = self.fresh_for(scope, variable);
        let (store, heap) = (self.state.store.clone(), self.state.heap.clone());
        self.state.unspoken.push_front_mut(Unspoken::Allocation {
            object,
            store,
            heap,
            origin: scope.origin,
        });
        self.assume(
            scope,
            self.terms.not(self.terms.equal(object, self.pure().null())),
            Why::Allocation,
        );
        self.state.store.set(&variable.name, object);
        fields.iter().try_for_each(|&field| {
            let claim = Claim::single(Resource::Field(field), [object].into(), self.terms.real(1));
            let value = self.fresh_value(scope, claim.resource, &claim.arguments);
            self.add(scope, claim, value, true)
        })
    }

    fn call(
        &mut self,
        scope: &Scope,
        id: MethodId,
        arguments: &[Expression],
        targets: &[Variable],
    ) -> Run {
        let program = self.shared.program.clone();
        let (method, arguments) = (&program[id], self.evaluate_all(scope, arguments)?);
        let checks = scope.checks
            && method
                .preconditions
                .iter()
                .chain(&method.postconditions)
                .any(|clause| Part::from(clause).depends_on_use());
        let callee = Scope {
            checks,
            old: Default::default(),
            ..scope.entering(&method.parameters, &arguments)
        };
        let exhaling = self.exhaling(
            &callee.attempting(AttemptKind::CallPrecondition(method.name.clone()).at(scope.origin)),
        );
        method
            .preconditions
            .iter()
            .try_for_each(|precondition| self.exhale(&exhaling, precondition))?;
        if !method.preconditions.is_empty() {
            self.record(scope, "frame", |_| {
                format!(
                    "`{}` has what it requires. What is left is the frame, which it cannot touch.",
                    method.name
                )
            });
        }
        let results: Vec<Term> =
            targets.iter().map(|target| self.fresh_for(scope, target)).collect();
        let callee = Scope {
            old: callee.old.with(Moment::Entry, self.readable(&exhaling)),
            ..callee.binding(&method.results, &results)
        };
        method
            .postconditions
            .iter()
            .try_for_each(|postcondition| self.inhale(&callee, postcondition))?;
        targets
            .iter()
            .zip(results)
            .for_each(|(target, result)| self.set_variable(scope, target, result));
        Ok(())
    }

    /// What the assertion borrows for a wand's footprint stays borrowed.
    fn assert(&mut self, scope: &Scope, assertion: &Assertion) -> Run {
        let exhaling = self.exhaling(scope);
        self.exhale(&exhaling, assertion)?;
        self.state.heap = self.readable(&exhaling);
        Ok(())
    }

    fn refute(&mut self, scope: &Scope, assertion: &Assertion) -> Run {
        let (state, findings, is_on) = (
            self.state.clone(),
            std::mem::take(&mut self.findings),
            std::mem::take(&mut self.recorder.is_on),
        );
        let result = self.exhale(&Scope { may_fork: false, ..scope.clone() }, assertion);
        let trial = std::mem::replace(&mut self.findings, findings);
        (self.state, self.recorder.is_on) = (state, is_on);
        if let Some(entry) = self.refutations.get_mut(&scope.origin) {
            entry.1 |= !trial.diagnostics.is_empty() || trial.undecided.is_some();
        }
        result.or_else(|halt| if matches!(halt, Halt::Stuck) { Ok(()) } else { Err(halt) })
    }

    pub fn report_unrefuted(&mut self) {
        for (&statement, &(assertion, is_refuted)) in &self.refutations {
            if !is_refuted && self.findings.undecided.is_none() {
                self.findings.report(AttemptKind::Refute.at(statement).error(
                    &self.shared.sources,
                    &Reason::NotRefuted,
                    assertion,
                ));
            }
        }
    }

    fn havoc(
        &mut self,
        scope: &Scope,
        variables: &[Variable],
        condition: Option<&Expression>,
        location: &Location,
    ) -> Run {
        let (terms, resource) = (self.terms.clone(), location.resource);
        let amount = Expression::new(ExpressionKind::Number(1.into()), Type::Perm, Span::default());
        let access = Access { location: location.clone(), amount };
        let quantified = QuantifiedAccess {
            variables: variables.to_vec(),
            triggers: Vec::new(),
            conditions: condition.into_iter().cloned().collect(),
            access,
        };
        let (reach, _) = self.evaluate_range(scope, &quantified, Amount::whole(&terms))?;
        let table = self.fresh(
            scope,
            self.resource_name(resource).to_owned().as_str(),
            self.table_sort(resource),
        );
        for chunk in self.state.heap.clone().of(resource) {
            let place = &chunk.claim.arguments;
            let is_hit =
                terms.and(scope.condition, is_positive(&terms, reach.amount_at(&terms, place)));
            let mut value = terms.ite(
                is_hit,
                reach.at(&terms, self.entry(resource, table), place),
                chunk.value,
            );
            if chunk.claim.is_quantified() {
                let name = self.fresh(scope, "havoc", self.table_sort(resource));
                let entry = self.entry(resource, name);
                self.state_fact(
                    scope.origin,
                    chunk.claim.everywhere(&terms, &[entry], terms.equal(entry, value)),
                    Why::Snapshot,
                );
                value = entry;
            }
            self.state.heap.put(Chunk { value, ..Chunk::clone(chunk) });
        }
        Ok(())
    }
}
