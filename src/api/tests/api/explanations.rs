use heaplight_api::{Move, Request, Run};
use serde_json::{Value, json};

use crate::{ask, run};

const PRELUDE: &str = "field f: Int; field next: Ref; predicate cell(x: Ref) { acc(x.f) } method take(x: Ref) \
     requires acc(x.f)\n";

fn verify(text: &str) -> Run {
    run(&Request::single("a.vpr", &format!("{PRELUDE}{text}")))
}

fn at_failure(run: &mut Run, query: &str) -> Value {
    let step = run.navigate(&Move::Diagnostic(0)).unwrap().id;
    ask(run, json!({ "symex": { query: step } }))
}

fn last_step(run: &Run) -> u32 {
    run.status().steps - 1
}

#[track_caller]
fn check(answer: &Value, expected: &str) {
    assert!(answer.to_string().contains(expected), "{expected:?} is not in {answer}");
}

#[test]
fn a_missing_permission_is_traced_and_mended() {
    for (method, clue, fix) in [
        ("requires acc(x.f) {\ntake(x)\nx.f := 1 }", "given to `take` on line 3", None),
        (
            "requires cell(x) {\nx.f := 1 }",
            "still folded in `cell(x)`",
            Some("`unfold cell(x)` before line 3"),
        ),
        (
            "requires acc(x.f) ensures cell(x) {\nx.f := 1\n}",
            "not been folded",
            Some("`fold cell(x)` after line 3"),
        ),
        (
            "requires acc(x.f) {\nwhile (y != null) { x.f := 1 } }",
            "not in the invariant",
            Some("`invariant acc(x.f)`"),
        ),
        ("requires acc(x.f, 1/2) { x.f := 1 }", "Only 1/2", None),
        ("requires acc(y.f) { x.f := 1 }", "`acc(y.f)` is held", None),
        ("requires acc(x.f) { exhale acc(x.f) && acc(x.f) }", "earlier conjunct", None),
        // Unfolding would only lead to the next error, so it is not offered.
        ("requires cell(x) { x.f := 1; assert false }", "still folded", None),
    ] {
        let mut run = verify(&format!("method m(x: Ref, y: Ref) {method}"));
        check(&at_failure(&mut run, "explanation")["clues"], clue);
        let fixes = at_failure(&mut run, "fixes");
        check(&fixes, fix.unwrap_or("[]"));
    }
}

#[test]
fn a_specification_that_reads_without_permission_has_lost_nothing() {
    for method in ["ensures x.f > 0 {}", "{ while (y != null) invariant x.f == x.f {} }"] {
        let mut run = verify(&format!("method m(x: Ref, y: Ref) requires acc(x.f) {method}"));
        let clues = at_failure(&mut run, "explanation")["clues"].clone();
        check(&clues[0], "A specification may read only");
        assert!(!clues.to_string().contains("taken"), "{clues}");
    }
}

#[test]
fn a_fix_may_not_hide_errors_behind_a_new_one() {
    let mut run = verify(
        "method m(x: Ref, n: Int) requires acc(x.f) && x.f == 0 && n > 0 ensures acc(x.f) && x.f == n
         { var i: Int := 0; while (i < n) invariant 0 <= i { i := i + 1; assert x.f >= 0 } }",
    );
    let step = run.navigate(&Move::Diagnostic(0)).unwrap().id;
    let fixes = ask(&mut run, json!({ "symex": { "fixes": step } }));
    assert!(!fixes.to_string().contains("invariant x.f"), "{fixes}");
}

#[test]
fn an_outline_marks_what_is_not_proved() {
    let mut run = verify("method m(x: Ref) {\n  x.f := 1\n}");
    check(&at_failure(&mut run, "outline")["text"], "x.f := 1  // not proved");
}

#[test]
fn conjuncts_are_listed_with_a_state_that_shows_aliasing() {
    let mut run = verify(
        "method m(x: Ref, y: Ref) requires acc(x.f, 1/2) && acc(y.f, 1/2) && x.f == 3
         { assert x.f > 0 && x != y && x.f < 9 }",
    );
    let explanation = at_failure(&mut run, "explanation");
    let statuses = explanation["needed"].as_array().unwrap().iter().map(|need| &need["status"]);
    assert_eq!(statuses.collect::<Vec<_>>(), ["met", "failed", "waiting"]);
    check(&explanation["unprovenState"], r#"{"name":"y","value":"x"},{"name":"x.f","value":"3"}"#);
}

#[test]
fn a_fact_that_z3_only_fails_to_prove_gets_no_values() {
    let mut run = verify(
        "domain D { function g(i: Int): Int function h(i: Int): Int
           axiom { forall i: Int :: {g(i), h(i)} g(i) > 0 } }
         method m() { assert g(1) > 0 || h(2) != h(2) }",
    );
    assert_eq!(at_failure(&mut run, "explanation")["unprovenState"], Value::Null);
}

#[test]
fn no_value_is_made_up_for_a_recursive_function() {
    let mut run = verify(
        "function sum(n: Int): Int { n <= 0 ? 0 : n + sum(n - 1) }
         method m(n: Int) requires n > 1 { assert sum(n) > n }",
    );
    assert_eq!(at_failure(&mut run, "explanation")["unprovenState"], Value::Null);
}

#[test]
fn a_proof_names_only_the_facts_that_it_needs() {
    let mut run = verify("method m(a: Int, b: Int) requires a > 5 && b > 0 ensures a > 1 {}");
    let query = json!({ "symex": { "support": last_step(&run) } });
    let facts = ask(&mut run, query)[0]["facts"].clone();
    assert_eq!(facts.as_array().unwrap().len(), 1);
    check(&facts[0]["text"], "a₀");
}

#[test]
fn a_state_answers_questions() {
    let mut run = verify("method m(x: Ref) requires acc(x.f) && x.f > 2 { x.f := x.f + 1 }");
    let step = last_step(&run);
    let mut put =
        |text| ask(&mut run, json!({ "symex": { "ask": { "step": step, "assertion": text } } }));
    assert_eq!(put("acc(x.f) && x.f > old(x.f)")["holds"], true);
    check(&put("x.f > 4")["unprovenState"], r#"{"name":"old(x.f)","value":"3"}"#);
    assert_eq!(put("cell(x)")["holds"], false);
    assert_eq!(put("z > 0")["holds"], Value::Null);
}

#[test]
fn the_picture_merges_aliases_and_the_outline_has_formulas() {
    let mut run = verify(
        "method m(x: Ref, y: Ref) requires acc(x.next) && x.next == y && acc(y.f)\n{\n  y.f := 3\n}",
    );
    let step = last_step(&run);
    let objects = ask(&mut run, json!({ "symex": { "picture": step } }))["objects"].clone();
    assert_eq!(objects.as_array().unwrap().len(), 2);
    assert_eq!(objects[0]["pieces"][0]["target"], objects[1]["key"]);
    assert_eq!(objects[1]["variables"], json!(["y"]));
    let outline = ask(&mut run, json!({ "symex": { "outline": step } }));
    check(&outline["text"], "∗ y.f ↦ 3");
}

#[test]
fn a_call_splits_the_heap_into_footprint_and_frame() {
    let mut run = verify(
        "method look(x: Ref) requires acc(x.f, 1/4) ensures acc(x.f, 1/4)
         method m(x: Ref) requires acc(x.f) { x.f := 3; look(x) }",
    );
    let picture = json!({ "symex": { "picture": last_step(&run) - 1 } });
    assert_eq!(ask(&mut run, picture)["split"], json!(["[1/4] x.f ↦ 3", "[3/4] x.f ↦ 3"]));
}
