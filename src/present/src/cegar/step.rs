//! The sentence about each step.

use heaplight_c::LocationId;
use heaplight_reach::cegar::refinement::Basis;
use heaplight_reach::program::MoveKind;
use heaplight_reach::session::{Event, RecordedRefinement, RecordedState, Role};
use heaplight_source::Span;
use heaplight_trace::{StepId, Verdict};
use serde::Serialize;
use ts_rs::TS;

use super::words::{Views, counted, item_name, location_name, move_text, preference};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "CegarStep")]
pub struct StepView {
    pub context: String,
    pub span: Span,
    pub sentence: String,
    pub is_failure: bool,
    /// The refinement that this step belongs to, or else the latest before it, or else the first.
    pub refinement: Option<u32>,
    /// The step of each refinement.
    pub refinement_steps: Vec<StepId>,
}

impl Views<'_> {
    pub fn refinement_steps(&self) -> Vec<StepId> {
        let recorded = self.recording.iter().flat_map(|recording| &recording.refinements);
        recorded.map(|recorded| recorded.step).collect()
    }

    pub fn step_view(&self, id: StepId) -> Option<StepView> {
        let (recording, program) = (self.recording?, self.program());
        let step = recording.trace.get(id)?;
        let function = |location: LocationId| program[program[location].function].name.to_string();
        let (context, sentence) = match &step.content {
            Event::State(index) => {
                let state = &recording.states[*index];
                (function(state.state.point.location), self.state_sentence(state))
            }
            Event::Path(index) => {
                (format!("refinement {}", index + 1), path_sentence(&recording.refinements[*index]))
            }
            Event::Refinement(index) => (
                format!("refinement {}", index + 1),
                self.refinement_sentence(&recording.refinements[*index]),
            ),
            Event::Ban(variable) => (
                "precision".into(),
                format!(
                    "The variable `{}` keeps taking new values. It is left to \
                     predicates, and the graph starts again.",
                    program[*variable].name
                ),
            ),
            Event::Run(index) => {
                let step = &self.run[*index];
                let kind = if step.is_return { MoveKind::Leave } else { MoveKind::Edge };
                let lead = if step.follows_gap { "Many steps later, the" } else { "The" };
                let text = move_text(program, step.edge, kind);
                (
                    function(program[step.edge].from),
                    format!("{lead} counterexample takes `{text}`."),
                )
            }
            Event::Verdict => ("verdict".into(), self.verdict_sentence()),
        };
        let steps = self.refinement_steps();
        let latest = steps.partition_point(|&step| step <= id + 1).saturating_sub(1);
        let is_failure =
            step.content == Event::Verdict && self.analysis.verdict() == Verdict::Failed;
        let refinement = (!steps.is_empty()).then_some(latest as u32);
        Some(StepView {
            context,
            span: step.span,
            sentence,
            is_failure,
            refinement,
            refinement_steps: steps,
        })
    }

    fn state_sentence(&self, state: &RecordedState) -> String {
        let place = location_name(state.state.point.location);
        let facts = self.facts(&state.state.values, &state.state.cube);
        let knowledge = if facts.is_empty() {
            "nothing is known".into()
        } else {
            format!("`{}`", facts.join(" && "))
        };
        let way = match state.arrival {
            Some((edge, kind)) => format!("`{}`", move_text(self.program(), edge, kind)),
            None => "The block".into(),
        };
        match state.role {
            _ if state.parent.is_none() => {
                "The graph starts with one state, which knows nothing. So far the precision \
                 is empty."
                    .into()
            }
            Role::Inner | Role::Node => format!("{way} leads to {place}, where {knowledge}."),
            Role::CoveredBy(_) => format!(
                "{way} leads to {place}, where {knowledge}. An earlier state says the same, \
                 so this one is covered."
            ),
            Role::Unreachable => format!(
                "Values allow {way}, but the block's formula shows that no run gets to \
                 {place}."
            ),
            Role::Error => {
                "The abstraction reaches an error. Can a real run follow this path?".into()
            }
        }
    }

    fn refinement_sentence(&self, recorded: &RecordedRefinement) -> String {
        let (refinement, program) = (&recorded.refinement, self.program());
        let choice = match &refinement.basis {
            Basis::Waiting(_) => {
                return "Your turn: pick a prefix, or type an interpolant for a position.".into();
            }
            Basis::Selected(_) if refinement.prefixes.len() == 1 => {
                "There is one prefix to refine with.".into()
            }
            Basis::Selected(index) => {
                format!(
                    "Prefix {} is selected: {}.",
                    index + 1,
                    preference(self.task.settings.select)
                )
            }
            Basis::Chosen(index) => format!("You chose prefix {}.", index + 1),
            Basis::Typed { interpolant, .. } => {
                format!("You gave the interpolant `{}`.", program.show_expression(interpolant))
            }
        };
        let mut gains: Vec<String> = refinement
            .new_items
            .iter()
            .map(|&item| format!("`{}`", item_name(program, item)))
            .collect();
        gains.extend(refinement.new_predicates.iter().map(|(location, predicate)| {
            format!("`{}` at {}", program.show_expression(predicate), location_name(*location))
        }));
        let effect = match gains.len() {
            0 => "No fact is added to the precision".into(),
            1..=4 => format!("The precision gains {}", gains.join(", ")),
            count => {
                format!("The precision gains {} and {} more", gains[..3].join(", "), count - 3)
            }
        };
        let pivot = location_name(refinement.path.location(&self.task.flow, refinement.pivot));
        format!("{choice} {effect}, and the graph is rebuilt from {pivot}.")
    }
}

fn path_sentence(recorded: &RecordedRefinement) -> String {
    let prefixes = &recorded.refinement.prefixes;
    let sliced = prefixes.iter().filter(|prefix| !prefix.contradictions.is_empty()).count();
    let prefixes = counted(sliced, "infeasible sliced prefix", "infeasible sliced prefixes");
    format!("No run can follow this path: it is spurious. It has {prefixes}.")
}
