use std::rc::Rc;

use super::{BinaryOperator, ObjectId, Query, Scalar, UnaryOperator, VariableId};

/// Free of side effects, with every conversion spelled out. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub scalar: Scalar,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExpressionKind {
    Constant(u64),
    Variable(VariableId),
    /// The constant `program[object].address + offset`.
    Address {
        object: ObjectId,
        offset: u64,
    },
    /// Reads 8, 16, 32 or 64 bits at an address.
    Load(Rc<Expression>),
    /// Asks about the object that a pointer leads to. It never reads the object's bytes.
    Query(Query, Rc<Expression>),
    /// Truncates, or extends by the sign of the operand.
    Convert(Rc<Expression>),
    Unary(UnaryOperator, Rc<Expression>),
    Binary(BinaryOperator, Rc<[Expression; 2]>),
    /// A one-bit condition, the value where it holds, and the value where it does not.
    Conditional(Rc<[Expression; 3]>),
}

/// The values that an engine knows. None stands for an unknown one.
pub trait Environment {
    fn variable(&mut self, variable: VariableId) -> Option<u64>;
    fn address(&mut self, object: ObjectId) -> Option<u64>;
    fn load(&mut self, address: u64, scalar: Scalar) -> Option<u64>;

    /// [`super::Program::answer`] does most of the work.
    fn query(&mut self, _query: Query, _pointer: u64) -> Option<u64> {
        None
    }
}

/// The constructors fold constants and drop conversions that change nothing.
impl Expression {
    pub fn constant(value: u64, scalar: Scalar) -> Expression {
        Expression { kind: ExpressionKind::Constant(scalar.truncate(value)), scalar }
    }

    pub fn variable(variable: VariableId, scalar: Scalar) -> Expression {
        Expression { kind: ExpressionKind::Variable(variable), scalar }
    }

    pub fn load(self, scalar: Scalar) -> Expression {
        Expression { kind: ExpressionKind::Load(Rc::new(self)), scalar }
    }

    pub fn query(self, query: Query) -> Expression {
        let is_truth = matches!(query, Query::IsOnHeap | Query::IsReadOnly);
        let scalar = if is_truth { Scalar::BOOL } else { self.scalar };
        Expression { kind: ExpressionKind::Query(query, Rc::new(self)), scalar }
    }

    pub fn convert(self, to: Scalar) -> Expression {
        match &self.kind {
            _ if self.scalar == to => self,
            ExpressionKind::Constant(value) => Self::constant(self.scalar.convert(*value, to), to),
            ExpressionKind::Convert(inner)
                if to.bits <= self.scalar.bits || self.scalar.holds_all_of(inner.scalar) =>
            {
                (**inner).clone().convert(to)
            }
            _ => Expression { kind: ExpressionKind::Convert(Rc::new(self)), scalar: to },
        }
    }

    pub fn unary(self, operator: UnaryOperator) -> Expression {
        let scalar = self.scalar;
        match (&self.kind, operator) {
            (ExpressionKind::Constant(value), _) => {
                Self::constant(operator.apply(scalar, *value), scalar)
            }
            (ExpressionKind::Unary(inner, operand), _) if *inner == operator => (**operand).clone(),
            (ExpressionKind::Binary(inner, operands), UnaryOperator::Not)
                if let Some(negated) = inner.negated() =>
            {
                Expression { kind: ExpressionKind::Binary(negated, operands.clone()), scalar }
            }
            _ => Expression { kind: ExpressionKind::Unary(operator, Rc::new(self)), scalar },
        }
    }

    pub fn binary(self, operator: BinaryOperator, right: Expression) -> Expression {
        use BinaryOperator::{Add, Advance, Equal, Multiply, NotEqual, Subtract};
        debug_assert_eq!(self.scalar, right.scalar);
        let scalar = if operator.is_comparison() { Scalar::BOOL } else { self.scalar };
        match (&self.kind, operator, right.as_constant()) {
            (ExpressionKind::Constant(left), _, Some(right)) => {
                Self::constant(operator.apply(self.scalar, *left, right), scalar)
            }
            (_, Add | Advance | Subtract, Some(0)) | (_, Multiply, Some(1)) => self,
            (&ExpressionKind::Address { object, offset }, Add | Advance | Subtract, Some(more)) => {
                let offset = operator.apply(scalar, offset, more);
                Expression { kind: ExpressionKind::Address { object, offset }, scalar }
            }
            (ExpressionKind::Binary(first @ (Add | Advance), inner), _, Some(_))
                if *first == operator && inner[1].as_constant().is_some() =>
            {
                inner[0].clone().binary(operator, inner[1].clone().binary(Add, right))
            }
            (ExpressionKind::Convert(inner), Equal | NotEqual, Some(0))
                if inner.scalar == Scalar::BOOL =>
            {
                let inner = (**inner).clone();
                if operator == Equal { inner.unary(UnaryOperator::Not) } else { inner }
            }
            _ => Expression {
                kind: ExpressionKind::Binary(operator, Rc::new([self, right])),
                scalar,
            },
        }
    }

