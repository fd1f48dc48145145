//! What the page is shown of a symbolic execution.

use heaplight_ivl::Program;
use heaplight_present::symex::Presenter;
use heaplight_present::symex::view::{Change, PathEnd, StepView};
use heaplight_solver::Solver;
use heaplight_source::Sources;
use heaplight_symex::{Settings, StepKind, Verification};

fn record(program: Program, sources: Sources) -> Verification {
    let settings = Settings { record: true, ..Settings::default() };
    let mut run = Verification::new(program.into(), sources, Solver::child_process(), settings);
    while !run.advance().unwrap() {}
    run
}

fn verify(text: &str) -> Verification {
    let mut sources = Sources::single("a.vpr", text);
    record(heaplight_viper::compile(&mut sources).unwrap(), sources)
}

fn last(run: &Verification, kind: StepKind) -> u32 {
    run.trace().steps().iter().rposition(|step| step.content.kind() == kind).unwrap() as u32
}

fn step(text: &str, kind: StepKind) -> StepView {
    let run = verify(text);
    Presenter(&run).step_view(last(&run, kind)).unwrap()
}

#[test]
fn every_step_has_a_whole_sentence() {
    for text in [
        include_str!("../../permissions/symex/tests/executor/programs/control.vpr"),
        include_str!("../../permissions/symex/tests/executor/programs/functions.vpr"),
        include_str!("../../permissions/symex/tests/executor/programs/quantified.vpr"),
        include_str!("../../permissions/symex/tests/executor/programs/wands.vpr"),
    ] {
        let run = verify(text);
        for step in 0..run.trace().steps().len() as u32 {
            assert!(Presenter(&run).step_view(step).unwrap().sentence.ends_with('.'));
        }
    }
}

#[test]
fn values_are_named_after_the_source() {
    let view =
        step("field f: Int method m(x: Ref) requires acc(x.f) { x.f := x.f + 1 }", StepKind::Write);
    let [chunk] = &view.heap[..] else { panic!("{view:?}") };
    assert_eq!(
        (&*chunk.location, &*chunk.value, chunk.change),
        ("x₀.f", "x.f₀ + 1", Change::Changed)
    );
    assert_eq!(view.old_heap[0].value, "x.f₀");
}

#[test]
fn a_chunk_folds_into_its_predicate() {
    let view = step(
        "field f: Int predicate P(x: Ref) { acc(x.f) } method m(x: Ref) requires acc(x.f) { fold P(x) }",
        StepKind::Fold,
    );
    let [field, predicate] = &view.heap[..] else { panic!("{view:?}") };
    assert_eq!((field.change, field.into), (Change::Removed, Some(predicate.key)));
}

#[test]
fn equal_receivers_merge_in_a_step_of_their_own() {
    let view = step(
        "field f: Int method m(x: Ref, y: Ref) requires acc(x.f, 1/2) && acc(y.f, 1/2) { if \
         (x == y) { x.f := 0 } }",
        StepKind::Merge,
    );
    let amounts: Vec<_> =
        view.heap.iter().map(|chunk| (chunk.change, chunk.amount.share)).collect();
    assert_eq!(amounts, [(Change::Changed, Some(1.0)), (Change::Removed, Some(0.5))]);
}

#[test]
fn an_impossible_branch_is_pruned_with_its_reason() {
    let run = verify("method m(n: Int) requires n > 5 { if (n < 2) { assert false } }");
    let paths = Presenter(&run).paths();
    let ends: Vec<_> = paths.iter().map(|path| (&*path.label, path.end)).collect();
    assert_eq!(
        ends,
        [("m", PathEnd::Branches), ("n < 2", PathEnd::Pruned), ("!(n < 2)", PathEnd::Verified)]
    );
    assert!(paths[1].reason.as_ref().unwrap().contains("n₀ < 2"));
    assert_eq!(run.outcome().statistics.z3_queries, 0);
}

#[test]
fn the_path_of_a_member_without_a_body_has_an_end() {
    let run = verify("function f(): Int method m()");
    assert_eq!(
        Presenter(&run).paths().iter().map(|path| path.end).collect::<Vec<_>>(),
        [PathEnd::Verified; 2]
    );
}

#[test]
fn path_conditions_show_levels_but_not_the_encoding() {
    let text = "class C { method run() requires rd(mu) {} \
                method m() { var c := new C; share c; fork t := c.run(); lock (c) {} join t } }";
    let mut sources = Sources::single("test.chalice", text);
    let run =
        record(heaplight_chalice::compile(&mut sources, Default::default()).unwrap(), sources);
    let facts = Presenter(&run).step_view(run.trace().steps().len() as u32 - 1).unwrap().facts;
    let shown: Vec<&str> = facts.iter().filter(|it| !it.bookkeeping).map(|it| &*it.text).collect();
    assert!(shown.contains(&"waitlevel₀ < level₀"), "{shown:?}");
    assert!(!shown.iter().any(|it| it.contains(['(', '$']) || it.contains("1000")), "{shown:?}");
}
