//! Syntax errors: cheap to make while alternatives are tried, and put into words at the end.

use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use heaplight_source::{Diagnostic, limits, misspelt_keyword, stray_character};

use super::Grammar;
use crate::lexer::Token;

const MOST_ERRORS: usize = 20;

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
    fn error(&self, position: usize, message: String) -> Diagnostic {
        Diagnostic::error("parser.error", self.span((position..position + 1).into()), message)
    }

    pub(super) fn lexical_errors(&self) -> Vec<Diagnostic> {
        let errors = self.tokens.iter().enumerate().filter_map(|(position, token)| {
            let message = match token {
                Token::Invalid => describe_invalid(self.text(position)),
                Token::Number if self.text(position).len() > limits::LITERAL_DIGITS => {
                    format!("A number may have at most {} digits.", limits::LITERAL_DIGITS)
                }
                _ => return None,
            };
            Some(self.error(position, message))
        });
        errors.take(MOST_ERRORS).collect()
    }

    pub(super) fn describe_all(&self, mut mismatches: Vec<Mismatch>) -> Vec<Diagnostic> {
        mismatches.sort_by_cached_key(|mismatch| mismatch.position);
        mismatches.dedup_by_key(|mismatch| mismatch.position);
        mismatches.iter().take(MOST_ERRORS).map(|mismatch| self.describe(mismatch)).collect()
    }

    fn describe(&self, mismatch: &Mismatch) -> Diagnostic {
        let position = mismatch.position;
        let text = self.text(position);
        let named = [(Token::Name, "a name"), (Token::Text, "a text in quotes")];
        let mut expected: Vec<String> = mismatch.label.iter().map(|it| it.to_string()).collect();
        expected.extend(named.iter().filter(|it| mismatch.expects(it.0)).map(|it| it.1.into()));
        let fixed = Token::FIXED.iter().filter(|(token, _)| mismatch.expects(*token));
        expected.extend(fixed.map(|(_, text)| format!("`{text}`")));
        let expected = match expected.split_last() {
            None => "something else".into(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        };
        let message = match self.tokens.get(position) {
            None => format!("Expected {expected}, but the text ends here."),
            Some(Token::LoneEqual) => {
                "Viper has no `=`. Write `:=` to assign, or `==` to compare.".into()
            }
            Some(Token::If) if position > 0 && self.tokens[position - 1] == Token::Else => {
                "Write `elseif` as one word, or put braces around the inner `if`.".into()
            }
            Some(token)
                if mismatch.expects(Token::Name)
                    && token.text().starts_with(char::is_alphabetic)
                    && !self.starts_line(position) =>
            {
                format!("`{text}` is a keyword, so it cannot be used as a name.")
            }
            Some(Token::Name)
                if let Some(hint) = misspelt_keyword(text, Token::FIXED.iter().map(|it| it.1)) =>
            {
                hint
            }
            Some(_) => format!("Expected {expected}, but found `{text}`."),
        };
        self.error(position, message)
    }
}

fn describe_invalid(text: &str) -> String {
    match text.chars().next().unwrap_or_default() {
        '/' => "This comment is never closed with `*/`.".into(),
        '"' => "This text is never closed with `\"`.".into(),
        '&' => "Viper has no `&`. Write `&&`.".into(),
        '→' | '⇒' | '⟹' => "Viper has no arrow sign. Write `==>` instead.".into(),
        '∀' => "Viper has no `∀`. Write `forall` instead.".into(),
        '∃' => "Viper has no `∃`. Write `exists` instead.".into(),
        '↦' => "Viper has no `↦`. Write `acc(x.f) && x.f == v` instead.".into(),
        character => stray_character(character),
    }
}
