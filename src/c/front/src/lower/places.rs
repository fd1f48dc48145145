//! Reading and writing the places that expressions name.

use super::types::BitField;
use super::*;
use crate::BinaryOperator::{Advance, And, Or, ShiftLeft, ShiftRight};

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    /// For a struct, its address.
    pub expression: Expression,
}

#[derive(Clone)]
pub enum Place {
    Variable(VariableId),
    Memory(Expression),
    Bits(Expression, BitField),
}

#[derive(Clone)]
pub struct Operand {
    pub ty: Type,
    pub place: Place,
    pub is_const: bool,
}

impl Operand {
    pub fn new(ty: Type, place: Place) -> Operand {
        Operand { ty, place, is_const: false }
    }

    pub fn object(&self) -> Option<ObjectId> {
        match self.place {
            Place::Memory(Expression {
                kind: ExpressionKind::Address { object, offset: 0 },
                ..
            }) => Some(object),
            _ => None,
        }
    }

    pub fn part(&self, part: &Member) -> Operand {
        let Place::Memory(base) = &self.place else { unreachable!("aggregates lie in memory") };
        let address = base.clone().binary(Advance, Expression::constant(part.offset, base.scalar));
        let place = match part.bits {
            Some(field) => Place::Bits(address, field),
            None => Place::Memory(address),
        };
        Operand { ty: part.ty.clone(), place, is_const: self.is_const }
    }
}

impl<'a> Lowerer<'a> {
    /// The place that an expression names, or else its value.
    pub fn operand(&mut self, expr: &'a Expr<'a>) -> Checked<Result<Operand, Value>> {
        if let Some(known) = self.library_operand(expr)? {
            return Ok(known);
        }
        Ok(Ok(match &*expr.form {
            Form::Name(name) => return self.named(name, expr.span),
            Form::Text(pieces) => self.text(
                expressions::string_bytes(pieces, expr.span)?,
                &pieces.join(" "),
                expr.span,
            )?,
            Form::Prefix(Prefix::Dereference, pointer) => {
                let pointer = self.value(pointer)?;
                self.dereference(pointer, expr.span)?
            }
            Form::Index(array, index) => self.element(array, index, true, expr.span)?,
            Form::Member(base, name) => self.member(base, *name)?,
            Form::Literal(name, initializer) => {
                self.compound_literal(name, initializer, expr.span)?
            }
            _ => return Ok(Err(self.computed(expr, true)?)),
        }))
    }

    fn named(&mut self, name: &'a str, span: Span) -> Checked<Result<Operand, Value>> {
        Ok(Ok(match self.names.get(name).cloned() {
            Some(Symbol::Automatic(_)) if self.mode == Mode::Initializing => {
                return not_constant(span);
            }
            Some(Symbol::Automatic(operand) | Symbol::Static(operand)) => operand,
            Some(Symbol::Global(index)) if self.globals[index].is_alias => {
                return unsupported(span, "An alias");
            }
            Some(Symbol::Global(index)) => self.globals[index].operand.clone(),
            Some(Symbol::Constant(value)) => return Ok(Err(value)),
            Some(Symbol::Function(index, signature)) => {
                Operand::new(Type::Function(signature), Place::Memory(self.code_address(index)))
            }
            None if matches!(name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                let function = self.program[self.function()].name.clone();
                self.text(function.bytes().chain([0]).collect(), &format!("\"{function}\""), span)?
            }
            _ => return invalid(span, error::unknown_name("variable", name)),
        }))
    }

    fn text(&mut self, bytes: Vec<u8>, written: &str, span: Span) -> Checked<Operand> {
        let ty = Type::Array(Rc::new(Type::CHAR), Some(self.word(bytes.len() as u64)));
        let object = match self.texts.get(&bytes) {
            Some(&known) => known,
            None => {
                let object = self.new_object(Name { text: written, span }, &ty, ObjectKind::Text);
                self.layouts.texts.push((object, bytes.clone()));
                *self.texts.entry(bytes).or_insert(object)
            }
        };
        Ok(Operand { ty, place: Place::Memory(self.address_of(object)), is_const: true })
    }

    fn compound_literal(
        &mut self,
        name: &'a TypeName<'a>,
        initializer: &'a Initializer<'a>,
        span: Span,
    ) -> Checked<Operand> {
        let ty = self.type_name(name)?;
        let mut operand = self.scratch(&ty, span);
        operand.ty = self.initialize(operand.clone(), initializer, span)?;
        Ok(Operand { is_const: self.mode == Mode::Initializing, ..operand })
    }

