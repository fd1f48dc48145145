//! What verifying a function, a predicate or a method consists of.

use std::rc::Rc;

use heaplight_ivl::{
    Assertion, Function, Method, Moment, Part, Predicate, StatementKind, Variable,
};
use heaplight_logic::Op;
use heaplight_semantics::{AttemptKind, Flow, Member, NodeId};
use heaplight_source::Span;

use crate::executor::{Executor, Halt, Run};
use crate::prove::Why;
use crate::record::Role;
use crate::scope::Scope;

impl Executor {
    /// Returns the node that the path goes on with.
    pub fn enter_member(&mut self) -> Run<Option<NodeId>> {
        let program = self.shared.program.clone();
        let heading = self.first_line(self.member.span(&program));
        self.work_on(heading);
        let scope = Scope::new(AttemptKind::Contract.at(heading)).at(heading);
        self.assume_axioms(&scope)?;
        match self.member {
            Member::Function(id) => self
                .verify_function(&Scope { counts_amounts: false, ..scope }, &program[id])
                .map(|()| None),
            Member::Predicate(id) => self.verify_predicate(&scope, &program[id]).map(|()| None),
            Member::Method(id) => self.enter_method(&scope, &program[id]),
        }
    }

    /// Quantified axioms go to the Prover, which holds each back until it could be of use.
    pub fn assume_axioms(&mut self, scope: &Scope) -> Run {
        let (program, terms) = (self.shared.program.clone(), self.terms.clone());
        let defines = self.premises.apply_in_axioms();
        let scope = Scope {
            checks: false,
            defines,
            depth: None,
            may_fork: false,
            counts_amounts: false,
            ..scope.clone()
        };
        for axiom in &program.axioms {
            let scope = scope.at(axiom.body.span);
            let body = self.evaluate(&scope, &axiom.body)?;
            terms
                .conjuncts(body)
                .into_iter()
                .for_each(|conjunct| self.assume(&scope, conjunct, Why::Axiom));
        }
        for fact in std::mem::take(&mut self.state.facts).since(0) {
            match terms[fact.term].op {
                Op::Quantifier { universal: true, .. } if self.is_replaying() => {}
                Op::Quantifier { universal: true, .. } => self.prover.add_axiom(fact.term),
                _ => self.state.facts.push(fact),
            }
        }
        Ok(())
    }

    fn start(&mut self, scope: &Scope, variables: &[&[Variable]]) -> Scope {
        for variable in variables.iter().copied().flatten() {
            let value = self.fresh_for(scope, variable);
            self.state.store.set(&variable.name, value);
        }
        self.record(scope, "start", |this| {
            format!(
                "Verify `{}` for arbitrary arguments, starting from an empty heap.",
                this.member.name(&this.shared.program)
            )
        });
        self.current(scope)
    }

    fn verify_predicate(&mut self, scope: &Scope, predicate: &Predicate) -> Run {
        let Some(body) = &predicate.body else { return Ok(()) };
        let scope = Scope { may_fork: false, ..self.start(scope, &[&predicate.parameters]) };
        self.inhale(
            &scope
                .deeper()
                .attempting(AttemptKind::Predicate(predicate.name.clone()).at(predicate.span)),
            body,
        )?;
        self.record_as(&scope, "end", |_| {
            (Role::End, "The body was checked to read only what it has permission to.".into())
        });
        Ok(())
    }

    fn verify_function(&mut self, scope: &Scope, function: &Function) -> Run {
        let scope = Scope {
            may_fork: false,
            ..self.start(scope, &[&function.parameters, std::slice::from_ref(&function.result)])
        };
        self.findings.has_faulty_contract = true;
        self.assume_preconditions(&scope, &function.preconditions)?;
        if !self.is_defined(&scope, &function.postconditions)? {
            return Ok(());
        }
        self.findings.has_faulty_contract =
            !self.findings.diagnostics.is_empty() || self.findings.undecided.is_some();
        let Some(body) = &function.body else {
            self.end_without_body(&scope);
            return Ok(());
        };
        let inside = self
            .current(&scope)
            .deeper()
            .attempting(AttemptKind::Function(function.name.clone()).at(function.span));
        let value = self.evaluate(&inside, body)?;
        self.state.store.set(&function.result.name, value);
        self.record(&scope.at(body.span), "evaluate", |_| {
            "The body is evaluated with the permissions of the precondition.".into()
        });
        self.check_postconditions(&self.current(&scope), &function.postconditions)
    }

