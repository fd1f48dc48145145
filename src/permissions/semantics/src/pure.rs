//! Types as sorts, and the operators that do not look at the heap as terms.

use heaplight_ivl::{DomainFunctionId, Operator, Program, Type};
use heaplight_logic::{CollectionOperator, Compound, Notation, Op, Rational, Sort, Term, Terms};

use crate::errors::Reason;

#[derive(Clone, Copy)]
pub struct Pure<'a>(pub &'a Terms);

/// What must hold for an operation to be defined. Each is about its second operand.
pub struct Demand {
    pub condition: Term,
    pub reason: Reason,
}

impl Pure<'_> {
    pub fn sort(self, ty: &Type) -> Sort {
        self.0.sort(match ty {
            Type::Int => return Sort::Int,
            Type::Bool => return Sort::Bool,
            Type::Perm => return Sort::Real,
            Type::Ref => Compound::Uninterpreted("Ref".into()),
            Type::Seq(element) => Compound::Seq(self.sort(element)),
            Type::Set(element) => Compound::Set(self.sort(element)),
            Type::Multiset(element) => Compound::Multiset(self.sort(element)),
            Type::Map(key, value) => Compound::Map(self.sort(key), self.sort(value)),
            Type::Domain(name) => Compound::Uninterpreted(format!("{name}#domain").into()),
        })
    }

    pub fn null(self) -> Term {
        self.0.constant("null#reference", self.sort(&Type::Ref))
    }

    pub fn apply_domain(self, program: &Program, id: DomainFunctionId, arguments: &[Term]) -> Term {
        let function = &program[id];
        let notation =
            function.interpretation.clone().map_or(Notation::Plain, Notation::Interpreted);
        self.0.call(
            &format!("{}#domain{}", function.name, id.0),
            notation,
            arguments,
            self.sort(&function.result),
        )
    }

    /// The operator's value, of type `result`. It is arbitrary where a demand is not met.
    pub fn operation(self, operator: Operator, operands: &[Term], result: &Type) -> Term {
        let terms = self.0;
        let op = match operator {
            Operator::Not => Op::Not,
            Operator::And => Op::And,
            Operator::Or => Op::Or,
            Operator::Implies => Op::Implies,
            Operator::Conditional => Op::Ite,
            Operator::Equal => return terms.same(operands[0], operands[1]),
            Operator::Less => Op::Less,
            Operator::LessEqual => Op::LessEqual,
            Operator::Greater => return terms.less(operands[1], operands[0]),
            Operator::GreaterEqual => return terms.less_equal(operands[1], operands[0]),
            Operator::Negate => Op::Negate,
            Operator::Add => Op::Add,
            Operator::Subtract => Op::Subtract,
            Operator::Multiply => Op::Multiply,
            Operator::Divide => Op::Divide,
            Operator::Modulo => Op::Modulo,
            Operator::ToPerm => Op::ToReal,
            Operator::Collection => return self.literal(operands, result),
            Operator::Range => Op::Collection(CollectionOperator::Range, self.sort(result)),
            Operator::Size => {
                return terms
                    .collection(CollectionOperator::Size, &[self.keys_or_self(operands[0])]);
            }
            Operator::Contains if *result == Type::Int => {
                return terms.collection(CollectionOperator::Count, &[operands[1], operands[0]]);
            }
            Operator::Contains => return self.contains(operands[1], operands[0]),
            Operator::Index => return terms.collection(CollectionOperator::Index, operands),
            Operator::Update => return terms.collection(CollectionOperator::Update, operands),
            Operator::Append => return terms.collection(CollectionOperator::Append, operands),
            Operator::Take => return terms.collection(CollectionOperator::Take, operands),
            Operator::Drop => return terms.collection(CollectionOperator::Drop, operands),
            Operator::Union => return terms.collection(CollectionOperator::Union, operands),
            Operator::Intersection => {
                return terms.collection(CollectionOperator::Intersection, operands);
            }
            Operator::Difference => {
                return terms.collection(CollectionOperator::Difference, operands);
            }
            Operator::Subset => return terms.collection(CollectionOperator::Subset, operands),
            Operator::Keys => return terms.collection(CollectionOperator::Keys, operands),
            Operator::Values => return terms.collection(CollectionOperator::Values, operands),
        };
        terms.make(op, operands)
    }

    pub fn demands(self, operator: Operator, operands: &[Term]) -> Vec<Demand> {
        let terms = self.0;
        let &[first, second, ..] = operands else { return Vec::new() };
        match (operator, terms.compound(terms[first].sort)) {
            (Operator::Divide | Operator::Modulo, _) => {
                let zero = terms.number(Rational::default(), terms[second].sort);
                vec![Demand {
                    condition: terms.not(terms.equal(second, zero)),
                    reason: Reason::DivisionByZero,
                }]
            }
            (Operator::Index | Operator::Update, Some(Compound::Seq(_))) => vec![
                Demand {
                    condition: terms.less_equal(terms.int(0), second),
                    reason: Reason::NegativeIndex,
                },
                Demand {
                    condition: terms
                        .less(second, terms.collection(CollectionOperator::Size, &[first])),
                    reason: Reason::IndexTooLarge,
                },
            ],
            (Operator::Index, _) => {
                vec![Demand { condition: self.contains(first, second), reason: Reason::MissingKey }]
            }
            _ => Vec::new(),
        }
    }

    /// Of a sequence, a set or a map's keys.
    pub fn contains(self, collection: Term, element: Term) -> Term {
        self.0.collection(CollectionOperator::Contains, &[self.keys_or_self(collection), element])
    }

    fn keys_or_self(self, collection: Term) -> Term {
        match self.0.compound(self.0[collection].sort) {
            Some(Compound::Map(..)) => self.0.collection(CollectionOperator::Keys, &[collection]),
            _ => collection,
        }
    }

    fn literal(self, elements: &[Term], ty: &Type) -> Term {
        use CollectionOperator::*;
        let (terms, sort) = (self.0, self.sort(ty));
        let empty = terms.make(Op::Collection(Empty, sort), &[]);
        match ty {
            Type::Seq(_) => terms.sequence(sort, elements),
            Type::Map(..) => elements
                .chunks(2)
                .fold(empty, |map, entry| terms.collection(Update, &[map, entry[0], entry[1]])),
            _ => elements
                .iter()
                .fold(empty, |others, &element| terms.collection(Insert, &[others, element])),
        }
    }
}
