use std::collections::BTreeSet;

use heaplight_c::*;

pub struct Loops {
    bodies: crate::Map<LocationId, BTreeSet<LocationId>>,
    /// For each location, its place in a topological order that keeps each loop together.
    ranks: Vec<u32>,
    /// For each location, the heads of the loops around it, the outermost first.
    heads: Vec<Vec<LocationId>>,
    last_ranks: crate::Map<LocationId, u32>,
}

impl Loops {
    pub fn of(program: &Program) -> Loops {
        let heads = program.location_ids().filter(|&at| program[at].is_loop_head);
        let bodies: crate::Map<_, _> = heads.map(|head| (head, body(program, head))).collect();
        let mut heads = vec![Vec::new(); program.locations.len()];
        for (&head, body) in &bodies {
            body.iter().for_each(|at| heads[at.index()].push(head));
        }
        let mut order: Vec<_> = program.location_ids().collect();
        order.sort_by(|left, right| {
            heads[left.index()].iter().chain([left]).cmp(heads[right.index()].iter().chain([right]))
        });
        let mut ranks = vec![0; order.len()];
        (0..).zip(order).for_each(|(rank, at)| ranks[at.index()] = rank);
        let last_ranks = bodies
            .iter()
            .map(|(&head, body)| (head, body.iter().map(|at| ranks[at.index()]).max().unwrap_or(0)))
            .collect();
        Loops { bodies, ranks, heads, last_ranks }
    }

    pub fn body(&self, head: LocationId) -> impl Iterator<Item = LocationId> {
        self.bodies.get(&head).into_iter().flatten().copied()
    }

    pub fn contains(&self, head: LocationId, at: LocationId) -> bool {
        self.heads[at.index()].contains(&head)
    }

    pub fn is_in_loop(&self, at: LocationId) -> bool {
        !self.heads[at.index()].is_empty()
    }

    /// When to go on from a location. A new round waits for the rest of its loop's body.
    pub fn priority(&self, at: LocationId, is_new_round: bool) -> (u32, u32) {
        let rank = self.ranks[at.index()];
        if is_new_round { (self.last_ranks[&at], u32::MAX - rank) } else { (rank, 0) }
    }
}

/// What leads back to the head without passing anything before it.
fn body(program: &Program, head: LocationId) -> BTreeSet<LocationId> {
    let (mut body, mut pending) = (BTreeSet::new(), vec![head]);
    while let Some(at) = pending.pop() {
        if at >= head && body.insert(at) {
            pending.extend(program[at].incoming.iter().map(|&edge| program[edge].from));
        }
    }
    body
}
