//! Source files, and everything that points into them.

mod diagnostic;
mod files;
mod highlight;
pub mod limits;
mod span;
mod stray;

pub use diagnostic::{Diagnostic, Note, Refusal, Severity};
pub use files::{File, Position, Sources, resolve};
pub use highlight::{Highlight, TokenClass};
pub use span::Span;
pub use stray::{misspelt_keyword, stray_character};