    fn enter_method(&mut self, scope: &Scope, method: &Method) -> Run<Option<NodeId>> {
        let scope = self.start(scope, &[&method.parameters, &method.results]);
        self.assume_preconditions(&scope, &method.preconditions)?;
        let heap = std::mem::take(&mut self.state.heap);
        let is_defined = self.is_defined(&self.current(&scope), &method.postconditions);
        self.state.heap = heap;
        self.findings.has_faulty_contract |= !is_defined?;
        let Some(body) = &method.body else {
            self.end_without_body(&scope);
            return Ok(None);
        };
        if self.flow.is_none() {
            self.flow = Some(Rc::new(Flow::new(body).map_err(|label| self.refuse_jump(label))?));
            for part in body.iter().map(Part::from).flat_map(Part::descendants) {
                if let Part::Statement(statement) = part
                    && let StatementKind::Refute(assertion) = &*statement.kind
                {
                    self.refutations.insert(statement.span, (assertion.span, false));
                }
            }
        }
        Ok(Some(0))
    }

    fn end_without_body(&mut self, scope: &Scope) {
        let sentence = "There is no body, so the contract is taken on trust.";
        self.record_as(scope, "trust", |_| (Role::End, sentence.into()));
    }

    fn refuse_jump(&mut self, label: Span) -> Halt {
        let line = self.shared.sources.position(label.start).line;
        self.leave_undecided(format!(
            "the loop at line {line} can be entered at more than one place, which is not supported"
        ));
        Halt::Stuck
    }

    fn assume_preconditions(&mut self, scope: &Scope, preconditions: &[Assertion]) -> Run {
        self.inhale_clauses(scope, preconditions)?;
        self.state.old = self.state.old.with(Moment::Entry, self.state.heap.clone());
        if let Some(span) = covering(preconditions) {
            self.record(&scope.at(span), "require", |_| {
                "The precondition is assumed. The heap as it is now becomes the old heap.".into()
            });
        }
        Ok(())
    }

    /// Checks, off the path, that the clauses are defined in the current heap with what they add.
    fn is_defined(&mut self, scope: &Scope, clauses: &[Assertion]) -> Run<bool> {
        let (state, questions) = (self.state.clone(), self.recorder.questions.len());
        self.open_facts(scope);
        let result =
            self.inhale_clauses(&Scope { depth: None, may_fork: false, ..scope.clone() }, clauses);
        self.state = state;
        self.recorder.questions.truncate(questions);
        match result {
            Err(Halt::Stuck) => Ok(false),
            other => other.map(|()| true),
        }
    }

    pub(super) fn leave_method(&mut self) -> Run {
        let program = self.shared.program.clone();
        let Member::Method(id) = self.member else { unreachable!("only a method returns") };
        let heading = self.first_line(program[id].span);
        let scope = self.current(&Scope::new(AttemptKind::Postcondition.at(heading)).at(heading));
        self.check_postconditions(
            &scope,
            if self.findings.has_faulty_contract { &[] } else { &program[id].postconditions },
        )
    }

    fn check_postconditions(&mut self, scope: &Scope, postconditions: &[Assertion]) -> Run {
        let span = covering(postconditions);
        self.work_on(span.unwrap_or_default());
        self.exhale_clauses(scope, postconditions, AttemptKind::Postcondition)?;
        let sentence = if span.is_some() {
            "The postcondition is checked, and the path ends."
        } else {
            "The path ends, with nothing left to check."
        };
        self.record_as(&scope.at(span.unwrap_or(scope.origin)), "end", |_| {
            (Role::End, sentence.into())
        });
        Ok(())
    }
}

/// From the first clause that the user wrote to the last.
fn covering(clauses: &[Assertion]) -> Option<Span> {
    clauses.iter().map(|clause| clause.span).filter(|span| span.start < span.end).reduce(Span::to)
}
