//! The verdict on each check of a C program: "Assertions hold. Line 5 can overflow."

use heaplight_c::{Check, Edge, Fault};
use heaplight_reach::Method;
use heaplight_source::{Sources, Span};
use heaplight_trace::Verdict;
use serde::Serialize;
use ts_rs::TS;

pub enum CheckState<'program> {
    Holds,
    /// A run takes this error edge.
    Fails(&'program Edge),
    /// With the reason, once there is one.
    Unknown(Option<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CheckView {
    pub check: Check,
    pub verdict: Verdict,
    pub sentence: String,
    /// The search that decided it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub by: Option<Method>,
    /// Where it fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub span: Option<Span>,
}

impl CheckView {
    pub fn new(check: Check, state: CheckState, sources: &Sources) -> CheckView {
        let (claim, subject) = match check {
            Check::Assertions => ("Assertions hold.", "Assertions are"),
            Check::Memory => ("Memory is safe.", "Memory safety is"),
            Check::Leaks => ("No memory leaks.", "Leaks are"),
            Check::Division => ("Nothing is divided by zero.", "Division is"),
            Check::Shifts => ("Shifts are valid.", "Shifts are"),
            Check::Overflow => ("Nothing overflows.", "Overflow is"),
            Check::Other => ("Nothing else is undefined.", "Other undefined behaviour is"),
        };
        let view = |verdict, sentence| CheckView { check, verdict, sentence, by: None, span: None };
        match state {
            CheckState::Holds => view(Verdict::Verified, claim.into()),
            CheckState::Fails(edge) => {
                let line = sources.position(edge.span.start).line;
                let deed = deed_at(edge);
                let sentence = format!("Line {line} can {deed}.");
                CheckView { span: Some(edge.span), ..view(Verdict::Failed, sentence) }
            }
            CheckState::Unknown(reason) => {
                let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
                view(Verdict::Unknown, format!("{subject} undecided{reason}."))
            }
        }
    }
}

/// What a run does at an error, or at an edge whose access the machine has found invalid.
pub fn deed_at(edge: &Edge) -> &'static str {
    edge.action.fault().map_or("use invalid memory", deed)
}

fn deed(fault: Fault) -> &'static str {
    match fault {
        Fault::Assertion => "fail an assertion",
        Fault::InvalidRead => "read invalid memory",
        Fault::InvalidWrite => "write to invalid memory",
        Fault::InvalidIndex => "index outside an array",
        Fault::StrayPointer => "move a pointer out of its object",
        Fault::InvalidFree => "free what it must not",
        Fault::LostMemory => "lose memory",
        Fault::Leak => "end with memory that is not freed",
        Fault::DivisionByZero => "divide by zero",
        Fault::BadShift => "shift by an invalid amount",
        Fault::Overflow(_) => "overflow",
        Fault::FloatConversion => "convert a number that does not fit",
        Fault::MissingReturn => "use a result that was never returned",
        Fault::BadArrayLength => "declare an array of invalid length",
        Fault::Unsequenced => "change and use a variable in no fixed order",
        Fault::BadArgument => "pass an invalid argument",
    }
}
