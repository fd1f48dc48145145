//! Which functions are compared.

use std::rc::Rc;

use heaplight_c::{FunctionId, Program};

use super::versions::{Both, Version};
use crate::Set;

pub struct Entries {
    /// The main one first.
    pub names: Vec<Rc<str>>,
    /// Exported functions of the old version that the new one does not define.
    pub removed: Vec<FunctionId>,
}

pub enum EntryError {
    /// The version does not define the function that the user named.
    Missing(Version, String),
    NoneInCommon,
    /// Two of the functions that could be the one entry of the partial question.
    Ambiguous(Rc<str>, Rc<str>),
}

/// A named entry stands alone. The partial question has one entry too: `main`, or else the function
/// that nothing calls. Otherwise every function that both versions export is an entry.
pub fn choose_entries(
    versions: &Both<Program>,
    named: Option<&str>,
    is_partial: bool,
) -> Result<Entries, EntryError> {
    let alone = |name: Rc<str>| Ok(Entries { names: vec![name], removed: Vec::new() });
    if let Some(name) = named {
        let lacks = |version: &Version| versions[*version].function_named(name).is_none();
        return match Version::BOTH.into_iter().find(lacks) {
            Some(version) => Err(EntryError::Missing(version, name.into())),
            None => alone(name.into()),
        };
    }
    let uncalled = versions.each_ref().map(uncalled_functions);
    let mut names: Set<_> = uncalled.old.intersection(&uncalled.new).cloned().collect();
    if let Some(main) = names.get_index_of("main") {
        names.move_index(main, 0);
    }
    let exported = versions.each_ref().map(exported_functions);
    let common: Set<_> = exported.old.intersection(&exported.new).cloned().collect();
    if is_partial || common.is_empty() {
        return match (names.first(), names.get_index(1)) {
            (None, _) => Err(EntryError::NoneInCommon),
            (Some(first), Some(second)) if &**first != "main" => {
                Err(EntryError::Ambiguous(first.clone(), second.clone()))
            }
            (Some(first), _) => alone(first.clone()),
        };
    }
    names.retain(|name| common.contains(name));
    names.extend(common);
    let removed = exported.old.difference(&exported.new);
    let removed = removed.filter_map(|name| versions.old.function_named(name)).collect();
    Ok(Entries { names: names.into_iter().collect(), removed })
}

fn own_functions(program: &Program) -> impl Iterator<Item = FunctionId> {
    program.function_ids().filter(|&it| it != program.start && !program[it].is_library)
}

fn exported_functions(program: &Program) -> Set<Rc<str>> {
    let exported = own_functions(program).filter(|&function| program[function].is_exported);
    exported.map(|function| program[function].name.clone()).collect()
}

/// Those that no other function calls or starts.
fn uncalled_functions(program: &Program) -> Set<Rc<str>> {
    let mut called = Set::default();
    for caller in program.function_ids() {
        called.extend(program.callees_of(caller).filter(|&callee| callee != caller));
    }
    let uncalled = own_functions(program).filter(|function| !called.contains(function));
    uncalled.map(|function| program[function].name.clone()).collect()
}
