//! Expressions as terms. A value of one bit is a `Bool`, and any other is a bit-vector.

use heaplight_logic::{BitOperator, Op, Sort, Term, Terms};

use crate::{
    BinaryOperator, Expression, ExpressionKind, ObjectId, Program, Query, Scalar, UnaryOperator,
    VariableId,
};

/// The terms that an engine has for variables and memory.
pub trait Valuation {
    fn terms(&self) -> &Terms;

    fn variable(&mut self, variable: VariableId, scalar: Scalar) -> Term;

    fn address(&mut self, object: ObjectId) -> u64;

    /// Reads at the term `at`, which is the value of `address`.
    fn load(&mut self, address: &Expression, at: Term, scalar: Scalar) -> Term;

    /// [`Program::answer_term`] does most of the work.
    fn query(&mut self, query: Query, pointer: Term) -> Term;

    /// Makes every arithmetic operation and comparison, so an engine can normalise them.
    fn make(&self, op: Op, arguments: &[Term]) -> Term {
        self.terms().make(op, arguments)
    }
}

impl Scalar {
    pub fn sort(self) -> Sort {
        if self.bits == 1 { Sort::Bool } else { Sort::Bits(self.bits.into()) }
    }

    pub fn term(self, terms: &Terms, value: u64) -> Term {
        if self.bits == 1 {
            (value != 0).into()
        } else {
            terms.bits(value.into(), self.bits.into())
        }
    }

    pub fn convert_term(self, terms: &Terms, value: Term, to: Scalar) -> Term {
        let (from_bits, to_bits) = (u32::from(self.bits), u32::from(to.bits));
        if from_bits == to_bits {
            value
        } else if from_bits == 1 {
            terms.ite(value, to.term(terms, self.convert(1, to)), to.term(terms, 0))
        } else if to_bits < from_bits {
            let low = terms.on_bits(BitOperator::Extract { high: to_bits - 1, low: 0 }, &[value]);
            if to_bits == 1 { terms.equal(low, terms.bits(1, 1)) } else { low }
        } else {
            let by = to_bits - from_bits;
            terms.on_bits(BitOperator::Extend { signed: self.signed, by }, &[value])
        }
    }
}

impl Program {
    /// [`Program::answer`] for terms. `header` gives that of the allocated object with a number.
    pub fn answer_term(
        &self,
        terms: &Terms,
        query: Query,
        pointer: Term,
        header: &mut dyn FnMut(Term) -> Term,
    ) -> Term {
        let space = self.space();
        let word = |value| self.pointer.term(terms, value);
        let width = u32::from(self.pointer.bits);
        let bits = |value, high: u32, low: u32| {
            let part = terms.on_bits(BitOperator::Extract { high, low }, &[value]);
            let by = width - (high - low + 1);
            terms.on_bits(BitOperator::Extend { signed: false, by }, &[part])
        };
        let number = bits(pointer, width - 1, space.region_bits.into());
        let is_in = |address| terms.equal(number, word(space.number(address)));
        let mut header = || {
            let known = terms.as_bits(pointer).map(|address| address as u64);
            if let Some(object) = known.and_then(|address| self.object_at(address)) {
                return word(self[object].size);
            }
            let mut chosen = terms.ite(is_in(0), word(0), header(number));
            for object in self.objects.iter().filter(|_| known.is_none()) {
                chosen = terms.ite(is_in(object.address), word(object.size), chosen);
            }
            chosen
        };
        match query {
            Query::Object => number,
            Query::Offset => {
                let position = bits(pointer, u32::from(space.region_bits) - 1, 0);
                terms.on_bits(BitOperator::Subtract, &[position, word(space.margin())])
            }
            Query::Size => bits(header(), width - 2, 0),
            Query::IsOnHeap => terms.equal(bits(header(), width - 1, width - 1), word(1)),
            Query::IsReadOnly => {
                let constants = self.objects.iter().filter(|object| object.is_read_only());
                terms.any(constants.map(|object| is_in(object.address)))
            }
        }
    }
}

