//! The ways around a proof that the syntax tree of an answer shows.

mod detours;
mod gaps;
mod preconditions;
mod shadowing;
mod trust;

use heaplight_api::Program;

use crate::answer::Answer;
use crate::calls::Calls;
use crate::finding::Finding;

/// `library` has the files that the answer may import.
pub(crate) fn check(answer: &Answer, calls: &Calls, library: &[Program]) -> Vec<Finding> {
    [
        gaps::check(answer),
        shadowing::check(answer, &calls.names, library),
        trust::check(answer),
        preconditions::check(answer, calls),
        detours::check(answer, calls, library),
    ]
    .concat()
}
