//! The lecturer's tests of a student's specification. A *client* must verify against it, and a
//! *wrong variant* of the code must not.

use heaplight_api::{Program, Request};
use heaplight_outline::{Kind, Outline};
use heaplight_source::Span;

use super::{Edit, Expected, Subject, Trial, insertion};
use crate::finding::Reason;
use crate::task::Exercise;

pub(super) fn trials(subject: &Subject, exercise: &Exercise) -> Vec<Trial> {
    let trial = |text: &String, expected, reason| Trial {
        variants: vec![overlaid(subject, text)],
        expected,
        finding: (Span::default(), reason),
    };
    let clients = (1..).zip(&exercise.hidden);
    let clients =
        clients.map(|(number, it)| trial(it, Expected::Verified, Reason::HiddenClient(number)));
    let variants = (1..).zip(&exercise.wrong);
    let variants =
        variants.map(|(number, it)| trial(it, Expected::Failed, Reason::WrongVariant(number)));
    clients.chain(variants).collect()
}

/// If the answer has the members of the text, they take their bodies from it. Otherwise the text is
/// added at the end.
fn overlaid(subject: &Subject, text: &str) -> Request {
    let own = subject.answer.outline;
    let program = Program { name: String::new(), text: text.into() };
    let replaced = subject.answer.language.read_outline(&program, &[], |overlay| {
        let mut edits: Vec<Edit> = Vec::new();
        for (_, member) in overlay.members() {
            let name = full_name(overlay, member.name);
            let (_, twin) = own.members().find(|(_, it)| full_name(own, it.name) == name)?;
            edits.push((twin.body?, overlay.text(member.body?).into()));
        }
        Some(edits).filter(|edits| !edits.is_empty())
    });
    let end = own.tokens.everything().end;
    subject.edited(replaced.unwrap_or_else(|| vec![insertion(end, format!("\n{text}"))]))
}

/// A member's name, after that of its class.
fn full_name<'a>(outline: &Outline<'a>, name: Span) -> (Option<&'a str>, &'a str) {
    let class = outline.around(name).find(|node| matches!(node.kind, Kind::Group));
    let first_name = |span| outline.tokens.within(span).iter().find(|token| token.is_name);
    (class.and_then(|class| Some(first_name(class.span)?.text)), outline.text(name))
}
