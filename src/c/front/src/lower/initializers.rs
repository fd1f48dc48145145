//! Initializers, with designators and braces that are left out.

use super::*;

/// Elements that one `[first ... last]` may stand for.
const LONGEST_RANGE: i128 = 1 << 12;

/// An open aggregate, and the position of its next part.
#[derive(Clone)]
struct Level {
    whole: Member,
    next: usize,
}

/// The parts to write in order, at offsets from the object's start; no value means zero.
#[derive(Default)]
struct Writes {
    parts: Vec<(Member, Option<Value>)>,
    end: u64,
    /// A value may change a variable that an earlier one has read.
    has_effects: bool,
}

impl<'a> Lowerer<'a> {
    /// Gives the operand's type, with the length of an array that had none.
    pub fn initialize(
        &mut self,
        operand: Operand,
        initializer: &'a Initializer<'a>,
        span: Span,
    ) -> Checked<Type> {
        if operand.ty.is_scalar()
            || !matches!(initializer, Initializer::List(..))
            || !initializer.has_effects()
        {
            return self.initialize_now(operand, initializer, span);
        }
        let ty = std::cell::RefCell::new(Type::Void);
        self.in_list_order(initializer, span, &|this| {
            ty.replace(this.initialize_now(operand.clone(), initializer, span)?);
            Ok(this.constant(0, &Type::Void))
        })?;
        Ok(ty.into_inner())
    }

    fn initialize_now(
        &mut self,
        mut operand: Operand,
        initializer: &'a Initializer<'a>,
        span: Span,
    ) -> Checked<Type> {
        match initializer {
            Initializer::Single(expr) if !matches!(operand.ty, Type::Array(..)) => {
                let value = self.value(expr)?;
                let value = self.assignable(value, &operand.ty, expr.span)?;
                self.write(&operand, value, span)?;
                return Ok(operand.ty);
            }
            Initializer::List(items, _) if operand.ty.is_scalar() => {
                return match &items[..] {
                    [(designators, only)] if designators.is_empty() => {
                        self.initialize(operand, only, span)
                    }
                    [] => {
                        self.reset(&operand, true, span);
                        Ok(operand.ty)
                    }
                    _ => invalid(span, "A scalar takes one initial value."),
                };
            }
            _ => {}
        }
        let mut writes = Writes { has_effects: initializer.has_effects(), ..Writes::default() };
        let whole = Member { name: None, ty: operand.ty.clone(), offset: 0, bits: None };
        let length = match initializer {
            Initializer::List(items, _) => self.list(whole, items, &mut writes)?,
            Initializer::Single(expr) => match self.string_into(&whole, expr, &mut writes)? {
                Some(length) => length,
                None => {
                    return invalid(expr.span, "The initial values of an array stand in braces.");
                }
            },
        };
        if let Type::Array(_, open @ None) = &mut operand.ty {
            *open = Some(self.word(length as u64));
        }
        self.size_of(&operand.ty, span)?;
        if let Some(object) = operand.object() {
            self.set_object_type(object, &operand.ty);
            // The elements of a flexible array member lie past the type's size.
            self.program[object].size = self.program[object].size.max(writes.end);
        }
        self.reset(&operand, true, span);
        self.write_parts(&operand, writes, span)?;
        Ok(operand.ty)
    }

