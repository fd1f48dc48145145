use heaplight_interpreter::{FailingRun, Fault, Finding, Step, StepKind, Undecided};
use heaplight_ivl::{Program, is_generated, written_name};
use heaplight_source::{Sources, Span};

use super::names::Names;

/// A longer list of inputs is cut short. The first step of the run shows them all.
const MOST_INPUTS: usize = 10;

const LONGEST_EXCERPT: usize = 90;

/// What follows "This is a bug:".
pub fn bug(sources: &Sources, names: &Names, run: &FailingRun) -> String {
    let mut inputs: Vec<_> = names.inputs().iter().map(|input| format!("`{input}`")).collect();
    if inputs.len() > MOST_INPUTS {
        inputs.splice(MOST_INPUTS.., ["more".into()]);
    }
    let mut premises = Vec::new();
    if !inputs.is_empty() {
        premises.push(format!("with {}, ", listed(&inputs)));
    }
    if run.steps.iter().any(|step| step.thread > 0) {
        premises.push("in one schedule of the threads, ".into());
    }
    premises.concat() + &failure(sources, names, run, &occasion(sources, run))
}

/// For the step that fails, which says where it is by itself.
pub fn failure_alone(sources: &Sources, names: &Names, run: &FailingRun) -> String {
    format!("Here {}", failure(sources, names, run, ""))
}

fn failure(sources: &Sources, names: &Names, run: &FailingRun, occasion: &str) -> String {
    let failure = &run.failure;
    let text = excerpt(sources, failure.span);
    let what = match failure.fault {
        Fault::False => format!("the claim `{text}` is false"),
        Fault::NotOwned => format!("`{text}` needs a permission that is not owned"),
        Fault::TooLittle { needed, owned } => {
            let owned = if *owned.numer() == 0 { "none".into() } else { names.amount(owned) };
            format!(
                "`{text}` needs more permission ({}) than is left ({owned})",
                names.amount(needed)
            )
        }
        Fault::NullReceiver => format!("`{text}` has a null receiver"),
        Fault::DivisionByZero => format!("`{text}` divides by zero"),
        Fault::OutOfBounds => format!("`{text}` is out of bounds"),
        Fault::MissingKey => format!("`{text}` looks up a key that is not in the map"),
        Fault::BadAmount => format!("the amount `{text}` is not positive"),
        Fault::NotInjective => format!("`{text}` names the same location twice"),
        Fault::Endless => {
            format!("`{text}` is applied within itself to the same arguments, and so never ends")
        }
        Fault::MeasureNotSmaller => format!("the measure of `{text}` does not get smaller"),
        Fault::Deadlock => format!("`{text}` waits for ever"),
        Fault::LockNotHeld => format!("`{text}` needs a lock that the thread does not hold"),
        Fault::NotShared => format!("`{text}` locks an object that is not shared"),
        Fault::AlreadyShared => format!("`{text}` shares an object that is shared already"),
        Fault::EmptyBounds => format!("no lock level fits the bounds of `{text}`"),
        Fault::NotJoinable => format!("`{text}` joins a thread that was joined before"),
    };
    let within = match failure.within.last() {
        Some(&outermost) => format!(" inside `{}`", excerpt(sources, outermost)),
        None => String::new(),
    };
    let mut values = Vec::new();
    let mentions =
        |name: &str| text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == name);
    for (name, value) in failure.bindings.iter().filter(|(name, _)| !is_generated(name)) {
        if mentions(written_name(name)) && names.number(value).is_none() {
            values.push(format!("`{}` is `{}`", written_name(name), names.show(value)));
        }
    }
    // The parts of a macro all have the span of its use.
    for (span, value) in failure.operands.iter().filter(|(span, _)| *span != failure.span) {
        let (operand, shown) = (excerpt(sources, *span), names.show(value));
        let told = format!("`{operand}` is `{shown}`");
        if operand != shown
            && !operand.is_empty()
            && names.number(value).is_none()
            && !values.contains(&told)
        {
            values.push(told);
        }
    }
    let values = if values.is_empty() { String::new() } else { format!(": {}", listed(&values)) };
    format!("{what}{within}{occasion}{values}.")
}

fn occasion(sources: &Sources, run: &FailingRun) -> String {
    let Some(last) = run.steps.last() else { return String::new() };
    let line = |span: Span| sources.position(span.start).line;
    let outermost = *run.failure.within.last().unwrap_or(&run.failure.span);
    let own = line(if last.span.contains(outermost) { outermost } else { last.span });
    match last.kind {
        StepKind::Call(_) => format!(" at the call on line {own}"),
        StepKind::Invariant(0) => format!(" in the invariant on line {own}, before the loop"),
        StepKind::Invariant(rounds) => {
            format!(" in the invariant on line {own}, after {}", iterations(rounds))
        }
        StepKind::Postcondition => format!(" in the postcondition on line {own}"),
        StepKind::Start => format!(" on line {}", line(outermost)),
        _ => format!(" on line {own}"),
    }
}

pub fn step(sources: &Sources, program: &Program, step: &Step) -> String {
    let text = excerpt(sources, step.span);
    match step.kind {
        StepKind::Start => "Start in a state that meets the precondition.".into(),
        StepKind::Statement => format!("Run `{text}`."),
        StepKind::Evaluation => format!("Evaluate `{text}`."),
        StepKind::Branch(value) => format!("The condition `{text}` is {value}."),
        StepKind::Invariant(0) => "Check the invariant before the loop.".into(),
        StepKind::Invariant(rounds) => format!("Check the invariant after {}.", iterations(rounds)),
        StepKind::Measure => "Compare the loop's measure with that of the iteration before.".into(),
        StepKind::Call(method) => {
            format!("Run `{text}`, and check the precondition of `{}`.", program[method].name)
        }
        StepKind::Postcondition => "Check the postcondition.".into(),
        StepKind::Supposition => "Try the wand out: suppose that its left side is given.".into(),
        StepKind::Blocked => format!("The thread waits at `{text}`, and no thread can go on."),
    }
}

/// The headline and the sentence for a member in which no run was found to fail.
pub fn without_a_run(member: &str, finding: &Finding) -> (String, String) {
    let obstacle = finding.undecided.map(|reason| match reason {
        Undecided::Budget => "they are too long",
        Undecided::LargeNumber => "their values grow too large",
        Undecided::UnboundedQuantifier => "a quantifier ranges over too many values",
        Undecided::Uninterpreted => "the axioms leave the value of a function open",
        Undecided::TrustedTermination => "a function does not end",
        Undecided::Annotations => "they depend on which predicates and wands are held",
        Undecided::Environment => "they depend on a state outside the member",
    });
    let runs = match finding.passed {
        0 => {
            let reason = obstacle.unwrap_or("no small state was found to meet the assumptions");
            let sentence = format!("The runs of `{member}` could not be judged, as {reason}.");
            return ("No failing run was found.".into(), sentence);
        }
        1 => "1 run".into(),
        count => format!("{count} runs"),
    };
    let others = obstacle.map_or(String::new(), |it| format!(" Others were not judged, as {it}."));
    let sentence = format!(
        "`{member}` passed {runs} on small inputs, and failed none. It may lack only an \
         annotation, such as an invariant, a `fold` or a lemma.{others}"
    );
    ("The code may be right.".into(), sentence)
}

/// The source text on one line.
pub fn excerpt(sources: &Sources, span: Span) -> String {
    let text =
        sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ").replace('`', "'");
    match text.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn iterations(count: usize) -> String {
    if count == 1 { "1 iteration".into() } else { format!("{count} iterations") }
}

fn listed(items: &[String]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}
