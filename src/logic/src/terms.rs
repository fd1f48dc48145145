use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use elsa::FrozenVec;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{BitOperator, CollectionOperator, Compound, CompoundId, Op, Rational, Sort};

/// A term of one [`Terms`]. Equal handles are equal terms, and older terms order first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub(crate) u32);

#[derive(Debug)]
pub struct Node {
    pub op: Op,
    pub arguments: Box<[Term]>,
    pub sort: Sort,
    /// The nodes of the term as a tree; it saturates.
    pub size: u32,
    /// The variables that no quantifier within the term binds, oldest first.
    pub free: Box<[Term]>,
}

/// Declaring the same signature twice gives the same symbol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// Any text. People are shown what comes before the first `#`.
    pub name: Rc<str>,
    pub parameters: Vec<Sort>,
    pub result: Sort,
    pub notation: Notation,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Notation {
    #[default]
    Plain,
    /// People see the first so many arguments as a call, and the rest in angle brackets.
    Framed(usize),
    /// People see the name as a field of the first argument: `x.next`.
    Selector,
    /// People see the other arguments as an index into the first: `table[x]`.
    Lookup,
    /// A term with this symbol means something only to the verifier.
    Bookkeeping,
    /// The symbol stands for this SMT-LIB operator, and its sorts must fit that.
    Interpreted(Rc<str>),
}

/// A growing table of terms. Clones share it.
#[derive(Clone)]
pub struct Terms(Rc<Tables>);

#[derive(Default)]
struct Tables {
    nodes: Interner<Node>,
    symbols: Interner<Signature>,
    compounds: Interner<Compound>,
    numbers: Interner<Rational>,
    is_inexact: Cell<bool>,
}

/// Hands out references while it grows.
struct Interner<T> {
    items: FrozenVec<Box<T>>,
    index: RefCell<HashTable<(u64, u32)>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: FrozenVec::new(), index: RefCell::default() }
    }
}

impl<T> Interner<T> {
    fn find(&self, hash: u64, matches: impl Fn(&T) -> bool) -> Option<u32> {
        let index = self.index.borrow();
        index
            .find(hash, |&(other, id)| other == hash && matches(&self.items[id as usize]))
            .map(|entry| entry.1)
    }

    fn insert(&self, hash: u64, item: T) -> u32 {
        let id = self.items.len() as u32;
        self.items.push(Box::new(item));
        self.index.borrow_mut().insert_unique(hash, (hash, id), |entry| entry.0);
        id
    }

    fn intern(&self, item: T) -> u32
    where
        T: Hash + Eq,
    {
        let hash = FxBuildHasher.hash_one(&item);
        self.find(hash, |other| *other == item).unwrap_or_else(|| self.insert(hash, item))
    }
}

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    /// Small and dense, for tables that are indexed by term.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Term {
        Term(value.into())
    }
}

impl Default for Terms {
    fn default() -> Terms {
        let terms = Terms(Rc::default());
        terms.intern(Op::Bool(false), &[]);
        terms.intern(Op::Bool(true), &[]);
        terms
    }
}

impl std::ops::Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.0.nodes.items[term.index()]
    }
}

impl std::ops::Index<Symbol> for Terms {
    type Output = Signature;

    fn index(&self, symbol: Symbol) -> &Signature {
        &self.0.symbols.items[symbol.0 as usize]
    }
}

impl Terms {
    /// Notes that some term says less than the program does, as a limit was reached.
    pub fn mark_inexact(&self) {
        self.0.is_inexact.set(true);
    }

    /// If so, a proof still counts, but the lack of one shows nothing.
    pub fn is_inexact(&self) -> bool {
        self.0.is_inexact.get()
    }

    pub fn declare(&self, signature: Signature) -> Symbol {
        Symbol(self.0.symbols.intern(signature))
    }

    pub fn sort(&self, compound: Compound) -> Sort {
        Sort::Compound(CompoundId(self.0.compounds.intern(compound)))
    }

    pub fn compound(&self, sort: Sort) -> Option<&Compound> {
        let Sort::Compound(id) = sort else { return None };
        Some(&self.0.compounds.items[id.0 as usize])
    }

