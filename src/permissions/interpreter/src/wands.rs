//! Magic wands. What a packaged wand holds stays owned, and its script runs when it is applied.
//! A wand that was inhaled is a promise from outside: it trades its left side for its right.

use std::slice::from_ref;

use heaplight_ivl::{AssertionKind, ExpressionKind, Moment, Part, Statement, Wand};
use heaplight_source::Span;

use crate::machine::Machine;
use crate::outcome::{Result, Stop, Undecided};
use crate::record::StepKind;
use crate::state::{HeldWand, State};

impl Machine<'_> {
    /// One run goes on with the wand. Another tries it out at once, on any left side that fits
    /// beside all that is owned, and ends there.
    pub fn package(
        &mut self,
        state: &mut State,
        wand: &Wand,
        script: &[Statement],
        span: Span,
    ) -> Result {
        let address = self.address(state, &wand.location)?;
        // Which permissions go into the wand is the prover's choice.
        state.heap.visible = None;
        if self.choices.choose(2) == 0 {
            let proof = Some((script.to_vec(), state.clone()));
            state.heap.wands.push(HeldWand { address, proof }.into());
            return Ok(());
        }
        self.begin_step(StepKind::Supposition, span, state);
        self.inhale_all(state, from_ref(&wand.left))?;
        self.end_step(state);
        state.remember(Moment::WandLeft);
        self.execute_all(state, script)?;
        self.begin_step(StepKind::Evaluation, wand.right.span, state);
        self.check_all(state, from_ref(&wand.right))?;
        Err(Stop::Infeasible)
    }

    pub fn apply_wand(&mut self, state: &mut State, wand: &Wand) -> Result {
        if has_two_readings(wand) {
            return Err(Undecided::Annotations.into());
        }
        let address = self.address(state, &wand.location)?;
        state.heap.visible = None;
        let position = state.heap.wands.iter().rposition(|held| held.address == address);
        let held = position.map(|position| state.heap.wands.remove(position));
        let mut inner = state.clone();
        inner.remember(Moment::WandLeft);
        match held.as_ref().map(|held| &held.proof) {
            Some(None) => {
                self.exhale(&mut inner, from_ref(&wand.left))?;
                self.inhale_all(&mut inner, from_ref(&wand.right))?;
            }
            proof => {
                self.check_all(state, from_ref(&wand.left))?;
                if let Some(Some((script, at_package))) = proof {
                    self.replay(&mut inner, script, at_package)?;
                }
                self.check_all(&inner, from_ref(&wand.right))?;
            }
        }
        state.heap = inner.heap;
        Ok(())
    }

    /// The script may read locations that were not put into the wand, and have changed since. So
    /// it is no fault of the program if it fails now.
    fn replay(&mut self, state: &mut State, script: &[Statement], at_package: &State) -> Result {
        let mut inner = State { heap: state.heap.clone(), ..at_package.clone() };
        inner.remember(Moment::WandLeft);
        let steps = self.steps.take();
        let result = self.execute_all(&mut inner, script);
        self.steps = steps;
        state.heap = inner.heap;
        result.map(drop).map_err(|stop| stop.excused(Undecided::Annotations))
    }

    /// The state for the body of `applying`. An inhaled wand would have to give the same each time.
    pub fn applying(&mut self, state: &State, wand: &Wand) -> Result<State> {
        if state.heap.wands.iter().any(|held| held.proof.is_none()) {
            return Err(Undecided::Annotations.into());
        }
        let mut applied = state.clone();
        self.apply_wand(&mut applied, wand)?;
        Ok(applied)
    }
}

fn has_two_readings(wand: &Wand) -> bool {
    let mut parts =
        [&wand.left, &wand.right].into_iter().flat_map(|it| Part::from(it).descendants());
    parts.any(|part| match part {
        Part::Expression(it) => matches!(*it.kind, ExpressionKind::InhaleExhale(..)),
        Part::Assertion(it) => matches!(*it.kind, AssertionKind::InhaleExhale(..)),
        Part::Statement(_) => false,
    })
}
