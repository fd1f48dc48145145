//! What is known of a program before any state is explored.

mod classes;
mod flow;
mod summary;

pub use classes::{Class, Classes};
pub use flow::{Flow, Move, MoveKind, Point, Rank};
pub use summary::{Summary, written_globals};
