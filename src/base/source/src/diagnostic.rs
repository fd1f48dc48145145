use serde::Serialize;
use ts_rs::TS;

use crate::Span;

/// A located message. Code in a message stands between backticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Stable and meant for scripts, such as `parser.error` or `assert.failed:assertion.false`.
    pub id: String,
    pub span: Span,
    pub message: String,
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
}

/// A second place that helps to understand a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Note {
    pub span: Span,
    pub message: String,
}

/// Why a front end hands no program to an engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Not a valid program, or over a stated limit: the verdict is `rejected`.
    Invalid(Vec<Diagnostic>),
    /// Possibly valid, but beyond what is modelled: the verdict is `unknown`.
    Unsupported(Diagnostic),
}

impl Diagnostic {
    pub fn error(id: impl Into<String>, span: Span, message: impl Into<String>) -> Diagnostic {
        let (id, message) = (id.into(), message.into());
        Diagnostic { severity: Severity::Error, id, span, message, notes: Vec::new() }
    }

    pub fn warning(id: impl Into<String>, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(id, span, message) }
    }

    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.notes.push(Note { span, message: message.into() });
        self
    }
}
