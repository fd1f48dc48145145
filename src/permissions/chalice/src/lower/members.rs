//! Fields, predicates, functions and methods, and the checks of invariants and `where` clauses.

use std::rc::Rc;

use heaplight_ivl::{
    self as ivl, Assertion, At, Cycles, Expression, FunctionId, MethodId, PredicateId,
    StatementKind,
};

use super::emit::Group;
use super::scope::{Fraction, Keeper, Past, Scope};
use super::termination::{Caller, callees, cycles, definition_parts};
use super::transfer::reads_predicate;
use super::{Lowering, Member, lower_type, this, variable};
use crate::events::{Attempt, Invariant, Reason, Step};
use crate::typed::{Amount, Class, Routine, Term, TermKind, mentions};

impl Lowering<'_> {
    pub(super) fn members(&mut self) {
        let program = self.program;
        let field = |(id, field): (usize, &crate::typed::Field)| ivl::Field {
            name: format!("{}#{id}", field.name).into(),
            ty: lower_type(&field.ty),
        };
        self.lowered.fields = program.fields.iter().enumerate().map(field).collect();
        self.lowered.predicates =
            (0..program.predicates.len()).map(|id| self.predicate(PredicateId(id))).collect();
        let (defining, promising) = (cycles(program, false), cycles(program, true));
        let ids = (0..program.functions.len()).map(FunctionId);
        self.lowered.functions = ids.map(|id| self.function(id, &defining, &promising)).collect();
        self.vouch_for_termination(&promising);
        let ids = (0..program.methods.len()).map(MethodId);
        let own = ids.filter(|id| !program.classes[program.methods[id.0].class].external);
        let mut methods: Vec<_> = own.map(|id| self.method(id)).collect();
        let guarded = program.classes.iter().filter(|class| !class.invariants.is_empty());
        methods.extend(guarded.map(|class| self.invariant_check(class)));
        self.lowered.methods = methods;
        if !program.functions.is_empty() || !self.finiteness_lemmas.is_empty() {
            self.lowered.functions.push(self.recursion_rule());
        }
        // Making a lemma can call for another.
        let mut made = 0;
        while let Some(&predicate) = self.finiteness_lemmas.get_index(made) {
            let lemma = self.finiteness_lemma(predicate);
            self.lowered.functions.push(lemma);
            made += 1;
        }
    }

    fn predicate(&mut self, id: PredicateId) -> ivl::Predicate {
        let predicate = &self.program.predicates[id.0];
        self.member = Member::default();
        let (at, claims) = (At(predicate.body.span), std::slice::from_ref(&predicate.body));
        let scope = Scope { keeper: Keeper::Predicate, ..Scope::of(&[], &[], Fraction::Shared) };
        let mut parts = vec![self.this_exists(at), self.assertions(at, claims, &scope)];
        if self.features.fractions {
            let instance = (id, &at.variable(&this()));
            let finite = self.lacks(at.hidden(), instance, instance, 1);
            parts.extend((!finite.is(true)).then(|| at.hidden().assumed(finite)));
        }
        let (name, span) = (predicate.name.clone(), predicate.span);
        ivl::Predicate { name, span, parameters: vec![this()], body: Some(at.separate(parts)) }
    }

    fn function(
        &mut self,
        id: FunctionId,
        defining: &Rc<Cycles>,
        promising: &Rc<Cycles>,
    ) -> ivl::Function {
        self.member = Member::default();
        let function = &self.program.functions[id.0];
        let scope = |cycles: &Rc<Cycles>, postcondition| {
            let caller = Caller {
                function: id,
                cycles: cycles.clone(),
                unfolded: Vec::new(),
                postcondition,
            };
            Scope::calling(caller)
        };
        let can_inline =
            callees(definition_parts(function)).all(|it| !promising.are_mutual(id.0, it.0));
        let mut preconditions = vec![self.this_exists(At(function.name_span))];
        preconditions
            .extend(self.clauses(&function.contract.preconditions, &scope(defining, None)));
        let opened: Vec<_> = self.own_predicates(&function.contract.preconditions);
        let opened: Vec<&Term> =
            opened.iter().filter(|it| it.guards.is_empty()).map(|it| it.part).collect();
        ivl::Function {
            name: function.name.clone(),
            span: function.span,
            parameters: function.parameters.iter().map(variable).collect(),
            result: variable(&function.results[0]),
            preconditions,
            postconditions: self
                .clauses(&function.contract.postconditions, &scope(promising, Some(can_inline))),
            body: function
                .definition
                .as_ref()
                .map(|body| self.definition(body, &opened, &scope(defining, None))),
            opaque: false,
        }
    }

    /// A function's body, inside the unfoldings that `--defaults` adds.
    fn definition(&mut self, body: &Term, opened: &[&Term], scope: &Scope) -> Expression {
        let unfolding = |body: Term, access: &&Term| {
            let (ty, span) = (body.ty.clone(), body.span);
            Term::new(TermKind::Unfolding, vec![(*access).clone(), body], ty, span)
        };
        self.expression(&opened.iter().rfold(body.clone(), unfolding), scope)
    }

    fn method(&mut self, id: MethodId) -> ivl::Method {
        let method = &self.program.methods[id.0];
        let (at, contract) = (At(method.name_span), &method.contract);
        let (pre, post) = (&*contract.preconditions, &*contract.postconditions);
        let reads =
            |claims| mentions(claims, |kind| matches!(kind, TermKind::Amount(Amount::Read)));
        self.member = Member {
            fraction: reads(pre).then_some(Fraction::Own),
            returns_read_predicate: reads(post) && (reads_predicate(pre) || reads_predicate(post)),
            implies_order: self.implies_order(id),
            reads_monitor: self.effects[id.0].reads_monitor,
            ..Member::default()
        };
        let entry = self.contract_scope(at);
        let mut preconditions = vec![self.this_exists(at)];
        preconditions.extend(self.clauses(pre, &entry));
        let body = self.capture(|this| {
            this.start_thread(at);
            let has_debt = this.hands_over_debt(at, pre, &entry);
            if !has_debt.is(true) {
                this.member.has_debt = Some(this.copy(at, has_debt));
            }
            this.gain_credits(pre, &entry);
            this.check_can_pay(at, id);
            this.unfold_own(at, pre, &entry);
            this.statements(&method.body);
            this.end_thread(at, id);
            this.end_method(at, method);
        });
        let exit = self.contract_scope(at);
        let mut postconditions = self.clauses(post, &exit);
        postconditions
            .extend(self.options.check_leaks.then(|| self.no_leaks(at, at.boolean(true))));
        // The postcondition speaks of the hidden variables, so they are results.
        let records = std::mem::take(&mut self.member.records);
        let start = self.capture(|this| this.clear_optional(at, &records));
        let hidden = records.into_iter().map(|record| record.variable);
        ivl::Method {
            name: method.name.clone(),
            span: method.span,
            parameters: method.parameters.iter().map(variable).collect(),
            results: method.results.iter().map(variable).chain(hidden).collect(),
            preconditions,
            postconditions,
            body: Some([start, body].concat()),
        }
    }

    fn end_method(&mut self, at: At, method: &Routine) {
        let (scope, name, post) = (self.scope(at), &method.name, &*method.contract.postconditions);
        self.group(at, Group::silent().failing(Attempt::Postcondition(name.clone())), |this| {
            this.fold_own(at, post, &scope);
            this.prepare(at, post, &scope);
        });
        self.group(at, Group::silent().failing(Attempt::MethodDebt(name.clone())), |this| {
            this.check_balances(at)
        });
        self.group(at, Group::silent().failing(Attempt::MethodLocks(name.clone())), |this| {
            let listed = this.arguments(at, &method.contract.lock_changes);
            this.check_lock_changes(at, &listed);
        });
    }

    /// Checks that an invariant or a `where` clause frames itself.
    fn invariant_check(&mut self, class: &Class) -> ivl::Method {
        self.member = Member::default();
        let (at, message) = (At(class.invariant_span), class.message.as_ref());
        let (kind, suffix) = match message {
            Some(_) => (Invariant::WhereClause, "where clause"),
            None => (Invariant::Monitor, "invariant"),
        };
        let body = self.capture(|this| {
            let mut scope = Scope::of(&[], &[], Fraction::Shared);
            let has_two_states = mentions(&class.invariants, |kind| matches!(kind, TermKind::Old));
            if has_two_states {
                scope.past = Past::Saved(this.unknown(at, "state", ivl::Type::Int));
            }
            this.emit(at.hidden(), StatementKind::Inhale(this.this_exists(at)));
            for (claim, clause) in
                class.invariants.iter().zip(this.clauses(&class.invariants, &scope))
            {
                let group =
                    Group::showing(Step::CheckFraming(kind)).failing(Attempt::Framing(kind));
                let at = At(claim.span);
                this.group(at, group, |this| this.emit(at.hidden(), StatementKind::Inhale(clause)));
            }
            if has_two_states {
                this.check_two_states(at, &class.invariants, &scope);
            }
        });
        ivl::Method {
            name: format!("{} {suffix}", class.name).into(),
            span: at.0,
            parameters: message.map_or(vec![this()], |all| all.iter().map(variable).collect()),
            results: Vec::new(),
            preconditions: Vec::new(),
            postconditions: Vec::new(),
            body: Some(body),
        }
    }

    /// Between a release and the next acquire, other threads make any number of changes.
    fn check_two_states(&mut self, at: At, invariants: &[Term], scope: &Scope) {
        let middle = Past::Heap(self.label(at));
        let [unchanged, next, both] = [Past::Present, middle, scope.past.clone()]
            .map(|past| self.assertions(at, invariants, &scope.with_past(past)));
        let reflexive = Group::showing(Step::CheckReflexive).failing(Attempt::Reflexive);
        self.group(at, reflexive, |this| this.emit(at, StatementKind::Exhale(unchanged)));
        let transitive = Group::showing(Step::CheckTransitive).failing(Attempt::Transitive);
        self.group(at, transitive.unchecked(), |this| {
            this.emit(at, StatementKind::Inhale(next));
            this.emit(at, StatementKind::Assert(both));
        });
    }

    fn this_exists(&self, at: At) -> Assertion {
        self.demand(at.hidden(), at.is_nonzero(&at.variable(&this())), Reason::NullReceiver)
    }
}
