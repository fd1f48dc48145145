//! A program as tokens, and the regions of a task that a student may not change.

use std::ops::Range;

use heaplight_source::{Span, TokenClass};

use crate::{Language, Program};

const BEGIN: &str = "// begin fixed";
const END: &str = "// end fixed";

/// A program without its layout and comments.
pub(super) struct Tokens<'a> {
    pub words: Vec<&'a str>,
    starts: Vec<u32>,
    /// Those between the markers, as positions in `words`.
    pub regions: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    /// What is a comment is left to the language's own lexer.
    pub fn new(program: &'a Program, language: Language) -> Tokens<'a> {
        let text = &*program.text;
        let mut tokens = Tokens { words: Vec::new(), starts: Vec::new(), regions: Vec::new() };
        let (mut position, mut opened) = (0, None);
        let highlights = language.highlight(text);
        for comment in highlights.iter().filter(|token| token.class == TokenClass::Comment) {
            tokens.split(text, position..comment.span.start as usize);
            position = comment.span.end as usize;
            match text[comment.span.range()].trim() {
                BEGIN => _ = opened.get_or_insert(tokens.words.len()),
                END => tokens.regions.extend(opened.take().map(|first| first..tokens.words.len())),
                _ => {}
            }
        }
        tokens.split(text, position..text.len());
        tokens.regions.extend(opened.map(|first| first..tokens.words.len()));
        tokens.regions.retain(|region| !region.is_empty());
        tokens
    }

    fn split(&mut self, text: &'a str, mut range: Range<usize>) {
        let is_letter = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
        while let Some(first) = text.get(range.clone()).and_then(|rest| rest.chars().next()) {
            let rest = &text[range.clone()];
            let length = rest.find(|letter| !is_letter(letter)).unwrap_or(rest.len());
            let length = length.max(first.len_utf8());
            if !first.is_whitespace() && first != '\u{feff}' {
                self.words.push(&rest[..length]);
                self.starts.push(range.start as u32);
            }
            range.start += length;
        }
    }

    pub fn span(&self, position: usize) -> Span {
        let start = self.starts.get(position).copied().unwrap_or(0);
        Span { start, end: start + self.words.get(position).map_or(0, |word| word.len() as u32) }
    }

    pub fn within(&self, span: Span) -> Range<usize> {
        let position = |offset| self.starts.partition_point(|&start| start < offset);
        position(span.start)..position(span.end.max(span.start))
    }

    pub fn is_fixed(&self, range: &Range<usize>) -> bool {
        let covers = |region: &Range<usize>| region.start <= range.start && range.end <= region.end;
        !range.is_empty() && self.regions.iter().any(covers)
    }

    /// How many braces are open before a position.
    pub fn depth(&self, position: usize) -> isize {
        let change = |word: &&str| isize::from(*word == "{") - isize::from(*word == "}");
        self.words[..position].iter().map(change).sum()
    }

    /// Takes as its own regions the places where the task's regions stand, in order and as deeply
    /// nested. Otherwise gives the position in the task of the first token that is missing.
    pub fn adopt_regions(&mut self, task: &Tokens) -> Result<(), usize> {
        self.regions.clear();
        for region in &task.regions {
            let (wanted, wanted_depth) = (&task.words[region.clone()], task.depth(region.start));
            let from = self.regions.last().map_or(0, |last| last.end);
            let (mut depth, mut longest) = (self.depth(from), 0);
            let found = (from..self.words.len()).find(|&start| {
                let pairs = self.words[start..].iter().zip(wanted);
                let alike = pairs.take_while(|(one, other)| one == other).count();
                let is_as_deep = depth == wanted_depth;
                depth +=
                    isize::from(self.words[start] == "{") - isize::from(self.words[start] == "}");
                longest = longest.max(alike % wanted.len());
                is_as_deep && alike == wanted.len()
            });
            let start = found.ok_or(region.start + longest)?;
            self.regions.push(start..start + wanted.len());
        }
        Ok(())
    }
}
