//! An infeasible sliced prefix, with its interpolants and its score.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use heaplight_c::Action;
use serde::Serialize;
use ts_rs::TS;

use super::interpolation::formula::Formula;
use super::path::Path;
use crate::program::{Class, Flow};
use crate::settings::Domain;
use crate::task::Task;
use crate::values::{Place, Tracked};

#[derive(Clone)]
pub struct Prefix {
    /// The move that is contradicted. Interpolants behind it are `false`.
    pub end: usize,
    /// The contradicted moves of all prefixes in this domain. Those before `end` are sliced away.
    pub contradictions: Rc<[usize]>,
    pub interpolants: Interpolants,
    /// What the interpolants speak of.
    pub items: BTreeSet<Tracked>,
    pub score: Score,
}

#[derive(Clone)]
pub enum Interpolants {
    Values(Vec<ValueFact>),
    /// One for each position up to the contradicted move.
    Formulas(Vec<Formula>, Technique),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Technique {
    /// From weakest preconditions.
    Weakest,
    Farkas,
    /// By Farkas' lemma, for any number of rounds at all but so many visits of loop heads.
    Generalised {
        fixed: u32,
    },
}

/// A value that belongs to the interpolants at some positions.
#[derive(Clone)]
pub struct ValueFact {
    pub place: Place,
    pub value: u64,
    pub positions: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PrefixScore")]
pub struct Score {
    /// The moves up to and with the contradiction.
    pub length: u32,
    /// The positions whose interpolant speaks of a variable.
    pub width: u32,
    /// The first of those.
    pub depth: u32,
    /// Grows with the classes of the variables. None is worst: one of them is a loop counter.
    pub domain_type: Option<u32>,
}

/// How the program uses an item.
pub fn class_of(task: &Task, item: Tracked) -> Class {
    match item {
        Tracked::Variable(variable) => task.classes.class(variable),
        _ => Class::Arithmetic,
    }
}

/// What an item adds to the domain-type score. None is infinite.
pub fn weight(class: Class) -> Option<u32> {
    match class {
        Class::Boolean => Some(1),
        Class::Enumeration => Some(2),
        Class::Arithmetic => Some(4),
        Class::LoopCounter => None,
    }
}

impl Prefix {
    pub fn new(
        task: &Task,
        end: usize,
        contradictions: Rc<[usize]>,
        interpolants: Interpolants,
    ) -> Prefix {
        let mut items = BTreeSet::new();
        let mut spans = Vec::new();
        match &interpolants {
            Interpolants::Values(facts) => {
                items.extend(facts.iter().map(|fact| fact.place.unit(&task.flow)));
                spans.extend(facts.iter().map(|fact| fact.positions.clone()));
            }
            Interpolants::Formulas(formulas, _) => {
                for (position, formula) in
                    formulas.iter().enumerate().filter(|entry| !entry.1.is_true())
                {
                    spans.push(position..position + 1);
                    if position == 0 || !formula.is_same(&formulas[position - 1]) {
                        formula.collect_items(&task.flow, &mut items);
                    }
                }
            }
        }
        spans.sort_unstable_by_key(|span| span.start);
        let mut width = 0;
        let mut reached = 0;
        for span in &spans {
            width += span.end.saturating_sub(span.start.max(reached));
            reached = reached.max(span.end);
        }
        let weights: Option<u32> = items.iter().map(|&item| weight(class_of(task, item))).sum();
        let score = Score {
            length: end as u32 + 1,
            width: width as u32,
            depth: spans.first().map_or(end + 1, |span| span.start) as u32,
            domain_type: weights.map(|sum| 1 + sum),
        };
        Prefix { end, contradictions, interpolants, items, score }
    }

    pub fn domain(&self) -> Domain {
        match self.interpolants {
            Interpolants::Values(_) => Domain::Value,
            Interpolants::Formulas(..) => Domain::Predicate,
        }
    }

    pub fn technique(&self) -> Option<Technique> {
        let Interpolants::Formulas(_, technique) = self.interpolants else { return None };
        Some(technique)
    }

    /// The fewer, the more paths its interpolants exclude. The most if it is not generalised.
    pub fn fixed_rounds(&self) -> u32 {
        match self.technique() {
            Some(Technique::Generalised { fixed }) => fixed,
            _ => u32::MAX,
        }
    }

    pub fn is_sliced(&self, index: usize) -> bool {
        index < self.end && self.contradictions.binary_search(&index).is_ok()
    }

    /// The actions of the prefix's move with this index.
    pub fn actions<'a>(
        &self,
        path: &'a Path,
        index: usize,
    ) -> impl Iterator<Item = &'a Action> + use<'a> {
        let is_sliced = self.is_sliced(index);
        path.moves[index]
            .actions
            .iter()
            .filter(move |action| !(is_sliced && matches!(action, Action::Assume { .. })))
    }

    pub fn interpolant(&self, flow: &Flow, position: usize) -> Formula {
        match &self.interpolants {
            _ if position > self.end => Formula::falsity(),
            Interpolants::Formulas(formulas, _) => formulas[position].clone(),
            Interpolants::Values(facts) => {
                let here = facts.iter().filter(|fact| fact.positions.contains(&position));
                Formula::all(here.map(|fact| fact.place.holds(&flow.program, fact.value)))
            }
        }
    }
}
