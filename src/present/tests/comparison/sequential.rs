use heaplight_source::Refusal;
use heaplight_trace::Verdict::{Failed, Unknown, Verified};

use crate::{Compared, check, label, message, outputs, partial, typed};

#[test]
fn each_rule_proves_its_kind_of_change() {
    for (rule, text) in [
        ("unchanged", "int f(int «a|b») { return «a|b» * 3; }"),
        (
            "in step",
            "int f(int n) { int «s|t» = 1; while (n > 0) { «s *= n; n--;|t = n-- * t;» } return «s|t»; }",
        ),
        (
            "in step",
            "int f(int n) { «if (n < 1) return 1; return n * f(n - 1);|return n > 0 ? f(n - 1) * n : 1;» }",
        ),
        (
            "product",
            "int f(int n) { int s = 0; «for (int i = 0; i < n; i++)|while (n-- > 0)» s += 7; return s; }",
        ),
        (
            "product",
            "int f(int n) { int s = 0; «for (int i = 0; i < n; i++) s += 2;|if (n > 0) s = 2 * n;» return s; }",
        ),
        (
            "product",
            "int f(int n) { if (n <= 0) return 0; «return 3 + f(n - 1);|return n == 1 ? 3 : 6 + f(n - 2);» }",
        ),
    ] {
        let comparison = check(text, Verified);
        assert_eq!(label(&comparison, "f"), rule, "{text}");
    }
    check(
        "int f(int on, int a, int b) { int s = 0; «if (on) while (a-- > 0) s++;|while (a-- \
         > 0) if (on) s++;» while (b-- > 0) s += 2; return s; }",
        Verified,
    );
    check(
        "int f(int n, int c) { int s = 0; «for (int i = 0; i < n; i++) s += 3 * i + c;|for \
         (int k = n; k > 0; k--) { s += c; c += 3; }» return s; }",
        Verified,
    );
    let bits = "int f(unsigned char x) { int n = 0; «for (; x; x >>= 1) n += x & 1;|for (; x; x &= \
         x - 1) n++;» return n; }";
    assert_eq!(label(&check(bits, Verified), "whole program"), "unrolled");
}

#[test]
fn recursion_with_an_accumulator_is_related_to_plain_recursion() {
    check(
        "int sum(int n«|, int s») { if (n <= 0) return «0|s»; return «n + sum(n - 1)|sum(n - 1, s + n)»; }
         int f(int n) { return sum(n«|, 0»); }",
        Verified,
    );
}

#[test]
fn a_callee_may_differ_where_it_is_never_called() {
    let comparison = check(
        "int g(int x) { return «x > 0|x >= 0»; } int f(int x) { return x ? g(x) : 5; }",
        Verified,
    );
    assert_eq!(
        (label(&comparison, "g"), label(&comparison, "f")),
        ("premise fails".into(), "in step".into())
    );
}

#[test]
fn functions_that_swap_caller_and_callee_keep_their_locals_apart() {
    check(
        "int f(int *p, int n); int g(int *p, int n);
         int f(int *p, int n) { int a[2] = {1, 1}; «if (n) g(a, 0);|» *p += 1; return a[n & 1]; }
         int g(int *p, int n) { int a[2] = {1, 1}; «|if (n) f(a, 0);» *p += 1; return a[n & 1]; }
         int top(int n) { int b[2] = {0, 0}; return f(b, n) + 2 * g(b, n); }",
        Failed,
    );
}

#[test]
fn every_kind_of_output_is_compared() {
    for text in [
        "int f(int x) { return x «|+ (x == 123456)»; }",
        "int g; void f(int x) { g = «x|-x»; }",
        "int g = «1|2»; void f(void) {}",
        "static int g = «1|2»; int f(void) { return g; }",
        "int g[4]; void f(int x) { g[«1|2»] = x; }",
        "static const int t[] = {1, «2|3»}; int f(int x) { return t[x & 1]; }",
        "void f(int *p) { p[«0|1»] = 9; }",
        "void f(int x) { printf(\"%d\\n\", «x|x + 1»); }",
        "int main() { int x; scanf(\"%d\", &x); puts(x > «2|3» ? \"big\" : \"small\"); }",
        "void g(int x) { if (x == 3) exit(«1|2»); } int f(int x) { g(x); return 0; }",
        "int f(int x) { «|assert(x != 5);» return x; }",
        "void set(int *p) { «*p = 1;|» } int f(int x) { set(&x); return x; }",
        "int f(void) { return «__VERIFIER_nondet_int() & 1|0»; }",
        "int f(int x) { return \"«ab|ac»\"[x & 1]; }",
    ] {
        check(text, Failed);
    }
}

#[test]
fn what_is_no_output_may_differ() {
    for text in [
        "static int calls; int f(int x) { «calls++;|» return x; }",
        "int f(int x) { «|while (x == 1);» return x; }",
        "void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; } int f(int x, int y) { \
         «swap(&x, &y); return x - y;|return y - x;» }",
        "int f(int x) { «int a[2] = {x, 1}; return a[x & 1];|return x & 1 ? 1 : x;» }",
        "void f(int *p, int n) { for (int i = 0; i < n; i++) p[i] = «2 * p[i]|p[i] + p[i]»; }",
        "double f(double x, int n) { «return x * (n + n);|n *= 2; return x * n;» }",
        "int ask(int); int f(int x) { return «ask(x + x) + 1|1 + ask(2 * x)»; }",
    ] {
        check(text, Verified);
    }
}

