//! An error path as a formula: whether it is feasible, and else its sliced prefixes.

use std::rc::Rc;

use heaplight_logic::{Term, Terms};
use heaplight_solver::{Answer, Configuration, Facts, Interrupt, Prover};

use super::interpolate::interpolate;
use crate::cegar::{Interpolants, Path, Prefix};
use crate::machine::Witness;
use crate::symbolic::{Circuit, Decision, Executor, Model, Symbolic};
use crate::task::Task;
use crate::{Domain, Selection};

const WORK: u32 = 6_000_000;
/// On a larger formula Z3 can run for minutes without reaching its resource limit.
const MOST_GATES_FOR_Z3: u32 = 20_000;
const WORK_PER_Z3_QUESTION: u64 = 500_000;

pub(crate) enum Feasibility {
    /// Runs that may follow the path, the most promising last.
    Feasible(Vec<Witness>),
    Infeasible,
    Open,
}

pub(crate) struct PathFormula {
    executor: Executor,
    /// What each assuming move requires of the inputs, with the move's index.
    assumptions: Vec<(usize, Term)>,
    circuit: Circuit,
    prover: Prover,
}

pub(super) fn prover(task: &Task, terms: &Terms) -> Prover {
    let configuration = Configuration { thorough_limit: 2_000_000, ..Configuration::DEFAULTS };
    Prover::new(task.solver.clone(), terms.clone(), configuration)
}

pub(super) fn count_z3_question(task: &mut Task) {
    task.statistics.queries += 1;
    task.statistics.z3_queries += 1;
    task.work += WORK_PER_Z3_QUESTION;
}

/// Z3's verdict on a formula, with a model if it has one.
pub(super) fn ask_z3(
    task: &mut Task,
    prover: &mut Prover,
    terms: &Terms,
    formula: Term,
) -> Result<(Answer, Model), Interrupt> {
    count_z3_question(task);
    let unknowns = terms.constants(formula);
    let (answer, values) =
        prover.counterexample(&Facts::default(), terms.not(formula), &unknowns)?;
    let known =
        unknowns.into_iter().zip(values).filter_map(|(unknown, value)| Some((unknown, value?)));
    Ok((answer, Model::new(terms, known)))
}

impl PathFormula {
    pub fn new(task: &mut Task, path: &Path) -> PathFormula {
        let terms = Terms::default();
        let (mut executor, mut state) = (Executor::new(&task.flow, &terms), Symbolic::default());
        let conditions =
            path.moves.iter().map(|step| executor.effect(&task.flow, &mut state, step));
        let assumptions = conditions.enumerate().filter(|entry| entry.1 != Term::TRUE).collect();
        task.work += executor.take_work();
        PathFormula {
            executor,
            assumptions,
            circuit: Circuit::new(&terms),
            prover: prover(task, &terms),
        }
    }

    pub fn feasibility(&mut self, task: &mut Task) -> Result<Feasibility, Interrupt> {
        let terms = self.executor.terms.clone();
        let mut all = conditions(&self.assumptions);
        if all.contains(&Term::FALSE) {
            return Ok(Feasibility::Infeasible);
        }
        let mut model = match self.decide(task, &all) {
            Decision::Unsatisfiable => return Ok(Feasibility::Infeasible),
            Decision::Satisfiable => self.circuit.model(),
            // Under `auto`, other searches would wait while Z3 cannot be paused.
            Decision::Open if task.settings.domain == Domain::Auto || !self.suits_z3() => {
                return Ok(Feasibility::Open);
            }
            Decision::Open => match ask_z3(task, &mut self.prover, &terms, terms.all(all.clone()))?
            {
                (Answer::Refuted, model) => model,
                (Answer::Proved, _) => return Ok(Feasibility::Infeasible),
                _ => return Ok(Feasibility::Open),
            },
        };
        let mut witnesses = vec![self.executor.witness(&mut model)];
        all.extend(&self.executor.wishes);
        if !self.executor.wishes.is_empty() && self.decide(task, &all) == Decision::Satisfiable {
            witnesses.push(self.executor.witness(&mut self.circuit.model()));
        }
        Ok(Feasibility::Feasible(witnesses))
    }

    fn suits_z3(&self) -> bool {
        self.circuit.size() <= MOST_GATES_FOR_Z3
    }

