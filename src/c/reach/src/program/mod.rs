//! What is known of a program before any state is explored.

mod classes;
mod flow;
mod loops;
mod objects;

pub use classes::{Class, Classes};
pub use flow::{Flow, Move, MoveKind, Point, Rank};
pub use objects::{LARGEST_BLOCK, Objects, base_object, block_size};
