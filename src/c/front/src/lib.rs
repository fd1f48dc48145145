//! The C front end: from text to control-flow automata that keep their source spans.

mod error;
mod highlight;
mod ir;
mod lexer;
mod literal;
mod liveness;
mod lower;
mod options;
mod preprocess;
mod simplify;
mod syntax;
mod terms;

use heaplight_source::{File, Refusal, Span, limits};

pub use highlight::highlight;
pub use ir::*;
pub use liveness::Liveness;
pub use options::{DataModel, Options, Overflow, Property, Purpose};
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
    let tokens = preprocess::preprocess(file, &texts, options.data_model)?;
    let (program, layouts) = lower::lower(&syntax::parse(&tokens)?, options, start)?;
    simplify::simplify(program, &layouts, options)
}
