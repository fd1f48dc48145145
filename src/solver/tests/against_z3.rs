//! The simplifier and the Prover's own answers, checked by Z3 on random terms.

use heaplight_logic::{BitOperator, CollectionOperator, Compound, Op, Rational, Sort, Term, Terms};
use heaplight_solver::{Answer, Configuration, Effort, Facts, Prover, Solver};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Builds a term from a tape of choices, either as it is or through the simplifier.
struct Generator<'a> {
    terms: &'a Terms,
    tape: std::slice::Iter<'a, u8>,
    simplify: bool,
}

const BYTE: Sort = Sort::Bits(8);

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[*self.tape.next().unwrap_or(&0) as usize % options.len()]
    }

    fn node(&mut self, op: Op, sorts: &[Sort], depth: u32) -> Term {
        let arguments: Vec<Term> = sorts.iter().map(|&sort| self.term(sort, depth - 1)).collect();
        self.build(op, &arguments)
    }

    fn build(&self, op: Op, arguments: &[Term]) -> Term {
        if self.simplify {
            self.terms.make(op, arguments)
        } else {
            self.terms.intern(op, arguments)
        }
    }

    fn literal(&mut self, sort: Sort) -> Term {
        let value = self.pick(&[0, 1, 2, 3, -1, -2, 8, -128]);
        match sort {
            Sort::Bool => (value > 0).into(),
            Sort::Int => self.terms.int(value),
            Sort::Real => self.terms.number(Rational::new(value.into(), 2.into()), sort),
            _ => self.terms.bits(value as u128, 8),
        }
    }

    fn term(&mut self, sort: Sort, depth: u32) -> Term {
        match self.pick(&[0, 0, 1, 2, 3, 4, 4, 4, 4, 4]) {
            _ if sort == Sort::Bool && depth > 1 => self.formula(depth),
            1 => self.literal(sort),
            choice if choice == 0 || depth == 0 => {
                self.terms.constant(self.pick(&["a", "b", "c"]), sort)
            }
            2 => self.node(Op::Ite, &[Sort::Bool, sort, sort], depth),
            3 => self.node(Op::Apply(self.terms.function("f", vec![sort], sort)), &[sort], depth),
            _ if sort == Sort::Bool => self.formula(depth),
            _ if sort == BYTE => self.byte(depth),
            _ => self.number(sort, depth),
        }
    }

    fn formula(&mut self, depth: u32) -> Term {
        use Op::*;
        let signed = self.pick(&[false, true]);
        let bits = [Bits(BitOperator::Less { signed }), Bits(BitOperator::LessEqual { signed })];
        let op = self.pick(&[
            Not, Not, And, Or, Implies, Equal, Equal, Equal, Less, Less, LessEqual, LessEqual,
            bits[0], bits[1],
        ]);
        let sort = match op {
            Equal => self.pick(&[Sort::Int, Sort::Int, Sort::Real, Sort::Bool, BYTE]),
            Less | LessEqual => self.pick(&[Sort::Int, Sort::Int, Sort::Real]),
            Bits(_) => BYTE,
            _ => Sort::Bool,
        };
        self.node(op, &[sort, sort][..if op == Not { 1 } else { 2 }], depth)
    }

    fn number(&mut self, sort: Sort, depth: u32) -> Term {
        match self.pick(&[
            Op::Add,
            Op::Add,
            Op::Subtract,
            Op::Negate,
            Op::Multiply,
            Op::Divide,
            Op::Modulo,
        ]) {
            Op::Modulo if sort == Sort::Real => self.node(Op::ToReal, &[Sort::Int], depth),
            Op::Negate => self.node(Op::Negate, &[sort], depth),
            op @ (Op::Add | Op::Subtract) => self.node(op, &[sort, sort], depth),
            op => {
                let operands = [self.term(sort, depth - 1), self.literal(sort)];
                self.build(op, &operands)
            }
        }
    }

    fn byte(&mut self, depth: u32) -> Term {
        use BitOperator::*;
        let signed = self.pick(&[false, true]);
        let (divide, remainder, shift) =
            (Divide { signed }, Remainder { signed }, ShiftRight { signed });
        let widen = Extend { signed, by: 8 };
        let op = self.pick(&[
            Not,
            Negate,
            Add,
            Add,
            Subtract,
            Multiply,
            divide,
            remainder,
            And,
            Or,
            Xor,
            ShiftLeft,
            shift,
            Concatenate,
            widen,
        ]);
        let count = if [Not, Negate, widen].contains(&op) { 1 } else { 2 };
        let result = self.node(Op::Bits(op), &[BYTE, BYTE][..count], depth);
        let low = self.pick(&[0, 3, 8]).min(self.terms.width(result) - 8);
        self.build(Op::Bits(Extract { high: low + 7, low }), &[result])
    }
}

