//! Control-flow automata: what the engines see of a C program.
//!
//! **Values** are bit-vectors of 1 to 64 bits. Pointers are unsigned integers.
//!
//! **Variables** are the scalars that no pointer can reach, among them the members of structs
//! whose address is never used. Every path writes a variable before it reads it, so an engine
//! needs no initial values, neither at the start nor at a call.
//!
//! **Memory** holds everything else. It is one little-endian array of bytes, arbitrary at the
//! start. Objects lie at fixed addresses from [`FIRST_ADDRESS`] up to [`Program::heap_start`];
//! [`Action::Allocate`] hands out what lies above.
//!
//! **Expressions** are total and deterministic. Whatever is arbitrary enters through an edge.

mod action;
mod expression;
mod operator;
mod print;
mod program;
mod shape;

pub use action::{Action, END_OF_INPUT, InputSource, SCAN_SUCCEEDS, STANDARD_OUTPUT, ThreadAction};
pub use expression::{Environment, Expression, ExpressionKind};
pub use operator::{BinaryOperator, Scalar, UnaryOperator};
pub use program::{
    Edge, EdgeId, FIRST_ADDRESS, Function, FunctionId, Location, LocationId, Object, ObjectId,
    ObjectKind, Program, Variable, VariableId,
};
pub use shape::{MemoryCell, RecordField, RecordId, Records, Shape};
