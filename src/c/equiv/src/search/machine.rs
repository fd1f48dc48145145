//! The tables that running a program needs, and the frames of its threads.

use heaplight_c::*;

use super::choices::Choices;
use super::inputs::{BUFFER_CELLS, Input};
use super::memory::{Memory, Word};
use super::outputs::Observed;
use super::state::*;
use crate::model::{Both, Model, split_accesses, written_globals};

pub struct Machine {
    pub program: Program,
    pub roots: Both<FunctionId>,
    starts: Both<FunctionId>,
    pub has_threads: bool,
    /// Whether the entry is `main`, whose result is the status of an `exit`.
    pub is_main: bool,
    /// Whether some call of `scanf` asks if it succeeded.
    pub checks_scans: bool,
    pub observed: Vec<Observed>,
    pub choices: Choices,
    /// For each parameter of the entry, whether either version reads it.
    pub is_used: Vec<bool>,
    /// For each location, whether its edge touches what other threads can.
    pub is_visible: Vec<bool>,
    /// For each variable, its place in its frame or among the globals.
    slots: Vec<usize>,
    globals: usize,
    layouts: Vec<Layout>,
    /// For each local object, its offset in its frame.
    offsets: Vec<u64>,
    liveness: Liveness,
}

#[derive(Clone, Default)]
struct Layout {
    variables: Vec<VariableId>,
    objects: Vec<ObjectId>,
    bytes: u64,
}

/// One thread's view of a state.
pub struct View<'a> {
    machine: &'a Machine,
    thread: &'a Thread,
    shared: &'a Shared,
    pub is_invalid: bool,
}

impl Environment for View<'_> {
    fn variable(&mut self, variable: VariableId) -> Word {
        let slot = self.machine.slots[variable.index()];
        match self.machine.program[variable].owner {
            Some(_) => self.thread.values[self.thread.top().base + slot],
            None => self.shared.globals[slot],
        }
    }

    fn address(&mut self, object: ObjectId) -> Word {
        Some(match self.machine.program[object] {
            Object { kind: ObjectKind::Local(_), .. } => {
                self.thread.top().objects + self.machine.offsets[object.index()]
            }
            Object { address, .. } => address,
        })
    }

    fn load(&mut self, address: u64, scalar: Scalar) -> Word {
        let word = self.shared.memory.load(address, scalar.bytes());
        self.is_invalid |= word.is_none();
        word.flatten()
    }
}

impl Machine {
    pub fn new(model: &Model) -> Machine {
        let mut program = model.program.clone();
        if model.has_threads {
            split_accesses(&mut program, model.starts);
        }
        let (mut layouts, mut globals) =
            (vec![Layout::default(); program.functions.len()], Vec::new());
        let slots = program.variable_ids().map(|variable| {
            let table = program[variable]
                .owner
                .map_or(&mut globals, |owner| &mut layouts[owner.index()].variables);
            table.push(variable);
            table.len() - 1
        });
        let slots = slots.collect();
        let offsets = program.object_ids().map(|object| {
            let ObjectKind::Local(owner) = program[object].kind else { return 0 };
            let layout = &mut layouts[owner.index()];
            layout.objects.push(object);
            let end = (layout.bytes + program[object].size + 1).next_multiple_of(16);
            std::mem::replace(&mut layout.bytes, end)
        });
        let offsets = offsets.collect();
        let is_written = written_globals(&program, model.starts);
        let is_visible = program.locations.iter().map(|location| {
            let is_running = !model.starts.contains(&location.function);
            is_running
                && location
                    .outgoing
                    .first()
                    .is_some_and(|&edge| is_visible(&program[edge].action, &is_written))
        });
        let liveness = Liveness::of(&program);
        let reads = |entry: &FunctionId, index: usize| {
            liveness.is_live(program[*entry].entry, program[*entry].parameters[index])
        };
        let is_used = (0..program[model.entries[0]].parameters.len())
            .map(|index| model.entries.iter().any(|entry| reads(entry, index)));
        let check = InputSource::Stdin(Read::HasNumber(Notation::Signed));
        let checks =
            |edge: &Edge| matches!(&edge.action, Action::Input { source, .. } if *source == check);
        Machine {
            is_main: model.is_main(),
            checks_scans: program.edges.iter().any(checks),
            is_used: is_used.collect(),
            roots: model.roots,
            starts: model.starts,
            has_threads: model.has_threads,
            observed: Observed::all(model),
            choices: Choices::new(&program),
            is_visible: is_visible.collect(),
            slots,
            globals: globals.len(),
            layouts,
            offsets,
            liveness,
            program,
        }
    }

    /// With threads, a replay shows what they share; without, every assignment to a variable.
    pub fn is_shown(&self, edge: EdgeId) -> bool {
        let Edge { from, ref action, .. } = self.program[edge];
        let is_named = action.target().is_some_and(|target| !self.program[target].is_temporary);
        let is_private =
            !self.has_threads && is_named && !self.starts.contains(&self.program[from].function);
        is_private || self.is_visible[from.index()] || self.choices.at(from).is_some()
    }

    pub fn view<'a>(&'a self, state: &'a State, thread: usize) -> View<'a> {
        View {
            machine: self,
            thread: &state.threads[thread],
            shared: &state.shared,
            is_invalid: false,
        }
    }

    pub fn global(&self, state: &State, variable: VariableId) -> Word {
        state.shared.globals[self.slots[variable.index()]]
    }

