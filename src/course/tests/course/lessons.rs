//! Every program in a lesson gives what the lesson states, and every link finds its step.

use std::collections::BTreeSet;

use heaplight_api::{Move, Phase, Run};
use heaplight_course::{Lesson, Listing};
use serde_json::json;

use crate::{begin, graded};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/lessons");

/// With `LESSON=name` in the environment, only the files whose names contain it are run.
fn lessons(filter: &str) -> Vec<(String, String)> {
    let paths = std::fs::read_dir(FOLDER).unwrap().map(|it| it.unwrap().path());
    let paths: BTreeSet<_> = paths.map(|path| path.display().to_string()).collect();
    let read = |path: String| (path.clone(), std::fs::read_to_string(path).unwrap());
    paths.into_iter().filter(|path| path[FOLDER.len()..].contains(filter)).map(read).collect()
}

#[test]
fn every_statement_is_true() {
    let mut faults = Vec::new();
    for (path, text) in lessons(&std::env::var("LESSON").unwrap_or_default()) {
        let lesson = Lesson::read(&text).unwrap_or_else(|error| panic!("{path}: {error}"));
        assert!(lesson.exercises().next().is_some(), "{path} has no exercise");
        for listing in lesson.listings() {
            let mut run = begin(listing.request.clone(), true);
            while run.advance() == Phase::Running {}
            let found =
                [results(listing, &run), links(&lesson, listing, &mut run), solution(listing)];
            faults
                .extend(found.concat().iter().map(|it| format!("{path}, {}: {it}", listing.name)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_term_is_defined_once() {
    let lessons: Vec<_> = lessons("").iter().map(|(_, text)| Lesson::read(text).unwrap()).collect();
    let defined: Vec<_> = lessons.iter().flat_map(|lesson| lesson.glossary.keys()).collect();
    let used = lessons.iter().flat_map(|lesson| &lesson.terms).chain(defined.iter().copied());
    let wrong: BTreeSet<_> =
        used.filter(|term| defined.iter().filter(|other| *other == term).count() != 1).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_faulty_lesson_is_refused() {
    let error = |text| Lesson::read(text).unwrap_err().to_string();
    assert_eq!(error("# A\n\nB\n\n```c file=a.c\n```"), "Line 5: `a.c` has no text.");
    assert_eq!(error("# A\n\nB\n\n[c](step:d)"), "The link `step:d` leads nowhere.");
}

fn results(listing: &Listing, run: &Run) -> Vec<String> {
    let (report, mut faults) = (run.report(0.0), Vec::new());
    let errors: BTreeSet<_> = report.errors.iter().map(|it| (it.id.clone(), it.line)).collect();
    let has_other_errors =
        !listing.errors.is_empty() && errors != listing.errors.iter().cloned().collect();
    if Some(report.verdict) != listing.expected || has_other_errors {
        faults.push(format!("is {:?} {:?} {:?}", report.verdict, report.reason, report.errors));
    }
    let statistics = json!(report.stats);
    for count in &listing.counts {
        if statistics[&count.name].as_u64().map(|it| it.cmp(&count.number)) != Some(count.order) {
            faults.push(format!("has {} {}", statistics[&count.name], count.name));
        }
    }
    faults
}

fn links(lesson: &Lesson, listing: &Listing, run: &mut Run) -> Vec<String> {
    let engine = json!(listing.request.engine());
    let mut faults = Vec::new();
    for (address, link) in lesson.links.iter().filter(|(_, link)| link.listing == listing.name) {
        let Some(mark) = link.mark.clone() else { continue };
        let Some(place) = run.navigate(&Move::Marked(mark)) else {
            faults.push(format!("{address} finds no step"));
            continue;
        };
        let query = json!({ engine.as_str().unwrap(): { "step": place.id } });
        let view = json!(run.inspect(serde_json::from_value(query).unwrap()).unwrap());
        for text in link.shows.iter().filter(|text| !view.to_string().contains(*text)) {
            faults.push(format!("{address} does not show {text:?}, but {:.300}", view.to_string()));
        }
    }
    faults
}

fn solution(listing: &Listing) -> Vec<String> {
    if listing.points.is_none() {
        return Vec::new();
    }
    let blank = listing.request.programs.clone();
    let mut solution = blank.clone();
    for program in &mut solution {
        let solved = listing.solution.iter().find(|it| it.name == program.name);
        program.text = solved.unwrap_or(program).text.clone();
    }
    match (graded(listing.exercise(), blank), graded(listing.exercise(), solution)) {
        (before, after) if before.solved || !after.solved => vec![format!("{before:?} {after:?}")],
        _ => Vec::new(),
    }
}
