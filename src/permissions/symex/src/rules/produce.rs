//! `produce(A)` adds the chunks of an assertion to the heap, and its facts to the path conditions.
//! The rules are those of the thesis, chapter 3, for producing assertions.

use heaplight_ivl::{Access, Assertion, AssertionKind, Expression, QuantifiedAccess, Resource};
use heaplight_logic::{Op, Sort, Term, Terms};

use super::access::{Amount, Permission, eval_access, eval_quantified_access};
use super::assertions::{Slots, arms, for_conjuncts, slot_sorts, taken_apart};
use super::evaluator::Evaluator;
use crate::halt::Run;
use crate::path::compression::compress;
use crate::path::decider::knowledge::Why;
use crate::path::decider::names::Hint;
use crate::path::events::Event;
use crate::path::heap::chunk::{Amounts, Claim};
use crate::path::heap::table::{make_comparable, open_table};
use crate::path::licence::Licence;
use crate::path::running::Path;
use crate::path::scope::Scope;

/// One pass over an assertion that is produced.
pub struct Production {
    /// The right to take the assertion as true.
    pub licence: Licence,
    pub values: Values,
    /// Multiplies every amount.
    pub scale: Amount,
    pub amounts: Amounts,
    pub slots: Slots,
}

/// Where the values of the new chunks come from.
pub enum Values {
    Fresh,
    /// They are the slots of this resource's snapshot; see `Symbols::slot`.
    Snapshot(Resource, Vec<Term>),
}

impl Production {
    pub fn new(terms: &Terms, licence: Licence, scope: &Scope, values: Values) -> Production {
        Production {
            licence,
            values,
            scale: Amount::whole(terms),
            amounts: scope.amounts,
            slots: Slots::kept(),
        }
    }

    /// Produces the whole assertion, and gives its slots.
    pub fn run(mut self, path: &mut Path, scope: &Scope, assertion: &Assertion) -> Run<Slots> {
        let mut scope = scope.inhaling();
        if self.licence.guard() != Term::TRUE {
            scope = scope.assuming(&path.decider.terms, self.licence.guard());
        }
        produce(path, &scope, assertion, &mut self)?;
        Ok(self.slots)
    }
}

/// Produces an assertion with arbitrary values.
pub fn inhale(path: &mut Path, licence: Licence, scope: &Scope, assertion: &Assertion) -> Run {
    let production = Production::new(&path.decider.terms, licence, scope, Values::Fresh);
    Production { slots: Slots::default(), ..production }.run(path, scope, assertion).map(drop)
}

fn produce(path: &mut Path, scope: &Scope, assertion: &Assertion, pass: &mut Production) -> Run {
    let scope = &scope.at(assertion.span);
    match &*assertion.kind {
        AssertionKind::Pure(expression) => match taken_apart(expression) {
            Some(parts) => produce(path, scope, &parts, pass),
            None => produce_pure(path, &scope.at(expression.span), expression, pass),
        },
        AssertionKind::Access(access) => produce_access(path, scope, access, pass),
        AssertionKind::Quantified(quantified) => produce_quantified(path, scope, quantified, pass),
        AssertionKind::All(conjuncts) => produce_conjunction(path, scope, conjuncts, pass),
        AssertionKind::Conditional { condition, then, otherwise } => {
            produce_conditional(path, scope, condition, [Some(then), otherwise.as_ref()], pass)
        }
        AssertionKind::Let { variable, value, body } => {
            let scope = path.bind(scope, variable, value)?;
            produce(path, &scope, body, pass)
        }
        AssertionKind::InhaleExhale(inhaled, exhaled) => {
            produce_inhaled_half(path, scope, inhaled, exhaled, pass)
        }
        AssertionKind::Explained(reason, body) => {
            produce(path, &scope.explained(reason), body, pass)
        }
    }
}

/// ```text
/// produce(e)  =  π := π ∧ eval(e)
/// ```
fn produce_pure(path: &mut Path, scope: &Scope, expression: &Expression, pass: &Production) -> Run {
    let fact = path.eval(scope, expression)?;
    let why = if scope.nesting.functions.is_empty() { Why::Assumed } else { Why::Definition };
    path.decider.assume(pass.licence, &scope.site, fact, why);
    path.record(scope, Event::Assume { condition: scope.site.condition });
    if scope.site.guard == Term::TRUE { compress(path, scope, fact) } else { Ok(()) }
}

/// ```text
/// produce(acc(e.f, p))  =  h := h ⊎ { eval(e).f ↦ v # eval(p) }      v is the next slot
/// ```
/// Predicate instances and wands are produced alike, with a snapshot for `v`.
fn produce_access(path: &mut Path, scope: &Scope, access: &Access, pass: &mut Production) -> Run {
    let terms = path.terms();
    let claim = eval_access(path, scope, access, pass.scale)?.claim;
    let value = match value_already_held(path, &claim, pass)? {
        Some(value) => value,
        None => next_slot(
            path,
            scope,
            pass,
            terms.value_sort(claim.resource),
            Hint::Location(claim.resource, &claim.arguments),
        ),
    };
    path.state.heap.add(
        &mut path.decider,
        pass.licence,
        &scope.site,
        (claim.clone(), value),
        pass.amounts,
    )?;
    pass.slots.fill(&terms, &scope.site, terms.is_positive(claim.amount), value);
    path.record(scope, Event::Produce { claim, condition: scope.site.condition });
    Ok(())
}

