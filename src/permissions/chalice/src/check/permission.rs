//! `acc`, `rd`, `credit`, and the arithmetic of amounts.

use heaplight_ivl::{FieldId, Operator, PredicateId, Resource};
use heaplight_source::Span;

use super::expression::operation;
use super::{Checker, Member, Place, number, stand_in};
use crate::syntax::{Expression, ExpressionKind};
use crate::typed::{Amount, Term, TermKind, Type};

impl Checker {
    pub(super) fn permission(&mut self, expression: &Expression) -> Term {
        let span = expression.span;
        let ExpressionKind::Operator(word) = expression.kind else { return stand_in(span) };
        let amount = match (word, &*expression.operands) {
            ("credit", [channel]) => return self.credit(channel, None, span),
            ("credit", [channel, count]) => return self.credit(channel, Some(count), span),
            ("acc", [_]) => Term::full_amount(span),
            ("rd", [_]) => amount(Amount::Read, Vec::new(), span),
            ("rd*", [_]) => amount(Amount::Star, Vec::new(), span),
            ("acc" | "rd", [_, star]) if is_star(star) => amount(Amount::Star, Vec::new(), span),
            ("acc", [_, written]) => self.amount(written),
            ("rd", [_, subject]) => self.read_amount(subject, subject.span),
            ("*" | ".*" | "[*]", _) => {
                return self.faulty(span, "`*` can only stand in a permission, as in `acc(x.*)`.");
            }
            ("[..]", _) => return self.faulty(span, "A range has two bounds, as in `[0..n]`."),
            _ => return self.faulty(span, format!("`{word}` has the wrong number of arguments.")),
        };
        self.program.features.fractions |= !amount.is_full();
        self.access(&expression.operands[0], amount, span)
    }

    /// What `fold`, `unfold` and `unfolding` take.
    pub(super) fn predicate_access(&mut self, expression: &Expression) -> Term {
        let claim = self.claim(expression);
        if claim.predicate().is_some() || claim.ty == Type::Any {
            return claim;
        }
        self.faulty(claim.span, "Expected a predicate here, such as `x.valid` or `rd(x.valid)`.")
    }

    fn access(&mut self, location: &Expression, amount: Term, span: Span) -> Term {
        let (owner, field) = match (&location.kind, &*location.operands) {
            (ExpressionKind::Operator(".*"), [owner]) => (owner, None),
            (ExpressionKind::Member(name), [owner]) if owner.is("[*]") => (owner, Some(name)),
            _ => return self.single_access(location, amount, span),
        };
        let each = owner.is("[*]");
        let subject = self.expression(if each { &owner.operands[0] } else { owner });
        let ty = if each { self.element_type(&subject) } else { subject.ty.clone() };
        let fields = match (field, &ty) {
            (None, Type::Class(class)) => Some(self.program.classes[*class].fields.clone()),
            (Some(name), _) => match self.member_of(&ty, name, false) {
                Some(Member::Field(field)) => Some(vec![field]),
                Some(Member::Predicate(_)) => {
                    self.refuse(span, "A predicate of each element of a sequence");
                    Some(Vec::new())
                }
                _ => None,
            },
            (None, _) => None,
        };
        let Some(fields) = fields else {
            return self.faulty(location.span, "Expected the fields of an object here.");
        };
        let one = |field: FieldId| {
            let kind = match each {
                true => TermKind::AccessEach(field),
                false => TermKind::Access(Resource::Field(field)),
            };
            Term::new(kind, vec![subject.clone(), amount.clone()], Type::Bool, span)
        };
        match &fields[..] {
            [field] => one(*field),
            [] => Term::new(TermKind::Bool(true), Vec::new(), Type::Bool, span),
            _ => operation(Operator::And, fields.into_iter().map(one).collect(), Type::Bool, span),
        }
    }

