//! `decreases` clauses, as checks before each call and at the end of each loop iteration.

use heaplight_ivl::{
    self as ivl, Assertion, AssertionKind, At, Operator, StatementKind as Target, Wording,
};

use super::Lowering;
use crate::library;
use crate::syntax::*;
use crate::types::{Head, Type};

/// The value of a `decreases` clause at one moment.
#[derive(Clone)]
pub struct Measure {
    /// Where it is false, nothing is claimed.
    condition: ivl::Expression,
    parts: Vec<(ivl::Expression, Type)>,
}

/// A call from a member that claims to terminate.
pub struct Call<'a> {
    pub callee: &'a Member,
    pub arguments: &'a [Expression],
    /// Whether the callee can call back.
    pub recursive: bool,
    pub at: At,
}

pub fn measure_clause(clauses: &[Clause]) -> Option<&Clause> {
    clauses.iter().find(|clause| clause.kind == ClauseKind::Decreases)
}

pub fn termination_claims(clauses: &[Clause]) -> impl Iterator<Item = &Clause> {
    clauses.iter().filter(|it| matches!(it.kind, ClauseKind::Decreases | ClauseKind::AssumedToEnd))
}

pub fn always_ends(clauses: &[Clause]) -> bool {
    termination_claims(clauses).any(|clause| clause.condition.is_none())
}

