//! From an abstract error to a counterexample, or to a finer precision.

use std::rc::Rc;

use heaplight_c::{Action, Expression, LocationId};
use heaplight_solver::Interrupt;
use heaplight_trace::StepName;

use super::explore::Turn;
use super::precision::Earlier;
use super::{Block, Cegar, Interpolants, NodeId, Path, Pick, Prefix};
use crate::predicates::{self, Feasibility, PathFormula};
use crate::task::{Finding, Task};
use crate::values::{Place, Tracked, ValuePath};
use crate::{Domain, Selection};

/// Of a path with more prefixes, half of these are taken from each end.
const MOST_PREFIXES: usize = 256;

pub(crate) struct Refinement {
    pub name: StepName,
    pub path: Path,
    pub prefixes: Vec<Prefix>,
    pub basis: Basis,
    pub new_items: Vec<Tracked>,
    pub new_predicates: Vec<(LocationId, Expression)>,
    /// The position from which the graph is built again.
    pub pivot: usize,
}

pub(crate) enum Basis {
    Selected(usize),
    Chosen(usize),
    Typed {
        position: usize,
        interpolant: Expression,
    },
    /// The user has yet to choose; the strategy would take this prefix.
    Waiting(usize),
}

impl Cegar {
    pub(super) fn examine(
        &mut self,
        task: &mut Task,
        node: NodeId,
        block: &Block,
        end: usize,
    ) -> Result<Turn, Interrupt> {
        let path = self.error_path(task, node, block, end);
        task.statistics.paths += 1;
        let (domain, select) = (task.settings.domain, task.settings.select);
        let mut prefixes = match domain {
            Domain::Predicate => Vec::new(),
            _ => self.value_prefixes(task, &path),
        };
        // As values are the cheaper domain, predicates compete only where they would need a counter.
        let wants_predicates = domain == Domain::Auto
            && prefixes.iter().all(|prefix| prefix.score.domain_type.is_none());
        if prefixes.is_empty() || wants_predicates {
            let mut formula = PathFormula::new(task, &path);
            match formula.feasibility(task)? {
                Feasibility::Feasible(witnesses) => {
                    let mut cause: Rc<str> = "".into();
                    for witness in witnesses {
                        match task.replay(witness) {
                            Ok(counterexample) => {
                                return Ok(Turn::Done(Finding::Failed(counterexample)));
                            }
                            Err(lost) => cause = lost,
                        }
                    }
                    return Ok(self.ignore(
                        match path.moves.last().and_then(|step| step.actions.last()) {
                            Some(Action::Unsupported { reason }) => {
                                format!("a run reaches what is not modelled: {reason}")
                            }
                            _ => format!("a path to the error depends on {cause}"),
                        },
                    ));
                }
                Feasibility::Infeasible if domain == Domain::Value => {
                    return Ok(self.ignore(
                        "a path to the error is spurious, but explicit values cannot show it"
                            .into(),
                    ));
                }
                Feasibility::Infeasible => prefixes.extend(formula.prefixes(task, &path, select)?),
                Feasibility::Open => {}
            }
        }
        if prefixes.is_empty() {
            return Ok(
                self.ignore("a path to the error is too hard to decide or to interpolate".into())
            );
        }
        self.refine(task, node, path, prefixes)
    }

    fn ignore(&mut self, doubt: String) -> Turn {
        self.doubt.get_or_insert(doubt);
        Turn::Ignored
    }

