//! The values that the search tries for each `__VERIFIER_nondet_*` call.

use heaplight_c::*;
use rustc_hash::FxHashMap;

const MOST_VALUES: usize = 64;

pub struct Choices(FxHashMap<LocationId, Choice>);

pub struct Choice {
    pub values: Vec<u64>,
    /// Every other value acts like one of these.
    pub is_complete: bool,
}

/// What `scanf` reads belongs to the input, and is the same for both versions.
pub fn is_scan(source: &InputSource) -> bool {
    matches!(source, InputSource::Stdin(Read::Number { .. }))
}

/// It is no choice of the program's own.
pub fn is_from_outside(source: &InputSource) -> bool {
    source.is_from_outside()
}

impl Choices {
    pub fn new(program: &Program) -> Choices {
        let mut choices = FxHashMap::default();
        for edge in &program.edges {
            if let Action::Input { target, source: source @ InputSource::Nondet(_) } = &edge.action
                && !is_scan(source)
            {
                choices.insert(edge.from, choice(program, *target));
            }
        }
        Choices(choices)
    }

    pub fn at(&self, location: LocationId) -> Option<&Choice> {
        self.0.get(&location)
    }
}

fn choice(program: &Program, variable: VariableId) -> Choice {
    let Variable { scalar, owner, .. } = program[variable];
    let mut uses =
        Uses { variable, kinds: crate::Set::default(), values: crate::Set::from_iter([0, 1]) };
    let is_result = owner.is_none_or(|owner| program[owner].result == Some(variable));
    let edges = owner.into_iter().flat_map(|owner| program.edges_of(owner));
    edges.flat_map(|edge| edge.action.expressions()).for_each(|expression| uses.note(expression));
    // One representative for each class of one use need not cover the classes of two together.
    let is_covered = !is_result && uses.kinds.len() <= 1 && !uses.kinds.contains(&Use::Other);
    let is_complete = scalar == Scalar::BOOL || is_covered && uses.values.len() <= MOST_VALUES;
    if !is_complete {
        uses.values.extend([2, u64::MAX, 3]);
    }
    let values: crate::Set<_> =
        uses.values.into_iter().map(|value| scalar.truncate(value)).take(MOST_VALUES).collect();
    Choice { values: values.into_iter().collect(), is_complete }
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
    kinds: crate::Set<Use>,
    values: crate::Set<u64>,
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
                    BinaryOperator::And if constant < MOST_VALUES as u64 => {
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
            _ => return expression.operands().iter().for_each(|operand| self.note(operand)),
        };
        self.kinds.insert(kind);
    }
}
