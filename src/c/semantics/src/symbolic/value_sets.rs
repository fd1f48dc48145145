//! The few values that a term can have, where its form shows them. A pointer is mostly a choice
//! among known addresses, and an access through it then needs no search of all memory.

use std::rc::Rc;

use heaplight_logic::{Op, Sort, Term, Terms};
use rustc_hash::FxHashMap;

const MOST_VALUES: usize = 128;

#[derive(Default)]
pub(super) struct ValueSets {
    /// Each holds literals, in the order of their terms.
    known: FxHashMap<Term, Option<Rc<[Term]>>>,
    pub work: u64,
}

impl ValueSets {
    /// All values of a bit-vector, and maybe more.
    pub fn of(&mut self, terms: &Terms, root: Term) -> Option<Vec<u64>> {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let operands = operands(terms, term);
            let unvisited = operands.iter().find(|it| !matches!(self.known.get(it), Some(Some(_))));
            let set = match unvisited {
                Some(operand) if !self.known.contains_key(operand) => {
                    pending.push(*operand);
                    continue;
                }
                Some(_) => None,
                None if self.known.contains_key(&term) => self.known[&term].clone(),
                None => self.combine(terms, term, operands),
            };
            self.work += 10;
            self.known.insert(term, set);
            pending.pop();
        }
        self.known[&root].as_ref()?.iter().map(|&it| Some(terms.as_bits(it)? as u64)).collect()
    }

    fn combine(&mut self, terms: &Terms, term: Term, operands: &[Term]) -> Option<Rc<[Term]>> {
        let sets: Vec<&[Term]> =
            operands.iter().filter_map(|it| self.known[it].as_deref()).collect();
        let op = terms[term].op;
        let mut values: Vec<Term> = match (op, &sets[..]) {
            (Op::BitsValue { .. }, _) => vec![term],
            (Op::Ite, _) => sets.concat(),
            (Op::Bits(_), [only]) => only.iter().map(|&it| terms.make(op, &[it])).collect(),
            (Op::Bits(_), [left, right]) if left.len() * right.len() <= 2 * MOST_VALUES => {
                let row =
                    |&first| right.iter().map(move |&second| terms.make(op, &[first, second]));
                left.iter().flat_map(row).collect()
            }
            _ => return None,
        };
        self.work += 8 * values.len() as u64;
        values.sort_unstable();
        values.dedup();
        (values.len() <= MOST_VALUES).then(|| values.into())
    }
}

/// Those that are bit-vectors.
fn operands(terms: &Terms, term: Term) -> &[Term] {
    let node = &terms[term];
    match (node.op, node.sort) {
        (Op::Ite, Sort::Bits(_)) => &node.arguments[1..],
        (Op::Bits(_), Sort::Bits(_)) => &node.arguments,
        _ => &[],
    }
}
