//! The value of an expression. Every partial operation is checked, wherever it stands.

use heaplight_ivl::{Expression, ExpressionKind, Location, Operator, Variable};
use num_traits::{ToPrimitive, Zero};

use crate::machine::{Dialect, Machine};
use crate::operators::operate;
use crate::outcome::{Fault, Result, Stop, Undecided};
use crate::state::{Address, Cell, State};
use crate::value::{Fraction, Value};

impl Machine<'_> {
    pub fn evaluate(&mut self, state: &State, expression: &Expression) -> Result<Value> {
        self.nested(|this| this.evaluate_form(state, expression))
    }

    pub fn holds(&mut self, state: &State, condition: &Expression) -> Result<bool> {
        Ok(self.evaluate(state, condition)?.is_true())
    }

    pub fn evaluate_all(&mut self, state: &State, all: &[Expression]) -> Result<Vec<Value>> {
        all.iter().map(|expression| self.evaluate(state, expression)).collect()
    }

    pub fn address(&mut self, state: &State, location: &Location) -> Result<Address> {
        let arguments = self.evaluate_all(state, &location.arguments)?;
        Ok(Address { resource: location.resource, arguments })
    }

    fn evaluate_form(&mut self, state: &State, expression: &Expression) -> Result<Value> {
        use ExpressionKind::*;
        match &*expression.kind {
            Bool(value) => Ok(Value::Bool(*value)),
            Number(number) => {
                let number = number.to_i128().ok_or(Undecided::LargeNumber)?;
                match expression.ty {
                    heaplight_ivl::Type::Perm => Ok(Value::Perm(number.into())),
                    _ => Ok(Value::Int(number)),
                }
            }
            Null => Ok(Value::Null),
            Wildcard => Err(Undecided::Annotations.into()),
            Variable(variable) => self.read(variable_cell(state, variable)?),
            Operation(operator, operands) => self.operation(state, *operator, operands, expression),
            Read(location) => {
                let cell = self.field_cell(state, location)?;
                self.read(&cell)
            }
            Permission(location) => {
                let address = self.address(state, location)?;
                let visible = state.heap.visible.as_ref().ok_or(Undecided::Annotations)?;
                Ok(Value::Perm(visible.get(&address).copied().unwrap_or_default()))
            }
            Apply { function, arguments, .. } => {
                let arguments = self.evaluate_all(state, arguments)?;
                self.apply(state, *function, arguments, expression.span)
            }
            ApplyDomain(function, arguments) => {
                let arguments = self.evaluate_all(state, arguments)?;
                self.apply_domain(*function, arguments)
            }
            Old(moment, inner) => {
                let heap = state.earlier.get(moment).ok_or(Undecided::Environment)?.clone();
                self.evaluate(&State { heap, ..state.clone() }, inner)
            }
            Let { variable, value, body } => {
                let value = self.evaluate(state, value)?;
                self.evaluate(&state.with(variable, value), body)
            }
            Quantifier(quantifier) => self.quantify(state, quantifier).map(Value::Bool),
            ForPermission { variables, pattern, body } => {
                self.for_permission(state, variables, pattern, body).map(Value::Bool)
            }
            Unfolding(access, body) => {
                let mut unfolded = state.clone();
                self.unfold(&mut unfolded, access)?;
                self.evaluate(&unfolded, body)
            }
            Applying(wand, body) => {
                let applied = self.applying(state, wand)?;
                self.evaluate(&applied, body)
            }
            Asserting(assertion, body) => {
                self.check_all(state, std::slice::from_ref(assertion))?;
                self.evaluate(state, body)
            }
            InhaleExhale(inhaled, exhaled) => {
                self.evaluate(state, if state.is_inhaling { inhaled } else { exhaled })
            }
        }
    }

    fn operation(
        &mut self,
        state: &State,
        operator: Operator,
        operands: &[Expression],
        whole: &Expression,
    ) -> Result<Value> {
        use Operator::*;
        let truth = match (operator, operands) {
            (And, [left, right]) => self.holds(state, left)? && self.holds(state, right)?,
            (Or, [left, right]) => self.holds(state, left)? || self.holds(state, right)?,
            (Implies, [left, right]) => !self.holds(state, left)? || self.holds(state, right)?,
            (Conditional, [condition, then, otherwise]) => {
                let chosen = if self.holds(state, condition)? { then } else { otherwise };
                return self.evaluate(state, chosen);
            }
            _ => {
                let values = self.evaluate_all(state, operands)?;
                let result = match self.dialect {
                    Dialect::Chalice if leaves_bounds(operator, &values) => {
                        Err(Fault::OutOfBounds.at(whole.span))
                    }
                    _ => operate(operator, &values, &whole.ty, whole.span),
                };
                return result.map_err(|stop| with_operands(stop, operands, values));
            }
        };
        Ok(Value::Bool(truth))
    }

    /// Reading takes any positive amount.
    pub fn field_cell(&mut self, state: &State, location: &Location) -> Result<Cell> {
        let address = self.address(state, location)?;
        match state.heap.chunks.get(&address) {
            Some(chunk) => Ok(chunk.cell.clone()),
            None => Err(lacking(state, location, address, Fault::NotOwned)),
        }
    }

    fn for_permission(
        &mut self,
        state: &State,
        variables: &[Variable],
        pattern: &Location,
        body: &Expression,
    ) -> Result<bool> {
        let mut all_hold = true;
        for (address, amount) in state.heap.visible.as_deref().ok_or(Undecided::Annotations)? {
            if address.resource != pattern.resource || *amount == Fraction::zero() {
                continue;
            }
            let instance = matching(state, variables, &pattern.arguments, &address.arguments);
            if self.address(&instance, pattern)? == *address {
                all_hold &= self.holds(&instance, body)?;
            }
        }
        Ok(all_hold)
    }
}

