//! Reads the moves of a path as linear constraints over unbounded integers.
//!
//! The reading is not exact: it overlooks wrapping and aliasing. What is found with it is checked
//! against the true meaning of the path before it is used.

use heaplight_c::{Action, BinaryOperator, Expression, ExpressionKind, Program, UnaryOperator};
use heaplight_logic::{Linear, Rational};
use num_traits::{One, Signed};

use super::farkas::{Constraint, Symbol};
use crate::linear::{Sum, number, unbounded};
use crate::program::Move;

/// What one round of a loop may do to the places that it writes.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Rounds {
    /// For each way through the loop, the number that it adds to each place.
    pub increments: Vec<Sum>,
    /// The places that some round changes in another way.
    pub irregular: Vec<Expression>,
}

#[derive(Default)]
pub(super) struct Constraints {
    pub all: Vec<Constraint>,
    /// These say `sum != 0`, which is no linear constraint but a choice between two.
    pub disequations: Vec<Constraint>,
    /// What each symbol is a value of: a variable, a cell, or something that is not linear.
    pub meanings: Vec<Option<Expression>>,
    current: Vec<(Expression, Symbol)>,
    /// The constraints that are added now belong here.
    pub position: usize,
    /// Whether to keep comparisons with the limits of `int`. A run has passed such checks at every
    /// sum, and they are seldom why its path is infeasible.
    pub keeps_limits: bool,
}

/// The place that an action writes, and the value if it is not arbitrary.
fn write<'a>(
    program: &Program,
    action: &'a Action,
) -> Option<(Expression, Option<&'a Expression>)> {
    match action {
        Action::Store { address, value } => Some((address.clone().load(value.scalar), Some(value))),
        Action::Assign { target, value } => Some((program.read(*target), Some(value))),
        _ => Some((program.read(action.target()?), None)),
    }
}

fn contains(expression: &Expression, part: &Expression) -> bool {
    expression == part || expression.operands().iter().any(|operand| contains(operand, part))
}

impl Constraints {
    pub fn add_action(&mut self, program: &Program, action: &Action) {
        if let Action::Assume { condition, holds } = action {
            self.assume(condition, *holds);
        } else if let Some((place, value)) = write(program, action) {
            let value = value.map(|value| self.read(value));
            self.assign(place, value);
        }
    }

    /// Any number of further rounds of a loop: `x′ = x + k₁·δ₁ + … + kₙ·δₙ` with all `kᵢ >= 0`.
    pub fn add_rounds(&mut self, rounds: &Rounds) {
        let mut changes: Vec<(Expression, Linear<Symbol>)> = Vec::new();
        for increments in &rounds.increments {
            let count = self.fresh(None);
            self.push(single(count, -Rational::one()), false);
            for (place, increment) in &increments.summands {
                let index = changes.iter().position(|change| change.0 == *place);
                let index = index.unwrap_or_else(|| {
                    changes.push((place.clone(), self.read(place)));
                    changes.len() - 1
                });
                changes[index].1.add_summand(count, increment);
            }
        }
        for (place, value) in changes {
            self.assign(place, Some(value));
        }
        for place in &rounds.irregular {
            self.assign(place.clone(), None);
        }
    }

    fn assume(&mut self, condition: &Expression, holds: bool) {
        use BinaryOperator::{And, Equal, Greater, GreaterEqual, Less, NotEqual, Or};
        match &condition.kind {
            ExpressionKind::Unary(UnaryOperator::Not, inner) => self.assume(inner, !holds),
            ExpressionKind::Binary(operator @ (And | Or), parts) => {
                if (*operator == And) == holds {
                    self.assume(&parts[0], holds);
                    self.assume(&parts[1], holds);
                }
            }
            ExpressionKind::Binary(operator, sides) if let Some(negated) = operator.negated() => {
                let operator = if holds { *operator } else { negated };
                let larger = usize::from(!matches!(operator, Greater | GreaterEqual));
                let mut sum = self.read(&sides[1 - larger]);
                sum.add_multiple(&self.read(&sides[larger]), &number(-1));
                if matches!(operator, Less | Greater) {
                    sum.constant += number(1);
                }
                if !self.keeps_limits && sum.constant.abs() > number(1 << 30) {
                    return;
                }
                if operator == NotEqual {
                    let position = self.position;
                    self.disequations.push(Constraint { sum, is_equation: false, position });
                } else {
                    self.push(sum, operator == Equal);
                }
            }
            _ => {
                let mut sum = self.read(condition);
                sum.constant -= number(holds.into());
                self.push(sum, true);
            }
        }
    }

    fn assign(&mut self, place: Expression, value: Option<Linear<Symbol>>) {
        self.current.retain(|(atom, _)| !contains(atom, &place));
        if let Some(mut sum) = value {
            sum.add_summand(self.symbol(place), &number(-1));
            self.push(sum, true);
        }
    }

    fn push(&mut self, sum: Linear<Symbol>, is_equation: bool) {
        self.all.push(Constraint { sum, is_equation, position: self.position });
    }

    fn read(&mut self, expression: &Expression) -> Linear<Symbol> {
        let Sum { summands, constant } = unbounded(expression);
        let summands = summands.into_iter().map(|(atom, factor)| (self.symbol(atom), factor));
        Linear { summands: summands.collect(), constant }
    }

    /// The symbol for the present value of an atom.
    fn symbol(&mut self, atom: Expression) -> Symbol {
        if let Some(known) = self.current.iter().find(|known| known.0 == atom) {
            return known.1;
        }
        let symbol = self.fresh(Some(atom.clone()));
        self.current.push((atom, symbol));
        symbol
    }

    fn fresh(&mut self, meaning: Option<Expression>) -> Symbol {
        self.meanings.push(meaning);
        self.meanings.len() - 1
    }
}

fn single(symbol: Symbol, factor: Rational) -> Linear<Symbol> {
    Linear { summands: vec![(symbol, factor)], ..Linear::default() }
}

impl Rounds {
    /// Adds one way through the loop.
    pub fn add(&mut self, program: &Program, moves: &[Move]) {
        // Each written place, with its value in terms of those at the start.
        let mut values: Vec<(Expression, Option<Sum>)> = Vec::new();
        let actions = moves.iter().flat_map(|step| step.actions.iter());
        for (place, value) in actions.filter_map(|action| write(program, action)) {
            let value = value.and_then(|value| substituted(unbounded(value), &values));
            values.retain(|known| known.0 != place);
            values.push((place, value));
        }
        let mut increments = Sum::default();
        for (place, value) in values {
            match value {
                Some(value) if value.summands == [(place.clone(), Rational::one())] => {
                    increments.add_summand(place, &value.constant)
                }
                _ if self.irregular.contains(&place) => {}
                _ => self.irregular.push(place),
            }
        }
        if !self.increments.contains(&increments) {
            self.increments.push(increments);
        }
    }
}

fn substituted(sum: Sum, values: &[(Expression, Option<Sum>)]) -> Option<Sum> {
    let mut result = Sum { constant: sum.constant, ..Sum::default() };
    for (atom, factor) in sum.summands {
        match values.iter().find(|known| known.0 == atom) {
            Some((_, value)) => result.add_multiple(value.as_ref()?, &factor),
            None => result.add_summand(atom, &factor),
        }
    }
    Some(result)
}
