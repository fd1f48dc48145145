//! From a checked Chalice program to [`Code`], one construct for one.

use heaplight_chalice::typed::{
    self, Amount, Bounds, Local, MonitorOperation, StatementKind as Source, Term, TermKind,
    mentions,
};
use heaplight_ivl::{
    self as ivl, Access, Assertion, AssertionKind, Expression, ExpressionKind, Location, Operator,
    Resource, StatementKind, Type, Variable,
};
use heaplight_source::Span;

use super::code::{Builtin, Class, Code, Instruction, MethodCode};

/// What `rd` means in a place.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Method,
    Loop,
    Function,
    /// A predicate, a monitor invariant or a `where` clause.
    Shared,
}

pub fn translate(source: &typed::Program) -> (ivl::Program, Code) {
    let this = Variable { name: "this".into(), ty: Type::Ref };
    let mut program = ivl::Program { percentages: true, ..ivl::Program::default() };
    for field in &source.fields {
        program.fields.push(ivl::Field { name: field.name.clone(), ty: ty(&field.ty) });
    }
    for predicate in &source.predicates {
        program.predicates.push(ivl::Predicate {
            name: predicate.name.clone(),
            span: predicate.span,
            parameters: vec![this.clone()],
            body: Some(Place::Shared.assertion(&predicate.body)),
        });
    }
    for function in &source.functions {
        program.functions.push(ivl::Function {
            name: function.name.clone(),
            span: function.span,
            parameters: variables(&function.parameters),
            result: variable(&function.results[0]),
            preconditions: Place::Function.assertions(&function.contract.preconditions),
            postconditions: Place::Function.assertions(&function.contract.postconditions),
            body: function.definition.as_ref().map(|body| Place::Function.expression(body)),
            opaque: false,
        });
    }
    for method in &source.methods {
        program.methods.push(ivl::Method {
            name: method.name.clone(),
            span: method.span,
            parameters: variables(&method.parameters),
            results: variables(&method.results),
            preconditions: Place::Method.assertions(&method.contract.preconditions),
            postconditions: Place::Method.assertions(&method.contract.postconditions),
            body: None,
        });
    }
    let class = |class: &typed::Class| Class {
        fields: class.fields.clone(),
        invariants: Place::Shared.assertions(&class.invariants),
        parameters: class.message.as_ref().map_or(vec![this.clone()], |it| variables(it)),
        is_channel: class.message.is_some(),
        has_old: mentions(&class.invariants, |kind| matches!(kind, TermKind::Old)),
        has_credit: has_credit(&class.invariants),
    };
    let method = |method: &typed::Routine| {
        let mut assembler = Assembler::default();
        assembler.block(&method.body);
        MethodCode {
            instructions: (!source.classes[method.class].external).then_some(assembler.code),
            debts: debts_below_wait_level(&method.contract.preconditions),
            leaves_obligations: has_credit(&method.contract.postconditions)
                || !method.contract.lock_changes.is_empty(),
        }
    };
    let classes = source.classes.iter().map(class).collect();
    (program, Code { classes, methods: source.methods.iter().map(method).collect() })
}

fn has_credit(claims: &[Term]) -> bool {
    mentions(claims, |kind| matches!(kind, TermKind::Credit))
}

fn debts_below_wait_level(claims: &[Term]) -> Vec<Expression> {
    let terms: Vec<_> = claims.iter().flat_map(Term::subterms).collect();
    let last = terms.iter().rposition(|term| is_wait_level(&term.kind)).unwrap_or(0);
    let may_be_debt = |term: &&&Term| {
        matches!(term.kind, TermKind::Credit)
            && !matches!(term.operands[1].kind, TermKind::Number(_))
    };
    terms[..last].iter().filter(may_be_debt).map(|term| expression(&term.operands[0])).collect()
}

fn ty(source: &typed::Type) -> Type {
    use typed::Type::*;
    match source {
        Int | Text | Any => Type::Int,
        Bool => Type::Bool,
        Level | Amount => Type::Perm,
        Null | Object | Class(_) | Token(_) => Type::Ref,
        Sequence(element) => Type::Seq(ty(element).into()),
    }
}

fn variable(local: &Local) -> Variable {
    Variable { name: local.name.clone(), ty: ty(&local.ty) }
}

fn variables(locals: &[Local]) -> Vec<Variable> {
    locals.iter().map(variable).collect()
}

fn read(variable: Variable, span: Span) -> Expression {
    let ty = variable.ty.clone();
    Expression::new(ExpressionKind::Variable(variable), ty, span)
}

