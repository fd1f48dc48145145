//! A program's syntax tree and names, in a form that all languages share. Each front end makes one
//! from its own tree, without checking types. The grader and the editor read it.

mod names;
mod nodes;
mod tokens;

use heaplight_source::Span;
pub use names::{Declaration, Meaning, Names};
pub use nodes::{Clause, Jump, Kind, Member, Node, Trust};
pub use tokens::{Token, Tokens};

pub struct Outline<'a> {
    pub tokens: Tokens<'a>,
    /// Outer nodes come before inner ones, and otherwise in source order.
    pub nodes: Vec<Node>,
    pub declarations: Vec<Declaration>,
    /// The places where the verifier is told to take something on trust.
    pub trusted: Vec<(Span, Trust)>,
    /// The project's files that it imports or includes, as it names them.
    pub imports: Vec<String>,
    /// If the text has a syntax error, only the tokens and the imports are known.
    pub is_parsed: bool,
}

impl<'a> Outline<'a> {
    pub fn new(tokens: Tokens<'a>) -> Outline<'a> {
        Outline {
            tokens,
            nodes: Vec::new(),
            declarations: Vec::new(),
            trusted: Vec::new(),
            imports: Vec::new(),
            is_parsed: false,
        }
    }

    pub fn add(&mut self, kind: Kind, span: Span) {
        self.nodes.push(Node { kind, span, parent: None });
    }

    /// Adds an arm of an `if`, given the spans of its statements.
    pub fn add_arm(&mut self, number: usize, statements: impl Iterator<Item = Span>) {
        if let Some(span) = statements.reduce(Span::to) {
            self.add(Kind::Arm(number), span);
        }
    }

    pub fn declare(&mut self, name: Span, meaning: Meaning, scope: Span, whole: Span) {
        self.declarations.push(Declaration { name, meaning, scope, whole });
    }

    /// Nests the nodes by their spans. Of two with one span, the earlier is the outer one.
    pub fn finish(mut self) -> Outline<'a> {
        self.nodes.sort_by_key(|node| (node.span.start, std::cmp::Reverse(node.span.end)));
        let mut open: Vec<usize> = Vec::new();
        for index in 0..self.nodes.len() {
            let span = self.nodes[index].span;
            while open.pop_if(|outer| !self.nodes[*outer].span.contains(span)).is_some() {}
            self.nodes[index].parent = open.last().copied();
            open.push(index);
        }
        Outline { is_parsed: true, ..self }
    }

    /// The nodes around a span, from the inside out.
    pub fn around(&self, span: Span) -> impl Iterator<Item = &Node> {
        let started = self.nodes.partition_point(|node| node.span.start <= span.start);
        let latest = started.checked_sub(1).map(|index| &self.nodes[index]);
        let chain = std::iter::successors(latest, |node| Some(&self.nodes[node.parent?]));
        chain.filter(move |node| node.span.contains(span))
    }

    /// The nodes that lie in a span.
    pub fn within(&self, span: Span) -> impl Iterator<Item = &Node> {
        let first = self.nodes.partition_point(|node| node.span.start < span.start);
        let started = self.nodes[first..].iter().take_while(move |it| it.span.start < span.end);
        started.filter(move |node| span.contains(node.span))
    }

    pub fn members(&self) -> impl Iterator<Item = (Span, &Member)> {
        self.nodes.iter().filter_map(|node| match &node.kind {
            Kind::Member(member) => Some((node.span, member)),
            _ => None,
        })
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.tokens.text(span)
    }
}
