mod refinement;
mod results;

use heaplight_c::{Options, Program};
use heaplight_reach::{Analysis, Domain, Selection, Settings};
use heaplight_solver::Solver;
use heaplight_source::Sources;

fn compile(text: &str, options: &Options) -> Program {
    let file = Sources::default().add("test.c", text);
    heaplight_c::compile(&file, options).unwrap_or_else(|refusal| panic!("{refusal:?}\n{text}"))
}

/// For views whose line numbers do not matter.
fn sources() -> Sources {
    Sources::single("test.c", &" ".repeat(100_000))
}

fn with_prelude(text: &str) -> Program {
    let prelude = "#include <assert.h>\n#include <stdlib.h>\n#include <string.h>\n\
        int __VERIFIER_nondet_int(void);\n#define any __VERIFIER_nondet_int()\n";
    compile(&format!("{prelude}{text}"), &Options::default())
}

fn settings(domain: Domain, select: Selection) -> Settings {
    Settings { domain, select, ..Settings::default() }
}

fn spend(mut analysis: Analysis, work: u64) -> Analysis {
    while !analysis.advance().unwrap() && analysis.work() < work {}
    analysis
}

fn run(text: &str, settings: Settings) -> Analysis {
    spend(Analysis::new(with_prelude(text), settings, Solver::child_process()), 200_000_000)
}
