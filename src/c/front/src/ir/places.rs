//! Addresses in the notation of C: `&a[2]`, `p + 1`, `p->next`, `NULL`.

use super::*;

/// A pointer plus bytes: `base + constant + Σ index × stride`.
struct Sum {
    base: Expression,
    constant: i128,
    steps: Vec<(Expression, i128)>,
}

/// A place as far as it has been named, and its shape.
struct Named {
    text: String,
    shape: Shape,
    /// If the place is `p[i]` and no more, these are `p` and `i`.
    element: Option<(String, String)>,
}

impl Sum {
    fn is_used_up(&self) -> bool {
        self.constant == 0 && self.steps.is_empty()
    }
}

impl Program {
    /// Whether the form of an expression shows that it is a pointer.
    pub fn is_pointer(&self, expression: &Expression) -> bool {
        use BinaryOperator::{Add, Advance, Subtract};
        match &expression.kind {
            _ if expression.scalar != self.pointer => false,
            ExpressionKind::Address { .. } | ExpressionKind::Binary(Advance, _) => true,
            ExpressionKind::Binary(Add, parts) => parts.iter().any(|part| self.is_pointer(part)),
            ExpressionKind::Binary(Subtract, parts) => {
                self.is_pointer(&parts[0]) && !self.is_pointer(&parts[1])
            }
            _ => self.pointee(expression).is_some(),
        }
    }

    /// The name of a variable or a cell, the shape that it points to, and the size of that.
    fn pointee(&self, pointer: &Expression) -> Option<(String, Shape, Option<u64>)> {
        match &pointer.kind {
            &ExpressionKind::Variable(variable) => {
                let Variable { name, pointee, pointee_size, .. } = &self[variable];
                let size = (*pointee_size)?;
                Some((name.to_string(), pointee.clone(), (size > 0).then_some(size)))
            }
            ExpressionKind::Load(address) => {
                let cell = self.name(address, Some(pointer.scalar.bytes()))?;
                let Shape::Pointer(target) = cell.shape else { return None };
                Some((cell.text, Shape::clone(&target), self.size_of(&target)))
            }
            _ => None,
        }
    }

    /// A pointer that a run has computed.
    pub fn show_address(&self, address: u64) -> String {
        self.show_pointer(&Expression::constant(address, self.pointer)).0
    }

    /// With the precedence of its outermost operator.
    pub(super) fn show_pointer(&self, pointer: &Expression) -> (String, u8) {
        let sum = self.sum(pointer);
        if !sum.is_used_up() {
            return match self.name(pointer, None) {
                Some(Named { element: Some((pointer, index)), .. }) => {
                    match index.strip_prefix('-') {
                        Some(count) if !count.contains(' ') => (format!("{pointer} - {count}"), 9),
                        _ => (format!("{pointer} + {index}"), 9),
                    }
                }
                Some(named) => (format!("&{}", named.text), print::PREFIX),
                None => {
                    let base = self.show_operand(&sum.base, true);
                    let bytes = self.show_index(sum.steps, sum.constant);
                    (format!("(char *){base} + {bytes}").replace("+ -", "- "), 9)
                }
            };
        }
        let space = self.space();
        let text = match sum.base.kind {
            ExpressionKind::Constant(0) => "NULL".into(),
            ExpressionKind::Constant(address) if space.offset(address) != 0 => {
                format!("{address:#x}")
            }
            ExpressionKind::Constant(address)
                if space.number(address) >= space.first_foreign_region() =>
            {
                format!("outside{}", space.number(address) - space.first_foreign_region() + 1)
            }
            ExpressionKind::Constant(address) => {
                format!("block{}", space.number(address).saturating_sub(self.objects.len() as u64))
            }
            ExpressionKind::Address { object, .. } => match &self[object] {
                Object { shape: Shape::Array(..), name, .. } => name.to_string(),
                Object { name, .. } => format!("&{name}"),
            },
            _ => self.show_operand(&sum.base, false),
        };
        (text, print::PREFIX)
    }

    /// The memory at an address: `x`, `a[i]`, `p->next` or, failing those, `*(int *)p`.
    pub fn show_place(&self, address: &Expression, scalar: Scalar) -> String {
        match self.name(address, Some(scalar.bytes())) {
            Some(named) => named.text,
            None => format!("*({} *){}", scalar.name(), self.show_operand(address, true)),
        }
    }

    pub(super) fn holds_pointer(&self, address: &Expression, scalar: Scalar) -> bool {
        self.is_pointer(&address.clone().load(scalar))
    }

    fn sum(&self, address: &Expression) -> Sum {
        use BinaryOperator::{Add, Advance, Subtract};
        let space = self.space();
        let signed = Scalar { signed: true, ..self.pointer };
        let whole = |kind, offset| Sum {
            base: Expression { kind, scalar: address.scalar },
            constant: signed.number(offset),
            steps: Vec::new(),
        };
        match &address.kind {
            &ExpressionKind::Address { object, offset } => {
                whole(ExpressionKind::Address { object, offset: 0 }, offset)
            }
            &ExpressionKind::Constant(value) if let Some(object) = self.object_at(value) => {
                whole(ExpressionKind::Address { object, offset: 0 }, space.offset(value))
            }
            &ExpressionKind::Constant(value)
                if space.number(value) != 0 && space.offset(value) <= space.largest_object() =>
            {
                whole(
                    ExpressionKind::Constant(space.start_of(space.number(value))),
                    space.offset(value),
                )
            }
            ExpressionKind::Binary(operator @ (Add | Advance | Subtract), parts) => {
                let base = usize::from(*operator == Add && self.is_pointer(&parts[1]));
                let mut sum = self.sum(&parts[base]);
                add_bytes(&mut sum, &parts[1 - base], if *operator == Subtract { -1 } else { 1 });
                sum
            }
            kind => whole(kind.clone(), 0),
        }
    }

