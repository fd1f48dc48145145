//! Says where the values in an unproved goal come from, and so which specification could say more.

use std::collections::BTreeMap;

use heaplight_logic::Term;
use heaplight_symex::{Checkpoint, StepKind};

use super::case::Case;
use super::types::Clue;

impl Case<'_> {
    /// The latest source comes first.
    pub fn sources_of_values(&self) -> Vec<Clue> {
        let terms = self.viewer.terms;
        let mut open = terms.constants(self.goal());
        open.retain(|&constant| constant != self.viewer.terms.null());
        let mut sources = BTreeMap::<_, (usize, Vec<String>)>::new();
        for (index, step) in self.path.iter().enumerate() {
            let state = &step.content.state;
            for value in open.extract_if(.., |&mut value| has_value(state, value)) {
                let Some(statement) = self.statement_of(index) else { continue };
                let is_input =
                    matches!(statement.content.kind(), StepKind::Start | StepKind::Require);
                let entry = sources
                    .entry((!is_input).then_some((statement.span, statement.content.kind())));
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
        let line = self.viewer.line(step.span);
        let quote = self.viewer.quote(step.span);
        let text = match step.content.kind() {
            StepKind::Iterate => format!(
                "The loop on line {line} may change {names}. All that is known afterwards \
                 is what its invariant and its condition say."
            ),
            StepKind::Call => format!(
                "The call on line {line} may change {names}. All that is known afterwards \
                 is what the postcondition of `{}` says.",
                self.callee(step)
            ),
            StepKind::Start | StepKind::Require => {
                format!("The caller chooses {names}, limited only by the precondition.")
            }
            StepKind::Unfold => format!(
                "{names} came out of `{quote}` on line {line}, with only the facts in the predicate's body."
            ),
            StepKind::Fold => {
                format!("It depends on what `{quote}` put into the predicate on line {line}.")
            }
            StepKind::Declare | StepKind::New => {
                format!("Line {line} leaves {names} with an arbitrary value.")
            }
            StepKind::Inhale | StepKind::Lowered | StepKind::Havoc | StepKind::Apply => {
                format!("`{quote}` on line {line} gave {names} a new, unknown value.")
            }
            _ => return None,
        };
        Some(Clue { text, span: step.span })
    }
}

fn has_value(state: &Checkpoint, value: Term) -> bool {
    state.store.entries().iter().any(|entry| entry.1 == value)
        || state.heap.chunks().any(|chunk| chunk.value == value)
}
