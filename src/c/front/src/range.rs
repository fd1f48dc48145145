//! Interval arithmetic on expressions, which shows most checks to be needless.

use std::collections::BTreeMap;

use crate::{BinaryOperator, Expression, ExpressionKind, Scalar, UnaryOperator, VariableId};

/// The numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

/// A variable that is not listed may have any value of its type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ranges(pub BTreeMap<VariableId, Range>);

impl Range {
    pub fn only(number: i128) -> Range {
        Range { low: number, high: number }
    }

    pub fn of_type(scalar: Scalar) -> Range {
        let low = if scalar.signed { -(1 << (scalar.bits - 1)) } else { 0 };
        Range { low, high: low + ((1 << scalar.bits) - 1) }
    }

    /// What follows from the expression alone.
    pub fn of(expression: &Expression) -> Range {
        Ranges::default().of(expression)
    }

    pub fn contains(self, other: Range) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn hull(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The results of an operator on whole numbers, before any wrap to the bits of `scalar`.
    pub fn apply(self, operator: BinaryOperator, right: Range, scalar: Scalar) -> Option<Range> {
        use BinaryOperator::*;
        let corners = |combine: fn(i128, i128) -> Option<i128>| {
            let row = |left| Some([combine(left, right.low)?, combine(left, right.high)?]);
            let all = [row(self.low)?, row(self.high)?].concat();
            Some(Range { low: *all.iter().min()?, high: *all.iter().max()? })
        };
        let truth = |always: bool, never: bool| Range { low: always.into(), high: (!never).into() };
        let is_count = right.low >= 0 && right.high < scalar.bits.into();
        let is_apart = self.high < right.low || right.high < self.low;
        let is_same = self.low == self.high && self == right;
        Some(match operator {
            Add => corners(i128::checked_add)?,
            Subtract => corners(i128::checked_sub)?,
            Multiply => corners(i128::checked_mul)?,
            Divide if right.low > 0 || right.high < 0 => corners(i128::checked_div)?,
            Remainder if right.low > 0 => Range {
                low: self.low.clamp(1 - right.high, 0),
                high: self.high.clamp(0, right.high - 1),
            },
            ShiftLeft if is_count => corners(|number, count| number.checked_mul(1 << count))?,
            ShiftRight if is_count => corners(|number, count| Some(number >> count))?,
            And if scalar == Scalar::BOOL => {
                Range { low: self.low & right.low, high: self.high & right.high }
            }
            Or if scalar == Scalar::BOOL => {
                Range { low: self.low | right.low, high: self.high | right.high }
            }
            And => {
                let masks = [self, right].into_iter().filter(|side| side.low >= 0);
                Range { low: 0, high: masks.map(|side| side.high).min()? }
            }
            Equal => truth(is_same, is_apart),
            NotEqual => truth(is_apart, is_same),
            Less => truth(self.high < right.low, self.low >= right.high),
            LessEqual => truth(self.high <= right.low, self.low > right.high),
            Greater => right.apply(Less, self, scalar)?,
            GreaterEqual => right.apply(LessEqual, self, scalar)?,
            _ => return None,
        })
    }
}

impl Ranges {
    pub fn of(&self, expression: &Expression) -> Range {
        let whole = Range::of_type(expression.scalar);
        self.unwrapped(expression).filter(|&range| whole.contains(range)).unwrap_or(whole)
    }

    fn unwrapped(&self, expression: &Expression) -> Option<Range> {
        match &expression.kind {
            ExpressionKind::Constant(bits) => Some(Range::only(expression.scalar.number(*bits))),
            ExpressionKind::Variable(variable) => self.0.get(variable).copied(),
            ExpressionKind::Convert(operand) => Some(self.of(operand)),
            ExpressionKind::Unary(operator, operand) => {
                let all_ones = expression.scalar.number(expression.scalar.truncate(u64::MAX));
                let from = if *operator == UnaryOperator::Not { all_ones } else { 0 };
                Range::only(from).apply(BinaryOperator::Subtract, self.of(operand), operand.scalar)
            }
            ExpressionKind::Binary(operator, parts) => {
                self.of(&parts[0]).apply(*operator, self.of(&parts[1]), parts[0].scalar)
            }
            // A choice inside the condition would be looked at twice, at every level.
            ExpressionKind::Conditional(parts) if has_choice(&parts[0]) => {
                Some(self.of(&parts[1]).hull(self.of(&parts[2])))
            }
            ExpressionKind::Conditional(parts) => {
                let arm = |holds, arm| Some(self.clone().assume(&parts[0], holds)?.of(arm));
                let arms = [arm(true, &parts[1]), arm(false, &parts[2])];
                arms.into_iter().flatten().reduce(Range::hull)
            }
            _ => None,
        }
    }

