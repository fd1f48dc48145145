//! The values and side effects of expressions. `order.rs` has the orders other than left to right.

use super::types::BitField;
use super::*;
use crate::literal::Number;

/// With the final zero.
pub fn string_bytes(pieces: &[&str], span: Span) -> Checked<Vec<u8>> {
    let pieces =
        pieces.iter().map(|piece| literal::bytes(piece, span)).collect::<Checked<Vec<_>>>()?;
    Ok(pieces.into_iter().flatten().chain([0]).collect())
}

impl<'a> Lowerer<'a> {
    pub fn value(&mut self, expr: &'a Expr<'a>) -> Checked<Value> {
        self.in_order(expr, &|this| this.value_now(expr))
    }

    fn value_now(&mut self, expr: &'a Expr<'a>) -> Checked<Value> {
        let operand = self.operand(expr)?;
        self.value_of(operand, expr.span)
    }

    /// The value of what [`Lowerer::operand`] gives.
    pub fn value_of(&mut self, operand: Result<Operand, Value>, span: Span) -> Checked<Value> {
        match operand {
            Ok(operand) => {
                if !matches!(operand.ty, Type::Array(..) | Type::Function(_)) {
                    self.note_access(&operand, Access::Read);
                }
                self.read(operand, span)
            }
            Err(value) => Ok(value),
        }
    }

    /// For an expression whose value nobody uses.
    pub fn effects(&mut self, expr: &'a Expr<'a>) -> Checked<()> {
        let work = |this: &mut Self| {
            match &*expr.form {
                Form::Step { .. } | Form::Assign(..) | Form::Call(..) | Form::Comma(_) => {
                    this.computed(expr, false)?;
                }
                Form::Conditional(test, Some(then), otherwise) if expr.has_effects => {
                    this.either_effect(test, [then, otherwise])?
                }
                _ => {
                    // Its reads of memory must still be valid.
                    let value = this.value_now(expr)?;
                    if value.ty.is_scalar() {
                        this.settle(value, expr.span)?;
                    }
                }
            }
            Ok(this.constant(0, &Type::Void))
        };
        self.in_order(expr, &work).map(drop)
    }

    pub fn integer(&mut self, expr: &'a Expr<'a>) -> Checked<Expression> {
        let value = self.value(expr)?;
        match value.ty {
            Type::Integer(_) => Ok(arithmetic::promoted(value).expression),
            other => invalid(
                expr.span,
                format!("This must be an integer, but is `{}`.", self.layouts.show(&other)),
            ),
        }
    }

    pub fn constant_integer(&mut self, expr: &'a Expr<'a>) -> Checked<i128> {
        let value = self.detached(|this| this.integer(expr))?;
        value.as_constant().map_or_else(
            || invalid(expr.span, "This must be a constant."),
            |bits| Ok(value.scalar.number(bits)),
        )
    }

    pub fn pair(&mut self, left: &'a Expr<'a>, right: &'a Expr<'a>) -> Checked<(Value, Value)> {
        let mut first = self.value(left)?;
        if right.has_effects {
            first = self.settle(first, left.span)?;
        }
        Ok((first, self.value(right)?))
    }

    /// An expression that names no place.
    pub fn computed(&mut self, expr: &'a Expr<'a>, is_used: bool) -> Checked<Value> {
        let span = expr.span;
        match &*expr.form {
            Form::Number(text) => self.number(text, span),
            Form::Character(text) => Ok(self.constant(literal::character(text, span)?, &Type::INT)),
            Form::Prefix(Prefix::Address, operand) => self.address(operand),
            Form::Prefix(prefix, operand) => {
                self.value(operand).and_then(|value| self.unary(*prefix, value, span))
            }
            Form::Infix(Infix::Arithmetic(operator), left, right) => self
                .pair(left, right)
                .and_then(|(left, right)| self.binary(*operator, left, right, span)),
            Form::Infix(operator, left, right) => {
                self.logical(*operator == Infix::And, left, right, expr)
            }
            Form::Conditional(test, then, otherwise) => {
                self.conditional(test, then.as_ref(), otherwise, expr)
            }
            Form::Assign(operator, target, value) => {
                self.assign(*operator, target, value, is_used, span)
            }
            Form::Step { operator, target, is_postfix } => {
                self.step(*operator, target, is_used.then_some(*is_postfix), span)
            }
            Form::Comma(parts) => self.sequence(parts, is_used),
            Form::Call(callee, arguments) => self.call(callee, arguments, is_used, span),
            Form::Cast(name, operand) => self.cast(name, operand, span),
            Form::Block(statements) => self.block_value(statements, span),
            _ => self.rare(expr),
        }
    }

