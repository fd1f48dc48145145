//! Rule 2: a read gives the variable's initial value, or one that some function could write.

use heaplight_logic::Term;

use super::Goal;
use crate::encode::{Calls, Cut, Event, Field, Role, Setting, State};

impl Goal<'_> {
    /// What one version's other threads allow for the reads in its stream.
    pub(super) fn environment(&self, side: usize, events: &[Event]) -> Term {
        let reads = events.iter().flat_map(|event| {
            event
                .fields
                .iter()
                .filter(|field| field.role == Role::Read)
                .map(move |field| (event.guard, field))
        });
        self.terms.all(reads.enumerate().map(|(index, (guard, read))| {
            self.terms.implies(guard, self.is_produced(side, read, index))
        }))
    }

    /// Each read gets activations of its own, with arbitrary arguments, reads and callees.
    fn is_produced(&self, side: usize, read: &Field, index: usize) -> Term {
        let (prepared, terms, program) = (self.prepared, self.terms, &self.prepared.program);
        let setting = Setting { calls: Calls::Skipped, ..self.setting() };
        let mut sources = Vec::new();
        for &function in &prepared.functions[side] {
            if !program.edges_of(function).any(|edge| edge.action.target() == read.variable) {
                continue;
            }
            let cuts = program[function]
                .locations
                .iter()
                .filter(|&&at| program[at].is_loop_head || at == program[function].entry);
            for &at in cuts {
                let tag = format!("read{index}at{}", at.0);
                let segment = setting.segment(
                    function,
                    &Cut::plain(at),
                    State::new(terms, Term::TRUE, []),
                    &tag,
                );
                if prepared.starts.contains(&function) {
                    let initial = segment
                        .ends
                        .values()
                        .filter_map(|state| Some(setting.value(state, read.variable?, &tag)));
                    sources.extend(initial.map(|initial| terms.equal(read.term, initial)));
                }
                sources.extend(segment.stuck.iter().map(|(guard, _)| *guard));
                for event in &segment.events {
                    let writes = event.fields.iter().filter(|field| {
                        field.role == Role::Write && field.variable == read.variable
                    });
                    sources.extend(
                        writes.map(|write| {
                            terms.and(event.guard, terms.equal(read.term, write.term))
                        }),
                    );
                }
            }
        }
        // A variable that only the other version has may hold anything.
        if sources.is_empty() { Term::TRUE } else { terms.any(sources) }
    }
}
