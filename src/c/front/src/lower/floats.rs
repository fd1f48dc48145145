//! Floats. An operation on constants is computed here, and any other is left to an engine.

use super::*;
use crate::BinaryOperator::{And, Less, LessEqual};

pub fn numeric(ty: &Type) -> Numeric {
    match ty {
        Type::Integer(scalar) => Numeric::Integer(*scalar),
        Type::Float(4) => Numeric::Float,
        Type::Float(8) => Numeric::Double,
        _ => Numeric::LongDouble,
    }
}

/// The type whose bits carry a float.
fn carrier(ty: Numeric) -> Numeric {
    if ty == Numeric::Float { ty } else { Numeric::Double }
}

/// One bit: the whole part of a float is a value of the integer type. Without their sign, floats
/// are ordered as their bits are, and those of NaN come last.
fn is_convertible(float: &Expression, from: Numeric, to: Scalar) -> Expression {
    let range = range::Range::of_type(to);
    let bits = |number: i128| carrier(from).encode(number as f64).unwrap_or_default();
    let constant = |bits| Expression::constant(bits, float.scalar);
    let sign = 1 << (float.scalar.bits - 1);
    let size = float.clone().binary(And, constant(sign - 1));
    // The bound below the least value may be no float, and then rounds to that value.
    let lower = if bits(1 - range.low) == bits(-range.low) { LessEqual } else { Less };
    float.clone().binary(Less, constant(sign)).select(
        size.clone().binary(Less, constant(bits(range.high + 1))),
        size.binary(lower, constant(bits(1 - range.low))),
    )
}

impl Lowerer<'_> {
    pub fn float_type(&self, ty: Numeric) -> Type {
        match ty {
            Numeric::Integer(scalar) => Type::Integer(scalar),
            Numeric::Float => Type::Float(4),
            Numeric::Double => Type::Float(8),
            Numeric::LongDouble => self.long_double(),
        }
    }

    pub fn float(&self, number: f64, ty: &Type) -> Value {
        self.constant(carrier(numeric(ty)).encode(number).unwrap_or_default(), ty)
    }

    pub fn operate(
        &mut self,
        operation: Operation,
        arguments: Vec<Expression>,
        result: &Type,
        span: Span,
    ) -> Value {
        let known: Option<Vec<u64>> = arguments.iter().map(Expression::as_constant).collect();
        match known.and_then(|known| operation.evaluate(&known)) {
            Some(bits) => self.constant(bits, result),
            None => self.produce(result, span, |target| Action::Approximate {
                target,
                operation,
                arguments,
            }),
        }
    }

    /// From a float, to one, or both.
    pub fn convert_float(&mut self, value: Value, ty: &Type, span: Span) -> Value {
        let from = numeric(&value.ty);
        let to = numeric(ty);
        let mut bits = value.expression;
        // As in `(double)1.5L`, which is how GCC spells the constants of `float.h`.
        if from == Numeric::LongDouble && to == Numeric::Double && bits.as_constant().is_some() {
            return Value { ty: ty.clone(), expression: bits };
        }
        if let Numeric::Integer(scalar) = to
            && self.options.asks(Check::Other)
            && self.mode == Mode::Running
            && !self.options.partial
        {
            bits = self.repeatable(bits, span);
            self.check(
                is_convertible(&bits, from, scalar),
                Fault::FloatConversion,
                Vec::new(),
                span,
            );
        }
        self.operate(Operation::Convert { from, to }, vec![bits], ty, span)
    }

    /// None if it is no function of `math.h` on floats of one type.
    pub fn math(&mut self, name: &str, arguments: &[Value], span: Span) -> Checked<Option<Value>> {
        let Some((plain, numeric)) = standard::math(name) else { return Ok(None) };
        let ty = self.float_type(numeric);
        let mut operands = Vec::new();
        for argument in arguments {
            if !matches!(argument.ty, Type::Integer(_) | Type::Float(_)) {
                return Ok(None);
            }
            operands.push(self.assignable(argument.clone(), &ty, span)?.expression);
        }
        self.disturb_errno(name, arguments, span)?;
        Ok(Some(self.operate(Operation::Math(plain.into(), numeric), operands, &ty, span)))
    }
}
