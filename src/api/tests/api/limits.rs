//! Small programs that would grow without bound end soon, and not with a made-up verdict.

use heaplight_api::Request;
use heaplight_source::limits;
use heaplight_trace::{Outcome, Verdict};

use crate::{begin, finish};

fn outcome(text: &str) -> Outcome {
    finish(begin(&Request::single("a.vpr", text), false)).outcome()
}

#[test]
fn repeated_squaring_leaves_open_only_what_depends_on_it() {
    let squares = |count, claim| {
        let body = "x := x * x ".repeat(count);
        outcome(&format!("method m(n: Int) {{ var x: Int := 3 {body} assert {claim} }}"))
    };
    assert_eq!(squares(10, "x < 0").verdict, Verdict::Failed);
    assert_eq!(squares(60, "n * n >= 0").verdict, Verdict::Verified);
    assert!(squares(60, "x % 2 == 1").reason.unwrap().contains("past their limits"));
}

#[test]
fn calls_that_fan_out_are_not_followed_for_ever() {
    let level =
        |n| format!("function f{}(x: Int): Int {{ f{n}(2 * x) + f{n}(2 * x + 1) }}\n", n + 1);
    let functions: String = (0..12).map(level).collect();
    let claim = |claim| {
        outcome(&format!(
            "function f0(x: Int): Int {{ 1 }} {functions} method m() {{ assert {claim} }}"
        ))
    };
    assert_eq!(claim("f5(0) == 32").verdict, Verdict::Verified);
    assert_eq!(claim("f12(0) == 4096").verdict, Verdict::Unknown);
}

#[test]
fn only_the_first_errors_are_listed() {
    let text = format!("method m() {{ {} }}", "y := 1\n".repeat(3 * limits::ERRORS));
    assert_eq!(outcome(&text).diagnostics.len(), limits::ERRORS);
}

#[test]
fn names_that_mean_something_to_z3_change_nothing() {
    let text = "field select: Int domain Real { function and(x: Int): Int }
        method push(ite: Int, pop: Ref, x': Int, $a: Int) requires acc(pop.select) && ite > 1 {
          assert ite * ite > ite && $a * $a >= 0
          assert and(x') * pop.select == 1 }";
    let outcome = outcome(text);
    let places: Vec<_> = outcome.diagnostics.iter().map(|it| &text[it.span.range()][..7]).collect();
    assert_eq!((outcome.verdict, places), (Verdict::Failed, vec!["and(x')"]));
}
