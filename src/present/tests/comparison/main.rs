//! Comparisons of two C programs, and checks of threads, as people see them.

mod against_gcc;
mod contract;
mod generated;
mod schedules;
mod sequential;
mod threads;

use heaplight_c::{DataModel, Options, Overflow};
use heaplight_equiv::model::Both;
use heaplight_equiv::{Comparison, Question};
use heaplight_present::equiv::{self as present, Mapping, StepView};
use heaplight_solver::Solver;
use heaplight_source::{Refusal, Sources};
use heaplight_trace::{Outcome, Verdict};

thread_local! {
    static SOLVER: Solver = Solver::child_process();
}

struct Compared {
    comparison: Comparison,
    sources: Sources,
}

fn total() -> Options {
    Options::default()
}

/// The question of the talk.
fn partial() -> Options {
    Options {
        partial: true,
        overflow: Some(Overflow::Wrap),
        data_model: DataModel::Ilp32,
        ..total()
    }
}

impl Compared {
    fn start(old: &str, new: &str, options: Options) -> Result<Compared, Refusal> {
        let mut sources = Sources::default();
        let files = Both { old: sources.add("old.c", old), new: sources.add("new.c", new) };
        let question = Question { options, entry: None };
        let comparison = Comparison::new(
            Both { old: &files.old, new: &files.new },
            question,
            SOLVER.with(Solver::clone),
        );
        Ok(Compared { comparison: comparison.map_err(present::refusal)?, sources })
    }

    fn run(old: &str, new: &str, options: Options) -> Compared {
        let started = Compared::start(old, new, options);
        let mut compared = started.unwrap_or_else(|refusal| panic!("{refusal:?}\n{old}\n{new}"));
        while !compared.comparison.advance().unwrap() {}
        compared
    }

    fn outcome(&self) -> Outcome {
        present::outcome(&self.comparison, &self.sources)
    }

    fn verdict(&self) -> Verdict {
        self.outcome().verdict
    }

    fn mapping(&self) -> Mapping {
        present::mapping(&self.comparison, 0)
    }

    fn step(&mut self, step: u32) -> StepView {
        present::step_view(&mut self.comparison, step, &self.sources).unwrap().unwrap()
    }
}

/// In the text, `«old|new»` marks what differs between the versions.
fn versions(text: &str) -> [String; 2] {
    [0, 1].map(|side| {
        let parts = text.split(['«', '»']).enumerate();
        parts
            .map(
                |(index, part)| {
                    if index % 2 == 0 { part } else { part.split('|').nth(side).unwrap() }
                },
            )
            .collect()
    })
}

/// Also makes the view of each step, none of which may fail.
#[track_caller]
fn check_with(text: &str, verdict: Verdict, options: Options) -> Compared {
    let [old, new] = versions(text);
    let mut compared = Compared::run(&old, &new, options);
    assert_eq!(compared.verdict(), verdict, "{text}\n{:?}", compared.outcome());
    for step in 0..compared.comparison.trace.steps().len().min(20) {
        assert!(!compared.step(step as u32).narration.is_empty());
    }
    compared
}

#[track_caller]
fn check(text: &str, verdict: Verdict) -> Compared {
    check_with(text, verdict, partial())
}

#[track_caller]
fn check_total(text: &str, verdict: Verdict) -> Compared {
    check_with(text, verdict, total())
}

/// The reason for the verdict, or its error.
fn message(compared: &Compared) -> String {
    let mut outcome = compared.outcome();
    outcome.reason.unwrap_or_else(|| outcome.diagnostics.remove(0).message)
}

fn label(compared: &Compared, name: &str) -> String {
    compared.mapping().functions.into_iter().find(|it| it.name == name).unwrap().label
}

fn typed(compared: &mut Compared, input: &[&str]) -> present::OutputsView {
    let fields: Vec<_> = input.iter().map(|&field| field.into()).collect();
    present::outputs(&mut compared.comparison.cases[0], &fields, &compared.sources)
}

/// The outputs of each version for an input, each as its values with spaces between them.
fn outputs(compared: &mut Compared, input: &[&str]) -> [Vec<String>; 2] {
    let view = typed(compared, input);
    let is_whole = |note: &String| note.contains("deadlock") || note.contains("never ends");
    assert!(view.notes.iter().all(is_whole), "{:?}", view.notes);
    [0, 1].map(|side| {
        let rows = view.rows.iter().filter(|row| [row.old, row.new][side]);
        let mut texts: Vec<_> = rows
            .map(|row| row.values.iter().map(|field| &*field.value).collect::<Vec<_>>().join(" "))
            .collect();
        texts.sort();
        texts
    })
}

/// A program whose entry starts two threads. They see its inputs as `in`.
fn two_threads(globals: &str, first: &str, second: &str) -> String {
    format!(
        "#include <pthread.h>\n#include <semaphore.h>\n{globals}
        void *first(void *argument) {{ int in = (long)argument; {first} return 0; }}
        void *second(void *argument) {{ int in = (long)argument; {second} return 0; }}
        void run(long in1, long in2) {{
          pthread_t a, b;
          pthread_create(&a, 0, first, (void *)in1);
          pthread_create(&b, 0, second, (void *)in2);
          pthread_join(a, 0);
          pthread_join(b, 0);
        }}"
    )
}
