//! Messages, and the credits and debts that make sure that each `receive` gets one.

use heaplight_ivl::{At, Expression, Name, Operator, Type, Variable, is_generated, written_name};

use super::Lowering;
use super::emit::Group;
use super::locks::Level;
use super::scope::{Fraction, Keeper, Scope};
use crate::events::{self, Attempt, Channel, Reason, Step};
use crate::typed::{Class, Guarded, Local, Term, TermKind, resources};

/// A part of the balance of a channel. The parts for one channel add up.
#[derive(Clone)]
pub struct Account {
    pub channel: Variable,
    pub class: usize,
    balance: Variable,
    pub shown: Channel,
    /// The variable that names the channel, until that is assigned.
    pub known_as: Option<Name>,
}

impl<'a> Lowering<'a> {
    pub(super) fn channel_level(&mut self, at: At, channel: &Expression) -> Expression {
        self.symbol(at, "level", vec![channel.clone()], Type::Perm)
    }

    pub(super) fn balance_of(&self, at: At, account: &Account) -> Expression {
        self.balance(at, &at.variable(&account.channel), account.class)
    }

    fn balance(&self, at: At, channel: &Expression, class: usize) -> Expression {
        let part = |account: &Account| {
            at.choose(
                at.equal(&at.variable(&account.channel), channel),
                at.variable(&account.balance),
                at.int(0),
            )
        };
        let parts: Vec<Expression> =
            self.member.thread.accounts.iter().filter(|it| it.class == class).map(part).collect();
        if parts.is_empty() { at.int(0) } else { at.balanced(Operator::Add, &parts) }
    }

    /// For each account, its channel's level if the thread owes it a message, and else 0.
    pub(super) fn debt_levels(&mut self, at: At) -> Vec<Level> {
        let mut levels = self.member.thread.outer_debts.clone();
        for account in self.member.thread.accounts.clone() {
            let channel = at.variable(&account.channel);
            let owes = at.is_negative(&self.balance_of(at, &account));
            levels.push(self.debt_level(at, owes, &channel, account.shown));
        }
        levels
    }

    fn debt_level(
        &mut self,
        at: At,
        owes: Expression,
        channel: &Expression,
        shown: Channel,
    ) -> Level {
        let value = at.choose(owes, self.channel_level(at, channel), at.rational(0));
        Level::new(value, events::Level::Debt(shown))
    }

    /// The level that a `credit` adds to `waitlevel`, unless it cannot be a debt.
    pub(super) fn debt_in_contract(&mut self, credit: &Guarded, scope: &Scope) -> Option<Level> {
        let (at, operands) = (At(credit.part.span), &credit.part.operands);
        let (channel, count) =
            (self.expression(&operands[0], scope), self.expression(&operands[1], scope));
        if !credit.part.may_be_debt() {
            return None;
        }
        let owes = at.all([self.guard(credit, scope), at.is_negative(&count)]);
        Some(self.debt_level(at, owes, &channel, Channel::Written(operands[0].span)))
    }

    pub(super) fn move_credits(&mut self, claims: &[Term], scope: &Scope, direction: Operator) {
        if matches!(scope.fraction, Fraction::Reader) {
            return;
        }
        for credit in resources(claims).iter().filter(|it| matches!(it.part.kind, TermKind::Credit))
        {
            let at = At(credit.part.span);
            let (guard, parts) =
                (self.guard(credit, scope), self.expressions(&credit.part.operands, scope));
            let channel = match parts[0].as_variable() {
                None if !guard.is(true) => at.choose(guard.clone(), parts[0].clone(), at.null()),
                _ => parts[0].clone(),
            };
            let step = Step::MoveCredit {
                credit: at.0,
                channel: shown(&credit.part.operands[0], &channel),
                is_gained: direction == Operator::Add,
                is_conditional: !guard.is(true),
            };
            let count = at.choose(guard, parts[1].clone(), at.int(0));
            self.group(at, Group::showing(step), |it| {
                it.book(at, &credit.part.operands[0], channel, direction, count)
            });
        }
    }

