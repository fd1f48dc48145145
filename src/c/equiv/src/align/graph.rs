//! The control flow of the product `f × f′`: which version moves when.
//!
//! With threads, the two must keep in step. Without, one may finish a loop while the other waits.

use std::rc::Rc;

use heaplight_c::LocationId;
use heaplight_logic::Term;

use crate::Map;
use crate::encode::{Cut, LoopHead, Segment, State};
use crate::goal::Goal;
use crate::model::{Both, Version};

/// What is inferred at the cuts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inference {
    /// Which old variables equal which new ones.
    Equalities,
    /// Linear equations and orders, with recursive calls unfolded `depth` times.
    Arithmetic { depth: u32 },
}

/// A node of the product.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node {
    pub cuts: Both<Cut>,
    /// The version that goes on alone, until it leaves this loop.
    pub alone: Option<(Version, LoopHead)>,
    pub visit: Visit,
}

/// The first visit of a loop often knows more than later ones, so it gets its own invariant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Visit {
    Any,
    /// The first, where the loop's test holds or does not.
    First {
        enters: bool,
    },
    Later,
}

pub struct Edge {
    pub guard: Term,
    pub to: Node,
    pub states: Both<State>,
}

pub struct Graph<'a> {
    goal: &'a Goal<'a>,
    inference: Inference,
    segments: Map<(Version, Cut), Rc<Segment>>,
}

impl Node {
    pub fn entry() -> Node {
        Node { cuts: Both::from_fn(|_| Cut::Entry), alone: None, visit: Visit::Any }
    }

    pub fn moves(&self, version: Version) -> bool {
        let waits = self.alone.as_ref().is_some_and(|(runner, _)| *runner != version);
        !waits && !self.cuts[version].is_final()
    }

    pub fn is_final(&self) -> bool {
        self.cuts.iter().all(Cut::is_final)
    }
}

impl<'a> Graph<'a> {
    pub fn new(goal: &'a Goal<'a>, inference: Inference) -> Graph<'a> {
        Graph { goal, inference, segments: Map::default() }
    }

    /// What each version does next. One that waits has a segment that stays where it is.
    pub fn segments(&mut self, node: &Node) -> Both<Rc<Segment>> {
        Both::from_fn(|version| {
            let cut = &node.cuts[version];
            if node.moves(version) {
                return self.segment(version, cut);
            }
            let ends = Map::from_iter([(cut.clone(), self.goal.state_at(version, cut))]);
            Rc::new(Segment { ends, ..Segment::default() })
        })
    }

    fn segment(&mut self, version: Version, cut: &Cut) -> Rc<Segment> {
        let goal = self.goal;
        let segment = self.segments.entry((version, cut.clone())).or_insert_with(|| {
            Rc::new(goal.setting().segment(goal.pair[version], cut, goal.state_at(version, cut)))
        });
        segment.clone()
    }

    /// Nothing is asked of a run in which the old version is undefined, so it has no edge.
    pub fn edges(&mut self, node: &Node) -> Vec<Edge> {
        let segments = self.segments(node);
        let mut edges = Vec::new();
        for (old_cut, old) in segments.old.ends.iter().filter(|(cut, _)| **cut != Cut::Fault) {
            for (new_cut, new) in &segments.new.ends {
                let edge = Edge {
                    guard: self.goal.terms.and(old.guard, new.guard),
                    to: self.successor(node, Both { old: old_cut.clone(), new: new_cut.clone() }),
                    states: Both { old: old.clone(), new: new.clone() },
                };
                if edge.guard != Term::FALSE {
                    edges.extend(self.split_by_loop_test(edge));
                }
            }
        }
        edges.retain(|edge| edge.guard != Term::FALSE);
        edges
    }

    /// A loop that is skipped is a case of its own.
    fn split_by_loop_test(&mut self, edge: Edge) -> Vec<Edge> {
        let (goal, terms) = (self.goal, self.goal.terms);
        let looping = Version::BOTH.into_iter().find(|&it| !edge.to.cuts[it].is_final());
        let (Some(version), Visit::First { .. }) = (looping, edge.to.visit) else {
            return vec![edge];
        };
        let cut = &edge.to.cuts[version];
        let test = self.segment(version, cut).conditions.first().copied().unwrap_or(Term::FALSE);
        let test = goal.at_state(test, version, cut, &edge.states[version]);
        let case = |enters, test| Edge {
            guard: terms.and(edge.guard, test),
            to: Node { visit: Visit::First { enters }, ..edge.to.clone() },
            states: edge.states.clone(),
        };
        vec![case(true, test), case(false, terms.not(test))]
    }

    fn successor(&self, from: &Node, cuts: Both<Cut>) -> Node {
        let alone = self.runner(from, &cuts);
        let visit = match self.inference {
            Inference::Equalities => Visit::Any,
            _ if cuts == from.cuts && alone == from.alone => Visit::Later,
            _ => Visit::First { enters: false },
        };
        Node { cuts, alone, visit }
    }

    /// A version that stays in a loop which the other has left, or never entered, goes on alone.
    fn runner(&self, from: &Node, cuts: &Both<Cut>) -> Option<(Version, LoopHead)> {
        if self.goal.prepared.has_threads {
            return None;
        }
        if let Some((version, head)) = &from.alone {
            return self.is_inside(head, &cuts[*version]).then(|| (*version, head.clone()));
        }
        let stays = Both::from_fn(|version| {
            from.cuts[version].head().is_some_and(|head| self.is_inside(head, &cuts[version]))
        });
        if let Some(version) = stays.only() {
            return Some((version, from.cuts[version].head()?.clone()));
        }
        let goes_deeper = Both::from_fn(|it| stays[it] && cuts[it] != from.cuts[it]);
        let version = goes_deeper.only().or_else(|| self.lagging(cuts))?;
        Some((version, cuts[version].head()?.clone()))
    }

    fn is_inside(&self, outer: &LoopHead, cut: &Cut) -> bool {
        let prepared = self.goal.prepared;
        let Some(inner) = cut.head() else { return false };
        let call = inner.calls.get(outer.calls.len());
        let at = call.map_or(inner.at, |&call| prepared.program[call].from);
        inner.calls.starts_with(&outer.calls) && prepared.loops.contains(outer.at, at)
    }

    /// If twins have as many loops, those in the same place belong together.
    fn lagging(&self, cuts: &Both<Cut>) -> Option<Version> {
        let (prepared, program) = (self.goal.prepared, &self.goal.prepared.program);
        let at = Both { old: cuts.old.head()?.at, new: cuts.new.head()?.at };
        let heads: Both<Vec<LocationId>> = at.map(|at| {
            let locations = program[program[at].function].locations.iter().copied();
            locations.filter(|&other| program[other].is_loop_head).collect()
        });
        let are_twins = prepared.twin(program[at.old].function) == Some(program[at.new].function);
        if !are_twins || heads.old.len() != heads.new.len() {
            return None;
        }
        let place = Both::from_fn(|it| heads[it].iter().position(|&head| head == at[it]));
        Both::from_fn(|version| place[version] < place[version.other()]).only()
    }
}
