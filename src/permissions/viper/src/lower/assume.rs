//! `assume` adds no permission: it assumes that enough is held already.

use heaplight_ivl::*;

/// What an earlier part of the assertion claims of the location that the keys stand for.
struct Claim {
    resource: Resource,
    amount: Expression,
}

/// The assertion with each access replaced by a fact about `perm`.
pub fn over_held_amounts(assertion: &Assertion) -> Expression {
    rewrite(assertion, &mut Vec::new())
}

fn rewrite(assertion: &Assertion, earlier: &mut Vec<Claim>) -> Expression {
    let at = At(assertion.span);
    match &*assertion.kind {
        AssertionKind::Pure(fact) => fact.clone(),
        AssertionKind::Access(access) => {
            let fact = is_held(access, earlier, at);
            earlier.extend(claim(&[], &[], access, at));
            fact
        }
        AssertionKind::Quantified(QuantifiedAccess { variables, triggers, conditions, access }) => {
            let fact = at.given(conditions, is_held(access, earlier, at));
            earlier.extend(claim(variables, conditions, access, at));
            at.forall(variables, triggers.clone(), fact)
        }
        AssertionKind::All(parts) => at.all(parts.iter().map(|it| rewrite(it, earlier))),
        AssertionKind::Conditional { condition, then, otherwise } => {
            let mut branch = |part, condition: Expression| {
                let fact = within(part, earlier, |amount| at.only_if(condition.clone(), amount));
                at.test(condition, Operator::Implies, fact)
            };
            let mut branches = vec![branch(then, condition.clone())];
            branches.extend(otherwise.as_ref().map(|part| branch(part, at.not(condition.clone()))));
            at.all(&branches)
        }
        AssertionKind::Let { variable, value, body } => at.bind(
            variable,
            value,
            within(body, earlier, |amount| at.bind(variable, value, amount)),
        ),
        AssertionKind::InhaleExhale(inner, _) | AssertionKind::Explained(_, inner) => {
            rewrite(inner, earlier)
        }
    }
}

/// Rewrites a part, and wraps its claims so that they mean the same outside it.
fn within(
    part: &Assertion,
    earlier: &mut Vec<Claim>,
    wrap: impl Fn(Expression) -> Expression,
) -> Expression {
    let known = earlier.len();
    let fact = rewrite(part, earlier);
    for claim in earlier[known..].iter_mut() {
        claim.amount = wrap(claim.amount.clone());
    }
    fact
}

fn keys(location: &Location) -> Vec<Variable> {
    let key = |(index, argument): (usize, &Expression)| Variable {
        name: format!("$key#{index}").into(),
        ty: argument.ty.clone(),
    };
    location.arguments.iter().enumerate().map(key).collect()
}

fn is_variable(expression: &Expression, variable: &Variable) -> bool {
    matches!(&*expression.kind, ExpressionKind::Variable(own) if own == variable)
}

/// None if the amount cannot be told from the location.
fn claim(
    variables: &[Variable],
    conditions: &[Expression],
    access: &Access,
    at: At,
) -> Option<Claim> {
    let Access { location, amount } = access;
    let keys: Vec<_> = keys(location).iter().map(|key| at.variable(key)).collect();
    let key_of = |variable| location.arguments.iter().position(|it| is_variable(it, variable));
    let hidden: Vec<_> = variables.iter().filter(|it| key_of(it).is_none()).cloned().collect();
    let is_unknown = |part| match part {
        Part::Expression(part) => {
            matches!(*part.kind, ExpressionKind::Wildcard)
                || hidden.iter().any(|it| is_variable(part, it))
        }
        _ => false,
    };
    if Part::from(amount).descendants().any(is_unknown) {
        return None;
    }
    let same = location
        .arguments
        .iter()
        .zip(&keys)
        .map(|(own, key)| at.test(own.clone(), Operator::Equal, key.clone()));
    let mut applies = at.all(conditions.iter().cloned().chain(same));
    if !hidden.is_empty() {
        applies = at.not(at.forall(&hidden, Vec::new(), at.not(applies)));
    }
    let keyed = variables.iter().filter_map(|variable| Some((variable, &keys[key_of(variable)?])));
    let amount = keyed.fold(at.only_if(applies, amount.clone()), |body, (variable, key)| {
        at.bind(variable, key, body)
    });
    Some(Claim { resource: location.resource, amount })
}

/// The amount held covers this access on top of the earlier ones to the same location.
fn is_held(access: &Access, earlier: &[Claim], at: At) -> Expression {
    let location = &access.location;
    let (comparison, mut needed) = match *access.amount.kind {
        ExpressionKind::Wildcard => (Operator::Greater, at.number(0, Type::Perm)),
        _ => (Operator::GreaterEqual, access.amount.clone()),
    };
    for other in earlier.iter().filter(|other| other.resource == location.resource) {
        let arguments = keys(location).into_iter().zip(&location.arguments);
        let claimed =
            arguments.fold(other.amount.clone(), |body, (key, value)| at.bind(&key, value, body));
        needed = at.operation(Operator::Add, vec![needed, claimed], Type::Perm);
    }
    let held = at.expression(ExpressionKind::Permission(location.clone()), Type::Perm);
    at.test(held, comparison, needed)
}
