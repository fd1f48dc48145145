//! The mapped pairs, and the order in which rules are tried on them.

use heaplight_c::*;
use heaplight_solver::Interrupt;
use heaplight_source::Span;

use crate::encode::Calls;
use crate::prepare::Prepared;
use crate::prove::*;

pub struct Pairs {
    pub prepared: Prepared,
    pub oracle: Oracle,
    /// Callees come first, and the roots last.
    pub all: Vec<PairState>,
    /// The pairs that call one another, as positions in `all`.
    pub groups: Vec<std::ops::Range<usize>>,
    is_proved: Vec<bool>,
    summaries: Vec<Summary>,
    summarized: crate::Set<Vec<FunctionId>>,
}

pub struct PairState {
    pub pair: Pair,
    /// Where the code first differs.
    pub change: Option<Span>,
    /// None until it is tried.
    pub result: Option<Attempt<Proof>>,
    /// How many of its callees were proved when the first rules were tried.
    proved_callees: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Round {
    /// The rules that cost a question or two.
    First,
    /// The ones that infer invariants.
    Second,
}

/// A bound that is cheap, and one that covers loops over the bits of an `int`.
pub const BOUNDS: [u32; 2] = [6, 34];

impl Pairs {
    pub fn new(prepared: Prepared, oracle: Oracle) -> Pairs {
        let (program, twins) = (&prepared.program, &prepared.twins);
        let node = |function: FunctionId| {
            twins[function.index()].map_or(function, |twin| twin.min(function))
        };
        let callees = |function: FunctionId| {
            [Some(function), twins[function.index()]]
                .into_iter()
                .flatten()
                .flat_map(|member| program.callees_of(member))
                .map(node)
        };
        let (mut all, mut groups) = (Vec::new(), Vec::new());
        for group in crate::callees_first(
            prepared.functions.iter().flatten().map(|&function| node(function)),
            callees,
        ) {
            let first = all.len();
            for pair in group.into_iter().filter_map(|old| Some([old, twins[old.index()]?])) {
                all.push(PairState {
                    pair,
                    change: first_difference(&prepared, pair),
                    result: None,
                    proved_callees: 0,
                });
            }
            groups.extend(Some(first..all.len()).filter(|group| !group.is_empty()));
        }
        let is_proved = vec![false; program.functions.len()];
        Pairs {
            prepared,
            oracle,
            all,
            groups,
            is_proved,
            summaries: Vec::new(),
            summarized: crate::Set::default(),
        }
    }

    pub fn is_proved(&self, function: FunctionId) -> bool {
        self.is_proved[function.index()]
    }

    pub fn callees(&self, pair: Pair) -> impl Iterator<Item = FunctionId> {
        pair.into_iter().flat_map(|function| self.prepared.program.callees_of(function))
    }

    fn mark(&mut self, group: std::ops::Range<usize>, is_proved: bool) {
        self.all[group]
            .iter()
            .flat_map(|state| state.pair)
            .for_each(|function| self.is_proved[function.index()] = is_proved);
    }

    /// Proves a group by induction: each pair may assume all of them, so all must succeed.
    pub fn prove(&mut self, group: usize, round: Round) -> Result<(), Interrupt> {
        let group = self.groups[group].clone();
        if round == Round::Second {
            self.summarize_below(group.clone())?;
        }
        self.mark(group.clone(), true);
        let mut failed = None;
        for index in group.clone() {
            self.oracle.is_patient = round == Round::Second || self.prepared.has_threads;
            let result = self.try_rules(index, round);
            self.oracle.is_patient = true;
            if let Err(Failure::Interrupt(interrupt)) = result {
                self.mark(group, false);
                return Err(interrupt);
            }
            failed = failed.or(result.is_err().then_some(index));
            // The first failed premise is the easiest one to understand.
            if result.is_ok() || !matches!(self.all[index].result, Some(Err(Failure::Premise(_)))) {
                self.all[index].result = Some(result);
            }
        }
        if let Some(index) = failed {
            let name = self.prepared.program[self.all[index].pair[0]].name.clone();
            for state in self.all[group.clone()]
                .iter_mut()
                .filter(|state| matches!(state.result, Some(Ok(_))))
            {
                state.result = Some(Err(Failure::Undecided(format!(
                    "Its proof assumes `{name}`, which is not proved."
                ))));
            }
            self.mark(group, false);
        }
        Ok(())
    }

