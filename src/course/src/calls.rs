//! Which members may call which. A member counts as called wherever it is named.

use std::collections::BTreeSet;

use heaplight_outline::{Kind, Meaning, Member, Names, Outline};
use heaplight_source::Span;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;

pub(crate) struct Calls<'a> {
    outline: &'a Outline<'a>,
    pub names: Names<'a>,
    /// In source order. A member is known by its position here.
    pub members: Vec<(Span, &'a Member)>,
    graph: DiGraph<(), ()>,
}

impl<'a> Calls<'a> {
    pub fn of(outline: &'a Outline<'a>) -> Calls<'a> {
        let members: Vec<_> = outline.members().collect();
        let mut calls =
            Calls { outline, names: Names::of(outline), members, graph: DiGraph::new() };
        let mut graph = DiGraph::new();
        let nodes: Vec<_> = calls.members.iter().map(|_| graph.add_node(())).collect();
        for (caller, (span, _)) in calls.members.iter().enumerate() {
            for callee in calls.named_in(*span) {
                graph.add_edge(nodes[caller], nodes[callee], ());
            }
        }
        // A function that is named without a call can be called through a pointer, by itself too.
        // Chalice names a method before `>` in the type of a token.
        for (position, pair) in outline.tokens.windows(2).enumerate() {
            for member in calls.named_at(position) {
                if !matches!(pair[1].text, "(" | ">")
                    && calls.members[member].1.meaning == Meaning::Method
                {
                    graph.add_edge(nodes[member], nodes[member], ());
                }
            }
        }
        calls.graph = graph;
        calls
    }

    /// The members that the text in a span names.
    pub fn named_in(&self, span: Span) -> BTreeSet<usize> {
        self.outline.tokens.positions(span).flat_map(|position| self.named_at(position)).collect()
    }

    pub fn named_at(&self, position: usize) -> Vec<usize> {
        let class = self.receiver_class(position);
        let declarations = self.names.candidates(position).into_iter().filter(|declaration| {
            declaration.name != self.outline.tokens[position].span
                && class.is_none_or(|class| declaration.scope.contains(class))
        });
        let members = declarations.filter_map(|declaration| {
            let started = self.members.partition_point(|it| it.0.start <= declaration.name.start);
            started.checked_sub(1).filter(|&it| self.members[it].1.name == declaration.name)
        });
        members.collect()
    }

    /// In Chalice's `x.m()`, the name of the class of `x`, if its declaration tells.
    fn receiver_class(&self, position: usize) -> Option<Span> {
        let tokens = &self.outline.tokens;
        let receiver = position.checked_sub(2).filter(|_| tokens[position - 1].text == ".")?;
        let [declaration] = self.names.candidates(receiver)[..] else { return None };
        let class = match &tokens[tokens.position(declaration.name.end)..] {
            [colon, class, ..] if colon.text == ":" => class,
            [assign, new, class, ..] if (assign.text, new.text) == (":=", "new") => class,
            _ => return None,
        };
        let class = self.names.named(class.text).iter().find(|it| it.meaning == Meaning::Type)?;
        let is_class = self.outline.around(class.name).any(|it| matches!(it.kind, Kind::Group));
        is_class.then_some(class.name)
    }

    /// With the member itself.
    pub fn reached_from(&self, member: usize) -> BTreeSet<usize> {
        let mut search = Dfs::new(&self.graph, NodeIndex::new(member));
        std::iter::from_fn(|| search.next(&self.graph)).map(NodeIndex::index).collect()
    }

    /// The groups of methods that call one another in a circle.
    pub fn recursions(&self) -> Vec<Vec<usize>> {
        let components = petgraph::algo::kosaraju_scc(&self.graph).into_iter();
        let cyclic = components.filter(|it| it.len() > 1 || self.graph.contains_edge(it[0], it[0]));
        let sorted = cyclic.map(|it| it.into_iter().map(NodeIndex::index).collect::<BTreeSet<_>>());
        let has_method = |group: &BTreeSet<usize>| {
            group.iter().any(|&member| self.members[member].1.meaning == Meaning::Method)
        };
        sorted.filter(has_method).map(Vec::from_iter).collect()
    }

    /// The innermost member that a span lies in.
    pub fn around(&self, span: Span) -> Option<usize> {
        self.members.iter().rposition(|(whole, _)| whole.contains(span))
    }
}
