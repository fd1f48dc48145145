//! What people read of a run. After an intended change, renew it with `INSTA_UPDATE=always`.

use std::fmt::Write;

use heaplight_c::{Options, Overflow};
use heaplight_present::cegar::Views;
use heaplight_reach::{Analysis, Domain, Settings};
use heaplight_solver::Solver;
use heaplight_source::Sources;

use crate::spend;

const PRELUDE: &str =
    "#include <assert.h>\n#include <stdlib.h>\nint __VERIFIER_nondet_int(void);\n";

fn analyse(body: &str, domain: Domain, overflow: Overflow) -> (Analysis, Sources) {
    let sources = Sources::single("test.c", &format!("{PRELUDE}int main() {{\n{body}\n}}"));
    let options = Options { overflow: Some(overflow), ..Options::default() };
    let program = heaplight_c::compile(&sources.files()[0], &options).unwrap();
    let settings = Settings { domain, record: true, audit: true, ..Settings::default() };
    (spend(Analysis::new(program, settings, Solver::child_process()), 100_000_000), sources)
}

/// Each step with its kind and its sentence.
fn trace(body: &str, domain: Domain) -> String {
    let (analysis, _) = analyse(body, domain, Overflow::Wrap);
    let views = Views::of(&analysis);
    let mut text = format!("{body}\n\n");
    for (id, step) in (0..).zip(views.trace().unwrap().steps()) {
        writeln!(text, "{}: {}", step.kind, views.step_view(id).unwrap().sentence).unwrap();
    }
    text
}

#[test]
fn a_trace_over_values() {
    let body = "int open = 0, n = 0; while (n < 9) n++; if (open) assert(n == 9);";
    insta::assert_snapshot!(trace(body, Domain::Value));
}

#[test]
fn a_trace_over_predicates() {
    let body =
        "int i = 0, s = 0; while (__VERIFIER_nondet_int()) { i++; s += 2; } assert(s == 2 * i);";
    insta::assert_snapshot!(trace(body, Domain::Predicate));
}

#[test]
fn each_fault_has_its_message() {
    let mut text = String::new();
    for body in [
        "int x = 6; assert(x == 7);",
        "int a[3], i = 3; a[i] = 0;",
        "int *p = calloc(1, 4); if (!p) return 1; free(p); return *p;",
        "int *p = malloc(4); free(p); free(p);",
        "int *p = 0; *p = 1;",
        "int zero = 0; return 1 / zero;",
        "int by = 32; return 1u << by;",
        "int x = 2147483647; return x + 1;",
        "int n = 0; while (1) n -= 3;",
    ] {
        let (analysis, sources) = analyse(body, Domain::Auto, Overflow::Check);
        let views = Views::of(&analysis);
        let checks: Vec<_> = views.checks(&sources).into_iter().map(|it| it.sentence).collect();
        writeln!(text, "{body}\n  {}", checks.join(" ")).unwrap();
        for error in views.outcome(&sources).diagnostics {
            writeln!(text, "  {}: {}", error.id, error.message).unwrap();
            for note in error.notes {
                writeln!(text, "  note: {}", note.message).unwrap();
            }
        }
    }
    insta::assert_snapshot!(text);
}
