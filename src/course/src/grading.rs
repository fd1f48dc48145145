//! An exercise is solved if the answer verifies, breaks no rule and passes its trials. The page and
//! the command line both grade by this.

use std::collections::VecDeque;

use heaplight_api::{Language, Move, Phase, Program, Request, Run};
use heaplight_outline::Outline;
use heaplight_source::{Severity, Sources, Span};
use heaplight_trace::{Outcome, StepName, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::answer::{Answer, significance};
use crate::calls::Calls;
use crate::finding::{Finding, Reason};
use crate::rules;
use crate::task::{Exercise, Task};
use crate::trials::{Expected, Subject, Trial};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Grade {
    pub solved: bool,
    pub verdict: Verdict,
    pub breaches: Vec<Breach>,
    /// The verifier's first error, or why it gave no verdict.
    pub error: Option<Breach>,
    /// The step that has that error.
    pub step: Option<StepName>,
}

/// Something that is wrong with an answer.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Breach {
    pub line: u32,
    pub message: String,
}

/// An answer on its way to a grade. Like a [`Run`], it advances in small slices.
pub struct Grading {
    exercise: Exercise,
    request: Request,
    start: Box<dyn Fn(Request) -> Run>,
    /// Each with the number of its program. None until the rules have been checked.
    trials: Option<VecDeque<(usize, Trial)>>,
    current: Option<Run>,
    findings: Vec<(usize, Finding)>,
    phase: Phase,
}

impl Exercise {
    /// An answer is always run with the task's options and files.
    pub fn request_for(&self, programs: Vec<Program>) -> Request {
        Request { programs, choices: Vec::new(), ..self.request.clone() }
    }
}

impl Grading {
    /// `start` begins a run that keeps no steps.
    pub fn new(
        exercise: Exercise,
        programs: Vec<Program>,
        start: impl Fn(Request) -> Run + 'static,
    ) -> Grading {
        Grading {
            request: exercise.request_for(programs),
            exercise,
            start: Box::new(start),
            trials: None,
            current: None,
            findings: Vec::new(),
            phase: Phase::Running,
        }
    }

