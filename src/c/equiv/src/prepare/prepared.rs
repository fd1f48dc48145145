use heaplight_c::*;
use heaplight_c_semantics::Loops;

use super::constants::{Constants, fold_branches, forget_initial_values};
use super::footprints::{Footprint, Hidden, footprints};
use super::sharing::Threads;
use super::{halts, locks, reads, references, sharing, tail_calls};
use crate::calls::{reachable, reachable_edges};
use crate::model::{Both, Global, Model, Version, mentioned, same_prototype};
use crate::outside::Outside;
use crate::{Map, Set};

pub struct Prepared {
    pub program: Program,
    pub starts: Both<FunctionId>,
    pub roots: Both<FunctionId>,
    pub has_threads: bool,
    pub is_partial: bool,
    pub has_pure_externals: bool,
    /// The entry is `main`, of which only the status and the output are left.
    pub is_process: bool,
    /// The globals that may hold anything when the entry is called, and those that are its outputs.
    pub inputs: Set<Global>,
    pub outputs: Set<Global>,
    pub escaped: Set<Global>,
    /// The functions that the caller may get a pointer to, and so may call itself.
    pub handed_out: Vec<FunctionId>,
    pub hidden: Hidden,
    pub constants: Constants,
    /// The functions that each version can reach.
    pub functions: Both<Vec<FunctionId>>,
    pub footprints: Vec<Footprint>,
    pub liveness: Liveness,
    pub loops: Loops,
    /// For a mutex's address, the shared variables that only its holder touches.
    pub guarded: Map<u64, Vec<VariableId>>,
    /// A run may end early, and show its outputs while threads are under way.
    pub is_seen_early: bool,
    /// Output that is not flushed may be lost, or be overtaken by that of an undefined function.
    pub minds_flushing: bool,
    /// Some object's life can end.
    pub has_releases: bool,
    twins: Vec<Option<FunctionId>>,
    mapped: Set<Global>,
    shared: Set<VariableId>,
    registers: Set<VariableId>,
    /// For each edge, the first one whose action differs only in its operands and target.
    forms: Vec<EdgeId>,
}

impl Prepared {
    pub fn new(model: &Model) -> Prepared {
        let mut program = model.program.clone();
        let hidden = Hidden::add_to(&mut program);
        for result in model.program.functions.iter().filter_map(|function| function.result) {
            program[result].name = "result".into();
        }
        for edge in &mut program.edges {
            if let Action::Error { operands, .. } = &mut edge.action {
                operands.clear();
            }
        }
        let constants = Constants::propagate(&mut program, model);
        let known = constants.globals().chain(model.interface.inputs.iter().copied()).collect();
        forget_initial_values(&mut program, model.starts, &known);
        let mut registers = references::pass_by_value(&mut program, model.entries);
        registers.insert(hidden.status);
        program = fold_branches(program);
        if model.has_threads {
            reads::read_directly(&mut program);
            program = program.normalized();
        }
        let handed_out = handed_out(model);
        let functions = callable(&program, model, &handed_out);
        let twins = twins(&program, &functions, model.starts);
        for &function in functions.iter().flatten() {
            let mut others =
                functions[model.version_of(function).other()].iter().map(|&it| &model.program[it]);
            if !others.any(|other| other.is_recursive && other.name == program[function].name) {
                tail_calls::turn_into_loop(&mut program, function);
            }
        }
        program = program.normalized();
        let mut edges = functions.iter().flatten().flat_map(|&it| program.edges_of(it));
        let is_seen_early = !model.interface.is_process && edges.any(|it| halts::halts(&it.action));
        drop(edges);
        if !model.has_threads {
            halts::turn_into_returns(&mut program, hidden.status);
            program = program.normalized();
        }
        let mut mapped = model.mapped.clone();
        mapped.extend(registers.iter().copied().chain(hidden.all()).map(Global::Variable));
        let mut prepared = Prepared {
            starts: model.starts,
            roots: model.roots,
            has_threads: model.has_threads,
            is_partial: model.is_partial,
            has_pure_externals: model.has_pure_externals,
            is_process: model.interface.is_process,
            inputs: model.interface.inputs.clone(),
            outputs: model.interface.outputs.clone(),
            escaped: model.interface.escaped.clone(),
            hidden,
            constants,
            functions: callable(&program, model, &handed_out),
            handed_out,
            footprints: footprints(&program, hidden, &registers),
            liveness: Liveness::of(&program),
            loops: Loops::of(&program),
            guarded: Map::default(),
            is_seen_early,
            minds_flushing: program.edges.iter().any(|edge| {
                matches!(Outside::of(&edge.action), Some(Outside::DropOutput | Outside::Undefined))
            }),
            has_releases: program
                .edges
                .iter()
                .any(|it| matches!(it.action, Action::Release { .. })),
            twins,
            mapped,
            shared: Set::default(),
            registers,
            forms: Vec::new(),
            program,
        };
        if model.has_threads {
            prepared.add_threads(model.entries);
        }
        prepared
    }

