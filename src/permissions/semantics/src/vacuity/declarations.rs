//! The contradictions that show in the declarations alone. Z3 is never asked.

use heaplight_cache::Digest;
use heaplight_ivl::{
    Access, Assertion, AssertionKind, Expression, Part, PredicateId, Program, Resource, Statement,
    StatementKind,
};
use heaplight_logic::{Op, Rational, Term};
use heaplight_solver::{Configuration, Facts, Prover, Solver};

use super::kinds::Vacuity;
use crate::fixed_heap::{FixedHeap, Store};
use crate::flow::{Flow, Instruction};

pub fn of_declarations(program: &Program, solver: &Solver) -> Vec<Vacuity> {
    let Program { functions, predicates, methods, .. } = program;
    let heap = FixedHeap::new(program);
    let mut found = Vec::from_iter(false_axiom(&heap, solver));
    if functions.is_empty() && predicates.is_empty() && methods.is_empty() {
        found.push(Vacuity::Empty);
    }
    found.extend(without_base_case(&heap).into_iter().map(Vacuity::NoBaseCase));
    // A function's precondition only asks for some permission, so it may name an instance twice.
    for body in predicates.iter().flat_map(|predicate| &predicate.body) {
        found.extend(held_twice(&heap, std::slice::from_ref(body)));
    }
    for method in methods {
        found.extend(held_twice(&heap, &method.preconditions));
        found.extend(held_twice(&heap, &method.postconditions));
        for part in method.body.iter().flatten().map(Part::from).flat_map(statements) {
            let Part::Statement(statement) = part else { continue };
            found.extend(match &*statement.kind {
                StatementKind::Inhale(inhaled) => held_twice(&heap, std::slice::from_ref(inhaled)),
                StatementKind::While { invariants, .. } => held_twice(&heap, invariants),
                _ => None,
            });
        }
        found.extend(idle_invariants(method.body.as_deref().unwrap_or_default()));
    }
    found
}

/// Those of labels that head no loop. They are neither checked nor assumed.
fn idle_invariants(body: &[Statement]) -> Vec<Vacuity> {
    let mut at_labels = Vec::new();
    for part in body.iter().map(Part::from).flat_map(statements) {
        if let Part::Statement(statement) = part
            && let StatementKind::Label { invariants, .. } = &*statement.kind
        {
            at_labels.extend(invariants.first().map(|first| first.span));
        }
    }
    if !at_labels.is_empty()
        && let Ok(flow) = Flow::new(body)
    {
        for this_loop in &flow.loops {
            if let Instruction::Head { invariants, .. } = &flow.nodes[this_loop.head].instruction {
                at_labels.retain(|&span| invariants.iter().all(|it| it.span != span));
            }
        }
        return at_labels.into_iter().map(Vacuity::IdleInvariant).collect();
    }
    Vec::new()
}

/// A statement and those within it.
fn statements(part: Part) -> Vec<Part> {
    let inner = part.children().into_iter().filter(|it| matches!(it, Part::Statement(_)));
    std::iter::once(part).chain(inner.flat_map(statements)).collect()
}

fn false_axiom(heap: &FixedHeap, solver: &Solver) -> Option<Vacuity> {
    let (terms, mut facts) = (&heap.terms, Facts::default());
    let mut prover = Prover::new(solver.clone(), terms.clone(), Configuration::PATTERNS);
    for axiom in &heap.program.axioms {
        for mut fact in terms.conjuncts(heap.value(&axiom.body, &Store::default())) {
            // What holds of all values holds of the one that the variable stands for.
            if let Op::Quantifier { universal: true, .. } = terms[fact].op {
                fact = terms[fact].arguments[0];
            }
            if prover.knows(&facts, terms.not(fact)) == Ok(true) {
                return Some(Vacuity::Axiom(axiom.body.span));
            }
            facts = facts.with(fact);
        }
    }
    None
}

/// The amount, if it is the same in every state. A wildcard counts as 1.
fn constant(heap: &FixedHeap, amount: &Expression) -> Option<Rational> {
    heap.terms.as_number(heap.value(amount, &Store::default())).cloned()
}

