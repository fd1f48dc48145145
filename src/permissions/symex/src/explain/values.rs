//! Says where the values in an unproved goal come from, and so which specification could say more.

use std::collections::BTreeMap;

use heaplight_logic::Term;

use super::Clue;
use super::failure::Case;
use crate::state::State;

impl Case<'_> {
    /// The latest source comes first.
    pub fn sources_of_values(&self) -> Vec<Clue> {
        let terms = &self.examiner.terms;
        let mut open = terms.constants(self.goal());
        open.retain(|&constant| constant != self.examiner.pure().null());
        let mut sources = BTreeMap::<_, (usize, Vec<String>)>::new();
        for (index, step) in self.path.iter().enumerate() {
            let state = &step.content.state;
            for value in open.extract_if(.., |&mut value| has_value(state, value)) {
                let Some(statement) = self.statement_of(index) else { continue };
                let is_input = matches!(statement.kind, "start" | "require");
                let entry = sources.entry((!is_input).then_some((statement.span, statement.kind)));
                entry
                    .or_insert((index, Vec::new()))
                    .1
                    .push(format!("`{}`", self.naming.show(value)));
            }
        }
        let mut sources: Vec<_> = sources.into_values().collect();
        sources.sort_by_key(|source| std::cmp::Reverse(source.0));
        sources.iter().filter_map(|(index, names)| self.source(*index, &names.join(", "))).collect()
    }

    fn source(&self, index: usize, names: &str) -> Option<Clue> {
        let step = self.statement_of(index)?;
        let (line, quote) = (self.examiner.line(step.span), self.examiner.quote(step.span));
        let text = match step.kind {
            "iterate" => format!(
                "The loop on line {line} may change {names}. All that is known afterwards \
                 is what its invariant and its condition say."
            ),
            "call" => format!(
                "The call on line {line} may change {names}. All that is known afterwards \
                 is what the postcondition of `{}` says.",
                self.callee(step)
            ),
            "start" | "require" => {
                format!("The caller chooses {names}, limited only by the precondition.")
            }
            "unfold" => format!(
                "{names} came out of `{quote}` on line {line}, with only the facts in the predicate's body."
            ),
            "fold" => {
                format!("It depends on what `{quote}` put into the predicate on line {line}.")
            }
            "declare" | "new" => format!("Line {line} leaves {names} with an arbitrary value."),
            "inhale" | "lowered" | "havoc" | "apply" => {
                format!("`{quote}` on line {line} gave {names} a new, unknown value.")
            }
            _ => return None,
        };
        Some(Clue { text, span: step.span })
    }
}

fn has_value(state: &State, value: Term) -> bool {
    state.store.entries().iter().any(|entry| entry.1 == value)
        || state.heap.chunks().any(|chunk| chunk.value == value)
}