    fn rare(&mut self, expr: &'a Expr<'a>) -> Checked<Value> {
        let expression = match &*expr.form {
            Form::SizeOf(subject) => {
                self.type_of(subject).and_then(|ty| self.size_of(&ty, expr.span))?
            }
            Form::AlignOf(subject) => {
                self.type_of(subject).map(|ty| self.word(self.layouts.alignment(&ty)))?
            }
            Form::OffsetOf(name, designators) => {
                let mut part = Operand::new(self.type_name(name)?, Place::Memory(self.word(0)));
                for designator in designators {
                    let (path, _) = self.designated(&part.ty, designator)?;
                    part = self.follow(part, &path);
                }
                let Place::Memory(offset) = part.place else {
                    return invalid(expr.span, "A bit-field has no offset.");
                };
                offset
            }
            Form::NextArgument(list, name) => {
                let ty = self.type_name(name)?;
                return self.next_argument(list, ty, expr.span);
            }
            Form::Unsupported(what) => {
                return Ok(self.approximate(
                    &Type::Void.pointer(),
                    &what.to_lowercase(),
                    Vec::new(),
                    expr.span,
                ));
            }
            _ => return error::too_deep(expr.span),
        };
        Ok(Value { ty: self.size_type(), expression })
    }

    fn number(&self, text: &str, span: Span) -> Checked<Value> {
        Ok(match literal::number(text, span, 32, self.program.pointer.bits)? {
            Number::Integer(value, scalar) => self.constant(value, &Type::Integer(scalar)),
            Number::Float(value, size) => {
                self.float(value, &size.map_or(self.long_double(), Type::Float))
            }
        })
    }

    fn address(&mut self, expr: &'a Expr<'a>) -> Checked<Value> {
        let operand = match &*expr.form {
            Form::Index(array, index) => Ok(self.element(array, index, false, expr.span)?),
            _ => self.operand(expr)?,
        };
        match operand {
            Ok(Operand { ty, place: Place::Memory(expression), .. }) => {
                Ok(Value { ty: ty.pointer(), expression })
            }
            _ => invalid(expr.span, "This has no address."),
        }
    }

    fn sequence(&mut self, parts: &'a [Expr<'a>], is_used: bool) -> Checked<Value> {
        let (last, others) = parts.split_last().expect("a comma has operands");
        others.iter().try_for_each(|part| self.effects(part))?;
        if is_used {
            self.value(last)
        } else {
            self.effects(last).map(|()| self.constant(0, &Type::Void))
        }
    }

    fn cast(
        &mut self,
        name: &'a TypeName<'a>,
        operand: &'a Expr<'a>,
        span: Span,
    ) -> Checked<Value> {
        let ty = self.type_name(name)?;
        if ty == Type::Void {
            return self.effects(operand).map(|()| self.constant(0, &ty));
        }
        let mut value = self.value(operand)?;
        if matches!((&value.ty, &ty), (Type::Pointer(_), Type::Integer(scalar)) if scalar.bits > 1)
        {
            value = self.expose(value, span);
        }
        self.assignable(value, &ty, span)
    }

    fn assign(
        &mut self,
        operator: Option<BinaryOperator>,
        target: &'a Expr<'a>,
        source: &'a Expr<'a>,
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        let mut operand = self.target(target)?;
        if source.has_effects || operator.is_some() && self.may_have_threads() {
            operand = self.settle_address(operand, target.span)?;
        }
        // A call on the right comes before the read of the target, as C11 demands.
        let mut value = self.value(source)?;
        self.note_access(&operand, Access::Write);
        if let Some(operator) = operator {
            value = self.binary(operator, self.read(operand.clone(), span)?, value, span)?;
        }
        self.update(operand, value, is_used, span)
    }

    /// `is_postfix` is none when the value is not used.
    fn step(
        &mut self,
        operator: BinaryOperator,
        target: &'a Expr<'a>,
        is_postfix: Option<bool>,
        span: Span,
    ) -> Checked<Value> {
        let mut operand = self.target(target)?;
        if self.may_have_threads() {
            operand = self.settle_address(operand, target.span)?;
        }
        self.note_access(&operand, Access::Write);
        let mut before = self.read(operand.clone(), span)?;
        if is_postfix == Some(true) && before.ty.is_scalar() {
            before = self.copy(before, span);
        }
        let after = self.binary(operator, before.clone(), self.constant(1, &Type::INT), span)?;
        let after = self.update(operand, after, is_postfix == Some(false), span)?;
        Ok(if is_postfix == Some(true) { before } else { after })
    }

    /// Writes a value, and gives what the place then holds.
    fn update(
        &mut self,
        operand: Operand,
        value: Value,
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        let mut value = self.assignable(value, &operand.ty, span)?;
        let is_local = matches!(operand.place, Place::Variable(variable) if self.program[variable].owner.is_some());
        if is_used && !is_local {
            value = if value.ty.is_scalar() {
                self.copy(value, span)
            } else {
                self.settle(value, span)?
            };
        }
        self.write(&operand, value.clone(), span)?;
        match operand.place {
            _ if is_local => self.read(operand, span),
            Place::Bits(_, field) => {
                let (unit, scalar) =
                    (value.expression.clone().convert(field.unit), value.expression.scalar);
                Ok(places::extract(unit, BitField { shift: 0, ..field }, scalar))
            }
            _ => Ok(value),
        }
    }
}
