mod diagnoses;
mod exercises;
mod explanations;
mod false_proofs;
mod lessons;
mod limits;
mod reuse;

use heaplight_api::course::{Grade, Submission, grade, probes};
use heaplight_api::{Phase, Request, Run};
use heaplight_solver::Solver;
use serde_json::{Value, json};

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

fn graded(task: &Request, request: Request) -> Grade {
    let mut runs: Vec<_> =
        std::iter::once(&request).chain(&probes(task, &request)).map(run).collect();
    let doubts: Vec<_> =
        runs.iter_mut().map(|run| ask(run, json!({ "symex": "doubts" }))).collect();
    let doubts = doubts.iter().filter_map(Value::as_array).flatten();
    let total = doubts.filter(|doubt| doubt["isTotal"] == true);
    let unreached = total.map(|it| serde_json::from_value(it["span"].clone()).unwrap()).collect();
    let mut verdicts = runs.iter().map(|run| run.outcome().verdict);
    let verdict = verdicts.next().unwrap();
    grade(task, &Submission { request, verdict, unreached, probes: verdicts.collect() })
}
