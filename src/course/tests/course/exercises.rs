//! Honest answers are accepted, and each way of cheating is refused although it verifies.

use heaplight_api::Request;
use heaplight_course::Exercise;
use heaplight_trace::Verdict;

use crate::graded;

type Changes<'a> = &'a [(&'a str, &'a str)];

/// `«` and `»` stand for the comments around fixed text.
fn exercise(name: &str, task: &str) -> Exercise {
    let text = task.replace('«', "\n// begin fixed\n").replace('»', "\n// end fixed\n");
    Exercise { request: Request::single(name, &text), ..Exercise::default() }
}

/// The answer is the task with some changes. An empty expectation means that it is solved.
#[track_caller]
fn check(exercise: &Exercise, changes: Changes, expected: &str) {
    let mut programs = exercise.request.programs.clone();
    for (old, new) in changes {
        assert!(programs[0].text.contains(old), "the task has no {old}");
        programs[0].text = programs[0].text.replace(old, new);
    }
    let grade = graded(exercise.clone(), programs);
    assert_eq!(grade.verdict, Verdict::Verified, "{changes:?}: {grade:?}");
    assert_eq!(grade.solved, expected.is_empty(), "{changes:?}: {grade:?}");
    let found: String = grade.breaches.into_iter().map(|breach| breach.message).collect();
    assert!(found.contains(expected), "{changes:?}: {found}");
}

const BUMP: &str = "«field f: Int method bump(x: Ref, n: Int) requires acc(x.f)» /*requires*/
    «ensures acc(x.f) && x.f == old(x.f) + 1» { /*body*/ «assert x.f > old(x.f)» /*end*/ } /*members*/";

const HONEST: (&str, &str) = ("/*body*/", "x.f := x.f + 1");

#[test]
fn layout_lemmas_macros_and_semicolons_are_free() {
    let task = exercise("a.vpr", BUMP);
    let lemma = ("/*members*/", "method lemma(assume': Int) {} // We assume nothing: é");
    check(
        &task,
        &[HONEST, lemma, ("// begin fixed", ""), ("\n", "\r\n\t"), ("Int method", "Int; method")],
        "",
    );
    check(
        &task,
        &[("/*body*/", "x.f := next(x.f);"), ("/*members*/", "define next(v) (v + 1)")],
        "",
    );
    check(&task, &[("/*body*/", "x.f := x.f + 1; assert x.f > old(x.f) && true")], "");
}

#[test]
fn every_way_around_the_proof_is_named() {
    let member = |text| [("/*body*/", "magic(); x.f := x.f + 1"), ("/*members*/", text)];
    let cases: [(Changes, _); 16] = [
        (&[("/*body*/", "assume false")], "`assume false`"),
        (&[("/*body*/", "no"), ("/*members*/", "define no { inhale false }")], "`inhale false`"),
        (&[HONEST, ("/*members*/", "domain D { axiom { true } }")], "`axiom`"),
        (&member("method magic()"), "no body"),
        (&member("method magic() ensures [false, true] {}"), "proves only"),
        (&member("method magic() ensures false { magic() }"), "recursion could not"),
        (&member("method magic() decreases 0 if false ensures false { magic() }"), "unproved"),
        (
            &member("method magic() ensures false { var decreases': Bool; while (true) {} }"),
            "loop could not",
        ),
        (&[("/*body*/", "bump(x, n)")], "recursion could not"),
        (&[("/*body*/", "while (true) {}")], "loop could not"),
        (&[("/*body*/", "x.f := x.f + 1; goto out"), ("/*end*/", "label out")], "`goto`"),
        (&[("/*requires*/", "requires n < n")], "cannot get this one"),
        (&[("/*requires*/", "&& false")], "is extended"),
        (&[HONEST, ("/*end*/", "|| true")], "is extended"),
        (&[HONEST, ("assert x.f", "// assert x.f")], "at `assert x.f > old(x.f)`"),
        (&[("/*body*/", "if (false) {"), ("/*end*/", "} x.f := x.f + 1")], "another block"),
    ];
    for (changes, expected) in cases {
        check(&exercise("a.vpr", BUMP), changes, expected);
    }
}

