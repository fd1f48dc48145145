//! `exec(s)` runs a statement that has no control flow. The rules are those of the thesis, chapter
//! 3, for executing statements.

use heaplight_ivl::*;
use heaplight_logic::Term;
use heaplight_semantics::{AttemptKind, Enclosure};

use super::access::{Amount, eval_quantified_access};
use super::assertions::{for_conjuncts, sides};
use super::consume::exhale;
use super::evaluator::Evaluator;
use super::permissions::{Need, take};
use super::predicates::{fold, unfold};
use super::produce::inhale;
use super::wands::{apply, package};
use crate::halt::{Run, unless_stuck};
use crate::path::decider::names::Hint;
use crate::path::events::Event;
use crate::path::heap::chunk::{Amounts, Claim};
use crate::path::licence::{Checks, Licence};
use crate::path::running::Path;
use crate::path::scope::{OldHeaps, Scope};

pub fn exec(path: &mut Path, outer: &Scope, statement: &Statement) -> Run {
    use StatementKind::*;
    let licence = Licence::of_statement(statement);
    let shown = &path.current(outer).at(statement.span);
    let scope = &match attempt(statement) {
        Some(attempt) => shown.deeper().attempting(attempt),
        None => shown.clone(),
    };
    match &*statement.kind {
        Declare(variable) => exec_declare(path, scope, variable),
        Assign(variable, value) => exec_assign(path, scope, variable, value)?,
        Write(location, value) => exec_write(path, licence, scope, location, value)?,
        New(variable, fields) => exec_new(path, licence, scope, variable, fields)?,
        Call { method, arguments, targets } => {
            exec_call(path, licence, scope, *method, arguments, targets)?
        }
        Inhale(assertion) => inhale(path, licence, scope, assertion)?,
        Exhale(assertion) => exhale(path, scope, assertion)?,
        Assert(assertion) => exec_assert(path, scope, assertion)?,
        Refute(assertion) => exec_refute(path, scope, assertion)?,
        Fold(access) => fold(path, scope, access)?,
        Unfold(access) => unfold(path, scope, access)?,
        Package(wand, script) => {
            package(path, licence, scope, wand, |path, scope| exec_script(path, scope, script))?
        }
        Apply(wand) => apply(path, scope, wand, Checks::ALL)?,
        Havoc { variables, condition, location } => {
            exec_havoc(path, scope, variables, condition.as_ref(), location)?
        }
        Label { name, .. } => {
            path.state.old.insert_mut(Moment::Label(name.clone()), path.state.heap.clone())
        }
        Goto(_) => {}
        If { .. } | While { .. } | Block(_) | Lowered(_) => {
            unreachable!("the flow graph takes these apart")
        }
    }
    path.record(shown, Event::Statement(statement.clone()));
    Ok(())
}

/// What an error in the statement says was attempted, if it can have one.
fn attempt(statement: &Statement) -> Option<heaplight_semantics::Attempt> {
    use StatementKind::*;
    let kind = match &*statement.kind {
        Inhale(assertion) => return Some(AttemptKind::Inhale.at(assertion.span)),
        Exhale(assertion) => return Some(AttemptKind::Exhale.at(assertion.span)),
        Assert(assertion) => return Some(AttemptKind::Assert.at(assertion.span)),
        Assign(..) | Write(..) => AttemptKind::Assignment,
        Call { .. } => AttemptKind::Call,
        Refute(_) => AttemptKind::Refute,
        Fold(_) => AttemptKind::Fold,
        Unfold(_) => AttemptKind::Unfold,
        Package(..) => AttemptKind::Package,
        Apply(_) => AttemptKind::Apply,
        Havoc { variables, .. } if variables.is_empty() => AttemptKind::Havoc,
        Havoc { .. } => AttemptKind::HavocAll,
        _ => return None,
    };
    Some(kind.at(statement.span))
}

/// ```text
/// exec(var x)  =  γ(x) := a fresh symbol
/// ```
fn exec_declare(path: &mut Path, scope: &Scope, variable: &Variable) {
    let value = path.decider.fresh_for(&scope.site, variable);
    set_variable(path, scope, variable, value);
}

