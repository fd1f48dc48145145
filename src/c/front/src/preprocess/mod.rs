//! Directives and macros. A token from a macro or a built-in header has the span of the use or `#include`.

mod condition;
mod directives;
pub mod headers;
mod macros;

use std::rc::Rc;

use elsa::FrozenVec;
use heaplight_source::{File, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::DataModel;
use crate::error::{Checked, malformed, unsupported};
use crate::lexer::{Kind, Token, is_unsupported_keyword, keyword, lex};
use directives::Conditional;
use macros::Macro;

/// Holds the text of tokens that the preprocessor makes up.
pub type Texts = FrozenVec<String>;

struct Preprocessor<'a> {
    /// The file being read, and how many files there are whose `#include` led to it.
    file: &'a File,
    includers: usize,
    project: &'a [Rc<File>],
    texts: &'a Texts,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    expanding: FxHashSet<&'a str>,
    included: FxHashSet<String>,
    conditionals: Vec<Conditional>,
    expanded_tokens: usize,
    argument_depth: usize,
    /// The last offset whose line was asked for, and that line.
    known_line: (usize, usize),
    /// The next value of `__COUNTER__`.
    counter: usize,
    output: Preprocessed<'a>,
}

#[derive(Default)]
pub struct Preprocessed<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The first comment that is an annotation, as VeriFast and ACSL write them.
    pub annotation: Option<Span>,
}

pub fn preprocess<'a>(
    file: &'a File,
    project: &'a [Rc<File>],
    texts: &'a Texts,
    model: DataModel,
) -> Checked<Preprocessed<'a>> {
    let mut preprocessor = Preprocessor {
        file,
        includers: 0,
        project,
        texts,
        macros: FxHashMap::default(),
        expanding: FxHashSet::default(),
        included: FxHashSet::default(),
        conditionals: Vec::new(),
        expanded_tokens: 0,
        argument_depth: 0,
        known_line: (0, 1),
        counter: 0,
        output: Preprocessed::default(),
    };
    let start = Span { start: file.base, end: file.base };
    for text in headers::predefined(model) {
        preprocessor.read(text, Some(start))?;
    }
    if !file.name.ends_with(".i") {
        preprocessor.read(headers::unreserved(model), Some(start))?;
    }
    preprocessor.read(&file.text, None)?;
    if let Some(open) = preprocessor.conditionals.last() {
        return malformed(open.span, "This condition has no `#endif`.");
    }
    let mut output = preprocessor.output;
    output.tokens.retain(|token| token.text != "__extension__");
    output.tokens.iter_mut().try_for_each(classify)?;
    Ok(output)
}

/// The tokens of a text that has no directives and no macros.
pub fn plain_tokens(text: &str) -> Checked<Vec<Token<'_>>> {
    let mut tokens: Vec<_> = lex(text, 0).filter(|token| token.kind != Kind::Comment).collect();
    tokens.iter_mut().try_for_each(classify)?;
    Ok(tokens)
}

/// `//@ requires …` or `/*@ assert … */`, but not Doxygen's `//@{`, `//@param` or a row of `@`.
fn is_annotation(comment: &str) -> bool {
    let Some(rest) = comment[2..].strip_prefix('@') else { return false };
    let word = rest
        .trim_start_matches([' ', '\t', '\r', '\n', '@', '#', '\\'])
        .split(|next: char| !next.is_ascii_alphabetic())
        .next();
    !matches!(word, None | Some("" | "author" | "brief" | "file" | "param" | "return"))
}

impl<'a> Preprocessor<'a> {
    fn read(&mut self, text: &'a str, included_at: Option<Span>) -> Checked<()> {
        let mut tokens = lex(text, self.file.base)
            .map(|token| Token { span: included_at.unwrap_or(token.span), ..token })
            .peekable();
        let is_directive = |token: &Token| token.starts_line && token.text == "#";
        let mut code = Vec::new();
        while let Some(token) = tokens.next() {
            if token.kind == Kind::Comment {
                self.note_comment(token);
                continue;
            }
            if !is_directive(&token) {
                code.extend(self.is_active().then_some(token));
                continue;
            }
            let line = std::iter::from_fn(|| tokens.next_if(|next| !next.starts_line));
            let (comments, line): (Vec<_>, Vec<_>) = line.partition(|it| it.kind == Kind::Comment);
            for comment in comments {
                self.note_comment(comment);
            }
            if directives::changes_macros(&line) {
                self.flush(&mut code)?;
            }
            self.directive(token, &line)?;
        }
        self.flush(&mut code)
    }

    fn note_comment(&mut self, comment: Token) {
        if self.is_active() && is_annotation(comment.text) {
            self.output.annotation.get_or_insert(comment.span);
        }
    }

    fn flush(&mut self, code: &mut Vec<Token<'a>>) -> Checked<()> {
        let expanded = self.expand(code)?;
        self.output.tokens.extend(expanded);
        code.clear();
        Ok(())
    }

    fn made_up(&self, kind: Kind, text: String, like: Token<'a>) -> Token<'a> {
        Token { kind, text: self.texts.push_get(text), is_spent: false, ..like }
    }
}

fn classify(token: &mut Token) -> Checked<()> {
    match token.kind {
        Kind::Name if is_unsupported_keyword(token.text) => {
            unsupported(token.span, &format!("`{}`", token.text))
        }
        Kind::Name => {
            if let Some(text) = keyword(token.text) {
                (token.kind, token.text) = (Kind::Keyword, text);
            }
            Ok(())
        }
        Kind::Invalid => {
            let first = token.text.chars().next().unwrap_or_default();
            let span = Span { end: token.span.start + first.len_utf8() as u32, ..token.span };
            match first {
                '/' => malformed(span, "This comment has no closing `*/`."),
                '"' => malformed(span, "This string has no closing `\"` on its line."),
                '\'' => malformed(span, "Expected one character and a closing `'`."),
                _ => malformed(span, heaplight_source::stray_character(first)),
            }
        }
        _ => Ok(()),
    }
}
