//! Expressions, and the connectives of assertions.

use std::rc::Rc;

use heaplight_ivl::Operator;
use heaplight_source::Span;
use num_bigint::BigInt;

use super::{Checker, IMMUTABLE, Member, Place, counted, local_term, number, stand_in};
use crate::syntax::{Binding, Expression, ExpressionKind, Identifier};
use crate::typed::{JOINABLE, Local, MU, Moment, Term, TermKind, Type};

impl Checker {
    /// An assertion.
    pub(super) fn claim(&mut self, expression: &Expression) -> Term {
        let term = self.term(expression);
        self.fit(term, &Type::Bool)
    }

    /// An expression, in which no permission can stand.
    pub(super) fn expression(&mut self, expression: &Expression) -> Term {
        let term = self.term(expression);
        if term.pure {
            return term;
        }
        let message = "A permission is not a value. It can stand in a contract, an invariant or \
                       an `assert`: alone, beside `&&`, or after `==>` or `?`.";
        self.faulty(term.span, message)
    }

    pub(super) fn expression_of(&mut self, expression: &Expression, ty: &Type) -> Term {
        let term = self.expression(expression);
        self.fit(term, ty)
    }

    pub(super) fn term(&mut self, expression: &Expression) -> Term {
        let (operands, span) = (&*expression.operands, expression.span);
        match &expression.kind {
            ExpressionKind::Number(digits) => {
                number(digits.parse::<BigInt>().unwrap_or_default(), Type::Int, span)
            }
            ExpressionKind::Text(text) => {
                number(self.texts.insert_full(text.clone()).0, Type::Text, span)
            }
            ExpressionKind::Name(name) => {
                self.name(name, span).unwrap_or_else(|| self.member_value(expression))
            }
            ExpressionKind::Member(_) => self.member_value(expression),
            ExpressionKind::Apply => self.application(expression),
            ExpressionKind::Empty(element) => {
                let ty = Type::Sequence(Rc::new(self.resolve_type(Some(element))));
                operation(Operator::Collection, Vec::new(), ty, span)
            }
            ExpressionKind::Quantifier { universal, variables } => {
                self.scoped(|this| this.quantifier(*universal, variables, operands, span))
            }
            ExpressionKind::Eval(moment) => self.evaluation(moment, operands, span),
            ExpressionKind::Operator(operator) => self
                .logic(operator, operands, span)
                .or_else(|| self.arithmetic(operator, operands, span))
                .or_else(|| self.sequence(operator, operands, span))
                .or_else(|| self.specification(operator, operands, span))
                .unwrap_or_else(|| self.permission(expression)),
        }
    }

    fn name(&mut self, name: &str, span: Span) -> Option<Term> {
        let leaf = |kind, ty| Term::new(kind, Vec::new(), ty, span);
        Some(match name {
            "true" | "false" => leaf(TermKind::Bool(name == "true"), Type::Bool),
            "null" => leaf(TermKind::Null, Type::Null),
            "lockbottom" => number(0, Type::Level, span),
            "waitlevel" => self.faulty(span, "`waitlevel` can only be compared with a lock level."),
            "rd" => self.faulty(span, "`rd` is an amount of permission, as in `acc(x.f, rd)`."),
            "result" if self.local(name).is_none() => {
                self.faulty(span, "`result` can only stand in the postcondition of a function.")
            }
            _ => local_term(self.local(name)?, span),
        })
    }

    /// Splits `x.f`, or `f` for `this.f`, into its receiver and its member.
    pub(super) fn member(&mut self, expression: &Expression) -> Option<(Term, Member)> {
        let span = expression.span;
        let (receiver, name) = match &expression.kind {
            ExpressionKind::Member(name) => {
                (self.expression(&expression.operands[0]), name.clone())
            }
            ExpressionKind::Name(name) => {
                (local_term(self.local("this")?, span), Identifier { name: name.clone(), span })
            }
            _ => {
                self.report(span, "Expected the name of a member here, such as `f` or `x.f`.");
                return None;
            }
        };
        let implicit = expression.operands.is_empty();
        self.member_of(&receiver.ty, &name, implicit).map(|member| (receiver, member))
    }

    pub(super) fn member_of(&mut self, ty: &Type, name: &Identifier, bare: bool) -> Option<Member> {
        let found = match (ty, &*name.name) {
            (Type::Any, _) => return None,
            (Type::Token(_), "joinable") => Some(Member::Field(JOINABLE)),
            (Type::Object, "mu") => Some(Member::Field(MU)),
            (Type::Class(class), _) => self.members.get(&(*class, name.name.clone())).copied(),
            _ => None,
        };
        if found.is_none() && bare {
            self.report(name.span, format!("`{}` is not declared.", name.name));
        } else if found.is_none() {
            self.report(name.span, format!("`{}` is no member of {}.", name.name, self.show(ty)));
        }
        found
    }