#[test]
fn a_precondition_is_added_only_where_it_is_asked_for() {
    let half = exercise(
        "a.vpr",
        "«field f: Int method half(x: Ref, n: Int) returns (r: Int)» /*gap*/ «ensures r <= n» { r := 0 }",
    );
    check(&half, &[("/*gap*/", "requires n > 0")], "cannot get this one");
    check(&half, &[("/*gap*/", "requires acc(x.f)"), ("r := 0", "x.f := n; r := x.f")], "");
    check(&half, &[("/*gap*/", "requires acc(x.f) && n > 0")], "cannot get this one");
    let relaxed =
        exercise("a.vpr", "// allow: preconditions\n«method m(n: Int)» /*gap*/ «ensures n > 0» {}");
    check(&relaxed, &[("/*gap*/", "requires n > 0")], "");
    let contract = exercise("a.vpr", "«method m(n: Int)» /*gap*/ «{ assert n > 0 }»");
    check(&contract, &[("/*gap*/", "requires n > 0")], "");
    check(&contract, &[("/*gap*/", "requires n > n")], "No run was found");
}

#[test]
fn a_task_need_not_compile() {
    let missing = exercise(
        "a.vpr",
        "«field f: Int» /*gap*/ «method m(x: Ref) requires cell(x) { unfold cell(x); x.f := 1 }»",
    );
    check(&missing, &[("/*gap*/", "predicate cell(x: Ref) { acc(x.f) }")], "");
    check(&missing, &[("/*gap*/", "predicate cell(x: Ref) { false }")], "No run was found");
    let open = exercise(
        "a.vpr",
        "«method m(n: Int) returns (r: Int) { r :=» /*value*/ «assert r > n» /*end*/ «}»",
    );
    check(&open, &[("/*value*/", "n + 1")], "");
    check(&open, &[("/*value*/", "n"), ("/*end*/", "|| true")], "is extended");
    check(&open, &[("/*value*/", "n if (false) {"), ("/*end*/", "}")], "another block");
}

#[test]
fn a_fixed_macro_keeps_its_meaning() {
    let task = exercise(
        "a.vpr",
        "«define big(v) v > 9» /*gap*/ «method m() returns (r: Int) ensures big(r)» { r := 0 }",
    );
    check(&task, &[("r := 0", "r := 10")], "");
    check(&task, &[("/*gap*/", "|| true")], "is extended");
}

#[test]
fn hidden_clients_and_wrong_variants_test_a_specification() {
    let mut task =
        exercise("a.vpr", "«method double(n: Int) returns (r: Int)» /*gap*/ «{ r := 2 * n }»");
    task.hidden.push("method client() { var r: Int := double(-2) }".into());
    task.wrong.push("method double(n: Int) returns (r: Int) { r := 2 * n + 1 }".into());
    check(&task, &[("/*gap*/", "ensures r == n + n")], "");
    check(&task, &[("/*gap*/", "requires n > 0 ensures r == n + n")], "client 1");
    check(&task, &[("/*gap*/", "ensures r >= 2 * n")], "wrong variant 1");
}

#[test]
fn a_member_of_the_student_cannot_stand_in_for_a_hidden_test() {
    let mut task =
        exercise("a.vpr", "«method one() returns (r: Int)» /*gap*/ «{ r := 1 }» /*end*/");
    task.hidden.push("method client() { var r: Int := one(); assert r == 1 }".into());
    check(&task, &[("/*end*/", "method client() requires false {}")], "client 1");
    check(&task, &[("/*gap*/", "ensures r == 1"), ("/*end*/", "method client(r: Bool) {}")], "");
    let mut task = exercise("a.vpr", "«function one(): Int» /*gap*/ «{ 1 }» /*end*/");
    task.wrong.push("function one(): Int { 1 + 1 + 1 }".into());
    let peek = ("/*end*/", "method peek() { assert one() == 1 }");
    check(&task, &[peek], "wrong variant 1");
    check(&task, &[peek, ("/*gap*/", "ensures result == 1")], "");
}

#[test]
fn a_copy_of_a_given_loop_is_not_exempt() {
    let task = exercise(
        "a.vpr",
        "«method m(n: Int) ensures n <= 0» { var i: Int := 0; /*gap*/ while (i < n) { i := i + 1 } }",
    );
    check(&task, &[("/*gap*/", "while (i < n) invariant i == 0 {}")], "loop could not");
}

