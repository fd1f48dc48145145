//! The weakest interpolants of an unsatisfiable core.
//!
//! ```text
//! I = ¬ ∃ inputs. the moves behind the position can be taken
//! ```
//!
//! At each position, the interpolant denies the weakest precondition of the core's assumptions
//! that still lie ahead. It follows from the moves before, since the whole core is infeasible; it
//! contradicts the moves behind; and it speaks only of values that cross the position.

use heaplight_c::{Action, BinaryOperator, Expression, ExpressionKind, Query, Scalar, VariableId};

use super::formula::{Formula, atoms, literal, mentions};
use super::tidy::{solve, tidy};
use crate::budgets::Budgets;
use crate::cegar::path::Path;
use crate::cegar::prefix::Prefix;
use crate::program::Flow;
use crate::values::{Place, Tracked};

struct Precondition<'a> {
    flow: &'a mut Flow,
    conditions: Vec<Expression>,
    bound: Vec<VariableId>,
    has_changed: bool,
}

/// `core` lists the moves whose assumptions contradict each other, in ascending order.
pub(crate) fn interpolate(flow: &mut Flow, path: &Path, core: &[usize]) -> Option<Vec<Formula>> {
    let end = *core.last()?;
    let mut formulas = vec![Formula::truth(); end + 1];
    let mut precondition =
        Precondition { flow, conditions: Vec::new(), bound: Vec::new(), has_changed: false };
    for index in (0..=end).rev() {
        for action in path.moves[index].actions.iter().rev() {
            precondition.before(action, core.binary_search(&index).is_ok());
        }
        if !std::mem::take(&mut precondition.has_changed) {
            formulas[index] = formulas[(index + 1).min(end)].clone();
            continue;
        }
        let Precondition { conditions, bound, .. } = &mut precondition;
        simplify(conditions);
        bound.retain(|&variable| {
            conditions.iter().any(|condition| mentions(condition, &|other| other == variable))
        });
        let speaks_of_state = |condition: &Expression| {
            condition.reads_memory() || mentions(condition, &|variable| !bound.contains(&variable))
        };
        let is_settled = index <= core[0] && !conditions.iter().any(speaks_of_state);
        if index == 0
            || is_settled
            || conditions.iter().any(|condition| condition.as_constant() == Some(0))
        {
            break;
        }
        if conditions
            .iter()
            .any(|condition| size(condition, Budgets::CONDITION_SIZE) > Budgets::CONDITION_SIZE)
        {
            return None;
        }
        formulas[index] = Formula {
            denied: Some(conditions.iter().rev().cloned().collect()),
            bound: bound[..].into(),
        };
    }
    Some(formulas)
}

/// Drops from a conjunction what is true or said twice, and notices a condition beside its negation.
fn simplify(conditions: &mut Vec<Expression>) {
    let mut kept: Vec<Expression> = Vec::new();
    for condition in conditions.drain(..) {
        if kept.contains(&literal(condition.clone(), false)) {
            kept.push(Expression::constant(0, Scalar::BOOL));
        } else if condition.as_constant() != Some(1) && !kept.contains(&condition) {
            kept.push(condition);
        }
    }
    *conditions = kept;
}

/// Stops counting soon after the limit, since shared operands can make the true size huge.
fn size(expression: &Expression, limit: usize) -> usize {
    let add = |total: usize, operand| {
        if total > limit { total } else { total + size(operand, limit - total) }
    };
    expression.operands().iter().fold(1, add)
}