    /// Names the cell of so many bytes at an address, or else the largest place that starts there.
    fn name(&self, address: &Expression, bytes: Option<u64>) -> Option<Named> {
        let mut sum = self.sum(address);
        let mut named = self.name_base(&mut sum)?;
        while bytes.is_some() || !sum.is_used_up() {
            let (step, shape) = match &named.shape {
                Shape::Array(element, size) => {
                    (format!("[{}]", self.take_index(&mut sum, *size)?), Shape::clone(element))
                }
                Shape::Record(id) => {
                    let offset = u64::try_from(sum.constant).ok()?;
                    let covers = |it: &&RecordField| {
                        (it.offset..it.offset + it.size.max(1)).contains(&offset)
                    };
                    let mut fields = self.records.get(id)?.iter().filter(covers);
                    let field =
                        fields.clone().find(|it| Some(it.size) == bytes).or(fields.next())?;
                    sum.constant -= i128::from(field.offset);
                    (
                        field.name.as_ref().map_or(String::new(), |name| format!(".{name}")),
                        field.shape.clone(),
                    )
                }
                shape => {
                    return (sum.is_used_up() && self.size_of(shape) == bytes).then_some(named);
                }
            };
            let text = match named.text.strip_prefix('*') {
                _ if step.is_empty() => named.text,
                Some(pointer) if let Some(member) = step.strip_prefix('.') => {
                    format!("{pointer}->{member}")
                }
                Some(_) => format!("({}){step}", named.text),
                None => named.text + &step,
            };
            named = Named { text, shape, element: None };
        }
        Some(named)
    }

    fn name_base(&self, sum: &mut Sum) -> Option<Named> {
        match sum.base.kind {
            ExpressionKind::Address { object, .. } => {
                let Object { name, shape, .. } = &self[object];
                Some(Named { text: name.to_string(), shape: shape.clone(), element: None })
            }
            ExpressionKind::Variable(variable) if self[variable].is_address_of_local => {
                let Variable { name, pointee, .. } = &self[variable];
                Some(Named { text: name[1..].into(), shape: pointee.clone(), element: None })
            }
            _ => {
                let (mut pointer, shape, size) = self.pointee(&sum.base)?;
                let index = size.and_then(|size| self.take_index(sum, size));
                if pointer.starts_with('*')
                    && (index.as_deref().is_some_and(|it| it != "0")
                        || matches!(shape, Shape::Record(_)))
                {
                    pointer = format!("({pointer})");
                }
                Some(match index {
                    Some(index) if index != "0" => Named {
                        text: format!("{pointer}[{index}]"),
                        shape,
                        element: Some((pointer, index)),
                    },
                    _ => Named { text: format!("*{pointer}"), shape, element: None },
                })
            }
        }
    }

    /// Takes out of the sum what moves by whole elements of this size.
    fn take_index(&self, sum: &mut Sum, size: u64) -> Option<String> {
        let size = i128::from(size);
        let constant = sum.constant.checked_div_euclid(size)?;
        sum.constant -= constant * size;
        let steps = sum.steps.extract_if(.., |(_, stride)| *stride % size == 0);
        Some(
            self.show_index(
                steps.map(|(index, stride)| (index, stride / size)).collect(),
                constant,
            ),
        )
    }

    fn show_index(&self, steps: Vec<(Expression, i128)>, constant: i128) -> String {
        let mut parts = Vec::new();
        for (index, factor) in &steps {
            parts.push(match factor {
                1 => self.show_within(index, 9),
                -1 => format!("-{}", self.show_within(index, 10)),
                _ => format!("{factor} * {}", self.show_within(index, print::PREFIX)),
            });
        }
        if constant != 0 || parts.is_empty() {
            parts.push(constant.to_string());
        }
        parts.join(" + ").replace("+ -", "- ")
    }
}

fn add_bytes(sum: &mut Sum, bytes: &Expression, factor: i128) {
    use BinaryOperator::{Add, Multiply, Subtract};
    let number = |bits| Scalar { signed: true, ..bytes.scalar }.number(bits);
    match &bytes.kind {
        ExpressionKind::Constant(bits) => {
            sum.constant += factor.wrapping_mul(number(*bits)) as i64 as i128
        }
        ExpressionKind::Binary(operator @ (Add | Subtract), parts) => {
            add_bytes(sum, &parts[0], factor);
            add_bytes(sum, &parts[1], if *operator == Add { factor } else { -factor });
        }
        ExpressionKind::Binary(Multiply, parts)
            if let Some(side) = parts.iter().position(|part| part.as_constant().is_some()) =>
        {
            let by = number(parts[side].as_constant().unwrap_or_default());
            add_bytes(sum, &parts[1 - side], (factor * by) as i64 as i128);
        }
        ExpressionKind::Convert(index) => sum.steps.push((Expression::clone(index), factor)),
        _ => sum.steps.push((bytes.clone(), factor)),
    }
}
