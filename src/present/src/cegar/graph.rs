//! The reachability graph as it was at a step. Of a large one, the part around that step.

use std::collections::{BTreeMap, VecDeque};

use heaplight_reach::session::{Event, RecordedState, Recording, Role};
use heaplight_source::Span;
use heaplight_trace::StepId;
use serde::Serialize;
use ts_rs::TS;

use super::words::{Views, location_name, move_text};

const MOST_STATES: usize = 140;
/// Of a long line of ancestors, this many are shown at its top and at its bottom.
const TOP: usize = 14;
const BOTTOM: usize = 26;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GraphView {
    /// Parents come before their children.
    pub states: Vec<StateView>,
    pub current: u32,
    pub total: u32,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "AbstractState")]
pub struct StateView {
    pub id: u32,
    pub parent: Option<u32>,
    /// How many states between it and its parent are left out.
    pub skipped: u32,
    /// How many states below it are left out.
    pub hidden: u32,
    pub merged: Vec<u32>,
    pub covered_by: Option<u32>,
    pub role: RoleView,
    pub location: String,
    pub action: String,
    pub facts: Vec<String>,
    pub span: Span,
    pub step: StepId,
    pub is_on_error_path: bool,
    /// The refinement at this step removes it.
    pub is_doomed: bool,
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "StateRole")]
pub enum RoleView {
    Inner,
    Node,
    Covered,
    Unreachable,
    Error,
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct SeriesPoint {
    pub step: StepId,
    /// Those in the graph, without the ones that refinements have removed.
    pub states: u32,
    pub refinements: u32,
}

/// The states that the graph has at a step, with their indices.
pub(super) fn states_at(
    recording: &Recording,
    step: StepId,
) -> impl Iterator<Item = (usize, &RecordedState)> {
    let born = recording.states.iter().enumerate().take_while(move |(_, state)| state.born <= step);
    born.filter(move |(_, state)| state.removed.is_none_or(|removed| removed > step))
}

/// The state that a step is about, and whether it ends an error path.
pub(super) fn focus(recording: &Recording, step: StepId) -> (usize, bool) {
    let state = match recording.trace.get(step).map(|step| &step.content) {
        Some(Event::State(index)) => Some(*index),
        Some(Event::Path(index) | Event::Refinement(index)) => recording.refinements[*index].error,
        _ => None,
    };
    let state = state.or_else(|| Some(states_at(recording, step).last()?.0)).unwrap_or(0);
    (state, recording.states[state].role == Role::Error)
}

/// From the state up to the root.
pub(super) fn ancestors(recording: &Recording, state: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(state), |&state| recording.states[state].parent)
}

impl Views<'_> {
    pub fn graph_view(&self, step: StepId) -> Option<GraphView> {
        let recording = self.recording?;
        let (focus, is_error) = focus(recording, step);
        let mut children = vec![Vec::new(); recording.states.len()];
        let alive: Vec<(usize, &RecordedState)> = states_at(recording, step).collect();
        let mut sizes = vec![1_u32; recording.states.len()];
        for &(index, state) in alive.iter().rev() {
            if let Some(parent) = state.parent {
                children[parent].push(index);
                sizes[parent] += sizes[index];
            }
        }
        let mut line: Vec<usize> = ancestors(recording, focus).collect();
        let on_line = |state: usize| line.binary_search_by(|other| state.cmp(other)).is_ok();
        let is_on_line: Vec<bool> = (0..recording.states.len()).map(on_line).collect();
        // For each shown state, its shown parent and the length of the gap to it.
        let mut shown: BTreeMap<usize, (Option<usize>, usize)> = BTreeMap::new();
        let gap =
            if alive.len() > MOST_STATES { line.len().saturating_sub(TOP + BOTTOM) } else { 0 };
        line.drain(BOTTOM.min(line.len())..(BOTTOM + gap).min(line.len()));
        for (height, &state) in line.iter().enumerate() {
            shown.insert(
                state,
                (line.get(height + 1).copied(), if height + 1 == BOTTOM { gap } else { 0 }),
            );
        }
        let mut open: VecDeque<usize> = line.into();
        let mut hidden = BTreeMap::new();
        while let Some(state) = open.pop_front() {
            for &child in children[state].iter().filter(|&&child| !is_on_line[child]) {
                if shown.len() < MOST_STATES {
                    shown.insert(child, (Some(state), 0));
                    open.push_back(child);
                } else {
                    *hidden.entry(state).or_default() += sizes[child];
                }
            }
        }
        let view = |(&index, &(parent, skipped)): (&usize, &(Option<usize>, usize))| {
            let state = &recording.states[index];
            let visible = |other: &usize| shown.contains_key(other).then_some(*other as u32);
            let (role, covered_by) = match state.role {
                Role::Inner => (RoleView::Inner, None),
                Role::Node => (RoleView::Node, None),
                Role::CoveredBy(other) => (RoleView::Covered, visible(&other)),
                Role::Unreachable => (RoleView::Unreachable, None),
                Role::Error => (RoleView::Error, None),
            };
            StateView {
                id: index as u32,
                parent: parent.map(|parent| parent as u32),
                skipped: skipped as u32,
                hidden: hidden.get(&index).copied().unwrap_or(0),
                merged: state.merged.iter().filter_map(visible).collect(),
                covered_by,
                role,
                location: location_name(state.state.point.location),
                action: state
                    .arrival
                    .map(|(edge, kind)| move_text(self.program(), edge, kind))
                    .unwrap_or_default(),
                facts: self.facts(&state.state.values, &state.state.cube),
                span: recording.trace.steps()[state.born as usize].span,
                step: state.born,
                is_on_error_path: is_error && is_on_line[index],
                is_doomed: state.removed == Some(step + 1),
            }
        };
        Some(GraphView {
            states: shown.iter().map(view).collect(),
            current: focus as u32,
            total: alive.len() as u32,
        })
    }

    /// The size of the graph over the recorded steps. Between two points it grows evenly.
    pub fn series(&self) -> Vec<SeriesPoint> {
        let Some(recording) = self.recording else { return Vec::new() };
        let steps = recording.trace.steps();
        let mut removed = vec![0; steps.len() + 1];
        for step in recording.states.iter().filter_map(|state| state.removed) {
            removed[step as usize] += 1;
        }
        let (mut points, mut states, mut refinements) = (Vec::new(), 0, 0);
        for (index, step) in steps.iter().enumerate() {
            let is_state = matches!(step.content, Event::State(_));
            states = states + u32::from(is_state) - removed[index];
            refinements += u32::from(matches!(step.content, Event::Refinement(_)));
            let is_corner = index == 0
                || removed[index] > 0
                || !matches!(steps.get(index + 1).map(|next| &next.content), Some(Event::State(_)));
            if is_corner && !matches!(step.content, Event::Run(_))
                || matches!(step.content, Event::Refinement(_))
            {
                points.push(SeriesPoint { step: index as StepId, states, refinements });
            }
        }
        points
    }
}
