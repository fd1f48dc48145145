//! The actions that have no instruction of their own.

use heaplight_c::{Action, EdgeId, Fault, FunctionId, InputSource, Program, Scalar, Storage};

use super::code::Register;
use super::{BUDGETS, Cause, Chooser, Life, Machine, Misuse, Mode, Origin, Stop, Value};

impl Machine {
    /// The action's operands are in the registers from `first` on.
    pub(super) fn perform(
        &mut self,
        program: &Program,
        chooser: &mut dyn Chooser,
        edge: EdgeId,
        first: Register,
    ) -> Result<(), Stop> {
        match &program[edge].action {
            Action::Input { target, source } => {
                let scalar = program[*target].scalar;
                let chosen = chooser.input(self, edge, scalar);
                let value = self.choose(Origin::Input(edge), scalar, chosen)?;
                if program[*target].pointee_size.is_some() {
                    self.memory.admit(value.bits);
                }
                let is_uninitialised = *source == InputSource::Uninitialised;
                self.registers[target.index()] = Value { is_uninitialised, ..value };
            }
            Action::Approximate { target, operation, arguments } => {
                let operands = &self.registers[first as usize..][..arguments.len()];
                let known: Option<Vec<u64>> = operands.iter().map(|it| it.known()).collect();
                let exact = known.and_then(|arguments| operation.evaluate(&arguments));
                if exact.is_none() {
                    self.latest_unknown = Some(edge);
                }
                self.registers[target.index()] = Value::of(exact);
            }
            Action::Fill { byte, .. } => {
                let byte = byte.as_ref().map(|_| self.registers[first as usize + 2]);
                self.fill(self.known(first)?, self.known(first + 1)?.bits, byte)?
            }
            Action::Copy { .. } => {
                let size = self.known(first + 2)?.bits;
                self.copy(chooser, self.known(first)?, self.known(first + 1)?, size)?
            }
            Action::Allocate { target, storage, .. } => {
                let size = self.known(first)?.bits;
                let address = self.memory.allocate(size, Life::Alive(*storage), Some(edge));
                let address = address.ok_or(Stop::Lost(Cause::TooMuchMemory))?;
                self.registers[target.index()] = Value::exact(address);
            }
            Action::Release { storage, .. } => {
                let pointer = self.known(first)?;
                if pointer.bits != 0 {
                    let released = self.memory.release(pointer, *storage, edge);
                    released.map_err(|misuse| self.undefined(misuse))?
                }
            }
            Action::External { writes, .. } => {
                if !chooser.external(self, edge) {
                    return Err(Stop::Lost(Cause::Unsupported(edge)));
                }
                let pointers = (first..).take(writes.len()).map(|pointer| self.known(pointer));
                self.havoc(pointers.collect::<Result<_, _>>()?, edge);
            }
            Action::Call { callee, .. } => self.enter(program, edge, *callee, first)?,
            Action::Thread(action) => self.synchronise(program, chooser, action, first)?,
            Action::Error { fault, operands } => {
                let operands = self.registers[first as usize..][..operands.len()].to_vec();
                return Err(self.fail(program, edge, *fault, &operands));
            }
            Action::Exit { .. } => return Err(Stop::Exited(edge)),
            Action::Unsupported { .. } | Action::SetHeader { .. } => {
                return Err(Stop::Lost(Cause::Unsupported(edge)));
            }
            Action::Skip | Action::Assume { .. } | Action::Assign { .. } | Action::Store { .. } => {
                unreachable!("it has instructions of its own")
            }
        }
        Ok(())
    }

    /// Finds out what is wrong with the pointer of a failed check, and whether memory is lost.
    fn fail(&mut self, program: &Program, edge: EdgeId, fault: Fault, operands: &[Value]) -> Stop {
        let memory = &self.memory;
        let signed =
            |value: Value| Scalar { signed: true, ..program.pointer }.number(value.bits) as i64;
        self.misuse = match (fault, operands) {
            (Fault::InvalidRead, &[pointer, distance, size]) => {
                memory.locate(pointer, signed(distance), size.bits).err()
            }
            (Fault::InvalidWrite, &[pointer, distance, size]) => {
                memory.locate(pointer, signed(distance), size.bits).err().or(Some(Misuse::ReadOnly))
            }
            (Fault::InvalidFree, &[pointer]) => memory.check_release(pointer, Storage::Heap).err(),
            _ => None,
        };
        if fault != Fault::LostMemory {
            return Stop::Error(edge);
        }
        match self.lost_blocks(program, program[edge].from) {
            None => Stop::Lost(Cause::UnknownValue(self.latest_unknown)),
            Some(lost) if !lost.is_empty() => Stop::Error(edge),
            Some(_) if operands.is_empty() => Stop::Exited(edge),
            Some(_) => Stop::Lost(Cause::UnfinishedWithBlocks),
        }
    }

