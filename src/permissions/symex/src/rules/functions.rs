//! Function applications (the talk, "Functions are not axiomatised").
//!
//! A function's value is a term over its arguments and the slots of its precondition, so it stays
//! the same while those values do. No axiom defines it: each application is equated with the body,
//! evaluated in just the chunks that the precondition names. A recursive application inside that
//! body waits until one of its predicate instances is folded or unfolded.

use std::rc::Rc;

use heaplight_ivl::{Expression, FunctionId, PredicateId, Resource};
use heaplight_logic::{Notation, Term};
use heaplight_semantics::AttemptKind;
use heaplight_source::Span;
use rpds::List;

use super::consume::{Consumption, consume};
use super::evaluator::Evaluator;
use super::produce::inhale;
use crate::budgets::BUDGETS;
use crate::halt::Run;
use crate::path::decider::knowledge::{Topic, Why};
use crate::path::events::Event;
use crate::path::heap::chunk::{Amounts, Heap};
use crate::path::running::Path;
use crate::path::scope::Scope;
use crate::path::state::{Application, State, Unrolling};

/// ```text
/// consume(pre_f[x := eval(e)]) has the slots s, and leaves h as it was
/// ────────────────────────────────────────────────────────────────────
/// eval(f(e)) = f(eval(e), s)      π := π ∧ post_f ∧ f(eval(e), s) = eval(body_f)
/// ```
/// The new facts are put under the licence that consuming the precondition gives.
pub fn eval_application(
    path: &mut Path,
    scope: &Scope,
    id: FunctionId,
    arguments: &[Expression],
    reveal: bool,
    span: Span,
) -> Run<Term> {
    path.decider.spend()?;
    let terms = path.terms();
    let function = &terms.program[id];
    let arguments = path.eval_all(scope, arguments)?;
    let mut callee =
        Scope { amounts: Amounts::Ignored, ..scope.entering(&function.parameters, &arguments) };
    callee.report.attempt =
        Rc::new(AttemptKind::ApplicationPrecondition(function.name.clone()).at(span));
    callee.report.reason = None;
    let Consumption { slots, footprint, licence, .. } = consume_precondition(path, &callee, id)?;
    let value = terms.call(
        &format!("{}#function{}", function.name, id.0),
        Notation::Framed(arguments.len()),
        &[&arguments, slots.values()].concat(),
        terms.pure().sort(&function.result.ty),
    );
    if licence.guard() != Term::FALSE {
        let mut scope = callee.inhaling().with_checks(licence.checks_behind_precondition());
        scope.site = scope.site.assuming(&terms, licence.guard());
        scope.site.origin = span;
        if !terms.any_has_variables(&[value, scope.site.guard]) {
            scope.site.binders = Rc::default();
        }
        state_meaning(
            path,
            Application { function: id, value, licence, footprint, scope },
            reveal,
        )?;
    }
    Ok(value)
}

fn consume_precondition(path: &mut Path, callee: &Scope, id: FunctionId) -> Run<Consumption> {
    let terms = path.terms();
    let preconditions = &terms.program[id].preconditions;
    let mut pass = Consumption::new(&terms, callee.checks.of_precondition(), Amounts::Ignored);
    path.in_heap(callee, path.readable(callee), |path, scope| {
        let mut scope = scope.with_checks(scope.checks.inside(preconditions));
        scope.environment.is_exhaled = true;
        preconditions.iter().try_for_each(|clause| consume(path, &scope, clause, &mut pass))
    })?;
    Ok(pass)
}

/// An application inside the meaning of its own cycle has its postconditions, and its body later.
fn state_meaning(path: &mut Path, application: Application, reveal: bool) -> Run {
    let subject = path.subject.clone();
    let id = application.function;
    let nesting = &application.scope.nesting.functions;
    let level = nesting.iter().filter(|&&cycle| cycle == subject.shared.calls.cycle(id)).count();
    if level > 1 {
        return Ok(());
    }
    path.bodies_entered = if nesting.is_empty() { 0 } else { path.bodies_entered + 1 };
    if nesting.len() > BUDGETS.nested_bodies || path.bodies_entered > BUDGETS.bodies {
        path.decider.terms.mark_inexact();
        return Ok(());
    }
    assume_postconditions(path, &application)?;
    if subject.premises.definition(id).is_none() || (subject.shared.program[id].opaque && !reveal) {
        Ok(())
    } else if level == 0 {
        equate_with_body(path, &application)
    } else {
        wait_for_opening(path, application)
    }
}

fn assume_postconditions(path: &mut Path, application: &Application) -> Run {
    let subject = path.subject.clone();
    let Application { function, value, licence, ref scope, .. } = *application;
    let postconditions = subject.premises.postconditions(function);
    if postconditions.is_empty()
        || !path.decider.is_news(Topic::Postconditions, value, scope.site.guard)
    {
        return Ok(());
    }
    inside(path, application, |path, scope| {
        let scope =
            scope.binding(std::slice::from_ref(&subject.shared.program[function].result), &[value]);
        postconditions.iter().try_for_each(|clause| inhale(path, licence, &scope, clause))
    })
}

