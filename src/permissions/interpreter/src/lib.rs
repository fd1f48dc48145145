//! What a program of the permission language means. This crate shares nothing with the provers.
//!
//! A *run* starts one member in a concrete state that meets its precondition, iterates its loops,
//! and enters the bodies of the methods that it calls. It *fails* if it reaches a written claim that
//! is false there, an undefined operation, or a location that the member does not own.
//!
//! What only serves a proof has no effect. The member keeps all that it owns inside loops and
//! calls, and a predicate counts as its contents (the equirecursive reading of Summers and
//! Drossopoulou, "A Formal Semantics for Isorecursive and Equirecursive State Abstractions", 2013).
//! So no run fails for want of a `fold`, an invariant or a lemma, and a member with a failing run
//! must never verify.
//!
//! All that the program leaves open is a choice: inputs, the initial heap, uninterpreted functions
//! and the schedule. A list of choices fixes a run, and [`Interpreter::search`] tries many lists.

mod assertions;
mod chalice;
mod check;
mod choices;
mod domains;
mod evaluate;
mod execute;
mod functions;
mod inhale;
mod machine;
mod members;
mod operators;
mod outcome;
mod quantifiers;
mod record;
mod search;
mod state;
mod termination;
mod theory;
mod value;
mod wands;

use chalice::code::Code;
use choices::Choices;
use heaplight_ivl::{AsWritten, Name, Program};
use heaplight_source::Span;
use machine::{Dialect, Machine};
pub use members::Member;
pub use outcome::{Failure, Fault, Undecided};
pub use record::{FailingRun, Step, StepKind};
pub use search::{Budgets, Finding};
pub use state::{Address, Cell, Chunk, State};
use theory::Theory;
pub use value::{Fraction, Value};

pub struct Interpreter {
    written: AsWritten,
    theory: Theory,
    /// Only a Chalice program has it.
    code: Option<Code>,
    trusts_termination: bool,
}

impl Interpreter {
    /// With `trusts_termination`, a function without `decreases` is taken to end.
    pub fn of_viper(written: AsWritten, trusts_termination: bool) -> Interpreter {
        Interpreter { theory: Theory::of(&written), written, code: None, trusts_termination }
    }

    pub fn of_chalice(
        source: &heaplight_chalice::typed::Program,
        trusts_termination: bool,
    ) -> Interpreter {
        let (program, code) = chalice::translate::translate(source);
        let written = AsWritten { program, ..AsWritten::default() };
        Interpreter { code: Some(code), ..Interpreter::of_viper(written, trusts_termination) }
    }

    pub fn program(&self) -> &Program {
        &self.written.program
    }

    /// Each member, with its name and its span.
    pub fn members(&self) -> Vec<(Member, Name, Span)> {
        members::members(self.program())
    }

    /// Looks for a failing run of the member. The same search always gives the same finding.
    pub fn search(&self, member: Member, budgets: Budgets) -> Finding {
        search::search(budgets, &|choices: Choices, is_recorded| {
            let dialect = if self.code.is_some() { Dialect::Chalice } else { Dialect::Viper };
            let mut machine = Machine::new(&self.written, &self.theory, dialect, choices);
            machine.trusts_termination = self.trusts_termination;
            machine.fuel = budgets.steps_of_a_run;
            machine.steps = is_recorded.then(Vec::new);
            let ending = match (member, &self.code) {
                (Member::Method(method), Some(code)) => {
                    chalice::threads::run(&mut machine, code, method)
                }
                _ => machine.run(member),
            };
            machine.finish(ending)
        })
    }
}
