//! The conditions under which C defines integer arithmetic (C17, 6.5), as branches to errors.

use super::*;
use crate::BinaryOperator::*;
use crate::range::{Range, is_within};

fn number(value: i128, scalar: Scalar) -> Expression {
    Expression::constant(value as u64, scalar)
}

/// The constant `by` is not 0. Dividing the bounds rounds them towards zero, that is inwards.
fn factors_within(Range { low, high }: Range, by: i128) -> Range {
    if by > 0 {
        Range { low: low / by, high: high / by }
    } else {
        Range { low: high / by, high: low / by }
    }
}

/// Whether the operands' ranges alone leave room for an overflow.
pub fn may_overflow(operator: BinaryOperator, left: &Expression, right: &Expression) -> bool {
    let whole = Range::of_type(left.scalar);
    let (first, second) = (Range::of(left), Range::of(right));
    match operator {
        Divide | Remainder => first.low == whole.low && second.contains(Range::only(-1)),
        Add | Subtract | Multiply | ShiftLeft => {
            first.apply(operator, second, left.scalar).is_none_or(|exact| !whole.contains(exact))
        }
        _ => false,
    }
}

/// One bit: the exact result of a signed operation fits its type. No part of the test overflows.
pub fn fits(operator: BinaryOperator, left: &Expression, right: &Expression) -> Expression {
    let scalar = left.scalar;
    let whole @ Range { low, high } = Range::of_type(scalar);
    let constant = |value: &Expression| value.as_constant().map(|bits| scalar.number(bits));
    let with = |value: i128, operator, other: &Expression| {
        number(value, scalar).binary(operator, other.clone())
    };
    match (operator, constant(left), constant(right)) {
        _ if !may_overflow(operator, left, right) => number(1, Scalar::BOOL),
        (Add | Multiply, Some(_), None) => fits(operator, right, left),
        (Add, _, Some(by)) => is_within(left, Range { low: low - by, high: high - by }),
        (Subtract, _, Some(by)) => is_within(left, Range { low: low + by, high: high + by }),
        (Subtract, Some(from), _) => is_within(right, Range { low: from - high, high: from - low }),
        (Multiply, _, Some(by)) => is_within(left, factors_within(whole, by)),
        (Add, ..) => right.clone().binary(Greater, number(0, scalar)).select(
            left.clone().binary(LessEqual, with(high, Subtract, right)),
            left.clone().binary(GreaterEqual, with(low, Subtract, right)),
        ),
        (Subtract, ..) => right.clone().binary(Greater, number(0, scalar)).select(
            left.clone().binary(GreaterEqual, with(low, Add, right)),
            left.clone().binary(LessEqual, with(high, Add, right)),
        ),
        (Multiply, ..) => product_fits(left, right),
        (ShiftLeft, ..) => left.clone().binary(LessEqual, with(high, ShiftRight, right)),
        (_, _, Some(_)) => left.clone().binary(NotEqual, number(low, scalar)),
        _ => left
            .clone()
            .binary(NotEqual, number(low, scalar))
            .binary(Or, right.clone().binary(NotEqual, number(-1, scalar))),
    }
}

fn product_fits(left: &Expression, right: &Expression) -> Expression {
    const WIDE: Scalar = Scalar { bits: 64, signed: true };
    if left.scalar != WIDE {
        let product = left.clone().convert(WIDE).binary(Multiply, right.clone().convert(WIDE));
        return is_within(&product, Range::of_type(left.scalar));
    }
    // There is no wider type, so the product is divided again. Small factors spare a prover that.
    let small = Range::of_type(Scalar::INT);
    let are_small = is_within(left, small).binary(And, is_within(right, small));
    let quotient = left.clone().binary(Multiply, right.clone()).binary(Divide, right.clone());
    let is_undone = quotient.binary(Equal, left.clone()).binary(And, fits(Divide, left, right));
    are_small.binary(Or, right.clone().binary(Equal, number(0, WIDE)).binary(Or, is_undone))
}

