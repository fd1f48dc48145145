//! The Viper front end: from text to the permission language.
//!
//! The stages are [`imports`] (which parses), [`macros`], [`check`] and [`lower`].

mod calls;
mod check;
mod imports;
mod lexer;
mod library;
mod lower;
mod macros;
mod parser;
mod syntax;
mod types;

use heaplight_ivl::Program;
use heaplight_source::{Diagnostic, Refusal, Sources, Span, limits};
pub use imports::ReadFile;
pub use lexer::highlight;

/// Compiles the first of the sources, and adds to them the files that it imports.
pub fn compile(sources: &mut Sources, read: ReadFile) -> Result<Program, Refusal> {
    let mut program = imports::load(sources, read).map_err(invalid)?;
    macros::expand_program(&mut program).map_err(|error| invalid(vec![error]))?;
    check::check_program(&mut program).map_err(invalid)?;
    lower::lower_program(&program).map_err(Refusal::Unsupported)
}

fn invalid(mut errors: Vec<Diagnostic>) -> Refusal {
    errors.sort_by_key(|error| error.span.start);
    errors.dedup();
    Refusal::Invalid(errors)
}

fn too_deep(span: Span) -> Diagnostic {
    let message = format!("Code may be nested at most {} levels deep.", limits::NESTING);
    Diagnostic::error("parser.error", span, message)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
