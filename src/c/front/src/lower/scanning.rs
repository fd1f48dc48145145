//! `scanf` and its relatives: each directive of the format becomes a step of `library/input.c`.

use super::*;
use crate::BinaryOperator::{Equal, Or, Subtract};
use crate::format::{self, Directive, Item, Length};
use crate::range::Range;
use crate::standard::Effect;

const EOF: u64 = u64::MAX;

/// One call, as far as it has been followed.
struct Scan {
    /// For `sscanf`, the string and the address of a cursor in it.
    text: Option<(Expression, Value)>,
    /// A number is always there to be read.
    is_hopeful: bool,
    stored: u64,
    result: VariableId,
    end: LocationId,
}

impl Lowerer<'_> {
    /// None if the function is none of them. `spans` are those of the arguments, where known.
    pub fn scan(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        let span = call.span;
        Ok(Some(match (name, &call.arguments[..]) {
            ("scanf", [_, ..]) => self.follow_format(None, call, 0)?,
            ("sscanf", [text, _, ..]) => self.follow_format(Some(text), call, 1)?,
            ("fscanf", [_, _, ..]) => {
                let stream = self.words(&call.arguments).remove(0);
                let is_standard =
                    stream.clone().binary(Equal, self.word(primitives::STANDARD_STREAMS[0].1));
                let (standard, other) = (self.location(), self.location());
                self.split(is_standard, standard, other, span);
                self.at = standard;
                let from_input = self.follow_format(None, call, 1)?;
                let first = (std::mem::replace(&mut self.at, other), from_input);
                self.require_stream(&stream, span)?;
                let from_file = self.scan_roughly(name, call)?;
                self.merge(&Type::INT, [first, (self.at, from_file)], span)?
            }
            _ => return Ok(None),
        }))
    }

    /// The format is the argument at `position`.
    fn follow_format(
        &mut self,
        text: Option<&Value>,
        call: &Call,
        position: usize,
    ) -> Checked<Value> {
        let span = call.span;
        let Some(directives) = self.text_of(&call.arguments[position]).and_then(format::scanned)
        else {
            return Ok(self.give_up(&Type::INT, "This format", span));
        };
        let reads_float = |directive: &Directive| {
            matches!(directive, Directive::Field { item: Item::Number(Notation::Float), .. })
        };
        if let Some(text) = text.filter(|_| directives.iter().any(reads_float)) {
            self.require_string(text, None, span)?;
            return self.scan_roughly("sscanf", call);
        }
        let mut scan = Scan {
            text: text.map(|text| self.cursor_in(text, span)).transpose()?,
            is_hopeful: !call.is_used && self.may_ignore_failure(&directives),
            stored: 0,
            result: self.temporary(&Type::INT, span),
            end: self.location(),
        };
        let mut targets = (position + 1..call.arguments.len()).map(|index| {
            (call.arguments[index].clone(), call.spans.get(index).copied().unwrap_or(span))
        });
        for directive in directives {
            match directive {
                Directive::Blanks => {
                    _ = self.step_of(&scan, ["__skip_blanks", "__text_blanks"], &[], span)?
                }
                Directive::Literal(byte) => {
                    let byte = self.constant(byte.into(), &Type::INT);
                    let status =
                        self.step_of(&scan, ["__scan_literal", "__text_literal"], &[byte], span)?;
                    self.stop_unless_matched(&scan, status, span);
                }
                Directive::Field { item, is_stored, width, length } => {
                    let target = if is_stored { targets.next() } else { None };
                    if is_stored
                        && target.as_ref().is_none_or(|(it, _)| matches!(it.ty, Type::Float(_)))
                    {
                        self.fail_if_asked(Fault::BadArgument, span);
                        return Ok(self.give_up(
                            &Type::INT,
                            "A conversion without its pointer",
                            span,
                        ));
                    }
                    let span = target.as_ref().map_or(span, |(_, span)| *span);
                    let address = target.map(|(it, _)| it.expression.convert(self.program.pointer));
                    self.scan_field(&mut scan, item, address, width, length, span)?;
                }
            }
        }
        self.stop(&scan, self.constant(0, &Type::INT).expression, span);
        self.at = scan.end;
        Ok(Value { ty: Type::INT, expression: self.program.read(scan.result) })
    }

    /// For a file, or floats in a string: each target must have room, and gets some value.
    fn scan_roughly(&mut self, name: &str, call: &Call) -> Checked<Value> {
        let span = call.span;
        let Some(directives) = self.text_of(&call.arguments[1]).and_then(format::scanned) else {
            return Ok(self.give_up(&Type::INT, "This format", span));
        };
        let mut targets = self.words(&call.arguments[2..]).into_iter();
        let result = self.approximated(name, Effect::Writes, &Type::INT, &call.arguments, span)?;
        for directive in directives {
            let Directive::Field { item, is_stored: true, width, length } = directive else {
                continue;
            };
            let size = match item {
                Item::Number(Notation::Float) => {
                    self.layouts.fixed_size(&self.float_type(length.float()))
                }
                Item::Number(_) | Item::Count => {
                    Some(u64::from(length.bits(self.program.pointer.bits) / 8))
                }
                Item::Letters => Some(width.unwrap_or(1)),
                Item::Word(_) => width.map(|width| width + 1),
            };
            let (target, size) =
                (targets.next().unwrap_or(self.word(0)), self.word(size.unwrap_or(u64::MAX)));
            // Whether the call gets this far is not known, so a run that fails here is no bug yet.
            let is_reached = self.unknown_result(name, &Type::BOOL, &[], span).expression;
            if self.minds_memory() {
                self.when(is_reached, span, |this| this.require_readable(&target, &size, span))?;
            }
        }
        Ok(result)
    }

    /// Where nobody looks at the result, a number that is missing leaves its target as it was. So
    /// does reading that very value, which makes the failure no new case, except in a comparison.
    fn may_ignore_failure(&self, directives: &[Directive]) -> bool {
        let is_free = |directive: &Directive| match directive {
            Directive::Field { item, width, .. } => {
                matches!(item, Item::Number(_)) && width.is_none()
            }
            _ => true,
        };
        (self.options.purpose == Purpose::Reachability || self.options.partial)
            && directives.iter().all(is_free)
    }

    fn cursor_in(&mut self, text: &Value, span: Span) -> Checked<(Expression, Value)> {
        self.require_string(text, None, span)?;
        let text = self.assignable(text.clone(), &Type::CHAR.pointer(), span)?;
        let (cursor, address) = self.cell(&text.ty, span);
        self.write(&cursor, text.clone(), span)?;
        Ok((text.expression, address))
    }

    /// A place for a step to write, and its address.
    fn cell(&mut self, ty: &Type, span: Span) -> (Operand, Value) {
        let operand = self.scratch(ty, span);
        let Place::Memory(address) = operand.place.clone() else { unreachable!("it is an object") };
        (operand, Value { ty: ty.clone().pointer(), expression: address })
    }

    /// Takes the step for the standard input, or else the one for a string.
    fn step_of(
        &mut self,
        scan: &Scan,
        names: [&str; 2],
        more: &[Value],
        span: Span,
    ) -> Checked<Value> {
        match &scan.text {
            None => self.helper(names[0], more, span),
            Some((_, cursor)) => {
                self.helper(names[1], &[std::slice::from_ref(cursor), more].concat(), span)
            }
        }
    }

    /// Ends the call. The status is 0 or `EOF`, which counts only if nothing was stored.
    fn stop(&mut self, scan: &Scan, status: Expression, span: Span) {
        let value =
            if scan.stored == 0 { status } else { Expression::constant(scan.stored, Scalar::INT) };
        self.edge(scan.end, Action::Assign { target: scan.result, value }, span);
    }

    fn stop_if(&mut self, scan: &Scan, condition: Expression, status: Expression, span: Span) {
        let (yes, no) = (self.location(), self.location());
        self.split(condition, yes, no, span);
        self.at = yes;
        self.stop(scan, status, span);
        self.at = no;
    }

    fn stop_unless_matched(&mut self, scan: &Scan, status: Value, span: Span) {
        let status = self.repeatable(status.expression, span);
        let is_matched = status.clone().binary(Equal, Expression::constant(1, Scalar::INT));
        self.stop_if(scan, is_matched.unary(UnaryOperator::Not), status, span);
    }

    fn scan_field(
        &mut self,
        scan: &mut Scan,
        item: Item,
        address: Option<Expression>,
        width: Option<u64>,
        length: Length,
        span: Span,
    ) -> Checked<()> {
        let target =
            Value { ty: Type::CHAR.pointer(), expression: address.clone().unwrap_or(self.word(0)) };
        let is_stored = self.constant(address.is_some().into(), &Type::BOOL);
        let most = |default| self.constant(width.unwrap_or(default), &self.size_type());
        let integer = |signed| Scalar { bits: length.bits(self.program.pointer.bits), signed };
        let is_counted = address.is_some() && !matches!(item, Item::Count);
        let number = match (item, scan.text.clone()) {
            (Item::Letters, _) => {
                let more = [target, is_stored, most(1)];
                let status =
                    self.step_of(scan, ["__scan_letters", "__text_letters"], &more, span)?;
                self.stop_unless_matched(scan, status, span);
                None
            }
            (Item::Word(set), _) => {
                let index = self.constant(self.byte_sets.len() as u64, &Type::INT);
                let more = [target, is_stored, most(u64::MAX), index];
                self.byte_sets.push(*set);
                let status = self.step_of(scan, ["__scan_word", "__text_word"], &more, span)?;
                self.stop_unless_matched(scan, status, span);
                None
            }
            (Item::Count, None) => {
                Some(self.give_up(&Type::INT, "`%n` in `scanf`", span).expression)
            }
            (Item::Count, Some((start, cursor))) => {
                let here = cursor.expression.load(self.program.pointer);
                Some(here.binary(Subtract, start).convert(integer(true)))
            }
            (Item::Number(Notation::Float), _) => {
                let ty = self.float_type(length.float());
                Some(self.input_number(scan, Notation::Float, &ty, width, span)?)
            }
            (Item::Number(notation), text) => {
                let scalar = integer(matches!(notation, Notation::Signed | Notation::Prefixed));
                Some(match text {
                    None => {
                        self.input_number(scan, notation, &Type::Integer(scalar), width, span)?
                    }
                    Some((_, cursor)) => {
                        self.text_number(scan, cursor, notation, scalar, width, span)?
                    }
                })
            }
        };
        if let Some((address, value)) = address.zip(number) {
            self.emit(Action::Store { address, value }, span);
        }
        scan.stored += u64::from(is_counted);
        Ok(())
    }

    /// A number is chosen as a whole, so no engine has to reason about its digits.
    fn input_number(
        &mut self,
        scan: &Scan,
        notation: Notation,
        ty: &Type,
        width: Option<u64>,
        span: Span,
    ) -> Checked<Expression> {
        let is_decimal = matches!(notation, Notation::Signed | Notation::Unsigned);
        let status = |number| Expression::constant(number, Scalar::INT);
        let decimal = [self.constant(is_decimal.into(), &Type::BOOL)];
        self.helper("__before_number", &decimal, span)?;
        let is_blocked = self.helper("__has_waiting_byte", &[], span)?.expression;
        self.stop_if(scan, is_blocked, status(0), span);
        let has_ended = self.helper("__has_input_ended", &[], span)?.expression;
        self.stop_if(scan, has_ended, status(EOF), span);
        if !scan.is_hopeful {
            let (found, missing) = (self.location(), self.location());
            let follows =
                self.input(&Type::BOOL, InputSource::Stdin(Read::HasNumber(notation)), span);
            self.split(follows.expression, found, missing, span);
            self.at = missing;
            let ends = self.input(&Type::BOOL, InputSource::Stdin(Read::HasEnded), span);
            self.helper("__after_no_number", &[decimal[0].clone(), ends.clone()], span)?;
            self.stop(scan, ends.expression.select(status(EOF), status(0)), span);
            self.at = found;
        }
        let scalar = self.layouts.scalar(ty);
        let source = |bits, width| InputSource::Stdin(Read::Number { notation, bits, width });
        let number = match width {
            None => self.input(ty, source(scalar.bits, None), span).expression,
            Some(width @ ..=18) if is_decimal => {
                let wide = Type::Integer(Scalar { bits: 64, signed: true });
                let number = self.input(&wide, source(64, Some(width as u8)), span).expression;
                let power = 10i128.pow(width as u32);
                self.assume(
                    crate::range::is_within(
                        &number,
                        Range { low: 1 - power / 10, high: power - 1 },
                    ),
                    span,
                );
                number.convert(scalar)
            }
            Some(_) => self.give_up(ty, "This width of a number", span).expression,
        };
        let is_plain = self.constant((is_decimal && width.is_none()).into(), &Type::BOOL);
        self.helper("__after_number", &[is_plain], span)?;
        Ok(number)
    }

    /// Like glibc, it converts as `strtol` or `strtoul` would, and keeps the low bits.
    fn text_number(
        &mut self,
        scan: &Scan,
        cursor: Value,
        notation: Notation,
        scalar: Scalar,
        width: Option<u64>,
        span: Span,
    ) -> Checked<Expression> {
        let base = match notation {
            Notation::Octal => 8,
            Notation::Hexadecimal => 16,
            Notation::Prefixed => 0,
            _ => 10,
        };
        let wide = Type::Integer(Scalar::unsigned(64));
        let converted = Scalar { bits: scalar.bits.max(self.program.pointer.bits), ..scalar };
        let (number, address) = self.cell(&wide, span);
        self.helper("__text_blanks", std::slice::from_ref(&cursor), span)?;
        let arguments = [
            cursor,
            address,
            self.constant(width.unwrap_or(u64::MAX), &self.size_type()),
            self.constant(base, &Type::INT),
            self.constant(Range::of_type(converted).high as u64, &wide),
            self.constant(scalar.signed.into(), &Type::BOOL),
        ];
        let status = self.helper("__text_number", &arguments, span)?;
        self.stop_unless_matched(scan, status, span);
        Ok(self.read(number, span)?.expression.convert(scalar))
    }

    /// One bit: a number from 0 to 255 is in one of `byte_sets`.
    pub fn is_in_set(&self, byte: &Expression, index: usize) -> Expression {
        let mut low = 0;
        let mut tests = Vec::new();
        for run in self.byte_sets[index].chunk_by(|one, next| one == next) {
            let high = low + run.len() as i128 - 1;
            if run[0] {
                tests.push(crate::range::is_within(byte, Range { low, high }));
            }
            low = high + 1;
        }
        let any = tests.into_iter().reduce(|one, other| one.binary(Or, other));
        any.unwrap_or(Expression::constant(0, Scalar::BOOL))
    }
}
