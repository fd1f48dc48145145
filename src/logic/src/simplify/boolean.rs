use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{arithmetic, bits};
use crate::{Op, Sort, Term, Terms};

pub(super) fn not(terms: &Terms, operand: Term) -> Option<Term> {
    match (terms[operand].op, &*terms[operand].arguments) {
        (Op::Bool(value), _) => Some((!value).into()),
        (Op::Not, &[inner]) => Some(inner),
        _ => None,
    }
}

pub(super) fn junction(terms: &Terms, op: Op, operands: &[Term]) -> Term {
    let (neutral, absorbing) = (Term::from(op == Op::And), Term::from(op == Op::Or));
    match *operands {
        [only] => return only,
        [left, right] if left == neutral => return right,
        [left, right] if right == neutral => return left,
        _ => {}
    }
    let mut flat = IndexSet::<Term, FxBuildHasher>::default();
    for &operand in operands.iter().filter(|&&operand| operand != neutral) {
        if terms[operand].op == op {
            flat.extend(&terms[operand].arguments);
        } else {
            flat.insert(operand);
        }
    }
    let opposed =
        |&term: &Term| terms[term].op == Op::Not && flat.contains(&terms[term].arguments[0]);
    if flat.contains(&absorbing) || flat.iter().any(opposed) {
        return absorbing;
    }
    match Vec::from_iter(flat)[..] {
        [] => neutral,
        [only] => only,
        ref several => terms.intern(op, several),
    }
}

pub(super) fn implies(terms: &Terms, premise: Term, conclusion: Term) -> Option<Term> {
    let assumed = terms[premise].op == Op::And && terms[premise].arguments.contains(&conclusion);
    match (premise, conclusion) {
        (Term::TRUE, _) => Some(conclusion),
        (Term::FALSE, _) | (_, Term::TRUE) => Some(Term::TRUE),
        (_, Term::FALSE) => Some(terms.not(premise)),
        _ => (premise == conclusion || assumed).then_some(Term::TRUE),
    }
}

pub(super) fn ite(terms: &Terms, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
    let arm = |term: Term, side: usize| {
        let node = &terms[term];
        (node.op == Op::Ite && node.arguments[0] == condition).then(|| node.arguments[side])
    };
    Some(match (condition, then, otherwise) {
        (Term::TRUE, ..) => then,
        (Term::FALSE, ..) => otherwise,
        _ if then == otherwise => then,
        (_, Term::TRUE, _) => terms.or(condition, otherwise),
        (_, Term::FALSE, _) => terms.and(terms.not(condition), otherwise),
        (_, _, Term::TRUE) => terms.implies(condition, then),
        (_, _, Term::FALSE) => terms.and(condition, then),
        _ if terms[condition].op == Op::Not => {
            terms.ite(terms[condition].arguments[0], otherwise, then)
        }
        _ => match (arm(then, 1), arm(otherwise, 2)) {
            (None, None) => return None,
            (first, second) => {
                terms.ite(condition, first.unwrap_or(then), second.unwrap_or(otherwise))
            }
        },
    })
}

pub(super) fn equal(terms: &Terms, left: Term, right: Term) -> Option<Term> {
    match (left, right) {
        _ if left == right => Some(Term::TRUE),
        (Term::TRUE, other) | (other, Term::TRUE) => Some(other),
        (Term::FALSE, other) | (other, Term::FALSE) => Some(terms.not(other)),
        _ if differ(terms, left, right) => Some(Term::FALSE),
        _ if terms.is_value(left) => Some(terms.equal(right, left)),
        _ if matches!(terms[left].sort, Sort::Int | Sort::Real) => {
            arithmetic::compare(terms, Op::Equal, left, right)
        }
        _ => through_choice(terms, Op::Equal, &[left, right]),
    }
}

/// Whether two terms differ in every model, as far as their form shows.
pub(super) fn differ(terms: &Terms, left: Term, right: Term) -> bool {
    match terms[left].sort {
        _ if left == right => false,
        Sort::Bits(_) => bits::split_offset(terms, left).0 == bits::split_offset(terms, right).0,
        _ => terms.is_value(left) && terms.is_value(right),
    }
}

/// Moves an operator into `c ? 1 : 0` if all else is a literal, or depends on `c` in the same way.
pub(super) fn through_choice(terms: &Terms, op: Op, arguments: &[Term]) -> Option<Term> {
    let is_choice = |term: Term| {
        terms[term].op == Op::Ite
            && terms[term].arguments[1..].iter().all(|&arm| terms.is_value(arm))
    };
    let condition = terms[*arguments.iter().find(|&&term| is_choice(term))?].arguments[0];
    let side = |side: usize| {
        let pick = |&term: &Term| match terms.is_value(term) {
            true => Some(term),
            false => (is_choice(term) && terms[term].arguments[0] == condition)
                .then(|| terms[term].arguments[side]),
        };
        arguments.iter().map(pick).collect::<Option<Vec<Term>>>()
    };
    Some(terms.ite(condition, terms.make(op, &side(1)?), terms.make(op, &side(2)?)))
}