impl Lowering<'_> {
    /// Saves the clause's present value in variables.
    pub(super) fn save_measure(
        &mut self,
        clause: &Clause,
        out: &mut Vec<ivl::Statement>,
    ) -> Measure {
        let mut saving = Vec::new();
        let mut measure = self.measure(clause);
        let saved = measure.parts.iter_mut().map(|(part, _)| part);
        for part in saved.chain(clause.condition.is_some().then_some(&mut measure.condition)) {
            *part = self.save("measure", part.clone(), &mut saving);
        }
        out.push(At(clause.span).unchecked(saving));
        measure
    }

    pub(super) fn save(
        &mut self,
        name: &str,
        value: ivl::Expression,
        out: &mut Vec<ivl::Statement>,
    ) -> ivl::Expression {
        let (at, variable) = (At(value.span), self.temporary(name, value.ty.clone()));
        out.extend(at.define(&variable, value));
        at.variable(&variable)
    }

    fn measure(&mut self, clause: &Clause) -> Measure {
        let parts =
            clause.operands.iter().map(|part| (self.expression(part), part.ty.clone())).collect();
        Measure { condition: self.condition(clause), parts }
    }

    fn condition(&mut self, clause: &Clause) -> ivl::Expression {
        clause.condition.as_ref().map_or(At(clause.span).boolean(true), |it| self.expression(it))
    }

    /// Where the clauses prove or assume termination.
    pub(super) fn ends(&mut self, clauses: &[Clause], at: At) -> ivl::Expression {
        at.any(termination_claims(clauses).map(|clause| self.condition(clause)))
    }

    /// Lowers part of a member's text with its parameters standing for the arguments, which are
    /// variables that none of its binders can capture.
    pub(super) fn with_arguments<T>(
        &mut self,
        member: &Member,
        arguments: &[ivl::Expression],
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let names = member.parameters.iter().map(|parameter| parameter.name.name.clone());
        let outer =
            std::mem::replace(&mut self.aliases, names.zip(arguments.iter().cloned()).collect());
        let lowered = lower(self);
        self.aliases = outer;
        lowered
    }

    pub(super) fn save_arguments(
        &mut self,
        arguments: &[Expression],
        at: At,
        out: &mut Vec<ivl::Statement>,
    ) -> Vec<ivl::Expression> {
        let mut saving = Vec::new();
        let values = self.expressions(arguments).into_iter();
        let saved = values.map(|value| self.save("argument", value, &mut saving)).collect();
        out.push(at.unchecked(saving));
        saved
    }

    pub(super) fn check_call(
        &mut self,
        caller: &Measure,
        call: Call,
        out: &mut Vec<ivl::Statement>,
    ) {
        let Call { callee, recursive, at, .. } = call;
        let name = &callee.name;
        if !recursive && always_ends(&callee.clauses) {
            return;
        }
        let arguments = self.save_arguments(call.arguments, at, out);
        let claims = self.with_arguments(callee, &arguments, |this| {
            if recursive {
                let next = measure_clause(&callee.clauses).map(|clause| this.measure(clause));
                return this.progress(caller, next, at);
            }
            let ends = this.ends(&callee.clauses, at);
            let reason = format!("No `decreases` clause of `{name}` is known to apply here.");
            vec![claim(caller, ends, "termination.condition.false", &reason, at)]
        });
        let sentence = match recursive {
            true => format!("The recursive call of `{name}` must have a smaller measure."),
            false => format!("The call of `{name}` must terminate."),
        };
        out.push(check(
            &sentence,
            &format!("The call of `{name}` might not terminate."),
            claims,
            at,
        ));
    }

    /// A loop in a method that claims to terminate must terminate if it is entered.
    pub(super) fn check_loop_entry(
        &mut self,
        method: &Measure,
        guard: &ivl::Expression,
        clauses: &[Clause],
        at: At,
        out: &mut Vec<ivl::Statement>,
    ) {
        if always_ends(clauses) {
            return;
        }
        let method = self.if_entered(method.clone(), guard, out);
        let reason = "No `decreases` clause of the loop is known to apply here.";
        let claims =
            vec![claim(&method, self.ends(clauses, at), "termination.condition.false", reason, at)];
        out.push(check("The loop must terminate.", "The loop might not terminate.", claims, at));
    }

    fn if_entered(
        &mut self,
        measure: Measure,
        guard: &ivl::Expression,
        out: &mut Vec<ivl::Statement>,
    ) -> Measure {
        let (at, mut saving) = (At(guard.span), Vec::new());
        let entered = self.save("entered", guard.clone(), &mut saving);
        out.push(at.unchecked(saving));
        Measure { condition: at.test(entered, Operator::And, measure.condition), ..measure }
    }

    /// The measure must have shrunk if another iteration follows.
    pub(super) fn check_iteration(
        &mut self,
        before: Measure,
        guard: &ivl::Expression,
        clause: &Clause,
        out: &mut Vec<ivl::Statement>,
    ) {
        let (at, before) = (At(clause.span), self.if_entered(before, guard, out));
        let after = self.measure(clause);
        let claims = self.progress(&before, Some(after), at);
        out.push(check(
            "The next iteration must have a smaller measure.",
            "The loop might not terminate.",
            claims,
            at,
        ));
    }

    fn progress(&mut self, before: &Measure, after: Option<Measure>, at: At) -> Vec<Assertion> {
        let lapsed =
            |condition, reason| claim(before, condition, "tuple.condition.false", reason, at);
        let Some(after) = after else {
            return vec![lapsed(
                at.boolean(false),
                "It is recursive, but has no measure to compare.",
            )];
        };
        let smaller = self.is_smaller(&after.parts, &before.parts, at);
        vec![
            lapsed(
                after.condition,
                "The condition of the `decreases` clause might no longer hold.",
            ),
            claim(
                before,
                smaller,
                "tuple.false",
                "The measure might not decrease, or might have no lower bound.",
                at,
            ),
        ]
    }

    /// The lexicographic order, in which a tuple is larger than any that extends it.
    fn is_smaller(
        &mut self,
        after: &[(ivl::Expression, Type)],
        before: &[(ivl::Expression, Type)],
        at: At,
    ) -> ivl::Expression {
        let comparable = after.iter().zip(before).take_while(|(new, old)| new.1 == old.1);
        let pairs: Vec<_> = comparable.collect();
        let extends = pairs.len() == before.len() && after.len() > before.len();
        let mut rest = extends.then(|| at.boolean(true));
        for ((new, ty), (old, _)) in pairs.into_iter().rev() {
            let mut cases = vec![self.shrinks(new, old, ty, at)];
            cases.extend(
                rest.map(|rest| {
                    at.all(&[at.test(new.clone(), Operator::Equal, old.clone()), rest])
                }),
            );
            rest = Some(at.any(&cases));
        }
        rest.unwrap_or(at.boolean(false))
    }

    fn shrinks(
        &mut self,
        new: &ivl::Expression,
        old: &ivl::Expression,
        ty: &Type,
        at: At,
    ) -> ivl::Expression {
        if ty.head == Head::Int && self.has_standard_order() {
            let bounded =
                at.test(old.clone(), Operator::GreaterEqual, at.number(0, ivl::Type::Int));
            return at.all(&[at.test(new.clone(), Operator::Less, old.clone()), bounded]);
        }
        let calls =
            [("decreasing", vec![new.clone(), old.clone()]), ("bounded", vec![old.clone()])];
        at.all(calls.map(|(name, arguments)| {
            self.apply_library(library::ORDER, name, std::slice::from_ref(ty), arguments, at)
        }))
    }

    /// Whether no axiom of the user's says which integers are smaller.
    fn has_standard_order(&self) -> bool {
        let order = self.library_function(library::ORDER, "decreasing").map(|it| it.domain);
        let mut extends = |part: &Expression| match &part.kind {
            Kind::DomainFunction(member, types) => {
                Some(member.domain) == order
                    && types.iter().all(|ty| matches!(ty.head, Head::Int | Head::Parameter(..)))
            }
            _ => false,
        };
        let own = self.source.domains.iter().filter(|domain| !domain.standard);
        !own.flat_map(|domain| &domain.axioms).any(|axiom| axiom.body.any(&mut extends))
    }
}

fn claim(
    caller: &Measure,
    conclusion: ivl::Expression,
    id: &str,
    reason: &str,
    at: At,
) -> Assertion {
    let conclusion = match *caller.condition.kind {
        ivl::ExpressionKind::Bool(true) => conclusion,
        _ => at.test(caller.condition.clone(), Operator::Implies, conclusion),
    };
    let wording = Wording { id: id.into(), sentence: reason.into() };
    Assertion::new(AssertionKind::Explained(wording, conclusion.into()), at.0)
}

fn check(sentence: &str, failure: &str, claims: Vec<Assertion>, at: At) -> ivl::Statement {
    at.statement(Target::Lowered(ivl::Lowered {
        sentence: Some(sentence.into()),
        attempt: Some(Wording { id: "termination.failed".into(), sentence: failure.into() }),
        unchecked: false,
        body: vec![at.statement(Target::Assert(Assertion::new(AssertionKind::All(claims), at.0)))],
    }))
}
