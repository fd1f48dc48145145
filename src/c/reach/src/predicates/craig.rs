//! Has Z3 check the conditions that make a formula a Craig interpolant.

use std::collections::BTreeSet;

use heaplight_c::{Action, Expression, VariableId};
use heaplight_logic::{Term, Terms};
use heaplight_solver::{Answer, Interrupt};
use serde::Serialize;
use ts_rs::TS;

use super::prefixes::{ask_z3, prover};
use crate::cegar::{Path, Prefix};
use crate::program::Move;
use crate::symbolic::{Executor, Symbolic};
use crate::task::Task;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "CraigCondition")]
pub struct Condition {
    pub holds: bool,
    pub statement: String,
    /// Why it fails.
    pub explanation: Option<String>,
    /// Values at the position that show the failure.
    pub model: Vec<String>,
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

/// The three conditions for a formula at a position. The moves before it count without the
/// assumptions that contradict them outright, or they would imply anything.
pub(crate) fn check_typed(
    task: &mut Task,
    path: &Path,
    position: usize,
    formula: &Expression,
) -> Result<[Condition; 3], Interrupt> {
    let terms = Terms::default();
    let (before, behind) = path.moves.split_at(position);
    let (earlier, later) = (variables(before), variables(behind));
    let mut own = BTreeSet::new();
    formula.for_each_variable(&mut |variable| _ = own.insert(variable));
    let shown: Vec<VariableId> = own
        .iter()
        .copied()
        .chain(earlier.intersection(&later).copied().filter(|variable| !own.contains(variable)))
        .take(12)
        .collect();
    let mut prover = prover(task, &terms);
    let mut check = |is_before: bool, statement: &str, failure: &str| {
        let flow = &task.flow;
        let (mut executor, mut state) = (Executor::new(flow, &terms), Symbolic::default());
        let mut facts: Vec<Term> = Vec::new();
        if is_before {
            facts.extend(before.iter().map(|step| executor.effect(flow, &mut state, step)));
            facts.retain(|&fact| fact != Term::FALSE);
        }
        let values: Vec<Term> = shown
            .iter()
            .map(|&variable| executor.evaluate(flow, &state, &flow.read(variable)))
            .collect();
        let holds = executor.evaluate(flow, &state, formula);
        facts.push(if is_before { terms.not(holds) } else { holds });
        if !is_before {
            facts.extend(behind.iter().map(|step| executor.effect(flow, &mut state, step)));
        }
        let (answer, mut model) = ask_z3(task, &mut prover, &terms, terms.all(facts))?;
        let binding = |(&variable, value): (&VariableId, Term)| {
            let variable = &task.flow.program[variable];
            format!("{} = {}", variable.name, variable.scalar.number(model.value(value)))
        };
        let (explanation, model) = match answer {
            Answer::Proved => (None, Vec::new()),
            Answer::Refuted => {
                (Some(failure.into()), shown.iter().zip(values).map(binding).collect())
            }
            _ => (Some("Z3 could not decide this within its budget.".into()), Vec::new()),
        };
        Ok(Condition {
            holds: explanation.is_none(),
            statement: statement.into(),
            explanation,
            model,
        })
    };
    let implied = check(
        true,
        "The path up to here must imply it.",
        "A run gets here with these values, and it is false for them.",
    )?;
    let refutes = check(
        false,
        "It must contradict the rest of the path.",
        "It is true for these values, and they go on to the error.",
    )?;
    let explanation = own.iter().find_map(|variable| {
        let side = [(&earlier, "before"), (&later, "after")]
            .into_iter()
            .find(|side| !side.0.contains(variable))?
            .1;
        Some(format!(
            "`{}` does not occur {side} this position.",
            task.flow.program[*variable].name
        ))
    });
    let statement = "It uses only variables that both parts use.".into();
    Ok([
        implied,
        refutes,
        Condition { holds: explanation.is_none(), statement, explanation, model: Vec::new() },
    ])
}

/// Checks a whole sequence: it starts with `true`, each move of the prefix leads from one
/// interpolant to the next, and it ends with `false`. That implies the first two conditions at
/// every position. The third is checked as it stands.
pub(crate) fn audit(task: &mut Task, path: &Path, prefix: &Prefix) -> Result<(), Interrupt> {
    let terms = Terms::default();
    let mut prover = prover(task, &terms);
    let fault = |position, what| {
        Err(Interrupt::Fault(format!("the interpolant at position {position} {what}")))
    };
    if !prefix.interpolant(&task.flow, 0).is_true() {
        return fault(0, "is not `true`");
    }
    for index in 0..=prefix.end {
        let flow = &task.flow;
        let [before, after] = [index, index + 1].map(|position| prefix.interpolant(flow, position));
        let step = Move {
            actions: prefix.actions(path, index).cloned().collect(),
            ..path.moves[index].clone()
        };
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
            if super::formula::mentions(&after.body(), &|variable| {
                !is_shared(variable) && variable != flow.heap
            }) {
                return fault(index + 1, "uses a variable that only one side has");
            }
        }
        if is_open && ask_z3(task, &mut prover, &terms, counterexample)?.0 == Answer::Refuted {
            return fault(index + 1, "does not follow from the one before");
        }
    }
    Ok(())
}
