//! Splits comparisons of array elements by which of their indices are equal.
//!
//! A read after a write is a choice for each of its bytes. `(c ? x : y) == z` makes a SAT solver
//! reason about every bit, while `c ? x == z : y == z` is mostly comparisons that it has met before.

use heaplight_logic::{Op, Sort, Term, Terms};

use crate::budgets::Budgets;

/// An equivalent formula.
pub(super) fn split(terms: &Terms, formula: Term) -> Term {
    terms.rewrite(formula, |term| {
        let compares_words = terms[term].sort == Sort::Bool
            && terms[term].arguments.iter().any(|&side| terms[side].sort != Sort::Bool);
        compares_words.then(|| split_comparison(terms, term, Budgets::INDEX_CASES))
    })
}

fn split_comparison(terms: &Terms, comparison: Term, depth: u32) -> Term {
    let parts = terms.subterms(&[comparison], |_| true);
    let is_byte_choice =
        |&&part: &&Term| terms[part].op == Op::Ite && terms[part].sort == Sort::Bits(8);
    let (Some(&choice), 1..) = (parts.iter().rfind(is_byte_choice), depth) else {
        return comparison;
    };
    let test = terms[choice].arguments[0];
    let [then, otherwise] = [Term::TRUE, Term::FALSE].map(|truth| {
        let case = terms.rewrite(comparison, |term| (term == test).then_some(truth));
        split_comparison(terms, case, depth - 1)
    });
    terms.ite(test, then, otherwise)
}
