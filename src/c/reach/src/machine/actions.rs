//! The actions that have no instruction of their own.

use heaplight_c::{Action, EdgeId, FunctionId, Program, Scalar};
use rustc_hash::FxHashSet;

use super::code::Register;
use super::memory::Byte;
use super::run::{MOST_BYTES, MOST_CHOICES, Value, lost};
use super::{Chooser, End, Machine, Origin};

const DEEPEST_CALL: usize = 100_000;

impl Machine {
    pub(super) fn perform(
        &mut self,
        program: &Program,
        chooser: &mut dyn Chooser,
        edge: EdgeId,
        first: Register,
    ) -> Result<(), End> {
        let exact = |bits| Value { bits, is_approximated: false };
        match &program[edge].action {
            Action::Input { target, .. } => {
                self.classify_state(program, edge);
                let scalar = program[*target].scalar;
                let bits = self.choose(Origin::Input(edge), scalar, chooser.input(edge, scalar))?;
                if program[*target].pointee_size.is_some() {
                    self.memory.admit(program, bits);
                }
                self.registers[target.index()] = exact(bits);
            }
            Action::Approximate { target, operation, .. } => {
                self.approximation = operation.to_string().into();
                self.registers[target.index()] = Value { bits: 0, is_approximated: true };
            }
            Action::Fill { byte, .. } => {
                let size = self.exact(first + 1)?;
                let start = self.access(program, first, size, None)?;
                for at in start..start + size {
                    match byte {
                        Some(_) => self.store(at, 1, self.registers[first as usize + 2])?,
                        None if self.memory.get(at) == Byte::Unset => {}
                        None => self.memory.set(at, Byte::Unset),
                    }
                }
                self.steps += 2 * size;
            }
            Action::Copy { .. } => self.copy(program, chooser, first)?,
            Action::Allocate { target, .. } => {
                match self.memory.allocate(program, self.exact(first)?) {
                    Some(address) if self.memory.size() <= MOST_BYTES => {
                        self.registers[target.index()] = exact(address)
                    }
                    _ => return lost("more memory than can be replayed"),
                }
            }
            Action::External { name, writes, .. } if !writes.is_empty() => {
                let pointers = (first..).take(writes.len()).map(|pointer| self.exact(pointer));
                let pointers = pointers.collect::<Result<_, _>>()?;
                self.approximation = format!("what `{name}` writes").into();
                self.spoil(program, pointers)?;
            }
            Action::Call { callee, .. } => self.enter(program, edge, *callee, first)?,
            Action::Error { .. } => return Err(End::Error(edge)),
            Action::Exit { .. } => return Err(End::Finished),
            Action::Unsupported { reason } => return lost(reason),
            Action::Thread(_) => return lost("threads"),
            _ => {}
        }
        Ok(())
    }

    fn classify_state(&mut self, program: &Program, edge: EdgeId) {
        if self.watched.is_empty() || self.kinds.len() > MOST_CHOICES {
            return;
        }
        let mut kind = u64::from(edge.0);
        for (variable, literals) in &self.watched {
            let number = program[*variable].scalar.number(self.registers[variable.index()].bits);
            let place = literals.binary_search(&number).map_or_else(|gap| 2 * gap, |at| 2 * at + 1);
            kind = kind.wrapping_mul(0x100_0000_01b3).wrapping_add(place as u64);
        }
        self.steps += 3 * self.watched.len() as u64;
        if self.kinds.insert(kind) {
            self.new_states.push(self.choices.len());
        }
    }

    fn copy(
        &mut self,
        program: &Program,
        chooser: &mut dyn Chooser,
        first: Register,
    ) -> Result<(), End> {
        let size = self.exact(first + 2)?;
        let to = self.access(program, first, size, None)?;
        let from = self.access(program, first + 1, size, None)?;
        let word = program.pointer.bytes();
        let unit = if size % word == 0 { program.pointer } else { Scalar::BYTE };
        let offsets = (0..size).step_by(unit.bytes() as usize);
        let read = offsets.clone().map(|offset| self.load(program, chooser, from + offset, unit));
        for (offset, value) in offsets.zip(read.collect::<Result<Vec<_>, _>>()?) {
            self.store(to + offset, unit.bytes(), value)?;
        }
        self.steps += 4 * size;
        Ok(())
    }

    /// Marks as approximated all memory that the pointers lead to.
    fn spoil(&mut self, program: &Program, mut pointers: Vec<u64>) -> Result<(), End> {
        let mut seen = FxHashSet::default();
        while let Some(pointer) = pointers.pop() {
            let Some(region) = self.memory.region(program, pointer) else { continue };
            for at in
                Some(region.clone()).filter(|_| seen.insert(region.start)).into_iter().flatten()
            {
                pointers.extend(self.memory.word(at, program.pointer.bytes()));
                self.store(at, 1, Value { bits: 0, is_approximated: true })?;
                self.steps += 4;
            }
        }
        Ok(())
    }

    fn enter(
        &mut self,
        program: &Program,
        edge: EdgeId,
        callee: FunctionId,
        first: Register,
    ) -> Result<(), End> {
        if self.calls.len() >= DEEPEST_CALL {
            return lost("deeper calls than can be replayed");
        }
        let function = &program[callee];
        if function.is_recursive {
            self.saved.extend(function.locals.iter().map(|local| self.registers[local.index()]));
        }
        for (argument, parameter) in (first as usize..).zip(&function.parameters) {
            self.registers[parameter.index()] = self.registers[argument];
        }
        self.calls.push((self.next, edge));
        self.next = self.code.entries[callee.index()];
        Ok(())
    }

    pub(super) fn leave(&mut self, program: &Program, callee: FunctionId) -> Result<(), End> {
        let (next, edge) = self.calls.pop().ok_or(End::Finished)?;
        let function = &program[callee];
        let result = function.result.map(|result| self.registers[result.index()]);
        if function.is_recursive {
            let saved = self.saved.drain(self.saved.len() - function.locals.len()..);
            function
                .locals
                .iter()
                .zip(saved)
                .for_each(|(local, value)| self.registers[local.index()] = value);
        }
        if let Some((target, result)) = program[edge].action.target().zip(result) {
            self.registers[target.index()] = result;
        }
        self.next = next;
        Ok(())
    }
}