    pub fn select(self, then: Expression, otherwise: Expression) -> Expression {
        let scalar = then.scalar;
        match self.as_constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Expression {
                kind: ExpressionKind::Conditional(Rc::new([self, then, otherwise])),
                scalar,
            },
        }
    }

    /// One bit: is the value other than zero?
    pub fn is_nonzero(self) -> Expression {
        match self.scalar {
            Scalar::BOOL => self,
            scalar => self.binary(BinaryOperator::NotEqual, Self::constant(0, scalar)),
        }
    }

    pub fn as_constant(&self) -> Option<u64> {
        if let ExpressionKind::Constant(value) = self.kind { Some(value) } else { None }
    }

    /// The address, if it is just a read of memory, perhaps converted.
    pub fn loaded_address(&self) -> Option<&Expression> {
        match &self.kind {
            ExpressionKind::Load(address) => Some(address),
            ExpressionKind::Convert(inner) => inner.loaded_address(),
            _ => None,
        }
    }

    pub fn operands(&self) -> &[Expression] {
        use ExpressionKind::*;
        match &self.kind {
            Constant(_) | Variable(_) | Address { .. } => &[],
            Load(only) | Query(_, only) | Convert(only) | Unary(_, only) => {
                std::slice::from_ref(only)
            }
            Binary(_, operands) => &operands[..],
            Conditional(operands) => &operands[..],
        }
    }

    /// Visits each part after its operands, from left to right.
    pub fn visit(&self, visitor: &mut dyn FnMut(&Expression)) {
        self.operands().iter().for_each(|operand| operand.visit(visitor));
        visitor(self);
    }

    pub fn for_each_variable(&self, visitor: &mut dyn FnMut(VariableId)) {
        self.visit(&mut |part| {
            if let ExpressionKind::Variable(variable) = part.kind {
                visitor(variable);
            }
        });
    }

    /// Whether it depends on bytes of memory, or on which objects are alive.
    pub fn reads_memory(&self) -> bool {
        match self.kind {
            ExpressionKind::Load(_) => true,
            ExpressionKind::Query(query, _) if query.reads_header() => true,
            _ => self.operands().iter().any(Self::reads_memory),
        }
    }

    /// The pointer that an address is computed from: `p` in `&p[i].next`.
    pub fn base(&self) -> &Expression {
        match &self.kind {
            ExpressionKind::Binary(BinaryOperator::Advance, parts) => parts[0].base(),
            _ => self,
        }
    }

    /// The object that a valid access at this address lies in, if the expression names it.
    pub fn base_object(&self) -> Option<ObjectId> {
        let ExpressionKind::Address { object, .. } = self.base().kind else { return None };
        Some(object)
    }

    /// Rebuilds each part from its rewritten operands, and hands it to `rewriter`.
    pub fn rewrite(&self, rewriter: &mut dyn FnMut(Expression) -> Expression) -> Expression {
        use ExpressionKind::*;
        let mut next = |operand: &Expression| operand.rewrite(rewriter);
        let rebuilt = match &self.kind {
            Constant(_) | Variable(_) | Address { .. } => self.clone(),
            Load(address) => next(address).load(self.scalar),
            Query(query, pointer) => next(pointer).query(*query),
            Convert(operand) => next(operand).convert(self.scalar),
            Unary(operator, operand) => next(operand).unary(*operator),
            Binary(operator, parts) => next(&parts[0]).binary(*operator, next(&parts[1])),
            Conditional(parts) => next(&parts[0]).select(next(&parts[1]), next(&parts[2])),
        };
        rewriter(rebuilt)
    }

    /// None if it depends on an unknown value. A branch that is not taken is not read.
    pub fn evaluate(&self, environment: &mut impl Environment) -> Option<u64> {
        use ExpressionKind::*;
        Some(match &self.kind {
            Constant(value) => *value,
            Variable(variable) => environment.variable(*variable)?,
            Address { object, offset } => {
                self.scalar.truncate(environment.address(*object)?.wrapping_add(*offset))
            }
            Load(address) => {
                let address = address.evaluate(environment)?;
                environment.load(address, self.scalar)?
            }
            Query(query, pointer) => {
                let pointer = pointer.evaluate(environment)?;
                environment.query(*query, pointer)?
            }
            Convert(operand) => operand.scalar.convert(operand.evaluate(environment)?, self.scalar),
            Unary(operator, operand) => operator.apply(self.scalar, operand.evaluate(environment)?),
            Binary(operator, operands) => {
                let decisive = match operator {
                    BinaryOperator::And => Some(0),
                    BinaryOperator::Or => Some(self.scalar.truncate(u64::MAX)),
                    _ => None,
                };
                let mut values = [None; 2];
                for (value, operand) in values.iter_mut().zip(operands.iter()) {
                    *value = operand.evaluate(environment);
                    if *value == decisive && decisive.is_some() {
                        return decisive;
                    }
                }
                operator.apply(operands[0].scalar, values[0]?, values[1]?)
            }
            Conditional(parts) => parts[if parts[0].evaluate(environment)? == 0 { 2 } else { 1 }]
                .evaluate(environment)?,
        })
    }
}

impl Scalar {
    /// Converting from `other` keeps every number.
    pub fn holds_all_of(self, other: Scalar) -> bool {
        self == other || self.bits > other.bits && (self.signed || !other.signed)
    }
}
