//! Function applications.
//!
//! A function's value is a term over its arguments and the slots of its precondition, so it stays
//! the same while those values do. No axiom defines it: each application is equated with the body,
//! evaluated in just the chunks that the precondition names. A recursive application inside that
//! body lies dormant until one of its predicate instances is folded or unfolded.

use std::rc::Rc;

use heaplight_ivl::{Expression, FunctionId, Part, PredicateId, Resource};
use heaplight_logic::{Notation, Term};
use heaplight_semantics::AttemptKind;
use heaplight_source::Span;

use super::assertions::Walk;
use crate::executor::{Executor, Run};
use crate::heap::Heap;
use crate::prove::Why;
use crate::scope::Scope;
use crate::state::Topic;

/// Bodies are followed no deeper than this, which bounds the stack.
const DEEPEST: usize = 150;
/// Nor are more than this many followed from one application: calls can fan out exponentially.
const MOST_EXPANSIONS: u32 = 2000;
/// How many opened snapshots a dormant application is compared with when a goal has failed.
const MOST_COMPARED: usize = 12;

/// An application, with all that it takes to say what it means.
#[derive(Clone)]
pub(crate) struct Dormant {
    function: FunctionId,
    value: Term,
    footprint: Heap,
    /// Has the arguments in its store.
    scope: Scope,
}

impl Executor {
    pub(super) fn apply_function(
        &mut self,
        scope: &Scope,
        id: FunctionId,
        arguments: &[Expression],
        reveal: bool,
        span: Span,
    ) -> Run<Term> {
        self.spend()?;
        let program = self.shared.program.clone();
        let function = &program[id];
        let arguments = self.evaluate_all(scope, arguments)?;
        let attempt = Rc::new(AttemptKind::ApplicationPrecondition(function.name.clone()).at(span));
        let callee = Scope {
            attempt,
            counts_amounts: false,
            reason: None,
            ..scope.entering(&function.parameters, &arguments)
        };
        let mut walk = Walk::inspecting(&self.terms, scope.checks);
        self.in_heap(&callee, self.readable(scope), |this, callee| {
            function.preconditions.iter().try_for_each(|precondition| {
                let checks = callee.checks && Part::from(precondition).depends_on_use();
                this.walk(
                    &Scope { checks, is_exhaled: true, ..callee.clone() },
                    precondition,
                    &mut walk,
                )
            })
        })?;
        let name = format!("{}#function{}", function.name, id.0);
        let result = self.pure().sort(&function.result.ty);
        let value = self.terms.call(
            &name,
            Notation::Framed(arguments.len()),
            &[&arguments, &walk.slots[..]].concat(),
            result,
        );
        if scope.defines {
            let is_ground = !self.has_variables(value) && !self.has_variables(scope.guard);
            let binders = if is_ground { Rc::default() } else { scope.binders.clone() };
            let scope = Scope { checks: false, is_exhaled: false, binders, origin: span, ..callee };
            self.define(Dormant { function: id, value, footprint: walk.footprint, scope }, reveal)?;
        }
        Ok(value)
    }

    fn define(&mut self, application: Dormant, reveal: bool) -> Run {
        let program = self.shared.program.clone();
        let (function, premises) = (&program[application.function], self.premises.clone());
        let postconditions = premises.postconditions(application.function);
        let (scope, cycle) = (&application.scope, self.shared.calls.cycle(application.function));
        let level = scope.expanding.iter().filter(|&&other| other == cycle).count();
        if level > 1 {
            return Ok(());
        }
        self.expansions = if scope.expanding.is_empty() { 0 } else { self.expansions + 1 };
        if scope.expanding.len() > DEEPEST || self.expansions > MOST_EXPANSIONS {
            self.terms.mark_inexact();
            return Ok(());
        }
        if !postconditions.is_empty()
            && self.is_news(Topic::Postconditions, application.value, scope.guard)
        {
            self.inside(&application, |this, scope| {
                let scope =
                    scope.binding(std::slice::from_ref(&function.result), &[application.value]);
                postconditions
                    .iter()
                    .try_for_each(|postcondition| this.inhale(&scope, postcondition))
            })?;
        }
        match premises.definition(application.function) {
            Some(_) if function.opaque && !reveal => Ok(()),
            Some(_) if level == 0 => self.equate_with_body(&application),
            Some(_) => self.let_sleep(application),
            None => Ok(()),
        }
    }

