//! Runs automata whose inputs do not matter, to check what the lowering means.

use std::collections::BTreeMap;

use heaplight_c::*;

#[derive(Debug, PartialEq)]
pub enum End {
    Returned,
    Exited,
    Blocked,
    /// With the offset of the code that is responsible.
    Error(u32),
    Unknown(u32),
}

struct Machine<'a> {
    program: &'a Program,
    values: Vec<Option<u64>>,
    memory: BTreeMap<u64, u8>,
    heap_top: u64,
}

impl Environment for Machine<'_> {
    fn variable(&mut self, variable: VariableId) -> Option<u64> {
        self.values[variable.index()]
    }

    fn address(&mut self, object: ObjectId) -> Option<u64> {
        Some(self.program[object].address)
    }

    fn load(&mut self, address: u64, scalar: Scalar) -> Option<u64> {
        (address..address + scalar.bytes())
            .rev()
            .try_fold(0, |word, at| Some(word << 8 | u64::from(*self.memory.get(&at)?)))
    }
}

pub fn run(program: &Program) -> End {
    let values = vec![None; program.variables.len()];
    let mut machine =
        Machine { program, values, memory: BTreeMap::new(), heap_top: program.heap_start() };
    machine.call(program.start, Vec::new()).err().unwrap_or(End::Returned)
}

impl Machine<'_> {
    fn call(
        &mut self,
        function: FunctionId,
        arguments: Vec<Option<u64>>,
    ) -> Result<Option<u64>, End> {
        let function = &self.program[function];
        let saved: Vec<_> =
            function.locals.iter().map(|local| self.values[local.index()].take()).collect();
        function
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(parameter, value)| self.values[parameter.index()] = value);
        let mut at = function.entry;
        while at != function.exit {
            at = self.step(at)?;
        }
        let result = function.result.and_then(|result| self.variable(result));
        function
            .locals
            .iter()
            .zip(saved)
            .for_each(|(local, value)| self.values[local.index()] = value);
        Ok(result)
    }

    fn step(&mut self, at: LocationId) -> Result<LocationId, End> {
        let program = self.program;
        let edge = &program[*program[at].outgoing.first().ok_or(End::Blocked)?];
        let operands: Vec<_> =
            edge.action.expressions().iter().map(|operand| operand.evaluate(self)).collect();
        let known = |index: usize| operands[index].ok_or(End::Unknown(edge.span.start));
        let value = match &edge.action {
            Action::Assume { .. } => {
                return Ok(program[program[at].outgoing[usize::from(known(0)? == 0)]].to);
            }
            Action::Assign { .. } => operands[0],
            Action::Store { value, .. } => self.write(
                known(0)?,
                (0..value.scalar.bytes())
                    .map(|byte| Some((operands[1]? >> (8 * byte)) as u8))
                    .collect(),
            ),
            Action::Fill { .. } => self.write(
                known(0)?,
                vec![operands.get(2).and_then(|byte| Some((*byte)? as u8)); known(1)? as usize],
            ),
            Action::Copy { .. } => self.write(
                known(0)?,
                (known(1)?..known(1)? + known(2)?)
                    .map(|from| self.memory.get(&from).copied())
                    .collect(),
            ),
            Action::Allocate { .. } => {
                let top = (self.heap_top + known(0)? + 1).next_multiple_of(16);
                Some(std::mem::replace(&mut self.heap_top, top))
            }
            Action::Call { callee, .. } => self.call(*callee, operands.clone())?,
            Action::Error { .. } => return Err(End::Error(edge.span.start)),
            Action::Exit { .. } => return Err(End::Exited),
            Action::Skip | Action::Input { .. } | Action::Approximate { .. } => None,
            _ => return Err(End::Unknown(edge.span.start)),
        };
        edge.action.target().into_iter().for_each(|target| self.values[target.index()] = value);
        Ok(edge.to)
    }

    fn write(&mut self, address: u64, bytes: Vec<Option<u8>>) -> Option<u64> {
        for (at, byte) in (address..).zip(bytes) {
            match byte {
                Some(byte) => self.memory.insert(at, byte),
                None => self.memory.remove(&at),
            };
        }
        None
    }
}
