//! An exercise is solved if it verifies with its fixed regions unchanged, and with no way around
//! the proof. The page and the command line both grade by this one rule.

use heaplight_source::{Refusal, Sources, Span};
use heaplight_trace::Verdict;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::compiled::Compiled;
use super::fixed::Tokens;
use super::probes::waypoints;
use super::shortcuts::{Finding, shortcuts};
use crate::engines::permissions;
use crate::{Language, Options, Program, Request};

/// A student's request, and what running it gave.
#[derive(Deserialize, TS)]
pub struct Submission {
    pub request: Request,
    pub verdict: Verdict,
    /// The places that verify only because nothing reaches them.
    pub unreached: Vec<Span>,
    /// The verdicts of its [`probes`](super::probes), which are run only if it verifies.
    pub probes: Vec<Verdict>,
}

#[derive(Debug, Serialize, TS)]
pub struct Grade {
    pub solved: bool,
    pub verdict: Verdict,
    pub breaches: Vec<Breach>,
}

/// A rule of the exercise that a submission breaks.
#[derive(Debug, Serialize, TS)]
pub struct Breach {
    pub line: u32,
    pub message: String,
}

pub fn grade(task: &Request, submission: &Submission) -> Grade {
    let Submission { request, verdict, unreached, probes } = submission;
    let mut unreached = unreached.clone();
    for (start, verdict) in waypoints(task, request).into_iter().zip(probes) {
        // A probe is rejected if its place turns out to hold no statement.
        if !matches!(verdict, Verdict::Failed | Verdict::Rejected) {
            unreached.push(Span { start, end: start });
        }
    }
    let mut breaches = Vec::new();
    if task.programs.len() != request.programs.len()
        || task.language() != request.language()
        || meaning(&task.options) != meaning(&request.options)
    {
        let message = "The language and the options must be those of the exercise.".into();
        breaches.push(Breach { line: 1, message });
    } else if let Some(language) = task.language() {
        if task.programs.iter().all(|given| Tokens::new(given, language).regions.is_empty()) {
            let message = "The task has no fixed region, so any program would do.".into();
            breaches.push(Breach { line: 1, message });
        }
        for (given, answer) in task.programs.iter().zip(&request.programs) {
            let sources = Sources::single(&answer.name, &answer.text);
            let findings = findings(given, answer, language, &task.options, &unreached);
            let locate = |(span, message): Finding| Breach {
                line: sources.position(span.start.min(answer.text.len() as u32)).line,
                message,
            };
            breaches.extend(findings.into_iter().map(locate));
        }
    }
    Grade {
        solved: *verdict == Verdict::Verified && breaches.is_empty(),
        verdict: *verdict,
        breaches,
    }
}

/// The options that decide what is proved, as opposed to how.
fn meaning(options: &Options) -> Options {
    let Options { audit, techniques, domain, select, .. } = Options::default();
    Options { audit, techniques, domain, select, ..options.clone() }
}

fn findings(
    given: &Program,
    answer: &Program,
    language: Language,
    options: &Options,
    unreached: &[Span],
) -> Vec<Finding> {
    let (task, mut tokens) = (Tokens::new(given, language), Tokens::new(answer, language));
    if let Err(missing) = tokens.adopt_regions(&task) {
        let start = task.span(missing).start as usize;
        let line_start = given.text[..start].rfind('\n').map_or(0, |index| index + 1);
        let line = given.text[line_start..].lines().next().unwrap_or_default().trim();
        let place = tokens.span(tokens.regions.last().map_or(0, |region| region.end));
        return vec![(place, format!("A fixed region is changed, at `{line}`."))];
    }
    let mut findings = shortcuts(&task, &tokens, language);
    let compile = |program: &Program| {
        let mut sources = Sources::single(&program.name, &program.text);
        permissions::lower(language, options, &mut sources, &|_| None)
    };
    if language != Language::C {
        match (compile(given), compile(answer)) {
            (Ok(before), Ok(after)) => {
                let before = Compiled::new(&task, &before);
                let after = Compiled::new(&tokens, &after);
                findings.extend(after.departures(&before));
                findings.extend(after.endless(&before, language));
            }
            (Err(_), _) => {
                findings.push((Span::default(), "The task is not a valid program.".into()))
            }
            (_, Err(Refusal::Unsupported(cause))) => findings.push((cause.span, cause.message)),
            (_, Err(Refusal::Invalid(errors))) => {
                findings.extend(errors.into_iter().take(1).map(|it| (it.span, it.message)))
            }
        }
    }
    let message = "No run was found that gets here, so the proof may be empty.";
    findings.extend(unreached.iter().map(|&span| (span, message.into())));
    findings.sort();
    findings
}
