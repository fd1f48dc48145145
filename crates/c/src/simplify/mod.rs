//! Turns the automata as they were built into the small ones that [`Program`] describes.

mod automata;
mod promote;
mod renumber;
mod unused;

use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::{Checked, unsupported};
use crate::lower::Layouts;
use crate::*;

pub fn simplify(mut program: Program, layouts: &Layouts, purpose: Purpose) -> Checked<Program> {
    let all: Vec<_> = program.function_ids().collect();
    program = automata::rebuild(program, &all);
    program =
        automata::rebuild_with(program, |program| unused::reachable_functions(program, purpose));
    promote::promote(&mut program, layouts, purpose);
    unused::drop_dead_writes(&mut program);
    let is_used = unused::drop_unused_data(&mut program, purpose);
    write_texts(&mut program, layouts, &is_used);
    mark_recursion(&mut program);
    if purpose == Purpose::Reachability {
        allocate_frames(&mut program, &is_used);
    }
    program = automata::rebuild_with(program, |program| program.function_ids().collect());
    renumber::renumber(&mut program);
    place_objects(&mut program)?;
    Ok(program)
}

/// Puts actions before everything else in a function.
fn prepend(
    program: &mut Program,
    function: FunctionId,
    actions: impl DoubleEndedIterator<Item = Action>,
    span: heaplight_source::Span,
) {
    for action in actions.rev() {
        let (from, to) = (program.add_location(function), program[function].entry);
        program.add_edge(Edge { from, to, action, span });
        program[function].entry = from;
    }
}

fn write_texts(program: &mut Program, layouts: &Layouts, is_used: &[bool]) {
    let scalar = program.pointer;
    for &(object, ref bytes) in
        layouts.texts.iter().rev().filter(|(object, _)| is_used[object.index()])
    {
        let stores = bytes.iter().enumerate().map(|(offset, &byte)| Action::Store {
            address: Expression {
                kind: ExpressionKind::Address { object, offset: offset as u64 },
                scalar,
            },
            value: Expression::constant(byte.into(), Scalar { bits: 8, signed: true }),
        });
        prepend(program, program.start, stores, program[object].span);
    }
}

fn mark_recursion(program: &mut Program) {
    let calls = program
        .edges
        .iter()
        .filter_map(|edge| Some((program[edge.from].function, edge.action.callee()?)));
    let graph = DiGraphMap::<_, (), FxBuildHasher>::from_edges(calls);
    for component in petgraph::algo::kosaraju_scc(&graph) {
        for &function in &component {
            program[function].is_recursive =
                component.len() > 1 || graph.contains_edge(function, function);
        }
    }
}

/// Gives each activation of a recursive function its own objects.
fn allocate_frames(program: &mut Program, is_used: &[bool]) {
    let mut pointers = FxHashMap::default();
    for object in program.object_ids().filter(|object| is_used[object.index()]) {
        let Object { kind: ObjectKind::Local(owner), ref name, size, span, .. } = program[object]
        else {
            continue;
        };
        if program[owner].is_recursive {
            let (name, scalar) = (format!("&{name}").into(), program.pointer);
            let pointer = Variable {
                name,
                scalar,
                owner: Some(owner),
                span,
                is_temporary: false,
                is_exported: false,
                pointee_size: Some(size),
            };
            let target = program.add_variable(pointer);
            prepend(
                program,
                owner,
                [Action::Allocate { target, size: Expression::constant(size, scalar) }].into_iter(),
                span,
            );
            pointers.insert(object, target);
        }
    }
    if !pointers.is_empty() {
        rewrite_all(program, &mut |part| match part.kind {
            ExpressionKind::Address { object, offset }
                if let Some(&pointer) = pointers.get(&object) =>
            {
                Expression::variable(pointer, part.scalar)
                    .binary(BinaryOperator::Add, Expression::constant(offset, part.scalar))
            }
            _ => part,
        });
    }
}

fn rewrite_all(program: &mut Program, rewriter: &mut dyn FnMut(Expression) -> Expression) {
    for expression in program.edges.iter_mut().flat_map(|edge| edge.action.expressions_mut()) {
        *expression = expression.rewrite(rewriter);
    }
}

/// A gap keeps the end of one object apart from the start of the next.
fn place_objects(program: &mut Program) -> Checked<()> {
    for object in &mut program.objects {
        object.address = program.heap_start;
        program.heap_start = (object.address + object.size + 1).next_multiple_of(16);
        if program.heap_start >> (program.pointer.bits - 1) != 0 {
            return unsupported(object.span, "So much static memory");
        }
    }
    Ok(())
}
