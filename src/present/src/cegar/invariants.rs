//! The result: what holds at each loop head of a verified program, or the inputs of a failed one.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{BinaryOperator, Expression, ExpressionKind, LocationId, Scalar, VariableId};
use heaplight_c_semantics::machine::{Code, Machine, Mode, Stop, Witness};
use heaplight_reach::values::Place;
use heaplight_reach::{Attempt, Event, Fact, Finding, Proof, Range};
use heaplight_source::Span;
use heaplight_trace::StepId;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use ts_rs::TS;

use super::words::{Views, counted, location_name};
use crate::c_inputs::InputsView;

const MOST_CASES: usize = 12;
const MOST_WATCHED_STEPS: u32 = 3_000_000;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "CegarResult")]
pub struct ResultView {
    pub sentence: String,
    pub invariants: Vec<InvariantView>,
    pub inputs: Option<InputsView>,
    /// Where the counterexample starts on the timeline.
    pub first_run_step: Option<StepId>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InvariantView {
    pub function: String,
    pub location: String,
    pub span: Span,
    /// One of these holds whenever a run gets here.
    pub cases: Vec<String>,
    pub note: Option<String>,
}

/// The least and the greatest value of each variable that has one in every case.
#[derive(Default)]
struct Ranges(Option<BTreeMap<VariableId, (i128, i128)>>);

impl Ranges {
    fn add(&mut self, values: impl Iterator<Item = (VariableId, i128)>) {
        let values: BTreeMap<_, _> =
            values.map(|(variable, value)| (variable, (value, value))).collect();
        self.0.get_or_insert_with(|| values.clone()).retain(|variable, range| {
            values
                .get(variable)
                .inspect(|value| *range = (range.0.min(value.0), range.1.max(value.0)))
                .is_some()
        });
    }
}

fn conjunction(parts: Vec<String>) -> String {
    if parts.is_empty() { "true".into() } else { parts.join(" && ") }
}

impl Views<'_> {
    pub fn result_view(&self, sources: &heaplight_source::Sources) -> ResultView {
        let program = self.program();
        let mut invariants = Vec::new();
        let mut inputs = None;
        let decisive = self.analysis.decisive();
        let proved = decisive.map(|attempt| self.at(attempt));
        let proved = proved.as_ref().unwrap_or(self);
        match decisive.and_then(Attempt::finding) {
            Some(Finding::Failed(bug)) => {
                inputs = Some(InputsView::of(proved.program(), sources, bug))
            }
            Some(Finding::Verified(proof)) => {
                let watched =
                    matches!(proof, Proof::OnlyRun).then(|| proved.watch_only_run()).flatten();
                let is_listed = |&at: &LocationId| match proof {
                    _ if program[at].is_loop_head => true,
                    Proof::Invariants(known) => {
                        known.contains_key(&at) && program[at].function != program.start
                    }
                    _ => false,
                };
                for head in program.location_ids().filter(is_listed).take(200) {
                    let (cases, note) = match proof {
                        Proof::Graph => proved.graph_invariant(head),
                        Proof::Invariants(known) => (
                            known
                                .get(&head)
                                .map(|guesses| proved.strongest(guesses))
                                .into_iter()
                                .collect(),
                            None,
                        ),
                        Proof::Bounds(rounds) => {
                            let bound = rounds
                                .get(&head)
                                .map(|rounds| format!("‹rounds so far› <= {rounds}"));
                            (bound.into_iter().collect(), None)
                        }
                        Proof::OnlyRun => match &watched {
                            Some(ranges) => (
                                ranges
                                    .get(&head)
                                    .map(|ranges| self.show_ranges(ranges))
                                    .into_iter()
                                    .collect(),
                                None,
                            ),
                            None => (
                                vec!["true".into()],
                                Some("The run is too long to list its values.".into()),
                            ),
                        },
                    };
                    let note =
                        note.or_else(|| cases.is_empty().then(|| "No run gets here.".into()));
                    let cases = if cases.is_empty() { vec!["false".into()] } else { cases };
                    let function = program[program[head].function].name.to_string();
                    invariants.push(InvariantView {
                        function,
                        location: match &program[program[head].function] {
                            function if function.entry == head => "on entry".into(),
                            function if function.exit == head => "on return".into(),
                            _ => location_name(head),
                        },
                        span: program[head].span,
                        cases,
                        note,
                    });
                }
            }
            _ => {}
        }
        let steps = self.trace().map_or(&[][..], |trace| trace.steps());
        let first_run_step = steps
            .iter()
            .position(|step| matches!(step.content, Event::Run(_)))
            .map(|step| step as StepId);
        ResultView { sentence: self.verdict_sentence(), invariants, inputs, first_run_step }
    }

