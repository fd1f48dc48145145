//! The calls within a cycle of functions, each with what is known where it is made.
//!
//! A call knows only of what is evaluated before it. That much is defined, as the engines check, and
//! the recursive calls in it have been shown to descend, so their postconditions hold by induction.

use heaplight_ivl::{
    Access, Assertion, AssertionKind, Expression, ExpressionKind, FunctionId, Operator, Part,
    Resource, Variable,
};
use heaplight_logic::Term;
use heaplight_solver::Facts;
use heaplight_source::Span;

use crate::fixed_heap::{FixedHeap, Store};
use crate::premises::Meaning;

/// How many definitions inside one another are looked into.
const DEEPEST_DEFINITION: usize = 3;

pub struct Call {
    /// Places in the cycle.
    pub caller: usize,
    pub callee: usize,
    /// The values of the caller's parameters, and of the callee's.
    pub before: Store,
    pub after: Store,
    pub facts: Facts,
    pub span: Span,
}

struct Walk<'a> {
    heap: &'a FixedHeap<'a>,
    cycle: &'a [FunctionId],
    meanings: &'a [Meaning],
    caller: usize,
    parameters: Store,
    facts: Facts,
    calls: Vec<Call>,
}

/// Where an expression stands.
#[derive(Clone)]
struct Place {
    store: Store,
    /// The condition under which it is evaluated.
    path: Term,
    /// How many definitions of other functions lead here.
    depth: usize,
}

pub fn calls(heap: &FixedHeap, cycle: &[FunctionId], meanings: &[Meaning]) -> Vec<Call> {
    let mut calls = Vec::new();
    for (caller, &id) in cycle.iter().enumerate() {
        let function = &heap.program[id];
        let store = Store::of(&function.parameters, &heap.constants(&function.parameters));
        let (parameters, facts) = (store.clone(), Facts::default());
        let mut walk = Walk { heap, cycle, meanings, caller, parameters, facts, calls };
        let place = Place { store, path: Term::TRUE, depth: 0 };
        walk.clauses(&function.preconditions, &place);
        if let Some(body) = &function.body {
            walk.expression(body, &place);
        }
        let result = std::slice::from_ref(&function.result);
        walk.clauses(&function.postconditions, &walk.for_any(result, &place));
        calls = walk.calls;
    }
    calls
}

