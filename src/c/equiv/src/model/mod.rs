//! The two versions as one program, in which the globals and objects of equal names are one.

mod accesses;
mod layouts;
mod merge;

use heaplight_c::*;
use heaplight_source::{Diagnostic, Refusal, Span};

pub use accesses::{split_accesses, written_globals};

/// Index 0 is the old version, and index 1 the new one.
pub type Both<T> = [T; 2];

pub struct Model {
    pub program: Program,
    /// What sets the globals.
    pub starts: Both<FunctionId>,
    pub entries: Both<FunctionId>,
    /// What calls the start function and then the entry.
    pub roots: Both<FunctionId>,
    /// For each variable, whether it is a global of both versions.
    pub is_mapped: Vec<bool>,
    /// The exported globals of both versions.
    pub output_variables: Vec<VariableId>,
    pub output_objects: Vec<ObjectId>,
    /// An exported global that the other version lacks.
    pub lone_output: Option<(String, Span)>,
    pub has_threads: bool,
}

impl Model {
    pub fn new(versions: Both<Program>, entry: Option<&str>) -> Result<Model, Refusal> {
        let name = match entry {
            Some(name) => name.to_owned(),
            None => guess_entry(&versions)?,
        };
        let find = |version: &Program, label| {
            version.function_named(&name).ok_or_else(|| {
                let message = format!("The {label} version does not define the entry `{name}`.");
                no_entry(version[version.start].span, message)
            })
        };
        let entries = [find(&versions[0], "old")?, find(&versions[1], "new")?];
        layouts::compare(&versions, entries)?;
        let mut model = merge::merge(versions, entries);
        if !model.have_one_prototype(model.entries) {
            let message = format!(
                "The two versions of `{name}` differ in their parameters or result, so they \
                 have no common inputs and outputs."
            );
            let span = model.program[model.entries[1]].span;
            return Err(Refusal::Unsupported(Diagnostic::error("unsupported", span, message)));
        }
        model.roots = [0, 1].map(|side| model.add_root(side));
        model.program = model.program.normalized();
        let reached = model.roots.map(|root| reachable(&model.program, root)).concat();
        let mut edges = reached.iter().flat_map(|&function| model.program.edges_of(function));
        model.has_threads =
            edges.any(|edge| matches!(edge.action, Action::Thread(ThreadAction::Spawn { .. })));
        drop(edges);
        model.end_main_by_exit();
        Ok(model)
    }

    pub fn is_main(&self) -> bool {
        &*self.program[self.entries[0]].name == "main"
    }

    /// Where `exit` is used at all, it takes the place of each `return` from `main`, which means the
    /// same. With threads it does not, as the run then waits for them.
    fn end_main_by_exit(&mut self) {
        let exits = |edge: &Edge| matches!(edge.action, Action::Exit { status: Some(_) });
        let is_recursive = self.entries.iter().any(|&entry| self.program[entry].is_recursive);
        if self.has_threads
            || is_recursive
            || !self.is_main()
            || !self.program.edges.iter().any(exits)
        {
            return;
        }
        for entry in self.entries {
            let Function { exit, result, span, .. } = self.program[entry];
            let status = result.map(|result| self.program.read(result).convert(Scalar::INT));
            let status = status.or(Some(Expression::constant(0, Scalar::INT)));
            self.program.insert_at(exit, Action::Exit { status }, span);
            self.program[entry].exit = self.program.add_location(entry);
        }
        self.program = self.program.clone().normalized();
    }

    pub fn have_one_prototype(&self, pair: Both<FunctionId>) -> bool {
        same_prototype(&self.program, pair)
    }

    fn add_root(&mut self, side: usize) -> FunctionId {
        let (program, callee) = (&mut self.program, self.entries[side]);
        let (root, entry) = (FunctionId(program.functions.len() as u32), program[callee].clone());
        let mut copy = |variable: VariableId| {
            program.add_variable(Variable { owner: Some(root), ..program[variable].clone() })
        };
        let parameters: Vec<_> =
            entry.parameters.iter().map(|&parameter| copy(parameter)).collect();
        let (result, exit) = (entry.result.map(copy), program.add_location(root));
        let arguments = parameters.iter().map(|&parameter| program.read(parameter)).collect();
        let calls = [
            Action::Call { callee: self.starts[side], arguments: Vec::new(), target: None },
            Action::Call { callee, arguments, target: result },
        ];
        let (name, locals) = ("‹program›".into(), Vec::new());
        program.functions.push(Function {
            name,
            entry: exit,
            exit,
            parameters,
            result,
            locals,
            is_recursive: false,
            ..entry
        });
        program.prepend(root, calls.into_iter(), entry.span);
        root
    }
}

pub fn same_prototype(program: &Program, pair: Both<FunctionId>) -> bool {
    let [old, new] = pair.map(|function| {
        let Function { parameters, result, .. } = &program[function];
        let scalars: Vec<_> =
            parameters.iter().map(|&parameter| program[parameter].scalar).collect();
        (scalars, result.map(|result| program[result].scalar))
    });
    old == new
}

/// The functions that a run from `root` may call or start, with the root first.
pub fn reachable(program: &Program, root: FunctionId) -> Vec<FunctionId> {
    let mut found = crate::Set::from_iter([root]);
    let mut next = 0;
    while let Some(&function) = found.get_index(next) {
        found.extend(program.callees_of(function));
        next += 1;
    }
    found.into_iter().collect()
}

/// The one function of both versions that no other calls or starts, or else `main`.
fn guess_entry(versions: &Both<Program>) -> Result<String, Refusal> {
    let [old, new] = versions.each_ref().map(|program| {
        let called = program
            .function_ids()
            .flat_map(|caller| program.callees_of(caller).filter(move |&callee| callee != caller));
        let called: crate::Set<_> = called.chain([program.start]).collect();
        let free = program.function_ids().filter(|function| !called.contains(function));
        free.map(|function| program[function].name.to_string()).collect::<crate::Set<_>>()
    });
    let common: Vec<_> = old.intersection(&new).map(String::as_str).collect();
    let message = match common[..] {
        [only] => return Ok(only.into()),
        _ if common.contains(&"main") => return Ok("main".into()),
        [] => "The two versions have no common function that nothing calls. Name the entry.".into(),
        [first, second, ..] => format!(
            "More than one function could be the entry, such as `{first}` and `{second}`. Name the entry."
        ),
    };
    Err(no_entry(Span::default(), message))
}

fn no_entry(span: Span, message: String) -> Refusal {
    Refusal::Invalid(vec![Diagnostic::error("entry.missing", span, message)])
}
