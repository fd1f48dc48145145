//! Resolves names and checks types. Errors are collected, so that one run reports many.

mod declarations;
mod expression;
mod handover;
mod permission;
mod prophecy;
mod specification;
mod statement;
mod types;

use std::collections::HashMap;

use heaplight_ivl::{FieldId, FunctionId, MethodId, Name, PredicateId};
use heaplight_source::{Diagnostic, Refusal, Span};
use indexmap::IndexSet;

use crate::MOST_ERRORS;
use crate::syntax::{Declaration, Identifier, Modifiers};
use crate::typed::{Local, Program, Term, TermKind, Type};

pub fn check(declarations: &[Declaration]) -> Result<Program, Refusal> {
    let mut checker = Checker::default();
    checker.check_declarations(declarations);
    let Checker { program, mut errors, refusal, .. } = checker;
    if !errors.is_empty() {
        errors.sort_by_key(|error| error.span.start);
        errors.truncate(MOST_ERRORS);
        return Err(Refusal::Invalid(errors));
    }
    let refusal = refusal.or_else(|| prophecy::find_circular(&program));
    match refusal.or_else(|| handover::find_disagreement(&program)) {
        Some(refusal) => Err(refusal),
        None => Ok(program),
    }
}

#[derive(Default)]
struct Checker {
    program: Program,
    classes: HashMap<Name, usize>,
    members: HashMap<(usize, Name), Member>,
    /// The string literals. Each stands for its position.
    texts: IndexSet<Name>,
    errors: Vec<Diagnostic>,
    refusal: Option<Refusal>,
    class: usize,
    place: Place,
    /// For each name, the locals in scope that have it, innermost last.
    locals: HashMap<Name, Vec<Local>>,
    /// The names in `locals`, in the order of their declarations.
    declared: Vec<Name>,
    /// How often each name has been declared in the current member.
    namesakes: HashMap<Name, usize>,
}

#[derive(Clone, Copy)]
enum Member {
    Field(FieldId),
    Predicate(PredicateId),
    Function(FunctionId),
    Method(MethodId),
}

/// Where an expression stands, as far as that limits what it may mention.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Method,
    Precondition,
    LoopInvariant,
    Function,
    FunctionPostcondition,
    Predicate,
    MonitorInvariant,
    WhereClause,
}

impl Place {
    fn description(self) -> &'static str {
        match self {
            Place::Method => "a method",
            Place::Precondition => "a precondition",
            Place::LoopInvariant => "a loop invariant",
            Place::Function => "a function",
            Place::FunctionPostcondition => "the postcondition of a function",
            Place::Predicate => "a predicate",
            Place::MonitorInvariant => "a monitor invariant",
            Place::WhereClause => "a `where` clause",
        }
    }

    /// Whether it is clear which thread evaluates what stands here.
    fn has_thread(self) -> bool {
        matches!(self, Place::Method | Place::Precondition | Place::LoopInvariant)
    }
}

impl Checker {
    fn report(&mut self, span: Span, message: impl Into<String>) {
        self.errors.push(Diagnostic::error("typechecker.error", span, message));
    }

    /// Reports an error, and gives a stand-in that causes no further ones.
    fn faulty(&mut self, span: Span, message: impl Into<String>) -> Term {
        self.report(span, message);
        stand_in(span)
    }

    fn refuse(&mut self, span: Span, feature: &str) {
        self.refusal.get_or_insert_with(|| crate::unsupported(span, feature));
    }

    fn within<Output>(&mut self, place: Place, work: impl FnOnce(&mut Self) -> Output) -> Output {
        let outer = std::mem::replace(&mut self.place, place);
        let output = work(self);
        self.place = outer;
        output
    }

    fn scoped<Output>(&mut self, work: impl FnOnce(&mut Self) -> Output) -> Output {
        let outer = self.declared.len();
        let output = work(self);
        for name in self.declared.split_off(outer) {
            self.locals.entry(name).or_default().pop();
        }
        output
    }

    fn local(&self, name: &str) -> Option<Local> {
        self.locals.get(name)?.last().cloned()
    }

    fn bring_into_scope(&mut self, name: Name, mut local: Local) -> Local {
        let count = self.namesakes.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            local.name = format!("{name}#{count}").into();
        }
        self.locals.entry(name.clone()).or_default().push(local.clone());
        self.declared.push(name);
        local
    }

    fn declare(&mut self, name: &Identifier, ty: Type, modifiers: Modifiers) -> Local {
        let local = Local { name: name.name.clone(), ty, modifiers, prophecy: false };
        self.bring_into_scope(name.name.clone(), local)
    }

    fn report_repeated<'a>(&mut self, names: impl Iterator<Item = &'a Identifier>) {
        let mut seen = IndexSet::new();
        for Identifier { name, span } in names.filter(|it| !seen.insert(it.name.clone())) {
            self.report(*span, format!("`{name}` occurs twice in this list."));
        }
    }
}

const IMMUTABLE: Modifiers = Modifiers { ghost: false, constant: true };

fn stand_in(span: Span) -> Term {
    Term::new(TermKind::Null, Vec::new(), Type::Any, span)
}

fn local_term(local: Local, span: Span) -> Term {
    let ty = local.ty.clone();
    Term::new(TermKind::Local(local), Vec::new(), ty, span)
}

fn number(value: impl Into<num_bigint::BigInt>, ty: Type, span: Span) -> Term {
    Term::new(TermKind::Number(value.into()), Vec::new(), ty, span)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
