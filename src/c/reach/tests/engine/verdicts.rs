use heaplight_reach::{Domain, Method, Settings};
use heaplight_trace::Verdict::{self, Failed, Unknown, Verified};

use crate::{SEARCHES, run, search, with_prelude};

/// `auto` finds the verdict, and no search alone finds another.
#[track_caller]
fn check(expected: Verdict, text: &str) {
    assert_eq!(run(text, Settings::default()).verdict(), expected);
    let program = with_prelude(text);
    for searcher in SEARCHES {
        let verdict = search(&program, searcher, 1_000_000).verdict();
        assert!(verdict == expected || verdict == Unknown, "{searcher:?} says {verdict:?}");
    }
}

#[test]
fn integers_wrap_around() {
    check(Failed, "int main() { int x = any; if (x > 0) assert(x + 1 > 0); }");
    check(Verified, "int main() { unsigned x = any; assert(x * 2 != 1); }");
    check(Verified, "int main() { char c = any; if (c == 300) assert(0); }");
    check(Failed, "int main() { int x = any; if ((char)x == 1) assert(x == 1); }");
}

#[test]
fn pointers_may_alias() {
    check(Failed, "int main() { int a = 0, b = 0, *p = any ? &a : &b; *p = 1; assert(a == 0); }");
    check(
        Verified,
        "int main() { int a = 0, b = 0, *p = any ? &a : &b; *p = 1; assert(a + b == 1); }",
    );
    check(
        Failed,
        "int main() { int w = 0; char *p = (char *)&w; p[any & 3] = 1; assert(w < 70000); }",
    );
}

#[test]
fn arrays_are_read_and_written_at_unknown_places() {
    check(
        Verified,
        "int a[40]; int main() { int i = any & 31, j = any & 31; a[i] = 5; assert(i == j || !a[j]); }",
    );
    check(
        Failed,
        "int a[40]; int main() { int i = any & 31, j = any & 31; a[i] = 5; assert(!a[j]); }",
    );
    check(
        Verified,
        "int main() { int a[9], i = any & 7, j = any & 7; assert(i != j || a[i] == a[j]); }",
    );
}

#[test]
fn fresh_memory_is_arbitrary_and_apart() {
    check(Failed, "int main() { int *p = malloc(4); assert(*p != 1234567); }");
    check(
        Verified,
        "int main() { int *p = malloc(4), *q = malloc(4); *p = 1; *q = 2; assert(*p == 1); }",
    );
    check(Verified, "int main() { while (any) assert(malloc(any)); }");
    check(
        Verified,
        "int main() { int *p = calloc(4, 4), q[4]; p[1] = 3; memcpy(q, p, 16); assert(q[1] + q[2] == 3); }",
    );
    check(
        Failed,
        "int main() { for (int i = 0; i < 2; i++) { int a[2]; if (i) assert(a[i] == 1); a[1 - i] = 1; } }",
    );
}

#[test]
fn each_activation_has_its_own_locals() {
    let sum = "int sum(int n) { if (n <= 0) return 0; int own = n; int rest = sum(n - 1); return own + rest; }";
    check(Verified, &format!("{sum} int main() {{ assert(sum(4) == 10); }}"));
    check(Failed, &format!("{sum} int main() {{ assert(sum(any & 7) != 21); }}"));
}

#[test]
fn what_is_only_approximated_proves_no_bug_and_hides_none() {
    check(Unknown, "void fill(int *); int main() { int x = 0; fill(&x); assert(x == 0); }");
    check(Unknown, "int main() { float f = any & 7; assert(f + f < 1e30); }");
    check(
        Verified,
        "void fill(int *); static int a[99]; int main() { int x; a[any & 1] = 0; fill(&x); assert(!a[1]); }",
    );
    check(Failed, "int main() { int q = 5 / any; assert(any); return q; }");
}

#[test]
fn undefined_behaviour_that_is_not_asked_about_is_no_counterexample() {
    for text in [
        "int main() { int *p = 0; assert(*p == 0); }",
        "int a[99]; int main() { int i = any; if (i > 98 && i < 200) assert(a[i] == 0); }",
        "int main() { int d = any; if (d == 0) assert(5 / d == 1); }",
    ] {
        for searcher in SEARCHES {
            let verdict = search(&with_prelude(text), searcher, 1_000_000).verdict();
            assert_ne!(verdict, Failed, "{searcher:?} {text}");
        }
    }
}

