//! Walks over terms. Each visits a shared subterm once, and none recurses along a term's depth.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Op, Symbol, Term, Terms};

impl Terms {
    /// The subterms, each after its arguments. The walk stays out of terms that `enter` refuses.
    pub fn subterms(&self, roots: &[Term], mut enter: impl FnMut(Term) -> bool) -> Vec<Term> {
        let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((term, finished)) = stack.pop() {
            if finished {
                order.push(term);
            } else if seen.insert(term) {
                stack.push((term, true));
                if enter(term) {
                    stack.extend(
                        self[term].arguments.iter().rev().map(|&argument| (argument, false)),
                    );
                }
            }
        }
        order
    }

    /// The uninterpreted constants in a term, from left to right.
    pub fn constants(&self, term: Term) -> Vec<Term> {
        let mut found = self.subterms(&[term], |_| true);
        found.retain(|&term| {
            matches!(self[term].op, Op::Apply(_)) && self[term].arguments.is_empty()
        });
        found
    }

    /// Replaces the outermost subterms for which `replacement` has an answer, and simplifies.
    /// Neither what is replaced nor its replacement may have a variable that the term binds.
    pub fn rewrite(&self, root: Term, mut replacement: impl FnMut(Term) -> Option<Term>) -> Term {
        let mut done = FxHashMap::default();
        let order = self.subterms(&[root], |term| {
            replacement(term).map(|new| done.insert(term, new)).is_none()
        });
        for term in order {
            if !done.contains_key(&term) {
                let arguments: Vec<Term> =
                    self[term].arguments.iter().map(|argument| done[argument]).collect();
                let unchanged = *arguments == *self[term].arguments;
                done.insert(
                    term,
                    if unchanged { term } else { self.make(self[term].op, &arguments) },
                );
            }
        }
        done[&root]
    }

    /// Replaces each application for which `replacement` has an answer, given its new arguments.
    pub fn rewrite_applications(
        &self,
        root: Term,
        mut replacement: impl FnMut(Symbol, &[Term]) -> Option<Term>,
    ) -> Term {
        let mut done = FxHashMap::default();
        for term in self.subterms(&[root], |_| true) {
            let arguments: Vec<Term> =
                self[term].arguments.iter().map(|argument| done[argument]).collect();
            let replaced = if let Op::Apply(symbol) = self[term].op {
                replacement(symbol, &arguments)
            } else {
                None
            };
            done.insert(term, replaced.unwrap_or_else(|| self.make(self[term].op, &arguments)));
        }
        done[&root]
    }

    /// Replaces free variables, renaming bound ones that would capture a variable of the values.
    pub fn substitute(&self, root: Term, variables: &[Term], values: &[Term]) -> Term {
        self.rewrite(root, |term| match self[term].op {
            _ if !self[term].free.iter().any(|free| variables.contains(free)) => Some(term),
            Op::Variable(_) => {
                variables.iter().position(|&variable| variable == term).map(|index| values[index])
            }
            Op::Quantifier { variables: count, .. } => {
                Some(self.substitute_under(term, count, variables, values))
            }
            _ => None,
        })
    }

    fn substitute_under(
        &self,
        quantifier: Term,
        count: u32,
        variables: &[Term],
        values: &[Term],
    ) -> Term {
        let node = &self[quantifier];
        let bound = &node.arguments[1..=count as usize];
        let mut taken: Vec<Term> =
            values.iter().flat_map(|&value| &self[value].free).chain(&node.free).copied().collect();
        let mut renamed = Vec::new();
        for &variable in bound {
            let mut name = variable;
            while taken.contains(&name) {
                name = self.primed(name);
            }
            taken.push(name);
            renamed.push(name);
        }
        let (variables, values) = ([bound, variables].concat(), [&renamed, values].concat());
        let arguments: Vec<Term> =
            node.arguments.iter().map(|&term| self.substitute(term, &variables, &values)).collect();
        self.make(node.op, &arguments)
    }

    fn primed(&self, variable: Term) -> Term {
        let Op::Variable(symbol) = self[variable].op else {
            unreachable!("only variables are bound")
        };
        let name = &self[symbol].name;
        let (shown, hidden) = name.split_at(name.find('#').unwrap_or(name.len()));
        self.variable(&format!("{shown}′{hidden}"), self[variable].sort)
    }
}
