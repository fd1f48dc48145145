//! What the axioms allow a run to choose.
//!
//! A run fixes finitely many values of each uninterpreted function. It is a real run only if these
//! extend to a model of all axioms. The axioms are trusted to have some model. If each of them has
//! one of the simple [`Shape`]s, that model can be changed to agree with any finite table that
//! meets their instances. Functions under other axioms get only the values that an equation forces.

use heaplight_ivl::{
    AsWritten, DomainFunctionId, Expression, ExpressionKind, Operator, Part, Program, Type,
    Variable,
};
use num_traits::ToPrimitive;
use petgraph::unionfind::UnionFind;

/// The integers that every run may choose, simplest first.
const SMALL_INTEGERS: [i128; 8] = [0, 1, 2, -1, 3, 4, -2, 5];

/// How many more are taken from around the program's literals.
const MOST_LITERALS: usize = 12;

pub struct Theory {
    pub laws: Vec<Law>,
    /// For each domain function, a number that it shares with all that axioms relate it to.
    pub groups: Vec<usize>,
    /// The groups whose values may not be chosen.
    pub constrained_groups: Vec<usize>,
    /// The uninterpreted types of which an axiom may limit the number of values.
    pub constrained_types: Vec<Type>,
    /// Whether an axiom applies one of the program's own functions.
    pub constrains_functions: bool,
    pub integers: Vec<i128>,
}

/// One conjunct of an axiom: `forall variables :: guards ==> claim`.
#[derive(Clone)]
pub struct Law {
    pub variables: Vec<Variable>,
    pub guards: Vec<Expression>,
    pub claim: Expression,
    pub shape: Shape,
    /// The uninterpreted applications in it, each as its function and its arguments.
    pub applications: Vec<(DomainFunctionId, Vec<Expression>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// It has no variables, as in `size(empty()) == 0`.
    Ground,
    /// It speaks of one point at a time, as in `len(a) >= 0`.
    Pointwise,
    /// It says that this function is injective, as in `index(slot(a, i)) == i`.
    Inverse(DomainFunctionId),
    /// It says so without an inverse, as in `i != j ==> slot(a, i) != slot(a, j)`. A run gives all
    /// applications of this function different objects.
    Distinct(DomainFunctionId),
    Other,
}

impl Theory {
    pub fn of(written: &AsWritten) -> Theory {
        let program = &written.program;
        let mut laws = Vec::new();
        for axiom in &program.axioms {
            split(written, &[], &[], &axiom.body, &mut laws);
        }
        let mut related = UnionFind::new(program.domain_functions.len());
        for pair in laws.iter().flat_map(|law| law.applications.windows(2)) {
            related.union(pair[0].0.0, pair[1].0.0);
        }
        let groups = related.into_labeling();
        let constrains_functions = laws.iter().any(Law::applies_a_function);
        let mut theory = Theory {
            laws,
            groups,
            constrained_groups: Vec::new(),
            constrained_types: Vec::new(),
            constrains_functions,
            integers: integers(program),
        };
        theory.find_constraints(written);
        theory
    }

    pub fn group_of(&self, law: &Law) -> Option<usize> {
        law.applications.first().map(|(function, _)| self.groups[function.0])
    }

    /// Whether the function only serves to say that another one is injective.
    pub fn is_an_inverse(&self, function: DomainFunctionId) -> bool {
        let undoes = |law: &Law| {
            matches!(law.shape, Shape::Inverse(_))
                && law.applications.iter().nth_back(1).is_some_and(|(outer, _)| *outer == function)
        };
        self.laws.iter().any(undoes)
            && self.laws.iter().all(|law| law.shape != Shape::Inverse(function))
    }

