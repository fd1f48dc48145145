//! Control-flow automata: what the engines see of a C program.
//!
//! **Values** are bit-vectors of 1 to 64 bits. Pointers are unsigned integers.
//!
//! **Variables** are the scalars that no pointer can reach, among them the members of structs
//! whose address is never used. Every path writes a variable before it reads it, so an engine
//! needs no initial values, neither at the start nor at a call.
//!
//! **Memory** holds everything else, in objects of little-endian bytes that are arbitrary at first.
//! A pointer is an object and an offset in one word (see [`AddressSpace`]). [`Program::objects`]
//! live for the whole run. Those that [`Action::Allocate`] creates live until [`Action::Release`].
//!
//! **Checks** are branches. Whatever the question counts as an error leads to an
//! [`Action::Error`] with its [`Fault`], so every engine only decides reachability.
//!
//! **Expressions** are total and deterministic. Whatever is arbitrary enters through an edge.

mod action;
mod expression;
mod fault;
mod input;
mod operation;
mod operator;
mod places;
mod pointer;
mod print;
mod program;
mod shape;

pub use action::{Action, STANDARD_OUTPUT, ThreadAction};
pub use expression::{Environment, Expression, ExpressionKind};
pub use fault::{Check, Fault};
pub use input::{InputSource, Notation, Read};
pub use operation::{Numeric, Operation};
pub use operator::{BinaryOperator, Scalar, UnaryOperator};
pub use pointer::{AddressSpace, Query, Storage};
pub use program::{
    Edge, EdgeId, Function, FunctionId, Location, LocationId, Object, ObjectId, ObjectKind,
    Program, Variable, VariableId,
};
pub use shape::{MemoryCell, RecordField, RecordId, Records, Shape};
