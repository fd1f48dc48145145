//! What only the types of the source tell about pointers: the bounds of an array inside a larger
//! object, and the places where a program could learn how its objects are laid out.

use std::cell::Cell;

use super::*;
use crate::BinaryOperator::{Add, Equal, Less, LessEqual};
use crate::range::{Range, is_within};

/// One bit: the index names an element, or the end of the array if nothing is accessed.
fn is_index(index: &Expression, length: &Expression, is_accessed: bool) -> Expression {
    if let Some(length) = length.as_constant() {
        let high = i128::from(length) - i128::from(is_accessed);
        return is_within(index, Range { low: 0, high });
    }
    // A negative index becomes a very large one.
    let operator = if is_accessed { Less } else { LessEqual };
    index.clone().convert(length.scalar).binary(operator, length.clone())
}

impl<'a> Lowerer<'a> {
    /// `array[index]`. Its address may be taken one element further than it may be accessed.
    pub fn element(
        &mut self,
        array: &'a Expr<'a>,
        index: &'a Expr<'a>,
        is_accessed: bool,
        span: Span,
    ) -> Checked<Operand> {
        let length = Cell::new(None);
        let first = self.in_order(array, &|this| {
            let operand = this.operand(array)?;
            if let Ok(Operand { ty: Type::Array(_, Some(own)), .. }) = &operand
                && matches!(
                    *array.form,
                    Form::Member(..) | Form::Index(..) | Form::Prefix(Prefix::Dereference, _)
                )
            {
                length.set(Some(own.clone()));
            }
            this.value_of(operand, array.span)
        })?;
        let first = if index.has_effects { self.settle(first, array.span)? } else { first };
        let mut second = self.value(index)?;
        if !matches!(first.ty, Type::Pointer(_)) && !matches!(second.ty, Type::Pointer(_)) {
            return invalid(span, "Only an array or a pointer can be indexed.");
        }
        // Older programs give a length of 0 or 1 to a last member that they allocate more for.
        if let (Some(length), Type::Integer(_), Type::Pointer(element)) =
            (length.take(), &second.ty, &first.ty)
            && !matches!(length.as_constant(), Some(0 | 1))
            && self.options.asks(Check::Memory)
            && self.mode == Mode::Running
        {
            let is_accessed = is_accessed && !matches!(**element, Type::Array(..));
            second.expression = self.repeatable(second.expression, span);
            let holds = is_index(&second.expression, &length, is_accessed);
            self.check(holds, Fault::InvalidIndex, vec![second.expression.clone(), length], span);
        }
        let pointer = self.binary(Add, first, second, span)?;
        self.dereference(pointer, span)
    }

    /// SV-COMP's tasks, and two versions that are compared, may rely on one layout.
    fn hides_layout(&self) -> bool {
        !self.options.has_simple_rules()
            && self.options.purpose == Purpose::Reachability
            && self.mode != Mode::Detached
    }

    /// A pointer that is about to be cast to an integer.
    pub fn expose(&mut self, pointer: Value, span: Span) -> Value {
        if !self.hides_layout() {
            return pointer;
        }
        match pointer.expression.as_constant() {
            Some(_) => pointer,
            None => {
                self.operate(Operation::Address, vec![pointer.expression], &self.size_type(), span)
            }
        }
    }

    /// C orders and subtracts only pointers into one object.
    pub fn require_same_object(&mut self, left: &Expression, right: &Expression, span: Span) {
        let is_plain = left.base() == right.base()
            || left.base_object().is_some_and(|object| right.base_object() == Some(object))
            || [left, right].iter().any(|side| side.base().as_constant().is_some());
        if is_plain || !self.hides_layout() {
            return;
        }
        let [left, right] = [left, right].map(|side| side.base().clone().query(Query::Object));
        let same = self.location();
        let different = self.location();
        self.split(left.binary(Equal, right), same, different, span);
        self.at = different;
        self.give_up(&Type::Void, "Ordering or subtracting pointers to different objects", span);
        self.at = same;
    }
}
