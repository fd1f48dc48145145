use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sort {
    Bool,
    Int,
    Real,
    /// A bit-vector of at most 128 bits.
    Bits(u32),
    Compound(CompoundId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CompoundId(pub(crate) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    Uninterpreted(Rc<str>),
    Array(Sort, Sort),
    Seq(Sort),
    Set(Sort),
    Multiset(Sort),
    Map(Sort, Sort),
}

impl Compound {
    /// The sorts that this one is built from.
    pub fn parts(&self) -> Vec<Sort> {
        match *self {
            Compound::Uninterpreted(_) => vec![],
            Compound::Seq(element) | Compound::Set(element) | Compound::Multiset(element) => {
                vec![element]
            }
            Compound::Array(key, value) | Compound::Map(key, value) => vec![key, value],
        }
    }
}
