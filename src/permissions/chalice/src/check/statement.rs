use heaplight_ivl::MethodId;
use heaplight_source::Span;

use super::{Checker, Member, Place, counted, local_term};
use crate::syntax::{self, Binding, Bounds, Expression, ExpressionKind, Identifier, Modifiers};
use crate::syntax::{MonitorOperation, StatementKind as Written, Value};
use crate::typed::{Call, Local, Statement, StatementKind, Term, TermKind, Type};

impl Checker {
    pub(super) fn block(&mut self, statements: &[syntax::Statement]) -> Vec<Statement> {
        self.scoped(|this| {
            let mut checked = Vec::new();
            for syntax::Statement { kind, span } in statements {
                let mut declared = Vec::new();
                let kind = this.statement(kind, *span, &mut declared);
                // Where a declaration is part of another statement, it is no step of its own.
                let at = if kind.is_some() { Span { end: span.start, ..*span } } else { *span };
                let declare = |local| Statement { kind: StatementKind::Declare(local), span: at };
                checked.extend(declared.into_iter().map(declare));
                checked.extend(kind.map(|kind| Statement { kind, span: *span }));
            }
            checked
        })
    }

    /// Gives nothing for a bare declaration, or after an error.
    fn statement(
        &mut self,
        kind: &Written,
        span: Span,
        new: &mut Vec<Local>,
    ) -> Option<StatementKind> {
        Some(match kind {
            Written::Declare(modifiers, names, value) => {
                return self.declaration(*modifiers, names, value.as_ref(), new);
            }
            Written::Assign(target, value) => {
                let target = self.target(target);
                self.assignment(value, |_, _| target)?
            }
            Written::Call(targets, call) => {
                let call = self.call(call);
                let results = call.as_ref().map(|call| self.result_types(call.method));
                let targets = self.targets(targets, results, span, new);
                StatementKind::Call(call?, targets)
            }
            Written::Fork(targets, call) => {
                let call = self.call(call);
                let token =
                    call.as_ref().map(|call| vec![Type::Token(call.method); targets.len().min(1)]);
                let token = self.targets(targets, token, span, new).pop();
                StatementKind::Fork(call?, token)
            }
            Written::Join(targets, token) => self.join(targets, token, span, new)?,
            Written::Send(message) => StatementKind::Send(self.message(message)?),
            Written::Receive(targets, channel) => {
                let channel = self.channel(channel);
                let types = self.message_parameters(&channel).map(|all| types(&all[1..]));
                StatementKind::Receive(channel, self.targets(targets, types, span, new))
            }
            Written::Assert(claim) => StatementKind::Assert(self.claim(claim)),
            Written::Assume(fact) => StatementKind::Assume(self.expression_of(fact, &Type::Bool)),
            Written::Fold(access) => StatementKind::Fold(self.predicate_access(access)),
            Written::Unfold(access) => StatementKind::Unfold(self.predicate_access(access)),
            Written::Monitor(operation, object, bounds) => {
                self.monitor_statement(*operation, object, bounds)
            }
            Written::Lock { read, object, body } => {
                self.program.features.levels = true;
                let object = match object {
                    Some(object) => self.known_monitor(object),
                    None => local_term(self.local("this")?, Span { end: span.start, ..span }),
                };
                StatementKind::Lock { read: *read, object, body: self.block(body) }
            }
            Written::If(condition, then, otherwise) => {
                let condition = self.expression_of(condition, &Type::Bool);
                StatementKind::If(condition, self.block(then), self.block(otherwise))
            }
            Written::While(condition, clauses, body) => {
                let condition = self.expression_of(condition, &Type::Bool);
                let contract = self.within(Place::LoopInvariant, |this| this.contract(clauses));
                StatementKind::While(condition, contract, self.block(body))
            }
            Written::Block(body) => StatementKind::Block(self.block(body)),
        })
    }

