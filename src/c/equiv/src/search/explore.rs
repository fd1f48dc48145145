//! All schedules of one version on one input, breadth first, so that witnesses are short.

use super::inputs::Input;
use super::machine::Machine;
use super::outputs::Output;
use super::state::State;
use super::step::{Event, Gap, Move, OUT_OF_FUEL, Runner};

pub type Schedule = Vec<Move>;

#[derive(Default)]
pub struct Exploration {
    /// Each with a schedule that gives it.
    pub outputs: crate::Map<Output, Schedule>,
    /// Why there may be more outputs. It ends a sentence that starts "a run".
    pub gap: Option<Gap>,
    pub has_deadlock: bool,
    pub states: u32,
    pub fuel_used: u64,
}

impl Exploration {
    pub fn may_give(&self, output: &Output) -> bool {
        self.outputs.contains_key(output) || self.outputs.keys().any(|own| own.may_equal(output))
    }

    pub fn ran_out(&self) -> bool {
        self.gap.as_deref() == Some(OUT_OF_FUEL)
    }
}

/// Each state that was reached, with the state and the move before it.
type Visited = crate::Map<State, Option<(usize, Move)>>;

impl Machine {
    /// `fuel` bounds the steps and the memory together.
    pub fn explore(&self, side: usize, input: &Input, fuel: u64) -> Exploration {
        let mut found = Exploration::default();
        let Some(initial) = self.initial(side, input) else {
            return Exploration {
                gap: Some("uses more memory than the search follows".into()),
                ..found
            };
        };
        let mut runner = Runner { machine: self, input, fuel, log: None };
        let mut visited = Visited::from_iter([(initial, None)]);
        let mut next = 0;
        while next < visited.len() && !found.ran_out() {
            self.expand(&mut runner, &mut visited, next, &mut found);
            next += 1;
        }
        Exploration { states: visited.len() as u32, fuel_used: fuel - runner.fuel, ..found }
    }

    fn expand(
        &self,
        runner: &mut Runner,
        visited: &mut Visited,
        index: usize,
        found: &mut Exploration,
    ) {
        let state =
            visited.get_index(index).map(|(state, _)| state.clone()).expect("it was visited");
        if state.has_ended() {
            let steps = std::iter::successors(visited[index], |&(before, _)| visited[before]);
            found.outputs.entry(self.output(&state)).or_insert_with(|| {
                let mut schedule: Schedule = steps.map(|(_, step)| step).collect();
                schedule.reverse();
                schedule
            });
            return;
        }
        let enabled: Vec<_> =
            (0..state.threads.len()).filter(|&thread| runner.is_enabled(&state, thread)).collect();
        found.has_deadlock |=
            enabled.is_empty() && !state.threads.iter().any(|thread| thread.is_stuck);
        for thread in enabled {
            let choice = self.choices.at(state.threads[thread].top().at);
            if choice.is_some_and(|choice| !choice.is_complete) {
                found.gap.get_or_insert_with(|| {
                    "chooses among more values than the search tries".into()
                });
            }
            for &choice in choice.map_or(&[0][..], |choice| &choice.values) {
                let (mut successor, step) = (state.clone(), Move { thread, choice });
                runner.fuel = runner.fuel.saturating_sub(state.weight());
                match runner.run(&mut successor, step) {
                    Ok(()) => _ = visited.entry(successor).or_insert(Some((index, step))),
                    Err(gap) if found.gap.is_none() || gap == OUT_OF_FUEL => found.gap = Some(gap),
                    Err(_) => {}
                }
            }
        }
    }

    /// Runs a schedule from the start. Gives its events and output, if it is a whole run.
    pub fn replay(
        &self,
        side: usize,
        input: &Input,
        schedule: &Schedule,
    ) -> Option<(Vec<Event>, Output)> {
        let mut runner = Runner { machine: self, input, fuel: u64::MAX, log: Some(Vec::new()) };
        let mut state = self.initial(side, input)?;
        for &step in schedule {
            runner.is_enabled(&state, step.thread).then_some(())?;
            runner.run(&mut state, step).ok()?;
        }
        state.has_ended().then(|| (runner.log.unwrap_or_default(), self.output(&state)))
    }
}
