//! Conversions and operators.

use super::*;
use crate::BinaryOperator::*;

const FLOATS: &str = "floating-point arithmetic";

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

/// The number in a constant `float` or `double`.
fn float_of(value: &Value) -> Option<f64> {
    match value.ty {
        Type::Float(4) => Some(f32::from_bits(value.expression.as_constant()? as u32).into()),
        Type::Float(8) => Some(f64::from_bits(value.expression.as_constant()?)),
        _ => None,
    }
}

/// The result of an operation on constant `double`s, if no rounding can change it.
fn exact_result(operator: BinaryOperator, operands: [&Value; 2]) -> Option<f64> {
    let is_small_whole = |number: &f64| number.fract() == 0.0 && number.abs() < 2f64.powi(53);
    let [left, right] = operands.map(|it| float_of(it).filter(|_| it.ty == Type::Float(8)));
    let (left, right) = (left.filter(is_small_whole)?, right.filter(is_small_whole)?);
    let result = match operator {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        _ => return None,
    };
    Some(result).filter(is_small_whole)
}

impl Lowerer<'_> {
    pub fn float(&self, number: f64, ty: &Type) -> Value {
        self.constant(
            if *ty == Type::Float(4) { (number as f32).to_bits().into() } else { number.to_bits() },
            ty,
        )
    }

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

    fn convert_float(&mut self, value: Value, to: &Type, span: Span) -> Value {
        let scalar = value.expression.scalar;
        let small_integer =
            value.expression.as_constant().filter(|_| matches!(value.ty, Type::Integer(_)));
        let small_integer = small_integer.and_then(|bits| i32::try_from(scalar.number(bits)).ok());
        match (float_of(&value).or(small_integer.map(f64::from)), to) {
            (Some(number), Type::Float(4 | 8)) => self.float(number, to),
            (Some(number), &Type::Integer(target))
                if !number.is_nan()
                    && target.number(target.truncate(number as i128 as u64)) == number as i128 =>
            {
                self.constant(number as i128 as u64, to)
            }
            _ => {
                let operation = format!(
                    "{FLOATS} (from {} to {})",
                    self.precise_name(&value.ty),
                    self.precise_name(to)
                );
                self.approximate(to, &operation, vec![value.expression], span)
            }
        }
    }

    fn precise_name(&self, ty: &Type) -> String {
        format!(
            "`{}{}`",
            if matches!(ty, Type::Float(9..)) { "long " } else { "" },
            self.layouts.show(ty)
        )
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
        // A guard repeats the operands. Copies keep terms small, and shared data is read once.
        let needs_guard = matches!(operator, Divide | Remainder | ShiftLeft | ShiftRight)
            && right.expression.as_constant().is_none();
        let (left, right) = if needs_guard {
            (self.simple(left, span)?, self.simple(right, span)?)
        } else {
            (left, right)
        };
        let ty = match (&left.ty, operator, &right.ty) {
            (Type::Integer(_), ShiftLeft | ShiftRight, Type::Integer(_)) => {
                return Ok(self.shift(operator, promoted(left), promoted(right).expression, span));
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
        if let Some(number) = exact_result(operator, [&left, &right]) {
            return Ok(self.float(number, &ty));
        }
        let (left, right) = (left.expression, right.expression);
        let result = if operator.is_comparison() { Type::BOOL } else { ty.clone() };
        let expression = match (&ty, operator) {
            (Type::Float(_), _) => {
                let operation =
                    format!("{FLOATS} (`{}` on {})", operator.symbol(), self.precise_name(&ty));
                self.approximate(&result, &operation, vec![left, right], span).expression
            }
            (_, Divide | Remainder) => {
                let is_defined = right.clone().is_nonzero();
                let operation =
                    if operator == Divide { "a division by zero" } else { "a remainder by zero" };
                self.guarded(
                    is_defined,
                    left.clone().binary(operator, right),
                    operation,
                    vec![left],
                    span,
                )
            }
            _ => left.binary(operator, right),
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
            _ if self.options.purpose == Purpose::Equivalence => self.settle(value, span),
            _ => Ok(value),
        }
    }

    fn shift(
        &mut self,
        operator: BinaryOperator,
        Value { ty, expression }: Value,
        count: Expression,
        span: Span,
    ) -> Value {
        let unsigned = Scalar::unsigned(count.scalar.bits);
        let is_defined = count
            .clone()
            .convert(unsigned)
            .binary(Less, Expression::constant(expression.scalar.bits.into(), unsigned));
        let shifted = expression.clone().binary(operator, count.clone().convert(expression.scalar));
        let operation = format!("an oversized shift (`{}`)", operator.symbol());
        Value {
            ty,
            expression: self.guarded(
                is_defined,
                shifted,
                &operation,
                vec![expression, count],
                span,
            ),
        }
    }

    /// `exact` where it is defined, and an approximate value elsewhere.
    fn guarded(
        &mut self,
        is_defined: Expression,
        exact: Expression,
        operation: &str,
        arguments: Vec<Expression>,
        span: Span,
    ) -> Expression {
        if is_defined.as_constant() == Some(1) {
            return exact;
        }
        let otherwise = self.approximate(&Type::Integer(exact.scalar), operation, arguments, span);
        is_defined.select(exact, otherwise.expression)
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
