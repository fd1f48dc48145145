//! Structs, unions and enums.

use super::types::BitField;
use super::*;

/// A record's members as far as they are placed.
#[derive(Default)]
struct Placement {
    members: Vec<Member>,
    next_bit: u64,
    bits: u64,
    alignment: u64,
}

impl<'a> Lowerer<'a> {
    /// `is_alone` is for `struct node;`, which declares a new type.
    pub fn record(
        &mut self,
        is_union: bool,
        tag: Option<Name<'a>>,
        members: Option<&'a [Declaration<'a>]>,
        attributes: &'a [Attribute<'a>],
        is_alone: bool,
    ) -> Checked<Type> {
        let span = tag.map(|tag| tag.span).unwrap_or_default();
        let known = tag.and_then(|tag| {
            if members.is_some() || is_alone {
                self.tags.get_here(tag.text)
            } else {
                self.tags.get(tag.text)
            }
        });
        let index = match known {
            Some(&Type::Record(index)) if self.layouts.records[index].is_union == is_union => index,
            Some(_) => return invalid(span, "This tag already names another kind of type."),
            None => {
                let name = format!(
                    "{} {}",
                    if is_union { "union" } else { "struct" },
                    tag.map_or("{…}", |tag| tag.text)
                );
                self.layouts.records.push(Record {
                    name,
                    is_union,
                    members: None,
                    size: 0,
                    alignment: 1,
                });
                let index = self.layouts.records.len() - 1;
                tag.inspect(|tag| self.tags.declare(tag.text, Type::Record(index)));
                index
            }
        };
        if let Some(members) = members {
            let mut own = Attributes::default();
            self.attributes(attributes, &mut own)?;
            let placed = self.place_members(members, is_union, own)?;
            let record = &mut self.layouts.records[index];
            if record.members.is_some() {
                return invalid(span, format!("`{}` is defined twice.", record.name));
            }
            record.alignment = placed.alignment;
            record.size = placed.bits.div_ceil(8).next_multiple_of(placed.alignment);
            record.members = Some(placed.members.into());
        }
        Ok(Type::Record(index))
    }

    fn place_members(
        &mut self,
        members: &'a [Declaration<'a>],
        is_union: bool,
        record: Attributes,
    ) -> Checked<Placement> {
        let mut placement =
            Placement { alignment: record.alignment.max(1), ..Placement::default() };
        let mut names = FxHashSet::default();
        for member in members {
            let Declaration::Names { specifiers, declarators, span } = member else {
                self.declaration(member)?;
                continue;
            };
            let base = self.specifiers(specifiers, false)?;
            let is_anonymous = specifiers
                .iter()
                .any(|specifier| matches!(specifier, Specifier::Record { tag: None, .. }));
            for declarator in declarators {
                match declarator.name {
                    Some(name) if !names.insert(name.text) => {
                        return invalid(
                            name.span,
                            format!("There is already a member `{}`.", name.text),
                        );
                    }
                    None if declarator.width.is_none() && !is_anonymous => continue,
                    _ => {}
                }
                let mut declared = self.declarator(&base, declarator)?;
                declared.attributes.is_packed |= record.is_packed;
                if is_union {
                    placement.next_bit = 0;
                }
                self.place_member(&mut placement, declared, declarator)?;
                placement.bits = placement.bits.max(placement.next_bit);
                if placement.bits >> (self.program.pointer.bits.min(48) + 2) != 0 {
                    return invalid(*span, "This type is too large.");
                }
            }
        }
        Ok(placement)
    }

    fn place_member(
        &mut self,
        placement: &mut Placement,
        declared: Declared,
        declarator: &'a Declarator<'a>,
    ) -> Checked<()> {
        let Declared { ty, attributes, .. } = declared;
        let natural = self.layouts.alignment(&ty);
        let alignment = attributes.alignment.max(if attributes.is_packed { 1 } else { natural });
        let size = match &ty {
            Type::Array(_, None) => 0,
            Type::Void | Type::Function(_) => {
                return invalid(declarator.span, "A member must hold data.");
            }
            _ => match self.size_of(&ty, declarator.span)?.as_constant() {
                Some(size) => size,
                None => return unsupported(declarator.span, "A member of variable length"),
            },
        };
        let name = declarator.name.map(|name| name.text.into());
        let Some(expr) = &declarator.width else {
            let offset = placement.next_bit.div_ceil(8).next_multiple_of(alignment);
            placement.next_bit = (offset + size) * 8;
            placement.alignment = placement.alignment.max(alignment);
            placement.members.push(Member { name, ty, offset, bits: None });
            return Ok(());
        };
        let width = match (&ty, self.constant_integer(expr)?) {
            (Type::Integer(scalar), width) if (0..=scalar.bits.into()).contains(&width) => {
                width as u64
            }
            _ => {
                return invalid(
                    expr.span,
                    "A bit-field must be an integer, and no wider than its type.",
                );
            }
        };
        let straddles = placement.next_bit % (natural * 8) + width > size * 8;
        if width == 0 || straddles && !attributes.is_packed {
            placement.next_bit = placement.next_bit.next_multiple_of(natural * 8);
        }
        if name.is_some() {
            // The smallest unit around the field touches the fewest of its neighbours.
            let start = placement.next_bit;
            let units = [8, 16, 32, 64]
                .map(|bits| (bits, start % bits))
                .into_iter()
                .chain([(64, start % 8)]);
            let Some((bits, shift)) =
                units.into_iter().find(|(bits, shift)| shift + width <= *bits)
            else {
                return unsupported(expr.span, "A bit-field across nine bytes");
            };
            let field = BitField {
                unit: Scalar::unsigned(bits as u8),
                shift: shift as u8,
                width: width as u8,
            };
            placement.members.push(Member {
                name,
                ty,
                offset: (start - shift) / 8,
                bits: Some(field),
            });
            placement.alignment = placement.alignment.max(alignment);
        }
        placement.next_bit += width;
        Ok(())
    }

    /// As in GCC, an enum is unsigned unless one of its constants is negative.
    pub fn enumeration(
        &mut self,
        tag: Option<Name<'a>>,
        constants: Option<&'a [(Name<'a>, Option<Expr<'a>>)]>,
        attributes: &'a [Attribute<'a>],
    ) -> Checked<Type> {
        let Some(constants) = constants else {
            return match tag.map(|tag| (tag, self.tags.get(tag.text))) {
                Some((tag, Some(Type::Record(_)))) => {
                    invalid(tag.span, "This tag already names another kind of type.")
                }
                Some((_, Some(known))) => Ok(known.clone()),
                _ => Ok(Type::Integer(Scalar::unsigned(32))),
            };
        };
        let fits =
            |scalar: Scalar, number: i128| scalar.number(scalar.truncate(number as u64)) == number;
        let (mut next, mut least, mut most) = (0, 0, 0);
        for (name, value) in constants {
            let number = value.as_ref().map_or(Ok(next), |expr| self.constant_integer(expr))?;
            (next, least, most) = (number + 1, number.min(least), number.max(most));
            let candidates =
                [Scalar::INT, Scalar::unsigned(32), Scalar { bits: 64, signed: number < 0 }];
            let scalar = candidates
                .into_iter()
                .find(|&scalar| fits(scalar, number))
                .unwrap_or(Scalar::unsigned(64));
            self.declare_new(
                *name,
                Symbol::Constant(self.constant(number as u64, &Type::Integer(scalar))),
            )?;
        }
        let mut own = Attributes::default();
        self.attributes(attributes, &mut own)?;
        let widths = [8, 16, 32].into_iter().filter(|&bits| own.is_packed || bits == 32);
        let scalar = widths
            .map(|bits| Scalar { bits, signed: least < 0 })
            .find(|&scalar| fits(scalar, least) && fits(scalar, most));
        let ty = Type::Integer(scalar.unwrap_or(Scalar { bits: 64, signed: least < 0 }));
        tag.inspect(|tag| self.tags.declare(tag.text, ty.clone()));
        Ok(ty)
    }
}
