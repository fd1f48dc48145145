//! `consume(A)` proves the facts of an assertion, and takes its chunks out of the heap. Expressions
//! go on reading the heap as it was at the start. The rules are those of the thesis, chapter 3, for
//! consuming assertions.

use heaplight_ivl::{
    Access, Assertion, AssertionKind, Expression, ExpressionKind, QuantifiedAccess,
};
use heaplight_logic::{Term, Terms};
use heaplight_semantics::Reason;

use super::access::{Amount, eval_access, eval_quantified_access};
use super::assertions::{Slots, arms, for_conjuncts, taken_apart};
use super::evaluator::Evaluator;
use super::permissions::{require_some, take, take_value};
use super::quantifiers::eval_quantifier;
use crate::halt::Run;
use crate::path::decider::knowledge::Why;
use crate::path::events::{Event, Obligation};
use crate::path::heap::chunk::{Amounts, Heap};
use crate::path::heap::table::{make_comparable, slot_table};
use crate::path::licence::{Checks, Licence};
use crate::path::running::Path;
use crate::path::scope::Scope;

/// One pass over an assertion that is consumed.
pub struct Consumption {
    /// What becomes of the conjuncts. The scope's checks are for the expressions inside them.
    checks: Checks,
    /// Multiplies every amount.
    pub scale: Amount,
    amounts: Amounts,
    pub slots: Slots,
    /// If amounts do not count, nothing is taken, and this collects what was looked at.
    pub footprint: Heap,
    /// Says where the conjuncts so far hold.
    pub licence: Licence,
}

impl Consumption {
    pub fn new(terms: &Terms, checks: Checks, amounts: Amounts) -> Consumption {
        let licence = checks.of_nothing();
        Consumption {
            checks,
            scale: Amount::whole(terms),
            amounts,
            slots: Slots::kept(),
            footprint: Heap::default(),
            licence,
        }
    }

    fn met(&mut self, terms: &Terms, licence: Licence) {
        self.licence = self.licence.and(terms, licence);
    }
}

/// Consumes an assertion that must hold, and whose snapshot is not wanted.
pub fn exhale(path: &mut Path, scope: &Scope, assertion: &Assertion) -> Run {
    let pass = Consumption::new(&path.decider.terms, Checks::ALL, scope.amounts);
    let scope = scope.exhaling(&path.state.heap);
    consume(path, &scope, assertion, &mut Consumption { slots: Slots::default(), ..pass })
}

pub fn consume(
    path: &mut Path,
    scope: &Scope,
    assertion: &Assertion,
    pass: &mut Consumption,
) -> Run {
    let scope = &scope.at(assertion.span);
    match &*assertion.kind {
        AssertionKind::Pure(_) if pass.checks.foregone().is_some() => Ok(()),
        AssertionKind::Pure(expression) => match taken_apart(expression) {
            Some(parts) => consume(path, scope, &parts, pass),
            None => consume_pure(path, &scope.at(expression.span), expression, pass),
        },
        AssertionKind::Access(access) => consume_access(path, scope, access, pass),
        AssertionKind::Quantified(quantified) => consume_quantified(path, scope, quantified, pass),
        AssertionKind::All(conjuncts) => consume_conjunction(path, scope, conjuncts, pass),
        AssertionKind::Conditional { condition, then, otherwise } => {
            consume_conditional(path, scope, condition, [Some(then), otherwise.as_ref()], pass)
        }
        AssertionKind::Let { variable, value, body } => {
            let scope = path.bind(scope, variable, value)?;
            consume(path, &scope, body, pass)
        }
        AssertionKind::InhaleExhale(_, exhaled) => consume(path, scope, exhaled, pass),
        AssertionKind::Explained(reason, body) => {
            consume(path, &scope.explained(reason), body, pass)
        }
    }
}

/// ```text
/// consume(e)  =  π ⊢ eval(e)
/// ```
/// A proved conjunct is kept as a fact, since its terms may trigger quantifiers later.
fn consume_pure(
    path: &mut Path,
    scope: &Scope,
    conjunct: &Expression,
    pass: &mut Consumption,
) -> Run {
    if !pass.checks.reports() {
        let obligation = Obligation::new(path.eval(scope, conjunct)?, Reason::False, conjunct.span);
        let licence = path.require(pass.checks, scope, obligation)?;
        pass.met(&path.decider.terms, licence);
    } else if let (fact, Some(proved)) = prove_conjunct(path, scope, conjunct)? {
        if pass.amounts == Amounts::Counted {
            path.decider.assume(proved, &scope.site, fact, Why::Proved);
        }
        path.record(scope, Event::Check { condition: scope.site.condition });
    }
    Ok(())
}

