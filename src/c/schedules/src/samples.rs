//! The values that are tried where a program may choose any.

use heaplight_c::*;

use crate::Set;
use crate::budgets::BUDGETS;

pub struct Samples {
    pub values: Vec<u64>,
    /// Every other value acts like one of these.
    pub is_complete: bool,
    /// That, and only tests see it, so that trying them all leaves no trace in later states.
    pub is_only_tested: bool,
}

impl Samples {
    /// They come from what the variable is compared with, masked by or divided by.
    pub fn of(program: &Program, variable: VariableId) -> Samples {
        let Variable { scalar, owner, .. } = program[variable];
        let mut uses = Uses { variable, kinds: Set::default(), values: Set::from_iter([0, 1]) };
        for edge in owner.into_iter().flat_map(|owner| program.edges_of(owner)) {
            for expression in edge.action.expressions() {
                uses.note(expression);
            }
        }
        let is_seen_elsewhere = owner.is_none_or(|owner| program[owner].result == Some(variable));
        // One representative for each class of one use need not cover the classes of two together.
        let is_covered = uses.kinds.len() <= 1 && !uses.kinds.contains(&Use::Other);
        let is_covered = is_covered && !is_seen_elsewhere && uses.values.len() <= BUDGETS.samples;
        let is_complete = scalar == Scalar::BOOL || is_covered;
        if !is_complete {
            let greatest = scalar.truncate(u64::MAX) >> u8::from(scalar.signed);
            uses.values.extend([2, u64::MAX, 3, greatest]);
        }
        let values: Set<_> = uses.values.into_iter().map(|it| scalar.truncate(it)).collect();
        let is_only_tested = scalar == Scalar::BOOL
            || is_covered && uses.kinds.iter().all(|it| *it == Use::Comparison);
        Samples {
            is_only_tested,
            values: values.into_iter().take(BUDGETS.samples).collect(),
            is_complete,
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Use {
    Comparison,
    Mask(u64),
    Remainder(u64),
    Other,
}

struct Uses {
    variable: VariableId,
    kinds: Set<Use>,
    values: Set<u64>,
}

impl Uses {
    fn note(&mut self, expression: &Expression) {
        let own = ExpressionKind::Variable(self.variable);
        let kind = match &expression.kind {
            ExpressionKind::Binary(operator, parts)
                if parts[0].kind == own
                    && let Some(constant) = parts[1].as_constant() =>
            {
                match operator {
                    BinaryOperator::And if constant < BUDGETS.samples as u64 => {
                        self.values.extend((0..=constant).map(|value| value & constant));
                        Use::Mask(constant)
                    }
                    BinaryOperator::Remainder if (1..32).contains(&constant) => {
                        self.values
                            .extend((0..constant).flat_map(|value| [value, value.wrapping_neg()]));
                        Use::Remainder(constant)
                    }
                    _ if operator.is_comparison() => {
                        self.values.extend([
                            constant,
                            constant.wrapping_add(1),
                            constant.wrapping_sub(1),
                        ]);
                        Use::Comparison
                    }
                    _ => Use::Other,
                }
            }
            kind if *kind == own => Use::Other,
            _ => {
                for operand in expression.operands() {
                    self.note(operand);
                }
                return;
            }
        };
        self.kinds.insert(kind);
    }
}
