use heaplight_present::c_checks::CheckView;
use heaplight_reach::Method;
use heaplight_semantics::{Overview, Reuse};
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::{Diagnostic, Refusal, Sources, Span, limits};
use heaplight_trace::{Outcome, Statistics, Verdict};
use serde::Serialize;
use ts_rs::TS;

use crate::engines::{Answer, AnyEngine, Engine, Launch, Query};
use crate::{EngineKind, Landmark, Memory, Move, Place, Request};

/// One request on its way to a verdict. It advances in small slices, the first of which compiles.
pub struct Run {
    request: Request,
    sources: Sources,
    solver: Solver,
    record: bool,
    memory: Memory,
    share: Option<Vec<usize>>,
    /// Whether Z3 failed while steps were being filled in.
    has_lost_steps: bool,
    engine: Option<Result<AnyEngine, Refusal>>,
    phase: Phase,
    /// Why the run ended before the engine had finished.
    cut_short: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Running,
    /// The run cannot go on. It must be started anew once Z3 has loaded.
    NeedsZ3,
    Finished,
}

/// What the page shows of a run as a whole. Its spans all lie in the request's own programs.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub phase: Phase,
    pub outcome: Outcome,
    pub checks: Vec<CheckView>,
    pub by: Option<Method>,
    /// The engine that runs, once the program has been read.
    pub engine: Option<EngineKind>,
    pub steps: u32,
    pub landmarks: Vec<Landmark>,
    /// The steps of members that were known to verify come after the verdict.
    pub lacks_steps: bool,
}

impl Run {
    /// With `record`, the run keeps its steps.
    pub fn new(request: Request, solver: Solver, record: bool) -> Run {
        Run {
            sources: request.sources(),
            request,
            solver,
            record,
            memory: Memory::default(),
            share: None,
            has_lost_steps: false,
            engine: None,
            phase: Phase::Running,
            cut_short: None,
        }
    }

    /// Lets the run use what others have found, and add to it. That changes no result.
    pub fn with_memory(self, memory: Memory) -> Run {
        Run { memory, ..self }
    }

    /// Confines the run to some members of another run's backlog.
    pub fn with_share(self, share: Option<Vec<usize>>) -> Run {
        Run { share, ..self }
    }

    /// The members that other workers could verify meanwhile.
    pub fn backlog(&self) -> Vec<usize> {
        self.overview().map(Overview::backlog).unwrap_or_default()
    }

    pub fn lacks_steps(&self) -> bool {
        !self.has_lost_steps && self.overview().is_some_and(Overview::lacks_steps)
    }

    /// Once the run has finished, does a slice of work for the steps that it lacks.
    pub fn fill_in(&mut self) {
        if let Some(Ok(engine)) = &mut self.engine {
            self.has_lost_steps |= engine.get_mut().fill_in().is_err();
        }
    }

    pub fn advance(&mut self) -> Phase {
        if self.phase != Phase::Running {
            return self.phase;
        }
        match &mut self.engine {
            None => self.engine = Some(self.launch()),
            Some(Err(_)) => self.phase = Phase::Finished,
            Some(Ok(engine)) => match engine.get_mut().advance() {
                Ok(false) => {}
                Ok(true) => self.phase = Phase::Finished,
                Err(Interrupt::NotLoaded) => self.phase = Phase::NeedsZ3,
                Err(Interrupt::Stopped) => self.stop("The run was stopped."),
                Err(Interrupt::Timeout) => self.stop("The time ran out."),
                Err(Interrupt::Fault(fault)) => self.stop(&format!("The solver failed: {fault}")),
            },
        }
        self.phase
    }

    /// Ends the run as `unknown`, keeping its steps and the errors found so far.
    pub fn stop(&mut self, reason: &str) {
        self.phase = Phase::Finished;
        self.cut_short = Some(reason.into());
    }

