use std::cell::RefCell;
use std::rc::Rc;

use heaplight_ivl::Program;
use heaplight_semantics::{Calls, Findings, Member};
use heaplight_solver::{Interrupt, Solver, Tally, Z3Statistics};
use heaplight_source::Sources;
use heaplight_trace::{Outcome, Statistics, Trace};

use crate::executor::Executor;
use crate::{Record, Settings};

/// A run of the symbolic executor over a program.
pub struct Verification {
    pub(crate) shared: Rc<Shared>,
    pub(crate) members: Vec<Progress>,
    pub(crate) trace: Trace<Record>,
    current: usize,
}

/// All that the executors of different members have in common.
pub(crate) struct Shared {
    pub program: Rc<Program>,
    pub sources: Sources,
    pub solver: Solver,
    pub settings: Settings,
    pub calls: Calls,
    /// By function.
    pub trust: RefCell<Vec<Trust>>,
}

/// How much of a function others may rely on. A body that breaks its postcondition would
/// contradict it, and so prove anything about the callers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trust {
    Nothing,
    Contract,
    Body,
}

pub(crate) struct Progress {
    pub member: Member,
    /// Kept after the member's end only if there are steps to show.
    pub executor: Option<Box<Executor>>,
    findings: Findings,
    statistics: Statistics,
    z3: Z3Statistics,
}

impl Verification {
    pub fn new(
        program: Rc<Program>,
        sources: Sources,
        solver: Solver,
        settings: Settings,
    ) -> Verification {
        let calls = Calls::new(&program);
        let waiting = |member| Progress {
            member,
            executor: None,
            findings: Findings::default(),
            statistics: Statistics::default(),
            z3: Z3Statistics::default(),
        };
        let members = Member::all(&program, &calls).into_iter().map(waiting).collect();
        let trust = RefCell::new(vec![Trust::Nothing; program.functions.len()]);
        let shared = Rc::new(Shared { program, sources, solver, settings, calls, trust });
        Verification { shared, members, trace: Trace::default(), current: 0 }
    }

    /// Runs one instruction of one path, and says whether the run is over.
    pub fn advance(&mut self) -> Result<bool, Interrupt> {
        let Some(progress) = self.members.get_mut(self.current) else { return Ok(true) };
        let first_step = self.trace.steps().len() as u32;
        let start = || {
            Box::new(Executor::new(self.shared.clone(), progress.member, self.current, first_step))
        };
        let executor = progress.executor.get_or_insert_with(start);
        let result = executor.advance();
        executor.recorder.drain_into(&mut self.trace);
        progress.statistics = executor.statistics();
        progress.findings.clone_from(&executor.findings);
        result?;
        if progress.findings.is_complete {
            if self.shared.settings.measure {
                progress.z3 = executor.prover.z3_statistics()?;
            }
            progress.executor.take_if(|_| !self.shared.settings.record);
            self.current += 1;
        }
        Ok(self.current == self.members.len())
    }

    pub fn outcome(&self) -> Outcome {
        let mut statistics = Statistics::default();
        for part in self.members.iter().map(|progress| progress.statistics) {
            statistics.queries += part.queries;
            statistics.z3_queries += part.z3_queries;
            statistics.states += part.states;
            statistics.paths += part.paths;
        }
        let findings = self.members.iter().map(|progress| (progress.member, &progress.findings));
        heaplight_semantics::outcome(&self.shared.program, findings, statistics)
    }

    /// The member that the next slice works on.
    pub fn current(&self) -> Option<Member> {
        self.members.get(self.current).map(|progress| progress.member)
    }

    /// Z3's part is known only if the settings `measure` it.
    pub fn costs(&self) -> Vec<(Member, Tally, Z3Statistics)> {
        let cost = |progress: &Progress| {
            let Statistics { queries, z3_queries, .. } = progress.statistics;
            (progress.member, Tally { queries, z3_queries }, progress.z3)
        };
        self.members.iter().map(cost).collect()
    }

    /// A statement's step comes after the steps inside it.
    pub fn trace(&self) -> &Trace<Record> {
        &self.trace
    }
}
