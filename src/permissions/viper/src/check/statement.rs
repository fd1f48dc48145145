use heaplight_source::Span;

use super::Checker;
use super::declarations::{Global, Meaning};
use crate::counted;
use crate::syntax::*;
use crate::types::{Head, Type};

impl Checker<'_> {
    pub(super) fn method_body(&mut self, body: &mut Block) {
        visit_statements(body, &mut |statement| {
            if let StatementKind::Label(name, _) = &statement.kind {
                self.claim(name);
                self.labels.insert(name.name.clone(), name.span);
            }
        });
        self.block(body);
    }

    fn block(&mut self, block: &mut Block) {
        let mut declared = Vec::new();
        for statement in block.iter_mut() {
            let StatementKind::Declare(variables, _) = &mut statement.kind else { continue };
            for variable in variables {
                let ty = self.resolve(&mut variable.written);
                self.declare(&variable.name, ty, true);
                self.set_usable(&variable.name, false);
                declared.push(variable.name.name.clone());
            }
        }
        for statement in block.iter_mut() {
            self.statement(statement);
        }
        for name in declared {
            self.locals.remove(&name);
        }
    }

    fn set_usable(&mut self, name: &Identifier, usable: bool) {
        self.locals.entry(name.name.clone()).and_modify(|local| local.usable = usable);
    }

    fn statement(&mut self, statement: &mut Statement) {
        match &mut statement.kind {
            StatementKind::Declare(variables, initial) => {
                for variable in variables.iter() {
                    self.set_usable(&variable.name, true);
                }
                self.block(initial);
            }
            StatementKind::Assign(targets, value) => {
                if let Some(call) = self.assignment(targets, value, statement.span) {
                    statement.kind = call;
                }
            }
            StatementKind::New(target, fields) => {
                let ty = self.target(target);
                self.agree(&ty, &Head::Ref.into(), target.span);
                for field in fields.iter().flatten() {
                    self.field(field);
                }
            }
            StatementKind::Command(_, operand) => self.whole(operand, Head::Bool),
            StatementKind::Package(wand, script) => {
                self.whole(wand, Head::Bool);
                self.scripts += 1;
                self.block(script);
                self.scripts -= 1;
            }
            StatementKind::Havoc(variables, operand) => {
                self.binding(variables, |this| this.havoc(operand))
            }
            StatementKind::If(condition, then, otherwise) => {
                self.whole(condition, Head::Bool);
                self.block(then);
                self.block(otherwise);
            }
            StatementKind::While(condition, clauses, body) => {
                self.whole(condition, Head::Bool);
                for clause in clauses.iter_mut() {
                    self.clause(clause);
                }
                self.block(body);
            }
            StatementKind::Label(_, clauses) => {
                for it in clauses.iter_mut() {
                    self.clause(it);
                }
            }
            StatementKind::Goto(label) => self.label(label),
            StatementKind::Block(block) => self.block(block),
            StatementKind::Call(..) | StatementKind::Define(_) => {}
        }
    }

    fn field(&mut self, name: &Identifier) {
        let meaning = self.declarations.globals.get(&name.name).map(|global| global.meaning);
        if !matches!(meaning, Some(Meaning::Field(_))) {
            self.error(name.span, format!("There is no field `{name}`."));
        }
    }

    fn havoc(&mut self, operand: &mut Expression) {
        if let Kind::Binary(crate::lexer::Token::Implies) = operand.kind {
            self.whole(&mut operand.operands[0], Head::Bool);
            self.of_any_type(&mut operand.operands[1]);
        } else {
            self.of_any_type(operand);
        }
    }

    fn of_any_type(&mut self, expression: &mut Expression) -> Type {
        let ty = self.inference.unknown();
        self.whole(expression, ty);
        expression.ty.clone()
    }

    fn target(&mut self, target: &mut Expression) -> Type {
        let ty = self.of_any_type(target);
        let message = match &target.kind {
            Kind::Variable(name) => match self.locals.get(&name.name).map(|local| local.assignable)
            {
                Some(None) => format!(
                    "`{name}` is a parameter, so it cannot be assigned. Copy it to a local variable."
                ),
                Some(Some(scripts)) if scripts != self.scripts => {
                    format!(
                        "A proof script can assign only its own variables, and `{name}` is declared outside it."
                    )
                }
                _ => return ty,
            },
            Kind::Field(_) | Kind::Member(_) => return ty,
            _ => "Only a variable or a field can be assigned.".into(),
        };
        self.error(target.span, message)
    }

    /// Gives the statement's new form if it calls a method.
    fn assignment(
        &mut self,
        targets: &mut Vec<Expression>,
        value: &mut Expression,
        span: Span,
    ) -> Option<StatementKind> {
        let types: Vec<_> = targets.iter_mut().map(|target| self.target(target)).collect();
        if let Kind::Call { name, .. } = &value.kind
            && let Some(method @ Global { meaning: Meaning::Method(id), .. }) =
                self.declarations.globals.get(&name.name)
        {
            self.has_arity(name, method, value.operands.len(), span);
            if targets.len() != method.results.len() {
                let (results, given) =
                    (counted(method.results.len(), "result"), counted(targets.len(), "target"));
                self.error(span, format!("`{name}` has {results}, but the call has {given}."));
            }
            for (argument, parameter) in value.operands.iter_mut().zip(&method.parameters) {
                self.whole(argument, parameter.clone());
            }
            for (target, result) in targets.iter().zip(&method.results) {
                self.agree(&target.ty, result, target.span);
            }
            return Some(StatementKind::Call(
                std::mem::take(targets),
                *id,
                std::mem::take(&mut value.operands),
            ));
        }
        match (&types[..], &value.kind) {
            ([ty], _) => self.whole(value, ty.clone()),
            (_, Kind::Call { name, .. }) => {
                drop(self.error(name.span, format!("There is no method `{name}`.")))
            }
            ([], _) => drop(
                self.error(span, "This is an expression, but a statement is needed here.".into()),
            ),
            _ => drop(self.error(span, "Only a method call can assign several targets.".into())),
        }
        None
    }
}
