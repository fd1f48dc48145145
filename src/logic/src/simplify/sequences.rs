//! Operations on sequences that are written out element by element. Z3 would reach the same results
//! through long chains of instantiations. `s[i]` and `x in s` stay, as they may be triggers.

use num_traits::{Signed, ToPrimitive};

use crate::{CollectionOperator, Op, Sort, Term, Terms};

/// Longer literals are left alone, so that appending in a loop of statements stays linear.
const LARGEST: u32 = 400;

impl Terms {
    pub fn sequence(&self, sort: Sort, elements: &[Term]) -> Term {
        let build =
            |operator, arguments: &[Term]| self.intern(Op::Collection(operator, sort), arguments);
        let singles = elements.iter().map(|&element| build(CollectionOperator::Single, &[element]));
        let joined =
            singles.reduce(|front, last| build(CollectionOperator::Append, &[front, last]));
        joined.unwrap_or_else(|| build(CollectionOperator::Empty, &[]))
    }

    /// The elements of a sequence that is written out.
    pub fn elements(&self, sequence: Term) -> Option<Vec<Term>> {
        let node = &self[sequence];
        let Op::Collection(operator, sort) = node.op else { return None };
        match (operator, &*node.arguments) {
            _ if node.size > LARGEST
                || !matches!(self.compound(sort), Some(crate::Compound::Seq(_))) =>
            {
                None
            }
            (CollectionOperator::Empty | CollectionOperator::Single, elements) => {
                Some(elements.to_vec())
            }
            (CollectionOperator::Append, &[front, back]) => {
                Some([self.elements(front)?, self.elements(back)?].concat())
            }
            _ => None,
        }
    }

    /// What `s[i]` or `x in s` comes to, if `s` and `i` are written out.
    pub fn inside_literal(&self, read: Term) -> Option<Term> {
        match (self[read].op, &*self[read].arguments) {
            (Op::Collection(CollectionOperator::Index, _), &[sequence, index]) => {
                self.elements(sequence)?.get(self.as_number(index)?.to_usize()?).copied()
            }
            (Op::Collection(CollectionOperator::Contains, _), &[sequence, wanted]) => {
                Some(self.any(self.elements(sequence)?.into_iter().map(|it| self.same(it, wanted))))
            }
            _ => None,
        }
    }
}

pub(super) fn simplify(
    terms: &Terms,
    operator: CollectionOperator,
    sort: Sort,
    arguments: &[Term],
) -> Option<Term> {
    let elements = terms.elements(*arguments.first()?)?;
    let cut = || {
        let count = terms.as_number(arguments[1])?;
        Some(if count.is_negative() {
            0
        } else {
            count.to_usize().unwrap_or(usize::MAX).min(elements.len())
        })
    };
    match operator {
        CollectionOperator::Size => Some(terms.int(elements.len() as i64)),
        CollectionOperator::Take => Some(terms.sequence(sort, &elements[..cut()?])),
        CollectionOperator::Drop => Some(terms.sequence(sort, &elements[cut()?..])),
        CollectionOperator::Update => {
            let (index, mut elements) = (terms.as_number(arguments[1])?.to_usize()?, elements);
            *elements.get_mut(index)? = arguments[2];
            Some(terms.sequence(sort, &elements))
        }
        CollectionOperator::Same => {
            let others = terms.elements(arguments[1])?;
            let pairs = elements.iter().zip(&others).map(|(&one, &other)| terms.same(one, other));
            Some(terms.all(pairs.chain([(elements.len() == others.len()).into()])))
        }
        CollectionOperator::Append => {
            Some(terms.sequence(sort, &[elements, terms.elements(arguments[1])?].concat()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compound;

    #[test]
    fn literals_are_updated_and_compared_element_by_element() {
        let terms = Terms::default();
        let (sort, x) = (terms.sort(Compound::Seq(Sort::Int)), terms.constant("x", Sort::Int));
        let [one, two] = [1, 2].map(|value| terms.int(value));
        let literal = |elements: &[Term]| terms.sequence(sort, elements);
        let update = |index| {
            terms.collection(
                CollectionOperator::Update,
                &[literal(&[one, two]), terms.int(index), x],
            )
        };
        assert_eq!(update(1), literal(&[one, x]));
        assert_eq!([-1, 2].map(|index| terms.elements(update(index))), [None, None]);
        assert_eq!(terms.same(update(1), literal(&[one, two])), terms.equal(x, two));
        assert_eq!(terms.same(literal(&[one]), literal(&[one, x])), Term::FALSE);
    }
}