    /// What the answer's own run is to verify.
    pub fn request(&self) -> &Request {
        &self.request
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// Takes a slice of the answer's own run, and after its end one of the trials.
    pub fn advance(&mut self, own: &mut Run) -> Phase {
        if self.phase == Phase::Running {
            self.phase = match own.advance() {
                Phase::Finished if self.trials.is_none() => self.plan(own.outcome().verdict),
                Phase::Finished => self.advance_trial(),
                unfinished => unfinished,
            };
        }
        self.phase
    }

    pub fn stop(&mut self, reason: &str) {
        self.phase = Phase::Finished;
        if self.trials.is_some() {
            self.findings.push((0, (Span::default(), Reason::Unfinished(reason.into()))));
        }
    }

    fn plan(&mut self, verdict: Verdict) -> Phase {
        let mut trials = VecDeque::new();
        let given = &self.exercise.request;
        let language = given.language().filter(|_| given.engine() == self.request.engine());
        match language.filter(|&language| Some(language) == self.request.language()) {
            None => self.findings.push((0, (Span::default(), Reason::OtherLanguage))),
            Some(_) if verdict == Verdict::Rejected => {}
            Some(language) => {
                let mut has_regions = false;
                for (file, pair) in given.programs.iter().zip(&self.request.programs).enumerate() {
                    let (findings, own, is_fixed) = self.examine(language, file, pair);
                    self.findings.extend(findings.into_iter().map(|finding| (file, finding)));
                    trials.extend(own.into_iter().map(|trial| (file, trial)));
                    has_regions |= is_fixed;
                }
                if !has_regions {
                    self.findings.push((0, (Span::default(), Reason::NothingFixed)));
                }
            }
        }
        let goes_on = verdict == Verdict::Verified && self.findings.is_empty();
        self.trials = Some(trials);
        if goes_on { Phase::Running } else { Phase::Finished }
    }

    /// The rules that one program breaks, its trials, and whether its task fixes anything.
    fn examine(
        &self,
        language: Language,
        file: usize,
        (given, own): (&Program, &Program),
    ) -> (Vec<Finding>, Vec<Trial>, bool) {
        let library = &self.request.library;
        let sources = [given, own].map(|program| program.among(library));
        let outline = language.outline(&sources[0]);
        let significant = significance(&outline, language);
        let task = Task::read(outline, &significant);
        let (findings, trials) =
            self.compare(language, file, &task, &language.outline(&sources[1]));
        (findings, trials, !task.regions.is_empty())
    }

    fn compare(
        &self,
        language: Language,
        file: usize,
        task: &Task,
        outline: &Outline,
    ) -> (Vec<Finding>, Vec<Trial>) {
        let refuse = |reason| (vec![(Span::default(), reason)], Vec::new());
        if let Some(word) = task.unknown_allowance {
            return refuse(Reason::UnknownAllowance(word.into()));
        }
        if !outline.is_parsed {
            return refuse(Reason::Unfinished("The answer's syntax is not understood.".into()));
        }
        let answer = match Answer::align(language, task, outline) {
            Ok(answer) => answer,
            Err(finding) => return (vec![finding], Vec::new()),
        };
        let calls = Calls::of(outline);
        let subject = Subject { request: &self.request, file, answer: &answer, calls: &calls };
        (rules::check(&answer, &calls, &self.request.library), subject.trials(&self.exercise))
    }

    fn advance_trial(&mut self) -> Phase {
        let trials = self.trials.get_or_insert_default();
        let Some((file, trial)) = trials.front_mut() else { return Phase::Finished };
        let Some(run) = &mut self.current else {
            if trial.variants.is_empty() {
                self.findings.push((*file, trial.finding.clone()));
                return Phase::Finished;
            }
            self.current = Some((self.start)(trial.variants.remove(0)));
            return Phase::Running;
        };
        if let unfinished @ (Phase::Running | Phase::NeedsZ3) = run.advance() {
            return unfinished;
        }
        if is_passed(trial, &run.outcome()) {
            trials.pop_front();
        }
        self.current = None;
        Phase::Running
    }

    pub fn grade(&self, own: &Run) -> Grade {
        let outcome = own.status().outcome;
        let sources = self.request.sources();
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.sort_by_key(|(file, (span, _))| (file, span));
        let breaches = findings.into_iter().map(|(file, (span, reason))| {
            let base = sources.files().get(*file).map_or(0, |file| file.base);
            Breach { line: sources.position(base + span.start).line, message: reason.to_string() }
        });
        let first = outcome.diagnostics.iter().position(|it| it.severity == Severity::Error);
        let place = first.and_then(|index| own.navigate(&Move::Diagnostic(index as u32)));
        let is_complete = self.phase == Phase::Finished && self.trials.is_some();
        Grade {
            solved: is_complete && outcome.verdict == Verdict::Verified && self.findings.is_empty(),
            verdict: outcome.verdict,
            breaches: breaches.collect(),
            error: first_error(&outcome, &sources),
            step: place.map(|place| place.name),
        }
    }
}

/// Also makes the trial's finding more exact.
fn is_passed(trial: &mut Trial, outcome: &Outcome) -> bool {
    let mut errors = outcome.diagnostics.iter().filter(|it| it.severity == Severity::Error);
    let is_hidden = matches!(trial.finding.1, Reason::HiddenClient(_) | Reason::WrongVariant(_));
    match (&trial.expected, outcome.verdict) {
        (Expected::NoErrorIn(spans), _) => {
            let error = errors.find(|error| spans.iter().any(|span| span.contains(error.span)));
            error
                .map(|it| trial.finding = (it.span, Reason::Undefined(it.message.clone())))
                .is_none()
        }
        (_, Verdict::Rejected) if is_hidden => {
            trial.finding.1 =
                Reason::Misfit(errors.next().map(|it| it.message.clone()).unwrap_or_default());
            false
        }
        (Expected::Failed | Expected::ErrorOutside(_), Verdict::Unknown) => {
            trial.finding.1 = Reason::Unfinished(outcome.reason.clone().unwrap_or_default());
            false
        }
        (Expected::Verified, verdict) => verdict == Verdict::Verified,
        (Expected::Failed, verdict) => verdict == Verdict::Failed,
        (Expected::ErrorOutside(spans), verdict) => {
            verdict == Verdict::Failed
                && errors.any(|error| !spans.iter().any(|span| span.contains(error.span)))
        }
        (Expected::NotVerified, verdict) => matches!(verdict, Verdict::Failed | Verdict::Unknown),
    }
}

fn first_error(outcome: &Outcome, sources: &Sources) -> Option<Breach> {
    let error = outcome.diagnostics.iter().find(|it| it.severity == Severity::Error);
    let located = error.map(|it| Breach {
        line: sources.position(it.span.start).line,
        message: it.message.clone(),
    });
    located.or_else(|| Some(Breach { line: 1, message: outcome.reason.clone()? }))
}
