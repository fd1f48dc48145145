//! Why a path stops early, and why a member is left without a verdict.

use std::fmt;

use heaplight_solver::Interrupt;

use crate::budgets::BUDGETS;

pub enum Halt {
    /// The path has run into an error or an undecided question, which is on record.
    Stuck,
    OutOfBudget,
    Interrupted(Interrupt),
}

pub type Run<T = ()> = Result<T, Halt>;

impl From<Interrupt> for Halt {
    fn from(interrupt: Interrupt) -> Halt {
        Halt::Interrupted(interrupt)
    }
}

/// Turns a stuck rule into `None`, for a caller that goes on without it.
pub fn unless_stuck<T>(result: Run<T>) -> Run<Option<T>> {
    match result {
        Err(Halt::Stuck) => Ok(None),
        other => other.map(Some),
    }
}

/// Its text becomes the reason of an `unknown` verdict.
#[derive(Clone, Copy)]
pub enum Undecided {
    TooManySteps,
    SolverBudget { line: u32 },
    InexactTerms { line: u32 },
    ApplyingInFunction,
    LoopWithTwoEntries { line: u32 },
}

impl fmt::Display for Undecided {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Undecided::TooManySteps => write!(out, "it takes more than {} steps", BUDGETS.steps),
            Undecided::SolverBudget { line } => {
                write!(out, "Z3 used up its budget on a question from line {line}.")
            }
            Undecided::InexactTerms { line } => write!(
                out,
                "Line {line} may depend on numbers or nested function bodies past their limits."
            ),
            Undecided::ApplyingInFunction => {
                write!(out, "`applying` inside a function is not supported")
            }
            Undecided::LoopWithTwoEntries { line } => write!(
                out,
                "the loop at line {line} can be entered at more than one place, which is not supported"
            ),
        }
    }
}