    /// Memory for an intermediate result.
    pub fn scratch(&mut self, ty: &Type, span: Span) -> Operand {
        let is_static = self.function() == self.program.start;
        let kind = if is_static {
            ObjectKind::Global { is_exported: false }
        } else {
            ObjectKind::Local(self.function())
        };
        let object = self.new_object(Name { text: "tmp", span }, ty, kind);
        Operand::new(ty.clone(), Place::Memory(self.address_of(object)))
    }

    pub fn dereference(&self, pointer: Value, span: Span) -> Checked<Operand> {
        match pointer.ty {
            Type::Pointer(target) => {
                Ok(Operand::new((*target).clone(), Place::Memory(pointer.expression)))
            }
            other => invalid(
                span,
                format!("This needs a pointer, but gets `{}`.", self.layouts.show(&other)),
            ),
        }
    }

    fn member(&mut self, base: &'a Expr<'a>, name: Name) -> Checked<Operand> {
        let whole = self
            .operand(base)?
            .unwrap_or_else(|value| Operand::new(value.ty, Place::Memory(value.expression)));
        let path = self.member_path(&whole.ty, name)?;
        Ok(self.follow(whole, &path))
    }

    pub fn follow(&self, whole: Operand, path: &[usize]) -> Operand {
        path.iter().fold(whole, |whole, &index| {
            self.layouts.part(&whole.ty, index).map_or(whole.clone(), |part| whole.part(&part))
        })
    }

    pub fn member_path(&self, ty: &Type, name: Name) -> Checked<Vec<usize>> {
        self.layouts.path_to(ty, name.text).map_or_else(
            || {
                let hint =
                    if matches!(ty, Type::Pointer(_)) { " Use `->` with a pointer." } else { "" };
                invalid(
                    name.span,
                    format!("`{}` has no member `{}`.{hint}", self.layouts.show(ty), name.text),
                )
            },
            Ok,
        )
    }

    /// A place that may be assigned to.
    pub fn target(&mut self, expr: &'a Expr<'a>) -> Checked<Operand> {
        match self.operand(expr)? {
            _ if self.mode == Mode::Initializing => not_constant(expr.span),
            Ok(Operand { ty: Type::Array(..), .. }) => {
                invalid(expr.span, "An array cannot be assigned as a whole.")
            }
            Ok(Operand { is_const: true, .. }) => {
                invalid(expr.span, "This is `const`, so it cannot be changed.")
            }
            Ok(operand) if !matches!(operand.ty, Type::Void | Type::Function(_)) => Ok(operand),
            _ => invalid(expr.span, "This cannot be assigned to."),
        }
    }

    /// `_Bool` takes a whole byte.
    pub fn stored_scalar(&self, ty: &Type) -> Scalar {
        if *ty == Type::BOOL { Scalar::BYTE } else { self.layouts.scalar(ty) }
    }

    pub fn read(&self, operand: Operand, span: Span) -> Checked<Value> {
        let Operand { ty, place, is_const } = operand;
        if self.mode == Mode::Initializing
            && !is_const
            && !matches!(ty, Type::Array(..) | Type::Function(_))
        {
            return not_constant(span);
        }
        let scalar = self.layouts.scalar(&ty);
        let expression = match place {
            Place::Variable(variable) => self.program.read(variable),
            Place::Memory(address) if ty.is_scalar() => {
                address.load(self.stored_scalar(&ty)).convert(scalar)
            }
            Place::Memory(address) => address,
            Place::Bits(address, field) => {
                return Ok(extract(load_unit(&address, field), field, scalar));
            }
        };
        Ok(Value { ty: ty.decayed(), expression })
    }

    /// The value already has the operand's type.
    pub fn write(&mut self, operand: &Operand, value: Value, span: Span) -> Checked<()> {
        let value = value.expression;
        let action = match operand.place.clone() {
            Place::Variable(target) if self.retarget(&value, target, span) => return Ok(()),
            Place::Variable(target) => Action::Assign { target, value },
            Place::Memory(address) if operand.ty.is_scalar() => {
                Action::Store { address, value: value.convert(self.stored_scalar(&operand.ty)) }
            }
            Place::Memory(destination) => {
                Action::Copy { destination, source: value, size: self.size_of(&operand.ty, span)? }
            }
            Place::Bits(address, place @ BitField { unit, shift, width }) => {
                let constant = |value| Expression::constant(value, unit);
                let mask = (u64::MAX >> (64 - width)) << shift;
                let field = value
                    .convert(unit)
                    .binary(ShiftLeft, constant(shift.into()))
                    .binary(And, constant(mask));
                let others = load_unit(&address, place).binary(And, constant(!mask));
                let value = others.binary(Or, field);
                if used_bytes(place) < unit.bytes() {
                    let value = self
                        .copy(Value { ty: Type::Integer(unit), expression: value }, span)
                        .expression;
                    for index in 0..used_bytes(place) {
                        let byte = value.clone().binary(ShiftRight, constant(8 * index));
                        let address = address.clone().binary(Advance, self.word(index));
                        self.emit(
                            Action::Store { address, value: byte.convert(Scalar::BYTE) },
                            span,
                        );
                    }
                    return Ok(());
                }
                Action::Store { address, value }
            }
        };
        self.emit(action, span);
        Ok(())
    }