    fn declaration(
        &mut self,
        modifiers: Modifiers,
        names: &[Binding],
        value: Option<&Value>,
        new: &mut Vec<Local>,
    ) -> Option<StatementKind> {
        for Binding { name, .. } in names {
            if self.local(&name.name).is_some() {
                self.report(
                    name.span,
                    format!("There already is a parameter or a variable `{}`.", name.name),
                );
            }
        }
        let Some(value) = value else {
            for Binding { name, ty } in names {
                if modifiers.constant && !modifiers.ghost {
                    self.report(
                        name.span,
                        "A `const` needs a value, unless it is a `ghost const`.",
                    );
                }
                let (ty, prophecy) = (self.resolve_type(ty.as_ref()), modifiers.constant);
                let local = Local { name: name.name.clone(), ty, modifiers, prophecy };
                new.push(self.bring_into_scope(name.name.clone(), local));
            }
            return None;
        };
        if let [_, second, ..] = names {
            self.report(second.name.span, "A declaration with a value declares one variable.");
        }
        let Binding { name, ty } = &names[0];
        self.assignment(value, |this, found| {
            let ty = match ty {
                Some(ty) => this.resolve_type(Some(ty)),
                None if matches!(found, Type::Sequence(_)) && super::types::is_open(found) => {
                    this.faulty(name.span, "Give this a type, such as `seq<int>`.").ty
                }
                None if *found == Type::Null => Type::Object,
                None => found.clone(),
            };
            let local = this.declare(name, ty, modifiers);
            new.push(local.clone());
            local_term(local, name.span)
        })
    }

    /// The target is made last, from the value's type, as the value cannot see a new variable.
    fn assignment(
        &mut self,
        value: &Value,
        target: impl FnOnce(&mut Self, &Type) -> Term,
    ) -> Option<StatementKind> {
        let (name, fields, bounds) = match value {
            Value::New { class, fields, bounds } => (class, fields, bounds),
            Value::Expression(value) => {
                let value = self.expression(value);
                let target = target(self, &value.ty);
                let value = self.fit(value, &target.ty);
                return Some(StatementKind::Assign(target, value));
            }
        };
        let class = self.resolve_class(name);
        let ty = class.map_or(Type::Any, Type::Class);
        self.report_repeated(fields.iter().map(|(name, _)| name));
        let initial =
            |(name, value): &(Identifier, Expression)| match self.member_of(&ty, name, false)? {
                Member::Field(field) if field != crate::typed::MU => {
                    let ty = self.program.fields[field.0].ty.clone();
                    Some((field, self.expression_of(value, &ty)))
                }
                _ => {
                    self.report(name.span, "Only a declared field can be given a value here.");
                    None
                }
            };
        let fields = fields.iter().filter_map(initial).collect();
        let bounds = self.bounds(bounds, self.is_channel(&ty));
        let target = target(self, &ty);
        self.fit(Term::new(TermKind::Null, Vec::new(), ty, name.span), &target.ty);
        Some(StatementKind::New { target, class: class?, fields, bounds })
    }

    fn target(&mut self, expression: &Expression) -> Term {
        let target = self.expression(expression);
        let constant = match &target.kind {
            _ if target.ty == Type::Any => false,
            TermKind::Local(local) => local.modifiers.constant && !local.prophecy,
            TermKind::Read(field) => self.program.fields[field.0].modifiers.constant,
            _ => return self.faulty(target.span, "Only a variable or a field can be assigned."),
        };
        if constant { self.faulty(target.span, READ_ONLY) } else { target }
    }

    /// The variables that receive values. A name that is not in scope declares one.
    fn targets(
        &mut self,
        names: &[Identifier],
        types: Option<Vec<Type>>,
        span: Span,
        new: &mut Vec<Local>,
    ) -> Vec<Local> {
        self.report_repeated(names.iter());
        let mut types = types.unwrap_or_else(|| vec![Type::Any; names.len()]);
        if types.len() != names.len() {
            let (values, targets) =
                (counted(types.len(), "value"), counted(names.len(), "variable"));
            self.report(span, format!("This gives {values}, but has {targets} before `:=`."));
            types = vec![Type::Any; names.len()];
        }
        let target = |(name, ty): (&Identifier, Type)| {
            let Some(local) = self.local(&name.name) else {
                let local = self.declare(name, ty, Modifiers::default());
                new.push(local.clone());
                return local;
            };
            if local.modifiers.constant {
                self.report(name.span, READ_ONLY);
            }
            self.fit(Term::new(TermKind::Null, Vec::new(), ty, name.span), &local.ty);
            local
        };
        names.iter().zip(types).map(target).collect()
    }