    fn book(
        &mut self,
        at: At,
        term: &Term,
        channel: Expression,
        direction: Operator,
        count: Expression,
    ) {
        let known_as = channel.as_variable().map(|variable| variable.name.clone());
        let accounts = &self.member.thread.accounts;
        match accounts.iter().find(|it| known_as.is_some() && it.known_as == known_as).cloned() {
            Some(account) => {
                self.assign(at, &account.channel, channel);
                self.assign(
                    at,
                    &account.balance,
                    at.arithmetic(direction, at.variable(&account.balance), count),
                );
            }
            None => {
                let shown = shown(term, &channel);
                let channel = self.record(at, events::CREDIT_CHANNEL, channel);
                let balance = self.record(
                    at,
                    events::CREDIT_BALANCE,
                    at.arithmetic(direction, at.int(0), count),
                );
                self.member.thread.accounts.push(Account {
                    channel,
                    class: class_index(term),
                    balance,
                    shown,
                    known_as,
                });
            }
        }
    }

    /// An `assert` moves no credits, so it compares their sum for each channel with the balance.
    pub(super) fn check_credits(&mut self, at: At, claim: &Term, scope: &Scope) {
        let mut credits = Vec::new();
        for credit in resources(std::slice::from_ref(claim)) {
            if matches!(credit.part.kind, TermKind::Credit) {
                let parts = self.expressions(&credit.part.operands, scope);
                credits.push((credit.part, self.guard(&credit, scope), parts));
            }
        }
        for (credit, guard, parts) in &credits {
            let mut counts = Vec::new();
            for (_, applies, other) in &credits {
                let adds = at.all([applies.clone(), at.equal(&other[0], &parts[0])]);
                counts.push(at.choose(adds, other[1].clone(), at.int(0)));
            }
            let balance = self.balance(at, &parts[0], class_index(&credit.operands[0]));
            let enough = at.at_most(&at.balanced(Operator::Add, &counts), &balance);
            self.require(
                at,
                at.implies(guard.clone(), enough),
                Reason::NotEnoughCredit(credit.span),
            );
        }
    }

    pub(super) fn send(&mut self, at: At, terms: &[Term]) {
        let (class, channel) = (self.class_of(&terms[0]), terms[0].span);
        self.event(at, Step::Send(channel), Attempt::Send, |this| {
            let values = this.arguments(at, terms);
            this.require_object(at, &terms[0], &values[0]);
            this.book(at, &terms[0], values[0].clone(), Operator::Add, at.int(1));
            let scope = message_scope(class, &values);
            this.prepare(at, &class.invariants, &scope);
            let group = Group::showing(Step::WhereClauseToChannel(channel))
                .failing(Attempt::WhereClause(class.name.clone()));
            this.give(at, &class.invariants, &scope, group);
            values[0].clone()
        });
    }

    pub(super) fn receive(&mut self, at: At, channel: &Term, targets: &[Local]) {
        let class = self.class_of(channel);
        self.event(at, Step::Receive(channel.span), Attempt::Receive, |this| {
            let mut values = this.arguments(at, std::slice::from_ref(channel));
            this.require_object(at, channel, &values[0]);
            let credit = at.is_positive(this.balance(at, &values[0], class_index(channel)));
            this.require(at, credit, Reason::NoCreditToReceive(channel.span));
            this.require_above_wait_level(at, channel, &values[0]);
            this.book(at, channel, values[0].clone(), Operator::Subtract, at.int(1));
            values.extend(this.results(at, &class.message.as_deref().unwrap_or_default()[1..]));
            let step = Step::WhereClauseFromChannel(channel.span);
            this.take(at, &class.invariants, &message_scope(class, &values), step);
            let channel = this.copy(at, values[0].clone());
            this.assign_all(at, targets, &values[1..]);
            channel
        });
    }

    pub(super) fn class_of(&self, object: &Term) -> &'a Class {
        &self.program.classes[class_index(object)]
    }
}

/// A channel under the name that the method has for it, if any, and else as the term has it.
fn shown(term: &Term, value: &Expression) -> Channel {
    match value.as_variable().filter(|it| !is_generated(&it.name)) {
        Some(variable) => Channel::Variable(written_name(&variable.name).into()),
        None => Channel::Written(term.span),
    }
}

fn class_index(object: &Term) -> usize {
    match object.ty {
        crate::typed::Type::Class(class) => class,
        _ => unreachable!("the checker has found the class"),
    }
}

fn message_scope(channel: &Class, values: &[Expression]) -> Scope {
    let parameters = channel.message.as_deref().unwrap_or_default();
    Scope { keeper: Keeper::Message, ..Scope::of(parameters, values, Fraction::Shared) }
}