    /// Nodes do not keep the ways between them, so each block on the path is explored again.
    fn error_path(
        &mut self,
        task: &mut Task,
        last: NodeId,
        last_block: &Block,
        end: usize,
    ) -> Path {
        let mut path = Path { moves: Vec::new(), nodes: Vec::new() };
        for pair in self.graph.ancestry(last).windows(2) {
            let (mut block, child) = (self.block_of(pair[0]), self.graph.node(pair[1]));
            block.grow(&mut task.flow, &mut Earlier(&self.precision, child.version), usize::MAX);
            task.work += block.work;
            let is_child = |&end: &usize| {
                !block.is_target(end)
                    && block.states[end].point == child.state.point
                    && block.states[end].values == child.state.values
            };
            let end = block.ends.iter().copied().find(is_child).expect("blocks are deterministic");
            let cubes = [self.cube_of(pair[0]), self.cube_of(pair[1])];
            path.nodes.push((path.moves.len(), pair[0]));
            path.moves.extend(self.abstraction.path(task, &self.precision, &block, end, cubes));
        }
        path.nodes.push((path.moves.len(), last));
        let cubes = [self.cube_of(last), [].into()];
        path.moves.extend(self.abstraction.path(task, &self.precision, last_block, end, cubes));
        path
    }

    fn value_prefixes(&self, task: &mut Task, path: &Path) -> Vec<Prefix> {
        let run = ValuePath::new(&task.flow, path);
        task.work += 20 * path.moves.len() as u64;
        let ends: Rc<[usize]> = run.ends().collect();
        let count =
            if task.settings.select == Selection::None { ends.len().min(1) } else { ends.len() };
        let mut prefixes = Vec::new();
        for index in (0..count).filter(|&index| index.min(count - 1 - index) < MOST_PREFIXES / 2) {
            let needs = run.needs(index);
            task.work += 30 * needs.len() as u64;
            let prefix = Prefix::new(task, ends[index], ends.clone(), Interpolants::Values(needs));
            prefixes.extend(prefix.items.is_disjoint(&self.precision.banned).then_some(prefix));
        }
        prefixes
    }

    fn refine(
        &mut self,
        task: &mut Task,
        node: NodeId,
        path: Path,
        prefixes: Vec<Prefix>,
    ) -> Result<Turn, Interrupt> {
        let span = task.flow.program[path.moves[path.moves.len() - 1].edge].span;
        let count = self.occurrences.entry((span.start, span.end)).or_default();
        let name = StepName {
            span,
            kind: "refinement".into(),
            occurrence: std::mem::replace(count, *count + 1),
        };
        let basis = self.basis(task, &name, &path, &prefixes)?;
        let (new_items, new_predicates) = (Vec::new(), Vec::new());
        let mut refinement =
            Refinement { name, path, prefixes, basis, new_items, new_predicates, pivot: 0 };
        if let Basis::Waiting(_) = refinement.basis {
            if let Some(recording) = &mut self.recording {
                recording.refinement(&self.precision, refinement);
            }
            return Ok(Turn::Done(Finding::Waiting));
        }
        let has_grown = self.grow_precision(task, &mut refinement)?;
        let is_typed = matches!(refinement.basis, Basis::Typed { .. });
        if !has_grown && self.is_uniform && !is_typed {
            return Ok(self.ignore(
                "the interpolants of a spurious path add nothing to the precision".into(),
            ));
        }
        // With nothing new, the path has come through nodes from before earlier refinements.
        let depth = if has_grown { refinement.pivot } else { 0 };
        let nodes = &refinement.path.nodes;
        let (position, pivot) =
            nodes[nodes.partition_point(|node| node.0 < depth).saturating_sub(1)];
        refinement.pivot = position;
        task.statistics.refinements += 1;
        if let Some(recording) = &mut self.recording {
            recording.refinement(&self.precision, refinement);
        }
        self.graph.reopen(node);
        self.restart_at(pivot);
        Ok(Turn::Refined)
    }

