//! The concrete machine. Every counterexample that a user sees has been run here to its error.
//!
//! It knows each object's bounds and life by itself, so no run passes through an invalid access
//! even where the automata do not check for one. It marks each value that is not known exactly,
//! and gives up on a run whose course depends on one.

mod actions;
mod code;
mod compile;
mod inspect;
mod memory;
mod pointers;
mod replay;
mod run;
mod threads;
mod tidy;

use std::rc::Rc;

use heaplight_c::{EdgeId, FunctionId, LocationId, Program, Scalar, VariableId};

pub use code::{Code, Mode};
pub use inspect::{Access, Shared};
pub use memory::{Life, Misuse, Object};
pub use replay::{Choice, Counterexample, Origin, Witness};
pub use threads::{FIRST_HANDLE, State, Thread};
pub use tidy::UNINITIALISED_BYTE;

use code::Label;
use memory::Memory;

/// How far the machine follows a run.
struct Budgets {
    bytes: u64,
    choices: usize,
    call_depth: usize,
    threads: usize,
    /// For one replay.
    steps: u64,
}

const BUDGETS: Budgets = Budgets {
    bytes: 1 << 25,
    choices: 1 << 21,
    call_depth: 100_000,
    threads: 256,
    steps: 10_000_000,
};

/// Makes the choices that a program leaves open. None leaves a value unknown.
pub trait Chooser {
    /// For an [`heaplight_c::Action::Input`].
    fn input(&mut self, machine: &Machine, edge: EdgeId, scalar: Scalar) -> Option<u64>;

    /// The contents of memory that nothing has written.
    fn memory(&mut self, address: u64, scalar: Scalar) -> Option<u64>;

    /// Sees an [`heaplight_c::Action::External`] before it runs. False gives up on the run.
    fn external(&mut self, _machine: &Machine, _edge: EdgeId) -> bool {
        true
    }
}

/// Why the machine has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The edge is an [`heaplight_c::Action::Error`].
    Error(EdgeId),
    /// The edge misuses a pointer, and no check before it has said so.
    Undefined(EdgeId),
    /// The edge ends the process.
    Exited(EdgeId),
    /// The thread's first function has returned.
    Finished,
    /// An assumption has failed, or the thread is in a loop that does nothing.
    Stuck,
    /// The thread waits for another one. Nothing has changed.
    Blocked,
    /// The run cannot be followed further.
    Lost(Cause),
    /// The fuel is spent. The run can go on, as it can after the next three.
    Paused,
    /// In [`Mode::Stepping`], this edge has been taken.
    Took(EdgeId),
    /// Likewise, the callee of this edge has got its parameters.
    Entered(EdgeId),
    /// Likewise, the callee of this edge has returned.
    Returned(EdgeId),
}

/// What keeps the machine from following a run, or from confirming its error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A branch or an address depends on an unknown value. This edge made the latest one.
    UnknownValue(Option<EdgeId>),
    /// The edge is an [`heaplight_c::Action::Unsupported`], or the chooser has refused it.
    Unsupported(EdgeId),
    /// The run misuses a pointer at this edge, which the question does not ask about.
    Undefined(EdgeId),
    Threads,
    TooMuchMemory,
    TooManyInputs,
    TooDeep,
    /// The run is long, and holds blocks that are not lost so far.
    UnfinishedWithBlocks,
    /// The replay has not reached the error that a prover foresaw.
    Diverged,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Value {
    bits: u64,
    is_unknown: bool,
    /// It is a copy of something that was never written. Such a pointer leads to no object.
    is_uninitialised: bool,
}

pub struct Machine {
    code: Rc<Code>,
    /// The variables, followed by the constants and intermediate results of the code.
    registers: Vec<Value>,
    memory: Memory,
    next: Label,
    /// Where the running thread is. Only [`Mode::Stepping`] keeps it up to date.
    location: Option<LocationId>,
    /// The running thread's open calls.
    calls: Vec<EdgeId>,
    /// The locals of those of its callers that recursion may enter again.
    saved: Vec<Value>,
    /// The entry of the running thread is out of date.
    threads: Vec<Rc<Thread>>,
    running: usize,
    /// The thread that is in an atomic section, and how deep.
    atomic: Option<(usize, u32)>,
    /// Dead locals have been dropped, so a block may seem lost that is not.
    has_dropped_locals: bool,
    latest_unknown: Option<EdgeId>,
    misuse: Option<Misuse>,
    /// The instructions that a branch has led to in any run.
    is_covered: Vec<bool>,
    /// How many choices this run had made when it last took a branch that no run had taken.
    pub novelty: Option<usize>,
    pub choices: Vec<Choice>,
    /// The steps of all runs, with rarer ones weighted by their cost.
    pub steps: u64,
}

impl Value {
    const UNKNOWN: Value = Value { bits: 0, is_unknown: true, is_uninitialised: false };

    fn exact(bits: u64) -> Value {
        Value { bits, ..Value::default() }
    }

    fn of(bits: Option<u64>) -> Value {
        bits.map_or(Value::UNKNOWN, Value::exact)
    }

    fn known(self) -> Option<u64> {
        (!self.is_unknown).then_some(self.bits)
    }
}

impl Machine {
    /// It is about to run the start function.
    pub fn new(program: &Program, code: Rc<Code>) -> Machine {
        let mut machine = Machine {
            registers: code.registers.iter().copied().map(Value::exact).collect(),
            memory: Memory::new(program),
            next: 0,
            location: None,
            calls: Vec::new(),
            saved: Vec::new(),
            threads: Vec::new(),
            running: 0,
            atomic: None,
            has_dropped_locals: false,
            latest_unknown: None,
            misuse: None,
            is_covered: vec![false; code.instructions.len()],
            novelty: None,
            choices: Vec::new(),
            steps: 0,
            code,
        };
        machine.restart(program);
        machine
    }

    /// Begins a new run. Registers keep their values, since no variable is read before it is written.
    pub fn restart(&mut self, program: &Program) {
        self.memory.clear(program);
        self.threads.clear();
        self.threads.push(Rc::default());
        self.running = 0;
        self.atomic = None;
        self.has_dropped_locals = false;
        self.latest_unknown = None;
        self.choices.clear();
        self.novelty = None;
        self.steps += 50 + program.objects.len() as u64 / 4;
        self.call(program, program.start, &[]);
    }

    /// Makes the running thread start afresh in a function. Globals and memory stay as they are.
    pub fn call(&mut self, program: &Program, function: FunctionId, arguments: &[Option<u64>]) {
        self.calls.clear();
        self.saved.clear();
        for (&parameter, &argument) in program[function].parameters.iter().zip(arguments) {
            self.set_variable(parameter, argument);
        }
        self.go_to(program[function].entry);
    }

    /// Moves the running thread within its function, for example past a branch on an unknown value.
    pub fn go_to(&mut self, location: LocationId) {
        self.location = Some(location);
        self.next = self.code.locations[location.index()];
    }

    /// For a global, or a local of the running thread.
    pub fn set_variable(&mut self, variable: VariableId, value: Option<u64>) {
        self.registers[variable.index()] = Value::of(value);
    }

    /// Writes to memory from outside the program. False if the address is not valid.
    pub fn poke(&mut self, address: u64, scalar: Scalar, value: Option<u64>) -> bool {
        self.memory.store(Value::exact(address), scalar.bytes(), Value::of(value)).is_ok()
    }

    /// Creates an object from outside the program, and gives its address.
    pub fn add_object(&mut self, size: u64, life: Life) -> Option<u64> {
        self.memory.allocate(size, life, None)
    }
}
