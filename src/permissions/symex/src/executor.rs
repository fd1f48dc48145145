//! The work list of one member's paths.
//!
//! The rules are written for a single path. Where one forks, it goes on with the first branch and
//! leaves a note. The second branch later starts the same instruction again and is given the
//! Prover's earlier answers from a log, which brings it back to the fork with no new question.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_logic::{Term, Terms};
use heaplight_semantics::{Assignment, Findings, Flow, Member, NodeId, Premises, Work};
use heaplight_solver::{Answer, Configuration, Facts, Interrupt, Prover, Z3Statistics};
use heaplight_source::Span;
use heaplight_trace::{Statistics, Step, StepId};

use crate::Settings;
use crate::record::{Record, Recorder};
use crate::rules::has_too_many_paths;
use crate::state::State;
use crate::verification::Shared;

/// The instructions and function applications that one member may take.
const BUDGET: u32 = 3_000_000;

pub(crate) struct Executor {
    pub shared: Rc<Shared>,
    pub member: Member,
    pub premises: Premises,
    pub terms: Terms,
    pub prover: Prover,
    /// That of the path being run.
    pub state: State,
    pub recorder: Recorder,
    pub findings: Findings,
    pub flow: Option<Rc<Flow>>,
    /// Whether the arms of each plain `if` are joined.
    pub joins: bool,
    /// For each `refute`, whether some path has failed to prove its assertion.
    pub refutations: BTreeMap<Span, (Span, bool)>,
    /// The function bodies entered since the latest outermost application.
    pub expansions: u32,
    paths: Vec<Path>,
    running: Path,
    /// How much of the running path's log has been used.
    position: usize,
    spent: u32,
    statistics: Statistics,
    z3: Z3Statistics,
}

/// Why a path does not go on.
pub(crate) enum Halt {
    /// It has run into an error or an undecided question, which is on record.
    Stuck,
    OutOfBudget,
    Interrupted(Interrupt),
}

pub(crate) type Run<T = ()> = Result<T, Halt>;

#[derive(Clone, Default)]
struct Path {
    /// `None` at the member's entry.
    node: Option<NodeId>,
    state: State,
    last_step: Option<StepId>,
    log: Vec<Logged>,
    /// The facts at the fork that the log leads to. Sharing them keeps Z3's scopes.
    facts_at_fork: Facts,
}

#[derive(Clone, Copy)]
pub(crate) enum Logged {
    Answer(Answer),
    Term(Term),
}

impl From<Interrupt> for Halt {
    fn from(interrupt: Interrupt) -> Halt {
        Halt::Interrupted(interrupt)
    }
}

impl Executor {
    pub fn new(
        shared: Rc<Shared>,
        member: Member,
        premises: Premises,
        index: usize,
        steps_taken: u32,
    ) -> Executor {
        let terms = Terms::default();
        let body =
            if let Member::Method(id) = member { shared.program[id].body.as_deref() } else { None };
        let is_crowded = body.is_some_and(has_too_many_paths);
        // One question about a joined path stands for one on each of many paths.
        let thorough_limit =
            Configuration::PATTERNS.thorough_limit * if is_crowded { 16 } else { 1 };
        let configuration = Configuration {
            audit: shared.settings.audit,
            thorough_limit,
            ..Configuration::PATTERNS
        };
        Executor {
            prover: Prover::new(shared.solver.clone(), terms.clone(), configuration),
            recorder: Recorder::new(shared.settings.record, index, steps_taken),
            joins: is_crowded || shared.settings.techniques.join_branches,
            shared,
            member,
            premises,
            terms,
            state: State::default(),
            findings: Findings::default(),
            flow: None,
            refutations: BTreeMap::new(),
            expansions: 0,
            paths: vec![Path::default()],
            running: Path::default(),
            position: 0,
            spent: 0,
            statistics: Statistics { paths: 1, ..Statistics::default() },
            z3: Z3Statistics::default(),
        }
    }