fn equate_with_body(path: &mut Path, application: &Application) -> Run {
    let subject = path.subject.clone();
    let Application { function, value, licence, ref scope, .. } = *application;
    if let Some(body) = subject.premises.definition(function)
        && path.decider.is_news(Topic::Body, value, scope.site.guard)
    {
        let meaning = inside(path, application, |path, scope| path.eval(scope, body))?;
        path.decider.assume(
            licence,
            &scope.site,
            path.decider.terms.equal(value, meaning),
            Why::Definition,
        );
        path.record(&scope.at(scope.site.origin), Event::Define(function));
    }
    Ok(())
}

fn inside<T>(
    path: &mut Path,
    application: &Application,
    rule: impl FnOnce(&mut Path, &Scope) -> Run<T>,
) -> Run<T> {
    let mut scope = application.scope.clone();
    scope.nesting.functions.push_front_mut(path.subject.shared.calls.cycle(application.function));
    path.in_heap(&scope, application.footprint.clone(), rule)
}

fn wait_for_opening(path: &mut Path, application: Application) -> Run {
    let application = Rc::new(application);
    let is_bound =
        path.decider.terms.any_has_variables(&[application.value, application.scope.site.guard]);
    let instances = instances(&application.footprint);
    if instances.is_empty() {
        unrolling(&mut path.state, is_bound).over_values.push_front_mut(application.clone());
    }
    for (_, snapshot) in instances {
        if [&path.state.unrolling, &path.state.bound_unrolling]
            .iter()
            .any(|it| it.opened.contains_key(&snapshot))
        {
            return unroll_opened(path, &application, snapshot, Term::TRUE);
        }
        let waiting = &mut unrolling(&mut path.state, is_bound).waiting;
        let others = waiting.get(&snapshot).cloned().unwrap_or_default();
        waiting.insert_mut(snapshot, others.push_front(application.clone()));
    }
    Ok(())
}

/// Notes that the program itself has folded or unfolded an instance with this snapshot.
pub fn note_opened(path: &mut Path, scope: &Scope, predicate: PredicateId, snapshot: Term) -> Run {
    if !scope.nesting.functions.is_empty() || !scope.checks.interprets_functions() {
        return Ok(());
    }
    let is_bound = path.decider.terms.has_variables(snapshot);
    unrolling(&mut path.state, is_bound).opened.insert_mut(snapshot, predicate);
    for is_bound in [false, true] {
        let waiting = &mut unrolling(&mut path.state, is_bound).waiting;
        let applications = waiting.get(&snapshot).cloned().unwrap_or_default();
        waiting.remove_mut(&snapshot);
        for application in &applications {
            unroll_opened(path, application, snapshot, Term::TRUE)?;
        }
    }
    Ok(())
}

/// Unrolls an application where its snapshot has been opened. One snapshot unrolls no application
/// that its own opening has brought about, so this ends.
pub fn unroll_opened(
    path: &mut Path,
    application: &Application,
    snapshot: Term,
    condition: Term,
) -> Run {
    if application.scope.nesting.snapshots.iter().any(|&other| other == snapshot) {
        return Ok(());
    }
    let mut scope = application.scope.assuming(&path.decider.terms, condition);
    scope.nesting.snapshots.push_front_mut(snapshot);
    unroll(path, Application { scope, ..application.clone() })
}

/// Equates a recursive application with its body, as if the program had written it. Those that this
/// leads to take their turn afterwards, so that a long list does not fill the stack. One with bound
/// variables cannot wait, as its quantifier would have ended.
pub fn unroll(path: &mut Path, mut application: Application) -> Run {
    application.scope.report.depth = None;
    application.scope.nesting.functions = List::new();
    if !application.scope.site.binders.is_empty() {
        if application.scope.nesting.snapshots.len() > BUDGETS.nested_bodies {
            path.decider.terms.mark_inexact();
            return Ok(());
        }
        return equate_with_body(path, &application);
    }
    if let Some(queue) = &mut path.to_unroll {
        queue.push(application);
        return Ok(());
    }
    path.to_unroll = Some(vec![application]);
    let mut result = Ok(());
    while result.is_ok()
        && let Some(next) = path.to_unroll.as_mut().and_then(Vec::pop)
    {
        result = equate_with_body(path, &next);
    }
    path.to_unroll = None;
    result
}

fn unrolling(state: &mut State, is_bound: bool) -> &mut Unrolling {
    if is_bound { &mut state.bound_unrolling } else { &mut state.unrolling }
}

/// The single predicate instances, with their snapshots.
pub fn instances(footprint: &Heap) -> Vec<(PredicateId, Term)> {
    let mut found = Vec::new();
    for chunk in footprint.chunks() {
        if let Resource::Predicate(id) = chunk.claim.resource
            && !chunk.claim.is_quantified()
        {
            found.push((id, chunk.value));
        }
    }
    found
}
