//! Which functions depend on which, directly or through the predicates that they unfold.

use heaplight_ivl::{Cycles, ExpressionKind, FunctionId, Part, PredicateId, Program, Resource};

use crate::member::Member;

pub struct Calls {
    /// Callees come before their callers, and the functions that axioms depend on before all others.
    pub order: Vec<FunctionId>,
    cycles: Cycles,
    supports_axioms: Vec<bool>,
}

impl Calls {
    /// The graph has a node for each function, and then one for each predicate.
    pub fn new(program: &Program) -> Calls {
        let functions = (0..program.functions.len()).map(FunctionId).map(Member::Function);
        let predicates = (0..program.predicates.len()).map(PredicateId).map(Member::Predicate);
        let uses: Vec<Vec<usize>> =
            functions.chain(predicates).map(|it| used(program, it.interface(program))).collect();
        let edges = (0..).zip(&uses).flat_map(|(user, all)| all.iter().map(move |&it| (user, it)));
        let cycles = Cycles::new(uses.len(), edges);

        let mut supports_axioms = vec![false; uses.len()];
        let mut waiting =
            used(program, program.axioms.iter().map(|it| (&it.body).into()).collect());
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut supports_axioms[node], true) {
                waiting.extend(&uses[node]);
            }
        }

        let nodes = cycles.components.iter().flatten().copied();
        let mut order: Vec<_> =
            nodes.filter(|&node| node < program.functions.len()).map(FunctionId).collect();
        order.sort_by_key(|function| !supports_axioms[function.0]);
        Calls { order, cycles, supports_axioms }
    }

    /// Functions that can reach each other have the same number.
    pub fn cycle(&self, function: FunctionId) -> usize {
        self.cycles.number(function.0)
    }

    /// Whether an axiom depends on the function.
    pub(crate) fn supports_axioms(&self, function: FunctionId) -> bool {
        self.supports_axioms[function.0]
    }
}

/// The nodes that these parts apply or unfold.
fn used(program: &Program, parts: Vec<Part>) -> Vec<usize> {
    let node = |part: Part| {
        let Part::Expression(expression) = part else { return None };
        match &*expression.kind {
            ExpressionKind::Apply { function, .. } => Some(function.0),
            ExpressionKind::Unfolding(access, _) => match access.location.resource {
                Resource::Predicate(predicate) => Some(program.functions.len() + predicate.0),
                _ => None,
            },
            _ => None,
        }
    };
    parts.into_iter().flat_map(Part::descendants).filter_map(node).collect()
}
