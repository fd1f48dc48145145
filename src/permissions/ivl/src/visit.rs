//! Walks over the parts of a declaration.

use heaplight_source::Span;

use crate::*;

#[derive(Clone, Copy, Hash)]
pub enum Part<'a> {
    Expression(&'a Expression),
    Assertion(&'a Assertion),
    Statement(&'a Statement),
}

impl<'a> Part<'a> {
    /// This part and all parts within it, outer ones first and otherwise in source order.
    pub fn descendants(self) -> impl Iterator<Item = Part<'a>> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let part = stack.pop()?;
            stack.extend(part.children().into_iter().rev());
            Some(part)
        })
    }

    pub fn children(self) -> Vec<Part<'a>> {
        match self {
            Part::Expression(expression) => in_expression(expression),
            Part::Assertion(assertion) => in_assertion(assertion),
            Part::Statement(statement) => in_statement(statement),
        }
    }

    pub fn span(self) -> Span {
        match self {
            Part::Expression(expression) => expression.span,
            Part::Assertion(assertion) => assertion.span,
            Part::Statement(statement) => statement.span,
        }
    }

    /// The location that the part itself names.
    pub fn location(self) -> Option<&'a Location> {
        use {AssertionKind as A, ExpressionKind as E, StatementKind as S};
        match self {
            Part::Expression(expression) => match &*expression.kind {
                E::Read(location) | E::Permission(location) => Some(location),
                E::ForPermission { pattern, .. } => Some(pattern),
                E::Unfolding(access, _) => Some(&access.location),
                E::Applying(wand, _) => Some(&wand.location),
                _ => None,
            },
            Part::Assertion(assertion) => match &*assertion.kind {
                A::Access(access) | A::Quantified(QuantifiedAccess { access, .. }) => {
                    Some(&access.location)
                }
                _ => None,
            },
            Part::Statement(statement) => match &*statement.kind {
                S::Write(location, _) | S::Havoc { location, .. } => Some(location),
                S::Fold(access) | S::Unfold(access) => Some(&access.location),
                S::Package(wand, _) | S::Apply(wand) => Some(&wand.location),
                _ => None,
            },
        }
    }

    /// Whether it says one thing when inhaled and another when exhaled, or looks at the amounts held.
    pub fn depends_on_use(self) -> bool {
        use ExpressionKind::*;
        self.descendants().any(|part| match part {
            Part::Expression(expression) => {
                matches!(*expression.kind, InhaleExhale(..) | Permission(_) | ForPermission { .. })
            }
            Part::Assertion(assertion) => {
                matches!(*assertion.kind, AssertionKind::InhaleExhale(..))
            }
            Part::Statement(_) => false,
        })
    }
}

impl<'a> From<&'a Expression> for Part<'a> {
    fn from(expression: &'a Expression) -> Part<'a> {
        Part::Expression(expression)
    }
}

impl<'a> From<&'a Assertion> for Part<'a> {
    fn from(assertion: &'a Assertion) -> Part<'a> {
        Part::Assertion(assertion)
    }
}

impl<'a> From<&'a Statement> for Part<'a> {
    fn from(statement: &'a Statement) -> Part<'a> {
        Part::Statement(statement)
    }
}

fn parts<'a, T: Into<Part<'a>>>(items: impl IntoIterator<Item = T>) -> Vec<Part<'a>> {
    items.into_iter().map(Into::into).collect()
}

fn in_access(access: &Access) -> Vec<Part<'_>> {
    parts(access.location.arguments.iter().chain([&access.amount]))
}

fn in_wand(wand: &Wand) -> Vec<Part<'_>> {
    [parts(&wand.location.arguments), parts([&wand.left, &wand.right])].concat()
}

fn in_expression(expression: &Expression) -> Vec<Part<'_>> {
    use ExpressionKind::*;
    match &*expression.kind {
        Bool(_) | Number(_) | Null | Wildcard | Variable(_) => vec![],
        Operation(_, arguments) | Apply { arguments, .. } | ApplyDomain(_, arguments) => {
            parts(arguments)
        }
        Read(location) | Permission(location) => parts(&location.arguments),
        Old(_, body) => parts([body]),
        Let { value: first, body: second, .. } | InhaleExhale(first, second) => {
            parts([first, second])
        }
        Quantifier(quantifier) => {
            parts(quantifier.triggers.iter().flatten().chain([&quantifier.body]))
        }
        ForPermission { pattern, body, .. } => parts(pattern.arguments.iter().chain([body])),
        Unfolding(access, body) => [in_access(access), parts([body])].concat(),
        Applying(wand, body) => [in_wand(wand), parts([body])].concat(),
        Asserting(assertion, body) => vec![assertion.into(), body.into()],
    }
}

fn in_assertion(assertion: &Assertion) -> Vec<Part<'_>> {
    use AssertionKind::*;
    match &*assertion.kind {
        Pure(expression) => parts([expression]),
        Access(access) => in_access(access),
        All(conjuncts) => parts(conjuncts),
        Conditional { condition, then, otherwise } => {
            [parts([condition]), parts([then]), parts(otherwise)].concat()
        }
        Let { value, body, .. } => vec![value.into(), body.into()],
        Quantified(quantified) => [
            parts(quantified.triggers.iter().flatten()),
            parts(&quantified.conditions),
            in_access(&quantified.access),
        ]
        .concat(),
        InhaleExhale(inhaled, exhaled) => parts([inhaled, exhaled]),
        Explained(_, body) => parts([body]),
    }
}

fn in_statement(statement: &Statement) -> Vec<Part<'_>> {
    use StatementKind::*;
    match &*statement.kind {
        Declare(_) | New(..) | Goto(_) => vec![],
        Assign(_, value) => parts([value]),
        Write(location, value) => parts(location.arguments.iter().chain([value])),
        Call { arguments, .. } => parts(arguments),
        Inhale(assertion) | Exhale(assertion) | Assert(assertion) | Refute(assertion) => {
            parts([assertion])
        }
        Fold(access) | Unfold(access) => in_access(access),
        Package(wand, script) => [in_wand(wand), parts(script)].concat(),
        Apply(wand) => in_wand(wand),
        Havoc { condition, location, .. } => parts(condition.iter().chain(&location.arguments)),
        If { condition, then, otherwise } => {
            [parts([condition]), parts(then), parts(otherwise)].concat()
        }
        While { condition, invariants, body } => {
            [parts([condition]), parts(invariants), parts(body)].concat()
        }
        Label { invariants, .. } => parts(invariants),
        Block(body) | Lowered(crate::Lowered { body, .. }) => parts(body),
    }
}