fn operation(operator: Operator, operands: Vec<Expression>, ty: Type, span: Span) -> Expression {
    Expression::new(ExpressionKind::Operation(operator, operands), ty, span)
}

fn number(value: i128, ty: Type, span: Span) -> Expression {
    Expression::new(ExpressionKind::Number(value.into()), ty, span)
}

/// The amount `count / parts`.
fn fraction(count: Expression, parts: i128, span: Span) -> Expression {
    let count = operation(Operator::ToPerm, vec![count], Type::Perm, span);
    operation(Operator::Divide, vec![count, number(parts, Type::Perm, span)], Type::Perm, span)
}

fn is_wait_level(kind: &TermKind) -> bool {
    matches!(kind, TermKind::WaitLevel)
}

impl Place {
    fn assertions(self, terms: &[Term]) -> Vec<Assertion> {
        terms.iter().map(|term| self.assertion(term)).collect()
    }

    fn assertion(self, term: &Term) -> Assertion {
        let span = term.span;
        let kind = match (&term.kind, &term.operands[..]) {
            (TermKind::Operation(Operator::And), parts) => {
                AssertionKind::All(self.assertions(parts))
            }
            (
                TermKind::Operation(Operator::Implies | Operator::Conditional),
                [condition, arms @ ..],
            ) if !term.pure || term.mentions(is_wait_level) => AssertionKind::Conditional {
                condition: self.expression(condition),
                then: self.assertion(&arms[0]),
                otherwise: arms.get(1).map(|otherwise| self.assertion(otherwise)),
            },
            (TermKind::Access(_), _) => AssertionKind::Access(self.access(term)),
            (TermKind::AccessEach(field), [sequence, amount]) => {
                let element = Variable { name: "$element".into(), ty: Type::Ref };
                let object = read(element.clone(), sequence.span);
                let operands = vec![object.clone(), self.expression(sequence)];
                let location =
                    Location { resource: Resource::Field(*field), arguments: vec![object], span };
                AssertionKind::Quantified(ivl::QuantifiedAccess {
                    variables: vec![element],
                    triggers: Vec::new(),
                    conditions: vec![operation(Operator::Contains, operands, Type::Bool, span)],
                    access: Access { location, amount: self.expression(amount) },
                })
            }
            (TermKind::Credit, [channel, _]) => {
                let null = Expression::new(ExpressionKind::Null, Type::Ref, channel.span);
                let operands = vec![self.expression(channel), null];
                let is_null = operation(Operator::Equal, operands, Type::Bool, span);
                AssertionKind::Pure(operation(Operator::Not, vec![is_null], Type::Bool, span))
            }
            // `waitlevel == x.mu` says that nothing held is above `x`.
            (TermKind::Below | TermKind::Operation(Operator::Equal), [left, right])
                if is_wait_level(&left.kind) =>
            {
                let is_strict = matches!(term.kind, TermKind::Below);
                let operator = if is_strict { Operator::Less } else { Operator::LessEqual };
                let operands =
                    vec![read(Builtin::WaitLevel.variable(), left.span), self.expression(right)];
                AssertionKind::Pure(operation(operator, operands, Type::Bool, span))
            }
            _ => AssertionKind::Pure(self.expression(term)),
        };
        Assertion::new(kind, span)
    }

    fn access(self, term: &Term) -> Access {
        let resource = term.resource().unwrap_or(Resource::Field(typed::MU));
        let arguments = self.expressions(&term.operands[..1]);
        let location = Location { resource, arguments, span: term.span };
        Access { location, amount: self.expression(&term.operands[1]) }
    }

    fn expressions(self, terms: &[Term]) -> Vec<Expression> {
        terms.iter().map(|term| self.expression(term)).collect()
    }

