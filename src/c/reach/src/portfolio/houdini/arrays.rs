//! Guesses about all elements in a range of an array: `∀k. 0 <= k < i ⇒ a[k] == 7`.
//!
//! What the program stores or tests at `a[i]` is guessed for `a[k]`, with `k` between the values
//! that its indices start from and run up to.

use heaplight_c::{Action, BinaryOperator, Expression, ExpressionKind, Scalar, VariableId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::samples::Samples;
use crate::budgets::Budgets;
use crate::cegar::interpolation::formula::{atoms, literal, mentions};
use crate::finding::{Fact, Range};
use crate::program::Flow;

type Set = IndexSet<Expression, FxBuildHasher>;

pub(super) struct Arrays {
    /// The bound variable `k`.
    index: VariableId,
    /// Conditions on the elements at `k`.
    conditions: Set,
    /// Where ranges may start, and where they may end.
    starts: Set,
    ends: Set,
    /// The variables that serve as indices.
    counters: Vec<VariableId>,
}

/// The indices at which an expression reads, unless they are constants.
pub(super) fn indices(expression: &Expression) -> Vec<Expression> {
    let mut found = Vec::new();
    expression.visit(&mut |part| {
        let ExpressionKind::Load(address) = &part.kind else { return };
        let mut address = &**address;
        while let ExpressionKind::Binary(BinaryOperator::Advance, parts) = &address.kind {
            if parts[1].as_constant().is_none() {
                found.push(unscaled(&parts[1]).clone());
            }
            address = &parts[0];
        }
    });
    found
}

fn unscaled(bytes: &Expression) -> &Expression {
    match &bytes.kind {
        ExpressionKind::Binary(BinaryOperator::Multiply, parts)
            if parts[1].as_constant().is_some() =>
        {
            unscaled(&parts[0])
        }
        ExpressionKind::Convert(inner) => unscaled(inner),
        _ => bytes,
    }
}

impl Arrays {
    pub fn of(flow: &mut Flow) -> Arrays {
        let index = flow.add_variable("k", Scalar::INT);
        let (conditions, starts, ends, counters) = Default::default();
        let mut arrays = Arrays { index, conditions, starts, ends, counters };
        let actions = || flow.program.edges.iter().map(|edge| &edge.action);
        for action in actions() {
            if let Action::Store { address, value } = action {
                let element = address.clone().load(value.scalar);
                arrays.add_condition(element.binary(BinaryOperator::Equal, value.clone()));
            }
            for expression in action.expressions() {
                expression.visit(&mut |part| {
                    if part.scalar == Scalar::BOOL && part.reads_memory() {
                        for atom in atoms(part) {
                            arrays.add_condition(literal(atom.clone(), false));
                            arrays.add_condition(atom);
                        }
                    }
                });
            }
        }
        if arrays.conditions.len() > Budgets::ELEMENT_CONDITIONS {
            arrays.conditions.clear();
        }
        arrays.starts.insert(Expression::constant(0, Scalar::INT));
        for action in actions() {
            arrays.add_limits(action);
        }
        arrays
    }

    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty()
    }

    /// Puts `k` for each variable in turn that the condition uses in an index.
    fn add_condition(&mut self, condition: Expression) {
        let mut counters = Vec::new();
        for index in indices(&condition) {
            index.for_each_variable(&mut |variable| counters.push(variable));
        }
        for counter in counters {
            self.conditions.insert(condition.rewrite(&mut |part| match part.kind {
                ExpressionKind::Variable(variable) if variable == counter => {
                    Expression::variable(self.index, Scalar::INT).convert(part.scalar)
                }
                _ => part,
            }));
            if !self.counters.contains(&counter) {
                self.counters.push(counter);
            }
        }
    }

    /// An index starts at the literal that it is given, and ends at what it is compared with.
    fn add_limits(&mut self, action: &Action) {
        use BinaryOperator::{Add, Less, LessEqual, Subtract};
        let is_counter = |side: &Expression| matches!(unscaled(side).kind, ExpressionKind::Variable(it) if self.counters.contains(&it));
        let int = |side: &Expression| side.clone().convert(Scalar::INT);
        let next = |side: &Expression| int(side).binary(Add, Expression::constant(1, Scalar::INT));
        match action {
            Action::Assign { target, value } if self.counters.contains(target) => {
                let counter = Expression::variable(*target, value.scalar);
                self.ends.insert(int(&counter));
                match &value.kind {
                    ExpressionKind::Constant(..=2) => _ = self.starts.insert(int(value)),
                    ExpressionKind::Binary(Subtract, parts) if parts[0] == counter => {
                        self.starts.extend([int(&counter), next(&counter)]);
                    }
                    ExpressionKind::Binary(Subtract, parts) => _ = self.ends.insert(int(&parts[0])),
                    _ => {}
                }
            }
            Action::Assume { condition, holds: true } => {
                if let ExpressionKind::Binary(order @ (Less | LessEqual), sides) = &condition.kind
                    && is_counter(&sides[0])
                    && sides[0].scalar.signed == unscaled(&sides[0]).scalar.signed
                    && !sides[1].reads_memory()
                {
                    self.ends.insert(if *order == Less { int(&sides[1]) } else { next(&sides[1]) });
                }
            }
            _ => {}
        }
    }

    /// With `tests`, each is also guessed as an alternative to a test, or to another such condition.
    pub fn guesses(&self, samples: &Samples, tests: Option<&Set>) -> Vec<Fact> {
        let is_in_scope = |expression: &&Expression| {
            !mentions(expression, &|it| it != self.index && !samples.variables.contains(&it))
        };
        let simple: Vec<&Expression> = self.conditions.iter().filter(is_in_scope).collect();
        let mut conditions: Vec<Expression> = simple.iter().copied().cloned().collect();
        if let Some(tests) = tests {
            let flags =
                tests.iter().filter(|test| !mentions(test, &|it| self.counters.contains(&it)));
            let flags: Vec<&Expression> = flags.collect();
            for (position, &second) in simple.iter().enumerate() {
                for &first in flags.iter().chain(&simple[..position]) {
                    if *first != literal(second.clone(), false) {
                        conditions.push(first.clone().binary(BinaryOperator::Or, second.clone()));
                    }
                }
            }
        }
        let mut facts = Vec::new();
        for start in self.starts.iter().filter(is_in_scope) {
            for end in self.ends.iter().filter(is_in_scope).filter(|&end| end != start) {
                let range = Range { index: self.index, start: start.clone(), end: end.clone() };
                let fact = |condition: &Expression| Fact {
                    range: Some(range.clone()),
                    condition: condition.clone(),
                };
                facts.extend(conditions.iter().map(fact));
            }
        }
        facts.truncate(Budgets::DISJUNCTIONS);
        facts
    }
}
