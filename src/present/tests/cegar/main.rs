mod refinement;
mod results;
mod snapshots;

use heaplight_c::{Options, Overflow, Program, Property};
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

/// It asks only about assertions, and lets integers wrap.
fn with_prelude(text: &str) -> Program {
    let prelude = "#include <assert.h>\n#include <stdlib.h>\n#include <string.h>\n\
        int __VERIFIER_nondet_int(void);\n#define any __VERIFIER_nondet_int()\n";
    let properties = vec![Property::UnreachCall];
    let options = Options { properties, overflow: Some(Overflow::Wrap), ..Options::default() };
    compile(&format!("{prelude}{text}"), &options)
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
