mod generated;
mod sequential;
mod threads;

use heaplight_equiv::Comparison;
use heaplight_solver::Solver;
use heaplight_source::{Refusal, Sources};
use heaplight_trace::Verdict;

thread_local! {
    static SOLVER: Solver = Solver::child_process();
}

fn start(old: &str, new: &str) -> Result<Comparison, Refusal> {
    let mut sources = Sources::default();
    let files = [sources.add("old.c", old), sources.add("new.c", new)];
    Comparison::new([&files[0], &files[1]], &Default::default(), None, SOLVER.with(Solver::clone))
}

fn compare(old: &str, new: &str) -> Comparison {
    let mut comparison =
        start(old, new).unwrap_or_else(|refusal| panic!("{refusal:?}\n{old}\n{new}"));
    while !comparison.advance().unwrap() {}
    comparison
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
fn check(text: &str, verdict: Verdict) -> Comparison {
    let [old, new] = versions(text);
    let mut comparison = compare(&old, &new);
    assert_eq!(comparison.outcome().verdict, verdict, "{text}\n{:?}", comparison.outcome());
    for step in 0..comparison.trace().steps().len().min(20) {
        assert!(comparison.step_view(step as u32).unwrap().is_some());
    }
    comparison
}

fn label(comparison: &Comparison, name: &str) -> String {
    comparison
        .overview()
        .functions
        .into_iter()
        .find(|function| function.name == name)
        .unwrap()
        .label
}

/// The outputs of each version for an input, each as its values with spaces between them.
fn outputs(comparison: &Comparison, input: &[&str]) -> [Vec<String>; 2] {
    let view = comparison.outputs(&input.iter().map(|&field| field.into()).collect::<Vec<_>>());
    assert!(
        view.notes.iter().all(|note| note.contains("deadlock") || note.contains("never ends")),
        "{:?}",
        view.notes
    );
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
