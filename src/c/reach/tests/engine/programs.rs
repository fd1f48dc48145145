//! Programs as students write them. Each must be settled within a fixed amount of work, so that a
//! loss of proving power fails a test.
//!
//! The head of each file says what to expect, with the checks that fail, and how to ask.

use std::fs;

use heaplight_c::{Options, Overflow};
use heaplight_reach::{Analysis, Domain, Settings};
use heaplight_solver::Solver;
use heaplight_trace::Verdict;

use crate::{compile, spend};

/// About a second. Most need a tenth of it.
const WORK: u64 = 100_000_000;

/// As in the file's head: `verified`, or `failed Memory`.
fn result(text: &str) -> String {
    let head: Vec<&str> = text.lines().take_while(|line| line.starts_with("//")).collect();
    let says = |words| head[2..].iter().any(|line| line.contains(words));
    let overflow = says("without overflow").then_some(Overflow::Ignore);
    let domain = if says("over predicates") { Domain::Predicate } else { Domain::Auto };
    let program = compile(text, &Options { overflow, ..Options::default() });
    let settings = Settings { domain, audit: true, ..Settings::default() };
    let analysis = spend(Analysis::new(program, settings, Solver::child_process()), WORK);
    let mut words = vec![format!("{:?}", analysis.verdict()).to_lowercase()];
    for &check in &analysis.checks {
        match analysis.decider(check).map(|attempt| attempt.verdict()) {
            Some(Verdict::Verified) => {}
            Some(_) => words.push(format!("{check:?}")),
            None => words.push(format!("({check:?} is open)")),
        }
    }
    words.join(" ")
}

#[test]
fn each_program_is_settled_within_the_budget() {
    let mut wrong = Vec::new();
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs")).unwrap();
    let files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    for file in &files {
        let text = fs::read_to_string(file).unwrap();
        let expected = text.lines().find_map(|line| line.strip_prefix("// expect: ")).unwrap();
        let found = result(&text);
        if found != expected {
            wrong.push(format!("{}: {found}", file.display()));
        }
    }
    assert!(files.len() >= 15 && wrong.is_empty(), "{wrong:#?}");
}
