//! Generated pairs without threads, judged by GCC with its sanitizers. A proved pair must agree on a
//! grid of inputs, and a refuted one must differ on its witness.
//!
//! `HEAPLIGHT_PROGRAMS` sets how many are tried.

use std::process::Command;

use heaplight_present::equiv::overview;
use heaplight_trace::Verdict;

use crate::{Compared, total, versions};

const BATCH: usize = 50;
/// Values of the parameters `x` and `y` and of the global `g`.
type Input = [i64; 3];
const GRID: [Input; 8] = [
    [0, 0, 0],
    [1, 2, 3],
    [3, 0, -1],
    [-1, 4, 0],
    [4, -2, 7],
    [2, 2, 2],
    [5, 2147483647, 1],
    [7, -2147483648, -5],
];

/// Refactorings and slips alike. `A` and `B` are places, `E` is an expression, and `S` a statement
/// without a change. `V` hides a value from GCC, which folds errors away.
const CHANGES: [&str; 26] = [
    "A = «V(E + B)|V(B + E)»;",
    "A = «V(V(B + 1) - 1)|B»;",
    "A = «B|V(V(B + 1) - 1)»;",
    "«A = E; B = 1;|B = 1; A = E;»",
    "«if (B) A = V(E / B);|{ int q = V(E / B); if (B) A = q; }»",
    "«|if (B)» A = V(E % B);",
    "«if (E) A = 1; else A = B;|A = E ? 1 : B;»",
    "if (A «<|<=» B) { S }",
    "«if (A < B) A = B;|A = A > B ? A : B;»",
    "«for (int i = 0; i < (x & 3); i++) { S }|{ int i = 0; while (i < (x & 3)) { S i++; } }»",
    "for (int i = 0; i «<|<=» 4; i++) A ^= t[V(i)];",
    "«for (int i = 0; i < 4; i++) A ^= t[i];|for (int *q = t; q < t + 4; q++) A ^= *q;»",
    "«for (int i = 0; i < 4; i++) A = V(A + t[i]);|for (int i = 3; i >= 0; i--) A = V(A + t[i]);»",
    "«for (int i = 0; i < (y & 7); i++) A = V(A + 2);|A = V(A + 2 * (y & 7));»",
    "{ int i = 0; while (i < (x & 3)) { A ^= i; «i++;|if (B) i++;» } }",
    "{ int i = x & 3; «while (i > 0) { S i--; }|do { S i--; } while (i > 0);» }",
    "{ int i = x & 3; «while (i > 0) { S i--; }|if (i > 0) do { S i--; } while (i > 0);» }",
    "«|while (A == 2);»",
    "«while (A == 3 && B);|»",
    "A = «down(x & 3)|2 * (x & 3)»;",
    "A = «down(y & 3)|down(y & 1)»;",
    "«bump(p);|*p = V(*p + 1);»",
    "«bump(p); A = B;|A = B; bump(p);»",
    "«if (E) return A; S|if (!E) { S } else return A;»",
    "«printf(\"%d\", A); puts(\"\");|printf(\"%d\\n\", A);»",
    "«printf(\"%d\", A); S|S printf(\"%d\", A);»",
];
const PLAIN: [&str; 7] = [
    "A = E;",
    "A ^= E;",
    "if (E) A = 2;",
    "p = E ? &g : t + 1;",
    "t[V(x & 3)] = E;",
    "bump(p);",
    "",
];
const PLACES: [&str; 5] = ["a", "b", "g", "(*p)", "t[1]"];
const EXPRESSIONS: [&str; 8] =
    ["x", "y", "g", "3", "V(x + y)", "(a < b)", "(y & 1)", "t[V(y & 3)]"];

const PRELUDE: &str = "#include <stdio.h>
#ifdef __SANITIZE_ADDRESS__
#define V(e) ({ volatile int v = (e); v; })
#else
#define V(e) (e)
#endif
int g;
static int down(int n) { return n <= 0 ? 0 : V(2 + down(n - 1)); }
static void bump(int *p) { *p = V(*p + 1); }
";

/// Each run has a process of its own, which a timer ends if it has used too much of the processor.
const DRIVER: &str = r#"
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
void __asan_on_error(void) { _exit(1); }
static void run(int (*f)(int, int), int x, int y, int global) {
  int status;
  fflush(stdout);
  if (!fork()) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, 0);
    g = global;
    int result = f(x, y);
    printf(" %d %d", result, g);
    fflush(stdout);
    _exit(0);
  }
  wait(&status);
  printf("%s;", !status ? "" : WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM ? "endless" : "undefined");
}
"#;