    pub fn number(&self, value: Rational, sort: Sort) -> Term {
        self.intern(Op::Number(self.0.numbers.intern(value), sort), &[])
    }

    pub fn as_number(&self, term: Term) -> Option<&Rational> {
        let Op::Number(id, _) = self[term].op else { return None };
        Some(&self.0.numbers.items[id as usize])
    }

    /// The term exactly as given, with no simplification.
    pub fn intern(&self, op: Op, arguments: &[Term]) -> Term {
        let hash = FxBuildHasher.hash_one((op, arguments));
        let nodes = &self.0.nodes;
        let known = nodes.find(hash, |node| node.op == op && *node.arguments == *arguments);
        Term(known.unwrap_or_else(|| {
            let size =
                arguments.iter().fold(1u32, |size, &term| size.saturating_add(self[term].size));
            let (sort, free) =
                (self.result_sort(op, arguments), self.free_variables(op, arguments));
            nodes.insert(hash, Node { op, arguments: arguments.into(), sort, size, free })
        }))
    }

    fn free_variables(&self, op: Op, arguments: &[Term]) -> Box<[Term]> {
        if let Op::Variable(_) = op {
            return [Term(self.0.nodes.items.len() as u32)].into();
        }
        let mut free: Vec<Term> =
            arguments.iter().flat_map(|&term| &self[term].free).copied().collect();
        free.sort_unstable();
        free.dedup();
        if let Op::Quantifier { variables, .. } = op {
            free.retain(|variable| !arguments[1..=variables as usize].contains(variable));
        }
        free.into()
    }

    fn result_sort(&self, op: Op, arguments: &[Term]) -> Sort {
        let first = || self[arguments[0]].sort;
        match op {
            Op::Number(_, sort) | Op::ConstantArray(sort) => sort,
            Op::BitsValue { width, .. } => Sort::Bits(width),
            Op::Apply(symbol) | Op::Variable(symbol) => self[symbol].result,
            Op::Ite => self[arguments[1]].sort,
            Op::Negate
            | Op::Add
            | Op::Subtract
            | Op::Multiply
            | Op::Divide
            | Op::Modulo
            | Op::Store => first(),
            Op::ToReal => Sort::Real,
            Op::Select => self.parts(first())[1],
            Op::Bits(operator) => self.bits_result(operator, arguments),
            Op::Collection(operator, sort) => self.collection_result(operator, sort),
            Op::Bool(_) | Op::Not | Op::And | Op::Or | Op::Implies => Sort::Bool,
            Op::Equal | Op::Less | Op::LessEqual | Op::Quantifier { .. } | Op::Pattern => {
                Sort::Bool
            }
        }
    }

    fn bits_result(&self, operator: BitOperator, arguments: &[Term]) -> Sort {
        let width = self.width(arguments[0]);
        match operator {
            BitOperator::Less { .. } | BitOperator::LessEqual { .. } => Sort::Bool,
            BitOperator::Concatenate => Sort::Bits(width + self.width(arguments[1])),
            BitOperator::Extract { high, low } => Sort::Bits(high - low + 1),
            BitOperator::Extend { by, .. } => Sort::Bits(width + by),
            _ => Sort::Bits(width),
        }
    }

    fn collection_result(&self, operator: CollectionOperator, sort: Sort) -> Sort {
        use CollectionOperator::*;
        let parts = self.parts(sort);
        match operator {
            Size | Count => Sort::Int,
            Contains | Subset | Same => Sort::Bool,
            Index => parts[parts.len() - 1],
            Keys => self.sort(Compound::Set(parts[0])),
            Values => self.sort(Compound::Set(parts[1])),
            _ => sort,
        }
    }

    pub fn parts(&self, sort: Sort) -> Vec<Sort> {
        self.compound(sort).map(Compound::parts).unwrap_or_default()
    }

    /// The width of a bit-vector term.
    pub fn width(&self, term: Term) -> u32 {
        match self[term].sort {
            Sort::Bits(width) => width,
            other => unreachable!("{other:?} has no width"),
        }
    }
}
