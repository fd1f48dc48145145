//! Resolves names and infers types, in place, and then checks Viper's rules of consistency.

mod consistency;
mod declarations;
mod expression;
mod inference;
mod placement;
mod statement;

use heaplight_ivl::Name;
use heaplight_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::syntax::*;
use crate::types::{Head, Type};
pub use declarations::Declarations;
use inference::Inference;

pub fn check_program(program: &mut Program) -> Result<Declarations, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let declarations = Declarations::collect(program, &mut errors);
    let mut checker = Checker::new(&declarations, errors);
    for (index, domain) in program.domains.iter_mut().enumerate() {
        checker.domain = Some(index);
        for parameter in &domain.parameters {
            checker.claim(parameter);
        }
        checker.generics = domain.parameters.clone();
        for axiom in &mut domain.axioms {
            checker.whole(&mut axiom.body, Head::Bool);
        }
    }
    (checker.domain, checker.generics) = (None, Vec::new());
    for predicate in &mut program.predicates {
        checker.member(predicate, false);
    }
    for function in &mut program.functions {
        checker.member(function, false);
    }
    for method in &mut program.methods {
        checker.member(method, true);
    }
    let mut errors = checker.errors;
    if errors.is_empty() {
        errors = consistency::check_program(program);
    }
    if errors.is_empty() { Ok(declarations) } else { Err(errors) }
}

/// Checks an assertion in the scope of these variables and labels.
pub fn check_question(
    program: &Program,
    declarations: &Declarations,
    variables: Vec<(Name, Type)>,
    labels: &[Name],
    question: &mut Expression,
) -> Result<(), Vec<Diagnostic>> {
    let (mut checker, span) = (Checker::new(declarations, Vec::new()), question.span);
    checker.result =
        variables.iter().find(|(name, _)| &**name == "result").map(|(_, ty)| ty.clone());
    let local = |(name, ty)| (name, Local { ty, span, usable: true, assignable: None });
    checker.locals = variables.into_iter().map(local).collect();
    checker.labels = labels.iter().map(|label| (label.clone(), span)).collect();
    checker.whole(question, Head::Bool);
    let mut rules = placement::Rules { program, errors: checker.errors };
    if rules.errors.is_empty() {
        rules.assertion(question, placement::Place::STATEMENT);
    }
    if rules.errors.is_empty() { Ok(()) } else { Err(rules.errors) }
}

fn type_error(span: Span, message: String) -> Diagnostic {
    Diagnostic::error("typechecker.error", span, message)
}

fn duplicate(name: &Identifier, other: Span) -> Diagnostic {
    type_error(name.span.max(other), format!("The name `{name}` is already taken."))
        .with_note(name.span.min(other), "It is first declared here.")
}

struct Checker<'a> {
    declarations: &'a Declarations,
    errors: Vec<Diagnostic>,
    inference: Inference,
    /// The domain that is being checked, and its type parameters.
    domain: Option<usize>,
    generics: Vec<Identifier>,
    locals: FxHashMap<Name, Local>,
    labels: FxHashMap<Name, Span>,
    /// The type of `result`, where it may be used.
    result: Option<Type>,
    /// How many proof scripts enclose the current statement.
    scripts: usize,
}

struct Local {
    ty: Type,
    span: Span,
    /// A name is taken in its whole block, but usable only after its declaration.
    usable: bool,
    /// The number of enclosing proof scripts, unless the variable cannot be assigned.
    assignable: Option<usize>,
}

impl<'a> Checker<'a> {
    fn new(declarations: &'a Declarations, errors: Vec<Diagnostic>) -> Checker<'a> {
        Checker {
            declarations,
            errors,
            inference: Inference::default(),
            domain: None,
            generics: Vec::new(),
            locals: FxHashMap::default(),
            labels: FxHashMap::default(),
            result: None,
            scripts: 0,
        }
    }

    /// Gives the type of something that could not be checked.
    fn error(&mut self, span: Span, message: String) -> Type {
        self.errors.push(type_error(span, message));
        Head::Invalid.into()
    }

    fn resolve(&mut self, written: &mut WrittenType) -> Type {
        self.declarations.resolve(written, &self.generics, &mut self.errors)
    }

    fn claim(&mut self, name: &Identifier) {
        let global = self.declarations.globals.get(&name.name).map(|global| global.span);
        let local = self.locals.get(&name.name).map(|local| local.span);
        if &*name.name == WAND_LABEL {
            self.error(
                name.span,
                format!("`{name}` is a keyword, so it cannot be used as a name."),
            );
        }
        if let Some(other) = local.or(global).or(self.labels.get(&name.name).copied()) {
            self.errors.push(duplicate(name, other));
        }
    }

    fn declare(&mut self, name: &Identifier, ty: Type, assignable: bool) {
        self.claim(name);
        let assignable = assignable.then_some(self.scripts);
        self.locals
            .insert(name.name.clone(), Local { ty, span: name.span, usable: true, assignable });
    }

    /// Runs the action with these variables in scope.
    fn binding(&mut self, variables: &mut [Binding], action: impl FnOnce(&mut Self)) {
        for variable in variables.iter_mut() {
            let ty = self.resolve(&mut variable.written);
            self.declare(&variable.name, ty, false);
        }
        action(self);
        for variable in variables {
            self.locals.remove(&variable.name.name);
        }
    }

    fn member(&mut self, member: &mut Member, is_method: bool) {
        for parameter in &member.parameters {
            self.declare(&parameter.name, parameter.written.ty.clone(), false);
        }
        let result = member.results.first().map(|result| result.written.ty.clone());
        for result in member.results.iter().filter(|_| is_method) {
            self.declare(&result.name, result.written.ty.clone(), true);
        }
        for clause in &mut member.clauses {
            self.result =
                result.clone().filter(|_| !is_method && clause.kind == ClauseKind::Ensures);
            self.clause(clause);
        }
        self.result = None;
        match &mut member.body {
            Body::Abstract => {}
            Body::Expression(body) => self.whole(body, result.unwrap_or(Head::Bool.into())),
            Body::Block(body) => self.method_body(body),
        }
        self.locals.clear();
        self.labels.clear();
    }

    fn clause(&mut self, clause: &mut Clause) {
        for operand in &mut clause.operands {
            match clause.kind {
                ClauseKind::Decreases => self.measure(operand),
                _ => self.whole(operand, Head::Bool),
            }
        }
        if let Some(condition) = &mut clause.condition {
            self.whole(condition, Head::Bool);
        }
    }

    /// In a termination measure, a predicate stands for its instance.
    fn measure(&mut self, part: &mut Expression) {
        if let Kind::Call { name, .. } = &part.kind
            && let Some(global) = self.declarations.globals.get(&name.name)
            && let declarations::Meaning::Predicate(_) = global.meaning
        {
            let span = part.span;
            *part = Expression::new(Kind::Instance, vec![std::mem::take(part)], span);
        }
        let ty = self.inference.unknown();
        self.whole(part, ty);
    }
}
