//! What is known of every call of a recursive function that returns.

use heaplight_c::{FunctionId, Program};
use heaplight_logic::{Term, Terms};

use crate::encode::{Call, substitute};

/// It relates the arguments and results of one call, or of an old and a new one.
#[derive(Clone)]
pub struct Summary {
    pub functions: Vec<FunctionId>,
    /// Each function's parameters and result, end to end.
    pub symbols: Vec<Term>,
    pub claim: Term,
}

impl Summary {
    /// The claim for all of these calls that it speaks of.
    pub fn instances(&self, terms: &Terms, calls: &[Call], program: &Program) -> Term {
        let of = |index: usize| calls.iter().filter(move |it| it.callee == self.functions[index]);
        let instance = |calls: &[&Call]| {
            let mut values = Vec::new();
            for call in calls {
                let arguments = &call.inputs[..program[call.callee].parameters.len()];
                values.extend(arguments.iter().chain(call.outputs.first()).map(|(_, term)| *term));
            }
            let all_return = terms.all(calls.iter().map(|call| call.returns));
            terms.implies(all_return, substitute(terms, self.claim, &self.symbols, &values))
        };
        match self.functions.len() {
            1 => terms.all(of(0).map(|call| instance(&[call]))),
            _ => terms.all(of(0).flat_map(|old| of(1).map(move |new| instance(&[old, new])))),
        }
    }
}
