//! Gives a meaning to each pointer that is cast to an integer ([`Operation::Address`]).
//!
//! A program that only compares the number for equality, adds to it, or casts it back cannot learn
//! the layout from it, and gets the exact pointer. Any other gets a number of which only the
//! alignment is known.

use std::collections::BTreeSet;

use super::flows::{Flows, Source};
use crate::BinaryOperator::*;
use crate::*;

/// That of every block from `malloc`.
const HEAP_ALIGNMENT: u64 = 16;

pub fn resolve(program: &mut Program) {
    let is_cast = |edge: &EdgeId| {
        matches!(program[*edge].action, Action::Approximate { operation: Operation::Address, .. })
    };
    let casts: Vec<EdgeId> = program.edge_ids().filter(is_cast).collect();
    if casts.is_empty() {
        return;
    }
    let flows = Flows::of(program);
    let inspected = inspected_variables(program);
    for edge in casts {
        let Action::Approximate { target, operation, arguments } = program[edge].action.clone()
        else {
            continue;
        };
        let pointer = arguments[0].clone();
        let is_harmless = program[target].owner.is_some()
            && !inspected.contains(&target)
            && flows.holders(Source::Variable(target)).is_some_and(|it| it.is_disjoint(&inspected));
        if is_harmless {
            program[edge].action = Action::Assign { target, value: pointer };
            continue;
        }
        let owner = Some(program[program[edge].from].function);
        let unknown = Variable::new("tmp", program.pointer, owner, program[edge].span);
        let unknown = program.add_variable(Variable { is_temporary: true, ..unknown });
        program[edge].action = Action::Approximate { target: unknown, operation, arguments };
        let value = aligned(program, &pointer, program.read(unknown));
        program.insert_after(edge, Action::Assign { target, value });
    }
}

/// The unknown number with the pointer's low bits. A small integer that was cast to a pointer stays.
fn aligned(program: &Program, pointer: &Expression, unknown: Expression) -> Expression {
    let word = |value| Expression::constant(value, program.pointer);
    let mask = match pointer.base_object() {
        Some(object) => word(program[object].alignment - 1),
        None => pointer.clone().query(Query::IsOnHeap).select(word(HEAP_ALIGNMENT - 1), word(0)),
    };
    let high = unknown.binary(And, mask.clone().unary(UnaryOperator::Not));
    let number = high.binary(Or, pointer.clone().binary(And, mask));
    let is_like = |value| {
        pointer.clone().query(Query::Object).binary(Equal, word(value).query(Query::Object))
    };
    is_like(0).binary(Or, is_like(u64::MAX)).select(pointer.clone(), number)
}

/// The integer variables whose bits some operator looks into.
fn inspected_variables(program: &Program) -> BTreeSet<VariableId> {
    let mut inspected = BTreeSet::new();
    for expression in program.edges.iter().flat_map(|edge| edge.action.expressions()) {
        expression.visit(&mut |part| {
            let looks_into = match &part.kind {
                ExpressionKind::Binary(operator, _) => {
                    !matches!(operator, Add | Advance | Subtract | Equal | NotEqual)
                }
                ExpressionKind::Convert(operand) => part.scalar.bits < operand.scalar.bits,
                kind => matches!(kind, ExpressionKind::Unary(..)),
            };
            if looks_into {
                for operand in part.operands() {
                    Flows::sources(operand, &mut |source| match source {
                        Source::Variable(variable) if program[variable].pointee_size.is_none() => {
                            inspected.insert(variable);
                        }
                        _ => {}
                    });
                }
            }
        });
    }
    inspected
}
