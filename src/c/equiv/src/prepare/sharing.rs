//! Which globals more than one thread may touch.

use heaplight_c::*;

use super::Prepared;
use crate::Map;
use crate::model::{Both, written_globals};

/// A global is private if it never changes, or if in both versions the same single thread touches it.
pub fn shared_variables(prepared: &Prepared, entries: Both<FunctionId>) -> Vec<bool> {
    let program = &prepared.program;
    let mut is_shared = vec![false; program.variables.len()];
    let mut users: Map<VariableId, &str> = Map::default();
    for (side, entry) in entries.into_iter().enumerate() {
        let mut threads = thread_counts(prepared, side);
        *threads.entry(entry).or_default() += 1;
        for (thread, count) in threads {
            let name = &*program[thread].name;
            for &variable in &prepared.footprints[thread.index()].touched {
                // A halt shows the outputs while their threads are still under way.
                let is_seen_early = prepared.may_halt && program[variable].is_exported;
                is_shared[variable.index()] |=
                    count > 1 || is_seen_early || *users.entry(variable).or_insert(name) != name;
            }
        }
    }
    let is_written = written_globals(program, prepared.starts);
    program.variable_ids().for_each(|variable| {
        is_shared[variable.index()] &=
            is_written[variable.index()] && !prepared.is_register(variable)
    });
    let hidden = prepared.hidden;
    [hidden.memory, hidden.world, hidden.heap_top]
        .into_iter()
        .for_each(|variable| is_shared[variable.index()] = true);
    is_shared
}

/// For each function that threads start in, how many may: 1, or more.
fn thread_counts(prepared: &Prepared, side: usize) -> Map<FunctionId, u32> {
    let program = &prepared.program;
    let (mut runs, mut threads) = (Map::from_iter([(prepared.roots[side], 1)]), Map::default());
    let groups = crate::callees_first(prepared.functions[side].iter().copied(), |function| {
        program.callees_of(function)
    });
    for function in groups.into_iter().rev().flatten() {
        let own = if program[function].is_recursive { 2 } else { runs[&function] };
        for edge in program.edges_of(function) {
            let Some(callee) = edge.action.callee() else { continue };
            let count = if prepared.loops.is_in_loop(edge.from) { 2 } else { own.min(2) };
            *runs.entry(callee).or_default() += count;
            if matches!(edge.action, Action::Thread(_)) {
                *threads.entry(callee).or_default() += count;
            }
        }
    }
    threads
}
