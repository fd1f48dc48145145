//! The default question: the new version can take the place of the old one.

use heaplight_trace::Verdict::{Failed, Unknown, Verified};

use crate::{check_total as check, message, outputs, two_threads};

#[test]
fn everyday_refactorings_are_proved() {
    for text in [
        "int f(int n) { int s = 0; «for (int i = 1; i <= n; i++) s += i;|int i = 1; while (i <= n) s += i++;» return s; }",
        "int f(int n) { int d = 0; «do { d++; n /= 10; } while (n);|for (d = 1; n / 10; n /= 10) d++;» return d; }",
        "unsigned f(unsigned a, unsigned b) { «return b ? f(b, a % b) : a;|while (b) { unsigned r = a % b; a = b; b = r; } return a;» }",
        "int f(const int *a, int n, int k) { «int at = -1; for (int i = 0; i < n; i++) if (a[i] == k) { at = i; break; } return at;\
         |for (int i = 0; i < n; i++) if (a[i] == k) return i; return -1;» }",
        "«|static int max(int a, int b) { return a > b ? a : b; }»
         int f(const int *a, int n) { int m = a[0]; for (int i = 1; i < n; i++) «if (a[i] > m) m = a[i];|m = max(a[i], m);» return m; }",
        "void f(int *p, int *q) { «int t = *q; *q = *p; *p = t;|int u = *p, v = *q; *p = v; *q = u;» }",
        "struct node { int v; struct node *next; };
         int f(struct node *p) { int n = 0; «while (p) { n++; p = p->next; }|for (struct node *q = p; q != 0; q = q->next) ++n;» return n; }",
        "int f(int m) { «if (m < 0) return 0; if (m > 3) return 0; return m == 1 ? 28 : m == 3 ? 30 : 31;\
         |static const int t[] = {31, 28, 31, 30}; return m >= 0 && m < 4 ? t[m] : 0;» }",
        "«static int n;|» int f(void) { «|static int count;» return «++n|++count»; }",
        "«|static const int most = 10;» int f(int n) { while (n > «10|most») n -= 3; return n; }",
        "#include <stdio.h>\nint main(void) { int n; if (scanf(\"%d\", &n) != 1) return 1;
           «printf(\"%d is \", n); if (n % 2) puts(\"odd\"); else puts(\"even\");|printf(\"%d is %s\\n\", n, n % 2 ? \"odd\" : \"even\");» }",
        "#include <stdlib.h>\nint *f(int v) { int *p = malloc(«sizeof(int)|sizeof *p»); «if (p) *p = v;|if (!p) return 0; p[0] = v;» return p; }",
        "struct p { int x, y; }; struct p f(struct p a) { «struct p b; b.x = a.y; b.y = a.x; return b;|return (struct p){a.y, a.x};» }",
        "int f(int n) { int s = 0; for (int i = 0; i < n; i++) «for (int j = 0; j < i; j++) s ^= j;|{ int j = 0; while (j < i) s ^= j++; }» return s; }",
        "unsigned f(unsigned n) { unsigned s = 0; «for (unsigned i = 0; i < n; i++) s += 2;|s = 2 * n;» return s; }",
        "int f(int n) { «if (n < 2) return n; return f(n - 1) + f(n - 2);|return n <= 1 ? n : f(n - 1) + f(n - 2);» }",
    ] {
        check(text, Verified);
    }
}

#[test]
fn the_new_version_must_be_defined_where_the_old_one_is() {
    check("int f(int a, int b) { «|if (!b) return 0;» return a / b; }", Verified);
    check("int f(int a) { return «a * 2 / 2|a»; }", Verified);
    for text in [
        "int f(int a) { return «a|a * 2 / 2»; }",
        "int f(int a, int b) { «|int q = a % b;» return a; }",
        "int f(int *a, int n) { int m = 0; for (int i = 0; i «<|<=» n; i++) m &= a[i]; return m; }",
        "int f(int *p) { «|*p;» return p ? 1 : 0; }",
        "int *f(void) { «static|» int x = 1; return &x; } int g(void) { return *f(); }",
        "#include <stdlib.h>\nint f(void) { int *p = malloc(4); «if (!p) return 1;|» *p = 1; free(p); return 1; }",
        "#include <stdlib.h>\nvoid f(int *p) { *p = 1; «|free(p);» }",
        "int f(int n) { int s «= 0|»; for (int i = 0; i < n; i++) s++; return s; }",
    ] {
        check(text, Failed);
    }
}

#[test]
fn both_end_or_neither_does() {
    for text in [
        "int f(int x) { «|while (x == 12);» return x; }",
        "int f(int x) { «while (x == 12);|» return x; }",
        "int f(const char *s) { int i = 0, n = 0; while (s[i]) { n++; «i++;|» } return n; }",
        "int f(int n) { int s = 0; for (int i = 0; i < n; i«++|--») s += i; return s; }",
        "unsigned f(unsigned n) { «if (n == 0) return 0;|» return f(n) + 1; }",
        "#include <stdio.h>\nint main(void) { for (;;) puts(«\"a\"|\"b\"»); }",
    ] {
        check(text, Failed);
    }
    let collatz = "while (n > 1) n = n % 2 ? 3 * n + 1 : n / 2;";
    check(&format!("int f(unsigned long n) {{ «{collatz}|» return 0; }}"), Unknown);
    check(&format!("int f(unsigned n) {{ {collatz} return «n + 0u < 2|1»; }}"), Verified);
    check("int f(unsigned n) { «while (n > 1) n /= 2;|» return 0; }", Verified);
}

#[test]
fn what_outlives_a_call_is_an_input_and_an_output() {
    for text in [
        "int g; int f(void) { return «g|0»; }",
        "static int t; void add(int x) { t «+|»= x; } int get(void) { return t; }",
        "int f(void) { «static|» int n = 0; return ++n; }",
        "int limit = «1|2»; int f(void) { return limit; }",
        "#include <stdio.h>\nint main(void) { printf(«\"%ld\"|\"%d\"», 1L << 40); }",
        "int g; int f(int *p) { «g = 1; *p = 2;|*p = 2; g = 1;» return 0; }",
        "void f(int *p, int *q) { «*p = 1; *q = 2;|*q = 2; *p = 1;» }",
        "#include <stdlib.h>\nint main(void) { srand(«1|2»); return rand() % 100; }",
    ] {
        check(text, Failed);
    }
    check("int g; int main(void) { g = «1|2»; return 0; }", Verified);
    check("static int g = 3; int f(void) { return «g|3»; }", Verified);
    check("const int g = 3; int f(void) { return «g|3»; }", Verified);
    check("int g; void h(void); int f(void) { g = 0; h(); return «g|0»; }", Unknown);
}

#[test]
fn every_exported_function_that_changed_is_compared() {
    let text = "int g(int x) { return «x > 0|x >= 0»; } int main(void) { return g(5); }";
    assert!(message(&check(text, Failed)).starts_with("In `g`"));
    check(&format!("static {text}"), Verified);
    check("int g(«|int x») { return 1; } int main(void) { return g(«|0»); }", Unknown);
}

#[test]
fn what_other_files_can_reach_is_not_assumed() {
    let handler =
        "static int h(int x) { return «x + 0u|CHANGED»; } void get(int (**out)(int)) { *out = h; }";
    check(&handler.replace("CHANGED", "x ^ 1"), Unknown);
    check(&handler.replace("CHANGED", "x"), Verified);
    check(
        "#include <pthread.h>\nstatic int g; static void *w(void *n) { «|g = 2;» g = 1; return 0; }
         void f(void) { pthread_t t; pthread_create(&t, 0, w, 0); } int get(void) { return g; }",
        Unknown,
    );
    check("extern const int k; int f(void) { return «k|0»; }", Unknown);
    check(
        "static const int mark[1] = {0}; const int *get(void) { return mark; }
         int f(const int *p) { return «p == mark|0»; }",
        Unknown,
    );
    check("int f(void) { int x; «__VERIFIER_assume(x > 0);|» return x; }", Unknown);
}

#[test]
fn no_proof_is_vacuous() {
    for text in [
        "int main(void) { int a[2] = {1, 2}, i = 2; return a[i] + «1|2»; }",
        "int f(int x) { int *p = 0; return *p + «x|-x»; }",
    ] {
        assert!(message(&check(text, Unknown)).contains("would say nothing"));
    }
    let endless = crate::check("int f(int x) { «|for (;;);» return x; }", Unknown);
    assert!(message(&endless).contains("would say nothing"));
}

#[test]
fn a_process_ends_when_main_returns() {
    let text = |end: &str| {
        format!(
            "#include <pthread.h>\n#include <stdio.h>\nvoid *work(void *n) {{ puts(\"hi\"); return 0; }}
             int main(void) {{ pthread_t t; pthread_create(&t, 0, work, 0); {end} }}"
        )
    };
    check(&text("«pthread_join(t, 0);|»"), Failed);
    check(&text("«pthread_join(t, 0)|pthread_exit(0)»;"), Verified);
    crate::check(&text("«pthread_join(t, 0);|»"), Verified);
}

#[test]
fn a_new_deadlock_is_a_difference() {
    let globals = "static pthread_mutex_t m, k;\n#define BOTH(a, b) pthread_mutex_lock(&a); \
         pthread_mutex_lock(&b); pthread_mutex_unlock(&b); pthread_mutex_unlock(&a);\n";
    let text = two_threads(globals, "BOTH(m, k)", "BOTH(«m, k|k, m»)");
    assert!(message(&check(&text, Failed)).contains("deadlock"));
}

#[test]
fn memory_behind_a_parameter_is_shown_as_an_output() {
    let sort =
        "void sort2(int *a) { if (a[0] «>|>=» a[1]) { int t = a[0]; a[0] = a[1]; a[1] = t; } }";
    assert_eq!(outputs(&mut check(sort, Verified), &["5, 3"]), [["3 5"], ["3 5"]]);
}

#[test]
fn differences_are_told_in_words() {
    let told = [
        "int f(int a, int unused) { return a «+|-» 1; }",
        "int f(int a, int b) { «if (b == 0) return 0;|» return a / b; }",
        "int f(int n) { int i = 0; while (i < n) «i++|»; return i; }",
        "unsigned total; void f(unsigned *p) { «total += *p; total += *p;|total += 2 * *p;» }",
        "int f(void) { «static|» int n = 0; return ++n; }",
        "int f(const char *s) { return s[0] «==|>=» 'a'; }",
        "#include <stdio.h>\nint main(void) { int n; if (scanf(\"%d\", &n) == 1) printf(\"%d\\n\", «n|-n»); }",
    ];
    insta::assert_snapshot!(told.map(|text| message(&check(text, Failed))).join("\n"));
}