/// The predicates that are left when all that can be folded from the others are taken away.
fn without_base_case(heap: &FixedHeap) -> Vec<PredicateId> {
    let mut left: Vec<_> = (0..heap.program.predicates.len()).map(PredicateId).collect();
    loop {
        let needs_one = |&id: &PredicateId| {
            heap.program[id].body.as_ref().is_some_and(|body| needs_one_of(heap, body, &left))
        };
        let still: Vec<_> = left.iter().copied().filter(needs_one).collect();
        if still.len() == left.len() {
            return left;
        }
        left = still;
    }
}

fn needs_one_of(heap: &FixedHeap, assertion: &Assertion, predicates: &[PredicateId]) -> bool {
    let needs = |part| needs_one_of(heap, part, predicates);
    match &*assertion.kind {
        AssertionKind::Access(Access { location, amount }) => {
            matches!(location.resource, Resource::Predicate(id) if predicates.contains(&id))
                && constant(heap, amount).is_some_and(|amount| amount > Rational::default())
        }
        AssertionKind::All(parts) => parts.iter().any(needs),
        AssertionKind::Conditional { condition, then, otherwise } => {
            let always = heap.value(condition, &Store::default()) == Term::TRUE;
            needs(then) && (always || otherwise.as_ref().is_some_and(needs))
        }
        AssertionKind::Let { body, .. } | AssertionKind::Explained(_, body) => needs(body),
        _ => false,
    }
}

/// The accesses of a separating conjunction. With `conditional`, also those under a condition.
fn accesses<'a>(assertion: &'a Assertion, conditional: bool, found: &mut Vec<&'a Access>) {
    match &*assertion.kind {
        AssertionKind::Access(access) => found.push(access),
        AssertionKind::All(parts) => {
            for part in parts {
                accesses(part, conditional, found);
            }
        }
        AssertionKind::Conditional { then, otherwise, .. } if conditional => {
            for part in std::iter::once(then).chain(otherwise) {
                accesses(part, conditional, found);
            }
        }
        AssertionKind::Let { body, .. } | AssertionKind::Explained(_, body) => {
            accesses(body, conditional, found);
        }
        _ => {}
    }
}

/// An amount that is written as a number.
fn fraction(heap: &FixedHeap, access: &Access) -> Rational {
    let is_wildcard = matches!(*access.amount.kind, heaplight_ivl::ExpressionKind::Wildcard);
    if is_wildcard {
        Rational::default()
    } else {
        constant(heap, &access.amount).unwrap_or_default()
    }
}

/// The largest amount of a field in an instance of the last predicate. None is opened twice.
fn largest_amount(heap: &FixedHeap, open: &mut Vec<PredicateId>, conditional: bool) -> Rational {
    let (mut parts, mut largest) = (Vec::new(), Rational::default());
    if let Some(body) = open.last().and_then(|&id| heap.program[id].body.as_ref()) {
        accesses(body, conditional, &mut parts);
    }
    for access in parts {
        let amount = match access.location.resource {
            Resource::Field(_) => fraction(heap, access),
            Resource::Predicate(id) if !open.contains(&id) => {
                open.push(id);
                fraction(heap, access) * largest_amount(heap, open, conditional)
            }
            _ => continue,
        };
        largest = largest.max(amount);
    }
    largest
}

fn held_twice(heap: &FixedHeap, clauses: &[Assertion]) -> Option<Vacuity> {
    let (mut all, mut totals) = (Vec::new(), rustc_hash::FxHashMap::default());
    for clause in clauses {
        accesses(clause, false, &mut all);
    }
    all.retain(|access| matches!(access.location.resource, Resource::Predicate(_)));
    if all.len() < 2 {
        return None;
    }
    for access in all {
        let Resource::Predicate(id) = access.location.resource else { continue };
        let amounts: &mut Vec<_> = totals.entry(Digest::of(&access.location)).or_default();
        amounts.push(fraction(heap, access));
        if amounts.len() > 1 {
            let total: Rational = amounts.iter().sum();
            for is_conditional in [false, true] {
                let held = &total * largest_amount(heap, &mut vec![id], is_conditional);
                if held > Rational::from_integer(1.into()) {
                    return Some(Vacuity::HeldTwice {
                        instance: access.location.span,
                        is_conditional,
                    });
                }
            }
        }
    }
    None
}
