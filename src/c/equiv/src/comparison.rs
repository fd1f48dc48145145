//! One run of the checker: its tasks in order, its steps and its outcome.

use std::collections::VecDeque;

use heaplight_c::{Action, InputSource, Options, Purpose, compile};
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::{Diagnostic, File, Refusal, Span};
use heaplight_trace::{Outcome, Statistics, Step, StepId, Trace, Verdict};

use crate::model::{Both, Model};
use crate::pairs::{BOUNDS, Pairs, Round};
use crate::prepare::Prepared;
use crate::prove::{Failure, Oracle};
use crate::search::{Event, Machine, is_scan};
use crate::searching::{Budget, DEEP, QUICK, Search, WIDE};

pub struct Comparison {
    pub(crate) pairs: Pairs,
    pub(crate) search: Search,
    pub(crate) entries: Both<heaplight_c::FunctionId>,
    /// The witness, replayed.
    pub(crate) events: Vec<Event>,
    lone_output: Option<(String, Span)>,
    tasks: VecDeque<Task>,
    warnings: Vec<Diagnostic>,
    trace: Trace<StepContent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepContent {
    Mapping,
    /// A position among the pairs.
    Pair(usize),
    /// A position among the witness's events.
    Event(usize),
    Conclusion,
}

#[derive(Clone, Copy)]
enum Task {
    Prove(usize, Round),
    Search(Budget),
    QueueLargeInputs,
    Unroll { bound: u32, hunts: bool },
}

impl Comparison {
    /// Without an entry, it is the one function that nothing calls.
    pub fn new(
        files: Both<&File>,
        options: &Options,
        entry: Option<&str>,
        solver: Solver,
    ) -> Result<Comparison, Refusal> {
        let options = Options {
            purpose: Purpose::Equivalence,
            error_label: None,
            properties: Vec::new(),
            ..options.clone()
        };
        let versions = match files.map(|file| compile(file, &options)) {
            [Ok(old), Ok(new)] => [old, new],
            [Err(Refusal::Invalid(old)), Err(Refusal::Invalid(new))] => {
                return Err(Refusal::Invalid([old, new].concat()));
            }
            [_, Err(invalid @ Refusal::Invalid(_))] | [Err(invalid), _] | [_, Err(invalid)] => {
                return Err(invalid);
            }
        };
        let model = Model::new(versions, entry)?;
        let pairs = Pairs::new(Prepared::new(&model), Oracle::new(solver));
        let round = |round| (0..pairs.groups.len()).map(move |group| Task::Prove(group, round));
        let mut tasks: VecDeque<_> = round(Round::First).chain([Task::Search(QUICK)]).collect();
        if !model.has_threads {
            tasks.extend([
                Task::Unroll { bound: BOUNDS[0], hunts: true },
                Task::Unroll { bound: BOUNDS[1], hunts: false },
            ]);
            tasks.extend(round(Round::Second));
        }
        tasks.extend([Task::Search(WIDE), Task::QueueLargeInputs, Task::Search(DEEP)]);
        tasks.extend((!model.has_threads).then_some(Task::Unroll { bound: 20, hunts: true }));
        let (search, warnings) =
            (Search::new(Machine::new(&model)), uninitialised_reads(&pairs.prepared));
        let (entries, lone_output) = (model.entries, model.lone_output);
        let mut comparison = Comparison {
            pairs,
            search,
            entries,
            events: Vec::new(),
            lone_output,
            tasks,
            warnings,
            trace: Trace::default(),
        };
        comparison.record(StepContent::Mapping);
        Ok(comparison)
    }

    /// Does one slice of work, and tells whether the run has finished.
    pub fn advance(&mut self) -> Result<bool, Interrupt> {
        let Some(task) = self.tasks.front().copied() else { return Ok(true) };
        let rest = match task {
            Task::Prove(group, round) => self.prove(group, round).map(|()| None)?,
            Task::Search(mut budget) => {
                self.search.advance(&mut budget).then_some(Task::Search(budget))
            }
            Task::QueueLargeInputs => {
                self.search.queue_large_inputs();
                None
            }
            Task::Unroll { bound, hunts } => self.unroll(bound, hunts).map(|()| None)?,
        };
        self.tasks.pop_front();
        rest.into_iter().for_each(|task| self.tasks.push_front(task));
        if self.is_proved() || self.search.has_proof_of_difference() || self.tasks.is_empty() {
            self.tasks.clear();
            self.conclude()?;
        }
        Ok(self.tasks.is_empty())
    }

    fn prove(&mut self, group: usize, round: Round) -> Result<(), Interrupt> {
        let members = self.pairs.groups[group].clone();
        if !self.pairs.is_proved(self.pairs.all[members.start].pair[0]) {
            self.pairs.prove(group, round)?;
        }
        members
            .filter(|_| round == Round::First)
            .for_each(|index| self.record(StepContent::Pair(index)));
        Ok(())
    }

    fn unroll(&mut self, bound: u32, hunts: bool) -> Result<(), Interrupt> {
        let example = match self.pairs.unroll_roots(bound, hunts) {
            Ok(proof) => {
                self.pairs.accept_roots(proof);
                return Ok(());
            }
            Err(Failure::Premise(evidence)) => {
                let parameters: Vec<_> =
                    evidence.inputs.iter().map(|(_, field)| field.term).collect();
                self.pairs.oracle.small_example(evidence.condition, &parameters)
            }
            Err(other) => Err(other),
        };
        match example {
            Ok(Some(values)) => {
                let terms = &self.pairs.oracle.terms;
                let values: Vec<_> = values
                    .into_iter()
                    .map(|value| crate::view::bits_of(terms, value).unwrap_or(0))
                    .collect();
                self.search.try_input(self.search.inputs.with_parameters(&values), DEEP.fuel_each);
            }
            Err(Failure::Interrupt(interrupt)) => return Err(interrupt),
            _ => {}
        }
        Ok(())
    }

