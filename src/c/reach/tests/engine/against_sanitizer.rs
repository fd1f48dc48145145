//! Generated programs with pointers. The C compiler's AddressSanitizer says which of them are safe.
//!
//! `HEAPLIGHT_PROGRAMS` sets how many are tried.

use std::process::Command;

use fastrand::Rng;
use heaplight_c::{DataModel, Options};
use heaplight_trace::Verdict;

use crate::{SEARCHES, compile, search};

const WORK: u64 = 3_000_000;

const PRELUDE: &str = "#include <stdlib.h>\n#include <string.h>
    struct pair { int *left, *right; };
    volatile unsigned sink;
    int *fresh(int n) { int *p = calloc(n, sizeof *p); if (!p) exit(0); return p; }
    void escape(int **out) { int own[2] = {0}; *out = own; sink += **out; }
    int *choose(struct pair both, int first) { return first ? both.left : both.right; }\n";

/// No access goes further than the sanitizer's red zones reach.
struct Generator(Rng);

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.0.u32(..choices.len() as u32) as usize]
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) -> String {
        let [p, q] = [(); 2].map(|()| self.pick(&["p", "q", "s.left", "s.right", "t[x & 1]"]));
        let index = self.pick(&["0", "0", "0", "0", "0", "1", "x & 1", "y & 1", "i", "x - 1", "y"]);
        let test = self.pick(&["x", "y", "x < y", "x == 2", "x + y == 7", "p == q", "a[0] == 1"]);
        match self.0.u32(..if depth == 0 { 22 } else { 28 }) {
            0..3 => format!("{p}[{index}] = x;"),
            3..6 => format!("sink += {p}[{index}];"),
            6 => format!("sink += a[{q}[0] & 3];"),
            7 | 8 => format!("{p} = {q};"),
            9 => format!("{p} = a + ({index});"),
            10 | 11 => format!("{p} = fresh({});", self.pick(&["1", "2", "3", "x + 1", "y + 2"])),
            12 => format!("if ({test}) free({p});"),
            13 => format!("{p} = fresh(2); free({p}); {p} = {q};"),
            14 => format!("{p} = choose(s, {test});"),
            15 => format!("memset({p}, 0, 4 * (y & 1) + 4);"),
            16 => format!("memmove({p}, {q}, 4 * (x & 1) + 4);"),
            17 => format!("if ({test}) {p} = 0; if ({p}) *{p} = 1; else {p} = b;"),
            18 => format!("if ({test}) escape(&{p});"),
            // The sanitizer lets a local come back to life with each round.
            19 if !is_in_loop => {
                format!("{{ int c[2] = {{0}}; {p} = c; {p}[y & 1] = 1; }} {q} = b;")
            }
            19..22 => format!("{{ int *r = {p}; {p} = {q}; {q} = r; }}"),
            22..26 => {
                let [then, otherwise] = [(); 2].map(|()| self.block(depth - 1, is_in_loop));
                format!("if ({test}) {{ {then} }} else {{ {otherwise} }}")
            }
            _ => {
                let bound = self.pick(&["2", "x", "y"]);
                format!("for (int i = 0; i < {bound}; i++) {{ {} }}", self.block(depth - 1, true))
            }
        }
    }

    fn block(&mut self, depth: u32, is_in_loop: bool) -> String {
        let count = self.0.u32(1..=2 + 2 * depth);
        (0..count).map(|_| self.statement(depth, is_in_loop) + "\n").collect()
    }

    /// `x` and `y` are from 0 to 3.
    fn function(&mut self, name: usize) -> String {
        format!(
            "void f{name}(int x, int y) {{
               int i = 0, a[4] = {{0}}, b[3] = {{0}}, *p = a, *q = fresh(3), *t[2] = {{b, q}};
               struct pair s = {{b, fresh(2)}};
               {} sink += *p + *s.left;
             }}\n",
            self.block(2, false)
        )
    }
}

/// For each function, whether it is safe for all inputs. Each run is a process of its own.
fn are_safe(functions: &[String]) -> Vec<bool> {
    let calls: String = (0..functions.len()).map(|index| format!("try(f{index});\n")).collect();
    let text = format!(
        "#include <stdio.h>\n#include <sys/wait.h>\n#include <unistd.h>\n{PRELUDE}{}
         void try(void (*f)(int, int)) {{
           int status = 0;
           for (int n = 0; n < 16 && !status; n++)
             if (fork()) wait(&status); else {{ f(n / 4, n % 4); _exit(0); }}
           write(1, status ? \"0\" : \"1\", 1);
         }}
         int main() {{ {calls} }}",
        functions.concat()
    );
    let binary = format!("{}/pointers{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let source = format!("{binary}.c");
    std::fs::write(&source, text).unwrap();
    let flags = ["-w", "-fsanitize=address", &source, "-o", &binary];
    assert!(Command::new("cc").args(flags).status().unwrap().success());
    let settings = "detect_stack_use_after_return=1:detect_leaks=0:symbolize=0";
    let output = Command::new(&binary).env("ASAN_OPTIONS", settings).output().unwrap();
    for file in [source, binary] {
        std::fs::remove_file(file).unwrap();
    }
    output.stdout.into_iter().map(|digit| digit == b'1').collect()
}

#[test]
fn no_search_disagrees_with_the_sanitizer() {
    let count = std::env::var("HEAPLIGHT_PROGRAMS").map_or(24, |count| count.parse().unwrap());
    let generate = |seed| Generator(Rng::with_seed(seed as u64)).function(seed);
    let functions: Vec<String> = (0..count).map(generate).collect();
    let are_safe = are_safe(&functions);
    assert_eq!(are_safe.len(), count);
    let mut settled = [0; 2];
    for (seed, (function, &is_safe)) in functions.iter().zip(&are_safe).enumerate() {
        let text = format!(
            "{PRELUDE}{function} int __VERIFIER_nondet_int(void);
             int main() {{
               int x = __VERIFIER_nondet_int() & 3, y = __VERIFIER_nondet_int() & 3;
               f{seed}(x, y);
             }}"
        );
        let data_model = [DataModel::Lp64, DataModel::Ilp32][seed % 2];
        let program = compile(&text, &Options { data_model, ..Options::default() });
        let expected = if is_safe { Verdict::Verified } else { Verdict::Failed };
        let verdicts = SEARCHES.map(|each| search(&program, each, WORK).verdict());
        let is_right = verdicts.iter().all(|it| [expected, Verdict::Unknown].contains(it));
        assert!(is_right, "seed {seed}: {verdicts:?}\n{text}");
        settled[usize::from(is_safe)] += usize::from(verdicts.contains(&expected));
    }
    let safe = are_safe.iter().filter(|&&is_safe| is_safe).count();
    println!("Of {safe} safe programs {} verify, and {} others fail", settled[1], settled[0]);
    assert!(settled[0] > 0 && settled[1] > 0, "the programs are all alike");
    assert!(10 * (settled[0] + settled[1]) >= 9 * count, "too few were settled");
}
