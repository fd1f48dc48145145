//! Calls, direct and through pointers.

use super::*;

/// A function that the program defines, declares or just calls.
pub struct Callee {
    pub signature: Rc<Signature>,
    pub function: Option<FunctionId>,
    pub attributes: Attributes,
    pub span: Span,
    /// Made when its address is first taken.
    pub code: Option<ObjectId>,
}

/// A gap in an automaton, to be filled once all the addresses that are taken are known.
pub struct IndirectCall {
    from: LocationId,
    to: LocationId,
    pointer: Expression,
    arguments: Vec<Value>,
    result: Option<Operand>,
    span: Span,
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
        callee: &'a Term<'a>,
        arguments: &'a [Term<'a>],
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        let direct = match *callee.form {
            Form::Name(text) => match self.names.get(text) {
                Some(Symbol::Function(index, signature)) => Some((*index, signature.clone())),
                Some(_) => None,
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
        let arguments = self.arguments(name, &signature, arguments, span)?;
        self.invoke(index, arguments, is_used, span)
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
        terms: &'a [Term<'a>],
        span: Span,
    ) -> Checked<Vec<Value>> {
        if self.mode == Mode::Initializing {
            return places::not_constant(span);
        }
        let declared = if signature.is_prototype { &signature.parameters[..] } else { &[] };
        if terms.len() < declared.len()
            || terms.len() > declared.len() && signature.is_prototype && !signature.is_variadic
        {
            return invalid(span, error::wrong_count(name, declared.len(), terms.len()));
        }
        let last_effect = terms.iter().rposition(|term| term.has_effects).unwrap_or(0);
        let values = terms.iter().enumerate().map(|(index, term)| {
            let value = arithmetic::promoted(self.value(term)?);
            let ty = declared.get(index).unwrap_or(&value.ty).clone();
            let value = self.assignable(value, &ty, term.span)?;
            if index < last_effect { self.settle(value, term.span) } else { Ok(value) }
        });
        values.collect()
    }

    pub fn invoke(
        &mut self,
        callee: usize,
        arguments: Vec<Value>,
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        let name = self.name_of(callee);
        let Callee { ref signature, function, attributes, .. } = self.callees[callee];
        let signature = signature.clone();
        let is_error = library::is_error(name);
        let value = match function {
            // With an error label, the body may hold that label.
            Some(function) if !is_error || self.options.error_label.is_some() => {
                self.enter(function, &signature, arguments, span)?
            }
            _ if is_error => self.constant(0, &signature.result),
            _ => {
                return self.library(name, &signature.result, attributes, arguments, is_used, span);
            }
        };
        if is_error {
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
        bound.collect()
    }

    fn enter(
        &mut self,
        callee: FunctionId,
        signature: &Signature,
        arguments: Vec<Value>,
        span: Span,
    ) -> Checked<Value> {
        let mut arguments = self.bind(signature, arguments, span)?;
        let value = match &signature.result {
            Type::Void => self.constant(0, &Type::Void),
            ty @ Type::Record(_) => {
                let destination = self.scratch(ty, span);
                let value = self.read(destination, span)?;
                arguments.push(value.expression.clone());
                value
            }
            ty => {
                return Ok(self.produce(ty, span, |target| Action::Call {
                    callee,
                    arguments,
                    target: Some(target),
                }));
            }
        };
        self.emit(Action::Call { callee, arguments, target: None }, span);
        Ok(value)
    }

    fn call_pointer(
        &mut self,
        callee: &'a Term<'a>,
        arguments: &'a [Term<'a>],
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
        let arguments = self.arguments("this function", &signature, arguments, span)?;
        if let Some(known) = self.callee_at(&pointer) {
            return self.invoke(known, arguments, is_used, span);
        }
        let ty = &signature.result;
        let result = (is_used && *ty != Type::Void)
            .then(|| Operand::new(ty.clone(), Place::Variable(self.temporary(ty, span))));
        let (from, to) = (self.at, self.location());
        self.indirect_calls.push(IndirectCall {
            from,
            to,
            pointer,
            arguments,
            result: result.clone(),
            span,
        });
        self.at = to;
        result.map_or(Ok(self.constant(0, ty)), |result| self.read(result, span))
    }

    /// Tries each function whose address is taken and whose parameters fit. A pointer to any
    /// other function is invalid, and a pointer to none of them stands for an undefined one.
    pub fn dispatch(&mut self, call: IndirectCall) -> Checked<()> {
        let IndirectCall { from, to, pointer, arguments, result, span } = call;
        self.at = from;
        let ty = result.as_ref().map_or(Type::Void, |result| result.ty.clone());
        let candidates = self
            .callees
            .values()
            .enumerate()
            .filter(|(_, callee)| fits(&callee.signature, &arguments));
        let candidates: Vec<_> =
            candidates.filter_map(|(index, callee)| Some((index, callee.code?))).collect();
        for candidate in candidates.into_iter().map(Some).chain([None]) {
            let (yes, no) = (self.location(), self.location());
            let condition = match candidate {
                Some((_, code)) => {
                    pointer.clone().binary(BinaryOperator::Equal, self.address_of(code))
                }
                None => pointer.clone().is_nonzero(),
            };
            self.split(condition, yes, no, span);
            self.at = yes;
            let value = match candidate {
                Some((index, _)) => {
                    self.invoke(index, arguments.clone(), result.is_some(), span)?
                }
                None => self.external(
                    "‹function pointer›",
                    &ty,
                    Attributes::default(),
                    &arguments,
                    result.is_some(),
                    span,
                )?,
            };
            if let Some(result) = &result {
                let value = self.assignable(value, &ty, span).unwrap_or_else(|_| {
                    self.approximate(&ty, "a missing result", Vec::new(), span)
                });
                self.write(result, value, span)?;
            }
            self.join(to, span);
            self.at = no;
        }
        Ok(())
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
