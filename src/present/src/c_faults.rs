//! What has gone wrong at an error of a C program.

use heaplight_c::{Action, BinaryOperator, EdgeId, Expression, Fault, Program};
use heaplight_c_semantics::machine::Misuse;
use heaplight_source::Diagnostic;

use crate::c_memory::{note_misuse, show_misuse};

/// `values` are those of the error's operands in the run, as far as they are known.
pub fn fault_diagnostic(
    program: &Program,
    error: EdgeId,
    values: &[Option<u64>],
    misuse: Option<Misuse>,
) -> Diagnostic {
    let (fault, operands) = match &program[error].action {
        Action::Error { fault, operands } => (*fault, &operands[..]),
        Action::Store { .. } | Action::Fill { .. } => (Fault::InvalidWrite, &[][..]),
        Action::Release { .. } => (Fault::InvalidFree, &[][..]),
        _ => (Fault::InvalidRead, &[][..]),
    };
    let number =
        |(operand, value): (&Expression, &Option<u64>)| Some(operand.scalar.number((*value)?));
    let numbers: Vec<i128> = operands.iter().zip(values).map_while(number).collect();
    let (id, headline) = headline(fault);
    let message =
        match details(fault, operands, &numbers).or(misuse.map(|it| show_misuse(program, it))) {
            Some(details) => format!("{headline}: {details}."),
            None => format!("{headline}."),
        };
    let diagnostic = Diagnostic::error(id, program[error].span, message);
    match misuse {
        Some(misuse) => note_misuse(program, misuse, diagnostic),
        None => diagnostic,
    }
}

/// The diagnostic's id, and the start of its message.
fn headline(fault: Fault) -> (&'static str, &'static str) {
    match fault {
        Fault::Assertion => ("error.reachable", "A run reaches this error"),
        Fault::InvalidRead => ("memory.read", "This read can be invalid"),
        Fault::InvalidWrite => ("memory.write", "This write can be invalid"),
        Fault::InvalidIndex => ("memory.index", "This index can lie outside its array"),
        Fault::StrayPointer => ("memory.pointer", "This pointer can end up far outside its object"),
        Fault::InvalidFree => ("memory.free", "This pointer may be one that cannot be freed"),
        Fault::LostMemory => {
            ("memory.lost", "By this point, the last pointer to a block can be lost")
        }
        Fault::Leak => ("memory.leak", "The program can end with a block that is not freed"),
        Fault::DivisionByZero => ("division.by.zero", "The divisor can be zero"),
        Fault::BadShift => ("shift.invalid", "This shift can be undefined"),
        Fault::Overflow(_) => ("overflow", "This can overflow"),
        Fault::FloatConversion => {
            ("conversion.invalid", "This number may not fit the integer type")
        }
        Fault::MissingReturn => {
            ("return.missing", "A result is used, but the function can end without one")
        }
        Fault::BadArrayLength => ("array.length", "The length of this array must be positive"),
        Fault::Unsequenced => {
            ("unsequenced", "This changes and uses one variable in no fixed order")
        }
        Fault::BadArgument => ("argument.invalid", "This function is not defined for its argument"),
    }
}

fn details(fault: Fault, operands: &[Expression], numbers: &[i128]) -> Option<String> {
    use BinaryOperator::{Add, Divide, Multiply, Remainder, ShiftLeft, Subtract};
    Some(match (fault, numbers) {
        (Fault::InvalidIndex, [index, length]) => {
            format!("it is {index}, and the array has {length} elements")
        }
        (Fault::BadShift, [_, value]) => format!("{value} is negative, and is shifted left"),
        (Fault::BadShift, [by]) if *by < 0 => format!("the amount is {by}, which is negative"),
        (Fault::BadShift, [by]) => {
            format!("the amount is {by}, and must be less than the type's width")
        }
        (Fault::BadArrayLength, [length]) => format!("it can be {length}"),
        (Fault::Overflow(operator), &[left, right]) => {
            let exact = match operator {
                Add => left + right,
                Subtract => left - right,
                Multiply => left.checked_mul(right)?,
                Divide | Remainder => left.checked_div(right)?,
                ShiftLeft => left.checked_mul(1 << right.clamp(0, 64))?,
                _ => return None,
            };
            let scalar = operands[0].scalar;
            let largest = (1_i128 << (scalar.bits - 1)) - 1;
            let (side, limit) =
                if exact < 0 { ("smallest", -largest - 1) } else { ("largest", largest) };
            let symbol = if operator == Remainder { "/" } else { operator.symbol() };
            format!(
                "`{left} {symbol} {right}` is {exact}, and the {side} `{}` is {limit}",
                scalar.name()
            )
        }
        _ => return None,
    })
}
