//! The mapped pairs of one entry, and the order in which rules are tried on them.

use std::ops::Range;

use heaplight_c::*;
use heaplight_solver::Interrupt;
use heaplight_source::Span;

use crate::Set;
use crate::align::summarize;
use crate::budgets::BUDGETS;
use crate::calls::{callees_first, is_spawn, reachable};
use crate::encode::{Calls, Knowledge};
use crate::goal::{Goal, Pair};
use crate::model::Both;
use crate::oracle::Oracle;
use crate::prepare::Prepared;
use crate::proof::{Attempt, Failure, Obstacle, Proof, Rule};
use crate::rules::{environments, in_step, product, streams, unchanged, unrolling};
use crate::summary::Summary;
use crate::termination::always_ends;

pub struct Pairs {
    pub prepared: Prepared,
    pub(crate) oracle: Oracle,
    /// Callees come first, and the roots last.
    pub all: Vec<PairState>,
    /// The pairs that call one another, as positions in `all`.
    pub(crate) groups: Vec<Range<usize>>,
    knowledge: Knowledge,
    summaries: Vec<Summary>,
    /// The functions for which a summary, or a proof that they end, has been looked for.
    studied: Set<FunctionId>,
}

pub struct PairState {
    pub pair: Pair,
    /// Where the code first differs.
    pub change: Option<Span>,
    /// None until it is tried.
    pub result: Option<Attempt<Proof>>,
    /// How much was known of its callees when it was last tried.
    known_before: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Round {
    /// The rules that cost a question or two.
    First,
    /// The ones that infer invariants.
    Second,
}

/// A rule, and how deep it unfolds recursion.
type Tactic = (Rule, Calls, u32);

impl Pairs {
    pub(crate) fn new(prepared: Prepared, oracle: Oracle) -> Pairs {
        let node =
            |function: FunctionId| prepared.twin(function).map_or(function, |it| it.min(function));
        let callees = |function: FunctionId| {
            let members = prepared.twin(function).into_iter().chain([function]);
            // The roots come last, so they count as calling what they hand out.
            let handed_out =
                if function == prepared.roots.old { &prepared.handed_out[..] } else { &[] };
            members
                .flat_map(|member| prepared.program.callees_of(member))
                .chain(handed_out.iter().copied())
                .map(node)
        };
        let (mut all, mut groups) = (Vec::new(), Vec::new());
        for group in callees_first(prepared.functions.iter().flatten().map(|&it| node(it)), callees)
        {
            let first = all.len();
            for old in group {
                if let Some(pair) = prepared.twin(old).map(|new| Both { old, new }) {
                    let change = unchanged::first_difference(&prepared, pair);
                    all.push(PairState { pair, change, result: None, known_before: 0 });
                }
            }
            if all.len() > first {
                groups.push(first..all.len());
            }
        }
        let (knowledge, studied) = Default::default();
        Pairs { prepared, oracle, all, groups, knowledge, summaries: Vec::new(), studied }
    }

    pub fn is_proved(&self, function: FunctionId) -> bool {
        self.knowledge.proved.contains(&function)
    }

    fn callees(&self, pair: Pair) -> impl Iterator<Item = FunctionId> {
        pair.into_iter().flat_map(|function| self.prepared.program.callees_of(function))
    }

    /// Proves a group by induction: each pair may assume all of them, so all must succeed.
    pub(crate) fn prove(&mut self, group: usize, round: Round) -> Result<(), Interrupt> {
        let group = self.groups[group].clone();
        let members: Vec<_> = self.all[group.clone()].iter().flat_map(|state| state.pair).collect();
        if self.is_proved(members[0]) {
            return Ok(());
        }
        if round == Round::Second {
            self.study_below(&members)?;
        }
        self.knowledge.proved.extend(&members);
        let mut failed = None;
        for index in group.clone() {
            let result = self.try_rules(index, round);
            if let Err(Failure::Interrupt(interrupt)) = result {
                self.knowledge.proved.retain(|function| !members.contains(function));
                return Err(interrupt);
            }
            if result.is_err() {
                failed.get_or_insert(self.all[index].pair.old);
            }
            // The first failed premise is the easiest one to understand.
            if result.is_ok() || !matches!(self.all[index].result, Some(Err(Failure::Premise(_)))) {
                self.all[index].result = Some(result);
            }
        }
        if let Some(function) = failed {
            self.knowledge.proved.retain(|function| !members.contains(function));
            for state in self.all[group].iter_mut().filter(|it| matches!(it.result, Some(Ok(_)))) {
                state.result = Some(Err(Failure::Undecided(Obstacle::Assumes(function))));
            }
        }
        Ok(())
    }

    fn try_rules(&mut self, index: usize, round: Round) -> Attempt<Proof> {
        let PairState { pair, change, .. } = self.all[index];
        if change.is_none()
            && let Some(proof) = unchanged::prove(&self.prepared, &self.knowledge, pair)
        {
            return Ok(proof);
        }
        if let Some(thread) = self.unproved_thread(pair) {
            return Err(Failure::Undecided(Obstacle::Starts(thread)));
        }
        let mut first_failure = None;
        for (rule, calls, depth) in self.tactics(index, round) {
            let is_patient = round == Round::Second || self.prepared.has_threads;
            let attempt = self.attempt(pair, calls, is_patient, |goal, oracle| match rule {
                Rule::Streams => streams::prove(goal, oracle),
                Rule::Environments => environments::prove(goal, oracle),
                Rule::Unrolled => unrolling::prove(goal, oracle, BUDGETS.short_unrolling),
                Rule::Product => product::prove(goal, oracle, depth),
                Rule::InStep | Rule::Unchanged => in_step::prove(goal, oracle),
            });
            match attempt {
                Ok(_) | Err(Failure::Interrupt(_)) => return attempt,
                Err(failure) => _ = first_failure.get_or_insert(failure),
            }
        }
        Err(first_failure.expect("the last rule is always tried"))
    }

