//! An accelerator: where paths would multiply, the two arms of an `if` are run to its end, and one
//! state is made of the two. What only one arm knows or holds is kept under its condition.

use heaplight_ivl::{Expression, Part, Statement, StatementKind};
use heaplight_logic::Term;
use heaplight_semantics::{AttemptKind, Enclosure};

use crate::budgets::BUDGETS;
use crate::halt::{Halt, Run, unless_stuck};
use crate::path::decider::names::Hint;
use crate::path::events::Event;
use crate::path::heap::join::Join;
use crate::path::running::Path;
use crate::path::scope::Scope;
use crate::path::state::Checkpoint;
use crate::rules::evaluator::Evaluator;
use crate::rules::exec::{conclude, exec};

/// Whether it is an `if` of the user's, with no loop, label or wand operation in it.
pub fn is_joinable(statement: &Statement) -> bool {
    use StatementKind::*;
    let is_plain = |part: Part| match part {
        Part::Statement(statement) => match *statement.kind {
            Declare(_) | Assign(..) | Write(..) | New(..) | Call { .. } | Fold(_) | Unfold(_) => {
                true
            }
            Inhale(_) | Exhale(_) | Assert(_) | If { .. } | Block(_) | Lowered(_) => true,
            While { .. }
            | Label { .. }
            | Goto(_)
            | Refute(_)
            | Havoc { .. }
            | Package(..)
            | Apply(_) => false,
        },
        _ => true,
    };
    matches!(*statement.kind, If { .. })
        && statement.span.start < statement.span.end
        && Part::from(statement).descendants().all(is_plain)
}

/// A chain of `else if`s has a path for each, however long it is, so those are allowed for.
pub fn has_too_many_paths(body: &[Statement]) -> bool {
    let mut branches = 0;
    paths(body, &mut branches) > BUDGETS.paths + branches
}

/// The most paths that joinable `if`s make in a block. They are counted in `branches`.
fn paths(block: &[Statement], branches: &mut u64) -> u64 {
    let through = |statement: &Statement| match &*statement.kind {
        StatementKind::If { then, otherwise, .. } if is_joinable(statement) => {
            *branches += 1;
            paths(then, branches).saturating_add(paths(otherwise, branches))
        }
        StatementKind::If { then, otherwise, .. } => {
            paths(then, branches).max(paths(otherwise, branches))
        }
        StatementKind::While { body, .. } | StatementKind::Block(body) => paths(body, branches),
        StatementKind::Lowered(lowered) => paths(&lowered.body, branches),
        _ => 1,
    };
    block.iter().map(through).fold(1, u64::saturating_mul)
}

/// Runs a joinable `if`, or a statement inside one, and ends on a single path.
pub fn exec_joined(path: &mut Path, scope: &Scope, statement: &Statement) -> Run {
    let scope = &scope.on_one_path();
    path.recorder.work_on(statement.span);
    match &*statement.kind {
        StatementKind::If { condition, then, otherwise } => {
            exec_arms(path, scope, condition, [then, otherwise])
        }
        StatementKind::Block(body) => exec_block(path, scope, body),
        StatementKind::Lowered(lowered) => {
            let inside = scope.enclosed(&Enclosure::default().enter(lowered, statement.span));
            for statement in &lowered.body {
                exec_joined(path, &inside, statement)?;
            }
            conclude(path, scope, statement);
            Ok(())
        }
        _ => exec(path, scope, statement),
    }
}

fn exec_block(path: &mut Path, scope: &Scope, block: &[Statement]) -> Run {
    for statement in block {
        exec_joined(path, scope, statement)?;
    }
    for variable in Statement::declared(block) {
        path.state.store.remove(&variable.name);
    }
    Ok(())
}

/// An arm that runs into an error is left out.
fn exec_arms(path: &mut Path, scope: &Scope, test: &Expression, blocks: [&[Statement]; 2]) -> Run {
    let testing = path.current(scope).attempting(AttemptKind::If.at(test.span));
    let condition = path.eval(&testing.deeper(), test)?;
    path.decider.mention(testing.site.origin, condition);
    if path.decider.truth(scope.site.guard, condition)?.is_some() {
        let side = path.branch(scope, condition, test.span)?;
        return exec_block(path, scope, blocks[usize::from(!side)]);
    }
    let shown = &scope.at(test.span);
    let mut ends = Vec::new();
    path.on_each_side(shown, condition, |path, side| {
        if unless_stuck(exec_block(path, scope, blocks[usize::from(!side)]))?.is_some() {
            path.record(&shown.deeper(), Event::Wait);
            ends.push(path.checkpoint());
        }
        Ok(())
    })?;
    match &ends[..] {
        [then, otherwise] => join(path, shown, condition, [then, otherwise])?,
        [survivor] => path.go_back_to(survivor),
        _ => return Err(Halt::Stuck),
    }
    path.record(shown, Event::Join);
    Ok(())
}

/// The path is in the state before the arms.
fn join(path: &mut Path, scope: &Scope, condition: Term, arms: [&Checkpoint; 2]) -> Run {
    let before = path.checkpoint();
    for (arm, side) in arms.into_iter().zip([true, false]) {
        let literal = path.decider.terms.literal(condition, side);
        path.decider.keep_from_arm(literal, &arm.knowledge, &before.knowledge);
        // An application that waits was met under its arm's condition, so only openings carry over.
        for (&snapshot, &predicate) in &arm.unrolling.opened {
            path.state.unrolling.opened.insert_mut(snapshot, predicate);
        }
    }
    let join = Join { condition, arms: arms.map(|arm| &arm.knowledge), origin: scope.site.origin };
    join_stores(path, scope, &join, arms)?;
    path.state.heap = join.heaps(&mut path.decider, arms.map(|arm| &arm.heap), &before.heap)?;
    Ok(())
}

fn join_stores(path: &mut Path, scope: &Scope, join: &Join, arms: [&Checkpoint; 2]) -> Run {
    let terms = path.terms();
    let mut assigned: Vec<_> = arms.iter().flat_map(|arm| arm.store.iter()).collect();
    assigned.retain(|&(name, value)| path.state.store.get(name) != Some(value));
    assigned.sort();
    assigned.dedup_by_key(|entry| entry.0);
    for (name, some_value) in assigned {
        let value = match arms.map(|arm| arm.store.get(name)) {
            [Some(one), Some(other)] if terms[one].sort == terms[other].sort => join.values(
                &mut path.decider,
                [one, other],
                path.state.store.get(name),
                Hint::Word(name),
            )?,
            // A jump has skipped its declaration.
            _ => path.decider.fresh(&scope.site, Hint::Word(name), terms[some_value].sort),
        };
        path.state.store.set(name, value);
    }
    Ok(())
}