    fn conclude(&mut self) -> Result<(), Interrupt> {
        if self.is_proved() {
            self.search.witness = None;
        }
        if let Some(witness) = &self.search.witness {
            let schedule = &witness.explorations[witness.side].outputs[&witness.output];
            match self.search.machine.replay(witness.side, &witness.input, schedule) {
                Some((events, output)) if output == witness.output => self.events = events,
                _ => return Err(Interrupt::Fault("the witness does not replay".into())),
            }
        }
        (0..self.events.len()).for_each(|index| self.record(StepContent::Event(index)));
        self.record(StepContent::Conclusion);
        Ok(())
    }

    fn record(&mut self, content: StepContent) {
        let program = &self.pairs.prepared.program;
        let start_of = |function: heaplight_c::FunctionId| Span {
            end: program[function].span.start,
            ..program[function].span
        };
        let (kind, span) = match content {
            StepContent::Mapping => ("map", Span::default()),
            StepContent::Pair(index) => (
                "pair",
                self.pairs.all[index]
                    .change
                    .filter(|_| index + 1 < self.pairs.all.len())
                    .unwrap_or(start_of(self.pairs.all[index].pair[1])),
            ),
            StepContent::Event(index) => ("event", self.events[index].span),
            StepContent::Conclusion => ("conclusion", Span::default()),
        };
        let parent = (self.trace.steps().len() as StepId).checked_sub(1);
        self.trace.push(Step { parent, depth: 0, span, kind, content });
    }

    pub fn trace(&self) -> &Trace<StepContent> {
        &self.trace
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.tasks.is_empty()
    }

    /// The outputs that both versions have are proved equal.
    fn is_proved(&self) -> bool {
        self.pairs.is_proved(self.pairs.prepared.roots[0]) || self.search.is_exhausted
    }

    pub fn outcome(&self) -> Outcome {
        let queries = self.pairs.oracle.questions();
        let statistics = Statistics {
            queries,
            z3_queries: queries,
            states: self.search.states,
            ..Statistics::default()
        };
        let mut diagnostics = self.warnings.clone();
        let place = self.place_of_change();
        if let Some((side, input)) = &self.search.deadlock {
            let message = self.for_input(
                input,
                &format!("only the {} version can deadlock.", crate::view::VERSIONS[*side]),
            );
            diagnostics.push(Diagnostic::warning("equiv.deadlock", place, message));
        }
        let (verdict, reason) = match (&self.search.witness, &self.lone_output) {
            _ if !self.is_finished() => (Verdict::Unknown, None),
            (Some(witness), _) if witness.doubt.is_none() => {
                diagnostics
                    .insert(0, Diagnostic::error("equiv.different", place, self.describe(witness)));
                (Verdict::Failed, None)
            }
            (Some(witness), _) => (Verdict::Unknown, Some(self.describe(witness))),
            (None, Some((name, span))) => {
                let message = format!(
                    "The global `{name}` is an output of only one version, or its type has \
                     changed. Make it `static` if it is no output."
                );
                diagnostics.push(Diagnostic::warning("equiv.unmapped", *span, &message));
                (Verdict::Unknown, Some(message))
            }
            (None, None) if self.is_proved() => (Verdict::Verified, None),
            (None, None) => (Verdict::Unknown, Some(self.why_unknown())),
        };
        Outcome { verdict, reason, diagnostics, members: Vec::new(), statistics }
    }

    /// The first change in a function that is not proved.
    fn place_of_change(&self) -> Span {
        let open = self.pairs.all.iter().filter(|state| !self.pairs.is_proved(state.pair[0]));
        open.filter_map(|state| state.change).next().unwrap_or_default()
    }
}

fn uninitialised_reads(prepared: &Prepared) -> Vec<Diagnostic> {
    let program = &prepared.program;
    let edges =
        prepared.functions.iter().flatten().flat_map(|&function| program.edges_of(function));
    // A target of `scanf` is unset where the call fails, but people have then checked its result.
    let is_scanned = |edge: &heaplight_c::Edge| match &edge.action {
        Action::Input { source, .. } => is_scan(source),
        _ => false,
    };
    let scans = program.edges.iter().filter(|edge| is_scanned(edge));
    let stores = scans
        .flat_map(|edge| program[edge.to].outgoing.iter().map(|&it| &program[it]).chain([edge]));
    let scanned: crate::Set<_> = stores.filter_map(|edge| edge.action.target()).collect();
    let variables = edges.filter_map(|edge| match edge.action {
        Action::Input { target, source: InputSource::Uninitialised }
            if !scanned.contains(&target) =>
        {
            Some(target)
        }
        _ => None,
    });
    let named = variables.collect::<crate::Set<_>>().into_iter().map(|variable| &program[variable]);
    let warning = |variable: &heaplight_c::Variable| {
        let message = format!(
            "`{}` may be read before it is set. It then counts as any value.",
            variable.name
        );
        Diagnostic::warning("equiv.uninitialised", variable.span, message)
    };
    named
        .filter(|variable| variable.owner.is_some() && !variable.is_temporary)
        .map(warning)
        .collect()
}