/// ```text
/// produce(forall i :: c(i) ==> acc(e(i).f, p(i)))
///     =  h := h ⊎ { ∀ r. r.f ↦ t[r] # c(e⁻¹(r)) ? p(e⁻¹(r)) : 0 }      the table t is the next slot
/// ```
/// (The thesis, chapter 4.) A wildcard is an amount of its own at each location, as it is for
/// whoever gives it away.
fn produce_quantified(
    path: &mut Path,
    scope: &Scope,
    quantified: &QuantifiedAccess,
    pass: &mut Production,
) -> Run {
    let terms = path.terms();
    let site = &scope.site;
    let Permission { mut claim, is_wild } =
        eval_quantified_access(path, scope, quantified, pass.scale)?;
    if is_wild != Term::FALSE && pass.amounts == Amounts::Counted {
        let own = path.decider.wildcard_at(site, &claim.arguments);
        let wild = terms.ite(terms.is_positive(claim.amount), own, terms.real(0));
        claim = claim.with_amount(terms.ite(is_wild, wild, claim.amount));
    }
    let resource = claim.resource;
    let table = next_slot(
        path,
        scope,
        pass,
        terms.table_sort(resource),
        Hint::Word(terms.resource_name(resource)),
    );
    path.state.heap.add(
        &mut path.decider,
        pass.licence,
        site,
        (claim.clone(), terms.entry(resource, table)),
        pass.amounts,
    )?;
    if pass.slots.are_kept() {
        open_table(&mut path.decider, pass.licence, site, &claim, table);
        make_comparable(&mut path.decider, site.origin, resource, table);
    }
    pass.slots.fill(&terms, site, Term::TRUE, table);
    path.record(scope, Event::Produce { claim, condition: site.condition });
    Ok(())
}

/// ```text
/// produce(A && B)  =  produce(A); produce(B)
/// ```
fn produce_conjunction(
    path: &mut Path,
    scope: &Scope,
    conjuncts: &[Assertion],
    pass: &mut Production,
) -> Run {
    let scope = &for_conjuncts(&path.decider.terms, scope, conjuncts);
    conjuncts.iter().try_for_each(|conjunct| produce(path, scope, conjunct, pass))
}

/// ```text
/// produce(e ? A : B)  =  produce(A) where eval(e) holds, and produce(B) where it does not
/// ```
fn produce_conditional(
    path: &mut Path,
    scope: &Scope,
    condition: &Expression,
    both: [Option<&Assertion>; 2],
    pass: &mut Production,
) -> Run {
    for (arm, scope) in arms(path, scope, condition, both)? {
        match scope {
            Some(scope) => produce(path, &scope, arm, pass)?,
            None => pass.slots.skip(&path.decider.terms, arm),
        }
    }
    Ok(())
}

/// ```text
/// produce([A, B])  =  produce(A)
/// ```
/// A snapshot has the slots of `B`. If those of `A` are others, their values are arbitrary.
fn produce_inhaled_half(
    path: &mut Path,
    scope: &Scope,
    inhaled: &Assertion,
    exhaled: &Assertion,
    pass: &mut Production,
) -> Run {
    let terms = path.terms();
    let sorts = slot_sorts(&terms, exhaled);
    if slot_sorts(&terms, inhaled) == sorts {
        return produce(path, scope, inhaled, pass);
    }
    produce(
        path,
        scope,
        inhaled,
        &mut Production { values: Values::Fresh, slots: Slots::default(), ..*pass },
    )?;
    for sort in sorts {
        let value = next_slot(path, scope, pass, sort, Hint::Word("slot"));
        pass.slots.push(value);
    }
    Ok(())
}

/// More permission to a location that is already held needs no new symbol for its value.
fn value_already_held(path: &mut Path, claim: &Claim, pass: &Production) -> Run<Option<Term>> {
    if !matches!(pass.values, Values::Fresh) {
        return Ok(None);
    }
    let held = path.state.heap.merge_partner(&mut path.decider, claim)?;
    Ok(held
        .filter(|it| path.decider.terms.is_positive(it.claim.amount) == Term::TRUE)
        .map(|it| it.value))
}

fn next_slot(path: &mut Path, scope: &Scope, pass: &Production, sort: Sort, hint: Hint) -> Term {
    let Values::Snapshot(owner, arguments) = &pass.values else {
        return path.decider.fresh(&scope.site, hint, sort);
    };
    let terms = path.terms();
    let slot = terms.slot(*owner, pass.slots.values().len(), arguments, sort);
    let value = path.decider.name(scope.site.origin, slot, hint, Why::Slot);
    // The new chunk is there only where the slot is in use.
    match (terms[value].op, &*terms[value].arguments) {
        (Op::Ite, &[_, used, other] | &[_, other, used]) if other == terms.unused(sort) => used,
        _ => value,
    }
}
