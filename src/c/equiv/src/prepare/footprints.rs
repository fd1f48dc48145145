//! What each function may touch, and what may happen in it.

use std::collections::BTreeSet;

use heaplight_c::*;
use heaplight_source::Span;

use crate::Set;
use crate::calls::callees_first;
use crate::outside::Outside;

/// Globals that stand for the rest of the machine's state.
#[derive(Clone, Copy)]
pub struct Hidden {
    /// An array of bytes, whatever its declared type says.
    pub memory: VariableId,
    /// An array with the header of each allocated object.
    pub headers: VariableId,
    /// The number of the next object to be allocated.
    pub next_object: VariableId,
    /// All that the outside world has been told and asked so far.
    pub world: VariableId,
    /// Zero, until the run halts.
    pub status: VariableId,
}

/// What a function and its callees may touch, leaving out the threads that they start.
#[derive(Clone, Default)]
pub struct Footprint {
    /// The globals that are read or written.
    pub touched: BTreeSet<VariableId>,
    pub written: BTreeSet<VariableId>,
    /// The local objects, whose contents are dead after the call.
    pub frames: BTreeSet<ObjectId>,
    /// The same inputs may lead to different runs.
    pub chooses: bool,
    pub may_fault: bool,
    /// It has a loop or recursion, or it waits.
    pub may_repeat: bool,
    /// It calls `malloc` or `free`. Otherwise all that it allocates is gone when it returns.
    pub changes_heap: bool,
    /// It may leave a pointer where its caller can find it.
    pub may_publish: bool,
}

impl Hidden {
    pub fn add_to(program: &mut Program) -> Hidden {
        let (word, wide) = (program.pointer, Scalar::unsigned(64));
        let mut add = |name: &str, scalar| {
            program.add_variable(Variable::new(name, scalar, None, Span::default()))
        };
        Hidden {
            memory: add("‹memory›", wide),
            headers: add("‹sizes›", wide),
            next_object: add("‹objects›", word),
            world: add("‹output›", wide),
            status: add("‹exit›", wide),
        }
    }

    pub fn all(self) -> [VariableId; 5] {
        [self.memory, self.headers, self.next_object, self.world, self.status]
    }
}

impl Footprint {
    pub fn include(&mut self, other: &Footprint) {
        self.touched.extend(&other.touched);
        self.written.extend(&other.written);
        self.frames.extend(&other.frames);
        self.chooses |= other.chooses;
        self.may_fault |= other.may_fault;
        self.may_repeat |= other.may_repeat;
        self.changes_heap |= other.changes_heap;
        self.may_publish |= other.may_publish;
    }

    /// Whether a call leaves the variable changed.
    pub fn changes(&self, variable: VariableId, hidden: Hidden) -> bool {
        let is_bookkeeping = variable == hidden.headers || variable == hidden.next_object;
        self.written.contains(&variable) && (self.changes_heap || !is_bookkeeping)
    }

    fn write(&mut self, variable: VariableId) {
        self.touched.insert(variable);
        self.written.insert(variable);
    }

    fn add_reads(&mut self, program: &Program, part: &Expression, hidden: Hidden) {
        match part.kind {
            ExpressionKind::Variable(variable) if program[variable].owner.is_none() => {
                self.touched.insert(variable);
            }
            ExpressionKind::Load(_) => _ = self.touched.insert(hidden.memory),
            ExpressionKind::Query(query, _) if query.reads_header() => {
                self.touched.insert(hidden.headers);
            }
            ExpressionKind::Address { object, .. } => {
                if let ObjectKind::Local(_) = program[object].kind {
                    self.frames.insert(object);
                }
            }
            _ => {}
        }
    }

    fn add_action(&mut self, program: &Program, action: &Action, hidden: Hidden) {
        for expression in action.expressions() {
            expression.visit(&mut |part| self.add_reads(program, part, hidden));
        }
        let is_word = |scalar: Scalar| scalar.bits == program.pointer.bits;
        if let Some(target) = action.target().filter(|&target| program[target].owner.is_none()) {
            self.write(target);
            self.may_publish |= is_word(program[target].scalar) && target != hidden.status;
        }
        match action {
            Action::Store { value, .. } => {
                self.write(hidden.memory);
                self.may_publish |= is_word(value.scalar) || value.scalar.bits == 8;
            }
            Action::Copy { .. } => {
                self.write(hidden.memory);
                self.may_publish = true;
            }
            Action::Fill { byte, .. } => {
                self.write(hidden.memory);
                self.chooses |= byte.is_none();
            }
            Action::Thread(action) => {
                self.write(hidden.memory);
                self.may_repeat |= matches!(action, ThreadAction::Lock(_) | ThreadAction::Wait(_));
            }
            Action::Allocate { storage, .. } | Action::Release { storage, .. } => {
                self.write(hidden.headers);
                self.write(hidden.next_object);
                self.changes_heap |= *storage == Storage::Heap;
            }
            Action::External { writes, .. } => {
                self.write(hidden.world);
                self.touched.insert(hidden.memory);
                if !writes.is_empty() || Outside::of(action) == Some(Outside::Undefined) {
                    self.write(hidden.memory);
                    self.may_publish = true;
                }
            }
            Action::Input { source, .. } if source.is_from_outside() => self.write(hidden.world),
            Action::Input { .. } => self.chooses = true,
            Action::Approximate { operation, arguments, .. } if !operation.is_pure() => {
                self.touched.extend([hidden.memory, hidden.world]);
                self.chooses |= arguments.is_empty();
            }
            Action::Error { fault, .. } => self.may_fault |= *fault != Fault::Assertion,
            _ => {}
        }
    }
}

pub fn footprints(
    program: &Program,
    hidden: Hidden,
    registers: &Set<VariableId>,
) -> Vec<Footprint> {
    let mut all = vec![Footprint::default(); program.functions.len()];
    for (function, footprint) in program.function_ids().zip(&mut all) {
        for edge in program.edges_of(function) {
            footprint.add_action(program, &edge.action, hidden);
            footprint.may_repeat |=
                program[edge.from].is_loop_head || program[function].is_recursive;
        }
    }
    let calls = |function| {
        let edges =
            program.edges_of(function).filter(|it| matches!(it.action, Action::Call { .. }));
        edges.filter_map(|edge| edge.action.callee())
    };
    // A register is the business of the function that fills it; only the status travels further.
    let travels =
        |variable: &VariableId| !registers.contains(variable) || *variable == hidden.status;
    for group in callees_first(program.function_ids(), calls) {
        let mut joint = Footprint::default();
        for function in group.iter().flat_map(|&member| calls(member).chain([member])) {
            joint.include(&all[function.index()]);
        }
        joint.touched.retain(travels);
        joint.written.retain(travels);
        for member in group {
            let footprint = &mut all[member.index()];
            footprint.touched.retain(|variable| footprint.written.contains(variable));
            footprint.include(&joint);
        }
    }
    all
}
