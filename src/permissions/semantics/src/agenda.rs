//! Takes an engine through a program's members, and joins their steps into one trace.
//!
//! A member that a cache knows to verify is skipped, so that the verdict comes early. If steps are
//! wanted, it is run afterwards to fill them in.

use std::hash::Hash;
use std::rc::Rc;

use heaplight_cache::{Cache, Digest};
use heaplight_ivl::Program;
use heaplight_solver::{Interrupt, Solver, Z3Statistics};
use heaplight_source::Sources;
use heaplight_trace::{Outcome, Statistics, Step, StepId, Trace, Verdict};

use crate::dependencies::Dependencies;
use crate::{Calls, Findings, Member};

/// An engine's work on one member.
pub trait Work: Sized {
    type Settings;
    type Record;

    /// Starts on the last of the tasks, in a run that has taken so many steps.
    fn start(shared: &Rc<Shared<Self::Settings>>, tasks: &[Task<Self>], steps_taken: u32) -> Self;

    fn advance(&mut self) -> Result<(), Interrupt>;

    fn findings(&self) -> &Findings;

    fn statistics(&self) -> Statistics;

    /// Known only at the end, and only if the engine's settings ask for it.
    fn z3_statistics(&self) -> Z3Statistics;

    /// The new steps. Parents count from the member's first step.
    fn take_steps(&mut self) -> Vec<Step<Self::Record>>;
}

/// All that the members of one run have in common.
pub struct Shared<Settings> {
    pub program: Rc<Program>,
    pub sources: Sources,
    pub solver: Solver,
    pub settings: Settings,
    pub calls: Calls,
}

/// How far a run has got.
pub trait Overview {
    /// The member that the next slice is for.
    fn current(&self) -> Option<Member>;

    /// The members after the current one that need verifying, latest first.
    fn backlog(&self) -> Vec<usize>;

    /// Whether the trace is held up by a member that was skipped.
    fn lacks_steps(&self) -> bool;

    fn costs(&self) -> Vec<(Member, Statistics, Z3Statistics)>;
}

/// What a run shares with other runs.
#[derive(Clone, Default)]
pub struct Reuse {
    /// The members that verified without remark.
    pub proofs: Cache<Statistics>,
    /// Only these members are wanted, by their place in the order of verification.
    pub share: Option<Vec<usize>>,
}

pub struct Task<Engine: Work> {
    pub member: Member,
    /// Kept after the member's end only if there are steps to show.
    pub work: Option<Box<Engine>>,
    pub findings: Findings,
    statistics: Statistics,
    z3: Z3Statistics,
    key: Option<Digest>,
    is_skipped: bool,
    /// Those that wait for an earlier member's.
    steps: Vec<Step<Engine::Record>>,
}

pub struct Agenda<Engine: Work> {
    pub shared: Rc<Shared<Engine::Settings>>,
    pub tasks: Vec<Task<Engine>>,
    pub trace: Trace<Engine::Record>,
    /// The last is taken next.
    waiting: Vec<usize>,
    proofs: Cache<Statistics>,
    record: bool,
    /// The first task that has steps to come, and the place of its first step.
    frontier: (usize, StepId),
    steps_taken: u32,
}

impl<Settings> Shared<Settings> {
    pub fn new(program: Rc<Program>, sources: Sources, solver: Solver, settings: Settings) -> Self {
        Shared { calls: Calls::new(&program), program, sources, solver, settings }
    }
}

impl<Engine: Work> Agenda<Engine> {
    pub fn new(shared: Shared<Engine::Settings>, record: bool) -> Self {
        let members = Member::all(&shared.program, &shared.calls);
        let tasks: Vec<_> = members.into_iter().map(Task::new).collect();
        Agenda {
            shared: shared.into(),
            waiting: (0..tasks.len()).rev().collect(),
            tasks,
            trace: Trace::default(),
            proofs: Cache::default(),
            record,
            frontier: (0, 0),
            steps_taken: 0,
        }
    }

    /// `settings` must hold all that bears on a member's result, beside the program.
    pub fn reuse(&mut self, reuse: Reuse, settings: impl Hash) {
        let members = self.tasks.iter().map(|task| task.member);
        let Shared { program, sources, .. } = &*self.shared;
        let dependencies = Dependencies::new(program, sources, members, settings);
        for (index, task) in self.tasks.iter_mut().enumerate() {
            task.key = Some(dependencies.key(index));
        }
        self.proofs = reuse.proofs;
        if let Some(share) = reuse.share {
            let tasks = &self.tasks;
            let with_functions = |index| {
                let is_needed = move |&other: &usize| {
                    other == index
                        || other < index && matches!(tasks[other].member, Member::Function(_))
                };
                dependencies.closure(index).into_iter().filter(is_needed)
            };
            let known = share.into_iter().filter(|&index| index < tasks.len());
            self.waiting = known.flat_map(with_functions).collect();
            self.waiting.reverse();
        }
    }

