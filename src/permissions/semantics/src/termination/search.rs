//! The search for a lexicographic measure, after Bulwahn, Krauss and Nipkow, "Finding Lexicographic
//! Orders for Termination Proofs in Isabelle/HOL" (TPHOLs 2007).
//!
//! ```text
//! while some calls form a cycle:
//!     choose a measure for each function on it, so that no call increases it and some decrease it
//!     forget the calls that decrease it: an endless run could take them only finitely often
//! ```

use std::mem::discriminant;

use heaplight_ivl::{Cycles, Expression, FunctionId, Program};
use heaplight_logic::{Op, Term};
use heaplight_solver::{Answer, Configuration, Effort, Facts, Interrupt, Prover, Solver};
use heaplight_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::adts;
use super::candidates::{Candidates, Measure};
use super::recursion::{self, Call};
use crate::fixed_heap::{FixedHeap, Store};
use crate::premises::Meaning;

/// What the search may spend on one cycle, and again on the conditions if it fails.
#[derive(Clone, Copy)]
struct Budgets {
    /// Comparisons of a measure before and after a call.
    comparisons: u32,
    z3_questions: u32,
}

const BUDGETS: Budgets = Budgets { comparisons: 20_000, z3_questions: 200 };

pub struct Search<'a> {
    heap: FixedHeap<'a>,
    prover: Prover,
    calls: Vec<Call>,
    /// For each function of the cycle.
    measures: Vec<Vec<Measure>>,
    conditions: Vec<Vec<Expression>>,
    /// For each call, the condition on its caller's arguments that is being tried.
    assumed: Vec<Term>,
    /// Z3's answers, by call and goal.
    answers: FxHashMap<(usize, Term), bool>,
    may_ask_z3: bool,
    left: Budgets,
}

/// The number of a measure, for each function that has one so far.
type Choice = Vec<Option<usize>>;

