//! `exec` for branches and loops, which follows a method's flow graph one node at a time.

use heaplight_ivl::{Assertion, Expression};
use heaplight_logic::Term;
use heaplight_semantics::{AttemptKind, Flow, Instruction, LoopId, NodeId};
use heaplight_source::Span;

use super::evaluator::Evaluator;
use super::exec::{conclude, exec};
use super::members::{consume_clauses, leave_method, produce_clauses};
use crate::halt::Run;
use crate::path::events::Event;
use crate::path::running::Path;
use crate::path::scope::Scope;

/// The scope in which a node runs, once the loops that it is outside of have been left. There is
/// none if no run can get there.
pub fn reach_node(path: &mut Path, flow: &Flow, id: NodeId) -> Run<Option<Scope>> {
    let scope = Scope::new(AttemptKind::Contract.at(path.recorder.place));
    let scope = path.current(&scope).enclosed(&flow.nodes[id].enclosure);
    if path.decider.knows(Term::TRUE, Term::FALSE)? {
        path.record(&scope, Event::Vacuous);
        return Ok(None);
    }
    while path.state.frames.first().is_some_and(|frame| !flow.is_inside(id, frame.0)) {
        leave_loop(path, &scope, flow)?;
    }
    Ok(Some(scope))
}

/// Returns the node that the path goes on with.
pub fn exec_node(path: &mut Path, scope: &Scope, flow: &Flow, id: NodeId) -> Run<Option<NodeId>> {
    let node = &flow.nodes[id];
    match &node.instruction {
        Instruction::Run(statement) => {
            path.recorder.work_on(statement.span);
            exec(path, scope, statement)?;
        }
        Instruction::Branch { condition, is_loop, otherwise, .. } => {
            if !exec_branch(path, scope, condition, *is_loop)? {
                return Ok(Some(*otherwise));
            }
        }
        Instruction::Head { span, invariants } => {
            let Some(this_loop) = flow.loop_at(id) else { return Ok(node.next) };
            let scope = &at_head(path, scope, *span);
            if path.state.frames.first().is_some_and(|frame| frame.0 == this_loop) {
                return close_loop(path, scope, invariants).map(|()| None);
            }
            enter_loop(path, scope, flow, this_loop, invariants)?;
        }
        Instruction::Forget(variables) => {
            for variable in variables {
                path.state.store.remove(&variable.name);
            }
        }
        Instruction::Conclude(statement) => conclude(path, scope, statement),
        Instruction::Return => leave_method(path)?,
    }
    Ok(node.next)
}

/// ```text
/// exec(if (e) s else t)  =  exec(s) on a path with π ∧ eval(e), and exec(t) on one with π ∧ ¬eval(e)
/// ```
/// (The talk, "Branching".)
fn exec_branch(path: &mut Path, scope: &Scope, condition: &Expression, is_loop: bool) -> Run<bool> {
    path.recorder.work_on(condition.span);
    let scope = scope
        .attempting(if is_loop { AttemptKind::While } else { AttemptKind::If }.at(condition.span));
    let value = path.eval(&scope.deeper(), condition)?;
    path.branch(&scope, value, condition.span)
}

/// ```text
/// exec(while (e) invariant I { s })
///     =  I is defined in any iteration;  consume(I);  put the frame aside;  start any iteration;
///        produce(I);  if (e) { exec(s); consume(I) and end } else { take the frame back }
/// ```
/// (The thesis, chapter 3.) This is the part before the `if`. That `I` is defined is shown first,
/// as consuming it teaches what is true only then.
fn enter_loop(
    path: &mut Path,
    scope: &Scope,
    flow: &Flow,
    id: LoopId,
    invariants: &[Assertion],
) -> Run {
    path.on_the_side(scope, |path, scope| {
        start_iteration(path, scope, flow, id);
        produce_clauses(path, &path.current(scope), invariants)
    })?;
    consume_clauses(path, scope, invariants, AttemptKind::InvariantEntry)?;
    path.record(scope, Event::Establish);
    start_iteration(path, scope, flow, id);
    path.record(&scope.deeper(), Event::Forget);
    produce_clauses(
        path,
        &path.current(scope).with_checks(scope.checks.inside(invariants)),
        invariants,
    )?;
    path.record(scope, Event::Iterate);
    Ok(())
}

/// Puts the heap aside, and gives the variables that the loop changes arbitrary values.
fn start_iteration(path: &mut Path, scope: &Scope, flow: &Flow, id: LoopId) {
    let state = &mut path.state;
    state.frames.push_front_mut((id, std::mem::take(&mut state.heap)));
    // A variable that is not in the store is declared in the body, unless a jump has skipped that.
    for variable in &flow.loops[id].modified {
        if state.store.get(&variable.name).is_some() || flow.has_jumps {
            state.store.set(&variable.name, path.decider.fresh_for(&scope.site, variable));
        }
    }
}

fn close_loop(path: &mut Path, scope: &Scope, invariants: &[Assertion]) -> Run {
    consume_clauses(path, scope, invariants, AttemptKind::InvariantPreservation)?;
    path.record(scope, Event::Preserve);
    Ok(())
}

/// Takes back the frame of the innermost loop.
fn leave_loop(path: &mut Path, scope: &Scope, flow: &Flow) -> Run {
    let (id, frame) = path.state.frames.first().cloned().expect("the path is inside a loop");
    path.state.frames.drop_first_mut();
    let head = &flow.nodes[flow.loops[id].head];
    let Instruction::Head { span, .. } = head.instruction else {
        unreachable!("a loop starts at a head")
    };
    let scope = at_head(path, &scope.at_depth(Some(head.enclosure.depth)), span);
    path.state.heap.rejoin(&mut path.decider, scope.site.origin, frame)?;
    path.record(&scope, Event::Rejoin);
    Ok(())
}

fn at_head(path: &mut Path, scope: &Scope, span: Span) -> Scope {
    let span = path.subject.first_line(span);
    path.recorder.work_on(span);
    scope.at(span)
}
