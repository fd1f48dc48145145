//! Predicate abstraction: which combinations of predicates can hold at the ends of a block.
//!
//! Graf and Saïdi, *Construction of Abstract State Graphs with PVS* (CAV 1997).
//!
//! ```text
//! post(cube) = { c | c gives each predicate a truth value, and cube ∧ block ∧ c′ is satisfiable }
//! ```

use heaplight_c_semantics::symbolic::Symbolic;
use heaplight_logic::{Term, Terms};
use heaplight_solver::Interrupt;
use heaplight_solver::bits::Decision;
use rustc_hash::FxHashMap;

use super::block::{Block, BlockFormula};
use crate::budgets::Budgets;
use crate::cegar::precision::{Cube, Precision};
use crate::decision::Decider;
use crate::program::{Flow, Move};
use crate::task::Task;

/// Truth values for a list of predicates. None leaves one open.
type Row = Vec<Option<bool>>;

#[derive(Default)]
pub(crate) struct Abstraction {
    terms: Terms,
    /// By the facts and the predicates, since many blocks have the same formula.
    known: FxHashMap<[Vec<Term>; 2], Vec<Row>>,
}

impl Abstraction {
    /// Each end that may be reached from the cube, with each cube that may hold there.
    pub fn successors(
        &mut self,
        task: &mut Task,
        precision: &Precision,
        cube: &Cube,
        block: &Block,
    ) -> Result<Vec<(usize, Cube)>, Interrupt> {
        let located = |end: usize| precision.located.get(&block.states[end].point.location);
        let (checked, unchecked): (Vec<usize>, Vec<usize>) = block.ends.iter().partition(|&&end| {
            precision.uses_formulas && (block.is_target(end) || located(end).is_some())
        });
        let mut successors: Vec<(usize, Cube)> =
            unchecked.into_iter().map(|end| (end, [].into())).collect();
        if checked.is_empty() {
            return Ok(successors);
        }
        let mut formula = block.formula(&task.flow, &self.terms, &checked);
        let start = formula.start.clone();
        let facts = literals(&task.flow, precision, &mut formula, &start, cube);
        let mut decider = None;
        for end in checked {
            let Some(state) = formula.states[end].take() else { continue };
            let numbers = match located(end) {
                Some(numbers) if !block.is_target(end) => &numbers[..],
                _ => &[],
            };
            let wanted: Vec<_> = numbers.iter().map(|&number| (number, true)).collect();
            let predicates = literals(&task.flow, precision, &mut formula, &state, &wanted);
            let question = [[&facts[..], &[state.guard]].concat(), predicates];
            if !self.known.contains_key(&question) {
                let decider = decider.get_or_insert_with(|| Decider::new(&self.terms));
                let rows = enumerate(task, &self.terms, decider, end, &question[0], &question[1])?;
                self.known.insert(question.clone(), rows);
            }
            let rows = &self.known[&question];
            for row in rows.iter() {
                let cube = numbers
                    .iter()
                    .zip(row)
                    .filter_map(|(&number, holds)| Some((number, (*holds)?)));
                successors.push((end, cube.collect()));
            }
        }
        task.work += formula.executor.take_work() + 10 * block.links.len() as u64;
        successors.sort_by_key(|successor| successor.0);
        Ok(successors)
    }

    /// A way through the block that leads from the first cube to the second.
    pub fn path(
        &self,
        task: &mut Task,
        precision: &Precision,
        block: &Block,
        end: usize,
        cubes: [Cube; 2],
    ) -> Result<Vec<Move>, Interrupt> {
        if !precision.uses_formulas {
            return Ok(block.path(end, None));
        }
        let mut formula = block.formula(&task.flow, &self.terms, &[end]);
        let (start, Some(last)) = (formula.start.clone(), formula.states[end].take()) else {
            return Ok(block.path(end, None));
        };
        let mut facts = vec![last.guard];
        for (state, cube) in [start, last].iter().zip(&cubes) {
            facts.extend(literals(&task.flow, precision, &mut formula, state, cube));
        }
        let mut decider = Decider::new(&self.terms);
        task.work += 2 * formula.executor.take_work();
        Ok(match decider.decide(task, &facts, Budgets::ABSTRACTION)? {
            Decision::Satisfiable => block.path(end, Some((&formula, &mut decider.into_model()))),
            _ => block.path(end, None),
        })
    }
}

fn literals(
    flow: &Flow,
    precision: &Precision,
    formula: &mut BlockFormula,
    state: &Symbolic,
    cube: &[(u32, bool)],
) -> Vec<Term> {
    let literal = |&(number, holds): &(u32, bool)| {
        let term = formula.executor.evaluate(flow, state, &precision.predicates[number as usize]);
        if holds { term } else { formula.executor.terms.not(term) }
    };
    cube.iter().map(literal).collect()
}

/// All truth values that the predicates can have together, where the facts hold.
fn enumerate(
    task: &mut Task,
    terms: &Terms,
    decider: &mut Decider,
    end: usize,
    facts: &[Term],
    predicates: &[Term],
) -> Result<Vec<Row>, Interrupt> {
    // The clauses that exclude the rows found so far must not bind the block's other ends.
    let switch = terms.constant(&format!("end#{end}"), heaplight_logic::Sort::Bool);
    let facts = [facts, &[switch]].concat();
    decider.watch(predicates);
    let mut rows: Vec<Row> = Vec::new();
    let deadline = task.work + Budgets::ENUMERATION;
    while task.work < deadline {
        let row: Row = match decider.decide(task, &facts, Budgets::ABSTRACTION)? {
            Decision::Unsatisfiable => return Ok(rows),
            Decision::Open => break,
            Decision::Satisfiable => {
                predicates.iter().map(|&predicate| Some(decider.holds(predicate))).collect()
            }
        };
        rows.push(row);
        if rows.len() > Budgets::CUBES || rows[0].contains(&None) {
            let common = |index: usize| {
                rows[0][index].filter(|_| rows.iter().all(|row| row[index] == rows[0][index]))
            };
            rows = vec![(0..predicates.len()).map(common).collect()];
        }
        let differs =
            predicates.iter().zip(&rows[rows.len() - 1]).filter_map(|(&predicate, holds)| {
                Some(if (*holds)? { terms.not(predicate) } else { predicate })
            });
        decider.require_any(&differs.chain([terms.not(switch)]).collect::<Vec<_>>());
    }
    Ok(vec![vec![None; predicates.len()]])
}
