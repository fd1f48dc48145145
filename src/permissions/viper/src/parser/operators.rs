//! Turns a row of operands and infix operators into a tree, without recursion.

use heaplight_source::Span;

use crate::lexer::Token;
use crate::syntax::{Expression, Kind};

pub enum Infix {
    Binary(Token),
    /// `? then :`
    Conditional(Expression),
}

/// An expression and its extent, which includes any parentheses around it.
pub type Operand = (Expression, Span);

/// How strongly an operator holds its left and its right operand.
pub fn strength(token: Token) -> Option<(u8, u8)> {
    use Token::*;
    Some(match token {
        Iff => (4, 3),
        Implies => (6, 5),
        Wand => (7, 0),
        Or => (10, 9),
        And => (12, 11),
        Equal | Unequal => (14, 13),
        Less | LessEqual | Greater | GreaterEqual | In => COMPARISON,
        Plus | Minus | Append | Union | Intersection | SetMinus | Subset => (17, 18),
        Star | Slash | Backslash | Percent => (19, 20),
        _ => return None,
    })
}

/// Comparisons wait for each other, so that a chain of them is seen as a whole.
const COMPARISON: (u8, u8) = (16, 15);

impl Infix {
    fn strength(&self) -> (u8, u8) {
        match self {
            Infix::Binary(token) => strength(*token).unwrap_or_default(),
            Infix::Conditional(_) => (2, 1),
        }
    }
}

pub fn combine(first: Operand, rest: Vec<(Infix, Operand)>) -> Expression {
    let mut waiting = Vec::new();
    let mut current = first;
    for (infix, next) in rest {
        current = reduce(&mut waiting, current, infix.strength().0);
        waiting.push((current, infix));
        current = next;
    }
    reduce(&mut waiting, current, 0).0
}

fn reduce(waiting: &mut Vec<(Operand, Infix)>, mut right: Operand, strength: u8) -> Operand {
    while let Some((left, infix)) = waiting.pop_if(|(_, infix)| infix.strength().1 >= strength) {
        right = match infix.strength() {
            COMPARISON => chain(waiting, left, infix, right),
            _ => join(left, infix, right),
        };
    }
    right
}

/// `a < b <= c` means `a < b && b <= c`.
fn chain(
    waiting: &mut Vec<(Operand, Infix)>,
    mut left: Operand,
    mut infix: Infix,
    mut right: Operand,
) -> Operand {
    let mut later = Vec::new();
    while let Some((earlier, before)) = waiting.pop_if(|(_, it)| it.strength() == COMPARISON) {
        later.push(join(left.clone(), infix, right));
        (left, infix, right) = (earlier, before, left);
    }
    let first = join(left, infix, right);
    later.into_iter().rfold(first, |all, next| join(all, Infix::Binary(Token::And), next))
}

fn join((left, start): Operand, infix: Infix, (right, end): Operand) -> Operand {
    let span = start.to(end);
    let joined = match infix {
        Infix::Binary(token) => Expression::new(Kind::Binary(token), vec![left, right], span),
        Infix::Conditional(then) => {
            Expression::new(Kind::Conditional, vec![left, then, right], span)
        }
    };
    (joined, span)
}