impl<'a> Search<'a> {
    pub fn new(
        program: &'a Program,
        solver: &Solver,
        cycle: &[FunctionId],
        meanings: &[Meaning],
    ) -> Search<'a> {
        let heap = FixedHeap::new(program);
        let mut prover = Prover::new(solver.clone(), heap.terms.clone(), Configuration::PATTERNS);
        let mut calls = recursion::calls(&heap, cycle, meanings);
        let written = program.axioms.iter().map(|it| heap.value(&it.body, &Store::default()));
        for axiom in written.chain(adts::axioms(&heap)).flat_map(|it| heap.terms.conjuncts(it)) {
            if let Op::Quantifier { universal: true, .. } = heap.terms[axiom].op {
                prover.add_axiom(axiom);
            } else {
                for call in &mut calls {
                    call.facts = call.facts.with(axiom);
                }
            }
        }
        let (mut measures, mut conditions) = (Vec::new(), Vec::new());
        for &id in cycle {
            let candidates = Candidates::new(program, &program[id], cycle);
            let parameters = &program[id].parameters;
            let store = Store::of(parameters, &heap.constants(parameters));
            measures.push(distinct(candidates.measures(), |it| it.value(&heap, &store)));
            conditions.push(distinct(candidates.conditions(), |it| heap.value(it, &store)));
        }
        Search {
            assumed: vec![Term::TRUE; calls.len()],
            answers: FxHashMap::default(),
            may_ask_z3: false,
            left: BUDGETS,
            heap,
            prover,
            calls,
            measures,
            conditions,
        }
    }

    /// A call that may repeat for ever, unless the cycle is shown to end.
    pub fn call_without_measure(&mut self) -> Result<Option<Span>, Interrupt> {
        let mut calls: Vec<usize> = (0..self.calls.len()).collect();
        while let Some(cycle) = self.one_cycle(&calls) {
            let decreasing = self.decreasing_calls(&cycle)?;
            if decreasing.is_empty() {
                let worst = self.worst_call(&cycle)?;
                return Ok(Some(self.calls[worst].span));
            }
            calls.retain(|call| !decreasing.contains(call));
        }
        Ok(None)
    }

    /// For each function, conditions under which it ends. Each is handed on by every call.
    pub fn conditions_for_ending(&mut self) -> Result<Vec<Vec<Expression>>, Interrupt> {
        let mut found = vec![Vec::new(); self.conditions.len()];
        self.left = BUDGETS;
        for number in 0..self.conditions.iter().map(Vec::len).min().unwrap_or(0) {
            let conditions: Vec<_> = self.conditions.iter().map(|it| it[number].clone()).collect();
            if !self.are_covered(&conditions, &found)?
                && self.are_handed_on(&conditions)?
                && self.call_without_measure()?.is_none()
            {
                for (found, condition) in found.iter_mut().zip(conditions) {
                    found.push(condition);
                }
            }
        }
        Ok(found)
    }

    /// The best guess for the function at this place, unless the constant is the only one.
    pub fn likeliest_measure(&mut self, place: usize) -> Result<Option<Measure>, Interrupt> {
        let number = self.likeliest(place)?;
        Ok(self.measures[place].split_last().and_then(|(_, guesses)| guesses.get(number)).cloned())
    }

    /// The first measure that plainly has a lower bound at the function's calls, or else the first.
    fn likeliest(&mut self, place: usize) -> Result<usize, Interrupt> {
        let terms = &self.heap.terms;
        'measures: for (number, measure) in self.measures[place].iter().enumerate() {
            if let Measure::Number(_) = measure {
                for call in self.calls.iter().filter(|call| call.caller == place) {
                    let value = measure.value(&self.heap, &call.before);
                    let is_bounded = terms.less_equal(terms.int(0), value);
                    if terms.is_value(value) || !self.prover.knows(&call.facts, is_bounded)? {
                        continue 'measures;
                    }
                }
            }
            return Ok(number);
        }
        Ok(0)
    }

    /// Whether each function's condition plainly implies one that it has already.
    fn are_covered(
        &mut self,
        conditions: &[Expression],
        found: &[Vec<Expression>],
    ) -> Result<bool, Interrupt> {
        for Call { caller, before, .. } in &self.calls {
            let facts = Facts::default().with(self.heap.value(&conditions[*caller], before));
            let known = self.heap.terms.any(self.heap.values(&found[*caller], before));
            if !self.prover.knows(&facts, known)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Assumes each caller's condition from now on, and tells whether the callees' then hold.
    fn are_handed_on(&mut self, conditions: &[Expression]) -> Result<bool, Interrupt> {
        self.may_ask_z3 = true;
        for index in 0..self.calls.len() {
            let call = &self.calls[index];
            self.assumed[index] = self.heap.value(&conditions[call.caller], &call.before);
            if !self.holds(index, self.heap.value(&conditions[call.callee], &call.after))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The calls within one strongly connected component that has any.
    fn one_cycle(&self, calls: &[usize]) -> Option<Vec<usize>> {
        let ends = |&index: &usize| (self.calls[index].caller, self.calls[index].callee);
        let cycles = Cycles::new(self.measures.len(), calls.iter().map(ends));
        let (first, _) = calls.iter().map(ends).find(|&(from, to)| cycles.are_mutual(from, to))?;
        let is_inside = |call: &usize| {
            let (from, to) = ends(call);
            cycles.are_mutual(first, from) && cycles.are_mutual(first, to)
        };
        Some(calls.iter().copied().filter(is_inside).collect())
    }

    /// Those that decrease a measure which none of the cycle's calls increases. Z3 is asked last.
    fn decreasing_calls(&mut self, cycle: &[usize]) -> Result<Vec<usize>, Interrupt> {
        let mut decreasing = Vec::new();
        for may_ask_z3 in [false, true] {
            if decreasing.is_empty() {
                self.may_ask_z3 = may_ask_z3;
                decreasing = self.extend(&mut vec![None; self.measures.len()], cycle)?;
            }
        }
        Ok(decreasing)
    }

    /// Chooses measures for the remaining functions of the cycle, by backtracking.
    fn extend(&mut self, choice: &mut Choice, cycle: &[usize]) -> Result<Vec<usize>, Interrupt> {
        let mut decreasing = Vec::new();
        for &index in cycle {
            let call = &self.calls[index];
            if let (Some(before), Some(after)) = (choice[call.caller], choice[call.callee]) {
                if self.descends(index, before, after, true)? {
                    decreasing.push(index);
                } else if cycle.len() == 1 || !self.descends(index, before, after, false)? {
                    return Ok(Vec::new());
                }
            }
        }
        let mut callers = cycle.iter().map(|&index| self.calls[index].caller);
        let Some(function) = callers.find(|&it| choice[it].is_none()) else {
            return Ok(decreasing);
        };
        for measure in 0..self.measures[function].len() {
            choice[function] = Some(measure);
            let decreasing = self.extend(choice, cycle)?;
            if !decreasing.is_empty() {
                return Ok(decreasing);
            }
            if self.left.comparisons == 0 {
                break;
            }
        }
        choice[function] = None;
        Ok(Vec::new())
    }

    /// The first call that does not decrease the likeliest measures.
    fn worst_call(&mut self, cycle: &[usize]) -> Result<usize, Interrupt> {
        for &index in cycle {
            let before = self.likeliest(self.calls[index].caller)?;
            let after = self.likeliest(self.calls[index].callee)?;
            if !self.descends(index, before, after, true)? {
                return Ok(index);
            }
        }
        Ok(cycle[0])
    }

    /// Whether the callee's measure is below the caller's, or if not `strictly`, at most as large.
    fn descends(
        &mut self,
        index: usize,
        before: usize,
        after: usize,
        strictly: bool,
    ) -> Result<bool, Interrupt> {
        let (call, terms) = (&self.calls[index], &self.heap.terms);
        let (before, after) =
            (&self.measures[call.caller][before], &self.measures[call.callee][after]);
        if self.left.comparisons == 0 || discriminant(before) != discriminant(after) {
            return Ok(false);
        }
        self.left.comparisons -= 1;
        let (old, new) =
            (before.value(&self.heap, &call.before), after.value(&self.heap, &call.after));
        let is_lower = if strictly { terms.less(new, old) } else { terms.less_equal(new, old) };
        let needs_bound = strictly && matches!(before, Measure::Number(_));
        // The premise keeps the callee's measure in sight, which may trigger an axiom.
        let is_bounded = terms.implies(is_lower, terms.less_equal(terms.int(0), old));
        Ok(self.holds(index, is_lower)? && (!needs_bound || self.holds(index, is_bounded)?))
    }

    fn holds(&mut self, index: usize, goal: Term) -> Result<bool, Interrupt> {
        let (facts, goal) =
            (&self.calls[index].facts, self.heap.terms.implies(self.assumed[index], goal));
        if let Some(&answer) = self.answers.get(&(index, goal)) {
            return Ok(answer);
        }
        if self.prover.knows(facts, goal)? {
            return Ok(true);
        }
        if !self.may_ask_z3 || self.left.z3_questions == 0 {
            return Ok(false);
        }
        self.left.z3_questions -= 1;
        let answer = self.prover.ask_z3(facts, goal, Effort::Quick)? == Answer::Proved;
        self.answers.insert((index, goal), answer);
        Ok(answer)
    }
}

/// Keeps the first of the guesses that have the same value.
fn distinct<Guess>(mut guesses: Vec<Guess>, value: impl Fn(&Guess) -> Term) -> Vec<Guess> {
    let mut seen = FxHashSet::default();
    guesses.retain(|guess| seen.insert(value(guess)));
    guesses
}
