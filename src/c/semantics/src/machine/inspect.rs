//! Looks at a stopped machine without changing it.

use heaplight_c::{
    Action, EdgeId, Environment, Expression, LocationId, ObjectId, Program, Query, Scalar,
    ThreadAction, VariableId,
};

use super::{Machine, Misuse, Object, Value};

/// Something that two threads may both touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shared {
    Global(VariableId),
    Bytes {
        address: u64,
        size: u64,
    },
    /// Whether the object with this number is alive.
    Life(u64),
    /// Memory at an unknown address, or whatever an undefined function reaches.
    AnyMemory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub shared: Shared,
    pub is_write: bool,
}

struct Inspector<'a> {
    program: &'a Program,
    machine: &'a Machine,
    accesses: Vec<Access>,
}

impl Environment for Inspector<'_> {
    fn variable(&mut self, variable: VariableId) -> Option<u64> {
        if self.program[variable].owner.is_none() {
            self.note(Shared::Global(variable), false);
        }
        self.machine.variable(variable)
    }

    fn address(&mut self, object: ObjectId) -> Option<u64> {
        Some(self.program[object].address)
    }

    fn load(&mut self, address: u64, scalar: Scalar) -> Option<u64> {
        self.note_bytes(Some(address), Some(scalar.bytes()), false);
        self.machine.peek(address, scalar)
    }

    fn query(&mut self, query: Query, pointer: u64) -> Option<u64> {
        if query.reads_header() {
            self.note_life(pointer, false);
        }
        self.machine.query(query, Value::exact(pointer)).known()
    }
}

impl Inspector<'_> {
    fn note(&mut self, shared: Shared, is_write: bool) {
        self.accesses.push(Access { shared, is_write });
    }

    fn note_life(&mut self, pointer: u64, is_write: bool) {
        if self.program.object_at(pointer).is_none() {
            self.note(Shared::Life(self.program.space().number(pointer)), is_write);
        }
    }

    fn note_bytes(&mut self, address: Option<u64>, size: Option<u64>, is_write: bool) {
        let Some((address, size)) = address.zip(size) else {
            return self.note(Shared::AnyMemory, is_write);
        };
        self.note(Shared::Bytes { address, size }, is_write);
        self.note_life(address, false);
    }

    fn note_action(&mut self, action: &Action) {
        let expressions = action.expressions();
        let operands: Vec<_> = expressions.iter().map(|operand| operand.evaluate(self)).collect();
        if expressions.iter().zip(&operands).any(|(it, value)| value.is_none() && it.reads_memory())
        {
            // The evaluation has stopped at the first unknown value.
            self.note(Shared::AnyMemory, false);
        }
        for expression in expressions {
            expression.for_each_variable(&mut |variable| _ = self.variable(variable));
        }
        match action {
            Action::Store { value, .. } => {
                self.note_bytes(operands[0], Some(value.scalar.bytes()), true)
            }
            Action::Fill { .. } => self.note_bytes(operands[0], operands[1], true),
            Action::Copy { .. } => {
                self.note_bytes(operands[0], operands[2], true);
                self.note_bytes(operands[1], operands[2], false);
            }
            Action::Release { .. } => match operands[0] {
                Some(pointer) => self.note_life(pointer, true),
                None => self.note(Shared::AnyMemory, true),
            },
            Action::External { writes, .. } => self.note(Shared::AnyMemory, !writes.is_empty()),
            Action::Thread(
                ThreadAction::Lock(_)
                | ThreadAction::Unlock(_)
                | ThreadAction::Wait(_)
                | ThreadAction::Post(_),
            ) => self.note_bytes(operands[0], Some(Scalar::INT.bytes()), true),
            _ => {}
        }
    }

    fn note_target(&mut self, action: &Action) {
        if let Some(target) = action.target().filter(|&it| self.program[it].owner.is_none()) {
            self.note(Shared::Global(target), true);
        }
    }
}

impl Machine {
    /// A global, or a local of the running thread. None if its value is unknown.
    pub fn variable(&self, variable: VariableId) -> Option<u64> {
        self.registers[variable.index()].known()
    }

    /// None if the access is invalid, or its bytes are unknown or not chosen yet.
    pub fn peek(&self, address: u64, scalar: Scalar) -> Option<u64> {
        let (object, offset) = self.memory.locate(Value::exact(address), 0, scalar.bytes()).ok()?;
        object.read(offset, scalar.bytes())?.known()
    }

    pub fn evaluate(&self, program: &Program, expression: &Expression) -> Option<u64> {
        expression.evaluate(&mut Inspector { program, machine: self, accesses: Vec::new() })
    }

    /// The object in whose region an address lies, dead or alive.
    pub fn object(&self, address: u64) -> Option<&Object> {
        self.memory.object(address)
    }

    /// In stepping code, where the running thread is. None once it has ended.
    pub fn location(&self) -> Option<LocationId> {
        self.location
    }

    /// Those of the running thread, the outermost first.
    pub fn open_calls(&self) -> &[EdgeId] {
        &self.calls
    }

    /// After [`super::Stop::Undefined`], or an error of the memory, what was wrong with the pointer.
    pub fn misuse(&self) -> Option<Misuse> {
        self.misuse
    }

    /// In stepping code, what the next step of the running thread touches that others could.
    pub fn accesses(&self, program: &Program) -> Vec<Access> {
        let mut inspector = Inspector { program, machine: self, accesses: Vec::new() };
        let Some(location) = self.location else { return Vec::new() };
        match (program[location].outgoing.first(), self.calls.last()) {
            (Some(&edge), _) => {
                let action = &program[edge].action;
                inspector.note_action(action);
                if !matches!(action, Action::Call { .. }) {
                    inspector.note_target(action);
                }
            }
            (None, Some(&call)) => inspector.note_target(&program[call].action),
            (None, None) => {}
        }
        inspector.accesses
    }
}
