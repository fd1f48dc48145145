//! Generated programs, judged on all their inputs by GCC with its sanitizers.
//!
//! `HEAPLIGHT_PROGRAMS` sets how many are tried.

use std::process::Command;
use std::rc::Rc;

use heaplight_c::{Action, Fault, Options};
use heaplight_c_semantics::machine::{Code, Machine, Mode, Stop, Witness};
use heaplight_reach::{Analysis, Domain, Method, Selection};
use heaplight_solver::Solver;
use heaplight_trace::Verdict;

use crate::generator::{Generator, PRELUDE};
use crate::{compile, settings, spend};

const BATCH: usize = 100;
const WORK: u64 = 1_000_000;
/// Input `n` stands for `x = n / 4 - 2` and `y = n % 4 - 2`.
const INPUTS: usize = 16;

/// For each input, what a function returns, or none if the sanitizers stop it.
type Results = Vec<Option<u32>>;

/// Each run has a process of its own, since an error ends it.
const DRIVER: &str = r#"
#include <sys/wait.h>
#include <unistd.h>
void __asan_on_error(void) { _exit(1); }
int main(void) {
  for (size_t index = 0; index < sizeof functions / sizeof *functions; index++, dprintf(1, "\n"))
    for (int n = 0, status; n < 16; n++) {
      if (!fork()) dprintf(1, "%u ", functions[index](n / 4 - 2, n % 4 - 2)), _exit(0);
      wait(&status);
      if (status) dprintf(1, "undefined ");
    }
}"#;

fn name(seed: usize) -> String {
    format!("f{}", seed % BATCH)
}

fn judge(functions: &[String]) -> Vec<Results> {
    let binary = format!("{}/generated{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let source = format!("{binary}.c");
    let names: Vec<_> = (0..functions.len()).map(name).collect();
    let table = format!("unsigned (*functions[])(int, int) = {{{}}};", names.join(", "));
    std::fs::write(&source, [PRELUDE, &functions.concat(), &table, DRIVER].concat()).unwrap();
    let sanitizers = "-fsanitize=address,undefined,float-cast-overflow";
    let flags = [
        "-w",
        sanitizers,
        "-fsanitize-undefined-trap-on-error",
        "-fsigned-char",
        &source,
        "-o",
        &binary,
    ];
    assert!(Command::new("gcc").args(flags).status().unwrap().success());
    let options = "detect_leaks=0:symbolize=0:handle_segv=0:handle_sigfpe=0";
    let output = Command::new(&binary).env("ASAN_OPTIONS", options).output().unwrap().stdout;
    for path in [source, binary] {
        std::fs::remove_file(path).unwrap();
    }
    let row = |line: &str| line.split_whitespace().map(|word| word.parse().ok()).collect();
    String::from_utf8(output).unwrap().lines().map(row).collect()
}

/// A whole program that runs a function on the inputs that are allowed, and then does `last`.
fn program_text(seed: usize, function: &str, allowed: &[usize], last: &str) -> String {
    let mask: u32 = allowed.iter().map(|input| 1 << input).sum();
    format!(
        "{PRELUDE}{function} unsigned __VERIFIER_nondet_uint(void); int main() {{
           unsigned n = __VERIFIER_nondet_uint();
           if (n >= {INPUTS} || !({mask} >> n & 1)) return 0;
           unsigned r = {}((int)n / 4 - 2, (int)n % 4 - 2);
           {last}
         }}",
        name(seed)
    )
}

