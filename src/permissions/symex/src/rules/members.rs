//! What verifying a function, a predicate or a method consists of (the thesis, chapter 3).

use heaplight_ivl::{
    Assertion, Function, Method, Moment, Part, Predicate, StatementKind, Variable,
};
use heaplight_semantics::{AttemptKind, Member, Reason};
use heaplight_source::Span;

use super::assertions::for_conjuncts;
use super::consume::exhale;
use super::evaluator::Evaluator;
use super::produce::inhale;
use crate::halt::{Run, unless_stuck};
use crate::path::decider::knowledge::Why;
use crate::path::events::{Ending, Event};
use crate::path::heap::chunk::{Amounts, Heap};
use crate::path::licence::{Checks, Licence};
use crate::path::running::Path;
use crate::path::scope::Scope;

/// Returns whether there is a method body to run next.
pub fn enter_member(path: &mut Path) -> Run<bool> {
    let program = path.subject.shared.program.clone();
    let scope = heading(path, AttemptKind::Contract);
    path.recorder.work_on(scope.site.origin);
    assume_axioms(path, &scope)?;
    match path.subject.member {
        Member::Function(id) => verify_function(path, &scope, &program[id]).map(|()| false),
        Member::Predicate(id) => verify_predicate(path, &scope, &program[id]).map(|()| false),
        Member::Method(id) => enter_method(path, &scope, &program[id]),
    }
}

fn heading(path: &Path, attempt: AttemptKind) -> Scope {
    let subject = &path.subject;
    let span = subject.first_line(subject.member.span(&subject.shared.program));
    Scope::new(attempt.at(span)).at(span)
}

/// An axiom is not checked to be defined, so a function in it means something only under its
/// precondition.
pub fn assume_axioms(path: &mut Path, scope: &Scope) -> Run {
    let terms = path.terms();
    let licence = Licence::of_member(path.subject.member);
    let checks = if path.subject.premises.apply_in_axioms() {
        Checks::GUARDS
    } else {
        Checks::UNINTERPRETED
    };
    let scope = Scope { checks, amounts: Amounts::Ignored, ..scope.aside() };
    for axiom in &terms.program.axioms {
        let scope = scope.at(axiom.body.span);
        for conjunct in terms.conjuncts(path.eval(&scope, &axiom.body)?) {
            path.decider.assume(licence, &scope.site, conjunct, Why::Axiom);
        }
    }
    path.decider.make_axioms();
    Ok(())
}

/// ```text
/// verify(predicate P(x) { A })  =  γ(x) := fresh;  produce(A)
/// ```
fn verify_predicate(path: &mut Path, scope: &Scope, predicate: &Predicate) -> Run {
    let Some(body) = &predicate.body else { return Ok(()) };
    let scope = start(path, scope, predicate.parameters.iter()).on_one_path();
    let inside = scope
        .deeper()
        .attempting(AttemptKind::Predicate(predicate.name.clone()).at(predicate.span));
    inhale(path, Licence::of_member(path.subject.member), &inside, body)?;
    path.record(&scope, Event::End(Ending::PredicateBody));
    Ok(())
}

/// ```text
/// verify(function f(x) requires A ensures B { e })
///     =  γ(x) := fresh;  produce(A);  B is defined;  γ(result) := eval(e);  consume(B)
/// ```
fn verify_function(path: &mut Path, scope: &Scope, function: &Function) -> Run {
    let scope = Scope { amounts: Amounts::Ignored, ..scope.on_one_path() };
    let scope = start(path, &scope, function.parameters.iter().chain([&function.result]));
    path.findings.has_faulty_contract = true;
    assume_preconditions(path, &scope, &function.preconditions)?;
    path.on_the_side(&scope, |path, scope| produce_clauses(path, scope, &function.postconditions))?;
    path.findings.has_faulty_contract =
        !path.findings.diagnostics.is_empty() || path.findings.undecided.is_some();
    let Some(body) = &function.body else {
        path.record(&scope, Event::Trust);
        return Ok(());
    };
    let attempt = AttemptKind::Function(function.name.clone()).at(function.span);
    let value = path.eval(&path.current(&scope).deeper().attempting(attempt), body)?;
    path.state.store.set(&function.result.name, value);
    path.record(&scope.at(body.span), Event::Evaluate);
    check_postconditions(path, &path.current(&scope), &function.postconditions)
}

