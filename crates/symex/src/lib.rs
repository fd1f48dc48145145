//! Symbolic execution of the permission language.

mod options;
pub mod view;

pub use options::Techniques;
