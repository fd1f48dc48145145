//! Refutes new comparisons with the known ones nearest to them, by Fourier-Motzkin elimination.

use heaplight_logic::{CollectionOperator, Linear, Op, Rational, Sort, Term, Terms};
use indexmap::IndexSet;
use num_integer::Integer;
use num_traits::ToPrimitive;
use rustc_hash::FxBuildHasher;

use super::graph::Graph;

/// These keep a failed attempt much cheaper than the question to Z3 that follows it.
const MOST_KNOWN_ROWS: usize = 14;
const MOST_NEIGHBOURS: usize = 12;
const MOST_DERIVED_ROWS: usize = 48;

/// Says that the sum is at least 0, or more than 0 if it is strict.
#[derive(Clone)]
struct Row {
    summands: Vec<(Term, i64)>,
    constant: i64,
    strict: bool,
    integral: bool,
}

struct Neighbourhood<'a> {
    terms: &'a Terms,
    graph: &'a Graph,
    rows: Vec<Row>,
    classes: IndexSet<Term, FxBuildHasher>,
    used: IndexSet<Term, FxBuildHasher>,
}

/// Whether the comparisons decided since the mark contradict what is known.
pub(super) fn refutes(terms: &Terms, graph: &Graph, mark: usize) -> bool {
    let mut near = Neighbourhood {
        terms,
        graph,
        rows: Vec::new(),
        classes: IndexSet::default(),
        used: IndexSet::default(),
    };
    let mut sides = None;
    for atom in
        graph.decided_since(mark).filter(|&atom| is_comparison(terms, atom)).take(MOST_KNOWN_ROWS)
    {
        let [left, right] = [0, 1].map(|index| terms[atom].arguments[index]);
        match (terms[atom].op, graph.truth(atom)) {
            (Op::Equal, Some(false)) => {
                sides = sides.or(near.row(left, right, true).zip(near.row(right, left, true)))
            }
            _ => near.add_comparison(atom),
        }
    }
    near.explore();
    match sides {
        Some((above, below)) => {
            [above, below].into_iter().all(|side| is_infeasible([&near.rows[..], &[side]].concat()))
        }
        None => is_infeasible(near.rows),
    }
}

fn is_comparison(terms: &Terms, term: Term) -> bool {
    matches!(terms[term].op, Op::Equal | Op::Less | Op::LessEqual)
        && matches!(terms[terms[term].arguments[0]].sort, Sort::Int | Sort::Real)
}

fn is_sum(terms: &Terms, term: Term) -> bool {
    matches!(terms[term].op, Op::Add | Op::Subtract | Op::Negate | Op::Multiply)
}

impl Neighbourhood<'_> {
    fn explore(&mut self) {
        let (terms, graph, mut next) = (self.terms, self.graph, 0);
        while let Some(&class) = self
            .classes
            .get_index(next)
            .filter(|_| self.rows.len() < MOST_KNOWN_ROWS && next < MOST_DERIVED_ROWS)
        {
            next += 1;
            for &member in graph.members(class).iter().rev().take(MOST_NEIGHBOURS) {
                self.add_member(member);
            }
            let parents = graph.parents(class).iter();
            let parents = parents.filter(|&&it| is_sum(terms, it) || is_comparison(terms, it));
            // The oldest is likely to be from a precondition.
            for &parent in parents.clone().rev().take(MOST_NEIGHBOURS).chain(parents.take(1)) {
                if is_comparison(terms, parent) {
                    self.add_comparison(parent);
                } else {
                    self.add_member(parent);
                    self.visit(graph.root(parent));
                }
            }
        }
    }

    fn visit(&mut self, class: Term) {
        if !self.terms.is_value(class) {
            self.classes.insert(class);
        }
    }

    fn add_member(&mut self, member: Term) {
        let root = self.graph.root(member);
        if !self.used.insert(member) {
            return;
        }
        if is_sum(self.terms, member) && member != root {
            self.add_equation(member, root);
        } else if matches!(self.terms[member].op, Op::Collection(CollectionOperator::Size, _)) {
            self.add_row(root, self.terms.int(0), false);
        }
    }

    fn add_comparison(&mut self, atom: Term) {
        let [left, right] = [0, 1].map(|index| self.terms[atom].arguments[index]);
        match (self.terms[atom].op, self.graph.truth(atom).filter(|_| self.used.insert(atom))) {
            (Op::Equal, Some(true)) => self.add_equation(left, right),
            (Op::Equal, _) | (_, None) => {}
            (op, Some(true)) => self.add_row(right, left, op == Op::Less),
            (op, Some(false)) => self.add_row(left, right, op == Op::LessEqual),
        }
    }

    fn add_equation(&mut self, left: Term, right: Term) {
        self.add_row(left, right, false);
        self.add_row(right, left, false);
    }

    fn add_row(&mut self, larger: Term, smaller: Term, strict: bool) {
        let row = self.row(larger, smaller, strict);
        self.rows.extend(row.filter(|row| !row.summands.is_empty() || row.is_false()));
    }

    /// `None` if the numbers are too large.
    fn row(&mut self, larger: Term, smaller: Term, strict: bool) -> Option<Row> {
        let written = Linear::difference(self.terms, larger, smaller);
        let mut linear = Linear { summands: Vec::new(), constant: written.constant };
        for (term, factor) in &written.summands {
            self.visit(self.graph.root(*term));
            linear.add_term(self.terms, self.graph.root(*term), factor);
        }
        linear.summands.iter().for_each(|summand| self.visit(self.graph.root(summand.0)));
        let numbers = linear.summands.iter().map(|summand| &summand.1).chain([&linear.constant]);
        let scale = numbers
            .map(|number| number.denom().to_i64())
            .try_fold(1i64, |scale, below| scale.checked_mul(below? / scale.gcd(&below?)))?;
        let whole = |number: &Rational| {
            number.numer().to_i32().map(i64::from)?.checked_mul(scale / number.denom().to_i64()?)
        };
        let summands = linear
            .summands
            .iter()
            .map(|(term, factor)| Some((*term, whole(factor)?)))
            .collect::<Option<_>>()?;
        Row {
            summands,
            constant: whole(&linear.constant)?,
            strict,
            integral: self.terms[larger].sort == Sort::Int,
        }
        .reduced()
    }
}

