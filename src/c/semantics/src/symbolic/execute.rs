//! The meaning of each action on terms.

use heaplight_c::{
    Action, Expression, InputSource, Operation, Program, Scalar, Valuation, VariableId,
};
use heaplight_logic::Term;
use heaplight_solver::bits::value_of;

/// What a symbolic state must be able to do. Where an address comes with its expression, a valid
/// access lies in the object of [`Expression::base`].
pub trait Effects: Valuation {
    fn assign(&mut self, target: VariableId, value: Term);

    /// The value of an [`Action::Input`].
    fn input(&mut self, target: VariableId, source: &InputSource) -> Term;

    /// The value of an operation that cannot be computed.
    fn approximate(
        &mut self,
        target: VariableId,
        operation: &Operation,
        arguments: &[Term],
    ) -> Term;

    fn store(&mut self, address: &Expression, at: Term, value: Term);

    /// Without a byte, the contents become arbitrary.
    fn fill(&mut self, address: &Expression, at: Term, size: Term, byte: Option<Term>);

    /// Each pair is the destination and the source.
    fn copy(&mut self, addresses: [&Expression; 2], at: [Term; 2], size: Term);

    /// For the object in whose region the address lies.
    fn set_header(&mut self, at: Term, header: Term);

    /// A call of code that we do not have.
    fn external(&mut self, name: &str, arguments: &[Term], may_write: bool);
}

/// Runs an action, and gives the condition that it assumes.
///
/// The caller deals with calls and threads, spells allocations out with an
/// [`crate::Allocator`], and goes no further after an action that ends the run.
pub fn execute(program: &Program, state: &mut impl Effects, action: &Action) -> Term {
    let terms = state.terms().clone();
    let operands: Vec<Term> = match action {
        Action::Error { .. } => Vec::new(),
        _ => action.expressions().into_iter().map(|operand| operand.to_term(state)).collect(),
    };
    match action {
        Action::Assume { holds: true, .. } => return operands[0],
        Action::Assume { .. } => return terms.not(operands[0]),
        Action::Assign { target, .. } => state.assign(*target, operands[0]),
        Action::Input { target, source } => {
            let value = state.input(*target, source);
            state.assign(*target, value);
        }
        Action::Approximate { target, operation, .. } => {
            let known: Option<Vec<u64>> = operands.iter().map(|&it| value_of(&terms, it)).collect();
            let value = match known.and_then(|arguments| operation.evaluate(&arguments)) {
                Some(exact) => program[*target].scalar.term(&terms, exact),
                None => state.approximate(*target, operation, &operands),
            };
            state.assign(*target, value);
        }
        Action::Store { address, .. } => state.store(address, operands[0], operands[1]),
        Action::Fill { address, byte, .. } => {
            let byte =
                byte.as_ref().map(|it| it.scalar.convert_term(&terms, operands[2], Scalar::BYTE));
            state.fill(address, operands[0], operands[1], byte);
        }
        Action::Copy { destination, source, .. } => {
            state.copy([destination, source], [operands[0], operands[1]], operands[2])
        }
        Action::SetHeader { .. } => state.set_header(operands[0], operands[1]),
        Action::Release { .. } => state.set_header(operands[0], program.pointer.term(&terms, 0)),
        Action::External { name, arguments, writes } => {
            state.external(name, &operands[..arguments.len()], !writes.is_empty())
        }
        Action::Skip | Action::Error { .. } | Action::Exit { .. } | Action::Unsupported { .. } => {}
        Action::Allocate { .. } | Action::Call { .. } | Action::Thread(_) => {
            unreachable!("the caller deals with it")
        }
    }
    Term::TRUE
}
