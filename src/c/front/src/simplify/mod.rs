//! Turns the automata as they were built into the small ones that [`Program`] describes.

mod addresses;
mod automata;
mod edit;
mod promote;
mod renumber;
mod unused;

use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use crate::error::{Checked, unsupported};
use crate::lower::Layouts;
use crate::*;

pub fn simplify(mut program: Program, layouts: &Layouts, purpose: Purpose) -> Checked<Program> {
    program = program.normalized();
    let reachable = unused::reachable_functions(&program, purpose);
    program = automata::rebuild(program, &reachable);
    promote::promote(&mut program, purpose);
    unused::drop_dead_writes(&mut program);
    let is_used = unused::drop_unused_data(&mut program, purpose);
    write_texts(&mut program, layouts, &is_used);
    mark_recursion(&mut program);
    if purpose == Purpose::Reachability {
        program.allocate_locals(&|object, owner| is_used[object.index()] && owner.is_recursive);
    }
    program = program.normalized();
    renumber::renumber(&mut program);
    match program.place_objects() {
        Ok(()) => Ok(program),
        Err(largest) => unsupported(program[largest].span, "So much static memory"),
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
        program.prepend(program.start, stores, program[object].span);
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
