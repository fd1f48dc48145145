//! Lessons and exercise sheets, which are Markdown with programs in fenced blocks.

mod lesson;
mod listing;
mod markup;
mod steps;

pub use lesson::{Block, Lesson};
pub use listing::{Count, Listing};
pub use markup::Markup;
pub(crate) use markup::{Piece, pieces};
pub use steps::StepLink;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LessonError(String);
