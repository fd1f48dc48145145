//! Both permission engines on one program, measured by Z3's own statistics under the same options.

mod table;

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_ivl::Program;
use heaplight_semantics::Member;
use heaplight_solver::{Configuration, Interrupt, Solver, Z3Statistics};
use heaplight_source::{Diagnostic, Refusal, Severity, Sources, Span, TokenClass};
use heaplight_trace::{Outcome, Statistics, StepId, Verdict};
use serde::{Deserialize, Serialize};
pub use table::comparison_table;
use ts_rs::TS;
use web_time::Instant;

use super::{Adapter, Engine, Launch, permissions};
use crate::Language;
use crate::timeline::{Landmark, Timeline};

/// Z3's first question is much slower than the rest, and belongs to neither engine.
const WARM_UP: &str = "(declare-const a (Array Int Real))(declare-fun f (Int) Real)\
    (assert (forall ((i Int)) (! (< (f i) (select a i)) :pattern ((f i)))))\
    (push)(assert (> (f 0) (select (store a 1 0.5) 0)))(check-sat)(pop)";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// Those that hold more than white space and comments.
    pub lines: u32,
    pub methods: u32,
    pub members: Vec<ComparedMember>,
    pub symex: EngineCost,
    pub vcg: EngineCost,
    /// Whether both report the same errors in the same lines. None unless both have decided.
    pub agree: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ComparedMember {
    pub name: String,
    pub symex: EngineCost,
    pub vcg: EngineCost,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EngineCost {
    /// None until the engine has finished.
    pub verdict: Option<Verdict>,
    pub ms: f64,
    /// Questions that the Prover answered itself.
    pub own_answers: f64,
    pub z3_queries: f64,
    /// The SMT-LIB that Z3 was sent.
    pub bytes: f64,
    pub instantiations: f64,
    pub conflicts: f64,
}

pub(crate) struct Compare {
    program: Rc<Program>,
    sources: Sources,
    language: Option<Language>,
    /// Until Z3 has been warmed up.
    cold: Option<Solver>,
    symex: heaplight_symex::Verification,
    vcg: heaplight_vcgen::Verification,
    /// Each engine's milliseconds, by member.
    times: [BTreeMap<Span, f64>; 2],
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CompareQuery {
    Costs,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CompareAnswer {
    Costs(Option<Comparison>),
}

impl Adapter for Compare {
    type Query = CompareQuery;
    type Answer = CompareAnswer;

    fn start(mut launch: Launch) -> Result<Compare, Refusal> {
        let program: Rc<Program> = permissions::compile(&mut launch)?.into();
        let (sources, solver) = (launch.sources.clone(), launch.solver);
        let (techniques, record, audit, measure) =
            (launch.request.options.techniques, false, false, true);
        let symex = heaplight_symex::Settings { techniques, record, audit, measure };
        let vcg = heaplight_vcgen::Settings { record, audit, measure };
        Ok(Compare {
            symex: heaplight_symex::Verification::new(
                program.clone(),
                sources.clone(),
                solver.clone(),
                symex,
            ),
            vcg: heaplight_vcgen::Verification::new(
                program.clone(),
                sources.clone(),
                solver.clone(),
                vcg,
            ),
            program,
            sources,
            language: launch.request.language(),
            cold: Some(solver),
            times: Default::default(),
        })
    }

    fn inspect(&mut self, _: CompareQuery) -> Result<CompareAnswer, Interrupt> {
        Ok(CompareAnswer::Costs(self.comparison()))
    }
}

impl Engine for Compare {
    fn advance(&mut self) -> Result<bool, Interrupt> {
        if let Some(solver) = self.cold.take() {
            return solver.run_alone(Configuration::PATTERNS.options, WARM_UP).map(|_| false);
        }
        let start = Instant::now();
        let (engine, member, result) =
            match (self.symex.overview().current(), self.vcg.overview().current()) {
                (Some(member), _) => (0, member, self.symex.advance()),
                (_, Some(member)) => (1, member, self.vcg.advance()),
                _ => return Ok(true),
            };
        *self.times[engine].entry(member.span(&self.program)).or_default() +=
            start.elapsed().as_secs_f64() * 1e3;
        result.map(|_| false)
    }

    fn outcome(&self) -> Outcome {
        let mut outcome = self.symex.outcome();
        let remarks = self.symex.overview().remarks();
        heaplight_present::remarks::add_to(&mut outcome, &remarks, &self.sources);
        outcome
    }

    fn timeline(&self) -> &dyn Timeline {
        self.vcg.trace()
    }

    fn landmarks(&self) -> Vec<Landmark> {
        Vec::new()
    }

    fn step_of(&self, _: &Diagnostic) -> Option<StepId> {
        None
    }

    fn comparison(&self) -> Option<Comparison> {
        let outcomes = [self.symex.outcome(), self.vcg.outcome()];
        let by_member = [(0, self.symex.overview().costs()), (1, self.vcg.overview().costs())]
            .map(|(engine, costs)| self.by_member(engine, costs));
        let member = |(index, member): (usize, &heaplight_trace::MemberOutcome)| {
            let [symex, vcg] = [0, 1].map(|engine| EngineCost {
                verdict: outcomes[engine].members[index].verdict,
                ..by_member[engine][&member.span]
            });
            ComparedMember { name: member.name.clone(), symex, vcg }
        };
        let [symex, vcg] =
            [(0, self.symex.overview().current()), (1, self.vcg.overview().current())].map(
                |(engine, current)| EngineCost {
                    verdict: current.is_none().then_some(outcomes[engine].verdict),
                    ..by_member[engine].values().fold(EngineCost::default(), EngineCost::plus)
                },
            );
        let members: Vec<_> = outcomes[0].members.iter().enumerate().map(member).collect();
        let is_method =
            |span| self.sources.text(span).split_whitespace().take(2).any(|word| word == "method");
        let methods =
            outcomes[0].members.iter().filter(|member| is_method(member.span)).count() as u32;
        let agree = (symex.is_decided() && vcg.is_decided())
            .then(|| self.errors(&outcomes[0]) == self.errors(&outcomes[1]));
        Some(Comparison { lines: self.lines()?, methods, members, symex, vcg, agree })
    }
}

impl Compare {
    fn by_member(
        &self,
        engine: usize,
        costs: Vec<(Member, Statistics, Z3Statistics)>,
    ) -> BTreeMap<Span, EngineCost> {
        let mut sums = BTreeMap::<Span, EngineCost>::new();
        for (member, tally, z3) in costs {
            let span = member.span(&self.program);
            let sum = sums.entry(span).or_default();
            *sum = sum.plus(&EngineCost {
                own_answers: tally.queries.saturating_sub(tally.z3_queries).into(),
                z3_queries: tally.z3_queries.into(),
                bytes: z3.bytes as f64,
                instantiations: z3.instantiations as f64,
                conflicts: z3.conflicts as f64,
                ..EngineCost::default()
            });
            sum.ms = self.times[engine].get(&span).copied().unwrap_or_default();
        }
        sums
    }

    fn errors<'a>(&self, outcome: &'a Outcome) -> std::collections::BTreeSet<(u32, &'a str)> {
        let errors = outcome.diagnostics.iter().filter(|it| it.severity == Severity::Error);
        errors.map(|error| (self.sources.position(error.span.start).line, &*error.id)).collect()
    }

    fn lines(&self) -> Option<u32> {
        let text = &self.sources.files()[0].text;
        let mut code = text.clone().into_bytes();
        for comment in
            self.language?.highlight(text).iter().filter(|it| it.class == TokenClass::Comment)
        {
            code[comment.span.range()]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
        }
        Some(code.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).count()
            as u32)
    }
}

impl EngineCost {
    fn plus(self, other: &EngineCost) -> EngineCost {
        EngineCost {
            verdict: None,
            ms: self.ms + other.ms,
            own_answers: self.own_answers + other.own_answers,
            z3_queries: self.z3_queries + other.z3_queries,
            bytes: self.bytes + other.bytes,
            instantiations: self.instantiations + other.instantiations,
            conflicts: self.conflicts + other.conflicts,
        }
    }

    fn is_decided(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Verified | Verdict::Failed))
    }
}
