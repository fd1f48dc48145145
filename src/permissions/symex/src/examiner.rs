//! Experiments on a recorded state, for explanations. None of them changes the run.

use std::rc::Rc;

use heaplight_ivl::{
    Access, Assertion, Expression, ExpressionKind, Location, Resource, Type, Variable,
};
use heaplight_logic::{Term, Terms};
use heaplight_semantics::{AttemptKind, Findings, Member};
use heaplight_solver::{Answer, Configuration, Prover};
use heaplight_source::Span;

use crate::accelerators::unrolling::unroll_further;
use crate::halt::{Run, unless_stuck};
use crate::options::Shared;
use crate::path::decider::questions::{Decider, Purpose};
use crate::path::heap::chunk::{Amounts, Claim};
use crate::path::recorder::{Record, Recorder};
use crate::path::running::{Path, Subject};
use crate::path::scope::Scope;
use crate::path::state::Checkpoint;
use crate::path::store::Store;
use crate::rules::consume::exhale;
use crate::rules::members::assume_axioms;
use crate::rules::predicates::{fold, unfold};

/// A path of its own, which shares a member's terms.
pub struct Examiner {
    pub path: Path,
}

/// What asserting something would come to.
pub enum Trial {
    Holds,
    /// The record is that of the first failure.
    Fails(Record),
    Undecided,
}

impl Examiner {
    /// `shared` is the original's own, or has a program that extends it.
    pub fn new(original: &Path, shared: Rc<Shared>, state: &Checkpoint) -> Run<Examiner> {
        let terms = Rc::new(original.decider.terms.extended(shared.program.clone()));
        let prover =
            Prover::new(shared.solver.clone(), Terms::clone(&terms), Configuration::PATTERNS);
        let decider = Decider::new(terms, shared.settings, prover);
        let subject = Subject {
            shared,
            member: original.subject.member,
            premises: original.subject.premises.clone(),
        };
        let mut examiner = Examiner {
            path: Path::new(subject, decider, Recorder::new(true, 0, 0), unroll_further),
        };
        let scope = examiner.scope(Term::TRUE);
        assume_axioms(&mut examiner.path, &scope)?;
        examiner.go_to(state);
        Ok(examiner)
    }

    pub fn go_to(&mut self, state: &Checkpoint) {
        self.path.restore(state.clone());
        self.path.findings = Findings::default();
    }

    fn scope(&self, guard: Term) -> Scope {
        let mut scope = Scope::new(AttemptKind::Assert.at(Span::default())).aside();
        if matches!(self.path.subject.member, Member::Function(_)) {
            scope.amounts = Amounts::Ignored;
        }
        self.path.current(&scope).assuming(&self.path.decider.terms, guard)
    }

    /// Adds all that the heap implies to the path conditions.
    pub fn separate(&mut self) -> Run {
        self.path.separate(&self.scope(Term::TRUE), None).map(drop)
    }

    /// Whether the goal can be shown with little effort.
    pub fn probe(&mut self, goal: Term) -> Run<bool> {
        self.path.decider.probe(Term::TRUE, goal, Purpose::AssertionHolds)
    }

    pub fn proves(&mut self, guard: Term, goal: Term) -> Run<bool> {
        Ok(self.path.prove(&self.scope(guard), goal, Purpose::AssertionHolds)? == Answer::Proved)
    }

    /// Whether the path conditions and the heap contradict each other.
    pub fn is_impossible(&mut self) -> Run<bool> {
        let before = self.path.checkpoint();
        self.separate()?;
        let is_impossible = self.probe(Term::FALSE)?;
        self.path.restore(before);
        Ok(is_impossible)
    }

    pub fn try_exhale(&mut self, store: Store, assertion: &Assertion) -> Run<Trial> {
        let mut scope = self.scope(Term::TRUE);
        scope.environment.store = store;
        let ended = unless_stuck(exhale(&mut self.path, &scope, assertion))?;
        let mut steps = std::mem::take(&mut self.path.recorder.steps).into_iter();
        Ok(match steps.find(|step| step.content.event.failure().is_some()) {
            _ if self.path.findings.undecided.is_some() => Trial::Undecided,
            Some(step) => Trial::Fails(step.content),
            None if ended.is_some() => Trial::Holds,
            None => Trial::Undecided,
        })
    }

    /// Whether the predicate instance can be folded under the guard. The state after that remains.
    pub fn try_fold(&mut self, guard: Term, instance: &Claim) -> Run<bool> {
        self.try_on(guard, instance, fold)
    }

    pub fn try_unfold(&mut self, guard: Term, instance: &Claim) -> Run<bool> {
        self.try_on(guard, instance, unfold)
    }

    fn try_on(
        &mut self,
        guard: Term,
        instance: &Claim,
        rule: fn(&mut Path, &Scope, &Access) -> Run,
    ) -> Run<bool> {
        let terms = self.path.terms();
        let Resource::Predicate(id) = instance.resource else { return Ok(false) };
        let predicate = &terms.program[id];
        if predicate.body.is_none() || instance.is_quantified() {
            return Ok(false);
        }
        let amount = Variable { name: "$amount".into(), ty: Type::Perm };
        let read = |it: &Variable| {
            Expression::new(ExpressionKind::Variable(it.clone()), it.ty.clone(), Span::default())
        };
        let arguments = predicate.parameters.iter().map(read).collect();
        let location = Location { resource: instance.resource, arguments, span: Span::default() };
        let mut scope = self.scope(guard).binding(&predicate.parameters, &instance.arguments);
        scope.environment.store.set(&amount.name, instance.amount);
        let ended = unless_stuck(rule(
            &mut self.path,
            &scope,
            &Access { location, amount: read(&amount) },
        ))?;
        Ok(ended.is_some() && self.path.findings.diagnostics.is_empty())
    }
}