impl Row {
    fn factor(&self, unknown: Term) -> i64 {
        self.summands.iter().find(|summand| summand.0 == unknown).map_or(0, |summand| summand.1)
    }

    fn is_false(&self) -> bool {
        self.summands.is_empty() && self.constant < self.strict.into()
    }

    /// With the smallest factors, and rounded if it is over the integers. `None` if a product of
    /// two such rows could overflow.
    fn reduced(mut self) -> Option<Row> {
        let mut numbers = self.summands.iter().map(|summand| summand.1).chain([self.constant]);
        if numbers.any(|number| number.unsigned_abs() > 1 << 30) {
            return None;
        }
        if self.integral {
            self.constant -= i64::from(std::mem::take(&mut self.strict));
        }
        let start = if self.integral { 0 } else { self.constant };
        let divisor =
            self.summands.iter().fold(start, |divisor, summand| divisor.gcd(&summand.1)).max(1);
        self.summands.iter_mut().for_each(|summand| summand.1 /= divisor);
        self.constant = self.constant.div_euclid(divisor);
        Some(self)
    }

    /// The sum of a lower and an upper bound, scaled so that the unknown cancels.
    fn combined(&self, upper: &Row, unknown: Term) -> Option<Row> {
        let (own, other) = (-upper.factor(unknown), self.factor(unknown));
        let only_upper = upper.summands.iter().filter(|summand| self.factor(summand.0) == 0);
        let sum =
            |&(term, _): &(Term, i64)| (term, own * self.factor(term) + other * upper.factor(term));
        let summands = self
            .summands
            .iter()
            .chain(only_upper)
            .map(sum)
            .filter(|summand| summand.1 != 0)
            .collect();
        let constant = own * self.constant + other * upper.constant;
        Row {
            summands,
            constant,
            strict: self.strict || upper.strict,
            integral: self.integral && upper.integral,
        }
        .reduced()
    }
}

fn is_infeasible(mut rows: Vec<Row>) -> bool {
    while !rows.iter().any(Row::is_false) {
        let count =
            |unknown, sign| rows.iter().filter(|row| row.factor(unknown).signum() == sign).count();
        let unknowns = rows.iter().flat_map(|row| &row.summands).map(|summand| summand.0);
        let Some(unknown) = unknowns.min_by_key(|&unknown| count(unknown, 1) * count(unknown, -1))
        else {
            return false;
        };
        let (bounds, mut rest): (Vec<Row>, Vec<Row>) =
            rows.into_iter().partition(|row| row.factor(unknown) != 0);
        let (lower, upper): (Vec<Row>, Vec<Row>) =
            bounds.into_iter().partition(|row| row.factor(unknown) > 0);
        rest.extend(
            lower
                .iter()
                .flat_map(|lower| upper.iter().filter_map(|upper| lower.combined(upper, unknown))),
        );
        rest.retain(|row| !row.summands.is_empty() || row.is_false());
        rest.sort_by_key(|row| row.summands.len());
        rest.truncate(MOST_DERIVED_ROWS);
        rows = rest;
    }
    true
}
