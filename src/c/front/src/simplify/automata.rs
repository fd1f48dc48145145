//! Rebuilds the automata without `Skip` edges and unreachable parts, in reverse postorder.

use heaplight_source::Span;

use crate::*;

/// `kept` holds the start function first, and every function that one of them calls.
pub fn rebuild(mut old: Program, kept: &[FunctionId]) -> Program {
    let forward = bypass_skips(&mut old);
    let mut renamed = vec![None; old.functions.len()];
    for (index, function) in (0..).zip(kept) {
        renamed[function.index()] = Some(FunctionId(index));
    }
    // What a dropped function owned is mentioned nowhere, so any owner will do for it.
    let rename = |function: FunctionId| renamed[function.index()].unwrap_or(FunctionId(0));
    let mut new = Program {
        functions: Vec::new(),
        locations: Vec::new(),
        edges: Vec::new(),
        variables: std::mem::take(&mut old.variables),
        objects: std::mem::take(&mut old.objects),
        records: std::mem::take(&mut old.records),
        warnings: std::mem::take(&mut old.warnings),
        undefined_functions: std::mem::take(&mut old.undefined_functions),
        undefined_variables: std::mem::take(&mut old.undefined_variables),
        ..old
    };
    let mut search = Search { marks: vec![Mark::New; old.locations.len()], forward };
    let mut moved = vec![LocationId(0); old.locations.len()];
    for &id in kept {
        let (function, owner) = (old[id].clone(), rename(id));
        let mut order = search.reverse_postorder(&mut old, function.entry);
        order.extend((search.marks[function.exit.index()] == Mark::New).then_some(function.exit));
        let has_own_entry = old[order[0]].is_loop_head || order[0] == function.exit;
        let entry = has_own_entry.then(|| new.add_location(owner));
        order.iter().for_each(|at| moved[at.index()] = new.add_location(owner));
        let first = moved[order[0].index()];
        if let Some(from) = entry {
            new[from].span = function.span;
            new.add_edge(Edge { from, to: first, action: Action::Skip, span: function.span });
        }
        for at in order {
            let from = moved[at.index()];
            let next = old[at].outgoing.first().map(|&edge| old[edge].span);
            let last = new[from].incoming.first().map(|&edge| new[edge].span);
            let anchor =
                Some(old[at].span).filter(|span| *span != Span::default() && old[at].is_loop_head);
            (new[from].is_loop_head, new[from].span) =
                (old[at].is_loop_head, anchor.or(next).or(last).unwrap_or(function.span));
            for edge in std::mem::take(&mut old[at].outgoing) {
                let mut action = std::mem::replace(&mut old[edge].action, Action::Skip);
                if let Action::Call { callee, .. }
                | Action::Thread(ThreadAction::Spawn { function: callee, .. }) = &mut action
                {
                    *callee = rename(*callee);
                }
                let to = moved[search.forward[old[edge].to.index()].index()];
                new.add_edge(Edge { from, to, action, span: old[edge].span });
            }
        }
        let entry = entry.unwrap_or(first);
        let locations = (entry.0..new.locations.len() as u32).map(LocationId).collect();
        new.functions.push(Function {
            entry,
            exit: moved[function.exit.index()],
            locations,
            ..function
        });
    }
    new.variables.iter_mut().for_each(|variable| variable.owner = variable.owner.map(rename));
    for object in &mut new.objects {
        if let ObjectKind::Local(owner) = &mut object.kind {
            *owner = rename(*owner);
        }
    }
    new
}

/// For each location, the first one from there on that does more than skip.
fn bypass_skips(program: &mut Program) -> Vec<LocationId> {
    let mut forward: Vec<_> = program.location_ids().collect();
    let mut is_seen = vec![false; forward.len()];
    let mut chain = Vec::new();
    for mut at in program.location_ids() {
        while !std::mem::replace(&mut is_seen[at.index()], true) {
            let [only] = program[at].outgoing[..] else { break };
            if program[only].action != Action::Skip {
                break;
            }
            chain.push(at);
            at = program[only].to;
        }
        let end = forward[at.index()];
        for skipped in chain.drain(..).rev() {
            forward[skipped.index()] = end;
            if program[end].span == Span::default() || program[skipped].is_loop_head {
                program[end].span = program[skipped].span;
            }
        }
    }
    program.locations.iter_mut().for_each(|location| location.is_loop_head = false);
    forward
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    New,
    Open,
    Done,
}

struct Search {
    marks: Vec<Mark>,
    forward: Vec<LocationId>,
}

impl Search {
    /// Marks the loop heads on the way. The last edge is followed first, so it is listed last.
    fn reverse_postorder(&mut self, program: &mut Program, entry: LocationId) -> Vec<LocationId> {
        let (mut order, mut pending) = (Vec::new(), vec![(self.forward[entry.index()], false)]);
        while let Some((at, is_leaving)) = pending.pop() {
            match self.marks[at.index()] {
                _ if is_leaving => {
                    self.marks[at.index()] = Mark::Done;
                    order.push(at);
                }
                Mark::Open => program[at].is_loop_head = true,
                Mark::Done => {}
                Mark::New => {
                    self.marks[at.index()] = Mark::Open;
                    pending.push((at, true));
                    pending.extend(
                        program[at]
                            .outgoing
                            .iter()
                            .map(|&edge| (self.forward[program[edge].to.index()], false)),
                    );
                }
            }
        }
        order.reverse();
        order
    }
}
