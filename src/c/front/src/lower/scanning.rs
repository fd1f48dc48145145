//! What `scanf` means.

use super::*;

/// A format's conversions, each with the text before it, and then the text after the last. `None`
/// if one has a width, reads a string or stores nothing.
fn conversions(format: &[u8]) -> Option<(Vec<&str>, &str)> {
    let (mut rest, mut conversions) =
        (std::str::from_utf8(format).ok()?.trim_end_matches('\0'), Vec::new());
    while let Some((_, after)) = rest.split_once('%') {
        let after = after.trim_start_matches(['h', 'l', 'z', 'j']);
        let after = after.strip_prefix(['d', 'i', 'u', 'x', 'o', 'c', 'f', 'e', 'g'])?;
        conversions.push(&rest[..rest.len() - after.len()]);
        rest = after;
    }
    Some((conversions, rest))
}

impl Lowerer<'_> {
    /// Each target gets any value. Where the result is used, it says how many of them do.
    pub fn scan(
        &mut self,
        format: &Value,
        targets: &[Value],
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        let text = self.text_of(format).map(<[u8]>::to_vec);
        let parts = text.as_deref().and_then(conversions);
        let Some((conversions, rest)) = parts.filter(|parts| parts.0.len() == targets.len()) else {
            let attributes = Attributes { library_writes: Some(true), ..Attributes::default() };
            let arguments = [std::slice::from_ref(format), targets].concat();
            return self.external("scanf", &Type::INT, attributes, &arguments, is_used, span);
        };
        let (count, end) = (is_used.then(|| self.temporary(&Type::INT, span)), self.location());
        for (index, (target, conversion)) in (0..).zip(targets.iter().zip(conversions)) {
            if let Some(count) = count {
                self.stop_short(count, index, end, span);
            }
            let operand = self.dereference(target.clone(), span)?;
            if !operand.ty.is_scalar() {
                return invalid(span, "`scanf` needs the address of a number here.");
            }
            let value = self.input(&operand.ty, self.source_of(conversion), span);
            self.write(&operand, value, span)?;
        }
        if !rest.is_empty() && self.options.purpose == Purpose::Equivalence {
            self.input(&Type::BOOL, self.source_of(rest), span);
        }
        let all = self.constant(targets.len() as u64, &Type::INT);
        let Some(count) = count else { return Ok(all) };
        self.emit(Action::Assign { target: count, value: all.expression }, span);
        self.join(end, span);
        Ok(Value { ty: Type::INT, expression: self.program.read(count) })
    }

    /// Lets the call end after so many targets.
    fn stop_short(&mut self, count: VariableId, read: u64, end: LocationId, span: Span) {
        let ask = |this: &mut Self, read: Read| {
            this.input(&Type::BOOL, InputSource::Stdin(read), span).expression
        };
        let (succeeds, next, stop) =
            (ask(self, Read::HasNumber(Notation::Signed)), self.location(), self.location());
        self.split(succeeds, next, stop, span);
        self.at = stop;
        let mut value = Expression::constant(read, Scalar::INT);
        if read == 0 {
            value = ask(self, Read::HasEnded)
                .select(Expression::constant(u64::MAX, Scalar::INT), value);
        }
        self.edge(end, Action::Assign { target: count, value }, span);
        self.at = next;
    }

    /// Two versions read the same value only if they read it in the same way.
    fn source_of(&self, conversion: &str) -> InputSource {
        let is_decimal =
            conversion.trim_start().starts_with('%') && conversion.ends_with(['d', 'u']);
        if is_decimal || self.options.purpose == Purpose::Reachability {
            InputSource::Stdin(Read::Number { notation: Notation::Signed, bits: 32, width: None })
        } else {
            InputSource::External(format!("scanf({conversion:?})").into())
        }
    }
}