impl Precondition<'_> {
    fn before(&mut self, action: &Action, is_in_core: bool) {
        match action {
            Action::Assume { condition, holds } if is_in_core => {
                self.conditions.push(literal(condition.rewrite(&mut tidy), *holds));
                self.has_changed = true;
            }
            Action::Assign { target, value } => self.substitute(*target, value),
            Action::Input { target, .. } | Action::Approximate { target, .. } => {
                self.eliminate(*target)
            }
            Action::Store { address, value } => self.store(address, value),
            Action::SetHeader { address, header } => self.set_header(address, header),
            Action::Fill { address, size, byte } => {
                self.rewrite_loads(&mut |precondition, at, load| {
                    let contents = match byte {
                        Some(byte) => repeated(byte, load.scalar),
                        None => precondition.bind("m", load.scalar),
                    };
                    is_within(at, address, size).select(contents, load)
                })
            }
            Action::Copy { destination, source, size } => self.rewrite_loads(&mut |_, at, load| {
                let moved =
                    tidy(source.clone().binary(BinaryOperator::Add, distance(at, destination)));
                is_within(at, destination, size).select(moved.load(load.scalar), load)
            }),
            Action::External { writes, .. } if !writes.is_empty() => {
                self.rewrite_loads(&mut |precondition, at, load| {
                    let flow = &precondition.flow;
                    match at.base_object().is_some_and(|object| {
                        flow.aliasing.is_private(&flow.program, flow.program[object].address)
                    }) {
                        true => load,
                        false => precondition.bind("m", load.scalar),
                    }
                })
            }
            _ => {}
        }
    }

    fn substitute(&mut self, target: VariableId, value: &Expression) {
        for condition in &mut self.conditions {
            if mentions(condition, &|variable| variable == target) {
                self.has_changed = true;
                *condition = condition.rewrite(&mut |part| match part.kind {
                    ExpressionKind::Variable(variable) if variable == target => {
                        value.clone().convert(part.scalar)
                    }
                    _ => tidy(part),
                });
            }
        }
    }

    /// Two aligned accesses of one size are the same or apart, which keeps conditions short. So
    /// the interpolant also says that the pointers are aligned.
    fn store(&mut self, address: &Expression, value: &Expression) {
        use BinaryOperator::{And, Or};
        let mut pointers = Vec::new();
        self.rewrite_loads(&mut |_, at, load| {
            if load.scalar.bits == value.scalar.bits
                && load.scalar.bits > 8
                && distance(at, address).as_constant().is_none()
                && !are_apart(at, address)
            {
                for pointer in
                    [address, at].into_iter().filter(|pointer| pointer.base_object().is_none())
                {
                    pointers.extend((!pointers.contains(pointer)).then(|| pointer.clone()));
                }
            }
            stored(address, value, at, load)
        });
        let mask = Expression::constant(value.scalar.bytes() - 1, address.scalar);
        let misaligned =
            pointers.into_iter().map(|pointer| pointer.binary(And, mask.clone()).is_nonzero());
        if let Some(misaligned) = misaligned.reduce(|left, right| left.binary(Or, right)) {
            let all = self.conditions.drain(..).reduce(|left, right| left.binary(And, right));
            self.conditions.extend(all.map(|all| tidy(misaligned.binary(Or, all))));
        }
    }

    fn set_header(&mut self, address: &Expression, header: &Expression) {
        use BinaryOperator::{And, Equal};
        let heap_bit = self.flow.program.space().heap_bit();
        let masked = |mask| header.clone().binary(And, Expression::constant(mask, header.scalar));
        let object = |pointer: &Expression| pointer.clone().query(Query::Object);
        for condition in &mut self.conditions {
            let rewritten = condition.rewrite(&mut |part| {
                let (pointer, answer) = match &part.kind {
                    ExpressionKind::Query(Query::Size, pointer) => (pointer, masked(!heap_bit)),
                    ExpressionKind::Query(Query::IsOnHeap, pointer) => {
                        (pointer, masked(heap_bit).is_nonzero())
                    }
                    _ => return tidy(part),
                };
                tidy(object(pointer).binary(Equal, object(address))).select(answer, part)
            });
            self.has_changed |= rewritten != *condition;
            *condition = rewritten;
        }
    }

    /// The variable gets any value. An equation tells which one matters; else it is bound.
    fn eliminate(&mut self, target: VariableId) {
        let is_target = |variable| variable == target;
        if !self.conditions.iter().any(|condition| mentions(condition, &is_target)) {
            return;
        }
        let unknown = self.flow.read(target);
        let mut solutions =
            self.conditions.iter().filter_map(|condition| solve(condition, &unknown));
        let value = solutions.find(|value| !mentions(value, &is_target)).unwrap_or_else(|| {
            let variable = &self.flow.program[target];
            let name = if variable.is_temporary { "input".into() } else { variable.name.clone() };
            self.bind(&name, unknown.scalar)
        });
        self.substitute(target, &value);
    }

    fn bind(&mut self, name: &str, scalar: Scalar) -> Expression {
        let variable = self.flow.add_variable(&format!("{name}′"), scalar);
        self.bound.push(variable);
        Expression::variable(variable, scalar)
    }

    fn rewrite_loads(
        &mut self,
        rewriter: &mut dyn FnMut(&mut Self, &Expression, Expression) -> Expression,
    ) {
        for index in 0..self.conditions.len() {
            let condition = self.conditions[index].clone();
            if condition.reads_memory() {
                self.conditions[index] = condition.rewrite(&mut |part| match part.kind.clone() {
                    ExpressionKind::Load(at) => rewriter(self, &at, part),
                    _ => tidy(part),
                });
                self.has_changed |= self.conditions[index] != condition;
            }
        }
    }
}

