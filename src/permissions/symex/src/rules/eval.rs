//! `eval(e)` gives the term for an expression, and requires that the expression is defined. The
//! rules are those of the thesis, chapter 3, for evaluating expressions, except that they never
//! fork: an operand that matters only sometimes is evaluated under a guard.

use heaplight_ivl::{
    Assertion, Expression, ExpressionKind, Location, Moment, Operator, Type, Variable,
};
use heaplight_logic::{Rational, Term};
use heaplight_semantics::Reason;

use super::consume::exhale;
use super::evaluator::Evaluator;
use super::functions::eval_application;
use super::permissions::{Need, read};
use super::predicates::eval_unfolding;
use super::quantifiers::{eval_for_permission, eval_quantifier};
use super::wands::eval_applying;
use crate::halt::Run;
use crate::path::decider::names::Hint;
use crate::path::events::Obligation;
use crate::path::heap::chunk::Claim;
use crate::path::running::Path;
use crate::path::scope::Scope;
use crate::path::symbols::Symbols;

impl Evaluator for Path {
    fn eval(&mut self, scope: &Scope, expression: &Expression) -> Run<Term> {
        use ExpressionKind::*;
        let terms = &*self.decider.terms;
        match &*expression.kind {
            Bool(value) => Ok((*value).into()),
            Number(value) => Ok(terms
                .number(Rational::from_integer(value.clone()), terms.pure().sort(&expression.ty))),
            Null => Ok(terms.null()),
            Wildcard => Ok(self.decider.wildcard(&scope.site)),
            Variable(variable) => Ok(eval_variable(terms, scope, variable)),
            Operation(operator @ (Operator::And | Operator::Or | Operator::Implies), operands) => {
                eval_connective(self, scope, *operator, operands)
            }
            Operation(Operator::Conditional, operands) => eval_conditional(self, scope, operands),
            Operation(operator, operands) => {
                eval_operation(self, scope, *operator, operands, &expression.ty)
            }
            Read(location) => eval_read(self, scope, location),
            Permission(location) => eval_permission(self, scope, location),
            Apply { function, arguments, reveal } => {
                eval_application(self, scope, *function, arguments, *reveal, expression.span)
            }
            ApplyDomain(function, arguments) => {
                let arguments = self.eval_all(scope, arguments)?;
                let terms = &self.decider.terms;
                Ok(terms.pure().apply_domain(&terms.program, *function, &arguments))
            }
            Old(moment, body) => eval_old(self, scope, moment, body, expression),
            Let { variable, value, body } => {
                let scope = self.bind(scope, variable, value)?;
                self.eval(&scope, body)
            }
            Quantifier(quantifier) => eval_quantifier(self, scope, quantifier, |_, _, _, _| Ok(())),
            ForPermission { variables, pattern, body } => {
                eval_for_permission(self, scope, variables, pattern, body)
            }
            Unfolding(access, body) => eval_unfolding(self, scope, access, body),
            Applying(wand, body) => eval_applying(self, scope, wand, body),
            Asserting(assertion, body) => eval_asserting(self, scope, assertion, body),
            InhaleExhale(inhaled, exhaled) => {
                self.eval(scope, if scope.environment.is_exhaled { exhaled } else { inhaled })
            }
        }
    }
}

/// ```text
/// eval(x)  =  γ(x)
/// ```
/// A variable whose declaration was jumped over has an arbitrary value.
fn eval_variable(terms: &Symbols, scope: &Scope, variable: &Variable) -> Term {
    let sort = terms.pure().sort(&variable.ty);
    let value =
        scope.environment.store.get(&variable.name).filter(|&value| terms[value].sort == sort);
    value.unwrap_or_else(|| terms.constant(&format!("{}#undeclared", variable.name), sort))
}

/// ```text
/// eval(a ∘ b)  =  eval(a) ∘ eval(b)      if a divisor is not 0, an index is in range, and so on
/// ```
/// No fact rests on these conditions, as each operator has some value everywhere.
fn eval_operation(
    path: &mut Path,
    scope: &Scope,
    operator: Operator,
    operands: &[Expression],
    result: &Type,
) -> Run<Term> {
    let terms = path.terms();
    let values = path.eval_all(scope, operands)?;
    if scope.checks.reports() {
        for demand in terms.pure().demands(operator, &values) {
            path.demand(scope, Obligation::new(demand.condition, demand.reason, operands[1].span))?;
        }
    }
    let value = terms.pure().operation(operator, &values, result);
    let may_be_trigger = !scope.checks.interprets_functions() || !scope.site.binders.is_empty();
    Ok(if may_be_trigger { value } else { path.decider.read_literal(value) })
}

