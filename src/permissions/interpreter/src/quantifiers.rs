//! Quantifiers. One is decided by trying every instance that could matter, if those are few.

use heaplight_ivl::{Expression, ExpressionKind, Operator, Part, Quantifier, Type, Variable};

use crate::machine::Machine;
use crate::outcome::{Result, Stop, Undecided};
use crate::state::State;
use crate::value::Value;

/// The most integers that are tried for one variable.
const WIDEST: i128 = 300;

/// The instances that matter: those in which each of the conditions has the value `wanted`.
#[derive(Clone, Copy)]
pub struct Instances<'e> {
    pub variables: &'e [Variable],
    pub conditions: &'e [Expression],
    pub wanted: bool,
    /// Whether one object can stand for all that the state does not know. It cannot where each
    /// instance has an effect.
    pub is_pure: bool,
}

/// At least the values of a variable that matter.
#[derive(Clone)]
enum Range {
    /// Both ends are included. Other types than `Int` have no ends.
    Between(Option<i128>, Option<i128>),
    Among(Vec<Value>),
}

const ANY: Range = Range::Between(None, None);

type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Machine<'a>, &State) -> Result;

impl<'e> Instances<'e> {
    /// Those that would refute a `forall`, or prove an `exists`.
    pub fn deciding(quantifier: &'e Quantifier) -> Instances<'e> {
        Instances {
            variables: &quantifier.variables,
            conditions: std::slice::from_ref(&quantifier.body),
            wanted: !quantifier.universal,
            is_pure: true,
        }
    }
}

impl<'a> Machine<'a> {
    pub fn quantify(&mut self, state: &State, quantifier: &Quantifier) -> Result<bool> {
        let mut is_decided = false;
        let visited = self.for_each(state, Instances::deciding(quantifier), &mut |this, state| {
            is_decided |= this.holds(state, &quantifier.body)? != quantifier.universal;
            Ok(())
        });
        match visited {
            Err(Stop::Undecided(Undecided::UnboundedQuantifier)) if is_decided => {}
            other => other?,
        }
        Ok(is_decided != quantifier.universal)
    }

    /// Visits the instances. If they are too many it visits some, and is then undecided.
    pub fn for_each(&mut self, state: &State, all: Instances, visit: Visit<'_, 'a>) -> Result {
        let Some((variable, later)) = all.variables.split_first() else {
            return visit(self, state);
        };
        let mut is_complete = true;
        let mut try_value = |this: &mut Self, value: Value| {
            let instance = state.with(variable, value.clone());
            let inner = Instances { variables: later, ..all };
            match this.for_each(&instance, inner, visit) {
                Err(Stop::Undecided(Undecided::UnboundedQuantifier)) => is_complete = false,
                other => other.map_err(|stop| {
                    stop.detailed(|it| it.bindings.insert(0, (variable.name.clone(), value)))
                })?,
            }
            Ok(())
        };
        let range = self.range(state, variable, all, all.variables.len())?;
        let covers_range = match (range, &variable.ty) {
            (Range::Among(values), _) => {
                values.into_iter().try_for_each(|value| try_value(self, value))?;
                true
            }
            (_, Type::Bool) => {
                [false, true].into_iter().try_for_each(|it| try_value(self, Value::Bool(it)))?;
                true
            }
            (Range::Between(Some(low), Some(high)), _) if high.saturating_sub(low) < WIDEST => {
                (low..=high).try_for_each(|number| try_value(self, Value::Int(number)))?;
                true
            }
            (_, Type::Ref) if all.is_pure => self.for_each_reference(&mut try_value)?,
            (Range::Between(low, high), ty) => {
                let sample = self.arbitrary(ty, false)?;
                let ends = low.into_iter().chain(high).map(Value::Int);
                ends.chain([sample]).try_for_each(|value| try_value(self, value))?;
                false
            }
        };
        if covers_range && is_complete {
            Ok(())
        } else {
            Err(Undecided::UnboundedQuantifier.into())
        }
    }