    fn add_threads(&mut self, entries: Both<FunctionId>) {
        let threads = Threads {
            program: &self.program,
            loops: &self.loops,
            functions: &self.functions,
            starts: self.starts,
            roots: self.roots,
            entries,
        };
        self.shared = sharing::shared_variables(&threads, &self.footprints, self.is_seen_early);
        // A thread that outlives the call runs beside whatever is called next.
        let is_repeated = !self.is_partial && !self.is_process;
        if is_repeated && !Version::BOTH.into_iter().all(|it| locks::joins_all(&threads, it)) {
            self.is_seen_early = true;
            for &input in &self.inputs {
                if let Global::Variable(variable) = input {
                    self.shared.insert(variable);
                }
            }
        }
        self.shared.retain(|variable| !self.registers.contains(variable));
        self.shared.extend(self.hidden.all());
        self.shared.swap_remove(&self.hidden.status);
        if !self.is_seen_early {
            self.guarded = locks::guarded_variables(&threads, &self.shared);
        }
        reads::drop_dead_reads(&mut self.program, &self.liveness, &self.shared);
        self.program = self.program.clone().normalized();
        self.liveness = Liveness::of(&self.program);
        self.loops = Loops::of(&self.program);
        self.forms = forms(&self.program);
    }

    /// The other version's function of the same name and prototype.
    pub fn twin(&self, function: FunctionId) -> Option<FunctionId> {
        self.twins[function.index()]
    }

    /// More than one thread may touch it.
    pub fn is_shared(&self, variable: VariableId) -> bool {
        self.shared.contains(&variable)
    }

    /// Both versions have it.
    pub fn is_mapped(&self, global: Global) -> bool {
        self.mapped.contains(&global)
    }

    /// It carries a value out of a call, and nothing into one.
    pub fn is_register(&self, variable: VariableId) -> bool {
        self.registers.contains(&variable)
    }

    pub(crate) fn form_of(&self, edge: EdgeId) -> EdgeId {
        self.forms[edge.index()]
    }

    pub fn version_of(&self, function: FunctionId) -> Version {
        let is_new = function >= self.starts.new && function != self.roots.old;
        if is_new { Version::New } else { Version::Old }
    }

    /// What any of the functions may touch.
    pub fn footprint(&self, functions: impl IntoIterator<Item = FunctionId>) -> Footprint {
        let mut all = Footprint::default();
        for function in functions {
            all.include(&self.footprints[function.index()]);
        }
        all
    }
}

fn handed_out(model: &Model) -> Vec<FunctionId> {
    let program = &model.program;
    let edges = model.roots.iter().flat_map(|&root| reachable_edges(program, root));
    let mut pointers = mentioned(program, edges);
    pointers.retain(|global| {
        let is_code = matches!(*global, Global::Object(it) if program[it].kind == ObjectKind::Code);
        is_code && model.interface.escaped.contains(global) && !model.interface.is_process
    });
    let is_named =
        |&it: &FunctionId| pointers.iter().any(|code| *code.name(program) == program[it].name);
    program.function_ids().filter(is_named).collect()
}

/// The functions of each version that a run, or its caller afterwards, may call. The root is first.
fn callable(program: &Program, model: &Model, handed_out: &[FunctionId]) -> Both<Vec<FunctionId>> {
    Both::from_fn(|version| {
        let own = handed_out.iter().copied().filter(|&it| model.version_of(it) == version);
        let all =
            [model.roots[version]].into_iter().chain(own).flat_map(|it| reachable(program, it));
        all.collect::<Set<_>>().into_iter().collect()
    })
}

fn twins(
    program: &Program,
    functions: &Both<Vec<FunctionId>>,
    starts: Both<FunctionId>,
) -> Vec<Option<FunctionId>> {
    let key = |function: FunctionId| (&program[function].name, program[function].is_library);
    let by_name: Map<_, _> = functions.new.iter().map(|&it| (key(it), it)).collect();
    // A parameter that is now passed by value has ceased to be a pointer.
    let pointers = |function: FunctionId| {
        program[function].parameters.iter().map(|&it| program[it].pointee_size.is_some())
    };
    let mut twins = vec![None; program.functions.len()];
    for &old in functions.old.iter().filter(|&&old| old != starts.old) {
        if let Some(&new) = by_name.get(&key(old))
            && same_prototype(program, Both { old, new })
            && (pointers(old).eq(pointers(new)) || old == functions.old[0])
        {
            twins[old.index()] = Some(new);
            twins[new.index()] = Some(old);
        }
    }
    twins
}

fn forms(program: &Program) -> Vec<EdgeId> {
    let mut known: Vec<(Action, EdgeId)> = Vec::new();
    let form = |edge: EdgeId| {
        let mut action = program[edge].action.clone();
        for operand in action.expressions_mut() {
            *operand = Expression::constant(0, Scalar::unsigned(operand.scalar.bits));
        }
        if let Some(target) = action.target_mut() {
            *target = VariableId(program[*target].scalar.bits.into());
        }
        let first = known.iter().find(|(other, _)| *other == action).map(|(_, first)| *first);
        first.unwrap_or_else(|| {
            known.push((action, edge));
            edge
        })
    };
    program.edge_ids().map(form).collect()
}
