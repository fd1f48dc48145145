//! Replays the events of a path, to tell where its permissions have gone.

use heaplight_chalice::events::{Action, Event, MonitorOperation};
use heaplight_present::symex::Presenter;
use heaplight_trace::StepId;

use super::{Cargo, Party, PartyKind};

/// Only the parties that were dealt with last are shown.
const MOST_PARTIES: usize = 12;

pub fn along_path(run: Presenter, events: &[Event], last: StepId) -> Vec<Party> {
    let path = std::iter::successors(Some(last), |&id| run.trace().get(id)?.parent);
    let mut latest: Vec<(StepId, &Event, StepId)> = Vec::new();
    for (id, event) in path.filter_map(|id| Some((id, event_at(run, events, id)?))) {
        // A fork starts a party, so an earlier thread with the same token is another one.
        let is_same = |(_, later, first): &&mut (StepId, &Event, StepId)| {
            let started = event_at(run, events, *first)
                .is_some_and(|it| matches!(it.action, Action::Fork(_)));
            later.subject == event.subject && describe(later).0 == describe(event).0 && !started
        };
        if let Some(party) = latest.iter_mut().find(is_same) {
            party.2 = id;
        } else if latest.len() < MOST_PARTIES {
            latest.push((id, event, id));
        }
    }
    latest.sort_by_key(|&(_, _, first)| first);
    latest.into_iter().map(|(id, event, _)| party(run, id, event, id == last)).collect()
}

fn event_at<'a>(run: Presenter, events: &'a [Event], id: StepId) -> Option<&'a Event> {
    let span = run
        .trace()
        .get(id)
        .filter(|step| step.content.kind() == heaplight_symex::StepKind::Lowered)?
        .span;
    events
        .iter()
        .find(|event| event.span == span && run.sentence(id).as_deref() == Some(&event.sentence))
}

fn party(run: Presenter, id: StepId, event: &Event, is_active: bool) -> Party {
    let (kind, state, gives) = describe(event);
    let moved = gives.and_then(|gives| run.moved(id, gives)).unwrap_or_default();
    Party {
        kind,
        name: event.subject.clone(),
        state,
        origin: event.span,
        is_active,
        cargo: moved
            .into_iter()
            .map(|it| Cargo { location: it.location, amount: it.amount })
            .collect(),
        has_cargo: gives == Some(true),
    }
}

/// The party's kind, its state after the event, and whether permissions go to it or come from it.
fn describe(event: &Event) -> (PartyKind, String, Option<bool>) {
    use MonitorOperation::*;
    use PartyKind::{Channel, Monitor, Thread};
    let (kind, state, gives) = match &event.action {
        Action::Fork(method) => return (Thread, format!("runs `{method}`"), Some(true)),
        Action::Join(method) => return (Thread, format!("has finished `{method}`"), Some(false)),
        Action::Monitor(Share) => (Monitor, "shared", Some(true)),
        Action::Monitor(Release { .. }) => (Monitor, "released", Some(true)),
        Action::Monitor(Acquire { read: false }) => (Monitor, "locked by this thread", Some(false)),
        Action::Monitor(Acquire { read: true }) => (Monitor, "locked for reading", Some(false)),
        Action::Monitor(Downgrade) => (Monitor, "locked for reading", None),
        Action::Monitor(Reorder) => (Monitor, "locked, at a new level", None),
        Action::Monitor(Unshare | Free) => (Monitor, "no longer shared", None),
        Action::Open => (Channel, "new", None),
        Action::Send => (Channel, "a message was sent", Some(true)),
        Action::Receive => (Channel, "a message was received", Some(false)),
    };
    (kind, state.into(), gives)
}