    fn member_value(&mut self, expression: &Expression) -> Term {
        let span = expression.span;
        match self.member(expression) {
            None => stand_in(span),
            Some((receiver, Member::Field(field))) => {
                let ty = self.program.fields[field.0].ty.clone();
                Term::new(TermKind::Read(field), vec![receiver], ty, span)
            }
            Some((receiver, Member::Predicate(predicate))) => {
                super::permission::whole_predicate(predicate, receiver, span)
            }
            Some((_, Member::Function(_))) => self.faulty(span, "A function needs `()` after it."),
            Some((_, Member::Method(_))) => self.faulty(span, "A method is run with `call`."),
        }
    }

    fn application(&mut self, expression: &Expression) -> Term {
        let span = expression.span;
        match self.member(&expression.operands[0]) {
            None => stand_in(span),
            Some((receiver, Member::Function(id))) => {
                let function = &self.program.functions[id.0];
                let (parameters, ty) =
                    (function.parameters.clone(), function.results[0].ty.clone());
                let arguments = self.arguments(receiver, &parameters, expression);
                Term::new(TermKind::Apply(id), arguments, ty, span)
            }
            Some((_, Member::Method(_))) => {
                self.faulty(span, "A method cannot run inside an expression. Use `call`.")
            }
            Some(_) => self.faulty(span, "This is not a function, so it takes no arguments."),
        }
    }

    /// The receiver, and then the arguments of an application.
    pub(super) fn arguments(
        &mut self,
        receiver: Term,
        wanted: &[Local],
        call: &Expression,
    ) -> Vec<Term> {
        self.check_argument_count(wanted, call);
        let pairs = call.operands.iter().zip(wanted).skip(1);
        let given = pairs.map(|(argument, parameter)| self.expression_of(argument, &parameter.ty));
        [receiver].into_iter().chain(given).collect()
    }

    fn check_argument_count(&mut self, wanted: &[Local], call: &Expression) {
        if call.operands.len() != wanted.len() {
            let (wanted, given) = (counted(wanted.len() - 1, "argument"), call.operands.len() - 1);
            self.report(call.span, format!("This takes {wanted}, not {given}."));
        }
    }

    fn all_of(&mut self, operands: &[Expression], ty: &Type) -> Vec<Term> {
        operands.iter().map(|operand| self.expression_of(operand, ty)).collect()
    }

    fn alike(&mut self, operands: &[Expression]) -> (Vec<Term>, Type) {
        let terms = operands.iter().map(|operand| self.expression(operand)).collect();
        self.unify(terms)
    }

    fn logic(&mut self, spelling: &str, operands: &[Expression], span: Span) -> Option<Term> {
        let (operator, terms) = match (spelling, operands) {
            ("&&", [left, right]) => (Operator::And, vec![self.claim(left), self.claim(right)]),
            ("==>", [left, right]) => {
                (Operator::Implies, vec![self.expression_of(left, &Type::Bool), self.claim(right)])
            }
            ("||", _) => (Operator::Or, self.all_of(operands, &Type::Bool)),
            ("!", _) => (Operator::Not, self.all_of(operands, &Type::Bool)),
            ("<==>", _) => (Operator::Equal, self.all_of(operands, &Type::Bool)),
            ("==", _) => return Some(self.equality(operands, span)),
            ("!=", _) => (Operator::Not, vec![self.equality(operands, span)]),
            ("<<", _) => {
                let levels = operands.iter().map(|operand| self.level(operand)).collect();
                return Some(Term::new(TermKind::Below, levels, Type::Bool, span));
            }
            ("?:" | "ite", [condition, then, otherwise]) => {
                let condition = self.expression_of(condition, &Type::Bool);
                let arms = vec![self.term(then), self.term(otherwise)];
                let (mut terms, ty) = self.unify(arms);
                terms.insert(0, condition);
                return Some(operation(Operator::Conditional, terms, ty, span));
            }
            _ => return None,
        };
        Some(operation(operator, terms, Type::Bool, span))
    }

    fn equality(&mut self, operands: &[Expression], span: Span) -> Term {
        let terms = match operands.iter().any(is_wait_level) {
            true => operands.iter().map(|operand| self.level(operand)).collect(),
            false => self.alike(operands).0,
        };
        operation(Operator::Equal, terms, Type::Bool, span)
    }

