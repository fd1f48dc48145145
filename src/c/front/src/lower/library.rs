//! What the functions without a definition mean.

use super::*;
use crate::BinaryOperator::{Add, And, Less, Multiply};

/// The bytes behind a pointer that an undefined function returns, and of an incomplete object.
pub const UNKNOWN_SIZE: u64 = 1 << 16;

pub fn is_error(name: &str) -> bool {
    matches!(name, "reach_error" | "__VERIFIER_error" | "__assert_fail")
}

/// These run other code, leave the usual order of control, or write what they were not just handed.
fn is_beyond_calls(name: &str) -> bool {
    matches!(
        name.trim_start_matches('_'),
        "setjmp" | "longjmp" | "sigsetjmp" | "siglongjmp" | "fork" | "vfork"
    ) || matches!(name, "at_quick_exit" | "ungetc" | "freopen" | "strtok_r")
        || matches!(name, "atexit" | "signal" | "sigaction" | "raise" | "qsort" | "bsearch")
        || matches!(name, "strtok" | "getopt" | "getopt_long" | "setbuf" | "setvbuf")
        || name.starts_with("pthread_")
        || name.starts_with("__sync_")
        || name.starts_with("__atomic_")
        || matches!(name, "sem_trywait" | "sem_timedwait" | "sem_getvalue" | "sem_open")
}

impl<'a> Lowerer<'a> {
    /// The result type of a function that is called with no declaration.
    pub fn implicit_result(&self, name: &str) -> Type {
        let word = self.program.pointer.bits;
        let integer = |bits, signed| Type::Integer(Scalar { bits, signed });
        match name
            .strip_prefix("__VERIFIER_nondet_")
            .unwrap_or(name.trim_start_matches("__builtin_"))
        {
            "bool" | "_Bool" => Type::BOOL,
            "char" => Type::CHAR,
            "uchar" | "u8" => integer(8, false),
            "short" => integer(16, true),
            "ushort" | "u16" => integer(16, false),
            "uint" | "unsigned" | "u32" => integer(32, false),
            "long" | "labs" => integer(word, true),
            "ulong" | "size_t" | "object_size" | "strlen" => integer(word, false),
            "longlong" | "llabs" | "loff_t" => integer(64, true),
            "ulonglong" | "u64" | "bswap64" => integer(64, false),
            "float" => Type::Float(4),
            "double" => Type::Float(8),
            "pointer" | "pchar" | "malloc" | "calloc" | "realloc" | "alloca" | "memset"
            | "memcpy" | "memmove" | "return_address" => Type::Void.pointer(),
            _ => Type::INT,
        }
    }

    /// With an error label, the usual errors just end the run.
    pub fn error(&mut self, span: Span) {
        let action = if self.options.error_label.is_some() {
            Action::Exit { status: None }
        } else {
            Action::error(Fault::Assertion)
        };
        self.emit_last(action, span);
    }