    fn expression(self, term: &Term) -> Expression {
        let (span, operands) = (term.span, &term.operands[..]);
        let is_of_thread = |kind: &TermKind| matches!(kind, TermKind::Holds { .. });
        let unknown = || ExpressionKind::Variable(Builtin::Unknown.variable());
        let kind = match &term.kind {
            TermKind::Bool(value) => ExpressionKind::Bool(*value),
            TermKind::Number(value) => ExpressionKind::Number(value.clone()),
            TermKind::Null => ExpressionKind::Null,
            TermKind::Local(local) => ExpressionKind::Variable(variable(local)),
            // A loop has its own `rd`, which the run does not follow through the loop's body.
            TermKind::Operation(_) if self == Place::Loop && term.ty == typed::Type::Amount => {
                unknown()
            }
            TermKind::Operation(it) => ExpressionKind::Operation(*it, self.expressions(operands)),
            TermKind::Below => {
                ExpressionKind::Operation(Operator::Less, self.expressions(operands))
            }
            TermKind::Read(field) => ExpressionKind::Read(Location {
                resource: Resource::Field(*field),
                arguments: self.expressions(operands),
                span,
            }),
            TermKind::Apply(function) => ExpressionKind::Apply {
                function: *function,
                arguments: self.expressions(operands),
                reveal: false,
            },
            TermKind::Old if !term.mentions(is_of_thread) => {
                ExpressionKind::Old(ivl::Moment::Entry, self.expression(&operands[0]))
            }
            TermKind::Quantifier { universal, variables } => {
                self.quantifier(*universal, variables, operands)
            }
            TermKind::Unfolding => {
                ExpressionKind::Unfolding(self.access(&operands[0]), self.expression(&operands[1]))
            }
            TermKind::Holds { read: is_read } => {
                let locks = if *is_read { Builtin::ReadLocks } else { Builtin::WriteLocks };
                let operands = vec![self.expression(&operands[0]), read(locks.variable(), span)];
                ExpressionKind::Operation(Operator::Contains, operands)
            }
            TermKind::Amount(amount) => return self.amount(*amount, operands, span),
            _ => unknown(),
        };
        Expression::new(kind, ty(&term.ty), span)
    }

    fn quantifier(self, universal: bool, bound: &[Local], operands: &[Term]) -> ExpressionKind {
        let mut operands = self.expressions(operands);
        let mut body = operands.remove(operands.len() - 1);
        for (range, local) in operands.iter().cycle().zip(bound) {
            let span = body.span;
            let operands = vec![read(variable(local), span), range.clone()];
            let is_in_range = operation(Operator::Contains, operands, Type::Bool, span);
            let connective = if universal { Operator::Implies } else { Operator::And };
            body = operation(connective, vec![is_in_range, body], Type::Bool, span);
        }
        let (variables, triggers) = (variables(bound), Vec::new());
        ExpressionKind::Quantifier(ivl::Quantifier { universal, variables, triggers, body })
    }

    /// Chalice leaves its small amounts open. These values keep each kind far below the one before.
    fn amount(self, amount: Amount, operands: &[Term], span: Span) -> Expression {
        match (amount, self) {
            (Amount::Percent, _) => fraction(self.expression(&operands[0]), 100, span),
            (Amount::Star, _) | (Amount::Read, Place::Function) => {
                Expression::new(ExpressionKind::Wildcard, Type::Perm, span)
            }
            (Amount::Read, Place::Method) => read(Builtin::MethodRead.variable(), span),
            (Amount::Read, Place::Loop) => read(Builtin::LoopRead.variable(), span),
            (Amount::Read | Amount::Shared, _) => {
                fraction(number(1, Type::Int, span), 1 << 36, span)
            }
            (Amount::Count, _) => fraction(self.expression(&operands[0]), 1 << 64, span),
            (Amount::Thread, _) => read(Builtin::Unknown.variable(), span),
        }
    }
}

#[derive(Default)]
struct Assembler {
    code: Vec<(Instruction, Span)>,
}

fn expression(term: &Term) -> Expression {
    Place::Method.expression(term)
}

fn class_of(term: &Term) -> usize {
    if let typed::Type::Class(class) = term.ty { class } else { 0 }
}

fn levels(bounds: &Bounds<Term>) -> Bounds<Expression> {
    let level = |term: &Term| match term.kind {
        TermKind::WaitLevel => read(Builtin::WaitLevel.variable(), term.span),
        _ => expression(term),
    };
    Bounds {
        lower: bounds.lower.iter().map(level).collect(),
        upper: bounds.upper.iter().map(level).collect(),
    }
}

impl Assembler {
    fn block(&mut self, statements: &[typed::Statement]) {
        for statement in statements {
            self.statement(&statement.kind, statement.span);
        }
    }

    fn plain(&mut self, kind: StatementKind, span: Span) {
        self.code.push((Instruction::Plain(ivl::Statement::new(kind, span)), span));
    }

    /// A variable that no other instruction of the method uses.
    fn temporary(&self, ty: Type) -> Variable {
        Variable { name: format!("$at{}", self.code.len()).into(), ty }
    }

