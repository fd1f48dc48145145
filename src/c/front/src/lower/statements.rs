use super::jumps::Target;
use super::*;
use crate::BinaryOperator::{And, Equal, GreaterEqual, LessEqual};

impl<'a> Lowerer<'a> {
    pub fn statements(&mut self, statements: &'a [Statement<'a>]) -> Checked<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &'a Statement<'a>) -> Checked<()> {
        let span = statement.span;
        self.labels(&statement.labels)?;
        match &*statement.command {
            Command::Empty => {}
            Command::Expr(expr) => self.effects(expr)?,
            Command::Declaration(declaration) => self.declaration(declaration)?,
            Command::Block(statements) => {
                self.in_scope(span, |this| this.statements(statements))?
            }
            Command::If(branches, otherwise) => {
                self.in_scope(span, |this| this.choose(branches, otherwise.as_ref(), span))?
            }
            Command::Switch(value, body) => self.switch(value, body)?,
            Command::Loop(repeated) => self.in_scope(span, |this| this.repeat(repeated))?,
            Command::Goto(name) => self.goto(*name),
            Command::Break => {
                self.leave(self.jumps.break_to, "`break` belongs in a loop or a `switch`.", span)?
            }
            Command::Continue => {
                self.leave(self.jumps.continue_to, "`continue` belongs in a loop.", span)?
            }
            Command::Return(value) => self.give_back(value.as_ref(), span)?,
            Command::Assembly(assembly) => self.assembly(assembly, span)?,
            Command::Unsupported(what) => _ = self.give_up(&Type::Void, what, span),
        }
        Ok(())
    }

    /// The value of `({ … })` is that of its last statement.
    pub fn block_value(&mut self, statements: &'a [Statement<'a>], span: Span) -> Checked<Value> {
        if self.function() == self.program.start {
            return places::not_constant(span);
        }
        let mut result = self.constant(0, &Type::Void);
        self.in_scope_with_result(span, |this| match statements.split_last() {
            Some((last, others)) if let Command::Expr(expr) = &*last.command => {
                this.statements(others)?;
                this.labels(&last.labels)?;
                // The value is read while the block's variables are alive.
                let value = this.value(expr)?;
                result = match value.ty {
                    // In a variable, an address shows that it outlives the block.
                    Type::Pointer(_) if value.expression.as_constant().is_none() => {
                        this.copy(value, expr.span)
                    }
                    _ => this.settle(value, expr.span)?,
                };
                let is_record = matches!(result.ty, Type::Record(_));
                Ok(result.expression.base_object().filter(|_| is_record))
            }
            _ => this.statements(statements).map(|()| None),
        })?;
        Ok(result)
    }

    fn labels(&mut self, labels: &'a [Label<'a>]) -> Checked<()> {
        labels.iter().try_for_each(|label| match *label {
            Label::Named(name) => self.label(name),
            Label::Case(Expr { span, .. }, _) | Label::Default(span) => {
                let target = self.landing(span);
                let Some(cases) = &mut self.jumps.cases else {
                    return invalid(span, "This label belongs in a `switch`.");
                };
                cases.push((label, target));
                Ok(())
            }
        })
    }

    fn leave(&mut self, to: Option<LocationId>, otherwise: &str, span: Span) -> Checked<()> {
        to.map_or_else(
            || invalid(span, otherwise),
            |to| {
                self.jump(to, span);
                Ok(())
            },
        )
    }

    fn choose(
        &mut self,
        branches: &'a [(Expr<'a>, Statement<'a>)],
        otherwise: Option<&'a Statement<'a>>,
        span: Span,
    ) -> Checked<()> {
        let after = self.location();
        for (condition, then) in branches {
            let (yes, no) = (self.location(), self.location());
            self.branch(condition, yes, no)?;
            self.at = yes;
            // The library is known to be valid, so what no run reaches can be left out.
            if self.library_call.is_none() || !self.program[yes].incoming.is_empty() {
                self.statement(then)?;
            }
            self.join(after, span);
            self.at = no;
        }
        otherwise.map_or(Ok(()), |otherwise| self.statement(otherwise))?;
        self.join(after, span);
        Ok(())
    }

    fn repeat(&mut self, repeated: &'a Loop<'a>) -> Checked<()> {
        let Loop { setup, condition, step, body, tests_first, head } = repeated;
        setup.iter().try_for_each(|setup| self.statement(setup))?;
        let [test, inside, next, after] = [(); 4].map(|()| self.location());
        let first = if *tests_first { test } else { inside };
        self.program[first].span = *head;
        self.join(first, *head);
        self.at = test;
        match condition {
            Some(condition) => self.branch(condition, inside, after)?,
            None => self.join(inside, *head),
        }
        let outer = (self.jumps.break_to.replace(after), self.jumps.continue_to.replace(next));
        self.at = inside;
        self.statement(body)?;
        (self.jumps.break_to, self.jumps.continue_to) = outer;
        self.join(next, *head);
        step.iter().try_for_each(|step| self.effects(step))?;
        self.join(test, *head);
        self.at = after;
        Ok(())
    }

    fn switch(&mut self, expr: &'a Expr<'a>, body: &'a Statement<'a>) -> Checked<()> {
        let value = self.integer(expr)?;
        let value = self
            .simple(Value { ty: Type::Integer(value.scalar), expression: value }, expr.span)?
            .expression;
        let (dispatch, after) = (self.at, self.location());
        let outer = (self.jumps.break_to.replace(after), self.jumps.cases.replace(Vec::new()));
        self.jumps.count += 1;
        self.at = self.location();
        self.statement(body)?;
        self.join(after, body.span);
        self.jumps.break_to = outer.0;
        let cases = std::mem::replace(&mut self.jumps.cases, outer.1).unwrap_or_default();
        let end = self.here();
        self.at = dispatch;
        if value.reads_memory() && !cases.iter().any(|case| matches!(case.0, Label::Case(..))) {
            // No test reads the value, but the read must still be valid.
            self.copy(
                Value { ty: Type::Integer(value.scalar), expression: value.clone() },
                expr.span,
            );
        }
        let default = self.test_cases(&value, cases)?;
        self.jumps.links.push((self.here(), default.unwrap_or(end), expr.span));
        self.at = after;
        Ok(())
    }

    /// Branches to each case in turn, and gives the default.
    fn test_cases(
        &mut self,
        value: &Expression,
        cases: Vec<(&'a Label<'a>, Target)>,
    ) -> Checked<Option<Target>> {
        let (mut default, mut seen) = (None, FxHashSet::default());
        for (label, target) in cases {
            let (first, last) = match label {
                Label::Case(first, last) => (first, last),
                Label::Default(span) if default.is_some() => {
                    return invalid(*span, "This `switch` already has a `default`.");
                }
                _ => {
                    default = Some(target);
                    continue;
                }
            };
            let mut bound = |expr| {
                self.constant_integer(expr)
                    .map(|number| Expression::constant(number as u64, value.scalar))
            };
            let least = bound(first)?;
            if !seen.insert(least.as_constant()) {
                return invalid(first.span, "This `switch` already has this case.");
            }
            let condition = match last {
                None => value.clone().binary(Equal, least),
                Some(last) => value
                    .clone()
                    .binary(GreaterEqual, least)
                    .binary(And, value.clone().binary(LessEqual, bound(last)?)),
            };
            let (yes, no) = (self.location(), self.location());
            self.split(condition, yes, no, first.span);
            self.at = yes;
            self.jumps.links.push((self.here(), target, first.span));
            self.at = no;
        }
        Ok(default)
    }

    /// Its outputs, and whatever its pointer operands reach, get approximate values.
    fn assembly(
        &mut self,
        Assembly { template, sections }: &'a Assembly<'a>,
        span: Span,
    ) -> Checked<()> {
        const NAME: &str = "assembly code";
        let mut words = template
            .iter()
            .flat_map(|piece| piece.split(|next: char| !next.is_alphanumeric() && next != '_'));
        if sections.len() > 3
            || words.any(|word| self.globals.contains_key(word) || self.is_defined(word))
        {
            self.give_up(
                &Type::Void,
                "Assembly code that jumps, or names a variable or function,",
                span,
            );
            return Ok(());
        }
        let operands = |index: usize| sections.get(index).into_iter().flatten().flatten();
        let outputs = operands(0).map(|expr| self.target(expr)).collect::<Checked<Vec<_>>>()?;
        let mut inputs = Vec::new();
        for expr in operands(1) {
            let value = self.value(expr)?;
            inputs.push(if value.ty.is_scalar() { self.settle(value, expr.span)? } else { value });
        }
        let mut writes = self.writable(&inputs);
        for output in &outputs {
            match (&output.place, &output.ty) {
                (Place::Memory(address), _) => writes.push(address.clone()),
                (Place::Variable(pointer), Type::Pointer(_)) => {
                    writes.push(self.program.read(*pointer))
                }
                _ => {}
            }
        }
        if !writes.is_empty() || self.options.purpose == Purpose::Equivalence {
            let arguments = inputs.into_iter().map(|input| input.expression).collect();
            self.emit(
                Action::External {
                    name: format!("asm {}", template.join(" ")).into(),
                    arguments,
                    writes,
                },
                span,
            );
        }
        for output in outputs.iter().filter(|output| output.ty.is_scalar()) {
            let value = self.approximate(&output.ty, NAME, Vec::new(), span);
            self.write(output, value, span)?;
        }
        Ok(())
    }
}