fn prover(terms: &Terms) -> Prover {
    Prover::new(
        Solver::child_process(),
        terms.clone(),
        Configuration { audit: true, ..Configuration::PATTERNS },
    )
}

fn tape() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 200)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn simplifying_keeps_the_meaning(tape in tape()) {
        let terms = Terms::default();
        let mut prover = prover(&terms);
        for sort in [Sort::Bool, Sort::Int, Sort::Real, BYTE] {
            let forms = [false, true].map(|simplify| Generator { terms: &terms, tape: tape.iter(), simplify }.term(sort, 3));
            let answer = prover.ask_z3(&Facts::default(), terms.intern(Op::Equal, &forms), Effort::Thorough);
            prop_assert_ne!(answer.unwrap(), Answer::Refuted, "{:?}", forms.map(|form| terms.smtlib(form)));
        }
    }

    #[test]
    fn z3_confirms_what_the_prover_knows(tape in prop::collection::vec(any::<u8>(), 600)) {
        let terms = Terms::default();
        let mut prover = prover(&terms);
        let mut generator = Generator { terms: &terms, tape: tape.iter(), simplify: true };
        let mut paths = vec![Facts::default()];
        for round in 0..12 {
            let facts = paths[paths.len() - 1 - generator.pick(&[0, 0, 0, 2]).min(round)].with(generator.formula(2));
            for _ in 0..3 {
                prop_assert_eq!(prover.knows(&facts, generator.formula(2)).err(), None);
            }
            paths.push(facts);
        }
    }
}

#[test]
fn equalities_and_bounds_need_no_z3() {
    let terms = Terms::default();
    let [x, y, z] = ["x", "y", "z"].map(|name| terms.constant(name, Sort::Int));
    let f = |argument| terms.apply(terms.function("f", vec![Sort::Int], Sort::Int), &[argument]);
    let facts = Facts::default().with(terms.equal(x, y)).with(terms.less(f(x), z));
    let mut prover = prover(&terms);
    assert_eq!(prover.knows(&facts, terms.less_equal(terms.add(f(y), terms.int(1)), z)), Ok(true));
    assert_eq!(prover.knows(&facts, terms.less_equal(terms.add(f(y), terms.int(2)), z)), Ok(false));
}

#[test]
fn models_and_cores_come_back_as_terms_and_positions() {
    let terms = Terms::default();
    let x = terms.constant("assert) (|x", Sort::Int);
    let mut prover = prover(&terms);
    let goal = terms.not(terms.equal(terms.add(x, terms.int(3)), terms.int(1)));
    assert_eq!(
        prover.counterexample(&Facts::default(), goal, &[x]),
        Ok((Answer::Refuted, vec![Some(terms.int(-2))]))
    );
    let formulas =
        [terms.less(x, terms.int(0)), terms.constant("b", Sort::Bool), terms.less(terms.int(0), x)];
    assert_eq!(prover.core(&Facts::default(), &formulas), Ok((Answer::Proved, vec![0, 2])));
}

#[test]
fn a_sequence_is_its_two_parts_appended_but_not_swapped() {
    use CollectionOperator::*;
    let terms = Terms::default();
    let (whole, cut) =
        (terms.constant("s", terms.sort(Compound::Seq(Sort::Int))), terms.constant("n", Sort::Int));
    let [front, back] = [Take, Drop].map(|part| terms.collection(part, &[whole, cut]));
    let mut prover = prover(&terms);
    let mut answer = |parts| {
        prover.prove(
            &Facts::default(),
            terms.same(terms.collection(Append, parts), whole),
            Effort::Thorough,
        )
    };
    let (right, swapped) = ([front, back], [back, front]);
    assert_eq!(answer(&right), Ok(Answer::Proved));
    assert_eq!(answer(&swapped), Ok(Answer::Incomplete));
}
