//! What the functions in `library/` may call, and C itself cannot say.

use super::*;
use crate::BinaryOperator::*;
use crate::range::Range;

/// The values of `stdin`, `stdout` and `stderr`.
pub const STANDARD_STREAMS: [(&str, u64); 3] =
    [("stdin", 16), ("stdout", STANDARD_OUTPUT), ("stderr", 48)];

impl<'a> Lowerer<'a> {
    /// None if there is no such primitive. `caller` is the library's function that uses it.
    pub fn primitive(
        &mut self,
        caller: &str,
        name: &str,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let words = self.words(arguments);
        let is_comparison = self.options.purpose == Purpose::Equivalence;
        Ok(Some(match (name, &words[..]) {
            ("__is_comparison", []) => self.constant(is_comparison.into(), &Type::INT),
            ("__is_standard_input", [stream]) => arithmetic::truth_value(
                stream.clone().binary(Equal, self.word(STANDARD_STREAMS[0].1)),
            ),
            ("__is_standard_stream", [stream]) => {
                arithmetic::truth_value(self.is_standard_stream(stream))
            }
            ("__is_in_set", [_, set]) => {
                let set = set.as_constant().expect("the functions that take a set are inline");
                arithmetic::truth_value(self.is_in_set(&arguments[0].expression, set as usize))
            }
            ("__size_of_block", [block]) => {
                Value { ty: self.size_type(), expression: self.size_of_block(block, span) }
            }
            ("__room_at", [pointer]) => {
                let size = pointer.clone().query(Query::Size);
                let offset = pointer.clone().query(Query::Offset);
                let is_inside = offset.clone().binary(Less, size.clone());
                let room = is_inside.select(size.binary(Subtract, offset), self.word(0));
                Value { ty: self.size_type(), expression: room }
            }
            ("__fixed_point", [_, _, _]) => {
                let operands = arguments.iter().map(|it| it.expression.clone()).collect();
                self.operate(
                    Operation::FixedPoint,
                    operands,
                    &Type::Integer(Scalar::unsigned(16)),
                    span,
                )
            }
            ("__approximate_strtod", _) => self.approximated(
                "strtod",
                standard::Effect::Writes,
                &Type::Float(8),
                arguments,
                span,
            )?,
            ("__choose_byte", []) => {
                let byte = self.input(&Type::INT, InputSource::Stdin(Read::Byte), span);
                self.assume(
                    crate::range::is_within(&byte.expression, Range { low: -1, high: 255 }),
                    span,
                );
                byte
            }
            ("__byte_of_file", [stream]) => {
                self.observe(caller, vec![stream.clone()], span);
                let some = self.unknown_result(caller, &Type::INT, &[], span).expression;
                let is_byte = crate::range::is_within(&some, Range { low: 0, high: 255 });
                let end = Expression::constant(u64::MAX, Scalar::INT);
                Value { ty: Type::INT, expression: is_byte.select(some, end) }
            }
            ("__unknown_output", []) => self.unknown_result("printf", &Type::INT, &[], span),
            ("__open_stream", []) => self.fresh_pointer(caller, &Type::Void.pointer(), 1, span)?,
            ("__draw" | "__draw_again", []) => {
                let any = match name {
                    "__draw_again" => self.unknown_result("rand", &Type::INT, &[], span),
                    _ if self.options.partial => {
                        self.input(&Type::INT, InputSource::Nondet("rand".into()), span)
                    }
                    _ => self.input(&Type::INT, InputSource::Random, span),
                };
                let most = Expression::constant(i32::MAX as u64, Scalar::INT);
                Value { ty: Type::INT, expression: any.expression.binary(And, most) }
            }
            _ if self.primitive_statement(caller, name, arguments, span)? => {
                self.constant(0, &Type::Void)
            }
            _ => return Ok(None),
        }))
    }

