//! Guesses termination measures from a program's text. The verifier then checks each guess.

use heaplight_api::Language;
use heaplight_outline::{Clause, Kind, Meaning, Token};
use heaplight_source::Span;

use super::Subject;

const MOST_GUESSES: usize = 12;

/// An expression, as its words.
pub(super) type Measure<'a> = Vec<&'a str>;

/// From the comparisons in a loop's or a member's own conditions and clauses, the predicates that it
/// holds, and the variables that it tests.
pub(super) fn guesses<'a>(subject: &Subject<'a>, repeated: Span) -> Vec<Measure<'a>> {
    let outline = subject.answer.outline;
    let mut phrases: Vec<_> = outline.within(repeated).collect();
    phrases.retain(|node| {
        matches!(node.kind, Kind::Condition | Kind::Clause(Clause::Requires | Clause::Invariant))
    });
    phrases.sort_by_key(|node| !matches!(node.kind, Kind::Condition));
    let mut found = Vec::new();
    for phrase in &phrases {
        let tokens = outline.tokens.within(phrase.span);
        let is_clause = matches!(phrase.kind, Kind::Clause(_));
        add_differences(subject.answer.language, &tokens[usize::from(is_clause)..], &mut found);
    }
    let differences = found.len();
    let head = outline.within(repeated).take(2).filter(|node| matches!(node.kind, Kind::Head));
    for phrase in head.chain(phrases) {
        for position in outline.tokens.positions(phrase.span) {
            let name = outline.tokens[position];
            match subject.calls.names.resolve(position).map(|it| it.meaning) {
                Some(Meaning::Predicate) if subject.answer.language == Language::Viper => {
                    let arguments = outline.tokens.group(position + 1).unwrap_or(name.span);
                    found.push(outline.tokens.words(name.span.to(arguments)));
                }
                Some(Meaning::Variable | Meaning::Parameter) => found.push(vec![name.text]),
                _ => {}
            }
        }
    }
    // Each sort of guess gets its share.
    found.drain(differences.min(MOST_GUESSES / 2)..differences);
    let mut distinct = Vec::new();
    for measure in found {
        if distinct.len() < MOST_GUESSES && !distinct.contains(&measure) {
            distinct.push(measure);
        }
    }
    distinct
}

/// `a < b` gives `b - a`, and `a != b` gives both differences.
fn add_differences<'a>(language: Language, tokens: &[Token<'a>], found: &mut Vec<Measure<'a>>) {
    let find = |operators: &[&str]| {
        let mut depth = 0;
        tokens.iter().position(|token| {
            depth += token.nesting();
            depth == 0 && operators.contains(&token.text)
        })
    };
    if let Some(at) = find(&["&&", "||"]) {
        add_differences(language, &tokens[..at], found);
        add_differences(language, &tokens[at + 1..], found);
    } else if let Some(at) = find(&["<", "<=", ">", ">=", "!=", "=="]) {
        let (left, right) = (&tokens[..at], &tokens[at + 1..]);
        let orders = match tokens[at].text {
            "<" | "<=" => [(right, left), (left, right)],
            _ => [(left, right), (right, left)],
        };
        found.extend(orders.into_iter().filter_map(|(high, low)| difference(language, high, low)));
    } else if let [open, inner @ .., close] = tokens
        && (open.text, close.text) == ("(", ")")
    {
        add_differences(language, inner, found);
    }
}

fn difference<'a>(
    language: Language,
    high: &[Token<'a>],
    low: &[Token<'a>],
) -> Option<Measure<'a>> {
    let words = |side: &[Token<'a>]| side.iter().map(|token| token.text).collect::<Vec<_>>();
    let has_effect = |side: &[Token]| {
        side.iter().any(|it| matches!(it.text, "++" | "--") || it.text.ends_with('='))
            || side.windows(2).any(|pair| pair[0].is_name && pair[1].text == "(")
    };
    let opening: &[&str] = match language {
        Language::C if has_effect(high) || has_effect(low) => return None,
        Language::C => &["(long long)", "("],
        _ => &["("],
    };
    Some([opening, &words(high), &[")", "-"], opening, &words(low), &[")"]].concat())
}
