//! Wrong code or weak proof: what the search for a failing run tells.

use heaplight_api::{Request, Run};
use heaplight_trace::Verdict;
use serde_json::{Value, json};

use crate::{ask, run};

/// Verifies, and then searches the members that failed, as the page does.
fn diagnose(name: &str, text: &str) -> Run {
    let request = Request::single(name, text);
    let members = run(&request).outcome().members;
    let failed = members.iter().filter(|member| member.verdict == Some(Verdict::Failed));
    run(&Request { diagnose: Some(failed.map(|member| member.span).collect()), ..request })
}

fn told(name: &str, text: &str) -> String {
    let found = ask(&mut diagnose(name, text), json!({ "diagnose": "diagnoses" }));
    format!("{} {}", found[0]["headline"].as_str().unwrap(), found[0]["sentence"].as_str().unwrap())
}

#[test]
fn a_bug_is_told_with_its_smallest_input() {
    let text =
        "method m(s: Seq[Int]) returns (r: Int) requires |s| > 0 && s[0] > 2 {\n r := s[s[0]] }";
    assert_eq!(
        told("a.vpr", text),
        "This is a bug: with `s = [3]`, `s[s[0]]` is out of bounds on line 2: `s` is `[3]` and `s[0]` is `3`."
    );
}

#[test]
fn objects_are_called_by_their_paths() {
    let text = "field f: Int field link: Ref
        method m(x: Ref, y: Ref) requires acc(x.link) && acc(x.link.f) && x.link.f > 0
        { assert x.link != y }";
    assert_eq!(
        told("a.vpr", text),
        "This is a bug: with `x.link = y` and `y.f = 1`, the claim `x.link != y` is false on line 3."
    );
}

#[test]
fn a_missing_invariant_is_no_bug() {
    let text = "method m(n: Int) returns (i: Int) requires n >= 0 ensures i == n
        { i := 0; while (i < n) { i := i + 1 } }";
    assert!(told("a.vpr", text).starts_with("The code may be right. `m` passed 6 runs"));
}

#[test]
fn a_run_has_steps_with_values_and_conjuncts() {
    let text = "field f: Int
        method m(x: Ref) requires acc(x.f) ensures acc(x.f) && x.f > 0 && x.f < 2 { x.f := 2 }";
    let mut run = diagnose("a.vpr", text);
    assert_eq!(run.status().steps, 3);
    let last = ask(&mut run, json!({ "diagnose": { "step": 2 } }));
    let statuses: Vec<&Value> =
        last["conjuncts"].as_array().unwrap().iter().map(|it| &it["status"]).collect();
    assert_eq!(statuses, ["met", "failed"]);
    assert_eq!(last["picture"]["objects"][0]["pieces"][0]["value"], "2");
    assert_eq!(last["failure"], "Here the claim `x.f < 2` is false: `x.f` is `2`.");
}

#[test]
fn a_run_of_chalice_is_a_schedule() {
    let text = "class C { var v: int
        method bump() requires acc(v) { v := 1 }
        method main() { var c := new C; fork c.bump(); c.v := 2 } }";
    assert_eq!(
        told("a.chalice", text),
        "This is a bug: in one schedule of the threads, `c.v` needs a permission that is not owned on line 3."
    );
}