    fn result_types(&self, method: MethodId) -> Vec<Type> {
        types(&self.program.methods[method.0].results)
    }

    /// The method that `x.m(...)` names, and its receiver.
    pub(super) fn callee(&mut self, call: &Expression) -> Option<(MethodId, Term)> {
        if matches!(call.kind, ExpressionKind::Apply)
            && let (receiver, Member::Method(method)) = self.member(&call.operands[0])?
        {
            return Some((method, receiver));
        }
        self.report(call.span, "Expected a method with its arguments here, such as `x.run()`.");
        None
    }

    fn call(&mut self, call: &Expression) -> Option<Call> {
        let (method, receiver) = self.callee(call)?;
        let parameters = self.program.methods[method.0].parameters.clone();
        Some(Call { method, arguments: self.arguments(receiver, &parameters, call) })
    }

    fn join(
        &mut self,
        names: &[Identifier],
        token: &Expression,
        span: Span,
        new: &mut Vec<Local>,
    ) -> Option<StatementKind> {
        let token = self.expression(token);
        let method = if let Type::Token(method) = token.ty { Some(method) } else { None };
        if method.is_none() && token.ty != Type::Any {
            self.report(
                token.span,
                format!("Expected a token, but this is {}.", self.show(&token.ty)),
            );
        }
        let results =
            if names.is_empty() { None } else { method.map(|method| self.result_types(method)) };
        let targets = self.targets(names, results, span, new);
        Some(StatementKind::Join(token, method?, targets))
    }

    fn message_parameters(&self, channel: &Term) -> Option<Vec<Local>> {
        let Type::Class(class) = channel.ty else { return None };
        self.program.classes[class].message.clone()
    }

    fn message(&mut self, message: &Expression) -> Option<Vec<Term>> {
        if !matches!(message.kind, ExpressionKind::Apply) {
            self.report(message.span, "Expected a channel and a message, as in `send ch(x)`.");
            return None;
        }
        let channel = self.channel(&message.operands[0]);
        let parameters = self.message_parameters(&channel)?;
        Some(self.arguments(channel, &parameters, message))
    }

    /// An object whose class, and so whose monitor invariant, is known.
    fn known_monitor(&mut self, expression: &Expression) -> Term {
        let object = self.monitor(expression);
        if matches!(object.ty, Type::Object | Type::Null) {
            self.refuse(object.span, "Using the monitor of an object whose class is unknown");
        }
        object
    }

    fn monitor_statement(
        &mut self,
        operation: MonitorOperation,
        object: &Expression,
        bounds: &Bounds<Expression>,
    ) -> StatementKind {
        let object = match operation {
            MonitorOperation::Free => match self.expression(object) {
                object if matches!(object.ty, Type::Class(_) | Type::Any) => object,
                other => self.faulty(other.span, "Only an object or a channel can be freed."),
            },
            _ => self.known_monitor(object),
        };
        let allowed = matches!(operation, MonitorOperation::Share | MonitorOperation::Reorder);
        StatementKind::Monitor(operation, object, self.bounds(bounds, allowed))
    }

    fn bounds(&mut self, bounds: &Bounds<Expression>, allowed: bool) -> Bounds<Term> {
        if let Some(bound) = bounds.all().next()
            && !allowed
        {
            self.report(bound.span, "Only `share`, `reorder` and a new channel take bounds.");
        }
        let mut levels = |side: &[Expression]| side.iter().map(|it| self.level(it)).collect();
        Bounds { lower: levels(&bounds.lower), upper: levels(&bounds.upper) }
    }
}

const READ_ONLY: &str =
    "This cannot be assigned: it is a parameter, a constant or a built-in field.";

fn types(locals: &[Local]) -> Vec<Type> {
    locals.iter().map(|local| local.ty.clone()).collect()
}
