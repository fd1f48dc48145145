//! The values that a read of a shared variable can give in one version.

use heaplight_logic::Term;

use super::segment::{Cut, LoopHead, State};
use super::setting::{Calls, Setting};
use crate::event::{Field, Role};
use crate::model::{Global, Version};

/// When the read gives the initial value, or one that some activation writes. Each read, told apart
/// by its number, gets activations of its own, with arbitrary arguments, reads and callees.
pub fn possible_values(setting: Setting, version: Version, read: &Field, number: usize) -> Term {
    let (prepared, terms, program) = (setting.prepared, setting.terms, &setting.prepared.program);
    let Some(variable) = read.variable else { return Term::TRUE };
    if prepared.inputs.contains(&Global::Variable(variable)) {
        return Term::TRUE;
    }
    let mut sources = Vec::new();
    for &function in &prepared.functions[version] {
        if !program.edges_of(function).any(|edge| edge.action.target() == Some(variable)) {
            continue;
        }
        let heads = program[function].locations.iter().filter(|&&at| program[at].is_loop_head);
        let heads = heads.map(|&at| Cut::Loop(LoopHead { calls: Vec::new(), at }));
        for (index, cut) in heads.chain([Cut::Entry]).enumerate() {
            let tag = format!("read{number}in{}at{index}", function.0);
            let setting = Setting { calls: Calls::Skipped, tag: &tag, ..setting };
            let segment = setting.segment(function, &cut, State::new(terms, Term::TRUE, []));
            if let Some(end) = segment.ends.get(&Cut::Return)
                && prepared.starts.contains(&function)
            {
                sources.push(terms.equal(read.term, setting.value(end, variable)));
            }
            sources.extend(segment.unfollowed.iter().map(|(guard, _)| *guard));
            for event in &segment.events {
                for write in event.fields.iter().filter(|field| field.role == Role::Write) {
                    if write.variable == Some(variable) {
                        sources.push(terms.and(event.guard, terms.equal(read.term, write.term)));
                    }
                }
            }
        }
    }
    // A variable that only the other version has may hold anything.
    if sources.is_empty() { Term::TRUE } else { terms.any(sources) }
}
