mod automata;
mod interpreter;
mod meaning;
mod refusals;

use heaplight_c::{Options, Program, compile};
use heaplight_source::{Refusal, Sources};

fn compile_with(text: &str, options: &Options) -> Result<Program, Refusal> {
    compile(&Sources::single("test.c", text).files()[0], options)
}

fn program(text: &str) -> Program {
    compile_with(text, &Options::default()).unwrap()
}
