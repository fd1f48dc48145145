use heaplight_ivl::{Function, FunctionId, Method, MethodId, Name, Part, PredicateId, Program};
use heaplight_source::Span;

/// A declaration that is verified on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Function(FunctionId),
    Predicate(PredicateId),
    Method(MethodId),
}

impl Member {
    /// In the order of verification: the functions first, as the others rely on them.
    pub(crate) fn all(program: &Program, functions: &[FunctionId]) -> Vec<Member> {
        let predicates = (0..program.predicates.len()).map(PredicateId).map(Member::Predicate);
        let methods = (0..program.methods.len()).map(MethodId).map(Member::Method);
        functions.iter().copied().map(Member::Function).chain(predicates).chain(methods).collect()
    }

    pub fn name(self, program: &Program) -> &Name {
        match self {
            Member::Function(id) => &program[id].name,
            Member::Predicate(id) => &program[id].name,
            Member::Method(id) => &program[id].name,
        }
    }

    pub fn span(self, program: &Program) -> Span {
        match self {
            Member::Function(id) => program[id].span,
            Member::Predicate(id) => program[id].span,
            Member::Method(id) => program[id].span,
        }
    }

    /// The function whose proof this member is, or whose `decreases` clause it checks.
    pub fn function(self, program: &Program) -> Option<FunctionId> {
        match self {
            Member::Function(id) => Some(id),
            Member::Predicate(_) => None,
            Member::Method(id) => {
                program.decreases.iter().find(|(_, it)| it.check == Some(id)).map(|(id, _)| *id)
            }
        }
    }

    /// What those who use the member rely on. Of a function, that includes why it ends.
    pub(crate) fn interface(self, program: &Program) -> Vec<Part<'_>> {
        match self {
            Member::Function(id) => {
                let mut parts = text_of(&program[id]);
                if let Some(decreases) = program.decreases.get(&id) {
                    parts.extend(decreases.condition.iter().map(Part::from));
                    let check = decreases.check.and_then(|check| program[check].body.as_ref());
                    parts.extend(check.into_iter().flatten().map(Part::from));
                }
                parts
            }
            Member::Predicate(id) => program[id].body.iter().map(Part::from).collect(),
            Member::Method(id) => {
                let Method { preconditions, postconditions, .. } = &program[id];
                preconditions.iter().chain(postconditions).map(Part::from).collect()
            }
        }
    }
}

/// The contract and the body.
pub(crate) fn text_of(function: &Function) -> Vec<Part<'_>> {
    let contract = function.preconditions.iter().chain(&function.postconditions).map(Part::from);
    contract.chain(function.body.iter().map(Part::from)).collect()
}
