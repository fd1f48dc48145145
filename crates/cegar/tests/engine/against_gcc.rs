//! Generated programs, whose results for all inputs come from the system's C compiler.

use std::collections::BTreeSet;
use std::process::Command;

use heaplight_c::{DataModel, Options};
use heaplight_trace::Verdict;

use crate::generator::Generator;
use crate::{SEARCHES, compile, search};

/// For each function, all that it returns for inputs from -4 to 3.
fn results(functions: &[String]) -> Vec<BTreeSet<u32>> {
    let print = |index| {
        format!(
            "for (int n = 0; n < 64; n++) printf(\"%u \", f{index}(n / 8 - 4, n % 8 - 4)); puts(\"\");\n"
        )
    };
    let prints: String = (0..functions.len()).map(print).collect();
    let binary = format!("{}/generated", env!("CARGO_TARGET_TMPDIR"));
    let source = format!("{binary}.c");
    std::fs::write(
        &source,
        format!("#include <stdio.h>\n{}int main() {{ {prints} }}", functions.concat()),
    )
    .unwrap();
    let flags = ["-w", "-fwrapv", "-fsigned-char", &source, "-o", &binary];
    assert!(Command::new("cc").args(flags).status().unwrap().success());
    let output = String::from_utf8(Command::new(binary).output().unwrap().stdout).unwrap();
    output
        .lines()
        .map(|line| line.split_whitespace().map(|word| word.parse().unwrap()).collect())
        .collect()
}

/// `PROGRAMS=2000 cargo test against_gcc` tries more.
#[test]
fn no_search_disagrees_with_the_compiler() {
    let count = std::env::var("PROGRAMS").map_or(16, |count| count.parse().unwrap());
    let functions: Vec<String> =
        (0..count).map(|seed| Generator::new(seed).function(&format!("f{seed}"))).collect();
    let options = Options { data_model: DataModel::Lp64, ..Options::default() };
    let mut settled = 0;
    for (seed, (function, results)) in functions.iter().zip(results(&functions)).enumerate() {
        let last = results.last().unwrap();
        let is_other = |count| {
            results
                .iter()
                .take(count)
                .map(|result| format!("r != {result}u && "))
                .collect::<String>()
        };
        for (expected, test) in
            [(Verdict::Verified, is_other(64)), (Verdict::Failed, format!("r == {last}u && "))]
        {
            let text = format!(
                "{function} int __VERIFIER_nondet_int(void); int main() {{
                   int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
                   if (x < -4 || x > 3 || y < -4 || y > 3) return 0;
                   unsigned r = f{seed}(x, y);
                   if ({test} 1) reach_error();
                 }}"
            );
            let program = compile(&text, &options);
            let verdicts =
                SEARCHES.map(|searcher| search(&program, searcher, 1_500_000).outcome().verdict);
            assert!(
                verdicts.iter().all(|verdict| [expected, Verdict::Unknown].contains(verdict)),
                "{verdicts:?}\n{text}"
            );
            settled += u64::from(verdicts.contains(&expected));
        }
    }
    assert!(10 * settled >= 9 * 2 * count, "only {settled} were settled");
}
