//! A Viper or Chalice program, as its members and the words that they are written with.

use heaplight_ivl::{Assertion, Part, Program};
use heaplight_source::Span;

use super::fixed::Tokens;

/// What functions, predicates and methods have in common.
pub(super) struct Declaration<'a> {
    pub name: &'a str,
    pub span: Span,
    pub preconditions: &'a [Assertion],
    pub postconditions: &'a [Assertion],
    pub body: Option<Vec<Part<'a>>>,
}

pub(super) struct Compiled<'a> {
    pub tokens: &'a Tokens<'a>,
    pub program: &'a Program,
    pub declarations: Vec<Declaration<'a>>,
}

impl<'a> Compiled<'a> {
    pub fn new(tokens: &'a Tokens<'a>, program: &'a Program) -> Compiled<'a> {
        let functions = program.functions.iter().map(|function| Declaration {
            name: &function.name,
            span: function.span,
            preconditions: &function.preconditions,
            postconditions: &function.postconditions,
            body: function.body.as_ref().map(|body| vec![body.into()]),
        });
        let methods = program.methods.iter().map(|method| Declaration {
            name: &method.name,
            span: method.span,
            preconditions: &method.preconditions,
            postconditions: &method.postconditions,
            body: method.body.as_ref().map(|body| body.iter().map(Part::from).collect()),
        });
        let predicates = program.predicates.iter().map(|predicate| Declaration {
            name: &predicate.name,
            span: predicate.span,
            preconditions: &[],
            postconditions: &[],
            body: predicate.body.as_ref().map(|body| vec![body.into()]),
        });
        Compiled {
            tokens,
            program,
            declarations: functions.chain(methods).chain(predicates).collect(),
        }
    }

    /// The members that no lowering has made up.
    pub fn written(&self) -> impl Iterator<Item = &Declaration<'a>> {
        let members = self.declarations.iter();
        members.filter(|it| !it.name.starts_with('@') && !self.words(it.span).is_empty())
    }

    pub fn find(&self, name: &str) -> Option<&Declaration<'a>> {
        self.declarations.iter().find(|member| member.name == name)
    }

    pub fn words(&self, span: Span) -> &'a [&'a str] {
        &self.tokens.words[self.tokens.within(span)]
    }

    pub fn is_fixed(&self, span: Span) -> bool {
        self.tokens.is_fixed(&self.tokens.within(span))
    }

    /// Whether it is text that the student may have written.
    pub fn is_free(&self, span: Span) -> bool {
        !self.words(span).is_empty() && !self.is_fixed(span)
    }
}

impl<'a> Declaration<'a> {
    pub fn parts(&self) -> impl Iterator<Item = Part<'a>> {
        let clauses = self.preconditions.iter().chain(self.postconditions).map(Part::from);
        clauses.chain(self.body.iter().flatten().copied()).flat_map(Part::descendants)
    }
}
