//! The state of one symbolic execution, and what all its parts need.

use std::collections::BTreeSet;

use heaplight_c::*;
use heaplight_logic::{Notation, Sort, Term, Terms};
use heaplight_source::Span;

use super::segment::{Cut, Segment, State, successor, zero};
use super::setting::Setting;
use crate::budgets::BUDGETS;
use crate::event::EventKind;
use crate::proof::Obstacle;

pub struct Encoder<'a> {
    pub setting: Setting<'a>,
    pub program: &'a Program,
    pub terms: &'a Terms,
    pub function: FunctionId,
    /// The inlined calls that are open.
    pub stack: Vec<EdgeId>,
    /// For each of them, the guard at its start and how often recursion has branched.
    pub activations: Vec<(FunctionId, Term, u32)>,
    pub edges_left: u32,
    pub segment: Segment,
}

impl Setting<'_> {
    /// `from` is the entry or a loop head.
    pub fn segment(self, function: FunctionId, from: &Cut, state: State) -> Segment {
        let program = &self.prepared.program;
        let mut encoder = Encoder {
            setting: self,
            program,
            terms: self.terms,
            function,
            stack: from.head().map_or(Vec::new(), |head| head.calls.clone()),
            activations: vec![(function, state.guard, 0)],
            edges_left: BUDGETS.segment_edges,
            segment: Segment::default(),
        };
        let at = from.head().map_or(program[function].entry, |head| head.at);
        if let Some(mut state) = encoder.resume(at, state) {
            encoder.emit_return(&mut state);
            encoder.segment.ends.insert(Cut::Return, state);
        }
        encoder.segment
    }
}

impl Encoder<'_> {
    pub fn read(&self, state: &State, variable: VariableId) -> Term {
        self.setting.value(state, variable)
    }

    /// An uninterpreted function that both versions share.
    pub fn apply(&self, name: &str, arguments: &[Term], sort: Sort) -> Term {
        self.terms.call(name, Notation::Plain, arguments, sort)
    }

    /// The next value of a named sequence of choices. The versions' n-th choices are paired.
    pub fn choose(&self, state: &mut State, name: &str, sort: Sort) -> Term {
        let count = state.choices.entry(name.into()).or_insert(zero(self.terms));
        let index = std::mem::replace(count, successor(self.terms, *count));
        self.apply(&format!("{name}#choice{}", self.setting.tag), &[index], sort)
    }

    pub fn give_up(&mut self, state: &State, obstacle: Obstacle) {
        self.segment.unfollowed.push((state.guard, obstacle));
    }

    /// Those runs of the state that meet the condition are undefined, or never end. Nothing is left
    /// of them but what they have told the world.
    pub fn leave_for(&mut self, cut: Cut, state: &mut State, condition: Term, span: Span) {
        let terms = self.terms;
        let guard = terms.and(state.guard, condition);
        state.guard = terms.and(state.guard, terms.not(condition));
        if guard == Term::FALSE {
            return;
        }
        let mut gone = State { position: state.position, ..State::new(terms, guard, []) };
        if self.is_observed() {
            let kind = if cut == Cut::Fault { EventKind::Fault } else { EventKind::Divergence };
            self.emit(&mut gone, kind, Vec::new(), span);
        }
        let world = self.setting.prepared.hidden.world;
        let mut told = self.read(state, world);
        if let Some(earlier) = self.segment.ends.get(&cut) {
            told = terms.ite(guard, told, self.read(earlier, world));
            gone.guard = terms.or(earlier.guard, guard);
        }
        if cut == Cut::Divergence {
            gone.values.insert(world, told);
        }
        self.segment.ends.insert(cut, gone);
    }

    /// The two guards exclude each other.
    pub fn merge(&mut self, mut first: State, mut second: State, at: LocationId) -> State {
        if first.shadows != second.shadows {
            self.release_all(&mut first, self.program[at].span);
            self.release_all(&mut second, self.program[at].span);
        }
        let terms = self.terms;
        let [own, other] = [&first, &second].map(|state| terms.conjuncts(state.guard));
        let common = own.iter().zip(&other).take_while(|(left, right)| left == right).count();
        let [is_first, is_second] =
            [&own, &other].map(|it| terms.all(it[common..].iter().copied()));
        let guard = terms.all(own[..common].iter().copied().chain([terms.or(is_first, is_second)]));
        // The first test that parts them says which it is. The checks after it add nothing.
        let parts = |test: &&Term| other.get(common) == Some(&terms.not(**test));
        let is_first = own.get(common).filter(parts).copied().unwrap_or(is_first);
        let mut merged = State::new(terms, guard, []);
        let variables: BTreeSet<_> = first.values.keys().chain(second.values.keys()).collect();
        for &variable in variables {
            let is_local = self.program[variable].owner == Some(self.program[at].function);
            if !is_local || self.setting.prepared.liveness.is_live(at, variable) {
                let value =
                    terms.ite(is_first, self.read(&first, variable), self.read(&second, variable));
                merged.values.insert(variable, value);
            }
        }
        for name in first.choices.keys().chain(second.choices.keys()) {
            let count = |state: &State| state.choices.get(name).copied().unwrap_or(zero(terms));
            merged.choices.insert(name.clone(), terms.ite(is_first, count(&first), count(&second)));
        }
        merged.position = terms.ite(is_first, first.position, second.position);
        merged.shadows = first.shadows;
        merged
    }
}
