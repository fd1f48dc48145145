//! The rule for functions whose code is the same, up to the names of their locals.
//!
//! Godlin and Strichman, "Regression verification", DAC 2009. It takes no question to Z3, so the
//! cost of a comparison follows the change and not the size of the program.
//!
//! ```text
//!   f and f′ are the same code        g ⊑ g′ for each function g that they call
//!   ───────────────────────────────────────────────────────────────────────────
//!                                     f ⊑ f′
//! ```

use heaplight_c::*;
use heaplight_source::Span;

use crate::Set;
use crate::encode::Knowledge;
use crate::goal::Pair;
use crate::prepare::Prepared;
use crate::proof::{Proof, Rule};

/// For a pair without a difference. Code that is not modelled may hide one.
pub fn prove(prepared: &Prepared, knowledge: &Knowledge, pair: Pair) -> Option<Proof> {
    let mut edges = pair.into_iter().flat_map(|function| prepared.program.edges_of(function));
    let holds = edges.all(|Edge { action, .. }| {
        !matches!(action, Action::Unsupported { .. })
            && action.callee().is_none_or(|callee| knowledge.proved.contains(&callee))
    });
    holds.then(|| Proof { rule: Rule::Unchanged, example: None, invariants: Vec::new() })
}

/// The place in the new function; none if there is no difference.
pub fn first_difference(prepared: &Prepared, pair: Pair) -> Option<Span> {
    let code = pair.map(|function| canonical(prepared, function));
    let edges = code.old.len().max(code.new.len());
    let position = (0..edges).find(|&index| code.old.get(index) != code.new.get(index))?;
    let edge = prepared.program.edges_of(pair.new).take(position + 1).last();
    Some(edge.map_or(prepared.program[pair.new].span, |edge| edge.span))
}

/// Each edge's ends, whether it leads to the exit, and its action.
fn canonical(prepared: &Prepared, function: FunctionId) -> Vec<(u32, u32, bool, Action)> {
    let program = &prepared.program;
    let Function { entry, exit, ref parameters, result, .. } = program[function];
    let mut locals: Set<_> = parameters.iter().copied().chain(result).collect();
    let mut rename = |variable: &mut VariableId| {
        if program[*variable].owner.is_some() {
            *variable = VariableId(u32::MAX - locals.insert_full(*variable).0 as u32);
        }
    };
    let edges = program.edges_of(function).map(|edge| {
        let mut action = edge.action.clone();
        for expression in action.expressions_mut() {
            *expression = expression.rewrite(&mut |mut part| {
                if let ExpressionKind::Variable(variable) = &mut part.kind {
                    rename(variable);
                }
                part
            });
        }
        if let Some(target) = action.target_mut() {
            rename(target);
        }
        if let Action::Call { callee, .. }
        | Action::Thread(ThreadAction::Spawn { function: callee, .. }) = &mut action
        {
            *callee = prepared.twin(*callee).map_or(*callee, |twin| twin.min(*callee));
        }
        (edge.from.0 - entry.0, edge.to.0 - entry.0, edge.to == exit, action)
    });
    edges.collect()
}
