use heaplight_ivl::{self as ivl, At, Expression, FieldId, Name, StatementKind as Lowered};

use super::emit::Group;
use super::expression::assigned_flag;
use super::monitors::Monitor;
use super::{Lowering, variable};
use crate::events::{Attempt, Reason, Step};
use crate::syntax::{Bounds, MonitorOperation};
use crate::typed::{Local, MU, Statement, StatementKind, Term, TermKind};

impl Lowering<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let at = At(statement.span);
        match &statement.kind {
            StatementKind::Declare(local) => {
                self.emit(at, Lowered::Declare(variable(local)));
                if local.prophecy {
                    self.emit(at.hidden(), Lowered::Declare(assigned_flag(local)));
                    self.assign(at, &assigned_flag(local), at.boolean(false));
                }
            }
            StatementKind::Assign(target, value) => {
                let value = self.own_expression(at, value);
                self.store(at, target, value);
            }
            StatementKind::New { target, class, fields, bounds } => {
                self.allocate(at, target, *class, fields, bounds)
            }
            StatementKind::Call(call, targets) => self.call(at, call, targets),
            StatementKind::Fork(call, token) => self.fork(at, call, token.as_ref()),
            StatementKind::Join(token, method, targets) => self.join(at, token, *method, targets),
            StatementKind::Send(terms) => self.send(at, terms),
            StatementKind::Receive(channel, targets) => self.receive(at, channel, targets),
            StatementKind::Assert(claim) => self.assert(at, claim),
            StatementKind::Assume(fact) => {
                let scope = self.scope(at);
                let fact = self.assertions(at, std::slice::from_ref(fact), &scope);
                self.emit(at, Lowered::Inhale(fact));
            }
            StatementKind::Fold(claim) => {
                let scope = self.scope(at);
                self.fold(at, claim, &scope);
            }
            StatementKind::Unfold(claim) => {
                let scope = self.scope(at);
                self.unfold(at, claim, &scope);
            }
            StatementKind::Monitor(operation, object, bounds) => {
                self.monitor_statement(at, *operation, object, bounds)
            }
            StatementKind::Lock { read, object, body } => self.lock(at, *read, object, body),
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.own_expression(at, condition);
                let (then, otherwise) = (self.arm(then), self.arm(otherwise));
                self.emit(at, Lowered::If { condition, then, otherwise });
            }
            StatementKind::While(condition, contract, body) => {
                self.repetition(at, condition, contract, body)
            }
            StatementKind::Block(body) => self.block(at, body),
        }
    }

    fn own_expression(&mut self, at: At, term: &Term) -> Expression {
        let scope = self.scope(at);
        self.expression(term, &scope)
    }

    /// Lowers statements whose variables, and so whose forks, are unknown after them.
    fn enclosed(&mut self, statements: &[Statement]) -> Vec<ivl::Statement> {
        self.member.depth += 1;

        let body = self.capture(|this| this.statements(statements));

        self.member.depth -= 1;
        let depth = self.member.depth;
        self.member.forks.retain(|fork| fork.depth <= depth);
        body
    }

    fn block(&mut self, at: At, statements: &[Statement]) {
        let body = self.enclosed(statements);
        self.emit(at, Lowered::Block(body));
    }

    fn arm(&mut self, statements: &[Statement]) -> Vec<ivl::Statement> {
        self.member.names += 1;
        let outer = std::mem::replace(&mut self.member.branch, self.member.names);
        let body = self.enclosed(statements);
        self.member.branch = outer;
        body
    }

    /// A variable is assigned, so it no longer names what it did.
    pub(super) fn forget_names(&mut self, name: &Name) {
        let thread = &mut self.member.thread;
        let locks = thread.locks.iter_mut().map(|lock| &mut lock.acquired_as);
        for known in locks.chain(thread.accounts.iter_mut().map(|account| &mut account.known_as)) {
            known.take_if(|known| known == name);
        }
        self.member.forks.retain(|fork| fork.token != *name);
    }

    fn store(&mut self, at: At, target: &Term, value: Expression) {
        match &target.kind {
            TermKind::Local(local) if local.prophecy => self.prophesy(at, target, local, value),
            TermKind::Local(local) => {
                self.forget_names(&local.name);
                self.emit(at, Lowered::Assign(variable(local), value));
            }
            TermKind::Read(field) => {
                let receiver = self.own_expression(at, &target.operands[0]);
                self.emit(at, Lowered::Write(At(target.span).field(*field, &receiver), value));
            }
            _ => unreachable!("the checker admits only variables and fields as targets"),
        }
    }

    fn prophesy(&mut self, at: At, target: &Term, constant: &Local, value: Expression) {
        let flag = assigned_flag(constant);
        self.group(
            at,
            Group::showing(Step::Prophecy(target.span)).failing(Attempt::Assignment),
            |this| {
                this.require(at, at.not(at.variable(&flag)), Reason::AssignedBefore(target.span));
                this.emit(
                    at.hidden(),
                    Lowered::Inhale(at.equal(&at.variable(&variable(constant)), &value).into()),
                );
                this.assign(at, &flag, at.boolean(true));
            },
        );
    }

    fn allocate(
        &mut self,
        at: At,
        target: &Term,
        class: usize,
        initial: &[(FieldId, Term)],
        bounds: &Bounds<Term>,
    ) {
        let class = &self.program.classes[class];
        let create = |this: &mut Self| {
            let value = |(field, term): &(FieldId, Term)| {
                let value = this.own_expression(at, term);
                let is_constant = value.is_atom() && value.as_variable().is_none();
                (*field, if is_constant { value } else { this.copy(at, value) })
            };
            let mut values: Vec<_> = initial.iter().map(value).collect();
            let level = if class.message.is_some() {
                this.choose_level(at, bounds)
            } else {
                at.rational(0)
            };
            values.push((MU, level.clone()));
            let direct = matches!(&target.kind, TermKind::Local(local) if !local.prophecy);
            // The holder's name is shown, so it goes out of scope, and only this copy stays.
            let kept = (!direct).then(|| this.arbitrary(at, "$object", ivl::Type::Ref));
            let start = this.member.output.len();
            let holder = match &target.kind {
                TermKind::Local(local) if direct => variable(local),
                _ => this.arbitrary(at, &class.name.to_lowercase(), ivl::Type::Ref),
            };
            let object = at.variable(&holder);
            this.forget_names(&holder.name);
            this.emit(
                at.hidden(),
                Lowered::New(holder, class.fields.iter().copied().chain([MU]).collect()),
            );
            for (field, value) in values {
                this.emit(at.hidden(), Lowered::Write(at.field(field, &object), value));
            }
            this.describe_new(at, class.message.is_some(), &object, &level);
            let Some(kept) = kept else { return object };
            this.assign(at, &kept, object.clone());
            this.store(at, target, object);
            let body = this.member.output.split_off(start);
            this.emit(at.hidden(), Lowered::Block(body));
            at.variable(&kept)
        };
        if class.message.is_some() {
            self.event(
                at,
                Step::NewChannel { class: class.name.clone(), target: target.span },
                Attempt::New,
                create,
            );
        } else {
            self.group(
                at,
                Group::showing(Step::NewObject(class.name.clone())).failing(Attempt::New),
                create,
            );
        }
    }

    fn describe_new(&mut self, at: At, is_channel: bool, object: &Expression, level: &Expression) {
        if is_channel {
            let own = self.channel_level(at, object);
            self.assume(at, at.equal(&own, level));
        } else if self.features.levels {
            let mode = self.entry_mode(at, object);
            self.assume(at, at.is_zero(&mode));
        }
    }

    fn assert(&mut self, at: At, claim: &Term) {
        let (scope, claims) = (self.scope(at), std::slice::from_ref(claim));
        let failing = || Group::silent().failing(Attempt::Assert);
        self.group(at, failing(), |this| this.prepare_permissions(at, claims, &scope));
        let assertion = self.assertions(at, claims, &scope);
        self.emit(at, Lowered::Assert(assertion));
        self.group(at, failing(), |this| this.check_credits(at, claim, &scope));
    }

    fn lock(&mut self, at: At, read: bool, term: &Term, body: &[Statement]) {
        let head =
            At(heaplight_source::Span { end: term.span.end.max(at.0.start + 1) + 1, ..at.0 });
        let value = self.monitor_event(head, MonitorOperation::Acquire { read }, term, |this| {
            let value = this.own_expression(head, term);
            let value = if term.is_this() { value } else { this.copy(head, value) };
            this.acquire(head, &Monitor { term, value: value.clone() }, read);
            value
        });
        self.block(at, body);
        self.monitor_event(at, MonitorOperation::Release { read }, term, |this| {
            this.release(at, &Monitor { term, value: value.clone() }, read);
            value
        });
    }
}
