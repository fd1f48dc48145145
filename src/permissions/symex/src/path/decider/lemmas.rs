//! Theorems about finite collections that are too costly to give Z3 as axioms. Once a goal has
//! failed, they are stated for the terms at hand.

use std::collections::{BTreeMap, BTreeSet};

use heaplight_logic::{CollectionOperator, Compound, Notation, Op, Term, Terms};
use heaplight_source::Span;

use super::knowledge::Why;
use super::questions::Decider;
use crate::budgets::BUDGETS;

impl Decider {
    pub(in crate::path) fn add_collection_lemmas(&mut self, origin: Span, goal: Term) {
        let terms = self.terms.clone();
        let roots: Vec<_> =
            [goal].into_iter().chain(self.facts().newest_first().map(|it| it.term)).collect();
        let parts = terms.subterms(&roots, |part| !matches!(terms[part].op, Op::Quantifier { .. }));
        let is_size =
            |&part: &Term| matches!(terms[part].op, Op::Collection(CollectionOperator::Size, _));
        let mut lemmas = extensionality(&terms, &parts);
        if parts.iter().any(is_size) {
            lemmas.extend(parts.iter().filter_map(|&part| size_lemma(&terms, part)));
        }
        lemmas.extend(memberships(&terms, &parts));
        for lemma in lemmas {
            self.add_fact(origin, lemma, Why::Proved);
        }
    }
}

/// Z3 compares the contents of two collections only if asked to. This asks it to for those that one
/// function is applied to, so that `f(s[..|s|])` can equal `f(s)`.
fn extensionality(terms: &Terms, parts: &[Term]) -> Vec<Term> {
    let mut earlier = BTreeMap::<_, Vec<Term>>::new();
    let mut lemmas = Vec::new();
    for &part in parts {
        let Op::Apply(function) = terms[part].op else { continue };
        let Notation::Framed(count) = terms[function].notation else { continue };
        for (position, &argument) in terms[part].arguments[..count].iter().enumerate() {
            let others = earlier.entry((function, position)).or_default();
            if others.len() < BUDGETS.compared_arguments && !others.contains(&argument) {
                let implied = |&other: &Term| {
                    terms.implies(terms.same(argument, other), terms.equal(argument, other))
                };
                lemmas.extend(others.iter().map(implied));
                others.push(argument);
            }
        }
    }
    lemmas
}

fn size_lemma(terms: &Terms, term: Term) -> Option<Term> {
    use CollectionOperator::*;
    let size = |collection| terms.collection(Size, &[collection]);
    let is_no_larger = |part, whole| terms.less_equal(size(part), size(whole));
    let Op::Collection(operator, _) = terms[term].op else { return None };
    match (operator, &*terms[term].arguments) {
        (Subset, &[part, whole]) => {
            let is_all = terms.implies(is_no_larger(whole, part), terms.equal(part, whole));
            Some(terms.implies(term, terms.and(is_no_larger(part, whole), is_all)))
        }
        (Intersection, &[left, right]) => {
            Some(terms.and(is_no_larger(term, left), is_no_larger(term, right)))
        }
        (Insert, _) => Some(
            terms.equal(
                size(term),
                terms.int(
                    elements_of(terms, term)
                        .filter(|all| all.iter().all(|&it| terms.is_value(it)))?
                        .len() as i64,
                ),
            ),
        ),
        _ => None,
    }
}

/// Z3 looks only so far into a set that is written element by element.
fn memberships(terms: &Terms, parts: &[Term]) -> Vec<Term> {
    let with = |wanted| {
        parts.iter().copied().filter(
            move |&it| matches!(terms[it].op, Op::Collection(operator, _) if operator == wanted),
        )
    };
    let inner: BTreeSet<_> =
        with(CollectionOperator::Insert).map(|it| terms[it].arguments[0]).collect();
    let mut lemmas = Vec::new();
    for set in with(CollectionOperator::Insert).filter(|it| !inner.contains(it)) {
        let Some(elements) = elements_of(terms, set) else { continue };
        let tests = with(CollectionOperator::Contains).map(|it| &terms[it].arguments);
        for test in
            tests.filter(|it| terms[it[0]].sort == terms[set].sort).take(BUDGETS.compared_arguments)
        {
            let is_listed = terms.any(elements.iter().map(|&element| terms.same(test[1], element)));
            lemmas.push(
                terms.equal(
                    terms.collection(CollectionOperator::Contains, &[set, test[1]]),
                    is_listed,
                ),
            );
        }
    }
    lemmas
}

/// Those of a set that is written element by element.
fn elements_of(terms: &Terms, mut set: Term) -> Option<BTreeSet<Term>> {
    let mut elements = BTreeSet::new();
    while let Op::Collection(CollectionOperator::Insert, _) = terms[set].op {
        elements.insert(terms[set].arguments[1]);
        set = terms[set].arguments[0];
    }
    let is_set = matches!(terms.compound(terms[set].sort), Some(Compound::Set(_)));
    (is_set && matches!(terms[set].op, Op::Collection(CollectionOperator::Empty, _)))
        .then_some(elements)
}
