//! The comparison at one entry: rules and searches in turn, the cheapest first.

use std::collections::VecDeque;
use std::ops::Range;

use heaplight_c::{FunctionId, Scalar};
use heaplight_logic::{Term, Terms};
use heaplight_schedules::Log;
use heaplight_solver::{Interrupt, Solver};

use crate::budgets::{BUDGETS, SearchBudget};
use crate::calls::reachable;
use crate::encode::Cut;
use crate::example::{Example, example};
use crate::goal::Goal;
use crate::model::{Agreement, Both, Global, Model};
use crate::oracle::{Oracle, bits_of};
use crate::pairs::{Pairs, Round, unless_undecided};
use crate::prepare::Prepared;
use crate::proof::{Attempt, Evidence, Failure, Proof, Rule};
use crate::rules::unrolling;
use crate::search::Search;

pub struct Case {
    pub model: Model,
    pub pairs: Pairs,
    pub search: Search,
    /// None while it runs.
    pub finding: Option<Finding>,
    /// The search's witness, replayed.
    pub log: Log,
    tasks: VecDeque<Task>,
}

pub enum Finding {
    Equivalent,
    Different(Difference),
    Unknown(Doubt),
}

pub enum Difference {
    /// The search has the witness.
    Run,
    /// A variable that outlives a call starts with another value.
    InitialValue { global: Global, name: String, scalar: Scalar, values: Both<u64> },
}

pub enum Doubt {
    /// No rule applies, and the search has at most a candidate.
    NoRule,
    /// The proof holds, but no input was found that it says anything about.
    Vacuous,
    /// An exported global is missing from one version, or has another type there.
    LoneOutput(Global),
    InitialValue(Global),
    /// The caller may get a pointer to this function, whose pair is not proved.
    HandedOut(FunctionId),
}

#[derive(Clone, Copy)]
enum Task {
    Prove(usize, Round),
    Search(SearchBudget),
    QueueLargeInputs,
    /// Looks for a difference within the bound, also if longer runs exist.
    Refute(u32),
    Unroll(u32),
}

impl Case {
    pub(crate) fn new(model: Model, solver: Solver) -> Case {
        let pairs = Pairs::new(Prepared::new(&model), Oracle::new(solver));
        let round = |round| (0..pairs.groups.len()).map(move |group| Task::Prove(group, round));
        let mut tasks: VecDeque<_> = round(Round::First).collect();
        tasks.push_back(Task::Search(BUDGETS.quick_search));
        if !model.has_threads {
            tasks.extend([Task::Refute(BUDGETS.short_unrolling)]);
            tasks.extend(round(Round::Second));
        }
        tasks.push_back(Task::Search(BUDGETS.wide_search));
        if !model.has_threads {
            tasks.push_back(Task::Unroll(BUDGETS.long_unrolling));
        }
        tasks.extend([Task::QueueLargeInputs, Task::Search(BUDGETS.deep_search)]);
        if !model.has_threads {
            tasks.push_back(Task::Refute(BUDGETS.last_unrolling));
        }
        Case {
            search: Search::new(&model),
            model,
            pairs,
            finding: None,
            log: Log::default(),
            tasks,
        }
    }

    pub fn terms(&self) -> &Terms {
        &self.pairs.oracle.terms
    }

    pub fn questions(&self) -> u32 {
        self.pairs.oracle.questions()
    }

    /// Asks Z3 for one of the runs.
    pub fn example(
        &mut self,
        runs: &Evidence,
        gets_far: bool,
    ) -> Result<Option<Example>, Interrupt> {
        Ok(unless_undecided(example(&mut self.pairs.oracle, runs, gets_far))?.flatten())
    }

    /// Does one task, and gives the pairs that it has tried for the first time.
    pub(crate) fn advance(&mut self) -> Result<Range<usize>, Interrupt> {
        let mut tried = 0..0;
        match self.tasks.pop_front().expect("a case without tasks has its finding") {
            Task::Prove(group, round) => {
                self.pairs.prove(group, round)?;
                if round == Round::First {
                    tried = self.pairs.groups[group].clone();
                }
            }
            Task::Search(mut budget) => {
                if self.search.advance(&mut budget) {
                    self.tasks.push_front(Task::Search(budget));
                }
            }
            Task::QueueLargeInputs => self.search.queue_large_inputs(),
            Task::Refute(bound) => {
                // The first try is a hasty one, since the cheaper rules have yet to run.
                self.unroll(|goal, oracle| {
                    oracle.renew_budget(bound != BUDGETS.short_unrolling);
                    unrolling::refute_or_prove(goal, oracle, bound)
                })?
            }
            Task::Unroll(bound) => {
                self.unroll(|goal, oracle| unrolling::prove(goal, oracle, bound))?
            }
        }
        if self.is_proved() || self.search.has_difference() || self.tasks.is_empty() {
            self.finding = Some(self.conclude()?);
            self.log = self.search.replay_witness();
        }
        Ok(tried)
    }

