//! The two abstract domains, as far as slicing needs them.

pub(crate) mod predicates;
pub(crate) mod values;
