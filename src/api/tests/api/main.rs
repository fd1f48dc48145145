mod diagnoses;
mod explanations;
mod false_proofs;
mod limits;
mod reuse;

use heaplight_api::{Phase, Request, Run};
use heaplight_solver::Solver;
use serde_json::Value;

thread_local! {
    static SOLVER: Solver = Solver::child_process();
}

fn run(request: &Request) -> Run {
    finish(begin(request, true))
}

fn begin(request: &Request, record: bool) -> Run {
    Run::new(request.clone(), SOLVER.with(Solver::clone), record)
}

fn finish(mut run: Run) -> Run {
    while run.advance() == Phase::Running {}
    run
}

/// Asks as the page does, and gives the answer without its two tags.
fn ask(run: &mut Run, query: Value) -> Value {
    let Ok(query) = serde_json::from_value(query) else { return Value::Null };
    let answer = serde_json::to_value(run.inspect(query).unwrap()).unwrap();
    let inside = |value: &Value| value.as_object()?.values().next().cloned();
    inside(&answer).as_ref().and_then(inside).unwrap_or_default()
}
