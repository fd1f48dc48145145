//! Chalice for people: its sentences, and its threads, monitors and channels.

pub mod threads;
mod words;

use heaplight_chalice::{Compiled, Options, compile_with};
use heaplight_source::{Refusal, Sources};

/// Compiles a program whose steps and errors are told in English.
pub fn compile(sources: &Sources, options: Options) -> Result<Compiled, Refusal> {
    compile_with(sources, options, words::sentence)
}
