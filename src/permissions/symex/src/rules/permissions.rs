//! The two things that a rule can want of a location: to read it, and to take permission to it.

use heaplight_logic::Term;
use heaplight_source::Span;

use crate::halt::Run;
use crate::path::decider::knowledge::Why;
use crate::path::events::{Event, Obligation};
use crate::path::heap::chunk::{Amounts, Claim, Heap};
use crate::path::heap::read::some_is_held;
use crate::path::heap::withdrawal::{Withdrawal, shrink_wildcard, shrink_wildcard_below};
use crate::path::licence::{Checks, Licence};
use crate::path::running::Path;
use crate::path::scope::Scope;

/// Permission that a rule needs.
pub struct Need {
    pub claim: Claim,
    /// Where this holds, the amount is a multiple of a wildcard, so any positive amount will do.
    pub is_wild: Term,
    /// The source that names the location.
    pub culprit: Span,
    /// What becomes of the side condition that the permission is held.
    pub checks: Checks,
}

impl Need {
    fn obligation(&self, goal: Term) -> Obligation {
        Obligation::for_claim(goal, &self.claim, self.culprit)
    }
}

/// ```text
/// r′.f ↦ v # p ∈ h     π ⊢ r = r′ ∧ p > 0
/// ───────────────────────────────────────
///             read(r.f) = v
/// ```
/// If no one chunk is shown to be the location, the value is a choice among those that might be.
pub fn read(path: &mut Path, scope: &Scope, heap: &Heap, need: &Need) -> Run<(Term, Licence)> {
    let terms = path.terms();
    let Need { claim, checks, .. } = need;
    let site = &scope.site;
    let guard = terms.and(site.guard, terms.is_positive(claim.amount));
    if let Some(chunk) = heap.plainly_held(&mut path.decider, guard, claim)? {
        return Ok((chunk.value, checks.of_nothing()));
    }
    let candidates = heap.candidates(&mut path.decider, claim)?;
    if let Some(licence) = checks.foregone() {
        return Ok((heap.value_among(&mut path.decider, site, claim, &candidates), licence));
    }
    heap.mention(&mut path.decider, site.origin, claim);
    let is_held = some_is_held(&terms, &candidates, claim);
    let licence = path.require(*checks, scope, need.obligation(is_held))?;
    if checks.reports() {
        if let [only] = &candidates[..] {
            if !only.claim.is_quantified() {
                path.decider.assume(licence, site, is_held, Why::Proved);
            }
        } else if let Some(value) = Heap::value_shown(&mut path.decider, site, claim, &candidates)?
        {
            return Ok((value, licence));
        }
    }
    Ok((heap.value_among(&mut path.decider, site, claim, &candidates), licence))
}

/// Requires some permission wherever the claim has any.
pub fn require_some(path: &mut Path, scope: &Scope, need: &Need) -> Run<Licence> {
    if let Some(licence) = need.checks.foregone() {
        return Ok(licence);
    }
    let candidates = path.state.heap.candidates(&mut path.decider, &need.claim)?;
    let is_held = some_is_held(&path.decider.terms, &candidates, &need.claim);
    path.require(need.checks, scope, need.obligation(is_held))
}

/// ```text
/// π ⊢ q ≤ the sum of all p with r′.f ↦ v # p ∈ h and r = r′
/// ─────────────────────────────────────────────────────────
///      take(r.f, q) lessens those p by q altogether
/// ```
/// Inside a `package`, what h lacks is first borrowed for the wand's footprint.
pub fn take(path: &mut Path, scope: &Scope, need: &Need) -> Run<(Withdrawal, Licence)> {
    let terms = path.terms();
    let site = &scope.site;
    let mut claim = need.claim.with_amount(site.conditional(&terms, need.claim.amount));
    let mut licence = need.checks.of_nothing();
    if !path.state.reserves.is_empty() {
        borrow(path, scope, &claim, need.is_wild)?;
    }
    if need.is_wild != Term::FALSE {
        (claim, licence) = choose_wildcard(path, scope, Need { claim, ..*need })?;
    }
    let mut withdrawal =
        Withdrawal::start(&mut path.decider, site, path.state.heap.clone(), &claim)?;
    if !withdrawal.is_met(&terms) {
        let candidates = withdrawal.candidates(&mut path.decider)?;
        withdrawal.heap.mention(&mut path.decider, site.origin, &claim);
        let is_enough = Obligation::for_claim(
            withdrawal.is_covered_by(&terms, &candidates),
            &claim,
            need.culprit,
        );
        let covered = path.require(need.checks, scope, is_enough)?;
        withdrawal.finish(&mut path.decider, covered, site, &candidates)?;
        licence = licence.and(&terms, covered);
    }
    path.state.heap = withdrawal.heap.clone();
    Ok((withdrawal, licence))
}

/// The value of a single location, which is taken if amounts count and only read if not.
pub fn take_value(
    path: &mut Path,
    scope: &Scope,
    need: &Need,
    amounts: Amounts,
) -> Run<(Term, Licence)> {
    if amounts == Amounts::Ignored {
        return read(path, scope, &path.state.heap.clone(), need);
    }
    let (withdrawal, licence) = take(path, scope, need)?;
    Ok((withdrawal.value(&mut path.decider, &scope.site), licence))
}

/// A wildcard needs some permission, and is then chosen to be less than that.
fn choose_wildcard(path: &mut Path, scope: &Scope, need: Need) -> Run<(Claim, Licence)> {
    let terms = path.terms();
    let site = &scope.site;
    let wild = need.claim.with_amount(terms.ite(need.is_wild, need.claim.amount, terms.real(0)));
    let guard = terms.and(site.guard, terms.is_positive(wild.amount));
    if !wild.is_quantified()
        && let Some(chunk) = path.state.heap.plainly_held(&mut path.decider, guard, &wild)?
    {
        shrink_wildcard_below(&mut path.decider, site, &need.claim, need.is_wild, &chunk);
        return Ok((need.claim, need.checks.of_nothing()));
    }
    let licence = require_some(path, scope, &Need { claim: wild, ..need })?;
    let candidates = path.state.heap.candidates(&mut path.decider, &need.claim)?;
    Ok((shrink_wildcard(&mut path.decider, site, &need.claim, need.is_wild, &candidates), licence))
}

fn borrow(path: &mut Path, scope: &Scope, claim: &Claim, is_wild: Term) -> Run {
    let state = &mut path.state;
    for loan in
        state.heap.borrow(&mut path.decider, &scope.site, &mut state.reserves, claim, is_wild)?
    {
        // All that one exhale takes is held at once, which bounds its amounts.
        if let Some(reads) = &scope.environment.reads {
            reads.borrow_mut().receive(&mut path.decider, &scope.site, &loan)?;
        }
        path.state.heap.receive(&mut path.decider, &scope.site, &loan)?;
        path.record(scope, Event::Borrow(loan.claim().clone()));
    }
    Ok(())
}
