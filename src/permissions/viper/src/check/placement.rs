//! Which kinds of expression may stand where.

use heaplight_source::{Diagnostic, Span};

use crate::lexer::Token;
use crate::syntax::*;

/// What is allowed in the text around an expression.
#[derive(Clone, Copy)]
pub struct Place {
    /// As in "`old` cannot be used in …".
    pub name: &'static str,
    pub heap: bool,
    pub old: bool,
    pub wand_left: bool,
    pub wands: bool,
    /// Whether `wildcard` may be part of a larger amount.
    pub wildcards: bool,
    pub in_amount: bool,
    /// An assumed permission is a plain fact, so it may follow `unfolding`.
    pub assumed: bool,
    pub introspection: Introspection,
}

/// Where `perm` and `forperm` may be used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Introspection {
    Anywhere,
    InPairs,
    Nowhere,
}

impl Place {
    pub const STATEMENT: Place = Place {
        name: "this statement",
        heap: true,
        old: true,
        wand_left: false,
        wands: true,
        wildcards: false,
        in_amount: false,
        assumed: false,
        introspection: Introspection::Anywhere,
    };

    pub fn contract(name: &'static str) -> Place {
        Place { name, introspection: Introspection::InPairs, ..Place::STATEMENT }
    }

    /// The text of a function or a predicate, which speaks of one heap.
    pub fn definition(name: &'static str) -> Place {
        Place {
            name,
            old: false,
            wands: false,
            introspection: Introspection::Nowhere,
            ..Place::STATEMENT
        }
    }
}

pub struct Rules<'a> {
    pub program: &'a Program,
    pub errors: Vec<Diagnostic>,
}

