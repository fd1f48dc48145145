//! Sets one version up for an input, and finds all the ways in which it can end.

use std::rc::Rc;

use heaplight_c::*;
use heaplight_c_semantics::machine::{Cause, Life, Misuse, Stop};
use heaplight_schedules::{Data, Ending, Explorer, Log, Move, Node, Runner};

use super::console::Console;
use super::inputs::{Field, Form, Input, MOST_CELLS, Value};
use super::outputs::{Cell, End, Outcome, Reader, Seen};
use crate::model::{Both, Global, Model, Version};
use crate::prepare::turn_into_loop;
use crate::{Map, Set};

/// Blocks are compared up to this many pointers from an output.
const DEPTH: u32 = 3;

/// A global among the outputs, with the names of its cells if it lies in memory.
type Observed = (Global, Vec<(Rc<str>, MemoryCell)>);

pub struct Bench {
    runner: Runner,
    pub fields: Vec<Field>,
    starts: Both<FunctionId>,
    entries: Both<FunctionId>,
    observed: Vec<Observed>,
    /// Some output is not among them.
    has_unobserved: bool,
    pub has_threads: bool,
    pub is_partial: bool,
    is_main: bool,
}

/// What one version does on one input.
#[derive(Default)]
pub struct Runs {
    /// Those of real runs.
    pub outcomes: Map<Outcome, Way>,
    /// Without a gap, the outcome of every run is like one of these.
    pub possible: Vec<Outcome>,
    /// A real run that is undefined.
    pub fault: Option<Way>,
    pub may_fault: bool,
    pub gap: Option<Gap>,
    /// No test on an unknown value was guessed.
    pub is_exact: bool,
    pub has_deadlock: bool,
    /// How much of the standard input some run has read.
    pub bytes_read: usize,
    pub states: u32,
    pub work: u64,
}

/// Why there may be more runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    TooLong,
    /// A choice has more values than are tried, and it matters which is taken.
    Choice,
    Lost(Cause),
}

/// A real run.
#[derive(Clone)]
pub struct Way {
    pub ending: Ending,
    pub misuse: Option<Misuse>,
    data: Data,
    schedule: Vec<Move>,
}

/// Where the inputs and the exported globals lie. The first are those of the fields that have cells.
struct Places {
    named: Vec<(Rc<str>, u64)>,
    /// For each of the first, its field and how many cells it has.
    buffers: Vec<(usize, usize)>,
}

impl Runs {
    pub fn may_give(&self, outcome: &Outcome) -> bool {
        self.outcomes.contains_key(outcome) || self.possible.iter().any(|it| it.may_equal(outcome))
    }
}

impl Bench {
    pub fn new(model: &Model) -> Bench {
        let mut program = model.program.clone();
        if model.has_threads {
            // A thread that calls itself last can then come back to an earlier state.
            for function in program.function_ids() {
                turn_into_loop(&mut program, function);
            }
            program = program.normalized();
        }
        let mut has_unobserved = model.interface.observed.len() < model.interface.outputs.len();
        let observed = model.interface.observed.iter().map(|&global| {
            let Global::Object(object) = global else { return (global, Vec::new()) };
            let Object { name, shape, size, .. } = &program[object];
            let cells = program.cells(shape, *size).take(MOST_CELLS);
            let cells: Vec<_> =
                cells.map(|cell| (format!("{name}{}", cell.path).into(), cell)).collect();
            has_unobserved |= cells.len() == MOST_CELLS;
            (global, cells)
        });
        Bench {
            observed: observed.collect(),
            has_unobserved,
            runner: Runner::new(Rc::new(program), &[model.starts.old, model.starts.new]),
            fields: Field::all(model),
            starts: model.starts,
            entries: model.entries,
            has_threads: model.has_threads,
            is_partial: model.is_partial,
            is_main: model.is_main(),
        }
    }

    pub fn program(&self) -> &Program {
        &self.runner.program
    }

    /// Unknown values stand for the program's own choices. If they matter, samples give real runs.
    pub fn run(&mut self, version: Version, input: &Input, steps: u64) -> Runs {
        let before = self.runner.work;
        let mut runs = Runs::default();
        let is_settled = self.explore(version, input, Data::Unknown, steps, &mut runs);
        if !is_settled && self.program().edges.iter().any(|edge| is_choice(&edge.action)) {
            for garbage in [0, 7] {
                self.explore(version, input, Data::Sampled { garbage }, steps, &mut runs);
            }
        }
        Runs { work: self.runner.work - before + 20, ..runs }
    }

