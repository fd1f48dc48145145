//! Whether two functions are the same code, up to the names of their locals.

use heaplight_c::*;
use heaplight_source::Span;

use super::Pair;
use crate::prepare::Prepared;

/// The place in the new function; none if there is no difference.
pub fn first_difference(prepared: &Prepared, pair: Pair) -> Option<Span> {
    let [old, new] = pair.map(|function| canonical(prepared, function));
    let position = old
        .iter()
        .zip(&new)
        .position(|(old, new)| old != new)
        .or((old.len() != new.len()).then(|| old.len().min(new.len())))?;
    let edges = prepared.program.edges_of(pair[1]).take(position + 1);
    Some(edges.last().map_or(prepared.program[pair[1]].span, |edge| edge.span))
}

/// Each edge's ends, whether it leads to the exit, and its action.
fn canonical(prepared: &Prepared, function: FunctionId) -> Vec<(u32, u32, bool, Action)> {
    let program = &prepared.program;
    let Function { entry, exit, ref parameters, result, .. } = program[function];
    let mut locals: crate::Set<_> = parameters.iter().copied().chain(result).collect();
    let mut rename = |variable: &mut VariableId| {
        if program[*variable].owner.is_some() {
            *variable = VariableId(u32::MAX - locals.insert_full(*variable).0 as u32);
        }
    };
    let edges = program.edges_of(function).map(|edge| {
        let mut action = edge.action.clone();
        for expression in action.expressions_mut() {
            *expression = expression.rewrite(&mut |mut part| {
                match &mut part.kind {
                    ExpressionKind::Variable(variable) => rename(variable),
                    ExpressionKind::Address { object, offset } => {
                        part.kind =
                            ExpressionKind::Constant(program[*object].address.wrapping_add(*offset))
                    }
                    _ => {}
                }
                part
            });
        }
        action.target_mut().into_iter().for_each(&mut rename);
        if let Action::Call { callee, .. }
        | Action::Thread(ThreadAction::Spawn { function: callee, .. }) = &mut action
        {
            *callee = prepared.twins[callee.index()].map_or(*callee, |twin| twin.min(*callee));
        }
        (edge.from.0 - entry.0, edge.to.0 - entry.0, edge.to == exit, action)
    });
    edges.collect()
}
