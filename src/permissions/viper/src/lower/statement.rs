use heaplight_ivl::{self as ivl, At, FieldId, StatementKind as Target};

use super::Lowering;
use super::termination::{Call, measure_clause};
use crate::lexer::Token;
use crate::syntax::*;

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: &[Statement]) -> Vec<ivl::Statement> {
        let mut lowered = Vec::new();
        for statement in block.iter() {
            self.statement(statement, &mut lowered);
        }
        lowered
    }

    fn statement(&mut self, statement: &Statement, out: &mut Vec<ivl::Statement>) {
        let at = At(statement.span);
        let kind = match &statement.kind {
            StatementKind::Declare(variables, initial) => {
                let declare = |variable| at.statement(Target::Declare(variable));
                let declarations = self.variables(variables).into_iter().map(declare);
                match initial.first() {
                    None => out.extend(declarations),
                    Some(assignment) => {
                        out.push(at.silently(declarations.collect()));
                        self.statement(assignment, out);
                    }
                }
                return;
            }
            StatementKind::Assign(targets, value) => {
                assign(self.expression(&targets[0]), self.expression(value))
            }
            StatementKind::Call(targets, method, arguments) => {
                if let Some((caller, measure)) = self.terminating.clone() {
                    let (callee, recursive) = (
                        &self.source.methods[method.0],
                        self.recursion.are_mutual(caller, method.0),
                    );
                    self.check_call(&measure, Call { callee, arguments, recursive, at }, out);
                }
                let arguments = self.expressions(arguments);
                return self.assigning(targets, at, out, |targets| Target::Call {
                    method: *method,
                    arguments,
                    targets,
                });
            }
            StatementKind::New(target, fields) => {
                let listed = |id: &FieldId| {
                    let name = &self.source.fields[id.0].name.name;
                    fields
                        .as_ref()
                        .is_none_or(|fields| fields.iter().any(|field| field.name == *name))
                };
                let fields = (0..self.source.fields.len()).map(FieldId).filter(listed).collect();
                let allocate = |mut targets: Vec<_>| Target::New(targets.remove(0), fields);
                return self.assigning(std::slice::from_ref(target), at, out, allocate);
            }
            StatementKind::Command(Token::Unfold, access) => {
                return out.extend(self.unfold(access, at));
            }
            StatementKind::Command(keyword, operand) => self.command(*keyword, operand),
            StatementKind::Package(wand, script) => {
                Target::Package(self.wand(wand), self.block(script))
            }
            StatementKind::Havoc(variables, operand) => {
                let (condition, location) = operand.split_condition();
                Target::Havoc {
                    variables: self.variables(variables),
                    condition: condition.map(|condition| self.expression(condition)),
                    location: self.location(location),
                }
            }
            StatementKind::If(condition, then, otherwise) => Target::If {
                condition: self.branch_condition(condition),
                then: self.block(then),
                otherwise: self.block(otherwise),
            },
            StatementKind::While(guard, clauses, body) => {
                self.while_loop(guard, clauses, body, at, out)
            }
            StatementKind::Label(name, clauses) => Target::Label {
                name: name.name.clone(),
                invariants: self.clauses(clauses, ClauseKind::Invariant),
            },
            StatementKind::Goto(label) => Target::Goto(label.name.clone()),
            StatementKind::Block(block) => Target::Block(self.block(block)),
            StatementKind::Define(_) => return,
        };
        out.push(at.statement(kind));
    }

    /// A branch neither inhales nor exhales, so `[A, B]` has no meaning in its condition.
    fn branch_condition(&mut self, condition: &Expression) -> ivl::Expression {
        if condition.any(&mut |part| matches!(part.kind, Kind::InhaleExhale)) {
            self.refuse(condition.span, "`[A, B]` in a condition is not supported.");
        }
        self.expression(condition)
    }

    fn while_loop(
        &mut self,
        guard: &Expression,
        clauses: &[Clause],
        body: &[Statement],
        at: At,
        out: &mut Vec<ivl::Statement>,
    ) -> Target {
        let condition = self.branch_condition(guard);
        let mut lowered = Vec::new();
        if guard.any(&mut |part| part.reads_amounts()) {
            // The body holds other amounts than the code after the loop, so both could be skipped.
            self.refuse(
                guard.span,
                "`perm` and `forperm` in a loop's condition are not supported.",
            );
        }
        if let Some((_, method)) = self.terminating.clone() {
            self.check_loop_entry(&method, &condition, clauses, at, out);
        }
        let measure =
            measure_clause(clauses).map(|clause| (self.save_measure(clause, &mut lowered), clause));
        lowered.extend(self.block(body));
        if let Some((before, clause)) = measure {
            self.refuse_jumps_back(body);
            self.check_iteration(before, &condition, clause, &mut lowered);
        }
        Target::While {
            condition,
            invariants: self.clauses(clauses, ClauseKind::Invariant),
            body: lowered,
        }
    }

    pub(super) fn method_body(&mut self, index: usize, method: &Member) -> Vec<ivl::Statement> {
        let mut body = Vec::new();
        self.terminating = measure_clause(&method.clauses).map(|clause| {
            self.refuse_jumps_back(method.statements());
            (index, self.save_measure(clause, &mut body))
        });
        body.extend(self.block(method.statements()));
        body
    }

    /// Such a jump makes a loop that has no measure.
    fn refuse_jumps_back(&mut self, block: &[Statement]) {
        let mut passed = Vec::new();
        visit_statements(block, &mut |statement| match &statement.kind {
            StatementKind::Label(label, _) => passed.push(&label.name),
            StatementKind::Goto(label) if passed.contains(&&label.name) => {
                self.refuse(
                    statement.span,
                    "Termination cannot be checked for a loop made with `goto`. Use `while`.",
                );
            }
            _ => {}
        });
    }

    fn command(&mut self, keyword: Token, operand: &Expression) -> Target {
        match keyword {
            Token::Assert => Target::Assert(self.assertion(operand)),
            Token::Assume => Target::Inhale(self.fact(operand).into()),
            Token::Inhale => Target::Inhale(self.assertion(operand)),
            Token::Exhale => Target::Exhale(self.assertion(operand)),
            Token::Refute => Target::Refute(self.assertion(operand)),
            Token::Fold => Target::Fold(self.access(operand)),

            _ => Target::Apply(self.wand(operand)),
        }
    }

    /// Lowers a statement that can assign only variables. A field gets its value through a
    /// temporary, and its receiver is evaluated first.
    fn assigning(
        &mut self,
        targets: &[Expression],
        at: At,
        out: &mut Vec<ivl::Statement>,
        statement: impl FnOnce(Vec<ivl::Variable>) -> Target,
    ) {
        let (mut before, mut after, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        for target in self.expressions(targets) {
            match &*target.kind {
                ivl::ExpressionKind::Read(location) => {
                    let receiver = self.temporary("receiver", ivl::Type::Ref);
                    let value = self.temporary("value", target.ty.clone());
                    before.extend(at.define(&receiver, location.arguments[0].clone()));
                    before.push(at.statement(Target::Declare(value.clone())));
                    let arguments = vec![At(location.arguments[0].span).variable(&receiver)];
                    let location = ivl::Location { arguments, ..location.clone() };
                    after.push(at.statement(Target::Write(location, at.variable(&value))));
                    variables.push(value);
                }
                ivl::ExpressionKind::Variable(variable) => variables.push(variable.clone()),
                _ => unreachable!("the checker accepts only variables and fields as targets"),
            }
        }
        out.extend((!before.is_empty()).then(|| at.silently(before)));
        out.push(at.statement(statement(variables)));
        out.append(&mut after);
    }
}

fn assign(target: ivl::Expression, value: ivl::Expression) -> Target {
    match &*target.kind {
        ivl::ExpressionKind::Read(location) => Target::Write(location.clone(), value),
        ivl::ExpressionKind::Variable(variable) => Target::Assign(variable.clone(), value),
        _ => unreachable!("the checker accepts only variables and fields as targets"),
    }
}
