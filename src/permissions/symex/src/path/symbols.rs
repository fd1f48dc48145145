//! The sorts and function symbols in which the executor speaks of a program's heap.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use heaplight_ivl::{Program, Resource, Type, written_name};
use heaplight_logic::{Compound, Notation, Op, Sort, Symbol, Term, Terms};
use heaplight_semantics::Pure;
use rustc_hash::FxHashSet;

use crate::budgets::BUDGETS;

/// A member's terms, with the executor's vocabulary on top.
pub struct Symbols {
    terms: Terms,
    pub program: Rc<Program>,
    wildcards: RefCell<FxHashSet<Symbol>>,
    blanks: RefCell<FxHashSet<Term>>,
}

impl Deref for Symbols {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        &self.terms
    }
}

impl Symbols {
    pub fn new(program: Rc<Program>) -> Symbols {
        Symbols {
            terms: Terms::default(),
            program,
            wildcards: RefCell::default(),
            blanks: RefCell::default(),
        }
    }

    /// The same terms, for a program that extends this one.
    pub fn extended(&self, program: Rc<Program>) -> Symbols {
        Symbols {
            terms: self.terms.clone(),
            program,
            wildcards: self.wildcards.clone(),
            blanks: self.blanks.clone(),
        }
    }

    pub fn pure(&self) -> Pure<'_> {
        Pure(&self.terms)
    }

    pub fn null(&self) -> Term {
        self.pure().null()
    }

    pub fn has_variables(&self, term: Term) -> bool {
        !self[term].free.is_empty()
    }

    pub fn any_has_variables(&self, terms: &[Term]) -> bool {
        terms.iter().any(|&term| self.has_variables(term))
    }

    pub fn depends_on(&self, term: Term, symbols: &FxHashSet<Symbol>) -> bool {
        let is_listed =
            |&part: &Term| matches!(self[part].op, Op::Apply(symbol) if symbols.contains(&symbol));
        self.subterms(&[term], |_| true).iter().any(is_listed)
    }

    /// The condition, or its negation.
    pub fn literal(&self, condition: Term, side: bool) -> Term {
        if side { condition } else { self.not(condition) }
    }

    /// The terms of an uninterpreted sort that the formula compares.
    pub fn compared_references(&self, formula: Term) -> Vec<Term> {
        let subterms = self.subterms(&[formula], |_| true).into_iter();
        let equations = subterms.filter(|&term| self[term].op == Op::Equal);
        let sides = equations.flat_map(|equation| self[equation].arguments.iter().copied());
        sides.filter(|&side| matches!(self[side].sort, Sort::Compound(_))).collect()
    }

    /// A variable that stands in a trigger for a part that may be anything.
    pub fn blank(&self, depth: usize, number: u32, sort: Sort) -> Term {
        let blank = self.variable(&format!("_#blank{depth}.{number}"), sort);
        self.blanks.borrow_mut().insert(blank);
        blank
    }

    pub fn is_blank(&self, variable: Term) -> bool {
        self.blanks.borrow().contains(&variable)
    }

    pub(super) fn mark_as_wildcard(&self, wildcard: Term) {
        if let Op::Apply(symbol) = self[wildcard].op {
            self.wildcards.borrow_mut().insert(symbol);
        }
    }

    /// The condition that an amount, which is known not to be negative, is more than 0.
    pub fn is_positive(&self, amount: Term) -> Term {
        let node = &self[amount];
        match (node.op, &*node.arguments) {
            (Op::Apply(symbol), _) if self.wildcards.borrow().contains(&symbol) => Term::TRUE,
            (Op::Ite, &[condition, then, otherwise]) if node.size < BUDGETS.analysed_amount / 2 => {
                self.ite(condition, self.is_positive(then), self.is_positive(otherwise))
            }
            (Op::Multiply, &[left, right]) if self.is_positive(left) == Term::TRUE => {
                self.is_positive(right)
            }
            _ => self.less(self.real(0), amount),
        }
    }

    pub fn snapshot_sort(&self) -> Sort {
        self.sort(Compound::Uninterpreted("Snapshot".into()))
    }

    pub fn value_sort(&self, resource: Resource) -> Sort {
        match resource {
            Resource::Field(id) => self.pure().sort(&self.program[id].ty),
            _ => self.snapshot_sort(),
        }
    }

    /// A table holds the values of many locations of a resource at once.
    pub fn table_sort(&self, resource: Resource) -> Sort {
        self.sort(Compound::Uninterpreted(format!("Table#{resource:?}").into()))
    }

    /// The variables that stand for any location of the resource.
    pub fn formals(&self, resource: Resource) -> Rc<[Term]> {
        let types: Vec<&Type> = match resource {
            Resource::Field(_) => vec![&Type::Ref],
            Resource::Predicate(id) => {
                self.program[id].parameters.iter().map(|it| &it.ty).collect()
            }
            Resource::Wand(id) => self.program[id].parameters.iter().collect(),
        };
        let formal = |(index, ty)| {
            self.variable(&format!("r{}#formal", "′".repeat(index)), self.pure().sort(ty))
        };
        types.into_iter().enumerate().map(formal).collect()
    }

    /// The table's entry at the resource's formal variables.
    pub fn entry(&self, resource: Resource, table: Term) -> Term {
        let arguments = [&[table], &*self.formals(resource)].concat();
        self.call("entry", Notation::Lookup, &arguments, self.value_sort(resource))
    }

    pub fn has_entry(&self, resource: Resource, table: Term) -> Term {
        let arguments = [&[table], &*self.formals(resource)].concat();
        self.call("has", Notation::Bookkeeping, &arguments, Sort::Bool)
    }

    /// The snapshot of a predicate instance whose body's slots have these values.
    pub fn tuple(&self, predicate: Resource, slots: &[Term]) -> Term {
        let name = format!("{}.slots#{predicate:?}", self.resource_name(predicate));
        self.call(&name, Notation::Bookkeeping, slots, self.snapshot_sort())
    }

    /// One slot of a predicate's body, given its snapshot. For a wand it is a slot of the right
    /// side, given the snapshot and the slots of the left side.
    pub fn slot(&self, owner: Resource, index: usize, arguments: &[Term], sort: Sort) -> Term {
        let name = format!("{}.slot.{index}#{owner:?}", self.resource_name(owner));
        self.call(&name, Notation::Bookkeeping, arguments, sort)
    }

    /// What fills a slot for which no permission is held.
    pub fn unused(&self, sort: Sort) -> Term {
        self.constant("–#unused", sort)
    }

    /// A key for the decider's memory, in which the variables are no longer free. It is no formula.
    pub(super) fn key(&self, variables: &[Term], parts: &[Term]) -> Term {
        let binder = Op::Quantifier { universal: true, variables: variables.len() as u32 };
        self.intern(binder, &[&[self.intern(Op::Pattern, parts)], variables].concat())
    }

    pub(super) fn parts_of_key(&self, key: Term) -> &[Term] {
        &self[self[key].arguments[0]].arguments
    }

    pub fn resource_name(&self, resource: Resource) -> &str {
        match resource {
            Resource::Field(id) => written_name(&self.program[id].name),
            Resource::Predicate(id) => written_name(&self.program[id].name),
            Resource::Wand(_) => "wand",
        }
    }
}
