//! A pair's transformed code, its invariants, and an example of its two streams.

use heaplight_c::*;
use heaplight_equiv::event::{Event, EventKind, Field, Role};
use heaplight_equiv::model::{Both, Version};
use heaplight_equiv::prepare::{ABORTED, EXCLUDED, EXITED, FAILED_ASSERTION, Prepared};
use heaplight_equiv::proof::{Coupling, Evidence, Failure, StartValue};
use heaplight_equiv::{Case, Example, Set};
use heaplight_solver::Interrupt;
use heaplight_source::{Sources, Span};
use serde::Serialize;
use ts_rs::TS;

use super::listing::{ListingLine, listing};
use super::values::{Binding, binding};
use super::words::version_name;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivPair")]
pub struct PairView {
    pub name: String,
    pub old: Vec<ListingLine>,
    pub new: Vec<ListingLine>,
    pub streams: Option<StreamsView>,
    pub invariants: Vec<InvariantView>,
}

/// What holds between the versions at their loop heads.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivInvariant")]
pub struct InvariantView {
    pub place: String,
    pub formula: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivStreams")]
pub struct StreamsView {
    pub inputs: Vec<Binding>,
    pub old: Vec<StreamEvent>,
    pub new: Vec<StreamEvent>,
    /// The first position at which they differ.
    pub parting: Option<u32>,
    /// Why no real run need look like this.
    pub caveat: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "EquivStreamEvent")]
pub struct StreamEvent {
    pub text: String,
    pub span: Span,
}

impl PairView {
    /// The code of the events at which the streams part.
    pub fn parting_spans(&self) -> Vec<Span> {
        let Some(StreamsView { old, new, parting: Some(row), .. }) = &self.streams else {
            return Vec::new();
        };
        [old, new].into_iter().filter_map(|it| it.get(*row as usize)).map(|it| it.span).collect()
    }
}

/// The pair is the whole program, and following all its runs has settled it.
pub fn is_enumerated(case: &Case, pair: usize) -> bool {
    case.search.is_exhausted && pair + 1 == case.pairs.all.len()
}

pub fn pair_name(case: &Case, pair: usize) -> String {
    let (prepared, pair) = (&case.pairs.prepared, case.pairs.all[pair].pair);
    if pair == prepared.roots {
        "whole program".into()
    } else {
        prepared.program[pair.old].name.to_string()
    }
}

pub fn pair_view(case: &mut Case, index: usize, sources: &Sources) -> Result<PairView, Interrupt> {
    let state = &case.pairs.all[index];
    let Both { old, new } = state.pair.map(|function| listing(&case.pairs, function));
    let (evidence, couplings, has_failed) = match &state.result {
        Some(Ok(proof)) => (proof.example.clone(), &proof.invariants[..], false),
        Some(Err(Failure::Premise(it))) if !is_enumerated(case, index) => {
            (Some((**it).clone()), &[][..], true)
        }
        _ => (None, &[][..], false),
    };
    let mut invariants: Vec<InvariantView> = Vec::new();
    for view in couplings.iter().filter_map(|it| invariant_view(case, it, sources)) {
        if !invariants.contains(&view) {
            invariants.push(view);
        }
    }
    let mut streams = None;
    if let Some(evidence) = evidence
        && let Some(example) = case.example(&evidence, !has_failed)?
    {
        streams = Some(
            Shown { prepared: &case.pairs.prepared, example: &example }
                .streams(&evidence, has_failed),
        );
    }
    Ok(PairView { name: pair_name(case, index), old, new, streams, invariants })
}

fn invariant_view(case: &Case, coupling: &Coupling, sources: &Sources) -> Option<InvariantView> {
    let prepared = &case.pairs.prepared;
    let place = |version| match coupling.heads[version] {
        Some(head) => format!(
            "{} at line {}",
            version_name(version),
            sources.position(prepared.program[head].span.start).line
        ),
        None => format!("{} has ended", version_name(version)),
    };
    let mut parts: Set<String> =
        coupling.equations.iter().map(|&it| case.terms().show(it)).collect();
    for &variable in &coupling.equal_state {
        parts.insert(
            if variable == prepared.hidden.memory { "same memory" } else { "same output so far" }
                .into(),
        );
    }
    let formula = parts.into_iter().collect::<Vec<_>>().join(" ∧ ");
    (!formula.is_empty())
        .then(|| InvariantView { place: Version::BOTH.map(place).join(", "), formula })
}

struct Shown<'a> {
    prepared: &'a Prepared,
    example: &'a Example,
}

