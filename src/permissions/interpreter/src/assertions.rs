//! The structure of assertions: which facts and which amounts one stands for in a given state.

use std::collections::BTreeSet;

use heaplight_ivl::{
    Access, Assertion, AssertionKind, Expression, ExpressionKind, Operator, QuantifiedAccess,
};
use num_traits::{Signed, Zero};

use crate::evaluate::with_operands;
use crate::machine::{Dialect, Machine};
use crate::outcome::{Fault, Result, Stop};
use crate::quantifiers::Instances;
use crate::state::{Address, State, product};
use crate::value::Fraction;

/// What an inhaled `wildcard` gives.
pub const SOME: Fraction = Fraction::new_raw(1, 1 << 10);

#[derive(Clone, Copy, PartialEq)]
pub enum Amount {
    Exactly(Fraction),
    Positive,
}

/// Where a part of an assertion stands.
#[derive(Clone, Copy)]
pub struct Nesting {
    /// The product of the amounts of the predicates around it.
    pub scale: Amount,
    /// Whether it is inside a folded predicate, where `perm` does not look.
    pub is_folded: bool,
}

pub const OUTERMOST: Nesting = Nesting { scale: Amount::Exactly(Fraction::ONE), is_folded: false };

/// What is done with each pure part or each access of an assertion.
pub enum Leaf<'e> {
    Pure(&'e Expression),
    Access(&'e Access, Address, Amount),
}

type Action<'v, 'a> = &'v mut dyn FnMut(&mut Machine<'a>, &mut State, Leaf) -> Result;

impl<'a> Machine<'a> {
    /// Takes a formula apart at `&&`, `==>` and `forall`.
    pub fn for_each_conjunct(
        &mut self,
        state: &State,
        formula: &Expression,
        visit: &mut dyn FnMut(&mut Self, &State, &Expression) -> Result,
    ) -> Result {
        self.nested(|this| match &*formula.kind {
            ExpressionKind::Operation(Operator::And, parts) => {
                parts.iter().try_for_each(|part| this.for_each_conjunct(state, part, visit))
            }
            ExpressionKind::Operation(Operator::Implies, parts) => {
                if this.holds(state, &parts[0])? {
                    this.for_each_conjunct(state, &parts[1], visit)?;
                }
                Ok(())
            }
            ExpressionKind::Quantifier(quantifier) if quantifier.universal => {
                this.for_each(state, Instances::deciding(quantifier), &mut |this, instance| {
                    this.for_each_conjunct(instance, &quantifier.body, visit)
                })
            }
            _ => visit(this, state, formula),
        })
    }

    /// Goes through the parts of an assertion that apply in this state, from left to right.
    pub fn traverse(
        &mut self,
        state: &mut State,
        assertion: &Assertion,
        scale: Amount,
        act: Action<'_, 'a>,
    ) -> Result {
        self.nested(|this| match &*assertion.kind {
            AssertionKind::Pure(formula) => act(this, state, Leaf::Pure(formula)),
            AssertionKind::Access(access) => match this.resolve(state, access, scale)? {
                Some((address, amount)) => act(this, state, Leaf::Access(access, address, amount)),
                None => Ok(()),
            },
            AssertionKind::All(parts) => {
                parts.iter().try_for_each(|part| this.traverse(state, part, scale, act))
            }
            AssertionKind::Conditional { condition, then, otherwise } => {
                let chosen =
                    if this.holds(state, condition)? { Some(then) } else { otherwise.as_ref() };
                chosen.map_or(Ok(()), |chosen| this.traverse(state, chosen, scale, act))
            }
            AssertionKind::Let { variable, value, body } => {
                let value = this.evaluate(state, value)?;
                let mut inner = state.with(variable, value);
                this.traverse(&mut inner, body, scale, act)?;
                state.heap = inner.heap;
                Ok(())
            }
            AssertionKind::Quantified(quantified) => {
                for (address, amount) in this.resolve_each(state, quantified, scale)? {
                    act(this, state, Leaf::Access(&quantified.access, address, amount))?;
                }
                Ok(())
            }
            AssertionKind::InhaleExhale(inhaled, exhaled) => {
                let half = if state.is_inhaling { inhaled } else { exhaled };
                this.traverse(state, half, scale, act)
            }
            AssertionKind::Explained(_, body) => this.traverse(state, body, scale, act),
        })
    }

    /// The locations of a quantified permission, which must all differ.
    fn resolve_each(
        &mut self,
        state: &State,
        quantified: &QuantifiedAccess,
        scale: Amount,
    ) -> Result<Vec<(Address, Amount)>> {
        let QuantifiedAccess { variables, conditions, access, .. } = quantified;
        let instances = Instances { variables, conditions, wanted: true, is_pure: false };
        let mut found: Vec<(Address, Amount)> = Vec::new();
        let mut seen = BTreeSet::new();
        self.for_each(state, instances, &mut |this, instance| {
            let names = variables.iter().filter_map(|it| instance.store.get(&it.name)?.value());
            if !seen.insert(names.cloned().collect::<Vec<_>>()) {
                return Ok(());
            }
            for condition in conditions {
                if !this.holds(instance, condition)? {
                    return Ok(());
                }
            }
            let Some((address, amount)) = this.resolve(instance, access, scale)? else {
                return Ok(());
            };
            if found.iter().all(|(other, _)| *other != address) {
                found.push((address, amount));
                return Ok(());
            }
            if state.is_inhaling {
                return Err(Stop::Infeasible);
            }
            let location = &access.location;
            let stop = Fault::NotInjective.at(location.span);
            Err(with_operands(stop, &location.arguments, address.arguments))
        })?;
        Ok(found)
    }

    /// The location and the scaled amount of an access, unless that amount is zero.
    pub fn resolve(
        &mut self,
        state: &State,
        access: &Access,
        scale: Amount,
    ) -> Result<Option<(Address, Amount)>> {
        let address = self.address(state, &access.location)?;
        Ok(match (self.amount(state, &access.amount)?, scale) {
            (Amount::Exactly(amount), _) if amount.is_zero() => None,
            (Amount::Exactly(amount), Amount::Exactly(scale)) => {
                Some((address, Amount::Exactly(product(amount, scale)?)))
            }
            _ => Some((address, Amount::Positive)),
        })
    }

    fn amount(&mut self, state: &State, amount: &Expression) -> Result<Amount> {
        match &*amount.kind {
            ExpressionKind::Wildcard => Ok(Amount::Positive),
            ExpressionKind::Operation(Operator::Conditional, parts) => {
                let chosen = if self.holds(state, &parts[0])? { &parts[1] } else { &parts[2] };
                self.amount(state, chosen)
            }
            _ => {
                let number = self.evaluate(state, amount)?.number().unwrap_or_default();
                match self.dialect {
                    _ if number.is_positive() => Ok(Amount::Exactly(number)),
                    Dialect::Viper if number.is_zero() => Ok(Amount::Exactly(number)),
                    // There, that the amount is positive is part of what the assertion says.
                    Dialect::Chalice if state.is_inhaling => Err(Stop::Infeasible),
                    _ => Err(Fault::BadAmount.at(amount.span)),
                }
            }
        }
    }
}
