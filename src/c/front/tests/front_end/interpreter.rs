//! Runs automata whose inputs do not matter, to check what the lowering means.

use std::rc::Rc;

use heaplight_c::{Action, EdgeId, InputSource, Program, Scalar};
use heaplight_c_semantics::machine::{Chooser, Code, Machine, Mode, Stop};

#[derive(Debug, PartialEq)]
pub enum End {
    Returned,
    Exited,
    Blocked,
    /// With the offset of the code that is responsible.
    Error(u32),
    Unknown,
}

/// Allocations succeed, and operands go in the usual order. All other choices are left open.
struct Open<'a>(&'a Program);

impl Chooser for Open<'_> {
    fn input(&mut self, _: &Machine, edge: EdgeId, _: Scalar) -> Option<u64> {
        use InputSource::{Allocation, Order};
        matches!(self.0[edge].action, Action::Input { source: Allocation | Order, .. }).then_some(0)
    }

    fn memory(&mut self, _: u64, _: Scalar) -> Option<u64> {
        None
    }
}

pub fn run(program: &Program) -> End {
    let mut machine = Machine::new(program, Rc::new(Code::new(program, Mode::Fast)));
    match machine.run(program, &mut Open(program), 10_000_000) {
        Stop::Finished => End::Returned,
        Stop::Exited(_) => End::Exited,
        Stop::Stuck => End::Blocked,
        Stop::Error(edge) | Stop::Undefined(edge) => End::Error(program[edge].span.start),
        _ => End::Unknown,
    }
}
