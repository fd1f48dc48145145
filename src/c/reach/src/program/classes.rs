//! Domain types: how a program uses each variable, judged from its text alone.

use heaplight_c::{
    Action, BinaryOperator, Expression, ExpressionKind, Program, Scalar, UnaryOperator, VariableId,
};
use petgraph::unionfind::UnionFind;
use serde::Serialize;
use ts_rs::TS;

use super::Flow;

/// From the cheapest to track to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "VariableClass")]
pub enum Class {
    /// It meets no literal but 0, and no operator but `==` and `!=`.
    Boolean,
    /// It is only given literals and copies, and compared by `==` and `!=`.
    Enumeration,
    Arithmetic,
    /// A loop adds a literal to it.
    LoopCounter,
}

/// Variables that are copied to or compared with each other form a group, which has one class.
pub struct Classes {
    groups: UnionFind<u32>,
    classes: Vec<Class>,
    is_counter: Vec<bool>,
    /// For each group, the literals that it meets.
    literals: Vec<Vec<i128>>,
}

impl Classes {
    pub fn of(flow: &Flow) -> Classes {
        let (program, count) = (&flow.program, flow.program.variables.len());
        let mut classes = Classes {
            groups: UnionFind::new(count),
            classes: vec![Class::Boolean; count],
            is_counter: vec![false; count],
            literals: vec![Vec::new(); count],
        };
        for edge in &program.edges {
            classes.scan(program, &edge.action);
            if let Action::Assign { target, value } = &edge.action {
                let is_in_loop = !flow.loops.around(edge.from).is_empty();
                classes.is_counter[target.index()] |= is_in_loop && counts(*target, value);
            }
        }
        classes.classes[flow.allocator.next.index()] = Class::Arithmetic;
        for variable in 0..count {
            let group = classes.groups.find_mut(variable as u32) as usize;
            classes.classes[group] = classes.classes[group].max(classes.classes[variable]);
            let literals = std::mem::take(&mut classes.literals[variable]);
            classes.literals[group].extend(literals);
        }
        for literals in &mut classes.literals {
            literals.sort_unstable();
            literals.dedup();
        }
        classes
    }

    pub fn class(&self, variable: VariableId) -> Class {
        match self.is_counter.get(variable.index()) {
            None => Class::Arithmetic,
            Some(true) => Class::LoopCounter,
            Some(false) => self.classes[self.groups.find(variable.0) as usize],
        }
    }

    pub fn literals(&self, variable: VariableId) -> &[i128] {
        self.groups.try_find(variable.0).map_or(&[], |group| &self.literals[group as usize])
    }

    fn scan(&mut self, program: &Program, action: &Action) {
        let read = |variable: VariableId| Expression::variable(variable, program[variable].scalar);
        action.expressions().into_iter().for_each(|expression| self.scan_operators(expression));
        match action {
            Action::Assign { target, value } => self.meet(&read(*target), value),
            Action::Call { callee, arguments, target } => {
                for (&parameter, argument) in program[*callee].parameters.iter().zip(arguments) {
                    self.meet(&read(parameter), argument);
                }
                if let Some((target, result)) = target.zip(program[*callee].result) {
                    self.meet(&read(target), &read(result));
                }
            }
            _ => {}
        }
    }

    fn scan_operators(&mut self, expression: &Expression) {
        use BinaryOperator::{Equal, NotEqual};
        expression.visit(&mut |part| match &part.kind {
            ExpressionKind::Binary(operator, operands) if operands[0].scalar != Scalar::BOOL => {
                if operator.is_comparison() {
                    self.meet(&operands[0], &operands[1]);
                    self.meet(&operands[1], &operands[0]);
                }
                match (operator, plain(&operands[0]).and(plain(&operands[1]))) {
                    (Equal | NotEqual, Some(_)) => self.demote(&operands[0], Class::Enumeration),
                    (Equal | NotEqual, None) => {}
                    _ => operands.iter().for_each(|side| self.demote(side, Class::Arithmetic)),
                }
            }
            ExpressionKind::Unary(UnaryOperator::Negate, operand)
            | ExpressionKind::Query(_, operand)
            | ExpressionKind::Load(operand) => self.demote(operand, Class::Arithmetic),
            _ => {}
        });
    }

    fn meet(&mut self, side: &Expression, other: &Expression) {
        let Some(variable) = plain(side) else { return };
        let other = unconverted(other);
        match &other.kind {
            ExpressionKind::Variable(partner) => _ = self.groups.union(variable.0, partner.0),
            ExpressionKind::Constant(value) => {
                self.literals[variable.index()].push(other.scalar.number(*value));
                self.demote(side, if *value == 0 { Class::Boolean } else { Class::Enumeration });
            }
            ExpressionKind::Address { .. } => self.demote(side, Class::Enumeration),
            ExpressionKind::Conditional(parts) => {
                parts[1..].iter().for_each(|arm| self.meet(side, arm))
            }
            _ if other.scalar == Scalar::BOOL => {}
            _ => self.demote(side, Class::Arithmetic),
        }
    }

    fn demote(&mut self, expression: &Expression, class: Class) {
        if let Some(variable) = plain(expression) {
            self.classes[variable.index()] = self.classes[variable.index()].max(class);
        }
    }
}

fn unconverted(expression: &Expression) -> &Expression {
    match &expression.kind {
        ExpressionKind::Convert(inner) => unconverted(inner),
        _ => expression,
    }
}

fn plain(expression: &Expression) -> Option<VariableId> {
    let ExpressionKind::Variable(variable) = unconverted(expression).kind else { return None };
    Some(variable)
}

fn counts(target: VariableId, value: &Expression) -> bool {
    use BinaryOperator::{Add, Advance, Subtract};
    let ExpressionKind::Binary(Add | Advance | Subtract, parts) = &unconverted(value).kind else {
        return false;
    };
    (0..2)
        .any(|side| plain(&parts[side]) == Some(target) && parts[1 - side].as_constant().is_some())
}
