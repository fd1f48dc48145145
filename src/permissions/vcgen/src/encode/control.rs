//! Control flow: branches meet again under new names, and loops are cut at their invariants.

use heaplight_ivl::{Assertion, Expression, Method, Name, Statement, StatementKind};
use heaplight_logic::Term;
use heaplight_semantics::{AttemptKind, Flow, Instruction, LoopId, Node, NodeId, Obstacle};
use heaplight_source::Span;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};
use rpds::RedBlackTreeMap;

use super::definedness::Definedness;
use super::heap::{Heap, Maps};
use super::scope::{Labelled, Scope};
use super::{Encoded, Encoder, Unsupported};
use crate::passive::{Command, Rule};

/// The end of a block, and the state there.
type Arrival = (usize, Scope);

struct Walk<'a> {
    flow: &'a Flow,
    arrivals: Vec<Vec<Arrival>>,
    /// For each loop, the state that waits outside it.
    frames: Vec<Option<Arrival>>,
}

impl Walk<'_> {
    fn invariants(&self, id: LoopId) -> &[Assertion] {
        match &self.flow.nodes[self.flow.loops[id].head].instruction {
            Instruction::Head { invariants, .. } => invariants,
            _ => &[],
        }
    }
}

/// The reachable nodes, each before its successors unless it jumps back, and mostly in source order.
fn order(flow: &Flow) -> Vec<NodeId> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = flow.nodes.iter().map(|_| graph.add_node(())).collect();
    for (node, &from) in flow.nodes.iter().zip(&nodes) {
        for next in node.successors().collect::<Vec<_>>().into_iter().rev() {
            graph.add_edge(from, nodes[next], ());
        }
    }
    let mut order: Vec<_> =
        DfsPostOrder::new(&graph, nodes[0]).iter(&graph).map(NodeIndex::index).collect();
    order.reverse();
    order
}