    /// The first few globals that runs write, each with its place among the globals.
    pub fn changing_globals(&self) -> Vec<(VariableId, usize)> {
        let is_written = written_globals(&self.program, self.starts);
        let written = self.program.variable_ids().filter(|variable| is_written[variable.index()]);
        written.map(|variable| (variable, self.slots[variable.index()])).take(12).collect()
    }

    pub fn set(&self, state: &mut State, thread: usize, variable: VariableId, word: Word) {
        let (slot, thread) = (self.slots[variable.index()], &mut state.threads[thread]);
        match self.program[variable].owner {
            Some(_) => {
                let base = thread.top().base;
                thread.values[base + slot] = word;
            }
            None => state.shared.globals[slot] = word,
        }
    }

    /// None if the memory is too large to follow.
    pub fn initial(&self, side: usize, input: &Input) -> Option<State> {
        let mut memory = Memory::default();
        for object in self
            .program
            .objects
            .iter()
            .filter(|object| !matches!(object.kind, ObjectKind::Local(_)))
        {
            memory.add(object.address, object.size)?;
        }
        let mut arguments = Vec::new();
        for (index, (&parameter, values)) in
            self.program[self.roots[side]].parameters.iter().zip(&input.parameters).enumerate()
        {
            let Some(cell) = super::inputs::cell_of(&self.program[parameter]) else {
                arguments.push(values.first().copied());
                continue;
            };
            let address = buffer_address(index);
            memory.add(address, BUFFER_CELLS * cell.bytes())?;
            (0..BUFFER_CELLS).try_for_each(|index| {
                memory.store(
                    address + index * cell.bytes(),
                    cell.bytes(),
                    Some(values.get(index as usize).copied().unwrap_or(0)),
                )
            })?;
            arguments.push(Some(address));
        }
        let (globals, printed) = (vec![None; self.globals], Vec::new());
        let shared = Shared {
            globals,
            memory,
            heap_top: HEAP,
            atomic: None,
            printed,
            scanned: 0,
            halt: None,
        };
        let mut state = State { threads: Vec::new(), shared };
        self.spawn(&mut state, self.roots[side], &arguments)?;
        Some(state)
    }

    pub fn spawn(
        &self,
        state: &mut State,
        function: FunctionId,
        arguments: &[Word],
    ) -> Option<usize> {
        let index = state.threads.len();
        let stack_top = Some(STACKS + index as u64 * STACK_SIZE).filter(|&start| start < HEAP)?;
        state.threads.push(Thread {
            frames: Vec::new(),
            values: Vec::new(),
            stack_top,
            result: None,
            is_stuck: false,
        });
        self.push(state, index, function, arguments)?;
        Some(index)
    }

    pub fn push(
        &self,
        state: &mut State,
        index: usize,
        function: FunctionId,
        arguments: &[Word],
    ) -> Option<()> {
        let (thread, layout) = (&mut state.threads[index], &self.layouts[function.index()]);
        let frame = Frame {
            at: self.program[function].entry,
            base: thread.values.len(),
            objects: thread.stack_top,
        };
        thread.frames.push(frame);
        thread.values.resize(frame.base + layout.variables.len(), None);
        thread.stack_top = Some(frame.objects + layout.bytes)
            .filter(|&top| top < STACKS + (index as u64 + 1) * STACK_SIZE)?;
        for (parameter, &word) in self.program[function].parameters.iter().zip(arguments) {
            thread.values[frame.base + self.slots[parameter.index()]] = word;
        }
        let memory = &mut state.shared.memory;
        layout.objects.iter().try_for_each(|&object| {
            memory.add(frame.objects + self.offsets[object.index()], self.program[object].size)
        })
    }

    /// Gives the function's result.
    pub fn pop(&self, state: &mut State, index: usize) -> Word {
        let frame = state.threads[index].top();
        let function = self.program[frame.at].function;
        let result = self.program[function]
            .result
            .map_or(Some(0), |result| self.view(state, index).variable(result));
        for object in &self.layouts[function.index()].objects {
            state.shared.memory.remove(frame.objects + self.offsets[object.index()]);
        }
        let thread = &mut state.threads[index];
        thread.frames.pop();
        thread.values.truncate(frame.base);
        thread.stack_top = frame.objects;
        result
    }

    /// The caller has nothing left to do, so the callee can take over its frame.
    pub fn is_tail_call(&self, edge: &Edge) -> bool {
        let caller = self.program[edge.from].function;
        let Function { exit, result, .. } = self.program[caller];
        let gives_result =
            edge.action.callee().is_some_and(|callee| self.program[callee].result.is_some());
        edge.to == exit
            && edge.action.target() == result
            && result.is_some() == gives_result
            && self.layouts[caller.index()].objects.is_empty()
    }

    /// Clears the top frame's locals that are not live at a location, so that more states repeat.
    pub fn clear_dead(&self, thread: &mut Thread, at: LocationId) {
        let (base, layout) = (thread.top().base, &self.layouts[self.program[at].function.index()]);
        for (value, &variable) in thread.values[base..].iter_mut().zip(&layout.variables) {
            *value = value.filter(|_| self.liveness.is_live(at, variable));
        }
    }
}

pub fn buffer_address(parameter: usize) -> u64 {
    BUFFERS + parameter as u64 * 0x1000
}

fn is_visible(action: &Action, is_written: &[bool]) -> bool {
    match action {
        Action::Assign { target, value } => {
            is_written[target.index()]
                || value.reads_memory()
                || matches!(value.kind, ExpressionKind::Variable(source) if is_written[source.index()])
        }
        Action::Input { source, .. } => super::choices::is_scan(source),
        Action::Skip | Action::Assume { .. } | Action::Approximate { .. } | Action::Call { .. } => {
            false
        }
        _ => true,
    }
}
