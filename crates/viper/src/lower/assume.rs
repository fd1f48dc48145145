//! `assume` adds no permission: it assumes that enough is held already.

use heaplight_ivl::*;

use super::build::At;

/// The assertion with each access replaced by a claim about `perm`.
pub fn over_held_amounts(assertion: &Assertion) -> Expression {
    rewrite(assertion, &mut Vec::new())
}

/// Each earlier access is kept with an amount that is zero where it does not apply.
fn rewrite(assertion: &Assertion, earlier: &mut Vec<Access>) -> Expression {
    let at = At(assertion.span);
    match &*assertion.kind {
        AssertionKind::Pure(fact) => fact.clone(),
        AssertionKind::Access(access) => {
            let claim = is_held(access, earlier, at);
            earlier.extend((!is_wildcard(access)).then(|| access.clone()));
            claim
        }
        AssertionKind::Quantified(QuantifiedAccess { variables, triggers, conditions, access }) => {
            at.forall(
                variables,
                triggers.clone(),
                at.given(conditions, is_held(access, earlier, at)),
            )
        }
        AssertionKind::All(parts) => {
            at.all(&parts.iter().map(|it| rewrite(it, earlier)).collect::<Vec<_>>())
        }
        AssertionKind::Conditional { condition, then, otherwise } => {
            let mut branch = |part: &Assertion, condition: Expression| {
                let known = earlier.len();
                let rewritten = rewrite(part, earlier);
                for access in &mut earlier[known..] {
                    access.amount = at.only_if(condition.clone(), access.amount.clone());
                }
                at.test(condition, Operator::Implies, rewritten)
            };
            let mut branches = vec![branch(then, condition.clone())];
            branches.extend(otherwise.as_ref().map(|part| branch(part, at.not(condition.clone()))));
            at.all(&branches)
        }
        AssertionKind::Let { variable, value, body } => {
            let known = earlier.len();
            let body = rewrite(body, earlier);
            for Access { location, amount } in &mut earlier[known..] {
                for part in location.arguments.iter_mut().chain([amount]) {
                    *part = at.bind(variable, value, part.clone());
                }
            }
            at.bind(variable, value, body)
        }
        AssertionKind::InhaleExhale(inner, _) | AssertionKind::Explained(_, inner) => {
            rewrite(inner, earlier)
        }
    }
}

fn is_wildcard(access: &Access) -> bool {
    matches!(*access.amount.kind, ExpressionKind::Wildcard)
}

/// The amount held covers this access on top of the earlier ones to the same location.
fn is_held(access: &Access, earlier: &[Access], at: At) -> Expression {
    let location = &access.location;
    let (comparison, mut needed) = match is_wildcard(access) {
        true => (Operator::Greater, at.number(0, Type::Perm)),
        false => (Operator::GreaterEqual, access.amount.clone()),
    };
    for other in earlier.iter().filter(|other| other.location.resource == location.resource) {
        let pairs = location.arguments.iter().zip(&other.location.arguments);
        let same: Vec<_> =
            pairs.map(|(own, its)| at.test(own.clone(), Operator::Equal, its.clone())).collect();
        // Testing the amount first keeps the other location from being evaluated where it does not apply.
        let applies = at.is_positive(other.amount.clone());
        let overlap =
            at.only_if(at.test(applies, Operator::And, at.all(&same)), other.amount.clone());
        needed = at.operation(Operator::Add, vec![needed, overlap], Type::Perm);
    }
    at.test(
        at.expression(ExpressionKind::Permission(location.clone()), Type::Perm),
        comparison,
        needed,
    )
}
