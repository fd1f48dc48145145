//! What the page shows of a symbolic execution, and how it explains one.

pub mod explain;
mod run;
mod sentences;
pub mod view;

pub use run::Presenter;
