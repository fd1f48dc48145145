//! What a call means if the program does not define the function.

use super::*;
use crate::BinaryOperator::{Add, Multiply, NotEqual, Subtract};
use crate::standard::Effect;

/// The bytes behind a pointer that an undefined function returns, and of an incomplete object.
pub const UNKNOWN_SIZE: u64 = 1 << 16;

pub fn is_error(name: &str) -> bool {
    matches!(name, "reach_error" | "__VERIFIER_error" | "__assert_fail")
}

/// GCC has these only with `__builtin_` before them, so a program may use the plain names itself.
fn needs_prefix(plain: &str) -> bool {
    let starts = ["popcount", "clz", "ctz", "bswap", "isinf_sign"];
    starts.iter().any(|start| plain.starts_with(start))
        || plain.ends_with("_overflow")
        || matches!(plain, "expect" | "trap" | "unreachable" | "prefetch" | "object_size")
}

impl<'a> Lowerer<'a> {
    /// The result type of a function that is called with no declaration, where its model has none.
    pub fn implicit_result(&self, name: &str) -> Type {
        let word = self.program.pointer.bits;
        let integer = |bits, signed| Type::Integer(Scalar { bits, signed });
        match name.strip_prefix("__VERIFIER_nondet_").unwrap_or_default() {
            "bool" | "_Bool" => Type::BOOL,
            "char" => Type::CHAR,
            "uchar" | "u8" => integer(8, false),
            "short" => integer(16, true),
            "ushort" | "u16" => integer(16, false),
            "uint" | "unsigned" | "u32" => integer(32, false),
            "long" => integer(word, true),
            "ulong" | "size_t" => integer(word, false),
            "longlong" | "loff_t" => integer(64, true),
            "ulonglong" | "u64" => integer(64, false),
            "float" => Type::Float(4),
            "double" => Type::Float(8),
            "pointer" | "pchar" => Type::Void.pointer(),
            _ if name == "__builtin_object_size" => integer(word, false),
            _ if name.starts_with("__builtin_") && name.ends_with("_address") => {
                Type::Void.pointer()
            }
            _ => Type::INT,
        }
    }

    /// Whether `assert`, `reach_error` and their like are errors. If not, they just end the run.
    pub fn minds_assertions(&self) -> bool {
        self.options.asks(Check::Assertions) && self.options.error_label.is_none()
    }

    pub fn error(&mut self, span: Span) {
        let action = match self.minds_assertions() {
            true => Action::error(Fault::Assertion),
            false => Action::Exit { status: None },
        };
        self.emit_last(action, span);
    }

    /// The functions that look at their arguments as they are written.
    pub fn special_form(
        &mut self,
        name: &str,
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Checked<Option<Value>> {
        Ok(Some(match (name, arguments) {
            ("__CPROVER_assume", _) => {
                return self.special_form("__VERIFIER_assume", arguments, span);
            }
            ("__CPROVER_assert", [_, _]) => {
                return self.special_form("assert", &arguments[..1], span);
            }
            ("assert" | "__VERIFIER_assert" | "__VERIFIER_assume", [condition]) => {
                let (yes, no) = (self.location(), self.location());
                self.order.note_sequence();
                self.branch(condition, yes, no)?;
                self.at = no;
                if name == "__VERIFIER_assume" {
                    self.order.note(Datum::Continuing, Access::Write);
                } else {
                    self.error(span);
                }
                self.at = yes;
                self.constant(0, &Type::Void)
            }
            ("assert" | "__VERIFIER_assert" | "__VERIFIER_assume", _) => {
                return invalid(span, error::wrong_count(name, 1, arguments.len()));
            }
            ("__builtin_constant_p", [expr]) => {
                let value = self.detached(|this| this.value(expr))?;
                self.constant(value.expression.as_constant().is_some().into(), &Type::INT)
            }
            ("__builtin_nan", [_]) => self.float(f64::NAN, &Type::Float(8)),
            ("__builtin_nanf", [_]) => self.float(f64::NAN, &Type::Float(4)),
            ("__builtin_inf" | "__builtin_huge_val", []) => {
                self.float(f64::INFINITY, &Type::Float(8))
            }
            ("__builtin_inff" | "__builtin_huge_valf", []) => {
                self.float(f64::INFINITY, &Type::Float(4))
            }
            _ => return self.variadic_form(name, arguments, span),
        }))
    }

    /// What glibc's headers expand `errno`, `stdin` and the macros of `ctype.h` to.
    pub fn library_operand(
        &mut self,
        expr: &'a Expr<'a>,
    ) -> Checked<Option<Result<Operand, Value>>> {
        let called = |pointer: &Expr<'a>| match &*pointer.form {
            Form::Prefix(Prefix::Dereference, call)
                if let Form::Call(callee, _) = &*call.form
                    && let Form::Name(name) = *callee.form
                    && !self.is_defined(name) =>
            {
                name
            }
            _ => "",
        };
        Ok(match &*expr.form {
            Form::Name(name)
                if let Some((_, number)) =
                    primitives::STANDARD_STREAMS.iter().find(|it| it.0 == *name)
                    && let Some(&Symbol::Global(index)) = self.names.get(name)
                    && !self.globals[index].is_defined =>
            {
                Some(Err(self.constant(*number, &self.globals[index].operand.ty)))
            }
            Form::Index(table, index) => {
                let function = match called(table) {
                    "__ctype_b_loc" => "__classes",
                    "__ctype_tolower_loc" => "tolower",
                    "__ctype_toupper_loc" => "toupper",
                    _ => return Ok(None),
                };
                let letter = self.value(index)?;
                self.call_body(function, &[letter], expr.span)?.map(Err)
            }
            _ if called(expr) == "__errno_location" => self.errno.clone().map(Ok),
            _ => None,
        })
    }