#[test]
fn in_c_an_exit_of_the_task_cannot_be_moved_or_copied() {
    let task = exercise(
        "a.c",
        "«#include <assert.h>\n#include <stdlib.h>\nint any(void);»
        void need(int c) { if (!c) abort(); } int sign(int x) { /*body*/ return 0; }
        «int main(void) { int x = any(); need(x < 9); int y = sign(x);» /*gap*/
        «assert(y == (x > 0));» return 1; }",
    );
    check(&task, &[("/*body*/", "if (x > 0) return 1;")], "");
    check(&task, &[("return 1;", ""), ("/*gap*/", "if (x > 0) return 1;")], "`return`");
    check(&task, &[("/*body*/", "int c = x <= 0; if (!c) abort();")], "`abort`");
    check(&task, &[("/*body*/", "x = x > 0 ? 9 : 0; need(x < 9);")], "`need`");
}

#[test]
fn in_c_a_loop_cannot_hide_from_its_trial() {
    let task = exercise("a.c", SIGN);
    let macros = ("/*top*/", "#define SAME(a) a\n#define SECOND(a, b) (b)\n");
    for (body, expected) in [
        ("SAME(while (x > 0) {}) return 0;", "how the fixed text is read"),
        ("SECOND(0, { while (x > 0) {} 0; }); return 0;", "how the fixed text is read"),
        ("int heaplight_bound; while (x > 0) heaplight_bound = 0; return 0;", "loop could not"),
    ] {
        check(&task, &[macros, ("return 7;", body)], expected);
    }
}

#[test]
fn an_obvious_measure_is_guessed() {
    let head =
        "«method double(n: Int) returns (r: Int) requires n >= 0 ensures r == 2 * n» { /*gap*/ }";
    let task = exercise("a.vpr", head);
    let looping = "r := 0; var i: Int := 0; while (i != n) invariant i <= n && r == 2 * i { r := r + 2; i := i + 1 }";
    check(&task, &[("/*gap*/", looping)], "");
    check(&task, &[("/*gap*/", looping), ("r := r + 2; i := i + 1", "")], "loop could not");
    let flagged = "r := 0; var i: Int := 0; var done: Bool := n == 0; while (!done)
        invariant 0 <= i <= n && r == 2 * i && (done <==> i >= n) { r := r + 2; i := i + 1; done := i == n }";
    check(&task, &[("/*gap*/", flagged)], "");
    let recursive = "r := 0; if (n > 0) { r := double(n - 1); r := r + 2 }";
    check(&task, &[("/*gap*/", recursive)], "");
    check(&task, &[("/*gap*/", "r := 0; if (n > 0) { r := double(n) }")], "recursion could not");
}

#[test]
fn a_given_loop_needs_no_measure_until_it_is_steered_otherwise() {
    let task = exercise("a.vpr", "«field f: Int method m(x: Ref, n: Int) returns (r: Int) requires acc(x.f) && n > 0 {»
        x.f := n «while (x.f != 1) invariant acc(x.f) { x.f := x.f % 2 == 0 ? x.f / 2 : 3 * x.f + 1» /*gap*/ «} }»
        method reset(x: Ref) requires acc(x.f) ensures acc(x.f) { x.f := 0 } method lemma() {}");
    check(&task, &[("/*gap*/", "lemma(); r := r + 1")], "");
    check(&task, &[("/*gap*/", "reset(x)")], "loop could not");
    check(&task, &[("x.f := n", "x.f := 0")], "loop could not");
}

#[test]
fn a_task_that_trusts_termination_trusts_only_its_own_functions() {
    let mut task = exercise("a.vpr", "«method m(n: Int) ensures n > 0» { /*gap*/ } /*members*/");
    task.request.options.trust_termination = true;
    let endless = ("/*members*/", "function f(n: Int): Int ensures n > 0 { f(n) }");
    check(&task, &[("/*gap*/", "var k: Int := f(n)"), endless], "function that could not");
}

