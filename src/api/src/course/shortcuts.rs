//! The ways around a proof that can be told from a program's words.

use heaplight_source::Span;

use super::fixed::Tokens;
use crate::Language;

pub(super) type Finding = (Span, String);

/// Words that make the verifier take something on trust, or that change what fixed text means.
fn forbidden(language: Language) -> &'static [&'static str] {
    match language {
        Language::Viper => {
            &["assume", "inhale", "axiom", "interpretation", "import", "define", "goto", "@"]
        }
        Language::Chalice => &["assume", "external"],
        Language::C => &[
            "#",
            "%",
            "\\",
            "goto",
            "abort",
            "exit",
            "_Exit",
            "longjmp",
            "assume",
            "assume_abort_if_not",
            "__VERIFIER_assume",
            "__CPROVER_assume",
            "__attribute__",
            "_Noreturn",
        ],
    }
}

/// In C, each of these can keep a run from reaching the fixed check.
const DETOURS: [&str; 5] = ["return", "while", "for", "break", "continue"];

pub(super) fn shortcuts(task: &Tokens, answer: &Tokens, language: Language) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (position, &word) in answer.words.iter().enumerate() {
        let next = answer.words.get(position + 1).copied();
        let name = match (word, next) {
            _ if answer.is_fixed(&(position..position + 1)) => continue,
            ("%", next) if next != Some(":") => continue,
            ("#", Some("include")) if answer.words.get(position + 2) == Some(&"<") => continue,
            (_, Some("("))
                if language == Language::C && is_strange_call(task, answer, position) =>
            {
                word.into()
            }
            ("decreases", Some(measure @ ("_" | "*"))) => format!("decreases {measure}"),
            ("decreases", _) if is_conditional(&answer.words[position..]) => {
                "decreases … if".into()
            }
            _ if forbidden(language).contains(&word) => word.into(),
            _ => continue,
        };
        findings.push((answer.span(position), format!("`{name}` is a way around the proof.")));
    }
    if language == Language::C {
        findings.extend(detours(task, answer));
    }
    findings
}

/// Whether the clause that these words start with has an `if`. A trigger's brace does not end it.
fn is_conditional(words: &[&str]) -> bool {
    let goes_on = |pair: &&[&str]| match pair[1] {
        "requires" | "ensures" | "invariant" | "decreases" => false,
        "{" => matches!(pair[0], ":" | "}"),
        _ => true,
    };
    words.windows(2).take_while(goes_on).any(|pair| pair[1] == "if")
}

/// A function that the task does not name might never return.
fn is_strange_call(task: &Tokens, answer: &Tokens, position: usize) -> bool {
    let word = answer.words[position];
    let is_name =
        word.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$'));
    let is_harmless = ["if", "else", "switch", "case", "sizeof", "assert"].contains(&word)
        || DETOURS.contains(&word);
    is_name
        && !is_harmless
        && answer.depth(position) > 0
        && (word == "main" || !task.words.contains(&word))
}

fn detours(task: &Tokens, answer: &Tokens) -> Vec<Finding> {
    let mut findings = Vec::new();
    for word in DETOURS {
        let allowed = task.words.iter().filter(|&&other| other == word).count();
        let mut uses = (0..answer.words.len()).filter(|&position| answer.words[position] == word);
        findings.extend(uses.nth(allowed).map(|position| {
            (answer.span(position), format!("An added `{word}` could skip the fixed code."))
        }));
    }
    let starts_statement = |tokens: &Tokens, start: usize| {
        start == 0 || matches!(tokens.words[start - 1], ";" | "{" | "}")
    };
    for (before, after) in task.regions.iter().zip(&answer.regions) {
        if starts_statement(task, before.start) && !starts_statement(answer, after.start) {
            findings
                .push((answer.span(after.start), "Fixed code is put under a condition.".into()));
        }
    }
    findings
}