/// ```text
/// verify(method m(x) returns (y) requires A ensures B { s })
///     =  γ(x, y) := fresh;  produce(A);  g := h;  B is defined in an empty heap;  exec(s);  consume(B)
/// ```
/// This is the part before `s`.
fn enter_method(path: &mut Path, scope: &Scope, method: &Method) -> Run<bool> {
    let scope = start(path, scope, method.parameters.iter().chain(&method.results));
    assume_preconditions(path, &scope, &method.preconditions)?;
    let defined = path.on_the_side(&path.current(&scope), |path, scope| {
        path.state.heap = Heap::default();
        produce_clauses(path, scope, &method.postconditions)
    });
    path.findings.has_faulty_contract |= unless_stuck(defined)?.is_none();
    let Some(body) = &method.body else {
        path.record(&scope, Event::Trust);
        return Ok(false);
    };
    for part in body.iter().map(Part::from).flat_map(Part::descendants) {
        if let Part::Statement(statement) = part
            && let StatementKind::Refute(assertion) = &*statement.kind
        {
            path.unrefuted.entry(statement.span).or_insert(Some(assertion.span));
        }
    }
    Ok(true)
}

/// The part after `s`.
pub fn leave_method(path: &mut Path) -> Run {
    let program = path.subject.shared.program.clone();
    let Member::Method(id) = path.subject.member else { unreachable!("only a method returns") };
    let scope = path.current(&heading(path, AttemptKind::Postcondition));
    let postconditions =
        if path.findings.has_faulty_contract { &[] } else { &program[id].postconditions[..] };
    check_postconditions(path, &scope, postconditions)
}

/// Once every path has ended, a `refute` on which none has failed is an error.
pub fn report_unrefuted(path: &mut Path) {
    for (&statement, &assertion) in &path.unrefuted {
        if let Some(assertion) = assertion
            && path.findings.undecided.is_none()
        {
            let attempt = AttemptKind::Refute.at(statement);
            path.findings.report(attempt.error(
                &path.subject.shared.sources,
                &Reason::NotRefuted,
                assertion,
            ));
        }
    }
}

fn start<'a>(
    path: &mut Path,
    scope: &Scope,
    variables: impl Iterator<Item = &'a Variable>,
) -> Scope {
    for variable in variables {
        let value = path.decider.fresh_for(&scope.site, variable);
        path.state.store.set(&variable.name, value);
    }
    path.record(scope, Event::Start);
    path.current(scope)
}

fn assume_preconditions(path: &mut Path, scope: &Scope, preconditions: &[Assertion]) -> Run {
    produce_clauses(path, scope, preconditions)?;
    path.state.old.insert_mut(Moment::Entry, path.state.heap.clone());
    if let Some(span) = covering(preconditions) {
        path.record(&scope.at(span), Event::Require);
    }
    Ok(())
}

fn check_postconditions(path: &mut Path, scope: &Scope, postconditions: &[Assertion]) -> Run {
    let span = covering(postconditions);
    path.recorder.work_on(span.unwrap_or_default());
    consume_clauses(path, scope, postconditions, AttemptKind::Postcondition)?;
    let ending = if span.is_some() { Ending::Postcondition } else { Ending::NoPostcondition };
    path.record(&scope.at(span.unwrap_or(scope.site.origin)), Event::End(ending));
    Ok(())
}

/// With checks, this shows that each clause is defined given only what the earlier ones provide.
pub fn produce_clauses(path: &mut Path, scope: &Scope, clauses: &[Assertion]) -> Run {
    let licence = Licence::of_member(path.subject.member);
    let scope = for_conjuncts(&path.decider.terms, scope, clauses);
    for clause in clauses {
        inhale(
            path,
            licence,
            &scope.deeper().attempting(AttemptKind::Contract.at(clause.span)),
            clause,
        )?;
    }
    Ok(())
}

/// For clauses that this path has already shown to be defined.
pub fn consume_clauses(
    path: &mut Path,
    scope: &Scope,
    clauses: &[Assertion],
    kind: AttemptKind,
) -> Run {
    let scope = for_conjuncts(&path.decider.terms, scope, clauses);
    let scope = scope.deeper().with_checks(scope.checks.inside(clauses)).exhaling(&path.state.heap);
    for clause in clauses {
        exhale(path, &scope.attempting(kind.clone().at(clause.span)), clause)?;
    }
    Ok(())
}

/// From the first clause that the user wrote to the last.
fn covering(clauses: &[Assertion]) -> Option<Span> {
    clauses.iter().map(|clause| clause.span).filter(|span| span.start < span.end).reduce(Span::to)
}
