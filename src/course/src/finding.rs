//! Why an answer is not accepted, and the sentence for each reason.

use heaplight_outline::Trust;
use heaplight_source::Span;

pub(crate) type Finding = (Span, Reason);

#[derive(Clone, Debug)]
pub(crate) enum Reason {
    OtherLanguage,
    NothingFixed,
    UnknownAllowance(String),
    /// With the task's line that is missing.
    Changed(String),
    Extended(String),
    Moved(String),
    Redeclared(String),
    Trusted(Trust, String),
    Precondition(String),
    Jump(String),
    EndsTheRun(String),
    MayNotEnd {
        is_loop: bool,
        has_clause: bool,
    },
    FunctionMayNotEnd,
    Vacuous,
    Undefined(String),
    HiddenClient(usize),
    WrongVariant(usize),
    /// A hidden client or a wrong variant could not be put into the answer.
    Misfit(String),
    Unfinished(String),
}

impl std::fmt::Display for Reason {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        use Reason::*;
        out.write_str(&match self {
            OtherLanguage => "The answer is not in the exercise's language.".into(),
            NothingFixed => "The task has no fixed region, so any program would do.".into(),
            UnknownAllowance(word) => format!(
                "The task allows `{word}`, which is none of `preconditions`, `assumptions`, \
                 `endless` and `jumps`."
            ),
            Changed(line) => format!("A fixed region is changed, at `{line}`."),
            Extended(line) => format!("The fixed `{line}` is extended, which changes its meaning."),
            Moved(line) => {
                format!("The fixed `{line}` is in another block or member than in the task.")
            }
            Redeclared(name) => format!(
                "This `{name}` would change what the fixed text means. Choose another name."
            ),
            Trusted(trust, text) => trusted(*trust, text),
            Precondition(name) => format!(
                "`{name}` must work under the precondition that the task gives, so it cannot get \
                 this one."
            ),
            Jump(word) => format!("This `{word}` could skip fixed code."),
            EndsTheRun(name) => format!("`{name}` can end a run before it gets to the fixed code."),
            MayNotEnd { is_loop, has_clause } => format!(
                "This {} could not be shown to end, and a proof says nothing of runs that do not. {}",
                if *is_loop { "loop" } else { "recursion" },
                if *has_clause { "Give it a `decreases` clause." } else { "Let it count to a bound." }
            ),
            FunctionMayNotEnd => "The proof needs a function that could not be shown to end.".into(),
            Vacuous => "No run was found that gets here, so the proof may be empty.".into(),
            Undefined(message) => format!("The proof leaves out the runs that fail here: {message}"),
            HiddenClient(number) => format!(
                "The answer is too weak for the lecturer's client {number}, which does not verify."
            ),
            WrongVariant(number) => {
                format!("The answer's specification accepts the lecturer's wrong variant {number}.")
            }
            Misfit(why) => format!("A hidden test does not fit the answer: {why}"),
            Unfinished(why) => format!("The grading could not finish. {why}"),
        })
    }
}

fn trusted(trust: Trust, text: &str) -> String {
    match trust {
        Trust::Assumption | Trust::Axiom => {
            format!("`{text}` takes on trust what is to be proved.")
        }
        Trust::NoBody => format!("`{text}` has no body, so its contract is never proved."),
        Trust::InhaleExhale => "`[A, B]` assumes `A` but proves only `B`.".into(),
        Trust::Termination => format!("`{text}` leaves termination unproved."),
        Trust::Directive => format!("`{text}` can change how the fixed text is read."),
    }
}
