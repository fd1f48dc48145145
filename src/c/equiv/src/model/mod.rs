//! The two versions as one program, and what its inputs and outputs are.

mod entries;
mod globals;
mod initial;
mod interface;
mod joint;
mod layouts;
mod merge;
mod versions;

pub use entries::{Entries, EntryError, choose_entries};
pub use globals::{Global, mentioned, written};
pub use initial::{Agreement, InitialValues};
pub use interface::Interface;
pub use joint::{Mismatch, Model, same_prototype};
pub use versions::{Both, Version};