impl Lowerer<'_> {
    /// Goes on where the condition holds. Elsewhere the run has the fault, or does not count if
    /// the question leaves that fault out.
    pub fn check(
        &mut self,
        holds: Expression,
        fault: Fault,
        operands: Vec<Expression>,
        span: Span,
    ) {
        if Range::of(&holds) == Range::only(1) {
            return;
        }
        let (yes, no) = (self.location(), self.location());
        self.split(holds, yes, no, span);
        if self.options.asks(fault.check()) {
            self.at = no;
            self.emit(Action::Error { fault, operands }, span);
        }
        self.at = yes;
    }

    /// For a mistake that compiled programs survive: where it is not asked about, the run goes on.
    pub fn fail_if_asked(&mut self, fault: Fault, span: Span) {
        if self.options.asks(fault.check()) && !self.options.partial {
            self.emit_last(Action::error(fault), span);
        }
    }

    /// Applies an operator to integers of one promoted type.
    pub fn checked(
        &mut self,
        operator: BinaryOperator,
        mut left: Expression,
        mut right: Expression,
        span: Span,
    ) -> Expression {
        if matches!(operator, Divide | Remainder) {
            right = self.repeatable(right, span);
            self.check(right.clone().is_nonzero(), Fault::DivisionByZero, Vec::new(), span);
        }
        if self.minds_overflow(left.scalar) && may_overflow(operator, &left, &right) {
            left = self.repeatable(left, span);
            right = self.repeatable(right, span);
            let operands = vec![left.clone(), right.clone()];
            self.check(fits(operator, &left, &right), Fault::Overflow(operator), operands, span);
        }
        left.binary(operator, right)
    }

    pub fn negation(&mut self, mut value: Expression, span: Span) -> Expression {
        if self.minds_overflow(value.scalar) {
            value = self.repeatable(value, span);
            self.checked(Subtract, number(0, value.scalar), value.clone(), span);
        }
        value.unary(UnaryOperator::Negate)
    }

    /// Both operands are promoted, each on its own.
    pub fn shift(
        &mut self,
        operator: BinaryOperator,
        mut value: Expression,
        count: Expression,
        span: Span,
    ) -> Expression {
        let scalar = value.scalar;
        let is_signed_left = operator == ShiftLeft && self.minds_overflow(scalar);
        if is_signed_left {
            value = self.repeatable(value, span);
        }
        let count = self.repeatable(count, span);
        let counts = Range { low: 0, high: i128::from(scalar.bits) - 1 };
        // GCC gives some value to such a shift in a constant, as it does to an overflow.
        if self.mode == Mode::Running {
            self.check(is_within(&count, counts), Fault::BadShift, vec![count.clone()], span);
        }
        if is_signed_left {
            let is_natural = is_within(&value, Range { low: 0, ..Range::of_type(scalar) });
            self.check(is_natural, Fault::BadShift, vec![count.clone(), value.clone()], span);
        }
        self.checked(operator, value, count.convert(scalar), span)
    }

    fn minds_overflow(&self, scalar: Scalar) -> bool {
        scalar.signed && self.options.overflow() != Overflow::Wrap && self.mode == Mode::Running
    }

    /// The same value, in a form that a check may repeat: small, and read only once if shared.
    pub fn repeatable(&mut self, value: Expression, span: Span) -> Expression {
        const MOST_PARTS: usize = 7;
        let mut parts = 0;
        value.visit(&mut |_| parts += 1);
        let is_shared = self.may_have_threads() && self.reads_global(&value);
        match &value.kind {
            _ if parts <= MOST_PARTS && !value.reads_memory() && !is_shared => value,
            ExpressionKind::Convert(inner) => {
                self.repeatable((**inner).clone(), span).convert(value.scalar)
            }
            _ => {
                let ty = Type::Integer(value.scalar);
                self.copy(Value { ty, expression: value }, span).expression
            }
        }
    }

    pub fn reads_global(&self, value: &Expression) -> bool {
        let mut is_found = false;
        value.for_each_variable(&mut |variable| is_found |= self.program[variable].owner.is_none());
        is_found
    }
}