    fn graph_invariant(&self, head: LocationId) -> (Vec<String>, Option<String>) {
        let states =
            || self.cegar.explorer.arg.states().filter(|state| state.point.location == head);
        let cases: IndexSet<_, FxBuildHasher> =
            states().map(|state| (&state.values, &state.cube)).collect();
        if cases.iter().any(|(values, cube)| values.len() + cube.len() == 0) {
            return (vec!["true".into()], Some("The proof needs no fact here.".into()));
        }
        if cases.len() <= MOST_CASES {
            return (
                cases.iter().map(|(values, cube)| conjunction(self.facts(values, cube))).collect(),
                None,
            );
        }
        let mut ranges = Ranges::default();
        for (values, _) in &cases {
            ranges.add(values.entries().filter_map(|(place, value)| {
                let Place::Variable(variable) = place else { return None };
                Some((variable, self.program()[variable].scalar.number(value)))
            }));
        }
        let common =
            cases[0].1.iter().filter(|literal| cases.iter().all(|case| case.1.contains(literal)));
        let mut parts = self.facts(&Default::default(), &common.copied().collect());
        parts.extend(Some(self.show_ranges(&ranges)).filter(|ranges| ranges != "true"));
        let note = format!(
            "The proof has {} here. This is what they have in common.",
            counted(cases.len(), "case", "cases")
        );
        (vec![conjunction(parts)], Some(note))
    }

    fn show_ranges(&self, ranges: &Ranges) -> String {
        let show = |(&variable, &(least, greatest)): (&VariableId, &(i128, i128))| {
            let name = &self.program()[variable].name;
            if least == greatest {
                format!("{name} == {least}")
            } else {
                format!("{least} <= {name} && {name} <= {greatest}")
            }
        };
        conjunction(ranges.0.iter().flatten().take(24).map(show).collect())
    }

    /// Leaves out the bounds that another guess plainly implies.
    fn strongest(&self, facts: &[Fact]) -> String {
        let show = |expression| self.program().show_expression(expression);
        let plain = facts.iter().filter(|fact| fact.range.is_none());
        let guesses: Vec<Expression> = plain.map(|fact| fact.condition.clone()).collect();
        let quantified = facts.iter().filter_map(|Fact { range, condition }| {
            let Range { index, start, end } = range.as_ref()?;
            let index = &self.program()[*index].name;
            Some(format!(
                "(∀{index}. {} <= {index} < {} ⇒ {})",
                show(start),
                show(end),
                show(condition)
            ))
        });
        let is_implied = |index: usize| {
            let implies_it =
                |other: usize| other != index && implies(&guesses[other], &guesses[index]);
            (0..guesses.len()).any(|other| {
                implies_it(other) && (other < index || !implies(&guesses[index], &guesses[other]))
            })
        };
        let kept = (0..guesses.len().min(600))
            .filter(|&index| !is_implied(index))
            .map(|index| guesses[index].clone());
        let all = kept.take(40).reduce(|left, right| left.binary(BinaryOperator::And, right));
        conjunction(all.iter().map(show).chain(quantified.take(MOST_CASES)).collect())
    }

    fn watch_only_run(&self) -> Option<BTreeMap<LocationId, Ranges>> {
        let (flow, program) = (&self.task.flow, self.program());
        let mut machine = Machine::new(program, Rc::new(Code::new(program, Mode::Stepping)));
        let mut heads: BTreeMap<LocationId, (Vec<VariableId>, Ranges)> = BTreeMap::new();
        for _ in 0..MOST_WATCHED_STEPS {
            let head = match machine.run(program, &mut Witness::default(), 1 << 20) {
                Stop::Took(edge) | Stop::Returned(edge) => program[edge].to,
                Stop::Entered(_) => continue,
                _ => {
                    return Some(
                        heads.into_iter().map(|(head, (_, ranges))| (head, ranges)).collect(),
                    );
                }
            };
            if program[head].is_loop_head {
                let is_shown = |&variable: &VariableId| {
                    !program[variable].is_temporary
                        && (program[variable].owner.is_none() || flow.is_live(head, variable))
                };
                let (variables, ranges) = heads.entry(head).or_insert_with(|| {
                    (program.variable_ids().filter(is_shown).take(24).collect(), Ranges::default())
                });
                ranges.add(variables.iter().filter_map(|&variable| {
                    Some((variable, program[variable].scalar.number(machine.variable(variable)?)))
                }));
            }
        }
        None
    }
}

/// Judged by form alone: both compare the same thing, with one partner or with literals.
fn implies(premise: &Expression, conclusion: &Expression) -> bool {
    use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual, Or};
    let (ExpressionKind::Binary(first, given), ExpressionKind::Binary(second, wanted)) =
        (&premise.kind, &conclusion.kind)
    else {
        return false;
    };
    if *second == Or && conclusion.scalar == Scalar::BOOL {
        return wanted.iter().any(|case| implies(premise, case));
    }
    let scalar = given[0].scalar;
    let holds = |operator: &BinaryOperator, left: i128, right: i128| {
        operator.apply(scalar, scalar.truncate(left as u64), scalar.truncate(right as u64)) == 1
    };
    let is_order = |operator| matches!(operator, Equal | Less | LessEqual | Greater | GreaterEqual);
    if !is_order(*first) || !second.is_comparison() {
        return false;
    }
    match (given[1].as_constant(), wanted[1].as_constant()) {
        (Some(known), Some(bound)) if given[0] == wanted[0] => {
            let (known, bound) = (scalar.number(known), scalar.number(bound));
            let probes = [known, bound].into_iter().flat_map(|number| number - 1..=number + 1);
            probes
                .into_iter()
                .all(|probe| !holds(first, probe, known) || holds(second, probe, bound))
        }
        _ if given == wanted => {
            (0..3).all(|probe| !holds(first, probe, 1) || holds(second, probe, 1))
        }
        _ if given[0] == wanted[1] && given[1] == wanted[0] => {
            (0..3).all(|probe| !holds(first, probe, 1) || holds(second, 1, probe))
        }
        _ => false,
    }
}
