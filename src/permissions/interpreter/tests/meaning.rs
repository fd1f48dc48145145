//! Each member of these programs says what the interpreter must find: a line with `// fails: Fault`
//! is where its failing run ends, a member marked `// undecided: Reason` has no failing run for
//! that reason, and all others pass.

use heaplight_interpreter::{Budgets, Interpreter, Value};
use heaplight_source::Sources;

const BUDGETS: Budgets =
    Budgets { steps_of_a_run: 3_000, steps_of_a_phase: 20_000, runs_of_a_phase: 300 };

fn interpreter(sources: &mut Sources) -> Interpreter {
    if sources.files()[0].name.ends_with(".chalice") {
        return Interpreter::of_chalice(&heaplight_chalice::checked(sources).unwrap(), false);
    }
    Interpreter::of_viper(heaplight_viper::compile_as_written(sources).unwrap(), false)
}

fn check(name: &str, text: &str) {
    let mut sources = Sources::single(name, text);
    let interpreter = interpreter(&mut sources);
    let line_of = |offset| sources.position(offset).line as usize;
    for (member, name, span) in interpreter.members() {
        let lines = text.lines().enumerate().take(line_of(span.end)).skip(line_of(span.start) - 1);
        let marks = lines.filter_map(|(index, line)| Some((index + 1, line.split_once("// ")?.1)));
        let expected = marks.last().map(|(line, mark)| (line, mark.to_string()));
        let finding = interpreter.search(member, BUDGETS);
        let found = match (&finding.failing, finding.passed) {
            (Some(run), _) => {
                let place = run.steps.last().unwrap().span;
                let fault = format!("{:?}", run.failure.fault);
                Some((line_of(place.start), format!("fails: {}", fault.split(' ').next().unwrap())))
            }
            (None, 0) => {
                let reason = finding.undecided.unwrap_or_else(|| panic!("{name} has no run"));
                Some((line_of(span.start), format!("undecided: {reason:?}")))
            }
            (None, _) => None,
        };
        assert_eq!(found, expected, "in {name}");
    }
}

#[test]
fn viper_means_what_its_programs_say() {
    check("a.vpr", include_str!("meaning.vpr"));
}

#[test]
fn chalice_means_what_its_programs_say() {
    check("a.chalice", include_str!("meaning.chalice"));
}

#[test]
fn a_failing_run_is_as_small_as_can_be() {
    let text = "method m(s: Seq[Int], k: Int) requires k == 70 { assert |s| < 2 || s[1] != k }";
    let interpreter = interpreter(&mut Sources::single("a.vpr", text));
    let run = interpreter.search(interpreter.members()[0].0, Budgets::default()).failing.unwrap();
    let input = run.steps[0].state.store["s"].value();
    assert_eq!(input, Some(&Value::Seq([Value::Int(0), Value::Int(70)].into())));
}
