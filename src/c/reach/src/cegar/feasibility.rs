//! Does a real run follow an error path? If none does, which prefixes show it?

use heaplight_c::Action;
use heaplight_c_semantics::machine::Witness;
use heaplight_solver::Interrupt;

use super::domains::predicates::{PathFormula, Satisfiability};
use super::domains::values::ValuePath;
use super::interpolation::generalise;
use super::path::Path;
use super::precision::Precision;
use super::prefix::Prefix;
use super::slicing::sliced_prefixes;
use crate::bug::Bug;
use crate::finding::Doubt;
use crate::program::Move;
use crate::settings::{Domain, Selection};
use crate::task::Task;

pub(crate) enum Feasibility {
    /// The concrete machine has followed this run to the error.
    Feasible(Bug),
    /// The infeasible sliced prefixes, of which there is at least one.
    Spurious(Vec<Prefix>),
    Undecided(Doubt),
}

pub(crate) fn check(
    task: &mut Task,
    precision: &Precision,
    path: &Path,
) -> Result<Feasibility, Interrupt> {
    let domain = task.settings.domain;
    let mut prefixes = Vec::new();
    if domain != Domain::Predicate {
        prefixes = sliced_prefixes(task, path, &mut ValuePath::default())?;
        prefixes.retain(|prefix| prefix.items.is_disjoint(&precision.banned));
    }
    // Values are the cheaper domain, so predicates compete only where values need a loop counter.
    let needs_counter = prefixes.iter().all(|prefix| prefix.score.domain_type.is_none());
    if prefixes.is_empty() || domain == Domain::Auto && needs_counter {
        let mut formula = PathFormula::new(task, path);
        match formula.satisfiability(task)? {
            Satisfiability::Satisfiable(witnesses) => return Ok(replay(task, path, witnesses)),
            Satisfiability::Unsatisfiable if domain == Domain::Value => {
                return Ok(Feasibility::Undecided(Doubt::BeyondValues));
            }
            Satisfiability::Unsatisfiable => {
                prefixes.extend(sliced_prefixes(task, path, &mut formula)?);
                prefixes.extend(whole_path(task, path, &prefixes)?);
            }
            Satisfiability::Open => {}
        }
    }
    if prefixes.is_empty() {
        return Ok(Feasibility::Undecided(Doubt::HardPath));
    }
    Ok(Feasibility::Spurious(prefixes))
}

/// A prefix may end where a loop is left too early, which holds only for that number of rounds.
/// The rest of the path may give a reason that holds for any number, and then the path competes too.
fn whole_path(
    task: &mut Task,
    path: &Path,
    prefixes: &[Prefix],
) -> Result<Option<Prefix>, Interrupt> {
    let Some(end) = path.moves.iter().rposition(Move::is_branch) else { return Ok(None) };
    let best = prefixes.iter().map(Prefix::fixed_rounds).min().unwrap_or(u32::MAX);
    if best == 0 || path.nodes.len() == 1 || task.settings.select == Selection::None {
        return Ok(None);
    }
    let interpolants = generalise::interpolate(task, path, end, &[])?;
    let whole = interpolants.map(|interpolants| Prefix::new(task, end, [].into(), interpolants));
    Ok(whole.filter(|whole| whole.fixed_rounds() < best))
}

/// A model of the path's formula counts only if the concrete machine confirms it.
fn replay(task: &mut Task, path: &Path, witnesses: Vec<Witness>) -> Feasibility {
    let mut doubt = Doubt::HardPath;
    for witness in witnesses {
        match task.replay(witness) {
            Ok(counterexample) => return Feasibility::Feasible(counterexample),
            Err(cause) => doubt = Doubt::Unconfirmed(cause),
        }
    }
    let last = path.moves.last().and_then(|step| step.actions.last());
    if let Some(Action::Unsupported { reason }) = last {
        doubt = Doubt::Unsupported(reason.clone());
    }
    Feasibility::Undecided(doubt)
}
