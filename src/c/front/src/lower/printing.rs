//! The functions that print. Only a comparison of two programs sees what reaches a stream, but
//! every run reads the strings that it prints, and `snprintf` writes its text to memory.

use super::*;
use crate::BinaryOperator::{Less, Subtract};
use crate::format::{self, Amount, Conversion, Length, Printed};

/// The flags of `library/prelude.c`.
const LEFT: u64 = 1;
const ZEROS: u64 = 2;
const CAPITALS: u64 = 4;
const WIDE: Scalar = Scalar { bits: 64, signed: true };

/// The text that a format makes, as far as it has been followed.
struct Output {
    buffer: Value,
    /// Zero if nothing is stored.
    size: Value,
    /// The bytes so far. None where nobody needs them.
    length: Option<Value>,
}

/// A conversion with its arguments. A negative width or precision is not followed.
struct Field<'t> {
    conversion: &'t Conversion<'t>,
    width: Value,
    precision: Option<Value>,
    argument: Value,
}

impl Lowerer<'_> {
    /// None if the function is none of them.
    pub fn print(
        &mut self,
        name: &str,
        arguments: &[Value],
        is_used: bool,
        span: Span,
    ) -> Checked<Option<Value>> {
        let nowhere = self.constant(0, &self.size_type());
        let (stream, rest) = match (name, arguments) {
            ("sprintf", [buffer, format, rest @ ..]) => {
                let size = self.constant(u64::MAX, &self.size_type());
                return self.format([buffer, &size], format, rest, true, span).map(Some);
            }
            ("snprintf", [buffer, size, format, rest @ ..]) => {
                return self.format([buffer, size], format, rest, true, span).map(Some);
            }
            ("printf", [_, ..]) | ("puts" | "putchar" | "perror", [_]) => (None, arguments),
            ("fprintf", [stream, rest @ ..]) if !rest.is_empty() => (Some(stream), rest),
            ("fputs" | "fputc" | "putc" | "_IO_putc", [_, stream]) => {
                (Some(stream), &arguments[..1])
            }
            ("fflush", [stream]) => {
                if !self.options.partial {
                    self.observe(name, vec![stream.expression.clone()], span);
                }
                return Ok(Some(self.constant(0, &Type::INT)));
            }
            _ => return Ok(None),
        };
        if let Some(stream) = stream {
            self.require_stream(&stream.expression.clone().convert(self.program.pointer), span)?;
        }
        let result = match name {
            "printf" | "fprintf" => {
                self.format([&nowhere, &nowhere], &rest[0], &rest[1..], is_used, span)?
            }
            "puts" | "fputs" => {
                self.require_string(&rest[0], None, span)?;
                self.helper("__some_count", &[], span)?
            }
            "perror" => nowhere,
            _ => self.assignable(rest[0].clone(), &Type::Integer(Scalar::BYTE), span)?,
        };
        self.observe_printing(name, stream, arguments, rest, span);
        self.assignable(result, &Type::INT, span).map(Some)
    }

    /// Two ways to print the same get one name.
    fn observe_printing(
        &mut self,
        name: &str,
        stream: Option<&Value>,
        all: &[Value],
        printed: &[Value],
        span: Span,
    ) {
        let is_standard =
            stream.and_then(|it| it.expression.as_constant()) == Some(STANDARD_OUTPUT);
        let (name, shown) = match name {
            "fprintf" if is_standard => ("printf", printed),
            "fputc" | "putc" | "_IO_putc" if is_standard => ("putchar", printed),
            "putc" | "_IO_putc" => ("fputc", all),
            _ => (name, all),
        };
        self.observe(name, shown.iter().map(|it| it.expression.clone()).collect(), span);
    }

    /// Follows a format into a buffer of a size, and gives the length of the whole text if wanted.
    fn format(
        &mut self,
        [buffer, size]: [&Value; 2],
        format: &Value,
        arguments: &[Value],
        wants_length: bool,
        span: Span,
    ) -> Checked<Value> {
        let text = self.text_of(format).map(<[u8]>::to_vec);
        let pieces = text.as_deref().map(format::printed);
        let counts =
            |piece: &Printed| matches!(piece, Printed::Conversion(it) if it.letter == b'n');
        let is_counted = wants_length || pieces.iter().flatten().flatten().any(counts);
        let length = is_counted.then(|| self.constant(0, &self.size_type()));
        let mut output = Output { buffer: buffer.clone(), size: size.clone(), length };
        match pieces {
            Some(Some(pieces)) => self.put_pieces(&mut output, &pieces, arguments, span)?,
            Some(None) => return Ok(self.give_up(&Type::INT, "This format", span)),
            None => {
                if !self.options.has_simple_rules() || !self.writable(arguments).is_empty() {
                    let count = self.constant(arguments.len() as u64, &Type::INT);
                    self.helper("__require_numbers_only", &[format.clone(), count], span)?;
                }
                self.put(&mut output, "__put_unknown", &[], span)?;
            }
        }
        let length = output.length.clone().unwrap_or(self.constant(0, &Type::INT));
        self.put(&mut output, "__end_text", &[], span)?;
        self.assignable(length, &Type::INT, span)
    }

    /// Takes a step of `library/output.c`.
    fn put(&mut self, output: &mut Output, step: &str, more: &[Value], span: Span) -> Checked<()> {
        if let Some(length) = output.length.take() {
            let arguments = [&[output.buffer.clone(), output.size.clone(), length], more].concat();
            output.length = Some(self.helper(step, &arguments, span)?);
        }
        Ok(())
    }

    fn put_pieces(
        &mut self,
        output: &mut Output,
        pieces: &[Printed],
        arguments: &[Value],
        span: Span,
    ) -> Checked<()> {
        let mut arguments = arguments.iter();
        for piece in pieces {
            match piece {
                Printed::Text(bytes) => {
                    for &byte in *bytes {
                        let byte = self.constant(byte.into(), &Type::CHAR);
                        self.put(output, "__put_byte", &[byte], span)?;
                    }
                }
                Printed::Conversion(conversion) => {
                    match self.field(conversion, &mut arguments, span) {
                        Some(field) => self.put_field(output, field, span)?,
                        None => {
                            self.fail_if_asked(Fault::BadArgument, span);
                            self.put(output, "__put_unknown", &[], span)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// None if an argument is missing, or is passed in another way than the conversion takes it.
    fn field<'t>(
        &mut self,
        conversion: &'t Conversion,
        arguments: &mut std::slice::Iter<Value>,
        span: Span,
    ) -> Option<Field<'t>> {
        let mut amount = |amount| match amount {
            Amount::Fixed(number) => Some(self.constant(number, &Type::INT)),
            Amount::Argument => {
                let given = arguments.next().filter(|it| matches!(it.ty, Type::Integer(_)))?;
                Some(Value {
                    ty: Type::INT,
                    expression: given.expression.clone().convert(Scalar::INT),
                })
            }
        };
        let width = amount(conversion.width.unwrap_or(Amount::Fixed(0)))?;
        let precision = match conversion.precision {
            Some(precision) => Some(amount(precision)?),
            None => None,
        };
        let argument = arguments.next()?.clone();
        let wanted = conversion.length.bits(self.program.pointer.bits).max(32);
        let given = argument.expression.scalar.bits;
        let fits = match (conversion.letter, &argument.ty) {
            (b's' | b'n' | b'p', ty) => matches!(ty, Type::Pointer(_)),
            (letter, Type::Float(size)) => {
                b"fFeEgGaA".contains(&letter)
                    && (*size > 8) == (conversion.length == Length::LongLong)
            }
            (letter, _) => b"cdiouxX".contains(&letter) && given >= wanted,
        };
        if fits && given > wanted && b"cdiouxX".contains(&conversion.letter) {
            let message =
                "An argument here is wider than its conversion, which prints only part of it.";
            self.program.warnings.push(Diagnostic::warning("format.length", span, message));
        }
        fits.then_some(Field { conversion, width, precision, argument })
    }

    fn put_field(&mut self, output: &mut Output, field: Field, span: Span) -> Checked<()> {
        let Field { conversion, width, precision, argument } = &field;
        if conversion.letter == b's' && output.length.is_none() {
            return self.require_string(argument, precision.clone(), span);
        }
        if output.length.is_none() {
            return Ok(());
        }
        for amount in precision.iter().chain([width]) {
            let zero = Expression::constant(0, Scalar::INT);
            self.when(amount.expression.clone().binary(Less, zero), span, |this| {
                this.give_up(&Type::Void, "A negative width or precision", span);
                Ok(())
            })?;
        }
        let is_left = conversion.flags.contains(&b'-');
        let flags = self.constant(if is_left { LEFT } else { 0 }, &Type::INT);
        match conversion.letter {
            b'c' => {
                self.put(output, "__put_letter", &[argument.clone(), width.clone(), flags], span)
            }
            b's' => {
                let most = precision.clone().unwrap_or(self.constant(u64::MAX, &Type::INT));
                self.put(
                    output,
                    "__put_text",
                    &[argument.clone(), most, width.clone(), flags],
                    span,
                )
            }
            b'n' => {
                let bits = conversion.length.bits(self.program.pointer.bits);
                let length = output.length.clone().expect("it is counted").expression;
                let value = length.convert(Scalar { bits, signed: true });
                self.emit(Action::Store { address: argument.expression.clone(), value }, span);
                Ok(())
            }
            b'f' if argument.ty == Type::Float(8)
                && conversion.flags.iter().all(|&it| it == b'-') =>
            {
                let precision = precision.clone().unwrap_or(self.constant(6, &Type::INT));
                self.put(
                    output,
                    "__put_float",
                    &[argument.clone(), precision, width.clone(), flags],
                    span,
                )
            }
            b'o' if conversion.flags.contains(&b'#') => {
                self.put(output, "__put_unknown", &[], span)
            }
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => self.put_number(output, field, span),
            _ => self.put(output, "__put_unknown", &[], span),
        }
    }

    fn put_number(&mut self, output: &mut Output, field: Field, span: Span) -> Checked<()> {
        let Field {
            conversion: &Conversion { flags, length, letter, .. },
            width,
            precision,
            argument,
        } = field;
        let has = |flag: u8| flags.contains(&flag);
        let scalar = Scalar {
            bits: length.bits(self.program.pointer.bits),
            signed: b"di".contains(&letter),
        };
        let number = self.repeatable(argument.expression.convert(scalar), span);
        let character = |byte: u8| Expression::constant(byte.into(), Scalar::BYTE);
        let mut sign = character(0);
        let mut size = number.clone();
        if scalar.signed {
            let zero = Expression::constant(0, scalar);
            let is_negative = number.clone().binary(Less, zero.clone());
            let plus = [b'+', b' '].into_iter().find(|&flag| has(flag)).unwrap_or(0);
            sign = is_negative.clone().select(character(b'-'), character(plus));
            size = is_negative.select(zero.binary(Subtract, number.clone()), number.clone());
        }
        let mut prefix = character(0);
        if has(b'#') && b"xX".contains(&letter) {
            prefix = number.is_nonzero().select(character(letter), prefix);
        }
        let base = match letter {
            b'o' => 8,
            b'x' | b'X' => 16,
            _ => 10,
        };
        let padding = match () {
            () if has(b'-') => LEFT,
            () if has(b'0') && precision.is_none() => ZEROS,
            () => 0,
        };
        let integer =
            |expression: Expression| Value { ty: Type::Integer(expression.scalar), expression };
        let arguments = [
            integer(size.convert(Scalar::unsigned(scalar.bits)).convert(WIDE)),
            self.constant(base, &Type::INT),
            integer(sign),
            integer(prefix),
            precision.unwrap_or(self.constant(1, &Type::INT)),
            width,
            self.constant(padding | if letter == b'X' { CAPITALS } else { 0 }, &Type::INT),
        ];
        self.put(output, "__put_number", &arguments, span)
    }
}
