//! Shows that cycles of steps end, by lexicographic ranking functions.
//!
//! Bradley, Manna and Sipma, "Linear ranking with reachability", CAV 2005: find a measure that no
//! step of a cycle raises, remove the steps that lower it, and go on with the cycles that are left.
//! A bit-vector has finitely many values, so a measure needs no lower bound.

use heaplight_c::{LocationId, VariableId};
use heaplight_logic::{BitOperator, Sort, Term, Terms};
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use crate::model::Version;
use crate::oracle::Oracle;
use crate::proof::{Attempt, Failure};
use crate::{Map, Set};

/// A variable of one version.
pub type Slot = (Version, VariableId);

/// A step between two nodes of a graph.
pub struct Transition {
    pub from: usize,
    pub to: usize,
    /// The loop or function that it starts from.
    pub head: LocationId,
    /// When it is taken.
    pub premise: Term,
    pub before: Map<Slot, Term>,
    pub after: Map<Slot, Term>,
}

#[derive(Clone, Copy)]
enum Measure {
    Falling { variable: Slot, signed: bool },
    Rising { variable: Slot, signed: bool },
    Magnitude(Slot),
    Distance { from: Slot, to: Slot },
}

/// The head of a cycle that may be taken for ever; none if all of them end.
pub fn unranked_cycle(oracle: &mut Oracle, steps: &[&Transition]) -> Attempt<Option<LocationId>> {
    let graph = steps.iter().map(|step| (step.from, step.to));
    let graph = DiGraphMap::<_, (), FxBuildHasher>::from_edges(graph);
    for nodes in petgraph::algo::kosaraju_scc(&graph) {
        let mut cycle = steps.to_vec();
        cycle.retain(|step| nodes.contains(&step.from) && nodes.contains(&step.to));
        if cycle.is_empty() {
            continue;
        }
        let Some(rest) = remove_lowering_steps(oracle, &cycle)? else {
            return Ok(Some(cycle[0].head));
        };
        if let Some(head) = unranked_cycle(oracle, &rest)? {
            return Ok(Some(head));
        }
    }
    Ok(None)
}

fn remove_lowering_steps<'a>(
    oracle: &mut Oracle,
    cycle: &[&'a Transition],
) -> Attempt<Option<Vec<&'a Transition>>> {
    let terms = oracle.terms.clone();
    for measure in measures(&terms, cycle) {
        let raises = cycle.iter().map(|step| {
            terms.and(step.premise, measure.is_less(&terms, &step.before, &step.after))
        });
        if !is_impossible(oracle, terms.any(raises))? {
            continue;
        }
        let mut rest = Vec::new();
        for &step in cycle {
            let lowers = measure.is_less(&terms, &step.after, &step.before);
            if !is_impossible(oracle, terms.and(step.premise, terms.not(lowers)))? {
                rest.push(step);
            }
        }
        if rest.len() < cycle.len() {
            return Ok(Some(rest));
        }
    }
    // A cycle whose steps cannot be taken needs no measure.
    let can_be_taken = terms.any(cycle.iter().map(|step| step.premise));
    Ok(is_impossible(oracle, can_be_taken)?.then(Vec::new))
}

/// A measure that is too hard for Z3 is passed over.
fn is_impossible(oracle: &mut Oracle, condition: Term) -> Attempt<bool> {
    match oracle.example_of_orders(condition, &[]) {
        Err(Failure::Undecided(_)) => Ok(false),
        answer => Ok(answer?.is_none()),
    }
}

/// Made of the numbers that every step has, one of which must change.
fn measures(terms: &Terms, cycle: &[&Transition]) -> Vec<Measure> {
    let sort = |variable: &Slot| terms[cycle[0].before[variable]].sort;
    let mut common: Set<Slot> = cycle[0].before.keys().copied().collect();
    common.retain(|variable| matches!(sort(variable), Sort::Bits(_)));
    for step in cycle {
        common.retain(|it| step.before.contains_key(it) && step.after.contains_key(it));
    }
    let mut changing = common.clone();
    changing.retain(|it| cycle.iter().any(|step| step.before[it] != step.after[it]));
    let mut measures = Vec::new();
    for signed in [true, false] {
        for &variable in &changing {
            measures.push(Measure::Rising { variable, signed });
            measures.push(Measure::Falling { variable, signed });
        }
    }
    for &variable in &changing {
        measures.push(Measure::Magnitude(variable));
        for &other in common.iter().filter(|&it| *it != variable && sort(it) == sort(&variable)) {
            measures.push(Measure::Distance { from: variable, to: other });
            measures.push(Measure::Distance { from: other, to: variable });
        }
    }
    measures
}

impl Measure {
    fn is_less(self, terms: &Terms, left: &Map<Slot, Term>, right: &Map<Slot, Term>) -> Term {
        let less =
            |signed, left, right| terms.on_bits(BitOperator::Less { signed }, &[left, right]);
        let magnitude = |value| {
            let is_negative = less(true, value, terms.bits(0, terms.width(value)));
            terms.ite(is_negative, terms.on_bits(BitOperator::Negate, &[value]), value)
        };
        let minus = |left, right| terms.on_bits(BitOperator::Subtract, &[left, right]);
        match self {
            Measure::Falling { variable, signed } => {
                less(signed, left[&variable], right[&variable])
            }
            Measure::Rising { variable, signed } => less(signed, right[&variable], left[&variable]),
            Measure::Magnitude(variable) => {
                less(false, magnitude(left[&variable]), magnitude(right[&variable]))
            }
            Measure::Distance { from, to } => {
                less(false, minus(left[&to], left[&from]), minus(right[&to], right[&from]))
            }
        }
    }
}
