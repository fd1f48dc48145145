//! Guesses at what a function's recursive calls make smaller. No guess needs to be right, or even
//! defined: the search checks each, and any function of the arguments may serve as a measure.

use heaplight_ivl::{
    AssertionKind, At, DomainFunctionId, Expression, ExpressionKind, Function, FunctionId,
    Location, Operator, Part, Program, Resource, Type, Variable,
};
use heaplight_logic::Term;

use super::adts;
use crate::fixed_heap::{FixedHeap, Store};

#[derive(Clone)]
pub enum Measure {
    /// It must be at least 0 where it decreases.
    Number(Expression),
    /// The height of a value of an algebraic data type.
    Structure(Expression),
    /// The height of a predicate instance.
    Instance(Location),
}

impl Measure {
    pub(super) fn value(&self, heap: &FixedHeap, store: &Store) -> Term {
        match self {
            Measure::Number(number) => heap.value(number, store),
            Measure::Structure(value) => adts::height(heap, heap.value(value, store)),
            Measure::Instance(instance) => heap.height(instance, store),
        }
    }
}

pub struct Candidates<'a> {
    program: &'a Program,
    function: &'a Function,
    at: At,
    /// The predicate instances in the precondition.
    instances: Vec<Location>,
    /// The pairs of numbers that the body or the precondition compares.
    compared: Vec<[Expression; 2]>,
}

/// The `let`s around a part, outermost first.
type Lets<'a> = Vec<(&'a Variable, &'a Expression)>;

impl<'a> Candidates<'a> {
    pub fn new(program: &'a Program, function: &'a Function, cycle: &[FunctionId]) -> Self {
        let at = At(function.span).hidden();
        let mut candidates =
            Candidates { program, function, at, instances: vec![], compared: vec![] };
        let body = function.body.iter().map(Part::from);
        for part in body.chain(function.preconditions.iter().map(Part::from)) {
            candidates.collect(part, &Lets::new());
        }
        let recurs = |side: &Expression| {
            expressions_in(side).any(|it| matches!(it, ExpressionKind::Apply { function, .. } if cycle.contains(function)))
        };
        candidates.compared.retain(|sides| !sides.iter().any(recurs));
        candidates
    }

    fn collect(&mut self, part: Part<'a>, lets: &Lets<'a>) {
        let close = |inner: &Expression| {
            lets.iter().rfold(inner.clone(), |body, (variable, value)| {
                let is_used = expressions_in(&body)
                    .any(|it| matches!(it, ExpressionKind::Variable(used) if used == *variable));
                if is_used { At(body.span).bind(variable, value, body) } else { body }
            })
        };
        let mut binding = None;
        match part {
            Part::Expression(expression) => match &*expression.kind {
                ExpressionKind::Operation(operator, operands) => {
                    use Operator::{Equal, Greater, GreaterEqual, Less, LessEqual};
                    if matches!(operator, Equal | Less | LessEqual | Greater | GreaterEqual)
                        && operands[0].ty == Type::Int
                    {
                        self.compared.push([close(&operands[0]), close(&operands[1])]);
                    }
                }
                ExpressionKind::Let { variable, value, .. } => binding = Some((variable, value)),
                ExpressionKind::Unfolding(access, _) => self.add_instance(&access.location, close),
                ExpressionKind::Quantifier(_) => return,
                _ => {}
            },
            Part::Assertion(assertion) => match &*assertion.kind {
                AssertionKind::Access(access) => self.add_instance(&access.location, close),
                AssertionKind::Let { variable, value, .. } => binding = Some((variable, value)),
                AssertionKind::Quantified(_) => return,
                _ => {}
            },
            Part::Statement(_) => {}
        }
        let inner: Lets = lets.iter().copied().chain(binding).collect();
        for child in part.children() {
            self.collect(child, &inner);
        }
    }

    fn add_instance(&mut self, location: &Location, close: impl Fn(&Expression) -> Expression) {
        if let Resource::Predicate(_) = location.resource {
            let arguments = location.arguments.iter().map(close).collect();
            self.instances.push(Location { arguments, ..location.clone() });
        }
    }

