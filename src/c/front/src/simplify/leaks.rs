//! The checks for leaks. A counter holds the number of blocks that are not freed.

use heaplight_source::Span;

use crate::BinaryOperator::{Add, Equal, LessEqual, Subtract};
use crate::*;

/// A run that never ends can lose a block too. So the machine is asked about every run that goes
/// through this many rounds of loops, and holds some block all the time.
const PATIENT_ROUNDS: u64 = 100_000;

const COUNT: Scalar = Scalar::unsigned(32);

/// `fault` is [`Fault::Leak`] or [`Fault::LostMemory`].
pub fn insert(program: &mut Program, fault: Fault) {
    let allocates =
        |edge: &Edge| matches!(edge.action, Action::Allocate { storage: Storage::Heap, .. });
    if !program.edges.iter().any(allocates) {
        return;
    }
    let number = |value| Expression::constant(value, COUNT);
    let counter = add_counter(program, "‹blocks›");
    let blocks = program.read(counter);
    let count = |operator, change| Action::Assign {
        target: counter,
        value: blocks.clone().binary(operator, change),
    };
    let is_clean = blocks.clone().binary(Equal, number(0));
    if fault == Fault::LostMemory {
        watch_long_runs(program, &is_clean);
    }
    for edge in program.edge_ids() {
        let Edge { from, span, .. } = program[edge];
        match program[edge].action.clone() {
            Action::Allocate { storage: Storage::Heap, .. } => {
                program.insert_after(edge, count(Add, number(1)));
            }
            Action::Release { address, storage: Storage::Heap } => {
                program.insert_at(from, count(Subtract, address.is_nonzero().convert(COUNT)), span);
            }
            Action::Exit { .. } => {
                program.insert_check(from, is_clean.clone(), Action::error(fault), span);
            }
            _ => {}
        }
    }
    let main = program.function_named("main").unwrap_or(program.start);
    let span = program[main].closing_brace();
    let last = program.append(program.start, Action::Skip);
    program.insert_check(program[last].from, is_clean, Action::error(fault), span);
}

fn add_counter(program: &mut Program, name: &str) -> VariableId {
    let variable = Variable::new(name, COUNT, None, Span::default());
    let target = program.add_variable(Variable { is_library: true, ..variable });
    let reset = Action::Assign { target, value: Expression::constant(0, COUNT) };
    program.prepend(program.start, [reset].into_iter(), program[program.start].span);
    target
}

fn watch_long_runs(program: &mut Program, is_clean: &Expression) {
    let number = |value| Expression::constant(value, COUNT);
    let target = add_counter(program, "‹rounds›");
    let rounds = program.read(target);
    let value = is_clean.clone().select(number(0), rounds.clone().binary(Add, number(1)));
    for at in program.location_ids() {
        let function = &program[program[at].function];
        if program[at].is_loop_head || function.is_recursive && function.entry == at {
            let span = program[at].span;
            let next = program.insert_at(at, Action::Assign { target, value: value.clone() }, span);
            let is_short = rounds.clone().binary(LessEqual, number(PATIENT_ROUNDS));
            let failure =
                Action::Error { fault: Fault::LostMemory, operands: vec![rounds.clone()] };
            program.insert_check(next, is_short, failure, span);
        }
    }
}
