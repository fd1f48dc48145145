//! The control-flow automaton (CFA) of the function that a step is in. Of a large one, the part around that step.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use heaplight_c::{EdgeId, LocationId};
use heaplight_reach::program::MoveKind;
use heaplight_reach::session::{Event, Role};
use heaplight_source::Span;
use heaplight_trace::StepId;
use serde::Serialize;
use ts_rs::TS;

use super::graph::{ancestors, focus, states_at};
use super::words::{Views, location_name, move_text};

const MOST_LOCATIONS: usize = 60;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AutomatonView {
    pub function: String,
    pub locations: Vec<LocationView>,
    pub edges: Vec<EdgeView>,
    pub total: u32,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "AutomatonLocation")]
pub struct LocationView {
    pub name: String,
    pub span: Span,
    pub is_loop_head: bool,
    pub is_error: bool,
    pub is_current: bool,
    /// How many states of the graph stand here.
    pub states: u32,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "AutomatonEdge")]
pub struct EdgeView {
    pub from: String,
    pub to: String,
    pub text: String,
    pub span: Span,
    pub is_current: bool,
    pub is_on_error_path: bool,
}

impl Views<'_> {
    pub fn automaton_view(&self, step: StepId) -> Option<AutomatonView> {
        let (recording, program) = (self.recording?, self.program());
        let (focus, is_error) = focus(recording, step);
        let state = &recording.states[focus];
        let event = &recording.trace.get(step)?.content;
        let (current, arrival) = match event {
            Event::Run(index) => (program[self.run[*index].edge].to, Some(self.run[*index].edge)),
            _ => (
                state.state.point.location,
                state
                    .arrival
                    .filter(|arrival| arrival.1 != MoveKind::Enter)
                    .map(|arrival| arrival.0),
            ),
        };
        let error_path: BTreeSet<EdgeId> = match event {
            Event::Path(index) | Event::Refinement(index) => recording.refinements[*index]
                .refinement
                .path
                .moves
                .iter()
                .map(|step| step.edge)
                .collect(),
            Event::Run(index) => self.run[..=*index].iter().map(|step| step.edge).collect(),
            _ if is_error => ancestors(recording, focus)
                .filter_map(|state| Some(recording.states[state].arrival?.0))
                .collect(),
            _ => BTreeSet::new(),
        };
        // The function that starts a run only sets globals; `main` is what people expect to see.
        let main =
            program.function_named("main").filter(|_| program[current].function == program.start);
        let function = &program[main.unwrap_or(program[current].function)];
        let centre = match function.locations.binary_search(&current) {
            // The window moves in strides, so that its layout stays still for a while.
            Ok(index) => function.locations[index / 8 * 8],
            Err(_) => function.entry,
        };
        let mut shown = self.neighbourhood(centre);
        shown.extend(main.is_none().then_some((current, 0)));
        for (_, state) in states_at(recording, step)
            .filter(|(_, state)| matches!(state.role, Role::Inner | Role::Node))
        {
            shown.entry(state.state.point.location).and_modify(|count| *count += 1);
        }
        let location = |(&at, &states): (&LocationId, &u32)| LocationView {
            name: location_name(at),
            span: program[at].span,
            is_loop_head: program[at].is_loop_head,
            is_error: program[at]
                .incoming
                .iter()
                .any(|&edge| program[edge].action.fault().is_some()),
            is_current: at == current,
            states,
        };
        let edges = shown
            .keys()
            .flat_map(|&at| &program[at].outgoing)
            .filter(|&&edge| shown.contains_key(&program[edge].to));
        let edge = |&id: &EdgeId| EdgeView {
            from: location_name(program[id].from),
            to: location_name(program[id].to),
            text: move_text(program, id, MoveKind::Edge),
            span: program[id].span,
            is_current: Some(id) == arrival,
            is_on_error_path: error_path.contains(&id),
        };
        Some(AutomatonView {
            function: function.name.to_string(),
            locations: shown.iter().map(location).collect(),
            edges: edges.map(edge).collect(),
            total: function.locations.len() as u32,
        })
    }

    fn neighbourhood(&self, centre: LocationId) -> BTreeMap<LocationId, u32> {
        let program = self.program();
        let (mut found, mut open) = (BTreeMap::new(), VecDeque::from([centre]));
        while let Some(at) = open.pop_front().filter(|_| found.len() < MOST_LOCATIONS) {
            if found.insert(at, 0).is_none() {
                open.extend(program[at].outgoing.iter().map(|&edge| program[edge].to));
                open.extend(program[at].incoming.iter().map(|&edge| program[edge].from));
            }
        }
        found
    }
}
