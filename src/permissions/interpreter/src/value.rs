use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_ivl::DomainFunctionId;

pub type Fraction = num_rational::Ratio<i128>;

/// Two values are equal exactly if `==` holds of them. A number that outgrows its representation
/// leaves the run undecided.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Bool(bool),
    Int(i128),
    Perm(Fraction),
    Null,
    Object(usize),
    Seq(Rc<[Value]>),
    /// Sorted, without repeats.
    Set(Rc<[Value]>),
    /// Sorted.
    Multiset(Rc<[Value]>),
    Map(Rc<BTreeMap<Value, Value>>),
    /// A constructor of an algebraic data type, applied to its arguments.
    Data(DomainFunctionId, Rc<[Value]>),
    /// A value of an uninterpreted type.
    Element(usize),
}

impl Value {
    pub(crate) fn set(mut elements: Vec<Value>) -> Value {
        elements.sort();
        elements.dedup();
        Value::Set(elements.into())
    }

    pub(crate) fn multiset(mut elements: Vec<Value>) -> Value {
        elements.sort();
        Value::Multiset(elements.into())
    }

    pub(crate) fn is_true(&self) -> bool {
        *self == Value::Bool(true)
    }

    pub(crate) fn number(&self) -> Option<Fraction> {
        match self {
            Value::Int(number) => Some(Fraction::from(*number)),
            Value::Perm(number) => Some(*number),
            _ => None,
        }
    }

    /// The elements of a collection, the keys of a map, or the arguments of a constructor.
    pub fn elements(&self) -> Vec<Value> {
        match self {
            Value::Seq(all) | Value::Set(all) | Value::Multiset(all) | Value::Data(_, all) => {
                all.to_vec()
            }
            Value::Map(entries) => entries.keys().cloned().collect(),
            _ => Vec::new(),
        }
    }

    /// This value and all values within it.
    pub fn parts(&self) -> Vec<Value> {
        let mut inner = self.elements();
        if let Value::Map(entries) = self {
            inner.extend(entries.values().cloned());
        }
        std::iter::once(self.clone()).chain(inner.iter().flat_map(Value::parts)).collect()
    }
}
