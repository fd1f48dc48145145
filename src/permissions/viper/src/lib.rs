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
mod outline;
mod parser;
mod syntax;
mod types;

use heaplight_ivl::{Assertion, Name, Program, Variable};
use heaplight_source::{Diagnostic, Refusal, Sources, Span, limits};
pub use lexer::highlight;
use lower::Lowering;
pub use outline::{outline, scan};

/// Compiles the first of the sources, and adds to them the files that it imports.
pub fn compile(sources: &mut Sources) -> Result<Program, Refusal> {
    let (program, _) = analyse(sources)?;
    Lowering::new(&program).finish().map_err(Refusal::Unsupported)
}

/// Compiles the same for the interpreter: with `decreases` clauses in place of their checks.
pub fn compile_as_written(sources: &mut Sources) -> Result<heaplight_ivl::AsWritten, Refusal> {
    let (program, _) = analyse(sources)?;
    lower::as_written::lower_as_written(program).map_err(Refusal::Unsupported)
}

/// An assertion that the user asks of one state of a program.
pub struct Question<'a> {
    pub text: &'a str,
    pub variables: &'a [Variable],
    pub labels: &'a [Name],
}

/// Compiles a program and a question, whose text is added to the sources.
///
/// The program is the one that [`compile`] gives, followed by any wand shapes, domain functions and
/// axioms that only the question needs.
pub fn compile_question(
    sources: &mut Sources,
    question: Question,
) -> Result<(Program, Assertion), Refusal> {
    let (program, declarations) = analyse(sources)?;
    let mut lowering = Lowering::new(&program);
    let mut asked =
        parser::parse_expression(&sources.add("question", question.text)).map_err(invalid)?;
    macros::expand_expression(&program.macros, &mut asked).map_err(|error| invalid(vec![error]))?;
    let variables = question
        .variables
        .iter()
        .map(|it| (it.name.clone(), lowering.source_type(&it.ty)))
        .collect();
    check::check_question(&program, &declarations, variables, question.labels, &mut asked)
        .map_err(invalid)?;
    let assertion = lowering.question(&asked);
    Ok((lowering.finish().map_err(Refusal::Unsupported)?, assertion))
}

fn analyse(sources: &mut Sources) -> Result<(syntax::Program, check::Declarations), Refusal> {
    let mut program = imports::load(sources).map_err(invalid)?;
    macros::expand_program(&mut program).map_err(|error| invalid(vec![error]))?;
    let declarations = check::check_program(&mut program).map_err(invalid)?;
    Ok((program, declarations))
}

fn invalid(mut errors: Vec<Diagnostic>) -> Refusal {
    errors.sort_by_cached_key(|error| error.span.start);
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
