//! Magic wands, after Schwerhoff and Summers, "Lightweight Support for Magic Wands in an Automatic
//! Verifier" (ECOOP 2015), which is chapter 5 of the thesis.

use std::rc::Rc;

use heaplight_ivl::{Expression, Moment, Wand};
use heaplight_logic::Term;

use super::assertions::slot_sorts;
use super::consume::{Consumption, consume};
use super::evaluator::Evaluator;
use super::permissions::{Need, take_value};
use super::produce::{Production, Values};
use crate::halt::{Halt, Run, Undecided};
use crate::path::decider::names::Hint;
use crate::path::events::Event;
use crate::path::heap::chunk::{Amounts, Claim, Heap};
use crate::path::licence::{Checks, Licence};
use crate::path::running::Path;
use crate::path::scope::Scope;
use crate::path::state::PackagedWand;

/// ```text
/// in an empty heap:  produce(A); exec(script); consume(B),  borrowing the footprint F from h
/// ──────────────────────────────────────────────────────────────────────────────────────────
///              exec(package A --* B { script })  =  h := h − F ⊎ { A −∗ B # 1 }
/// ```
/// The path never forks in there, so one footprint serves every left side.
pub fn package(
    path: &mut Path,
    licence: Licence,
    scope: &Scope,
    wand: &Wand,
    script: impl FnOnce(&mut Path, &Scope) -> Run,
) -> Run {
    let site = &scope.site;
    let claim = wand_claim(path, scope, wand)?;
    let outside = path.state.clone();
    path.state
        .reserves
        .push(std::mem::replace(&mut path.state.heap, Heap::empty(outside.heap.guard)));
    let known_outside = path.decider.begin_hypothesis(site);
    let slots = prove_wand(path, licence, &scope.on_one_path(), wand, script)?;
    let hypothesis = path.decider.end_hypothesis(&known_outside);
    let mut left_over = std::mem::replace(&mut path.state, outside.clone()).reserves;
    let hypothetical = hypothesis.symbols();
    for (after, before) in left_over.iter_mut().zip(outside.reserves.iter().chain([&outside.heap]))
    {
        after.settle(&mut path.decider, before, &hypothetical)?;
    }
    path.state.heap = left_over.pop().unwrap_or_default();
    path.state.reserves = left_over;
    let snapshot = path.decider.fresh_value(site, claim.resource, &claim.arguments);
    path.state.packaged.push_front_mut(Rc::new(PackagedWand {
        resource: claim.resource,
        snapshot,
        hypothesis,
        slots,
    }));
    path.state.heap.add(&mut path.decider, licence, site, (claim, snapshot), Amounts::Counted)
}

/// Returns the slots of the two sides.
fn prove_wand(
    path: &mut Path,
    licence: Licence,
    scope: &Scope,
    wand: &Wand,
    script: impl FnOnce(&mut Path, &Scope) -> Run,
) -> Run<Vec<Term>> {
    let terms = path.terms();
    let left = Production::new(&terms, licence, scope, Values::Fresh).run(
        path,
        &scope.deeper(),
        &wand.left,
    )?;
    path.record(&scope.at(wand.left.span), Event::Suppose);
    path.state.old.insert_mut(Moment::WandLeft, path.state.heap.clone());
    let scope = scope.with_old(Moment::WandLeft, path.state.heap.clone());
    script(path, &scope)?;
    let mut right = Consumption::new(&terms, Checks::ALL, scope.amounts);
    consume(path, &scope.exhaling(&path.state.heap), &wand.right, &mut right)?;
    Ok([left.values(), right.slots.values()].concat())
}

/// ```text
/// exec(apply A --* B)  =  take(A −∗ B, 1) with the snapshot w;  consume(A) with the slots s;
///                         produce(B) from w(s)
/// ```
/// So applying one wand to two different left sides relates nothing.
pub fn apply(path: &mut Path, scope: &Scope, wand: &Wand, checks: Checks) -> Run {
    let terms = path.terms();
    let claim = wand_claim(path, scope, wand)?;
    let resource = claim.resource;
    let need = Need { claim, is_wild: Term::FALSE, culprit: wand.location.span, checks };
    let (snapshot, held) = take_value(path, scope, &need, Amounts::Counted)?;
    let exhaling = scope.exhaling(&path.state.heap);
    let mut left = Consumption::new(&terms, checks, scope.amounts);
    consume(path, &exhaling, &wand.left, &mut left)?;
    let licence = held.and(&terms, left.licence);
    let arguments = [&[snapshot], left.slots.values()].concat();
    let sorts = slot_sorts(&terms, &wand.right).into_iter().enumerate();
    let right = sorts.map(|(index, sort)| terms.slot(resource, index, &arguments, sort));
    let slots: Vec<Term> = left.slots.values().iter().copied().chain(right).collect();
    let all = path.state.packaged.clone();
    let is_identified = all.iter().any(|packaged| packaged.snapshot == snapshot);
    for packaged in all.iter().filter(|it| it.resource == resource) {
        // If the applied wand is the packaged one, its proof holds for the actual left side.
        if !is_identified || packaged.snapshot == snapshot {
            let site = scope.site.assuming(&terms, terms.equal(snapshot, packaged.snapshot));
            path.decider.instantiate(licence, &site, &packaged.hypothesis, &packaged.slots, &slots);
        }
    }
    let scope = &scope.with_old(Moment::WandLeft, path.readable(&exhaling));
    Production::new(&terms, licence, scope, Values::Snapshot(resource, arguments))
        .run(path, scope, &wand.right)
        .map(drop)
}

/// ```text
/// eval(applying A --* B in e)  =  eval(e) after exec(apply A --* B), in a copy of h
/// ```
/// A wand promises nothing for a part of its left side, so where amounts do not count, the value is
/// arbitrary.
pub fn eval_applying(path: &mut Path, scope: &Scope, wand: &Wand, body: &Expression) -> Run<Term> {
    if scope.amounts == Amounts::Counted {
        return path.in_heap(scope, path.readable(scope), |path, scope| {
            apply(path, scope, wand, scope.checks)?;
            path.eval(scope, body)
        });
    }
    if scope.checks.reports() {
        path.leave_undecided(Undecided::ApplyingInFunction);
        return Err(Halt::Stuck);
    }
    let sort = path.decider.terms.pure().sort(&body.ty);
    Ok(path.decider.fresh(&scope.site, Hint::Word("applying"), sort))
}

fn wand_claim(path: &mut Path, scope: &Scope, wand: &Wand) -> Run<Claim> {
    let arguments = path.eval_all(scope, &wand.location.arguments)?;
    Ok(Claim::single(wand.location.resource, arguments, path.decider.terms.real(1)))
}
