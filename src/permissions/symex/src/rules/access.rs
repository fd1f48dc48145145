//! Evaluates `acc(location, amount)`, single or quantified, to a claim.

use heaplight_ivl::{
    Access, Expression, ExpressionKind, Operator, Part, QuantifiedAccess, Trigger,
};
use heaplight_logic::{Term, Terms};
use heaplight_semantics::Reason;

use super::evaluator::Evaluator;
use super::permissions::Need;
use super::quantifiers::{eval_triggers, under_binders};
use crate::halt::Run;
use crate::path::decider::knowledge::Topic;
use crate::path::events::Obligation;
use crate::path::heap::chunk::{Claim, Range};
use crate::path::licence::{Checks, Licence};
use crate::path::running::Path;
use crate::path::scope::Scope;

#[derive(Clone, Copy)]
pub struct Amount {
    pub term: Term,
    /// Where this holds, the amount is a multiple of a wildcard.
    pub is_wild: Term,
}

/// An `acc`, evaluated.
pub struct Permission {
    pub claim: Claim,
    pub is_wild: Term,
}

impl Amount {
    pub fn whole(terms: &Terms) -> Amount {
        Amount { term: terms.real(1), is_wild: Term::FALSE }
    }

    /// A part of a wildcard is a wildcard, which keeps the arithmetic linear.
    fn scaled(self, terms: &Terms, scale: Amount) -> Amount {
        let term = terms.ite(self.is_wild, self.term, terms.multiply(scale.term, self.term));
        Amount { term, is_wild: terms.or(self.is_wild, scale.is_wild) }
    }
}

impl Permission {
    pub fn needed_by(&self, access: &Access, checks: Checks) -> Need {
        Need {
            claim: self.claim.clone(),
            is_wild: self.is_wild,
            culprit: access.location.span,
            checks,
        }
    }
}

/// `acc(e.f, p)` is defined if `p ≥ 0`. Its amount is multiplied by `scale`.
pub fn eval_access(
    path: &mut Path,
    scope: &Scope,
    access: &Access,
    scale: Amount,
) -> Run<Permission> {
    let arguments = path.eval_all(scope, &access.location.arguments)?;
    let wildcard = wildcard_for(path, scope, &access.amount);
    let amount = allowed_amount(path, scope, access, wildcard)?.scaled(&path.decider.terms, scale);
    let claim = Claim::single(access.location.resource, arguments, amount.term);
    Ok(Permission { claim, is_wild: amount.is_wild })
}

/// `forall i :: c(i) ==> acc(e(i).f, p(i))` is defined if `p ≥ 0` and `e` is injective, both where
/// `c` holds (the thesis, chapter 4).
pub fn eval_quantified_access(
    path: &mut Path,
    scope: &Scope,
    quantified: &QuantifiedAccess,
    scale: Amount,
) -> Run<Permission> {
    let terms = path.terms();
    let location = &quantified.access.location;
    let (mut range, is_wild) = eval_range(path, scope, quantified, scale)?;
    if !range.invert_directly(&terms, location.resource) {
        let key = range.key(&terms);
        range.invert(&mut path.decider, scope.site.origin, location.resource, key);
        let injective = require_injective(path, scope, &range, key, quantified)?;
        range.assume_inverse(&mut path.decider, injective, &scope.site, location.resource);
    }
    let is_wild = range.at_formals(&terms, is_wild);
    Ok(Permission { claim: range.into_claim(&terms, location.resource), is_wild })
}

fn require_injective(
    path: &mut Path,
    scope: &Scope,
    range: &Range,
    key: Term,
    quantified: &QuantifiedAccess,
) -> Run<Licence> {
    let terms = path.terms();
    let licence = match scope.checks.foregone() {
        Some(licence) => licence,
        None => {
            let is_known = path.decider.is_covered(Topic::Injectivity, key, scope.site.guard);
            let goal = if is_known { Term::TRUE } else { range.is_injective(&terms) };
            let obligation =
                Obligation::new(goal, Reason::NotInjective, quantified.access.location.span);
            path.require(scope.checks, scope, obligation)?
        }
    };
    path.decider.is_news(Topic::Injectivity, key, terms.and(scope.site.guard, licence.guard()));
    Ok(licence)
}

