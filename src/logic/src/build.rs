//! Shorthands for making and inspecting terms.

use crate::{
    BitOperator, CollectionOperator, Compound, Notation, Op, Rational, Signature, Sort, Symbol,
    Term, Terms, truncate,
};

impl Terms {
    pub fn function(&self, name: &str, parameters: Vec<Sort>, result: Sort) -> Symbol {
        self.declare(Signature { name: name.into(), parameters, result, notation: Notation::Plain })
    }

    pub fn apply(&self, symbol: Symbol, arguments: &[Term]) -> Term {
        self.intern(Op::Apply(symbol), arguments)
    }

    /// Declares a function that fits the arguments, and applies it.
    pub fn call(&self, name: &str, notation: Notation, arguments: &[Term], result: Sort) -> Term {
        let parameters = arguments.iter().map(|&argument| self[argument].sort).collect();
        self.apply(
            self.declare(Signature { name: name.into(), parameters, result, notation }),
            arguments,
        )
    }

    pub fn constant(&self, name: &str, sort: Sort) -> Term {
        self.call(name, Notation::Plain, &[], sort)
    }

    pub fn variable(&self, name: &str, sort: Sort) -> Term {
        self.intern(Op::Variable(self.function(name, vec![], sort)), &[])
    }

    pub fn int(&self, value: i64) -> Term {
        self.number(Rational::from_integer(value.into()), Sort::Int)
    }

    pub fn real(&self, value: i64) -> Term {
        self.number(Rational::from_integer(value.into()), Sort::Real)
    }

    /// The low `width` bits of the value.
    pub fn bits(&self, value: u128, width: u32) -> Term {
        self.intern(Op::BitsValue { value: truncate(value, width), width }, &[])
    }

    pub fn as_bits(&self, term: Term) -> Option<u128> {
        let Op::BitsValue { value, .. } = self[term].op else { return None };
        Some(value)
    }

    /// Whether the term is a literal. Different literals are different values.
    pub fn is_value(&self, term: Term) -> bool {
        matches!(self[term].op, Op::Bool(_) | Op::Number(..) | Op::BitsValue { .. })
    }

    pub fn not(&self, term: Term) -> Term {
        self.make(Op::Not, &[term])
    }

    pub fn all(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.make(Op::And, &terms.into_iter().collect::<Vec<_>>())
    }

    pub fn any(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.make(Op::Or, &terms.into_iter().collect::<Vec<_>>())
    }

    pub fn ite(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.make(Op::Ite, &[condition, then, otherwise])
    }

    pub fn all_equal(&self, left: &[Term], right: &[Term]) -> Term {
        self.all(left.iter().zip(right).map(|(&left, &right)| self.same(left, right)))
    }

    /// Equality that may also be shown by comparing the contents of collections.
    pub fn same(&self, left: Term, right: Term) -> Term {
        match self.compound(self[left].sort) {
            None | Some(Compound::Uninterpreted(_) | Compound::Array(..)) => {
                self.equal(left, right)
            }
            Some(_) => self.collection(CollectionOperator::Same, &[left, right]),
        }
    }

    pub fn minimum(&self, left: Term, right: Term) -> Term {
        self.ite(self.less(left, right), left, right)
    }

    pub fn on_bits(&self, operator: BitOperator, arguments: &[Term]) -> Term {
        self.make(Op::Bits(operator), arguments)
    }

    /// An operation whose first argument is the collection.
    pub fn collection(&self, operator: CollectionOperator, arguments: &[Term]) -> Term {
        self.make(Op::Collection(operator, self[arguments[0]].sort), arguments)
    }

    /// Patterns that Z3 could not match are left out.
    pub fn quantifier(
        &self,
        universal: bool,
        variables: &[Term],
        patterns: &[Vec<Term>],
        body: Term,
    ) -> Term {
        let mut arguments = vec![body];
        arguments.extend(variables);
        arguments.extend(patterns.iter().map(|pattern| self.intern(Op::Pattern, pattern)));
        self.make(Op::Quantifier { universal, variables: variables.len() as u32 }, &arguments)
    }

    pub fn forall(&self, variables: &[Term], patterns: &[Vec<Term>], body: Term) -> Term {
        self.quantifier(true, variables, patterns, body)
    }

    /// The conjuncts of a formula; a formula that is no conjunction is its only one.
    pub fn conjuncts(&self, term: Term) -> Vec<Term> {
        match self[term].op {
            Op::And => self[term].arguments.to_vec(),
            Op::Bool(true) => vec![],
            _ => vec![term],
        }
    }
}

macro_rules! binary {
    ($($name:ident: $op:ident),*) => {
        impl Terms {$(
            pub fn $name(&self, left: Term, right: Term) -> Term {
                self.make(Op::$op, &[left, right])
            }
        )*}
    };
}

binary! {
    and: And, or: Or, implies: Implies, equal: Equal, less: Less, less_equal: LessEqual,
    add: Add, subtract: Subtract, multiply: Multiply
}
