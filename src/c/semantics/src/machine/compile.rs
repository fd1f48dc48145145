//! Translates automata to [`Code`].

use heaplight_c::{
    Action, BinaryOperator, EdgeId, Expression, ExpressionKind, Fault, Liveness, LocationId,
    Program, Scalar, UnaryOperator,
};
use rustc_hash::FxHashMap;

use super::code::{Code, Instruction, Label, Mode, Register};

struct Compiler<'a> {
    program: &'a Program,
    code: Code,
    constants: FxHashMap<u64, Register>,
    /// Where each label is. Locations come first among the labels.
    labels: Vec<u32>,
    edge: EdgeId,
}

impl Code {
    pub fn new(program: &Program, mode: Mode) -> Code {
        let seeks_lost_blocks =
            program.edges.iter().any(|edge| edge.action.fault() == Some(Fault::LostMemory));
        let code = Code {
            mode,
            instructions: vec![Instruction::Stuck],
            edges: vec![EdgeId(0)],
            registers: vec![0; program.variables.len()],
            locations: Vec::new(),
            variables: program.variables.len(),
            globals: program.variable_ids().filter(|&it| program[it].owner.is_none()).collect(),
            liveness: (mode == Mode::Stepping || seeks_lost_blocks).then(|| Liveness::of(program)),
        };
        let mut compiler = Compiler {
            program,
            code,
            constants: FxHashMap::default(),
            labels: vec![0; program.locations.len()],
            edge: EdgeId(0),
        };
        for function in &program.functions {
            for (index, &at) in function.locations.iter().enumerate() {
                compiler.location(at, function.locations.get(index + 1).copied());
            }
        }
        let Compiler { mut code, mut labels, .. } = compiler;
        code.resolve(&labels);
        labels.truncate(program.locations.len());
        Code { locations: labels, ..code }
    }

    /// Puts positions in the place of labels, and shortens jumps.
    fn resolve(&mut self, labels: &[u32]) {
        let written = self.instructions.clone();
        let resolve = |label: Label| match written.get(labels[label as usize] as usize) {
            Some(Instruction::Jump(next)) => labels[*next as usize],
            _ => labels[label as usize],
        };
        for instruction in &mut self.instructions {
            match instruction {
                Instruction::Jump(target) => *target = resolve(*target),
                Instruction::IfEqual { targets, .. } | Instruction::IfLess { targets, .. } => {
                    *targets = targets.map(resolve)
                }
                _ => {}
            }
        }
        for index in 0..self.instructions.len() {
            let Instruction::Jump(target) = self.instructions[index] else { continue };
            match self.instructions[target as usize] {
                _ if target as usize == index => self.instructions[index] = Instruction::Stuck,
                // This saves a step in each round of a loop.
                test @ (Instruction::IfEqual { .. } | Instruction::IfLess { .. }) => {
                    self.instructions[index] = test
                }
                _ => {}
            }
        }
    }
}