    fn find_constraints(&mut self, written: &AsWritten) {
        for law in &self.laws {
            let has_pointwise = |other: &Law| {
                other.shape == Shape::Pointwise && self.group_of(other) == self.group_of(law)
            };
            let is_constraint = match law.shape {
                // Bounds on the values of an injective function may leave too few of them.
                Shape::Inverse(function) if written.program[function].result == Type::Int => {
                    self.laws.iter().any(has_pointwise)
                }
                shape => shape == Shape::Other,
            };
            if is_constraint {
                self.constrained_groups.extend(self.group_of(law));
            }
            if is_constraint || law.applications.is_empty() {
                self.constrained_types.extend(law.parts().filter_map(compared_type));
            }
        }
        if self.constrains_functions {
            let bodies = written.program.functions.iter().filter_map(|it| it.body.as_ref());
            for (function, _) in bodies.flat_map(expressions).filter_map(application) {
                self.constrained_groups.push(self.groups[function.0]);
            }
        }
    }
}

impl Law {
    fn parts(&self) -> impl Iterator<Item = &Expression> {
        self.guards.iter().chain([&self.claim]).flat_map(expressions)
    }

    fn applies_a_function(&self) -> bool {
        self.parts().any(|part| matches!(*part.kind, ExpressionKind::Apply { .. }))
    }

    /// Whether these arguments are the law's variables, in some order.
    pub fn is_matched_by(&self, arguments: &[Expression]) -> bool {
        arguments.len() == self.variables.len()
            && self.variables.iter().all(|it| arguments.iter().any(|own| variable(own) == Some(it)))
    }

    fn find_shape(&self, written: &AsWritten) -> Shape {
        let names = |arguments: &[Expression]| -> Vec<_> {
            arguments.iter().map(|argument| variable(argument).cloned()).collect()
        };
        let is_at_the_point = |(_, arguments): &(_, Vec<_>)| {
            self.is_matched_by(arguments) && names(arguments) == names(&self.applications[0].1)
        };
        if self.applies_a_function() {
            Shape::Other
        } else if self.variables.is_empty() {
            Shape::Ground
        } else if self.applications.iter().all(is_at_the_point) {
            Shape::Pointwise
        } else if let Some(function) = self.told_apart() {
            Shape::Distinct(function)
        } else {
            self.inverted(written).map_or(Shape::Other, Shape::Inverse)
        }
    }

    /// The `f` of `… ==> f(variables) != f(others)`, or of `f(variables) == f(others) ==> …`.
    fn told_apart(&self) -> Option<DomainFunctionId> {
        let equation = match (&*self.claim.kind, self.guards.last()) {
            (ExpressionKind::Operation(Operator::Not, operands), _) => &operands[0],
            (_, guard) => guard?,
        };
        let ExpressionKind::Operation(Operator::Equal, sides) = &*equation.kind else {
            return None;
        };
        let (function, left) = application(&sides[0])?;
        let (other, right) = application(&sides[1])?;
        let fits = function == other
            && sides[0].ty == Type::Ref
            && left.iter().chain(right).all(|argument| variable(argument).is_some())
            && self.applications.iter().filter(|(used, _)| *used == function).count() == 2;
        fits.then_some(function)
    }

