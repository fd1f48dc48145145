mod class;
mod exercises;
mod lessons;

use heaplight_api::{Memory, Phase, Program, Request, Run};
use heaplight_course::{Exercise, Grade, Grading};
use heaplight_solver::Solver;

thread_local! {
    static SOLVER: Solver = Solver::child_process();
}

fn begin(request: Request, record: bool) -> Run {
    Run::new(request, SOLVER.with(Solver::clone), record)
}

fn graded(exercise: Exercise, programs: Vec<Program>) -> Grade {
    let memory = Memory::default();
    let start = move |request| begin(request, false).with_memory(memory.clone());
    let mut grading = Grading::new(exercise, programs, start);
    let mut run = begin(grading.request().clone(), true);
    while grading.advance(&mut run) == Phase::Running {}
    grading.grade(&run)
}
