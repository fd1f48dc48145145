//! The inputs of a failing run of a C program: what they are, what to type, and a harness for GCC.

mod harness;
mod names;
mod typed;

use heaplight_c::Program;
use heaplight_reach::Bug;
use heaplight_source::{Sources, Span};
use serde::Serialize;
use ts_rs::TS;

pub use harness::Harness;
use typed::Typed;

const MOST_SHOWN: usize = 24;

#[derive(Clone, Debug, Serialize, TS)]
pub struct InputView {
    /// Such as `day = 29`.
    pub text: String,
    pub span: Option<Span>,
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InputsView {
    /// The first ones, in the order in which the run gets them.
    pub inputs: Vec<InputView>,
    pub count: u32,
    /// A sentence that says what to type, if the run reads the standard input.
    pub typing: Option<String>,
}

impl InputsView {
    pub fn of(program: &Program, sources: &Sources, bug: &Bug) -> InputsView {
        let named = names::name_inputs(program, &bug.run);
        let typed = if skips_inputs(bug) { None } else { Typed::of(program, &bug.run.choices) };
        let listed = names::list(program, &named);
        let view = |(text, span): &(String, Option<Span>)| InputView {
            text: text.clone(),
            span: *span,
            line: span.map(|span| sources.position(span.start).line),
        };
        InputsView {
            inputs: listed.iter().take(MOST_SHOWN).map(view).collect(),
            count: listed.len() as u32,
            typing: typed.as_ref().map(Typed::instruction),
        }
    }

    /// For the message of an error. Inputs from one line share its number.
    pub fn sentences(&self) -> Vec<String> {
        let groups = self.inputs.chunk_by(|one, next| one.line == next.line).map(|group| {
            let texts: Vec<_> = group.iter().map(|input| format!("`{}`", input.text)).collect();
            let place = group[0].line.map_or(String::new(), |line| format!(" (line {line})"));
            texts.join(", ") + &place
        });
        let list = groups.collect::<Vec<_>>().join("; ");
        let inputs = match self.count as usize {
            0 => None,
            1..=MOST_SHOWN => Some(format!("The run has {list}.")),
            count => Some(format!("The first of the run's {count} inputs are {list}.")),
        };
        inputs.into_iter().chain(self.typing.clone()).collect()
    }
}

/// Whether the run leaps over rounds of a loop that read inputs.
fn skips_inputs(bug: &Bug) -> bool {
    bug.leaps.iter().any(|leap| leap.choices_per_round > 0)
}

/// As in C source, between these quotes. The result has no backtick and cannot end a comment.
fn quoted(bytes: &[u8], quote: char) -> String {
    let escape = |&byte: &u8| match byte {
        b'\n' => "\\n".into(),
        b'\t' => "\\t".into(),
        b'\\' => "\\\\".into(),
        _ if byte == quote as u8 => format!("\\{quote}"),
        b' '..=b'~' if byte != b'`' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("{quote}{}{quote}", bytes.iter().map(escape).collect::<String>())
}

/// So that `strtod` gives the same float again.
fn float_text(bits: u64, width: u8) -> String {
    match width {
        32 => format!("{:?}", f32::from_bits(bits as u32)),
        _ => format!("{:?}", f64::from_bits(bits)),
    }
}
