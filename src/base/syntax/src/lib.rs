//! Syntax errors in a student's words, for the languages whose parsers try alternatives.

use heaplight_source::{Diagnostic, Span, limits, misspelt_keyword, stray_character};

const MOST_ERRORS: usize = 20;

/// A token at which no rule goes on.
pub struct Mismatch<'a> {
    /// What could have come, such as "a name" or "`)`".
    pub expected: Vec<String>,
    /// The token's text, which is empty at the end of the file.
    pub found: &'a str,
    /// Whether the token is a keyword that was probably meant as a name.
    pub is_taken_name: bool,
}

impl Mismatch<'_> {
    /// `keywords` are those that the token may be a misspelling of.
    pub fn message<'k>(&self, language: &str, keywords: impl Iterator<Item = &'k str>) -> String {
        let found = self.found;
        let expected = match self.expected.split_last() {
            None => "something else".into(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        };
        match found {
            "" => format!("Expected {expected}, but the text ends here."),
            "=" => format!("{language} has no `=`. Write `:=` to assign, or `==` to compare."),
            _ if self.is_taken_name => {
                format!("`{found}` is a keyword, so it cannot be used as a name.")
            }
            _ if let Some(hint) = misspelt_keyword(found, keywords) => hint,
            _ if self.expected.is_empty() => format!("`{found}` cannot stand here."),
            _ => format!("Expected {expected}, but found `{found}`."),
        }
    }
}

/// The message for text that is no token.
pub fn invalid_token(language: &str, text: &str) -> String {
    let instead = |sign: &str, spelling: &str| {
        format!("{language} has no {sign}. Write `{spelling}` instead.")
    };
    match text.chars().next().unwrap_or_default() {
        '/' => "This comment is never closed with `*/`.".into(),
        '"' => "This text is never closed with `\"`.".into(),
        '&' => format!("{language} has no `&`. Write `&&`."),
        '→' | '⇒' | '⟹' => instead("arrow sign", "==>"),
        '∀' => instead("`∀`", "forall"),
        '∃' => instead("`∃`", "exists"),
        '↦' => instead("`↦`", "acc(x.f) && x.f == v"),
        character => stray_character(character),
    }
}

/// The message for a number, if it has too many digits.
pub fn long_number(text: &str) -> Option<String> {
    (text.len() > limits::LITERAL_DIGITS)
        .then(|| format!("A number may have at most {} digits.", limits::LITERAL_DIGITS))
}

/// The first errors in the text, and only one for each place.
pub fn errors(messages: impl Iterator<Item = (Span, String)>) -> Vec<Diagnostic> {
    let mut messages: Vec<_> = messages.collect();
    messages.sort_by_key(|(span, _)| span.start);
    messages.dedup_by_key(|(span, _)| span.start);
    messages.truncate(MOST_ERRORS);
    messages.into_iter().map(|(span, text)| Diagnostic::error("parser.error", span, text)).collect()
}
