//! One run on one program, with a verdict for each of its checks.
//!
//! The first attempt asks about all checks at once. When it finds a bug, a new attempt asks about
//! the others, so that one error does not hide another. When it is slow or gives up, each check
//! gets an attempt of its own, so that a hard check does not hide an easy one.

use std::collections::BTreeSet;

use heaplight_c::{Action, Check, Program};
use heaplight_solver::{Interrupt, Solver};
use heaplight_trace::{Statistics, Verdict};

use crate::budgets::Budgets;
use crate::finding::{Doubt, Finding, Method};
use crate::portfolio::Portfolio;
use crate::replay::RunStep;
use crate::session::Recording;
use crate::session::craig::{self, Judgement};
use crate::session::parse::{self, Misreading};
use crate::settings::{Domain, Settings};
use crate::task::Task;

pub struct Analysis {
    /// Those that the program has and the user asks about.
    pub checks: BTreeSet<Check>,
    /// Only the first is recorded.
    pub attempts: Vec<Attempt>,
    /// The steps of the first counterexample, if the run is recorded.
    pub run: Vec<RunStep>,
    methods: Vec<Method>,
    /// Kept for further attempts, if there can be any.
    program: Option<Program>,
    /// The work at which the run ends.
    deadline: u64,
    is_finished: bool,
}

/// The portfolio at work on some of the checks. An error of another check just ends its run.
pub struct Attempt {
    pub checks: BTreeSet<Check>,
    pub portfolio: Portfolio,
    pub result: Option<(Method, Finding)>,
}

impl Analysis {
    pub fn new(program: Program, settings: Settings, solver: Solver) -> Analysis {
        // A user who steers the refinements should not be overtaken by another search.
        let is_alone = settings.domain != Domain::Auto || !settings.choices.is_empty();
        let methods = if is_alone { &[Method::Refinement][..] } else { &Portfolio::ALL };
        Analysis::by(methods, program, settings, solver)
    }

    /// A run in which only these searches take part.
    pub fn by(
        methods: &[Method],
        program: Program,
        settings: Settings,
        solver: Solver,
    ) -> Analysis {
        let faults = program.edges.iter().filter_map(|edge| edge.action.fault());
        let mut checks: BTreeSet<Check> = faults.map(|fault| fault.check()).collect();
        checks.retain(|check| !settings.unchecked.contains(check));
        Analysis {
            program: (checks.len() > 1).then(|| program.clone()),
            attempts: vec![Attempt::new(checks.clone(), methods, program, settings, solver)],
            checks,
            run: Vec::new(),
            methods: methods.into(),
            deadline: Budgets::RUN,
            is_finished: false,
        }
    }

    /// Does a few milliseconds of work, and tells whether the run has finished.
    pub fn advance(&mut self) -> Result<bool, Interrupt> {
        let limit = self.work() + Budgets::SLICE;
        while !self.is_finished && self.work() < limit {
            match self.next_attempt() {
                Some(index) => self.take_turn(index)?,
                None => self.finish(),
            }
        }
        Ok(self.is_finished)
    }

    /// The one that has had the least work, among those whose checks are all open.
    fn next_attempt(&mut self) -> Option<usize> {
        let is_waiting = matches!(self.attempts[0].result, Some((_, Finding::Waiting)));
        if is_waiting || self.work() > self.deadline {
            return None;
        }
        let open = self.open_checks();
        let together = self.attempts.iter().rfind(|attempt| attempt.checks == open);
        let is_stuck =
            |attempt: &Attempt| attempt.result.is_some() || attempt.work() > Budgets::TOGETHER;
        if together.is_none() {
            self.start(open.clone());
        } else if together.is_some_and(is_stuck) && self.attempts[0].is_unsteered() {
            for &check in &open {
                self.start([check].into());
            }
        }
        let is_active = |&index: &usize| {
            self.attempts[index].result.is_none() && self.attempts[index].checks.is_subset(&open)
        };
        (0..self.attempts.len()).filter(is_active).min_by_key(|&index| self.attempts[index].work())
    }

    fn open_checks(&self) -> BTreeSet<Check> {
        self.checks.iter().copied().filter(|&check| self.decider(check).is_none()).collect()
    }

    fn start(&mut self, checks: BTreeSet<Check>) {
        let is_new = self.attempts.iter().all(|attempt| attempt.checks != checks);
        if let Some(program) = &self.program
            && is_new
            && !checks.is_empty()
        {
            let Task { settings, solver, .. } = &self.attempts[0].portfolio.task;
            let settings = Settings { record: false, choices: Vec::new(), ..settings.clone() };
            let attempt =
                Attempt::new(checks, &self.methods, program.clone(), settings, solver.clone());
            self.attempts.push(attempt);
        }
    }

    fn take_turn(&mut self, index: usize) -> Result<(), Interrupt> {
        let attempt = &mut self.attempts[index];
        let limit = attempt.work() + Budgets::SLICE / 4;
        while attempt.result.is_none() && attempt.work() < limit {
            attempt.result = attempt.portfolio.take_turn()?;
        }
        if let Some((_, Finding::Failed(bug))) = &mut attempt.result {
            bug.tidy(&mut attempt.portfolio.task);
            // The verdict is known, and should not wait long for the other checks.
            self.deadline = self.deadline.min(self.work() + Budgets::AFTER_A_BUG);
        }
        Ok(())
    }

