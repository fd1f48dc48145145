//! Only fixed text may tell the verifier to take something on trust.

use heaplight_outline::{Kind, Trust};
use heaplight_source::Sources;

use crate::answer::Answer;
use crate::finding::{Finding, Reason};
use crate::task::Allowance;

pub(super) fn check(answer: &Answer) -> Vec<Finding> {
    let sources = Sources::single("", answer.outline.tokens.source);
    let mut findings = Vec::new();
    for &(span, trust) in &answer.outline.trusted {
        let is_allowed = match trust {
            Trust::Termination => answer.task.allows(Allowance::Endless),
            Trust::Directive => false,
            _ => answer.task.allows(Allowance::Assumptions),
        };
        // All of such a member's contract is taken on trust, and all of an axiom's body.
        let mut owners = answer.outline.around(span);
        let owner = owners.find(|node| matches!(node.kind, Kind::Member(_) | Kind::Group));
        let next = answer.outline.nodes.iter().find(|node| node.span.start >= span.end);
        let whole = match trust {
            Trust::NoBody => owner.map_or(span, |node| node.span),
            Trust::Axiom if answer.outline.text(span) == "axiom" => {
                next.map_or(span, |body| span.to(body.span))
            }
            _ => span,
        };
        if !is_allowed && !answer.is_fixed(whole) {
            findings.push((span, Reason::Trusted(trust, sources.quote(span))));
        }
    }
    findings
}