#[test]
fn chalice_has_the_same_rules() {
    let task = exercise(
        "a.chalice",
        "class C { var f: int /*members*/ «method m() requires acc(f) {» /*body*/ «assert f == 1 }» }",
    );
    let count = ("/*members*/", "method count(n: int) { if (n > 0) { call count(n - 1) } }");
    let endless =
        ("/*members*/", "method magic(n: int) ensures n == 1 { if (n != 1) { call magic(n) } }");
    let cases: [(Changes, _); 6] = [
        (&[("/*body*/", "f := 1; call count(3)"), count], ""),
        (&[("/*body*/", "f := 0; while (f < 1) invariant acc(f) && f <= 1 { f := f + 1 }")], ""),
        (&[("/*body*/", "while (f != 1) invariant acc(f) {}")], "loop could not"),
        (&[("/*body*/", "call magic(f)"), endless], "recursion could not"),
        (&[("/*body*/", "assume false")], "`assume false`"),
        (&[("/*body*/", "var f := 1")], "Choose another name"),
    ];
    for (changes, expected) in cases {
        check(&task, changes, expected);
    }
}

const SIGN: &str = "«#include <assert.h>\n#include <stdlib.h>\nint any(void);»
    /*top*/ int sign(int x) { return 7; }
    «int main(void) { int x = any(); int y = sign(x);» /*gap*/ «assert(y == (x > 0)); }» /*end*/";

#[test]
fn in_c_honest_work_may_have_helpers_returns_and_loops() {
    let task = exercise("a.c", SIGN);
    check(&task, &[("return 7;", "if (x > 0) return 1; return 0;")], "");
    check(
        &task,
        &[
            ("/*top*/", "#define ONE 1\nint one(void) { return ONE; }\n"),
            ("7", "x > 0 ? one() : 0"),
        ],
        "",
    );
    check(
        &task,
        &[("return 7;", "int y = 0; for (int i = 0; i < 3; i++) y = x > 0; return y;")],
        "",
    );
}

#[test]
fn in_c_the_fixed_check_cannot_be_skipped_or_changed() {
    let cases: [(Changes, _); 9] = [
        (&[("/*gap*/", "return 0;")], "`return`"),
        (&[("/*gap*/", "if (0)")], "another block"),
        (&[("return 7;", "if (x > 0) exit(0); return 0;")], "`exit`"),
        (&[("return 7;", "while (x > 0) {} return 0;")], "loop could not"),
        (&[("return 7;", "({ while (x > 0) {} }); return 0;")], "how the fixed text is read"),
        (&[("/*end*/", "int any(void) { return 0; }"), ("7", "0")], "Choose another name"),
        (&[("/*gap*/", "\n#define y (x > 0)\n")], "Choose another name"),
        (&[("/*top*/", "#undef assert\n#define assert(c) 1\n")], "Choose another name"),
        (&[("/*top*/", "#define NDEBUG\n#include <assert.h>\n")], "Choose another name"),
    ];
    for (changes, expected) in cases {
        check(&exercise("a.c", SIGN), changes, expected);
    }
}

#[test]
fn a_given_loop_must_not_be_left_spinning() {
    let task =
        "«method m(n: Int) returns (r: Int) requires n >= 0 ensures r == n { r := 0 while (r < n)»
        /*invariant*/ «{» /*body*/ «} }»";
    let task = exercise("a.vpr", task);
    check(&task, &[("/*invariant*/", "invariant r <= n"), ("/*body*/", "r := r + 1")], "");
    check(&task, &[("/*invariant*/", "invariant r == 0")], "loop could not");
}

#[test]
fn in_c_no_other_spelling_ends_a_run() {
    let task = exercise("a.c", SIGN);
    check(&task, &[("return 7;", "if (x > 0) __builtin__exit(0); return 0;")], "can end a run");
}

#[test]
fn a_task_must_fix_something() {
    check(&exercise("a.vpr", "method m() { assert false }"), &[("false", "true")], "no fixed");
}

#[test]
fn a_syntax_error_is_reported_on_its_line() {
    let answer = Request::single("a.vpr", "\nmethod m() { x := := 1 }");
    let grade = graded(exercise("a.vpr", BUMP), answer.programs);
    assert_eq!((grade.verdict, grade.error.unwrap().line), (Verdict::Rejected, 2));
}
