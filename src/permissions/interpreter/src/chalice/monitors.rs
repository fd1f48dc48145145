//! Monitors and their levels. The lock order is no rule of a run, which fails only if it deadlocks.

use heaplight_chalice::typed::{Bounds, MU, MonitorOperation};
use heaplight_ivl::{Expression, ExpressionKind};
use heaplight_source::Span;
use num_traits::{One, Zero};

use super::system::{Lock, Monitor, System, set};
use crate::assertions::SOME;
use crate::outcome::{Fault, Result, Undecided};
use crate::state::{Address, State, product, sum};
use crate::value::{Fraction, Value};

impl System<'_, '_> {
    pub fn use_monitor(
        &mut self,
        state: &mut State,
        operation: MonitorOperation,
        class: usize,
        object: Value,
        bounds: &Bounds<Expression>,
        span: Span,
    ) -> Result {
        let bottom = Value::Perm(Fraction::zero());
        match operation {
            MonitorOperation::Share => {
                if self.get(state, MU, &object, span)? != bottom {
                    return Err(Fault::AlreadyShared.at(span));
                }
                let level = self.choose_level(state, bounds, span)?;
                set(state, MU, &object, Value::Perm(level), span)?;
                let now = Some(state.heap.clone());
                let heap = self.hand_over(state, class, std::slice::from_ref(&object), now)?;
                self.monitors.insert(object, Monitor { heap, is_own: true });
            }
            MonitorOperation::Acquire { read } => self.acquire(state, class, object, read, span)?,
            MonitorOperation::Release { read } => self.release(state, class, object, read, span)?,
            MonitorOperation::Downgrade => {
                self.release(state, class, object.clone(), false, span)?;
                self.take(state, object, true)?;
            }
            MonitorOperation::Unshare => {
                self.unlock(&object, false, span)?;
                set(state, MU, &object, bottom, span)?;
                self.monitors.remove(&object);
            }
            MonitorOperation::Reorder => {
                let mut lock = self.unlock(&object, false, span)?;
                lock.level = self.choose_level(state, bounds, span)?;
                set(state, MU, &object, Value::Perm(lock.level), span)?;
                self.current().locks.insert(object, lock);
            }
            MonitorOperation::Free => {
                for &field in self.code.classes[class].fields.iter().chain([&MU]) {
                    set(state, field, &object, bottom.clone(), span)?;
                    state.heap.chunks.remove_mut(&Address::of_field(field, &object));
                }
            }
        }
        Ok(())
    }

    fn acquire(
        &mut self,
        state: &mut State,
        class: usize,
        object: Value,
        read: bool,
        span: Span,
    ) -> Result {
        let is_own = self.monitors.get(&object).is_some_and(|monitor| monitor.is_own);
        let is_new = self.machine.allocated.contains(&object);
        if !is_own && is_new || self.level(state, &object)? == Some(Fraction::zero()) {
            return Err(Fault::NotShared.at(span));
        }
        if !self.monitors.contains_key(&object) {
            let (_, heap) = self.obtain(state, class, &object)?;
            self.monitors.insert(object.clone(), Monitor { heap, is_own });
        }
        self.take(state, object, read)
    }

    /// A writer takes all that the monitor holds, and a reader a small part of each location.
    fn take(&mut self, state: &mut State, object: Value, read: bool) -> Result {
        let monitor = self.monitors.get_mut(&object).ok_or(Undecided::Environment)?;
        let part = if read { SOME } else { Fraction::one() };
        let amounts =
            monitor.heap.chunks.iter().map(|(at, it)| Ok((at.clone(), product(it.amount, part)?)));
        let amounts = amounts.collect::<Result<_>>()?;
        let taken = monitor.heap.split_off(&amounts)?;
        state.heap.absorb(&taken)?;
        let level = self.level(state, &object)?.unwrap_or_default();
        let lock = Lock { level, lent: read.then_some(taken), acquired: Some(state.heap.clone()) };
        self.current().locks.insert(object, lock);
        Ok(())
    }

    fn release(
        &mut self,
        state: &mut State,
        class: usize,
        object: Value,
        read: bool,
        span: Span,
    ) -> Result {
        let heap = match self.unlock(&object, read, span)? {
            Lock { lent: Some(lent), acquired: Some(_), .. }
                if lent.chunks.iter().all(|(at, it)| it.amount <= state.heap.owned(at)) =>
            {
                let amounts = lent.chunks.iter().map(|(at, it)| (at.clone(), it.amount));
                state.heap.split_off(&amounts.collect())?
            }
            Lock { lent: Some(_), .. } => return Err(Undecided::Environment.into()),
            Lock { acquired, .. } => {
                self.hand_over(state, class, std::slice::from_ref(&object), acquired)?
            }
        };
        self.meet(class, &object);
        self.monitors.entry(object).or_default().heap.absorb(&heap)
    }

    fn unlock(&mut self, object: &Value, read: bool, span: Span) -> Result<Lock> {
        let lock = self.current().locks.remove(object);
        lock.filter(|lock| lock.lent.is_some() == read).ok_or_else(|| Fault::LockNotHeld.at(span))
    }

    /// A level within the bounds, or else above `waitlevel`. A bound that is null is none.
    pub fn choose_level(
        &mut self,
        state: &State,
        bounds: &Bounds<Expression>,
        span: Span,
    ) -> Result<Fraction> {
        let mut low = self.bounds(state, &bounds.lower)?.into_iter().max().unwrap_or_default();
        if bounds.all().next().is_none() {
            low = self.current().wait_level();
        }
        match self.bounds(state, &bounds.upper)?.into_iter().min() {
            None => sum(low, self.machine.choices.pick(&[1.into(), Fraction::new(1, 2), 4.into()])),
            Some(high) if low < high => product(sum(low, high)?, Fraction::new(1, 2)),
            Some(_) => Err(Fault::EmptyBounds.at(span)),
        }
    }

    fn bounds(&mut self, state: &State, bounds: &[Expression]) -> Result<Vec<Fraction>> {
        let mut levels = Vec::new();
        for bound in bounds {
            if let ExpressionKind::Read(location) = &*bound.kind
                && self.machine.evaluate(state, &location.arguments[0])? == Value::Null
            {
                continue;
            }
            levels.extend(self.machine.evaluate(state, bound)?.number());
        }
        Ok(levels)
    }
}