    /// The `f` of `g(f(variables)) == variable`, if it has infinitely many values to take.
    fn inverted(&self, written: &AsWritten) -> Option<DomainFunctionId> {
        let ExpressionKind::Operation(Operator::Equal, sides) = &*self.claim.kind else {
            return None;
        };
        let outer = sides.iter().find(|side| variable(side).is_none())?;
        sides.iter().find_map(variable)?;
        let (inverse, [inner]) = application(outer)? else { return None };
        let (function, arguments) = application(inner)?;
        let is_infinite = matches!(inner.ty, Type::Int | Type::Ref | Type::Domain(_));
        let mut in_guards = self.guards.iter().flat_map(expressions).filter_map(application);
        let fits = is_infinite
            && self.is_matched_by(arguments)
            && is_uninterpreted(written, function)
            && is_uninterpreted(written, inverse)
            && !in_guards.any(|(used, _)| used == function || used == inverse);
        fits.then_some(function)
    }
}

fn split(
    written: &AsWritten,
    variables: &[Variable],
    guards: &[Expression],
    formula: &Expression,
    laws: &mut Vec<Law>,
) {
    match &*formula.kind {
        ExpressionKind::Quantifier(all) if all.universal => {
            split(written, &[variables, &all.variables].concat(), guards, &all.body, laws);
        }
        ExpressionKind::Operation(Operator::And, parts) => {
            for part in parts {
                split(written, variables, guards, part, laws);
            }
        }
        ExpressionKind::Operation(Operator::Implies, parts) => {
            split(written, variables, &[guards, &parts[..1]].concat(), &parts[1], laws);
        }
        _ => {
            let parts: Vec<_> = guards.iter().chain([formula]).flat_map(expressions).collect();
            let is_used = |own: &&Variable| parts.iter().any(|part| variable(part) == Some(own));
            let applications = parts.iter().filter_map(|part| application(part));
            let mut law = Law {
                variables: variables.iter().filter(is_used).cloned().collect(),
                guards: guards.to_vec(),
                claim: formula.clone(),
                shape: Shape::Other,
                applications: applications
                    .filter(|(function, _)| is_uninterpreted(written, *function))
                    .map(|(function, arguments)| (function, arguments.to_vec()))
                    .collect(),
            };
            law.shape = law.find_shape(written);
            laws.push(law);
        }
    }
}

pub fn is_uninterpreted(written: &AsWritten, function: DomainFunctionId) -> bool {
    let is_part_of_data = written.data_types.iter().any(|data_type| {
        let mut constructors = data_type.constructors.iter();
        data_type.tag == function
            || constructors.any(|it| it.function == function || it.destructors.contains(&function))
    });
    !is_part_of_data && written.program[function].interpretation.is_none()
}

pub fn application(expression: &Expression) -> Option<(DomainFunctionId, &[Expression])> {
    match &*expression.kind {
        ExpressionKind::ApplyDomain(function, arguments) => Some((*function, arguments)),
        _ => None,
    }
}

fn variable(expression: &Expression) -> Option<&Variable> {
    if let ExpressionKind::Variable(variable) = &*expression.kind { Some(variable) } else { None }
}

fn compared_type(expression: &Expression) -> Option<Type> {
    match &*expression.kind {
        ExpressionKind::Operation(Operator::Equal, sides) => Some(sides[0].ty.clone()),
        _ => None,
    }
}

fn expressions<'e>(whole: impl Into<Part<'e>>) -> impl Iterator<Item = &'e Expression> {
    whole.into().descendants().filter_map(|part| match part {
        Part::Expression(expression) => Some(expression),
        _ => None,
    })
}

/// The small integers, and then the program's literals and their neighbours.
fn integers(program: &Program) -> Vec<i128> {
    let mut parts: Vec<Part> = Vec::new();
    for method in &program.methods {
        parts.extend(method.preconditions.iter().chain(&method.postconditions).map(Part::from));
        parts.extend(method.body.iter().flatten().map(Part::from));
    }
    for function in &program.functions {
        parts.extend(function.preconditions.iter().chain(&function.postconditions).map(Part::from));
        parts.extend(function.body.iter().map(Part::from));
    }
    parts.extend(program.predicates.iter().flat_map(|predicate| &predicate.body).map(Part::from));
    let mut integers = SMALL_INTEGERS.to_vec();
    for expression in parts.into_iter().flat_map(expressions) {
        if let (ExpressionKind::Number(number), Type::Int) = (&*expression.kind, &expression.ty)
            && let Some(number) = number.to_i64().map(i128::from)
        {
            for near in [number, number + 1, number - 1] {
                if !integers.contains(&near) {
                    integers.push(near);
                }
            }
        }
    }
    integers.truncate(SMALL_INTEGERS.len() + MOST_LITERALS);
    integers
}
