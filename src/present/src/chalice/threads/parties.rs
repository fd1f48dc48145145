//! Replays the events of a path, to tell where its permissions have gone.

use heaplight_chalice::events::{Event, MonitorOperation, Step};
use heaplight_solver::Interrupt;
use heaplight_source::Sources;
use heaplight_symex::StepKind;
use heaplight_trace::StepId;

use super::types::{Cargo, Party, PartyKind};
use crate::chalice::words::written;
use crate::symex::Presenter;
use crate::symex::view::{Probe, Value};

/// Only the parties that were dealt with last are shown.
const MOST_PARTIES: usize = 12;

/// The latest event with one thread, monitor or channel.
struct Dealing<'a> {
    latest: StepId,
    first: StepId,
    event: &'a Event,
    party: Value,
}

/// The parties of the path up to a step, in the order of their first events.
pub fn along_path(
    run: Presenter,
    sources: &Sources,
    events: &[Event],
    last: StepId,
    probe: &mut Probe,
) -> Result<Vec<Party>, Interrupt> {
    let path = std::iter::successors(Some(last), |&id| run.trace().get(id)?.parent);
    let mut dealings: Vec<Dealing> = Vec::new();
    'path: for id in path {
        let Some((event, party)) = event_at(run, events, id) else { continue };
        // Each fork without a token starts a thread of its own.
        if !matches!(event.step, Step::Fork { token: None, .. }) {
            for later in &mut dealings {
                if probe.are_equal(later.party, party)? {
                    later.first = id;
                    continue 'path;
                }
            }
        }
        if dealings.len() < MOST_PARTIES {
            dealings.push(Dealing { latest: id, first: id, event, party });
        }
    }
    dealings.sort_by_key(|dealing| dealing.first);
    Ok(dealings.iter().filter_map(|dealing| party(run, sources, dealing, last)).collect())
}

/// The event that a step completes, and the reference that it deals with.
fn event_at<'a>(run: Presenter, events: &'a [Event], id: StepId) -> Option<(&'a Event, Value)> {
    let step = run.trace().get(id).filter(|step| step.content.kind() == StepKind::Lowered)?;
    let event = events.iter().find(|event| event.span == step.span)?;
    Some((event, run.variable(id, &event.party)?))
}

fn party(run: Presenter, sources: &Sources, dealing: &Dealing, last: StepId) -> Option<Party> {
    use PartyKind::{Channel, Monitor, Thread};
    let text = |span: &_| written(sources, *span);
    // The last says whether permissions go to the party or come from it, if any move.
    let (kind, name, state, gives) = match &dealing.event.step {
        Step::Fork { method, token } => (
            Thread,
            token.as_deref().unwrap_or_default().into(),
            format!("runs `{method}`"),
            Some(true),
        ),
        Step::Join { method, token } => {
            (Thread, text(token), format!("has finished `{method}`"), Some(false))
        }
        Step::Monitor(operation, object) => {
            let (state, gives) = monitor_state(*operation);
            (Monitor, text(object), state.into(), gives)
        }
        Step::NewChannel { target, .. } => (Channel, text(target), "new".into(), None),
        Step::Send(channel) => (Channel, text(channel), "a message was sent".into(), Some(true)),
        Step::Receive(channel) => {
            (Channel, text(channel), "a message was received".into(), Some(false))
        }
        _ => return None,
    };
    let moved = gives.and_then(|gives| run.moved(dealing.latest, gives)).unwrap_or_default();
    Some(Party {
        kind,
        name,
        state,
        origin: dealing.event.span,
        is_active: dealing.latest == last,
        cargo: moved
            .into_iter()
            .map(|it| Cargo { location: it.location, amount: it.amount })
            .collect(),
        has_cargo: gives == Some(true),
    })
}

fn monitor_state(operation: MonitorOperation) -> (&'static str, Option<bool>) {
    use MonitorOperation::*;
    match operation {
        Share => ("shared", Some(true)),
        Release { .. } => ("released", Some(true)),
        Acquire { read: false } => ("locked by this thread", Some(false)),
        Acquire { read: true } => ("locked for reading", Some(false)),
        Downgrade => ("locked for reading", None),
        Reorder => ("locked, at a new level", None),
        Unshare | Free => ("no longer shared", None),
    }
}
