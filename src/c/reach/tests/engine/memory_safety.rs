//! Programs with blocks, under the default question. Each is safe, and one change breaks it.

use heaplight_c::Options;
use heaplight_reach::{Analysis, Settings};
use heaplight_solver::Solver;
use heaplight_trace::Verdict;

use crate::{compile, spend};

#[track_caller]
fn check(text: &str, right: &str, wrong: &str) {
    let prelude = "#include <stdlib.h>\nint __VERIFIER_nondet_int(void);\n\
        #define any __VERIFIER_nondet_int()\n";
    for (text, expected) in
        [(text.into(), Verdict::Verified), (text.replace(right, wrong), Verdict::Failed)]
    {
        let program = compile(&format!("{prelude}{text}"), &Options::default());
        let analysis = Analysis::new(program, Settings::default(), Solver::child_process());
        assert_eq!(spend(analysis, 200_000_000).verdict(), expected, "{text}");
    }
}

#[test]
fn a_block_of_any_length_is_filled_and_freed() {
    let text = "int main() {
          int n = any; if (n < 1) return 0;
          int *a = malloc(n * sizeof *a); if (!a) return 1;
          for (int i = 0; i < n; i++) a[i] = i;
          free(a);
        }";
    check(text, "i < n", "i <= n");
}

#[test]
fn a_stack_stops_growing_when_memory_runs_out() {
    let text = "struct cell { struct cell *below; };
        int main() {
          struct cell *top = 0;
          for (int height = 0; height < 5 && any; height++) {
            struct cell *cell = malloc(sizeof *cell); if (!cell) break;
            cell->below = top; top = cell;
          }
          while (top) { struct cell *old = top; top = old->below; free(old); }
        }";
    check(text, "top = old->below; free(old);", "free(old); top = old->below;");
}
