//! The work list of one member's paths. It runs one instruction of one path at a time.

use std::rc::Rc;

use heaplight_logic::Terms;
use heaplight_semantics::{
    Assignment, Coverage, Findings, Flow, Instruction, Member, NodeId, Work,
};
use heaplight_solver::{Configuration, Interrupt, Prover, Z3Statistics};
use heaplight_source::Span;
use heaplight_trace::{Statistics, Step, StepId, Verdict};

use crate::accelerators::joins::{exec_joined, has_too_many_paths, is_joinable};
use crate::accelerators::unrolling::unroll_further;
use crate::budgets::BUDGETS;
use crate::halt::{Halt, Run, Undecided};
use crate::options::{Settings, Shared};
use crate::path::decider::questions::Decider;
use crate::path::decider::replay::Replay;
use crate::path::events::Event;
use crate::path::recorder::{Record, Recorder};
use crate::path::running::{Path, Subject};
use crate::path::state::Checkpoint;
use crate::path::symbols::Symbols;
use crate::rules::control::{exec_node, reach_node};
use crate::rules::members::{enter_member, report_unrefuted};

pub struct Executor {
    pub path: Path,
    /// A method's body, or else the label at which a jump enters one of its loops.
    flow: Result<Flow, Span>,
    /// Whether the arms of an `if` are joined where that is possible.
    joins: bool,
    /// The last is taken next.
    waiting: Vec<Waiting>,
    coverage: Coverage,
    statistics: Statistics,
    z3: Z3Statistics,
}

/// A path before one of its instructions.
#[derive(Default)]
struct Waiting {
    /// `None` at the member's entry.
    node: Option<NodeId>,
    checkpoint: Checkpoint,
    last_step: Option<StepId>,
    replay: Replay,
}

impl Executor {
    pub fn flow(&self) -> Option<&Flow> {
        self.flow.as_ref().ok()
    }

    /// Returns the node that the path goes on with.
    fn run(&mut self, node: Option<NodeId>) -> Run<Option<NodeId>> {
        let path = &mut self.path;
        path.decider.spend()?;
        if node.is_none() && !enter_member(path)? {
            self.coverage.visit(0, path.decider.facts());
            return Ok(None);
        }
        let flow = self.flow.as_ref().map_err(|&label| {
            path.leave_undecided(Undecided::LoopWithTwoEntries { line: path.subject.line(label) });
            Halt::Stuck
        })?;
        let Some(id) = node else { return Ok(Some(0)) };
        let Some(scope) = reach_node(path, flow, id)? else { return Ok(None) };
        match &flow.nodes[id].instruction {
            Instruction::Return => {
                // The postcondition's proof may bring out facts that were deferred.
                exec_node(path, &scope, flow, id)?;
                self.coverage.visit(id, path.decider.facts());
                Ok(None)
            }
            Instruction::Branch { statement, after, .. }
                if self.joins && is_joinable(statement) =>
            {
                for inside in id..*after {
                    self.coverage.visit(inside, path.decider.facts());
                }
                exec_joined(path, &scope, statement).map(|()| Some(*after))
            }
            _ => {
                self.coverage.visit(id, path.decider.facts());
                exec_node(path, &scope, flow, id)
            }
        }
    }

    fn finish(&mut self) -> Result<(), Interrupt> {
        let path = &mut self.path;
        report_unrefuted(path);
        path.findings.is_complete = true;
        let (terms, member) = (path.terms(), path.subject.member);
        if path.decider.settings.measure {
            self.z3 = path.decider.prover.z3_statistics()?;
        } else if path.findings.verdict() == Some(Verdict::Verified) {
            let (flow, prover) = (self.flow.as_ref().ok(), &mut path.decider.prover);
            path.findings.vacuities =
                self.coverage.vacuities(&terms.program, member, flow, &terms, prover)?;
        }
        Ok(())
    }
}

impl Work for Executor {
    type Settings = Settings;
    type Record = Record;

    fn start(shared: &Rc<Shared>, assignment: Assignment) -> Executor {
        let Assignment { member, index, steps_taken, premises } = assignment;
        let settings = shared.settings;
        let body =
            if let Member::Method(id) = member { shared.program[id].body.as_deref() } else { None };
        let is_crowded = body.is_some_and(has_too_many_paths);
        let mut configuration = Configuration { audit: settings.audit, ..Configuration::PATTERNS };
        if is_crowded {
            // One question about a joined path stands for one on each of many paths.
            configuration.thorough_limit *= BUDGETS.joined_effort;
        }
        let terms = Rc::new(Symbols::new(shared.program.clone()));
        let prover = Prover::new(shared.solver.clone(), Terms::clone(&terms), configuration);
        let subject = Subject { shared: shared.clone(), member, premises };
        let recorder = Recorder::new(settings.record, index, steps_taken);
        Executor {
            path: Path::new(
                subject,
                Decider::new(terms, settings, prover),
                recorder,
                unroll_further,
            ),
            flow: Flow::new(body.unwrap_or_default()),
            joins: is_crowded || settings.techniques.join_branches,
            waiting: vec![Waiting::default()],
            coverage: Coverage::default(),
            statistics: Statistics { paths: 1, ..Statistics::default() },
            z3: Z3Statistics::default(),
        }
    }

    fn advance(&mut self) -> Result<(), Interrupt> {
        let Some(Waiting { node, checkpoint, last_step, replay }) = self.waiting.pop() else {
            return Ok(());
        };
        self.path.restore(checkpoint.clone());
        self.path.recorder.last = last_step;
        self.path.decider.replay = replay;
        self.statistics.states += 1;
        let next = self.run(node);
        let path = &mut self.path;
        for (replay, last_step) in path.forks.drain(..) {
            self.waiting.push(Waiting { node, checkpoint: checkpoint.clone(), last_step, replay });
            self.statistics.paths += 1;
        }
        path.decider.replay = Replay::default();
        match next {
            Ok(None) | Err(Halt::Stuck) => {}
            Ok(node) => self.waiting.push(Waiting {
                node,
                checkpoint: path.checkpoint(),
                last_step: path.recorder.last,
                replay: Replay::default(),
            }),
            Err(Halt::OutOfBudget) => {
                path.leave_undecided(Undecided::TooManySteps);
                self.waiting.clear();
            }
            Err(Halt::Interrupted(interrupt)) => {
                path.record_at(0, path.recorder.place, Event::Stop(interrupt.clone()));
                return Err(interrupt);
            }
        }
        if self.waiting.is_empty() { self.finish() } else { Ok(()) }
    }

    fn findings(&self) -> &Findings {
        &self.path.findings
    }

    fn statistics(&self) -> Statistics {
        let tally = self.path.decider.prover.tally();
        Statistics { queries: tally.queries, z3_queries: tally.z3_queries, ..self.statistics }
    }

    fn z3_statistics(&self) -> Z3Statistics {
        self.z3
    }

    fn take_steps(&mut self) -> Vec<Step<Record>> {
        std::mem::take(&mut self.path.recorder.steps)
    }
}
