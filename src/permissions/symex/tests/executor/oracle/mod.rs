//! Random programs, run by an interpreter that tracks permissions and shares nothing with the
//! engines. A program that fails in some run must not verify.
//!
//! `HEAPLIGHT_PROGRAMS` sets how many are tried.

mod generate;
mod interpret;
mod syntax;

use heaplight_solver::Solver;
use heaplight_source::Sources;
use heaplight_symex::Techniques;
use heaplight_trace::{Outcome, Verdict};

use crate::verify;

fn by_verification_conditions(text: &str) -> Outcome {
    let mut sources = Sources::single("a.vpr", text);
    let program = heaplight_viper::compile(&mut sources, &|_| None).unwrap();
    let settings = heaplight_vcgen::Settings { record: false, measure: false, audit: false };
    let mut run = heaplight_vcgen::Verification::new(
        program.into(),
        sources,
        Solver::child_process(),
        settings,
    );
    while !run.advance().unwrap() {}
    run.outcome()
}

/// Each bit of the number sets one switch.
fn techniques(number: u64) -> Techniques {
    let [join_branches, compression, disjointness, conditional_chunks, branch_on_pure] =
        [1, 2, 4, 8, 16].map(|bit| (number ^ 7) & bit != 0);
    Techniques { compression, disjointness, conditional_chunks, branch_on_pure, join_branches }
}

fn is_verified(outcome: &Outcome, name: &str) -> bool {
    outcome
        .members
        .iter()
        .any(|member| member.name == name && member.verdict == Some(Verdict::Verified))
}

#[test]
fn what_fails_in_a_run_is_never_verified() {
    let count: u64 = std::env::var("HEAPLIGHT_PROGRAMS").map_or(90, |count| count.parse().unwrap());
    let (mut verified, mut false_proofs) = (0, Vec::new());
    for seed in 0..count {
        let text = generate::program(seed);
        let outcome = match seed % 4 {
            0 => by_verification_conditions(&text),
            1 => verify(&text, Techniques::default(), false).0.outcome(),
            _ => verify(&text, techniques(seed / 4), false).0.outcome(),
        };
        if is_verified(&outcome, "faulty") {
            println!("Seed {seed} has a false proof:\n{text}");
            false_proofs.push(seed);
        }
        verified += u64::from(is_verified(&outcome, "sound"));
    }
    println!("{verified} of {count} programs verify without their faulty last statement");
    assert_eq!(false_proofs, [0; 0]);
    assert!(verified * 3 > count, "too few programs get as far as their fault: {verified}");
}
