//! A program as its author meant it, for the interpreter.

use heaplight_source::Span;

use crate::{Access, DomainFunctionId, Expression, Program, Type};

/// A program without the checks that a lowering adds for the provers, and with what those checks
/// and the axioms of its data types stand for.
#[derive(Debug, Default)]
pub struct AsWritten {
    pub program: Program,
    pub measures: Vec<WrittenMeasure>,
    pub data_types: Vec<DataType>,
}

/// A `decreases` clause.
#[derive(Debug)]
pub struct WrittenMeasure {
    /// The span of the function, the method or the loop.
    pub owner: Span,
    pub span: Span,
    /// None if termination is assumed, or rests on an order that the program's own axioms define.
    pub parts: Option<Vec<MeasurePart>>,
    pub condition: Option<Expression>,
}

#[derive(Debug)]
pub enum MeasurePart {
    Value(Expression),
    Instance(Access),
}

/// An algebraic data type.
#[derive(Debug)]
pub struct DataType {
    pub ty: Type,
    pub constructors: Vec<Constructor>,
    /// Gives the position of the constructor that made a value.
    pub tag: DomainFunctionId,
}

#[derive(Debug)]
pub struct Constructor {
    pub function: DomainFunctionId,
    pub destructors: Vec<DomainFunctionId>,
}
