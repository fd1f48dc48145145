//! Expressions, and the connectives of assertions.

use std::rc::Rc;

use heaplight_ivl::Operator;
use heaplight_source::Span;
use num_bigint::BigInt;

use super::specification::is_wait_level;
use super::{Checker, Member, counted, local_term, number, stand_in};
use crate::syntax::{Expression, ExpressionKind, Identifier};
use crate::typed::{JOINABLE, Local, MU, Term, TermKind, Type};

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

    pub(super) fn check_argument_count(&mut self, wanted: &[Local], call: &Expression) {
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
            ("<<", [lower, upper]) => return Some(self.below(lower, upper, span)),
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
}

pub fn operation(operator: Operator, operands: Vec<Term>, ty: Type, span: Span) -> Term {
    Term::new(TermKind::Operation(operator), operands, ty, span)
}
