//! Prints how many tasks of a suite each selection strategy solves with explicit values.
//!
//!     cargo run --release -p heaplight-reach --example selection -- FOLDER [MILLIONS OF WORK]
//!
//! The folder has a `cases.tsv` with the columns file, verdict, errors and options. The budget is
//! counted in work, so the table is the same on every machine.

use std::error::Error;
use std::fs;

use heaplight_c::{DataModel, Options, Overflow, Program, Property};
use heaplight_reach::{Analysis, Domain, Selection, Settings};
use heaplight_solver::Solver;
use heaplight_source::Sources;
use heaplight_trace::Verdict;

const CATEGORIES: [(&str, &[&str]); 4] = [
    ("Device drivers", &["ldv-linux", "ldv-commit"]),
    ("ECA", &["eca"]),
    ("Product lines", &["product-lines"]),
    ("Sequentialized", &["systemc", "seq-mthreaded"]),
];
const STRATEGIES: [Selection; 4] =
    [Selection::Shortest, Selection::Longest, Selection::DomainBest, Selection::DomainWorst];

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("which folder?")?;
    let work = 1_000_000 * arguments.next().map_or(Ok(20), |millions| millions.parse::<u64>())?;
    let cases = fs::read_to_string(format!("{folder}/cases.tsv"))?;
    println!(
        "| Category | Tasks | Shortest | Longest | Best score | Worst score | Oracle best | Oracle worst |"
    );
    println!("|---|{}", "--:|".repeat(7));
    let mut total = [0; 7];
    for (name, prefixes) in CATEGORIES {
        let mut row = [0; 7];
        for case in
            cases.lines().filter(|case| prefixes.iter().any(|prefix| case.starts_with(prefix)))
        {
            let [file, expected, _, flags, ..] = case.split('\t').collect::<Vec<_>>()[..] else {
                continue;
            };
            let program = compile(&format!("{folder}/{file}"), flags)?;
            let expected = if expected == "verified" { Verdict::Verified } else { Verdict::Failed };
            let solved = STRATEGIES.map(|select| verdict(&program, select, work) == expected);
            let oracles = [solved.contains(&true), !solved.contains(&false)];
            for (column, counts) in [true].into_iter().chain(solved).chain(oracles).enumerate() {
                row[column] += u32::from(counts);
                total[column] += u32::from(counts);
            }
        }
        print_row(name, row);
    }
    print_row("All", total);
    Ok(())
}

fn compile(path: &str, flags: &str) -> Result<Program, Box<dyn Error>> {
    let options = Options {
        data_model: if flags.contains("LP64") { DataModel::Lp64 } else { DataModel::Ilp32 },
        error_label: flags
            .split(' ')
            .skip_while(|&flag| flag != "--error-label")
            .nth(1)
            .map(Into::into),
        pure_externals: flags.contains("--pure-externals"),
        properties: vec![Property::UnreachCall],
        overflow: Some(Overflow::Wrap),
        ..Options::default()
    };
    let file = Sources::default().add(path, &String::from_utf8_lossy(&fs::read(path)?));
    Ok(heaplight_c::compile(&file, &options).map_err(|refusal| format!("{path}: {refusal:?}"))?)
}

fn verdict(program: &Program, select: Selection, work: u64) -> Verdict {
    let settings = Settings { domain: Domain::Value, select, ..Settings::default() };
    let mut analysis = Analysis::new(program.clone(), settings, Solver::child_process());
    while analysis.advance() == Ok(false) && analysis.work() < work {}
    analysis.verdict()
}

fn print_row(name: &str, counts: [u32; 7]) {
    println!("| {name} | {} |", counts.map(|count| count.to_string()).join(" | "));
}