    pub fn outcome(&self) -> Outcome {
        let without_engine = |verdict, reason, diagnostics| Outcome {
            verdict,
            reason,
            diagnostics,
            members: Vec::new(),
            statistics: Statistics::default(),
        };
        let mut outcome = match &self.engine {
            None => without_engine(Verdict::Unknown, None, Vec::new()),
            Some(Ok(engine)) => engine.get().outcome(),
            Some(Err(Refusal::Invalid(errors))) => {
                return without_engine(
                    Verdict::Rejected,
                    None,
                    errors.iter().take(limits::ERRORS).cloned().collect(),
                );
            }
            Some(Err(Refusal::Unsupported(cause))) => {
                let place = Diagnostic::warning(&cause.id, cause.span, &cause.message);
                return without_engine(Verdict::Unknown, Some(cause.message.clone()), vec![place]);
            }
        };
        if let Some(overview) = self.overview() {
            heaplight_present::remarks::add_to(&mut outcome, &overview.remarks(), &self.sources);
        }
        // A replayed run of a C program stays a bug, even if the other checks were cut short.
        let has_bug = outcome.verdict == Verdict::Failed
            && self.engine().is_some_and(|engine| engine.decided_by().is_some());
        match (self.phase, &self.cut_short) {
            (Phase::Finished, reason) if reason.is_none() || has_bug => outcome,
            (Phase::Finished, reason) => {
                for member in &mut outcome.members {
                    member.verdict.get_or_insert(Verdict::Unknown);
                }
                Outcome { verdict: Verdict::Unknown, reason: reason.clone(), ..outcome }
            }
            (_, reason) => Outcome { verdict: Verdict::Unknown, reason: reason.clone(), ..outcome },
        }
    }

    fn checks(&self) -> Vec<CheckView> {
        self.engine().map(|engine| engine.checks(&self.sources)).unwrap_or_default()
    }

    pub fn status(&self) -> Status {
        let mut outcome = self.outcome();
        outcome.members.retain(|member| self.is_own(member.span));
        for diagnostic in &mut outcome.diagnostics {
            diagnostic.notes.retain(|note| self.is_own(note.span));
            if !self.is_own(diagnostic.span) {
                let file = &self.sources.file_at(diagnostic.span.start).name;
                let line = self.sources.position(diagnostic.span.start).line;
                diagnostic.message = format!("In `{file}`, line {line}: {}", diagnostic.message);
                diagnostic.span = Span::default();
            }
        }
        Status {
            phase: self.phase,
            outcome,
            checks: self.checks(),
            by: self.engine().and_then(Engine::decided_by),
            engine: self.engine.iter().flatten().map(AnyEngine::kind).next(),
            steps: self.engine().map_or(0, |engine| engine.timeline().length()),
            landmarks: self.engine().map(Engine::landmarks).unwrap_or_default(),
            lacks_steps: self.lacks_steps(),
        }
    }

    #[cfg(feature = "all-engines")]
    pub fn report(&self, milliseconds: f64) -> crate::Report {
        let file = self.request.programs.first().map_or("", |program| &program.name);
        let comparison = self.engine().and_then(Engine::comparison);
        let report = crate::Report::new(file, &self.outcome(), &self.sources, milliseconds);
        let by = self.engine().and_then(Engine::decided_by);
        crate::Report { comparison, by, checks: self.checks(), ..report }
    }

    /// The outcome's diagnostics as annotated source, for a terminal.
    #[cfg(feature = "all-engines")]
    pub fn excerpts(&self, colour: bool) -> String {
        crate::report::excerpts(&self.outcome().diagnostics, &self.sources, colour)
    }

    pub fn navigate(&self, movement: &Move) -> Option<Place> {
        let engine = self.engine()?;
        let timeline = engine.timeline();
        let target = match *movement {
            Move::Diagnostic(index) => {
                let outcome = self.outcome();
                let diagnostic = outcome.diagnostics.get(index as usize)?;
                let nearby = Move::Within { span: diagnostic.span, after: None };
                engine.step_of(diagnostic).or_else(|| timeline.target(&nearby))
            }
            _ => timeline.target(movement),
        };
        timeline.place(target?)
    }

    pub fn inspect(&mut self, query: Query) -> Result<Option<Answer>, Interrupt> {
        match &mut self.engine {
            Some(Ok(engine)) => engine.inspect(query),
            _ => Ok(None),
        }
    }

    fn launch(&mut self) -> Result<AnyEngine, Refusal> {
        let (request, record, kind) = (&self.request, self.record, self.request.admit()?);
        let solver = match kind {
            // It is there to time Z3.
            EngineKind::Compare => self.solver.clone(),
            _ => self.solver.clone().recalling(self.memory.answers.clone()),
        };
        let reuse = Reuse { proofs: self.memory.proofs.clone(), share: self.share.take() };
        let sources = &mut self.sources;
        AnyEngine::start(kind, Launch { request, sources, solver, record, reuse })
    }

    fn overview(&self) -> Option<&dyn Overview> {
        self.engine()?.overview()
    }

    fn engine(&self) -> Option<&dyn Engine> {
        Some(self.engine.as_ref()?.as_ref().ok()?.get())
    }

    /// Whether a span lies in one of the request's own files, and not in one from elsewhere.
    fn is_own(&self, span: Span) -> bool {
        let first_import =
            self.sources.files().get(self.request.programs.len() + self.request.library.len());
        first_import.is_none_or(|file| span.start < file.base)
    }
}