    /// Adds what it finds, and tells whether no unknown value has mattered.
    fn explore(
        &mut self,
        version: Version,
        input: &Input,
        data: Data,
        steps: u64,
        runs: &mut Runs,
    ) -> bool {
        let (start, places) = match self.set_up(version, input, steps) {
            Ok(ready) => ready,
            Err(gap) => {
                runs.gap = Some(gap);
                return true;
            }
        };
        let mut explorer = Explorer::new(start, data);
        let mut found = Vec::new();
        let Bench { runner, fields, observed, .. } = self;
        let view = Outputs {
            fields,
            observed,
            places: &places,
            entry: self.entries[version],
            is_main: self.is_main,
            is_partial: self.is_partial,
        };
        explorer.explore(runner, steps, &mut |runner, console, reached| {
            runs.bytes_read = runs.bytes_read.max(console.position);
            let mut outcome = view.outcome(runner, console, reached.ending);
            if let Some(outcome) = &mut outcome {
                outcome.is_vague |= self.has_unobserved;
            }
            found.push((reached, outcome, runner.machine.misuse()));
        });
        let mut gap = (!explorer.is_complete()).then_some(Gap::TooLong);
        let (mut possible, mut may_fault) = (Set::default(), false);
        for (reached, outcome, misuse) in found {
            let way = || Way {
                ending: reached.ending,
                misuse,
                data,
                schedule: explorer.schedule(&reached),
            };
            match (reached.ending, outcome) {
                (Ending::Lost(cause), _) => _ = gap.get_or_insert(Gap::Lost(cause)),
                (Ending::Error(_) | Ending::Undefined(_), None) => {
                    may_fault = true;
                    if reached.is_real {
                        runs.fault.get_or_insert_with(way);
                    }
                }
                (Ending::Exited(_), None) => {
                    _ = gap.get_or_insert(Gap::Lost(Cause::UnknownValue(None)))
                }
                (ending, outcome) => {
                    runs.has_deadlock |= ending == Ending::Deadlock && reached.is_real;
                    may_fault |= matches!(ending, Ending::Endless { may_be_undefined: true, .. });
                    possible.extend(outcome.clone());
                    if let Some(outcome) = outcome.filter(|_| reached.is_real) {
                        runs.outcomes.entry(outcome).or_insert_with(way);
                    }
                }
            }
        }
        runs.states += explorer.states() as u32;
        let has_unknown =
            possible.iter().flat_map(|it| &it.cells).any(|it| it.seen == Seen::Unknown);
        let is_settled =
            !explorer.has_guessed && !has_unknown && !matches!(gap, Some(Gap::Lost(_)));
        // Samples that left nothing out are as good as unknown values, and more exact.
        if data == Data::Unknown || gap.is_none() && !explorer.has_sampled {
            let is_cut_by_choice = explorer.has_guessed && gap == Some(Gap::TooLong);
            runs.gap = if is_cut_by_choice { Some(Gap::Choice) } else { gap };
            runs.possible = possible.into_iter().collect();
            runs.may_fault = may_fault;
            runs.is_exact = !explorer.has_guessed;
        }
        is_settled
    }

    pub fn replay(&mut self, version: Version, input: &Input, way: &Way) -> Log {
        let Ok((start, _)) = self.set_up(version, input, u64::MAX) else {
            unreachable!("it has run before")
        };
        self.runner.data = way.data;
        let (log, ending) = self.runner.replay(&start, &way.schedule);
        let is_standstill = matches!(way.ending, Ending::Deadlock | Ending::Endless { .. });
        assert!(
            ending == Some(way.ending) || is_standstill && ending.is_none(),
            "the witness replays"
        );
        log
    }

    fn set_up(
        &mut self,
        version: Version,
        input: &Input,
        steps: u64,
    ) -> Result<(Node<Console>, Places), Gap> {
        let program = self.runner.program.clone();
        let mut console = Console::new(&input.text, input.failing_allocation);
        self.runner.data = Data::Unknown;
        self.runner.machine.restart(&program);
        self.call(self.starts[version], &[], &mut console, u64::MAX)?;
        let mut places = Places { named: Vec::new(), buffers: Vec::new() };
        let mut words: Vec<Option<u64>> = Vec::new();
        for (index, (field, value)) in self.fields.iter().zip(&input.values).enumerate() {
            let machine = &mut self.runner.machine;
            let word = match (value, &field.form, field.global) {
                (Value::Initial, ..) => None,
                (Value::Null, ..) => Some(0),
                (Value::Same(earlier), ..) => words[*earlier],
                (Value::Address(object), ..) => Some(program[*object].address),
                (Value::Cells(numbers), Form::Number, _) => Some(numbers[0]),
                (Value::Cells(numbers), form, global) => {
                    let address = if let Some(Global::Object(object)) = global {
                        program[object].address
                    } else {
                        let block = machine
                            .add_object(field.size(numbers.len()), Life::Alive(Storage::Heap));
                        let block = block.ok_or(Gap::Lost(Cause::TooMuchMemory))?;
                        places.named.push((field.name.clone(), block));
                        places.buffers.push((index, numbers.len()));
                        block
                    };
                    for (cell, &number) in field.cells.iter().zip(numbers) {
                        let value = match form {
                            Form::Pointer { element_size, .. }
                                if cell.pointee.is_some() && number > 0 =>
                            {
                                address + (number - 1) * element_size
                            }
                            // A pointer in a global keeps its initial value.
                            _ if cell.pointee.is_some() && global.is_some() => continue,
                            _ => number,
                        };
                        machine.poke(address + cell.offset, cell.scalar, Some(value));
                    }
                    Some(address)
                }
            };
            if let (Some(Global::Variable(variable)), Some(_)) = (field.global, word) {
                machine.set_variable(variable, word);
            }
            words.push(word);
        }
        for (global, _) in &self.observed {
            if let Global::Object(object) = *global {
                places.named.push((program[object].name.clone(), program[object].address));
            }
        }
        for _ in 0..input.earlier_calls {
            self.call(self.entries[version], &words, &mut console, steps)?;
        }
        self.runner.machine.call(&program, self.entries[version], &words);
        Ok((self.runner.save(console, Vec::new()), places))
    }

