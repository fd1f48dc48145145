use heaplight_source::Span;
use serde::Serialize;
use ts_rs::TS;

/// Why a step fails. Code in its sentences stands between backticks.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// Names the missing resource, or the fact that may be false.
    pub headline: String,
    pub needed: Vec<Need>,
    /// The chunks, as formulas over the program's variables.
    pub held: Vec<Clue>,
    /// The path conditions about the goal's values.
    pub known: Vec<Clue>,
    /// Where the permission went, or where the goal's values come from.
    pub clues: Vec<Clue>,
    /// Values that satisfy every path condition, and not the goal. No run need have them.
    pub unproven_state: Option<Vec<Valuation>>,
}

/// One conjunct of what was being checked.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Need {
    pub text: String,
    pub span: Span,
    pub status: NeedStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum NeedStatus {
    Met,
    Failed,
    /// It comes after the failed one.
    Waiting,
}

/// A sentence or a formula, and the source that it stems from.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Clue {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Valuation {
    /// Such as `x`, `x.next.val` or `old(x.val)`.
    pub name: String,
    /// A literal, or the first name of the same object. None for an object not named before.
    pub value: Option<String>,
}

/// A change to the program's text.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Fix {
    pub label: String,
    /// Last in the text first, so that one does not move the next.
    pub insertions: Vec<Insertion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Insertion {
    pub offset: u32,
    pub text: String,
}

/// A proved goal, and path conditions that are enough to prove it.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Support {
    pub purpose: String,
    pub goal: String,
    pub facts: Vec<Clue>,
}

/// Whether an assertion holds in a state.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Ruling {
    /// None if the question is not valid, or Z3 gave up.
    pub holds: Option<bool>,
    pub sentence: String,
    pub unproven_state: Option<Vec<Valuation>>,
}

impl Fix {
    pub fn applied_to(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for insertion in &self.insertions {
            text.insert_str(insertion.offset as usize, &insertion.text);
        }
        text
    }
}
