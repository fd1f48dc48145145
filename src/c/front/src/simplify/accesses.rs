//! The condition under which an access, or arithmetic on a pointer, is valid.

use std::ops::RangeInclusive;

use crate::BinaryOperator::*;
use crate::*;

/// A step of fewer bytes is not checked for leaving the region. It would take thousands of them,
/// with no access in between, to get near another object.
const SMALL_STEP: i128 = 1 << 8;

/// An address taken apart: `base + constant + Σ index × stride`.
pub struct Path {
    /// If it is an object's address, its offset has moved into `constant`.
    pub base: Expression,
    constant: i128,
    steps: Vec<Step>,
}

struct Step {
    /// In the type that the source gave it, where that is narrower than a pointer.
    index: Expression,
    stride: i128,
}

pub fn truth(holds: bool) -> Expression {
    Expression::constant(holds.into(), Scalar::BOOL)
}

pub fn both(left: Expression, right: Expression) -> Expression {
    match (left.as_constant(), right.as_constant()) {
        (Some(1), _) | (_, Some(0)) => right,
        (Some(_), _) | (_, Some(_)) => left,
        _ => left.binary(And, right),
    }
}

pub fn either(left: Expression, right: Expression) -> Expression {
    match (left.as_constant(), right.as_constant()) {
        (Some(0), _) | (_, Some(1)) => right,
        (Some(_), _) | (_, Some(_)) => left,
        _ => left.binary(Or, right),
    }
}

/// The numbers that an expression can stand for, as far as its form shows.
fn range(expression: &Expression) -> RangeInclusive<i128> {
    let scalar = expression.scalar;
    let magnitude = 1i128 << (scalar.bits - u8::from(scalar.signed));
    let literal = |part: &Expression| part.as_constant().map(|bits| scalar.number(bits));
    match &expression.kind {
        ExpressionKind::Constant(bits) => scalar.number(*bits)..=scalar.number(*bits),
        ExpressionKind::Convert(inner) if scalar.holds_all_of(inner.scalar) => range(inner),
        ExpressionKind::Binary(And, parts) if let Some(mask @ 0..) = literal(&parts[1]) => 0..=mask,
        ExpressionKind::Binary(Remainder, parts) if let Some(by @ 1..) = literal(&parts[1]) => {
            if *range(&parts[0]).start() < 0 {
                1 - by..=by - 1
            } else {
                0..=by - 1
            }
        }
        _ if scalar.signed => -magnitude..=magnitude - 1,
        _ => 0..=magnitude - 1,
    }
}

/// Says that a number lies in a range, without the comparisons that its form settles.
pub fn is_between(number: &Expression, wanted: RangeInclusive<i128>) -> Expression {
    let possible = range(number);
    if wanted.is_empty() || possible.start() > wanted.end() || possible.end() < wanted.start() {
        return truth(false);
    }
    let compare = |operator, bound: i128| {
        number.clone().binary(operator, Expression::constant(bound as u64, number.scalar))
    };
    let mut holds = truth(true);
    if possible.start() < wanted.start() {
        holds = compare(GreaterEqual, *wanted.start());
    }
    if possible.end() > wanted.end() {
        holds = both(holds, compare(Less, wanted.end() + 1));
    }
    holds
}

impl Path {
    pub fn of(address: &Expression) -> Path {
        let signed = Scalar { signed: true, ..address.scalar };
        match &address.kind {
            ExpressionKind::Binary(Advance, parts) => {
                let mut path = Path::of(&parts[0]);
                let (index, stride) = match &parts[1].kind {
                    ExpressionKind::Constant(bytes) => {
                        path.constant += signed.number(*bytes);
                        return path;
                    }
                    ExpressionKind::Binary(Multiply, by)
                        if let Some(size) = by[1].as_constant() =>
                    {
                        (&by[0], signed.number(size))
                    }
                    _ => (&parts[1], 1),
                };
                let index = match &index.kind {
                    ExpressionKind::Convert(inner) if signed.holds_all_of(inner.scalar) => {
                        Expression::clone(inner)
                    }
                    _ => index.clone().convert(signed),
                };
                if stride != 0 {
                    path.steps.push(Step { index, stride });
                }
                path
            }
            &ExpressionKind::Address { object, offset } => Path {
                base: Expression {
                    kind: ExpressionKind::Address { object, offset: 0 },
                    ..*address
                },
                constant: signed.number(offset),
                steps: Vec::new(),
            },
            _ => Path { base: address.clone(), constant: 0, steps: Vec::new() },
        }
    }

