//! The judgement on an interpolant that the user has typed.

use heaplight_c::Program;
use heaplight_reach::session::craig::{Implication, Judgement, Side};
use heaplight_reach::session::parse::Misreading;
use heaplight_reach::{Analysis, Budgets, Pick};
use heaplight_solver::Interrupt;
use heaplight_source::Refusal;
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TypedView {
    /// Why the text is no condition.
    pub error: Option<String>,
    pub conditions: Vec<Condition>,
    /// The text of the choice that refines with it, if it is an interpolant.
    pub choice: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "CraigCondition")]
pub struct Condition {
    pub holds: bool,
    pub statement: &'static str,
    /// Why it fails.
    pub explanation: Option<String>,
    /// Values at the position that show the failure.
    pub model: Vec<String>,
}

/// Checks the three Craig conditions for a text at a position of a refinement's path.
pub fn check_interpolant(
    analysis: &mut Analysis,
    refinement: u32,
    position: u32,
    text: &str,
) -> Result<Option<TypedView>, Interrupt> {
    let position = position as usize;
    let judged = analysis.judge(refinement as usize, position, text)?;
    let pick = Pick::Typed { position, text: text.into() };
    Ok(judged.map(|judged| match judged {
        Ok(judgement) => TypedView {
            error: None,
            choice: judgement.is_interpolant().then(|| pick.to_string()),
            conditions: conditions(analysis.attempts[0].program(), &judgement),
        },
        Err(misreading) => {
            TypedView { error: Some(complaint(misreading)), conditions: Vec::new(), choice: None }
        }
    }))
}

fn complaint(misreading: Misreading) -> String {
    match misreading {
        Misreading::NoExpression => format!(
            "Type one condition of at most {} characters, such as `x == 0`.",
            Budgets::TYPED_LENGTH
        ),
        Misreading::Refused(Refusal::Invalid(mut diagnostics)) => {
            diagnostics.swap_remove(0).message
        }
        Misreading::Refused(Refusal::Unsupported(diagnostic)) => diagnostic.message,
        Misreading::Impure => "An interpolant is a plain condition on variables: no calls, \
             pointers or division by a variable."
            .into(),
    }
}

fn conditions(program: &Program, judgement: &Judgement) -> Vec<Condition> {
    let condition = |statement, explanation: Option<String>, model| Condition {
        holds: explanation.is_none(),
        statement,
        explanation,
        model,
    };
    let implication = |implication: &Implication, statement, failure: &str| match implication {
        Implication::Holds => condition(statement, None, Vec::new()),
        Implication::Fails(values) => {
            let bindings = values.iter().map(|&(variable, value)| {
                format!("{} = {}", program[variable].name, program[variable].scalar.number(value))
            });
            condition(statement, Some(failure.into()), bindings.collect())
        }
        Implication::Undecided => {
            let explanation = "Z3 could not decide this within its budget.";
            condition(statement, Some(explanation.into()), Vec::new())
        }
    };
    let unshared = judgement.unshared.map(|(variable, side)| {
        let side = if side == Side::Before { "before" } else { "after" };
        format!("`{}` does not occur {side} this position.", program[variable].name)
    });
    vec![
        implication(
            &judgement.follows,
            "The path up to here must imply it.",
            "A run gets here with these values, and it is false for them.",
        ),
        implication(
            &judgement.refutes,
            "It must contradict the rest of the path.",
            "It is true for these values, and they go on to the error.",
        ),
        condition("It uses only variables that both parts use.", unshared, Vec::new()),
    ]
}
