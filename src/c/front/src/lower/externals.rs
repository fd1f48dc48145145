//! Functions of which only the declaration is known, and standard ones that are approximated.

use super::library::UNKNOWN_SIZE;
use super::*;
use crate::standard::{Effect, Need};

fn expressions(values: &[Value]) -> Vec<Expression> {
    values.iter().map(|value| value.expression.clone()).collect()
}

fn is_callback(argument: &Value) -> bool {
    matches!(&argument.ty, Type::Pointer(target) if matches!(**target, Type::Function(_)))
        && argument.expression.as_constant().is_none()
}

impl Lowerer<'_> {
    /// The arguments through which a callee could write.
    pub fn writable(&self, arguments: &[Value]) -> Vec<Expression> {
        let reaches_data = |argument: &&Value| match (&argument.ty, &argument.expression.kind) {
            (_, ExpressionKind::Constant(_)) => false,
            (_, &ExpressionKind::Address { object, .. }) => {
                !matches!(self.program[object].kind, ObjectKind::Text | ObjectKind::Code)
            }
            (Type::Pointer(target), _) => !matches!(**target, Type::Function(_)),
            (ty, _) => matches!(ty, Type::Record(_)),
        };
        arguments.iter().filter(reaches_data).map(|argument| argument.expression.clone()).collect()
    }

    fn call_outside(&mut self, name: &str, arguments: &[Value], may_write: bool, span: Span) {
        let writes = if may_write { self.writable(arguments) } else { Vec::new() };
        let is_observed = self.options.purpose == Purpose::Equivalence;
        if is_observed || !writes.is_empty() {
            let arguments = if is_observed { expressions(arguments) } else { writes.clone() };
            self.emit(Action::External { name: name.into(), arguments, writes }, span);
        }
    }

    /// A call of an undefined function. Any result really occurs.
    pub fn external(
        &mut self,
        name: &str,
        result: &Type,
        attributes: Attributes,
        call: &Call,
    ) -> Checked<Value> {
        let Call { ref arguments, is_used, span, .. } = *call;
        let may_write = !self.options.pure_externals;
        if may_write && arguments.iter().any(is_callback) {
            let what = format!("Handing a function to `{name}`, which may call it,");
            return Ok(self.give_up(result, &what, span));
        }
        self.program.undefined_functions.insert(name.into());
        self.call_outside(name, arguments, may_write, span);
        if may_write {
            self.disturb_errno(name, arguments, span)?;
        }
        let is_checked = self.options.purpose == Purpose::Reachability;
        if may_write && is_checked {
            let callee = match self.undefined_code {
                Some(known) => known,
                None => self.new_function("‹undefined code›", span),
            };
            self.undefined_code = Some(callee);
            self.emit(Action::Call { callee, arguments: Vec::new(), target: None }, span);
        }
        if attributes.never_returns {
            self.emit_last(Action::Exit { status: None }, span);
        }
        match result {
            _ if !is_used && (self.options.has_simple_rules() || !is_checked) => {
                Ok(self.constant(0, result))
            }
            Type::Pointer(target) => {
                let size = self.layouts.fixed_size(target).unwrap_or(0).max(UNKNOWN_SIZE);
                let pointer = self.fresh_pointer(name, result, size, span)?;
                // The pointers in the block are the function's own, and not uninitialised ones.
                let holds_pointer = self.layouts.holds_pointer(target);
                if holds_pointer && is_checked && !self.options.has_simple_rules() {
                    self.when(pointer.expression.clone().is_nonzero(), span, |this| {
                        this.call_outside(name, std::slice::from_ref(&pointer), true, span);
                        Ok(())
                    })?;
                }
                Ok(pointer)
            }
            _ => Ok(self.input(result, InputSource::External(name.into()), span)),
        }
    }

    /// Null, or a new block, as the named function chooses.
    pub fn fresh_pointer(
        &mut self,
        name: &str,
        ty: &Type,
        size: u64,
        span: Span,
    ) -> Checked<Value> {
        let succeeds = self.input(&Type::BOOL, InputSource::ExternalPointer(name.into()), span);
        let (yes, no) = (self.location(), self.location());
        self.split(succeeds.expression, yes, no, span);
        self.at = yes;
        let fresh = self.allocate(ty, self.word(size), span);
        self.merge(ty, [(self.at, fresh), (no, self.constant(0, ty))], span)
    }

    /// Fills in what every undefined function may do: change the globals that are not `static`.
    /// Those that the program never mentions are left out, and with none of them, so are the calls.
    pub fn define_undefined_code(&mut self) -> Checked<()> {
        let Some(function) = self.undefined_code else { return Ok(()) };
        let Function { entry, exit, span, .. } = self.program[function];
        let exported = self.mentioned_exports();
        if exported.is_empty() {
            for edge in
                self.program.edges.iter_mut().filter(|it| it.action.callee() == Some(function))
            {
                edge.action = Action::Skip;
            }
        }
        self.at = entry;
        self.program[function].is_library = true;
        let mut reached = Vec::new();
        for operand in &exported {
            reached.push(match &operand.place {
                Place::Memory(address) => {
                    Value { ty: Type::Void.pointer(), expression: address.clone() }
                }
                _ => self.read(operand.clone(), span)?,
            });
        }
        self.call_outside("an undefined function", &reached, true, span);
        for operand in exported.iter().filter(|it| it.object().is_none() && !it.is_const) {
            let what = "what an undefined function writes to the globals that are not `static`";
            let value = self.approximate(&operand.ty, what, Vec::new(), span);
            self.write(operand, value, span)?;
        }
        self.join(exit, span);
        Ok(())
    }

    fn mentioned_exports(&self) -> Vec<Operand> {
        let mut variables = FxHashSet::default();
        let mut objects = FxHashSet::default();
        for Edge { action, .. } in &self.program.edges {
            variables.extend(action.target());
            for expression in action.expressions() {
                expression.visit(&mut |part| match part.kind {
                    ExpressionKind::Variable(variable) => _ = variables.insert(variable),
                    ExpressionKind::Address { object, .. } => _ = objects.insert(object),
                    _ => {}
                });
            }
        }
        let is_chosen = |operand: &&Operand| match (&operand.place, operand.object()) {
            (Place::Variable(variable), _) => {
                self.program[*variable].is_exported && variables.contains(variable)
            }
            (_, Some(object)) => {
                self.program[object].kind == ObjectKind::Global { is_exported: true }
                    && objects.contains(&object)
                    && (!operand.is_const || self.layouts.holds_pointer(&operand.ty))
            }
            _ => false,
        };
        self.globals.values().map(|global| &global.operand).filter(is_chosen).cloned().collect()
    }

    /// A call of a standard function that is not modelled exactly.
    pub fn approximated(
        &mut self,
        name: &str,
        effect: Effect,
        result: &Type,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        if effect == Effect::Unsupported || arguments.iter().any(is_callback) {
            return Ok(self.give_up(result, &format!("`{name}`"), span));
        }
        for &need in standard::needs(name) {
            self.require(need, name, arguments, span)?;
        }
        if effect != Effect::Computes {
            self.call_outside(name, arguments, effect == Effect::Writes, span);
        }
        self.disturb_errno(name, arguments, span)?;
        Ok(self.unknown_result(name, result, arguments, span))
    }

    fn require(&mut self, need: Need, name: &str, arguments: &[Value], span: Span) -> Checked<()> {
        if !self.minds_memory() || !arguments.iter().all(|argument| argument.ty.is_scalar()) {
            return Ok(());
        }
        let words = self.words(arguments);
        let word = |position: usize| words.get(position).cloned().unwrap_or(self.word(0));
        match need {
            Need::String(position) => {
                let text = Value { ty: Type::CHAR.pointer(), expression: word(position) };
                self.require_string(&text, None, span)
            }
            Need::Stream(position) => self.require_stream(&word(position), span),
            Need::Object(position, bytes) => {
                self.require_readable(&word(position), &self.word(bytes), span)
            }
            Need::Longs(position, count) => {
                let bytes = count * self.program.pointer.bytes();
                self.require(Need::Object(position, bytes), name, arguments, span)
            }
            Need::NullOrLong(position) => self.when(word(position).is_nonzero(), span, |this| {
                this.require(Need::Longs(position, 1), name, arguments, span)
            }),
            Need::Bytes(position, factors) => {
                let multiply =
                    |size: Expression, &factor| size.binary(BinaryOperator::Multiply, word(factor));
                self.require_readable(
                    &word(position),
                    &factors.iter().fold(self.word(1), multiply),
                    span,
                )
            }
            Need::Unknown => {
                self.give_up(&Type::Void, &format!("Checking the accesses of `{name}`"), span);
                Ok(())
            }
        }
    }

    pub fn disturb_errno(&mut self, name: &str, arguments: &[Value], span: Span) -> Checked<()> {
        let Some(errno) = self.errno.clone() else { return Ok(()) };
        let mut operands = expressions(arguments);
        operands.push(self.read(errno, span)?.expression);
        let after =
            self.approximate(&Type::INT, &format!("`errno` after `{name}`"), operands, span);
        self.set_errno(after, span)
    }

    pub fn unknown_result(
        &mut self,
        name: &str,
        ty: &Type,
        arguments: &[Value],
        span: Span,
    ) -> Value {
        match ty {
            Type::Void => self.constant(0, ty),
            Type::Record(_) => self.give_up(ty, &format!("The result of `{name}`"), span),
            _ => self.operate(Operation::Result(name.into()), expressions(arguments), ty, span),
        }
    }
}
