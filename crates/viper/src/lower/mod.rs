//! From a checked syntax tree to the permission language.

mod adt;
mod assertion;
mod assume;
mod build;
mod domains;
mod expression;
mod statement;
mod wand;

use heaplight_ivl::{self as ivl, Name, WandId};
use heaplight_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::syntax::*;
use crate::types::Type;

pub fn lower_program(source: &Program) -> Result<ivl::Program, Diagnostic> {
    let mut lowering = Lowering::new(source);
    for field in &source.fields {
        let ivl::Variable { name, ty } = lowering.variable(field);
        lowering.target.fields.push(ivl::Field { name, ty });
    }
    lowering.target.predicates =
        source.predicates.iter().map(|it| lowering.predicate(it)).collect();
    lowering.target.functions = source.functions.iter().map(|it| lowering.function(it)).collect();
    lowering.target.methods = source.methods.iter().map(|it| lowering.method(it)).collect();
    lowering.add_axioms();
    lowering.unsupported.map_or(Ok(lowering.target), Err)
}

struct Lowering<'a> {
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
    unsupported: Option<Diagnostic>,
}

impl<'a> Lowering<'a> {
    fn new(source: &'a Program) -> Lowering<'a> {
        Lowering {
            source,
            target: ivl::Program::default(),
            instances: domains::Instances::new(source),
            generics: Vec::new(),
            aliases: FxHashMap::default(),
            shapes: FxHashMap::default(),
            temporaries: 0,
            unsupported: None,
        }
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

    fn method(&mut self, method: &Member) -> ivl::Method {
        self.temporaries = 0;
        ivl::Method {
            name: method.name.name.clone(),
            span: method.span,
            parameters: self.variables(&method.parameters),
            results: self.variables(&method.results),
            preconditions: self.clauses(&method.clauses, ClauseKind::Requires),
            postconditions: self.clauses(&method.clauses, ClauseKind::Ensures),
            body: matches!(method.body, Body::Block(_)).then(|| self.block(method.statements())),
        }
    }
}
