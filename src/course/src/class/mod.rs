//! A class's submissions, from the files that were handed in to the table of marks.

mod marks;
mod submissions;

pub use marks::{Marked, Marks, tabulate};
pub use submissions::{Collection, collect, hand_in};