    fn decide(&mut self, task: &mut Task, formulas: &[Term]) -> Decision {
        let decision = self.circuit.decide(formulas, WORK);
        task.account(&mut self.circuit);
        decision
    }

    /// Each assumption that contradicts those before it ends a prefix, and is then sliced away.
    pub fn prefixes(
        &mut self,
        task: &mut Task,
        path: &Path,
        select: Selection,
    ) -> Result<Vec<Prefix>, Interrupt> {
        let most = if task.settings.domain == Domain::Auto { 8 } else { 64 };
        let (mut kept, mut cores) = (self.assumptions.clone(), Vec::new());
        let limit = task.work + 4 * u64::from(WORK);
        while cores.len() < most && (cores.is_empty() || task.work < limit) {
            let Some(mut core) = self.core(task, &kept) else { break };
            if select == Selection::None {
                cores.push(self.z3_core(task, &kept)?.unwrap_or(core));
                break;
            }
            let before =
                |core: &[usize]| kept.partition_point(|entry| entry.0 < core[core.len() - 1]);
            while let Some(earlier) = self.core(task, &kept[..before(&core)]) {
                core = earlier;
            }
            let end = before(&core);
            cores.push(self.z3_core(task, &kept[..=end])?.unwrap_or(core));
            kept.remove(end);
        }
        if cores.is_empty() {
            cores.extend(self.z3_core(task, &kept)?);
        }
        let ends: Rc<[usize]> = cores.iter().map(|core| core[core.len() - 1]).collect();
        let mut prefixes = Vec::new();
        for (core, &end) in cores.into_iter().zip(ends.iter()) {
            if !prefixes.is_empty() && task.work > limit + 4 * u64::from(WORK) {
                break;
            }
            let core = self.minimise(task, core);
            task.work += 15 * (end * core.len()) as u64;
            if let Some(formulas) = interpolate(&mut task.flow, path, &core) {
                prefixes.push(Prefix::new(
                    task,
                    end,
                    ends.clone(),
                    Interpolants::Formulas(formulas),
                ));
            }
        }
        Ok(prefixes)
    }

    /// Moves whose assumptions contradict each other, if there are any.
    fn core(&mut self, task: &mut Task, assumptions: &[(usize, Term)]) -> Option<Vec<usize>> {
        if let Some(plain) = assumptions.iter().find(|entry| entry.1 == Term::FALSE) {
            return Some(vec![plain.0]);
        }
        if self.decide(task, &conditions(assumptions)) != Decision::Unsatisfiable {
            return None;
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let needed = assumptions
            .iter()
            .filter(|entry| self.circuit.is_in_core(entry.1) && seen.insert(entry.1));
        Some(needed.map(|entry| entry.0).collect()).filter(|core: &Vec<usize>| !core.is_empty())
    }

    /// The predicate domain takes its cores from Z3, unless folding constants has found one.
    fn z3_core(
        &mut self,
        task: &mut Task,
        assumptions: &[(usize, Term)],
    ) -> Result<Option<Vec<usize>>, Interrupt> {
        let formulas = conditions(assumptions);
        if task.settings.domain != Domain::Predicate
            || formulas.contains(&Term::FALSE)
            || !self.suits_z3()
        {
            return Ok(None);
        }
        count_z3_question(task);
        let (answer, core) = self.prover.core(&Facts::default(), &formulas)?;
        Ok((answer == Answer::Proved && !core.is_empty())
            .then(|| core.iter().map(|&index| assumptions[index].0).collect()))
    }

    fn minimise(&mut self, task: &mut Task, mut core: Vec<usize>) -> Vec<usize> {
        for index in
            (0..core.len() - 1).rev().take((WORK / 20 / self.circuit.size()).min(32) as usize)
        {
            let others = self
                .assumptions
                .iter()
                .filter(|entry| entry.0 != core[index] && core.binary_search(&entry.0).is_ok());
            let others: Vec<Term> = others.map(|entry| entry.1).collect();
            if self.circuit.decide(&others, WORK / 20) == Decision::Unsatisfiable {
                core.remove(index);
            }
        }
        task.account(&mut self.circuit);
        core
    }
}

fn conditions(assumptions: &[(usize, Term)]) -> Vec<Term> {
    assumptions.iter().map(|entry| entry.1).collect()
}