    /// Likeliest first. The last is a constant, which does for a call that no run reaches.
    pub fn measures(&self) -> Vec<Measure> {
        let (at, quantities) = (self.at, self.quantities());
        let mut measures: Vec<_> = self.instances.iter().cloned().map(Measure::Instance).collect();
        let structures = self.parameters().filter(|it| adts::is_adt(self.program, &it.ty));
        measures.extend(structures.map(Measure::Structure));

        let mut numbers = Vec::new();
        for [left, right] in &self.compared {
            numbers.extend([self.minus(left, right), self.minus(right, left)]);
        }
        numbers.extend(quantities.iter().cloned());
        let plus = |left, right| at.operation(Operator::Add, vec![left, right], Type::Int);
        numbers.extend(quantities.iter().cloned().reduce(plus));
        for flag in self.parameters().filter(|it| it.ty == Type::Bool) {
            let [zero, one] = [0, 1].map(|value| at.number(value, Type::Int));
            numbers.push(at.choose(flag.clone(), one.clone(), zero.clone()));
            numbers.push(at.choose(flag, zero, one));
        }
        for [left, right] in &self.compared {
            let is_above = at.test(left.clone(), Operator::GreaterEqual, right.clone());
            numbers.push(at.choose(is_above, self.minus(left, right), self.minus(right, left)));
        }
        for left in &quantities {
            numbers.extend(quantities.iter().map(|right| self.minus(left, right)));
        }
        numbers.push(at.number(0, Type::Int));
        measures.extend(numbers.into_iter().map(Measure::Number));
        measures
    }

    /// Guesses at where a function ends that does not end everywhere, such as `n >= 0` for one that
    /// counts down until `n == 0`. The engines evaluate these, so each is defined in any state.
    pub fn conditions(&self) -> Vec<Expression> {
        let (at, mut conditions) = (self.at, Vec::new());
        let integers: Vec<_> = self.parameters().filter(|it| it.ty == Type::Int).collect();
        for [left, right] in self.compared.iter().filter(|sides| sides.iter().all(is_total)) {
            for operator in [Operator::GreaterEqual, Operator::LessEqual] {
                conditions.push(at.test(left.clone(), operator, right.clone()));
            }
        }
        for operator in [Operator::GreaterEqual, Operator::Greater] {
            let test = |it: &Expression| at.test(it.clone(), operator, at.number(0, Type::Int));
            conditions.extend(integers.iter().map(test));
            if integers.len() > 1 {
                conditions.push(at.all(integers.iter().map(test)));
            }
        }
        conditions
    }

    fn parameters(&self) -> impl Iterator<Item = Expression> {
        self.function.parameters.iter().map(|parameter| self.at.variable(parameter))
    }

    /// The parameters that are numbers, and the sizes of the others.
    fn quantities(&self) -> Vec<Expression> {
        let mut quantities = Vec::new();
        for parameter in self.parameters() {
            match &parameter.ty {
                Type::Int => quantities.push(parameter),
                Type::Seq(_) | Type::Set(_) | Type::Multiset(_) | Type::Map(..) => {
                    quantities.push(self.at.operation(Operator::Size, vec![parameter], Type::Int));
                }
                ty if !adts::is_adt(self.program, ty) => {
                    for (index, size) in self.program.domain_functions.iter().enumerate() {
                        if size.result == Type::Int && size.parameters == [ty.clone()] {
                            let arguments = vec![parameter.clone()];
                            let kind =
                                ExpressionKind::ApplyDomain(DomainFunctionId(index), arguments);
                            quantities.push(self.at.expression(kind, Type::Int));
                        }
                    }
                }
                _ => {}
            }
        }
        quantities
    }

    fn minus(&self, left: &Expression, right: &Expression) -> Expression {
        match &*right.kind {
            ExpressionKind::Number(value) if value.bits() == 0 => left.clone(),
            _ => {
                self.at.operation(Operator::Subtract, vec![left.clone(), right.clone()], Type::Int)
            }
        }
    }
}

fn expressions_in(expression: &Expression) -> impl Iterator<Item = &ExpressionKind> {
    Part::from(expression).descendants().filter_map(|part| match part {
        Part::Expression(inner) => Some(&*inner.kind),
        _ => None,
    })
}

fn is_total(expression: &Expression) -> bool {
    use Operator::{Add, Multiply, Negate, Size, Subtract};
    expressions_in(expression).all(|kind| {
        matches!(
            kind,
            ExpressionKind::Number(_)
                | ExpressionKind::Variable(_)
                | ExpressionKind::ApplyDomain(..)
                | ExpressionKind::Operation(Add | Subtract | Multiply | Negate | Size, _)
        )
    })
}
