//! Which globals are inputs and outputs of an entry.
//!
//! A process starts `main` once, and only its status and what it tells the world are left of it.
//! Any other entry may be called again and again, so the variables that outlive a call are both
//! inputs and outputs. The partial question starts from the initial state, and its outputs are the
//! exported globals.

use heaplight_c::*;

use super::globals::{Global, mentioned, written};
use super::versions::Both;
use crate::Set;
use crate::calls::reachable_edges;

#[derive(Default)]
pub struct Interface {
    /// Those that may hold any value at the call.
    pub inputs: Set<Global>,
    /// Those of them that the entry uses, and that a caller or an earlier call can really change.
    pub settable: Vec<Global>,
    /// Those that a proof must show to be equal afterwards.
    pub outputs: Set<Global>,
    /// Those of them in which a difference is surely one between the programs.
    pub observed: Vec<Global>,
    /// Those that nothing writes after the start.
    pub constants: Set<Global>,
    /// An exported global that the entry uses, and that the other version lacks.
    pub lone_output: Option<Global>,
    /// The objects and functions whose addresses may have got to the caller.
    pub escaped: Set<Global>,
    /// Nothing in memory can be seen afterwards.
    pub is_process: bool,
}

impl Interface {
    pub fn of(
        program: &Program,
        starts: Both<FunctionId>,
        entries: Both<FunctionId>,
        mapped: &Set<Global>,
        guessed: &Set<Global>,
        is_partial: bool,
    ) -> Interface {
        let is_process = !is_partial && &*program[entries.old].name == "main";
        let is_repeated = !is_partial && !is_process;
        let written = written(program, &[starts.old, starts.new]);
        let edges = entries.iter().flat_map(|&entry| reachable_edges(program, entry));
        let used = mentioned(program, edges);
        let mut interface =
            Interface { is_process, escaped: written.escaped.clone(), ..Interface::default() };
        for global in Global::all(program) {
            let (is_exported, is_mapped) = (global.is_exported(program), mapped.contains(&global));
            let may_change = is_exported || written.possibly.contains(&global);
            let may_change = may_change && !global.is_constant(program);
            let is_named = is_mapped && !guessed.contains(&global) && !global.is_library(program);
            let is_open = is_exported || written.surely.contains(&global);
            let is_open = is_open && is_named && !written.by_threads.contains(&global);
            if !may_change {
                interface.constants.insert(global);
            }
            if is_repeated && may_change {
                interface.inputs.insert(global);
                if is_open && used.contains(&global) {
                    interface.settable.push(global);
                }
            }
            if is_mapped && !is_process && (is_exported || is_repeated && may_change) {
                interface.outputs.insert(global);
                if is_named && !written.by_threads.contains(&global) {
                    interface.observed.push(global);
                }
            }
            if is_exported && !is_mapped && !is_process && used.contains(&global) {
                interface.lone_output.get_or_insert(global);
            }
        }
        interface
    }
}
