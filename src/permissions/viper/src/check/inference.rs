//! Unification, and the choice among the meanings of an overloaded operator.

use heaplight_source::{Span, limits};

use crate::lexer::Token;
use crate::syntax::Kind;
use crate::types::{Head, Type};

/// A type in an operator's signature. `A` and `B` stand for any type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    Int,
    Bool,
    Perm,
    A,
    B,
    Seq,
    Set,
    SetOfB,
    Multiset,
    Map,
}

/// The operands, then the result.
type Signature = &'static [Pattern];

/// An operator's meanings. If several fit, Viper takes the first.
pub fn signatures(kind: &Kind) -> &'static [Signature] {
    use Pattern::*;
    match kind {
        Kind::Unary(Token::Not) => &[&[Bool, Bool]],
        Kind::Unary(Token::Minus) => &[&[Perm, Perm], &[Int, Int]],
        Kind::Unary(Token::Bar) => &[&[Seq, Int], &[Set, Int], &[Multiset, Int], &[Map, Int]],
        Kind::Unary(Token::Domain) => &[&[Map, Set]],
        Kind::Unary(_) => &[&[Map, SetOfB]],
        Kind::Binary(Token::Equal | Token::Unequal) => &[&[A, A, Bool]],
        Kind::Binary(Token::Plus | Token::Minus) => &[&[Perm, Perm, Perm], &[Int, Int, Int]],
        Kind::Binary(Token::Star) => {
            &[&[Perm, Perm, Perm], &[Int, Perm, Perm], &[Perm, Int, Perm], &[Int, Int, Int]]
        }
        Kind::Binary(Token::Slash) => {
            &[&[Perm, Perm, Perm], &[Perm, Int, Perm], &[Int, Int, Perm], &[Int, Int, Int]]
        }
        Kind::Binary(Token::Backslash | Token::Percent) => &[&[Int, Int, Int]],
        Kind::Binary(Token::Less | Token::LessEqual | Token::Greater | Token::GreaterEqual) => {
            &[&[Perm, Perm, Bool], &[Int, Int, Bool]]
        }
        Kind::Binary(Token::In) => {
            &[&[A, Set, Bool], &[A, Seq, Bool], &[A, Multiset, Int], &[A, Map, Bool]]
        }
        Kind::Binary(Token::Append) => &[&[Seq, Seq, Seq]],
        Kind::Binary(Token::Union | Token::Intersection | Token::SetMinus) => {
            &[&[Set, Set, Set], &[Multiset, Multiset, Multiset]]
        }
        Kind::Binary(Token::Subset) => &[&[Set, Set, Bool], &[Multiset, Multiset, Bool]],
        Kind::Conditional => &[&[Bool, A, A, A]],
        Kind::Index => &[&[Seq, Int, A], &[Map, A, B]],
        Kind::Update => &[&[Seq, Int, A, Seq], &[Map, A, B, Map]],
        Kind::Take | Kind::Drop => &[&[Seq, Int, Seq]],
        _ => &[&[Bool, Bool, Bool]],
    }
}

impl Pattern {
    fn head(self) -> Option<Head> {
        Some(match self {
            Pattern::Int => Head::Int,
            Pattern::Bool => Head::Bool,
            Pattern::Perm => Head::Perm,
            Pattern::Seq => Head::Seq,
            Pattern::Set | Pattern::SetOfB => Head::Set,
            Pattern::Multiset => Head::Multiset,
            Pattern::Map => Head::Map,
            Pattern::A | Pattern::B => return None,
        })
    }

    fn instantiate(self, a: &Type, b: &Type) -> Type {
        let arguments = match self {
            Pattern::A => return a.clone(),
            Pattern::B => return b.clone(),
            Pattern::Int | Pattern::Bool | Pattern::Perm => vec![],
            Pattern::Seq | Pattern::Set | Pattern::Multiset => vec![a.clone()],
            Pattern::SetOfB => vec![b.clone()],
            Pattern::Map => vec![a.clone(), b.clone()],
        };
        Type { head: self.head().unwrap_or_default(), arguments }
    }
}

/// A use of an operator.
pub struct Overload {
    pub signatures: &'static [Signature],
    /// The operands, then the result.
    pub types: Vec<Type>,
    pub symbol: Token,
    pub span: Span,
}

#[derive(Default)]
pub struct Inference {
    solutions: Vec<Option<Type>>,
    /// Innermost first.
    undecided: Vec<Overload>,
    /// The uses that no meaning fits.
    pub misfits: Vec<Overload>,
}

