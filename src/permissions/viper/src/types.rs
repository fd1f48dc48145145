//! Types, as they are written and as they are inferred.

use std::fmt;

use heaplight_ivl::Name;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type {
    pub head: Head,
    pub arguments: Vec<Type>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Head {
    Int,
    Bool,
    Perm,
    Ref,
    Seq,
    Set,
    Multiset,
    Map,
    /// A domain or an ADT. Before checking, also a type parameter.
    Named(Name),
    /// A position among the type parameters of the enclosing domain.
    Parameter(usize, Name),
    /// Still to be inferred.
    Unknown(usize),
    /// Fits every type, so that one mistake gives one error.
    #[default]
    Invalid,
}

impl From<Head> for Type {
    fn from(head: Head) -> Type {
        Type { head, arguments: Vec::new() }
    }
}

impl Type {
    pub fn substitute(&self, actual: &[Type]) -> Type {
        match self.head {
            Head::Parameter(index, _) => actual[index].clone(),
            _ => self.map(|argument| argument.substitute(actual)),
        }
    }

    pub fn map(&self, change: impl FnMut(&Type) -> Type) -> Type {
        Type { head: self.head.clone(), arguments: self.arguments.iter().map(change).collect() }
    }

    pub fn depth(&self) -> usize {
        1 + self.arguments.iter().map(Type::depth).max().unwrap_or(0)
    }

    /// Binds the parameters in this type so that it becomes `actual`, if that can be done.
    pub fn matches(&self, actual: &Type, bindings: &mut [Option<Type>]) -> bool {
        if let Head::Parameter(index, _) = self.head {
            return bindings[index].get_or_insert_with(|| actual.clone()) == actual;
        }
        let mut pairs = self.arguments.iter().zip(&actual.arguments);
        self.head == actual.head && pairs.all(|(own, other)| own.matches(other, bindings))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.head {
            Head::Named(name) | Head::Parameter(_, name) => write!(out, "{name}")?,
            Head::Unknown(_) | Head::Invalid => write!(out, "…")?,
            built_in => write!(out, "{built_in:?}")?,
        }
        if !self.arguments.is_empty() {
            let arguments: Vec<_> = self.arguments.iter().map(Type::to_string).collect();
            write!(out, "[{}]", arguments.join(", "))?;
        }
        Ok(())
    }
}
