//! A proof is vacuous if no run gets to what it proves. A *probe* puts an error at such a place, and
//! must then not verify.

use heaplight_api::Language;
use heaplight_c::Overflow;
use heaplight_outline::{Kind, Meaning, Node};
use heaplight_source::Span;

use super::{Expected, Subject, Trial, insertion};
use crate::finding::Reason;

/// Fixed code that starts so is meant not to be reached.
const ERRORS: [&[&str]; 6] = [
    &["reach_error"],
    &["__VERIFIER_error"],
    &["__assert_fail"],
    &["assert", "false"],
    &["assert", "(", "0", ")"],
    &["assert", "(", "false", ")"],
];

pub(super) fn trials(subject: &Subject) -> Vec<Trial> {
    match (subject.answer.language, subject.request.programs.len()) {
        (Language::C, 1) => in_c(subject),
        (Language::C, _) => Vec::new(),
        _ => with_contracts(subject),
    }
}

fn with_contracts(subject: &Subject) -> Vec<Trial> {
    let answer = subject.answer;
    let mut trials = Vec::new();
    let mut probe = |offset, text, place| {
        let variants = vec![subject.edited(vec![insertion(offset, text)])];
        trials.push(Trial {
            variants,
            expected: Expected::NotVerified,
            finding: (place, Reason::Vacuous),
        });
    };
    for &(span, member) in &subject.calls.members {
        let Some(body) = member.body.filter(|_| answer.has_fixed_text(span)) else { continue };
        let is_forever = |it: &Node| answer.outline.tokens.words(it.span) == ["(", "true", ")"];
        match member.meaning {
            Meaning::Function => probe(body.start, "ensures false", member.name),
            Meaning::Method if answer.fixed_phrases(body).any(is_forever) => {
                probe(body.start + 1, "assert false;", member.name);
            }
            Meaning::Method => probe(body.end - 1, "assert false", member.name),
            _ => {}
        }
    }
    for place in under_free_conditions(subject) {
        probe(place.start, "assert false;", place);
    }
    trials
}

/// The first fixed statement of each block whose condition or invariant the student can change.
fn under_free_conditions(subject: &Subject) -> Vec<Span> {
    let answer = subject.answer;
    let mut places = Vec::new();
    for node in &answer.outline.nodes {
        let block = match (&node.kind, node.parent) {
            (Kind::Loop { body, .. }, _) => Some((node.span.start, *body)),
            (Kind::Arm(_), Some(parent)) => {
                let condition = &answer.outline.nodes[parent + 1];
                Some((condition.span.start, node.span)).filter(|_| !answer.is_fixed(condition.span))
            }
            _ => None,
        };
        if let Some((start, body)) = block
            && !answer.is_fixed(Span { start, end: body.start })
        {
            places.extend(statements(subject, body).next().map(|first| first.span));
        }
    }
    places
}

/// The statements that start with fixed text, and that lie directly in a block.
fn statements<'a>(subject: &'a Subject, block: Span) -> impl Iterator<Item = &'a Node> {
    let answer = subject.answer;
    answer.outline.within(block).filter(move |node| {
        let tokens = answer.outline.tokens.within(node.span);
        let words = answer.outline.tokens.words(node.span);
        let parent = node.parent.map(|parent| answer.outline.nodes[parent].span);
        matches!(
            node.kind,
            Kind::Proof | Kind::Action { .. } | Kind::If | Kind::Loop { .. } | Kind::Jump(_)
        ) && parent.is_some_and(|parent| parent.contains(block))
            && tokens.first().is_some_and(|first| answer.is_fixed(first.span))
            && !ERRORS.iter().any(|error| words.starts_with(error))
            && !is_continuation(subject, node.span)
    })
}

/// Whether a statement follows `else` or a label, so that none can be put before it.
fn is_continuation(subject: &Subject, statement: Span) -> bool {
    let tokens = &subject.answer.outline.tokens;
    let before = tokens.position(statement.start).checked_sub(1).map(|it| tokens[it].text);
    match subject.answer.language {
        Language::C => !matches!(before, Some(";" | "{" | "}")),
        _ => before == Some("else") || tokens.words(statement)[0] == "elseif",
    }
}

fn in_c(subject: &Subject) -> Vec<Trial> {
    let probe = |place: Span| Trial {
        variants: vec![subject.asking_reachability(vec![insertion(place.start, "reach_error();")])],
        expected: Expected::Failed,
        finding: (place, Reason::Vacuous),
    };
    waypoints(subject).into_iter().map(probe).chain(dropped_runs(subject)).collect()
}

/// The fixed statements that a run must reach: the first after each gap, and the last of `main`.
fn waypoints(subject: &Subject) -> Vec<Span> {
    let answer = subject.answer;
    let blocks = answer.outline.nodes.iter().filter_map(|node| match &node.kind {
        Kind::Member(member) => Some((member.body?, answer.outline.text(member.name) == "main")),
        Kind::Block => Some((node.span, false)),
        _ => None,
    });
    let mut places = Vec::new();
    for (block, is_main) in blocks {
        let mut last = None;
        for statement in statements(subject, block) {
            let origin = answer.origins[answer.outline.tokens.position(statement.span.start)];
            if answer.task.regions.iter().any(|region| Some(region[0]) == origin) {
                places.push(statement.span);
            }
            last = Some(statement.span);
            // What follows is reached by a jump, if at all.
            if matches!(statement.kind, Kind::Jump(_)) {
                break;
            }
        }
        places.extend(last.filter(|last| is_main && !places.contains(last)));
    }
    places
}

/// Under a named property, runs with undefined behaviour do not count. The student's code may not
/// use that to be rid of the awkward inputs.
fn dropped_runs(subject: &Subject) -> Option<Trial> {
    let mut request = subject.request.clone();
    let options = &mut request.options;
    let ignores_overflow = options.overflow == Some(Overflow::Ignore);
    if options.properties.is_empty() && options.error_label.is_none() && !ignores_overflow {
        return None;
    }
    (options.properties, options.error_label) = (Vec::new(), None);
    options.overflow.take_if(|_| ignores_overflow);
    options.domain = Default::default();
    let answer = subject.answer;
    let given =
        answer.task.outline.nodes.iter().map(|it| answer.task.outline.tokens.words(it.span));
    let given: Vec<_> = given.collect();
    let phrases = answer.outline.nodes.iter().filter(|node| node.kind.is_phrase());
    let written = phrases.map(|node| node.span).filter(|&span| {
        !answer.is_fixed(span) && !given.contains(&answer.outline.tokens.words(span))
    });
    let written: Vec<Span> = written.collect();
    let finding = (*written.first()?, Reason::Undefined(String::new()));
    Some(Trial { variants: vec![request], expected: Expected::NoErrorIn(written), finding })
}
