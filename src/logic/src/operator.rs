use crate::{Sort, Symbol};

/// The head of a term. Unless noted, it means what its SMT-LIB namesake means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Bool(bool),
    /// An `Int` or a `Real`; [`crate::Terms::as_number`] gives its value.
    Number(u32, Sort),
    BitsValue {
        value: u128,
        width: u32,
    },
    /// An uninterpreted function or constant.
    Apply(Symbol),
    /// A variable that a quantifier may bind. Where none does, it acts as a constant.
    Variable(Symbol),
    Not,
    And,
    Or,
    Implies,
    Ite,
    Equal,
    Less,
    LessEqual,
    Negate,
    Add,
    Subtract,
    Multiply,
    /// Euclidean on `Int`, exact on `Real`.
    Divide,
    Modulo,
    ToReal,
    Bits(BitOperator),
    Select,
    Store,
    /// An array of this sort that holds its argument everywhere.
    ConstantArray(Sort),
    /// An operation on the sequences, sets, multisets or maps of this sort.
    Collection(CollectionOperator, Sort),
    /// The arguments are the body, then this many variables, then the patterns.
    Quantifier {
        universal: bool,
        variables: u32,
    },
    /// Terms that together trigger a quantifier.
    Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitOperator {
    Not,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide {
        signed: bool,
    },
    Remainder {
        signed: bool,
    },
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight {
        signed: bool,
    },
    Less {
        signed: bool,
    },
    LessEqual {
        signed: bool,
    },
    /// The first argument gives the high bits.
    Concatenate,
    Extract {
        high: u32,
        low: u32,
    },
    Extend {
        signed: bool,
        by: u32,
    },
}

/// The collection comes first among the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CollectionOperator {
    Empty,
    /// The sequence of one element.
    Single,
    /// A set or multiset with one element more.
    Insert,
    Size,
    Contains,
    /// How often a multiset holds an element.
    Count,
    Index,
    Update,
    Range,
    Append,
    Take,
    Drop,
    Union,
    Intersection,
    Difference,
    Subset,
    Keys,
    Values,
    /// Equality, which may be shown by comparing contents.
    Same,
}
