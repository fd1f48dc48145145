//! Finds the locals whose addresses may be used after their lives have ended. Those are allocated
//! and released like blocks. All others can keep one address for the whole run.
//!
//! The lowering marks each end of a block with an [`Action::Release`] for each of its locals.

use std::collections::{BTreeMap, BTreeSet};

use super::flows::{Flows, Source};
use crate::*;

fn marked(action: &Action) -> Option<Source> {
    let Action::Release { address, storage: Storage::Stack } = action else { return None };
    Source::of(address)
}

/// Gives the objects that must be allocated, and leaves only the marks of what may dangle.
pub fn find_dangling(program: &mut Program, purpose: Purpose) -> BTreeSet<ObjectId> {
    let mut ends: BTreeMap<Source, Vec<LocationId>> = BTreeMap::new();
    // The locals of `main` live until the process ends.
    let ends_process = |function: FunctionId| {
        let is_main = &*program[function].name == "main" && !program[function].is_recursive;
        function == program.start || is_main && purpose == Purpose::Reachability
    };
    let mut ends_with = |source, owner| {
        if !ends_process(owner) {
            ends.entry(source).or_default().push(program[owner].exit);
        }
    };
    for object in program.object_ids() {
        if let ObjectKind::Local(owner) = program[object].kind {
            ends_with(Source::Object(object), owner);
        }
    }
    for edge in &program.edges {
        if let Action::Allocate { target, storage: Storage::Stack, .. } = edge.action {
            ends_with(Source::Variable(target), program[edge.from].function);
        }
    }
    for edge in &program.edges {
        if let Some(source) = marked(&edge.action) {
            ends.entry(source).or_default().push(edge.to);
        }
    }
    let flows = Flows::of(program);
    let liveness = Liveness::of(program);
    ends.retain(|&source, ends| {
        let Some(holders) = flows.holders(source) else { return true };
        ends.iter().flat_map(|&at| liveness.at(at)).any(|live| holders.contains(live))
    });
    for edge in &mut program.edges {
        if marked(&edge.action).is_some_and(|source| !ends.contains_key(&source)) {
            edge.action = Action::Skip;
        }
    }
    let mut objects = BTreeSet::new();
    for source in ends.into_keys() {
        match source {
            Source::Object(object) => _ = objects.insert(object),
            Source::Variable(pointer) => release_allocation(program, pointer),
        }
    }
    objects
}

/// A copy of the pointer is null whenever there is nothing to release.
fn release_allocation(program: &mut Program, pointer: VariableId) {
    let Variable { owner: Some(owner), span, .. } = program[pointer] else { return };
    let copy = Variable { is_temporary: true, ..program[pointer].clone() };
    let copy = program.add_variable(copy);
    let clear = Action::Assign { target: copy, value: Expression::constant(0, program.pointer) };
    let release = Action::Release { address: program.read(copy), storage: Storage::Stack };
    for edge in program.edge_ids() {
        let Edge { from, ref action, span, .. } = program[edge];
        if marked(action) == Some(Source::Variable(pointer)) {
            program[edge].action = release.clone();
            program.insert_after(edge, clear.clone());
        } else if matches!(action, Action::Allocate { target, .. } if *target == pointer) {
            program
                .insert_after(edge, Action::Assign { target: copy, value: program.read(pointer) });
            let is_first = program.read(copy).is_nonzero().unary(UnaryOperator::Not);
            let reason = "Repeated allocation on the stack is not supported.".into();
            program.insert_check(from, is_first, Action::Unsupported { reason }, span);
        }
    }
    program.prepend(owner, [clear].into_iter(), span);
    program.append(owner, release);
}
