//! What is known about calls that stay uninterpreted: more levels of their bodies, and summaries
//! that relate their arguments and results.

use heaplight_c::*;
use heaplight_logic::{Op, Term};

use super::invariant::Invariant;
use crate::budgets::BUDGETS;
use crate::encode::{Call, Cut, Setting, State};
use crate::goal::Goal;
use crate::oracle::Oracle;
use crate::proof::Attempt;
use crate::summary::Summary;

/// The calls are given for each version.
pub fn lemmas<'a>(goal: &Goal, calls: impl IntoIterator<Item = &'a [Call]>, depth: u32) -> Term {
    let (unfolded, calls) = unfold(goal, calls, depth);
    goal.terms.and(known_of(goal, &calls), unfolded)
}

fn known_of(goal: &Goal, calls: &[Call]) -> Term {
    let program = &goal.prepared.program;
    goal.terms.all(goal.summaries.iter().map(|it| it.instances(goal.terms, calls, program)))
}

/// A call that ends gives what its body gives. Also lists the calls, with those in the bodies.
fn unfold<'a>(
    goal: &Goal,
    calls: impl IntoIterator<Item = &'a [Call]>,
    depth: u32,
) -> (Term, Vec<Call>) {
    let (terms, program, setting) = (goal.terms, &goal.prepared.program, goal.setting());
    let hidden = goal.prepared.hidden;
    let (mut lemmas, mut all) = (Vec::new(), Vec::new());
    for calls in calls {
        let mut found: Vec<_> = calls.iter().map(|call| (call.clone(), depth)).collect();
        let mut next = 0;
        while next < found.len() && found.len() < BUDGETS.unfolded_calls {
            let (call, depth) = found[next].clone();
            next += 1;
            let is_unfolded = program[call.callee].is_recursive && setting.ends(call.callee);
            if depth == 0 || !call.is_deterministic || !is_unfolded {
                continue;
            }
            let body = setting.segment(
                call.callee,
                &Cut::Entry,
                State::new(terms, call.guard, call.inputs),
            );
            if let Some(fault) = body.ends.get(&Cut::Fault) {
                lemmas.push(terms.implies(fault.guard, terms.not(call.is_defined)));
            }
            if let Some(end) = body.ends.get(&Cut::Return) {
                // The versions may leave different garbage in memory, and in all else after a halt.
                let halts = call.outputs.iter().any(|(variable, _)| *variable == hidden.status);
                let outputs = call
                    .outputs
                    .iter()
                    .filter(|(it, _)| *it != hidden.memory && *it != hidden.headers);
                let outputs = outputs.filter(|(it, _)| {
                    !halts || program[*it].owner.is_some() || *it == hidden.status
                });
                let equal = outputs
                    .map(|&(variable, term)| terms.equal(term, setting.value(end, variable)));
                lemmas.push(terms.implies(end.guard, terms.all(equal.chain([call.is_defined]))));
            }
            found.extend(body.calls.into_iter().map(|call| (call, depth - 1)));
        }
        all.extend(found.into_iter().map(|(call, _)| call));
    }
    (terms.all(lemmas), all)
}

/// The strongest summary of its kind that holds by induction over the calls. None if a function has
/// a loop or no result.
pub fn summarize(
    goal: &Goal,
    oracle: &mut Oracle,
    functions: &[FunctionId],
) -> Attempt<Option<Summary>> {
    let (terms, program) = (goal.terms, &goal.prepared.program);
    let (mut typed, mut values, mut guards, mut calls) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    // A summary says nothing of globals and choices, so the two functions must not share theirs.
    for (&function, tag) in functions.iter().zip(TAGS) {
        let setting = Setting { tag, ..goal.setting() };
        let Function { ref parameters, result: Some(result), .. } = program[function] else {
            return Ok(None);
        };
        let body = setting.segment(function, &Cut::Entry, State::new(terms, Term::TRUE, []));
        let is_plain = body.ends.keys().all(Cut::is_final) && body.unfollowed.is_empty();
        let (Some(end), true) = (body.ends.get(&Cut::Return), is_plain) else { return Ok(None) };
        for &variable in parameters.iter().chain([&result]) {
            typed.push((setting.initial(variable), program[variable].scalar));
        }
        values.extend(parameters.iter().map(|&parameter| setting.initial(parameter)));
        values.push(setting.value(end, result));
        guards.push(end.guard);
        calls.push(body.calls);
    }
    let symbols: Vec<_> = typed.iter().map(|(symbol, _)| *symbol).collect();
    let conditions = cases(goal, functions, &calls[0], &symbols);
    let mut invariants = vec![Invariant::rich(terms, &typed, Vec::new(), &[]); conditions.len()];
    let (unfolded, calls) =
        unfold(goal, calls.iter().map(Vec::as_slice), functions.len() as u32 - 1);
    let facts = terms.all(guards.into_iter().chain([known_of(goal, &calls), unfolded]));
    let mut summary = Summary { functions: functions.into(), symbols, claim: Term::FALSE };
    let (mut case, mut settled) = (0, 0);
    while settled < conditions.len() {
        let claims = conditions.iter().zip(&invariants);
        summary.claim =
            terms.all(claims.map(|(&it, claim)| terms.implies(it, claim.formula(terms))));
        let premise =
            terms.all([facts, summary.instances(terms, &calls, program), conditions[case]]);
        if invariants[case].weaken(oracle, premise, &values)? {
            settled = 0;
        } else {
            case = (case + 1) % conditions.len();
            settled += 1;
        }
    }
    Ok(Some(summary))
}

const TAGS: [&str; 2] = ["first", "second"];

/// For one function: whether it recurses. For two: that parameters of one name are equal.
fn cases(goal: &Goal, functions: &[FunctionId], calls: &[Call], symbols: &[Term]) -> Vec<Term> {
    let (terms, program) = (goal.terms, &goal.prepared.program);
    if let &[old, new] = functions {
        let [first, second] = TAGS.map(|tag| Setting { tag, ..goal.setting() });
        let mut equalities = Vec::new();
        for &old in &program[old].parameters {
            for &new in &program[new].parameters {
                if program[old].name == program[new].name
                    && program[old].scalar == program[new].scalar
                {
                    equalities.push(terms.equal(first.initial(old), second.initial(new)));
                }
            }
        }
        return vec![terms.all(equalities)];
    }
    let is_plain = |guard: &Term| {
        let parts = terms.subterms(&[*guard], |_| true);
        parts.iter().all(|part| !matches!(terms[*part].op, Op::Apply(_)) || symbols.contains(part))
    };
    let recurses = calls.first().map(|call| call.guard).filter(is_plain);
    recurses.map_or(vec![Term::TRUE], |recurses| vec![terms.not(recurses), recurses])
}
