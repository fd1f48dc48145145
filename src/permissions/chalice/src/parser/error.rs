//! Syntax errors, in a student's words.

use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use heaplight_source::{Refusal, Span};
use heaplight_syntax as syntax;

use crate::lexer::{Token, TokenKind};
use crate::unsupported;

/// What could have come at a token. It holds no allocation, as most are thrown away.
#[derive(Clone, Copy, Debug)]
pub struct Expectation {
    position: usize,
    wanted: [&'static str; 2],
}

impl Expectation {
    pub fn of(wanted: &'static str, position: usize) -> Expectation {
        Expectation { position, wanted: [wanted, ""] }
    }
}

impl<'a> Error<'a, &'a [Token<'a>]> for Expectation {
    fn merge(mut self, other: Expectation) -> Expectation {
        if self.position != other.position {
            return if self.position > other.position { self } else { other };
        }
        for wanted in other.wanted {
            if !wanted.is_empty() && !self.wanted.contains(&wanted) {
                self.wanted[usize::from(!self.wanted[0].is_empty())] = wanted;
            }
        }
        self
    }
}

impl<'a> LabelError<'a, &'a [Token<'a>], DefaultExpected<'a, Token<'a>>> for Expectation {
    fn expected_found<Expected: IntoIterator<Item = DefaultExpected<'a, Token<'a>>>>(
        _: Expected,
        _: Option<MaybeRef<'a, Token<'a>>>,
        span: SimpleSpan,
    ) -> Expectation {
        Expectation::of("", span.start)
    }
}

pub fn check_tokens(tokens: &[Token]) -> Result<(), Refusal> {
    let errors = syntax::errors(tokens.iter().filter_map(|token| match token.kind {
        TokenKind::Invalid => Some((token.span, syntax::invalid_token("Chalice", token.text))),
        TokenKind::Number => Some((token.span, syntax::long_number(token.text)?)),
        _ => None,
    }));
    if errors.is_empty() { Ok(()) } else { Err(Refusal::Invalid(errors)) }
}

pub fn describe(tokens: &[Token], failures: Vec<Expectation>) -> Refusal {
    let messages = failures.iter().map(|failure| describe_one(tokens, failure));
    extension(tokens).unwrap_or_else(|| Refusal::Invalid(syntax::errors(messages)))
}

/// The words of Chalice's extensions are ordinary names here, so they only matter after an error.
fn extension(tokens: &[Token]) -> Option<Refusal> {
    tokens.windows(2).find_map(|pair| {
        let feature = match pair[0].text {
            "refines" | "transforms" => "Refinement",
            "condition" => "A condition variable",
            _ => return None,
        };
        (pair[1].kind == TokenKind::Name).then(|| unsupported(pair[0].span, feature))
    })
}

const CLAUSES: [&str; 7] =
    ["requires", "ensures", "invariant", "returns", "method", "function", "predicate"];

fn describe_one(tokens: &[Token], failure: &Expectation) -> (Span, String) {
    let named = failure.wanted.iter().filter(|wanted| !wanted.is_empty());
    let quoted = |it: &&str| if it.contains(' ') { it.to_string() } else { format!("`{it}`") };
    let token = tokens.get(failure.position);
    let found = token.map_or("", |token| token.text);
    let is_fixed = token.is_some_and(|token| token.kind == TokenKind::Fixed);
    let is_keyword = is_fixed && found.starts_with(char::is_alphabetic);
    let mismatch = syntax::Mismatch {
        expected: named.map(quoted).collect(),
        found,
        is_taken_name: is_keyword && failure.wanted == ["a name", ""],
    };
    let span = token.or(tokens.last()).map_or(Span::default(), |token| token.span);
    (span, mismatch.message("Chalice", CLAUSES.into_iter()))
}
