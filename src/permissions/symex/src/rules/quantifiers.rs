//! Evaluation under quantifiers.
//!
//! The body is evaluated once, for arbitrary values of the variables. The facts learnt on the way,
//! such as what a function application means, hold for all values, and are kept in that form.

use heaplight_ivl::{Expression, ExpressionKind, Location, Quantifier, Trigger, Variable};
use heaplight_logic::{Notation, Op, Term};

use super::evaluator::Evaluator;
use crate::halt::Run;
use crate::path::decider::knowledge::Why;
use crate::path::decider::names::Hint;
use crate::path::licence::Checks;
use crate::path::running::Path;
use crate::path::scope::Scope;
use crate::path::symbols::Symbols;

pub type Patterns = Vec<Vec<Term>>;

pub struct Bound<T> {
    pub variables: Vec<Term>,
    pub patterns: Patterns,
    /// What was learnt about the variables.
    pub facts: Term,
    pub content: T,
}

/// ```text
/// eval(forall x :: e)  =  ∀ x. eval(e)      and each fact F learnt inside is kept as ∀ x. F
/// ```
/// `inspect` sees the body's value and the patterns while the variables are still constants.
pub fn eval_quantifier(
    path: &mut Path,
    scope: &Scope,
    quantifier: &Quantifier,
    inspect: impl FnOnce(&mut Path, &Scope, Term, &Patterns) -> Run,
) -> Run<Term> {
    let bound = under_binders(path, scope, &quantifier.variables, |path, scope, variables| {
        let body = path.eval(scope, &quantifier.body)?;
        let mut patterns = eval_triggers(path, scope, &quantifier.triggers, variables)?;
        if patterns.is_empty() {
            patterns = infer_patterns(&path.decider.terms, variables, body);
        }
        inspect(path, scope, body, &patterns)?;
        Ok((body, patterns))
    })?;
    Ok(quantify(
        &path.decider.terms,
        quantifier.universal,
        &bound.variables,
        &bound.patterns,
        bound.content,
    ))
}

/// ```text
/// eval(forperm x [x.f] :: e)  =  the conjunction of  p > 0 ⇒ eval(e)[x := r]  for each r.f ↦ v # p ∈ h
/// ```
pub fn eval_for_permission(
    path: &mut Path,
    scope: &Scope,
    variables: &[Variable],
    pattern: &Location,
    body: &Expression,
) -> Run<Term> {
    let terms = path.terms();
    let is_variable = |it: &Expression, variable| matches!(&*it.kind, ExpressionKind::Variable(named) if named == variable);
    let mut scope = scope.clone();
    scope.environment.reads = None;
    let mut conjuncts = Vec::new();
    for chunk in path.state.heap.all_of(pattern.resource) {
        let holds = |path: &mut Path, scope: &Scope| -> Run<Term> {
            let is_held = chunk.claim.covers(&terms, &path.eval_all(scope, &pattern.arguments)?);
            Ok(terms.implies(is_held, path.eval(&scope.assuming(&terms, is_held), body)?))
        };
        let value = |variable| {
            Some(
                chunk.claim.arguments
                    [pattern.arguments.iter().position(|it| is_variable(it, variable))?],
            )
        };
        conjuncts.push(match variables.iter().map(value).collect::<Option<Vec<Term>>>() {
            Some(values) if !chunk.claim.is_quantified() => {
                holds(path, &scope.binding(variables, &values))?
            }
            _ => {
                let bound = under_binders(path, &scope, variables, |path, scope, variables| {
                    let body = holds(path, scope)?;
                    Ok((body, infer_patterns(&terms, variables, body)))
                })?;
                quantify(&terms, true, &bound.variables, &bound.patterns, bound.content)
            }
        });
    }
    Ok(terms.all(conjuncts))
}

/// Runs a rule with the variables bound. It gives its result, and the patterns for its facts.
pub fn under_binders<T>(
    path: &mut Path,
    scope: &Scope,
    variables: &[Variable],
    rule: impl FnOnce(&mut Path, &Scope, &[Term]) -> Run<(T, Patterns)>,
) -> Run<Bound<T>> {
    let terms = path.terms();
    let site = &scope.site;
    // Named by depth, so that evaluating a quantifier twice gives one term.
    let bind = |(depth, it): (usize, &Variable)| {
        terms.variable(&format!("{}#{depth}", it.name), terms.pure().sort(&it.ty))
    };
    let bound: Vec<Term> = (site.binders.len()..).zip(variables).map(bind).collect();
    let mut inner = scope.binding(variables, &bound).aside();
    inner.site.binders = site.binders.iter().chain(&bound).copied().collect();
    let unrolling = path.state.bound_unrolling.clone();
    let outside = path.decider.enter_quantifier(site.origin);
    let (content, patterns) = rule(path, &inner, &bound)?;
    path.state.bound_unrolling = unrolling;
    let for_all = |facts| quantify(&terms, true, &bound, &patterns, facts);
    let facts = path.decider.leave_quantifier(outside, site.origin, &bound, for_all);
    Ok(Bound { variables: bound, patterns, facts, content })
}