    pub fn spend(&mut self) -> Run {
        self.spent += 1;
        if self.spent > BUDGET { Err(Halt::OutOfBudget) } else { Ok(()) }
    }

    pub fn leave_undecided(&mut self, cause: String) {
        let name = self.member.name(&self.shared.program);
        self.findings.undecided.get_or_insert_with(|| format!("`{name}` is undecided: {cause}"));
    }

    /// Whether the path is still on its way back to its fork.
    pub fn is_replaying(&self) -> bool {
        self.position < self.running.log.len()
    }

    /// Asks the Prover, or takes its answer from the log.
    pub fn consult(
        &mut self,
        ask: impl FnOnce(&mut Prover, &Facts) -> Result<Logged, Interrupt>,
    ) -> Run<Logged> {
        if !self.is_replaying() {
            self.running.log.push(ask(&mut self.prover, &self.state.facts)?);
        }
        self.position += 1;
        Ok(self.running.log[self.position - 1])
    }

    /// Splits the path in two. This returns `true` in the one and `false` in the other.
    pub fn fork(&mut self) -> Run<bool> {
        let was_replaying = self.is_replaying();
        if !was_replaying {
            let mut other = Path {
                last_step: self.recorder.last,
                facts_at_fork: self.state.facts.clone(),
                ..self.running.clone()
            };
            other.log.push(Logged::Term(Term::FALSE));
            self.paths.push(other);
            self.statistics.paths += 1;
        }
        let side = self.consult(|_, _| Ok(Logged::Term(Term::TRUE)))?;
        if was_replaying && !self.is_replaying() {
            self.state.facts = self.running.facts_at_fork.clone();
        }
        Ok(matches!(side, Logged::Term(Term::TRUE)))
    }

    fn finish(&mut self) -> Result<(), Interrupt> {
        if self.shared.settings.measure {
            self.z3 = self.prover.z3_statistics()?;
        }
        self.report_unrefuted();
        self.findings.is_complete = true;
        Ok(())
    }
}

impl Work for Executor {
    type Settings = Settings;
    type Record = Record;

    fn start(shared: &Rc<Shared>, assignment: Assignment) -> Executor {
        let Assignment { member, index, steps_taken, premises } = assignment;
        Executor::new(shared.clone(), member, premises, index, steps_taken)
    }

    fn advance(&mut self) -> Result<(), Interrupt> {
        let Some(path) = self.paths.pop() else { return Ok(()) };
        (self.state, self.recorder.last, self.position) = (path.state.clone(), path.last_step, 0);
        self.running = path;
        self.statistics.states += 1;
        let ran = self.spend().and_then(|()| match self.running.node {
            None => self.enter_member(),
            Some(node) => self.run_node(node),
        });
        match ran {
            Ok(None) | Err(Halt::Stuck) => {}
            Ok(node) => self.paths.push(Path {
                node,
                state: self.state.clone(),
                last_step: self.recorder.last,
                ..Path::default()
            }),
            Err(Halt::OutOfBudget) => {
                self.leave_undecided(format!("it takes more than {BUDGET} steps"));
                self.paths.clear();
            }
            Err(Halt::Interrupted(interrupt)) => {
                self.record_interrupt(&interrupt);
                return Err(interrupt);
            }
        }
        if self.paths.is_empty() { self.finish() } else { Ok(()) }
    }

    fn findings(&self) -> &Findings {
        &self.findings
    }

    fn statistics(&self) -> Statistics {
        let tally = self.prover.tally();
        Statistics { queries: tally.queries, z3_queries: tally.z3_queries, ..self.statistics }
    }

    fn z3_statistics(&self) -> Z3Statistics {
        self.z3
    }

    fn take_steps(&mut self) -> Vec<Step<Record>> {
        std::mem::take(&mut self.recorder.steps)
    }
}