    fn saved(&mut self, value: &Term, span: Span) -> Expression {
        let temporary = self.temporary(ty(&value.ty));
        self.plain(StatementKind::Assign(temporary.clone(), expression(value)), span);
        read(temporary, value.span)
    }

    fn assign(&mut self, target: &Term, value: Expression, span: Span) {
        match (&target.kind, &*expression(target).kind) {
            (TermKind::Local(local), _) if local.prophecy => {
                self.code.push((Instruction::Resolve(variable(local), value), span));
            }
            (TermKind::Local(local), _) => {
                self.plain(StatementKind::Assign(variable(local), value), span)
            }
            (_, ExpressionKind::Read(field)) => {
                self.plain(StatementKind::Write(field.clone(), value), span)
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: &Source, span: Span) {
        let place = Place::Method;
        let instruction = match statement {
            Source::Declare(local) => {
                return self.plain(StatementKind::Declare(variable(local)), span);
            }
            Source::Assign(target, value) => return self.assign(target, expression(value), span),
            Source::Assert(it) => {
                return self.plain(StatementKind::Assert(place.assertion(it)), span);
            }
            Source::Assume(it) => {
                return self.plain(StatementKind::Inhale(expression(it).into()), span);
            }
            Source::Fold(it) => return self.plain(StatementKind::Fold(place.access(it)), span),
            Source::Unfold(it) => return self.plain(StatementKind::Unfold(place.access(it)), span),
            Source::Block(body) => return self.block(body),
            Source::New { target, class, fields, bounds } => {
                let values: Vec<_> =
                    fields.iter().map(|(_, value)| self.saved(value, span)).collect();
                let object = self.temporary(Type::Ref);
                let (class, bounds) = (*class, levels(bounds));
                self.code.push((Instruction::New { target: object.clone(), class, bounds }, span));
                for ((field, _), value) in fields.iter().zip(values) {
                    let arguments = vec![read(object.clone(), span)];
                    let location = Location { resource: Resource::Field(*field), arguments, span };
                    self.plain(StatementKind::Write(location, value), span);
                }
                return self.assign(target, read(object, span), span);
            }
            Source::Lock { read, object, body } => {
                let (class, saved) = (class_of(object), self.saved(object, span));
                let instruction = |operation| {
                    let bounds = Bounds { lower: Vec::new(), upper: Vec::new() };
                    Instruction::Monitor { operation, class, object: saved.clone(), bounds }
                };
                self.code.push((instruction(MonitorOperation::Acquire { read: *read }), span));
                self.block(body);
                instruction(MonitorOperation::Release { read: *read })
            }
            Source::If(condition, then, otherwise) => {
                let test = self.reserve(span);
                self.block(then);
                let skip = self.reserve(span);
                self.code[test].0 = Instruction::JumpUnless(expression(condition), self.code.len());
                self.block(otherwise);
                self.code[skip].0 = Instruction::Jump(self.code.len());
                return;
            }
            Source::While(condition, contract, body) => {
                let invariant = |is_entry| {
                    let clauses = Place::Loop.assertions(&contract.invariants);
                    (Instruction::Invariant { clauses, is_entry }, span)
                };
                self.code.push(invariant(true));
                let test = self.reserve(span);
                self.block(body);
                self.code.extend([invariant(false), (Instruction::Jump(test), span)]);
                self.code[test].0 = Instruction::JumpUnless(expression(condition), self.code.len());
                return;
            }
            Source::Call(call, targets) => Instruction::Call {
                method: call.method,
                arguments: place.expressions(&call.arguments),
                targets: variables(targets),
            },
            Source::Fork(call, token) => Instruction::Fork {
                method: call.method,
                arguments: place.expressions(&call.arguments),
                token: token.as_ref().map(variable),
            },
            Source::Join(token, _, targets) => {
                Instruction::Join { token: expression(token), targets: variables(targets) }
            }
            Source::Send(message) => Instruction::Send {
                class: class_of(&message[0]),
                message: place.expressions(message),
            },
            Source::Receive(channel, targets) => Instruction::Receive {
                class: class_of(channel),
                channel: expression(channel),
                targets: variables(targets),
            },
            Source::Monitor(operation, object, bounds) => Instruction::Monitor {
                operation: *operation,
                class: class_of(object),
                object: expression(object),
                bounds: levels(bounds),
            },
        };
        self.code.push((instruction, span));
    }

    /// Keeps a place for a jump whose target is not known yet.
    fn reserve(&mut self, span: Span) -> usize {
        self.code.push((Instruction::Jump(0), span));
        self.code.len() - 1
    }
}
