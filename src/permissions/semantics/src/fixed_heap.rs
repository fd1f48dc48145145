//! Expressions as terms, in a heap that never changes.
//!
//! That is how a function and all that it calls see the heap. A field is then a function of its
//! receiver, and permissions do not matter. A predicate instance has a *height*, which is larger
//! than those of the instances folded into it. Translating an expression assumes nothing.

use std::cell::Cell;

use heaplight_ivl::{
    Access, Assertion, AssertionKind, Expression, ExpressionKind, Location, Name, Program,
    Resource, Variable,
};
use heaplight_logic::{Notation, Op, Sort, Term, Terms};

use crate::pure::Pure;

pub(crate) struct FixedHeap<'a> {
    pub program: &'a Program,
    pub terms: Terms,
    names_made: Cell<u32>,
}

/// The values of the variables in scope.
#[derive(Clone, Default)]
pub(crate) struct Store(Vec<(Name, Term)>);

impl Store {
    pub fn of(variables: &[Variable], values: &[Term]) -> Store {
        Store::default().with(variables, values)
    }

    pub fn with(&self, variables: &[Variable], values: &[Term]) -> Store {
        let new = variables.iter().map(|it| it.name.clone()).zip(values.iter().copied());
        Store(self.0.iter().cloned().chain(new).collect())
    }

    pub fn with_one(&self, variable: &Variable, value: Term) -> Store {
        self.with(std::slice::from_ref(variable), &[value])
    }
}

impl<'a> FixedHeap<'a> {
    pub fn new(program: &'a Program) -> FixedHeap<'a> {
        FixedHeap { program, terms: Terms::default(), names_made: Cell::new(0) }
    }

    pub fn pure(&self) -> Pure<'_> {
        Pure(&self.terms)
    }

    fn new_name(&self) -> String {
        self.names_made.set(self.names_made.get() + 1);
        format!("value#{}", self.names_made.get())
    }

    pub fn constants(&self, variables: &[Variable]) -> Vec<Term> {
        let constant =
            |it: &Variable| self.terms.constant(&self.new_name(), self.pure().sort(&it.ty));
        variables.iter().map(constant).collect()
    }

    pub fn bound_variable(&self, sort: Sort) -> Term {
        self.terms.variable(&self.new_name(), sort)
    }

    fn bound_variables(&self, variables: &[Variable]) -> Vec<Term> {
        variables.iter().map(|it| self.bound_variable(self.pure().sort(&it.ty))).collect()
    }

    pub fn values(&self, expressions: &[Expression], store: &Store) -> Vec<Term> {
        expressions.iter().map(|expression| self.value(expression, store)).collect()
    }

    pub fn value(&self, expression: &Expression, store: &Store) -> Term {
        let (terms, pure) = (&self.terms, self.pure());
        let sort = pure.sort(&expression.ty);
        let apply = |name: String, arguments| {
            terms.call(&name, Notation::Plain, &self.values(arguments, store), sort)
        };
        match &*expression.kind {
            ExpressionKind::Bool(value) => (*value).into(),
            ExpressionKind::Number(value) => terms.number(value.clone().into(), sort),
            ExpressionKind::Null => pure.null(),
            // All that matters of an amount is whether it is positive.
            ExpressionKind::Wildcard => terms.real(1),
            ExpressionKind::Variable(variable) => {
                let found = store.0.iter().rfind(|(name, _)| *name == variable.name);
                found.map_or_else(|| self.unknown(sort, store), |&(_, value)| value)
            }
            ExpressionKind::Operation(operator, operands) => {
                pure.operation(*operator, &self.values(operands, store), &expression.ty)
            }
            ExpressionKind::Read(location) => {
                apply(format!("field#{:?}", location.resource), &location.arguments)
            }
            ExpressionKind::Apply { function, arguments, .. } => {
                apply(format!("function#{}", function.0), arguments)
            }
            ExpressionKind::ApplyDomain(function, arguments) => {
                pure.apply_domain(self.program, *function, &self.values(arguments, store))
            }
            ExpressionKind::Let { variable, value, body } => {
                self.value(body, &store.with_one(variable, self.value(value, store)))
            }
            ExpressionKind::Quantifier(quantifier) => {
                let variables = self.bound_variables(&quantifier.variables);
                let inner = store.with(&quantifier.variables, &variables);
                let written =
                    quantifier.triggers.iter().map(|it| self.values(it, &inner)).collect();
                let body = self.value(&quantifier.body, &inner);
                self.quantify(quantifier.universal, &variables, written, body)
            }
            ExpressionKind::Unfolding(_, body) | ExpressionKind::Asserting(_, body) => {
                self.value(body, store)
            }
            ExpressionKind::Permission(_)
            | ExpressionKind::ForPermission { .. }
            | ExpressionKind::Old(..)
            | ExpressionKind::Applying(..)
            | ExpressionKind::InhaleExhale(..) => self.unknown(sort, store),
        }
    }

