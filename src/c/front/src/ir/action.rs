use std::rc::Rc;

use super::{Expression, Fault, FunctionId, InputSource, Operation, Storage, VariableId};

/// What taking an edge does. Addresses and sizes have the type [`super::Program::pointer`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Skip,
    /// Passable when the one-bit condition is `holds`.
    Assume {
        condition: Expression,
        holds: bool,
    },
    Assign {
        target: VariableId,
        value: Expression,
    },
    /// Any value, and each of them really occurs: a counterexample may choose it.
    Input {
        target: VariableId,
        source: InputSource,
    },
    /// Some value that is not modelled. A proof must cover all values, and a counterexample
    /// must not depend on it. On known arguments, [`Operation::evaluate`] may give it after all.
    Approximate {
        target: VariableId,
        operation: Operation,
        arguments: Vec<Expression>,
    },
    /// Writes a value of 8, 16, 32 or 64 bits.
    Store {
        address: Expression,
        value: Expression,
    },
    /// Sets `size` bytes to `byte`; without one, to contents that a counterexample may choose.
    Fill {
        address: Expression,
        size: Expression,
        byte: Option<Expression>,
    },
    /// Reads all `size` bytes before it writes any.
    Copy {
        destination: Expression,
        source: Expression,
        size: Expression,
    },
    /// The start of a new object of `size` bytes, with contents that a counterexample may choose.
    /// It never fails, and no pointer that exists already leads to the object.
    Allocate {
        target: VariableId,
        size: Expression,
        storage: Storage,
    },
    /// Ends the life of the allocated object that starts at the address. Null is left alone.
    Release {
        address: Expression,
        storage: Storage,
    },
    /// Sets the header of the object at the address. The front end never emits it: it is the last
    /// step of an allocation that a prover has spelled out.
    SetHeader {
        address: Expression,
        header: Expression,
    },
    /// A call of code that we do not have; its result comes with the next edge. It may write
    /// approximate values to all memory that can be reached from the pointers in `writes`.
    External {
        name: Rc<str>,
        arguments: Vec<Expression>,
        writes: Vec<Expression>,
    },
    /// Leads from the call site to the return site. Arguments and target have the types of the
    /// callee's parameters and result. Calls through pointers are branches over direct calls.
    Call {
        callee: FunctionId,
        arguments: Vec<Expression>,
        target: Option<VariableId>,
    },
    Thread(ThreadAction),
    /// An error is reached. Like the next two, this edge leads to a location with no way on.
    /// The operands only serve to explain it, so a prover can ignore them.
    Error {
        fault: Fault,
        operands: Vec<Expression>,
    },
    /// `exit` or `abort`: the run ends.
    Exit {
        status: Option<Expression>,
    },
    /// What follows is not modelled, so a run that gets here makes the verdict `unknown`.
    Unsupported {
        reason: Rc<str>,
    },
}

/// The value of `stdout` in the built-in header.
pub const STANDARD_OUTPUT: u64 = 32;

/// A mutex or semaphore is named by its address; its state is the 32-bit word there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ThreadAction {
    Spawn {
        handle: VariableId,
        function: FunctionId,
        arguments: Vec<Expression>,
    },
    Join {
        handle: Expression,
        result: Option<VariableId>,
    },
    /// Waits for 0, and writes 1.
    Lock(Expression),
    /// Writes 0.
    Unlock(Expression),
    /// Waits for more than 0, and subtracts 1.
    Wait(Expression),
    /// Adds 1.
    Post(Expression),
    AtomicBegin,
    AtomicEnd,
}

/// Lists an action's expressions, for shared and for mutable access alike.
macro_rules! expressions {
    ($action:expr, $iter:ident) => {
        match $action {
            Action::Assume { condition: only, .. }
            | Action::Assign { value: only, .. }
            | Action::Allocate { size: only, .. }
            | Action::Release { address: only, .. }
            | Action::Thread(
                ThreadAction::Join { handle: only, .. }
                | ThreadAction::Lock(only)
                | ThreadAction::Unlock(only)
                | ThreadAction::Wait(only)
                | ThreadAction::Post(only),
            ) => vec![only],
            Action::Approximate { arguments, .. }
            | Action::Call { arguments, .. }
            | Action::Error { operands: arguments, .. }
            | Action::Thread(ThreadAction::Spawn { arguments, .. }) => arguments.$iter().collect(),
            Action::Store { address, value } | Action::SetHeader { address, header: value } => {
                vec![address, value]
            }
            Action::Fill { address, size, byte } => {
                [address, size].into_iter().chain(byte).collect()
            }
            Action::Copy { destination, source, size } => vec![destination, source, size],
            Action::External { arguments, writes, .. } => arguments.$iter().chain(writes).collect(),
            Action::Exit { status } => status.$iter().collect(),
            Action::Skip
            | Action::Input { .. }
            | Action::Unsupported { .. }
            | Action::Thread(ThreadAction::AtomicBegin | ThreadAction::AtomicEnd) => Vec::new(),
        }
    };
}

macro_rules! target {
    ($action:expr) => {
        match $action {
            Action::Assign { target, .. }
            | Action::Input { target, .. }
            | Action::Approximate { target, .. }
            | Action::Allocate { target, .. }
            | Action::Call { target: Some(target), .. }
            | Action::Thread(
                ThreadAction::Spawn { handle: target, .. }
                | ThreadAction::Join { result: Some(target), .. },
            ) => Some(target),
            _ => None,
        }
    };
}

impl Action {
    pub fn error(fault: Fault) -> Action {
        Action::Error { fault, operands: Vec::new() }
    }

    pub fn fault(&self) -> Option<Fault> {
        if let Action::Error { fault, .. } = self { Some(*fault) } else { None }
    }

    /// The expressions that it evaluates, from left to right.
    pub fn expressions(&self) -> Vec<&Expression> {
        expressions!(self, iter)
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expression> {
        expressions!(self, iter_mut)
    }

    /// The variable that it writes. A callee may write globals too.
    pub fn target(&self) -> Option<VariableId> {
        target!(self).copied()
    }

    pub fn target_mut(&mut self) -> Option<&mut VariableId> {
        target!(self)
    }

    /// The function that it calls or starts as a thread.
    pub fn callee(&self) -> Option<FunctionId> {
        match self {
            Action::Call { callee, .. } => Some(*callee),
            Action::Thread(ThreadAction::Spawn { function, .. }) => Some(*function),
            _ => None,
        }
    }
}
