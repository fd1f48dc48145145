//! The model as the rules need it, with what they must know about each function and variable.

mod footprints;
mod halts;
mod locks;
mod loops;
mod reads;
mod references;
mod sharing;

use heaplight_c::*;
use heaplight_source::Span;

use crate::model::{Both, Model, reachable, same_prototype, split_accesses};
pub use footprints::Footprint;
pub use locks::address_of;
pub use loops::Loops;

pub struct Prepared {
    pub program: Program,
    pub starts: Both<FunctionId>,
    pub roots: Both<FunctionId>,
    pub has_threads: bool,
    pub hidden: Hidden,
    /// The functions that each version can reach.
    pub functions: Both<Vec<FunctionId>>,
    /// The other version's function of the same name and prototype.
    pub twins: Vec<Option<FunctionId>>,
    pub footprints: Vec<Footprint>,
    pub liveness: Liveness,
    pub loops: Loops,
    /// For a mutex's address, the shared variables that only its holder touches.
    pub guarded: crate::Map<u64, Vec<VariableId>>,
    /// Some run may end early, by `exit` or an error.
    pub may_halt: bool,
    is_mapped: Vec<bool>,
    is_shared: Vec<bool>,
    registers: crate::Set<VariableId>,
}

/// Globals that stand for the rest of the machine's state.
#[derive(Clone, Copy)]
pub struct Hidden {
    /// An array of bytes, whatever its declared type says.
    pub memory: VariableId,
    /// All that undefined functions have been told so far.
    pub world: VariableId,
    pub heap_top: VariableId,
    /// Zero, until the run halts.
    pub status: VariableId,
}

impl Prepared {
    pub fn new(model: &Model) -> Prepared {
        let (mut program, mut is_mapped) = (model.program.clone(), model.is_mapped.clone());
        let (pointer, wide) = (program.pointer, Scalar::unsigned(64));
        let [memory, world, heap_top, status] =
            [("memory", wide), ("effects", wide), ("heap", pointer), ("exit", wide)].map(
                |(name, scalar)| {
                    program.add_variable(Variable::new(
                        &format!("‹{name}›"),
                        scalar,
                        None,
                        Span::default(),
                    ))
                },
            );
        let hidden = Hidden { memory, world, heap_top, status };
        for result in model.program.functions.iter().filter_map(|function| function.result) {
            program[result].name = "result".into();
        }
        let functions = model.roots.map(|root| reachable(&program, root));
        let may_halt = functions
            .iter()
            .flatten()
            .flat_map(|&function| program.edges_of(function))
            .any(|edge| halts::halts(&edge.action));
        if !model.has_threads {
            halts::turn_into_returns(&mut program, status);
        }
        let (mut registers, replaced) = references::pass_by_value(&mut program, model.entries);
        registers.insert(status);
        program.allocate_locals(&|object, owner| {
            !replaced.contains(&object) && (model.has_threads || owner.is_recursive)
        });
        if model.has_threads {
            split_accesses(&mut program, model.starts);
        }
        program = program.normalized();
        is_mapped.resize(program.variables.len(), false);
        registers
            .iter()
            .chain(&[memory, world, heap_top])
            .for_each(|variable| is_mapped[variable.index()] = true);
        let mut prepared = Prepared {
            starts: model.starts,
            roots: model.roots,
            has_threads: model.has_threads,
            hidden,
            twins: twins(&program, &functions),
            functions,
            footprints: footprints::footprints(&program, hidden, &registers),
            liveness: Liveness::of(&program),
            loops: Loops::of(&program),
            guarded: crate::Map::default(),
            may_halt,
            is_shared: vec![false; program.variables.len()],
            is_mapped,
            registers,
            program,
        };
        if model.has_threads {
            prepared.add_threads(model.entries);
        }
        prepared
    }

    fn add_threads(&mut self, entries: Both<FunctionId>) {
        self.is_shared = sharing::shared_variables(self, entries);
        if !self.may_halt {
            self.guarded = locks::guarded_variables(self, entries);
        }
        reads::drop_dead_reads(&mut self.program, &self.liveness, &self.is_shared);
        self.program = self.program.clone().normalized();
        (self.liveness, self.loops) = (Liveness::of(&self.program), Loops::of(&self.program));
    }

    /// More than one thread may touch it.
    pub fn is_shared(&self, variable: VariableId) -> bool {
        self.is_shared[variable.index()]
    }

    pub fn is_mapped(&self, variable: VariableId) -> bool {
        self.is_mapped[variable.index()]
    }

    /// It carries a value out of a call, and nothing into one.
    pub fn is_register(&self, variable: VariableId) -> bool {
        self.registers.contains(&variable)
    }

    pub fn side_of(&self, function: FunctionId) -> usize {
        usize::from(function >= self.starts[1] && function != self.roots[0])
    }

    /// What any of the functions may touch.
    pub fn footprint(&self, functions: &[FunctionId]) -> Footprint {
        let mut all = Footprint::default();
        functions.iter().for_each(|function| all.include(&self.footprints[function.index()]));
        all
    }
}

fn twins(program: &Program, functions: &Both<Vec<FunctionId>>) -> Vec<Option<FunctionId>> {
    let by_name: crate::Map<_, _> =
        functions[1].iter().map(|&function| (&program[function].name, function)).collect();
    let mut twins = vec![None; program.functions.len()];
    for &old in functions[0].iter().filter(|&&old| old != program.start) {
        let names = |function: FunctionId| {
            program[function]
                .parameters
                .iter()
                .map(|&parameter| program[parameter].name.starts_with('*'))
        };
        if let Some(&new) = by_name
            .get(&program[old].name)
            .filter(|&&new| same_prototype(program, [old, new]) && names(old).eq(names(new)))
        {
            (twins[old.index()], twins[new.index()]) = (Some(new), Some(old));
        }
    }
    twins
}
