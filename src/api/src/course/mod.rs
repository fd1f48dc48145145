//! Lessons, and the rule by which an exercise is graded.

mod compiled;
mod endless;
mod exercise;
mod fixed;
mod lesson;
mod probes;
mod shortcuts;
mod structure;

pub use exercise::{Breach, Grade, Submission, grade};
pub use lesson::{Block, Count, Lesson, LessonError, Listing, StepLink};
pub use probes::probes;