    /// A value of which nothing is known, for each value of the enclosing quantifiers' variables.
    fn unknown(&self, sort: Sort, store: &Store) -> Term {
        let values = store.0.iter().map(|&(_, value)| value);
        let bound: Vec<_> =
            values.filter(|&it| matches!(self.terms[it].op, Op::Variable(_))).collect();
        self.terms.call(&self.new_name(), Notation::Plain, &bound, sort)
    }

    fn quantify(
        &self,
        universal: bool,
        variables: &[Term],
        mut patterns: Vec<Vec<Term>>,
        body: Term,
    ) -> Term {
        patterns.retain(|pattern| self.terms.is_pattern(pattern, variables));
        if patterns.is_empty() {
            patterns = self.terms.infer_patterns(variables, &[body]);
        }
        self.terms.quantifier(universal, variables, &patterns, body)
    }

    pub fn height(&self, instance: &Location, store: &Store) -> Term {
        let name = format!("height#{:?}", instance.resource);
        self.terms.call(&name, Notation::Plain, &self.values(&instance.arguments, store), Sort::Int)
    }

    /// What a held assertion says of the heap. If it is the body of an instance of this height, it
    /// also says that the instances in it are lower.
    pub fn facts(&self, assertion: &Assertion, store: &Store, height: Option<Term>) -> Term {
        let terms = &self.terms;
        match &*assertion.kind {
            AssertionKind::Pure(fact) => self.value(fact, store),
            AssertionKind::Access(access) => self.is_lower(access, store, height),
            AssertionKind::All(parts) => {
                terms.all(parts.iter().map(|it| self.facts(it, store, height)))
            }
            AssertionKind::Conditional { condition, then, otherwise } => {
                let condition = self.value(condition, store);
                let otherwise = otherwise.as_ref().map(|it| self.facts(it, store, height));
                terms.and(
                    terms.implies(condition, self.facts(then, store, height)),
                    terms.implies(terms.not(condition), otherwise.unwrap_or(Term::TRUE)),
                )
            }
            AssertionKind::Let { variable, value, body } => {
                self.facts(body, &store.with_one(variable, self.value(value, store)), height)
            }
            AssertionKind::Quantified(each) => {
                let variables = self.bound_variables(&each.variables);
                let inner = store.with(&each.variables, &variables);
                let conditions = terms.all(self.values(&each.conditions, &inner));
                let body = terms.implies(conditions, self.is_lower(&each.access, &inner, height));
                self.quantify(true, &variables, Vec::new(), body)
            }
            AssertionKind::InhaleExhale(..) => Term::TRUE,
            AssertionKind::Explained(_, body) => self.facts(body, store, height),
        }
    }

    fn is_lower(&self, access: &Access, store: &Store, height: Option<Term>) -> Term {
        let (Resource::Predicate(_), Some(height)) = (access.location.resource, height) else {
            return Term::TRUE;
        };
        let terms = &self.terms;
        let is_held = terms.less(terms.real(0), self.value(&access.amount, store));
        terms.implies(is_held, terms.less(self.height(&access.location, store), height))
    }
}
