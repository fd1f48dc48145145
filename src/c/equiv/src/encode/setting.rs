//! What symbolic execution may assume, and the symbols that it starts from.

use heaplight_c::*;
use heaplight_logic::{Compound, Op, Sort, Term, Terms};

use super::segment::State;
use crate::Set;
use crate::model::{Global, Version};
use crate::prepare::{Footprint, Prepared};

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub prepared: &'a Prepared,
    pub terms: &'a Terms,
    pub knowledge: &'a Knowledge,
    /// What the pair under test may touch.
    pub footprint: &'a Footprint,
    pub calls: Calls,
    /// With a bound, loops and recursion are unrolled; without, loop heads are cuts.
    pub bound: Option<u32>,
    /// Segments with one tag share their symbols.
    pub tag: &'a str,
}

#[derive(Default)]
pub struct Knowledge {
    /// The functions whose pairs are proved, or assumed within an induction.
    pub proved: Set<FunctionId>,
    /// The functions that never run for ever.
    pub terminating: Set<FunctionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Calls {
    /// Only proved pairs and recursion stay calls.
    Modular,
    /// Only recursion stays a call.
    Inlined,
    /// Every call gives arbitrary results, and locks protect nothing.
    Skipped,
}

impl Setting<'_> {
    /// What a variable holds at the entry.
    pub fn initial(self, variable: VariableId) -> Term {
        if variable == self.prepared.hidden.status {
            return self.terms.bits(0, 64);
        }
        self.symbol(variable, "₀", self.tag)
    }

    /// What a variable of one version holds at a cut.
    pub fn current(self, version: Version, variable: VariableId) -> Term {
        match version {
            Version::Old => self.symbol(variable, "", "old"),
            Version::New => self.symbol(variable, "′", "new"),
        }
    }

    fn symbol(self, variable: VariableId, mark: &str, tag: &str) -> Term {
        let name = &self.prepared.program[variable].name;
        self.terms.constant(&format!("{name}{mark}#{}{tag}", variable.0), self.sort(variable))
    }

    pub fn value(self, state: &State, variable: VariableId) -> Term {
        state.values.get(&variable).copied().unwrap_or_else(|| self.initial(variable))
    }

    pub(super) fn sort(self, variable: VariableId) -> Sort {
        let Prepared { program, hidden, .. } = self.prepared;
        let word = program.pointer.sort();
        match variable {
            _ if variable == hidden.memory => self.terms.sort(Compound::Array(word, Sort::Bits(8))),
            _ if variable == hidden.headers => self.terms.sort(Compound::Array(word, word)),
            _ if variable == hidden.world => {
                self.terms.sort(Compound::Uninterpreted("World".into()))
            }
            _ => program[variable].scalar.sort(),
        }
    }

    /// What a function hands back, beside its result: the private globals that the pair may change.
    pub fn outputs(self) -> impl Iterator<Item = VariableId> {
        self.footprint.written.iter().copied().filter(move |&variable| {
            !self.prepared.is_shared(variable)
                && self.prepared.is_mapped(Global::Variable(variable))
                && self.footprint.changes(variable, self.prepared.hidden)
        })
    }

    /// Whether a call of the function counts as coming to an end, as its twin's then does.
    pub fn ends(self, function: FunctionId) -> bool {
        let ends = |function: FunctionId| {
            !self.prepared.footprints[function.index()].may_repeat
                || self.knowledge.terminating.contains(&function)
        };
        self.prepared.is_partial || ends(function) && self.proved_twin(function).is_none_or(ends)
    }

    pub fn proved_twin(self, function: FunctionId) -> Option<FunctionId> {
        if self.knowledge.proved.contains(&function) { self.prepared.twin(function) } else { None }
    }
}

/// Replaces constants, all at once.
pub fn substitute(terms: &Terms, root: Term, symbols: &[Term], values: &[Term]) -> Term {
    terms.rewrite(root, |term| match terms[term].op {
        Op::Apply(_) => symbols.iter().position(|&it| it == term).map(|index| values[index]),
        _ => None,
    })
}
