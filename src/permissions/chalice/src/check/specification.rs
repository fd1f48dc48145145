//! The words of specifications: `old`, `holds`, `eval`, lock levels and quantifiers.

use heaplight_source::Span;

use super::{Checker, IMMUTABLE, Place, stand_in};
use crate::syntax::{Binding, Expression};
use crate::typed::{MU, Moment, Term, TermKind, Type};

impl Checker {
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
        self.level_of(term)
    }

    fn level_of(&mut self, term: Term) -> Term {
        let span = term.span;
        match term.ty {
            Type::Class(_) | Type::Object | Type::Null => {
                Term::new(TermKind::Read(MU), vec![term], Type::Level, span)
            }
            _ => self.fit(term, &Type::Level),
        }
    }

    /// `lower << upper`. A token can only be compared with `waitlevel`.
    pub(super) fn below(&mut self, lower: &Expression, upper: &Expression, span: Span) -> Term {
        let mut operands = vec![self.level(lower)];
        if lower.is_name("waitlevel") && !is_wait_level(upper) {
            let upper = self.expression(upper);
            operands.push(if matches!(upper.ty, Type::Token(_)) {
                upper
            } else {
                self.level_of(upper)
            });
        } else {
            operands.push(self.level(upper));
        }
        Term::new(TermKind::Below, operands, Type::Bool, span)
    }

    /// An object, as the owner of a lock.
    pub(super) fn monitor(&mut self, expression: &Expression) -> Term {
        self.program.features.levels = true;
        let term = self.expression(expression);
        self.fit(term, &Type::Object)
    }

    pub(super) fn specification(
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
                if self.place == Place::MonitorInvariant {
                    self.report(
                        span,
                        "`holds` speaks of one thread, so it cannot stand in a monitor invariant.",
                    );
                }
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

    pub(super) fn quantifier(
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

    pub(super) fn evaluation(&mut self, moment: &str, parts: &[Expression], span: Span) -> Term {
        self.program.features.eval = true;
        // A past state is only read, so the permissions in an `eval` hold there and move nothing.
        let body = self.term(&parts[parts.len() - 1]).without_permissions();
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

pub fn is_wait_level(expression: &Expression) -> bool {
    expression.is_name("waitlevel")
        || expression.is("old") && is_wait_level(&expression.operands[0])
}
