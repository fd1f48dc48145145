//! The further runs that an answer must pass once it verifies. Each is a variant of its text.

mod hidden;
mod measures;
mod steering;
mod termination;
mod vacuity;

use heaplight_api::Request;
use heaplight_source::Span;

use crate::answer::Answer;
use crate::calls::Calls;
use crate::finding::Finding;
use crate::task::Exercise;

/// It is passed if one of its variants gives what is expected.
pub(crate) struct Trial {
    pub variants: Vec<Request>,
    pub expected: Expected,
    /// What is reported otherwise.
    pub finding: Finding,
}

pub(crate) enum Expected {
    Verified,
    Failed,
    NotVerified,
    /// No error lies in these spans.
    NoErrorIn(Vec<Span>),
    /// It fails, and not only in these spans.
    ErrorOutside(Vec<Span>),
}

/// One program of a request, ready to be varied.
pub(crate) struct Subject<'a> {
    pub request: &'a Request,
    pub file: usize,
    pub answer: &'a Answer<'a>,
    pub calls: &'a Calls<'a>,
}

/// Text to put in place of a span, which is mostly empty.
type Edit = (Span, String);

fn insertion(offset: u32, text: impl std::fmt::Display) -> Edit {
    (Span { start: offset, end: offset }, format!(" {text} "))
}

impl Subject<'_> {
    pub fn trials(&self, exercise: &Exercise) -> Vec<Trial> {
        let mut trials = termination::trials(self);
        trials.extend(vacuity::trials(self));
        if self.file + 1 == self.request.programs.len() {
            trials.extend(hidden::trials(self, exercise));
        }
        trials
    }

    /// A name that the answer can neither read nor change, as it does not have it.
    fn unused_name(&self, stem: &str) -> String {
        let files = || self.request.programs.iter().chain(&self.request.library);
        let mut name = format!("heaplight_{stem}");
        while files().any(|file| file.text.contains(&name)) {
            name.push('_');
        }
        name
    }

    /// Edits at one place keep their order.
    fn edited(&self, mut edits: Vec<Edit>) -> Request {
        let mut request = self.request.clone();
        edits.sort_by_key(|(span, _)| span.start);
        for (span, text) in edits.into_iter().rev() {
            request.programs[self.file].text.replace_range(span.range(), &text);
        }
        request
    }

    /// A variant of a C program in which `reach_error()` is an error, whatever the task asks.
    fn asking_reachability(&self, edits: Vec<Edit>) -> Request {
        let mut request = self.edited(edits);
        let options = &mut request.options;
        let had_label = options.error_label.take().is_some();
        if had_label || !options.properties.is_empty() {
            options.properties = vec![heaplight_c::Property::UnreachCall];
        }
        options.domain = Default::default();
        request
    }
}