    /// Objects that the state does not know are all alike, unless an uninterpreted function tells
    /// them apart. So one of them stands for all. Tells whether it did.
    fn for_each_reference(
        &mut self,
        visit: &mut dyn FnMut(&mut Self, Value) -> Result,
    ) -> Result<bool> {
        let uses_before = self.uninterpreted_uses;
        self.unnamed_objects += 1;
        let unnamed = (0..self.unnamed_objects).map(|index| Value::Object(usize::MAX - index));
        let fixed: Vec<_> =
            [Value::Null].into_iter().chain(self.allocated.clone()).chain(unnamed).collect();
        let mut result = fixed.into_iter().try_for_each(|value| visit(self, value));
        // A visit may come upon further objects.
        let mut next = 0;
        while let (Ok(()), Some(object)) = (&result, self.found.get(next).cloned()) {
            result = visit(self, object);
            next += 1;
        }
        self.unnamed_objects -= 1;
        result.map(|()| self.uninterpreted_uses == uses_before)
    }

    /// `hops` limits how often a bound is taken from another variable's, as in `i < j && j < n`.
    fn range(
        &mut self,
        state: &State,
        of: &Variable,
        all: Instances,
        hops: usize,
    ) -> Result<Range> {
        let mut range = ANY;
        for condition in all.conditions.iter().take(if hops == 0 { 0 } else { usize::MAX }) {
            let mut bounds = Bounds { machine: self, state, of, all, hops, inner: Vec::new() };
            range = range.meet(bounds.given(condition, all.wanted)?);
        }
        Ok(range)
    }
}

/// Reads the range of a variable off a formula.
struct Bounds<'m, 'a, 'e> {
    machine: &'m mut Machine<'a>,
    state: &'m State,
    of: &'m Variable,
    all: Instances<'e>,
    hops: usize,
    /// The variables that the formula itself has bound so far.
    inner: Vec<Variable>,
}