/// Binds those of the variables that stand alone in the pattern to the values in their places.
pub fn matching(
    state: &State,
    variables: &[Variable],
    pattern: &[Expression],
    values: &[Value],
) -> State {
    let mut instance = state.clone();
    for (part, value) in pattern.iter().zip(values) {
        if let ExpressionKind::Variable(variable) = &*part.kind
            && variables.contains(variable)
        {
            instance.bind(variable, value.clone());
        }
    }
    instance
}

/// A variable is missing if a jump has skipped its declaration.
pub fn variable_cell<'s>(state: &'s State, variable: &Variable) -> Result<&'s Cell> {
    Ok(state.store.get(&variable.name).ok_or(Undecided::Environment)?)
}

/// The failure for a location of which too little is owned.
pub fn lacking(state: &State, location: &Location, address: Address, fault: Fault) -> Stop {
    let is_field = matches!(address.resource, heaplight_ivl::Resource::Field(_));
    let fault = match address.arguments[..] {
        [Value::Null] if is_field => Fault::NullReceiver,
        // The location may lie in that wand, and only an `apply` be missing.
        _ if state.heap.wands.iter().any(|wand| wand.proof.is_none()) => {
            return Undecided::Annotations.into();
        }
        _ => fault,
    };
    with_operands(fault.at(location.span), &location.arguments, address.arguments)
}

pub fn with_operands(stop: Stop, operands: &[Expression], values: Vec<Value>) -> Stop {
    stop.detailed(|failure| {
        failure.operands = operands.iter().map(|it| it.span).zip(values).collect()
    })
}

fn leaves_bounds(operator: Operator, operands: &[Value]) -> bool {
    match (operator, operands) {
        (Operator::Take | Operator::Drop, [Value::Seq(all), Value::Int(count)]) => {
            !(0..=all.len() as i128).contains(count)
        }
        (Operator::Range, [low, high]) => low > high,
        _ => false,
    }
}