    /// A lock level. An object or a channel stands for its `mu`.
    pub(super) fn level(&mut self, expression: &Expression) -> Term {
        let span = expression.span;
        self.program.features.levels = true;
        if expression.is_name("waitlevel") {
            self.require_thread("`waitlevel`", span);
            return Term::new(TermKind::WaitLevel, Vec::new(), Type::Level, span);
        }
        if is_wait_level(expression) {
            let inner = self.level(&expression.operands[0]);
            return self.old(inner, span);
        }
        let term = self.expression(expression);
        match term.ty {
            Type::Class(_) | Type::Object | Type::Null => {
                Term::new(TermKind::Read(MU), vec![term], Type::Level, span)
            }
            _ => self.fit(term, &Type::Level),
        }
    }

    /// An object, as the owner of a lock.
    pub(super) fn monitor(&mut self, expression: &Expression) -> Term {
        self.program.features.levels = true;
        let term = self.expression(expression);
        self.fit(term, &Type::Object)
    }

    fn arithmetic(&mut self, spelling: &str, operands: &[Expression], span: Span) -> Option<Term> {
        let (operator, ty) = match (spelling, operands.len()) {
            ("-", 1) => (Operator::Negate, Type::Int),
            ("+", _) => (Operator::Add, Type::Int),
            ("-", _) => (Operator::Subtract, Type::Int),
            ("*", 2) => (Operator::Multiply, Type::Int),
            ("/", _) => (Operator::Divide, Type::Int),
            ("%", _) => (Operator::Modulo, Type::Int),
            ("<", _) => (Operator::Less, Type::Bool),
            ("<=", _) => (Operator::LessEqual, Type::Bool),
            (">", _) => (Operator::Greater, Type::Bool),
            (">=", _) => (Operator::GreaterEqual, Type::Bool),
            ("[..]", 2) => (Operator::Range, Type::Sequence(Rc::new(Type::Int))),
            _ => return None,
        };
        Some(operation(operator, self.all_of(operands, &Type::Int), ty, span))
    }

    fn sequence(&mut self, spelling: &str, operands: &[Expression], span: Span) -> Option<Term> {
        Some(match spelling {
            "[]" => {
                let (elements, ty) = self.alike(operands);
                operation(Operator::Collection, elements, Type::Sequence(Rc::new(ty)), span)
            }
            "++" => {
                let (parts, ty) = self.alike(operands);
                self.element_type(&parts[0]);
                operation(Operator::Append, parts, ty, span)
            }
            "in" | "!in" => {
                let (element, sequence) =
                    (self.expression(&operands[0]), self.expression(&operands[1]));
                let ty = self.element_type(&sequence);
                let element = self.fit(element, &ty);
                let sequence = match super::types::is_open(&ty) {
                    true => self.fit(sequence, &Type::Sequence(Rc::new(element.ty.clone()))),
                    false => sequence,
                };
                let test = operation(Operator::Contains, vec![element, sequence], Type::Bool, span);
                if spelling == "in" {
                    test
                } else {
                    operation(Operator::Not, vec![test], Type::Bool, span)
                }
            }
            "|.|" | ".[]" | "take" | "drop" | "slice" => self.selection(spelling, operands, span),
            _ => return None,
        })
    }

    fn selection(&mut self, spelling: &str, operands: &[Expression], span: Span) -> Term {
        let sequence = self.expression(&operands[0]);
        let (element, whole) = (self.element_type(&sequence), sequence.ty.clone());
        if element == Type::Any && whole != Type::Any && spelling == ".[]" {
            self.report(span, "An empty sequence has no elements.");
        }
        let mut terms = self.all_of(&operands[1..], &Type::Int);
        terms.insert(0, sequence);
        match spelling {
            "|.|" => operation(Operator::Size, terms, Type::Int, span),
            ".[]" => operation(Operator::Index, terms, element, span),
            "take" => operation(Operator::Take, terms, whole, span),
            "drop" => operation(Operator::Drop, terms, whole, span),
            _ => {
                let from = terms.remove(1);
                let front = operation(Operator::Take, terms, whole.clone(), span);
                operation(Operator::Drop, vec![front, from], whole, span)
            }
        }
    }

    fn specification(
        &mut self,
        spelling: &str,
        operands: &[Expression],
        span: Span,
    ) -> Option<Term> {
        Some(match (spelling, operands) {
            ("old", [inner]) => {
                let inner = self.expression(inner);
                self.old(inner, span)
            }
            ("holds" | "rd holds", [object]) => {
                self.require_thread("`holds`", span);
                self.program.features.holds = true;
                let kind = TermKind::Holds { read: spelling != "holds" };
                Term::new(kind, vec![self.monitor(object)], Type::Bool, span)
            }
            ("assigned", [constant]) => match self.expression(constant).kind {
                TermKind::Local(local) if local.prophecy => {
                    Term::new(TermKind::Assigned(local), Vec::new(), Type::Bool, span)
                }
                _ => self.faulty(span, "`assigned` needs a `ghost const` with no initial value."),
            },
            ("unfolding", [access, body]) => {
                if self.place == Place::FunctionPostcondition {
                    self.report(span, "The postcondition of a function cannot use `unfolding`.");
                }
                let (access, body) = (self.predicate_access(access), self.expression(body));
                let ty = body.ty.clone();
                Term::new(TermKind::Unfolding, vec![access, body], ty, span)
            }
            _ => return None,
        })
    }

