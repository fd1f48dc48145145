//! Both sides of a contract or an invariant must find the same permissions, credits and locks in it.
//! So these cannot depend on a word that means one thing to the giver and another to the taker.

use heaplight_source::Refusal;

use crate::typed::{Contract, Program, StatementKind, Term, TermKind, resources, substatements};

pub fn find_disagreement(program: &Program) -> Option<Refusal> {
    let refuse = |term: &Term, feature| Some(crate::unsupported(term.span, feature));
    for class in &program.classes {
        // Each thread has its own `old` there.
        let is_old = |kind: &TermKind| matches!(kind, TermKind::Old);
        if let Some(part) = depending_on(&class.invariants, is_old).next() {
            let feature = "In a monitor invariant, a permission or a credit that depends on `old`";
            return refuse(part, feature);
        }
    }
    for contract in contracts(program) {
        // Handing on a credit or a debt changes `waitlevel`.
        let is_wait_level = |kind: &TermKind| matches!(kind, TermKind::WaitLevel);
        for claims in [&contract.preconditions, &contract.postconditions, &contract.invariants] {
            let mut parts = depending_on(claims, is_wait_level);
            if let Some(credit) = parts.find(|part| matches!(part.kind, TermKind::Credit)) {
                return refuse(credit, "A credit that depends on `waitlevel`");
            }
        }
        let may_differ = |kind: &TermKind| matches!(kind, TermKind::WaitLevel | TermKind::Eval(_));
        if let Some(object) = contract.lock_changes.iter().find(|it| it.mentions(may_differ)) {
            return refuse(object, "`waitlevel` or `eval` in a `lockchange` clause");
        }
    }
    None
}

/// The contracts of all methods and loops.
fn contracts(program: &Program) -> Vec<&Contract> {
    let mut all = Vec::new();
    for method in &program.methods {
        all.push(&method.contract);
        for statement in substatements(&method.body) {
            if let StatementKind::While(_, contract, _) = &statement.kind {
                all.push(contract);
            }
        }
    }
    all
}

/// The permissions and credits that have such a word in them, or in a condition above them.
fn depending_on(claims: &[Term], is_word: fn(&TermKind) -> bool) -> impl Iterator<Item = &Term> {
    let depending = resources(claims).into_iter().filter(move |it| {
        it.part.mentions(is_word) || it.guards.iter().any(|(guard, _)| guard.mentions(is_word))
    });
    depending.map(|it| it.part)
}
