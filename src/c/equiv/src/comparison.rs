//! One comparison of two programs: its entries in order, and its steps.

use std::collections::VecDeque;
use std::rc::Rc;

use heaplight_c::{Options, Program, Purpose, compile};
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::{File, Refusal, Span};
use heaplight_trace::{Step, StepId, Trace};

use crate::case::{Case, Finding};
use crate::model::{Both, EntryError, Mismatch, Model, choose_entries};
use crate::question::Question;

pub struct Comparison {
    versions: Both<Program>,
    question: Question,
    solver: Solver,
    waiting: VecDeque<Rc<str>>,
    /// One for each entry that has been taken up.
    pub cases: Vec<Case>,
    /// The entries that cannot be compared.
    pub mismatches: Vec<(Rc<str>, Mismatch)>,
    /// The exported functions that only the old version defines.
    pub removed: Vec<(Rc<str>, Span)>,
    pub trace: Trace<StepContent>,
    pub is_finished: bool,
}

pub enum Rejection {
    Program(Refusal),
    Entry(EntryError),
}

/// Each names a position among the cases, and one among that case's pairs or events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepContent {
    Mapping { case: usize },
    Pair { case: usize, pair: usize },
    Event { case: usize, event: usize },
    Conclusion,
}

impl StepContent {
    /// Links rely on it.
    fn kind(self) -> &'static str {
        match self {
            StepContent::Mapping { .. } => "map",
            StepContent::Pair { .. } => "pair",
            StepContent::Event { .. } => "event",
            StepContent::Conclusion => "conclusion",
        }
    }
}

impl Comparison {
    pub fn new(
        files: Both<&File>,
        question: Question,
        solver: Solver,
    ) -> Result<Comparison, Rejection> {
        let options = Options {
            purpose: Purpose::Equivalence,
            properties: Vec::new(),
            error_label: None,
            ..question.options.clone()
        };
        let versions = match (compile(files.old, &options), compile(files.new, &options)) {
            (Ok(old), Ok(new)) => Both { old, new },
            (Err(Refusal::Invalid(old)), Err(Refusal::Invalid(new))) => {
                return Err(Rejection::Program(Refusal::Invalid([old, new].concat())));
            }
            (_, Err(refusal @ Refusal::Invalid(_))) | (Err(refusal), _) | (_, Err(refusal)) => {
                return Err(Rejection::Program(refusal));
            }
        };
        let entries = choose_entries(&versions, question.entry.as_deref(), options.partial);
        let entries = entries.map_err(Rejection::Entry)?;
        let removed = entries.removed.iter().map(|&function| &versions.old[function]);
        Ok(Comparison {
            removed: removed.map(|function| (function.name.clone(), function.span)).collect(),
            versions,
            question,
            solver,
            waiting: entries.names.into(),
            cases: Vec::new(),
            mismatches: Vec::new(),
            trace: Trace::default(),
            is_finished: false,
        })
    }

    /// Does one slice of work, and tells whether the comparison has finished.
    pub fn advance(&mut self) -> Result<bool, Interrupt> {
        let case = self.cases.len().saturating_sub(1);
        match self.cases.last().map(|case| &case.finding) {
            _ if self.is_finished => {}
            Some(None) => {
                for pair in self.cases[case].advance()? {
                    self.record(StepContent::Pair { case, pair });
                }
            }
            Some(Some(Finding::Different(_))) => self.conclude(),
            _ => match self.waiting.pop_front() {
                Some(entry) => self.take_up(entry),
                None => self.conclude(),
            },
        }
        Ok(self.is_finished)
    }

    fn take_up(&mut self, entry: Rc<str>) {
        if self.cases.iter().any(|case| case.shows_unchanged(&entry)) {
            return;
        }
        match Model::new(self.versions.clone(), &entry, &self.question) {
            Ok(model) => {
                self.cases.push(Case::new(model, self.solver.clone()));
                self.record(StepContent::Mapping { case: self.cases.len() - 1 });
            }
            Err(mismatch) => self.mismatches.push((entry, mismatch)),
        }
    }

    /// The case that the verdict rests on: one with a difference, or else one that is open, or else
    /// the first.
    pub fn decisive(&self) -> Option<usize> {
        (0..self.cases.len()).min_by_key(|&case| match self.cases[case].finding {
            Some(Finding::Different(_)) => 0,
            Some(Finding::Unknown(_)) => 1,
            _ => 2,
        })
    }

    fn conclude(&mut self) {
        if let Some(case) = self.decisive() {
            for event in 0..self.cases[case].log.events.len() {
                self.record(StepContent::Event { case, event });
            }
        }
        self.record(StepContent::Conclusion);
        self.is_finished = true;
    }

    fn record(&mut self, content: StepContent) {
        let span = match content {
            StepContent::Mapping { .. } | StepContent::Conclusion => Span::default(),
            StepContent::Pair { case, pair } => {
                let pairs = &self.cases[case].pairs;
                let (state, prepared) = (&pairs.all[pair], &pairs.prepared);
                let whole = prepared.program[state.pair.new].span;
                match state.change {
                    Some(change) if state.pair != prepared.roots => change,
                    _ => Span { end: whole.start, ..whole },
                }
            }
            StepContent::Event { case, event } => {
                let case = &self.cases[case];
                case.search.bench.program()[case.log.events[event].edge].span
            }
        };
        let parent = (self.trace.steps().len() as StepId).checked_sub(1);
        self.trace.push(Step { parent, depth: 0, span, kind: content.kind(), content });
    }
}
