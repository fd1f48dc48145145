//! Conversions and operators.

use super::*;
use crate::BinaryOperator::*;

pub fn promoted(value: Value) -> Value {
    match value.ty {
        Type::Integer(scalar) if scalar.bits < 32 => {
            Value { ty: Type::INT, expression: value.expression.convert(Scalar::INT) }
        }
        _ => value,
    }
}

/// One bit as the `int` that C makes of it.
pub fn truth_value(condition: Expression) -> Value {
    Value { ty: Type::INT, expression: condition.convert(Scalar::INT) }
}

/// The usual arithmetic conversions.
pub fn common_type(left: &Type, right: &Type) -> Option<Type> {
    Some(match (left, right) {
        (Type::Integer(left), Type::Integer(right)) => {
            let rank = |scalar: &Scalar| (scalar.bits, !scalar.signed);
            Type::Integer([*left, *right, Scalar::INT].into_iter().max_by_key(rank)?)
        }
        (Type::Float(left), Type::Float(right)) => Type::Float(*left.max(right)),
        (float @ Type::Float(_), Type::Integer(_)) | (Type::Integer(_), float @ Type::Float(_)) => {
            float.clone()
        }
        _ => return None,
    })
}

impl Lowerer<'_> {
    /// Converts as an assignment or a cast does. Like GCC, it lets integers and pointers mix.
    pub fn assignable(&mut self, value: Value, to: &Type, span: Span) -> Checked<Value> {
        let expression = match (&value.ty, to) {
            (from, to) if from == to && *from != Type::Void => value.expression,
            (from, &Type::BOOL) if from.is_scalar() => self.truth(value, span)?,
            (Type::Integer(_) | Type::Pointer(_), Type::Integer(_) | Type::Pointer(_)) => {
                value.expression.convert(self.layouts.scalar(to))
            }
            (Type::Integer(_) | Type::Float(_), Type::Integer(_) | Type::Float(_)) => {
                return Ok(self.convert_float(value, to, span));
            }
            (Type::Void, _) => return invalid(span, "This is `void`, so it has no value."),
            (from, to) => {
                let (from, to) = (self.layouts.show(from), self.layouts.show(to));
                return invalid(span, format!("`{from}` cannot be converted to `{to}`."));
            }
        };
        Ok(Value { ty: to.clone(), expression })
    }

    /// One bit: is the value other than zero?
    pub fn truth(&mut self, value: Value, span: Span) -> Checked<Expression> {
        match value.ty {
            Type::Integer(_) | Type::Pointer(_) => Ok(value.expression.is_nonzero()),
            Type::Float(_) => {
                let zero = self.float(0.0, &value.ty);
                Ok(self.binary(NotEqual, value, zero, span)?.expression.is_nonzero())
            }
            other => {
                invalid(span, format!("A condition cannot be `{}`.", self.layouts.show(&other)))
            }
        }
    }

    pub fn unary(&mut self, prefix: Prefix, value: Value, span: Span) -> Checked<Value> {
        let Value { ty, expression } = promoted(value);
        let expression = match (prefix, &ty) {
            (Prefix::Not, _) => {
                return Ok(truth_value(
                    self.truth(Value { ty, expression }, span)?.unary(UnaryOperator::Not),
                ));
            }
            (Prefix::Plus, Type::Integer(_) | Type::Float(_)) => expression,
            (Prefix::Arithmetic(UnaryOperator::Negate), Type::Integer(_)) => {
                self.negation(expression, span)
            }
            (Prefix::Arithmetic(operator), Type::Integer(_)) => expression.unary(operator),
            (Prefix::Arithmetic(UnaryOperator::Negate), Type::Float(_)) => {
                let sign =
                    Expression::constant(1 << (expression.scalar.bits - 1), expression.scalar);
                expression.binary(Xor, sign)
            }
            _ => {
                return invalid(
                    span,
                    format!("This operator does not apply to `{}`.", self.layouts.show(&ty)),
                );
            }
        };
        Ok(Value { ty, expression })
    }

    pub fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Value,
        right: Value,
        span: Span,
    ) -> Checked<Value> {
        if let (Type::Pointer(_), Type::Pointer(_)) = (&left.ty, &right.ty)
            && !matches!(operator, Equal | NotEqual)
        {
            self.require_same_object(&left.expression, &right.expression, span);
        }
        let ty = match (&left.ty, operator, &right.ty) {
            (Type::Integer(_), ShiftLeft | ShiftRight, Type::Integer(_)) => {
                let Value { ty, expression } = promoted(left);
                let expression = self.shift(operator, expression, promoted(right).expression, span);
                return Ok(Value { ty, expression });
            }
            (Type::Pointer(_), Add | Subtract, Type::Integer(_)) => {
                return self.offset(operator, left, right, span);
            }
            (Type::Integer(_), Add, Type::Pointer(_)) => {
                return self.offset(operator, right, left, span);
            }
            (Type::Pointer(target), Subtract, Type::Pointer(_)) => {
                let signed = Scalar { signed: true, ..self.program.pointer };
                let size = self.size_of(target, span)?.convert(signed);
                let bytes = left.expression.binary(Subtract, right.expression).convert(signed);
                return Ok(Value {
                    ty: Type::Integer(signed),
                    expression: bytes.binary(Divide, size),
                });
            }
            (Type::Pointer(_), _, Type::Pointer(_) | Type::Integer(_))
            | (Type::Integer(_), _, Type::Pointer(_))
                if operator.is_comparison() =>
            {
                Some(self.size_type())
            }
            (first, Remainder | And | Or | Xor | ShiftLeft | ShiftRight, second) => {
                common_type(first, second).filter(|ty| matches!(ty, Type::Integer(_)))
            }
            (first, _, second) => common_type(first, second),
        };
        let Some(ty) = ty else {
            let (symbol, left, right) =
                (operator.symbol(), self.layouts.show(&left.ty), self.layouts.show(&right.ty));
            return invalid(span, format!("`{symbol}` does not apply to `{left}` and `{right}`."));
        };
        let (left, right) = (self.assignable(left, &ty, span)?, self.assignable(right, &ty, span)?);
        let (left, right) = (left.expression, right.expression);
        let result = if operator.is_comparison() { Type::BOOL } else { ty.clone() };
        let expression = match ty {
            Type::Float(_) => {
                let operation = Operation::Float(operator, floats::numeric(&ty));
                self.operate(operation, vec![left, right], &result, span).expression
            }
            _ => self.checked(operator, left, right, span),
        };
        Ok(promoted(Value { ty: result, expression }))
    }

    /// A value that may be repeated in an expression.
    pub fn simple(&mut self, value: Value, span: Span) -> Checked<Value> {
        match value.expression.operands() {
            [_, _, ..] if value.ty.is_scalar() => Ok(self.copy(value, span)),
            [only] if value.ty.is_scalar() && !only.operands().is_empty() => {
                Ok(self.copy(value, span))
            }
            _ if self.options.purpose == Purpose::Equivalence || self.may_have_threads() => {
                self.settle(value, span)
            }
            _ => Ok(value),
        }
    }

    fn offset(
        &mut self,
        operator: BinaryOperator,
        pointer: Value,
        index: Value,
        span: Span,
    ) -> Checked<Value> {
        let size = self.size_of(&self.dereference(pointer.clone(), span)?.ty, span)?;
        let stride = if operator == Subtract { size.unary(UnaryOperator::Negate) } else { size };
        let bytes = index.expression.convert(self.program.pointer).binary(Multiply, stride);
        Ok(Value { expression: pointer.expression.binary(Advance, bytes), ..pointer })
    }
}
