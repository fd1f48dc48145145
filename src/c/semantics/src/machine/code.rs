//! Automata as instructions over registers, which run much faster than trees of expressions.

use heaplight_c::{BinaryOperator, EdgeId, FunctionId, Liveness, Query, Scalar, VariableId};

/// A variable's register has the variable's number.
pub(super) type Register = u32;
pub(super) type Label = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// For one thread, which runs on until its fuel is spent.
    Fast,
    /// The machine stops after each edge, where it can be inspected, saved or switched.
    Stepping,
}

pub struct Code {
    pub(super) mode: Mode,
    pub(super) instructions: Vec<Instruction>,
    /// For each instruction, the edge that it belongs to.
    pub(super) edges: Vec<EdgeId>,
    /// What the registers hold at the start.
    pub(super) registers: Vec<u64>,
    /// Where the code of each location starts.
    pub(super) locations: Vec<Label>,
    /// How many of the registers are variables.
    pub(super) variables: usize,
    pub(super) globals: Vec<VariableId>,
    /// Only stepping and the search for lost blocks need it.
    pub(super) liveness: Option<Liveness>,
}

#[derive(Clone, Copy)]
pub(super) enum Instruction {
    Move {
        to: Register,
        from: Register,
    },
    Add {
        to: Register,
        operands: [Register; 2],
        scalar: Scalar,
    },
    /// Adds to a pointer. If that leaves the object's region, the result is unknown.
    Advance {
        to: Register,
        operands: [Register; 2],
    },
    Binary {
        to: Register,
        operands: [Register; 2],
        scalar: Scalar,
        operator: BinaryOperator,
    },
    Convert {
        to: Register,
        from: Register,
        scalars: [Scalar; 2],
    },
    Select {
        to: Register,
        test: Register,
        arms: [Register; 2],
    },
    Load {
        to: Register,
        address: Register,
        scalar: Scalar,
    },
    Query {
        to: Register,
        pointer: Register,
        query: Query,
    },
    Store {
        address: Register,
        from: Register,
        scalar: Scalar,
    },
    Jump(Label),
    IfEqual {
        operands: [Register; 2],
        targets: [Label; 2],
    },
    /// Compares as unsigned, after flipping the bit `sign`, if there is one.
    IfLess {
        operands: [Register; 2],
        sign: Option<u8>,
        targets: [Label; 2],
    },
    /// The rarer actions. Their operands are in the registers from `first` on.
    Perform {
        edge: EdgeId,
        first: Register,
    },
    Return(FunctionId),
    /// An assumption has failed.
    Stuck,
    /// In stepping code, the edge has been taken.
    Took(EdgeId),
}