    fn old(&mut self, inner: Term, span: Span) -> Term {
        if !matches!(self.place, Place::Method | Place::LoopInvariant | Place::MonitorInvariant) {
            self.report(
                span,
                format!("There is no earlier state for `old` in {}.", self.place.description()),
            );
        }
        let ty = inner.ty.clone();
        Term::new(TermKind::Old, vec![inner], ty, span)
    }

    fn require_thread(&mut self, word: &str, span: Span) {
        let place = self.place.description();
        if self.place == Place::Predicate {
            self.report(
                span,
                format!("{word} speaks of one thread, so it cannot stand in {place}."),
            );
        } else if !self.place.has_thread() {
            self.refuse(span, &format!("{word} in {place}"));
        }
    }

    fn quantifier(
        &mut self,
        universal: bool,
        bindings: &[Binding],
        parts: &[Expression],
        span: Span,
    ) -> Term {
        self.report_repeated(bindings.iter().map(|binding| &binding.name));
        let (body, range) = (&parts[parts.len() - 1], &parts[..parts.len() - 1]);
        let mut operands: Vec<Term> = range.iter().map(|it| self.expression(it)).collect();
        let element = operands.first().map(|sequence| self.element_type(sequence));
        let variable = |Binding { name, ty }: &Binding| {
            let ty = element.clone().unwrap_or_else(|| self.resolve_type(ty.as_ref()));
            self.declare(
                name,
                if ty == Type::Any && !range.is_empty() { Type::Int } else { ty },
                IMMUTABLE,
            )
        };
        let variables = bindings.iter().map(variable).collect();
        operands.push(self.expression_of(body, &Type::Bool));
        Term::new(TermKind::Quantifier { universal, variables }, operands, Type::Bool, span)
    }

    fn evaluation(&mut self, moment: &str, parts: &[Expression], span: Span) -> Term {
        self.program.features.eval = true;
        let body = without_permissions(self.term(&parts[parts.len() - 1]));
        let ty = body.ty.clone();
        let (moment, operands) = match (moment, parts) {
            ("fork", [token, call, _]) => {
                let Some((method, receiver)) = self.callee(call) else { return stand_in(span) };
                let mut operands =
                    vec![self.expression_of(token, &Type::Token(method)), body, receiver];
                let parameters = self.program.methods[method.0].parameters.clone();
                self.check_argument_count(&parameters, call);
                let mut given = vec![0];
                for (position, (argument, parameter)) in
                    call.operands.iter().zip(&parameters).enumerate()
                {
                    if position > 0 && !argument.is_name("_") {
                        given.push(position);
                        operands.push(self.expression_of(argument, &parameter.ty));
                    }
                }
                (Moment::Fork(method, given), operands)
            }
            ("acquire" | "release", [object, _]) => {
                self.require_thread("`eval` of a monitor", span);
                if self.place == Place::LoopInvariant && moment == "release" {
                    self.refuse(span, "`eval` of a release in a loop invariant");
                }
                self.program.features.history = true;
                let moment = if moment == "acquire" { Moment::Acquire } else { Moment::Release };
                (moment, vec![self.monitor(object), body])
            }
            _ => {
                return self.faulty(span, "Write `eval(t.fork x.m(), e)` or `eval(x.acquire, e)`.");
            }
        };
        Term::new(TermKind::Eval(moment), operands, ty, span)
    }
}

pub fn operation(operator: Operator, operands: Vec<Term>, ty: Type, span: Span) -> Term {
    Term::new(TermKind::Operation(operator), operands, ty, span)
}

fn is_wait_level(expression: &Expression) -> bool {
    expression.is_name("waitlevel")
        || expression.is("old") && is_wait_level(&expression.operands[0])
}

/// A past state is only read, so the permissions in an `eval` hold there and move nothing.
fn without_permissions(term: Term) -> Term {
    match term.kind {
        _ if term.pure => term,
        TermKind::Operation(operator) => {
            let operands = term.operands.into_iter().map(without_permissions).collect();
            operation(operator, operands, term.ty, term.span)
        }
        _ => Term::new(TermKind::Bool(true), Vec::new(), Type::Bool, term.span),
    }
}
