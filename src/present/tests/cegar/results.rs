use heaplight_present::cegar::Views;
use heaplight_reach::{Analysis, Method, Settings};
use heaplight_solver::Solver;
use heaplight_trace::Verdict::Verified;

use crate::{run, spend, with_prelude};

#[test]
fn each_search_proves_what_it_is_there_for() {
    for (method, text, invariant) in [
        (
            Method::Fuzzer,
            "int main() { int s = 0; for (int i = 0; i < 300; i++) s += i; assert(s == 44850); }",
            "0 <= i && i <= 300",
        ),
        (
            Method::Bmc,
            "int main() { unsigned x = any & 255, n = 0; while (x) { x >>= 1; n++; } assert(n <= 8); }",
            "‹rounds so far› <=",
        ),
        (
            Method::Houdini,
            "int main() { unsigned a = 0, b = 0; while (any) { a++; b += 3; } assert(b == 3 * a); }",
            "b == 3 * a",
        ),
    ] {
        let analysis = spend(
            Analysis::by(
                &[method],
                with_prelude(text),
                Settings::default(),
                Solver::child_process(),
            ),
            100_000_000,
        );
        assert_eq!(analysis.verdict(), Verified, "{method:?}");
        let shown = &Views::of(&analysis).result_view(&crate::sources()).invariants[0].cases[0];
        assert!(shown.contains(invariant), "{shown}");
    }
}

#[test]
fn a_counterexample_names_its_inputs() {
    let analysis = run(
        "int main() { int x = any, y = any; if (x == 7) assert(y != x - 10); }",
        Settings::default(),
    );
    let message = &Views::of(&analysis).outcome(&crate::sources()).diagnostics[0].message;
    assert!(message.ends_with("`x = 7`, `y = -3` (line 1)."), "{message}");
}