    /// What is known where a condition has a truth value. None if it never has.
    pub fn assume(self, condition: &Expression, holds: bool) -> Option<Ranges> {
        use BinaryOperator::{And, Or};
        match &condition.kind {
            ExpressionKind::Unary(UnaryOperator::Not, inner) => self.assume(inner, !holds),
            ExpressionKind::Binary(operator, parts)
                if *operator == if holds { And } else { Or } =>
            {
                self.assume(&parts[0], holds)?.assume(&parts[1], holds)
            }
            ExpressionKind::Binary(operator, parts) if let Some(negated) = operator.negated() => {
                self.compare(&parts[0], if holds { *operator } else { negated }, &parts[1])
            }
            _ => self.of(condition).contains(Range::only(holds.into())).then_some(self),
        }
    }

    fn compare(
        mut self,
        left: &Expression,
        operator: BinaryOperator,
        right: &Expression,
    ) -> Option<Ranges> {
        use BinaryOperator::*;
        let first = self.of(left);
        let second = self.of(right);
        if first.apply(operator, second, left.scalar) == Some(Range::only(0)) {
            return None;
        }
        let gap = i128::from(matches!(operator, Less | Greater));
        match operator {
            Greater | GreaterEqual => {
                self.narrow(left, Range { low: first.low.max(second.low + gap), ..first });
                self.narrow(right, Range { high: second.high.min(first.high - gap), ..second });
            }
            Less | LessEqual => {
                self.narrow(left, Range { high: first.high.min(second.high - gap), ..first });
                self.narrow(right, Range { low: second.low.max(first.low + gap), ..second });
            }
            NotEqual if second == Range::only(first.low) => {
                self.narrow(left, Range { low: first.low + 1, ..first })
            }
            NotEqual if second == Range::only(first.high) => {
                self.narrow(left, Range { high: first.high - 1, ..first })
            }
            Equal => {
                let both =
                    Range { low: first.low.max(second.low), high: first.high.min(second.high) };
                self.narrow(left, both);
                self.narrow(right, both);
            }
            _ => {}
        }
        Some(self)
    }

    fn narrow(&mut self, expression: &Expression, range: Range) {
        match &expression.kind {
            ExpressionKind::Variable(variable) => _ = self.0.insert(*variable, range),
            ExpressionKind::Convert(inner)
                if Range::of_type(expression.scalar).contains(self.of(inner)) =>
            {
                self.narrow(inner, range)
            }
            _ => {}
        }
    }
}

fn has_choice(expression: &Expression) -> bool {
    matches!(expression.kind, ExpressionKind::Conditional(_))
        || expression.operands().iter().any(has_choice)
}

/// One bit: the value lies in the range. A bound that always holds is left out.
pub fn is_within(value: &Expression, range: Range) -> Expression {
    use BinaryOperator::{And, GreaterEqual, LessEqual};
    let number = |value: i128, scalar| Expression::constant(value as u64, scalar);
    let known = Range::of(value);
    if range.high < range.low || known.high < range.low || range.high < known.low {
        return number(0, Scalar::BOOL);
    }
    let compare = |operator, bound| value.clone().binary(operator, number(bound, value.scalar));
    match (known.low < range.low, known.high > range.high) {
        (false, false) => number(1, Scalar::BOOL),
        (true, false) => compare(GreaterEqual, range.low),
        (false, true) => compare(LessEqual, range.high),
        (true, true) => {
            compare(GreaterEqual, range.low).binary(And, compare(LessEqual, range.high))
        }
    }
}
