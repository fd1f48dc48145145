//! From interpolants to a finer precision.
//!
//! Values follow Beyer and Löwe, *Explicit-State Software Model Checking Based on CEGAR and
//! Interpolation* (FASE 2013), and predicates follow Henzinger, Jhala, Majumdar and McMillan,
//! *Abstractions from Proofs* (POPL 2004):
//!
//! ```text
//! values:      track each variable that an interpolant mentions
//! predicates:  at each node of the path, track the comparisons in the interpolant there
//! ```

use heaplight_c::{Expression, LocationId};

use super::graph::arg::NodeId;
use super::interpolation::formula::{Formula, atoms};
use super::interpolation::weakest::nearby_atoms;
use super::path::Path;
use super::precision::Precision;
use super::prefix::{Interpolants, Prefix};
use crate::program::Flow;
use crate::settings::Domain;
use crate::task::Task;
use crate::values::{Place, Tracked};

pub struct Refinement {
    pub path: Path,
    pub prefixes: Vec<Prefix>,
    pub basis: Basis,
    pub new_items: Vec<Tracked>,
    pub new_predicates: Vec<(LocationId, Expression)>,
    /// The position from which the ARG is built again.
    pub pivot: usize,
}

/// Where the interpolants come from. The numbers are indices of prefixes.
pub enum Basis {
    Selected(usize),
    Chosen(usize),
    Typed {
        position: usize,
        interpolant: Expression,
    },
    /// The user has yet to choose; the strategy would take this prefix.
    Waiting(usize),
}

impl Refinement {
    pub(crate) fn new(path: Path, prefixes: Vec<Prefix>, basis: Basis) -> Refinement {
        let (new_items, new_predicates) = Default::default();
        Refinement { path, prefixes, basis, new_items, new_predicates, pivot: 0 }
    }

    /// Grows the precision, and gives the node below which the ARG is out of date. None if the
    /// refinement changes nothing. `is_uniform`: the whole ARG was built under this precision.
    pub(crate) fn apply(
        &mut self,
        task: &mut Task,
        precision: &mut Precision,
        is_uniform: bool,
    ) -> Option<NodeId> {
        precision.version += 1;
        let first_change = match &self.basis {
            Basis::Typed { interpolant, .. } => {
                self.add_typed(task, precision, &interpolant.clone());
                0
            }
            &(Basis::Selected(index) | Basis::Chosen(index) | Basis::Waiting(index)) => {
                let prefix = self.prefixes[index].clone();
                if self.add_interpolants(&task.flow, precision, &prefix) {
                    prefix.score.depth as usize
                } else if !is_uniform || self.add_nearby(&task.flow, precision, &prefix) {
                    // If nothing is new, the path has come through nodes of an older precision.
                    0
                } else {
                    return None;
                }
            }
        };
        let nodes = &self.path.nodes;
        let (position, pivot) =
            nodes[nodes.partition_point(|node| node.0 < first_change).saturating_sub(1)];
        self.pivot = position;
        task.statistics.refinements += 1;
        Some(pivot)
    }

    /// Like the other methods that add something, this says whether any of it is new.
    fn add_interpolants(
        &mut self,
        flow: &Flow,
        precision: &mut Precision,
        prefix: &Prefix,
    ) -> bool {
        let Interpolants::Formulas(formulas, _) = &prefix.interpolants else {
            self.new_items.extend(prefix.items.iter().filter(|&&item| precision.track(item)));
            return !self.new_items.is_empty();
        };
        // The first node behind the contradiction needs no predicate, only the check that it is
        // reachable.
        let mut positions = self.path.nodes.iter().map(|node| node.0);
        let first_false = positions.find(|&position| position > prefix.end);
        self.add_predicates(flow, precision, |_, position| match formulas.get(position) {
            Some(formula) => (!formula.is_true()).then(|| formula.predicates()),
            None => (Some(position) == first_false).then(Vec::new),
        })
    }

    /// A comparison under a quantifier is no predicate, so those of the path stand in for it.
    fn add_nearby(&mut self, flow: &Flow, precision: &mut Precision, prefix: &Prefix) -> bool {
        let Interpolants::Formulas(formulas, _) = &prefix.interpolants else { return false };
        !formulas.iter().all(Formula::is_plain)
            && self.add_predicates(flow, precision, |path, position| {
                Some(nearby_atoms(flow, path, prefix, position))
            })
    }

    fn add_typed(&mut self, task: &Task, precision: &mut Precision, interpolant: &Expression) {
        if task.settings.domain != Domain::Value {
            self.add_predicates(&task.flow, precision, |_, _| Some(atoms(interpolant)));
            return;
        }
        interpolant.for_each_variable(&mut |variable| {
            let item = Place::Variable(variable).unit(&task.flow);
            if precision.track(item) {
                self.new_items.push(item);
            }
        });
    }

    /// Adds the predicates that are wanted at the position of each node.
    fn add_predicates(
        &mut self,
        flow: &Flow,
        precision: &mut Precision,
        wanted: impl Fn(&Path, usize) -> Option<Vec<Expression>>,
    ) -> bool {
        let mut has_grown = !std::mem::replace(&mut precision.uses_formulas, true);
        for &(position, _) in &self.path.nodes[1..] {
            let Some(predicates) = wanted(&self.path, position) else { continue };
            let location = self.path.location(flow, position);
            has_grown |= precision.add(location, None);
            for predicate in predicates {
                if precision.add(location, Some(predicate.clone())) {
                    self.new_predicates.push((location, predicate));
                    has_grown = true;
                }
            }
        }
        has_grown
    }
}
