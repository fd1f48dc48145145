//! Turns the automata as they were built into the small ones that [`Program`] describes.

mod accesses;
mod addresses;
mod automata;
mod edit;
mod exposure;
mod flows;
mod interleaving;
mod leaks;
mod library_state;
mod lifetimes;
mod memory_checks;
mod needless;
mod promote;
mod renumber;
mod threading;
mod unused;

use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use crate::error::{Checked, unsupported};
use crate::lower::Layouts;
use crate::*;

pub fn simplify(mut program: Program, layouts: &Layouts, options: &Options) -> Checked<Program> {
    let purpose = options.purpose;
    program = program.normalized();
    let reachable = unused::reachable_functions(&program, purpose);
    program = automata::rebuild(program, &reachable);
    mark_recursion(&mut program);
    exposure::resolve(&mut program);
    let dangling = lifetimes::find_dangling(&mut program, purpose);
    program = program.normalized();
    if !options.has_simple_rules() {
        threading::thread_null_pointers(&mut program);
        program = program.normalized();
    }
    program = library_state::drop_unused_library_state(program);
    promote::promote(&mut program, purpose);
    unused::drop_dead_writes(&mut program);
    let is_used = unused::drop_unused_data(&mut program, purpose);
    write_texts(&mut program, layouts, &is_used);
    let is_concurrent = concurrent_functions(&program);
    let is_allocated: Vec<bool> = program
        .object_ids()
        .map(|object| {
            let ObjectKind::Local(owner) = program[object].kind else { return false };
            let runs_twice = program[owner].is_recursive || is_concurrent[owner.index()];
            dangling.contains(&object) || runs_twice && purpose == Purpose::Reachability
        })
        .collect();
    program.allocate_locals(&|object, _| is_used[object.index()] && is_allocated[object.index()]);
    if options.properties.contains(&Property::ValidMemcleanup) {
        leaks::insert(&mut program, Fault::Leak);
    }
    if options.properties.contains(&Property::ValidMemsafety) {
        leaks::insert(&mut program, Fault::LostMemory);
    }
    program = program.normalized();
    renumber::renumber(&mut program);
    if let Err(largest) = program.place_objects() {
        return unsupported(program[largest].span, "So much static memory");
    }
    if program.starts_threads() {
        interleaving::split_accesses(&mut program);
        program = program.normalized();
    }
    if options.asks(Check::Memory) {
        memory_checks::insert(&mut program);
        program = program.normalized();
    }
    if needless::drop_needless_checks(&mut program) {
        program = program.normalized();
    }
    Ok(program)
}

/// For each function, whether a thread that is started may run it.
fn concurrent_functions(program: &Program) -> Vec<bool> {
    let spawns = program.edges.iter().filter(|edge| matches!(edge.action, Action::Thread(_)));
    unused::reached_from(program, spawns.filter_map(|edge| edge.action.callee()).collect())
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
