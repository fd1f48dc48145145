use super::boolean::through_choice;
use crate::{BitOperator, Op, Term, Terms};

/// The low `width` bits.
pub fn truncate(value: u128, width: u32) -> u128 {
    value & (u128::MAX >> (128 - width))
}

/// The bits read as a number in two's complement.
pub fn signed(value: u128, width: u32) -> i128 {
    ((value << (128 - width)) as i128) >> (128 - width)
}

pub(super) fn simplify(terms: &Terms, operator: BitOperator, arguments: &[Term]) -> Option<Term> {
    let (left, right) = (arguments[0], arguments[arguments.len() - 1]);
    if let (Some(first), Some(second)) = (terms.as_bits(left), terms.as_bits(right)) {
        return Some(fold(
            terms,
            operator,
            (first, terms.width(left)),
            (second, terms.width(right)),
        ));
    }
    through_choice(terms, Op::Bits(operator), arguments).or_else(|| match operator {
        BitOperator::Extract { high, low } => extract(terms, left, high, low),
        BitOperator::Extend { by: 0, .. } => Some(left),
        BitOperator::Concatenate => concatenate(terms, left, right),
        _ if arguments.len() == 2 => binary(terms, operator, left, right),
        _ => None,
    })
}

fn fold(
    terms: &Terms,
    operator: BitOperator,
    (a, width): (u128, u32),
    (b, second_width): (u128, u32),
) -> Term {
    use BitOperator::*;
    let (signed_a, signed_b) = (signed(a, width), signed(b, second_width));
    let order = |signed| if signed { signed_a.cmp(&signed_b) } else { a.cmp(&b) };
    let oversized = b >= width.into();
    let value = match operator {
        Less { signed } => return order(signed).is_lt().into(),
        LessEqual { signed } => return order(signed).is_le().into(),
        Concatenate => return terms.bits((a << second_width) | b, width + second_width),
        Extract { high, low } => return terms.bits(a >> low, high - low + 1),
        Extend { signed, by } => {
            return terms.bits(if signed { signed_a as u128 } else { a }, width + by);
        }
        Not => !a,
        Negate => a.wrapping_neg(),
        Add => a.wrapping_add(b),
        Subtract => a.wrapping_sub(b),
        Multiply => a.wrapping_mul(b),
        Divide { signed: true } if b == 0 && signed_a < 0 => 1,
        Divide { .. } if b == 0 => u128::MAX,
        Divide { signed: true } => signed_a.wrapping_div(signed_b) as u128,
        Divide { signed: false } => a / b,
        Remainder { .. } if b == 0 => a,
        Remainder { signed: true } => signed_a.wrapping_rem(signed_b) as u128,
        Remainder { signed: false } => a % b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        ShiftRight { signed: true } => (signed_a >> b.min(127)) as u128,
        ShiftLeft | ShiftRight { .. } if oversized => 0,
        ShiftLeft => a << b,
        ShiftRight { .. } => a >> b,
    };
    terms.bits(value, width)
}

fn binary(terms: &Terms, operator: BitOperator, left: Term, right: Term) -> Option<Term> {
    use BitOperator::*;
    let width = terms.width(left);
    match (operator, terms.as_bits(right)) {
        (Add | Multiply | And | Or | Xor, _) if terms.is_value(left) => {
            Some(terms.on_bits(operator, &[right, left]))
        }
        (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight { .. }, Some(0))
        | (Multiply, Some(1)) => Some(left),
        (Multiply | And, Some(0)) => Some(right),
        (And, Some(mask)) if mask == truncate(u128::MAX, width) => Some(left),
        (Subtract, Some(value)) => {
            Some(terms.on_bits(Add, &[left, terms.bits(value.wrapping_neg(), width)]))
        }
        (Add, Some(value)) => match split_offset(terms, left) {
            (Some(base), offset) if base != left => {
                Some(terms.on_bits(Add, &[base, terms.bits(offset.wrapping_add(value), width)]))
            }
            _ => None,
        },
        _ if left != right => None,
        (And | Or, _) => Some(left),
        (Subtract | Xor, _) => Some(terms.bits(0, width)),
        (Less { .. }, _) => Some(Term::FALSE),
        (LessEqual { .. }, _) => Some(Term::TRUE),
        _ => None,
    }
}

/// A term as a base, unless it is a literal, plus a constant.
pub(super) fn split_offset(terms: &Terms, term: Term) -> (Option<Term>, u128) {
    match (terms[term].op, &*terms[term].arguments) {
        (Op::BitsValue { value, .. }, _) => (None, value),
        (Op::Bits(BitOperator::Add), &[base, offset]) => match terms.as_bits(offset) {
            Some(offset) => (Some(base), offset),
            None => (Some(term), 0),
        },
        _ => (Some(term), 0),
    }
}

fn extract(terms: &Terms, whole: Term, high: u32, low: u32) -> Option<Term> {
    let part = |term, high, low| Some(terms.on_bits(BitOperator::Extract { high, low }, &[term]));
    match (terms[whole].op, &*terms[whole].arguments) {
        _ if high - low + 1 == terms.width(whole) => Some(whole),
        (Op::Bits(BitOperator::Extract { low: start, .. }), &[inner]) => {
            part(inner, start + high, start + low)
        }
        (Op::Bits(BitOperator::Extend { .. }), &[inner]) if high < terms.width(inner) => {
            part(inner, high, low)
        }
        (Op::Bits(BitOperator::Concatenate), &[upper, lower]) => match terms.width(lower) {
            seam if high < seam => part(lower, high, low),
            seam if low >= seam => part(upper, high - seam, low - seam),
            _ => None,
        },
        _ => None,
    }
}

/// Joins adjacent pieces of one term, so that a value stored as bytes is read back whole.
fn concatenate(terms: &Terms, upper: Term, lower: Term) -> Option<Term> {
    match (terms[upper].op, terms[lower].op) {
        (
            Op::Bits(BitOperator::Extract { high, low: seam }),
            Op::Bits(BitOperator::Extract { high: below, low }),
        ) if seam == below + 1 && terms[upper].arguments == terms[lower].arguments => {
            Some(terms.on_bits(BitOperator::Extract { high, low }, &terms[upper].arguments))
        }
        _ => None,
    }
}
