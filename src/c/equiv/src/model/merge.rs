//! Appends the new version to the old one. Globals and objects that belong together become one.

use std::hash::Hash;
use std::rc::Rc;

use heaplight_c::*;
use heaplight_source::Span;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::globals::Global;
use super::versions::Both;
use crate::Set;

pub struct Merged {
    pub program: Program,
    /// What to add to the id of a function of the new version.
    pub shift: u32,
    /// The globals that both versions have.
    pub mapped: Set<Global>,
    /// Those of them that only their type and place pair, since they were renamed or moved.
    pub guessed: Set<Global>,
}

pub fn merge(versions: Both<Program>) -> Merged {
    let variable_twins = Twins::of(versions.each_ref().map(variable_keys));
    let unsteady = unsteady_functions(&versions);
    let object_twins = Twins::of(versions.each_ref().map(|it| object_keys(it, &unsteady)));
    let Both { old: mut program, mut new } = versions;
    let shift = program.functions.len() as u32;
    let moved = |function: FunctionId| FunctionId(function.0 + shift);
    program.records.extend(std::mem::take(&mut new.records));
    let mut variables = Vec::new();
    for (variable, twin) in new.variables.iter().zip(&variable_twins.old_of_new) {
        if let Some(twin) = twin {
            program[VariableId(*twin)].is_constant &= variable.is_constant;
        }
        let copy = Variable { owner: variable.owner.map(moved), ..variable.clone() };
        variables.push(twin.map_or_else(|| program.add_variable(copy), VariableId));
    }
    let mut objects = Vec::new();
    for (object, twin) in new.objects.iter().zip(&object_twins.old_of_new) {
        objects.push(ObjectId(twin.unwrap_or(program.objects.len() as u32)));
        match (twin, object.kind) {
            (Some(twin), _) => program[ObjectId(*twin)].is_constant &= object.is_constant,
            (None, ObjectKind::Local(owner)) => {
                let kind = ObjectKind::Local(moved(owner));
                program.objects.push(Object { kind, ..object.clone() });
            }
            (None, _) => program.objects.push(object.clone()),
        }
    }
    append_code(&mut program, new, &variables, &objects);
    let globals = |variables: &[u32], objects: &[u32]| {
        let variables = variables.iter().map(|&index| Global::Variable(VariableId(index)));
        variables.chain(objects.iter().map(|&index| Global::Object(ObjectId(index)))).collect()
    };
    let mapped = globals(&variable_twins.paired(), &object_twins.paired());
    let guessed = globals(&variable_twins.guessed, &object_twins.guessed);
    Merged { program, shift, mapped, guessed }
}

fn append_code(
    program: &mut Program,
    mut new: Program,
    variables: &[VariableId],
    objects: &[ObjectId],
) {
    let (functions, locations) = (program.functions.len() as u32, program.locations.len() as u32);
    let moved = |function: FunctionId| FunctionId(function.0 + functions);
    let placed = |location: LocationId| LocationId(location.0 + locations);
    let rename = |variable: &mut VariableId| *variable = variables[variable.index()];
    new.rewrite(&mut |mut part| {
        match &mut part.kind {
            ExpressionKind::Variable(variable) => rename(variable),
            ExpressionKind::Address { object, .. } => *object = objects[object.index()],
            _ => {}
        }
        part
    });
    for location in &new.locations {
        let copy = program.add_location(moved(location.function));
        program[copy].span = location.span;
        program[copy].is_loop_head = location.is_loop_head;
    }
    for Edge { from, to, mut action, span } in new.edges {
        if let Some(target) = action.target_mut() {
            rename(target);
        }
        if let Action::Call { callee, .. }
        | Action::Thread(ThreadAction::Spawn { function: callee, .. }) = &mut action
        {
            *callee = moved(*callee);
        }
        program.add_edge(Edge { from: placed(from), to: placed(to), action, span });
    }
    for mut function in new.functions {
        let Function { parameters, result, locals, .. } = &mut function;
        for variable in parameters.iter_mut().chain(result).chain(locals) {
            rename(variable);
        }
        let (entry, exit) = (placed(function.entry), placed(function.exit));
        program.functions.push(Function { entry, exit, ..function });
    }
}

/// Two items belong together if their keys are equal. Those that are left over are paired in order
/// by their types, if they may be guessed.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key<Type> {
    name: Rc<str>,
    /// The function that declares it.
    scope: Option<Rc<str>>,
    ty: Type,
    may_be_guessed: bool,
}

