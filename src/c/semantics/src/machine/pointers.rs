//! Which objects the pointers of a state lead to. As in a conservative garbage collector, every
//! word that looks like a pointer counts as one.

use std::collections::BTreeSet;

use heaplight_c::{FunctionId, LocationId, ObjectKind, Program, Storage};

use super::{Life, Machine, Object, Value};

#[derive(Default)]
pub(super) struct Reachable {
    pub numbers: BTreeSet<u64>,
    /// An unknown value on the way might be a pointer to anything.
    pub is_incomplete: bool,
}

impl Machine {
    pub(super) fn reachable_from(&self, mut pending: Vec<Value>) -> Reachable {
        let space = self.memory.space;
        let mut reachable = Reachable::default();
        while let Some(pointer) = pending.pop() {
            reachable.is_incomplete |= pointer.is_unknown;
            if let Some(object) = pointer.known().and_then(|address| self.memory.object(address))
                && reachable.numbers.insert(space.number(pointer.bits))
            {
                pending.extend(object.words(space.pointer.bytes()));
            }
        }
        reachable
    }

    fn start_of(&self, number: usize) -> Value {
        Value::exact(self.memory.space.start_of(number as u64))
    }

    /// The blocks on the heap that are not freed, by their addresses.
    fn blocks(&self) -> impl Iterator<Item = (u64, &Object)> {
        let objects = self.memory.objects.iter().enumerate();
        let blocks = objects.filter(|(_, object)| object.life == Life::Alive(Storage::Heap));
        blocks.map(|(number, object)| (self.start_of(number).bits, object))
    }

    /// The blocks to which no pointer leads, while the running thread is at a location.
    /// None if the machine cannot tell.
    pub(super) fn lost_blocks(&self, program: &Program, at: LocationId) -> Option<Vec<u64>> {
        let function = program[at].function;
        let callers = self.calls.iter().map(|&call| program[program[call].from].function);
        let active: BTreeSet<FunctionId> = callers.chain([function]).collect();
        let is_in_scope = |owner: Option<FunctionId>| owner.is_none_or(|it| active.contains(&it));
        let mut roots = self.saved.clone();
        for (variable, &value) in
            program.variables.iter().zip(&self.registers[..self.code.variables])
        {
            let is_named = !variable.is_temporary || variable.owner.is_none();
            if is_named
                && is_in_scope(variable.owner)
                && variable.scalar.bits == program.pointer.bits
            {
                roots.push(value);
            }
        }
        // A temporary keeps a block only while the rest of its statement needs it.
        let sites = self.calls.iter().map(|&call| program[call].to).chain([at]);
        roots.extend(
            sites.flat_map(|site| self.code.live(site)).map(|it| self.registers[it.index()]),
        );
        roots.extend(self.threads.iter().flat_map(|thread| thread.values()));
        for object in &program.objects {
            if !matches!(object.kind, ObjectKind::Local(owner) if !active.contains(&owner)) {
                roots.push(Value::exact(object.address));
            }
        }
        let reachable = self.reachable_from(roots);
        let is_lost =
            |address: &u64| !reachable.numbers.contains(&self.memory.space.number(*address));
        let lost: Vec<u64> = self.blocks().map(|(address, _)| address).filter(is_lost).collect();
        let others_run = self.threads.iter().any(|thread| thread.location().is_some());
        let lacks_locals = self.has_dropped_locals && (others_run || function != program.start);
        (lost.is_empty() || !reachable.is_incomplete && !lacks_locals).then_some(lost)
    }

    /// Makes the numbers of dead objects available again if nothing points to them, so that a loop
    /// that allocates and frees can come back to an earlier state. All threads must be suspended.
    pub(super) fn recycle(&mut self) {
        let objects = &self.memory.objects;
        if !objects.iter().any(|object| matches!(object.life, Life::Ended(..))) {
            return;
        }
        let mut roots: Vec<Value> = self.globals().collect();
        roots.extend(self.threads.iter().flat_map(|thread| thread.values()));
        roots.extend(
            (0..objects.len()).filter(|&it| objects[it].is_alive()).map(|it| self.start_of(it)),
        );
        let reachable = self.reachable_from(roots);
        let memory = &mut self.memory;
        for (number, object) in (0..).zip(&mut memory.objects) {
            if matches!(object.life, Life::Ended(..)) && !reachable.numbers.contains(&number) {
                *object = Object::new(0, Life::Absent, None);
                memory.recycled.push(number);
            }
        }
        memory.recycled.sort_unstable_by(|left, right| right.cmp(left));
        while memory.recycled.first() == Some(&(memory.objects.len() as u64 - 1)) {
            memory.recycled.remove(0);
            memory.objects.pop();
        }
    }
}
