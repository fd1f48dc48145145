//! An error path in the domain of predicates: a formula over the inputs.

use heaplight_c_semantics::machine::Witness;
use heaplight_c_semantics::symbolic::{Executor, Symbolic};
use heaplight_logic::{Term, Terms};
use heaplight_solver::bits::{BitBlaster, Decision};
use heaplight_solver::{Answer, Interrupt};
use rustc_hash::FxHashSet;

use crate::budgets::Budgets;
use crate::cegar::interpolation::{generalise, weakest};
use crate::cegar::path::Path;
use crate::cegar::prefix::{Interpolants, Technique};
use crate::cegar::slicing::FeasiblePath;
use crate::settings::{Domain, Selection};
use crate::task::Task;
use crate::z3::Z3;

pub(crate) enum Satisfiability {
    /// Runs that may follow the path, the most promising last.
    Satisfiable(Vec<Witness>),
    Unsatisfiable,
    Open,
}

/// What a move requires of the inputs, with the move's index.
type Assumption = (usize, Term);

/// The indices of moves whose assumptions contradict each other, in ascending order.
type Core = Vec<usize>;

pub(crate) struct PathFormula {
    executor: Executor,
    blaster: BitBlaster,
    z3: Z3,
    assumptions: Vec<Assumption>,
    /// Those that have not been sliced away.
    kept: Vec<Assumption>,
    /// One for each prefix so far.
    cores: Vec<Core>,
    /// The next contradiction. Looking ahead for it takes a few questions, not one for each move.
    upcoming: Option<Core>,
    /// The task's work at which no further prefix is looked for.
    deadline: u64,
}

impl FeasiblePath for PathFormula {
    fn append(&mut self, task: &mut Task, _: &Path, index: usize) -> Result<bool, Interrupt> {
        if index == 0 {
            self.deadline = task.work + Budgets::SLICING;
            self.upcoming = self.first_contradiction(task)?;
        }
        let Some(core) = self.upcoming.take_if(|core| core.last() == Some(&index)) else {
            return Ok(true);
        };
        self.cores.push(core);
        self.kept.retain(|assumption| assumption.0 != index);
        let most = match (task.settings.select, task.settings.domain) {
            (Selection::None, _) => 1,
            (_, Domain::Auto) => Budgets::SHARED_PREDICATE_PREFIXES,
            _ => Budgets::PREDICATE_PREFIXES,
        };
        if self.cores.len() < most && task.work < self.deadline {
            self.upcoming = self.first_contradiction(task)?;
        }
        Ok(false)
    }

    fn interpolate(
        &mut self,
        task: &mut Task,
        path: &Path,
        number: usize,
    ) -> Result<Option<Interpolants>, Interrupt> {
        if number > 0 && task.work > self.deadline + Budgets::SLICING / 3 {
            return Ok(None);
        }
        if number < Budgets::FARKAS_PREFIXES {
            let ends: Vec<usize> =
                self.cores[..=number].iter().map(|core| core[core.len() - 1]).collect();
            if let Some(linear) =
                generalise::interpolate(task, path, ends[number], &ends[..number])?
            {
                return Ok(Some(linear));
            }
        }
        let core = self.minimise(task, self.cores[number].clone());
        task.work += 15 * (core[core.len() - 1] * core.len()) as u64;
        let formulas = weakest::interpolate(&mut task.flow, path, &core);
        Ok(formulas.map(|formulas| Interpolants::Formulas(formulas, Technique::Weakest)))
    }
}

impl PathFormula {
    pub fn new(task: &mut Task, path: &Path) -> PathFormula {
        let terms = Terms::default();
        let mut executor = Executor::new(&task.flow, &terms);
        let mut state = Symbolic::default();
        let conditions =
            path.moves.iter().map(|step| executor.effect(&task.flow, &mut state, step));
        let assumptions: Vec<Assumption> =
            conditions.enumerate().filter(|entry| entry.1 != Term::TRUE).collect();
        task.work += executor.take_work();
        PathFormula {
            executor,
            blaster: BitBlaster::new(&terms),
            z3: Z3::new(task, &terms),
            kept: assumptions.clone(),
            assumptions,
            cores: Vec::new(),
            upcoming: None,
            deadline: 0,
        }
    }

