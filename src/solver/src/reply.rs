use heaplight_logic::{Rational, Sort, Term, Terms};
use num_bigint::BigInt;
use num_traits::Zero;

/// An s-expression in Z3's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Word(String),
    List(Vec<Reply>),
}

impl Reply {
    pub fn parse_all(text: &str) -> Vec<Reply> {
        let (mut open, mut items) = (Vec::new(), Vec::new());
        for word in text.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
            match word {
                "(" => open.push(std::mem::take(&mut items)),
                ")" => {
                    let list = std::mem::replace(&mut items, open.pop().unwrap_or_default());
                    items.push(Reply::List(list));
                }
                _ => items.push(Reply::Word(word.into())),
            }
        }
        items
    }

    pub fn items(&self) -> &[Reply] {
        match self {
            Reply::List(items) => items,
            Reply::Word(_) => &[],
        }
    }

    pub fn word(&self) -> Option<&str> {
        match self {
            Reply::Word(word) => Some(word),
            Reply::List(_) => None,
        }
    }

    /// A model's value as a literal. An element of an uninterpreted sort becomes a constant that
    /// has Z3's name for it. Arrays and irrational numbers have no literal.
    pub fn value(&self, terms: &Terms, sort: Sort) -> Option<Term> {
        match sort {
            Sort::Bool => Some(self.word()?.parse::<bool>().ok()?.into()),
            Sort::Int | Sort::Real => Some(terms.number(self.number()?, sort)),
            Sort::Bits(width) => {
                let (base, digits) = self.word()?.split_at_checked(2)?;
                Some(terms.bits(
                    u128::from_str_radix(digits, if base == "#x" { 16 } else { 2 }).ok()?,
                    width,
                ))
            }
            Sort::Compound(_) => Some(terms.constant(self.word()?, sort)),
        }
    }

    fn number(&self) -> Option<Rational> {
        match (self.word(), self.items()) {
            (Some(word), _) => {
                Some(word.strip_suffix(".0").unwrap_or(word).parse::<BigInt>().ok()?.into())
            }
            (_, [sign, size]) if sign.word() == Some("-") => Some(-size.number()?),
            (_, [sign, above, below]) if sign.word() == Some("/") => {
                Some(above.number()? / below.number().filter(|below| !below.is_zero())?)
            }
            _ => None,
        }
    }
}
