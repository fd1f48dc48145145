//! Which globals more than one thread may touch.

use heaplight_c::*;
use heaplight_c_semantics::Loops;

use super::footprints::Footprint;
use crate::calls::{callees_first, is_spawn};
use crate::model::{Both, Global, Version, written};
use crate::{Map, Set};

/// What the analyses of threads look at.
pub struct Threads<'a> {
    pub program: &'a Program,
    pub loops: &'a Loops,
    pub functions: &'a Both<Vec<FunctionId>>,
    pub starts: Both<FunctionId>,
    pub roots: Both<FunctionId>,
    pub entries: Both<FunctionId>,
}

/// A global is private if it never changes, or if in both versions the same single thread touches
/// it. If the outputs can be seen early, while their threads are under way, they are shared too.
pub fn shared_variables(
    threads: &Threads,
    footprints: &[Footprint],
    is_seen_early: bool,
) -> Set<VariableId> {
    let program = threads.program;
    let mut shared = Set::default();
    let mut users: Map<VariableId, &str> = Map::default();
    for version in Version::BOTH {
        let mut counts = threads.counts(version);
        *counts.entry(threads.entries[version]).or_default() += 1;
        for (thread, count) in counts {
            let name = &*program[thread].name;
            for &variable in &footprints[thread.index()].touched {
                let has_other_user = *users.entry(variable).or_insert(name) != name;
                if count > 1 || has_other_user || is_seen_early && program[variable].is_exported {
                    shared.insert(variable);
                }
            }
        }
    }
    let changing = written(program, &[threads.starts.old, threads.starts.new]).surely;
    shared.retain(|&variable| changing.contains(&Global::Variable(variable)));
    shared
}

impl Threads<'_> {
    pub fn is_in_loop(&self, at: LocationId) -> bool {
        !self.loops.around(at).is_empty()
    }

    /// For each function that threads start in, how many may: 1, or more.
    fn counts(&self, version: Version) -> Map<FunctionId, u32> {
        let program = self.program;
        let mut runs = Map::from_iter([(self.roots[version], 1)]);
        let mut threads = Map::default();
        let functions = self.functions[version].iter().copied();
        for function in
            callees_first(functions, |it| program.callees_of(it)).into_iter().rev().flatten()
        {
            let own = if program[function].is_recursive {
                2
            } else {
                runs.get(&function).copied().unwrap_or(2)
            };
            for edge in program.edges_of(function) {
                let Some(callee) = edge.action.callee() else { continue };
                let count = if self.is_in_loop(edge.from) { 2 } else { own.min(2) };
                *runs.entry(callee).or_default() += count;
                if is_spawn(edge) {
                    *threads.entry(callee).or_default() += count;
                }
            }
        }
        threads
    }
}