    pub fn satisfiability(&mut self, task: &mut Task) -> Result<Satisfiability, Interrupt> {
        let mut all = conditions(&self.assumptions);
        if all.contains(&Term::FALSE) {
            return Ok(Satisfiability::Unsatisfiable);
        }
        let mut model = match self.decide(task, &all) {
            Decision::Unsatisfiable => return Ok(Satisfiability::Unsatisfiable),
            Decision::Satisfiable => self.blaster.model(),
            // Under `auto`, other searches would wait while Z3 cannot be paused.
            Decision::Open if task.settings.domain == Domain::Auto || !self.suits_z3() => {
                return Ok(Satisfiability::Open);
            }
            Decision::Open => match self.z3.refute(task, self.executor.terms.all(all.clone()))? {
                (Answer::Refuted, model) => model,
                (Answer::Proved, _) => return Ok(Satisfiability::Unsatisfiable),
                _ => return Ok(Satisfiability::Open),
            },
        };
        let mut witnesses = vec![self.executor.witness(&mut model)];
        all.extend(&self.executor.valid_accesses);
        if !self.executor.valid_accesses.is_empty()
            && self.decide(task, &all) == Decision::Satisfiable
        {
            witnesses.push(self.executor.witness(&mut self.blaster.model()));
        }
        Ok(Satisfiability::Satisfiable(witnesses))
    }

    fn suits_z3(&self) -> bool {
        self.blaster.size() <= Budgets::Z3_GATES
    }

    fn decide(&mut self, task: &mut Task, formulas: &[Term]) -> Decision {
        let decision = self.blaster.decide(formulas, Budgets::PATH_QUESTION);
        task.account(&mut self.blaster);
        decision
    }

    /// The core that ends earliest among the kept assumptions. Without slicing, any core.
    fn first_contradiction(&mut self, task: &mut Task) -> Result<Option<Core>, Interrupt> {
        let Some(mut core) = self.core(task, self.kept.len()) else {
            return if self.cores.is_empty() { self.z3_core(task) } else { Ok(None) };
        };
        if task.settings.select == Selection::None {
            return Ok(self.z3_core(task)?.or(Some(core)));
        }
        loop {
            let before = self.kept.partition_point(|entry| entry.0 < core[core.len() - 1]);
            match self.core(task, before) {
                Some(earlier) => core = earlier,
                None => return Ok(Some(core)),
            }
        }
    }

    /// A core among the first so many kept assumptions, if they contradict each other.
    fn core(&mut self, task: &mut Task, count: usize) -> Option<Core> {
        if let Some(plain) = self.kept[..count].iter().find(|entry| entry.1 == Term::FALSE) {
            return Some(vec![plain.0]);
        }
        if self.decide(task, &conditions(&self.kept[..count])) != Decision::Unsatisfiable {
            return None;
        }
        let mut seen = FxHashSet::default();
        let is_needed =
            |entry: &&Assumption| self.blaster.is_in_core(entry.1) && seen.insert(entry.1);
        let core: Core = self.kept[..count].iter().filter(is_needed).map(|entry| entry.0).collect();
        (!core.is_empty()).then_some(core)
    }

    fn z3_core(&mut self, task: &mut Task) -> Result<Option<Core>, Interrupt> {
        let formulas = conditions(&self.kept);
        if task.settings.domain != Domain::Predicate
            || formulas.contains(&Term::FALSE)
            || !self.suits_z3()
        {
            return Ok(None);
        }
        let core = self.z3.core(task, &formulas)?;
        Ok(core.map(|core| core.iter().map(|&index| self.kept[index].0).collect()))
    }

    /// Drops the assumptions that the contradiction can do without.
    fn minimise(&mut self, task: &mut Task, mut core: Core) -> Core {
        let work = Budgets::PATH_QUESTION / 20;
        let attempts = (work / self.blaster.size()).min(32) as usize;
        for index in (0..core.len() - 1).rev().take(attempts) {
            let is_other = |entry: &&Assumption| {
                entry.0 != core[index] && core.binary_search(&entry.0).is_ok()
            };
            let others: Vec<Term> =
                self.assumptions.iter().filter(is_other).map(|entry| entry.1).collect();
            if self.blaster.decide(&others, work) == Decision::Unsatisfiable {
                core.remove(index);
            }
        }
        task.account(&mut self.blaster);
        core
    }
}

fn conditions(assumptions: &[Assumption]) -> Vec<Term> {
    assumptions.iter().map(|entry| entry.1).collect()
}
