//! The interpreter's loop.

use heaplight_c::{EdgeId, Program, Query, Scalar, Storage};

use super::code::{Instruction, Label, Register};
use super::{BUDGETS, Cause, Choice, Chooser, Life, Machine, Misuse, Origin, Stop, Value};

/// What an instruction outside the inner loop costs, in steps.
const SLOW_STEP: u64 = 8;

impl Machine {
    /// Runs the running thread for about `fuel` steps.
    pub fn run(&mut self, program: &Program, chooser: &mut dyn Chooser, fuel: u64) -> Stop {
        let limit = self.steps.saturating_add(fuel);
        while self.steps < limit {
            let done = self.compute(limit - self.steps);
            if let Err(stop) = done.and_then(|()| self.interact(program, chooser)) {
                return stop;
            }
        }
        Stop::Paused
    }

    /// In [`super::Mode::Stepping`], takes one edge. Where that fails, the thread stays before it.
    pub fn step(&mut self, program: &Program, chooser: &mut dyn Chooser) -> Stop {
        let Some(location) = self.location else { return Stop::Finished };
        self.go_to(location);
        self.run(program, chooser, u64::MAX)
    }

    /// The inner loop: it runs while the instructions need nothing but registers.
    fn compute(&mut self, fuel: u64) -> Result<(), Stop> {
        let instructions = &self.code.instructions[..];
        let registers = &mut self.registers[..];
        let space = self.memory.space;
        let mut next = self.next as usize;
        let mut left = fuel;
        while left > 0 {
            left -= 1;
            let read = |register: Register| registers[register as usize];
            let both = |[first, second]: [Register; 2]| {
                (
                    read(first).bits,
                    read(second).bits,
                    read(first).is_unknown | read(second).is_unknown,
                )
            };
            let result = |bits, is_unknown| Value { bits, is_unknown, is_uninitialised: false };
            let (to, value) = match instructions[next] {
                Instruction::Move { to, from } => (to, read(from)),
                Instruction::Add { to, operands, scalar } => {
                    let (first, second, is_unknown) = both(operands);
                    (to, result(scalar.truncate(first.wrapping_add(second)), is_unknown))
                }
                Instruction::Advance { to, operands } => {
                    let (pointer, distance, is_unknown) = both(operands);
                    let bits = space.pointer.truncate(pointer.wrapping_add(distance));
                    if space.number(bits) != space.number(pointer) {
                        break;
                    }
                    (to, Value { bits, is_unknown, ..read(operands[0]) })
                }
                Instruction::Binary { to, operands, scalar, operator } => {
                    let (first, second, is_unknown) = both(operands);
                    (to, result(operator.apply(scalar, first, second), is_unknown))
                }
                Instruction::Convert { to, from, scalars } => {
                    let Value { bits, is_unknown, .. } = read(from);
                    (to, result(scalars[0].convert(bits, scalars[1]), is_unknown))
                }
                Instruction::Select { to, test, arms } => {
                    let arm = read(arms[usize::from(read(test).bits == 0)]);
                    (to, Value { is_unknown: arm.is_unknown | read(test).is_unknown, ..arm })
                }
                Instruction::Jump(target) => {
                    next = target as usize;
                    continue;
                }
                Instruction::IfEqual { operands, targets }
                | Instruction::IfLess { operands, targets, .. } => {
                    let (first, second, is_unknown) = both(operands);
                    if is_unknown {
                        return Err(Stop::Lost(Cause::UnknownValue(self.latest_unknown)));
                    }
                    let holds = match instructions[next] {
                        Instruction::IfLess { sign, .. } => {
                            let flip = sign.map_or(0, |bit| 1 << bit);
                            first ^ flip < second ^ flip
                        }
                        _ => first == second,
                    };
                    next = if holds { targets[0] } else { targets[1] } as usize;
                    if !self.is_covered[next] {
                        self.is_covered[next] = true;
                        self.novelty = Some(self.choices.len());
                    }
                    continue;
                }
                _ => break,
            };
            registers[to as usize] = value;
            next += 1;
        }
        self.next = next as Label;
        self.steps += fuel - left;
        Ok(())
    }

    /// Runs the next instruction, if it is one that the inner loop leaves alone.
    fn interact(&mut self, program: &Program, chooser: &mut dyn Chooser) -> Result<(), Stop> {
        self.next += 1;
        self.steps += SLOW_STEP;
        match self.code.instructions[self.next as usize - 1] {
            Instruction::Load { to, address, scalar } => {
                self.registers[to as usize] = self.load(chooser, self.known(address)?, scalar)?;
            }
            Instruction::Store { address, from, scalar } => {
                self.store(self.known(address)?, scalar, self.registers[from as usize])?
            }
            Instruction::Query { to, pointer, query } => {
                self.registers[to as usize] = self.query(query, self.registers[pointer as usize]);
            }
            Instruction::Advance { to, operands } => {
                self.registers[to as usize] = self.advance(operands)
            }
            Instruction::Perform { edge, first } => self.perform(program, chooser, edge, first)?,
            Instruction::Return(function) => self.leave(program, function)?,
            Instruction::Stuck => return Err(Stop::Stuck),
            Instruction::Took(edge) => {
                self.go_to(program[edge].to);
                return Err(Stop::Took(edge));
            }
            _ => self.next -= 1,
        }
        Ok(())
    }

