//! Hashes leave spans out, so that a part hashes alike wherever it stands.

use std::hash::{Hash, Hasher};

use crate::{Assertion, Expression, Location, Statement};

macro_rules! hash_without_span {
    ($($part:ident { $($field:ident),* })*) => {$(
        impl Hash for $part {
            fn hash<State: Hasher>(&self, state: &mut State) {
                let $part { $($field,)* span: _ } = self;
                $($field.hash(state);)*
            }
        }
    )*};
}

hash_without_span! {
    Expression { kind, ty }
    Assertion { kind }
    Statement { kind }
    Location { resource, arguments }
}