impl Shown<'_> {
    fn streams(&self, evidence: &Evidence, has_failed: bool) -> StreamsView {
        let Both { old, new } = evidence.streams.each_ref().map(|events| {
            let mut happened: Vec<_> =
                events.iter().filter(|it| self.example[&it.guard] == Some(1)).collect();
            happened.sort_by_key(|event| self.example[&event.position]);
            happened
                .into_iter()
                .map(|it| StreamEvent { text: self.event(it), span: it.span })
                .collect::<Vec<_>>()
        });
        let text = |events: &[StreamEvent], row: usize| events.get(row).map(|it| it.text.clone());
        let visible = (0..old.len().max(new.len())).find(|&row| text(&old, row) != text(&new, row));
        let mut caveat = String::from(match (evidence.start.is_entry, self.prepared.has_threads) {
            (false, _) => "Z3 chose these values at a loop head, so no real run need have them.",
            (true, true) => {
                "Z3 chose the arguments, and what the reads and calls give, so no real run need look like this."
            }
            (true, false) => {
                "Z3 chose the arguments, and what the calls give, so no real run need look like this."
            }
        });
        if has_failed && visible.is_none() {
            caveat +=
                " The difference lies in memory or in the printed text, which are not shown here.";
        }
        let input = |it: &StartValue| {
            let Variable { name, pointee_size, .. } = &self.prepared.program[it.variable];
            let prime = if it.version == Some(Version::New) { "′" } else { "" };
            let value = self.value(&Field::operand(it.term, it.scalar));
            let is_address = pointee_size.is_some() && self.example[&it.term] > Some(1 << 16);
            binding(
                &format!("{name}{prime}"),
                if is_address { "‹a pointer›".into() } else { value },
            )
        };
        let inputs = evidence
            .start
            .values
            .iter()
            .filter(|it| !self.prepared.program[it.variable].is_temporary);
        let parting = if has_failed { visible.or(Some(0)).map(|row| row as u32) } else { None };
        StreamsView { inputs: inputs.map(input).collect(), old, new, parting, caveat }
    }

    fn value(&self, field: &Field) -> String {
        let program = &self.prepared.program;
        let Some(word) = self.example.get(&field.term).copied().flatten() else {
            return "?".into();
        };
        let offset = program.space().offset(word);
        match program
            .object_at(word)
            .filter(|&it| field.scalar == program.pointer && offset < program[it].size)
        {
            Some(object) => program.show_expression(&Expression {
                kind: ExpressionKind::Address { object, offset },
                scalar: field.scalar,
            }),
            None => field.scalar.number(word).to_string(),
        }
    }

    /// How the run has halted, if it has.
    fn halt(&self, event: &Event) -> Option<String> {
        let status =
            event.fields.iter().find(|it| it.variable == Some(self.prepared.hidden.status))?;
        Some(match self.example[&status.term]? {
            0 => return None,
            FAILED_ASSERTION => "an assertion fails".into(),
            ABORTED => "abort()".into(),
            EXCLUDED => "an assumption fails".into(),
            status => format!("exit({})", (status - EXITED) as i32),
        })
    }

    fn event(&self, event: &Event) -> String {
        let (program, hidden) = (&self.prepared.program, self.prepared.hidden.all());
        let show = |is_answer: bool| {
            let fields = event.fields.iter().filter(|field| {
                (field.role == Role::Answer) == is_answer
                    && field.variable.is_none_or(|it| !hidden.contains(&it))
            });
            let texts = fields.map(|field| match field.variable {
                Some(variable) => format!("{} = {}", program[variable].name, self.value(field)),
                None => self.value(field),
            });
            texts.collect::<Vec<_>>().join(", ")
        };
        let name = match event.kind {
            EventKind::Fault => return "undefined behaviour".into(),
            EventKind::Divergence => return "never ends".into(),
            EventKind::Return if let Some(halt) = self.halt(event) => return halt,
            EventKind::Return => "return".into(),
            EventKind::Start => "start".into(),
            EventKind::Read | EventKind::Load => "R".into(),
            EventKind::Write => "W".into(),
            EventKind::Header => "size".into(),
            EventKind::Loop => "call loop".into(),
            EventKind::Call(function) => format!("call {}", program[function].name),
            EventKind::Spawn(function) => format!("spawn {}", program[function].name),
            EventKind::Action(edge) => action_name(&program[edge].action),
        };
        let answers = show(true);
        format!("{name}({}){}{answers}", show(false), if answers.is_empty() { "" } else { " → " })
    }
}

fn action_name(action: &Action) -> String {
    match action {
        Action::Thread(ThreadAction::Lock(_)) => "lock",
        Action::Thread(ThreadAction::Unlock(_)) => "unlock",
        Action::Thread(ThreadAction::Wait(_)) => "sem_wait",
        Action::Thread(ThreadAction::Post(_)) => "sem_post",
        Action::Thread(ThreadAction::AtomicBegin) => "atomic_begin",
        Action::Thread(ThreadAction::AtomicEnd) => "atomic_end",
        Action::Thread(_) => "join",
        Action::Fill { .. } => "memset",
        Action::Copy { .. } => "memmove",
        Action::Allocate { .. } => "allocate",
        Action::Release { .. } => "release",
        Action::Error { .. } => "failed assertion",
        Action::Exit { .. } => "exit",
        Action::External { name, .. } => name,
        Action::Input { source, .. } => source.name(),
        Action::Approximate { operation, .. } => return format!("‹{operation}›"),
        _ => "W",
    }
    .into()
}