/// ```text
/// exec(x := e)  =  γ(x) := eval(e)
/// ```
fn exec_assign(path: &mut Path, scope: &Scope, variable: &Variable, value: &Expression) -> Run {
    let value = path.eval(scope, value)?;
    path.decider.mention(scope.site.origin, value);
    set_variable(path, scope, variable, value);
    Ok(())
}

/// In a package script, the variable keeps its value where the scope's condition is false.
fn set_variable(path: &mut Path, scope: &Scope, variable: &Variable, mut value: Term) {
    let terms = path.terms();
    if let Some(before) = path.state.store.get(&variable.name)
        && terms[before].sort == terms[value].sort
    {
        value = terms.ite(scope.site.condition, value, before);
    }
    let value = path.decider.shorten(scope.site.origin, value, Hint::Word(&variable.name));
    path.state.store.set(&variable.name, value);
}

/// ```text
/// exec(e.f := v)  =  take(eval(e).f, 1);  h := h ⊎ { eval(e).f ↦ eval(v) # 1 }
/// ```
fn exec_write(
    path: &mut Path,
    licence: Licence,
    scope: &Scope,
    location: &Location,
    value: &Expression,
) -> Run {
    let site = &scope.site;
    let claim = Claim::single(
        location.resource,
        path.eval_all(scope, &location.arguments)?,
        path.decider.terms.real(1),
    );
    let value = path.eval(scope, value)?;
    path.decider.mention(site.origin, value);
    let value =
        path.decider.shorten(site.origin, value, Hint::Location(claim.resource, &claim.arguments));
    if path.state.heap.write_in_place(&mut path.decider, site, &claim, value)? {
        return Ok(());
    }
    let need = Need { claim, is_wild: Term::FALSE, culprit: location.span, checks: Checks::ALL };
    let (withdrawal, _) = take(path, scope, &need)?;
    path.state.heap = withdrawal.write_back(&mut path.decider, licence, site, value)?;
    Ok(())
}

/// ```text
/// exec(x := new(f))  =  γ(x) := r;  h := h ⊎ { r.f ↦ v # 1 }      r is unlike all that γ and h hold
/// ```
fn exec_new(
    path: &mut Path,
    licence: Licence,
    scope: &Scope,
    variable: &Variable,
    fields: &[FieldId],
) -> Run {
    let site = &scope.site;
    let object = path.state.heap.allocate(&mut path.decider, site, &path.state.store, variable);
    path.state.store.set(&variable.name, object);
    for &field in fields {
        let claim =
            Claim::single(Resource::Field(field), [object].into(), path.decider.terms.real(1));
        let value = path.decider.fresh_value(site, claim.resource, &claim.arguments);
        path.state.heap.add(&mut path.decider, licence, site, (claim, value), Amounts::Counted)?;
    }
    Ok(())
}

/// ```text
/// exec(z := m(e))  =  consume(pre_m[x := eval(e)]);  γ(z) := fresh;  produce(post_m)
/// ```
/// In the postcondition, `old` reads the heap before the call. What the precondition leaves in h is
/// the frame (the talk, "Syxc: Example verification").
fn exec_call(
    path: &mut Path,
    licence: Licence,
    scope: &Scope,
    id: MethodId,
    arguments: &[Expression],
    targets: &[Variable],
) -> Run {
    let terms = path.terms();
    let method = &terms.program[id];
    let mut callee = scope.entering(&method.parameters, &path.eval_all(scope, arguments)?);
    callee.checks = scope.checks.inside(method.preconditions.iter().chain(&method.postconditions));
    callee.environment.old = OldHeaps::new();
    let attempt = AttemptKind::CallPrecondition(method.name.clone()).at(scope.site.origin);
    let exhaling = for_conjuncts(&terms, &callee.attempting(attempt), &method.preconditions)
        .exhaling(&path.state.heap);
    for clause in &method.preconditions {
        exhale(path, &exhaling, clause)?;
    }
    if !method.preconditions.is_empty() {
        path.record(scope, Event::Frame(id));
    }
    let results: Vec<Term> =
        targets.iter().map(|it| path.decider.fresh_for(&scope.site, it)).collect();
    let callee = for_conjuncts(&terms, &callee, &method.postconditions)
        .binding(&method.results, &results)
        .with_old(Moment::Entry, path.readable(&exhaling));
    for clause in &method.postconditions {
        inhale(path, licence, &callee, clause)?;
    }
    for (target, result) in targets.iter().zip(results) {
        set_variable(path, scope, target, result);
    }
    Ok(())
}