    /// Runs a function that must come to its end alone.
    fn call(
        &mut self,
        function: FunctionId,
        arguments: &[Option<u64>],
        console: &mut Console,
        steps: u64,
    ) -> Result<(), Gap> {
        self.runner.machine.call(&self.runner.program, function, arguments);
        for _ in 0..steps {
            match self.runner.step(console, None) {
                Stop::Took(_) | Stop::Entered(_) | Stop::Returned(_) => {}
                Stop::Finished if self.runner.machine.thread_count() == 1 => return Ok(()),
                _ => break,
            }
        }
        Err(Gap::TooLong)
    }
}

fn is_choice(action: &Action) -> bool {
    match action {
        Action::Input { source, .. } => {
            !source.is_from_outside() && *source != InputSource::Allocation
        }
        Action::Fill { byte, .. } => byte.is_none(),
        Action::Allocate { .. } => true,
        _ => false,
    }
}

/// Where the outputs of one run are.
struct Outputs<'a> {
    fields: &'a [Field],
    observed: &'a [Observed],
    places: &'a Places,
    entry: FunctionId,
    is_main: bool,
    is_partial: bool,
}

impl Outputs<'_> {
    /// None for a run that is undefined, does not count, or was not followed.
    fn outcome(&self, runner: &mut Runner, console: &Console, ending: Ending) -> Option<Outcome> {
        let program = runner.program.clone();
        let mut result = program[self.entry].result.map(|it| (it, None));
        let end = match ending {
            Ending::Finished => {
                let first = runner.machine.save(&program).threads()[0].result();
                result = result.map(|(variable, _)| (variable, first));
                End::Return
            }
            Ending::Exited(edge) => match program[edge].action.expressions().first() {
                None => End::Abort,
                Some(status) => match (runner.machine.evaluate(&program, status), &mut result) {
                    (status, Some((_, result))) if self.is_main => {
                        *result = status;
                        End::Return
                    }
                    (Some(0), None) if self.is_main => End::Return,
                    (status, _) => End::Exit(status? as i32),
                },
            },
            Ending::Error(edge) if program[edge].action.fault() == Some(Fault::Assertion) => {
                End::FailedAssertion
            }
            Ending::Deadlock | Ending::Endless { .. } if !self.is_partial => End::Never,
            _ => return None,
        };
        let machine = &runner.machine;
        let mut reader =
            Reader { program: &program, machine, named: &self.places.named, cells: Vec::new() };
        let variable = |reader: &mut Reader, name, variable: VariableId, value| {
            let Variable { scalar, pointee, pointee_size, .. } = &program[variable];
            reader.value(name, value, *scalar, pointee_size.and(Some(pointee)), DEPTH);
        };
        if let (End::Return, Some((result, value))) = (end, result) {
            // A process has only the low byte of what `main` returns as its status.
            let mask = if self.is_main && !self.is_partial { 0xff } else { u64::MAX };
            variable(&mut reader, "result".into(), result, value.map(|value| value & mask));
        }
        if self.is_partial || end == End::Return && !self.is_main {
            for (&(field, count), (name, start)) in
                self.places.buffers.iter().zip(&self.places.named)
            {
                let is_freed = machine.object(*start).is_none_or(|object| !object.is_alive());
                reader.cells.push(Cell { name: name.clone(), seen: Seen::IsFreed(is_freed) });
                for cell in self.fields[field].cells.iter().take(if is_freed { 0 } else { count }) {
                    reader.cell(format!("{name}{}", cell.path).into(), *start, cell, DEPTH);
                }
            }
            for (global, cells) in self.observed {
                match *global {
                    Global::Variable(id) => {
                        variable(&mut reader, program[id].name.clone(), id, machine.variable(id))
                    }
                    Global::Object(object) => {
                        for (name, cell) in cells {
                            reader.cell(name.clone(), program[object].address, cell, DEPTH);
                        }
                    }
                }
            }
        }
        let cells = reader.cells;
        // With threads, one run that never ends stands for all, whatever they have printed.
        let is_one_of_many = end == End::Never && machine.thread_count() > 1;
        let printed = if is_one_of_many { None } else { console.printed.clone() };
        runner.work += cells.len() as u64;
        Some(Outcome { end, cells, printed, is_vague: console.is_vague })
    }
}
