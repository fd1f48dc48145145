//! Generated programs, whose results for all inputs come from the system's C compiler.
//!
//! `HEAPLIGHT_PROGRAMS` sets how many are tried.

use std::collections::BTreeSet;
use std::process::Command;

use heaplight_c::{DataModel, Options};
use heaplight_reach::{Analysis, Domain, Method, Selection};
use heaplight_solver::Solver;
use heaplight_trace::Verdict;

use crate::generator::Generator;
use crate::{compile, settings, spend};

const BATCH: usize = 250;
const WORK: u64 = 1_000_000;

/// For each function, all that it returns for inputs from -4 to 3.
fn results(functions: &[String]) -> Vec<BTreeSet<u32>> {
    let print = |index| {
        format!(
            "for (int n = 0; n < 64; n++) printf(\"%u \", f{index}(n / 8 - 4, n % 8 - 4)); puts(\"\");\n"
        )
    };
    let prints: String = (0..functions.len()).map(print).collect();
    let binary = format!("{}/generated{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let source = format!("{binary}.c");
    let text = format!("#include <stdio.h>\n{}int main() {{ {prints} }}", functions.concat());
    std::fs::write(&source, text).unwrap();
    let flags = ["-w", "-fwrapv", "-fsigned-char", &source, "-o", &binary];
    assert!(Command::new("cc").args(flags).status().unwrap().success());
    let output = String::from_utf8(Command::new(&binary).output().unwrap().stdout).unwrap();
    [source, binary].map(std::fs::remove_file).into_iter().for_each(Result::unwrap);
    let numbers = |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    output.lines().map(numbers).collect()
}

/// The seed chooses a domain and a selection for the refinement loop, and one of the other searches.
fn verdicts(seed: usize, text: &str) -> [Verdict; 2] {
    let program = compile(text, &Options { data_model: DataModel::Lp64, ..Options::default() });
    let domain = [Domain::Auto, Domain::Value, Domain::Predicate][seed % 3];
    let other = [Method::Bmc, Method::Fuzzer, Method::Bmc, Method::Houdini];
    [(Method::Refinement, domain), (other[seed / 7 % 4], Domain::Auto)].map(|(method, domain)| {
        let settings = settings(domain, Selection::ALL[seed % Selection::ALL.len()]);
        let analysis = Analysis::by(&[method], program.clone(), settings, Solver::child_process());
        spend(analysis, WORK).verdict()
    })
}

/// Whether some search gave the expected verdict. None may give the other.
fn is_settled(seed: usize, function: &str, error: &str, expected: Verdict) -> bool {
    let text = format!(
        "{function} int __VERIFIER_nondet_int(void); int main() {{
           int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
           if (x < -4 || x > 3 || y < -4 || y > 3) return 0;
           unsigned r = f{}(x, y);
           if ({error}) reach_error();
         }}",
        seed % BATCH
    );
    let verdicts = verdicts(seed, &text);
    let is_right = verdicts.iter().all(|verdict| [expected, Verdict::Unknown].contains(verdict));
    assert!(is_right, "seed {seed}: {verdicts:?}\n{text}");
    verdicts.contains(&expected)
}

#[test]
fn no_search_disagrees_with_the_compiler() {
    let count = std::env::var("HEAPLIGHT_PROGRAMS").map_or(60, |count| count.parse().unwrap());
    let (mut verified, mut failed) = (0, 0);
    for seeds in Vec::from_iter(0..count).chunks(BATCH) {
        let generate =
            |&seed: &usize| Generator::new(seed as u64).function(&format!("f{}", seed % BATCH));
        let functions: Vec<String> = seeds.iter().map(generate).collect();
        for ((&seed, function), results) in seeds.iter().zip(&functions).zip(results(&functions)) {
            let others: Vec<_> = results.iter().map(|result| format!("r != {result}u")).collect();
            let possible = format!("r == {}u", results.iter().nth(seed % results.len()).unwrap());
            verified +=
                usize::from(is_settled(seed, function, &others.join(" && "), Verdict::Verified));
            failed += usize::from(is_settled(seed, function, &possible, Verdict::Failed));
        }
    }
    println!(
        "Of {count} right programs {verified} verify, and of {count} wrong ones {failed} fail"
    );
    assert!(2 * verified.min(failed) >= count, "too few were settled");
}