impl Expression {
    pub fn to_term(&self, valuation: &mut dyn Valuation) -> Term {
        use ExpressionKind::*;
        let scalar = self.scalar;
        match &self.kind {
            Constant(value) => scalar.term(valuation.terms(), *value),
            Variable(variable) => valuation.variable(*variable, scalar),
            Address { object, offset } => {
                let address = valuation.address(*object).wrapping_add(*offset);
                scalar.term(valuation.terms(), address)
            }
            Load(address) => {
                let at = address.to_term(valuation);
                valuation.load(address, at, scalar)
            }
            Query(query, pointer) => {
                let pointer = pointer.to_term(valuation);
                valuation.query(*query, pointer)
            }
            Convert(operand) => {
                let value = operand.to_term(valuation);
                operand.scalar.convert_term(valuation.terms(), value, scalar)
            }
            Unary(operator, operand) => {
                let value = operand.to_term(valuation);
                match (operator, scalar.bits) {
                    (UnaryOperator::Negate, 1) => value,
                    (UnaryOperator::Not, 1) => valuation.terms().not(value),
                    (UnaryOperator::Not, _) => valuation.make(Op::Bits(BitOperator::Not), &[value]),
                    _ => valuation.make(Op::Bits(BitOperator::Negate), &[value]),
                }
            }
            Binary(operator, operands) => {
                let values = [operands[0].to_term(valuation), operands[1].to_term(valuation)];
                binary(valuation, *operator, operands[0].scalar, values)
            }
            Conditional(parts) => match parts[0].to_term(valuation) {
                Term::TRUE => parts[1].to_term(valuation),
                Term::FALSE => parts[2].to_term(valuation),
                test => {
                    let arms = [parts[1].to_term(valuation), parts[2].to_term(valuation)];
                    valuation.terms().ite(test, arms[0], arms[1])
                }
            },
        }
    }
}

fn binary(
    valuation: &dyn Valuation,
    operator: BinaryOperator,
    scalar: Scalar,
    [left, right]: [Term; 2],
) -> Term {
    use BinaryOperator::*;
    let (terms, signed) = (valuation.terms(), scalar.signed);
    let on_bits = |operator| valuation.make(Op::Bits(operator), &[left, right]);
    match (operator, scalar.bits) {
        (Equal, _) => valuation.make(Op::Equal, &[left, right]),
        (NotEqual, _) | (Xor, 1) => terms.not(valuation.make(Op::Equal, &[left, right])),
        (And, 1) => terms.and(left, right),
        (Or, 1) => terms.or(left, right),
        (_, 1) => {
            let case = |first, second| Term::from(operator.apply(scalar, first, second) != 0);
            let row = |first| terms.ite(right, case(first, 1), case(first, 0));
            terms.ite(left, row(1), row(0))
        }
        (Less, _) => on_bits(BitOperator::Less { signed }),
        (Greater, _) => binary(valuation, Less, scalar, [right, left]),
        (LessEqual, _) => terms.not(binary(valuation, Less, scalar, [right, left])),
        (GreaterEqual, _) => terms.not(binary(valuation, Less, scalar, [left, right])),
        (Add | Advance, _) => on_bits(BitOperator::Add),
        (Subtract, _) => on_bits(BitOperator::Subtract),
        (Multiply, _) => on_bits(BitOperator::Multiply),
        (Divide, _) => on_bits(BitOperator::Divide { signed }),
        (Remainder, _) => on_bits(BitOperator::Remainder { signed }),
        (ShiftLeft, _) => on_bits(BitOperator::ShiftLeft),
        (ShiftRight, _) => on_bits(BitOperator::ShiftRight { signed }),
        (And, _) => on_bits(BitOperator::And),
        (Or, _) => on_bits(BitOperator::Or),
        (Xor, _) => on_bits(BitOperator::Xor),
    }
}
