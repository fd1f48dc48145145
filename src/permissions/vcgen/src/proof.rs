//! The work on one member: it is encoded, and then Z3 is asked about its formula.

use std::rc::Rc;

use heaplight_semantics::{Assignment, Findings, Member, Work};
use heaplight_solver::{Configuration, Interrupt, Prover, Z3Statistics};
use heaplight_source::Span;
use heaplight_trace::{Statistics, Step, StepId, Verdict};

use crate::encode::{Unsupported, encode};
use crate::outline::Outline;
use crate::passive::Passive;
use crate::reachability::coverage;
use crate::search::Search;
use crate::settings::{Record, Settings, Shared};

pub(crate) struct Generator {
    shared: Rc<Shared>,
    member: Member,
    /// None if the member cannot be encoded.
    pub proof: Option<Proof>,
    findings: Findings,
    z3: Z3Statistics,
    steps: Vec<Step<Record>>,
}

/// A member's formula, and what Z3 has said of it.
pub struct Proof {
    pub passive: Passive,
    pub outline: Outline,
    pub search: Search,
    pub prover: Prover,
}

impl Proof {
    fn new(shared: &Shared, passive: Passive) -> Proof {
        let configuration =
            Configuration { audit: shared.settings.audit, ..Configuration::PATTERNS };
        let mut prover = Prover::new(shared.solver.clone(), passive.terms.clone(), configuration);
        for &axiom in &passive.axioms {
            prover.add_axiom(axiom);
        }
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

    fn start(shared: &Rc<Shared>, assignment: Assignment) -> Generator {
        let Assignment { member, index, premises, .. } = assignment;
        let mut generator = Generator {
            shared: shared.clone(),
            member,
            proof: None,
            findings: Findings::default(),
            z3: Z3Statistics::default(),
            steps: Vec::new(),
        };
        match encode(&shared.program, &shared.calls, member, &premises) {
            Ok(passive) => generator.proof = Some(Proof::new(shared, passive)),
            Err(Unsupported(obstacle, span)) => {
                generator.findings.leave_undecided(obstacle, span, &shared.sources);
                generator.findings.has_faulty_contract = true;
                generator.findings.is_complete = true;
            }
        }
        if shared.settings.record
            && let Some(proof) = &generator.proof
        {
            let span = member.span(&shared.program);
            let line = shared.sources.text(span).lines().next().unwrap_or_default();
            generator.steps =
                proof.steps(index, Span { end: span.start + line.len() as u32, ..span });
        }
        generator
    }

    /// Asks one question.
    fn advance(&mut self) -> Result<(), Interrupt> {
        let Some(Proof { passive, search, prover, .. }) = &mut self.proof else { return Ok(()) };
        search.advance(passive, prover, &self.shared.sources, &mut self.findings)?;
        if self.findings.is_complete && self.shared.settings.measure {
            self.z3 = prover.z3_statistics()?;
        } else if self.findings.verdict() == Some(Verdict::Verified) {
            let Passive { flow, terms, .. } = &*passive;
            self.findings.vacuities = coverage(passive).vacuities(
                &self.shared.program,
                self.member,
                flow.as_ref(),
                terms,
                prover,
            )?;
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
