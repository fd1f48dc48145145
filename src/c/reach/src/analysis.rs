//! One run on one program: it shares the work among the searches, and states the result.

use heaplight_c::Program;
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::{Diagnostic, Span};
use heaplight_trace::{Outcome, Statistics, Trace, Verdict};

use crate::cegar::Cegar;
use crate::machine::Counterexample;
use crate::record::Event;
use crate::search::{Induction, Testing, Unrolling};
use crate::task::{EVEN, Finding, Search, Task};
use crate::view::{RunStep, describe_inputs};
use crate::{Domain, Settings};

const WORK_PER_SLICE: u64 = 300_000;
/// About two minutes.
const MOST_WORK: u64 = 10_000_000_000;
/// The refinement loop works alone for this long, so small programs are always settled by it.
const HEAD_START: u64 = 2_000_000;

/// Which search has settled a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Refinement,
    Testing,
    Unrolling,
    Induction,
}

struct Turns {
    method: Method,
    /// Made at its first turn. The refinement loop is kept apart, since the views read it.
    search: Option<Box<dyn Search>>,
    work: u64,
}

pub struct Analysis {
    pub(crate) task: Task,
    pub(crate) cegar: Cegar,
    turns: Vec<Turns>,
    /// Why the refinement loop has given up, while other searches go on.
    reason: Option<String>,
    pub(crate) result: Option<(Method, Finding)>,
    pub(crate) run: Vec<RunStep>,
}

impl Turns {
    /// The search with the least of this goes next.
    fn load(&self) -> u64 {
        match self.method {
            Method::Refinement => self.work.saturating_sub(HEAD_START * EVEN),
            _ => self.work,
        }
    }
}

impl Analysis {
    pub fn new(program: Program, settings: Settings, solver: Solver) -> Analysis {
        use Method::*;
        // A user who steers the refinements should not be overtaken by another search.
        let is_alone = settings.domain != Domain::Auto || !settings.choices.is_empty();
        let methods =
            if is_alone { &[Refinement][..] } else { &[Refinement, Testing, Unrolling, Induction] };
        Analysis::by(methods, program, settings, solver)
    }

    /// A run in which only these searches take part.
    pub fn by(
        methods: &[Method],
        program: Program,
        settings: Settings,
        solver: Solver,
    ) -> Analysis {
        let turns = methods.iter().map(|&method| Turns { method, search: None, work: 0 }).collect();
        let mut task = Task::new(program, settings, solver);
        task.statistics.states = 1;
        Analysis {
            cegar: Cegar::new(&task),
            task,
            turns,
            reason: None,
            result: None,
            run: Vec::new(),
        }
    }

    /// Does a few milliseconds of work, and tells whether the run has finished.
    pub fn advance(&mut self) -> Result<bool, Interrupt> {
        let limit = self.task.work + WORK_PER_SLICE;
        while self.result.is_none() && self.task.work < limit {
            self.take_turn()?;
        }
        Ok(self.result.is_some())
    }

    fn take_turn(&mut self) -> Result<(), Interrupt> {
        let Some(index) = (0..self.turns.len()).min_by_key(|&index| self.turns[index].load())
        else {
            self.finish(
                Method::Refinement,
                Finding::GaveUp(self.reason.clone().unwrap_or_default()),
            );
            return Ok(());
        };
        let (task, turns) = (&mut self.task, &mut self.turns[index]);
        let (before, method) = (task.work, turns.method);
        let search: &mut dyn Search = match method {
            Method::Refinement => &mut self.cegar,
            Method::Testing => {
                &mut **turns.search.get_or_insert_with(|| Box::new(Testing::new(task)))
            }
            Method::Unrolling => {
                &mut **turns.search.get_or_insert_with(|| Box::new(Unrolling::new(task)))
            }
            Method::Induction => {
                &mut **turns.search.get_or_insert_with(|| Box::new(Induction::new(task)))
            }
        };
        let finding = search.advance(task)?;
        task.work += 20;
        let handicap = search.handicap();
        turns.work += (task.work - before) * handicap;
        match finding {
            Some(Finding::GaveUp(reason)) => {
                self.turns.remove(index);
                if method == Method::Refinement {
                    self.reason = Some(reason);
                }
            }
            Some(finding) => self.finish(method, finding),
            // Testing could go on for ever, which is worth it only while it finds something new.
            None if method == Method::Testing && handicap > EVEN && self.turns.len() == 1 => {
                self.turns.clear()
            }
            None if self.task.work > MOST_WORK => {
                self.reason.get_or_insert("the budget of work is spent".into());
                self.turns.clear();
            }
            None => {}
        }
        Ok(())
    }

    fn finish(&mut self, method: Method, finding: Finding) {
        self.turns.clear();
        if let Some(recording) = &mut self.cegar.recording {
            let program = &self.task.flow.program;
            let mut span = program
                .function_named("main")
                .map_or(Span::default(), |main| program[program[main].exit].span);
            if let Finding::Failed(counterexample) = &finding {
                span = program[counterexample.error].span;
                self.run = RunStep::all(program, counterexample);
                for (index, step) in self.run.iter().enumerate() {
                    recording.push(program[step.edge].span, "run", Event::Run(index));
                }
            }
            if !matches!(finding, Finding::Waiting) {
                recording.push(span, "verdict", Event::Verdict);
            }
        }
        self.result = Some((method, finding));
    }

    /// The steps so far, if they are recorded.
    pub fn trace(&self) -> Option<&Trace<Event>> {
        Some(&self.cegar.recording.as_ref()?.trace)
    }

    pub fn statistics(&self) -> Statistics {
        self.task.statistics
    }

    pub fn method(&self) -> Option<Method> {
        Some(self.result.as_ref()?.0)
    }

    /// A count that stands in for the time spent. A unit is about 10 ns.
    pub fn work(&self) -> u64 {
        self.task.work
    }

    pub fn outcome(&self) -> Outcome {
        let mut diagnostics = self.task.flow.program.warnings.clone();
        let (verdict, reason) = match self.result.as_ref().map(|result| &result.1) {
            Some(Finding::Verified(_)) => (Verdict::Verified, None),
            Some(Finding::Failed(counterexample)) => {
                diagnostics.insert(0, self.diagnostic(counterexample));
                (Verdict::Failed, None)
            }
            Some(Finding::GaveUp(reason)) => (Verdict::Unknown, Some(reason.clone())),
            Some(Finding::Waiting) => {
                (Verdict::Unknown, Some("the run waits for your choice of a refinement".into()))
            }
            None => (Verdict::Unknown, None),
        };
        Outcome { verdict, reason, diagnostics, members: Vec::new(), statistics: self.statistics() }
    }

    fn diagnostic(&self, counterexample: &Counterexample) -> Diagnostic {
        const MOST_SHOWN: usize = 24;
        let program = &self.task.flow.program;
        debug_assert!(program[counterexample.error].action.fault().is_some());
        let inputs = describe_inputs(program, counterexample, MOST_SHOWN);
        let listed: Vec<String> = inputs.iter().map(|input| format!("`{}`", input.text)).collect();
        let message = match counterexample.choices.len() {
            0 => "The program reaches this error, and needs no input for it.".into(),
            1..=MOST_SHOWN => {
                format!("A run reaches this error. Its inputs, in order: {}.", listed.join(", "))
            }
            count => format!(
                "A run reaches this error. The first of its {count} inputs: {}.",
                listed.join(", ")
            ),
        };
        Diagnostic::error("error.reachable", program[counterexample.error].span, message)
    }
}
