//! A step of a Chalice method, as its thread sees it: whom it has dealt with, what it holds and
//! what it owes.

mod holdings;
mod order;
mod parties;
mod types;

use heaplight_chalice::Options;
use heaplight_chalice::events::{Event, LOCK_ORDER};
use heaplight_solver::Interrupt;
use heaplight_source::Sources;
use heaplight_trace::StepId;
pub use types::*;

use crate::symex::Presenter;

/// Finds the program's events when a view is first asked for.
pub struct Threads {
    sources: Sources,
    options: Options,
    events: Option<Vec<Event>>,
}

impl Threads {
    pub fn new(sources: Sources, options: Options) -> Threads {
        Threads { sources, options, events: None }
    }

    pub fn view(&mut self, run: Presenter, step: StepId) -> Result<Option<ThreadsView>, Interrupt> {
        let events = self.events.get_or_insert_with(|| {
            super::compile(&self.sources, self.options).map(|it| it.events).unwrap_or_default()
        });
        let Some(mut probe) = run.probe(step) else { return Ok(None) };
        let parties = parties::along_path(run, &self.sources, events, step, &mut probe)?;
        let (locks, credits) = (holdings::locks(&mut probe)?, holdings::credits(&mut probe)?);
        let (chains, unordered) = order::known_order(&mut probe)?;
        let failure = run.trace().get(step).and_then(|step| step.content.event.failure());
        let order_fails = failure.is_some_and(|failure| failure.error.id.ends_with(LOCK_ORDER));
        Ok(Some(ThreadsView { parties, locks, credits, chains, unordered, order_fails }))
    }
}