    /// The edge whose instruction is running.
    fn edge(&self) -> EdgeId {
        self.code.edges[self.next as usize - 1]
    }

    pub(super) fn known(&self, register: Register) -> Result<Value, Stop> {
        match self.registers[register as usize] {
            Value { is_unknown: true, .. } => {
                Err(Stop::Lost(Cause::UnknownValue(self.latest_unknown)))
            }
            value => Ok(value),
        }
    }

    pub(super) fn undefined(&mut self, misuse: Misuse) -> Stop {
        self.misuse = Some(misuse);
        Stop::Undefined(self.edge())
    }

    /// A pointer cannot get from one object to another. Arithmetic on null, as in `offsetof`, is fine.
    fn advance(&mut self, [pointer, distance]: [Register; 2]) -> Value {
        let pointer = self.registers[pointer as usize];
        let distance = self.registers[distance as usize];
        let space = self.memory.space;
        let bits = space.pointer.truncate(pointer.bits.wrapping_add(distance.bits));
        let has_strayed = space.number(bits) != space.number(pointer.bits)
            && (self.memory.object(pointer.bits).is_some() || self.memory.object(bits).is_some());
        if has_strayed {
            self.latest_unknown = Some(self.edge());
        }
        Value {
            bits,
            is_unknown: has_strayed || pointer.is_unknown || distance.is_unknown,
            ..pointer
        }
    }

    pub(super) fn query(&self, query: Query, pointer: Value) -> Value {
        let object = self.memory.object(pointer.bits).filter(|_| !pointer.is_uninitialised);
        let life = object.map_or(Life::Absent, |object| object.life);
        let bits = match query {
            Query::Object => self.memory.space.number(pointer.bits),
            Query::Offset => self.memory.space.offset(pointer.bits),
            Query::Size => match object {
                Some(object) if object.is_alive() && life != Life::Foreign => object.size,
                _ => 0,
            },
            Query::IsOnHeap => (life == Life::Alive(Storage::Heap)).into(),
            Query::IsReadOnly => matches!(life, Life::ReadOnly | Life::Constant).into(),
        };
        Value { bits, is_unknown: pointer.is_unknown, is_uninitialised: false }
    }

    /// Records a choice. A pointer that is chosen may lead outside the program.
    pub(super) fn choose(
        &mut self,
        origin: Origin,
        scalar: Scalar,
        chosen: Option<u64>,
    ) -> Result<Value, Stop> {
        let Some(value) = chosen.map(|value| scalar.truncate(value)) else {
            self.latest_unknown = Some(self.edge());
            return Ok(Value::UNKNOWN);
        };
        if self.choices.len() >= BUDGETS.choices {
            return Err(Stop::Lost(Cause::TooManyInputs));
        }
        self.choices.push(Choice { origin, scalar, value });
        Ok(Value::exact(value))
    }

    pub(super) fn load(
        &mut self,
        chooser: &mut dyn Chooser,
        pointer: Value,
        scalar: Scalar,
    ) -> Result<Value, Stop> {
        let (object, offset) = match self.memory.locate(pointer, 0, scalar.bytes()) {
            Ok(found) => found,
            Err(misuse) => return Err(self.undefined(misuse)),
        };
        if let Some(value) = object.read(offset, scalar.bytes()) {
            return Ok(value);
        }
        let address = pointer.bits;
        let chosen =
            self.choose(Origin::Memory(address), scalar, chooser.memory(address, scalar))?;
        self.memory.settle(address, scalar.bytes(), Value { is_uninitialised: true, ..chosen });
        if scalar == self.memory.space.pointer {
            self.memory.admit(chosen.bits);
        }
        self.check_size()?;
        self.load(chooser, pointer, scalar)
    }

    pub(super) fn store(
        &mut self,
        pointer: Value,
        scalar: Scalar,
        value: Value,
    ) -> Result<(), Stop> {
        let before = self.memory.stored;
        if let Err(misuse) = self.memory.store(pointer, scalar.bytes(), value) {
            return Err(self.undefined(misuse));
        }
        self.steps += (self.memory.stored - before) / 8;
        self.check_size()
    }

    pub(super) fn check_size(&self) -> Result<(), Stop> {
        if self.memory.is_too_large() { Err(Stop::Lost(Cause::TooMuchMemory)) } else { Ok(()) }
    }
}
