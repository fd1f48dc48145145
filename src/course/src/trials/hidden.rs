//! The lecturer's tests of a student's specification. A *client* must verify against it, and a
//! *wrong variant* of the code must not.

use heaplight_api::{Language, Program};
use heaplight_outline::{Kind, Meaning, Outline};
use heaplight_source::Span;

use super::{Edit, Expected, Subject, Trial, insertion};
use crate::finding::Reason;
use crate::task::Exercise;

pub(super) fn trials(subject: &Subject, exercise: &Exercise) -> Vec<Trial> {
    let trial = |edits, expected, reason| Trial {
        variants: vec![subject.edited(edits)],
        expected,
        finding: (Span::default(), reason),
    };
    let mut trials = Vec::new();
    for (number, text) in (1..).zip(&exercise.hidden) {
        let edits = read(subject, text, |client| with_client(subject, client));
        trials.push(trial(edits, Expected::Verified, Reason::HiddenClient(number)));
    }
    for (number, text) in (1..).zip(&exercise.wrong) {
        let edits = read(subject, text, |variant| overlaid(subject, variant));
        let expected = Expected::ErrorOutside(bystanders(subject, &edits));
        trials.push(trial(edits, expected, Reason::WrongVariant(number)));
    }
    trials
}

fn read(subject: &Subject, text: &str, edits: impl Fn(&Outline) -> Vec<Edit>) -> Vec<Edit> {
    let program = Program { name: String::new(), text: text.into() };
    subject.answer.language.read_outline(&program, &[], |outline| edits(outline))
}

/// What the student has named like a member or a class of the client is renamed. Otherwise the
/// client would be checked under the student's contract.
fn with_client(subject: &Subject, client: &Outline) -> Vec<Edit> {
    let answer = subject.answer;
    let classes = client.declarations.iter().filter(|it| it.meaning == Meaning::Type);
    let names = client.members().map(|(_, it)| it.name).chain(classes.map(|it| it.name));
    let mut names: Vec<&str> = names.map(|name| client.text(name)).collect();
    names.retain(|&name| answer.task.outline.tokens.iter().all(|token| token.text != name));
    let clashes = answer.outline.tokens.iter().filter(|token| names.contains(&token.text));
    let mut edits: Vec<Edit> = clashes.map(|it| (it.span, subject.unused_name(it.text))).collect();
    if edits.is_empty() {
        return overlaid(subject, client);
    }
    edits.push(appended(subject, client));
    edits
}

/// If the answer has the members of the overlay, they take their bodies from it. Otherwise it is
/// added at the end.
fn overlaid(subject: &Subject, overlay: &Outline) -> Vec<Edit> {
    let own = subject.answer.outline;
    let bodies = overlay.members().map(|(_, member)| {
        let name = full_name(overlay, member.name);
        let (_, twin) = own.members().find(|(_, it)| full_name(own, it.name) == name)?;
        Some((twin.body?, overlay.text(member.body?).into()))
    });
    let bodies: Option<Vec<Edit>> = bodies.collect();
    bodies.filter(|edits| !edits.is_empty()).unwrap_or_else(|| vec![appended(subject, overlay)])
}

fn appended(subject: &Subject, overlay: &Outline) -> Edit {
    let end = subject.answer.outline.tokens.everything().end;
    insertion(end, format!("\n{}", overlay.tokens.source))
}

/// The student's other methods and functions, at their places after the edits. They can see a
/// function's body, so an error in them says nothing of its contract. C has no contracts.
fn bystanders(subject: &Subject, edits: &[Edit]) -> Vec<Span> {
    let shifted = |offset: u32| {
        let before = edits.iter().filter(|(span, _)| span.start < offset);
        before.fold(offset, |at, (span, text)| at + text.len() as u32 - (span.end - span.start))
    };
    let members = subject.calls.members.iter().filter(|(span, member)| {
        subject.answer.language != Language::C
            && matches!(member.meaning, Meaning::Method | Meaning::Function | Meaning::Predicate)
            && !subject.answer.is_fixed(*span)
            && edits.iter().all(|(edited, _)| member.body != Some(*edited))
    });
    members.map(|(span, _)| Span { start: shifted(span.start), end: shifted(span.end) }).collect()
}

/// A member's name, after that of its class.
fn full_name<'a>(outline: &Outline<'a>, name: Span) -> (Option<&'a str>, &'a str) {
    let class = outline.around(name).find(|node| matches!(node.kind, Kind::Group));
    let first_name = |span| outline.tokens.within(span).iter().find(|token| token.is_name);
    (class.and_then(|class| Some(first_name(class.span)?.text)), outline.text(name))
}