    fn word(&self, value: i128) -> Expression {
        Expression::constant(value as u64, self.base.scalar)
    }

    /// The bytes from the base to the address.
    pub fn distance(&self) -> Expression {
        self.added_to(None)
    }

    fn added_to(&self, start: Option<Expression>) -> Expression {
        let scaled = |step: &Step| {
            step.index.clone().convert(self.base.scalar).binary(Multiply, self.word(step.stride))
        };
        let parts = start.into_iter().chain(self.steps.iter().map(scaled));
        let sum = parts.reduce(|sum, part| sum.binary(Add, part)).unwrap_or(self.word(0));
        sum.binary(Add, self.word(self.constant))
    }

    /// No index is so large that its bytes wrap around.
    fn is_exact(&self) -> Expression {
        let most = 1i128 << (self.base.scalar.bits - 1);
        let fits = |step: &Step| {
            is_between(&step.index, -most / step.stride.abs()..=(most - 1) / step.stride.abs())
        };
        self.steps.iter().map(fits).fold(truth(true), both)
    }

    /// All `bytes` bytes from the address on lie in the live object of the base.
    pub fn is_inside(&self, program: &Program, bytes: &Expression) -> Expression {
        let object = self.base.base_object().map(|object| &program[object]);
        if let (Some(object), Some(bytes @ 1..)) = (object, bytes.as_constant()) {
            let room = i128::from(object.size) - i128::from(bytes) - self.constant;
            match &self.steps[..] {
                [] => return truth(self.constant >= 0 && room >= 0),
                [Step { index, stride: stride @ 1.. }] => {
                    let least = -self.constant.div_euclid(*stride);
                    return is_between(index, least..=room.div_euclid(*stride));
                }
                _ => {}
            }
        }
        let (offset, size) = match object {
            Some(object) => (self.distance(), self.word(object.size.into())),
            None if self.base.as_constant().is_some() => (self.word(0), self.word(0)),
            None => {
                let start = self.base.clone().query(Query::Offset);
                (self.added_to(Some(start)), self.base.clone().query(Query::Size))
            }
        };
        let starts_inside = offset.clone().binary(Less, size.clone());
        let ends_inside = match bytes.as_constant() {
            Some(1) => truth(true),
            Some(..0x4000_0000) => offset.binary(Add, bytes.clone()).binary(LessEqual, size),
            _ => bytes.clone().binary(LessEqual, size.binary(Subtract, offset)),
        };
        let is_inside = both(self.is_exact(), both(starts_inside, ends_inside));
        either(bytes.clone().binary(Equal, self.word(0)), is_inside)
    }

    /// The address still names the object of the base.
    pub fn stays_near(&self, program: &Program) -> Expression {
        let reach = |step: &Step| {
            let range = range(&step.index);
            range.start().abs().max(range.end().abs()).saturating_mul(step.stride.abs())
        };
        let farthest = self.steps.iter().map(reach).fold(self.constant.abs(), i128::saturating_add);
        let margin = i128::from(program.space().margin());
        let is_named = self.base.base_object().is_some();
        if farthest <= SMALL_STEP || is_named && farthest < margin {
            return truth(true);
        }
        let start = (!is_named).then(|| self.base.clone().query(Query::Offset));
        let position = self.added_to(start).binary(Add, self.word(margin));
        both(
            self.is_exact(),
            position.binary(Less, self.word(program.space().region_size().into())),
        )
    }
}
