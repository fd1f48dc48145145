//! A step of a Chalice method, as its thread sees it: whom it has dealt with, what it holds and
//! what it owes.

mod holdings;
mod order;
mod parties;

use heaplight_chalice::events::{Event, events};
use heaplight_present::symex::Presenter;
use heaplight_present::symex::view::AmountView;
use heaplight_solver::Interrupt;
use heaplight_source::{Sources, Span};
use heaplight_trace::StepId;
use serde::Serialize;
use ts_rs::TS;

use crate::Options;

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadsView {
    pub parties: Vec<Party>,
    pub locks: Vec<HeldLock>,
    pub credits: Vec<Balance>,
    /// In each chain, every level is known to be below the next.
    pub chains: Vec<Vec<String>>,
    /// Pairs of levels of which neither is known to be below the other.
    pub unordered: Vec<[String; 2]>,
}

/// A thread, a monitor or a channel that the path has dealt with.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Party {
    pub kind: PartyKind,
    pub name: String,
    /// Code in it stands between backticks.
    pub state: String,
    /// The latest statement that dealt with it.
    pub origin: Span,
    /// Whether that statement is the step's own.
    pub is_active: bool,
    /// The permissions that this statement has moved.
    pub cargo: Vec<Cargo>,
    /// Whether they went to the party, and did not come from it.
    pub has_cargo: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PartyKind {
    Thread,
    Monitor,
    Channel,
}

#[derive(Debug, Serialize, TS)]
pub struct Cargo {
    pub location: String,
    pub amount: AmountView,
}

#[derive(Debug, Serialize, TS)]
pub struct HeldLock {
    pub object: String,
    pub mode: LockMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum LockMode {
    Write,
    Read,
    /// It depends on something that the path leaves open.
    Perhaps,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Balance {
    pub channel: String,
    pub balance: String,
    pub is_debt: bool,
}

/// Finds the program's events when a view is first asked for.
pub(super) struct Threads {
    sources: Sources,
    options: heaplight_chalice::Options,
    events: Option<Vec<Event>>,
}

impl Threads {
    pub fn new(sources: Sources, options: &Options) -> Threads {
        let Options { check_leaks, defaults, auto_fold, .. } = *options;
        let options = heaplight_chalice::Options { check_leaks, defaults, auto_fold };
        Threads { sources, options, events: None }
    }

    pub fn view(&mut self, run: Presenter, step: StepId) -> Result<Option<ThreadsView>, Interrupt> {
        let events = self.events.get_or_insert_with(|| events(&self.sources, self.options));
        let parties = parties::along_path(run, events, step);
        let Some(mut probe) = run.probe(step) else { return Ok(None) };
        let (locks, credits) = (holdings::locks(&mut probe)?, holdings::credits(&mut probe)?);
        let (chains, unordered) = order::known_order(&mut probe)?;
        Ok(Some(ThreadsView { parties, locks, credits, chains, unordered }))
    }
}

#[cfg(test)]
mod tests {
    use heaplight_solver::Solver;
    use heaplight_symex::{Settings, Verification};

    use super::*;

    /// The view at the last step of the statement that starts with the given text.
    fn view_at(text: &str, statement: &str) -> ThreadsView {
        let mut sources = Sources::single("test.chalice", text);
        let program = heaplight_chalice::compile(&mut sources, Default::default()).unwrap();
        let settings = Settings { record: true, ..Settings::default() };
        let mut run =
            Verification::new(program.into(), sources.clone(), Solver::child_process(), settings);
        while !run.advance().unwrap() {}
        let start = text.find(statement).unwrap() as u32;
        let step = run.trace().steps().iter().rposition(|step| step.span.start == start).unwrap();
        Threads::new(sources, &Options::default())
            .view(Presenter(&run), step as StepId)
            .unwrap()
            .unwrap()
    }

    const PROGRAM: &str = "channel Ch() class C { var f: int var g: int invariant acc(g)
        method work(c: Ch) requires acc(f, 40) && credit(c) ensures acc(f, 40) {}
        method main(other: C) requires rd(other.mu) && waitlevel << other {
            var a := new C; share a; var c := new Ch between waitlevel and a
            fork t := a.work(c); acquire a; send c(); release a; join t
        } }";

    #[test]
    fn permissions_are_with_a_thread_from_its_fork_to_its_join() {
        for (statement, has_cargo) in [("fork t", true), ("join t", false)] {
            let view = view_at(PROGRAM, statement);
            let thread = view.parties.iter().find(|party| party.is_active).unwrap();
            assert_eq!(
                (thread.kind, &*thread.name, thread.has_cargo),
                (PartyKind::Thread, "t", has_cargo)
            );
            let cargo: Vec<_> =
                thread.cargo.iter().map(|it| (&*it.location, &*it.amount.text)).collect();
            assert_eq!(cargo, [("a₁.f", "40%")]);
        }
    }

    #[test]
    fn locks_debts_and_levels_are_shown_while_they_last() {
        let view = view_at(PROGRAM, "acquire a");
        assert_eq!((&*view.locks[0].object, view.locks[0].mode), ("a₁", LockMode::Write));
        assert_eq!((&*view.credits[0].channel, view.credits[0].is_debt), ("c₁", true));
        assert_eq!(view.chains, [&["waitlevel₀", "other₀"][..], &["waitlevel₀", "c₁", "a₁"]]);
        assert_eq!(view.unordered, [["other₀", "a₁"], ["other₀", "c₁"]]);
        let view = view_at(PROGRAM, "release a");
        assert!(view.locks.is_empty() && view.credits.is_empty());
    }
}