struct Twins {
    old_of_new: Vec<Option<u32>>,
    guessed: Vec<u32>,
}

impl Twins {
    fn of<Type: Clone + Hash + Eq>(keys: Both<Vec<Option<Key<Type>>>>) -> Twins {
        let mut old_of_new = pair_in_order(&keys.old, &keys.new);
        let mut left = keys.map(|keys| {
            let types = keys.into_iter().map(|key| key.filter(|it| it.may_be_guessed));
            types.map(|key| Some(key?.ty)).collect::<Vec<_>>()
        });
        for (new, old) in old_of_new.iter().enumerate() {
            if let Some(old) = old {
                left.old[*old as usize] = None;
                left.new[new] = None;
            }
        }
        let mut guessed = Vec::new();
        for (known, guess) in old_of_new.iter_mut().zip(pair_in_order(&left.old, &left.new)) {
            *known = known.or(guess);
            guessed.extend(guess);
        }
        Twins { old_of_new, guessed }
    }

    fn paired(&self) -> Vec<u32> {
        self.old_of_new.iter().flatten().copied().collect()
    }
}

/// For each new item, the old one with its key. Items with equal keys are paired in order.
fn pair_in_order<Key: Hash + Eq>(old: &[Option<Key>], new: &[Option<Key>]) -> Vec<Option<u32>> {
    let mut waiting: FxHashMap<&Key, Vec<u32>> = FxHashMap::default();
    for (index, key) in old.iter().enumerate().rev() {
        if let Some(key) = key {
            waiting.entry(key).or_default().push(index as u32);
        }
    }
    new.iter().map(|key| waiting.get_mut(key.as_ref()?)?.pop()).collect()
}

fn scope_of(program: &Program, declaration: Span) -> Option<Rc<str>> {
    let mut own = program.functions.iter().filter(|function| !function.is_library);
    own.find(|function| function.span.contains(declaration)).map(|it| it.name.clone())
}

fn variable_keys(program: &Program) -> Vec<Option<Key<(Scalar, bool)>>> {
    let written = super::globals::written(program, &[program.start]).surely;
    let key = |id: VariableId| {
        let Variable { name, scalar, owner, is_exported, is_library, span, .. } = &program[id];
        owner.is_none().then(|| Key {
            name: name.clone(),
            scope: if *is_library { None } else { scope_of(program, *span) },
            ty: (*scalar, *is_exported),
            may_be_guessed: !is_exported && !is_library && written.contains(&Global::Variable(id)),
        })
    };
    program.variable_ids().map(key).collect()
}

/// What an object must share with its twin, beside its size.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Class {
    Exported,
    Static,
    LocalOf(Rc<str>),
    Text,
    Code,
}

fn object_keys(program: &Program, unsteady: &Set<Rc<str>>) -> Vec<Option<Key<(Class, u64)>>> {
    let key = |object: &Object| {
        let class = match object.kind {
            ObjectKind::Global { is_exported: true } => Class::Exported,
            ObjectKind::Global { is_exported: false } => Class::Static,
            ObjectKind::Local(owner) if unsteady.contains(&program[owner].name) => return None,
            ObjectKind::Local(owner) => Class::LocalOf(program[owner].name.clone()),
            ObjectKind::Text => Class::Text,
            ObjectKind::Code => Class::Code,
        };
        Some(Key {
            name: object.name.clone(),
            scope: if class == Class::Static { scope_of(program, object.span) } else { None },
            may_be_guessed: match class {
                Class::Static => !object.is_constant,
                _ => matches!(class, Class::LocalOf(_)),
            },
            ty: (class, object.size),
        })
    };
    program.objects.iter().map(key).collect()
}

/// If the versions disagree on who calls whom, a function may run below its own twin, so the two
/// cannot share their local objects.
fn unsteady_functions(versions: &Both<Program>) -> Set<Rc<str>> {
    let mut calls = DiGraphMap::<&str, (), FxBuildHasher>::default();
    for program in versions.iter() {
        for caller in program.function_ids() {
            for callee in program.callees_of(caller) {
                calls.add_edge(&program[caller].name, &program[callee].name, ());
            }
        }
    }
    let cycles = petgraph::algo::kosaraju_scc(&calls).into_iter().filter(|it| it.len() > 1);
    cycles.flatten().map(Rc::from).collect()
}