fn infer_patterns(terms: &Symbols, variables: &[Term], body: Term) -> Patterns {
    let used: Vec<_> =
        variables.iter().copied().filter(|&it| terms.mentions(body, &[it])).collect();
    terms.infer_patterns(&used, &[body])
}

/// Each pattern binds the variables that it and the body have, and the blanks in it.
fn quantify(
    terms: &Symbols,
    universal: bool,
    variables: &[Term],
    patterns: &Patterns,
    body: Term,
) -> Term {
    let mut groups: Vec<(Vec<Term>, Patterns)> = Vec::new();
    for pattern in patterns {
        let blanks = pattern
            .iter()
            .flat_map(|&part| &terms[part].free)
            .copied()
            .filter(|&it| terms.is_blank(it));
        let occurs = |&variable: &Term| {
            pattern.iter().chain([&body]).any(|&it| terms.mentions(it, &[variable]))
        };
        let bound: Vec<Term> = variables.iter().copied().filter(occurs).chain(blanks).collect();
        match groups.iter_mut().find(|group| group.0 == bound) {
            Some(group) => group.1.push(pattern.clone()),
            None if terms.is_pattern(pattern, &bound) => {
                groups.push((bound, vec![pattern.clone()]))
            }
            None => {}
        }
    }
    if groups.is_empty() {
        groups.push((variables.to_vec(), Vec::new()));
    }
    let copies =
        groups.iter().map(|(bound, patterns)| terms.quantifier(universal, bound, patterns, body));
    if universal { terms.all(copies) } else { terms.any(copies) }
}

/// The triggers that Z3 can use. A trigger need not be defined, and says nothing about the state.
pub fn eval_triggers(
    path: &mut Path,
    scope: &Scope,
    triggers: &[Trigger],
    variables: &[Term],
) -> Run<Patterns> {
    let terms = path.terms();
    let scope = &scope.with_checks(Checks::UNINTERPRETED);
    let mut patterns = Vec::new();
    for trigger in triggers {
        let mut pattern = Vec::new();
        let mut blanks = 0;
        for part in trigger {
            let term = match &*part.kind {
                ExpressionKind::Permission(location) => path.eval(
                    scope,
                    &Expression {
                        kind: ExpressionKind::Read(location.clone()).into(),
                        ..part.clone()
                    },
                )?,
                _ => path.eval(scope, part)?,
            };
            pattern.push(matchable(path, scope, term, &mut blanks));
        }
        pattern.retain(|&part| terms.mentions(part, variables));
        let occurs =
            |&variable: &Term| pattern.iter().any(|&part| terms.mentions(part, &[variable]));
        let covered: Vec<_> = variables.iter().copied().filter(occurs).collect();
        if !pattern.is_empty() && terms.is_pattern(&pattern, &covered) {
            patterns.push(pattern);
        }
    }
    Ok(patterns)
}

/// A pattern can have no choice in it. One gets a name, or else a blank that matches anything, as
/// does a slot of a function that depends on the variables.
fn matchable(path: &mut Path, scope: &Scope, term: Term, blanks: &mut u32) -> Term {
    let terms = path.terms();
    let mut slots = Vec::new();
    for part in terms.subterms(&[term], |_| true) {
        if let Op::Apply(symbol) = terms[part].op
            && let Notation::Framed(count) = terms[symbol].notation
        {
            slots.extend(
                terms[part].arguments[count..]
                    .iter()
                    .copied()
                    .filter(|&it| terms.has_variables(it)),
            );
        }
    }
    terms.rewrite(term, |part| {
        use Op::*;
        let is_choice = matches!(
            terms[part].op,
            Ite | Not | And | Or | Implies | Equal | Less | LessEqual | Quantifier { .. }
        );
        if part == term || !(is_choice || slots.contains(&part)) {
            return None;
        }
        *blanks += 1;
        Some(if terms.has_variables(part) {
            terms.blank(scope.site.binders.len(), *blanks, terms[part].sort)
        } else {
            path.decider.name(scope.site.origin, part, Hint::Word("t"), Why::Abbreviation)
        })
    })
}