/// Also gives where the amount is a wildcard.
fn eval_range(
    path: &mut Path,
    scope: &Scope,
    quantified: &QuantifiedAccess,
    scale: Amount,
) -> Run<(Range, Term)> {
    let terms = path.terms();
    let access = &quantified.access;
    let wildcard = wildcard_for(path, scope, &access.amount);
    let bound = under_binders(path, scope, &quantified.variables, |path, scope, variables| {
        let mut scope = scope.clone();
        let mut conditions = Vec::new();
        for condition in &quantified.conditions {
            let condition = path.eval(&scope, condition)?;
            conditions.push(condition);
            scope = scope.assuming(&terms, condition);
        }
        let amount = allowed_amount(path, &scope, access, wildcard)?.scaled(&terms, scale);
        let arguments = path.eval_all(&scope, &access.location.arguments)?;
        let mut patterns = eval_triggers(path, &scope, &receiver_triggers(quantified), variables)?;
        if patterns.is_empty() {
            patterns = terms.infer_patterns(variables, &arguments);
        }
        if patterns.is_empty() || variables.iter().all(|variable| arguments.contains(variable)) {
            patterns.extend(
                terms.infer_patterns(
                    variables,
                    &[&conditions, &*arguments, &[amount.term]].concat(),
                ),
            );
        }
        Ok(((terms.all(conditions), arguments.to_vec(), amount), patterns))
    })?;
    let (condition, arguments, amount) = bound.content;
    let is_named =
        |free: &Term| bound.variables.contains(free) || scope.site.binders.contains(free);
    let mut patterns = bound.patterns;
    patterns.retain(|pattern| pattern.iter().flat_map(|&part| &terms[part].free).all(is_named));
    let range = Range {
        variables: bound.variables,
        patterns,
        facts: bound.facts,
        condition,
        arguments,
        amount: amount.term,
        domain: Term::TRUE,
        inverses: Vec::new(),
    };
    Ok((range, amount.is_wild))
}

/// The locations that a quantified permission provides cannot be read yet, so where they are its
/// triggers, their receivers stand in for them.
fn receiver_triggers(quantified: &QuantifiedAccess) -> Vec<Trigger> {
    let receivers = |part: &Expression| match &*part.kind {
        ExpressionKind::Read(location) | ExpressionKind::Permission(location)
            if location.resource == quantified.access.location.resource =>
        {
            location.arguments.clone()
        }
        _ => vec![part.clone()],
    };
    quantified.triggers.iter().map(|trigger| trigger.iter().flat_map(receivers).collect()).collect()
}

/// An amount that is not known to be allowed counts as none where it is not.
fn allowed_amount(
    path: &mut Path,
    scope: &Scope,
    access: &Access,
    wildcard: Option<Term>,
) -> Run<Amount> {
    let terms = path.terms();
    let mut amount = eval_amount(path, scope, &access.amount, wildcard)?;
    if terms.is_positive(amount.term) != Term::TRUE {
        let is_allowed = terms.less_equal(terms.real(0), amount.term);
        let obligation = Obligation::new(is_allowed, Reason::NegativeAmount, access.amount.span);
        let allowed = path.require(scope.checks, scope, obligation)?;
        amount.term = terms.ite(allowed.guard(), amount.term, terms.real(0));
    }
    Ok(amount)
}

/// The value that `wildcard` has in the expression, if it occurs there.
pub fn wildcard_for(path: &mut Path, scope: &Scope, amount: &Expression) -> Option<Term> {
    let is_wildcard =
        |part| matches!(part, Part::Expression(it) if matches!(*it.kind, ExpressionKind::Wildcard));
    let occurs = !matches!(*amount.kind, ExpressionKind::Number(_))
        && Part::from(amount).descendants().any(is_wildcard);
    occurs.then(|| path.decider.wildcard(&scope.site))
}

pub fn eval_amount(
    path: &mut Path,
    scope: &Scope,
    amount: &Expression,
    wildcard: Option<Term>,
) -> Run<Amount> {
    let terms = path.terms();
    match (&*amount.kind, wildcard) {
        (ExpressionKind::Wildcard, Some(term)) => Ok(Amount { term, is_wild: Term::TRUE }),
        (ExpressionKind::Operation(Operator::Conditional, operands), Some(_)) => {
            let condition = path.eval(scope, &operands[0])?;
            let then =
                eval_amount(path, &scope.assuming(&terms, condition), &operands[1], wildcard)?;
            let otherwise = eval_amount(
                path,
                &scope.assuming(&terms, terms.not(condition)),
                &operands[2],
                wildcard,
            )?;
            let term = terms.ite(condition, then.term, otherwise.term);
            Ok(Amount { term, is_wild: terms.ite(condition, then.is_wild, otherwise.is_wild) })
        }
        (ExpressionKind::Operation(Operator::Multiply, operands), Some(_)) => {
            let left = eval_amount(path, scope, &operands[0], wildcard)?;
            let right = eval_amount(path, scope, &operands[1], wildcard)?;
            let term = terms.multiply(left.term, right.term);
            Ok(Amount { term, is_wild: terms.or(left.is_wild, right.is_wild) })
        }
        _ => Ok(Amount { term: path.eval(scope, amount)?, is_wild: Term::FALSE }),
    }
}