/// The machine must end each run as the compiled program does.
fn compare_runs(seed: usize, function: &str, results: &Results) {
    let text = program_text(seed, function, &Vec::from_iter(0..INPUTS), "exit(r);");
    let program = compile(&text, &Options::default());
    let mut machine = Machine::new(&program, Rc::new(Code::new(&program, Mode::Fast)));
    for (input, &expected) in results.iter().enumerate() {
        machine.restart(&program);
        let stop = machine.run(&program, &mut Witness::new(vec![input as u64], None), WORK);
        let found = match stop {
            Stop::Exited(edge)
                if let Action::Exit { status: Some(status) } = &program[edge].action =>
            {
                machine.evaluate(&program, status).map(|bits| bits as u32)
            }
            Stop::Error(edge) if program[edge].action.fault() != Some(Fault::Unsequenced) => None,
            _ => panic!("seed {seed}, input {input}: {stop:?}\n{text}"),
        };
        let error =
            if let Stop::Error(edge) = stop { &text[program[edge].span.range()] } else { "" };
        assert_eq!(found, expected, "seed {seed}, input {input}: `{error}`\n{text}");
    }
}

/// Whether some search gave the expected verdict. None may give the other. The seed chooses a
/// domain and a selection for the refinement loop, and one of the other searches.
fn is_settled(seed: usize, text: &str, expected: Verdict) -> bool {
    let program = compile(text, &Options::default());
    let domain = [Domain::Auto, Domain::Value, Domain::Predicate][seed % 3];
    let other = [Method::Bmc, Method::Fuzzer, Method::Bmc, Method::Houdini][seed / 7 % 4];
    let verdicts = [(Method::Refinement, domain), (other, Domain::Auto)].map(|(method, domain)| {
        let settings = settings(domain, Selection::ALL[seed % Selection::ALL.len()]);
        let analysis = Analysis::by(&[method], program.clone(), settings, Solver::child_process());
        spend(analysis, WORK).verdict()
    });
    let is_right = verdicts.iter().all(|verdict| [expected, Verdict::Unknown].contains(verdict));
    assert!(is_right, "seed {seed}: {verdicts:?}\n{text}");
    verdicts.contains(&expected)
}

/// A right program, and a wrong one that has one undefined input more, or else a false assertion.
fn questions(seed: usize, function: &str, results: &Results) -> [String; 2] {
    let (defined, undefined): (Vec<_>, Vec<_>) = (0..INPUTS).partition(|&it| results[it].is_some());
    let values: Vec<u32> = results.iter().flatten().copied().collect();
    let others: String = values.iter().map(|value| format!(" && r != {value}u")).collect();
    let right = program_text(seed, function, &defined, &format!("if (1{others}) reach_error();"));
    let wrong = if undefined.is_empty() {
        let last = format!("if (r == {}u) reach_error();", values[seed % INPUTS]);
        program_text(seed, function, &defined, &last)
    } else {
        program_text(
            seed,
            function,
            &[&defined[..], &[undefined[seed % undefined.len()]]].concat(),
            "",
        )
    };
    [right, wrong]
}

#[test]
fn no_search_disagrees_with_the_compiler() {
    let count = std::env::var("HEAPLIGHT_PROGRAMS").map_or(40, |count| count.parse().unwrap());
    let (mut verified, mut failed, mut undefined) = (0, 0, 0);
    for seeds in Vec::from_iter(0..count).chunks(BATCH) {
        let generate = |&seed: &usize| Generator::new(seed as u64).function(&name(seed));
        let functions: Vec<String> = seeds.iter().map(generate).collect();
        for ((&seed, function), results) in seeds.iter().zip(&functions).zip(judge(&functions)) {
            compare_runs(seed, function, &results);
            let [right, wrong] = questions(seed, function, &results);
            verified += usize::from(is_settled(seed, &right, Verdict::Verified));
            failed += usize::from(is_settled(seed, &wrong, Verdict::Failed));
            undefined += usize::from(results.contains(&None));
        }
    }
    println!("Of {count} functions, {undefined} have undefined behaviour on some input.");
    println!("Of the right programs {verified} verify, and of the wrong ones {failed} fail.");
    assert!(3 * verified.min(failed) >= count, "too few were settled");
    assert!(10 * undefined >= count && undefined < count, "the generator is one-sided");
}
