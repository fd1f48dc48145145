use heaplight_ivl::{Expression, ExpressionKind, Location, Operator, Quantifier, Variable};
use heaplight_logic::{Op, Term};
use heaplight_semantics::{Obstacle, Reason};

use super::assertion::Transfer;
use super::definedness::Definedness;
use super::scope::Scope;
use super::{Encoded, Encoder, Unsupported};
use crate::passive::Command;

impl Encoder<'_> {
    pub(super) fn values(&mut self, all: &[Expression], scope: &Scope) -> Encoded<Vec<Term>> {
        all.iter().map(|expression| self.value(expression, scope)).collect()
    }

    /// The expression as a term. Emits the checks that it is well defined.
    pub(super) fn value(&mut self, expression: &Expression, scope: &Scope) -> Encoded<Term> {
        let (terms, span) = (self.terms, expression.span);
        Ok(match &*expression.kind {
            ExpressionKind::Bool(value) => (*value).into(),
            ExpressionKind::Number(value) => {
                terms.number(value.clone().into(), self.pure.sort(&expression.ty))
            }
            ExpressionKind::Null => self.pure.null(),
            // The access that it stands in asks only whether the amount is positive.
            ExpressionKind::Wildcard => terms.real(1),
            ExpressionKind::Variable(variable) => match scope.store.get(&variable.name) {
                Some(&value) => value,
                // A jump has passed over the declaration.
                None => self.arbitrary(&variable.name, self.pure.sort(&variable.ty), scope),
            },
            ExpressionKind::Operation(operator, operands) => {
                let values = self.operands(*operator, operands, scope)?;
                for demand in self.pure.demands(*operator, &values) {
                    self.demand(demand.condition, demand.reason, operands[1].span, scope);
                }
                self.pure.operation(*operator, &values, &expression.ty)
            }
            ExpressionKind::Read(location) => {
                let place = self.place(location, scope)?;
                let is_held = self.is_positive(self.amount_at(&scope.heap, &place));
                self.demand(is_held, Reason::NoPermission, location.span, scope);
                self.value_at(scope, &place)
            }
            ExpressionKind::Permission(location) => self.amount_held(location, scope)?,
            ExpressionKind::Apply { function, arguments, reveal } => {
                let arguments = self.values(arguments, scope)?;
                self.application(*function, arguments, *reveal, span, scope)?
            }
            ExpressionKind::ApplyDomain(function, arguments) => {
                self.pure.apply_domain(self.program, *function, &self.values(arguments, scope)?)
            }
            ExpressionKind::Old(moment, inner) => {
                let earlier = scope.earlier(moment);
                self.demand(earlier.reached, Reason::LabelNotReached, span, scope);
                self.value(inner, &scope.in_heap(earlier.heap))?
            }
            ExpressionKind::Let { variable, value, body } => {
                let value = self.value(value, scope)?;
                self.value(body, &scope.with(variable, value))?
            }
            ExpressionKind::Quantifier(quantifier) => self.quantifier(quantifier, scope)?,
            ExpressionKind::ForPermission { variables, pattern, body } => {
                self.for_permission(variables, pattern, body, scope)?
            }
            ExpressionKind::Unfolding(access, body) => match self.unfolding(access, scope)? {
                Some(inner) => self.value(body, &inner)?,
                None => self.arbitrary("unfolding", self.pure.sort(&body.ty), scope),
            },
            ExpressionKind::Applying(..) => return Err(Unsupported(Obstacle::Wand, span)),
            ExpressionKind::Asserting(claim, body) => {
                if scope.definedness == Definedness::Checked {
                    self.transfer(claim, scope, &mut Transfer::exhale(self.terms, scope))?;
                }
                self.value(body, scope)?
            }
            ExpressionKind::InhaleExhale(inhaled, _) if scope.inhaling => {
                self.value(inhaled, scope)?
            }
            ExpressionKind::InhaleExhale(_, exhaled) => self.value(exhaled, scope)?,
        })
    }

    /// Each operand is evaluated only where it matters.
    fn operands(
        &mut self,
        operator: Operator,
        operands: &[Expression],
        scope: &Scope,
    ) -> Encoded<Vec<Term>> {
        let cases: &[bool] = match operator {
            Operator::And | Operator::Implies => &[true],
            Operator::Or => &[false],
            Operator::Conditional => &[true, false],
            _ => return self.values(operands, scope),
        };
        let mut values = vec![self.value(&operands[0], scope)?];
        for (operand, &case) in operands[1..].iter().zip(cases) {
            let condition = if case { values[0] } else { self.terms.not(values[0]) };
            values.push(self.value(operand, &scope.given(self.terms, condition))?);
        }
        Ok(values)
    }

    fn amount_held(&mut self, location: &Location, scope: &Scope) -> Encoded<Term> {
        let place = self.place(location, scope)?;
        if scope.in_axiom {
            return Ok(self.arbitrary("amount", heaplight_logic::Sort::Real, scope));
        }
        Ok(self.amount_at(scope.remaining.as_ref().unwrap_or(&scope.heap), &place))
    }

    /// New variables, and the scope in which they are bound.
    pub(super) fn bind(&mut self, variables: &[Variable], scope: &Scope) -> (Vec<Term>, Scope) {
        let mut inner = scope.clone();
        for variable in variables {
            let bound = self.bound_variable(&variable.name, self.pure.sort(&variable.ty));
            inner.store.insert_mut(variable.name.clone(), bound);
            inner.bound.push(bound);
        }
        (inner.bound[scope.bound.len()..].to_vec(), inner)
    }

    fn quantifier(&mut self, quantifier: &Quantifier, scope: &Scope) -> Encoded<Term> {
        let (variables, inner) = self.bind(&quantifier.variables, scope);
        let (body, commands) = self.capture(|this| this.value(&quantifier.body, &inner))?;
        // A trigger teaches nothing: what its evaluation emits is dropped.
        let silent = Scope { definedness: Definedness::Guarded, ..inner };
        let written = quantifier.triggers.iter();
        let (written, _): (Vec<_>, _) =
            self.capture(|this| written.map(|trigger| this.values(trigger, &silent)).collect())?;
        let mut patterns: Vec<_> =
            written.into_iter().filter(|it| self.terms.is_pattern(it, &variables)).collect();
        if patterns.is_empty() {
            patterns = self.terms.infer_patterns(&variables, &[body]);
        }
        let patterns = self.limited_patterns(&patterns);
        self.generalise(&variables, &patterns, commands);
        Ok(self.terms.quantifier(quantifier.universal, &variables, &patterns, body))
    }

    fn for_permission(
        &mut self,
        variables: &[Variable],
        pattern: &Location,
        body: &Expression,
        scope: &Scope,
    ) -> Encoded<Term> {
        let left = scope.in_heap(scope.remaining.clone().unwrap_or_else(|| scope.heap.clone()));
        let (terms, (variables, inner)) = (self.terms, self.bind(variables, &left));
        let ((held, body), commands) = self.capture(|this| {
            let held = this.amount_held(pattern, &inner)?;
            Ok((held, this.value(body, &inner.given(terms, this.is_positive(held)))?))
        })?;
        let patterns = [vec![held]];
        self.generalise(&variables, &patterns, commands);
        Ok(terms.forall(&variables, &patterns, terms.implies(self.is_positive(held), body)))
    }

    /// Emits what encoding a quantifier's body has emitted. The checks speak of one arbitrary value
    /// of the variables, so what is assumed between them then holds for all values.
    pub(super) fn generalise(
        &mut self,
        variables: &[Term],
        patterns: &[Vec<Term>],
        commands: Vec<Command>,
    ) {
        let terms = self.terms;
        let checked = commands.iter().rposition(|command| matches!(command, Command::Check { .. }));
        self.commands().extend(&commands[..checked.map_or(0, |last| last + 1)]);
        let facts = commands.iter().filter(|command| !matches!(command, Command::Check { .. }));
        let own = |&fact: &Term| {
            terms[fact].free.iter().all(|free| variables.contains(free) || self.is_open(*free))
        };
        let (general, plain): (Vec<_>, Vec<_>) = facts
            .map(|fact| fact.formula(terms))
            .filter(own)
            .partition(|&fact| terms.mentions(fact, variables));
        let general = terms.all(general);
        let mut patterns = patterns.to_vec();
        patterns.extend(self.licensed_applications(general).into_iter().map(|term| vec![term]));
        let facts = plain.into_iter().chain([terms.forall(variables, &patterns, general)]);
        self.commands().extend(facts.filter(|&fact| fact != Term::TRUE).map(Command::Background));
        self.closed.extend(variables);
    }

    /// Whether the variable's quantifier is still being encoded.
    fn is_open(&self, variable: Term) -> bool {
        !self.closed.contains(&variable)
    }

    pub(super) fn limited_patterns(&self, patterns: &[Vec<Term>]) -> Vec<Vec<Term>> {
        patterns.iter().map(|parts| parts.iter().map(|&part| self.limit(part)).collect()).collect()
    }

    /// Makes a trigger also match the applications that a function's own definition gives rise to.
    fn limit(&self, pattern: Term) -> Term {
        self.terms.rewrite(pattern, |term| {
            let Op::Apply(symbol) = self.terms[term].op else { return None };
            let arguments: Vec<_> =
                self.terms[term].arguments.iter().map(|&it| self.limit(it)).collect();
            Some(self.terms.apply(*self.limited.get(&symbol).unwrap_or(&symbol), &arguments))
        })
    }
}
