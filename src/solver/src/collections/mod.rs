//! The theories of sequences, sets, multisets and maps, as axioms with patterns.
//!
//! Each theory is a text with one declaration or axiom per paragraph. In it `C` is the collection's
//! sort, `E` its element or key sort and `V` its value sort; `K` and `W` are the sets of keys and
//! of values. `C.size` is an operation on `C`. Z3 gets an axiom only once every operation of one of
//! its patterns is in use, as the axiom could not be instantiated before. A comment
//! `; Waits for` names more operations that must be in use.

use std::sync::LazyLock;

use heaplight_logic::{Compound, Sort, Terms};

pub(crate) struct Theory {
    /// The word and the declaration of each operation.
    pub operations: Vec<(&'static str, &'static str)>,
    pub axioms: Vec<Axiom>,
}

pub(crate) struct Axiom {
    pub text: &'static str,
    pub patterns: Vec<Vec<Mention>>,
    pub mentions: Vec<Mention>,
}

/// An operation in a theory's text: the letter of its sort, and its word.
pub(crate) type Mention = (&'static str, &'static str);

static THEORIES: LazyLock<[Theory; 4]> = LazyLock::new(|| {
    [
        include_str!("seq.smt2"),
        include_str!("set.smt2"),
        include_str!("multiset.smt2"),
        include_str!("map.smt2"),
    ]
    .map(Theory::read)
});

impl Theory {
    pub fn of(terms: &Terms, sort: Sort) -> Option<&'static Theory> {
        Some(match terms.compound(sort)? {
            Compound::Seq(_) => &THEORIES[0],
            Compound::Set(_) => &THEORIES[1],
            Compound::Multiset(_) => &THEORIES[2],
            Compound::Map(..) => &THEORIES[3],
            Compound::Array(..) | Compound::Uninterpreted(_) => return None,
        })
    }

    fn read(text: &'static str) -> Theory {
        let declarations = text.lines().filter(|line| line.starts_with("(declare-fun"));
        let axiom = |paragraph: &'static str| {
            let (comment, text) = paragraph.split_at(paragraph.find("(assert")?);
            let awaited = comment
                .split_once("; Waits for")
                .map(|(_, rest)| mentions(rest))
                .unwrap_or_default();
            let patterns = text
                .split(":pattern")
                .skip(1)
                .map(|pattern| [mentions(pattern), awaited.clone()].concat());
            Some(Axiom { text, patterns: patterns.collect(), mentions: mentions(text) })
        };
        Theory {
            operations: declarations.map(|line| (mentions(line)[0].1, line)).collect(),
            axioms: text.split("\n\n").filter_map(axiom).collect(),
        }
    }
}

fn is_delimiter(character: char) -> bool {
    character.is_whitespace() || character == '(' || character == ')'
}

fn mentions(text: &'static str) -> Vec<Mention> {
    text.split(is_delimiter).filter_map(|word| word.split_once('.')).collect()
}

/// The sort that a letter stands for in the theory of `sort`.
pub(crate) fn sort_of(terms: &Terms, sort: Sort, letter: &str) -> Option<Sort> {
    let part = |index: usize| terms.parts(sort)[index];
    Some(match letter {
        "C" => sort,
        "E" => part(0),
        "V" => part(1),
        "K" => terms.sort(Compound::Set(part(0))),
        "W" => terms.sort(Compound::Set(part(1))),
        _ => return None,
    })
}

/// Writes a theory's text for one sort.
pub(crate) fn instantiate(terms: &Terms, sort: Sort, text: &str, script: &mut String) {
    for piece in text.split_inclusive(|character| is_delimiter(character) || character == '.') {
        match sort_of(terms, sort, &piece[..piece.len() - 1]) {
            Some(sort) => script.extend([&terms.smtlib_sort(sort), &piece[1..]]),
            None => script.push_str(piece),
        }
    }
    script.push('\n');
}
