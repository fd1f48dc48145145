use std::ops::{Deref, Range};

use heaplight_source::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
    /// It is an identifier, and no keyword.
    pub is_name: bool,
}

/// A text as its language's own lexer reads it, without the comments.
pub struct Tokens<'a> {
    pub source: &'a str,
    list: Vec<Token<'a>>,
    pub comments: Vec<Span>,
}

impl<'a> Deref for Tokens<'a> {
    type Target = [Token<'a>];

    fn deref(&self) -> &[Token<'a>] {
        &self.list
    }
}

impl Token<'_> {
    /// 1 if it opens a bracket of any kind, and -1 if it closes one.
    pub fn nesting(&self) -> i32 {
        i32::from(matches!(self.text, "(" | "[" | "{"))
            - i32::from(matches!(self.text, ")" | "]" | "}"))
    }
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Tokens<'a> {
        Tokens { source, list: Vec::new(), comments: Vec::new() }
    }

    pub fn push(&mut self, span: Span, is_name: bool) {
        self.list.push(Token { text: self.text(span), span, is_name });
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.source.get(span.range()).unwrap_or_default()
    }

    pub fn everything(&self) -> Span {
        (0..self.source.len()).into()
    }

    /// The position of the first token that starts at an offset or later.
    pub fn position(&self, offset: u32) -> usize {
        self.list.partition_point(|token| token.span.start < offset)
    }

    pub fn positions(&self, span: Span) -> Range<usize> {
        self.position(span.start)..self.position(span.end.max(span.start))
    }

    pub fn within(&self, span: Span) -> &[Token<'a>] {
        &self.list[self.positions(span)]
    }

    pub fn words(&self, span: Span) -> Vec<&'a str> {
        self.within(span).iter().map(|token| token.text).collect()
    }

    /// The position of the bracket that matches the one at this position.
    pub fn partner(&self, position: usize) -> Option<usize> {
        let mut depth = 0;
        let closes = |other: &usize| {
            depth += self.list[*other].nesting();
            depth == 0
        };
        match self.list.get(position)?.nesting() {
            1 => (position..self.list.len()).find(closes),
            _ => (0..=position).rev().find(closes),
        }
    }

    /// The brackets that open or close at a position, with all between them.
    pub fn group(&self, position: usize) -> Option<Span> {
        Some(self.list[self.partner(position)?].span.to(self.list[position].span))
    }

    /// The brackets with which a span ends, such as a member's body.
    pub fn last_group(&self, span: Span) -> Option<Span> {
        let positions = self.positions(span);
        self.group(positions.rev().find(|&position| self.list[position].text != ";")?)
    }

    /// The first round brackets from an offset on, such as an `if`'s condition.
    pub fn next_parentheses(&self, offset: u32) -> Option<Span> {
        let mut positions = self.position(offset)..self.list.len();
        self.group(positions.find(|&position| self.list[position].text == "(")?)
    }

    /// Widens a span until each bracket in it has its partner there.
    pub fn balanced(&self, span: Span) -> Span {
        let mut open = Vec::new();
        let mut unmatched = Vec::new();
        for position in self.positions(span) {
            match self.list[position].nesting() {
                1 => open.push(position),
                -1 if open.pop().is_none() => unmatched.push(position),
                _ => {}
            }
        }
        let outermost = unmatched.last().into_iter().chain(open.first());
        outermost.filter_map(|&position| self.group(position)).fold(span, Span::to)
    }

    /// The last of these keywords before an offset.
    pub fn keyword_before(&self, offset: u32, keywords: &[&str]) -> Option<Span> {
        let before = &self.list[..self.position(offset)];
        before.iter().rfind(|token| keywords.contains(&token.text)).map(|token| token.span)
    }
}