/// ```text
/// eval(a && b)  =  eval(a) ∧ eval(b)      b is evaluated where a holds; || and ==> go alike
/// ```
fn eval_connective(
    path: &mut Path,
    scope: &Scope,
    operator: Operator,
    operands: &[Expression],
) -> Run<Term> {
    let terms = path.terms();
    let mut scope = scope.clone();
    let mut values = Vec::new();
    for operand in operands {
        if let Some(&previous) = values.last() {
            let goes_on = terms.literal(previous, operator != Operator::Or);
            if path.decider.truth(scope.site.guard, goes_on)? == Some(false) {
                return Ok((operator != Operator::And).into());
            }
            scope = scope.assuming(&terms, goes_on);
        }
        values.push(path.eval(&scope, operand)?);
    }
    Ok(terms.pure().operation(operator, &values, &Type::Bool))
}

/// ```text
/// eval(c ? a : b)  =  eval(c) ? eval(a) : eval(b)      each arm is evaluated where it is chosen
/// ```
fn eval_conditional(path: &mut Path, scope: &Scope, operands: &[Expression]) -> Run<Term> {
    let terms = path.terms();
    let condition = path.eval(scope, &operands[0])?;
    if let Some(side) = path.decider.truth(scope.site.guard, condition)? {
        return path.eval(scope, &operands[if side { 1 } else { 2 }]);
    }
    let then = path.eval(&scope.assuming(&terms, condition), &operands[1])?;
    let otherwise = path.eval(&scope.assuming(&terms, terms.not(condition)), &operands[2])?;
    Ok(terms.ite(condition, then, otherwise))
}

/// ```text
/// eval(e.f)  =  read(eval(e).f)
/// ```
fn eval_read(path: &mut Path, scope: &Scope, location: &Location) -> Run<Term> {
    let claim = eval_location(path, scope, location)?;
    let need = Need { claim, is_wild: Term::FALSE, culprit: location.span, checks: scope.checks };
    Ok(read(path, scope, &path.readable(scope), &need)?.0)
}

/// ```text
/// eval(perm(e.f))  =  the sum of  eval(e) = r ? p : 0  over all r.f ↦ v # p ∈ h
/// ```
fn eval_permission(path: &mut Path, scope: &Scope, location: &Location) -> Run<Term> {
    let claim = eval_location(path, scope, location)?;
    path.state.heap.amount_held(&mut path.decider, &scope.site, &claim, scope.amounts)
}

/// All of the location.
fn eval_location(path: &mut Path, scope: &Scope, location: &Location) -> Run<Claim> {
    let arguments = path.eval_all(scope, &location.arguments)?;
    Ok(Claim::single(location.resource, arguments, path.decider.terms.real(1)))
}

/// ```text
/// eval(old(e))  =  eval(e) in the old heap g
/// ```
fn eval_old(
    path: &mut Path,
    scope: &Scope,
    moment: &Moment,
    body: &Expression,
    whole: &Expression,
) -> Run<Term> {
    match scope.environment.old.get(moment) {
        Some(heap) => path.in_heap(scope, heap.clone(), |path, scope| path.eval(scope, body)),
        None if *moment == Moment::Entry => path.eval(scope, body),
        None => {
            let obligation = Obligation::new(Term::FALSE, Reason::LabelNotReached, whole.span);
            _ = path.require(scope.checks, scope, obligation)?;
            let sort = path.decider.terms.pure().sort(&whole.ty);
            Ok(path.decider.fresh(&scope.site, Hint::Word("old"), sort))
        }
    }
}

/// ```text
/// eval(asserting A in e)  =  eval(e)      if consume(A) succeeds in a copy of h
/// ```
fn eval_asserting(
    path: &mut Path,
    scope: &Scope,
    assertion: &Assertion,
    body: &Expression,
) -> Run<Term> {
    if scope.checks.reports() {
        path.in_heap(scope, path.readable(scope), |path, scope| exhale(path, scope, assertion))?;
    }
    path.eval(scope, body)
}
