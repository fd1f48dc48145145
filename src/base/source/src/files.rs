use std::rc::Rc;

use crate::Span;

/// The files of one run, laid end to end in one offset space, so that a span needs no file name.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Rc<File>>,
}

#[derive(Debug)]
pub struct File {
    pub name: String,
    pub text: String,
    /// The offset of the first byte. The first file starts at 0.
    pub base: u32,
    line_starts: Vec<u32>,
}

/// Both count from 1; the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Sources {
    pub fn single(name: &str, text: &str) -> Sources {
        let mut sources = Sources::default();
        sources.add(name, text);
        sources
    }

    pub fn add(&mut self, name: &str, text: &str) -> Rc<File> {
        // The gap keeps the end of one file apart from the start of the next.
        let base = self.files.last().map_or(0, |last| last.span().end + 1);
        let breaks = text.match_indices('\n').map(|(index, _)| index as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let file = Rc::new(File { name: name.into(), text: text.into(), base, line_starts });
        self.files.push(file.clone());
        file
    }

    pub fn files(&self) -> &[Rc<File>] {
        &self.files
    }

    pub fn file_at(&self, offset: u32) -> &Rc<File> {
        &self.files[self.files.partition_point(|file| file.base <= offset) - 1]
    }

    /// The text under a span; empty if the span leaves its file.
    pub fn text(&self, span: Span) -> &str {
        let file = self.file_at(span.start);
        let local = Span { start: span.start - file.base, end: span.end.saturating_sub(file.base) };
        file.text.get(local.range()).unwrap_or_default()
    }

    /// The text under a span on one line and cut short, for quoting in a sentence.
    pub fn quote(&self, span: Span) -> String {
        const LONGEST: usize = 80;
        let words = self.text(span).split_whitespace().flat_map(|word| [" ", word]).skip(1);
        let mut characters = words.flat_map(str::chars);
        let mut quote: String = characters.by_ref().take(LONGEST).collect();
        quote.extend(characters.next().map(|_| '…'));
        quote
    }

    pub fn position(&self, offset: u32) -> Position {
        let file = self.file_at(offset);
        let local = offset - file.base;
        let line = file.line_starts.partition_point(|&start| start <= local);
        let before = file.text.get(file.line_starts[line - 1] as usize..local as usize);
        Position {
            line: line as u32,
            column: before.map_or(0, |text| text.chars().count()) as u32 + 1,
        }
    }
}

impl File {
    pub fn span(&self) -> Span {
        Span { start: self.base, end: self.base + self.text.len() as u32 }
    }
}

/// The path that one file means by naming another. It has no `.` or `..`, so a file has one name.
pub fn resolve(from: &str, path: &str) -> String {
    let folder = from.rfind(['/', '\\']).filter(|_| !path.starts_with('/'));
    let joined = format!("{}{path}", folder.map_or("", |slash| &from[..=slash]));
    let mut parts = Vec::new();
    for part in joined.split(['/', '\\']).filter(|part| *part != ".") {
        if part != ".." || parts.pop_if(|last| !matches!(*last, ".." | "")).is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_lines_restart_in_each_file() {
        let mut sources = Sources::single("a", "é x\r\ny");
        let second = sources.add("b", "z");
        assert_eq!(sources.position(3), Position { line: 1, column: 3 });
        assert_eq!(sources.position(6), Position { line: 2, column: 1 });
        assert_eq!(sources.position(second.base), Position { line: 1, column: 1 });
        assert_eq!(sources.text(second.span()), "z");
    }

    #[test]
    fn a_quote_fits_one_line() {
        let sources = Sources::single("a", "a  &&\n\tb");
        assert_eq!(sources.quote(sources.files()[0].span()), "a && b");
    }
}
