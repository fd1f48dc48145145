//! The operators that evaluate all their operands.

use std::collections::BTreeMap;

use heaplight_ivl::{Operator, Type};
use heaplight_source::Span;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Zero};

use crate::outcome::{Fault, Result, Undecided};
use crate::value::{Fraction, Value};

/// The longest sequence that a run may build.
const LONGEST: i128 = 2_000;

pub fn operate(operator: Operator, operands: &[Value], ty: &Type, span: Span) -> Result<Value> {
    use Operator::*;
    Ok(match (operator, operands) {
        (Not, [operand]) => Value::Bool(!operand.is_true()),
        (Equal, [left, right]) => Value::Bool(left == right),
        (Less, [left, right]) => Value::Bool(left < right),
        (LessEqual, [left, right]) => Value::Bool(left <= right),
        (Greater, [left, right]) => Value::Bool(left > right),
        (GreaterEqual, [left, right]) => Value::Bool(left >= right),
        (Divide | Modulo, [_, divisor]) if divisor.number().is_some_and(|it| it.is_zero()) => {
            return Err(Fault::DivisionByZero.at(span));
        }
        (ToPerm, [Value::Int(number)]) => Value::Perm(Fraction::from(*number)),
        (Negate | Add | Subtract | Multiply | Divide | Modulo, _) => {
            arithmetic(operator, operands).ok_or(Undecided::LargeNumber)?
        }
        (Collection, _) => collection(operands.to_vec(), ty),
        (Size, [whole]) => Value::Int(whole.elements().len() as i128),
        (Contains, [part, Value::Multiset(all)]) => Value::Int(count(all, part) as i128),
        (Contains, [part, whole]) => Value::Bool(whole.elements().contains(part)),
        (_, [Value::Map(entries), rest @ ..]) => on_map(operator, entries, rest, span)?,
        (Range, [Value::Int(low), Value::Int(high)]) if high.saturating_sub(*low) <= LONGEST => {
            Value::Seq((*low..*high).map(Value::Int).collect())
        }
        (_, [Value::Seq(all), rest @ ..]) => on_sequence(operator, all, rest, span)?,
        (Union | Intersection | Difference | Subset, [left, right]) => {
            on_bags(operator, left.elements(), right.elements(), ty)
        }
        _ => return Err(Undecided::LargeNumber.into()),
    })
}

fn arithmetic(operator: Operator, operands: &[Value]) -> Option<Value> {
    use Operator::*;
    use Value::{Int, Perm};
    Some(match (operator, operands) {
        (Negate, [Int(a)]) => Int(a.checked_neg()?),
        (Add, [Int(a), Int(b)]) => Int(a.checked_add(b)?),
        (Subtract, [Int(a), Int(b)]) => Int(a.checked_sub(b)?),
        (Multiply, [Int(a), Int(b)]) => Int(a.checked_mul(b)?),
        (Divide, [Int(a), Int(b)]) => Int(a.checked_div_euclid(*b)?),
        (Modulo, [Int(a), Int(b)]) => Int(a.checked_rem_euclid(*b)?),
        (Negate, [Perm(a)]) => Perm(Fraction::zero().checked_sub(a)?),
        (Add, [Perm(a), Perm(b)]) => Perm(a.checked_add(b)?),
        (Subtract, [Perm(a), Perm(b)]) => Perm(a.checked_sub(b)?),
        (Multiply, [Perm(a), Perm(b)]) => Perm(a.checked_mul(b)?),
        (Divide, [Perm(a), Perm(b)]) => Perm(a.checked_div(b)?),
        _ => return None,
    })
}

/// The collection of a type with these elements, or for a map with keys and values in turn.
pub fn collection(elements: Vec<Value>, ty: &Type) -> Value {
    match ty {
        Type::Set(_) => Value::set(elements),
        Type::Multiset(_) => Value::multiset(elements),
        Type::Map(..) => {
            let entries = elements.chunks(2).map(|entry| (entry[0].clone(), entry[1].clone()));
            Value::Map(entries.collect::<BTreeMap<_, _>>().into())
        }
        _ => Value::Seq(elements.into()),
    }
}

fn on_sequence(operator: Operator, all: &[Value], rest: &[Value], span: Span) -> Result<Value> {
    let position = |index: i128| match usize::try_from(index) {
        Ok(index) if index < all.len() => Ok(index),
        _ => Err(Fault::OutOfBounds.at(span)),
    };
    let clamped = |count: i128| count.clamp(0, all.len() as i128) as usize;
    let mut result = all.to_vec();
    match (operator, rest) {
        (Operator::Index, [Value::Int(index)]) => return Ok(all[position(*index)?].clone()),
        (Operator::Update, [Value::Int(index), value]) => result[position(*index)?] = value.clone(),
        (Operator::Take, [Value::Int(count)]) => result.truncate(clamped(*count)),
        (Operator::Drop, [Value::Int(count)]) => result = result.split_off(clamped(*count)),
        (Operator::Append, [more]) if all.len() as i128 <= LONGEST => {
            result.extend(more.elements())
        }
        _ => return Err(Undecided::LargeNumber.into()),
    }
    Ok(Value::Seq(result.into()))
}

fn on_map(
    operator: Operator,
    entries: &BTreeMap<Value, Value>,
    rest: &[Value],
    span: Span,
) -> Result<Value> {
    match (operator, rest) {
        (_, [key]) => entries.get(key).cloned().ok_or_else(|| Fault::MissingKey.at(span)),
        (_, [key, value]) => {
            let mut updated = entries.clone();
            updated.insert(key.clone(), value.clone());
            Ok(Value::Map(updated.into()))
        }
        (Operator::Keys, _) => Ok(Value::set(entries.keys().cloned().collect())),
        _ => Ok(Value::set(entries.values().cloned().collect())),
    }
}

/// On sets and multisets alike, as a set is a multiset without repeats.
fn on_bags(operator: Operator, left: Vec<Value>, mut right: Vec<Value>, ty: &Type) -> Value {
    if operator == Operator::Union {
        return collection([left, right].concat(), ty);
    }
    let (common, only_left): (Vec<_>, Vec<_>) = left.into_iter().partition(|element| {
        let partner = right.iter().position(|other| other == element);
        partner.map(|index| right.remove(index)).is_some()
    });
    match operator {
        Operator::Subset => Value::Bool(only_left.is_empty()),
        Operator::Intersection => collection(common, ty),
        _ => collection(only_left, ty),
    }
}

fn count(all: &[Value], wanted: &Value) -> usize {
    all.iter().filter(|element| *element == wanted).count()
}
