//! Syntax errors, in a student's words.

use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use heaplight_source::{Diagnostic, Refusal, Span, limits, misspelt_keyword};

use crate::lexer::{Token, TokenKind};
use crate::{MOST_ERRORS, unsupported};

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
    let faults = tokens.iter().filter_map(|token| {
        let message = match token.kind {
            TokenKind::Invalid => describe_invalid(token.text),
            TokenKind::Number if token.text.len() > limits::LITERAL_DIGITS => {
                format!("A number may have at most {} digits.", limits::LITERAL_DIGITS)
            }
            _ => return None,
        };
        Some(Diagnostic::error("parser.error", token.span, message))
    });
    let faults: Vec<Diagnostic> = faults.take(MOST_ERRORS).collect();
    if faults.is_empty() { Ok(()) } else { Err(Refusal::Invalid(faults)) }
}

fn describe_invalid(text: &str) -> String {
    match text.chars().next().unwrap_or_default() {
        '/' => "This comment has no closing `*/`.".into(),
        '"' => "This string has no closing `\"`.".into(),
        '&' => "Chalice has no `&`. Write `&&`.".into(),
        other => heaplight_source::stray_character(other),
    }
}

pub fn describe(tokens: &[Token], mut failures: Vec<Expectation>) -> Refusal {
    if let Some(refusal) = extension(tokens) {
        return refusal;
    }
    failures.sort_by_key(|failure| failure.position);
    failures.dedup_by_key(|failure| failure.position);
    let shown = failures.iter().take(MOST_ERRORS);
    Refusal::Invalid(shown.map(|failure| describe_one(tokens, failure)).collect())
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

fn describe_one(tokens: &[Token], failure: &Expectation) -> Diagnostic {
    let named = failure.wanted.iter().filter(|wanted| !wanted.is_empty());
    let quoted = |it: &&str| if it.contains(' ') { it.to_string() } else { format!("`{it}`") };
    let wanted = named.map(quoted).collect::<Vec<_>>().join(" or ");
    let Some(found) = tokens.get(failure.position) else {
        let span = tokens.last().map_or(Span::default(), |last| last.span);
        let message = format!("The program ends here, but {wanted} must follow.");
        return Diagnostic::error("parser.error", span, message);
    };
    let text = found.text;
    let is_word = found.kind == TokenKind::Fixed && text.starts_with(char::is_alphabetic);
    let message = if text == "=" {
        "Chalice has no `=`. Write `:=` to assign, or `==` to compare.".into()
    } else if is_word && failure.wanted == ["a name", ""] {
        format!("Expected a name, but `{text}` is a reserved word.")
    } else if let Some(hint) = misspelt_keyword(text, CLAUSES.into_iter()) {
        hint
    } else if wanted.is_empty() {
        format!("`{text}` cannot stand here.")
    } else {
        format!("Expected {wanted}, but found `{text}`.")
    };
    Diagnostic::error("parser.error", found.span, message)
}
