//! From a checked syntax tree to the permission language.

mod adt;
pub mod as_written;
mod assertion;
mod assume;
mod domains;
mod expression;
mod function_check;
mod instances;
mod statement;
mod termination;
mod wand;
mod wildcard_folds;

use heaplight_ivl::{self as ivl, Cycles, Name, PredicateId, WandId};
use heaplight_source::{Diagnostic, Span};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::calls::{function_cycles, method_cycles};
use crate::syntax::*;
use crate::types::Type;

pub struct Lowering<'a> {
    source: &'a Program,
    target: ivl::Program,
    instances: domains::Instances,
    /// What the type parameters of the current axiom's domain stand for.
    generics: Vec<Type>,
    /// Variables that stand for an expression.
    aliases: FxHashMap<Name, ivl::Expression>,
    shapes: FxHashMap<(Vec<String>, Vec<ivl::Type>), WandId>,
    /// How many variables have been made up in the current member.
    temporaries: usize,
    /// Set in the check of a function, for which any positive amount is as good as another.
    only_reading: bool,
    /// The current method and its measure on entry, if it claims to terminate.
    terminating: Option<(usize, termination::Measure)>,
    recursion: Cycles,
    has_instances: bool,
    measured_predicates: IndexSet<PredicateId, FxBuildHasher>,
    unsupported: Option<Diagnostic>,
}

impl<'a> Lowering<'a> {
    /// Lowers all members.
    pub fn new(source: &'a Program) -> Lowering<'a> {
        let mut lowering = Lowering {
            source,
            target: ivl::Program::default(),
            instances: domains::Instances::new(source),
            generics: Vec::new(),
            aliases: FxHashMap::default(),
            shapes: FxHashMap::default(),
            temporaries: 0,
            only_reading: false,
            terminating: None,
            recursion: method_cycles(source),
            has_instances: instances::uses_instances(source),
            measured_predicates: IndexSet::default(),
            unsupported: None,
        };
        lowering.members();
        lowering
    }

    fn members(&mut self) {
        let source = self.source;
        for field in &source.fields {
            let ivl::Variable { name, ty } = self.variable(field);
            self.target.fields.push(ivl::Field { name, ty });
        }
        self.target.predicates = source.predicates.iter().map(|it| self.predicate(it)).collect();
        self.target.functions = source.functions.iter().map(|it| self.function(it)).collect();
        self.target.methods = (0..source.methods.len()).map(|index| self.method(index)).collect();
        let recursion = function_cycles(source);
        for index in 0..source.functions.len() {
            self.add_termination_claim(index, &recursion);
        }
        self.add_axioms();
        if let Some(fold) = wildcard_folds::without_known_fraction(&self.target) {
            let message = "In a program that uses `perm`, a `wildcard` fold is supported only if \
                           each quantified permission in the body ranges over a collection or \
                           between two bounds.";
            self.refuse(fold, message);
        }
    }

    /// Lowers one more assertion. All that was lowered before keeps its number.
    pub fn question(&mut self, question: &Expression) -> ivl::Assertion {
        let lowered = self.assertion(question);
        self.add_axioms();
        lowered
    }

    pub fn finish(mut self) -> Result<ivl::Program, Diagnostic> {
        self.add_instance_functions();
        self.unsupported.map_or(Ok(self.target), Err)
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.unsupported.get_or_insert(Diagnostic::error("feature.unsupported", span, message));
    }

    fn variable(&mut self, binding: &Binding) -> ivl::Variable {
        ivl::Variable { name: binding.name.name.clone(), ty: self.ty(&binding.written.ty) }
    }

    fn variables(&mut self, bindings: &[Binding]) -> Vec<ivl::Variable> {
        bindings.iter().map(|binding| self.variable(binding)).collect()
    }

    fn temporary(&mut self, name: &str, ty: ivl::Type) -> ivl::Variable {
        self.temporaries += 1;
        ivl::Variable { name: format!("${name}#t{}", self.temporaries).into(), ty }
    }

    fn clauses(&mut self, clauses: &[Clause], kind: ClauseKind) -> Vec<ivl::Assertion> {
        assertions(clauses, kind).map(|assertion| self.assertion(assertion)).collect()
    }

    fn predicate(&mut self, predicate: &Member) -> ivl::Predicate {
        ivl::Predicate {
            name: predicate.name.name.clone(),
            span: predicate.span,
            parameters: self.variables(&predicate.parameters),
            body: predicate.body.expression().map(|body| self.assertion(body)),
        }
    }

    fn function(&mut self, function: &Member) -> ivl::Function {
        ivl::Function {
            name: function.name.name.clone(),
            span: function.span,
            parameters: self.variables(&function.parameters),
            result: self.variable(&function.results[0]),
            preconditions: self.clauses(&function.clauses, ClauseKind::Requires),
            postconditions: self.clauses(&function.clauses, ClauseKind::Ensures),
            body: function.body.expression().map(|body| self.expression(body)),
            opaque: function.opaque,
        }
    }

    fn method(&mut self, index: usize) -> ivl::Method {
        let method = &self.source.methods[index];
        self.temporaries = 0;
        self.refuse_moving_wands(method);
        ivl::Method {
            name: method.name.name.clone(),
            span: method.span,
            parameters: self.variables(&method.parameters),
            results: self.variables(&method.results),
            preconditions: self.clauses(&method.clauses, ClauseKind::Requires),
            postconditions: self.clauses(&method.clauses, ClauseKind::Ensures),
            body: matches!(method.body, Body::Block(_)).then(|| self.method_body(index, method)),
        }
    }
}
