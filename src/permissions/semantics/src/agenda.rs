//! Takes an engine through a program's members, and joins their steps into one trace.
//!
//! A member that a cache knows to verify is skipped, so that the verdict comes early. If steps are
//! wanted, it is run afterwards to fill them in.
//!
//! A member that does not verify, and that applies a function which is not shown to end, is run
//! again as if the function did end. The errors of that run are real. If it has none, only
//! termination is missing, and the verdict is `unknown`.

use std::hash::Hash;
use std::rc::Rc;

use heaplight_cache::{Cache, Digest};
use heaplight_ivl::{FunctionId, Program};
use heaplight_solver::{Interrupt, Solver, Z3Statistics};
use heaplight_source::Sources;
use heaplight_trace::{Outcome, Statistics, Step, StepId, Trace, Verdict};

use crate::calls::Calls;
use crate::dependencies::Dependencies;
use crate::findings::{self, Findings};
use crate::member::Member;
use crate::premises::{Premises, Trust};
use crate::remarks::Remarks;
use crate::termination::Termination;
use crate::vacuity::{self, Vacuity};

/// An engine's work on one member.
pub trait Work: Sized {
    type Settings;
    type Record;

    fn start(shared: &Rc<Shared<Self::Settings>>, assignment: Assignment) -> Self;

    fn advance(&mut self) -> Result<(), Interrupt>;

    fn findings(&self) -> &Findings;

    fn statistics(&self) -> Statistics;

    /// Known only at the end, and only if the engine's settings ask for it.
    fn z3_statistics(&self) -> Z3Statistics;

    /// The new steps. Parents count from the member's first step.
    fn take_steps(&mut self) -> Vec<Step<Self::Record>>;
}

/// What an engine is to verify next.
#[derive(Clone)]
pub struct Assignment {
    pub member: Member,
    /// Its place in the order of verification.
    pub index: usize,
    /// How many steps the run has taken so far.
    pub steps_taken: u32,
    pub premises: Premises,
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

    fn remarks(&self) -> Remarks<'_>;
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
    /// Those of the work in progress.
    premises: Premises,
    /// In the second run, the function for whose sake it is made.
    assumed_to_end: Option<FunctionId>,
    /// Those that wait for an earlier member's.
    steps: Vec<Step<Engine::Record>>,
}

pub struct Agenda<Engine: Work> {
    pub shared: Rc<Shared<Engine::Settings>>,
    pub tasks: Vec<Task<Engine>>,
    pub trace: Trace<Engine::Record>,
    termination: Termination,
    /// Those of the declarations, which no engine is needed for.
    vacuities: Vec<Vacuity>,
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
        let members = Member::all(&shared.program, &shared.calls.order);
        let tasks: Vec<_> = members.into_iter().map(Task::new).collect();
        Agenda {
            termination: Termination::new(&shared.program),
            vacuities: vacuity::of_declarations(&shared.program, &shared.solver),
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
        if !self.termination.is_settled() {
            self.termination.advance(&self.shared.program, &self.shared.solver)?;
            return Ok(false);
        }
        let task = &mut self.tasks[index];
        // Another worker may finish a member that this one has begun.
        let may_skip = task.work.is_none() || !self.record;
        if may_skip && let Some(statistics) = task.proof(&self.proofs) {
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
        findings::outcome(&self.shared.program, findings, statistics)
    }

    fn work_on(&mut self, index: usize) -> Result<(), Interrupt> {
        let mut work = self.tasks[index].work.take().unwrap_or_else(|| self.start(index));
        let result = work.advance();
        let (task, steps) = (&mut self.tasks[index], work.take_steps());
        self.steps_taken += steps.len() as u32;
        task.steps.extend(steps);
        let (findings, withheld) = (work.findings(), task.premises.withheld());
        let is_complete = findings.is_complete;
        if is_complete && withheld.is_some() && findings.verdict() != Some(Verdict::Verified) {
            self.steps_taken -= std::mem::take(&mut task.steps).len() as u32;
            task.assumed_to_end = withheld;
            return result;
        }
        if is_complete || !(task.is_skipped || withheld.is_some()) {
            task.findings.clone_from(findings);
            task.findings.needs_termination = task.assumed_to_end;
            (task.statistics, task.z3) = (work.statistics(), work.z3_statistics());
            task.is_skipped = false;
        }
        if task.is_spotless()
            && let Some(key) = task.key
        {
            self.proofs.insert(key, task.statistics);
        }
        task.work = (self.record || !is_complete).then_some(work);
        self.extend_trace();
        result
    }

    fn start(&mut self, index: usize) -> Box<Engine> {
        let (task, Shared { program, calls, .. }) = (&self.tasks[index], &*self.shared);
        let earlier = self.tasks[..index].iter().map_while(|task| match task.member {
            Member::Function(id) => Some((id, Trust::after(&task.findings))),
            _ => None,
        });
        let meanings = self.termination.meanings(task.assumed_to_end.is_some());
        let premises = Premises::new(calls, task.member.function(program), earlier, meanings);
        let member = task.member;
        self.tasks[index].premises = premises.clone();
        let assignment = Assignment { member, index, steps_taken: self.steps_taken, premises };
        Box::new(Engine::start(&self.shared, assignment))
    }

    fn extend_trace(&mut self) {
        while let Some(task) = self.tasks.get_mut(self.frontier.0) {
            if task.premises.may_withhold() && !task.findings.is_complete {
                // A second run may yet replace these steps.
                return;
            }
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

    fn remarks(&self) -> Remarks<'_> {
        let findings = self.tasks.iter().map(|task| (task.member, &task.findings));
        Remarks::new(&self.shared.program, &self.termination.limits, &self.vacuities, findings)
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
            premises: Premises::default(),
            assumed_to_end: None,
            steps: Vec::new(),
        }
    }

    /// Only such a result has nothing in it that an edit elsewhere could move.
    fn is_spotless(&self) -> bool {
        let Findings { diagnostics, vacuities, .. } = &self.findings;
        let is_verified = self.findings.verdict() == Some(Verdict::Verified);
        is_verified && diagnostics.is_empty() && vacuities.is_empty()
    }

    fn proof(&self, proofs: &Cache<Statistics>) -> Option<Statistics> {
        proofs.get(self.key?)
    }
}
