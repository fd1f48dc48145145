//! Folding and unfolding predicate instances (the thesis, chapter 3).

use heaplight_ivl::{Access, Assertion, Expression, PredicateId, Resource};
use heaplight_logic::Term;
use heaplight_semantics::Reason;

use super::access::{Amount, eval_amount, wildcard_for};
use super::consume::{Consumption, consume};
use super::evaluator::Evaluator;
use super::functions::note_opened;
use super::permissions::{Need, take_value};
use super::produce::{Production, Values};
use crate::halt::Run;
use crate::path::decider::names::Hint;
use crate::path::events::Obligation;
use crate::path::heap::chunk::{Amounts, Claim};
use crate::path::heap::snapshot::{pack, unpack};
use crate::path::licence::{Checks, Licence};
use crate::path::running::Path;
use crate::path::scope::Scope;

/// An evaluated `acc(P(..), amount)`, ready to be opened or closed.
struct Instance {
    id: PredicateId,
    claim: Claim,
    amount: Amount,
    /// Where the amount is positive.
    licence: Licence,
    body: Assertion,
    /// Has the arguments in its store. The body's own `unfolding`s name amounts that are not
    /// scaled, so amounts do not count in its expressions.
    inside: Scope,
}

/// ```text
/// exec(fold acc(P(e), p))  =  consume(p · body_P) with the slots s;  h := h ⊎ { P(eval(e)) ↦ (s) # p }
/// ```
/// The body has been shown to be defined with whole amounts, which keep its locations apart. A
/// part of it need not, so there its expressions are checked again.
pub fn fold(path: &mut Path, scope: &Scope, access: &Access) -> Run {
    let terms = path.terms();
    let Instance { id, claim, amount, licence, body, mut inside } = instance(path, scope, access)?;
    if amount.term == terms.real(1) {
        inside.checks = inside.checks.inside([&body]);
    }
    let mut pass = Consumption::new(&terms, Checks::ALL, scope.amounts);
    pass.scale = amount;
    consume(path, &inside.exhaling(&path.state.heap), &body, &mut pass)?;
    let snapshot = pack(&mut path.decider, scope.site.origin, &claim, pass.slots.values());
    let licence = licence.and(&terms, pass.licence);
    path.state.heap.add(
        &mut path.decider,
        licence,
        &scope.site,
        (claim, snapshot),
        scope.amounts,
    )?;
    note_opened(path, scope, id, snapshot)
}

/// ```text
/// exec(unfold acc(P(e), p))  =  take(P(eval(e)), p) with the snapshot (s);  produce(p · body_P) from s
/// ```
pub fn unfold(path: &mut Path, scope: &Scope, access: &Access) -> Run {
    let instance = instance(path, scope, access)?;
    open(path, scope, instance, access, Checks::ALL)
}

/// ```text
/// eval(unfolding acc(P(e), p) in b)  =  eval(b) after exec(unfold acc(P(e), p)), in a copy of h
/// ```
/// A predicate's body may unfold the same predicate. That is followed one level deep.
pub fn eval_unfolding(
    path: &mut Path,
    scope: &Scope,
    access: &Access,
    body: &Expression,
) -> Run<Term> {
    let id = predicate_of(access);
    if scope.nesting.predicates.iter().filter(|&&outer| outer == id).count() > 1
        && !scope.checks.reports()
    {
        let sort = path.decider.terms.pure().sort(&body.ty);
        return Ok(path.decider.fresh(&scope.site, Hint::Word("unfolding"), sort));
    }
    path.in_heap(scope, path.readable(scope), |path, scope| {
        path.decider.spend()?;
        let mut instance = instance(path, scope, access)?;
        instance.inside.nesting.predicates.push_front_mut(id);
        open(path, scope, instance, access, scope.checks)?;
        path.eval(scope, body)
    })
}

/// The body is produced under the licence that taking the instance gives. An instance that is held
/// has been folded, so its body is defined.
fn open(
    path: &mut Path,
    scope: &Scope,
    instance: Instance,
    access: &Access,
    checks: Checks,
) -> Run {
    let terms = path.terms();
    let Instance { id, claim, amount, licence, body, mut inside } = instance;
    let need = Need { claim, is_wild: amount.is_wild, culprit: access.location.span, checks };
    let (snapshot, held) = take_value(path, scope, &need, scope.amounts)?;
    let licence = licence.and(&terms, held);
    inside.checks = inside.checks.inside([&body]);
    if inside.nesting.predicates.len() > 1 && inside.checks.reports() {
        // The outer level has checked the body. Checking each level would never end.
        inside.checks = Checks::GUARDS;
    }
    let values = Values::Snapshot(need.claim.resource, vec![snapshot]);
    let production =
        Production { scale: amount, ..Production::new(&terms, licence, scope, values) };
    let slots = production.run(path, &inside, &body)?;
    unpack(&mut path.decider, licence, &scope.site, &need.claim, snapshot, slots.values());
    note_opened(path, scope, id, snapshot)
}

fn instance(path: &mut Path, scope: &Scope, access: &Access) -> Run<Instance> {
    let terms = path.terms();
    let id = predicate_of(access);
    let predicate = &terms.program[id];
    let body = predicate.body.clone().expect("an abstract predicate is never folded");
    let arguments = path.eval_all(scope, &access.location.arguments)?;
    let wildcard = wildcard_for(path, scope, &access.amount);
    let mut amount = eval_amount(path, scope, &access.amount, wildcard)?;
    let is_positive = terms.is_positive(amount.term);
    let mut licence = scope.checks.of_nothing();
    if is_positive != Term::TRUE {
        let obligation =
            Obligation::new(is_positive, Reason::AmountNotPositive, access.amount.span);
        licence = path.require(scope.checks, scope, obligation)?;
        amount.term = terms.ite(licence.guard(), amount.term, terms.real(0));
    }
    let inside =
        Scope { amounts: Amounts::Ignored, ..scope.entering(&predicate.parameters, &arguments) };
    let claim = Claim::single(access.location.resource, arguments, amount.term);
    Ok(Instance { id, claim, amount, licence, body, inside })
}

fn predicate_of(access: &Access) -> PredicateId {
    let Resource::Predicate(id) = access.location.resource else {
        unreachable!("only predicates are folded")
    };
    id
}
