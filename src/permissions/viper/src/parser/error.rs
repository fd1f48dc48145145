//! Syntax errors: cheap to make while alternatives are tried, and put into words at the end.

use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use heaplight_source::{Diagnostic, Span};
use heaplight_syntax as syntax;

use super::Grammar;
use crate::lexer::Token;

#[derive(Clone, Copy, Debug)]
pub struct Mismatch {
    position: usize,
    /// One bit for each token that could have come.
    tokens: u128,
    label: Option<&'static str>,
}

impl Mismatch {
    pub fn at(position: usize) -> Mismatch {
        Mismatch { position, tokens: 0, label: None }
    }

    pub fn wanting(label: &'static str, span: SimpleSpan) -> Mismatch {
        Mismatch { label: Some(label), ..Mismatch::at(span.start) }
    }

    fn expects(&self, token: Token) -> bool {
        self.tokens & 1 << token as u32 != 0
    }
}

impl<'a> Error<'a, &'a [Token]> for Mismatch {
    fn merge(self, other: Mismatch) -> Mismatch {
        let position = self.position.max(other.position);
        Mismatch { position, tokens: self.tokens | other.tokens, label: self.label.or(other.label) }
    }
}

impl<'a> LabelError<'a, &'a [Token], DefaultExpected<'a, Token>> for Mismatch {
    fn expected_found<Expected: IntoIterator<Item = DefaultExpected<'a, Token>>>(
        expected: Expected,
        _: Option<MaybeRef<'a, Token>>,
        span: SimpleSpan,
    ) -> Mismatch {
        let bits = expected.into_iter().map(|each| match each {
            DefaultExpected::Token(token) => 1 << *token as u32,
            _ => 0,
        });
        Mismatch { tokens: bits.fold(0, |all, bit| all | bit), ..Mismatch::at(span.start) }
    }
}

impl<'a> LabelError<'a, &'a [Token], &'static str> for Mismatch {
    fn expected_found<Expected: IntoIterator<Item = &'static str>>(
        expected: Expected,
        _: Option<MaybeRef<'a, Token>>,
        span: SimpleSpan,
    ) -> Mismatch {
        Mismatch { label: expected.into_iter().next(), ..Mismatch::at(span.start) }
    }

    fn label_with(&mut self, label: &'static str) {
        (self.tokens, self.label) = (0, Some(label));
    }
}

impl Grammar<'_> {
    fn token_span(&self, position: usize) -> Span {
        self.span((position..position + 1).into())
    }

    pub(super) fn lexical_errors(&self) -> Vec<Diagnostic> {
        syntax::errors(self.tokens.iter().enumerate().filter_map(|(position, token)| {
            let message = match token {
                Token::Invalid => syntax::invalid_token("Viper", self.text(position)),
                Token::Number => syntax::long_number(self.text(position))?,
                _ => return None,
            };
            Some((self.token_span(position), message))
        }))
    }

    pub(super) fn describe_all(&self, mismatches: Vec<Mismatch>) -> Vec<Diagnostic> {
        syntax::errors(
            mismatches.iter().map(|it| (self.token_span(it.position), self.describe(it))),
        )
    }

    fn describe(&self, mismatch: &Mismatch) -> String {
        let position = mismatch.position;
        let token = self.tokens.get(position);
        if token == Some(&Token::If) && self.tokens[..position].ends_with(&[Token::Else]) {
            return "Write `elseif` as one word, or put braces around the inner `if`.".into();
        }
        let named = [(Token::Name, "a name"), (Token::Text, "a text in quotes")];
        let mut expected: Vec<String> = mismatch.label.iter().map(|it| it.to_string()).collect();
        expected.extend(named.iter().filter(|it| mismatch.expects(it.0)).map(|it| it.1.into()));
        let fixed = Token::FIXED.iter().filter(|(token, _)| mismatch.expects(*token));
        expected.extend(fixed.map(|(_, text)| format!("`{text}`")));
        let is_keyword = token.is_some_and(|it| it.text().starts_with(char::is_alphabetic));
        let is_taken_name =
            is_keyword && mismatch.expects(Token::Name) && !self.starts_line(position);
        let keywords = if token == Some(&Token::Name) { Token::FIXED } else { &[] };
        syntax::Mismatch { expected, found: self.text(position), is_taken_name }
            .message("Viper", keywords.iter().map(|it| it.1))
    }
}
