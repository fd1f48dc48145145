//! Fields, predicates, functions and methods, and the checks of invariants and `where` clauses.

use heaplight_ivl::{self as ivl, Assertion, At, Expression, FunctionId, StatementKind, Variable};

use super::emit::Group;
use super::scope::{Fraction, Past, Scope};
use super::termination::{Caller, Cycles, callees, cycles, definition_parts, recursion_rule};
use super::{Lowering, Member, lower_type, variable};
use crate::typed::{Amount, Class, Predicate, Routine, Term, TermKind, mentions, resources};

impl Lowering<'_> {
    pub(super) fn members(&mut self) {
        let program = self.program;
        let field = |(id, field): (usize, &crate::typed::Field)| ivl::Field {
            name: format!("{}#{id}", field.name).into(),
            ty: lower_type(&field.ty),
        };
        self.lowered.fields = program.fields.iter().enumerate().map(field).collect();
        self.lowered.predicates = program.predicates.iter().map(|it| self.predicate(it)).collect();
        let (defining, promising) = (cycles(program, false), cycles(program, true));
        let ids = (0..program.functions.len()).map(FunctionId);
        self.lowered.functions = ids.map(|id| self.function(id, &defining, &promising)).collect();
        if !program.functions.is_empty() {
            self.lowered.functions.push(recursion_rule());
        }
        let own = program.methods.iter().filter(|method| !program.classes[method.class].external);
        let mut methods: Vec<_> = own.map(|method| self.method(method)).collect();
        let guarded = program.classes.iter().filter(|class| !class.invariants.is_empty());
        methods.extend(guarded.map(|class| self.invariant_check(class)));
        self.lowered.methods = methods;
    }

    fn predicate(&mut self, predicate: &Predicate) -> ivl::Predicate {
        self.member = Member::default();
        let (at, claims) = (At(predicate.body.span), std::slice::from_ref(&predicate.body));
        let scope = Scope::of(&[], &[], Fraction::Shared);
        let mut parts = vec![this_exists(at), self.assertions(at, claims, &scope)];
        // Instances are finite, so none contains itself. Whole permissions show that anyway.
        let name_of = |it: &Term| it.predicate().map(|id| &self.program.predicates[id.0].name);
        let all = resources(claims);
        let nested: Vec<_> = all
            .iter()
            .filter(|it| self.features.fractions && name_of(it.part) == Some(&predicate.name))
            .collect();
        for inner in nested {
            let (guard, receiver) =
                (self.guard(inner, &scope), self.expression(&inner.part.operands[0], &scope));
            parts
                .push(at.hidden().assumed(
                    at.implies(guard, at.not(at.equal(&receiver, &at.variable(&this())))),
                ));
        }
        let (name, span) = (predicate.name.clone(), predicate.span);
        ivl::Predicate { name, span, parameters: vec![this()], body: Some(at.separate(parts)) }
    }

    fn function(&mut self, id: FunctionId, defining: &Cycles, promising: &Cycles) -> ivl::Function {
        self.member = Member::default();
        let function = &self.program.functions[id.0];
        let scope = |cycles: &Cycles, postcondition| {
            let caller = Caller {
                function: id,
                cycles: cycles.clone(),
                unfolded: Vec::new(),
                postcondition,
            };
            Scope::calling(caller)
        };
        let can_inline =
            callees(definition_parts(function)).all(|it| promising[it.0] != promising[id.0]);
        let mut preconditions = vec![this_exists(At(function.name_span))];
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

    fn method(&mut self, method: &Routine) -> ivl::Method {
        let (at, contract) = (At(method.name_span), &method.contract);
        let (pre, post) = (&*contract.preconditions, &*contract.postconditions);
        let reads = mentions(pre, |kind| matches!(kind, TermKind::Amount(Amount::Read)));
        self.member = Member { fraction: reads.then_some(Fraction::Own), ..Member::default() };
        let entry = self.scope(at);
        let mut preconditions = vec![this_exists(at)];
        preconditions.extend(self.clauses(pre, &entry));
        let body = self.capture(|this| {
            this.start_thread(at);
            this.gain_credits(pre, &entry);
            this.unfold_own(at, pre, &entry);
            this.statements(&method.body);
            this.end_method(at, method);
        });
        let exit = self.scope(at);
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
        let failing = format!("The postcondition of `{name}` might not hold.");
        self.group(at, Group::silent().failing("postcondition.violated", failing), |this| {
            this.fold_own(at, post, &scope);
            this.prepare(at, post, &scope);
        });
        let failing =
            format!("`{name}` might end with a debt that its postcondition does not state.");
        self.group(at, Group::silent().failing("method.debt", failing), |this| {
            this.check_no_debts(at)
        });
        let failing = format!("`{name}` might lock or unlock more than it may.");
        self.group(at, Group::silent().failing("method.lockchange", failing), |this| {
            let listed = this.arguments(at, &method.contract.lock_changes);
            this.check_lock_changes(at, &listed);
        });
    }

    /// Checks that an invariant or a `where` clause frames itself.
    fn invariant_check(&mut self, class: &Class) -> ivl::Method {
        self.member = Member::default();
        let (at, message) = (At(class.invariant_span), class.message.as_ref());
        let noun = if message.is_some() { "`where` clause" } else { "invariant" };
        let body = self.capture(|this| {
            let mut scope = Scope::of(&[], &[], Fraction::Shared);
            let has_two_states = mentions(&class.invariants, |kind| matches!(kind, TermKind::Old));
            if has_two_states {
                scope.past = Past::Saved(this.unknown(at, "state", ivl::Type::Int));
            }
            this.emit(at.hidden(), StatementKind::Inhale(this_exists(at)));
            for (claim, clause) in
                class.invariants.iter().zip(this.clauses(&class.invariants, &scope))
            {
                let group =
                    Group::saying(format!("The {noun} reads only what it has permission to."))
                        .failing("not.wellformed", format!("The {noun} might be undefined."));
                let at = At(claim.span);
                this.group(at, group, |this| this.emit(at.hidden(), StatementKind::Inhale(clause)));
            }
            if has_two_states {
                this.check_two_states(at, &class.invariants, &scope);
            }
        });
        ivl::Method {
            name: format!("{} {}", class.name, noun.replace('`', "")).into(),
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
        let reflexive = Group::saying("The invariant must allow that nothing changes.").failing(
            "invariant.not.reflexive",
            "The invariant might not hold when nothing changes.",
        );
        self.group(at, reflexive, |this| this.emit(at, StatementKind::Exhale(unchanged)));
        let transitive = Group::saying("The invariant must allow two of its changes in a row.")
            .failing(
                "invariant.not.transitive",
                "The invariant might not hold across two changes that it allows.",
            );
        self.group(at, transitive.unchecked(), |this| {
            this.emit(at, StatementKind::Inhale(next));
            this.emit(at, StatementKind::Assert(both));
        });
    }
}

fn this() -> Variable {
    Variable { name: "this".into(), ty: ivl::Type::Ref }
}

fn this_exists(at: At) -> Assertion {
    at.hidden().demand(
        at.is_nonzero(&at.variable(&this())),
        "receiver.null",
        "The receiver might be null.",
    )
}