fn pick(random: &mut fastrand::Rng, words: &[&'static str]) -> &'static str {
    words[random.usize(..words.len())]
}

fn filled(random: &mut fastrand::Rng, pattern: &str) -> String {
    let mut text = pattern.to_owned();
    if text.contains('S') {
        let inner = pick(random, &PLAIN);
        text = text.replace('S', &filled(random, inner));
    }
    let text = text.replace('E', pick(random, &EXPRESSIONS));
    text.replace('A', pick(random, &PLACES)).replace('B', pick(random, &PLACES))
}

/// The two versions of the body of `int f(int x, int y)`.
fn generate(seed: usize) -> [String; 2] {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let statements = [&PLAIN[..], &CHANGES, &PLAIN].map(|patterns| {
        let pattern = pick(&mut random, patterns);
        filled(&mut random, pattern)
    });
    let locals = "int a = x, b = 1, t[4] = {1, y, 3, 4}, *p = &b;";
    versions(&format!(
        "(int x, int y) {{ {locals} {} return a ^ b ^ t[1]; }}\n",
        statements.join(" ")
    ))
}

/// The witness, unless it needs earlier calls.
fn inputs_for(compared: &Compared) -> Vec<Input> {
    let overview = overview(&compared.comparison).unwrap();
    match (compared.verdict(), &compared.comparison.cases[0].search.witness) {
        (Verdict::Verified, _) => GRID.into(),
        (Verdict::Failed, Some(witness)) if witness.input.earlier_calls == 0 => {
            let value =
                |index: usize| overview.input.get(index).and_then(|it| it.value.parse().ok());
            vec![[0, 1, 2].map(|index| value(index).unwrap_or(0))]
        }
        _ => Vec::new(),
    }
}

/// What each run in the program prints, or how it fails.
fn judge(functions: &str, runs: &str) -> Vec<String> {
    let binary = format!("{}/pairs{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let source = format!("{binary}.c");
    std::fs::write(&source, format!("{PRELUDE}{functions}{DRIVER} int main(void) {{ {runs} }}"))
        .unwrap();
    let flags = ["-w", "-fsanitize=address,undefined", "-fsanitize-undefined-trap-on-error"];
    assert!(
        Command::new("gcc").args(flags).args([&source, "-o", &binary]).status().unwrap().success()
    );
    let options = "detect_leaks=0:symbolize=0:handle_segv=0:handle_sigfpe=0";
    let output = Command::new(&binary).env("ASAN_OPTIONS", options).output().unwrap().stdout;
    for path in [source, binary] {
        std::fs::remove_file(path).unwrap();
    }
    String::from_utf8(output).unwrap().split(';').map(String::from).collect()
}

#[test]
fn no_verdict_on_a_pair_disagrees_with_the_compiler() {
    let count = std::env::var("HEAPLIGHT_PROGRAMS").map_or(40, |count| count.parse().unwrap());
    let mut verdicts = Vec::new();
    for seeds in Vec::from_iter(0..count).chunks(BATCH) {
        let (mut functions, mut runs, mut claims) = (String::new(), String::new(), Vec::new());
        for &seed in seeds {
            let [old, new] = generate(seed);
            let compared = Compared::run(
                &format!("{PRELUDE}int f{old}"),
                &format!("{PRELUDE}int f{new}"),
                total(),
            );
            functions += &format!("int old{seed}{old} int new{seed}{new}");
            for input @ [x, y, g] in inputs_for(&compared) {
                runs += &format!("run(old{seed}, {x}, {y}, {g}); run(new{seed}, {x}, {y}, {g});");
                claims.push((compared.verdict(), format!("seed {seed}, {input:?}:\n{old}{new}")));
            }
            verdicts.push(compared.verdict());
        }
        let results = judge(&functions, &runs);
        assert_eq!(results.len(), 2 * claims.len() + 1);
        for ((verdict, pair), results) in claims.iter().zip(results.chunks(2)) {
            let differs = !results[0].ends_with("undefined") && results[0] != results[1];
            assert_eq!(differs, *verdict == Verdict::Failed, "{results:?} for {pair}");
        }
    }
    let [verified, failed] = [Verdict::Verified, Verdict::Failed]
        .map(|it| verdicts.iter().filter(|&&own| own == it).count());
    println!("Of {count} pairs, {verified} are proved and {failed} refuted.");
    assert!(
        5 * verified.min(failed) >= count && 10 * (verified + failed) >= 8 * count,
        "too few were settled"
    );
}