    fn write_parts(&mut self, operand: &Operand, writes: Writes, span: Span) -> Checked<()> {
        let mut written_up_to = 0;
        for (part, value) in writes.parts {
            let is_untouched = part.offset >= written_up_to;
            let size = self.layouts.fixed_size(&part.ty).unwrap_or(0);
            let target = operand.part(&part);
            match (value, &target.place) {
                (None, Place::Memory(address)) if !is_untouched => {
                    let byte = Some(Expression::constant(0, Scalar::BYTE));
                    self.emit(
                        Action::Fill { address: address.clone(), size: self.word(size), byte },
                        span,
                    );
                }
                (Some(value), _) if !is_untouched || value.expression.as_constant() != Some(0) => {
                    written_up_to = written_up_to.max(part.offset + size);
                    self.write(&target, value, span)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Gives the number of parts up to the last one that is set.
    fn list(
        &mut self,
        whole: Member,
        items: &'a [(Vec<Designator<'a>>, Initializer<'a>)],
        writes: &mut Writes,
    ) -> Checked<usize> {
        if let [(designators, Initializer::Single(expr))] = items
            && designators.is_empty()
            && let Some(length) = self.string_into(&whole, expr, writes)?
        {
            return Ok(length);
        }
        let mut levels = vec![Level { whole, next: 0 }];
        let mut length = 0;
        for (designators, initializer) in items {
            let repeats = self.designate(&mut levels, designators)?;
            let (first_write, depth) = (writes.parts.len(), levels.len());
            self.item(&mut levels, initializer, writes)?;
            if repeats > 0 {
                let stride = self
                    .next_part(&levels[depth - 1])
                    .and_then(|part| self.layouts.fixed_size(&part.ty))
                    .unwrap_or(0);
                let repeated = writes.parts[first_write..].to_vec();
                for (index, (part, value)) in
                    (1..=repeats).flat_map(|index| repeated.iter().map(move |write| (index, write)))
                {
                    self.add_write(
                        writes,
                        Member { offset: part.offset + index as u64 * stride, ..part.clone() },
                        value.clone(),
                    );
                }
                levels[depth - 1].next += repeats;
            }
            length = length.max(levels[0].next + 1);
            self.advance(&mut levels);
        }
        Ok(length)
    }

    fn item(
        &mut self,
        levels: &mut Vec<Level>,
        initializer: &'a Initializer<'a>,
        writes: &mut Writes,
    ) -> Checked<()> {
        let (Initializer::Single(Expr { span, .. }) | Initializer::List(_, span)) = *initializer;
        let mut known: Option<Value> = None;
        loop {
            let Some(part) = levels.last().and_then(|level| self.next_part(level)) else {
                return invalid(span, "There is no member or element left for this value.");
            };
            let expr = match initializer {
                Initializer::Single(expr) => expr,
                Initializer::List(items, _) => {
                    self.add_write(writes, part.clone(), None);
                    return self.list(part, items, writes).map(drop);
                }
            };
            if self.string_into(&part, expr, writes)?.is_some() {
                return Ok(());
            }
            if !matches!(part.ty, Type::Array(..)) {
                let value = known.take().map_or_else(|| self.value(expr), Ok)?;
                if part.ty.is_scalar() || part.ty == value.ty {
                    let value = self.assignable(value, &part.ty, span)?;
                    let value = match writes.has_effects {
                        true => self.freeze(value, span)?,
                        false => self.settle(value, span)?,
                    };
                    self.add_write(writes, part, Some(value));
                    return Ok(());
                }
                known = Some(value);
            }
            levels.push(Level { whole: part, next: 0 });
        }
    }

    fn add_write(&self, writes: &mut Writes, part: Member, value: Option<Value>) {
        writes.end = writes.end.max(part.offset + self.layouts.fixed_size(&part.ty).unwrap_or(0));
        writes.parts.push((part, value));
    }

    /// If the expression is a string and the part an array of characters, gives the length it needs.
    fn string_into(
        &mut self,
        part: &Member,
        expr: &Expr,
        writes: &mut Writes,
    ) -> Checked<Option<usize>> {
        let (Type::Array(element, length), Form::Text(pieces)) = (&part.ty, &*expr.form) else {
            return Ok(None);
        };
        if !matches!(**element, Type::Integer(Scalar { bits: 8, .. })) {
            return Ok(None);
        }
        let bytes = expressions::string_bytes(pieces, expr.span)?;
        let room = length.as_ref().and_then(Expression::as_constant).unwrap_or(u64::MAX);
        self.add_write(writes, part.clone(), None);
        for (&byte, index) in bytes.iter().zip(0..room) {
            let character = Member {
                name: None,
                ty: (**element).clone(),
                offset: part.offset + index,
                bits: None,
            };
            self.add_write(writes, character, Some(self.constant(byte.into(), element)));
        }
        Ok(Some(bytes.len()))
    }

    /// Moves to the designated part, and gives how many more elements a range covers.
    fn designate(
        &mut self,
        levels: &mut Vec<Level>,
        designators: &'a [Designator<'a>],
    ) -> Checked<usize> {
        let mut repeats = 0;
        if !designators.is_empty() {
            levels.truncate(1);
        }
        for (position, designator) in designators.iter().enumerate() {
            if position > 0 {
                levels.extend(
                    levels
                        .last()
                        .and_then(|level| self.next_part(level))
                        .map(|whole| Level { whole, next: 0 }),
                );
            }
            let ty = levels[levels.len() - 1].whole.ty.clone();
            let (path, more) = self.designated(&ty, designator)?;
            if repeats > 0
                && let Designator::Member(Name { span, .. })
                | Designator::Index(Expr { span, .. }, _) = designator
            {
                return unsupported(*span, "A designator after a range");
            }
            repeats = more;
            for (step, index) in path.into_iter().enumerate() {
                if step > 0 {
                    levels.extend(
                        levels
                            .last()
                            .and_then(|level| self.next_part(level))
                            .map(|whole| Level { whole, next: 0 }),
                    );
                }
                levels.last_mut().expect("the outermost level stays").next = index;
            }
        }
        Ok(repeats)
    }

    /// The positions that lead to a part of `ty`, and how many more elements a range covers.
    pub fn designated(
        &mut self,
        ty: &Type,
        designator: &'a Designator<'a>,
    ) -> Checked<(Vec<usize>, usize)> {
        let (expr, last) = match designator {
            Designator::Member(name) => return Ok((self.member_path(ty, *name)?, 0)),
            Designator::Index(first, last) => (first, last),
        };
        let Type::Array(_, length) = ty else {
            return invalid(expr.span, "Only an array has elements.");
        };
        let first = self.constant_integer(expr)?;
        let last = last.as_ref().map_or(Ok(first), |last| self.constant_integer(last))?;
        let length = length.as_ref().and_then(Expression::as_constant).unwrap_or(1 << 24);
        if first < 0 || last < first || last >= length.into() {
            return invalid(expr.span, "This index lies outside the array.");
        }
        if last - first > LONGEST_RANGE {
            return unsupported(
                expr.span,
                &format!("A range of more than {LONGEST_RANGE} elements"),
            );
        }
        Ok((vec![first as usize], (last - first) as usize))
    }

    fn next_part(&self, Level { whole, next }: &Level) -> Option<Member> {
        match &whole.ty {
            ty if ty.is_scalar() => return (*next == 0).then(|| whole.clone()),
            Type::Array(_, Some(length)) if Some(*next as u64) >= length.as_constant() => {
                return None;
            }
            _ => {}
        }
        let part = self.layouts.part(&whole.ty, *next)?;
        Some(Member { offset: whole.offset + part.offset, ..part })
    }

    fn advance(&self, levels: &mut Vec<Level>) {
        while let Some(mut level) = levels.pop() {
            let is_union = matches!(level.whole.ty, Type::Record(index) if self.layouts.records[index].is_union);
            level.next = if is_union { u32::MAX as usize / 2 } else { level.next + 1 };
            if levels.is_empty() || self.next_part(&level).is_some() {
                return levels.push(level);
            }
        }
    }
}
