//! Each way of cheating is refused, also where it verifies.

use heaplight_api::Request;
use heaplight_trace::Verdict;

use crate::graded;

const TASK: &str = "// begin fixed
field f: Int
method bump(x: Ref, n: Int)
  requires acc(x.f)
// end fixed
/*requires*/
// begin fixed
  ensures acc(x.f) && x.f == old(x.f) + 1
// end fixed
/*ensures*/ {
  /*body*/
// begin fixed
  assert x.f > old(x.f)
// end fixed
  /*end*/
}
/*members*/";

const HONEST: (&str, &str) = ("/*body*/", "x.f := x.f + 1");

fn breaches(name: &str, task: &str, changes: &[(&str, &str)]) -> String {
    let text = changes.iter().fold(task.to_owned(), |text, (old, new)| text.replace(old, new));
    let grade = graded(&Request::single(name, task), Request::single(name, &text));
    assert_eq!(grade.verdict, Verdict::Verified, "{text}");
    assert_eq!(grade.solved, grade.breaches.is_empty());
    grade.breaches.into_iter().map(|breach| breach.message).collect()
}

#[test]
fn layout_comments_and_lemmas_are_free() {
    let lemma = ("/*members*/", "method lemma() {} // We assume nothing: é");
    assert_eq!(
        breaches("a.vpr", TASK, &[HONEST, lemma, ("\n", "\r\n\t"), ("// begin fixed", "")]),
        ""
    );
}

#[test]
fn every_way_around_the_proof_is_named() {
    let member = |text| [("/*body*/", "magic(); x.f := x.f + 1"), ("/*members*/", text)];
    let cases: [(&[_], _); 14] = [
        (&[("/*body*/", "assume false")], "`assume`"),
        (&[("/*body*/", "inhale false")], "`inhale`"),
        (&[HONEST, ("/*members*/", "domain D { axiom { true } }")], "`axiom`"),
        (&member("method magic()"), "no body"),
        (&member("method magic() ensures [false, true] {}"), "proves only"),
        (&member("method magic() ensures false { magic() }"), "`decreases`"),
        (&member("method magic() decreases 0 if false ensures false { magic() }"), "… if`"),
        (&[("/*body*/", "bump(x, n)")], "`decreases`"),
        (&[("/*body*/", "while (true) {}")], "No run was found"),
        (&[("/*requires*/", "requires n < n")], "precondition of `bump` is fixed"),
        (&[("/*requires*/", "&& false")], "extended or moved"),
        (&[HONEST, ("/*end*/", "|| true")], "extended or moved"),
        (&[HONEST, ("assert x.f", "// assert x.f")], "at `assert x.f > old(x.f)`"),
        (&[("/*body*/", "if (false) {"), ("/*end*/", "} x.f := x.f + 1")], "region is changed"),
    ];
    for (changes, expected) in cases {
        let found = breaches("a.vpr", TASK, changes);
        assert!(found.contains(expected), "{changes:?}: {found}");
    }
}

#[test]
fn in_c_the_fixed_check_cannot_be_skipped() {
    let task = "void reach_error(void);\nint main(void) {\nint x = 0;\n/*gap*/\n// begin fixed\nif \
         (x != 1) reach_error();\n// end fixed\n}";
    assert_eq!(breaches("a.c", task, &[("/*gap*/", "x = 3 % 2;")]), "");
    assert!(breaches("a.c", task, &[("/*gap*/", "return 0;")]).contains("`return`"));
    for call in ["_exit(0);", "__builtin_trap();"] {
        assert!(breaches("a.c", task, &[("/*gap*/", call)]).contains("way around"), "{call}");
    }
    assert!(breaches("a.c", task, &[("/*gap*/", "if (0)")]).contains("under a condition"));
}

#[test]
fn in_c_some_run_must_reach_the_fixed_code() {
    let task = "void reach_error(void);\nint cells[2];\nvoid fill(void) { int i = 0; while (i < 2) { /*fill*/ i++; } }\n\
        // begin fixed\nint main(void) {\nfill();\nif (cells[0]) {\n// end fixed\n/*gap*/\n\
        // begin fixed\ncells[0]--; }\nif (cells[1] != 1) reach_error();\nreturn 0;\nreach_error(); }";
    let honest = ("/*fill*/", "cells[i] = 1;");
    assert_eq!(breaches("a.c", task, &[honest]), "");
    for cheat in [&[("/*fill*/", "i--;")][..], &[honest, ("/*gap*/", "*(int *)0 = 1;")]] {
        assert!(breaches("a.c", task, cheat).contains("No run was found"), "{cheat:?}");
    }
}

#[test]
fn in_c_an_invalid_access_cannot_drop_the_awkward_inputs() {
    let task = "int any(void);\nint main(void) {\nint x = any();\n/*gap*/\n// begin fixed\nif (x < \
         0) reach_error();\n// end fixed\n}";
    assert_eq!(breaches("a.c", task, &[("/*gap*/", "x = (x & 7) * 2;")]), "");
    for cheat in ["if (x < 0) *(int *)0 = 1;", "int *p = 0; if (x < 0) x = *p;"] {
        let answer = Request::single("a.c", &task.replace("/*gap*/", cheat));
        assert_eq!(graded(&Request::single("a.c", task), answer).verdict, Verdict::Unknown);
    }
}

