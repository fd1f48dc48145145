//! What the check of a program with threads has found.

use heaplight_c::{Check, Program};
use heaplight_reach::Method;
use heaplight_schedules::{Bug, Doubt, Standing, ThreadCheck, ThreadStep};
use heaplight_source::{Diagnostic, Sources, Span};
use heaplight_trace::{Outcome, Statistics, StepId, Verdict};
use serde::Serialize;
use ts_rs::TS;

use crate::c_checks::{CheckState, CheckView, deed_at};
use crate::c_faults::fault_diagnostic;
use crate::lanes::{Lanes, ScheduleView, show_loss};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ScheduleStep")]
pub struct StepView {
    pub title: String,
    pub narration: String,
    pub schedule: Option<ScheduleView>,
    /// How many of its events have happened.
    pub happened: u32,
    pub has_failed: bool,
}

pub fn verdict(check: &ThreadCheck) -> Verdict {
    match doubt(check) {
        _ if !check.bugs.is_empty() => Verdict::Failed,
        None if check.is_finished() => Verdict::Verified,
        _ => Verdict::Unknown,
    }
}

pub fn outcome(check: &ThreadCheck) -> Outcome {
    let program = check.program();
    let mut diagnostics: Vec<_> = check.bugs.iter().map(|bug| error(program, bug)).collect();
    if let Some(log) = &check.deadlock {
        let span = log.events.last().map_or(Span::default(), |event| program[event.edge].span);
        let message = "Some schedule deadlocks: after this step, every thread waits for another.";
        diagnostics.push(Diagnostic::warning("threads.deadlock", span, message));
    }
    diagnostics.extend(program.warnings.iter().cloned());
    let is_open = check.is_finished() && verdict(check) == Verdict::Unknown;
    Outcome {
        verdict: verdict(check),
        reason: if is_open { doubt(check).map(|doubt| show_doubt(program, doubt)) } else { None },
        diagnostics,
        members: Vec::new(),
        statistics: Statistics { states: check.states() as u32, ..Statistics::default() },
    }
}

pub fn checks(check: &ThreadCheck, sources: &Sources) -> Vec<CheckView> {
    let program = check.program();
    let view = |(kind, standing): (Check, Standing)| {
        let state = match standing {
            Standing::Holds => CheckState::Holds,
            Standing::Fails(bug) => CheckState::Fails(&program[check.bugs[bug].run.error]),
            Standing::Open(doubt) => {
                CheckState::Unknown(check.is_finished().then(|| show_doubt(program, doubt)))
            }
        };
        let by = (!matches!(standing, Standing::Open(_))).then_some(Method::Schedules);
        CheckView { by, ..CheckView::new(kind, state, sources) }
    };
    check.standings().into_iter().map(view).collect()
}

pub fn span_of(program: &Program, bug: &Bug) -> Span {
    program[bug.run.error].span
}

pub fn step_view(check: &ThreadCheck, step: StepId) -> Option<StepView> {
    let program = check.program();
    let plain = |title: &str, narration| StepView {
        title: title.into(),
        narration,
        schedule: None,
        happened: 0,
        has_failed: false,
    };
    let of_bug = |bug: usize, happened: usize, narration| {
        let earlier: usize = check.bugs[..bug].iter().map(|bug| bug.log.events.len()).sum();
        let log = &check.bugs[bug].log;
        StepView {
            schedule: Some(lanes(program, &check.bugs[bug]).view(1 + earlier as u32)),
            happened: happened as u32,
            has_failed: happened == log.events.len(),
            ..plain("A schedule that fails", narration)
        }
    };
    Some(match check.trace.get(step)?.content {
        ThreadStep::Event { bug, event } if event + 1 < check.bugs[bug].log.events.len() => {
            of_bug(bug, event + 1, lanes(program, &check.bugs[bug]).narration(event))
        }
        ThreadStep::Event { bug, event } => {
            of_bug(bug, event + 1, error(program, &check.bugs[bug]).message)
        }
        ThreadStep::Conclusion if let Some(bug) = check.bugs.first() => {
            of_bug(0, bug.log.events.len(), error(program, bug).message)
        }
        ThreadStep::Conclusion => match doubt(check) {
            Some(doubt) => plain(
                "No verdict",
                format!("No schedule was found to fail, but {}.", show_doubt(program, doubt)),
            ),
            None => plain(
                "No schedule fails",
                format!(
                    "All {} states were visited, and none has an error. Every schedule that was left out \
                     differs from one of these only in the order of steps that cannot affect each other.",
                    check.states()
                ),
            ),
        },
        ThreadStep::Search => {
            let narration = "Each read or write of shared data is one step, and after any step another \
                thread may take over. The search follows all these schedules, the shortest first.";
            let schedule = if check.is_finished() { check.bugs.first() } else { None };
            StepView {
                schedule: schedule.map(|bug| lanes(program, bug).view(1)),
                ..plain("Try every schedule", narration.into())
            }
        }
    })
}

fn lanes<'a>(program: &'a Program, bug: &'a Bug) -> Lanes<'a> {
    Lanes { program, log: &bug.log, first: "main" }
}

fn error(program: &Program, bug: &Bug) -> Diagnostic {
    let mut error = fault_diagnostic(program, bug.run.error, &bug.operands, bug.run.misuse);
    let switches =
        bug.log.events.windows(2).filter(|pair| pair[0].thread != pair[1].thread).count();
    let thread = lanes(program, bug).name(bug.thread);
    error.message += &match switches {
        0 => format!(" It happens in `{thread}`, before any other thread takes a step."),
        1 => format!(" It happens in `{thread}`, after one switch between threads."),
        _ => format!(" It happens in `{thread}`, after {switches} switches between threads."),
    };
    error
}

fn doubt(check: &ThreadCheck) -> Option<Doubt> {
    let open = check.standings().into_iter().find_map(|(_, standing)| match standing {
        Standing::Open(doubt) => Some(doubt),
        _ => None,
    });
    open.or(check.doubt())
}

fn show_doubt(program: &Program, doubt: Doubt) -> String {
    match doubt {
        Doubt::TooManyStates => "the threads have more states than can be visited".into(),
        Doubt::DependsOnData(edge) => {
            format!(
                "whether a thread can {} depends on inputs, of which only some were tried",
                deed_at(&program[edge])
            )
        }
        Doubt::Lost(cause) => format!("a schedule {}", show_loss(program, cause)),
    }
}
