//! The errors that a run can have, and the checks that they belong to.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::BinaryOperator;

/// What went wrong at an [`super::Action::Error`]. Each says what its operands are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    Assertion,
    /// The pointer that the access starts from, its distance from there, and its size, in bytes.
    InvalidRead,
    /// As for a read.
    InvalidWrite,
    /// The index, and the length of an array that is a member or a row of a larger object.
    InvalidIndex,
    /// Arithmetic takes a pointer so far from its object that it could reach another. The pointer.
    StrayPointer,
    /// The pointer.
    InvalidFree,
    /// No pointer leads to some block any more. The automaton gets here whenever that may be so,
    /// and the machine decides. If the run would go on otherwise, there is an operand.
    LostMemory,
    /// Some block is still allocated at the end.
    Leak,
    DivisionByZero,
    BadShift,
    /// The two operands. A negation is a subtraction from zero.
    Overflow(BinaryOperator),
    FloatConversion,
    MissingReturn,
    BadArrayLength,
    Unsequenced,
    /// A standard function is called against its precondition.
    BadArgument,
}

/// A group of faults that gets one verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "CCheck")]
pub enum Check {
    Assertions,
    Memory,
    Leaks,
    Division,
    Shifts,
    Overflow,
    /// All other undefined behaviour.
    Other,
}

impl Fault {
    pub fn check(self) -> Check {
        match self {
            Fault::Assertion => Check::Assertions,
            Fault::InvalidRead
            | Fault::InvalidWrite
            | Fault::InvalidIndex
            | Fault::StrayPointer
            | Fault::InvalidFree => Check::Memory,
            Fault::LostMemory | Fault::Leak => Check::Leaks,
            Fault::DivisionByZero => Check::Division,
            Fault::BadShift => Check::Shifts,
            Fault::Overflow(_) => Check::Overflow,
            Fault::FloatConversion
            | Fault::MissingReturn
            | Fault::BadArrayLength
            | Fault::Unsequenced
            | Fault::BadArgument => Check::Other,
        }
    }
}
