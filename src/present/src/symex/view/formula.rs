//! A state as a formula of classical separation logic.

use std::collections::BTreeSet;

use heaplight_ivl::is_generated;
use heaplight_logic::{Op, Term};
use heaplight_solver::Fact;
use heaplight_symex::{Checkpoint, Chunk, Heap, Why};

use super::naming::Naming;
use crate::symex::run::Viewer;

/// A formula has only the latest facts, which weakens it but keeps it true.
const MOST_FACTS: usize = 8;
const MOST_SEARCHED: usize = 400;
const MOST_CHUNKS: usize = 60;

impl Viewer<'_> {
    /// Oldest first, without bookkeeping.
    pub(in crate::symex) fn visible_chunks<'a>(&self, heap: &'a Heap) -> Vec<&'a Chunk> {
        let is_visible =
            |chunk: &&Chunk| !is_generated(self.terms.resource_name(chunk.claim.resource));
        let mut chunks: Vec<_> = heap.chunks().map(|chunk| &**chunk).filter(is_visible).collect();
        chunks.sort_by_cached_key(|chunk| chunk.key);
        chunks
    }

    /// The latest facts that share a symbol with the subjects, oldest first.
    pub(in crate::symex) fn facts_about(&self, state: &Checkpoint, subjects: &[Term]) -> Vec<Fact> {
        let mut symbols: BTreeSet<_> =
            subjects.iter().flat_map(|&it| self.terms.constants(it)).collect();
        symbols.remove(&self.terms.null());
        let is_relevant = |fact: &&Fact| {
            Why::is_among(fact, &[Why::Assumed, Why::Branch, Why::Abbreviation, Why::Granted])
                && !self.is_bookkeeping(fact)
                && self.terms.constants(fact.term).iter().any(|symbol| symbols.contains(symbol))
        };
        let latest = state.facts().newest_first().take(MOST_SEARCHED);
        let mut seen = BTreeSet::new();
        let relevant = latest.filter(is_relevant).filter(|fact| seen.insert(fact.term));
        let mut facts: Vec<Fact> = relevant.take(MOST_FACTS).copied().collect();
        facts.reverse();
        facts
    }

    /// The heap, then what is known of the variables and values.
    pub(super) fn formula(&self, state: &Checkpoint) -> String {
        let naming = Naming::new(*self, &state.store);
        let chunks = self.visible_chunks(&state.heap);
        let mut subjects: Vec<Term> = naming.variables.iter().map(|variable| variable.1).collect();
        for chunk in chunks.iter().take(MOST_CHUNKS) {
            subjects.extend(chunk.claim.arguments.iter().chain([&chunk.value]));
        }
        let equations = naming.variables.iter().filter_map(|(name, value)| {
            let value = if naming.name_of(*value) == Some(name) { None } else { Some(*value) }?;
            Some(format!("{name} = {}", self.bracketed(&naming, value)))
        });
        let facts = self.facts_about(state, &subjects).into_iter();
        let facts = facts.map(|fact| self.bracketed(&naming, fact.term));
        let parts: Vec<_> =
            [separated(&naming, &chunks)].into_iter().chain(equations).chain(facts).collect();
        parts.join(" ∧ ")
    }

    fn bracketed(&self, naming: &Naming, term: Term) -> String {
        match self.terms[term].op {
            Op::Or | Op::Implies | Op::Ite | Op::Quantifier { .. } => {
                format!("({})", naming.show(term))
            }
            _ => naming.show(term),
        }
    }
}

pub(super) fn separated(naming: &Naming, chunks: &[&Chunk]) -> String {
    let mut parts: Vec<_> =
        chunks.iter().take(MOST_CHUNKS).map(|chunk| naming.chunk(chunk)).collect();
    parts.extend((chunks.len() > MOST_CHUNKS).then(|| "…".into()));
    if parts.is_empty() { "emp".into() } else { parts.join(" ∗ ") }
}