#[test]
fn what_cannot_be_settled_is_not_proved() {
    for text in [
        "int ask(int); int f(int x) { return «2 * ask(x)|ask(x) + ask(x)»; }",
        "void tell(int); void f(int x) { «tell(x);|» }",
        "int pick(void) { return __VERIFIER_nondet_int(); } int f(void) { return «2 * \
         pick()|pick() + pick()»; }",
        "float f(float x) { return «x + 1 + 2|x + 3»; }",
        "int f(int x) { return longjmp(«0|1», x); }",
        "int «a|b»; void f(int x) { «a|b» = x; }",
    ] {
        check(text, Unknown);
    }
}

#[test]
fn a_pair_is_not_proved_from_a_failed_partner() {
    let comparison = check(
        "int odd(int); int even(int n) { return n <= 0 ? 1 : odd(n - 1); }
         int odd(int n) { return n <= 0 ? «0|2» : even(n - 1); } int f(int n) { return even(n); }",
        Failed,
    );
    assert_eq!(label(&comparison, "even"), "not proved");
}

#[test]
fn typed_inputs_are_run_or_explained() {
    let mut comparison = check("int f(char c, int *p) { return «c|c + p[1]»; }", Failed);
    assert_eq!(outputs(&mut comparison, &["-3", "5, 6"]), [["-3 5 6"], ["3 5 6"]]);
    for (input, words) in [("300", "does not fit"), ("x", "not a whole number"), ("", "one number")]
    {
        assert!(typed(&mut comparison, &[input]).notes[0].contains(words));
    }
}

#[test]
fn the_entry_must_be_clear_and_keep_its_prototype() {
    let start = |old, new| Compared::start(old, new, partial());
    let two = "int f(void) { return 1; } int g(void) { return 2; }";
    assert!(
        matches!(start(two, two), Err(Refusal::Invalid(errors)) if errors[0].id == "entry.missing")
    );
    assert!(message(&check("void f(«int|char» x) {}", Unknown)).contains("their parameters"));
    assert!(
        matches!(start("int f() { return x; }", "int f( {"), Err(Refusal::Invalid(errors)) if errors.len() == 2)
    );
}

#[test]
fn how_the_input_is_read_matters() {
    for formats in [r#""%c"|" %c""#, r#""%d"|"x=%d""#] {
        let text = format!("int f() {{ int a = 0; scanf(«{formats}», &a); return a; }}");
        check(&text, Failed);
    }
    check(r#"int f() { int a = 0; scanf(«"%d"|"%x"», &a); return a; }"#, Unknown);
    let in_parts = r#"scanf("%d %u", &a, &b)|scanf("%d", &a); scanf("%u", &b)"#;
    check(&format!("int f() {{ int a, b; «{in_parts}»; return a - b; }}"), Verified);
    let counted = r#"int f() { int a, b; return scanf("%d %d", &a, &b) == 2 ? «a|b» : 0; }"#;
    check(counted, Failed);
    check(r#"int f() { int a = «0|1»; return scanf("%d", &a) ? 0 : a; }"#, Unknown);
}

#[test]
fn a_function_that_is_handed_out_may_be_called() {
    let text = "int run(int (*)()); int one() { return «1|2»; } int main() { return run(one); }";
    check(text, Unknown);
}

#[test]
fn leaving_main_by_exit_is_the_same_as_returning() {
    let main =
        |end| format!("void quit(int n) {{ exit(n); }} int main(int n) {{ if (n > 9) {end}; }}");
    check(&main("«exit(n)|return n»"), Verified);
    check(&main("«quit(n)|return n»"), Verified);
    check(&main("«exit(n)|return 0»"), Failed);
    check("void main() { «exit(0)|»; }", Verified);
    check("void main() { exit(«1|2»); }", Failed);
    check("int f(int n) { «exit(n)|return n»; }", Failed);
}

#[test]
fn structs_are_compared_by_their_members() {
    for moved in [
        "struct { int «a, b|b, a»; } g; void f() { g.«a|b» = 1; }",
        "struct s { int «a, b|b, a»; }; void f(struct s *p) { p->a = 1; }",
    ] {
        assert!(message(&check(moved, Unknown)).contains("out differently"));
    }
    check("struct s { int «a|c», b; }; void f(struct s *p) { p->«a|c» = 1; }", Verified);
    let padded = "struct s { char c; int i; };
        void f(struct s *p) { «memset(p, 0, sizeof *p);|p->c = 0; p->i = 0;» }";
    check(padded, Unknown);
    check("union { char c[8]; char d; } g; void f() { g.c[7] = «1|2»; }", Failed);
}

#[test]
fn the_search_follows_everyday_input_and_output() {
    for body in [
        r#"int x, s = 0; while (scanf("%d", &x) == 1) s «+|-»= x; return s;"#,
        r#"printf("«%02d|%2d»", 7);"#,
        r#"printf("«%-3s|%3s».", "a");"#,
        r#"srand(time(0)); usleep(1); fputs("«a|b»", stdout);"#,
    ] {
        check(&format!("#include <stdio.h>\nint main() {{ {body} }}"), Failed);
    }
    let printing = r#"«printf("%d", n); putchar(n)|fprintf(stdout, "%d", n); putc(n, stdout); fflush(stdout)»"#;
    check(&format!("#include <stdio.h>\nvoid f(int n) {{ {printing}; }}"), Verified);
}