    pub fn set_errno(&mut self, value: Value, span: Span) -> Checked<()> {
        self.errno.clone().map_or(Ok(()), |errno| self.write(&errno, value, span))
    }

    pub fn assume(&mut self, condition: Expression, span: Span) {
        let (yes, no) = (self.location(), self.location());
        self.split(condition, yes, no, span);
        self.at = yes;
    }

    pub fn input(&mut self, ty: &Type, source: InputSource, span: Span) -> Value {
        match ty {
            Type::Void => self.constant(0, ty),
            Type::Record(_) => {
                let scratch = self.scratch(ty, span);
                self.reset(&scratch, false, span);
                let address =
                    scratch.object().map_or(self.word(0), |object| self.address_of(object));
                Value { ty: ty.clone(), expression: address }
            }
            _ => self.produce(ty, span, |target| Action::Input { target, source }),
        }
    }

    /// `declared` is the result type, if the program declares the function.
    pub fn library(
        &mut self,
        name: &str,
        declared: Option<&Type>,
        attributes: Attributes,
        mut call: Call,
    ) -> Checked<Value> {
        let span = call.span;
        let result = declared.cloned().unwrap_or_else(|| self.implicit_result(name));
        for argument in call.arguments.iter_mut().filter(|argument| argument.ty.is_scalar()) {
            *argument = self.settle(argument.clone(), span)?;
        }
        if name.starts_with("__VERIFIER_nondet_") {
            self.program.undefined_functions.insert(name.into());
            return Ok(self.input(&result, InputSource::Nondet(name.into()), span));
        }
        if attributes.is_alias {
            return Ok(self.give_up(&result, &format!("The alias `{name}`"), span));
        }
        let plain = standard::plain_name(name);
        let is_built_in = name.starts_with("__builtin_");
        if needs_prefix(plain) && !is_built_in {
            return self.external(name, &result, attributes, &call);
        }
        match (self.modelled(plain, &result, &call)?, standard::effect(plain)) {
            (Some(value), _) if declared.is_none() => Ok(value),
            (Some(_), _) if result == Type::Void => Ok(self.constant(0, &result)),
            (Some(value), _) if value.ty == Type::Void => {
                Ok(self.unknown_result(name, &result, &[], span))
            }
            (Some(value), _) => self.assignable(value, &result, span),
            (None, Some(effect)) => {
                self.approximated(plain, effect, &result, &call.arguments, span)
            }
            (None, None) if is_built_in => {
                self.approximated(name, Effect::Writes, &result, &call.arguments, span)
            }
            (None, None) => self.external(name, &result, attributes, &call),
        }
    }

    fn modelled(&mut self, name: &str, result: &Type, call: &Call) -> Checked<Option<Value>> {
        let Call { ref arguments, is_used, span, .. } = *call;
        if !arguments.iter().all(|argument| argument.ty.is_scalar()) {
            return Ok(None);
        }
        let caller = self.library_call.as_ref().map(|caller| caller.name);
        if let Some(caller) = caller
            && let Some(value) = self.primitive(caller, name, arguments, span)?
        {
            return Ok(Some(value));
        }
        let mut value = self.memory(name, arguments, span)?;
        if value.is_none() {
            value = self.threads(name, arguments, span)?;
        }
        if value.is_none() {
            value = self.print(name, arguments, is_used, span)?;
        }
        if value.is_none() {
            value = self.scan(name, call)?;
        }
        if value.is_none() {
            value = self.math(name, arguments, span)?;
        }
        if value.is_none() {
            value = self.miscellaneous(name, result, arguments, span)?;
        }
        if value.is_none() && (caller.is_some() || !name.starts_with("__")) {
            value = self.call_body(name, arguments, span)?;
        }
        Ok(value)
    }

