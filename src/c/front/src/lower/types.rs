use std::rc::Rc;

use crate::{BinaryOperator, Expression, ObjectId, Scalar};

/// Integer types of one width and sign behave alike, so they are one type here.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Integer(Scalar),
    /// Of so many bytes. A value is carried as its bits.
    Float(u64),
    Pointer(Rc<Type>),
    Array(Rc<Type>, Option<Expression>),
    /// An index into `Layouts::records`.
    Record(usize),
    Function(Rc<Signature>),
}

#[derive(Debug, PartialEq)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub is_variadic: bool,
    /// False for `f()`, which says nothing of the parameters.
    pub is_prototype: bool,
}

pub struct Record {
    pub name: String,
    pub is_union: bool,
    /// None until the definition ends.
    pub members: Option<Rc<[Member]>>,
    pub size: u64,
    pub alignment: u64,
}

#[derive(Clone)]
pub struct Member {
    /// None for a struct or union whose members count as the outer one's.
    pub name: Option<Rc<str>>,
    pub ty: Type,
    pub offset: u64,
    pub bits: Option<BitField>,
}

/// `width` bits from bit `shift` of the `unit` at the member's offset.
#[derive(Clone, Copy)]
pub struct BitField {
    pub unit: Scalar,
    pub shift: u8,
    pub width: u8,
}

/// How data lies in memory, as on x86 with the System V conventions.
pub struct Layouts {
    pub pointer: Scalar,
    /// The contents of the string literals.
    pub texts: Vec<(ObjectId, Vec<u8>)>,
    pub(super) records: Vec<Record>,
}

impl Type {
    pub const INT: Type = Type::Integer(Scalar::INT);
    pub const BOOL: Type = Type::Integer(Scalar::BOOL);
    pub const CHAR: Type = Type::Integer(Scalar { bits: 8, signed: true });

    pub fn pointer(self) -> Type {
        Type::Pointer(Rc::new(self))
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Type::Integer(_) | Type::Float(_) | Type::Pointer(_))
    }

    pub fn decayed(&self) -> Type {
        match self {
            Type::Array(element, _) => Type::Pointer(element.clone()),
            Type::Function(_) => self.clone().pointer(),
            _ => self.clone(),
        }
    }
}

impl Signature {
    pub fn unspecified(result: Type) -> Rc<Signature> {
        Rc::new(Signature {
            result,
            parameters: Vec::new(),
            is_variadic: false,
            is_prototype: false,
        })
    }
}

impl Layouts {
    pub fn new(pointer: Scalar) -> Layouts {
        Layouts { pointer, texts: Vec::new(), records: Vec::new() }
    }

    /// What carries a value of the type; for a struct, that is its address.
    pub(super) fn scalar(&self, ty: &Type) -> Scalar {
        match ty {
            Type::Integer(scalar) => *scalar,
            Type::Float(bytes) => Scalar::unsigned(if *bytes == 4 { 32 } else { 64 }),
            _ => self.pointer,
        }
    }

    /// None if the type is incomplete.
    pub(super) fn size(&self, ty: &Type) -> Option<Expression> {
        let bytes = match ty {
            Type::Void | Type::Function(_) => 1,
            Type::Integer(_) | Type::Pointer(_) => self.scalar(ty).bytes(),
            Type::Float(bytes) => *bytes,
            Type::Record(index) => {
                self.records[*index].members.as_ref().map(|_| self.records[*index].size)?
            }
            Type::Array(element, length) => {
                return Some(length.clone()?.binary(BinaryOperator::Multiply, self.size(element)?));
            }
        };
        Some(Expression::constant(bytes, self.pointer))
    }

    pub(super) fn fixed_size(&self, ty: &Type) -> Option<u64> {
        self.size(ty)?.as_constant()
    }

    pub(super) fn alignment(&self, ty: &Type) -> u64 {
        match ty {
            Type::Array(element, _) => self.alignment(element),
            Type::Record(index) => self.records[*index].alignment,
            _ if self.pointer.bits == 32 => self.fixed_size(ty).unwrap_or(1).min(4),
            _ => self.fixed_size(ty).unwrap_or(1),
        }
    }

    pub(super) fn members(&self, ty: &Type) -> Option<Rc<[Member]>> {
        let Type::Record(index) = ty else { return None };
        self.records[*index].members.clone()
    }

    pub(super) fn holds_pointer(&self, ty: &Type) -> bool {
        match ty {
            Type::Pointer(_) => true,
            Type::Array(element, _) => self.holds_pointer(element),
            _ => {
                self.members(ty).is_some_and(|all| all.iter().any(|it| self.holds_pointer(&it.ty)))
            }
        }
    }

    /// The positions that lead to a member, through members without a name.
    pub(super) fn path_to(&self, ty: &Type, name: &str) -> Option<Vec<usize>> {
        self.members(ty)?.iter().enumerate().find_map(|(index, member)| {
            let mut path = match &member.name {
                Some(own) => (**own == *name).then(Vec::new)?,
                None => self.path_to(&member.ty, name)?,
            };
            path.insert(0, index);
            Some(path)
        })
    }

    /// The member or element at a position.
    pub(super) fn part(&self, ty: &Type, index: usize) -> Option<Member> {
        let Type::Array(element, _) = ty else { return self.members(ty)?.get(index).cloned() };
        let offset = self.fixed_size(element)?.checked_mul(index as u64)?;
        Some(Member { name: None, ty: (**element).clone(), offset, bits: None })
    }

    pub(super) fn show(&self, ty: &Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Integer(scalar) => scalar.name().into(),
            Type::Float(bytes) => if *bytes == 4 { "float" } else { "double" }.into(),
            Type::Pointer(target) => format!("{} *", self.show(target)),
            Type::Array(element, _) => format!("{}[]", self.show(element)),
            Type::Record(index) => self.records[*index].name.clone(),
            Type::Function(signature) => format!("{}()", self.show(&signature.result)),
        }
    }
}
