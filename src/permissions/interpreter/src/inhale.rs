//! Makes an assertion true, by adding to the state and dropping the runs that contradict it.

use heaplight_ivl::{Assertion, Expression, ExpressionKind, Operator, Resource, Type};
use num_traits::One;

use crate::assertions::{Amount, Leaf, Nesting, OUTERMOST, SOME};
use crate::evaluate::variable_cell;
use crate::machine::Machine;
use crate::outcome::{Result, Stop};
use crate::state::{Address, Cell, Chunk, HeldWand, State, sum};
use crate::value::{Fraction, Value};

impl Machine<'_> {
    pub fn inhale_all(&mut self, state: &mut State, assertions: &[Assertion]) -> Result {
        assertions.iter().try_for_each(|assertion| self.inhale(state, assertion, OUTERMOST))
    }

    pub fn inhale(&mut self, state: &mut State, assertion: &Assertion, at: Nesting) -> Result {
        let was_inhaling = std::mem::replace(&mut state.is_inhaling, true);
        self.traverse(state, assertion, at.scale, &mut |this, state, leaf| match leaf {
            Leaf::Pure(fact) => this.assume(state, fact),
            Leaf::Access(_, address, Amount::Positive) => this.gain(state, address, SOME, at),
            Leaf::Access(_, address, Amount::Exactly(it)) => this.gain(state, address, it, at),
        })?;
        state.is_inhaling = was_inhaling;
        Ok(())
    }

    fn gain(
        &mut self,
        state: &mut State,
        address: Address,
        amount: Fraction,
        at: Nesting,
    ) -> Result {
        if !at.is_folded {
            state.heap.show(&address, amount)?;
        }
        let ty = match address.resource {
            Resource::Field(field) => {
                let is_too_much = sum(state.heap.owned(&address), amount)? > Fraction::one();
                if is_too_much || address.arguments[0] == Value::Null {
                    return Err(Stop::Infeasible);
                }
                &self.program[field].ty
            }
            Resource::Predicate(id) => match &self.program[id].body {
                // An instance whose body is undefined is held in no state.
                Some(body) => {
                    let mut inner =
                        state.entering(&self.program[id].parameters, &address.arguments);
                    let nesting = Nesting { scale: Amount::Exactly(amount), is_folded: true };
                    self.check_receiver(&address.arguments, body.span)
                        .and_then(|()| self.inhale(&mut inner, body, nesting))
                        .map_err(|stop| stop.excused(Stop::Infeasible))?;
                    state.heap = inner.heap;
                    return Ok(());
                }
                // A number stands for the unknown contents.
                None => &Type::Int,
            },
            Resource::Wand(_) => {
                state.heap.wands.push(HeldWand { address, proof: None }.into());
                return Ok(());
            }
        };
        state.heap.add(address, Chunk { amount, cell: self.unknown(ty, true) })
    }

    /// Drops the run unless the fact holds. An equation gives its value to a side that has none.
    pub fn assume(&mut self, state: &State, fact: &Expression) -> Result {
        self.for_each_conjunct(state, fact, &mut |this, state, conjunct| {
            if let ExpressionKind::Operation(Operator::Equal, sides) = &*conjunct.kind {
                for (side, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
                    if let Some(cell) = this.open_cell(state, side)? {
                        let value = this.evaluate(state, other)?;
                        this.settle(&cell, value);
                    }
                }
            }
            if this.holds(state, conjunct)? { Ok(()) } else { Err(Stop::Infeasible) }
        })
    }

    /// The cell that the expression reads, if its value is still to be chosen.
    fn open_cell(&mut self, state: &State, expression: &Expression) -> Result<Option<Cell>> {
        let cell = match &*expression.kind {
            ExpressionKind::Variable(variable) => Some(variable_cell(state, variable)?.clone()),
            ExpressionKind::Read(location) => Some(self.field_cell(state, location)?),
            ExpressionKind::ApplyDomain(function, arguments) => {
                let arguments = self.evaluate_all(state, arguments)?;
                self.free_cell(*function, arguments)?
            }
            _ => None,
        };
        Ok(cell.filter(|cell| cell.value().is_none()))
    }
}