    /// The whole programs are unrolled, so a failed premise has real inputs as its examples.
    fn unroll(
        &mut self,
        rule: impl FnOnce(&Goal, &mut Oracle) -> Attempt<Proof>,
    ) -> Result<(), Interrupt> {
        match self.pairs.on_roots(rule) {
            Ok(proof) => self.pairs.accept_roots(proof),
            Err(Failure::Premise(evidence)) => {
                let start = self
                    .pairs
                    .on_roots(|goal, _| Ok(goal.start_at(&Both::from_fn(|_| Cut::Entry))));
                let values = unless_undecided(start)?.map_or(Vec::new(), |start| start.values);
                let wanted: Vec<_> = values.iter().map(|value| value.term).collect();
                let found = self.pairs.oracle.small_example(evidence.condition, &wanted);
                if let Some(found) = unless_undecided(found)?.flatten() {
                    let numbers = found.into_iter().map(|value| bits_of(self.terms(), value));
                    let given: Vec<_> = values.iter().map(|it| it.variable).zip(numbers).collect();
                    self.search.try_numbers(&given);
                }
            }
            Err(Failure::Interrupt(interrupt)) => return Err(interrupt),
            Err(Failure::Undecided(_)) => {}
        }
        Ok(())
    }

    fn unproved_pointer(&self) -> Option<FunctionId> {
        self.pairs.prepared.handed_out.iter().copied().find(|&it| !self.pairs.is_proved(it))
    }

    fn is_proved(&self) -> bool {
        self.pairs.is_proved(self.model.roots.old) || self.search.is_exhausted
    }

    fn conclude(&mut self) -> Result<Finding, Interrupt> {
        let is_meaningful = !self.is_proved() || self.has_common_input()?;
        if self.search.has_difference() {
            return Ok(Finding::Different(Difference::Run));
        }
        let Model { program, interface, initial, mapped, .. } = &self.model;
        let mut doubt = interface.lone_output.map(Doubt::LoneOutput);
        for &global in interface.inputs.iter().filter(|&global| mapped.contains(global)) {
            match initial.compare(program, global) {
                Agreement::Same => {}
                Agreement::Differs { name, scalar, values }
                    if interface.observed.contains(&global) =>
                {
                    self.search.witness = None;
                    return Ok(Finding::Different(Difference::InitialValue {
                        global,
                        name,
                        scalar,
                        values,
                    }));
                }
                _ => _ = doubt.get_or_insert(Doubt::InitialValue(global)),
            }
        }
        if !self.is_proved() {
            return Ok(Finding::Unknown(doubt.unwrap_or(Doubt::NoRule)));
        }
        self.search.witness = None;
        let doubt = doubt.or(self.unproved_pointer().map(Doubt::HandedOut));
        let doubt = doubt.or((!is_meaningful).then_some(Doubt::Vacuous));
        Ok(doubt.map_or(Finding::Equivalent, Finding::Unknown))
    }

    /// Whether the proof says something: on some input the old version is defined and, for the partial
    /// question, both end.
    fn has_common_input(&mut self) -> Result<bool, Interrupt> {
        if self.search.find_common_input() {
            return Ok(true);
        }
        let both_return = self.pairs.on_roots(|goal, oracle| {
            let runs = goal.unrolled(BUDGETS.short_unrolling);
            let returns =
                runs.iter().map(|it| it.ends.get(&Cut::Return).map_or(Term::FALSE, |it| it.guard));
            oracle.example(goal.terms.all(returns), &[])
        });
        Ok(!self.model.has_threads && unless_undecided(both_return)?.flatten().is_some())
    }

    /// The function and all that it calls are the same in both versions, and so are the initial values.
    pub(crate) fn shows_unchanged(&self, name: &str) -> bool {
        let Model { program, initial, mapped, .. } = &self.model;
        let is_unchanged = |function: FunctionId| {
            let state = self.pairs.all.iter().find(|state| state.pair.old == function);
            state.is_some_and(
                |it| matches!(&it.result, Some(Ok(proof)) if proof.rule == Rule::Unchanged),
            )
        };
        let mut globals = Global::all(program).filter(|global| mapped.contains(global));
        program
            .function_named(name)
            .is_some_and(|function| reachable(program, function).into_iter().all(is_unchanged))
            && globals.all(|global| matches!(initial.compare(program, global), Agreement::Same))
    }
}
