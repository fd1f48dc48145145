//! Which shared variables a mutex protects: every access that may meet another thread holds it.

use std::collections::BTreeSet;

use heaplight_c::*;

use super::sharing::Threads;
use crate::calls::{callees_first, is_spawn};
use crate::model::Version;
use crate::{Map, Set};

/// Addresses of mutexes.
type Held = BTreeSet<u64>;

pub fn address_of(program: &Program, mutex: &Expression) -> Option<u64> {
    let ExpressionKind::Address { object, offset } = mutex.kind else { return None };
    Some(program[object].address.wrapping_add(offset))
}

/// Whether the entry returns only when all its threads have ended.
pub fn joins_all(threads: &Threads, version: Version) -> bool {
    while_alone(threads, version).contains(&threads.program[threads.entries[version]].exit)
}

pub fn guarded_variables(threads: &Threads, shared: &Set<VariableId>) -> Map<u64, Vec<VariableId>> {
    let program = threads.program;
    let alone: Set<_> =
        Version::BOTH.into_iter().flat_map(|version| while_alone(threads, version)).collect();
    let (mut guards, mut misused) = (Map::<VariableId, Held>::default(), Set::default());
    for (at, held) in held_mutexes(threads) {
        let is_concurrent = !alone.contains(&at) && !threads.starts.contains(&program[at].function);
        let Some(action) = program[at].outgoing.first().map(|&edge| &program[edge].action) else {
            continue;
        };
        match action {
            Action::Thread(ThreadAction::Lock(_)) => continue,
            // A thread that unlocks what it may not hold lets a second one in.
            Action::Thread(ThreadAction::Unlock(mutex)) => match address_of(program, mutex) {
                Some(address) => misused.extend((!held.contains(&address)).then_some(address)),
                None => return Map::default(),
            },
            Action::Store { address, .. } | Action::Fill { address, .. }
                if !is_concurrent && address_of(program, address).is_some() => {}
            _ => {
                for expression in action.expressions() {
                    expression.visit(&mut |part| misused.extend(address_of(program, part)));
                }
            }
        }
        let mut accessed = Vec::from_iter(action.target());
        for expression in action.expressions() {
            expression.for_each_variable(&mut |variable| accessed.push(variable));
        }
        for variable in
            accessed.into_iter().filter(|&variable| is_concurrent && shared.contains(&variable))
        {
            guards
                .entry(variable)
                .or_insert_with(|| held.clone())
                .retain(|mutex| held.contains(mutex));
        }
    }
    let misused: Set<_> = misused.into_iter().map(|address| program.object_at(address)).collect();
    let is_sound = |mutex: &u64| !misused.contains(&program.object_at(*mutex));
    let mut guarded: Map<u64, Vec<VariableId>> = Map::default();
    for (variable, mutexes) in guards {
        for mutex in mutexes.into_iter().filter(is_sound) {
            guarded.entry(mutex).or_default().push(variable);
        }
    }
    guarded
}

/// For each reachable location, the mutexes that are held whenever a thread gets there.
fn held_mutexes(threads: &Threads) -> Map<LocationId, Held> {
    let program = threads.program;
    let (mut callers, mut locking) =
        (Map::<FunctionId, Vec<LocationId>>::default(), Set::default());
    for group in callees_first(program.function_ids(), |function| program.callees_of(function)) {
        let mut locks = false;
        for edge in group.iter().flat_map(|&function| program.edges_of(function)) {
            locks |= matches!(
                edge.action,
                Action::Thread(ThreadAction::Lock(_) | ThreadAction::Unlock(_))
            );
            if let Some(callee) = edge.action.callee() {
                locks |= locking.contains(&callee);
                callers.entry(callee).or_default().push(edge.from);
            }
        }
        if locks {
            locking.extend(group);
        }
    }
    let mut known: Map<LocationId, Held> = Map::default();
    let mut pending: Vec<_> =
        threads.roots.iter().map(|&root| (program[root].entry, Held::new(), false)).collect();
    while let Some((at, arriving, is_forced)) = pending.pop() {
        let held = known.get(&at).map_or(arriving.clone(), |before| before & &arriving);
        if known.insert(at, held.clone()).as_ref() == Some(&held) && !is_forced {
            continue;
        }
        if at == program[program[at].function].exit {
            let sites = callers.get(&program[at].function).into_iter().flatten();
            pending.extend(sites.filter_map(|site| Some((*site, known.get(site)?.clone(), true))));
        }
        for edge in program[at].outgoing.iter().map(|&edge| &program[edge]) {
            let mut after = Some(held.clone());
            match (&edge.action, &mut after) {
                (Action::Thread(ThreadAction::Lock(mutex)), Some(after)) => {
                    after.extend(address_of(program, mutex))
                }
                (Action::Thread(ThreadAction::Unlock(mutex)), Some(after)) => {
                    after.retain(|&own| Some(own) != address_of(program, mutex))
                }
                (Action::Thread(ThreadAction::Spawn { function, .. }), _) => {
                    pending.push((program[*function].entry, Held::new(), false))
                }
                (Action::Call { callee, .. }, _) => {
                    pending.push((program[*callee].entry, held.clone(), false));
                    if locking.contains(callee) {
                        after = known.get(&program[*callee].exit).cloned();
                    }
                }
                _ => {}
            }
            pending.extend(after.map(|after| (edge.to, after, false)));
        }
    }
    known
}

/// The locations of the entry where no other thread runs: before any starts, or after all are joined.
fn while_alone(threads: &Threads, version: Version) -> Vec<LocationId> {
    let program = threads.program;
    let entry = threads.entries[version];
    let mut others = threads.functions[version].iter().filter(|&&function| function != entry);
    if program[entry].is_recursive
        || others.any(|&function| program.edges_of(function).any(is_spawn))
    {
        return Vec::new();
    }
    let mut running: Map<LocationId, BTreeSet<LocationId>> = Map::default();
    let mut pending = vec![(program[entry].entry, BTreeSet::new())];
    while let Some((at, mut spawns)) = pending.pop() {
        spawns.extend(running.get(&at).into_iter().flatten());
        if running.insert(at, spawns.clone()).as_ref() == Some(&spawns) {
            continue;
        }
        for edge in program[at].outgoing.iter().map(|&edge| &program[edge]) {
            let mut after = spawns.clone();
            after.extend(is_spawn(edge).then_some(at));
            if let Action::Thread(ThreadAction::Join { handle, .. }) = &edge.action {
                after.retain(|&spawn| Some(spawn) != origin(threads, entry, handle, 2));
            }
            pending.push((edge.to, after));
        }
    }
    running.into_iter().filter_map(|(at, spawns)| spawns.is_empty().then_some(at)).collect()
}

/// The one start of a thread, outside loops, whose handle an expression must be.
fn origin(
    threads: &Threads,
    function: FunctionId,
    handle: &Expression,
    copies: u32,
) -> Option<LocationId> {
    let ExpressionKind::Variable(variable) = handle.kind else { return None };
    let mut writes =
        threads.program.edges_of(function).filter(|edge| edge.action.target() == Some(variable));
    let only =
        writes.next().filter(|edge| writes.next().is_none() && !threads.is_in_loop(edge.from))?;
    match &only.action {
        _ if threads.program[variable].owner.is_none() => None,
        Action::Assign { value, .. } => origin(threads, function, value, copies.checked_sub(1)?),
        _ => Some(only.from),
    }
}
