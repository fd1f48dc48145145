//! The lowering to the permission language.
//!
//! Contracts are written out where they are used, so calls, forks, monitors and messages all come
//! down to exhaling and inhaling. What a thread holds and owes is kept in hidden variables, one
//! group for each statement that changes it, which keeps every question free of quantifiers.

mod amounts;
mod assertion;
mod calls;
mod channels;
mod debts;
mod emit;
mod expression;
mod folding;
mod history;
mod joins;
mod locks;
mod loops;
mod members;
mod monitors;
mod nesting;
mod order;
mod scope;
mod statement;
mod termination;
mod transfer;

use std::collections::HashMap;
use std::rc::Rc;

use heaplight_ivl as ivl;
use heaplight_ivl::{
    At, DomainFunctionId, Expression, ExpressionKind, FunctionId, Name, PredicateId, Statement,
    Variable,
};
use heaplight_source::{Refusal, Sources, Span};
use indexmap::IndexSet;

use crate::effects::{Effects, effects};
use crate::events::{Event, Words};
use crate::typed::{Features, Local, Program, Type};
use crate::{Compiled, Options};
use calls::KnownFork;
use folding::Foldings;
use locks::Thread;
use scope::Fraction;

pub fn lower(
    program: &Program,
    sources: &Sources,
    options: Options,
    words: Words,
) -> Result<Compiled, Refusal> {
    let mut lowering = Lowering {
        program,
        features: program.features,
        effects: effects(program),
        sources,
        options,
        words,
        lowered: ivl::Program { percentages: true, ..ivl::Program::default() },
        symbols: HashMap::new(),
        has_thread_axiom: false,
        unchecked_recursions: Vec::new(),
        finiteness_lemmas: IndexSet::new(),
        events: Vec::new(),
        refusal: None,
        member: Member::default(),
    };
    lowering.members();
    lowering
        .refusal
        .map_or(Ok(Compiled { program: lowering.lowered, events: lowering.events }), Err)
}

struct Lowering<'a> {
    program: &'a Program,
    features: Features,
    effects: Vec<Effects>,
    sources: &'a Sources,
    options: Options,
    words: Words,
    lowered: ivl::Program,
    symbols: HashMap<Name, DomainFunctionId>,
    has_thread_axiom: bool,
    /// The functions with a recursive call that the rule for heaps was not asked about.
    unchecked_recursions: Vec<FunctionId>,
    /// The predicates that need such a function. These follow the rule for recursion.
    finiteness_lemmas: IndexSet<PredicateId>,
    events: Vec<Event>,
    refusal: Option<Refusal>,
    member: Member,
}

/// What is kept while one member is lowered.
#[derive(Default)]
struct Member {
    /// How many names have been made up.
    names: usize,
    output: Vec<Statement>,
    /// The hidden variables that live as long as the method's or the loop's body.
    records: Vec<Record>,
    /// Tells the arms of the conditionals apart. It is 0 outside of all those in a body.
    branch: usize,
    /// How many blocks are open.
    depth: usize,
    thread: Thread,
    /// What `rd` means here, if a contract around has said so.
    fraction: Option<Fraction>,
    forks: Vec<KnownFork>,
    open: Foldings,
    /// The predicates of the `fold` statements so far.
    folded: Vec<PredicateId>,
    /// The contract around has `rd` of a predicate, and has to give its `rd` back.
    returns_read_predicate: bool,
    /// Whether a permission to `t.joinable` says that `t` may be joined.
    implies_order: bool,
    /// Under a read lock, any amount of a predicate lets an expression look into it.
    reads_monitor: bool,
    /// Whether the method was handed a debt, if that is under a condition.
    has_debt: Option<Expression>,
}

struct Record {
    variable: Variable,
    /// Some paths do not assign it, and need it to be `null` or 0.
    optional: bool,
}

impl Lowering<'_> {
    fn refuse(&mut self, span: Span, feature: &str) {
        self.refusal.get_or_insert_with(|| crate::unsupported(span, feature));
    }

    fn fresh_name(&mut self, stem: &str) -> Name {
        self.member.names += 1;
        format!("{stem}#_{}", self.member.names).into()
    }

    fn fresh(&mut self, stem: &str, ty: ivl::Type) -> Variable {
        Variable { name: self.fresh_name(stem), ty }
    }

    /// Applies an uninterpreted function, which is declared where it is first used.
    fn symbol(
        &mut self,
        at: At,
        name: &str,
        arguments: Vec<Expression>,
        ty: ivl::Type,
    ) -> Expression {
        let functions = &mut self.lowered.domain_functions;
        let id = *self.symbols.entry(name.into()).or_insert_with(|| {
            let parameters = arguments.iter().map(|argument| argument.ty.clone()).collect();
            let (name, result) = (name.into(), ty.clone());
            functions.push(ivl::DomainFunction { name, parameters, result, interpretation: None });
            DomainFunctionId(functions.len() - 1)
        });
        at.expression(ExpressionKind::ApplyDomain(id, arguments), ty)
    }

    /// An unknown amount or level, of which only an axiom tells. Members are verified apart, so
    /// it may also stand for something that differs from one method to the next.
    fn constant(
        &mut self,
        at: At,
        name: &str,
        axiom: impl FnOnce(&mut Self, &Expression) -> Expression,
    ) -> Expression {
        let is_new = !self.symbols.contains_key(name);
        let constant = self.symbol(at, name, Vec::new(), ivl::Type::Perm);
        if is_new {
            let body = Expression { span: at.hidden().0, ..axiom(self, &constant) };
            self.lowered.axioms.push(ivl::Axiom { body });
        }
        constant
    }
}

fn lower_type(ty: &Type) -> ivl::Type {
    match ty {
        Type::Int | Type::Text | Type::Any => ivl::Type::Int,
        Type::Bool => ivl::Type::Bool,
        Type::Level | Type::Amount => ivl::Type::Perm,
        Type::Null | Type::Object | Type::Class(_) | Type::Token(_) => ivl::Type::Ref,
        Type::Sequence(element) => ivl::Type::Seq(Rc::new(lower_type(element))),
    }
}

fn this() -> Variable {
    Variable { name: "this".into(), ty: ivl::Type::Ref }
}

fn variable(local: &Local) -> Variable {
    Variable { name: local.name.clone(), ty: lower_type(&local.ty) }
}