impl Bounds<'_, '_, '_> {
    /// The range in which the formula can have the value `wanted`.
    fn given(&mut self, formula: &Expression, wanted: bool) -> Result<Range> {
        use Operator::{And, Contains, Equal, Implies, Not, Or};
        use Operator::{Greater, GreaterEqual, Less, LessEqual};
        let (operator, left, right) = match &*formula.kind {
            ExpressionKind::Operation(Not, operands) => return self.given(&operands[0], !wanted),
            ExpressionKind::Operation(operator, operands) if operands.len() == 2 => {
                (*operator, &operands[0], &operands[1])
            }
            ExpressionKind::Quantifier(inner) if inner.universal != wanted => {
                self.inner.extend(inner.variables.iter().cloned());
                return self.given(&inner.body, wanted);
            }
            ExpressionKind::Let { variable, body, .. } => {
                self.inner.push(variable.clone());
                return self.given(body, wanted);
            }
            ExpressionKind::Bool(value) if *value != wanted => return Ok(Range::Among(Vec::new())),
            _ => return Ok(ANY),
        };
        match (operator, wanted) {
            (And | Or | Implies, _) => {
                let first = self.given(left, wanted != (operator == Implies))?;
                let needs_both = wanted == (operator == And);
                // Where the first part is bounded, the second is evaluated within those bounds.
                if needs_both && first.is_finite() && operator == Implies {
                    return Ok(first);
                }
                let second = self.given(right, wanted)?;
                Ok(if needs_both { first.meet(second) } else { first.join(second) })
            }
            (Less, true) | (GreaterEqual, false) => self.at_most(left, right, -1),
            (LessEqual, true) | (Greater, false) => self.at_most(left, right, 0),
            (Greater, true) | (LessEqual, false) => self.at_most(right, left, -1),
            (GreaterEqual, true) | (Less, false) => self.at_most(right, left, 0),
            (Equal, true) if self.is_it(left) => self.among(right, |value| vec![value]),
            (Equal, true) if self.is_it(right) => self.among(left, |value| vec![value]),
            (Contains, true) if self.is_it(left) => {
                self.among(right, |whole| Value::set(whole.elements()).elements())
            }
            _ => Ok(ANY),
        }
    }

    /// The range in which `left <= right + slack`.
    fn at_most(&mut self, left: &Expression, right: &Expression, slack: i128) -> Result<Range> {
        if let Some(offset) = self.offset(left)? {
            let high =
                self.ends(right)?.1.and_then(|it| it.checked_add(slack)?.checked_sub(offset));
            return Ok(Range::Between(None, high));
        }
        if let Some(offset) = self.offset(right)? {
            let low = self.ends(left)?.0.and_then(|it| it.checked_sub(slack)?.checked_sub(offset));
            return Ok(Range::Between(low, None));
        }
        Ok(ANY)
    }

    /// The number that the term adds to the variable, if that is all it does.
    fn offset(&mut self, term: &Expression) -> Result<Option<i128>> {
        Ok(match &*term.kind {
            _ if term.ty != Type::Int => None,
            ExpressionKind::Operation(operator, operands)
                if operands.len() == 2 && self.is_it(&operands[0]) =>
            {
                match (operator, self.closed(&operands[1])?) {
                    (Operator::Add, Some(Value::Int(number))) => Some(number),
                    (Operator::Subtract, Some(Value::Int(number))) => number.checked_neg(),
                    _ => None,
                }
            }
            _ => self.is_it(term).then_some(0),
        })
    }

    fn ends(&mut self, term: &Expression) -> Result<(Option<i128>, Option<i128>)> {
        if let ExpressionKind::Variable(other) = &*term.kind
            && self.all.variables.contains(other)
        {
            return Ok(self.machine.range(self.state, other, self.all, self.hops - 1)?.ends());
        }
        Ok(self.among(term, |value| vec![value])?.ends())
    }

    fn among(&mut self, term: &Expression, values: fn(Value) -> Vec<Value>) -> Result<Range> {
        Ok(self.closed(term)?.map_or(ANY, |value| Range::Among(values(value))))
    }

    /// The value of a term without quantified variables. Out of its context it may have none.
    fn closed(&mut self, term: &Expression) -> Result<Option<Value>> {
        let is_open = Part::from(term).descendants().any(|part| {
            matches!(part, Part::Expression(part)
                if matches!(&*part.kind, ExpressionKind::Variable(variable)
                    if self.all.variables.contains(variable) || self.inner.contains(variable)))
        });
        if is_open {
            return Ok(None);
        }
        match self.machine.evaluate(self.state, term) {
            Err(Stop::Fails(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    fn is_it(&self, term: &Expression) -> bool {
        matches!(&*term.kind, ExpressionKind::Variable(variable) if variable == self.of)
    }
}

impl Range {
    fn is_finite(&self) -> bool {
        matches!(self, Range::Among(_) | Range::Between(Some(_), Some(_)))
    }

    fn ends(&self) -> (Option<i128>, Option<i128>) {
        let integer = |value: Option<&Value>| match value {
            Some(Value::Int(number)) => Some(*number),
            _ => None,
        };
        match self {
            Range::Between(low, high) => (*low, *high),
            Range::Among(values) => (integer(values.iter().min()), integer(values.iter().max())),
        }
    }

    fn meet(self, other: Range) -> Range {
        match (self, other) {
            (Range::Among(values), _) | (_, Range::Among(values)) => Range::Among(values),
            (Range::Between(low, high), Range::Between(other_low, other_high)) => {
                Range::Between(low.max(other_low), high.into_iter().chain(other_high).min())
            }
        }
    }

    fn join(self, other: Range) -> Range {
        if let (Range::Among(own), Range::Among(others)) = (&self, &other) {
            return Range::Among(Value::set([&own[..], others].concat()).elements());
        }
        let ((low, high), (other_low, other_high)) = (self.ends(), other.ends());
        Range::Between(low.min(other_low), high.zip(other_high).map(|(own, other)| own.max(other)))
    }
}