#[test]
fn summaries_prove_recursion_of_any_depth_and_no_more() {
    let sum = "int sum(int a, int b) { if (b <= 0) return a; return sum(a + 1, b - 1); }";
    let counting = "int calls; void down(int n) { calls++; if (n > 0) down(n - 1); }";
    for (expected, functions, body) in [
        (Verified, sum, "int a = any, b = any; if (b >= 0) assert(sum(a, b) == a + b);"),
        (Unknown, sum, "int a = any, b = any; assert(sum(a, b) == a + b);"),
        (Unknown, sum, "int b = any; sum(0, 0); if (b >= 0) assert(sum(0, b) != 70000);"),
        (Unknown, counting, "down(any); assert(calls == 0);"),
    ] {
        let program = with_prelude(&format!("{functions} int main() {{ {body} }}"));
        let analysis = search(&program, (Method::Summaries, Domain::Auto), 30_000_000);
        assert_eq!(analysis.verdict(), expected, "{body}");
    }
}

#[test]
fn a_fact_about_a_range_covers_no_element_outside_it() {
    for (end, expected) in [("n", Verified), ("n - 1", Unknown)] {
        let program = with_prelude(&format!(
            "int main() {{ int a[9000], n = any, j = any; if (n < 1 || n > 9000) return 0;
             for (int i = 0; i < {end}; i++) a[i] = 5;
             if (j >= 0 && j < n) assert(a[j] == 5); }}"
        ));
        let analysis = search(&program, (Method::Houdini, Domain::Auto), 40_000_000);
        assert_eq!(analysis.verdict(), expected);
    }
}

#[test]
fn a_leap_stops_where_a_round_takes_another_way() {
    for (reset, expected) in [("n == 900000001", Unknown), ("n == 1000000001", Failed)] {
        let program = with_prelude(&format!(
            "int main() {{ int n = 0; while (any) {{ n++; if ({reset}) n = 0; assert(n < 1000000000); }} }}"
        ));
        let analysis = search(&program, (Method::Acceleration, Domain::Auto), 20_000_000);
        assert_eq!(analysis.verdict(), expected);
    }
}

#[test]
fn a_bug_may_lie_deep_in_a_loop() {
    check(Failed, "int main() { int i = 0; while (i < 200000) i += 2; assert(i != 200000); }");
    check(Failed, "int main() { int n = 0; while (any) { n++; assert(n < 30); } }");
}

#[test]
fn the_library_gives_only_results_that_it_can() {
    let with_input =
        |body| format!("#include <stdio.h>\nint main() {{ int x = 7, y = 8; {body} }}");
    check(Verified, &with_input("int c = getchar(); assert(c >= EOF && c < 256);"));
    check(Failed, &with_input("assert(getchar() != EOF);"));
    check(
        Verified,
        &with_input(r#"int n = scanf("%d %d", &x, &y); assert(n <= 2 && (n == 2 || y == 8));"#),
    );
    check(Failed, &with_input(r#"if (scanf("%d %d", &x, &y) == 1) assert(x == 7);"#));
    check(Failed, &with_input(r#"assert(scanf("%d", &x) != EOF);"#));
    check(Verified, "int main() { quick_exit(0); assert(0); }");
}

#[test]
fn what_the_library_does_out_of_sight_is_not_overlooked() {
    for text in [
        "void fail(void) { assert(0); } void run(void (*)(void)); int main() { run(fail); }",
        "int main(int count, char **words) { if (count > 1) assert(words[1]); }",
    ] {
        check(Unknown, text);
    }
}

#[test]
fn no_bug_is_claimed_from_a_result_that_a_library_function_cannot_give() {
    for (header, claim) in [("unistd", "read(0, &cell, 4) <= 4"), ("time", "clock() <= clock()")] {
        check(
            Unknown,
            &format!("#include <{header}.h>\nint main() {{ int cell; assert({claim}); }}"),
        );
    }
    check(
        Verified,
        "int main() { int n = any; __CPROVER_assume(n > 0); assert(n + sleep(1) > 0); }",
    );
}

#[test]
fn a_definition_of_the_user_replaces_the_built_in_one() {
    let main = "int main() { assert(toupper('a') == 'A'); }";
    check(Verified, &format!("#include <ctype.h>\n{main}"));
    check(Failed, &format!("#include <ctype.h>\n{main} int toupper(int c) {{ return c; }}"));
}

#[test]
fn numbers_that_are_only_compared_do_not_cost_their_bits() {
    let largest = |from| {
        format!(
            "int main() {{ int a[10], m; for (int i = 0; i < 10; i++) a[i] = any;
           m = a[0]; for (int i = {from}; i < 10; i++) if (a[i] > m) m = a[i];
           for (int i = 0; i < 10; i++) assert(m >= a[i]); }}"
        )
    };
    check(Verified, &largest(1));
    check(Failed, &largest(2));
}
