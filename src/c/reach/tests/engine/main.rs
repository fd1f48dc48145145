mod against_gcc;
mod against_sanitizer;
mod generator;
mod memory_safety;
mod programs;
mod verdicts;

use heaplight_c::{Options, Overflow, Program, Property};
use heaplight_reach::{Analysis, Domain, Method, Selection, Settings};
use heaplight_solver::Solver;
use heaplight_source::Sources;

/// Each search alone, and the refinement loop in each of its domains.
const SEARCHES: [(Method, Domain); 6] = [
    (Method::Refinement, Domain::Auto),
    (Method::Refinement, Domain::Value),
    (Method::Refinement, Domain::Predicate),
    (Method::Fuzzer, Domain::Auto),
    (Method::Bmc, Domain::Auto),
    (Method::Houdini, Domain::Auto),
];

fn compile(text: &str, options: &Options) -> Program {
    let file = Sources::default().add("test.c", text);
    heaplight_c::compile(&file, options).unwrap_or_else(|refusal| panic!("{refusal:?}\n{text}"))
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

fn search(program: &Program, (method, domain): (Method, Domain), work: u64) -> Analysis {
    let settings = settings(domain, Selection::DomainBest);
    spend(Analysis::by(&[method], program.clone(), settings, Solver::child_process()), work)
}
