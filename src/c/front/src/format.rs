//! The formats of `printf` and `scanf` (C17, 7.21.6).

use crate::{Notation, Numeric};

/// What stands before a conversion's letter to give the size of its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Char,
    Short,
    Plain,
    Long,
    LongLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    Fixed(u64),
    /// `*`
    Argument,
}

pub struct Conversion<'t> {
    pub flags: &'t [u8],
    pub width: Option<Amount>,
    pub precision: Option<Amount>,
    pub length: Length,
    pub letter: u8,
}

pub enum Printed<'t> {
    Text(&'t [u8]),
    Conversion(Conversion<'t>),
}

pub enum Directive {
    Blanks,
    Literal(u8),
    Field { item: Item, is_stored: bool, width: Option<u64>, length: Length },
}

pub enum Item {
    Number(Notation),
    /// `%c`
    Letters,
    /// `%s` and `%[`: a run of bytes from a set.
    Word(Box<ByteSet>),
    /// `%n`
    Count,
}

pub type ByteSet = [bool; 256];

impl Length {
    pub fn bits(self, word_bits: u8) -> u8 {
        match self {
            Length::Char => 8,
            Length::Short => 16,
            Length::Plain => 32,
            Length::Long => word_bits,
            Length::LongLong => 64,
        }
    }

    /// The type that `scanf` stores a float as.
    pub fn float(self) -> Numeric {
        match self {
            Length::Long => Numeric::Double,
            Length::LongLong => Numeric::LongDouble,
            _ => Numeric::Float,
        }
    }
}

/// None for a format that is malformed, or beyond standard C's conversions of narrow text.
pub fn printed(mut rest: &[u8]) -> Option<Vec<Printed<'_>>> {
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        if rest[0] != b'%' {
            pieces.push(Printed::Text(take_while(&mut rest, |byte| byte != b'%')));
        } else if skip(&mut rest, b"%%") {
            pieces.push(Printed::Text(b"%"));
        } else {
            rest = &rest[1..];
            let flags = take_while(&mut rest, |byte| b"-+ #0".contains(&byte));
            let width = amount(&mut rest);
            let precision =
                skip(&mut rest, b".").then(|| amount(&mut rest).unwrap_or(Amount::Fixed(0)));
            let length = length(&mut rest);
            let letter = *rest.split_off_first()?;
            let is_text = b"csp".contains(&letter) && length == Length::Plain;
            if !is_text && !b"diouxXnfFeEgGaA".contains(&letter) {
                return None;
            }
            pieces.push(Printed::Conversion(Conversion {
                flags,
                width,
                precision,
                length,
                letter,
            }));
        }
    }
    Some(pieces)
}

/// The white space that a conversion skips by itself is listed too, unless it reads a number.
pub fn scanned(mut rest: &[u8]) -> Option<Vec<Directive>> {
    let mut directives = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        if is_space(byte) {
            directives.push(Directive::Blanks);
        } else if byte != b'%' {
            directives.push(Directive::Literal(byte));
        } else if skip(&mut rest, b"%") {
            directives.extend([Directive::Blanks, Directive::Literal(b'%')]);
        } else {
            field(&mut rest, &mut directives)?;
        }
    }
    directives
        .dedup_by(|next, last| matches!((next, last), (Directive::Blanks, Directive::Blanks)));
    Some(directives)
}

fn field(rest: &mut &[u8], directives: &mut Vec<Directive>) -> Option<()> {
    let is_stored = !skip(rest, b"*");
    let width = number(rest).filter(|&width| width > 0);
    let length = length(rest);
    let item = match (*rest.split_off_first()?, length) {
        (b'd', _) => Item::Number(Notation::Signed),
        (b'u', _) => Item::Number(Notation::Unsigned),
        (b'o', _) => Item::Number(Notation::Octal),
        (b'x' | b'X', _) => Item::Number(Notation::Hexadecimal),
        (b'i', _) => Item::Number(Notation::Prefixed),
        (letter, _) if b"fFeEgGaA".contains(&letter) => Item::Number(Notation::Float),
        (b'n', _) => Item::Count,
        (b'c', Length::Plain) => Item::Letters,
        (b'[', Length::Plain) => Item::Word(Box::new(byte_set(rest)?)),
        (b's', Length::Plain) => {
            directives.push(Directive::Blanks);
            Item::Word(Box::new(std::array::from_fn(|byte| !is_space(byte as u8))))
        }
        _ => return None,
    };
    while matches!((&item, directives.last()), (Item::Number(_), Some(Directive::Blanks))) {
        directives.pop();
    }
    directives.push(Directive::Field { item, is_stored, width, length });
    Some(())
}

/// What follows `%[`. A `]` that comes first is a member, and so is a `-` at either end.
fn byte_set(rest: &mut &[u8]) -> Option<ByteSet> {
    let is_inverted = skip(rest, b"^");
    let end = 1 + rest.get(1..)?.iter().position(|&byte| byte == b']')?;
    let members = &rest[..end];
    *rest = &rest[end + 1..];
    let mut set = [is_inverted; 256];
    for (index, &byte) in members.iter().enumerate() {
        let range = match members[index.saturating_sub(1)..] {
            [low, b'-', high, ..] if index > 0 && low <= high => low..=high,
            _ => byte..=byte,
        };
        for member in range {
            set[usize::from(member)] = !is_inverted;
        }
    }
    Some(set)
}

pub fn is_space(byte: u8) -> bool {
    byte == b' ' || (b'\t'..=b'\r').contains(&byte)
}

fn length(rest: &mut &[u8]) -> Length {
    use Length::*;
    let spellings = [
        ("hh", Char),
        ("h", Short),
        ("ll", LongLong),
        ("l", Long),
        ("z", Long),
        ("t", Long),
        ("j", LongLong),
        ("L", LongLong),
    ];
    let found = spellings.into_iter().find(|(text, _)| skip(rest, text.as_bytes()));
    found.map_or(Plain, |(_, length)| length)
}

fn amount(rest: &mut &[u8]) -> Option<Amount> {
    if skip(rest, b"*") { Some(Amount::Argument) } else { number(rest).map(Amount::Fixed) }
}

fn number(rest: &mut &[u8]) -> Option<u64> {
    let digits = take_while(rest, |byte| byte.is_ascii_digit());
    let values = digits.iter().map(|digit| u64::from(digit - b'0'));
    values.reduce(|number, digit| (10 * number + digit).min(i32::MAX as u64))
}

fn skip(rest: &mut &[u8], prefix: &[u8]) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take_while<'t>(rest: &mut &'t [u8], fits: impl Fn(u8) -> bool) -> &'t [u8] {
    let (taken, after) = rest.split_at(rest.iter().take_while(|&&byte| fits(byte)).count());
    *rest = after;
    taken
}
