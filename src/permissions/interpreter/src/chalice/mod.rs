//! Chalice's own meaning. Its expressions and assertions are those of the permission language, word
//! for word. Its threads, monitors and channels are run as such, and never lowered.

pub mod code;
mod monitors;
mod system;
pub mod threads;
pub mod translate;