    /// Makes `tmp = f(); x = tmp` one edge. The caller must not use the value again.
    fn retarget(&mut self, value: &Expression, target: VariableId, span: Span) -> bool {
        let ExpressionKind::Variable(source) = value.kind else { return false };
        // Another thread may run between the call and the write of a global.
        let is_private =
            self.program[target].owner.is_some() || self.options.purpose == Purpose::Reachability;
        let is_fresh =
            self.program[source].is_temporary && source.index() + 1 == self.program.variables.len();
        let &[last] = &self.program[self.at].incoming[..] else { return false };
        let edge = &mut self.program[last];
        let may_move = is_private
            && is_fresh
            && !matches!(
                edge.action,
                Action::Assign { .. } | Action::Allocate { storage: Storage::Stack, .. }
            );
        let Some(written) =
            edge.action.target_mut().filter(|written| may_move && **written == source)
        else {
            return false;
        };
        (*written, edge.span) = (target, span);
        true
    }

    /// Copies a value that later side effects could change. Those cannot change a local
    /// variable: C leaves a read and a write without order between them undefined.
    pub fn settle(&mut self, value: Value, span: Span) -> Checked<Value> {
        if let Type::Record(_) = value.ty {
            let copy = self.scratch(&value.ty, span);
            self.write(&copy, value, span)?;
            return self.read(Operand { is_const: true, ..copy }, span);
        }
        let mut is_exposed = value.expression.reads_memory();
        value.expression.for_each_variable(&mut |variable| {
            is_exposed |= self.program[variable].owner.is_none()
        });
        Ok(if is_exposed { self.copy(value, span) } else { value })
    }

    pub fn copy(&mut self, Value { ty, expression }: Value, span: Span) -> Value {
        self.produce(&ty, span, |target| Action::Assign { target, value: expression })
    }

    pub fn settle_address(&mut self, mut operand: Operand, span: Span) -> Checked<Operand> {
        if let Place::Memory(address) | Place::Bits(address, _) = &mut operand.place {
            *address = self
                .settle(Value { ty: Type::Void.pointer(), expression: address.clone() }, span)?
                .expression;
        }
        Ok(operand)
    }
}

/// In a packed struct, the rest of a bit-field's unit may lie outside the object.
fn used_bytes(field: BitField) -> u64 {
    (field.shift + field.width).div_ceil(8).into()
}

fn load_unit(address: &Expression, field: BitField) -> Expression {
    if used_bytes(field) == field.unit.bytes() {
        return address.clone().load(field.unit);
    }
    let byte = |index| {
        let address = address.clone().binary(Advance, Expression::constant(index, address.scalar));
        let shift = Expression::constant(8 * index, field.unit);
        address.load(Scalar::BYTE).convert(field.unit).binary(ShiftLeft, shift)
    };
    (1..used_bytes(field)).map(byte).fold(byte(0), |low, high| low.binary(Or, high))
}

/// The value of a bit-field in its unit. One that fits an `int` becomes an `int`.
pub fn extract(
    unit: Expression,
    BitField { shift, width, .. }: BitField,
    declared: Scalar,
) -> Value {
    let scalar = Scalar { bits: unit.scalar.bits, signed: declared.signed };
    let by = |count: u8| Expression::constant(count.into(), scalar);
    let field = unit
        .convert(scalar)
        .binary(ShiftLeft, by(scalar.bits - shift - width))
        .binary(ShiftRight, by(scalar.bits - width));
    let promoted = if width < 32 { Scalar::INT } else { declared };
    Value { ty: Type::Integer(promoted), expression: field.convert(promoted) }
}

pub fn not_constant<T>(span: Span) -> Checked<T> {
    invalid(span, "The initial value of a global or static variable must be a constant.")
}
