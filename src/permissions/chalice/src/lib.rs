//! The Chalice front end. It lowers threads, monitors and channels to the permission language.

mod check;
mod effects;
pub mod events;
mod lexer;
mod lower;
mod outline;
mod parser;
mod syntax;
pub mod typed;

use heaplight_ivl::Program;
use heaplight_source::{Diagnostic, Refusal, Sources, Span, limits};

pub use lexer::highlight;
pub use outline::outline;

const MOST_ERRORS: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// A method or a loop body must not end with permissions that it does not hand on.
    pub check_leaks: bool,
    /// The predicates of `this` in a contract or a monitor invariant are unfolded and folded
    /// without being asked.
    pub defaults: bool,
    /// A predicate that has to be handed on, but is not held, is folded first.
    pub auto_fold: bool,
}

pub struct Compiled {
    pub program: Program,
    pub events: Vec<events::Event>,
}

/// For callers that show nothing to people: each message is left in its debug form.
pub fn compile(sources: &mut Sources, options: Options) -> Result<Program, Refusal> {
    compile_with(sources, options, |message, _| format!("{message:?}")).map(|it| it.program)
}

/// Compiles the first file of the sources.
pub fn compile_with(
    sources: &Sources,
    options: Options,
    words: events::Words,
) -> Result<Compiled, Refusal> {
    lower::lower(&checked(sources)?, sources, options, words)
}

/// The first file of the sources, with its names resolved and its types checked.
pub fn checked(sources: &Sources) -> Result<typed::Program, Refusal> {
    let file = sources.files()[0].clone();
    if file.text.len() > limits::SOURCE_BYTES {
        let message = format!("A program may have at most {} bytes.", limits::SOURCE_BYTES);
        let error = Diagnostic::error("limit.size", Span::default(), message);
        return Err(Refusal::Invalid(vec![error]));
    }
    if let Some(span) = lexer::auto_magic(&file.text) {
        return Err(unsupported(span, "The option `-autoMagic`"));
    }
    let declarations = parser::parse(&file)?;
    check::check(&declarations)
}

fn unsupported(span: Span, feature: &str) -> Refusal {
    let message = format!("{feature} is not supported.");
    Refusal::Unsupported(Diagnostic::error("unsupported", span, message))
}
