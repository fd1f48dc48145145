use std::rc::Rc;

use rustc_hash::FxHashSet;

use heaplight_c::{EdgeId, ObjectId, Program, Scalar, VariableId};

use super::code::{Instruction, Label, Register};
use super::memory::{Byte, Memory};
use super::{Choice, Chooser, Code, Counterexample, Origin, Witness};

pub(super) const MOST_BYTES: u64 = 1 << 25;
pub(super) const MOST_CHOICES: usize = 1 << 21;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Error(EdgeId),
    /// The run is over, or an assumption has dropped it.
    Finished,
    /// The run cannot be followed further, because of what this noun phrase names.
    Lost(Rc<str>),
    /// The fuel is spent. The run can go on.
    Paused,
    /// In code for watching, this edge has just been taken. The run can go on.
    Noted(EdgeId),
    /// Likewise, the call on this edge is next.
    Calling(EdgeId),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    pub(super) bits: u64,
    pub(super) is_approximated: bool,
}

pub struct Machine {
    pub(super) code: Rc<Code>,
    pub(super) next: Label,
    pub(super) registers: Vec<Value>,
    pub(super) memory: Memory,
    /// For each open call, where to go on and the edge that made it.
    pub(super) calls: Vec<(Label, EdgeId)>,
    /// The locals of suspended activations of recursive functions.
    pub(super) saved: Vec<Value>,
    pub(super) approximation: Rc<str>,
    pub choices: Vec<Choice>,
    /// The instructions that a branch has led to in any run.
    is_covered: Vec<bool>,
    /// How many choices this run had made when it last covered a new branch.
    pub novelty: Option<usize>,
    /// Variables with the literals that they meet. Two states are of one kind if each of these
    /// variables lies alike among its literals.
    pub watched: Vec<(VariableId, Vec<i128>)>,
    pub(super) kinds: FxHashSet<u64>,
    /// How many choices this run had made whenever it read an input in a new kind of state.
    pub new_states: Vec<usize>,
    /// The steps taken, with rarer ones weighted by their cost.
    pub steps: u64,
}

pub(super) fn lost<T>(cause: &str) -> Result<T, End> {
    Err(End::Lost(cause.into()))
}

impl Machine {
    pub fn new(program: &Program, code: Rc<Code>) -> Machine {
        let mut machine = Machine {
            next: 0,
            registers: code
                .registers
                .iter()
                .map(|&bits| Value { bits, is_approximated: false })
                .collect(),
            memory: Memory::default(),
            calls: Vec::new(),
            saved: Vec::new(),
            approximation: "".into(),
            choices: Vec::new(),
            is_covered: vec![false; code.instructions.len()],
            novelty: None,
            watched: Vec::new(),
            kinds: FxHashSet::default(),
            new_states: Vec::new(),
            steps: 0,
            code,
        };
        machine.restart(program);
        machine
    }

    /// Runs a witness, and says why if it does not reach the error.
    pub fn replay(
        &mut self,
        program: &Program,
        mut witness: Witness,
    ) -> Result<Counterexample, Rc<str>> {
        self.restart(program);
        match self.run(program, &mut witness, 5_000_000) {
            End::Error(error) => Ok(self.counterexample(error)),
            End::Lost(cause) => Err(cause),
            _ => Err("memory or addresses that are only approximated".into()),
        }
    }

    pub fn counterexample(&self, error: EdgeId) -> Counterexample {
        Counterexample { choices: self.choices.clone(), error }
    }

    /// Registers keep their values, since every variable is written before it is read.
    pub fn restart(&mut self, program: &Program) {
        self.next = self.code.entries[program.start.index()];
        self.memory.clear();
        self.calls.clear();
        self.saved.clear();
        self.choices.clear();
        self.novelty = None;
        self.new_states.clear();
        self.steps += 50;
    }

    pub fn variable(&self, variable: VariableId) -> Option<u64> {
        let value = self.registers[variable.index()];
        (!value.is_approximated).then_some(value.bits)
    }

    pub fn peek(&self, address: u64, scalar: Scalar) -> Option<u64> {
        self.memory.word(address, scalar.bytes())
    }

    pub fn open_calls(&self) -> impl Iterator<Item = EdgeId> {
        self.calls.iter().map(|call| call.1)
    }

    pub fn run(&mut self, program: &Program, chooser: &mut dyn Chooser, fuel: u64) -> End {
        let limit = self.steps + fuel;
        while self.steps < limit {
            let done =
                self.compute(limit - self.steps).and_then(|()| self.interact(program, chooser));
            if let Err(end) = done {
                return end;
            }
        }
        End::Paused
    }

