//! `stdarg.h`. The further arguments of a call lie in a row of slots, whose address is passed as
//! one more parameter. So `va_arg` past the last of them is an access out of bounds.

use super::*;
use crate::BinaryOperator::Advance;

const SLOT_BYTES: u64 = 8;

impl<'a> Lowerer<'a> {
    /// Without `va_start` in the file, nothing could read further arguments.
    pub fn takes_slots(&self, signature: &Signature) -> bool {
        signature.is_variadic && self.unit.reads_further_arguments
    }

    /// Gives the address of the slots.
    pub fn fill_slots(&mut self, arguments: Vec<Value>, span: Span) -> Checked<Expression> {
        let slot = Type::Integer(Scalar::unsigned(64));
        let ty = Type::Array(Rc::new(slot), Some(self.word(arguments.len() as u64)));
        let slots = self.scratch(&ty, span);
        for (offset, argument) in (0..).step_by(SLOT_BYTES as usize).zip(arguments) {
            if !argument.ty.is_scalar() {
                self.give_up(&Type::Void, "A struct among the further arguments", span);
                continue;
            }
            let part = Member { name: None, ty: argument.ty.clone(), offset, bits: None };
            self.write(&slots.part(&part), argument, span)?;
        }
        Ok(self.read(slots, span)?.expression)
    }

    pub fn variadic_form(
        &mut self,
        name: &str,
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Checked<Option<Value>> {
        let (list, value) = match (name, arguments) {
            ("__builtin_va_end", [_]) => return Ok(Some(self.constant(0, &Type::Void))),
            ("__builtin_va_copy", [copy, list]) => (copy, self.value(list)?),
            ("__builtin_va_start", [list, _]) => {
                let Some(slots) = self.slots else {
                    return invalid(span, "`va_start` belongs in a function that takes `...`.");
                };
                (list, Value { ty: Type::Void.pointer(), expression: self.program.read(slots) })
            }
            _ => return Ok(None),
        };
        let list = self.target(list)?;
        let value = self.assignable(value, &list.ty, span)?;
        self.write(&list, value, span)?;
        Ok(Some(self.constant(0, &Type::Void)))
    }

    pub fn next_argument(&mut self, list: &'a Expr<'a>, ty: Type, span: Span) -> Checked<Value> {
        let list = self.target(list)?;
        if !ty.is_scalar() || !matches!(list.ty, Type::Pointer(_)) {
            return Ok(self.give_up(&ty, "This use of `va_arg`", span));
        }
        let slot = self.read(list.clone(), span)?;
        let value = self.read(Operand::new(ty, Place::Memory(slot.expression.clone())), span)?;
        let value = self.copy(value, span);
        let next = slot.expression.binary(Advance, self.word(SLOT_BYTES));
        self.write(&list, Value { expression: next, ..slot }, span)?;
        Ok(value)
    }
}