    /// A thread that the pair, or a callee that it must inline, starts.
    fn unproved_thread(&self, pair: Pair) -> Option<FunctionId> {
        let inlined = self.callees(pair).filter(|&callee| !self.is_proved(callee));
        let edges =
            pair.into_iter().chain(inlined).flat_map(|it| self.prepared.program.edges_of(it));
        let mut threads =
            edges.filter(|edge| is_spawn(edge)).filter_map(|edge| edge.action.callee());
        threads.find(|&thread| !self.is_proved(thread))
    }

    /// What to try on a pair, the cheapest first. Calls that differ may still have bodies that agree,
    /// so the strongest rules are also tried with proved callees inlined.
    fn tactics(&mut self, index: usize, round: Round) -> Vec<Tactic> {
        let pair = self.all[index].pair;
        let proved = self.callees(pair).filter(|&callee| self.is_proved(callee)).count();
        let known = proved
            + self.callees(pair).filter(|it| self.knowledge.terminating.contains(it)).count();
        let has_news = std::mem::replace(&mut self.all[index].known_before, known) != known
            || !matches!(self.all[index].result, Some(Err(Failure::Premise(_))));
        let ways =
            if proved > 0 { &[Calls::Modular, Calls::Inlined][..] } else { &[Calls::Modular] };
        let mut tactics = Vec::new();
        if self.prepared.has_threads {
            for rule in [Rule::Streams, Rule::Environments] {
                tactics.extend(ways.iter().map(|&calls| (rule, calls, 0)));
            }
            return tactics;
        }
        if has_news {
            tactics.push((Rule::InStep, Calls::Modular, 0));
        }
        if round == Round::Second {
            let is_recursive = pair.iter().any(|&it| self.prepared.program[it].is_recursive);
            if !is_recursive && pair != self.prepared.roots {
                tactics.push((Rule::Unrolled, Calls::Modular, 0));
            }
            // Each level of unfolding makes the questions harder, so one level is tried first.
            let recurses = self.studied.iter().any(|&it| self.prepared.program[it].is_recursive);
            for &calls in ways {
                tactics.push((Rule::Product, calls, 1));
                tactics.extend(recurses.then_some((Rule::Product, calls, 3)));
            }
        }
        tactics
    }

    fn attempt<T>(
        &mut self,
        pair: Pair,
        calls: Calls,
        is_patient: bool,
        work: impl FnOnce(&Goal, &mut Oracle) -> Attempt<T>,
    ) -> Attempt<T> {
        let Pairs { prepared, oracle, knowledge, summaries, .. } = self;
        oracle.renew_budget(is_patient);
        let (terms, footprint) = (&oracle.terms.clone(), prepared.footprint(pair));
        work(&Goal { prepared, terms, pair, knowledge, footprint, calls, summaries }, oracle)
    }

    /// Runs a rule on the whole programs, with their calls inlined.
    pub(crate) fn on_roots<T>(
        &mut self,
        work: impl FnOnce(&Goal, &mut Oracle) -> Attempt<T>,
    ) -> Attempt<T> {
        self.attempt(self.prepared.roots, Calls::Inlined, true, work)
    }

    pub(crate) fn accept_roots(&mut self, proof: Proof) {
        self.all.last_mut().expect("the roots are a pair").result = Some(Ok(proof));
        self.knowledge.proved.extend(self.prepared.roots);
    }

    /// Learns what it can of the functions that these call: whether each ends, and summaries of the
    /// recursive ones, first alone and then together with a namesake that is no twin.
    fn study_below(&mut self, members: &[FunctionId]) -> Result<(), Interrupt> {
        let program = &self.prepared.program;
        let callees = members.iter().flat_map(|&member| program.callees_of(member));
        let below: Set<_> = callees.flat_map(|callee| reachable(program, callee)).collect();
        let below = callees_first(below.into_iter(), |function| program.callees_of(function));
        let mut below: Vec<_> = below.into_iter().flatten().collect();
        below.retain(|&it| {
            self.prepared.footprints[it.index()].may_repeat && self.studied.insert(it)
        });
        let mut open = below.clone();
        open.retain(|&function| program[function].is_recursive && !self.is_proved(function));
        let mut summarized: Vec<_> = open.iter().map(|&function| vec![function]).collect();
        for &old in open.iter().filter(|&&old| self.prepared.twin(old).is_none()) {
            let namesakes =
                open.iter().filter(|&&new| old < new && program[old].name == program[new].name);
            summarized.extend(namesakes.map(|&new| vec![old, new]));
        }
        if !self.prepared.is_partial {
            for function in below {
                self.knowledge.terminating.insert(function);
                let ends =
                    self.attempt(Both::from_fn(|_| function), Calls::Inlined, true, always_ends);
                if !matches!(ends, Ok(true)) {
                    self.knowledge.terminating.swap_remove(&function);
                }
                unless_undecided(ends)?;
            }
        }
        for functions in summarized {
            let pair = Both { old: functions[0], new: functions[functions.len() - 1] };
            let summary = self.attempt(pair, Calls::Modular, true, |goal, oracle| {
                summarize(goal, oracle, &functions)
            });
            self.summaries.extend(unless_undecided(summary)?.flatten());
        }
        Ok(())
    }
}

/// Only an interrupt ends the comparison.
pub(crate) fn unless_undecided<T>(attempt: Attempt<T>) -> Result<Option<T>, Interrupt> {
    match attempt {
        Err(Failure::Interrupt(interrupt)) => Err(interrupt),
        other => Ok(other.ok()),
    }
}
