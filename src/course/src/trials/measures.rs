//! Guesses termination measures from a program's text. The verifier then checks each guess.

use heaplight_api::Language;
use heaplight_outline::{Clause, Kind, Meaning, Token};
use heaplight_source::Span;

use super::Subject;

const MOST_GUESSES: usize = 12;

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "!=", "=="];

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
        let is_pure = subject.answer.language != Language::C || is_pure(subject, &measure);
        if is_pure && distinct.len() < MOST_GUESSES && !distinct.contains(&measure) {
            distinct.push(measure);
        }
    }
    distinct
}

/// A measure with a side effect would change the very loop that it is to check.
fn is_pure(subject: &Subject, measure: &[&str]) -> bool {
    let (outline, calls) = (subject.answer.outline, subject.calls);
    let named = measure.iter().flat_map(|word| calls.names.named(word));
    let macros = named.filter(|it| it.meaning == Meaning::Macro);
    let used = macros.filter_map(|it| calls.around(it.name)).flat_map(|it| calls.reached_from(it));
    used.map(|it| calls.members[it]).all(|(span, member)| {
        member.meaning == Meaning::Macro
            && !has_effect(outline.tokens.within(Span { start: member.name.end, ..span }))
    })
}

/// Whether a C expression may assign or call.
fn has_effect(tokens: &[Token]) -> bool {
    let is_callee = |token: Token| token.is_name || matches!(token.text, ")" | "]");
    tokens.iter().any(|it| matches!(it.text, "++" | "--") || it.text.ends_with('='))
        || tokens.windows(2).any(|pair| is_callee(pair[0]) && pair[1].text == "(")
}

/// `a < b` gives `b - a`, and `a != b` gives both differences. `a < b < c` is two comparisons.
fn add_differences<'a>(language: Language, tokens: &[Token<'a>], found: &mut Vec<Measure<'a>>) {
    let find = |tokens: &[Token], operators: &[&str]| {
        let mut depth = 0;
        tokens.iter().position(|token| {
            depth += token.nesting();
            depth == 0 && operators.contains(&token.text)
        })
    };
    if let Some(at) = find(tokens, &["&&", "||", "==>", "<==>"]) {
        add_differences(language, &tokens[..at], found);
        add_differences(language, &tokens[at + 1..], found);
    } else if let Some(at) = find(tokens, &COMPARISONS) {
        let (left, rest) = (&tokens[..at], &tokens[at + 1..]);
        let next = find(rest, &COMPARISONS);
        let right = &rest[..next.unwrap_or(rest.len())];
        let orders = match tokens[at].text {
            "<" | "<=" => [(right, left), (left, right)],
            _ => [(left, right), (right, left)],
        };
        found.extend(orders.into_iter().filter_map(|(high, low)| difference(language, high, low)));
        if next.is_some() {
            add_differences(language, rest, found);
        }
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
    let opening: &[&str] = match language {
        Language::C if has_effect(high) || has_effect(low) => return None,
        Language::C => &["(long long)", "("],
        _ => &["("],
    };
    Some([opening, &words(high), &[")", "-"], opening, &words(low), &[")"]].concat())
}