/// A `forall` is proved for arbitrary values of its variables.
fn prove_conjunct(
    path: &mut Path,
    scope: &Scope,
    conjunct: &Expression,
) -> Run<(Term, Option<Licence>)> {
    let obligation = |goal| Obligation::new(goal, Reason::False, conjunct.span);
    let mut proved = None;
    let fact = match &*conjunct.kind {
        ExpressionKind::Quantifier(quantifier) if quantifier.universal => {
            eval_quantifier(path, scope, quantifier, |path, scope, body, patterns| {
                // Z3 would overlook a trigger in a part of the goal that it has no need to decide.
                let parts = path.decider.terms.subterms(&[body], |_| true);
                for &trigger in patterns.iter().flatten().filter(|it| parts.contains(it)) {
                    path.decider.mention(scope.site.origin, trigger);
                }
                proved = path.demand(scope, obligation(body))?;
                Ok(())
            })?
        }
        _ => {
            let goal = path.eval(scope, conjunct)?;
            proved = path.demand(scope, obligation(goal))?;
            goal
        }
    };
    Ok((fact, proved))
}

/// ```text
/// consume(acc(e.f, p))  =  take(eval(e).f, eval(p))      its value is the next slot
/// ```
fn consume_access(path: &mut Path, scope: &Scope, access: &Access, pass: &mut Consumption) -> Run {
    let terms = path.terms();
    let need = eval_access(path, scope, access, pass.scale)?.needed_by(access, pass.checks);
    let (value, held) = take_value(path, scope, &need, pass.amounts)?;
    if pass.amounts == Amounts::Ignored {
        pass.footprint.note_read(&mut path.decider, &scope.site, &need.claim, value);
    }
    pass.met(&terms, held);
    pass.slots.fill(&terms, &scope.site, terms.is_positive(need.claim.amount), value);
    path.record(scope, Event::Consume { claim: need.claim, condition: scope.site.condition });
    Ok(())
}

/// ```text
/// consume(forall i :: c(i) ==> acc(e(i).f, p(i)))
///     =  for all r at once, take(r.f, c(e⁻¹(r)) ? p(e⁻¹(r)) : 0)
/// ```
/// The next slot is the table of the values taken (the thesis, chapter 4).
fn consume_quantified(
    path: &mut Path,
    scope: &Scope,
    quantified: &QuantifiedAccess,
    pass: &mut Consumption,
) -> Run {
    let terms = path.terms();
    let site = &scope.site;
    let need = eval_quantified_access(path, scope, quantified, pass.scale)?
        .needed_by(&quantified.access, pass.checks);
    let (sources, held) = if pass.amounts == Amounts::Counted {
        let (withdrawal, held) = take(path, scope, &need)?;
        (withdrawal.parts.into_iter().map(|part| part.0).collect(), held)
    } else {
        let sources = path.state.heap.all_of(need.claim.resource);
        pass.footprint.note_all_read(&sources);
        (sources, require_some(path, scope, &need)?)
    };
    pass.met(&terms, held);
    if pass.slots.are_kept() {
        let table = slot_table(
            &mut path.decider,
            site.origin,
            path.state.heap.guard,
            &need.claim,
            &sources,
        );
        make_comparable(&mut path.decider, site.origin, need.claim.resource, table);
        pass.slots.fill(&terms, site, Term::TRUE, table);
    }
    path.record(scope, Event::Consume { claim: need.claim, condition: site.condition });
    Ok(())
}

/// ```text
/// consume(A && B)  =  consume(A); consume(B)
/// ```
fn consume_conjunction(
    path: &mut Path,
    scope: &Scope,
    conjuncts: &[Assertion],
    pass: &mut Consumption,
) -> Run {
    let scope = &for_conjuncts(&path.decider.terms, scope, conjuncts);
    conjuncts.iter().try_for_each(|conjunct| consume(path, scope, conjunct, pass))
}

/// ```text
/// consume(e ? A : B)  =  consume(A) where eval(e) holds, and consume(B) where it does not
/// ```
fn consume_conditional(
    path: &mut Path,
    scope: &Scope,
    condition: &Expression,
    both: [Option<&Assertion>; 2],
    pass: &mut Consumption,
) -> Run {
    for (arm, scope) in arms(path, scope, condition, both)? {
        match scope {
            Some(scope) => consume(path, &scope, arm, pass)?,
            None => pass.slots.skip(&path.decider.terms, arm),
        }
    }
    Ok(())
}
