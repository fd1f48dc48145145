//! Has Z3 check the conditions that make a formula a Craig interpolant.

use std::collections::BTreeSet;

use heaplight_c::{Action, Expression, VariableId};
use heaplight_c_semantics::symbolic::{Executor, Symbolic};
use heaplight_logic::{Term, Terms};
use heaplight_solver::{Answer, Interrupt};

use crate::cegar::interpolation::formula::mentions;
use crate::cegar::path::Path;
use crate::cegar::prefix::{Prefix, Technique};
use crate::program::Move;
use crate::task::Task;
use crate::z3::Z3;

/// The three conditions, for one formula at one position.
pub struct Judgement {
    /// The moves before the position imply it.
    pub follows: Implication,
    /// It contradicts the moves behind.
    pub refutes: Implication,
    /// One of its variables that is missing on a side.
    pub unshared: Option<(VariableId, Side)>,
}

#[derive(PartialEq, Eq)]
pub enum Implication {
    Holds,
    /// With values at the position that show it.
    Fails(Vec<(VariableId, u64)>),
    Undecided,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    Behind,
}

impl Judgement {
    pub fn is_interpolant(&self) -> bool {
        self.follows == Implication::Holds
            && self.refutes == Implication::Holds
            && self.unshared.is_none()
    }
}

fn variables(moves: &[Move]) -> BTreeSet<VariableId> {
    let mut found = BTreeSet::new();
    for action in moves.iter().flat_map(|step| step.actions.iter()) {
        found.extend(action.target());
        for expression in action.expressions() {
            expression.for_each_variable(&mut |variable| _ = found.insert(variable));
        }
    }
    found
}

/// The moves before the position count without the assumptions that contradict them outright, or
/// they would imply anything.
pub(crate) fn judge(
    task: &mut Task,
    path: &Path,
    position: usize,
    formula: &Expression,
) -> Result<Judgement, Interrupt> {
    const MOST_SHOWN: usize = 12;
    let (before, behind) = path.moves.split_at(position);
    let [earlier, later] = [before, behind].map(variables);
    let mut own = BTreeSet::new();
    formula.for_each_variable(&mut |variable| _ = own.insert(variable));
    let others = earlier.intersection(&later).filter(|variable| !own.contains(variable));
    let shown: Vec<VariableId> = own.iter().chain(others).copied().take(MOST_SHOWN).collect();
    let missing = |used: &BTreeSet<VariableId>, side| Some((*own.difference(used).next()?, side));
    Ok(Judgement {
        follows: implication(task, Side::Before, before, formula, &shown)?,
        refutes: implication(task, Side::Behind, behind, formula, &shown)?,
        unshared: missing(&earlier, Side::Before).or(missing(&later, Side::Behind)),
    })
}

fn implication(
    task: &mut Task,
    side: Side,
    moves: &[Move],
    formula: &Expression,
    shown: &[VariableId],
) -> Result<Implication, Interrupt> {
    let terms = Terms::default();
    let flow = &task.flow;
    let mut executor = Executor::new(flow, &terms);
    let mut state = Symbolic::default();
    let mut facts: Vec<Term> =
        moves.iter().map(|step| executor.effect(flow, &mut state, step)).collect();
    if side == Side::Before {
        facts.retain(|&fact| fact != Term::FALSE);
    } else {
        state = Symbolic::default();
    }
    let holds = executor.evaluate(flow, &state, formula);
    facts.push(if side == Side::Before { terms.not(holds) } else { holds });
    let read =
        |&variable: &VariableId| (variable, executor.evaluate(flow, &state, &flow.read(variable)));
    let values: Vec<(VariableId, Term)> = shown.iter().map(read).collect();
    Ok(match Z3::new(task, &terms).refute(task, terms.all(facts))? {
        (Answer::Proved, _) => Implication::Holds,
        (Answer::Refuted, mut model) => Implication::Fails(
            values.into_iter().map(|(variable, value)| (variable, model.value(value))).collect(),
        ),
        _ => Implication::Undecided,
    })
}

/// Checks a whole sequence: it starts with `true`, each move of the prefix leads from one
/// interpolant to the next, and it ends with `false`. That implies the first two conditions at
/// every position. The third is checked as it stands.
pub(crate) fn audit(task: &mut Task, path: &Path, prefix: &Prefix) -> Result<(), Interrupt> {
    let terms = Terms::default();
    let mut z3 = Z3::new(task, &terms);
    let fault = |position, what| {
        Err(Interrupt::Fault(format!("the interpolant at position {position} {what}")))
    };
    if !prefix.interpolant(&task.flow, 0).is_true() {
        return fault(0, "is not `true`");
    }
    // Farkas' lemma speaks of runs without overflow, and the check for one is a move of its own.
    let is_linear =
        matches!(prefix.technique(), Some(Technique::Farkas | Technique::Generalised { .. }));
    let is_cut = |&position: &usize| !is_linear || path.nodes.iter().any(|node| node.0 == position);
    let cuts: Vec<usize> = (0..=prefix.end).filter(is_cut).chain([prefix.end + 1]).collect();
    for pair in cuts.windows(2) {
        let flow = &task.flow;
        let index = pair[1] - 1;
        let [before, after] = [pair[0], pair[1]].map(|position| prefix.interpolant(flow, position));
        let actions = (pair[0]..pair[1]).flat_map(|index| prefix.actions(path, index));
        let step = Move { actions: actions.cloned().collect(), ..path.moves[index].clone() };
        let (mut executor, start) = (Executor::new(flow, &terms), Symbolic::default());
        let (mut state, mut premise) = (start.clone(), start);
        let passes = executor.effect(flow, &mut state, &step);
        let fails = terms.not(executor.evaluate(flow, &state, &after.body()));
        // A variable that this move has bound stands for the value that the move chose.
        let fresh = before.bound.iter().filter(|variable| !after.bound.contains(variable));
        let chosen = step
            .actions
            .iter()
            .find(|action| matches!(action, Action::Input { .. } | Action::Approximate { .. }));
        let mut is_checkable = true;
        for &variable in fresh {
            match (chosen.and_then(Action::target), step.actions.len()) {
                (Some(target), 1) => {
                    premise.set(variable, executor.evaluate(flow, &state, &flow.read(target)))
                }
                _ => is_checkable = false,
            }
        }
        let counterexample =
            terms.all([executor.evaluate(flow, &premise, &before.body()), passes, fails]);
        let is_open = is_checkable && counterexample != Term::FALSE;
        if !before.is_same(&after) {
            let (earlier, later) =
                (variables(&path.moves[..=index]), variables(&path.moves[index + 1..]));
            let is_shared = |variable| {
                earlier.contains(&variable) && later.contains(&variable)
                    || after.bound.contains(&variable)
            };
            if mentions(&after.body(), &|variable| {
                !is_shared(variable) && variable != flow.allocator.next
            }) {
                return fault(index + 1, "uses a variable that only one side has");
            }
        }
        if is_open && z3.refute(task, counterexample)?.0 == Answer::Refuted {
            return fault(index + 1, "does not follow from the one before");
        }
    }
    Ok(())
}
