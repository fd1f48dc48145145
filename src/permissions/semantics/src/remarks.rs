//! What a run has to say beside its errors.

use heaplight_ivl::Program;
use heaplight_trace::Verdict;

use crate::findings::Findings;
use crate::member::Member;
use crate::termination::Limit;
use crate::vacuity::Vacuity;

pub struct Remarks<'a> {
    pub program: &'a Program,
    /// The functions that are not shown to end everywhere.
    pub limits: &'a [Limit],
    /// The members whose proofs lack only the termination of such a function.
    pub undecided: Vec<(Member, &'a Limit)>,
    pub vacuities: Vec<&'a Vacuity>,
}

impl<'a> Remarks<'a> {
    pub(crate) fn new(
        program: &'a Program,
        limits: &'a [Limit],
        of_declarations: &'a [Vacuity],
        findings: impl Iterator<Item = (Member, &'a Findings)>,
    ) -> Remarks<'a> {
        let vacuities = of_declarations.iter().collect();
        let mut remarks = Remarks { program, limits, undecided: Vec::new(), vacuities };
        // Under false axioms, no run reaches anything.
        let has_false_axiom = of_declarations.iter().any(|it| matches!(it, Vacuity::Axiom(_)));
        // A function may seem contradictory only because it relies on a contract that is wrong.
        let findings: Vec<_> = findings.collect();
        let has_faulty_function = findings.iter().any(|(member, findings)| {
            member.function(program).is_some() && findings.verdict() == Some(Verdict::Failed)
        });
        for (member, findings) in findings {
            let is_misled = has_faulty_function && matches!(member, Member::Function(_));
            if findings.verdict() == Some(Verdict::Unknown) && findings.undecided.is_none() {
                let is_needed = |it: &&Limit| Some(it.function) == findings.needs_termination;
                remarks.undecided.extend(limits.iter().find(is_needed).map(|it| (member, it)));
            } else if !has_false_axiom && !is_misled {
                remarks.vacuities.extend(&findings.vacuities);
            }
        }
        remarks
    }
}
