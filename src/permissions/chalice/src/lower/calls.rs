//! `call`, `fork` and `join`. A call is a fork whose thread is joined at once.

use std::rc::Rc;

use heaplight_ivl::{At, Expression, MethodId, Name, StatementKind, Type, written_name};

use super::emit::Group;
use super::locks::{Level, Lock, Start, ThreadView, changed_lock};
use super::scope::{Fraction, Past, Scope};
use super::{Lowering, lower_type, variable};
use crate::events::{self, Attempt, LockChange, Reason, Step};
use crate::typed::{Call, JOINABLE, Local, Moment, Routine, Term, TermKind, mentions};

/// A fork that has surely happened, and whose token is still in its variable.
#[derive(Clone)]
pub struct KnownFork {
    pub token: Name,
    pub depth: usize,
    scope: Scope,
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, at: At, call: &Call, targets: &[Local]) {
        let method = &self.program.methods[call.method.0];
        self.group(
            at,
            Group::showing(Step::Call(method.name.clone())).failing(Attempt::Call),
            |this| {
                let arguments = this.arguments(at, &call.arguments);
                this.require_object(at, &call.arguments[0], &arguments[0]);
                let mut scope = this.hand_over(at, call.method, &arguments, None);
                if this.effects[call.method.0].waits {
                    this.require_no_idle_credit(at, None);
                }
                let stays = method.contract.lock_changes.is_empty() && !tells_of_releases(method);
                scope.old_thread =
                    if stays { this.view(at) } else { Rc::new(this.frozen_view(at)) };
                let results = this.results(at, &method.results);
                this.come_back(at, method, &scope.binding(&method.results, &results));
                this.assign_all(at, targets, &results);
            },
        );
    }

    /// Gives the precondition away, and gives the scope for the postcondition. A new thread comes
    /// with its own view.
    fn hand_over(
        &mut self,
        at: At,
        id: MethodId,
        arguments: &[Expression],
        thread: Option<Rc<ThreadView>>,
    ) -> Scope {
        let method = &self.program.methods[id.0];
        let (pre, post) = (&*method.contract.preconditions, &*method.contract.postconditions);
        let fraction = self.choose_fraction(at, &[pre, post]).unwrap_or(Fraction::Shared);
        let present = thread.clone().unwrap_or_else(|| self.view(at));
        let mut scope = Scope::of(&method.parameters, arguments, fraction).with_thread(present);
        self.prepare(at, pre, &scope);
        self.bound_fraction(at, pre, &scope);
        let has_debt = self.hands_over_debt(at, pre, &scope);
        self.require(at, has_debt, Reason::NoDebtHandedOver);
        let places_thread = thread.is_some() && self.effects[id.0].waits;
        let looks_back = |terms| mentions(terms, |kind| matches!(kind, TermKind::Old));
        if self.features.eval
            || places_thread
            || looks_back(post)
            || looks_back(&method.contract.lock_changes)
        {
            scope.past = Past::Heap(self.label(at));
        }
        let name = method.name.clone();
        let group = match thread {
            Some(_) => {
                Group::showing(Step::PreconditionToThread).failing(Attempt::ForkPrecondition(name))
            }
            None => Group::showing(Step::PreconditionToCallee(name.clone()))
                .failing(Attempt::CallPrecondition(name)),
        };
        scope.thread = thread.unwrap_or_else(|| self.view(at));
        scope.joiner = self.implies_order(id).then(|| scope.thread.clone());
        self.give(at, pre, &scope, group);
        scope
    }

    fn come_back(&mut self, at: At, method: &Routine, scope: &Scope) {
        let (post, changes) = (&*method.contract.postconditions, &method.contract.lock_changes);
        let locks: Vec<Lock> =
            changes.iter().map(|term| self.changed_by_callee(at, method, term, scope)).collect();
        if tells_of_releases(method) {
            self.forget_releases(at);
        }
        let scope = scope.with_thread(self.view(at));
        self.take(at, post, &scope, Step::PostconditionFromCallee(method.name.clone()));
        for (position, (term, lock)) in changes.iter().zip(&locks).enumerate() {
            let (object, listed) = (at.variable(&lock.object), self.expression(term, &scope));
            self.assume(at, at.equal(&object, &listed));
            // An entry that a later one overrides has lost its level.
            let later = locks[position + 1..].iter();
            let last = at.all(later.map(|it| at.not(at.equal(&object, &at.variable(&it.object)))));
            self.assume(at, at.implies(last, self.lock_facts(at, lock)));
        }
    }

    /// An object that is found through the heap is known only after the postcondition.
    fn changed_by_callee(&mut self, at: At, method: &Routine, term: &Term, scope: &Scope) -> Lock {
        let object = match term.kind {
            TermKind::Local(_) => self.expression(term, scope),
            _ => at.variable(&self.arbitrary(at, "$object", Type::Ref)),
        };
        let mode = at.variable(&self.arbitrary(at, "$mode", Type::Int));
        let level = self.unknown(at, "level", Type::Perm);
        self.change_lock(
            at,
            [object, mode, level],
            changed_lock(at, term, LockChange::ByCallee(method.name.clone())),
        )
    }

    pub(super) fn fork(&mut self, at: At, call: &Call, target: Option<&Local>) {
        let method = &self.program.methods[call.method.0];
        self.check_forked_external(at, method);
        let token = target.map(|token| written_name(&token.name).into());
        self.event(at, Step::Fork { method: method.name.clone(), token }, Attempt::Fork, |this| {
            let mut arguments = this.arguments(at, &call.arguments);
            this.require_object(at, &call.arguments[0], &arguments[0]);
            if target.is_some() {
                arguments = arguments.into_iter().map(|argument| this.copy(at, argument)).collect();
            }
            // The new thread holds nothing, but starts at this one's `waitlevel`.
            let thread =
                ThreadView { modes: Vec::new(), start: Start::NoLocks, ..this.frozen_view(at) };
            let scope = this.hand_over(at, call.method, &arguments, Some(Rc::new(thread)));
            if let Some(target) = target {
                this.make_token(at, target, call.method, &arguments, &scope);
                let (token, depth) = (target.name.clone(), this.member.depth);
                this.member.forks.push(KnownFork { token, depth, scope });
            }
            target.map_or(at.null(), |token| at.variable(&variable(token)))
        });
    }

    fn make_token(
        &mut self,
        at: At,
        target: &Local,
        id: MethodId,
        arguments: &[Expression],
        scope: &Scope,
    ) {
        let (method, token) = (&self.program.methods[id.0], at.variable(&variable(target)));
        self.forget_names(&target.name);
        self.emit(at.hidden(), StatementKind::New(variable(target), vec![JOINABLE]));
        self.emit(at.hidden(), StatementKind::Write(at.field(JOINABLE, &token), at.boolean(true)));
        let mut facts = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            facts.push(at.equal(&self.fork_argument(at, &token, id, position), argument));
        }
        if let Fraction::Chosen(chosen) = &scope.fraction {
            facts.push(at.equal(&self.thread_fraction(at, &token), chosen));
        }
        self.assume(at, at.all(facts));
        self.place_thread(at, &token, id, scope);
        let (state, contract) = (self.fork_state(at, &token), &method.contract);
        self.save(
            at,
            &state,
            &contract.preconditions,
            &contract.postconditions,
            &method.results,
            scope,
        );
    }

    pub(super) fn join(&mut self, at: At, term: &Term, id: MethodId, targets: &[Local]) {
        let method = &self.program.methods[id.0];
        self.event(
            at,
            Step::Join { method: method.name.clone(), token: term.span },
            Attempt::Join,
            |this| {
                let token = this.arguments(at, std::slice::from_ref(term)).remove(0);
                let joinable = at.field(JOINABLE, &token);
                let quiet = at.hidden();
                let owned = quiet.access(joinable.clone(), at.rational(1));
                let can_join =
                    quiet.separate(vec![owned, quiet.read(joinable.clone(), Type::Bool).into()]);
                this.emit(
                    quiet,
                    StatementKind::Assert(this.explained(
                        quiet,
                        Reason::NotJoinable(term.span),
                        can_join,
                    )),
                );
                this.require_joinable_here(at, term, &token);
                this.emit(at.hidden(), StatementKind::Write(joinable, at.boolean(false)));
                let results = this.results(at, &method.results);
                let mut scope = this.fork_scope(at, &token, id).binding(&method.results, &results);
                (scope.old_thread, scope.thread) = (this.other_thread(at), this.other_thread(at));
                scope.joiner = None;

                this.take(
                    at,
                    &method.contract.postconditions,
                    &scope,
                    Step::PostconditionFromThread,
                );
                this.assign_all(at, targets, &results);
                token
            },
        );
    }

    fn fork_scope(&mut self, at: At, token: &Expression, id: MethodId) -> Scope {
        let name = token.as_variable().map(|variable| &variable.name);
        if let Some(known) = self.member.forks.iter().rfind(|fork| Some(&fork.token) == name) {
            return known.scope.clone();
        }
        let method = &self.program.methods[id.0];
        let positions = 0..method.parameters.len();
        let arguments: Vec<_> =
            positions.map(|position| self.fork_argument(at, token, id, position)).collect();
        let fraction = self.thread_fraction(at, token);
        let facts = [at.is_nonzero(&arguments[0]), self.is_small_fraction(at, &fraction)];
        self.assume(at, at.all(facts));
        let scope = Scope::of(&method.parameters, &arguments, Fraction::Chosen(fraction));
        scope.with_past(Past::Saved(self.fork_state(at, token)))
    }

    /// A thread of which nothing is known.
    fn other_thread(&mut self, at: At) -> Rc<ThreadView> {
        if !self.features.levels {
            return Rc::default();
        }
        let thread = at.variable(&self.arbitrary(at, "$thread", Type::Int));
        let level = self.symbol(at, "waitlevelOf", vec![thread.clone()], Type::Perm);
        Rc::new(ThreadView {
            levels: vec![Level::new(level, events::Level::OtherThread)],
            start: Start::Other(thread.clone()),
            epoch: Some(thread),
            ..ThreadView::default()
        })
    }

    pub(super) fn arguments(&mut self, at: At, terms: &[Term]) -> Vec<Expression> {
        let scope = self.scope(at);
        self.expressions(terms, &scope).into_iter().map(|value| self.evaluate(at, value)).collect()
    }

    pub(super) fn results(&mut self, at: At, results: &[Local]) -> Vec<Expression> {
        results.iter().map(|it| self.unknown(at, &it.name, lower_type(&it.ty))).collect()
    }

    pub(super) fn assign_all(&mut self, at: At, targets: &[Local], values: &[Expression]) {
        for (target, value) in targets.iter().zip(values) {
            self.forget_names(&target.name);
            self.assign(at, &variable(target), value.clone());
        }
    }

    pub(super) fn require_object(&mut self, at: At, term: &Term, value: &Expression) {
        if !term.is_this() {
            self.require(at, at.is_nonzero(value), Reason::Null(term.span));
        }
    }
}

fn tells_of_releases(method: &Routine) -> bool {
    let is_release = |kind: &TermKind| matches!(kind, TermKind::Eval(Moment::Release));
    mentions(&method.contract.postconditions, is_release)
}
