use heaplight_solver::Solver;
use heaplight_source::{Severity, Sources};
use heaplight_trace::Verdict;
use heaplight_vcgen::{Settings, Verification};

fn verify(text: &str) -> (Verification, Sources) {
    let mut sources = Sources::single("a.vpr", text);
    let program = heaplight_viper::compile(&mut sources).unwrap();
    run(program, sources)
}

fn run(program: heaplight_ivl::Program, sources: Sources) -> (Verification, Sources) {
    let settings = Settings { record: true, measure: true, audit: true };
    let mut run =
        Verification::new(program.into(), sources.clone(), Solver::child_process(), settings);
    while !run.advance().unwrap() {}
    (run, sources)
}

fn has_the_marked_errors(text: &str) {
    let (run, sources) = verify(text);
    let marked =
        (1..).zip(text.lines()).filter_map(|(line, it)| Some((line, it.split_once("//! ")?.1)));
    let outcome = run.outcome();
    let found =
        outcome.diagnostics.iter().map(|it| (sources.position(it.span.start).line, &*it.id));
    assert_eq!(found.collect::<Vec<_>>(), marked.collect::<Vec<_>>());
}

#[test]
fn permissions_and_predicates() {
    has_the_marked_errors(include_str!("heap.vpr"));
}

#[test]
fn functions() {
    has_the_marked_errors(include_str!("functions.vpr"));
}

#[test]
fn branches_and_loops() {
    has_the_marked_errors(include_str!("control.vpr"));
}

#[test]
fn quantified_permissions() {
    has_the_marked_errors(include_str!("quantified.vpr"));
}

#[test]
fn lowered_features() {
    has_the_marked_errors(include_str!("lowered.vpr"));
}

#[test]
fn a_wand_leaves_the_verdict_open() {
    let outcome = verify("method m() { package true --* true }").0.outcome();
    assert_eq!(
        (outcome.verdict, outcome.diagnostics[0].severity),
        (Verdict::Unknown, Severity::Warning)
    );
}

#[test]
fn one_question_whose_size_grows_linearly_with_the_branches() {
    let size = |count: usize| {
        let branch = |index| {
            format!("if (b({index})) {{ x := x + 1 }} else {{ x := x + 2 }} assert x > 0\n")
        };
        let body: String = (0..count).map(branch).collect();
        let (run, _) =
            verify(&format!("function b(i: Int): Bool method m() {{ var x: Int := 0 {body} }}"));
        assert_eq!(
            (run.outcome().verdict, run.outcome().statistics.z3_queries),
            (Verdict::Verified, 1)
        );
        run.script(0).unwrap().len()
    };
    assert!(size(24) < 5 * size(6));
}

#[test]
fn a_long_chain_of_updates_to_one_location_is_cut_short() {
    let body = "x.f := x.f + 1 ".repeat(500);
    let (run, _) = verify(&format!(
        "field f: Int method m(x: Ref) requires acc(x.f) {{ {body} assert x.f == old(x.f) + 500 }}"
    ));
    assert_eq!(run.outcome().verdict, Verdict::Verified);
    assert!(run.script(0).unwrap().matches("(store").count() < 100);
}

#[test]
fn chalice_programs_take_the_same_way() {
    let text = "class Counter {
        var count: int
        function get(): int requires rd(count) { count }
        method bump() requires acc(count) ensures acc(count) && get() == old(get()) + 1
        { count := count + 1 }
        method twice() requires acc(count) {
            fork task := bump()
            join task
            call bump()
            assert count == old(count) + 2
            fork again := bump()
            count := 0
        }
    }";
    let mut sources = Sources::single("a.chalice", text);
    let program = heaplight_chalice::compile(&mut sources, Default::default()).unwrap();
    let (run, sources) = run(program, sources);
    let lines: Vec<_> =
        run.outcome().diagnostics.iter().map(|it| sources.position(it.span.start).line).collect();
    assert_eq!(lines, [12]);
}
