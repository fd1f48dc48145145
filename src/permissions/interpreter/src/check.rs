//! Finds out whether an assertion is true, and of which part of the state.

use std::collections::BTreeSet;

use heaplight_ivl::{Access, Assertion, Expression, ExpressionKind, Operator, Resource, Type};
use num_traits::Zero;

use crate::assertions::{Amount, Leaf, Nesting, OUTERMOST};
use crate::evaluate::{lacking, with_operands};
use crate::machine::Machine;
use crate::outcome::{Fault, Result, Stop, Undecided};
use crate::state::{Address, Amounts, Heap, State, increase, product, sum};
use crate::value::Fraction;

/// The most that an exhaled `wildcard` takes.
const LITTLE: Fraction = Fraction::new_raw(1, 1 << 20);

/// The part of the state that an assertion is about.
#[derive(Default)]
pub struct Footprint {
    pub owned: Amounts,
    /// Positions among the wands of the heap.
    pub wands: BTreeSet<usize>,
    /// As `perm` would see it.
    named: Amounts,
    has_wildcard: bool,
    /// How many predicate instances it is made of.
    pub instances: usize,
}

impl Footprint {
    pub fn visible(&self) -> Option<&Amounts> {
        (!self.has_wildcard).then_some(&self.named)
    }

    /// Moves an amount from what `perm` sees of the state to what it would see of the footprint.
    fn hide(&mut self, state: &mut State, address: &Address, amount: Amount) -> Result {
        match amount {
            Amount::Exactly(amount) if !state.only_reads => {
                increase(&mut self.named, address, amount)?;
                state.heap.show(address, -amount)
            }
            _ => {
                self.has_wildcard = true;
                state.heap.show_all(None)
            }
        }
    }
}

