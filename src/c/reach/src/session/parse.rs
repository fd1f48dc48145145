//! Reads a condition that a user has typed, by compiling it as the body of a small program.

use heaplight_c::{
    Action, DataModel, Expression, ExpressionKind, LocationId, Options, Program, Scalar, VariableId,
};
use heaplight_source::{Refusal, Sources};

use crate::budgets::Budgets;
use crate::cegar::interpolation::formula::literal;
use crate::cegar::interpolation::tidy::tidy;
use crate::cegar::path::Path;
use crate::program::Flow;

const MOST_STEPS: u32 = 5000;

/// Why a text is no condition.
pub enum Misreading {
    /// It is too long, or more than an expression.
    NoExpression,
    Refused(Refusal),
    /// It does something, or may be undefined.
    Impure,
}

pub(crate) fn condition(
    flow: &Flow,
    path: &Path,
    position: usize,
    text: &str,
) -> Result<Expression, Misreading> {
    if text.len() > Budgets::TYPED_LENGTH || text.contains([';', '{', '}', '#', '\n']) {
        return Err(Misreading::NoExpression);
    }
    let program = &flow.program;
    let function = program[path.location(flow, position)].function;
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut names: Vec<&str> = text.split(|letter| !is_word(letter)).collect();
    names.sort_unstable();
    names.dedup();
    // A name means the variable of the function at hand, else a global, else that of another function.
    let resolve = |name: &str| {
        let alike = program.variable_ids().filter(|&variable| &*program[variable].name == name);
        alike.min_by_key(|&variable| {
            (program[variable].owner != Some(function), program[variable].owner)
        })
    };
    let variables: Vec<VariableId> = names.into_iter().filter_map(resolve).collect();
    let declare = |&variable: &VariableId| {
        format!("{} {};", program[variable].scalar.name(), program[variable].name)
    };
    let declarations: String = variables.iter().map(declare).collect();
    let source = format!(
        "#include <stdbool.h>\nint main() {{ {declarations} if (\n{text}\n) reach_error(); }}"
    );
    let data_model = if program.pointer.bits == 64 { DataModel::Lp64 } else { DataModel::Ilp32 };
    let file = Sources::default().add("interpolant.c", &source);
    let compiled = heaplight_c::compile(
        &file,
        &Options { data_model, overflow: Some(heaplight_c::Overflow::Wrap), ..Options::default() },
    )
    .map_err(Misreading::Refused)?;
    let original = |variable: VariableId| {
        let found =
            variables.iter().find(|&&known| program[known].name == compiled[variable].name)?;
        Some(flow.read(*found))
    };
    let entry = compiled.function_named("main").map(|main| compiled[main].entry);
    entry
        .and_then(|entry| reaches_error(&compiled, entry, &original, &mut { MOST_STEPS }))
        .ok_or(Misreading::Impure)
}

/// The weakest precondition of reaching the error, in the variables of the real program.
fn reaches_error(
    program: &Program,
    at: LocationId,
    original: &dyn Fn(VariableId) -> Option<Expression>,
    fuel: &mut u32,
) -> Option<Expression> {
    use heaplight_c::BinaryOperator::{And, Or};
    *fuel = fuel.checked_sub(1)?;
    let mut cases = Vec::new();
    for edge in program[at].outgoing.iter().map(|&edge| &program[edge]) {
        let behind = reaches_error(program, edge.to, original, fuel)?;
        let substituted = |target: VariableId, value: Expression| {
            behind.rewrite(&mut |part| {
                if part.kind == ExpressionKind::Variable(target) {
                    value.clone()
                } else {
                    tidy(part)
                }
            })
        };
        cases.push(match &edge.action {
            Action::Error { .. } => Expression::constant(1, Scalar::BOOL),
            Action::Skip => behind,
            Action::Assume { condition, holds } if !condition.reads_memory() => {
                tidy(literal(condition.clone(), *holds).binary(And, behind))
            }
            Action::Assign { target, value } if !value.reads_memory() => {
                substituted(*target, value.clone())
            }
            Action::Input { target, .. } => substituted(*target, disguised(original(*target)?)),
            _ => return None,
        });
    }
    let condition = cases.into_iter().reduce(|first, second| tidy(first.binary(Or, second)));
    let condition = condition.unwrap_or(Expression::constant(0, Scalar::BOOL));
    Some(if program[at].incoming.is_empty() {
        condition.rewrite(&mut disguised)
    } else {
        condition
    })
}

/// The two programs number their variables alike, so those of the real one go by the complement
/// of their number until all others are gone.
fn disguised(expression: Expression) -> Expression {
    match expression.kind {
        ExpressionKind::Variable(variable) => {
            Expression::variable(VariableId(!variable.0), expression.scalar)
        }
        _ => expression,
    }
}