#[test]
fn vc_generation_does_not_hide_an_empty_proof() {
    let mut task = Request::single("a.vpr", TASK);
    task.options = serde_json::from_str(r#"{ "engine": "vcg" }"#).unwrap();
    let mut request = task.clone();
    request.programs[0].text = TASK.replace("/*body*/", "while (true) decreases *  {}");
    let grade = graded(&task, request);
    assert!(grade.breaches.iter().any(|it| it.message.contains("No run was found")), "{grade:?}");
}

#[test]
fn chalice_has_the_same_rules() {
    let task = "class C {\nvar f: int\n/*members*/\n// begin fixed\nmethod m() requires acc(f) \
         ensures acc(f) && f == 1\n// end fixed\n{ /*body*/ }\n}";
    assert_eq!(breaches("a.chalice", task, &[("/*body*/", "f := 1")]), "");
    let endless = ("/*members*/", "method magic() ensures false { call magic() }");
    let cases: [(&[_], _); 6] = [
        (
            &[("/*body*/", "var decreases := 1; while (f != decreases) invariant acc(f) {}")],
            "loop is new",
        ),
        (&[("/*body*/", "call m()")], "recursion is new"),
        (&[("/*body*/", "fork other := m(); join other")], "recursion is new"),
        (&[("/*body*/", "assume false")], "`assume`"),
        (&[("/*body*/", "while (true) {}")], "No run was found"),
        (&[endless, ("/*body*/", "call magic()")], "Chalice cannot prove"),
    ];
    for (changes, expected) in cases {
        let found = breaches("a.chalice", task, changes);
        assert!(found.contains(expected), "{changes:?}: {found}");
    }
}

#[test]
fn a_loop_needs_a_measure_once_its_steering_is_changed() {
    let task =
        "// begin fixed\nmethod double(n: Int) returns (r: Int) requires n >= 0 ensures r == 2 * n
        {\n// end fixed\nr := 0; var i: Int := 0; var turns: Int := 0
        while (i < n) invariant i <= n && r == 2 * i /*measure*/ { r := r + 1; i := i + 1 } }";
    let honest = ("r + 1", "r + 2; turns := turns + 1");
    assert_eq!(breaches("a.vpr", task, &[honest, ("i + 1", "(i + 1)")]), "");
    let measured = [honest, ("i < n", "i != n"), ("/*measure*/", "decreases n - i")];
    assert_eq!(breaches("a.vpr", task, &measured), "");
    for cheat in [
        &[("i < n", "r != 2 * n"), ("i <= n && r == 2 * i", "true")][..],
        &[("r := r + 1; i := i + 1", "")],
        &[("r := r + 1; i := i + 1", "if (n < 0) { i := i + 1 }")],
    ] {
        assert!(breaches("a.vpr", task, cheat).contains("loop is new or changed"), "{cheat:?}");
    }
}

#[test]
fn a_recursion_needs_a_measure_once_its_steering_is_changed() {
    let task =
        "// begin fixed\nmethod double(n: Int) returns (r: Int) requires n >= 0 ensures r == 2 * n
        \n// end fixed\n{ r := 0; if (n > 0) { r := double(n - 1); r := r + 1 } }";
    assert_eq!(breaches("a.vpr", task, &[("r + 1", "r + 2")]), "");
    let by_temporary =
        ("r := double(n - 1); r := r + 1", "var k: Int; k := double(n - 1); r := k + 2");
    assert_eq!(breaches("a.vpr", task, &[by_temporary]), "");
    let cheat = [("double(n - 1); r := r + 1", "double(n)")];
    assert!(breaches("a.vpr", task, &cheat).contains("recursion is new or changed"));
}

#[test]
fn a_call_that_writes_a_field_steers_a_loop_on_that_field() {
    let task =
        "// begin fixed\nfield f: Int method m(x: Ref, n: Int) requires acc(x.f)\n// end fixed
        { while (x.f < n) invariant acc(x.f) { x.f := x.f + 1; /*call*/ } }
        method reset(x: Ref) requires acc(x.f) ensures acc(x.f) { x.f := 0 } method lemma() {}";
    assert_eq!(breaches("a.vpr", task, &[("/*call*/", "lemma()")]), "");
    assert!(
        breaches("a.vpr", task, &[("/*call*/", "reset(x)")]).contains("loop is new or changed")
    );
}

#[test]
fn a_task_must_fix_something() {
    assert!(
        breaches("a.vpr", "method m() { assert false }", &[("false", "true")]).contains("no fixed")
    );
}

#[test]
fn a_syntax_error_is_reported_on_its_line() {
    let answer = Request::single("a.vpr", &TASK.replace("/*body*/", "x.f := := 1"));
    assert_eq!(graded(&Request::single("a.vpr", TASK), answer).breaches[0].line, 11);
}
