//! Appends the new version to the old one.

use std::hash::Hash;

use heaplight_c::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Both, Model};

pub fn merge([mut program, mut new]: Both<Program>, entries: Both<FunctionId>) -> Model {
    let shift = program.functions.len() as u32;
    program.records.extend(std::mem::take(&mut new.records));
    let moved = |function: FunctionId| FunctionId(function.0 + shift);
    let (old_variables, old_objects) = (program.variables.len(), program.objects.len());
    let twins = pair_up([&program, &new].map(variable_keys));
    let variables: Vec<_> = std::iter::zip(&new.variables, &twins)
        .map(|(variable, twin)| match twin {
            Some(index) => VariableId(*index),
            None => program
                .add_variable(Variable { owner: variable.owner.map(moved), ..variable.clone() }),
        })
        .collect();
    let objects = merge_objects(&mut program, &new, shift);
    let rename = |variable: &mut VariableId| *variable = variables[variable.index()];
    new.rewrite(&mut |mut part| {
        match &mut part.kind {
            ExpressionKind::Variable(variable) => rename(variable),
            ExpressionKind::Address { object, .. } => *object = objects[object.index()],
            _ => {}
        }
        part
    });
    let first_location = program.locations.len() as u32;
    let placed = |location: LocationId| LocationId(location.0 + first_location);
    for location in &new.locations {
        let copy = program.add_location(moved(location.function));
        (program[copy].span, program[copy].is_loop_head) = (location.span, location.is_loop_head);
    }
    for Edge { from, to, mut action, span } in new.edges {
        action.target_mut().into_iter().for_each(rename);
        if let Action::Call { callee, .. }
        | Action::Thread(ThreadAction::Spawn { function: callee, .. }) = &mut action
        {
            *callee = moved(*callee);
        }
        program.add_edge(Edge { from: placed(from), to: placed(to), action, span });
    }
    for mut function in new.functions {
        function
            .parameters
            .iter_mut()
            .chain(&mut function.result)
            .chain(&mut function.locals)
            .for_each(rename);
        program.functions.push(Function {
            entry: placed(function.entry),
            exit: placed(function.exit),
            ..function
        });
    }
    let mut is_mapped = vec![false; program.variables.len()];
    twins.into_iter().flatten().for_each(|index| is_mapped[index as usize] = true);
    let is_exported =
        |object: &ObjectId| program[*object].kind == ObjectKind::Global { is_exported: true };
    let (output_objects, lone_objects): (Vec<_>, Vec<_>) = program
        .object_ids()
        .filter(is_exported)
        .partition(|object| object.index() < old_objects && objects.contains(object));
    let (output_variables, lone_variables): (Vec<_>, Vec<_>) = program
        .variable_ids()
        .filter(|&variable| program[variable].is_exported)
        .partition(|variable| variable.index() < old_variables && is_mapped[variable.index()]);
    let lone_variables = lone_variables
        .iter()
        .map(|&variable| (program[variable].name.to_string(), program[variable].span));
    let lone_output = lone_variables
        .chain(
            lone_objects
                .iter()
                .map(|&object| (program[object].name.to_string(), program[object].span)),
        )
        .next();
    let (starts, entries) = ([program.start, moved(new.start)], [entries[0], moved(entries[1])]);
    Model {
        program,
        starts,
        entries,
        roots: entries,
        is_mapped,
        output_variables,
        output_objects,
        lone_output,
        has_threads: false,
    }
}

fn variable_keys(program: &Program) -> Vec<Option<(&str, Scalar, bool)>> {
    let variables = program.variables.iter();
    variables
        .map(|variable| {
            variable.owner.is_none().then_some((
                &*variable.name,
                variable.scalar,
                variable.is_exported,
            ))
        })
        .collect()
}

/// Twins among the local objects stay two objects, but share an address.
fn merge_objects(program: &mut Program, new: &Program, shift: u32) -> Vec<ObjectId> {
    let calls = calls_by_name([&*program, new]);
    let keys = [&*program, new].map(|version| {
        let key = |object: &Object| match object.kind {
            // If the versions disagree on who calls whom, a function may run below its own twin.
            ObjectKind::Local(owner)
                if !version[owner].is_recursive && is_on_cycle(&calls, &version[owner].name) =>
            {
                None
            }
            ObjectKind::Local(owner) => {
                Some((object.name.clone(), object.size, version[owner].name.to_string()))
            }
            kind => Some((object.name.clone(), object.size, format!("{kind:?}"))),
        };
        version.objects.iter().map(key).collect()
    });
    let mut twins = Vec::new();
    let merged = std::iter::zip(&new.objects, pair_up(keys)).map(|(object, twin)| {
        let kind = match (object.kind, twin) {
            (ObjectKind::Local(owner), _) => ObjectKind::Local(FunctionId(owner.0 + shift)),
            (_, Some(index)) => return ObjectId(index),
            (kind, None) => kind,
        };
        twins.extend(twin.map(|index| (program.objects.len(), ObjectId(index))));
        program.objects.push(Object { kind, ..object.clone() });
        ObjectId(program.objects.len() as u32 - 1)
    });
    let merged = merged.collect();
    program.place_objects().expect("the objects of two versions fit");
    for (copy, twin) in twins {
        program.objects[copy].address = program[twin].address;
    }
    merged
}

/// What each function calls in either version.
fn calls_by_name(versions: Both<&Program>) -> FxHashMap<String, Vec<String>> {
    let mut calls = FxHashMap::<String, Vec<String>>::default();
    for version in versions {
        for edge in &version.edges {
            if let Action::Call { callee, .. } = edge.action {
                let caller = version[version[edge.from].function].name.to_string();
                calls.entry(caller).or_default().push(version[callee].name.to_string());
            }
        }
    }
    calls
}

fn is_on_cycle(calls: &FxHashMap<String, Vec<String>>, name: &str) -> bool {
    let (mut reached, mut unvisited) = (FxHashSet::default(), vec![name]);
    while let Some(caller) = unvisited.pop() {
        let callees = calls.get(caller).into_iter().flatten().map(String::as_str);
        unvisited.extend(callees.filter(|&callee| reached.insert(callee)));
    }
    reached.contains(name)
}

/// For each new item, the old one with its key. Items with equal keys are paired in order.
fn pair_up<Key: Hash + Eq>([old, new]: Both<Vec<Option<Key>>>) -> Vec<Option<u32>> {
    let mut waiting: FxHashMap<Key, Vec<u32>> = FxHashMap::default();
    for (index, key) in old.into_iter().enumerate().rev() {
        if let Some(key) = key {
            waiting.entry(key).or_default().push(index as u32);
        }
    }
    new.into_iter().map(|key| waiting.get_mut(&key?)?.pop()).collect()
}
