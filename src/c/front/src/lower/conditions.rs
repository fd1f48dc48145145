//! Branches, and the operators that evaluate only some of their operands.

use super::arithmetic::{common_type, truth_value};
use super::*;

impl<'a> Lowerer<'a> {
    /// Leaves for `yes` or `no`, with one branch for each operand of `&&` and `||`.
    pub fn branch(&mut self, expr: &'a Expr<'a>, yes: LocationId, no: LocationId) -> Checked<()> {
        match &*expr.form {
            Form::Prefix(Prefix::Not, operand) => self.branch(operand, no, yes),
            Form::Infix(operator @ (Infix::And | Infix::Or), left, right) => {
                let between = self.location();
                if *operator == Infix::And {
                    self.branch(left, between, no)?
                } else {
                    self.branch(left, yes, between)?
                }
                self.at = between;
                self.branch(right, yes, no)
            }
            _ => {
                let condition = self.condition(expr)?;
                self.split(condition, yes, no, expr.span);
                Ok(())
            }
        }
    }

    fn condition(&mut self, expr: &'a Expr<'a>) -> Checked<Expression> {
        let value = self.value(expr)?;
        self.truth(value, expr.span)
    }

    pub fn split(&mut self, condition: Expression, yes: LocationId, no: LocationId, span: Span) {
        match condition.as_constant() {
            Some(truth) => self.edge(if truth == 0 { no } else { yes }, Action::Skip, span),
            None => {
                self.edge(yes, Action::Assume { condition: condition.clone(), holds: true }, span);
                self.edge(no, Action::Assume { condition, holds: false }, span);
            }
        }
    }

    /// Also takes one way only where the ranges of the operands decide the condition.
    pub fn split_unless_known(
        &mut self,
        condition: Expression,
        yes: LocationId,
        no: LocationId,
        span: Span,
    ) {
        let range::Range { low, high } = range::Range::of(&condition);
        let known = Expression::constant(low as u64, Scalar::BOOL);
        self.split(if low == high { known } else { condition }, yes, no, span);
    }

