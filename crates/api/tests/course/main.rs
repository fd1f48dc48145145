mod exercises;
mod explanations;
mod lessons;

use heaplight_api::course::{Grade, Submission, grade};
use heaplight_api::{Phase, Request, Run};
use heaplight_solver::Solver;
use serde_json::{Value, json};

thread_local! {
    static SOLVER: Solver = Solver::child_process();
}

fn run(request: &Request) -> Run {
    let mut run = Run::new(request.clone(), SOLVER.with(Solver::clone), true);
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
    let mut run = run(&request);
    let doubts = ask(&mut run, json!({ "symex": "doubts" }));
    let doubts = doubts.as_array().into_iter().flatten().filter(|doubt| doubt["isTotal"] == true);
    let unreached = doubts.map(|it| serde_json::from_value(it["span"].clone()).unwrap()).collect();
    grade(task, &Submission { request, verdict: run.outcome().verdict, unreached })
}
