//! Directives and macros. A token from a macro or a header has the span of the use or `#include`.

mod condition;
mod directives;
mod headers;
mod macros;

use std::rc::Rc;

use elsa::FrozenVec;
use heaplight_source::{File, Span};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::DataModel;
use crate::error::{Checked, malformed, unsupported};
use crate::lexer::{Kind, Token, is_unsupported_keyword, keyword, lex};
use directives::Conditional;
use macros::Macro;

/// Holds the text of tokens that the preprocessor makes up.
pub type Texts = FrozenVec<String>;

struct Preprocessor<'a> {
    file: &'a File,
    texts: &'a Texts,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    expanding: FxHashSet<&'a str>,
    /// Each header with the place of its first `#include`.
    included: IndexMap<String, Span, FxBuildHasher>,
    conditionals: Vec<Conditional>,
    expanded_tokens: usize,
    argument_depth: usize,
    /// The last offset whose line was asked for, and that line.
    known_line: (usize, usize),
    output: Vec<Token<'a>>,
}

pub fn preprocess<'a>(
    file: &'a File,
    texts: &'a Texts,
    model: DataModel,
) -> Checked<Vec<Token<'a>>> {
    let mut preprocessor = Preprocessor {
        file,
        texts,
        macros: FxHashMap::default(),
        expanding: FxHashSet::default(),
        included: IndexMap::default(),
        conditionals: Vec::new(),
        expanded_tokens: 0,
        argument_depth: 0,
        known_line: (0, 1),
        output: Vec::new(),
    };
    let start = Span { start: file.base, end: file.base };
    preprocessor.read(headers::predefined(model), Some(start))?;
    preprocessor.read(&file.text, None)?;
    if let Some(open) = preprocessor.conditionals.last() {
        return malformed(open.span, "This condition has no `#endif`.");
    }
    preprocessor.add_library();
    let mut tokens = preprocessor.output;
    tokens.retain(|token| token.text != "__extension__");
    tokens.iter_mut().try_for_each(classify)?;
    Ok(tokens)
}

impl<'a> Preprocessor<'a> {
    fn read(&mut self, text: &'a str, included_at: Option<Span>) -> Checked<()> {
        let mut tokens = lex(text, self.file.base)
            .filter(|token| token.kind != Kind::Comment)
            .map(|token| Token { span: included_at.unwrap_or(token.span), ..token })
            .peekable();
        let is_directive = |token: &Token| token.starts_line && token.text == "#";
        let mut code = Vec::new();
        while let Some(token) = tokens.next() {
            if !is_directive(&token) {
                code.extend(self.is_active().then_some(token));
                continue;
            }
            let line: Vec<_> =
                std::iter::from_fn(|| tokens.next_if(|next| !next.starts_line)).collect();
            if directives::changes_macros(&line) {
                self.flush(&mut code)?;
            }
            self.directive(token, &line)?;
        }
        self.flush(&mut code)
    }

    /// Appends the definitions of the functions that are named again after their header.
    fn add_library(&mut self) {
        let mut added = Vec::new();
        for (header, &span) in &self.included {
            for (name, text) in headers::definitions(header) {
                if self.output.iter().filter(|token| token.text == name).nth(1).is_some() {
                    let tokens = lex("__attribute__((library))", 0).chain(lex(text, 0));
                    added.extend(tokens.map(|token| Token { span, ..token }));
                }
            }
        }
        self.output.extend(added);
    }

    fn flush(&mut self, code: &mut Vec<Token<'a>>) -> Checked<()> {
        let expanded = self.expand(code)?;
        self.output.extend(expanded);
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
