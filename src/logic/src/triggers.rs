//! Choosing the patterns on which Z3 instantiates a quantifier.

use crate::{CollectionOperator, Notation, Op, Term, Terms};

/// Bounds the search for patterns of several terms.
const MOST_PATTERNS: usize = 16;

impl Terms {
    /// Whether Z3 can match these terms, and so find a value for each variable.
    pub fn is_pattern(&self, parts: &[Term], variables: &[Term]) -> bool {
        let covered = |variable| parts.iter().any(|&part| self[part].free.contains(variable));
        let is_logical = |&term: &Term| {
            use Op::*;
            matches!(
                self[term].op,
                Not | And | Or | Implies | Ite | Equal | Less | LessEqual | Quantifier { .. }
            )
        };
        parts.iter().all(|&part| self.is_matchable(part) && self.mentions(part, variables))
            && variables.iter().all(covered)
            && !self.subterms(parts, |_| true).iter().any(is_logical)
    }

    /// The smallest terms of the body that cover the variables, alone or else together. Terms with
    /// arithmetic on a variable are a last resort, as they match only what is written alike.
    pub fn infer_patterns(&self, variables: &[Term], body: &[Term]) -> Vec<Vec<Term>> {
        let subterms = self.subterms(body, |term| self.mentions(term, variables));
        let free = |variable: &Term| {
            variables.contains(variable)
                || body.iter().any(|&root| self[root].free.contains(variable))
        };
        let usable = |&term: &Term| {
            self.is_pattern(&[term], &self[term].free) && self[term].free.iter().all(free)
        };
        let candidates: Vec<Term> = subterms
            .into_iter()
            .filter(|&term| self.mentions(term, variables))
            .filter(usable)
            .collect();
        let plain: Vec<Term> =
            candidates.iter().copied().filter(|&term| self.is_plain(term, variables)).collect();
        let patterns = self.covers(variables, &plain);
        if patterns.is_empty() { self.covers(variables, &candidates) } else { patterns }
    }

    pub fn mentions(&self, term: Term, variables: &[Term]) -> bool {
        self[term].free.iter().any(|free| variables.contains(free))
    }

    fn is_matchable(&self, term: Term) -> bool {
        match self[term].op {
            Op::Apply(symbol) => !matches!(self[symbol].notation, Notation::Interpreted(_)),
            Op::Collection(operator, _) => operator != CollectionOperator::Same,
            op => op == Op::Select,
        }
    }

    fn is_plain(&self, term: Term, variables: &[Term]) -> bool {
        let plain = |&part: &Term| {
            !self.mentions(part, variables) || variables.contains(&part) || self.is_matchable(part)
        };
        self.subterms(&[term], |part| self.mentions(part, variables)).iter().all(plain)
    }

    fn covers(&self, variables: &[Term], candidates: &[Term]) -> Vec<Vec<Term>> {
        let is_smallest = |&term: &Term| {
            let inner = self.subterms(&self[term].arguments, |part| self.mentions(part, variables));
            let covers_as_much = |part: Term| {
                variables.iter().all(|v| self[part].free.contains(v) == self[term].free.contains(v))
            };
            !inner.into_iter().any(|part| candidates.contains(&part) && covers_as_much(part))
        };
        let smallest: Vec<Term> = candidates.iter().copied().filter(is_smallest).collect();
        let mut found = Vec::new();
        self.extend_cover(variables, &smallest, &mut Vec::new(), &mut found);
        let redundant = |pattern: &Vec<Term>| {
            let without = |skipped: &Term| {
                Vec::from_iter(pattern.iter().copied().filter(|part| part != skipped))
            };
            pattern.iter().any(|skipped| self.is_pattern(&without(skipped), variables))
        };
        found.retain(|pattern| !redundant(pattern));
        found
    }

    fn extend_cover(
        &self,
        variables: &[Term],
        candidates: &[Term],
        chosen: &mut Vec<Term>,
        found: &mut Vec<Vec<Term>>,
    ) {
        let missing = variables
            .iter()
            .find(|variable| !chosen.iter().any(|&term| self[term].free.contains(variable)));
        let Some(missing) = missing else {
            let mut pattern = chosen.clone();
            pattern.sort();
            found.push(pattern);
            return;
        };
        for &candidate in candidates.iter().filter(|&&term| self[term].free.contains(missing)) {
            if found.len() < MOST_PATTERNS {
                chosen.push(candidate);
                self.extend_cover(variables, candidates, chosen, found);
                chosen.pop();
            }
        }
    }
}
