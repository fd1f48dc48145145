//! What the machine says of programs that use pointers well and badly.

use heaplight_c::{DataModel, Fault, Options, Property};
use heaplight_c_semantics::machine::{Misuse, Mode, Stop, Witness};

use crate::{MODELS, compile, machine};

fn options(data_model: DataModel, property: Property) -> Options {
    Options { data_model, properties: vec![property], ..Options::default() }
}

/// The run in which every input is 0. It must be the same with and without stepping.
fn run(text: &str, options: &Options) -> (Stop, Option<Fault>, Option<Misuse>) {
    let program = compile(text, options);
    let [fast, stepped] = [Mode::Fast, Mode::Stepping].map(|mode| {
        let mut machine = machine(&program, mode);
        loop {
            match machine.run(&program, &mut Witness::default(), u64::MAX) {
                Stop::Took(_) | Stop::Entered(_) | Stop::Returned(_) => {}
                stop @ Stop::Error(edge) => {
                    break (stop, program[edge].action.fault(), machine.misuse());
                }
                stop => break (stop, None, machine.misuse()),
            }
        }
    });
    assert_eq!(fast, stepped, "{text}");
    fast
}

type Expected = fn(Misuse) -> bool;

const MISUSES: &[(&str, Expected)] = &[
    ("int main() { int *p = 0; return *p; }", |it| it == Misuse::Null),
    ("struct s { int a, b; }; int main() { struct s *p = 0; p->b = 1; }", |it| it == Misuse::Null),
    ("int main() { int *p; *p = 1; }", |it| it == Misuse::Uninitialised),
    ("int main() { int **p = malloc(8); return **p; }", |it| it == Misuse::Uninitialised),
    ("int main() { int a[3], i = 3; a[i] = 0; }", |it| {
        matches!(it, Misuse::OutOfBounds { size: 12, offset: 12, bytes: 4, .. })
    }),
    ("int main() { int a[3] = {0}, *p = a; return p[-1]; }", |it| {
        matches!(it, Misuse::OutOfBounds { offset: -4, .. })
    }),
    ("int main() { char *p = malloc(3); *(int *)p = 0; }", |it| {
        matches!(it, Misuse::OutOfBounds { size: 3, offset: 0, bytes: 4, .. })
    }),
    ("int main() { char a[4], b[8] = {0}; memcpy(a, b, 5); return a[0]; }", |it| {
        matches!(it, Misuse::OutOfBounds { size: 4, bytes: 5, .. })
    }),
    ("int main() { int *p = malloc(4); free(p); *p = 1; }", |it| matches!(it, Misuse::Freed(_))),
    ("int main() { int *p = malloc(4); free(p); free(p); }", |it| matches!(it, Misuse::Freed(_))),
    ("int main() { int *p = malloc(8); free(p + 1); }", |it| it == Misuse::NotStart),
    ("int main() { int x, *p = &x; free(p); }", |it| it == Misuse::NotOnHeap),
    ("int main() { int n = 2, a[n]; free(a); }", |it| it == Misuse::NotOnHeap),
    ("int main() { char *s = \"ab\"; s[0] = 'x'; }", |it| it == Misuse::ReadOnly),
];

/// In each, a pointer is used after the life of its local has ended.
const DANGLING: &[&str] = &[
    "int *f() { int x = 1; return &x; } int main() { return *f(); }",
    "int *g; void f() { int x = 1; g = &x; } int main() { f(); return *g; }",
    "void f(int **out, int x) { *out = &x; } int main() { int *p; f(&p, 1); return *p; }",
    "int *id(int *p) { return p; } int *f() { int x = 1; return id(&x); } int main() { return *f(); }",
    "int *f(int *old) { int x = 1; if (old) x = *old; return &x; } int main() { f(f(0)); }",
    "int main() { int *p; { int x = 1; p = &x; } return *p; }",
    "int main() { int *p = 0; for (int i = 0; i < 2; i++) { int x = i; if (p) x = *p; p = &x; } }",
    "int main() { int *p; while (1) { int x = 1; p = &x; break; } return *p; }",
    "int main() { int *p; { int x = 1; p = &x; goto out; } out: return *p; }",
    "int main() { int *p; switch (1) { case 1: { int x = 1; p = &x; break; } } return *p; }",
    "int main() { int *p; for (int i = 0; p = &i, i < 1; i++); return *p; }",
    "int main() { int *p; { p = (int[]){1, 2}; } return *p; }",
    "int main() { int *p, c = 1; if (c) p = (int[]){1, 2}; return *p; }",
    "int main() { int *p, n = 2; { int a[n]; a[0] = 1; p = a; } return *p; }",
    "int *f(int n) { int a[n]; a[0] = 1; return a; } int main() { return *f(2); }",
    "int *f(int n) { int x = n; return n ? f(n - 1) : &x; } int main() { return *f(2); }",
    "struct s { int *p; }; struct s f() { int x = 1; struct s r = {&x}; return r; }
     int main() { return *f().p; }",
];

const SAFE: &[&str] = &[
    "int main() { int a[3] = {0}, s = 0; for (int *p = a + 2; p >= a; p--) s += *p; return s; }",
    "struct __attribute__((packed)) s { unsigned x : 20, y : 4; };
     int main() { struct s a = {5, 9}, *p = &a; p->x = 1 << 19; assert(p->x >> 19 && p->y == 9); }",
    "int main() { free(0); free(malloc(0)); }",
    "int main() { int *p = 0; return p && *p; }",
    "int *g; int f() { int x = 1; g = &x; return *g; } int main() { return f() + f(); }",
    "int *g; int main() { for (int i = 0; i < 3; i++) { int x = i; g = &x; if (*g) continue; } }",
    "int *g; int main() { for (int n = 1; n < 4; n++) { int a[n]; g = a; g[n - 1] = 0; } }",
    "int f(int n, int *p) { int x = *p + 1; return n ? f(n - 1, &x) + *p : x; }
     int main() { int z = 0; assert(f(2, &z) == 4); }",
    "void *kept; int main() { kept = malloc(1); }",
    "int main() { char *p = malloc(4); p += 2; exit(0); }",
];

