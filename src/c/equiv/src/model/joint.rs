//! The joint program for one entry.

use std::rc::Rc;

use heaplight_c::*;
use heaplight_source::Span;

use super::globals::{Global, move_to_memory};
use super::initial::InitialValues;
use super::interface::Interface;
use super::layouts;
use super::merge::{Merged, merge};
use super::versions::{Both, Version};
use crate::Set;
use crate::calls::{is_spawn, reachable_edges};
use crate::outside::Outside;
use crate::question::Question;

pub struct Model {
    pub program: Program,
    /// What sets the globals.
    pub starts: Both<FunctionId>,
    pub entries: Both<FunctionId>,
    /// What calls the start function and then the entry.
    pub roots: Both<FunctionId>,
    /// The globals that both versions have.
    pub mapped: Set<Global>,
    pub initial: InitialValues,
    pub interface: Interface,
    pub has_threads: bool,
    pub is_partial: bool,
    /// Undefined functions write nothing.
    pub has_pure_externals: bool,
}

/// Why the versions of an entry have no common inputs and outputs.
#[derive(Clone)]
pub enum Mismatch {
    Prototype(Span),
    /// A member of an input or output lies at another offset.
    Layout {
        name: Rc<str>,
        member: String,
        span: Span,
    },
    /// The objects of both do not fit into one address space.
    TooLarge(Span),
}

impl Model {
    /// Both versions define the entry.
    pub fn new(
        mut versions: Both<Program>,
        entry: &str,
        question: &Question,
    ) -> Result<Model, Mismatch> {
        let is_partial = question.options.partial;
        let find = |program: &Program| program.function_named(entry).expect("it was chosen");
        let has_threads = versions.iter().any(|it| reachable_edges(it, find(it)).any(is_spawn));
        for version in Version::BOTH {
            allocate_locals(&mut versions[version], entry, has_threads);
        }
        let mut entries = versions.each_ref().map(find);
        let mut starts = versions.each_ref().map(|program| program.start);
        if let Some((name, member, span)) = layouts::moved_member(&versions, entries) {
            return Err(Mismatch::Layout { name, member, span });
        }
        let Merged { mut program, shift, mut mapped, guessed } = merge(versions);
        entries.new.0 += shift;
        starts.new.0 += shift;
        if !same_prototype(&program, entries) {
            return Err(Mismatch::Prototype(program[entries.new].span));
        }
        let roots = Both::from_fn(|it| add_root(&mut program, starts[it], entries[it]));
        program = program.normalized();
        if !has_threads {
            end_main_by_exit(&mut program, entries);
        }
        for variable in exposed_variables(&program, entries, question) {
            let object = move_to_memory(&mut program, variable);
            if mapped.swap_remove(&Global::Variable(variable)) {
                mapped.insert(Global::Object(object));
            }
        }
        program = program.normalized();
        program.place_objects().map_err(|largest| Mismatch::TooLarge(program[largest].span))?;
        let initial = InitialValues::after(&program, starts);
        let interface = Interface::of(&program, starts, entries, &mapped, &guessed, is_partial);
        Ok(Model {
            program,
            starts,
            entries,
            roots,
            mapped,
            initial,
            interface,
            has_threads,
            is_partial,
            has_pure_externals: question.options.pure_externals,
        })
    }

    pub fn is_main(&self) -> bool {
        &*self.program[self.entries.old].name == "main"
    }

    pub fn version_of(&self, function: FunctionId) -> Version {
        let is_new = function >= self.starts.new && function != self.roots.old;
        if is_new { Version::New } else { Version::Old }
    }
}

pub fn same_prototype(program: &Program, pair: Both<FunctionId>) -> bool {
    let types = pair.map(|function| {
        let Function { parameters, result, .. } = &program[function];
        let ty = |&variable: &VariableId| (program[variable].scalar, program[variable].is_by_value);
        (parameters.iter().map(ty).collect::<Vec<_>>(), result.as_ref().map(ty))
    });
    types.old == types.new
}