    fn finish(&mut self) {
        self.is_finished = true;
        let Some(mut recording) = self.attempts[0].portfolio.session.recording.take() else {
            return;
        };
        let failure = self.failures().next();
        let attempt = failure.unwrap_or(&self.attempts[0]);
        self.run = recording.conclude(&attempt.portfolio.task.flow.program, attempt.finding());
        self.attempts[0].portfolio.session.recording = Some(recording);
    }

    /// The attempt that has proved the check or found its bug.
    pub fn decider(&self, check: Check) -> Option<&Attempt> {
        self.attempts.iter().find(|attempt| match attempt.finding() {
            Some(Finding::Verified(_)) => attempt.checks.contains(&check),
            _ => attempt.failed_check() == Some(check),
        })
    }

    /// The attempts that have found a bug, one for each failed check.
    pub fn failures(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| attempt.failed_check().is_some())
    }

    /// Why a check has no verdict, or with None the program. None while the run goes on.
    pub fn doubt(&self, check: Option<Check>) -> Option<Doubt> {
        let open = self.open_checks();
        let is_about = |attempt: &&Attempt| match check {
            Some(check) => attempt.checks.contains(&check),
            None => attempt.checks.is_subset(&open),
        };
        let doubt = self.attempts.iter().rev().filter(is_about).find_map(|attempt| {
            let Some(Finding::GaveUp(doubt)) = attempt.finding() else { return None };
            Some(doubt.clone())
        });
        self.is_finished.then(|| doubt.unwrap_or(Doubt::OutOfWork))
    }

    /// The first attempt to find a bug, or else the last one that a proof needed.
    pub fn decisive(&self) -> Option<&Attempt> {
        let is_proof = |attempt: &&Attempt| matches!(attempt.finding(), Some(Finding::Verified(_)));
        let proof = self.attempts.iter().filter(is_proof).max_by_key(|attempt| attempt.work());
        self.failures().next().or(proof.filter(|_| self.open_checks().is_empty()))
    }

    pub fn verdict(&self) -> Verdict {
        self.decisive().map_or(Verdict::Unknown, Attempt::verdict)
    }

    /// The search that found the verdict.
    pub fn method(&self) -> Option<Method> {
        self.decisive()?.method()
    }

    /// Judges a text as an interpolant for a position of a recorded refinement's path.
    pub fn judge(
        &mut self,
        refinement: usize,
        position: usize,
        text: &str,
    ) -> Result<Option<Result<Judgement, Misreading>>, Interrupt> {
        let Portfolio { task, session, .. } = &mut self.attempts[0].portfolio;
        let recorded = session.recording.as_ref().and_then(|all| all.refinements.get(refinement));
        let path = recorded.map(|recorded| &recorded.refinement.path);
        let Some(path) = path.filter(|path| position <= path.moves.len()) else { return Ok(None) };
        let formula = match parse::condition(&task.flow, path, position, text) {
            Ok(formula) => formula,
            Err(misreading) => return Ok(Some(Err(misreading))),
        };
        // Looking at a run must not change it.
        let counts = (task.statistics, task.work);
        let judgement = craig::judge(task, path, position, &formula);
        (task.statistics, task.work) = counts;
        Ok(Some(Ok(judgement?)))
    }

    pub fn recording(&self) -> Option<&Recording> {
        self.attempts[0].portfolio.session.recording.as_ref()
    }

    /// The states and refinements are those of the recorded attempt, and the questions those of all.
    pub fn statistics(&self) -> Statistics {
        let all: Statistics = self.attempts.iter().map(|it| it.portfolio.task.statistics).sum();
        let first = self.attempts[0].portfolio.task.statistics;
        Statistics { queries: all.queries, z3_queries: all.z3_queries, ..first }
    }

    /// In the units of [`Budgets`].
    pub fn work(&self) -> u64 {
        self.attempts.iter().map(Attempt::work).sum()
    }
}

impl Attempt {
    fn new(
        checks: BTreeSet<Check>,
        methods: &[Method],
        mut program: Program,
        settings: Settings,
        solver: Solver,
    ) -> Attempt {
        for edge in &mut program.edges {
            if edge.action.fault().is_some_and(|fault| !checks.contains(&fault.check())) {
                edge.action = Action::Exit { status: None };
            }
        }
        let portfolio = Portfolio::new(methods, Task::new(program, settings, solver));
        Attempt { checks, portfolio, result: None }
    }

    pub fn program(&self) -> &Program {
        &self.portfolio.task.flow.program
    }

    pub fn finding(&self) -> Option<&Finding> {
        Some(&self.result.as_ref()?.1)
    }

    pub fn method(&self) -> Option<Method> {
        Some(self.result.as_ref()?.0)
    }

    pub fn verdict(&self) -> Verdict {
        match self.finding() {
            Some(Finding::Verified(_)) => Verdict::Verified,
            Some(Finding::Failed(_)) => Verdict::Failed,
            _ => Verdict::Unknown,
        }
    }

    fn failed_check(&self) -> Option<Check> {
        let Some(Finding::Failed(bug)) = self.finding() else { return None };
        Some(self.program()[bug.run.error].action.fault()?.check())
    }

    fn is_unsteered(&self) -> bool {
        self.portfolio.task.settings.choices.is_empty()
    }

    fn work(&self) -> u64 {
        self.portfolio.task.work
    }
}
