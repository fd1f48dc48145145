//! Calls, direct and through pointers.

use super::*;

/// A function that the program defines, declares or just calls.
pub struct Callee {
    pub signature: Rc<Signature>,
    pub function: Option<FunctionId>,
    pub attributes: Attributes,
    pub is_declared: bool,
    pub span: Span,
    /// Made when its address is first taken.
    pub code: Option<ObjectId>,
}

/// A call whose arguments are evaluated.
#[derive(Clone)]
pub struct Call {
    pub arguments: Vec<Value>,
    /// Those of the arguments, if the source has them.
    pub spans: Vec<Span>,
    pub is_used: bool,
    pub span: Span,
}

/// A gap in an automaton, to be filled once all the addresses that are taken are known.
pub struct IndirectCall {
    pub from: LocationId,
    to: LocationId,
    pointer: Expression,
    pub call: Call,
    result: Option<Operand>,
}

impl<'a> Lowerer<'a> {
    /// `signature` counts only if the function is new.
    pub fn callee(&mut self, name: Name<'a>, signature: &Rc<Signature>) -> usize {
        let entry = self.callees.entry(name.text);
        let index = entry.index();
        let attributes = Attributes::default();
        entry.or_insert_with(|| Callee {
            signature: signature.clone(),
            function: None,
            attributes,
            is_declared: false,
            span: name.span,
            code: None,
        });
        index
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.callees.get(name).is_some_and(|callee| callee.function.is_some())
    }

