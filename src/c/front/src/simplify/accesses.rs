//! The condition under which an access, or arithmetic on a pointer, is valid.

use crate::BinaryOperator::*;
use crate::range::{Range, is_within};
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
            let stride = step.stride.abs();
            is_within(&step.index, Range { low: -most / stride, high: (most - 1) / stride })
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
                    return is_within(index, Range { low: least, high: room.div_euclid(*stride) });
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
            let Range { low, high } = Range::of(&step.index);
            low.abs().max(high.abs()).saturating_mul(step.stride.abs())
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
