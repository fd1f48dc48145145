//! `fold acc(P(), wildcard)` takes one positive fraction of all of the body. The engines check only
//! that some of each location is held. That is enough for finitely many locations, but infinitely
//! many amounts can come arbitrarily close to 0. Only `perm` can tell how large the fraction is, so
//! a program without it never relies on there being one.

use heaplight_ivl::{
    AssertionKind, Expression, ExpressionKind, Operator, Part, Program, QuantifiedAccess, Resource,
    StatementKind, Type, Variable,
};
use heaplight_source::Span;

/// The first such fold whose fraction might not exist, in a program that could notice.
pub fn without_known_fraction(program: &Program) -> Option<Span> {
    let parts = || {
        program.methods.iter().flat_map(|method| {
            let contract = method.preconditions.iter().chain(&method.postconditions);
            let body = method.body.iter().flatten().map(Part::from);
            contract.map(Part::from).chain(body).flat_map(Part::descendants)
        })
    };
    let fold = parts().find(|&part| is_unbounded_fold(program, part))?;
    parts()
        .any(|it| matches!(kind_of(it), Some(ExpressionKind::Permission(_))))
        .then(|| fold.span())
}

fn kind_of(part: Part<'_>) -> Option<&ExpressionKind> {
    if let Part::Expression(expression) = part { Some(&expression.kind) } else { None }
}

fn is_unbounded_fold(program: &Program, part: Part) -> bool {
    let Part::Statement(statement) = part else { return false };
    let StatementKind::Fold(access) = &*statement.kind else { return false };
    let Resource::Predicate(id) = access.location.resource else { return false };
    let is_unbounded = |part| match part {
        Part::Assertion(it) if let AssertionKind::Quantified(each) = &*it.kind => {
            !has_wildcard(&each.access.amount) && !is_finite(each)
        }
        _ => false,
    };
    has_wildcard(&access.amount)
        && program[id].body.iter().map(Part::from).flat_map(Part::descendants).any(is_unbounded)
}

fn has_wildcard(amount: &Expression) -> bool {
    Part::from(amount).descendants().any(|it| matches!(kind_of(it), Some(ExpressionKind::Wildcard)))
}

/// Whether each variable is in a collection, or is an integer between two bounds.
fn is_finite(each: &QuantifiedAccess) -> bool {
    let mut tests = Vec::new();
    for condition in &each.conditions {
        collect_tests(condition, &mut tests);
    }
    let is_fixed = |limit: &Expression| {
        let is_bound = |part| matches!(kind_of(part), Some(ExpressionKind::Variable(it)) if each.variables.contains(it));
        !Part::from(limit).descendants().any(is_bound)
    };
    let has_test = |variable: &Variable, wanted: Operator, side: usize| {
        tests.iter().any(|(operator, sides)| {
            *operator == wanted
                && matches!(&*sides[side].kind, ExpressionKind::Variable(it) if it == variable)
                && is_fixed(sides[1 - side])
        })
    };
    each.variables.iter().all(|it| {
        has_test(it, Operator::Contains, 0)
            || it.ty == Type::Int && (0..2).all(|side| has_test(it, Operator::Less, side))
    })
}

/// The conjuncts with two operands. Each comparison is listed as `<`, with its lower side first.
fn collect_tests<'a>(condition: &'a Expression, tests: &mut Vec<(Operator, [&'a Expression; 2])>) {
    use Operator::{And, Contains, Greater, GreaterEqual, Less, LessEqual};
    let ExpressionKind::Operation(operator, operands) = &*condition.kind else { return };
    match (operator, &operands[..]) {
        (And, conjuncts) => {
            for conjunct in conjuncts {
                collect_tests(conjunct, tests);
            }
        }
        (Less | LessEqual, [low, high]) | (Greater | GreaterEqual, [high, low]) => {
            tests.push((Less, [low, high]));
        }
        (Contains, [element, collection]) => tests.push((Contains, [element, collection])),
        _ => {}
    }
}