    fn name_of(&self, callee: usize) -> &'a str {
        self.callees.get_index(callee).map_or("", |(name, _)| name)
    }

    pub fn code_address(&mut self, callee: usize) -> Expression {
        let name = Name { text: self.name_of(callee), span: self.callees[callee].span };
        let code = self.callees[callee]
            .code
            .unwrap_or_else(|| self.new_object(name, &Type::CHAR, ObjectKind::Code));
        self.callees[callee].code = Some(code);
        self.address_of(code)
    }

    pub fn callee_at(&self, address: &Expression) -> Option<usize> {
        match address.kind {
            ExpressionKind::Address { object, offset: 0 }
                if self.program[object].kind == ObjectKind::Code =>
            {
                self.callees.get_index_of(&*self.program[object].name)
            }
            _ => None,
        }
    }

    pub fn call(
        &mut self,
        callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        let direct = match *callee.form {
            Form::Name(text) => match self.names.get(text) {
                Some(Symbol::Function(index, signature)) => Some((*index, signature.clone())),
                Some(_) => None,
                // The library's own calls never reach a function of the program.
                None if self.library_call.is_some() => {
                    let signature = Signature::unspecified(Type::INT);
                    let call = self.arguments(text, &signature, arguments, is_used, span)?;
                    return self.library(text, None, Attributes::default(), call);
                }
                None => {
                    self.warn_of_undeclared(text, callee.span);
                    let signature = Signature::unspecified(self.implicit_result(text));
                    Some((self.callee(Name { text, span: callee.span }, &signature), signature))
                }
            },
            _ => None,
        };
        let Some((index, signature)) = direct else {
            return self.call_pointer(callee, arguments, is_used, span);
        };
        let name = self.name_of(index);
        if !self.is_defined(name)
            && let Some(value) = self.special_form(name, arguments, span)?
        {
            return Ok(value);
        }
        let call = self.arguments(name, &signature, arguments, is_used, span)?;
        self.invoke(index, call)
    }

    /// A mistyped `assert` would otherwise pass for a function that checks nothing.
    fn warn_of_undeclared(&mut self, name: &str, span: Span) {
        let is_built_in = name.starts_with("__") || matches!(name, "assert" | "reach_error");
        if !is_built_in && !self.is_defined(name) {
            let advice = match name {
                "assume" => "It assumes nothing, unlike `__VERIFIER_assume`.",
                _ => "Is it mistyped, or is an `#include` missing?",
            };
            let message = format!("`{name}` is not declared. {advice}");
            self.program.warnings.push(heaplight_source::Diagnostic::warning(
                "undeclared.function",
                span,
                message,
            ));
        }
    }

    fn arguments(
        &mut self,
        name: &str,
        signature: &Signature,
        exprs: &'a [Expr<'a>],
        is_used: bool,
        span: Span,
    ) -> Checked<Call> {
        if self.mode == Mode::Initializing {
            return places::not_constant(span);
        }
        let declared = if signature.is_prototype { &signature.parameters[..] } else { &[] };
        if exprs.len() < declared.len()
            || exprs.len() > declared.len() && signature.is_prototype && !signature.is_variadic
        {
            return invalid(span, error::wrong_count(name, declared.len(), exprs.len()));
        }
        let mut effects_left = exprs.iter().filter(|expr| expr.has_effects).count();
        let mut positions: Vec<_> = (0..exprs.len()).collect();
        // GCC goes from right to left, so a harness hands out the inputs in that order.
        let is_reversed = effects_left > 1 && !self.options.has_simple_rules();
        if is_reversed {
            positions.reverse();
        }
        let mut arguments = Vec::new();
        for position in positions {
            let expr = &exprs[position];
            let value = self.argument(expr, declared.get(position))?;
            effects_left -= usize::from(expr.has_effects);
            arguments.push(if effects_left > 0 { self.settle(value, expr.span)? } else { value });
        }
        if is_reversed {
            arguments.reverse();
        }
        let spans = exprs.iter().map(|expr| expr.span).collect();
        Ok(Call { arguments, spans, is_used, span })
    }

    /// Without a declared type, it gets the default promotions.
    fn argument(&mut self, expr: &'a Expr<'a>, declared: Option<&Type>) -> Checked<Value> {
        let value = arithmetic::promoted(self.value(expr)?);
        let promoted = if value.ty == Type::Float(4) { Type::Float(8) } else { value.ty.clone() };
        self.assignable(value, declared.unwrap_or(&promoted), expr.span)
    }

    pub fn invoke(&mut self, callee: usize, call: Call) -> Checked<Value> {
        let name = self.name_of(callee);
        let Callee { ref signature, function, attributes, is_declared, .. } = self.callees[callee];
        let signature = signature.clone();
        let span = call.span;
        let is_error = library::is_error(name);
        let value = match function {
            // With an error label, the body may hold that label.
            Some(function) if !is_error || !self.minds_assertions() => {
                self.enter(function, &signature, call)?
            }
            _ if is_error => self.constant(0, &signature.result),
            _ => {
                return self.library(
                    name,
                    is_declared.then_some(&signature.result),
                    attributes,
                    call,
                );
            }
        };
        if is_error && (function.is_none() || self.options.asks(Check::Assertions)) {
            self.error(span);
        }
        Ok(value)
    }

    /// Fits the arguments to a definition, which the caller may not have seen.
    pub fn bind(
        &mut self,
        signature: &Signature,
        arguments: Vec<Value>,
        span: Span,
    ) -> Checked<Vec<Expression>> {
        let mut arguments = arguments.into_iter();
        let bound = signature.parameters.iter().map(|ty| match arguments.next() {
            Some(argument) => Ok(self.assignable(argument, ty, span)?.expression),
            None => Ok(self.approximate(ty, "a missing argument", Vec::new(), span).expression),
        });
        let mut bound = bound.collect::<Checked<Vec<_>>>()?;
        if self.takes_slots(signature) {
            bound.push(self.fill_slots(arguments.collect(), span)?);
        }
        Ok(bound)
    }

    fn enter(&mut self, callee: FunctionId, signature: &Signature, call: Call) -> Checked<Value> {
        let Call { mut arguments, is_used, span, .. } = call;
        // No parameter takes these, and their reads must still be valid.
        for further in arguments.iter_mut().skip(signature.parameters.len()) {
            *further = self.settle(further.clone(), span)?;
        }
        let mut arguments = self.bind(signature, arguments, span)?;
        let mut value = self.constant(0, &signature.result);
        let mut target = None;
        if let Type::Record(_) = signature.result {
            let destination = self.scratch(&signature.result, span);
            value = self.read(destination, span)?;
            arguments.push(value.expression.clone());
        } else if signature.result != Type::Void {
            let result = self.temporary(&signature.result, span);
            value.expression = self.program.read(result);
            target = Some(result);
        }
        if !is_used {
            self.results.ignored.insert(EdgeId(self.program.edges.len() as u32));
        }
        self.emit(Action::Call { callee, arguments, target }, span);
        Ok(value)
    }

    fn call_pointer(
        &mut self,
        callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        let pointer = self.value(callee)?;
        let signature = match &pointer.ty {
            Type::Pointer(target) if let Type::Function(signature) = &**target => signature.clone(),
            other => {
                return invalid(
                    callee.span,
                    format!("This is `{}`, not a function.", self.layouts.show(other)),
                );
            }
        };
        let pointer = self.settle(pointer, callee.span)?.expression;
        let call = self.arguments("this function", &signature, arguments, is_used, span)?;
        if let Some(known) = self.callee_at(&pointer) {
            return self.invoke(known, call);
        }
        self.order.note_unknown_call();
        let ty = &signature.result;
        let result = (is_used && *ty != Type::Void)
            .then(|| Operand::new(ty.clone(), Place::Variable(self.temporary(ty, span))));
        let (from, to) = (self.at, self.location());
        self.indirect_calls.push(IndirectCall { from, to, pointer, call, result: result.clone() });
        self.at = to;
        result.map_or(Ok(self.constant(0, ty)), |result| self.read(result, span))
    }

    /// Tries each function whose address is taken and whose parameters fit.
    pub fn dispatch(&mut self, indirect: IndirectCall) -> Checked<()> {
        let IndirectCall { from, to, pointer, call, result } = indirect;
        let span = call.span;
        let ty = result.as_ref().map_or(Type::Void, |result| result.ty.clone());
        let finish = |this: &mut Self, value: Value| {
            if let Some(result) = &result {
                let value = this.assignable(value, &ty, span);
                let value = value.unwrap_or_else(|_| {
                    this.approximate(&ty, "a missing result", Vec::new(), span)
                });
                this.write(result, value, span)?;
            }
            this.join(to, span);
            Checked::Ok(())
        };
        self.at = from;
        for index in 0..self.callees.len() {
            let Callee { code: Some(code), ref signature, .. } = self.callees[index] else {
                continue;
            };
            let is_fit = fits(signature, &call.arguments);
            if !is_fit && self.options.has_simple_rules() {
                continue;
            }
            let (yes, no) = (self.location(), self.location());
            self.split(
                pointer.clone().binary(BinaryOperator::Equal, self.address_of(code)),
                yes,
                no,
                span,
            );
            self.at = yes;
            if is_fit {
                let value = self.invoke(index, call.clone())?;
                finish(self, value)?;
            } else {
                self.fail_if_asked(Fault::BadArgument, span);
            }
            self.at = no;
        }
        // What is left is invalid, or has come from an undefined function and stands for another.
        let is_valid = match self.options.purpose {
            Purpose::Reachability if self.options.asks(Check::Memory) => {
                pointer.clone().query(Query::Size).is_nonzero()
            }
            _ => pointer.clone().is_nonzero(),
        };
        self.check(
            is_valid,
            Fault::InvalidRead,
            vec![pointer.clone(), pointer, self.word(1)],
            span,
        );
        let value = self.external("‹function pointer›", &ty, Attributes::default(), &call)?;
        finish(self, value)
    }
}

fn fits(signature: &Signature, arguments: &[Value]) -> bool {
    let is_word = |ty: &Type| matches!(ty, Type::Integer(_) | Type::Pointer(_));
    let has_count = arguments.len() == signature.parameters.len()
        || arguments.len() > signature.parameters.len()
            && (signature.is_variadic || !signature.is_prototype);
    has_count
        && signature
            .parameters
            .iter()
            .zip(arguments)
            .all(|(ty, argument)| *ty == argument.ty || is_word(ty) && is_word(&argument.ty))
}