    /// Does a slice of work, and says whether every member has its verdict.
    pub fn advance(&mut self) -> Result<bool, Interrupt> {
        let Some(&index) = self.waiting.last() else { return Ok(true) };
        let task = &mut self.tasks[index];
        // Another worker may finish a member that this one has begun.
        let may_skip = task.work.is_none() || !self.record;
        if let Some(statistics) = task.proof(&self.proofs).filter(|_| may_skip) {
            task.findings = Findings { is_complete: true, ..Findings::default() };
            (task.statistics, task.is_skipped, task.work) = (statistics, true, None);
        } else {
            self.work_on(index)?;
        }
        while self.waiting.pop_if(|index| self.tasks[*index].findings.is_complete).is_some() {}
        Ok(self.waiting.is_empty())
    }

    /// Does a slice of work for the steps that the trace lacks.
    pub fn fill_in(&mut self) -> Result<(), Interrupt> {
        if self.lacks_steps() { self.work_on(self.frontier.0) } else { Ok(()) }
    }

    pub fn outcome(&self) -> Outcome {
        let findings = self.tasks.iter().map(|task| (task.member, &task.findings));
        let statistics = self.tasks.iter().map(|task| task.statistics).sum();
        crate::members::outcome(&self.shared.program, findings, statistics)
    }

    fn work_on(&mut self, index: usize) -> Result<(), Interrupt> {
        let begun = self.tasks[index].work.take();
        let mut work = begun.unwrap_or_else(|| {
            Box::new(Engine::start(&self.shared, &self.tasks[..=index], self.steps_taken))
        });
        let result = work.advance();
        let (task, steps) = (&mut self.tasks[index], work.take_steps());
        self.steps_taken += steps.len() as u32;
        task.steps.extend(steps);
        let is_complete = work.findings().is_complete;
        if is_complete || !task.is_skipped {
            task.findings.clone_from(work.findings());
            (task.statistics, task.z3) = (work.statistics(), work.z3_statistics());
            task.is_skipped = false;
        }
        if let Some(key) = task.key.filter(|_| task.is_spotless()) {
            self.proofs.insert(key, task.statistics);
        }
        task.work = (self.record || !is_complete).then_some(work);
        self.extend_trace();
        result
    }

    fn extend_trace(&mut self) {
        while let Some(task) = self.tasks.get_mut(self.frontier.0) {
            for step in std::mem::take(&mut task.steps) {
                let parent = step.parent.map(|parent| self.frontier.1 + parent);
                self.trace.push(Step { parent, ..step });
            }
            if task.is_skipped || !task.findings.is_complete {
                return;
            }
            self.frontier = (self.frontier.0 + 1, self.trace.steps().len() as StepId);
        }
    }
}

impl<Engine: Work> Overview for Agenda<Engine> {
    fn current(&self) -> Option<Member> {
        self.waiting.last().map(|&index| self.tasks[index].member)
    }

    fn backlog(&self) -> Vec<usize> {
        let later = self.waiting.split_last().map_or(&[][..], |(_, later)| later);
        later.iter().copied().filter(|&it| self.tasks[it].proof(&self.proofs).is_none()).collect()
    }

    fn lacks_steps(&self) -> bool {
        self.record && self.tasks.get(self.frontier.0).is_some_and(|task| task.is_skipped)
    }

    fn costs(&self) -> Vec<(Member, Statistics, Z3Statistics)> {
        self.tasks.iter().map(|task| (task.member, task.statistics, task.z3)).collect()
    }
}

impl<Engine: Work> Task<Engine> {
    fn new(member: Member) -> Self {
        Task {
            member,
            work: None,
            findings: Findings::default(),
            statistics: Statistics::default(),
            z3: Z3Statistics::default(),
            key: None,
            is_skipped: false,
            steps: Vec::new(),
        }
    }

    pub fn is_verified(&self) -> bool {
        self.findings.verdict() == Some(Verdict::Verified)
    }

    /// Only such a result has nothing in it that an edit elsewhere could move.
    fn is_spotless(&self) -> bool {
        self.is_verified() && self.findings.diagnostics.is_empty()
    }

    fn proof(&self, proofs: &Cache<Statistics>) -> Option<Statistics> {
        proofs.get(self.key?)
    }
}