    /// The inner loop: it runs while the instructions need nothing but registers.
    fn compute(&mut self, fuel: u64) -> Result<(), End> {
        let (instructions, registers) = (&self.code.instructions[..], &mut self.registers[..]);
        let (mut next, mut left) = (self.next as usize, fuel);
        while left > 0 {
            left -= 1;
            let both = |[first, second]: [Register; 2]| {
                let (first, second) = (registers[first as usize], registers[second as usize]);
                (first.bits, second.bits, first.is_approximated | second.is_approximated)
            };
            let (to, bits, is_approximated) = match instructions[next] {
                Instruction::Move { to, from } => {
                    let (bits, _, mark) = both([from, from]);
                    (to, bits, mark)
                }
                Instruction::Add { to, operands, scalar } => {
                    let (first, second, mark) = both(operands);
                    (to, scalar.truncate(first.wrapping_add(second)), mark)
                }
                Instruction::Binary { to, operands, scalar, operator } => {
                    let (first, second, mark) = both(operands);
                    (to, operator.apply(scalar, first, second), mark)
                }
                Instruction::Convert { to, from, scalars } => {
                    let (bits, _, mark) = both([from, from]);
                    (to, scalars[0].convert(bits, scalars[1]), mark)
                }
                Instruction::Select { to, test, arms } => {
                    let (_, bits, mark) =
                        both([test, arms[usize::from(registers[test as usize].bits == 0)]]);
                    (to, bits, mark)
                }
                Instruction::Jump(target) => {
                    next = target as usize;
                    continue;
                }
                Instruction::IfEqual { operands, targets }
                | Instruction::IfLess { operands, targets, .. } => {
                    let (first, second, is_approximated) = both(operands);
                    let holds = match instructions[next] {
                        Instruction::IfLess { sign, .. } => {
                            let flip = sign.map_or(0, |bit| 1 << bit);
                            first ^ flip < second ^ flip
                        }
                        _ => first == second,
                    };
                    if is_approximated {
                        return Err(End::Lost(self.approximation.clone()));
                    }
                    next = if holds { targets[0] } else { targets[1] } as usize;
                    if !self.is_covered[next] {
                        self.is_covered[next] = true;
                        self.novelty = Some(self.choices.len());
                    }
                    continue;
                }
                _ => break,
            };
            registers[to as usize] = Value { bits, is_approximated };
            next += 1;
        }
        self.next = next as Label;
        self.steps += fuel - left;
        Ok(())
    }

    /// Runs the next instruction, if it is one that the inner loop leaves alone.
    fn interact(&mut self, program: &Program, chooser: &mut dyn Chooser) -> Result<(), End> {
        self.next += 1;
        self.steps += 8;
        match self.code.instructions[self.next as usize - 1] {
            Instruction::Load { to, address, scalar, object } => {
                let address = self.access(program, address, scalar.bytes(), object)?;
                self.registers[to as usize] = self.load(program, chooser, address, scalar)?;
            }
            Instruction::Store { address, from, scalar, object } => {
                let address = self.access(program, address, scalar.bytes(), object)?;
                self.store(address, scalar.bytes(), self.registers[from as usize])?;
            }
            Instruction::Perform { edge, first } => self.perform(program, chooser, edge, first)?,
            Instruction::Return(function) => self.leave(program, function)?,
            Instruction::Announce(edge) => return Err(End::Calling(edge)),
            Instruction::Stop => return Err(End::Finished),
            Instruction::Note(edge) => return Err(End::Noted(edge)),
            _ => self.next -= 1,
        }
        Ok(())
    }

    pub(super) fn exact(&self, register: Register) -> Result<u64, End> {
        self.variable(VariableId(register)).ok_or_else(|| End::Lost(self.approximation.clone()))
    }

    pub(super) fn access(
        &self,
        program: &Program,
        address: Register,
        size: u64,
        object: Option<ObjectId>,
    ) -> Result<u64, End> {
        let address = self.exact(address)?;
        match self.memory.is_valid(program, address, size, object) {
            true if size <= MOST_BYTES => Ok(address),
            true => lost("more memory than can be replayed"),
            false => lost("an invalid access to memory"),
        }
    }

    pub(super) fn choose(
        &mut self,
        origin: Origin,
        scalar: Scalar,
        value: u64,
    ) -> Result<u64, End> {
        if self.choices.len() >= MOST_CHOICES {
            return lost("more inputs than can be replayed");
        }
        self.choices.push(Choice { origin, scalar, value: scalar.truncate(value) });
        Ok(scalar.truncate(value))
    }

    pub(super) fn load(
        &mut self,
        program: &Program,
        chooser: &mut dyn Chooser,
        address: u64,
        scalar: Scalar,
    ) -> Result<Value, End> {
        let addresses = address..address + scalar.bytes();
        if let Some(bits) = self.memory.word(address, scalar.bytes()) {
            return Ok(Value { bits, is_approximated: false });
        }
        if addresses.clone().any(|at| self.memory.get(at) == Byte::Approximated) {
            return Ok(Value { bits: 0, is_approximated: true });
        }
        let chosen =
            self.choose(Origin::Memory(address), scalar, chooser.memory(address, scalar))?;
        for (at, byte) in addresses.zip(chosen.to_le_bytes()) {
            if self.memory.get(at) == Byte::Unset {
                self.memory.set(at, Byte::Known(byte));
            }
        }
        if scalar == program.pointer {
            self.memory.admit(program, chosen);
        }
        self.load(program, chooser, address, scalar)
    }

    pub(super) fn store(&mut self, address: u64, bytes: u64, value: Value) -> Result<(), End> {
        for (at, byte) in (address..address + bytes).zip(value.bits.to_le_bytes()) {
            self.memory.set(
                at,
                if value.is_approximated { Byte::Approximated } else { Byte::Known(byte) },
            );
        }
        if self.memory.size() > MOST_BYTES {
            lost("more memory than can be replayed")
        } else {
            Ok(())
        }
    }
}