fn add_root(program: &mut Program, start: FunctionId, callee: FunctionId) -> FunctionId {
    let root = FunctionId(program.functions.len() as u32);
    let entry = program[callee].clone();
    let mut copy = |variable: VariableId| {
        program.add_variable(Variable { owner: Some(root), ..program[variable].clone() })
    };
    let parameters: Vec<_> = entry.parameters.iter().map(|&it| copy(it)).collect();
    let result = entry.result.map(copy);
    let exit = program.add_location(root);
    let arguments = parameters.iter().map(|&parameter| program.read(parameter)).collect();
    let calls = [
        Action::Call { callee: start, arguments: Vec::new(), target: None },
        Action::Call { callee, arguments, target: result },
    ];
    program.functions.push(Function {
        name: "‹program›".into(),
        entry: exit,
        exit,
        locals: parameters.iter().copied().chain(result).collect(),
        parameters,
        result,
        is_recursive: false,
        ..entry
    });
    program.prepend(root, calls.into_iter(), entry.span);
    root
}

/// Each activation that may overlap with another needs local objects of its own.
fn allocate_locals(program: &mut Program, entry: &str, has_threads: bool) {
    let known = program.variables.len();
    program.allocate_locals(&|_, owner| owner.is_recursive || has_threads && &*owner.name != entry);
    for pointer in program.variable_ids().skip(known) {
        let owner = program[pointer].owner.expect("it points to a local");
        program[owner].locals.push(pointer);
    }
}

/// Where `exit` is used at all, it takes the place of each `return` from `main`, which means the same.
fn end_main_by_exit(program: &mut Program, entries: Both<FunctionId>) {
    let is_main =
        |&entry: &FunctionId| &*program[entry].name == "main" && !program[entry].is_recursive;
    let is_exit = |edge: &Edge| matches!(edge.action, Action::Exit { status: Some(_) });
    if !entries.iter().all(is_main) || !program.edges.iter().any(is_exit) {
        return;
    }
    for entry in entries {
        let Function { exit, result, span, .. } = program[entry];
        let zero = Expression::constant(0, Scalar::INT);
        let status = result.map_or(zero, |result| program.read(result).convert(Scalar::INT));
        program.insert_at(exit, Action::Exit { status: Some(status) }, span);
        program[entry].exit = program.add_location(entry);
    }
}

/// The exported scalars that an undefined function can reach, or a pointer among the inputs. By C's
/// rules on aliasing, that pointer must be used for characters, or for something of their size.
fn exposed_variables(
    program: &Program,
    entries: Both<FunctionId>,
    question: &Question,
) -> Vec<VariableId> {
    let takes_pointers = !question.options.partial && &*program[entries.old].name != "main";
    let mut sizes = Set::default();
    for edge in entries.iter().flat_map(|&entry| reachable_edges(program, entry)) {
        if Outside::of(&edge.action) == Some(Outside::Undefined) {
            sizes.insert(1);
        }
        let mut note = |address: &Expression, bytes| {
            if takes_pointers && address.base_object().is_none() {
                sizes.insert(bytes);
            }
        };
        match &edge.action {
            Action::Store { address, value } => note(address, value.scalar.bytes()),
            Action::Fill { address, byte: Some(_), .. } => note(address, 1),
            Action::Copy { destination, source, .. } => {
                note(destination, 1);
                note(source, 1);
            }
            _ => {}
        }
        for expression in edge.action.expressions() {
            expression.visit(&mut |part| {
                if let ExpressionKind::Load(address) = &part.kind {
                    note(address, part.scalar.bytes());
                }
            });
        }
    }
    let is_exposed = |&variable: &VariableId| {
        let Variable { is_exported, is_constant, scalar, .. } = program[variable];
        is_exported && !is_constant && (sizes.contains(&1) || sizes.contains(&scalar.bytes()))
    };
    program.variable_ids().filter(is_exposed).collect()
}
