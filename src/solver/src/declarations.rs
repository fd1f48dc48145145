//! Tells Z3 of each sort, symbol and axiom just before it is needed.

use std::fmt::Write;

use heaplight_logic::{Compound, Notation, Op, Sort, Symbol, Term, Terms};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::collections::{self, Mention, Theory};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Sort(Sort),
    Symbol(Symbol),
    Operation(Sort, &'static str),
    TheoryAxiom(Sort, usize),
    Axiom(Term),
    /// All that this term needs has been declared.
    Covered(Term),
}

/// What Z3 has been told, oldest first.
#[derive(Clone)]
pub(crate) struct Declarations {
    terms: Terms,
    items: IndexSet<Item, FxBuildHasher>,
    /// Each axiom, and for each of its patterns the terms that it is headed by.
    axioms: Vec<(Term, Vec<Vec<Symbol>>)>,
    theories: IndexSet<Sort, FxBuildHasher>,
    has_news: bool,
}

impl Declarations {
    pub fn new(terms: Terms) -> Declarations {
        Declarations {
            terms,
            items: IndexSet::default(),
            axioms: Vec::new(),
            theories: IndexSet::default(),
            has_news: false,
        }
    }

    pub fn add_axiom(&mut self, axiom: Term) {
        let terms = &self.terms;
        let symbols = |&pattern: &Term| {
            let parts = terms.subterms(&[pattern], |_| true).into_iter();
            parts
                .filter_map(|part| {
                    if let Op::Apply(symbol) = terms[part].op { Some(symbol) } else { None }
                })
                .collect()
        };
        let patterns: Vec<_> = match terms[axiom].op {
            Op::Quantifier { universal: true, variables } => {
                terms[axiom].arguments[1 + variables as usize..].iter().map(symbols).collect()
            }
            _ => Vec::new(),
        };
        self.axioms.push((axiom, patterns));
        self.has_news = true;
    }

    pub fn mark(&self) -> usize {
        self.items.len()
    }

    /// Forgets what was declared after the mark, as Z3 does when it closes a scope.
    pub fn rewind(&mut self, mark: usize) {
        self.items.truncate(mark);
        self.has_news = true;
    }

    /// Writes the declarations that the term needs.
    pub fn cover(&mut self, term: Term, script: &mut String) {
        let terms = self.terms.clone();
        for part in terms.subterms(&[term], |part| !self.items.contains(&Item::Covered(part))) {
            if self.items.insert(Item::Covered(part)) {
                self.declare_head(part, script);
            }
        }
    }

    /// Writes the axioms that could now be instantiated, and those that they bring in turn.
    pub fn release_axioms(&mut self, script: &mut String) {
        while std::mem::take(&mut self.has_news) {
            for index in 0..self.axioms.len() {
                self.release_axiom(index, script);
            }
            for sort in self.theories.clone() {
                self.release_theory(sort, script);
            }
        }
    }

    fn release_axiom(&mut self, index: usize, script: &mut String) {
        let (axiom, ref patterns) = self.axioms[index];
        let is_known = |&symbol: &Symbol| self.items.contains(&Item::Symbol(symbol));
        let is_live =
            patterns.is_empty() || patterns.iter().any(|symbols| symbols.iter().all(is_known));
        if is_live && self.items.insert(Item::Axiom(axiom)) {
            self.cover(axiom, script);
            _ = writeln!(script, "(assert {})", self.terms.smtlib(axiom));
        }
    }

    fn release_theory(&mut self, sort: Sort, script: &mut String) {
        let terms = self.terms.clone();
        let resolve =
            |&(letter, word): &Mention| Some((collections::sort_of(&terms, sort, letter)?, word));
        for (index, axiom) in
            Theory::of(&terms, sort).iter().flat_map(|theory| &theory.axioms).enumerate()
        {
            let is_known = |(sort, word)| self.items.contains(&Item::Operation(sort, word));
            let is_live = !self.items.contains(&Item::TheoryAxiom(sort, index))
                && axiom
                    .patterns
                    .iter()
                    .any(|pattern| pattern.iter().filter_map(resolve).all(is_known));
            if is_live {
                self.items.insert(Item::TheoryAxiom(sort, index));
                for (sort, word) in axiom.mentions.iter().filter_map(resolve) {
                    self.declare_operation(sort, word, script);
                }
                collections::instantiate(&terms, sort, axiom.text, script);
            }
        }
    }

    fn declare_head(&mut self, term: Term, script: &mut String) {
        let terms = self.terms.clone();
        match terms[term].op {
            Op::Apply(symbol) | Op::Variable(symbol) => self.declare_symbol(symbol, script),
            Op::ConstantArray(sort) => self.declare_sort(sort, script),
            Op::Collection(operator, sort) => {
                self.declare_operation(sort, &operator.word(), script)
            }
            _ => {}
        }
    }

    fn declare_sort(&mut self, sort: Sort, script: &mut String) {
        let terms = self.terms.clone();
        let Some(compound) = terms.compound(sort).filter(|_| self.items.insert(Item::Sort(sort)))
        else {
            return;
        };
        for part in compound.parts() {
            self.declare_sort(part, script);
        }
        if !matches!(compound, Compound::Array(..)) {
            _ = writeln!(script, "(declare-sort {} 0)", terms.smtlib_sort(sort));
        }
    }

    fn declare_symbol(&mut self, symbol: Symbol, script: &mut String) {
        if !self.items.insert(Item::Symbol(symbol)) {
            return;
        }
        let terms = self.terms.clone();
        let signature = &terms[symbol];
        self.has_news = true;
        for &sort in signature.parameters.iter().chain([&signature.result]) {
            self.declare_sort(sort, script);
        }
        if !matches!(signature.notation, Notation::Interpreted(_)) {
            let parameters: Vec<String> =
                signature.parameters.iter().map(|&sort| terms.smtlib_sort(sort)).collect();
            let (name, result) = (terms.smtlib_symbol(symbol), terms.smtlib_sort(signature.result));
            _ = writeln!(script, "(declare-fun {name} ({}) {result})", parameters.join(" "));
        }
    }

    fn declare_operation(&mut self, sort: Sort, word: &str, script: &mut String) {
        let terms = self.terms.clone();
        let mut operations =
            Theory::of(&terms, sort).into_iter().flat_map(|theory| &theory.operations);
        // Z3 reports an operation that its sort does not have as an unknown name.
        let Some(&(word, declaration)) = operations.find(|operation| operation.0 == word) else {
            return;
        };
        if self.items.insert(Item::Operation(sort, word)) {
            self.has_news = true;
            self.theories.insert(sort);
            self.declare_sort(sort, script);
            if let Some(result) = declaration
                .strip_suffix(')')
                .and_then(|rest| collections::sort_of(&terms, sort, &rest[rest.len() - 1..]))
            {
                self.declare_sort(result, script);
            }
            collections::instantiate(&terms, sort, declaration, script);
        }
    }
}
