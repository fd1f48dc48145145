//! The executor against the real Z3, with every answer of the Prover audited.

mod isolation;
mod limits;
mod marked;
mod paths;

use heaplight_solver::Solver;
use heaplight_source::{Severity, Sources};
use heaplight_symex::{Settings, Techniques, Verification};

fn verify(text: &str, techniques: Techniques, record: bool) -> (Verification, Sources) {
    let mut sources = Sources::single("a.vpr", text);
    let program = heaplight_viper::compile(&mut sources)
        .unwrap_or_else(|refusal| panic!("{refusal:?}\n{text}"));
    let settings = Settings { techniques, record, audit: true, measure: false };
    let mut run =
        Verification::new(program.into(), sources.clone(), Solver::child_process(), settings);
    while !run.advance().unwrap() {}
    (run, sources)
}

/// The line and the id of each error.
fn errors((run, sources): &(Verification, Sources)) -> Vec<(u32, String)> {
    let errors = run.outcome().diagnostics.into_iter().filter(|it| it.severity == Severity::Error);
    errors.map(|it| (sources.position(it.span.start).line, it.id)).collect()
}

/// The defaults, then each technique switched the other way.
fn all_techniques() -> [Techniques; 6] {
    let usual = Techniques::default();
    [
        usual,
        Techniques { compression: !usual.compression, ..usual },
        Techniques { disjointness: !usual.disjointness, ..usual },
        Techniques { conditional_chunks: !usual.conditional_chunks, ..usual },
        Techniques { branch_on_pure: !usual.branch_on_pure, ..usual },
        Techniques { join_branches: !usual.join_branches, ..usual },
    ]
}
