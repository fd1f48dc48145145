//! What is learnt while a wand is packaged rests on a left side that may never come. It is taken
//! off the path, and comes back for the actual left side when the wand is applied.

use heaplight_logic::{Symbol, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::knowledge::{Knowledge, NewSymbol, Why};
use super::names::Hint;
use super::questions::Decider;
use crate::path::licence::Licence;
use crate::path::site::Site;

pub struct Hypothesis {
    /// The symbols that stand for something else at each application, oldest first.
    symbols: Vec<NewSymbol>,
    facts: Term,
}

impl Hypothesis {
    pub fn symbols(&self) -> FxHashSet<Symbol> {
        self.symbols.iter().map(|new| new.symbol).collect()
    }
}

impl Decider {
    /// Returns what is known outside of the hypothesis.
    pub fn begin_hypothesis(&mut self, site: &Site) -> Knowledge {
        let outside = self.knowledge.clone();
        self.knowledge.supposed.get_or_insert_default();
        self.open_scope(site.origin);
        outside
    }

    /// Only the definitions of symbols that do not depend on the hypothesis stay on the path.
    pub fn end_hypothesis(&mut self, outside: &Knowledge) -> Hypothesis {
        let made = self.knowledge.supposed.take().unwrap_or_default();
        let count = made.len() - outside.supposed.as_ref().map_or(0, |earlier| earlier.len());
        let mut symbols = Vec::new();
        let mut dependent = FxHashSet::default();
        for new in made.reverse().iter().skip(made.len() - count) {
            if new.definition.is_none_or(|it| self.terms.depends_on(it, &dependent)) {
                dependent.insert(new.symbol);
                symbols.push(new.clone());
            }
        }
        let learnt = self.facts().since(outside.facts.len());
        self.knowledge.go_back_to(outside);
        if outside.supposed.is_some() {
            self.knowledge.supposed = Some(made);
        }
        let mut facts = Vec::new();
        for fact in learnt {
            let defines = Why::is_among(&fact, &[Why::Abbreviation, Why::Slot, Why::Range]);
            if defines && !self.terms.depends_on(fact.term, &dependent) {
                self.knowledge.facts.push(fact);
            } else {
                facts.push(fact.term);
            }
        }
        Hypothesis { symbols, facts: self.terms.all(facts) }
    }

    /// Assumes a copy of the hypothesis with new symbols, in which the `supposed` terms have the
    /// `actual` values.
    pub fn instantiate(
        &mut self,
        licence: Licence,
        site: &Site,
        hypothesis: &Hypothesis,
        supposed: &[Term],
        actual: &[Term],
    ) {
        let terms = self.terms.clone();
        let mut copies = FxHashMap::default();
        for NewSymbol { symbol, hint, .. } in &hypothesis.symbols {
            let signature = &terms[*symbol];
            let parameters = signature.parameters.iter().map(|&sort| terms.unused(sort));
            let arguments: Vec<_> = site.binders.iter().copied().chain(parameters).collect();
            let sample =
                self.fresh_application(Hint::Word(hint), &arguments, signature.result, None);
            copies.insert(*symbol, terms[sample].op);
        }
        let copy = |&term: &Term| {
            terms.rewrite_applications(term, |symbol, arguments| {
                Some(terms.intern(*copies.get(&symbol)?, &[&site.binders, arguments].concat()))
            })
        };
        let supposed: Vec<Term> = supposed.iter().map(copy).collect();
        let facts = terms.and(terms.all_equal(&supposed, actual), copy(&hypothesis.facts));
        self.assume(licence, site, facts, Why::Wand);
    }
}