    /// Those without a result. Tells whether the name is one of them.
    fn primitive_statement(
        &mut self,
        caller: &str,
        name: &str,
        arguments: &[Value],
        span: Span,
    ) -> Checked<bool> {
        match (name, &self.words(arguments)[..]) {
            ("__require_argument", [_]) => {
                let holds = arguments[0].expression.clone().is_nonzero();
                self.check(holds, Fault::BadArgument, Vec::new(), span);
            }
            ("__require_apart", [first, first_size, second, second_size]) => {
                self.require_apart([first, first_size], [second, second_size], span)
            }
            ("__require_readable", [start, size]) => self.require_readable(start, size, span)?,
            ("__require_string", [_]) => self.require_string(&arguments[0], None, span)?,
            ("__require_stream", [stream]) => self.require_stream(stream, span)?,
            ("__observe", _) if caller == "srand" && self.options.partial => {}
            ("__observe", words) => self.observe(caller, words.to_vec(), span),
            ("__set_errno", [_]) => self.set_errno(arguments[0].clone(), span)?,
            ("__unsupported", []) => {
                let caller = if caller.starts_with("__") { "the standard library" } else { caller };
                self.give_up(&Type::Void, &format!("This use of `{caller}`"), span);
            }
            // Both ways go on, so a proof covers the run. The machine can take neither.
            ("__doubt", []) => {
                let unknown = "where a number in the input starts or ends";
                let truth = self.approximate(&Type::BOOL, unknown, Vec::new(), span).expression;
                self.when(truth, span, |_| Ok(()))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn words(&self, arguments: &[Value]) -> Vec<Expression> {
        arguments.iter().map(|it| it.expression.clone().convert(self.program.pointer)).collect()
    }

    /// An event that the outside world sees. Only a comparison cares.
    pub fn observe(&mut self, name: &str, arguments: Vec<Expression>, span: Span) {
        if self.options.purpose == Purpose::Equivalence {
            self.emit(Action::External { name: name.into(), arguments, writes: Vec::new() }, span);
        }
    }

    pub fn minds_memory(&self) -> bool {
        self.options.asks(Check::Memory) && !self.options.partial
    }

    /// Of a pointer that `realloc` gets, which must be fit to be freed.
    fn size_of_block(&mut self, block: &Expression, span: Span) -> Expression {
        let is_start = block.clone().query(Query::Offset).binary(Equal, self.word(0));
        let is_block = block.clone().query(Query::IsOnHeap).binary(And, is_start);
        self.check(is_block, Fault::InvalidFree, vec![block.clone()], span);
        block.clone().query(Query::Size)
    }

    /// A read whose value nobody uses is still checked.
    fn touch(&mut self, address: Expression, span: Span) {
        let byte = address.load(Scalar::BYTE);
        self.copy(Value { ty: Type::Integer(Scalar::BYTE), expression: byte }, span);
    }

    pub fn require_readable(
        &mut self,
        start: &Expression,
        size: &Expression,
        span: Span,
    ) -> Checked<()> {
        if !self.minds_memory() {
            return Ok(());
        }
        self.when(size.clone().is_nonzero(), span, |this| {
            let is_sane = size.clone().binary(LessEqual, start.clone().query(Query::Size));
            this.check(
                is_sane,
                Fault::InvalidRead,
                vec![start.clone(), start.clone(), size.clone()],
                span,
            );
            this.touch(start.clone(), span);
            let last = size.clone().binary(Subtract, this.word(1));
            this.touch(start.clone().binary(Advance, last), span);
            Ok(())
        })
    }

    /// Reads a string to its end, or `most` bytes of it.
    pub fn require_string(&mut self, text: &Value, most: Option<Value>, span: Span) -> Checked<()> {
        if self.minds_memory() && self.text_of(text).is_none() {
            match most {
                Some(most) => self.helper("strnlen", &[text.clone(), most], span)?,
                None => self.helper("__read_string", std::slice::from_ref(text), span)?,
            };
        }
        Ok(())
    }

    /// One bit: it is `stdin`, `stdout` or `stderr`.
    pub fn is_standard_stream(&self, stream: &Expression) -> Expression {
        let range = Range { low: STANDARD_STREAMS[0].1.into(), high: STANDARD_STREAMS[2].1.into() };
        crate::range::is_within(stream, range)
    }

    /// A stream that `fopen` gave is a byte on the heap, which `fclose` frees.
    pub fn require_stream(&mut self, stream: &Expression, span: Span) -> Checked<()> {
        if !self.minds_memory() || self.options.purpose == Purpose::Equivalence {
            return Ok(());
        }
        self.when(self.is_standard_stream(stream).unary(UnaryOperator::Not), span, |this| {
            this.touch(stream.clone(), span);
            Ok(())
        })
    }

    /// Each is a start and a size.
    pub fn require_apart(&mut self, first: [&Expression; 2], second: [&Expression; 2], span: Span) {
        let objects = [first[0].base_object(), second[0].base_object()];
        let is_literal = |object: ObjectId| self.program[object].kind == ObjectKind::Text;
        if !self.options.asks(Check::Other)
            || self.options.partial
            || matches!(objects, [Some(one), Some(other)] if one != other)
            || objects.into_iter().flatten().any(is_literal)
        {
            return;
        }
        let object = |start: &Expression| start.clone().query(Query::Object);
        let is_outside = |start: &Expression, [other, size]: [&Expression; 2]| {
            start.clone().binary(Subtract, other.clone()).binary(GreaterEqual, size.clone())
        };
        let are_apart = object(first[0])
            .binary(NotEqual, object(second[0]))
            .binary(Or, is_outside(first[0], second).binary(And, is_outside(second[0], first)));
        self.check(are_apart, Fault::BadArgument, Vec::new(), span);
    }
}
