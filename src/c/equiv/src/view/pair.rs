//! A pair's transformed code, and an example of its two streams.

use heaplight_logic::{Sort, Term};
use heaplight_solver::Interrupt;
use heaplight_source::Span;
use serde::Serialize;
use ts_rs::TS;

use super::listing::{ListingLine, listing};
use super::{Binding, bits_of};
use crate::Comparison;
use crate::encode::{Event, Field, Role};
use crate::prove::{Attempt, Evidence, Failure, Oracle};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivPair")]
pub struct PairView {
    pub name: String,
    pub old: Vec<ListingLine>,
    pub new: Vec<ListingLine>,
    pub streams: Option<StreamsView>,
    /// What holds between the versions at their loop heads.
    pub invariants: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivStreams")]
pub struct StreamsView {
    pub inputs: Vec<Binding>,
    pub old: Vec<StreamEvent>,
    pub new: Vec<StreamEvent>,
    /// The first position at which they differ.
    pub parting: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivStreamEvent")]
pub struct StreamEvent {
    pub text: String,
    pub span: Span,
}

type Values = crate::Map<Term, Option<u64>>;

impl Comparison {
    pub(super) fn pair_view(&mut self, index: usize) -> Result<PairView, Interrupt> {
        let state = &self.pairs.all[index];
        let [old, new] = state.pair.map(|function| listing(&self.pairs, function));
        let (evidence, invariants, has_failed) = match &state.result {
            Some(Ok(proof)) => (proof.evidence.clone(), proof.invariants.clone(), false),
            Some(Err(Failure::Premise(evidence))) if !self.is_enumerated(index) => {
                (Some((**evidence).clone()), Vec::new(), true)
            }
            _ => (None, Vec::new(), false),
        };
        let streams = match evidence
            .as_ref()
            .map(|evidence| example(&mut self.pairs.oracle, evidence, has_failed))
        {
            Some(Err(Failure::Interrupt(interrupt))) => return Err(interrupt),
            Some(Ok(Some(values))) => {
                evidence.map(|evidence| self.streams_view(&evidence, &values, has_failed))
            }
            _ => None,
        };
        Ok(PairView { name: self.pair_name(index), old, new, streams, invariants })
    }

    fn streams_view(&self, evidence: &Evidence, values: &Values, has_failed: bool) -> StreamsView {
        let [old, new] = evidence.streams.each_ref().map(|events| {
            let mut happened: Vec<_> =
                events.iter().filter(|event| values[&event.guard] == Some(1)).collect();
            happened.sort_by_key(|event| values[&event.position]);
            happened
                .into_iter()
                .map(|event| StreamEvent { text: self.show_event(event, values), span: event.span })
                .collect::<Vec<_>>()
        });
        let text =
            |events: &[StreamEvent], row: usize| events.get(row).map(|event| event.text.clone());
        let rows = old.len().max(new.len());
        // Memory is not shown, so a difference in it has no row of its own.
        let parting =
            (0..rows).find(|&row| text(&old, row) != text(&new, row)).or(has_failed.then_some(0));
        let inputs = evidence.inputs.iter().map(|(name, field)| Binding {
            name: name.clone(),
            value: self.show_value(field, values),
        });
        StreamsView { inputs: inputs.collect(), old, new, parting: parting.map(|row| row as u32) }
    }

    fn show_value(&self, field: &Field, values: &Values) -> String {
        let (program, word) =
            (&self.pairs.prepared.program, values.get(&field.term).copied().flatten());
        let is_address =
            field.scalar == program.pointer && self.pairs.oracle.terms.is_value(field.term);
        match program.objects.iter().find(|object| is_address && Some(object.address) == word) {
            Some(object) if object.kind == heaplight_c::ObjectKind::Text => object.name.to_string(),
            Some(object) => format!("&{}", object.name),
            None => crate::search::Machine::show_word(word, field.scalar),
        }
    }

    fn show_event(&self, event: &Event, values: &Values) -> String {
        let program = &self.pairs.prepared.program;
        let show = |is_answer: bool| {
            let fields = event.fields.iter().filter(|field| {
                (field.role == Role::Answer) == is_answer && values.contains_key(&field.term)
            });
            let texts = fields.map(|field| match field.variable {
                Some(variable) => {
                    format!("{} = {}", program[variable].name, self.show_value(field, values))
                }
                None => self.show_value(field, values),
            });
            texts.collect::<Vec<_>>().join(", ")
        };
        let (name, answers) = (event.name.split('#').next().unwrap_or_default(), show(true));
        format!("{name}({}){}{answers}", show(false), if answers.is_empty() { "" } else { " → " })
    }
}

/// Of the examples of a proved pair, one that gets far is the most telling.
fn example(oracle: &mut Oracle, evidence: &Evidence, has_failed: bool) -> Attempt<Option<Values>> {
    let terms = oracle.terms.clone();
    let events = evidence.streams.iter().flatten();
    let fields = events
        .clone()
        .flat_map(|event| &event.fields)
        .chain(evidence.inputs.iter().map(|(_, field)| field));
    let wanted = events
        .flat_map(|event| [event.guard, event.position])
        .chain(fields.map(|field| field.term));
    let wanted: Vec<_> = wanted
        .filter(|&term| matches!(terms[term].sort, Sort::Bool | Sort::Bits(_)))
        .collect::<crate::Set<_>>()
        .into_iter()
        .collect();
    let mut guards: Vec<_> = evidence.streams[0]
        .iter()
        .filter(|event| !has_failed && terms.is_value(event.position))
        .collect();
    guards.sort_by_key(|event| std::cmp::Reverse(terms.as_bits(event.position)));
    oracle.renew_budget();
    for guard in guards.into_iter().map(|event| event.guard).take(2).chain([Term::TRUE]) {
        if let Some(found) = oracle.small_example(terms.and(evidence.condition, guard), &wanted)? {
            return Ok(Some(
                wanted
                    .into_iter()
                    .zip(found.into_iter().map(|value| bits_of(&terms, value)))
                    .collect(),
            ));
        }
    }
    Ok(None)
}