    fn basis(
        &mut self,
        task: &mut Task,
        name: &StepName,
        path: &Path,
        prefixes: &[Prefix],
    ) -> Result<Basis, Interrupt> {
        let selected = task.settings.select.choose(prefixes, &mut self.random);
        let picks =
            || task.settings.choices.iter().filter_map(|(at, text)| Some((at, Pick::parse(text)?)));
        let asks = picks().any(|(_, pick)| pick == Pick::Ask);
        match picks().find(|(at, pick)| *at == name && *pick != Pick::Ask) {
            Some((_, Pick::Prefix(index))) if index < prefixes.len() => {
                return Ok(Basis::Chosen(index));
            }
            Some((_, Pick::Typed { position, text })) if position <= path.moves.len() => {
                // A link may be stale or made up, so the conditions are checked here too.
                if let Ok(interpolant) = predicates::parse(&task.flow, path, position, &text)
                    && predicates::check_typed(task, path, position, &interpolant)?
                        .iter()
                        .all(|check| check.holds)
                {
                    return Ok(Basis::Typed { position, interpolant });
                }
            }
            _ => {}
        }
        Ok(if asks { Basis::Waiting(selected) } else { Basis::Selected(selected) })
    }

    fn grow_precision(
        &mut self,
        task: &mut Task,
        refinement: &mut Refinement,
    ) -> Result<bool, Interrupt> {
        let Refinement { path, prefixes, basis, new_items, new_predicates, pivot, .. } = refinement;
        self.precision.version += 1;
        let at_nodes = |atoms: &dyn Fn(usize) -> Option<Vec<Expression>>| -> Vec<_> {
            let located = |&(position, _): &(usize, NodeId)| {
                Some((path.location(&task.flow, position), atoms(position)?))
            };
            path.nodes[1..].iter().filter_map(located).collect()
        };
        let (mut items, mut predicates, mut spare) = (Vec::new(), None, Vec::new());
        match basis {
            Basis::Typed { interpolant, .. } if task.settings.domain == Domain::Value => {
                interpolant.for_each_variable(&mut |variable| {
                    items.push(Place::Variable(variable).unit(&task.flow))
                });
            }
            Basis::Typed { interpolant, .. } => {
                predicates = Some(at_nodes(&|_| Some(predicates::atoms(interpolant))));
            }
            Basis::Selected(index) | Basis::Chosen(index) | Basis::Waiting(index) => {
                let prefix = &prefixes[*index];
                *pivot = prefix.score.depth as usize;
                match &prefix.interpolants {
                    Interpolants::Values(_) => items.extend(&prefix.items),
                    Interpolants::Formulas(formulas) => {
                        let first_false = path
                            .nodes
                            .iter()
                            .map(|node| node.0)
                            .find(|&position| position > prefix.end);
                        predicates = Some(at_nodes(&|position| match formulas.get(position) {
                            Some(formula) => (!formula.is_true()).then(|| formula.predicates()),
                            None => (Some(position) == first_false).then(Vec::new),
                        }));
                        if formulas.iter().any(|formula| !formula.is_plain()) {
                            spare = at_nodes(&|position| {
                                Some(predicates::nearby_atoms(&task.flow, path, prefix, position))
                            });
                        }
                    }
                }
                if task.settings.audit {
                    predicates::audit(task, path, prefix)?;
                }
            }
        }
        new_items.extend(items.into_iter().filter(|&item| self.precision.track(item)));
        let mut has_grown = !new_items.is_empty();
        if let Some(predicates) = predicates {
            has_grown |= !std::mem::replace(&mut self.precision.uses_formulas, true);
            has_grown |= self.add_predicates(predicates, new_predicates);
            if !has_grown && self.is_uniform {
                (has_grown, *pivot) = (self.add_predicates(spare, new_predicates), 0);
            }
        }
        Ok(has_grown)
    }

    fn add_predicates(
        &mut self,
        wanted: Vec<(LocationId, Vec<Expression>)>,
        new: &mut Vec<(LocationId, Expression)>,
    ) -> bool {
        let mut has_grown = false;
        for (location, predicates) in wanted {
            has_grown |= self.precision.add(location, None);
            let added = predicates
                .into_iter()
                .filter(|predicate| self.precision.add(location, Some(predicate.clone())));
            new.extend(added.map(|predicate| (location, predicate)));
        }
        has_grown || !new.is_empty()
    }
}