    fn try_rules(&mut self, index: usize, round: Round) -> Attempt<Proof> {
        let (PairState { pair, change, .. }, program) = (&self.all[index], &self.prepared.program);
        let (pair, actions) = (*pair, || {
            pair.iter().flat_map(|&function| program.edges_of(function)).map(|edge| &edge.action)
        });
        let proved_callees = self.callees(pair).filter(|&callee| self.is_proved(callee)).count();
        if change.is_none()
            && proved_callees == self.callees(pair).count()
            && !actions().any(|action| matches!(action, Action::Unsupported { .. }))
        {
            return Ok(Proof { rule: Rule::Unchanged, evidence: None, invariants: Vec::new() });
        }
        let inlined = self
            .callees(pair)
            .filter(|&callee| !self.is_proved(callee))
            .flat_map(|callee| program.edges_of(callee));
        let started = actions()
            .chain(inlined.map(|edge| &edge.action))
            .filter(|action| matches!(action, Action::Thread(_)));
        if let Some(thread) =
            started.filter_map(Action::callee).find(|&thread| !self.is_proved(thread))
        {
            return Err(Failure::Undecided(format!(
                "It starts `{}`, which is not proved.",
                program[thread].name
            )));
        }
        let is_recursive = pair.iter().any(|&function| program[function].is_recursive);
        let has_news = std::mem::replace(&mut self.all[index].proved_callees, proved_callees)
            != proved_callees
            || matches!(self.all[index].result, Some(Err(Failure::Undecided(_))));
        let rules: &[Rule] = match (self.prepared.has_threads, round) {
            (true, _) => &[Rule::Streams, Rule::Environments],
            (false, Round::First) => &[Rule::InStep],
            (false, Round::Second) => &[Rule::InStep, Rule::Unrolled, Rule::Product],
        };
        let mut first_failure = None;
        for &rule in rules {
            // Calls that differ may still have bodies that agree.
            let inlines =
                proved_callees > 0 && (self.prepared.has_threads || rule == Rule::Product);
            let is_repeat = round == Round::Second && rule == Rule::InStep && !has_news;
            let is_futile = is_repeat
                || rule == Rule::Unrolled && (is_recursive || pair == self.prepared.roots);
            let ways = [Calls::Modular, Calls::Inlined].into_iter().take(if is_futile {
                0
            } else {
                1 + usize::from(inlines)
            });
            // Each level of unfolding makes the questions harder, so one level is tried first.
            let depths: &[u32] =
                if rule == Rule::Product && !self.summarized.is_empty() { &[1, 3] } else { &[1] };
            for (calls, &depth) in
                ways.flat_map(|calls| depths.iter().map(move |depth| (calls, depth)))
            {
                let attempt = self.attempt(pair, calls, |goal, oracle| match rule {
                    Rule::Unrolled => goal.unroll(oracle, BOUNDS[0], false),
                    _ => Goal { depth, ..goal }.product(oracle, rule),
                });
                match attempt {
                    Ok(_) | Err(Failure::Interrupt(_)) => return attempt,
                    Err(failure) => _ = first_failure.get_or_insert(failure),
                }
            }
        }
        Err(first_failure.expect("the last rule is always tried"))
    }

    fn attempt<T>(
        &mut self,
        pair: Pair,
        calls: Calls,
        work: impl FnOnce(Goal, &mut Oracle) -> Attempt<T>,
    ) -> Attempt<T> {
        let Pairs { prepared, oracle, is_proved, summaries, .. } = self;
        oracle.renew_budget();
        work(
            Goal {
                depth: 1,
                prepared,
                terms: &oracle.terms.clone(),
                pair,
                is_proved,
                footprint: prepared.footprint(&pair),
                calls,
                summaries,
            },
            oracle,
        )
    }

    /// Unrolls the whole programs. A failed premise then has real inputs as its examples.
    pub fn unroll_roots(&mut self, bound: u32, hunts: bool) -> Attempt<Proof> {
        self.attempt(self.prepared.roots, Calls::Inlined, |goal, oracle| {
            goal.unroll(oracle, bound, hunts)
        })
    }

    pub fn accept_roots(&mut self, proof: Proof) {
        let last = self.all.len() - 1;
        self.all[last].result = Some(Ok(proof));
        self.mark(last..last + 1, true);
    }

    /// Summarizes the recursive functions that a group is or calls: each alone, then namesakes.
    fn summarize_below(&mut self, group: std::ops::Range<usize>) -> Result<(), Interrupt> {
        let program = &self.prepared.program;
        let below = self.all[group]
            .iter()
            .flat_map(|state| state.pair)
            .flat_map(|function| crate::model::reachable(program, function));
        let open: crate::Set<_> = below
            .filter(|&function| program[function].is_recursive && !self.is_proved(function))
            .collect();
        let namesakes = open.iter().flat_map(|&old| open.iter().map(move |&new| vec![old, new]));
        let namesakes = namesakes.filter(|pair| {
            pair[0] < pair[1]
                && program[pair[0]].name == program[pair[1]].name
                && self.prepared.twins[pair[0].index()].is_none()
        });
        for functions in
            open.iter().map(|&function| vec![function]).chain(namesakes).collect::<Vec<_>>()
        {
            if self.summarized.insert(functions.clone()) {
                match self.attempt(
                    [functions[0], functions[functions.len() - 1]],
                    Calls::Modular,
                    |goal, oracle| goal.summarize(oracle, &functions),
                ) {
                    Ok(summary) => self.summaries.push(summary),
                    Err(Failure::Interrupt(interrupt)) => return Err(interrupt),
                    Err(_) => {}
                }
            }
        }
        Ok(())
    }
}