    fn miscellaneous(
        &mut self,
        name: &str,
        result: &Type,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let zero = self.constant(0, &Type::INT);
        let is_comparison = self.options.purpose == Purpose::Equivalence;
        Ok(Some(match (name, arguments) {
            ("exit" | "_exit" | "_Exit" | "quick_exit" | "abort" | "trap" | "unreachable", _) => {
                match name {
                    "unreachable" => self.fail_if_asked(Fault::BadArgument, span),
                    // These leave what was printed in its buffer.
                    "_exit" | "_Exit" | "quick_exit" if !self.options.partial => {
                        self.observe("_exit", Vec::new(), span)
                    }
                    _ => {}
                }
                let status = arguments.first().map(|it| it.expression.clone().convert(Scalar::INT));
                self.emit_last(Action::Exit { status }, span);
                zero
            }
            ("expect", [value, _]) => {
                let long = Type::Integer(Scalar { signed: true, ..self.program.pointer });
                self.assignable(value.clone(), &long, span)?
            }
            ("sleep" | "usleep", [_]) | ("nanosleep", [_, _]) => zero,
            ("time", [place]) if is_comparison && place.expression.as_constant() == Some(0) => {
                self.approximate(result, "the time", Vec::new(), span)
            }
            (
                "fopen" | "fclose" | "feof" | "fread" | "getline" | "fseek" | "rewind" | "setbuf"
                | "setvbuf",
                _,
            ) if is_comparison => {
                self.approximated(name, Effect::Writes, result, arguments, span)?
            }
            ("__VERIFIER_assume", [condition]) => {
                self.assume(condition.expression.clone().is_nonzero(), span);
                zero
            }
            ("div" | "ldiv" | "lldiv", [dividend, divisor]) => {
                return self.divide(result, [dividend, divisor], span);
            }
            ("add_overflow", [a, b, to]) => self.overflow_test(Add, [a, b], to, span)?,
            ("sub_overflow", [a, b, to]) => self.overflow_test(Subtract, [a, b], to, span)?,
            ("mul_overflow", [a, b, to]) => self.overflow_test(Multiply, [a, b], to, span)?,
            _ => return Ok(None),
        }))
    }

    fn divide(
        &mut self,
        result: &Type,
        operands: [&Value; 2],
        span: Span,
    ) -> Checked<Option<Value>> {
        let Some(members) = self.layouts.members(result).filter(|members| members.len() == 2)
        else {
            return Ok(None);
        };
        let record = self.scratch(result, span);
        for (member, operator) in
            members.iter().zip([BinaryOperator::Divide, BinaryOperator::Remainder])
        {
            let value = self.binary(operator, operands[0].clone(), operands[1].clone(), span)?;
            let value = self.assignable(value, &member.ty, span)?;
            self.write(&record.part(member), value, span)?;
        }
        self.read(record, span).map(Some)
    }

    /// GCC's `__builtin_add_overflow` and its like, where a signed type holds both operands.
    fn overflow_test(
        &mut self,
        operator: BinaryOperator,
        operands: [&Value; 2],
        pointer: &Value,
        span: Span,
    ) -> Checked<Value> {
        const WIDE: Scalar = Scalar { bits: 64, signed: true };
        let target = self.dereference(pointer.clone(), span)?;
        let is_held = |ty: &Type| matches!(ty, Type::Integer(scalar) if WIDE.holds_all_of(*scalar));
        if ![&operands[0].ty, &operands[1].ty, &target.ty].into_iter().all(is_held) {
            return Ok(self.give_up(&Type::BOOL, "A test for overflow on this type", span));
        }
        let [left, right] =
            operands.map(|it| self.repeatable(it.expression.clone().convert(WIDE), span));
        let exact = left.clone().binary(operator, right.clone());
        let stored = exact.clone().convert(self.layouts.scalar(&target.ty));
        let overflows = (checks::fits(operator, &left, &right).unary(UnaryOperator::Not))
            .binary(BinaryOperator::Or, stored.clone().convert(WIDE).binary(NotEqual, exact));
        self.write(&target, Value { ty: target.ty.clone(), expression: stored }, span)?;
        Ok(Value { ty: Type::BOOL, expression: overflows })
    }

    /// The bytes of a string literal, up to its first zero.
    pub fn text_of(&self, value: &Value) -> Option<&[u8]> {
        let ExpressionKind::Address { object, offset: 0 } = value.expression.kind else {
            return None;
        };
        let index = self.layouts.texts.binary_search_by_key(&object, |(object, _)| *object).ok()?;
        self.layouts.texts[index].1.split(|&byte| byte == 0).next()
    }
}