#[test]
fn each_misuse_of_a_pointer_is_an_error_of_its_kind() {
    let dangling =
        DANGLING.iter().map(|&text| (text, (|it| matches!(it, Misuse::Dangling(_))) as Expected));
    for (text, is_expected) in MISUSES.iter().copied().chain(dangling) {
        for model in MODELS {
            let (stop, _, misuse) = run(text, &options(model, Property::ValidMemsafety));
            assert!(matches!(stop, Stop::Error(_)), "{stop:?}: {text}");
            assert!(misuse.is_some_and(is_expected), "{misuse:?}: {text}");
        }
    }
}

#[test]
fn no_run_passes_through_a_misuse_that_is_not_asked_about() {
    for text in MISUSES.iter().map(|case| case.0).chain(DANGLING.iter().copied()) {
        for model in MODELS {
            let (stop, ..) = run(text, &options(model, Property::UnreachCall));
            assert!(matches!(stop, Stop::Undefined(_)), "{stop:?}: {text}");
        }
    }
}

#[test]
fn safe_programs_run_to_their_end() {
    for text in SAFE {
        for model in MODELS {
            let (stop, ..) = run(text, &options(model, Property::ValidMemsafety));
            assert!(matches!(stop, Stop::Finished | Stop::Exited(_)), "{stop:?}: {text}");
        }
    }
}

#[test]
fn a_large_index_never_lands_in_a_neighbour() {
    for model in MODELS {
        for shift in 8..model.word_bits() - 1 {
            for access in ["a[i] = 1;", "p[i] = 1;", "p += i; *p = 1;"] {
                let text = format!(
                    "int a[4], b[4]; int main() {{ int *p = a, *q = b; long i = 1L << {shift}; {access} }}"
                );
                let (stop, ..) = run(&text, &options(model, Property::ValidMemsafety));
                assert!(matches!(stop, Stop::Error(_)), "{stop:?}: {text}");
            }
        }
    }
}

#[test]
fn an_array_inside_a_larger_object_has_bounds_of_its_own() {
    let fault = |body| {
        let text = format!(
            "struct {{ int a[2], b; }} s; int m[2][3], *p; struct old {{ int n, rest[1]; }};
             int main() {{ int i = 2; {body} }}"
        );
        run(&text, &Options::default()).1
    };
    assert_eq!(fault("s.a[i] = 1;"), Some(Fault::InvalidIndex));
    assert_eq!(fault("return m[0][i + 1];"), Some(Fault::InvalidIndex));
    assert_eq!(fault("p = &s.a[i]; m[1][i] = 1;"), None);
    assert_eq!(fault("struct old *o = alloca(16); o->rest[i] = 1;"), None);
}

#[test]
fn a_constant_global_cannot_be_written() {
    for write in ["((int *)t)[0] = 3;", "int *p = (int *)t; p[1] = 3;"] {
        let text = format!("const int t[2] = {{1}}; int main() {{ {write} }}");
        assert_eq!(run(&text, &Options::default()).2, Some(Misuse::ReadOnly), "{write}");
    }
}

#[test]
fn no_run_learns_where_an_object_lies() {
    let stop =
        |body| run(&format!("char a[3], b[3]; int main() {{ {body} }}"), &Options::default()).0;
    for body in
        ["assert((long)a % 4 == 0);", "long n = (long)a; assert(n < (long)b);", "assert(a < b);"]
    {
        assert!(matches!(stop(body), Stop::Lost(_)), "{body}");
    }
    for body in [
        "size_t n = (size_t)a; *(char *)(n + 1) = 7; assert(a[1] == 7 && n != (size_t)b);",
        "void *p = (void *)-3L; assert((int)(long)p * 2 == -6);",
    ] {
        assert_eq!(stop(body), Stop::Finished, "{body}");
    }
}

#[test]
fn lost_memory_and_leaks_are_told_apart() {
    let fault = |text, property| run(text, &options(DataModel::Lp64, property)).1;
    let kept = "void **kept; int main() { kept = malloc(8); *kept = malloc(1); }";
    assert_eq!(fault(kept, Property::ValidMemsafety), None);
    assert_eq!(fault(kept, Property::ValidMemcleanup), Some(Fault::Leak));
    for lost in [
        "void *kept; int main() { kept = malloc(1); kept = 0; }",
        "int main() { void **p = malloc(8); *p = malloc(1); free(p); exit(0); }",
        "int main() { void **p = malloc(8); *p = p; }",
        "void *kept; int main() { malloc(1); kept = 0; while (!kept); }",
    ] {
        assert_eq!(fault(lost, Property::ValidMemsafety), Some(Fault::LostMemory), "{lost}");
    }
}

#[test]
fn checks_that_are_plainly_safe_leave_no_trace() {
    let text = "int t[256], m[2][3]; int main() { unsigned x = __VERIFIER_nondet_int();
        t[(unsigned char)x] = t[x % 256] ^ t[x & 7]; m[1][2] = 1; return m[0][0]; }";
    let program = compile(text, &options(DataModel::Lp64, Property::ValidMemsafety));
    assert!(program.edges.iter().all(|edge| edge.action.fault().is_none()));
}
