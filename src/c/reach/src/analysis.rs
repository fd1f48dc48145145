//! One run on one program.

use heaplight_c::Program;
use heaplight_solver::{Interrupt, Solver};
use heaplight_trace::{Statistics, Verdict};

use crate::budgets::Budgets;
use crate::finding::{Finding, Method};
use crate::portfolio::Portfolio;
use crate::replay::RunStep;
use crate::session::Recording;
use crate::session::craig::{self, Judgement};
use crate::session::parse::{self, Misreading};
use crate::settings::{Domain, Settings};
use crate::task::Task;

pub struct Analysis {
    pub portfolio: Portfolio,
    pub result: Option<(Method, Finding)>,
    /// The steps of the counterexample, if the run is recorded.
    pub run: Vec<RunStep>,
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
        let portfolio = Portfolio::new(methods, Task::new(program, settings, solver));
        Analysis { portfolio, result: None, run: Vec::new() }
    }

    /// Does a few milliseconds of work, and tells whether the run has finished.
    pub fn advance(&mut self) -> Result<bool, Interrupt> {
        let limit = self.work() + Budgets::SLICE;
        while self.result.is_none() && self.work() < limit {
            if let Some((method, finding)) = self.portfolio.take_turn()? {
                let Portfolio { task, session, .. } = &mut self.portfolio;
                if let Some(recording) = &mut session.recording {
                    self.run = recording.conclude(&task.flow.program, &finding);
                }
                self.result = Some((method, finding));
            }
        }
        Ok(self.result.is_some())
    }

    pub fn verdict(&self) -> Verdict {
        match self.result {
            Some((_, Finding::Verified(_))) => Verdict::Verified,
            Some((_, Finding::Failed(_))) => Verdict::Failed,
            _ => Verdict::Unknown,
        }
    }

    /// The search that found the verdict.
    pub fn method(&self) -> Option<Method> {
        let (method, _) = self.result.as_ref()?;
        (self.verdict() != Verdict::Unknown).then_some(*method)
    }

    /// Judges a text as an interpolant for a position of a recorded refinement's path.
    pub fn judge(
        &mut self,
        refinement: usize,
        position: usize,
        text: &str,
    ) -> Result<Option<Result<Judgement, Misreading>>, Interrupt> {
        let Portfolio { task, session, .. } = &mut self.portfolio;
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
        self.portfolio.session.recording.as_ref()
    }

    pub fn statistics(&self) -> Statistics {
        self.portfolio.task.statistics
    }

    /// In the units of [`Budgets`].
    pub fn work(&self) -> u64 {
        self.portfolio.task.work
    }
}
