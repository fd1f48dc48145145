//! Rewrites that hold in every model and never make a term harder to read.

mod arithmetic;
pub(crate) mod bits;
mod boolean;
mod sequences;

use crate::{CollectionOperator, Op, Term, Terms};

impl Terms {
    /// The operator applied to the arguments, simplified.
    pub fn make(&self, op: Op, arguments: &[Term]) -> Term {
        let simpler = match (op, arguments) {
            (Op::Not, &[operand]) => boolean::not(self, operand),
            (Op::And | Op::Or, _) => Some(boolean::junction(self, op, arguments)),
            (Op::Implies, &[premise, conclusion]) => boolean::implies(self, premise, conclusion),
            (Op::Ite, &[condition, then, otherwise]) => {
                boolean::ite(self, condition, then, otherwise)
            }
            (Op::Equal, &[left, right]) => boolean::equal(self, left, right),
            (Op::Less | Op::LessEqual, &[left, right]) => {
                arithmetic::compare(self, op, left, right)
            }
            (Op::Add | Op::Subtract | Op::Multiply | Op::Divide, _)
                if arguments.iter().any(|&argument| arithmetic::is_huge(self, argument)) =>
            {
                Some(arithmetic::left_open(self, op, arguments))
            }
            (Op::Negate | Op::Add | Op::Subtract | Op::Multiply, _) => {
                arithmetic::linear(self, op, arguments)
            }
            (Op::Divide | Op::Modulo, &[left, right]) => arithmetic::divide(self, op, left, right),
            (Op::ToReal, &[operand]) => arithmetic::to_real(self, operand),
            (Op::Bits(operator), _) => bits::simplify(self, operator, arguments),
            (Op::Select, &[array, index]) => Some(select(self, array, index)),
            (Op::Collection(CollectionOperator::Same, _), &[left, right]) if left == right => {
                Some(Term::TRUE)
            }
            (Op::Collection(operator, sort), _) => {
                sequences::simplify(self, operator, sort, arguments)
            }
            (Op::Quantifier { universal, variables }, _) => {
                Some(quantifier(self, universal, variables, arguments))
            }
            _ => None,
        };
        simpler.unwrap_or_else(|| self.intern(op, arguments))
    }
}

fn select(terms: &Terms, mut array: Term, index: Term) -> Term {
    loop {
        match (terms[array].op, &*terms[array].arguments) {
            (Op::ConstantArray(_), &[value]) => return value,
            (Op::Store, &[_, stored, value]) if stored == index => return value,
            (Op::Store, &[older, stored, _]) if boolean::differ(terms, stored, index) => {
                array = older
            }
            _ => return terms.intern(Op::Select, &[array, index]),
        }
    }
}

fn quantifier(terms: &Terms, universal: bool, count: u32, arguments: &[Term]) -> Term {
    let (body, (variables, patterns)) = (arguments[0], arguments[1..].split_at(count as usize));
    if !variables.iter().any(|variable| terms[body].free.contains(variable)) {
        return body;
    }
    let mut kept = arguments[..=count as usize].to_vec();
    for &pattern in patterns {
        if terms.is_pattern(&terms[pattern].arguments, variables) && !kept.contains(&pattern) {
            kept.push(pattern);
        }
    }
    terms.intern(Op::Quantifier { universal, variables: count }, &kept)
}
