use std::rc::Rc;

use heaplight_ivl::*;

use super::Lowering;
use super::amounts::is_surely_positive;
use super::locks::{Level, ThreadView};
use super::scope::{Fraction, Keeper, Scope};
use crate::events::Reason;
use crate::typed::{Amount, Guarded, MU, Term, TermKind, resources};

impl Lowering<'_> {
    pub(super) fn assertions(&mut self, at: At, claims: &[Term], scope: &Scope) -> Assertion {
        at.separate(self.clauses(claims, scope))
    }

    /// One assertion for each claim. In each, `waitlevel` includes the debts to its left.
    pub(super) fn clauses(&mut self, claims: &[Term], scope: &Scope) -> Vec<Assertion> {
        let mut debts = Vec::new();
        for credit in resources(claims).iter().filter(|it| matches!(it.part.kind, TermKind::Credit))
        {
            debts.extend(self.debt_in_contract(credit, scope).map(|it| (credit.part.span.end, it)));
        }
        claims.iter().map(|claim| self.assertion(claim, scope, &debts)).collect()
    }

    fn assertion(&mut self, claim: &Term, scope: &Scope, debts: &[(u32, Level)]) -> Assertion {
        let (at, operands) = (At(claim.span), &*claim.operands);
        let mut scope = std::borrow::Cow::Borrowed(scope);
        if let TermKind::Operation(Operator::And) = claim.kind {
            return at
                .separate(operands.iter().map(|it| self.assertion(it, &scope, debts)).collect());
        }
        let (earlier, later) = debts.split_at(debts.partition_point(|it| it.0 <= claim.span.start));
        if !earlier.is_empty() {
            let mut thread = ThreadView::clone(&scope.thread);
            thread.levels.extend(earlier.iter().map(|(_, level)| level.clone()));
            scope.to_mut().thread = Rc::new(thread);
        }
        match claim.kind {
            TermKind::Below
                if matches!(operands[0].kind, TermKind::WaitLevel)
                    && operands[1].ty == crate::typed::Type::Level =>
            {
                self.above_wait_level(claim, &scope)
            }
            _ if claim.pure => self.expression(claim, &scope).into(),
            TermKind::Operation(_) => at.assertion(AssertionKind::Conditional {
                condition: self.expression(&operands[0], &scope),
                then: self.assertion(&operands[1], &scope, later),
                otherwise: operands.get(2).map(|arm| self.assertion(arm, &scope, later)),
            }),
            TermKind::Credit => self.credit(claim, &scope),
            _ => self.permission(claim, &scope),
        }
    }

    fn above_wait_level(&mut self, claim: &Term, scope: &Scope) -> Assertion {
        let (at, bound) = (At(claim.span), &claim.operands[1]);
        let [level] = &self.levels(bound, scope)[..] else {
            return self.expression(claim, scope).into();
        };
        if super::expression::is_wait_level(bound) {
            return self.expression(claim, scope).into();
        }
        let mut parts = self.lock_order(at, &scope.thread.levels, level);
        if self.features.holds && matches!(bound.kind, TermKind::Read(MU)) {
            let object = self.expression(&bound.operands[0], scope);
            let mode = self.mode(at, &scope.thread, &object);
            parts.push(at.hidden().assumed(at.is_zero(&mode)));
        }
        at.separate(parts)
    }

    /// That a level is above each of the others, naming the two that might not be in order.
    pub(super) fn lock_order(&self, at: At, lower: &[Level], upper: &Level) -> Vec<Assertion> {
        let ordered = |(position, lower): (usize, &Level)| {
            let reason = Reason::NotAbove { high: upper.origin.clone(), low: lower.origin.clone() };
            let shown = if position == 0 { at } else { at.hidden() };
            self.demand(shown, at.less(&lower.value, &upper.value), reason)
        };
        lower.iter().rev().enumerate().map(ordered).collect()
    }

    fn permission(&mut self, claim: &Term, scope: &Scope) -> Assertion {
        let (at, subject, written) = (At(claim.span), &claim.operands[0], &claim.operands[1]);
        let (quiet, amount) = (at.hidden(), self.amount(written, scope));
        let mut parts = Vec::new();
        if !is_surely_positive(written) && !matches!(*amount.kind, ExpressionKind::Wildcard) {
            parts.push(self.demand(
                quiet,
                at.is_positive(&amount),
                Reason::AmountNotPositive(claim.span),
            ));
        }
        if !written.is_amount(Amount::Count) && !matches!(*amount.kind, ExpressionKind::Wildcard) {
            // What is left of a fraction without some counting permissions is still a fraction.
            for count in written.subterms().filter(|part| part.is_amount(Amount::Count)) {
                let count = self.expression(count, scope);
                parts.push(quiet.assumed(self.is_infinitesimal(at, &count)));
            }
        }
        let (location, element) = self.place(claim, scope);
        if claim.predicate().is_some() && !subject.is_this() {
            parts.push(self.demand(
                quiet,
                at.is_nonzero(&location.arguments[0]),
                Reason::Null(subject.span),
            ));
        }
        let level = self.level_of_channel(claim, &location);
        let order = self.implied_order(claim, &location.arguments[0], element.clone(), scope);
        let access = Access { location: location.clone(), amount };
        let access = at.assertion(match element.clone() {
            None => AssertionKind::Access(access),
            Some((variable, condition)) => AssertionKind::Quantified(QuantifiedAccess {
                variables: vec![variable],
                triggers: Vec::new(),
                conditions: vec![condition],
                access,
            }),
        });
        let flexible = matches!(scope.fraction, Fraction::Any);
        if self.features.counting && written.is_amount(Amount::Star) && !flexible {
            let fraction = self.is_fraction(at, &at.held(location));
            let fraction =
                self.demand(quiet, for_each(at, element, fraction), Reason::CountsAreNoFraction);
            // What comes out of a predicate is a fraction only if a fraction is unfolded.
            let inhaled = match scope.keeper {
                Keeper::Predicate => access.clone(),
                _ => at.separate(vec![access.clone(), fraction.clone()]),
            };
            parts.push(at.either_way(inhaled, at.separate(vec![fraction, access])));
        } else {
            parts.push(access);
        }
        parts.extend(level.into_iter().chain(order));
        at.separate(parts)
    }

    /// A channel keeps its level for good, and a debt has that level even where `mu` cannot be read.
    fn level_of_channel(&mut self, claim: &Term, mu: &Location) -> Option<Assertion> {
        let (at, crate::typed::Type::Class(class)) =
            (At(claim.span).hidden(), &claim.operands[0].ty)
        else {
            return None;
        };
        if mu.resource != Resource::Field(MU) || self.program.classes[*class].message.is_none() {
            return None;
        }
        let level = self.channel_level(at, &mu.arguments[0]);
        Some(at.assumed(at.equal(&at.read(mu.clone(), Type::Perm), &level)))
    }

    /// The location of a permission. For `s[*].f` it is that of an element.
    pub(super) fn place(&mut self, claim: &Term, scope: &Scope) -> (Location, Element) {
        let (at, subject) = (At(claim.span), self.expression(&claim.operands[0], scope));
        match claim.kind {
            TermKind::AccessEach(field) => {
                let variable = self.fresh("element", Type::Ref);
                let element = at.variable(&variable);
                (at.field(field, &element), Some((variable, at.contains(&element, &subject))))
            }
            TermKind::Access(resource) => (at.location(resource, &subject), None),
            _ => unreachable!("only a permission has a location"),
        }
    }

    pub(super) fn access(&mut self, claim: &Term, scope: &Scope) -> Access {
        Access {
            location: self.place(claim, scope).0,
            amount: self.amount(&claim.operands[1], scope),
        }
    }

    pub(super) fn guard(&mut self, guarded: &Guarded, scope: &Scope) -> Expression {
        let at = At(guarded.part.span);
        at.all(guarded.guards.iter().map(|(condition, holds)| {
            let condition = self.expression(condition, scope);
            if *holds { condition } else { at.not(condition) }
        }))
    }

    /// That nothing is left of any field or predicate, at the end of an exhale.
    pub(super) fn no_leaks(&mut self, at: At, provided: Expression) -> Assertion {
        let fields = self.program.fields.iter().enumerate();
        let fields = fields.map(|(id, field)| (Resource::Field(FieldId(id)), &field.name));
        let predicates = self.program.predicates.iter().enumerate();
        let predicates =
            predicates.map(|(id, it)| (Resource::Predicate(PredicateId(id)), &it.name));
        let all =
            fields.chain(predicates).filter(|it| it.0 != Resource::Field(crate::typed::JOINABLE));
        let quiet = at.hidden();
        let none_left = |(resource, name)| {
            let owner = self.fresh("owner", Type::Ref);
            let pattern = at.location(resource, &at.variable(&owner));
            let kind = ExpressionKind::ForPermission {
                variables: vec![owner],
                pattern,
                body: at.boolean(false),
            };
            let is_empty = at.implies(provided.clone(), at.expression(kind, Type::Bool));
            self.demand(quiet, is_empty, Reason::Leak(Name::clone(name)))
        };
        quiet.either_way(quiet.separate(Vec::new()), quiet.separate(all.map(none_left).collect()))
    }
}

/// A variable for the elements of a sequence, and the condition that it is one.
pub type Element = Option<(Variable, Expression)>;

pub fn for_each(at: At, element: Element, fact: Expression) -> Expression {
    match element {
        Some((variable, condition)) => {
            at.quantifier(true, vec![variable], at.implies(condition, fact))
        }
        None => fact,
    }
}