impl Rules<'_> {
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.errors.push(Diagnostic::error("consistency.error", span, message));
    }

    fn allow(&mut self, allowed: bool, what: &str, span: Span, place: Place) {
        if !allowed {
            self.error(span, format!("{what} cannot be used in {}.", place.name));
        }
    }

    pub fn assertion(&mut self, assertion: &Expression, place: Place) {
        let span = assertion.span;
        match (&assertion.kind, &assertion.operands[..]) {
            (Kind::Access | Kind::Predicate(_), _) => self.access(assertion, place),
            (Kind::Binary(Token::Wand), _) => self.location(assertion, place),
            (Kind::Binary(Token::And), both) => {
                for it in both.iter() {
                    self.assertion(it, place);
                }
            }
            (
                Kind::Binary(Token::Implies) | Kind::Conditional | Kind::Let(_),
                [first, rest @ ..],
            ) => {
                self.pure(first, place);
                for part in rest.iter() {
                    self.assertion(part, place);
                }
            }
            (Kind::InhaleExhale, both) => {
                for it in both.iter() {
                    self.assertion(it, in_pair(place));
                }
            }
            (Kind::Quantifier { universal: true, variables }, [triggers @ .., body]) => {
                for trigger in triggers.iter() {
                    self.trigger(trigger, variables, place);
                }
                if matches!(body.kind, Kind::InhaleExhale) && !body.is_pure() {
                    self.error(span, "A `forall` cannot hold permissions inside `[…, …]`.");
                }
                self.assertion(body, place);
            }
            (Kind::Unfolding, [access, body]) if place.assumed => {
                self.unfoldable(access, place);
                self.assertion(body, place);
            }
            _ => self.pure(assertion, place),
        }
    }

    pub fn pure(&mut self, expression: &Expression, mut place: Place) {
        let span = expression.span;
        match (&expression.kind, &expression.operands[..]) {
            (Kind::Access | Kind::Predicate(_) | Kind::Binary(Token::Wand), _) => {
                return self.error(
                    span,
                    "A permission cannot stand here: a plain value is needed. Permissions \
                     can be joined only by `&&`, or follow `==>` or `?`.",
                );
            }
            (Kind::Constant(Token::Wildcard), _) if !(place.wildcards && place.in_amount) => {
                self.error(span, "`wildcard` can be used only as the whole amount of an `acc`.");
            }
            (Kind::Field(_), _) => self.allow(place.heap, "A field", span, place),
            (Kind::Function { id, .. }, _) if !place.heap => {
                let clauses = &self.program.functions[id.0].clauses;
                let total = assertions(clauses, ClauseKind::Requires).next().is_none();
                self.allow(total, "A function with a precondition", span, place);
            }
            (Kind::Old(Some(label)), _) if &*label.name == WAND_LABEL && !place.wand_left => {
                self.error(span, "`old[lhs]` can be used only on the right side of a wand.");
            }
            (Kind::Old(Some(label)), _) if &*label.name == WAND_LABEL => {}
            (Kind::Old(_), _) => self.allow(place.old, "`old`", span, place),
            (Kind::Permission | Kind::ForPermission(_), _) => {
                return self.introspection(expression, place);
            }
            (Kind::Instance, [predicate]) => return self.location(predicate, place),
            (Kind::Quantifier { variables, .. }, [triggers @ .., body]) => {
                for trigger in triggers.iter() {
                    self.trigger(trigger, variables, place);
                }
                return self.pure(body, place);
            }
            (Kind::Unfolding | Kind::Applying | Kind::Asserting, [subject, body]) => {
                match expression.kind {
                    Kind::Unfolding => self.unfoldable(subject, place),
                    Kind::Applying => self.wand(subject, place),
                    _ => {
                        self.allow(place.heap, "`asserting`", span, place);
                        self.assertion(subject, Place { assumed: false, ..place });
                    }
                }
                return self.pure(body, place);
            }
            (Kind::InhaleExhale, _) => place = in_pair(place),
            _ => {}
        }
        for operand in &expression.operands {
            self.pure(operand, place);
        }
    }

    fn access(&mut self, access: &Expression, place: Place) {
        if access.location().is_wand() {
            self.error(access.span, "A wand is written without `acc`.");
        }
        self.location(access.location(), place);
        if let (Kind::Access, [_, amount]) = (&access.kind, &access.operands[..])
            && !matches!(amount.kind, Kind::Constant(Token::Wildcard))
        {
            self.pure(amount, Place { in_amount: true, ..place });
        }
    }

    pub fn location(&mut self, location: &Expression, place: Place) {
        self.allow(place.heap, "A permission", location.span, place);
        match (&location.kind, &location.operands[..]) {
            (Kind::Field(_) | Kind::Predicate(_), all) => {
                for it in all.iter() {
                    self.pure(it, place);
                }
            }
            (Kind::Binary(Token::Wand), [left, right]) => {
                self.allow(place.wands, "A wand", location.span, place);
                self.assertion(left, Place { wand_left: false, assumed: false, ..place });
                self.assertion(right, Place { wand_left: true, assumed: false, ..place });
            }
            _ => self.error(
                location.span,
                "A field such as `x.f` or a predicate such as `P(x)` is needed here.",
            ),
        }
    }

    pub fn wand(&mut self, wand: &Expression, place: Place) {
        if wand.is_wand() {
            self.location(wand, place);
        } else {
            self.error(wand.span, "A wand such as `A --* B` is needed here.");
        }
    }

    pub fn unfoldable(&mut self, access: &Expression, place: Place) {
        let Kind::Predicate(id) = access.location().kind else {
            return self.error(access.span, "A predicate such as `P(x)` is needed here.");
        };
        if let Member { name, body: Body::Abstract, .. } = &self.program.predicates[id.0] {
            self.error(
                access.span,
                format!("`{name}` has no body, so it cannot be folded or unfolded."),
            );
        }
        self.access(access, place);
    }

    fn introspection(&mut self, expression: &Expression, place: Place) {
        let span = expression.span;
        if place.introspection == Introspection::InPairs {
            self.error(
                span,
                format!("In {}, `perm` and `forperm` must stand inside `[…, …]`.", place.name),
            );
        }
        self.allow(
            place.introspection != Introspection::Nowhere,
            "`perm` or `forperm`",
            span,
            place,
        );
        let location = &expression.operands[0];
        self.location(location, place);
        let Kind::ForPermission(variables) = &expression.kind else { return };
        for Binding { name, .. } in variables {
            if !stands_alone(&name.name, location) {
                self.error(
                    name.span,
                    format!("`{name}` must stand alone as an argument between the brackets."),
                );
            }
        }
        let introspection = Introspection::Nowhere;
        self.pure(
            &expression.operands[1],
            Place { name: "the body of a `forperm`", introspection, ..place },
        );
    }

    fn trigger(&mut self, trigger: &Expression, variables: &[Binding], place: Place) {
        for Binding { name, .. } in variables.iter().filter(|it| !trigger.mentions(&it.name.name)) {
            self.error(
                trigger.span,
                format!("A trigger must mention every variable, but this one lacks `{name}`."),
            );
        }
        for mut term in &trigger.operands {
            while let Kind::Old(_) = term.kind {
                term = &term.operands[0];
            }
            if !variables.iter().any(|variable| term.mentions(&variable.name.name)) {
                self.error(
                    term.span,
                    "Each term of a trigger must mention one of the quantified variables.",
                );
            }
            if term.is_wand() {
                self.location(term, place);
            } else if !can_trigger(term) || term.any(&mut is_interpreted) {
                self.error(
                    term.span,
                    "A trigger must be a function application, a field, a predicate or an \
                     operation on collections, with no arithmetic, comparison or logic \
                     inside.",
                );
            } else if let Kind::Predicate(_) = term.kind {
                self.location(term, place);
            } else {
                self.pure(term, place);
            }
        }
    }
}

fn in_pair(place: Place) -> Place {
    match place.introspection {
        Introspection::InPairs => Place { introspection: Introspection::Anywhere, ..place },
        _ => place,
    }
}

fn stands_alone(name: &str, location: &Expression) -> bool {
    location.any(&mut |part| {
        let is_location = matches!(part.kind, Kind::Field(_) | Kind::Predicate(_) | Kind::Access);
        let counts = is_location && (location.is_wand() || std::ptr::eq(part, location));
        counts && part.operands.iter().any(|argument| argument.is_variable(name))
    })
}

fn can_trigger(term: &Expression) -> bool {
    use Kind::*;
    let applied =
        matches!(term.kind, Field(_) | Predicate(_) | Function { .. } | DomainFunction(..));
    applied
        || matches!(
            term.kind,
            Unary(_) | Binary(_) | Collection(_) | Range | Index | Update | Take | Drop
        )
}

/// Whether the prover gives the node a meaning of its own, so that it cannot be matched.
fn is_interpreted(node: &Expression) -> bool {
    use Token::*;
    match node.kind {
        Kind::Unary(token) => matches!(token, Not | Minus),
        Kind::Binary(token) => {
            !matches!(token, In | Append | Union | Intersection | SetMinus | Subset)
        }
        Kind::Conditional => true,
        _ => false,
    }
}