impl Inference {
    pub fn unknown(&mut self) -> Type {
        self.solutions.push(None);
        Head::Unknown(self.solutions.len() - 1).into()
    }

    pub fn shallow<'a>(&'a self, mut ty: &'a Type) -> &'a Type {
        while let Head::Unknown(index) = ty.head
            && let Some(solution) = &self.solutions[index]
        {
            ty = solution;
        }
        ty
    }

    pub fn resolve(&self, ty: &Type) -> Type {
        self.shallow(ty).map(|argument| self.resolve(argument))
    }

    /// What nothing constrains is an `Int`, as in Viper.
    pub fn ground(&self, ty: &Type) -> Type {
        match self.shallow(ty) {
            Type { head: Head::Unknown(_), .. } => Head::Int.into(),
            known => known.map(|argument| self.ground(argument)),
        }
    }

    pub fn unify(&mut self, left: &Type, right: &Type) -> bool {
        let (left, right) = (self.shallow(left).clone(), self.shallow(right).clone());
        match (&left.head, &right.head) {
            (Head::Unknown(one), Head::Unknown(other)) if one == other => true,
            (Head::Unknown(index), _) => self.solve(*index, right),
            (_, Head::Unknown(index)) => self.solve(*index, left),
            (Head::Invalid, _) | (_, Head::Invalid) => true,
            (one, other) => {
                let mut pairs = left.arguments.iter().zip(&right.arguments);
                one == other && pairs.all(|(left, right)| self.unify(left, right))
            }
        }
    }

    fn solve(&mut self, index: usize, ty: Type) -> bool {
        let fits = self.room_after(&ty, index, limits::NESTING).is_some();
        self.solutions[index] = fits.then_some(ty);
        fits
    }

    /// None if the type contains the unknown, or has more nodes than there is room for.
    fn room_after(&self, ty: &Type, unknown: usize, room: usize) -> Option<usize> {
        let ty = self.shallow(ty);
        let room = room.checked_sub(1).filter(|_| ty.head != Head::Unknown(unknown))?;
        ty.arguments.iter().try_fold(room, |room, it| self.room_after(it, unknown, room))
    }

    pub fn require(&mut self, overload: Overload) {
        if let Some(undecided) = self.narrow(overload, false) {
            self.undecided.push(undecided);
        }
    }

    /// Learns what the fitting meanings agree on. Gives the use back if several still fit.
    fn narrow(&mut self, overload: Overload, force: bool) -> Option<Overload> {
        let fits = |signature: &&Signature| {
            signature.iter().zip(&overload.types).all(|(pattern, ty)| {
                match &self.shallow(ty).head {
                    Head::Unknown(_) | Head::Invalid => true,
                    head => pattern.head().is_none_or(|wanted| wanted == *head),
                }
            })
        };
        let fitting: Vec<_> = overload.signatures.iter().filter(fits).collect();
        let decided = force || fitting.len() <= 1;
        if !decided && overload.types.iter().any(|ty| self.shallow(ty).head == Head::Invalid) {
            self.abandon(&overload);
            return None;
        }
        let (a, b) = (self.unknown(), self.unknown());
        let consistent = fitting.first().is_some_and(|first| {
            first.iter().zip(&overload.types).enumerate().all(|(index, (pattern, ty))| {
                let agreed = decided || fitting.iter().all(|other| other[index] == *pattern);
                !agreed || self.unify(&pattern.instantiate(&a, &b), ty)
            })
        });
        if !consistent {
            self.abandon(&overload);
            self.misfits.push(overload);
            return None;
        }
        (!decided).then_some(overload)
    }

    fn abandon(&mut self, overload: &Overload) {
        self.unify(&overload.types[overload.types.len() - 1], &Head::Invalid.into());
    }

    /// Decides all operators: first by what is known, then by preference, from the outside in.
    pub fn finish(&mut self) {
        let mut before = usize::MAX;
        while self.undecided.len() < before {
            before = self.undecided.len();
            // Once inwards and once outwards, which restores the order.
            for _ in 0..2 {
                std::mem::take(&mut self.undecided)
                    .into_iter()
                    .rev()
                    .for_each(|it| self.require(it));
            }
        }
        while let Some(outermost) = self.undecided.pop() {
            self.narrow(outermost, true);
        }
    }
}
