//! Functions of which only the declaration is known.

use super::library::UNKNOWN_SIZE;
use super::*;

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

    pub fn external(
        &mut self,
        name: &str,
        result: &Type,
        attributes: Attributes,
        arguments: &[Value],
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        let may_write = attributes.library_writes.unwrap_or(!self.options.pure_externals);
        if may_write && arguments.iter().any(is_callback) {
            return Ok(self.give_up(
                result,
                &format!("Handing a function to `{name}`, which may call it,"),
                span,
            ));
        }
        let writes = if may_write { self.writable(arguments) } else { Vec::new() };
        let is_observed = self.options.purpose == Purpose::Equivalence
            && attributes.library_writes != Some(false);
        if is_observed || !writes.is_empty() {
            let shown = if is_observed {
                arguments.iter().map(|argument| argument.expression.clone()).collect()
            } else {
                writes.clone()
            };
            self.emit(Action::External { name: name.into(), arguments: shown, writes }, span);
        }
        if may_write || attributes.library_writes.is_some() {
            self.disturb_errno(name, arguments, span)?;
        }
        if attributes.never_returns {
            self.emit_last(Action::Exit { status: None }, span);
        }
        let operands = if is_observed { &[] } else { arguments };
        self.unknown_result(name, result, attributes, operands, is_used, span)
    }

    fn disturb_errno(&mut self, name: &str, arguments: &[Value], span: Span) -> Checked<()> {
        let Some(errno) = self.globals.get("errno").map(|global| global.operand.clone()) else {
            return Ok(());
        };
        let before = self.read(errno.clone(), span)?;
        let operands = arguments.iter().chain([&before]).map(|it| it.expression.clone()).collect();
        let after = self.approximate(&errno.ty, &format!("`errno` after `{name}`"), operands, span);
        self.write(&errno, after, span).map(drop)
    }

    pub fn unknown_result(
        &mut self,
        name: &str,
        ty: &Type,
        attributes: Attributes,
        arguments: &[Value],
        is_used: bool,
        span: Span,
    ) -> Checked<Value> {
        let source = InputSource::External(name.into());
        Ok(match ty {
            _ if !is_used || *ty == Type::Void => self.constant(0, ty),
            _ if attributes.library_writes.is_some() => {
                let arguments =
                    arguments.iter().map(|argument| argument.expression.clone()).collect();
                self.approximate(ty, &format!("the result of `{name}`"), arguments, span)
            }
            Type::Pointer(target) => {
                let size =
                    self.word(self.layouts.fixed_size(target).unwrap_or(0).max(UNKNOWN_SIZE));
                let (succeeds, yes, no) =
                    (self.input(&Type::BOOL, source, span), self.location(), self.location());
                self.split(succeeds.expression, yes, no, span);
                self.at = yes;
                let fresh = self.allocate(ty, size, span);
                self.merge(ty, [(self.at, fresh), (no, self.constant(0, ty))], span)?
            }
            _ => self.input(ty, source, span),
        })
    }
}

fn is_callback(argument: &Value) -> bool {
    matches!(&argument.ty, Type::Pointer(target) if matches!(**target, Type::Function(_)))
        && argument.expression.as_constant().is_none()
}
