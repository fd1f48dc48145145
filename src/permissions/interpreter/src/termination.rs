//! `decreases` clauses. A run fails if it comes round to a loop or a member again, and the measure
//! is not smaller than it was.

use heaplight_ivl::{MeasurePart, WrittenMeasure};
use heaplight_source::Span;
use num_traits::Signed;

use crate::machine::{Activation, Machine, Rank};
use crate::outcome::{Fault, Result, Stop};
use crate::state::State;
use crate::value::{Fraction, Value};

impl<'a> Machine<'a> {
    /// Runs the body of a function or a method, and tells whether it was found not to end.
    pub fn activated<T>(
        &mut self,
        member: Span,
        state: &State,
        arguments: &[Value],
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> (Result<T>, bool) {
        let outer = self.activations.iter().rfind(|activation| activation.member == member);
        let before = outer.map_or(Ok(None), |activation| activation.rank.clone());
        let position = self.activations.len();
        let arguments = arguments.to_vec();
        self.activations.push(Activation { member, arguments, rank: Ok(None), is_endless: false });
        let result = self.progress(member, state, before).and_then(|rank| {
            self.activations[position].rank = rank;
            body(self)
        });
        (result, self.activations.pop().is_some_and(|activation| activation.is_endless))
    }

    pub fn measure_that_applies(
        &mut self,
        owner: Span,
        state: &State,
    ) -> Result<Option<&'a WrittenMeasure>> {
        for measure in self.written.measures.iter().filter(|measure| measure.owner == owner) {
            match &measure.condition {
                Some(condition) if !self.holds(state, condition)? => {}
                _ => return Ok(Some(measure)),
            }
        }
        Ok(None)
    }

    /// The rank in this state, which must be below the one before.
    pub fn progress(&mut self, owner: Span, state: &State, before: Rank) -> Result<Rank> {
        let rank = self.rank(owner, state);
        if let Err(Stop::Infeasible) = rank {
            return Err(Stop::Infeasible);
        }
        if let Some((_, before)) = before?
            && let Some((span, after)) = rank.clone()?
            && !is_below(&after, &before)
        {
            return Err(Fault::MeasureNotSmaller.at(span));
        }
        Ok(rank)
    }

    fn rank(&mut self, owner: Span, state: &State) -> Rank {
        let Some(WrittenMeasure { parts: Some(parts), span, .. }) =
            self.measure_that_applies(owner, state)?
        else {
            return Ok(None);
        };
        let mut numbers = Vec::new();
        for part in parts {
            numbers.push(match part {
                MeasurePart::Value(value) => size(&self.evaluate(state, value)?),
                MeasurePart::Instance(access) => {
                    let mut reading = State { only_reads: true, ..state.clone() };
                    Some(Fraction::from(self.unfold(&mut reading, access)?.instances as i128))
                }
            });
        }
        Ok(numbers.into_iter().collect::<Option<_>>().map(|numbers| (*span, numbers)))
    }
}

/// The lexicographic order, in which only a number that is not negative has smaller ones.
fn is_below(after: &[Fraction], before: &[Fraction]) -> bool {
    let first_change = after.iter().zip(before).find(|(new, old)| new != old);
    first_change.is_some_and(|(new, old)| new < old && !old.is_negative())
}

fn size(value: &Value) -> Option<Fraction> {
    let count = match value {
        Value::Int(_) | Value::Perm(_) => return value.number(),
        Value::Bool(false) | Value::Null => 0,
        Value::Bool(true) | Value::Object(_) => 1,
        Value::Seq(all) | Value::Set(all) | Value::Multiset(all) => all.len(),
        Value::Data(..) => value.parts().len(),
        Value::Map(_) | Value::Element(_) => return None,
    };
    Some(Fraction::from(count as i128))
}
