//! Which declaration a name means.

use std::collections::BTreeMap;

use heaplight_source::Span;

use crate::Outline;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub name: Span,
    pub meaning: Meaning,
    /// Where the name is visible.
    pub scope: Span,
    /// The text that says what it is: a name with its type, or a signature with its contract.
    pub whole: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Variable,
    Parameter,
    Field,
    /// Also a function in C.
    Method,
    Function,
    Predicate,
    Macro,
    Type,
    Label,
}

/// A file's declarations, by name.
pub struct Names<'a> {
    outline: &'a Outline<'a>,
    by_name: BTreeMap<&'a str, Vec<&'a Declaration>>,
}

impl<'a> Names<'a> {
    pub fn of(outline: &'a Outline<'a>) -> Names<'a> {
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for declaration in &outline.declarations {
            by_name.entry(outline.text(declaration.name)).or_default().push(declaration);
        }
        Names { outline, by_name }
    }

    pub fn named(&self, name: &str) -> &[&'a Declaration] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// What the token at a position could mean, with the innermost declaration first. Types are not
    /// known, so a name after a dot could mean each field and member of that name.
    pub fn candidates(&self, position: usize) -> Vec<&'a Declaration> {
        let tokens = &self.outline.tokens;
        let token = tokens[position];
        let named = self.named(token.text);
        if let Some(&own) = named.iter().find(|declaration| declaration.name == token.span) {
            return vec![own];
        }
        let is_selected = position > 0 && matches!(tokens[position - 1].text, "." | "->");
        let is_meant = |declaration: &&Declaration| match declaration.meaning {
            Meaning::Variable | Meaning::Parameter | Meaning::Label if is_selected => false,
            Meaning::Macro => declaration.scope.contains(token.span),
            _ => is_selected || declaration.scope.contains(token.span),
        };
        let mut found: Vec<_> = named.iter().copied().filter(is_meant).collect();
        found.sort_by_key(|it| (!it.scope.contains(token.span), it.scope.range().len()));
        found
    }

    pub fn resolve(&self, position: usize) -> Option<&'a Declaration> {
        self.candidates(position).first().copied()
    }
}
