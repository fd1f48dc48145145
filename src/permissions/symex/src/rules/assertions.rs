//! What producing and consuming an assertion have in common.
//!
//! Each `acc` in an assertion is a slot, whether or not its condition holds. The slots' values, in
//! order, are the assertion's snapshot: what a predicate remembers and a function depends on.

use heaplight_ivl::{Assertion, AssertionKind, Expression, ExpressionKind, Operator};
use heaplight_logic::{Sort, Term};

use super::evaluator::Evaluator;
use crate::budgets::BUDGETS;
use crate::halt::Run;
use crate::path::running::Path;
use crate::path::scope::Scope;
use crate::path::site::Site;
use crate::path::symbols::Symbols;

/// The slots met so far. It is `None` if nobody will look at them.
#[derive(Default)]
pub struct Slots(Option<Vec<Term>>);

impl Slots {
    pub fn kept() -> Slots {
        Slots(Some(Vec::new()))
    }

    pub fn are_kept(&self) -> bool {
        self.0.is_some()
    }

    pub fn values(&self) -> &[Term] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn push(&mut self, value: Term) {
        if let Some(values) = &mut self.0 {
            values.push(value);
        }
    }

    /// The next slot has the value where it is in use, and is the same in all states elsewhere.
    pub fn fill(&mut self, terms: &Symbols, site: &Site, is_used: Term, value: Term) {
        if self.are_kept() {
            self.push(terms.ite(
                terms.and(site.condition, is_used),
                value,
                terms.unused(terms[value].sort),
            ));
        }
    }

    /// Passes over the slots of an assertion whose condition is false.
    pub fn skip(&mut self, terms: &Symbols, assertion: &Assertion) {
        for sort in slot_sorts(terms, assertion) {
            self.push(terms.unused(sort));
        }
    }
}

pub fn slot_sorts(terms: &Symbols, assertion: &Assertion) -> Vec<Sort> {
    match &*assertion.kind {
        AssertionKind::Pure(_) => Vec::new(),
        AssertionKind::Access(access) => vec![terms.value_sort(access.location.resource)],
        AssertionKind::Quantified(it) => vec![terms.table_sort(it.access.location.resource)],
        AssertionKind::All(conjuncts) => {
            conjuncts.iter().flat_map(|it| slot_sorts(terms, it)).collect()
        }
        AssertionKind::Conditional { then, otherwise, .. } => {
            [then].into_iter().chain(otherwise).flat_map(|arm| slot_sorts(terms, arm)).collect()
        }
        AssertionKind::Let { body, .. }
        | AssertionKind::InhaleExhale(_, body)
        | AssertionKind::Explained(_, body) => slot_sorts(terms, body),
    }
}

/// A pure conjunction, implication or `let` as an assertion, so that each conjunct gets a step and
/// an error of its own.
pub fn taken_apart(expression: &Expression) -> Option<Assertion> {
    let pure = |part: &Expression| Assertion::from(part.clone());
    let kind = match &*expression.kind {
        ExpressionKind::Operation(Operator::And, parts) => {
            AssertionKind::All(parts.iter().map(pure).collect())
        }
        ExpressionKind::Operation(Operator::Implies | Operator::Conditional, parts) => {
            AssertionKind::Conditional {
                condition: parts[0].clone(),
                then: pure(&parts[1]),
                otherwise: parts.get(2).map(pure),
            }
        }
        ExpressionKind::Let { variable, value, body } => AssertionKind::Let {
            variable: variable.clone(),
            value: value.clone(),
            body: pure(body),
        },
        _ => return None,
    };
    Some(Assertion::new(kind, expression.span))
}

/// The scope for a row of conjuncts. Where splitting on each of their conditions would make too
/// many paths, they become conditional chunks instead.
pub fn for_conjuncts(terms: &Symbols, scope: &Scope, conjuncts: &[Assertion]) -> Scope {
    let is_crowded = scope.may_fork
        && conjuncts.iter().map(|it| splits(terms, it)).sum::<u32>() > BUDGETS.paths.ilog2();
    if is_crowded { scope.on_one_path() } else { scope.clone() }
}

/// How many conditions in a row have permissions behind them.
fn splits(terms: &Symbols, assertion: &Assertion) -> u32 {
    match &*assertion.kind {
        AssertionKind::All(conjuncts) => conjuncts.iter().map(|it| splits(terms, it)).sum(),
        AssertionKind::Conditional { .. } => (!slot_sorts(terms, assertion).is_empty()).into(),
        _ => 0,
    }
}

/// The arms of `condition ? then : otherwise`, each with its scope unless this path does not take it.
///
/// The talk ("Branching") gives two ways. The path can split on the condition. Or both arms can be
/// taken, each under its condition, which gives implications and conditional chunks.
pub fn arms<'a>(
    path: &mut Path,
    scope: &Scope,
    condition: &Expression,
    arms: [Option<&'a Assertion>; 2],
) -> Run<Vec<(&'a Assertion, Option<Scope>)>> {
    let terms = path.terms();
    let techniques = path.decider.settings.techniques;
    let is_pure = arms.iter().flatten().all(|arm| slot_sorts(&terms, arm).is_empty());
    let splits = if is_pure { techniques.branch_on_pure } else { !techniques.conditional_chunks };
    let scopes = sides(path, scope, condition, splits && scope.may_fork)?;
    Ok(arms.into_iter().zip(scopes).filter_map(|(arm, scope)| Some((arm?, scope))).collect())
}

/// The scopes in which the condition is true and false. A side that this path does not take has none.
pub fn sides(
    path: &mut Path,
    scope: &Scope,
    condition: &Expression,
    splits: bool,
) -> Run<[Option<Scope>; 2]> {
    let terms = path.terms();
    let value = path.eval(scope, condition)?;
    let taken = if splits {
        Some(path.branch(scope, value, condition.span)?)
    } else {
        path.decider.truth(scope.site.guard, value)?
    };
    Ok([true, false].map(|side| match taken {
        None => Some(scope.assuming(&terms, terms.literal(value, side))),
        Some(taken) => (taken == side).then(|| scope.clone()),
    }))
}
