use heaplight_source::{Diagnostic, Refusal, Span, limits};

/// Boxed, because it passes through deep recursion.
pub type Checked<T> = Result<T, Box<Refusal>>;

pub fn refuse<T>(id: &str, span: Span, message: impl Into<String>) -> Checked<T> {
    Err(Box::new(Refusal::Invalid(vec![Diagnostic::error(id, span, message)])))
}

/// The program parses, but breaks a rule of C.
pub fn invalid<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    refuse("typechecker.error", span, message)
}

pub fn malformed<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    refuse("parser.error", span, message)
}

pub fn too_deep<T>(span: Span) -> Checked<T> {
    refuse("limit.exceeded", span, format!("This is nested more than {} deep.", limits::NESTING))
}

/// `what` is the subject of the message.
pub fn unsupported<T>(span: Span, what: &str) -> Checked<T> {
    let diagnostic = Diagnostic::error("unsupported", span, format!("{what} is not supported."));
    Err(Box::new(Refusal::Unsupported(diagnostic)))
}

pub fn wrong_count(name: &str, wanted: usize, given: usize) -> String {
    let noun = if wanted == 1 { "argument" } else { "arguments" };
    format!("`{name}` takes {wanted} {noun}, but gets {given} here.")
}

/// `what` says what the name was expected to be.
pub fn unknown_name(what: &str, name: &str) -> String {
    let header = match name {
        "bool" | "true" | "false" => "stdbool.h",
        "NULL" | "size_t" => "stdlib.h",
        "sem_t" => "semaphore.h",
        _ if name.starts_with("pthread_") => "pthread.h",
        _ if name.contains("int") && name.ends_with("_t") => "stdint.h",
        "INT_MAX" | "INT_MIN" | "UINT_MAX" | "LONG_MAX" | "LONG_MIN" => "limits.h",
        _ => return format!("No {what} named `{name}` is declared here."),
    };
    format!("`{name}` is not declared. Add `#include <{header}>`.")
}
