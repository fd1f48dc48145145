use std::rc::Rc;

use heaplight_ivl::{FunctionId, Program};
use heaplight_semantics::{Calls, Findings, Member};
use heaplight_solver::{Configuration, Interrupt, Prover, Solver, Tally, Z3Statistics};
use heaplight_source::{Diagnostic, Sources, Span};
use heaplight_trace::{Outcome, Statistics, Step, StepId, Trace};

use crate::encode::{Unsupported, encode};
use crate::passive::Passive;
use crate::search::Search;
use crate::view::Outline;

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Keep the steps.
    pub record: bool,
    /// Keep Z3's statistics for each member.
    pub measure: bool,
    pub audit: bool,
}

/// A run of the generator over a program.
pub struct Verification {
    pub(crate) program: Rc<Program>,
    pub(crate) sources: Sources,
    solver: Solver,
    settings: Settings,
    calls: Calls,
    pub(crate) members: Vec<Progress>,
    current: usize,
    faulty: Vec<FunctionId>,
    trace: Trace<Record>,
}

/// A step shows the weakest precondition of a block. A member's last step has no block, and shows
/// what Z3 says of the whole.
pub struct Record {
    pub(crate) member: usize,
    pub(crate) block: Option<usize>,
}

pub(crate) struct Progress {
    pub member: Member,
    pub findings: Findings,
    /// Kept after the member's end only if there are steps to show.
    pub proof: Option<Box<Proof>>,
    pub tally: Tally,
    z3: Z3Statistics,
    blocks: u32,
}

pub(crate) struct Proof {
    pub passive: Passive,
    pub outline: Outline,
    pub search: Search,
    pub prover: Prover,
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
            findings: Findings::default(),
            proof: None,
            tally: Tally::default(),
            z3: Z3Statistics::default(),
            blocks: 0,
        };
        let members = Member::all(&program, &calls).into_iter().map(waiting).collect();
        Verification {
            program,
            sources,
            solver,
            settings,
            calls,
            members,
            current: 0,
            faulty: Vec::new(),
            trace: Trace::default(),
        }
    }

    /// Encodes one member or asks one question, and says whether the run is over.
    pub fn advance(&mut self) -> Result<bool, Interrupt> {
        let Some(progress) = self.members.get_mut(self.current) else { return Ok(true) };
        let Some(proof) = &mut progress.proof else {
            self.start_member();
            return Ok(false);
        };
        proof.search.advance(
            &proof.passive,
            &mut proof.prover,
            &self.sources,
            &mut progress.findings,
        )?;
        progress.tally = proof.prover.tally();
        if progress.findings.is_complete {
            if self.settings.measure {
                progress.z3 = proof.prover.z3_statistics()?;
            }
            progress.proof.take_if(|_| !self.settings.record);
            self.end_member();
        }
        Ok(self.current == self.members.len())
    }

    fn start_member(&mut self) {
        let progress = &mut self.members[self.current];
        let passive = match encode(&self.program, &self.calls, progress.member, &self.faulty) {
            Ok(passive) => passive,
            Err(Unsupported(what, span)) => {
                let reason = format!("{what} are beyond VC generation. Use symbolic execution.");
                progress.findings.report(Diagnostic::warning("feature.unsupported", span, &reason));
                (progress.findings.undecided, progress.findings.is_complete) = (Some(reason), true);
                return self.end_member();
            }
        };
        let Settings { record, audit, .. } = self.settings;
        let configuration = Configuration { audit, ..Configuration::PATTERNS };
        let mut prover = Prover::new(self.solver.clone(), passive.terms.clone(), configuration);
        passive.axioms.iter().for_each(|&axiom| prover.add_axiom(axiom));
        let outline = if record { Outline::new(&passive) } else { Outline::default() };
        let mut parent = None;
        for block in outline.steps() {
            let (span, kind) = (passive.blocks[block].span, passive.blocks[block].rule.kind());
            let content = Record { member: self.current, block: Some(block) };
            parent = Some(self.trace.push(Step { parent, depth: 0, span, kind, content }));
        }
        let head = first_line(&self.sources, progress.member.span(&self.program));
        if record && head.start < head.end && (parent.is_some() || !passive.obligations.is_empty())
        {
            let content = Record { member: self.current, block: None };
            self.trace.push(Step { parent, depth: 0, span: head, kind: "answer", content });
        }
        progress.blocks = passive.blocks.len() as u32;
        progress.proof =
            Some(Box::new(Proof { search: Search::new(&passive), passive, outline, prover }));
    }

    fn end_member(&mut self) {
        let Progress { member, findings, .. } = &self.members[self.current];
        if let Member::Function(id) = *member
            && !findings.diagnostics.is_empty()
        {
            self.faulty.push(id);
        }
        self.current += 1;
    }

    /// The member that the next slice of work is for.
    pub fn current(&self) -> Option<Member> {
        self.members.get(self.current).map(|progress| progress.member)
    }

    pub fn costs(&self) -> Vec<(Member, Tally, Z3Statistics)> {
        self.members.iter().map(|progress| (progress.member, progress.tally, progress.z3)).collect()
    }

    pub fn outcome(&self) -> Outcome {
        let mut statistics = Statistics::default();
        for progress in &self.members {
            statistics.queries += progress.tally.queries;
            statistics.z3_queries += progress.tally.z3_queries;
            statistics.states += progress.blocks;
        }
        let findings = self.members.iter().map(|progress| (progress.member, &progress.findings));
        heaplight_semantics::outcome(&self.program, findings, statistics)
    }

    /// Within a member, the steps go from its end to its start.
    pub fn trace(&self) -> &Trace<Record> {
        &self.trace
    }

    /// The first step of each member that has some, with the member's name.
    pub fn sections(&self) -> impl Iterator<Item = (StepId, &str)> {
        let firsts = (0..).zip(self.trace.steps()).filter(|(_, step)| step.parent.is_none());
        firsts
            .map(|(id, step)| (id, &**self.members[step.content.member].member.name(&self.program)))
    }

    /// Each error, with the step at which its check enters the formula.
    pub fn failures(&self) -> Vec<(StepId, Diagnostic)> {
        let mut failures = Vec::new();
        for (id, step) in (0..).zip(self.trace.steps()) {
            let Some(proof) = &self.members[step.content.member].proof else { continue };
            let own = proof
                .search
                .failed
                .iter()
                .filter(|&&index| proof.outline.owners[index] == step.content.block);
            failures.extend(
                own.map(|&index| (id, proof.passive.obligations[index].error(&self.sources))),
            );
        }
        failures
    }
}

fn first_line(sources: &Sources, span: Span) -> Span {
    Span {
        end: span.start + sources.text(span).lines().next().unwrap_or_default().len() as u32,
        ..span
    }
}