    /// `if (condition) then`
    pub fn when(
        &mut self,
        condition: Expression,
        span: Span,
        then: impl FnOnce(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        let (yes, after) = (self.location(), self.location());
        self.split_unless_known(condition, yes, after, span);
        self.at = yes;
        then(self)?;
        self.join(after, span);
        Ok(())
    }

    /// `test ? then : otherwise` where nobody uses the value, and so none of either arm.
    pub fn either_effect(&mut self, test: &'a Expr<'a>, arms: [&'a Expr<'a>; 2]) -> Checked<()> {
        let [yes, no, after] = [(); 3].map(|()| self.location());
        self.branch(test, yes, no)?;
        for (start, arm) in [yes, no].into_iter().zip(arms) {
            self.at = start;
            self.effects(arm)?;
            self.join(after, arm.span);
        }
        Ok(())
    }

    /// Evaluates an operand that may be left out, if that adds no edge and reads nothing that
    /// could be invalid or shared. Then the whole expression needs no branch.
    fn speculate(&mut self, expr: &'a Expr<'a>) -> Checked<(LocationId, Value, bool)> {
        let entry = self.location();
        self.at = entry;
        let value = self.value(expr)?;
        let mut is_harmless = self.at == entry && !value.expression.reads_memory();
        if self.options.purpose == Purpose::Equivalence {
            value.expression.for_each_variable(&mut |variable| {
                is_harmless &= self.program[variable].owner.is_some()
            });
        }
        Ok((entry, value, is_harmless))
    }

    pub fn logical(
        &mut self,
        is_and: bool,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        whole: &Expr,
    ) -> Checked<Value> {
        let (first, fork) = (self.condition(left)?, self.at);
        let (entry, second, is_harmless) = self.speculate(right)?;
        let second = self.truth(second, right.span)?;
        let (end, decisive) = (self.at, Expression::constant((!is_and).into(), Scalar::BOOL));
        self.at = fork;
        if first == decisive {
            return Ok(truth_value(first));
        }
        if is_harmless && end == entry {
            let operator = if is_and { BinaryOperator::And } else { BinaryOperator::Or };
            return Ok(truth_value(if first.as_constant().is_some() {
                second
            } else {
                first.binary(operator, second)
            }));
        }
        let short = self.location();
        let (yes, no) = if is_and { (entry, short) } else { (short, entry) };
        self.split(first, yes, no, left.span);
        self.merge(
            &Type::INT,
            [(end, truth_value(second)), (short, truth_value(decisive))],
            whole.span,
        )
    }

    pub fn conditional(
        &mut self,
        test: &'a Expr<'a>,
        then: Option<&'a Expr<'a>>,
        otherwise: &'a Expr<'a>,
        whole: &Expr,
    ) -> Checked<Value> {
        let mut tested = self.value(test)?;
        if then.is_none() {
            tested = self.simple(tested, test.span)?;
        }
        let (condition, fork) = (self.truth(tested.clone(), test.span)?, self.at);
        let (yes, first, is_first_harmless) = match then {
            Some(expr) => self.speculate(expr)?,
            None => {
                self.at = self.location();
                (self.at, tested, true)
            }
        };
        let first_end = self.at;
        let (no, second, is_second_harmless) = self.speculate(otherwise)?;
        let ends = [(first_end, first), (self.at, second)];
        let ty = self.joint_type(&ends[0].1, &ends[1].1, whole.span)?;
        self.at = fork;
        if let Some(truth) = condition.as_constant().filter(|_| ty != Type::Void) {
            self.split(condition, yes, no, test.span);
            let (end, value) = ends[usize::from(truth == 0)].clone();
            self.at = end;
            return self.assignable(value, &ty, whole.span);
        }
        if is_first_harmless
            && is_second_harmless
            && matches!(ty, Type::Integer(_) | Type::Pointer(_))
        {
            let [first, second] =
                ends.map(|(_, value)| value.expression.convert(self.layouts.scalar(&ty)));
            return Ok(Value { ty, expression: condition.select(first, second) });
        }
        self.split(condition, yes, no, test.span);
        self.merge(&ty, ends, whole.span)
    }

    fn joint_type(&self, first: &Value, second: &Value, span: Span) -> Checked<Type> {
        let is_null = |value: &Value| value.expression.as_constant() == Some(0);
        Ok(match (&first.ty, &second.ty) {
            (Type::Void, _) | (_, Type::Void) => Type::Void,
            (left, right) if let Some(common) = common_type(left, right) => common,
            (left, right) if left == right => left.clone(),
            (Type::Pointer(_), Type::Integer(_)) => first.ty.clone(),
            (Type::Integer(_), Type::Pointer(_)) => second.ty.clone(),
            (Type::Pointer(_), Type::Pointer(_)) if is_null(second) => first.ty.clone(),
            (Type::Pointer(_), Type::Pointer(_)) if is_null(first) => second.ty.clone(),
            (Type::Pointer(_), Type::Pointer(_)) => Type::Void.pointer(),
            (left, right) => {
                let (left, right) = (self.layouts.show(left), self.layouts.show(right));
                return invalid(
                    span,
                    format!("The two results do not fit together: `{left}` and `{right}`."),
                );
            }
        })
    }

    /// Joins paths that each end with a value. For a struct, it is the address that is merged.
    pub fn merge(
        &mut self,
        ty: &Type,
        ends: impl IntoIterator<Item = (LocationId, Value)>,
        span: Span,
    ) -> Checked<Value> {
        let (target, after) = (self.temporary(ty, span), self.location());
        for (end, value) in ends {
            self.at = end;
            if *ty != Type::Void {
                let value = self.assignable(value, ty, span)?.expression;
                self.emit(Action::Assign { target, value }, span);
            }
            self.join(after, span);
        }
        Ok(if *ty == Type::Void {
            self.constant(0, ty)
        } else {
            Value { ty: ty.clone(), expression: self.program.read(target) }
        })
    }
}