impl Encoder<'_> {
    pub(super) fn body(&mut self, method: &Method, body: &[Statement], scope: Scope) -> Encoded {
        let flow = Flow::new(body).map_err(|span| Unsupported(Obstacle::JumpIntoLoop, span))?;
        let mut walk = Walk {
            flow: &flow,
            arrivals: vec![Vec::new(); flow.nodes.len()],
            frames: vec![None; flow.loops.len()],
        };
        walk.arrivals[0].push((self.current, scope));
        for id in order(&flow) {
            let (node, mut scope) =
                (&flow.nodes[id], self.join(std::mem::take(&mut walk.arrivals[id])));
            self.arrive_at(id);
            match &node.instruction {
                Instruction::Run(statement) => {
                    self.statement(statement, &node.enclosure, &mut scope)?
                }
                Instruction::Branch { condition, is_loop, otherwise, .. } => {
                    self.branch(&mut walk, id, (condition, *is_loop, *otherwise), &mut scope)?;
                }
                Instruction::Head { span, .. } => {
                    if let Some(looping) = flow.loop_at(id) {
                        self.enter_loop(&mut walk, looping, *span, &mut scope)?;
                    }
                }
                Instruction::Forget(variables) => {
                    for variable in variables {
                        scope.store.remove_mut(&variable.name);
                    }
                }
                Instruction::Conclude(statement) => self.conclude(statement, node),
                Instruction::Return => {
                    scope.definedness =
                        Definedness::declared_or(Definedness::Checked, &method.postconditions);
                    self.exhale_clauses(
                        &method.postconditions,
                        Rule::Postcondition,
                        AttemptKind::Postcondition,
                        &scope,
                    )?;
                }
            }
            if let Some(next) = node.next {
                self.follow(&mut walk, id, next, scope)?;
            }
        }
        self.passive.flow = Some(flow);
        Ok(())
    }

    fn conclude(&mut self, statement: &Statement, node: &Node) {
        if let StatementKind::Lowered(lowered) = &*statement.kind
            && let Some(sentence) = lowered.sentence.clone()
            && !node.enclosure.silent
        {
            self.begin(Rule::Worded(sentence), statement.span);
        }
    }

    /// Sends the other case on its way, and goes on with the one where the condition holds.
    fn branch(
        &mut self,
        walk: &mut Walk,
        id: NodeId,
        (condition, is_loop, otherwise): (&Expression, bool, NodeId),
        scope: &mut Scope,
    ) -> Encoded {
        let (node, span) = (&walk.flow.nodes[id], condition.span);
        let attempt = if is_loop { AttemptKind::While } else { AttemptKind::If }.at(span);
        let rule = |rule| if node.enclosure.silent { Rule::Bookkeeping } else { rule };
        self.enter(
            if is_loop { Rule::Case(true) } else { Rule::Branch },
            span,
            attempt,
            &node.enclosure,
            scope,
        );
        let (value, fork) = (self.value(condition, scope)?, self.current);
        match node.innermost_loop.filter(|_| is_loop) {
            Some(looping) => self.leave_loop(walk, looping, condition, otherwise)?,
            None => {
                self.begin(rule(Rule::Case(false)), span);
                self.assume(self.terms.not(value), scope);
                self.follow(walk, id, otherwise, scope.clone())?;
            }
        }
        self.current = fork;
        self.begin(rule(if is_loop { Rule::Bookkeeping } else { Rule::Case(true) }), span);
        self.assume(value, scope);
        Ok(())
    }

    /// The body starts with only what the invariants give it.
    fn enter_loop(
        &mut self,
        walk: &mut Walk,
        id: LoopId,
        span: Span,
        scope: &mut Scope,
    ) -> Encoded {
        let mut inner = scope.in_heap(Heap::default());
        let modified =
            walk.flow.loops[id].modified.iter().filter(|it| scope.store.contains_key(&it.name));
        self.havoc(&modified.cloned().collect::<Vec<_>>(), &mut inner);
        let invariants = walk.invariants(id);
        // They are not yet known to be well defined: the iteration checks that.
        scope.definedness = Definedness::Guarded;
        let frame =
            self.exhale_clauses(invariants, Rule::LoopEntry, AttemptKind::InvariantEntry, scope)?;
        self.begin(Rule::Bookkeeping, span);
        let outside = (self.current, inner.in_heap(frame));
        *scope = inner.in_heap(self.inhale_clauses(
            invariants,
            Rule::LoopIteration,
            Definedness::Checked,
            &inner,
        )?);
        walk.frames[id] = Some(outside);
        Ok(())
    }

    /// After a `while`, the invariants join what waited outside, and the condition is false.
    fn leave_loop(
        &mut self,
        walk: &mut Walk,
        id: LoopId,
        condition: &Expression,
        next: NodeId,
    ) -> Encoded {
        let Some((block, mut scope)) = walk.frames[id].clone() else { return Ok(()) };
        self.current = block;
        let definedness = Definedness::declared_or(Definedness::Guarded, walk.invariants(id));
        scope.heap =
            self.inhale_clauses(walk.invariants(id), Rule::LoopExit, definedness, &scope)?;
        self.begin(Rule::Case(false), condition.span);
        // The body's own branch checks the condition, but this one must not rely on that.
        scope.definedness = Definedness::Guarded;
        let value = self.value(condition, &scope)?;
        self.assume(self.terms.not(value), &scope);
        self.arrive(walk, walk.flow.loops[id].parent, next, scope)
    }

    fn follow(&mut self, walk: &mut Walk, from: NodeId, to: NodeId, scope: Scope) -> Encoded {
        self.arrive(walk, walk.flow.nodes[from].innermost_loop, to, scope)
    }

    /// Goes to a node from within a loop, picking up the frames of the loops that are left.
    fn arrive(
        &mut self,
        walk: &mut Walk,
        mut within: Option<LoopId>,
        to: NodeId,
        mut scope: Scope,
    ) -> Encoded {
        while let Some(id) = within.filter(|&id| !walk.flow.is_inside(to, id)) {
            self.begin(Rule::Bookkeeping, Span::default());
            if let Some((_, outside)) = &walk.frames[id] {
                scope.heap = self.sum(outside.heap.clone(), &scope);
            }
            within = walk.flow.loops[id].parent;
        }
        match within.filter(|&id| walk.flow.loops[id].head == to) {
            Some(id) => {
                scope.definedness =
                    Definedness::declared_or(Definedness::Checked, walk.invariants(id));
                self.exhale_clauses(
                    walk.invariants(id),
                    Rule::LoopPreservation,
                    AttemptKind::InvariantPreservation,
                    &scope,
                )?;
            }
            None => walk.arrivals[to].push((self.current, scope)),
        }
        Ok(())
    }

    fn sum(&mut self, mut frame: Heap, scope: &Scope) -> Heap {
        for (&resource, maps) in &scope.heap.maps {
            let place = self.any_place(resource);
            let [amount, value] =
                [maps.amounts, maps.values].map(|map| self.select(map, &place.keys));
            self.gain_everywhere(&mut frame, &place, amount, value, &[], scope);
        }
        frame
    }

    /// Whatever differs between the arrivals gets a new name, which each of them defines.
    fn join(&mut self, mut arrivals: Vec<Arrival>) -> Scope {
        if arrivals.len() == 1 {
            let (block, scope) = arrivals.remove(0);
            self.current = block;
            return scope;
        }
        for (block, _) in &mut arrivals {
            self.current = *block;
            self.begin(Rule::Bookkeeping, Span::default());
            *block = self.current;
        }
        let mut joined = arrivals[0].1.clone();
        for (_, other) in &arrivals[1..] {
            add_missing(&mut joined.store, &other.store);
            add_missing(&mut joined.labels, &other.labels);
        }
        for name in joined.store.clone().keys() {
            let values =
                arrivals.iter().map(|(block, scope)| (*block, scope.store.get(name).copied()));
            joined.store.insert_mut(name.clone(), self.meet(name, &values.collect::<Vec<_>>()));
        }
        joined.heap =
            self.join_heaps(arrivals.iter().map(|(block, scope)| (*block, &scope.heap)).collect());
        for name in joined.labels.clone().keys() {
            let labels = arrivals.iter().map(|(block, scope)| (*block, scope.labels.get(name)));
            let reached = labels
                .clone()
                .map(|(block, it)| (block, Some(it.map_or(Term::FALSE, |it| it.reached))));
            let reached = self.meet("$reached", &reached.collect::<Vec<_>>());
            let heap = self
                .join_heaps(labels.filter_map(|(block, it)| Some((block, &it?.heap))).collect());
            joined.labels.insert_mut(name.clone(), Labelled { reached, heap });
        }
        self.begin(Rule::Bookkeeping, Span::default());
        arrivals.pop();
        for (block, _) in arrivals {
            self.passive.blocks[block].successors.push(self.current);
        }
        joined
    }

    fn join_heaps(&mut self, heaps: Vec<(usize, &Heap)>) -> Heap {
        let mut joined = Heap::default();
        for &resource in heaps.iter().flat_map(|(_, heap)| heap.maps.keys()) {
            if !joined.maps.contains_key(&resource) {
                let [values, amounts] = self.map_names(resource);
                let each = heaps.iter().map(|&(block, heap)| (block, self.maps(heap, resource)));
                let (old_values, old_amounts): (Vec<_>, Vec<_>) = each
                    .map(|(block, maps)| ((block, Some(maps.values)), (block, Some(maps.amounts))))
                    .unzip();
                let maps = Maps {
                    values: self.meet(&values, &old_values),
                    amounts: self.meet(&amounts, &old_amounts),
                };
                joined.maps.insert_mut(resource, maps);
            }
        }
        joined
    }

    /// One name for the values at the ends of these blocks, of which at least one has a value.
    fn meet(&mut self, base: &str, values: &[(usize, Option<Term>)]) -> Term {
        let first = values.iter().find_map(|(_, value)| *value).unwrap_or(Term::TRUE);
        if values.iter().all(|(_, value)| *value == Some(first)) {
            return first;
        }
        let name = self.fresh(base, self.terms[first].sort);
        for &(block, value) in values {
            self.passive.blocks[block]
                .commands
                .extend(value.map(|value| Command::Define { name, value }));
        }
        name
    }
}

fn add_missing<Value: Clone>(
    map: &mut RedBlackTreeMap<Name, Value>,
    other: &RedBlackTreeMap<Name, Value>,
) {
    for (name, value) in other {
        if !map.contains_key(name) {
            map.insert_mut(name.clone(), value.clone());
        }
    }
}