impl Machine<'_> {
    /// Checks assertions that are joined by `&&`, and changes nothing.
    pub fn check_all(&mut self, state: &State, assertions: &[Assertion]) -> Result<Footprint> {
        self.set_aside(&mut state.clone(), assertions)
    }

    /// The same, but `perm` no longer sees their footprint.
    pub fn set_aside(&mut self, state: &mut State, assertions: &[Assertion]) -> Result<Footprint> {
        let mut footprint = Footprint::default();
        for assertion in assertions {
            self.check(state, assertion, OUTERMOST, &mut footprint)?;
        }
        Ok(footprint)
    }

    /// Checks the assertions, and takes their footprint out of the state.
    pub fn exhale(&mut self, state: &mut State, all: &[Assertion]) -> Result<Heap> {
        let footprint = self.set_aside(state, all)?;
        for position in footprint.wands.iter().rev() {
            state.heap.wands.remove(*position);
        }
        state.heap.split_off(&footprint.owned)
    }

    pub fn check(
        &mut self,
        state: &mut State,
        assertion: &Assertion,
        at: Nesting,
        footprint: &mut Footprint,
    ) -> Result {
        let was_inhaling = std::mem::replace(&mut state.is_inhaling, false);
        self.traverse(state, assertion, at.scale, &mut |this, state, leaf| match leaf {
            Leaf::Pure(claim) => this.claim(state, claim, !at.is_folded),
            Leaf::Access(access, address, amount) => {
                if !at.is_folded {
                    footprint.hide(state, &address, amount)?;
                }
                this.find(state, access, address, amount, footprint)
            }
        })?;
        state.is_inhaling = was_inhaling;
        Ok(())
    }

    /// Adds an amount of a resource to the footprint, if that much more is owned.
    fn find(
        &mut self,
        state: &State,
        access: &Access,
        address: Address,
        amount: Amount,
        footprint: &mut Footprint,
    ) -> Result {
        match address.resource {
            Resource::Predicate(id) if self.program[id].body.is_some() => {
                let nesting = Nesting { scale: amount, is_folded: true };
                return self.check_body(&mut state.clone(), access, &address, nesting, footprint);
            }
            Resource::Wand(_) => {
                let is_free = |position: &usize| {
                    state.heap.wands[*position].address == address
                        && !footprint.wands.contains(position)
                };
                match (0..state.heap.wands.len()).rfind(is_free) {
                    Some(position) => footprint.wands.extend([position]),
                    // Only a `package` may be missing.
                    None => self.skipped = Some(Undecided::Annotations),
                }
                return Ok(());
            }
            _ => {}
        }
        let taken = footprint.owned.get(&address).copied().unwrap_or_default();
        let owned = sum(state.heap.owned(&address), -taken)?;
        let needed = match amount {
            _ if owned.is_zero() && taken.is_zero() => Err(Fault::NotOwned),
            _ if state.only_reads => Ok(Fraction::zero()),
            Amount::Exactly(needed) if needed <= owned => Ok(needed),
            Amount::Exactly(needed) => Err(Fault::TooLittle { needed, owned }),
            Amount::Positive if owned.is_zero() => Err(Fault::NotOwned),
            Amount::Positive => Ok(product(owned, Fraction::new(1, 2))?.min(LITTLE)),
        };
        match needed {
            Ok(needed) => increase(&mut footprint.owned, &address, needed).map(drop),
            Err(fault) => Err(lacking(state, &access.location, address, fault)),
        }
    }

    fn check_body(
        &mut self,
        state: &mut State,
        access: &Access,
        address: &Address,
        at: Nesting,
        footprint: &mut Footprint,
    ) -> Result {
        let Resource::Predicate(id) = address.resource else { return Ok(()) };
        let predicate = &self.program[id];
        self.check_receiver(&address.arguments, access.location.span)?;
        footprint.instances += 1;
        let mut inner = state.entering(&predicate.parameters, &address.arguments);
        if let Some(body) = &predicate.body {
            self.check(&mut inner, body, at, footprint).map_err(|stop| {
                stop.inside(access.location.span, &predicate.parameters, &address.arguments)
            })?;
        }
        state.heap = inner.heap;
        Ok(())
    }

    /// Folding claims that the body holds. It changes only what `perm` sees.
    pub fn fold(&mut self, state: &mut State, access: &Access) -> Result {
        let Some((address, amount)) = self.resolve(state, access, OUTERMOST.scale)? else {
            return Ok(());
        };
        let nesting = Nesting { scale: amount, is_folded: false };
        self.check_body(state, access, &address, nesting, &mut Footprint::default())?;
        match amount {
            Amount::Exactly(amount) => state.heap.show(&address, amount),
            Amount::Positive => state.heap.show_all(None),
        }
    }

    /// Unfolding claims the same, and gives the footprint of the body.
    pub fn unfold(&mut self, state: &mut State, access: &Access) -> Result<Footprint> {
        let mut body = Footprint::default();
        if let Some((address, amount)) = self.resolve(state, access, OUTERMOST.scale)? {
            let nesting = Nesting { scale: amount, is_folded: false };
            self.check_body(&mut state.clone(), access, &address, nesting, &mut body)?;
            Footprint::default().hide(state, &address, amount)?;
            state.heap.show_all(body.visible())?;
        }
        Ok(body)
    }

    /// Fails if a conjunct is false. One that cannot be decided is skipped.
    fn claim(&mut self, state: &State, claim: &Expression, is_shown: bool) -> Result {
        if let ExpressionKind::Operation(Operator::And, parts) = &*claim.kind {
            return parts
                .iter()
                .try_for_each(|it| self.nested(|this| this.claim(state, it, is_shown)));
        }
        let result = self.for_each_conjunct(state, claim, &mut |this, state, conjunct| {
            if this.holds(state, conjunct)? { Ok(()) } else { Err(this.falsity(state, conjunct)) }
        });
        let value = match &result {
            Ok(()) => Some(true),
            Err(Stop::Fails(failure)) if failure.fault == Fault::False => Some(false),
            Err(_) => None,
        };
        if is_shown
            && !state.only_reads
            && let Some(step) = self.last_step()
        {
            step.conjuncts.push((claim.span, value));
        }
        match result {
            Err(Stop::Undecided(reason)) if reason != Undecided::Budget => {
                self.skipped = Some(reason);
                Ok(())
            }
            other => other,
        }
    }

    /// The failure for a false conjunct, with the values that it compares.
    fn falsity(&mut self, state: &State, conjunct: &Expression) -> Stop {
        let mut inner = conjunct;
        while let ExpressionKind::Operation(Operator::Not, operands) = &*inner.kind {
            inner = &operands[0];
        }
        let operands = match &*inner.kind {
            ExpressionKind::Operation(_, operands) if operands[0].ty != Type::Bool => &operands[..],
            _ => &[],
        };
        let values = self.evaluate_all(state, operands).unwrap_or_default();
        with_operands(Fault::False.at(conjunct.span), operands, values)
    }
}
