//! Runs a function symbolically, with its branches merged, from one cut to the next ones.
//!
//! This is the talk's `[f]`: reads of shared data and the results of calls come from uninterpreted
//! functions that both versions share, and what other threads could see goes into a stream.

mod actions;
mod calls;
mod memory;
mod state;
mod stream;
mod walk;

use heaplight_c::*;
use heaplight_logic::{Notation, Sort, Term, Terms};

use crate::prepare::{Footprint, Prepared};
pub use calls::Call;
pub use state::State;
pub use stream::{Event, Field, Role, streams_agree};

/// A place where a run is cut: an entry, a loop head or an exit, within inlined calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cut {
    pub calls: Vec<EdgeId>,
    pub at: LocationId,
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub prepared: &'a Prepared,
    pub terms: &'a Terms,
    /// For each function, whether it is known or assumed to equal its twin.
    pub is_proved: &'a [bool],
    /// What the pair under test may touch.
    pub footprint: &'a Footprint,
    pub calls: Calls,
    /// With a bound, loops and recursion are unrolled; without, loop heads are cuts.
    pub bound: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Calls {
    /// Only proved pairs stay calls.
    Modular,
    /// Only recursion stays a call.
    Inlined,
    /// Every call gives arbitrary results, and locks protect nothing.
    Skipped,
}

/// All runs from one cut to the next.
#[derive(Default)]
pub struct Segment {
    pub ends: crate::Map<Cut, State>,
    pub events: Vec<Event>,
    /// The calls that were not inlined.
    pub calls: Vec<Call>,
    /// When a run could not be followed, and why.
    pub stuck: Vec<(Term, String)>,
    /// When a run goes past the bound.
    pub overflows: Vec<Term>,
    /// The conditions of the branches.
    pub conditions: Vec<Term>,
}

pub struct Encoder<'a> {
    setting: Setting<'a>,
    program: &'a Program,
    terms: &'a Terms,
    /// Ends the names of the symbols. Segments with one tag share their symbols.
    tag: String,
    function: FunctionId,
    stack: Vec<EdgeId>,
    /// For each inlined call, the guard at its start and how often recursion has branched.
    activations: Vec<(FunctionId, Term, u32)>,
    fuel: u32,
    segment: Segment,
}

/// Edges that one segment may take.
const FUEL: u32 = 40_000;

impl Cut {
    pub fn plain(at: LocationId) -> Cut {
        Cut { calls: Vec::new(), at }
    }
}

impl<'a> Setting<'a> {
    pub fn segment(self, function: FunctionId, from: &Cut, state: State, tag: &str) -> Segment {
        let (program, terms) = (&self.prepared.program, self.terms);
        let (stack, activations, segment) =
            (from.calls.clone(), vec![(function, state.guard, 0)], Segment::default());
        let mut encoder = Encoder {
            setting: self,
            program,
            terms,
            tag: tag.into(),
            function,
            stack,
            activations,
            fuel: FUEL,
            segment,
        };
        if let Some(mut state) = encoder.resume(from.at, state) {
            encoder.emit_return(&mut state);
            encoder.segment.ends.insert(Cut::plain(program[function].exit), state);
        }
        encoder.segment
    }

    /// What a variable holds where a segment with this tag starts, unless it is given a value.
    pub fn symbol(self, variable: VariableId, tag: &str) -> Term {
        if variable == self.prepared.hidden.status {
            return self.terms.bits(0, 64);
        }
        let prime = if tag == "new" { "′" } else { "" };
        self.terms.constant(
            &format!("{}{prime}#{}{tag}", self.prepared.program[variable].name, variable.0),
            self.sort(variable),
        )
    }

    pub fn value(self, state: &State, variable: VariableId, tag: &str) -> Term {
        state.values.get(&variable).copied().unwrap_or_else(|| self.symbol(variable, tag))
    }

    fn sort(self, variable: VariableId) -> Sort {
        let program = &self.prepared.program;
        match variable == self.prepared.hidden.memory {
            true => self
                .terms
                .sort(heaplight_logic::Compound::Array(program.pointer.sort(), Sort::Bits(8))),
            false => program[variable].scalar.sort(),
        }
    }

    /// What a function hands back, beside its result: the private globals that the pair may write.
    pub fn outputs(self) -> impl Iterator<Item = VariableId> {
        self.footprint.written.iter().copied().filter(|&variable| {
            !self.prepared.is_shared(variable) && self.prepared.is_mapped(variable)
        })
    }
}

impl Encoder<'_> {
    fn read(&self, state: &State, variable: VariableId) -> Term {
        self.setting.value(state, variable, &self.tag)
    }

    /// An uninterpreted function that both versions share.
    fn apply(&self, name: &str, arguments: &[Term], sort: Sort) -> Term {
        self.terms.call(name, Notation::Plain, arguments, sort)
    }

    /// The next value of a named sequence of choices. The versions' n-th choices are paired.
    fn choose(&self, state: &mut State, name: &str, sort: Sort) -> Term {
        let count = state.choices.entry(name.into()).or_insert(state::zero(self.terms));
        let index = std::mem::replace(count, state::successor(self.terms, *count));
        self.apply(&format!("{name}#choice{}", self.tag), &[index], sort)
    }

    fn give_up(&mut self, state: &State, reason: &str) {
        self.segment.stuck.push((state.guard, reason.into()));
    }
}
