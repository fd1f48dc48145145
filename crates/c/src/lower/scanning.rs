//! What `scanf` means.

use super::*;
use crate::BinaryOperator::{Less, Subtract};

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
        let count = if is_used { Some(self.count_scanned(targets.len(), span)?) } else { None };
        let end = self.location();
        for (index, (target, conversion)) in (0..).zip(targets.iter().zip(conversions)) {
            if let Some(count) = &count {
                let is_read =
                    Expression::constant(index, Scalar::INT).binary(Less, count.expression.clone());
                let next = self.location();
                self.split(is_read, next, end, span);
                self.at = next;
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
        self.join(end, span);
        Ok(count.unwrap_or_else(|| self.constant(0, &Type::INT)))
    }

    /// From `EOF` to the number of targets. The input is how many fall short.
    fn count_scanned(&mut self, targets: usize, span: Span) -> Checked<Value> {
        let source = InputSource::External("scanf's shortfall".into());
        let missing =
            self.input(&Type::Integer(Scalar::BYTE), source, span).expression.convert(Scalar::INT);
        let [most, end_of_file] =
            [targets as u64, u64::MAX].map(|it| Expression::constant(it, Scalar::INT));
        let expression = most
            .clone()
            .binary(Less, missing.clone())
            .select(end_of_file, most.binary(Subtract, missing));
        self.settle(Value { ty: Type::INT, expression }, span)
    }

    /// Two versions read the same value only if they read it in the same way.
    fn source_of(&self, conversion: &str) -> InputSource {
        let is_decimal =
            conversion.trim_start().starts_with('%') && conversion.ends_with(['d', 'u']);
        if is_decimal || self.options.purpose == Purpose::Reachability {
            InputSource::Nondet("scanf".into())
        } else {
            InputSource::External(format!("scanf({conversion:?})").into())
        }
    }
}
