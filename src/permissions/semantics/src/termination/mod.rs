//! Where each function ends.
//!
//! The definition of a function that does not end may have no solution, as `f(n) == f(n) + 1` has
//! none, and then proves anything. So a cycle of functions keeps its meaning only where
//!
//! - its `decreases` clauses claim that it ends, which methods made for the purpose check; or
//! - a measure is found: [`candidates`] guesses some, [`recursion`] lists the calls with what is
//!   known at each, and [`search`] looks for a lexicographic order in which each call descends.

mod adts;
mod candidates;
mod recursion;
mod search;

use std::rc::Rc;

use heaplight_ivl::{At, Cycles, Expression, ExpressionKind, FunctionId, Part, Program};
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::Span;

use crate::member::text_of;
use crate::premises::{Meaning, Meanings};
pub use candidates::Measure;
use search::Search;

/// A function that is not shown to end for all arguments.
pub struct Limit {
    pub function: FunctionId,
    /// A call in its cycle for which no measure was found.
    pub call: Span,
    /// It does end where one of these holds.
    pub conditions: Vec<Expression>,
    /// The likeliest measure.
    pub measure: Option<Measure>,
}

pub(crate) struct Termination {
    pub limits: Vec<Limit>,
    /// The cycles that are still to be looked at. The last is next.
    waiting: Vec<Vec<FunctionId>>,
    shown: Rc<Vec<Meaning>>,
    /// As if every function ended.
    assumed: Rc<Vec<Meaning>>,
}

impl Termination {
    pub fn new(program: &Program) -> Termination {
        let assumed = Rc::new(program.functions.iter().map(Meaning::whole).collect::<Vec<_>>());
        let waiting =
            if program.trusts_termination { Vec::new() } else { unclaimed_cycles(program) };
        let mut shown = assumed.clone();
        for function in waiting.iter().flatten() {
            Rc::make_mut(&mut shown)[function.0] = Meaning::NONE;
        }
        Termination { limits: Vec::new(), waiting, shown, assumed }
    }

    pub fn is_settled(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn meanings(&self, assumes_termination: bool) -> Meanings {
        if assumes_termination {
            let assumed = self.limits.iter().map(|limit| limit.function).collect();
            Meanings { by_function: self.assumed.clone(), has_partial: false, assumed }
        } else {
            Meanings {
                by_function: self.shown.clone(),
                has_partial: !self.limits.is_empty(),
                assumed: Vec::new(),
            }
        }
    }

    /// Settles one cycle.
    pub fn advance(&mut self, program: &Program, solver: &Solver) -> Result<(), Interrupt> {
        let Some(cycle) = self.waiting.last() else { return Ok(()) };
        let mut search = Search::new(program, solver, cycle, &self.shown);
        let shown = Rc::make_mut(&mut self.shown);
        if let Some(call) = search.call_without_measure()? {
            let found = search.conditions_for_ending()?;
            for (place, (&id, mut conditions)) in cycle.iter().zip(found).enumerate() {
                conditions.extend(program.decreases.get(&id).and_then(|it| it.condition.clone()));
                if !conditions.is_empty() {
                    let condition = At(conditions[0].span).any(&conditions);
                    shown[id.0] = Meaning::given(id, &program[id], &condition);
                }
                let measure = search.likeliest_measure(place)?;
                self.limits.push(Limit { function: id, call, conditions, measure });
            }
        } else {
            for &id in cycle {
                shown[id.0] = Meaning::whole(&program[id]);
            }
        }
        self.waiting.pop();
        Ok(())
    }
}

/// The cycles that no `decreases` clauses cover, callers first.
///
/// A call in the body of an unfolded predicate is no part of a cycle. The body frames itself, so
/// the callee gets only instances that are lower than the unfolded one, and no call gets higher ones.
fn unclaimed_cycles(program: &Program) -> Vec<Vec<FunctionId>> {
    let mut calls = Vec::new();
    for (caller, function) in program.functions.iter().enumerate() {
        if program.decreases.get(&FunctionId(caller)).is_some_and(|it| it.condition.is_none()) {
            continue;
        }
        for part in text_of(function).into_iter().flat_map(Part::descendants) {
            if let Part::Expression(expression) = part
                && let ExpressionKind::Apply { function: callee, .. } = *expression.kind
            {
                calls.push((caller, callee.0));
            }
        }
    }
    let cycles = Cycles::new(program.functions.len(), calls);
    // The contracts of functions without a body are assumptions, and need no induction.
    let needs_measure = |cycle: &&Vec<usize>| {
        cycles.is_recursive(cycle[0])
            && cycle.iter().any(|&it| program.functions[it].body.is_some())
    };
    let functions = |cycle: &Vec<usize>| cycle.iter().copied().map(FunctionId).collect();
    cycles.components.iter().rev().filter(needs_measure).map(functions).collect()
}
