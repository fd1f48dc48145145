//! Lessons and exercise sheets, the grader, and a class's marks.
//!
//! An answer is graded in three steps. [`answer`] finds the task's fixed text in it. The [`rules`]
//! compare the two syntax trees. If the answer verifies, [`trials`] run variants of it, to show that
//! its code ends, that its proof is not vacuous, and that it passes the lecturer's hidden tests.

mod answer;
mod calls;
mod class;
mod finding;
mod grading;
mod rules;
mod sheet;
mod task;
mod trials;

pub use class::{Collection, Marked, Marks, collect, hand_in, tabulate};
pub use grading::{Breach, Grade, Grading};
pub use sheet::{Block, Count, Lesson, LessonError, Listing, Markup, StepLink};
pub use task::Exercise;