    fn inside<T>(
        &mut self,
        application: &Dormant,
        rule: impl FnOnce(&mut Executor, &Scope) -> Run<T>,
    ) -> Run<T> {
        let expanding =
            application.scope.expanding.push_front(self.shared.calls.cycle(application.function));
        self.in_heap(
            &Scope { expanding, ..application.scope.clone() },
            application.footprint.clone(),
            rule,
        )
    }

    fn equate_with_body(&mut self, application: &Dormant) -> Run {
        let (program, scope) = (self.shared.program.clone(), &application.scope);
        let function = &program[application.function];
        if let Some(body) = self.premises.clone().definition(application.function)
            && self.is_news(Topic::Body, application.value, scope.guard)
        {
            let meaning = self.inside(application, |this, scope| this.evaluate(scope, body))?;
            self.assume(scope, self.terms.equal(application.value, meaning), Why::Definition);
            self.record(&scope.at(scope.origin), "define", |this| {
                format!(
                    "The body of `{}` says what `{}` is here.",
                    function.name,
                    this.quote(scope.origin)
                )
            });
        }
        Ok(())
    }

    fn let_sleep(&mut self, application: Dormant) -> Run {
        let application = Rc::new(application);
        let is_bound =
            self.has_variables(application.value) || self.has_variables(application.scope.guard);
        for (_, snapshot) in instances(&application.footprint) {
            if [&self.state.memory, &self.state.bound_memory]
                .iter()
                .any(|memory| memory.opened.contains_key(&snapshot))
            {
                return self.wake(&application, snapshot, Term::TRUE);
            }
            let dormant = &mut self.state.memory_for(is_bound).dormant;
            dormant.insert_mut(
                snapshot,
                dormant.get(&snapshot).cloned().unwrap_or_default().push_front(application.clone()),
            );
        }
        Ok(())
    }

    /// One snapshot wakes no application that its own opening has brought about, so this ends.
    fn wake(&mut self, application: &Dormant, snapshot: Term, condition: Term) -> Run {
        let earlier = &application.scope.woken_by;
        if earlier.len() > DEEPEST || earlier.iter().any(|&other| other == snapshot) {
            return Ok(());
        }
        let (expanding, woken_by) = (rpds::List::new(), earlier.push_front(snapshot));
        let scope = Scope {
            expanding,
            woken_by,
            depth: None,
            ..application.scope.assuming(&self.terms, condition)
        };
        self.equate_with_body(&Dormant { scope, ..application.clone() })
    }

    /// Notes that the program itself has folded or unfolded an instance with this snapshot.
    pub(super) fn note_opened(
        &mut self,
        scope: &Scope,
        predicate: PredicateId,
        snapshot: Term,
    ) -> Run {
        if !scope.expanding.is_empty() || !scope.defines {
            return Ok(());
        }
        let is_bound = self.has_variables(snapshot);
        self.state.memory_for(is_bound).opened.insert_mut(snapshot, predicate);
        for is_bound in [false, true] {
            let dormant = &mut self.state.memory_for(is_bound).dormant;
            let sleepers = dormant.get(&snapshot).cloned().unwrap_or_default();
            dormant.remove_mut(&snapshot);
            sleepers
                .iter()
                .try_for_each(|application| self.wake(application, snapshot, Term::TRUE))?;
        }
        Ok(())
    }

    /// Wakes each dormant application for the case that its snapshot equals an opened one, although
    /// it is written differently. Returns whether that added a fact.
    pub fn wake_dormant(&mut self) -> Run<bool> {
        let (terms, before) = (self.terms.clone(), self.state.facts.len());
        let memories = [self.state.memory.clone(), self.state.bound_memory.clone()];
        for (&snapshot, sleepers) in memories.iter().flat_map(|memory| &memory.dormant) {
            for application in sleepers {
                let is_alike =
                    |predicate| instances(&application.footprint).contains(&(predicate, snapshot));
                let opened = memories
                    .iter()
                    .flat_map(|memory| &memory.opened)
                    .rev()
                    .filter(|&(_, &predicate)| is_alike(predicate));
                let is_opened = terms.any(
                    opened.take(MOST_COMPARED).map(|(&other, _)| terms.equal(snapshot, other)),
                );
                if is_opened != Term::FALSE {
                    self.wake(application, snapshot, is_opened)?;
                }
            }
        }
        Ok(self.state.facts.len() > before)
    }
}

fn instances(footprint: &Heap) -> Vec<(PredicateId, Term)> {
    let instance = |chunk: &Rc<crate::heap::Chunk>| match chunk.claim.resource {
        Resource::Predicate(id) if !chunk.claim.is_quantified() => Some((id, chunk.value)),
        _ => None,
    };
    footprint.chunks().filter_map(instance).collect()
}