    fn fill(&mut self, pointer: Value, size: u64, byte: Option<Value>) -> Result<(), Stop> {
        if size == 0 {
            return Ok(());
        }
        self.memory.check_write(pointer, size).map_err(|misuse| self.undefined(misuse))?;
        if !self.memory.fill(pointer.bits, size, byte) {
            return Err(Stop::Lost(Cause::TooMuchMemory));
        }
        self.steps += size.min(1 << 20) / 8;
        self.check_size()
    }

    /// Blank bytes get their values first, so that the copy and the original agree.
    fn copy(
        &mut self,
        chooser: &mut dyn Chooser,
        to: Value,
        from: Value,
        size: u64,
    ) -> Result<(), Stop> {
        if size == 0 {
            return Ok(());
        }
        let valid = self.memory.locate(from, 0, size).and(self.memory.check_write(to, size));
        valid.map_err(|misuse| self.undefined(misuse))?;
        if size > BUDGETS.bytes {
            return Err(Stop::Lost(Cause::TooMuchMemory));
        }
        let at = |pointer: Value, offset| Value { bits: pointer.bits + offset, ..pointer };
        let word = self.memory.space.pointer;
        let unit = if size.is_multiple_of(word.bytes()) { word } else { Scalar::BYTE };
        for offset in (0..size).step_by(unit.bytes() as usize) {
            self.load(chooser, at(from, offset), unit)?;
        }
        let bytes = (0..size).map(|offset| self.load(chooser, at(from, offset), Scalar::BYTE));
        for (offset, byte) in (0..).zip(bytes.collect::<Result<Vec<_>, _>>()?) {
            self.store(at(to, offset), Scalar::BYTE, byte)?;
        }
        self.steps += 4 * size;
        Ok(())
    }

    /// Makes all memory unknown that the pointers lead to.
    fn havoc(&mut self, pointers: Vec<Value>, edge: EdgeId) {
        for number in self.reachable_from(pointers).numbers {
            let start = self.memory.space.start_of(number);
            let Some(object) = self.memory.object(start) else { continue };
            if object.is_alive() && object.life != Life::ReadOnly {
                self.steps += 4 * object.size.min(1 << 10);
                self.memory.fill(start, object.size, Some(Value::UNKNOWN));
                self.latest_unknown = Some(edge);
            }
        }
    }

    /// The caller, if the call may lead to another activation of it.
    pub(super) fn reentered(program: &Program, call: EdgeId) -> Option<FunctionId> {
        let caller = program[program[call].from].function;
        let callee = program[call].action.callee()?;
        (program[caller].is_recursive && program[callee].is_recursive).then_some(caller)
    }

    fn enter(
        &mut self,
        program: &Program,
        edge: EdgeId,
        callee: FunctionId,
        first: Register,
    ) -> Result<(), Stop> {
        if self.calls.len() >= BUDGETS.call_depth {
            return Err(Stop::Lost(Cause::TooDeep));
        }
        if let Some(caller) = Self::reentered(program, edge) {
            self.saved.extend(program[caller].locals.iter().map(|it| self.registers[it.index()]));
        }
        for (argument, parameter) in (first as usize..).zip(&program[callee].parameters) {
            self.registers[parameter.index()] = self.registers[argument];
        }
        self.calls.push(edge);
        self.go_to(program[callee].entry);
        if self.code.mode == Mode::Stepping { Err(Stop::Entered(edge)) } else { Ok(()) }
    }

    pub(super) fn leave(&mut self, program: &Program, callee: FunctionId) -> Result<(), Stop> {
        let result = program[callee].result.map(|result| self.registers[result.index()]);
        let Some(edge) = self.calls.pop() else {
            self.finish_thread(result.unwrap_or_default());
            return Err(Stop::Finished);
        };
        if let Some(caller) = Self::reentered(program, edge) {
            let locals = &program[caller].locals;
            let saved = self.saved.drain(self.saved.len() - locals.len()..);
            for (local, value) in locals.iter().zip(saved) {
                self.registers[local.index()] = value;
            }
        }
        if let Some((target, result)) = program[edge].action.target().zip(result) {
            self.registers[target.index()] = result;
        }
        self.go_to(program[edge].to);
        if self.code.mode == Mode::Stepping { Err(Stop::Returned(edge)) } else { Ok(()) }
    }
}
