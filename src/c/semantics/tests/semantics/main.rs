mod memory;
mod notation;
mod threads;

use std::rc::Rc;

use heaplight_c::{DataModel, Options, Program};
use heaplight_c_semantics::machine::{Code, Machine, Mode};
use heaplight_source::Sources;

const MODELS: [DataModel; 2] = [DataModel::Lp64, DataModel::Ilp32];

fn compile(text: &str, options: &Options) -> Program {
    let prelude = "#include <assert.h>\n#include <pthread.h>\n#include <stdlib.h>\n\
        #include <string.h>\nint __VERIFIER_nondet_int(void);\n";
    let file = Sources::default().add("test.c", &format!("{prelude}{text}"));
    heaplight_c::compile(&file, options).unwrap_or_else(|refusal| panic!("{refusal:?}\n{text}"))
}

fn machine(program: &Program, mode: Mode) -> Machine {
    Machine::new(program, Rc::new(Code::new(program, mode)))
}
