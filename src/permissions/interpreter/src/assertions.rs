//! Assertions. `inhale` makes one true by adding to the state, and `check` finds out whether one is
//! true, and of which part of the state.

use std::collections::BTreeSet;

use heaplight_ivl::{
    Access, Assertion, AssertionKind, Expression, ExpressionKind, Operator, QuantifiedAccess,
    Resource, Type,
};
use num_traits::{One, Signed, Zero};

use crate::evaluate::{lacking, variable_cell, with_operands};
use crate::machine::{Dialect, Machine};
use crate::outcome::{Fault, Result, Stop, Undecided};
use crate::quantifiers::Instances;
use crate::state::{Address, Amounts, Cell, Chunk, Heap, HeldWand, State, increase, product, sum};
use crate::value::{Fraction, Value};

/// What an inhaled `wildcard` gives.
pub const SOME: Fraction = Fraction::new_raw(1, 1 << 10);

/// The most that an exhaled `wildcard` takes.
const LITTLE: Fraction = Fraction::new_raw(1, 1 << 20);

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
}

/// What is done with each pure part or each access of an assertion.
enum Leaf<'e> {
    Pure(&'e Expression),
    Access(&'e Access, Address, Amount),
}

type Action<'v, 'a> = &'v mut dyn FnMut(&mut Machine<'a>, &mut State, Leaf) -> Result;

impl<'a> Machine<'a> {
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

    /// Takes a formula apart at `&&`, `==>` and `forall`.
    fn for_each_conjunct(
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
    fn traverse(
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
    fn resolve(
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

impl Footprint {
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
