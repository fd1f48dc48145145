//! Runs the programs, in which `// error: WORDS` marks each line whose error has them in its id.

use std::rc::Rc;

use heaplight_chalice::{Options, compile};
use heaplight_solver::Solver;
use heaplight_source::Sources;
use heaplight_symex::{Settings, Techniques, Verification};
use heaplight_trace::{Outcome, Verdict};

use super::PROGRAMS;

pub fn run(solver: &Solver, text: &str, techniques: Techniques) -> (Outcome, Sources) {
    let has = |flag| text.lines().next().is_some_and(|line| line.contains(flag));
    let options = Options {
        check_leaks: has("--check-leaks"),
        defaults: has("--defaults"),
        auto_fold: has("--auto-fold"),
    };
    let mut sources = Sources::single("test.chalice", text);
    let program = Rc::new(compile(&mut sources, options).unwrap());
    let settings =
        Settings { techniques, audit: techniques == Techniques::default(), ..Settings::default() };
    let mut verification = Verification::new(program, sources.clone(), solver.clone(), settings);
    while !verification.advance().unwrap() {}
    (verification.outcome(), sources)
}

fn marks(text: &str) -> Vec<(u32, &str)> {
    (1..)
        .zip(text.lines())
        .filter_map(|(line, text)| Some((line, text.split_once("// error: ")?.1)))
        .collect()
}

#[test]
fn errors_are_where_they_are_marked() {
    let (solver, mut faults) = (Solver::child_process(), Vec::new());
    for text in PROGRAMS {
        let ((outcome, sources), marks) = (run(&solver, text, Techniques::default()), marks(text));
        let line_of = |span: heaplight_source::Span| sources.position(span.start).line;
        let source = |line: u32| text.lines().nth(line as usize - 1).unwrap().trim();
        for error in outcome
            .diagnostics
            .iter()
            .filter(|it| marks.iter().all(|mark| mark.0 != line_of(it.span)))
        {
            let line = line_of(error.span);
            faults.push(format!("unexpected at {line}: {}: {}", source(line), error.message));
        }
        for (line, words) in marks {
            if !outcome
                .diagnostics
                .iter()
                .any(|it| line_of(it.span) == line && it.id.contains(words))
            {
                faults.push(format!("missing at {line}: {}", source(line)));
            }
        }
        faults.extend(outcome.reason);
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_technique_proves_a_faulty_member() {
    let (solver, usual) = (Solver::child_process(), Techniques::default());
    for techniques in [
        Techniques { compression: false, disjointness: false, ..usual },
        Techniques { conditional_chunks: !usual.conditional_chunks, branch_on_pure: true, ..usual },
    ] {
        for text in PROGRAMS {
            let (outcome, sources) = run(&solver, text, techniques);
            for member in outcome.members.iter().filter(|it| it.verdict == Some(Verdict::Verified))
            {
                let lines = sources.position(member.span.start).line
                    ..=sources.position(member.span.end).line;
                assert!(
                    marks(text).iter().all(|mark| !lines.contains(&mark.0)),
                    "{} with {techniques:?}",
                    member.name
                );
            }
        }
    }
}

#[test]
fn conditional_chunks_keep_twenty_conditions_on_one_path() {
    let fields: String = (0..20).map(|n| format!("var f{n}: int ")).collect();
    let parameters: Vec<String> = (0..20).map(|n| format!("b{n}: bool")).collect();
    let claims: Vec<String> = (0..20).map(|n| format!("(b{n} ==> acc(f{n}))")).collect();
    let (parameters, claims) = (parameters.join(", "), claims.join(" && "));
    let text = format!(
        "class C {{ {fields} method m({parameters}) requires {claims} ensures {claims} {{}} }}"
    );
    let techniques = Techniques { conditional_chunks: true, ..Techniques::default() };
    let (outcome, _) = run(&Solver::child_process(), &text, techniques);
    assert_eq!((outcome.verdict, outcome.statistics.paths), (Verdict::Verified, 1));
}

#[test]
fn a_function_that_only_reads_is_not_trusted_to_end() {
    let text = "class C { var f: int function up(n: int): int requires rd(f) { up(n) + 1 } \
                method m() requires acc(f) { assert up(0) == up(0) + 1 } }";
    let (outcome, _) = run(&Solver::child_process(), text, Techniques::default());
    assert_eq!(outcome.verdict, Verdict::Unknown);
}