impl Compiler<'_> {
    fn emit(&mut self, instruction: Instruction) {
        self.code.instructions.push(instruction);
        self.code.edges.push(self.edge);
    }

    /// Until it is placed, a label leads to `Stuck`.
    fn label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() as Label - 1
    }

    fn place(&mut self, label: Label) {
        self.labels[label as usize] = self.code.instructions.len() as u32;
    }

    fn register(&mut self) -> Register {
        self.code.registers.push(0);
        self.code.registers.len() as Register - 1
    }

    fn constant(&mut self, value: u64) -> Register {
        let registers = &mut self.code.registers;
        *self.constants.entry(value).or_insert_with(|| {
            registers.push(value);
            registers.len() as Register - 1
        })
    }

    fn location(&mut self, at: LocationId, next: Option<LocationId>) {
        let program = self.program;
        self.place(at.0);
        let Some(&first) = program[at].outgoing.first() else {
            let function = program[at].function;
            let is_exit = program[function].exit == at;
            return self.emit(if is_exit {
                Instruction::Return(function)
            } else {
                Instruction::Stuck
            });
        };
        self.edge = first;
        let is_stepping = self.code.mode == Mode::Stepping;
        let Action::Assume { condition, holds } = &program[first].action else {
            self.action(first);
            return self.finish(first, next);
        };
        let mut labels = [self.label(), self.label()];
        let ways = labels;
        for (label, &edge) in labels.iter_mut().zip(&program[at].outgoing) {
            *label = if is_stepping { *label } else { program[edge].to.0 };
        }
        self.branch(condition, if *holds { labels } else { [labels[1], labels[0]] });
        if is_stepping {
            for (label, &edge) in ways.into_iter().zip(&program[at].outgoing) {
                self.place(label);
                self.finish(edge, None);
            }
        }
    }

    fn finish(&mut self, edge: EdgeId, next: Option<LocationId>) {
        if self.code.mode == Mode::Stepping {
            self.emit(Instruction::Took(edge));
        } else if Some(self.program[edge].to) != next {
            self.emit(Instruction::Jump(self.program[edge].to.0));
        }
    }

    fn branch(&mut self, condition: &Expression, [yes, no]: [Label; 2]) {
        use BinaryOperator::*;
        let ExpressionKind::Binary(operator, sides) = &condition.kind else {
            return self.branch_on_value(condition, [yes, no]);
        };
        if !operator.is_comparison() {
            return self.branch_on_value(condition, [yes, no]);
        }
        let (left, right) = (self.value(&sides[0]), self.value(&sides[1]));
        let sign = sides[0].scalar.signed.then(|| sides[0].scalar.bits - 1);
        self.emit(match operator {
            Equal => Instruction::IfEqual { operands: [left, right], targets: [yes, no] },
            NotEqual => Instruction::IfEqual { operands: [left, right], targets: [no, yes] },
            Less => Instruction::IfLess { operands: [left, right], sign, targets: [yes, no] },
            Greater => Instruction::IfLess { operands: [right, left], sign, targets: [yes, no] },
            LessEqual => Instruction::IfLess { operands: [right, left], sign, targets: [no, yes] },
            _ => Instruction::IfLess { operands: [left, right], sign, targets: [no, yes] },
        });
    }

    fn branch_on_value(&mut self, condition: &Expression, [yes, no]: [Label; 2]) {
        let operands = [self.value(condition), self.constant(0)];
        self.emit(Instruction::IfEqual { operands, targets: [no, yes] });
    }

    fn action(&mut self, edge: EdgeId) {
        match &self.program[edge].action {
            Action::Skip => {}
            Action::Assign { target, value } => self.compute(target.0, value),
            Action::Store { address, value } => {
                let address = self.value(address);
                let from = self.value(value);
                self.emit(Instruction::Store { address, from, scalar: value.scalar });
            }
            action => {
                let operands = match action {
                    Action::External { writes, .. } => writes.iter().collect(),
                    _ => action.expressions(),
                };
                let first = self.code.registers.len() as Register;
                self.code.registers.extend(operands.iter().map(|_| 0));
                for (to, operand) in (first..).zip(operands) {
                    self.compute(to, operand);
                }
                self.emit(Instruction::Perform { edge, first });
            }
        }
    }

    fn value(&mut self, expression: &Expression) -> Register {
        match &expression.kind {
            ExpressionKind::Variable(variable) => variable.0,
            ExpressionKind::Constant(value) => self.constant(*value),
            ExpressionKind::Address { object, offset } => {
                let address = self.program[*object].address.wrapping_add(*offset);
                self.constant(expression.scalar.truncate(address))
            }
            ExpressionKind::Convert(inner) if inner.scalar.bits == expression.scalar.bits => {
                self.value(inner)
            }
            _ => {
                let to = self.register();
                self.compute(to, expression);
                to
            }
        }
    }

    fn compute(&mut self, to: Register, expression: &Expression) {
        use BinaryOperator::{Add, Advance, And, Or, Subtract, Xor};
        let scalar = expression.scalar;
        let instruction = match &expression.kind {
            ExpressionKind::Load(address) => {
                Instruction::Load { to, address: self.value(address), scalar }
            }
            ExpressionKind::Query(query, pointer) => {
                Instruction::Query { to, pointer: self.value(pointer), query: *query }
            }
            ExpressionKind::Convert(inner) => Instruction::Convert {
                to,
                from: self.value(inner),
                scalars: [inner.scalar, scalar],
            },
            ExpressionKind::Unary(operator, inner) => {
                let (operator, left) = match operator {
                    UnaryOperator::Negate => (Subtract, 0),
                    UnaryOperator::Not => (Xor, scalar.truncate(u64::MAX)),
                };
                let operands = [self.constant(left), self.value(inner)];
                Instruction::Binary { to, operands, scalar, operator }
            }
            ExpressionKind::Binary(operator @ (And | Or), sides)
                if scalar == Scalar::BOOL && sides[1].reads_memory() =>
            {
                let settled = Expression::constant(u64::from(*operator == Or), scalar);
                let arms =
                    if *operator == Or { [&settled, &sides[1]] } else { [&sides[1], &settled] };
                return self.choose_lazily(to, &sides[0], arms);
            }
            ExpressionKind::Binary(operator, sides) => {
                let operands = [self.value(&sides[0]), self.value(&sides[1])];
                let operator = *operator;
                match operator {
                    Advance => Instruction::Advance { to, operands },
                    Add => Instruction::Add { to, operands, scalar },
                    _ => Instruction::Binary { to, operands, scalar: sides[0].scalar, operator },
                }
            }
            ExpressionKind::Conditional(parts)
                if parts[1..].iter().any(Expression::reads_memory) =>
            {
                return self.choose_lazily(to, &parts[0], [&parts[1], &parts[2]]);
            }
            ExpressionKind::Conditional(parts) => {
                let [test, then, otherwise] = parts.each_ref().map(|part| self.value(part));
                Instruction::Select { to, test, arms: [then, otherwise] }
            }
            _ => Instruction::Move { to, from: self.value(expression) },
        };
        self.emit(instruction);
    }

    /// The arm that is not taken may read where it must not.
    fn choose_lazily(&mut self, to: Register, test: &Expression, arms: [&Expression; 2]) {
        let (labels, end) = ([self.label(), self.label()], self.label());
        self.branch(test, labels);
        for (label, arm) in labels.into_iter().zip(arms) {
            self.place(label);
            self.compute(to, arm);
            self.emit(Instruction::Jump(end));
        }
        self.place(end);
    }
}