    fn single_access(&mut self, location: &Expression, amount: Term, span: Span) -> Term {
        let is_local =
            matches!(&location.kind, ExpressionKind::Name(it) if self.local(it).is_some());
        if is_local {
            return self
                .faulty(location.span, "A local variable needs no permission. A field does.");
        }
        let (receiver, resource) = match self.member(location) {
            None => return stand_in(span),
            Some((receiver, Member::Field(field))) => (receiver, Resource::Field(field)),
            Some((receiver, Member::Predicate(id))) => (receiver, Resource::Predicate(id)),
            Some(_) => return self.faulty(location.span, "Expected a field or a predicate here."),
        };
        Term::new(TermKind::Access(resource), vec![receiver, amount], Type::Bool, span)
    }

    fn amount(&mut self, expression: &Expression) -> Term {
        let span = expression.span;
        if !mentions_read(expression) {
            return amount(Amount::Percent, vec![self.expression_of(expression, &Type::Int)], span);
        }
        let ExpressionKind::Operator(word) = expression.kind else {
            return amount(Amount::Read, Vec::new(), span);
        };
        let (operator, operands) = match (word, &*expression.operands) {
            ("rd", [subject]) => return self.read_amount(subject, span),
            ("+", [left, right]) => (Operator::Add, [self.amount(left), self.amount(right)]),
            ("-", [left, right]) => (Operator::Subtract, [self.amount(left), self.amount(right)]),
            ("rd*", [factor]) => {
                (Operator::Multiply, [self.factor(factor), amount(Amount::Read, Vec::new(), span)])
            }
            ("*", [factor, scaled] | [scaled, factor]) if !mentions_read(factor) => {
                (Operator::Multiply, [self.factor(factor), self.amount(scaled)])
            }
            _ => {
                return self
                    .faulty(span, "Amounts can be added, subtracted, or multiplied by an `int`.");
            }
        };
        operation(operator, operands.into(), Type::Amount, span)
    }

    fn factor(&mut self, expression: &Expression) -> Term {
        let factor = self.expression_of(expression, &Type::Int);
        operation(Operator::ToPerm, vec![factor], Type::Amount, expression.span)
    }

    /// `rd(subject)` as an amount.
    fn read_amount(&mut self, subject: &Expression, span: Span) -> Term {
        let term = self.term(subject);
        let (kind, operand) = match term.ty {
            Type::Int => (Amount::Count, term),
            Type::Token(_) => (Amount::Thread, term),
            Type::Class(_) | Type::Object | Type::Any => (Amount::Shared, term),
            _ if term.predicate().is_some() && !mentions_read(subject) => {
                (Amount::Shared, term.operands[0].clone())
            }
            _ => {
                return self
                    .faulty(span, "`rd` takes a number, an object, a predicate or a token.");
            }
        };
        self.program.features.counting |= kind == Amount::Count;
        amount(kind, vec![operand], span)
    }

    fn credit(&mut self, channel: &Expression, count: Option<&Expression>, span: Span) -> Term {
        if self.place == Place::Function {
            self.report(span, "A function sends and receives nothing, so it has no credits.");
        }
        let count =
            count.map_or(number(1, Type::Int, span), |it| self.expression_of(it, &Type::Int));
        Term::new(TermKind::Credit, vec![self.channel(channel), count], Type::Bool, span)
    }

    pub(super) fn channel(&mut self, expression: &Expression) -> Term {
        let term = self.expression(expression);
        if self.is_channel(&term.ty) || term.ty == Type::Any {
            return term;
        }
        self.faulty(term.span, format!("Expected a channel, but this is {}.", self.show(&term.ty)))
    }
}

pub fn whole_predicate(predicate: PredicateId, receiver: Term, span: Span) -> Term {
    let kind = TermKind::Access(Resource::Predicate(predicate));
    Term::new(kind, vec![receiver, Term::full_amount(span)], Type::Bool, span)
}

fn amount(kind: Amount, operands: Vec<Term>, span: Span) -> Term {
    Term::new(TermKind::Amount(kind), operands, Type::Amount, span)
}

fn is_star(expression: &Expression) -> bool {
    expression.is("*") && expression.operands.is_empty()
        || expression.is("rd") && is_star(&expression.operands[0])
}

fn mentions_read(expression: &Expression) -> bool {
    match expression.kind {
        ExpressionKind::Operator("rd" | "rd*") => true,
        ExpressionKind::Operator("+" | "-" | "*") => expression.operands.iter().any(mentions_read),
        _ => expression.is_name("rd"),
    }
}
