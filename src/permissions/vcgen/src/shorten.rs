//! Simplifies a passive member before Z3 gets it. Z3 takes quadratic time to see through a chain of
//! updates to one location, so in a long one, a read is replaced by the value just stored.

use heaplight_logic::{Op, Term, Terms};
use rustc_hash::FxHashMap;

use crate::budgets::BUDGETS;
use crate::passive::{Block, Command, Passive, drop_unused_definitions};

struct Shortener<'a> {
    terms: &'a Terms,
    /// The updates that names stand for, each with how many in a row had the same key.
    values: FxHashMap<Term, (Term, u32)>,
    done: FxHashMap<Term, Term>,
}

pub fn shorten(passive: &Passive) -> Vec<Block> {
    let mut blocks = passive.blocks.clone();
    let mut shortener = Shortener {
        terms: &passive.terms,
        values: FxHashMap::default(),
        done: FxHashMap::default(),
    };
    for command in blocks.iter_mut().flat_map(|block| &mut block.commands) {
        match command {
            Command::Define { name, value } => {
                *value = shortener.term(*value);
                // Only a name for an update has one definition: where branches meet, names equal names.
                if passive.terms[*value].op == Op::Store {
                    shortener.values.insert(*name, (*value, shortener.chain(*value)));
                }
            }
            Command::Assume(formula)
            | Command::Background(formula)
            | Command::Check { condition: formula, .. } => {
                *formula = shortener.term(*formula);
            }
        }
    }
    drop_unused_definitions(&passive.terms, &mut blocks);
    blocks
}

impl Shortener<'_> {
    fn term(&mut self, root: Term) -> Term {
        let terms = self.terms;
        for term in terms.subterms(&[root], |term| !self.done.contains_key(&term)) {
            if !self.done.contains_key(&term) {
                let node = &terms[term];
                let arguments: Vec<_> =
                    node.arguments.iter().map(|argument| self.done[argument]).collect();
                let shorter = self.through_store(node.op, &arguments).unwrap_or_else(|| {
                    if *arguments == *node.arguments {
                        term
                    } else {
                        terms.make(node.op, &arguments)
                    }
                });
                self.done.insert(term, shorter);
            }
        }
        self.done[&root]
    }

    fn chain(&self, store: Term) -> u32 {
        let arguments = &self.terms[store].arguments;
        let earlier = self
            .values
            .get(&arguments[0])
            .filter(|(it, _)| self.terms[*it].arguments[1] == arguments[1]);
        1 + earlier.map_or(0, |(_, length)| *length)
    }

    fn through_store(&self, op: Op, arguments: &[Term]) -> Option<Term> {
        let terms = self.terms;
        let (store, _) =
            self.values.get(arguments.first()?).filter(|it| it.1 >= BUDGETS.long_chain)?;
        let &[older, key, value] = &*terms[*store].arguments else {
            return None;
        };
        let is_small = terms[value].size <= BUDGETS.largest_value && terms[value].op != Op::Ite;
        match (op, arguments) {
            (Op::Select, &[_, read]) if read == key && is_small => Some(value),
            (Op::Store, &[_, written, new]) if written == key => {
                Some(terms.make(op, &[older, key, new]))
            }
            _ => None,
        }
    }
}
