//! The C front end: from text to control-flow automata that keep their source spans.

mod error;
pub mod format;
mod highlight;
mod ir;
mod lexer;
mod literal;
mod liveness;
mod lower;
mod options;
mod outline;
mod preprocess;
mod range;
mod simplify;
mod standard;
mod syntax;
mod terms;

use heaplight_source::{Diagnostic, File, Refusal, Span, limits};

pub use highlight::highlight;
pub use ir::*;
pub use liveness::Liveness;
pub use options::{DataModel, Options, Overflow, Property, Purpose};
pub use outline::{header_words, outline, scan};
pub use standard::plain_name;
pub use terms::Valuation;

pub fn compile(file: &File, options: &Options) -> Result<Program, Refusal> {
    translate(file, options).map_err(|refusal| *refusal)
}

fn translate(file: &File, options: &Options) -> error::Checked<Program> {
    let start = Span { start: file.base, end: file.base };
    if file.text.len() > limits::SOURCE_BYTES {
        let message = format!("This file is larger than {} MiB.", limits::SOURCE_BYTES >> 20);
        return error::refuse("limit.exceeded", start, message);
    }
    let texts = preprocess::Texts::new();
    let preprocessed = preprocess::preprocess(file, &options.project, &texts, options.data_model)?;
    let unit = syntax::parse(&preprocessed.tokens)?;
    let (mut program, layouts) = lower::lower(&unit, options, start)?;
    if let Some(span) = preprocessed.annotation {
        if options.purpose == Purpose::Reachability && !options.has_named_question() {
            return error::unsupported(span, "An annotation in a comment (`//@` or `/*@`)");
        }
        let message = "Annotations in comments (`//@` or `/*@`) are neither checked nor assumed.";
        program.warnings.push(Diagnostic::warning("annotation.ignored", span, message));
    }
    simplify::simplify(program, &layouts, options)
}