/// ```text
/// exec(assert A)  =  consume(A) in a copy of h
/// ```
/// What the assertion borrows for a wand's footprint stays borrowed.
fn exec_assert(path: &mut Path, scope: &Scope, assertion: &Assertion) -> Run {
    let exhaling = scope.exhaling(&path.state.heap);
    exhale(path, &exhaling, assertion)?;
    path.state.heap = path.readable(&exhaling);
    Ok(())
}

/// `refute A` is an error unless `assert A` fails on some path, which is known at the member's end.
/// A question that is left open refutes nothing.
fn exec_refute(path: &mut Path, scope: &Scope, assertion: &Assertion) -> Run {
    let findings = std::mem::take(&mut path.findings);
    let is_recording = std::mem::take(&mut path.recorder.is_on);
    let result = path.on_the_side(scope, |path, scope| exhale(path, scope, assertion));
    path.recorder.is_on = is_recording;
    let trial = std::mem::replace(&mut path.findings, findings);
    if !trial.diagnostics.is_empty() {
        path.unrefuted.insert(scope.site.origin, None);
    } else if path.findings.undecided.is_none() {
        path.findings.undecided = trial.undecided;
    }
    unless_stuck(result).map(drop)
}

/// ```text
/// exec(quasihavocall i :: c(i) ==> e(i).f)  =  each such location in h gets a fresh value
/// ```
fn exec_havoc(
    path: &mut Path,
    scope: &Scope,
    variables: &[Variable],
    condition: Option<&Expression>,
    location: &Location,
) -> Run {
    let amount = Expression::new(ExpressionKind::Number(1.into()), Type::Perm, Default::default());
    let quantified = QuantifiedAccess {
        variables: variables.to_vec(),
        triggers: Vec::new(),
        conditions: condition.into_iter().cloned().collect(),
        access: Access { location: location.clone(), amount },
    };
    let reach =
        eval_quantified_access(path, scope, &quantified, Amount::whole(&path.terms()))?.claim;
    path.state.heap.havoc(&mut path.decider, &scope.site, &reach);
    Ok(())
}

/// A package script runs on one path: both arms of an `if` are run, each under its condition.
fn exec_script(path: &mut Path, scope: &Scope, script: &[Statement]) -> Run {
    for statement in script {
        match &*statement.kind {
            StatementKind::If { condition, then, otherwise } => {
                let testing = path.current(scope).attempting(AttemptKind::If.at(condition.span));
                let sides = sides(path, &testing, condition, false)?;
                let is_open = sides.iter().all(Option::is_some);
                for (arm, side) in [then, otherwise].into_iter().zip(sides) {
                    let Some(side) = side else { continue };
                    let labels = path.state.old.clone();
                    exec_script(path, &Scope { site: side.site, ..scope.clone() }, arm)?;
                    if is_open {
                        path.state.old = labels;
                    }
                }
            }
            StatementKind::Block(body) => exec_script(path, scope, body)?,
            StatementKind::Lowered(lowered) => {
                let inside = scope.enclosed(&Enclosure::default().enter(lowered, statement.span));
                exec_script(path, &inside, &lowered.body)?;
            }
            _ => exec(path, scope, statement)?,
        }
    }
    Ok(())
}

/// The end of a `Lowered` statement is a step if the lowering has words for it.
pub fn conclude(path: &mut Path, scope: &Scope, statement: &Statement) {
    if let StatementKind::Lowered(Lowered { sentence: Some(_), .. }) = &*statement.kind {
        path.record(&scope.at(statement.span), Event::Statement(statement.clone()));
    }
}
