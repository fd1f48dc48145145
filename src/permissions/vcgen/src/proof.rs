//! The work on one member: it is encoded, and then Z3 is asked about its formula.

use std::rc::Rc;

use heaplight_ivl::FunctionId;
use heaplight_semantics::{Findings, Member, Task, Work};
use heaplight_solver::{Configuration, Interrupt, Prover, Z3Statistics};
use heaplight_source::{Diagnostic, Span};
use heaplight_trace::{Statistics, Step, StepId};

use crate::encode::{Unsupported, encode};
use crate::passive::Passive;
use crate::search::Search;
use crate::verification::Shared;
use crate::view::Outline;
use crate::{Record, Settings};

pub(crate) struct Generator {
    shared: Rc<Shared>,
    /// None if the member cannot be encoded.
    pub proof: Option<Proof>,
    findings: Findings,
    z3: Z3Statistics,
    steps: Vec<Step<Record>>,
}

pub(crate) struct Proof {
    pub passive: Passive,
    pub outline: Outline,
    pub search: Search,
    pub prover: Prover,
}

impl Generator {
    fn new(shared: Rc<Shared>, member: Member, index: usize, faulty: &[FunctionId]) -> Generator {
        let (mut findings, mut steps) = (Findings::default(), Vec::new());
        let proof = match encode(&shared.program, &shared.calls, member, faulty) {
            Ok(passive) => Some(Proof::new(&shared, passive)),
            Err(Unsupported(what, span)) => {
                let reason = format!("{what} are beyond VC generation. Use symbolic execution.");
                findings.report(Diagnostic::warning("feature.unsupported", span, &reason));
                (findings.undecided, findings.is_complete) = (Some(reason), true);
                None
            }
        };
        if let Some(proof) = proof.as_ref().filter(|_| shared.settings.record) {
            let span = member.span(&shared.program);
            let line = shared.sources.text(span).lines().next().unwrap_or_default();
            steps = proof.steps(index, Span { end: span.start + line.len() as u32, ..span });
        }
        Generator { shared, proof, findings, z3: Z3Statistics::default(), steps }
    }
}

impl Proof {
    fn new(shared: &Shared, passive: Passive) -> Proof {
        let configuration =
            Configuration { audit: shared.settings.audit, ..Configuration::PATTERNS };
        let mut prover = Prover::new(shared.solver.clone(), passive.terms.clone(), configuration);
        passive.axioms.iter().for_each(|&axiom| prover.add_axiom(axiom));
        let outline =
            if shared.settings.record { Outline::new(&passive) } else { Outline::default() };
        Proof { search: Search::new(&passive), passive, outline, prover }
    }

    fn steps(&self, member: usize, heading: Span) -> Vec<Step<Record>> {
        let blocks = &self.passive.blocks;
        let of_block = |block: usize| (blocks[block].span, blocks[block].rule.kind(), Some(block));
        let mut steps: Vec<_> = self.outline.steps().map(of_block).collect();
        if heading.start < heading.end && !(steps.is_empty() && self.passive.obligations.is_empty())
        {
            steps.push((heading, "answer", None));
        }
        let step = |(id, (span, kind, block)): (StepId, _)| Step {
            parent: id.checked_sub(1),
            depth: 0,
            span,
            kind,
            content: Record { member, block },
        };
        (0..).zip(steps).map(step).collect()
    }
}

impl Work for Generator {
    type Settings = Settings;
    type Record = Record;

    fn start(shared: &Rc<Shared>, tasks: &[Task<Generator>], _: u32) -> Generator {
        let index = tasks.len() - 1;
        let function = |task: &Task<Generator>| match task.member {
            Member::Function(id) => Some((!task.is_verified()).then_some(id)),
            _ => None,
        };
        let faulty: Vec<_> = tasks[..index].iter().map_while(function).flatten().collect();
        Generator::new(shared.clone(), tasks[index].member, index, &faulty)
    }

    /// Asks one question.
    fn advance(&mut self) -> Result<(), Interrupt> {
        let Some(Proof { passive, search, prover, .. }) = &mut self.proof else { return Ok(()) };
        search.advance(passive, prover, &self.shared.sources, &mut self.findings)?;
        if self.findings.is_complete && self.shared.settings.measure {
            self.z3 = prover.z3_statistics()?;
        }
        Ok(())
    }

    fn findings(&self) -> &Findings {
        &self.findings
    }

    fn statistics(&self) -> Statistics {
        let of_proof = |proof: &Proof| Statistics {
            queries: proof.prover.tally().queries,
            z3_queries: proof.prover.tally().z3_queries,
            states: proof.passive.blocks.len() as u32,
            ..Statistics::default()
        };
        self.proof.as_ref().map(of_proof).unwrap_or_default()
    }

    fn z3_statistics(&self) -> Z3Statistics {
        self.z3
    }

    fn take_steps(&mut self) -> Vec<Step<Record>> {
        std::mem::take(&mut self.steps)
    }
}