fn distance(to: &Expression, from: &Expression) -> Expression {
    use ExpressionKind::Address;
    match (&to.kind, &from.kind) {
        (Address { object, offset }, Address { object: other, offset: start })
            if object == other =>
        {
            Expression::constant(offset.wrapping_sub(*start), to.scalar)
        }
        _ => tidy(to.clone().binary(BinaryOperator::Subtract, from.clone())),
    }
}

fn are_apart(first: &Expression, second: &Expression) -> bool {
    first.base_object().zip(second.base_object()).is_some_and(|(first, second)| first != second)
}

fn is_within(at: &Expression, start: &Expression, size: &Expression) -> Expression {
    match are_apart(at, start) {
        true => Expression::constant(0, Scalar::BOOL),
        false => distance(at, start).binary(BinaryOperator::Less, size.clone()),
    }
}

fn repeated(byte: &Expression, scalar: Scalar) -> Expression {
    let ones = Expression::constant(u64::MAX / 255, scalar);
    byte.clone().convert(Scalar::BYTE).convert(scalar).binary(BinaryOperator::Multiply, ones)
}

/// What a load reads after a store. Accesses of one size are taken to be aligned.
fn stored(
    address: &Expression,
    value: &Expression,
    at: &Expression,
    load: Expression,
) -> Expression {
    use BinaryOperator::{Add, Equal, Multiply, Or, ShiftLeft, ShiftRight};
    let (scalar, pointer) = (load.scalar, at.scalar);
    if are_apart(at, address) {
        return load;
    }
    if scalar.bits == value.scalar.bits {
        let is_same = tidy(distance(at, address).binary(Equal, Expression::constant(0, pointer)));
        return is_same.select(value.clone().convert(scalar), load);
    }
    let size = Expression::constant(value.scalar.bytes(), pointer);
    let place = |index| tidy(at.clone().binary(Add, Expression::constant(index, pointer)));
    if (0..scalar.bytes())
        .all(|index| is_within(&place(index), address, &size).as_constant() == Some(0))
    {
        return load;
    }
    let byte = |index| {
        let shift =
            distance(&place(index), address).binary(Multiply, Expression::constant(8, pointer));
        let written =
            value.clone().binary(ShiftRight, shift.convert(value.scalar)).convert(Scalar::BYTE);
        let byte = is_within(&place(index), address, &size)
            .select(written, place(index).load(Scalar::BYTE));
        byte.convert(scalar).binary(ShiftLeft, Expression::constant(8 * index, scalar))
    };
    (0..scalar.bytes()).map(byte).reduce(|low, high| low.binary(Or, high)).unwrap_or(load)
}

/// Predicates to fall back on where interpolants need a quantifier: what the path has assumed of,
/// and assigned to, the variables that the prefix speaks of.
pub(crate) fn nearby_atoms(
    flow: &Flow,
    path: &Path,
    prefix: &Prefix,
    position: usize,
) -> Vec<Expression> {
    let is_foreign = |variable| {
        let unit: Tracked = Place::Variable(variable).unit(flow);
        !prefix.items.contains(&unit) || !flow.matters(path.moves[position - 1].to, variable)
    };
    let facts = path.moves[..=prefix.end].iter().flat_map(|step| step.actions.iter()).filter_map(
        |action| match action {
            Action::Assume { condition, .. } => Some(condition.clone()),
            Action::Assign { target, value }
                if !mentions(value, &|variable| variable == *target) =>
            {
                Some(flow.read(*target).binary(BinaryOperator::Equal, value.clone()))
            }
            _ => None,
        },
    );
    let mut found: Vec<Expression> =
        facts.flat_map(|fact| atoms(&fact.rewrite(&mut tidy))).collect();
    found.retain(|atom| !mentions(atom, &is_foreign) && !atom.reads_memory());
    found
}
