//! Access to a recorded run, and to one member of it.

use std::ops::Deref;

use heaplight_ivl::{Part, Resource, Statement};
use heaplight_logic::Term;
use heaplight_semantics::Member;
use heaplight_solver::{Configuration, Prover};
use heaplight_source::Span;
use heaplight_symex::{Executor, Record, Shared, Symbols, Verification};
use heaplight_trace::{Step, StepId};

/// Shows and explains the steps of a run.
#[derive(Clone, Copy)]
pub struct Presenter<'a>(pub &'a Verification);

/// Shows the terms and the source of one member.
#[derive(Clone, Copy)]
pub(super) struct Viewer<'a> {
    pub executor: &'a Executor,
    pub terms: &'a Symbols,
    pub shared: &'a Shared,
    pub member: Member,
}

impl<'a> Deref for Presenter<'a> {
    type Target = &'a Verification;

    fn deref(&self) -> &&'a Verification {
        &self.0
    }
}

impl<'a> Presenter<'a> {
    pub(super) fn viewer_of(&self, step: &Step<Record>) -> Option<Viewer<'a>> {
        let executor = self.0.executor_of(&step.content)?;
        let subject = &executor.path.subject;
        Some(Viewer {
            executor,
            terms: &executor.path.decider.terms,
            shared: &subject.shared,
            member: subject.member,
        })
    }

    /// The steps from the member's start to this one.
    pub(super) fn path_to(&self, id: StepId) -> Vec<&'a Step<Record>> {
        let trace = self.0.trace();
        let mut path: Vec<_> =
            std::iter::successors(trace.get(id), |step| trace.get(step.parent?)).collect();
        path.reverse();
        path
    }
}

impl<'a> Viewer<'a> {
    pub fn quote(&self, span: Span) -> String {
        self.shared.sources.quote(span)
    }

    pub fn line(&self, span: Span) -> u32 {
        self.executor.path.subject.line(span)
    }

    pub fn first_line(&self, span: Span) -> Span {
        self.executor.path.subject.first_line(span)
    }

    pub fn name(&self) -> &'a str {
        self.member.name(&self.shared.program)
    }

    pub fn body(&self) -> &'a [Statement] {
        match self.member {
            Member::Method(id) => self.shared.program[id].body.as_deref().unwrap_or_default(),
            _ => &[],
        }
    }

    /// Outer ones first.
    pub fn statements(&self) -> impl Iterator<Item = &'a Statement> + use<'a> {
        statements_in(self.body())
    }

    /// For questions that leave the member's own Prover as it is.
    pub fn new_prover(&self) -> Prover {
        Prover::new(self.shared.solver.clone(), (**self.terms).clone(), Configuration::PATTERNS)
    }

    pub fn show_location(&self, resource: Resource, arguments: &[Term]) -> String {
        let name = self.terms.resource_name(resource);
        let shown = arguments.iter().map(|&argument| self.terms.show(argument));
        match resource {
            Resource::Field(_) => format!("{}.{name}", self.terms.show_operand(arguments[0])),
            Resource::Predicate(_) => format!("{name}({})", shown.collect::<Vec<_>>().join(", ")),
            Resource::Wand(id) => {
                let pieces = &self.shared.program[id].pieces;
                let filled = shown.zip(&pieces[1..]).map(|(argument, piece)| argument + piece);
                pieces[0].clone() + &filled.collect::<String>()
            }
        }
    }
}

pub(super) fn statements_in(body: &[Statement]) -> impl Iterator<Item = &Statement> {
    body.iter().map(Part::from).flat_map(Part::descendants).filter_map(|part| match part {
        Part::Statement(statement) => Some(statement),
        _ => None,
    })
}
