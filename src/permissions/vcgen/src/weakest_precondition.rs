//! The weakest precondition of a member in passive form, after Barnett and Leino, "Weakest-
//! Precondition of Unstructured Programs" (PASTE 2005).
//!
//! ```text
//! wp(assume F, Q) = F ⇒ Q
//! wp(check F, Q)  = F ∧ (F ⇒ Q)
//! wp(S; T, Q)     = wp(S, wp(T, Q))
//! W(block)        = wp(its commands, W(successor₁) ∧ … ∧ W(successorₙ))
//! ```
//!
//! No rule substitutes in `Q`, as there are no assignments. So branches share what follows them,
//! and the formula grows linearly.

use heaplight_logic::{Op, Term, Terms};

use crate::passive::{Block, Command};

/// `W` of the first block. The check with the number `n` counts only if `culprit = n`, so a proof
/// covers all checks, and a counterexample names one that fails.
///
/// `abbreviate` may replace a formula, whose depth it is told, by a name with the depth 0.
pub fn weakest_precondition(
    terms: &Terms,
    blocks: &[Block],
    culprit: Term,
    mut abbreviate: impl FnMut(Term, usize) -> (Term, usize),
) -> Term {
    let mut before = vec![(Term::TRUE, 0); blocks.len()];
    for (index, block) in blocks.iter().enumerate().rev() {
        let mut rest = Term::TRUE;
        let mut depth = 1;
        for &successor in &block.successors {
            rest = both(terms, rest, before[successor].0);
            depth = depth.max(before[successor].1 + 1);
        }
        for &command in block.commands.iter().rev() {
            (rest, depth) = abbreviate(of_command(terms, command, rest, culprit), depth + 1);
        }
        before[index] = (rest, depth);
    }
    before[0].0
}

fn of_command(terms: &Terms, command: Command, rest: Term, culprit: Term) -> Term {
    let formula = command.formula(terms);
    let assumed = terms.implies(formula, rest);
    let Command::Check { obligation, .. } = command else { return assumed };
    let counts = terms.equal(culprit, terms.int(obligation as i64));
    both(terms, terms.implies(counts, formula), assumed)
}

/// A conjunction that is not flattened, which would copy what is shared.
fn both(terms: &Terms, left: Term, right: Term) -> Term {
    match (left, right) {
        (Term::TRUE, other) | (other, Term::TRUE) => other,
        _ => terms.intern(Op::And, &[left, right]),
    }
}