    /// The functions that look at their arguments as terms.
    pub fn special_form(
        &mut self,
        name: &str,
        arguments: &'a [Term<'a>],
        span: Span,
    ) -> Checked<Option<Value>> {
        match (name, arguments) {
            ("__CPROVER_assume", _) => self.special_form("__VERIFIER_assume", arguments, span),
            ("__CPROVER_assert", [_, _]) => self.special_form("assert", &arguments[..1], span),
            ("assert" | "__VERIFIER_assert" | "__VERIFIER_assume", [condition]) => {
                let (yes, no) = (self.location(), self.location());
                self.branch(condition, yes, no)?;
                self.at = no;
                if name != "__VERIFIER_assume" {
                    self.error(span);
                }
                self.at = yes;
                Ok(Some(self.constant(0, &Type::Void)))
            }
            ("assert" | "__VERIFIER_assert" | "__VERIFIER_assume", _) => {
                invalid(span, error::wrong_count(name, 1, arguments.len()))
            }
            ("__builtin_constant_p", [term]) => {
                let is_constant =
                    self.detached(|this| this.value(term))?.expression.as_constant().is_some();
                Ok(Some(self.constant(is_constant.into(), &Type::INT)))
            }
            _ => Ok(None),
        }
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
                Value {
                    ty: ty.clone(),
                    expression: scratch
                        .object()
                        .map_or(self.word(0), |object| self.address_of(object)),
                }
            }
            _ => self.produce(ty, span, |target| Action::Input { target, source }),
        }
    }

    pub fn allocate(&mut self, ty: &Type, size: Expression, span: Span) -> Value {
        self.produce(ty, span, |target| Action::Allocate { target, size, storage: Storage::Heap })
    }

    pub fn library(
        &mut self,
        name: &str,
        result: &Type,
        attributes: Attributes,
        arguments: Vec<Value>,
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        if name.starts_with("__VERIFIER_nondet_") {
            return Ok(self.input(result, InputSource::Nondet(name.into()), span));
        }
        let plain = name.trim_start_matches("__builtin_");
        let fits = arguments.iter().all(|argument| argument.ty.is_scalar());
        let mut modelled = if fits { self.memory(plain, &arguments, span) } else { None };
        if modelled.is_none() && fits {
            modelled = self.threads(name, &arguments, span)?;
        }
        if modelled.is_none() && fits {
            modelled = self.print(plain, &arguments, is_used, span)?;
        }
        if modelled.is_none() && fits {
            modelled = self.standard(name, &arguments, is_used, span)?;
        }
        match modelled {
            Some(_) if *result == Type::Void => Ok(self.constant(0, result)),
            Some(value) if name == "__builtin_expect" => Ok(value),
            Some(value) => self.assignable(value, result, span),
            None if attributes.is_alias => {
                Ok(self.give_up(result, &format!("The alias `{name}`"), span))
            }
            None if is_beyond_calls(plain) => Ok(self.give_up(result, &format!("`{name}`"), span)),
            None if plain != name => {
                let library_writes =
                    Some(!matches!(plain, "prefetch" | "object_size" | "return_address"));
                self.external(
                    name,
                    result,
                    Attributes { library_writes, ..attributes },
                    &arguments,
                    is_used,
                    span,
                )
            }
            None => self.external(name, result, attributes, &arguments, is_used, span),
        }
    }

    fn memory(&mut self, name: &str, arguments: &[Value], span: Span) -> Option<Value> {
        let words: Vec<_> = arguments
            .iter()
            .map(|argument| argument.expression.clone().convert(self.program.pointer))
            .collect();
        let pointer = Type::Void.pointer();
        let (destination, action) = match (name, &words[..]) {
            ("malloc" | "alloca", [size]) => {
                return Some(self.allocate(&pointer, size.clone(), span));
            }
            ("free", [address]) => {
                self.emit(
                    Action::Release { address: address.clone(), storage: Storage::Heap },
                    span,
                );
                return Some(self.constant(0, &Type::INT));
            }
            ("calloc", [count, each]) => {
                let size = count.clone().binary(Multiply, each.clone());
                let address = self.allocate(&pointer, size.clone(), span).expression;
                (
                    address.clone(),
                    Action::Fill {
                        address,
                        size,
                        byte: Some(Expression::constant(0, Scalar::BYTE)),
                    },
                )
            }
            // Copying the new size reads past the old block, which makes the new bytes wrong.
            ("realloc", _) => return Some(self.give_up(&pointer, "`realloc`", span)),
            ("aligned_alloc", _) => return Some(self.give_up(&pointer, "`aligned_alloc`", span)),
            ("memset" | "memcpy" | "memmove", [destination, source, size]) => {
                let address = self
                    .settle(Value { ty: pointer.clone(), expression: destination.clone() }, span)
                    .ok()?
                    .expression;
                let (source, size) = (source.clone(), size.clone());
                let action = match name {
                    "memset" => Action::Fill {
                        address: address.clone(),
                        size,
                        byte: Some(source.convert(Scalar::BYTE)),
                    },
                    _ => Action::Copy { destination: address.clone(), source, size },
                };
                (address, action)
            }
            _ => return None,
        };
        self.emit(action, span);
        Some(Value { ty: pointer, expression: destination })
    }

    fn standard(
        &mut self,
        name: &str,
        arguments: &[Value],
        is_used: bool,
        span: Span,
    ) -> Checked<Option<Value>> {
        let zero = self.constant(0, &Type::INT);
        Ok(Some(match (name.trim_start_matches("__builtin_"), arguments) {
            ("exit" | "_exit" | "_Exit" | "quick_exit" | "abort" | "trap" | "unreachable", _) => {
                let status =
                    arguments.first().map(|status| status.expression.clone().convert(Scalar::INT));
                self.emit_last(Action::Exit { status }, span);
                zero
            }
            ("expect", [value, _]) if name != "expect" => {
                self.assignable(value.clone(), &self.implicit_result("long"), span)?
            }
            (plain @ ("abs" | "labs" | "llabs"), [value]) => {
                let value = self.assignable(value.clone(), &self.implicit_result(plain), span)?;
                let Value { ty, expression } = self.simple(value, span)?;
                let is_negative = expression.clone().binary(Less, self.constant(0, &ty).expression);
                Value {
                    ty,
                    expression: is_negative
                        .select(expression.clone().unary(UnaryOperator::Negate), expression),
                }
            }
            ("srand" | "srandom" | "sleep" | "usleep", [_]) | ("nanosleep", [_, _]) => zero,
            ("time", [place])
                if self.options.purpose == Purpose::Equivalence
                    && place.expression.as_constant() == Some(0) =>
            {
                self.approximate(&self.implicit_result("long"), "the time", Vec::new(), span)
            }
            ("rand" | "random", []) => {
                let any = self.input(&Type::INT, InputSource::Nondet(name.into()), span).expression;
                Value {
                    ty: Type::INT,
                    expression: any.binary(And, Expression::constant(i32::MAX as u64, Scalar::INT)),
                }
            }
            ("scanf" | "__isoc99_scanf", [format, targets @ ..]) => {
                self.scan(format, targets, is_used, span)?
            }
            ("getchar", []) | ("getc" | "fgetc", [_])
                if self.options.purpose == Purpose::Reachability =>
            {
                let any = self.input(&Type::INT, InputSource::External(name.into()), span);
                let unsigned = Scalar::unsigned(32);
                let shifted = any
                    .expression
                    .clone()
                    .convert(unsigned)
                    .binary(Add, Expression::constant(1, unsigned));
                self.assume(shifted.binary(Less, Expression::constant(257, unsigned)), span);
                any
            }
            ("__VERIFIER_assume", [condition]) => {
                self.assume(condition.expression.clone().is_nonzero(), span);
                zero
            }
            _ => return Ok(None),
        }))
    }

    pub fn text_of(&self, value: &Value) -> Option<&[u8]> {
        let ExpressionKind::Address { object, offset: 0 } = value.expression.kind else {
            return None;
        };
        let index = self.layouts.texts.binary_search_by_key(&object, |(object, _)| *object).ok()?;
        Some(&self.layouts.texts[index].1)
    }
}
