//! Whoever takes an assertion must find the same permissions and credits in it as whoever gave it.
//! So they cannot depend on a word that means one thing to the giver and another to the taker.

use heaplight_source::Refusal;

use crate::typed::{Program, StatementKind, Term, TermKind, resources, substatements};

pub fn find_disagreement(program: &Program) -> Option<Refusal> {
    let (part, feature) = if let Some(part) = depending_on_old(program) {
        (part, "In a monitor invariant, a permission or a credit that depends on `old`")
    } else {
        (depending_on_wait_level(program)?, "A credit that depends on `waitlevel`")
    };
    Some(crate::unsupported(part.span, feature))
}

/// In a monitor invariant, each thread has its own `old`.
fn depending_on_old(program: &Program) -> Option<&Term> {
    let mut invariants = program.classes.iter().map(|class| &class.invariants);
    invariants.find_map(|claims| depending_on(claims, |kind| matches!(kind, TermKind::Old)).next())
}

/// Handing on a credit or a debt changes `waitlevel`.
fn depending_on_wait_level(program: &Program) -> Option<&Term> {
    let mut contracts: Vec<_> = program.methods.iter().map(|method| &method.contract).collect();
    for statement in program.methods.iter().flat_map(|method| substatements(&method.body)) {
        if let StatementKind::While(_, contract, _) = &statement.kind {
            contracts.push(contract);
        }
    }
    contracts
        .into_iter()
        .flat_map(|it| [&it.preconditions, &it.postconditions, &it.invariants])
        .flat_map(|claims| depending_on(claims, |kind| matches!(kind, TermKind::WaitLevel)))
        .find(|part| matches!(part.kind, TermKind::Credit))
}

/// The permissions and credits that have such a word in them, or in a condition above them.
fn depending_on(claims: &[Term], is_word: fn(&TermKind) -> bool) -> impl Iterator<Item = &Term> {
    let depending = resources(claims).into_iter().filter(move |it| {
        it.part.mentions(is_word) || it.guards.iter().any(|(guard, _)| guard.mentions(is_word))
    });
    depending.map(|it| it.part)
}
