use heaplight_present::vcg::{RowRole, view};
use heaplight_solver::Solver;
use heaplight_source::Sources;
use heaplight_vcgen::{Settings, Verification};

fn verify(text: &str) -> (Verification, Sources) {
    let mut sources = Sources::single("a.vpr", text);
    let program = heaplight_viper::compile(&mut sources).unwrap().into();
    let settings = Settings { record: true, ..Settings::default() };
    let mut run = Verification::new(program, sources.clone(), Solver::child_process(), settings);
    while !run.advance().unwrap() {}
    (run, sources)
}

#[test]
fn the_formula_grows_from_the_postcondition_backwards() {
    let text = "method m(x: Int) returns (y: Int) requires x > 0 ensures y > 2 { y := x + 1 }";
    let (run, sources) = verify(text);
    let steps = run.trace().steps().iter().map(|step| sources.text(step.span));
    assert!(steps.eq(["y > 2", "y := x + 1", "x > 0", text]));

    let view = view(&run, 1, false).unwrap();
    let rows =
        view.formulas[0].rows.iter().map(|row| (&*row.text, row.role, row.is_new, row.has_failed));
    let expected = [
        ("y₁ = x₀ + 1", RowRole::Premise, true, false),
        ("y₁ > 2", RowRole::Check, false, true),
        ("true", RowRole::Rest, false, false),
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected);
    assert!(view.lines.iter().map(|line| &line.text).eq(["y₁ = x₀ + 1 ⇒ W₁", "y₁ > 2"]));
    assert_eq!(run.failures()[0].0, 0);
}

#[test]
fn every_step_has_a_formula() {
    let (run, _) = verify(include_str!("../../permissions/vcgen/tests/control.vpr"));
    for step in 0..run.trace().steps().len() as u32 {
        assert!(!view(&run, step, true).unwrap().formulas[0].rows.is_empty());
    }
}
