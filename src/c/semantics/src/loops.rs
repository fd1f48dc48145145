//! The nesting of loops, and an order of locations in which each loop is contiguous.

use heaplight_c::{Function, LocationId, Program};

pub struct Loops {
    /// For each location, the heads of the loops around it, outermost first.
    nests: Vec<Vec<LocationId>>,
    order: Vec<u32>,
    /// For a loop head, the order of the last location in its loop.
    ends: Vec<u32>,
    /// For a loop head, the locations of its loop in that order.
    bodies: Vec<Vec<LocationId>>,
}

impl Loops {
    pub fn of(program: &Program) -> Loops {
        let count = program.locations.len();
        let mut loops = Loops {
            nests: vec![Vec::new(); count],
            order: vec![0; count],
            ends: vec![0; count],
            bodies: vec![Vec::new(); count],
        };
        for function in &program.functions {
            loops.add(program, function);
        }
        loops
    }

    /// A loop is what leads back to its head without passing anything before the head.
    fn add(&mut self, program: &Program, function: &Function) {
        for &head in function.locations.iter().filter(|&&at| program[at].is_loop_head) {
            let before = |at: LocationId| {
                let sources = program[at].incoming.iter().map(|&edge| program[edge].from);
                sources.filter(move |&from| from > head)
            };
            self.nests[head.index()].push(head);
            let mut open: Vec<LocationId> = before(head).collect();
            while let Some(at) = open.pop() {
                if self.nests[at.index()].last() != Some(&head) {
                    self.nests[at.index()].push(head);
                    open.extend(before(at));
                }
            }
        }
        let mut sorted = function.locations.clone();
        sorted.sort_by_cached_key(|&at| [&self.nests[at.index()][..], &[at]].concat());
        for (position, at) in (0..).zip(sorted) {
            self.order[at.index()] = position;
            for head in &self.nests[at.index()] {
                self.ends[head.index()] = position;
                self.bodies[head.index()].push(at);
            }
        }
    }

    /// The heads of the loops around it, outermost first.
    pub fn around(&self, location: LocationId) -> &[LocationId] {
        &self.nests[location.index()]
    }

    pub fn contains(&self, head: LocationId, location: LocationId) -> bool {
        self.around(location).contains(&head)
    }

    pub fn body(&self, head: LocationId) -> &[LocationId] {
        &self.bodies[head.index()]
    }

    /// Its place among the locations of its function.
    pub fn order(&self, location: LocationId) -> u32 {
        self.order[location.index()]
    }

    /// The order of the last location in the loop.
    pub fn end(&self, head: LocationId) -> u32 {
        self.ends[head.index()]
    }
}
