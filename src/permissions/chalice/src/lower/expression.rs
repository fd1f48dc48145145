use heaplight_ivl::{
    self as ivl, At, Expression, ExpressionKind, FieldId, FunctionId, Operator, Variable,
};

use super::locks::{Level, all_below, none_above, same_highest};
use super::scope::{Fraction, Past, Scope};
use super::{Lowering, lower_type};
use crate::events::{self, Reason};
use crate::typed::{Amount, Local, Term, TermKind, resources};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, term: &Term, scope: &Scope) -> Expression {
        let (at, ty, operands) = (At(term.span), lower_type(&term.ty), &*term.operands);
        match &term.kind {
            TermKind::Bool(value) => at.boolean(*value),
            TermKind::Number(value) => at.expression(ExpressionKind::Number(value.clone()), ty),
            TermKind::Null => at.null(),
            TermKind::Local(local) => scope.value(at, local),
            TermKind::Assigned(local) => at.variable(&assigned_flag(local)),
            TermKind::Operation(operator) => self.operation(*operator, term, scope),
            TermKind::Read(field) => {
                let receiver = self.expression(&operands[0], scope);
                self.read(at, *field, &receiver, scope)
            }
            TermKind::Apply(function) => self.application(*function, term, scope),
            TermKind::Old => self.old(at, &operands[0], scope),
            TermKind::Quantifier { universal, variables } => {
                self.quantifier(at, *universal, variables, operands, scope)
            }
            TermKind::Unfolding => self.unfolding(at, &operands[0], &operands[1], scope),
            TermKind::Below if matches!(operands[1].ty, crate::typed::Type::Token(_)) => {
                let token = self.expression(&operands[1], scope);
                self.sharing(at, vec![token], |this, token| {
                    this.may_join(at, &scope.thread, &operands[1].ty, &token[0])
                })
            }
            TermKind::Below => {
                all_below(at, &self.levels(&operands[0], scope), &self.levels(&operands[1], scope))
            }
            TermKind::Holds { read } => {
                let object = self.expression(&operands[0], scope);
                self.holds(at, &scope.thread, &object, *read)
            }
            TermKind::Eval(moment) => self.evaluation(at, moment, operands, scope),
            TermKind::Amount(amount) => self.simple_amount(at, *amount, operands, scope),
            TermKind::WaitLevel
            | TermKind::Access(_)
            | TermKind::AccessEach(_)
            | TermKind::Credit => {
                unreachable!("the checker admits these only in comparisons and assertions")
            }
        }
    }

    pub(super) fn expressions(&mut self, terms: &[Term], scope: &Scope) -> Vec<Expression> {
        terms.iter().map(|term| self.expression(term, scope)).collect()
    }

    fn operation(&mut self, operator: Operator, term: &Term, scope: &Scope) -> Expression {
        let at = At(term.span);
        if let (Operator::Equal, [left, right]) = (operator, &*term.operands)
            && (is_wait_level(left) || is_wait_level(right))
        {
            let (left_levels, right_levels) = (self.levels(left, scope), self.levels(right, scope));
            // As in Chalice, `waitlevel == x` says only that no lock that is held is above `x`.
            return match (is_wait_level(left), is_wait_level(right)) {
                (true, true) => same_highest(at, &left_levels, &right_levels),
                (true, false) => none_above(at, &left_levels, &right_levels),
                _ => none_above(at, &right_levels, &left_levels),
            };
        }
        let operands = self.expressions(&term.operands, scope);
        match operator {
            Operator::And => at.balanced(operator, &operands),
            Operator::Range if scope.state.is_none() => self.sharing(at, operands, |this, ends| {
                this.ordered_ends(
                    at,
                    &ends,
                    at.operation(operator, ends.clone(), lower_type(&term.ty)),
                )
            }),
            Operator::Take | Operator::Drop if scope.state.is_none() => {
                self.sharing(at, operands, |this, operands| this.slice(at, operator, operands))
            }
            _ => at.operation(operator, operands, lower_type(&term.ty)),
        }
    }

    /// Names the values, so that the body can repeat them without evaluating them again.
    pub(super) fn sharing(
        &mut self,
        at: At,
        mut values: Vec<Expression>,
        body: impl FnOnce(&mut Self, Vec<Expression>) -> Expression,
    ) -> Expression {
        let mut names = Vec::new();
        for value in values.iter_mut().filter(|value| !value.is_atom()) {
            let name = self.fresh("$value", value.ty.clone());
            names.push((name.clone(), std::mem::replace(value, At(value.span).variable(&name))));
        }
        let body = body(self, values);
        names.into_iter().rfold(body, |body, (name, value)| at.bind(&name, &value, body))
    }

    /// The levels whose highest the term means. All but `waitlevel` have one.
    pub(super) fn levels(&mut self, term: &Term, scope: &Scope) -> Vec<Level> {
        match term.kind {
            TermKind::WaitLevel => scope.thread.levels.clone(),
            TermKind::Old if is_wait_level(term) => scope.old_thread.levels.clone(),
            _ => vec![Level::new(self.expression(term, scope), events::Level::Written(term.span))],
        }
    }

    pub(super) fn read(
        &mut self,
        at: At,
        field: FieldId,
        receiver: &Expression,
        scope: &Scope,
    ) -> Expression {
        match &scope.state {
            Some(state) => self.saved_field(at, state, field, receiver),
            None => {
                at.read(at.field(field, receiver), lower_type(&self.program.fields[field.0].ty))
            }
        }
    }

    fn application(&mut self, id: FunctionId, term: &Term, scope: &Scope) -> Expression {
        let (at, function) = (At(scope.site.unwrap_or(term.span)), &self.program.functions[id.0]);
        let arguments = self.expressions(&term.operands, scope);
        let footprint = resources(&function.contract.preconditions);
        let apply = |arguments| {
            let kind = ExpressionKind::Apply { function: id, arguments, reveal: false };
            at.expression(kind, lower_type(&term.ty))
        };
        if let Some(state) = scope.state.as_ref()
            && !footprint.is_empty()
        {
            return self.saved_application(at, state, id, arguments);
        }
        if let Some(caller) = scope.caller.as_ref().filter(|caller| caller.is_called_by(id)) {
            return self.recursive_call(at, caller, id, arguments, apply);
        }
        let is_flexible = |access: &Term| {
            let amount = &access.operands[1];
            amount.is_amount(Amount::Read)
                || amount.is_amount(Amount::Star)
                || self.is_read_in_monitor(access)
        };
        if !scope.exact || footprint.iter().all(|it| is_flexible(it.part)) {
            return apply(arguments);
        }
        self.sharing(at, arguments, |this, arguments| {
            let inside = Scope::of(&function.parameters, &arguments, Fraction::Any);
            let needed = this.assertions(at.hidden(), &function.contract.preconditions, &inside);
            let reason = Reason::FunctionPrecondition(function.name.clone());
            at.asserting(this.explained(at.hidden(), reason, needed), apply(arguments))
        })
    }

    fn old(&mut self, at: At, inner: &Term, scope: &Scope) -> Expression {
        let mut earlier = scope.with_thread(scope.old_thread.clone());
        earlier.state =
            if let Past::Saved(state) = &scope.past { Some(state.clone()) } else { None };
        let value = self.expression(inner, &earlier);
        if let Past::Heap(moment) = &scope.past { at.old(moment.clone(), value) } else { value }
    }

    fn quantifier(
        &mut self,
        at: At,
        universal: bool,
        locals: &[Local],
        parts: &[Term],
        scope: &Scope,
    ) -> Expression {
        // A contract may be written out inside a member that has the same names.
        let fresh = |local: &Local| self.fresh(&local.name, lower_type(&local.ty));
        let variables: Vec<Variable> = locals.iter().map(fresh).collect();
        let values: Vec<Expression> =
            variables.iter().map(|variable| at.variable(variable)).collect();
        let inside = Scope { exact: false, ..scope.binding(locals, &values) };
        let body = self.expression(&parts[parts.len() - 1], &inside);
        let [sequence, _] = parts else { return at.quantifier(universal, variables, body) };
        let members = match sequence.kind {
            TermKind::Operation(Operator::Collection | Operator::Range) => {
                self.expressions(&sequence.operands, scope)
            }
            _ => Vec::new(),
        };
        if let (TermKind::Operation(Operator::Collection), [variable]) =
            (&sequence.kind, &*variables)
            && !parts[1].mentions(|kind| matches!(kind, TermKind::Quantifier { .. }))
        {
            let cases = members.iter().map(|element| at.bind(variable, element, body.clone()));
            return if universal { at.all(cases) } else { at.any(cases) };
        }
        let is_range = matches!(sequence.kind, TermKind::Operation(Operator::Range));
        let in_range = if is_range {
            at.all(
                values
                    .iter()
                    .map(|it| at.all([at.at_most(&members[0], it), at.less(it, &members[1])])),
            )
        } else {
            let sequence = self.expression(sequence, scope);
            at.all(values.iter().map(|value| at.contains(value, &sequence)))
        };
        let body = if universal { at.implies(in_range, body) } else { at.all([in_range, body]) };
        let quantifier = at.quantifier(universal, variables, body);
        if is_range && scope.state.is_none() {
            let checked = self.ordered_ends(At(sequence.span), &members, at.hidden().boolean(true));
            return at.all([checked, quantifier]);
        }
        quantifier
    }

    pub(super) fn unfolding(
        &mut self,
        at: At,
        access: &Term,
        body: &Term,
        scope: &Scope,
    ) -> Expression {
        if scope.state.is_some() {
            return self.expression(body, scope);
        }
        let opened = self.opened(access, scope);
        let caller = scope.caller.as_ref().map(|caller| caller.unfolding(&opened.location));
        let value = self.expression(body, &Scope { caller, ..scope.clone() });
        let (ty, instance) = (value.ty.clone(), opened.location.clone());
        let value = at.expression(ExpressionKind::Unfolding(opened, value), ty);
        self.after_unfolding(at, access, body, &instance, value)
    }

    fn is_read_in_monitor(&self, access: &Term) -> bool {
        self.member.reads_monitor && access.predicate().is_some()
    }

    /// What an `unfolding` opens. It gives everything back, so for `rd` any amount will do.
    pub(super) fn opened(&mut self, access: &Term, scope: &Scope) -> ivl::Access {
        let mut opened = self.access(access, scope);
        if access.operands[1].is_amount(Amount::Read)
            || matches!(scope.fraction, Fraction::Reader | Fraction::BesideReader)
            || self.is_read_in_monitor(access)
        {
            opened.amount = At(access.span).expression(ExpressionKind::Wildcard, ivl::Type::Perm);
        }
        opened
    }

    /// Chalice, unlike the permission language, wants the count to lie within the sequence.
    fn slice(&self, at: At, operator: Operator, operands: Vec<Expression>) -> Expression {
        let (sequence, count) = (&operands[0], &operands[1]);
        let length = at.operation(Operator::Size, vec![sequence.clone()], ivl::Type::Int);
        let within = at.all([at.is_nonnegative(count), at.at_most(count, &length)]);

        let count =
            at.asserting(self.demand(at.hidden(), within, Reason::SliceBounds), count.clone());
        at.arithmetic(operator, sequence.clone(), count)
    }

    /// The value, once it is checked that a range does not run backwards, as Chalice demands.
    fn ordered_ends(&self, at: At, ends: &[Expression], value: Expression) -> Expression {
        let is_ordered = match (&*ends[0].kind, &*ends[1].kind) {
            (ExpressionKind::Number(low), ExpressionKind::Number(high)) => low <= high,
            (ExpressionKind::Number(low), ExpressionKind::Operation(Operator::Size, _)) => {
                *low == 0.into()
            }
            _ => false,
        };
        if is_ordered {
            return value;
        }

        at.asserting(
            self.demand(at.hidden(), at.at_most(&ends[0], &ends[1]), Reason::ReversedRange),
            value,
        )
    }
}

pub fn is_wait_level(term: &Term) -> bool {
    match term.kind {
        TermKind::Old => is_wait_level(&term.operands[0]),
        _ => matches!(term.kind, TermKind::WaitLevel),
    }
}

pub fn assigned_flag(prophecy: &Local) -> Variable {
    Variable { name: format!("$assigned {}", prophecy.name).into(), ty: ivl::Type::Bool }
}