impl Walk<'_> {
    fn learn(&mut self, fact: Term, place: &Place) {
        let terms = &self.heap.terms;
        for conjunct in terms.conjuncts(fact) {
            self.facts = self.facts.with(terms.implies(place.path, conjunct));
        }
    }

    fn given(&self, condition: &Expression, holds: bool, place: &Place) -> Place {
        let (terms, value) = (&self.heap.terms, self.heap.value(condition, &place.store));
        let path = terms.and(place.path, if holds { value } else { terms.not(value) });
        Place { path, ..place.clone() }
    }

    fn for_any(&self, variables: &[Variable], place: &Place) -> Place {
        let store = place.store.with(variables, &self.heap.constants(variables));
        Place { store, ..place.clone() }
    }

    fn binding(&mut self, variable: &Variable, value: &Expression, place: &Place) -> Place {
        self.expression(value, place);
        let store = place.store.with_one(variable, self.heap.value(value, &place.store));
        Place { store, ..place.clone() }
    }

    /// Each clause holds for what comes after it.
    fn clauses(&mut self, clauses: &[Assertion], place: &Place) {
        for clause in clauses {
            self.assertion(clause, place);
            self.learn(self.heap.facts(clause, &place.store, None), place);
        }
    }

    fn assertion(&mut self, assertion: &Assertion, place: &Place) {
        match &*assertion.kind {
            AssertionKind::Conditional { condition, then, otherwise } => {
                self.expression(condition, place);
                self.assertion(then, &self.given(condition, true, place));
                if let Some(otherwise) = otherwise {
                    self.assertion(otherwise, &self.given(condition, false, place));
                }
            }
            AssertionKind::Let { variable, value, body } => {
                let inner = self.binding(variable, value, place);
                self.assertion(body, &inner);
            }
            AssertionKind::All(parts) => self.clauses(parts, place),
            AssertionKind::Pure(_) | AssertionKind::Access(_) | AssertionKind::Explained(..) => {
                self.children(assertion.into(), place);
            }
            AssertionKind::Quantified(_) | AssertionKind::InhaleExhale(..) => {
                self.calls_only(assertion.into(), place);
            }
        }
    }

    fn expression(&mut self, expression: &Expression, place: &Place) {
        match &*expression.kind {
            ExpressionKind::Operation(
                operator @ (Operator::And
                | Operator::Or
                | Operator::Implies
                | Operator::Conditional),
                operands,
            ) => {
                self.expression(&operands[0], place);
                for (operand, holds) in operands[1..].iter().zip([*operator != Operator::Or, false])
                {
                    self.expression(operand, &self.given(&operands[0], holds, place));
                }
            }
            ExpressionKind::Let { variable, value, body } => {
                let inner = self.binding(variable, value, place);
                self.expression(body, &inner);
            }
            ExpressionKind::Quantifier(quantifier) => {
                self.expression(&quantifier.body, &self.for_any(&quantifier.variables, place));
            }
            ExpressionKind::Unfolding(access, body) => {
                for operand in access.location.arguments.iter().chain([&access.amount]) {
                    self.expression(operand, place);
                }
                self.unfold(access, place);
                self.expression(body, place);
            }
            ExpressionKind::Apply { function, arguments, .. } => {
                self.children(expression.into(), place);
                self.note_call(*function, arguments, expression.span, place);
                self.learn_meaning(*function, arguments, expression, place);
            }
            ExpressionKind::InhaleExhale(..) | ExpressionKind::ForPermission { .. } => {
                self.calls_only(expression.into(), place);
            }
            _ => self.children(expression.into(), place),
        }
    }

    fn children(&mut self, part: Part, place: &Place) {
        for child in part.children() {
            match child {
                Part::Expression(expression) => self.expression(expression, place),
                Part::Assertion(assertion) => self.assertion(assertion, place),
                Part::Statement(_) => {}
            }
        }
    }

    /// For a part that may not be evaluated at all, and so must teach nothing.
    fn calls_only(&mut self, part: Part, place: &Place) {
        for child in part.descendants() {
            if let Part::Expression(expression) = child
                && let ExpressionKind::Apply { function, arguments, .. } = &*expression.kind
            {
                self.note_call(*function, arguments, expression.span, place);
            }
        }
    }

    fn unfold(&mut self, access: &Access, place: &Place) {
        let (heap, instance) = (self.heap, &access.location);
        if let Resource::Predicate(id) = instance.resource
            && let Some(body) = &heap.program[id].body
        {
            let arguments = heap.values(&instance.arguments, &place.store);
            let inside = Store::of(&heap.program[id].parameters, &arguments);
            self.learn(heap.facts(body, &inside, Some(heap.height(instance, &place.store))), place);
        }
    }

    fn note_call(&mut self, id: FunctionId, arguments: &[Expression], span: Span, place: &Place) {
        if let Some(callee) = self.cycle.iter().position(|&it| it == id)
            && place.depth == 0
        {
            let heap = self.heap;
            let after =
                Store::of(&heap.program[id].parameters, &heap.values(arguments, &place.store));
            let path = heap.terms.conjuncts(place.path).into_iter();
            let facts = path.fold(self.facts.clone(), |facts, condition| facts.with(condition));
            let (caller, before) = (self.caller, self.parameters.clone());
            self.calls.push(Call { caller, callee, before, after, facts, span });
        }
    }

    fn learn_meaning(
        &mut self,
        id: FunctionId,
        arguments: &[Expression],
        application: &Expression,
        place: &Place,
    ) {
        let (heap, function, meaning) = (self.heap, &self.heap.program[id], &self.meanings[id.0]);
        let value = heap.value(application, &place.store);
        let store = Store::of(&function.parameters, &heap.values(arguments, &place.store))
            .with_one(&function.result, value);
        let inside = Place { store, path: place.path, depth: place.depth + 1 };
        if self.cycle.contains(&id) {
            if place.depth == 0 {
                self.clauses(&function.postconditions, &inside);
            }
        } else if place.depth < DEEPEST_DEFINITION {
            self.clauses(&meaning.postconditions, &inside);
            if let Some(definition) = &meaning.definition {
                self.expression(definition, &inside);
                self.learn(heap.terms.equal(value, heap.value(definition, &inside.store)), place);
            }
        }
    }
}
