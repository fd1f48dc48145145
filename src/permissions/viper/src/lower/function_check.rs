//! The method that checks a function's termination. It walks the function's text, and visits each
//! call with what is known where that call is evaluated. A recursive call is checked before it is
//! evaluated, so its postcondition is an induction hypothesis.

use heaplight_ivl::{
    self as ivl, At, Cycles, FunctionId, MethodId, StatementKind as Target, Wording,
};

use super::Lowering;
use super::termination::{Call, Measure, always_ends, measure_clause, termination_claims};
use crate::lexer::Token;
use crate::syntax::*;

struct Walk<'a, 'b> {
    lowering: &'b mut Lowering<'a>,
    measure: Measure,
    function: usize,
    recursion: &'b Cycles,
}

type Statements = Vec<ivl::Statement>;

impl Lowering<'_> {
    /// Records where the function's `decreases` clauses say that it ends, and adds their check.
    pub(super) fn add_termination_claim(&mut self, index: usize, recursion: &Cycles) {
        let function = &self.source.functions[index];
        let Some(first) = termination_claims(&function.clauses).next() else { return };
        let at = At(first.span);
        self.temporaries = 0;
        self.only_reading = true;
        let condition = (!always_ends(&function.clauses)).then(|| self.ends(&function.clauses, at));
        let mut body = Vec::new();
        if let Some(condition) = &condition
            && recursion.is_recursive(index)
        {
            body = self.condition_check(function, condition.clone(), at);
        }
        if let Some(clause) = measure_clause(&function.clauses) {
            body.extend(self.measure_check(index, clause, recursion));
        }
        self.only_reading = false;

        let check = (!body.is_empty()).then_some(MethodId(self.target.methods.len()));
        self.target.decreases.insert(FunctionId(index), ivl::Decreases { condition, check });
        if check.is_some() {
            let parameters = self.variables(&function.parameters);
            self.target.methods.push(ivl::Method {
                name: function.name.name.clone(),
                span: function.span,
                parameters,
                results: Vec::new(),
                preconditions: Vec::new(),
                postconditions: Vec::new(),
                body: Some(body),
            });
        }
    }

    /// Each application evaluates the condition, so it must be defined wherever the function is.
    fn condition_check(
        &mut self,
        function: &Member,
        condition: ivl::Expression,
        at: At,
    ) -> Statements {
        let preconditions = assertions(&function.clauses, ClauseKind::Requires);
        let mut checks: Statements = preconditions.map(|it| self.inhale(it)).collect();
        let mut body = Vec::new();
        self.save("ends", condition, &mut body);
        let sentence = "The condition of the `decreases` clause might be undefined.".into();
        let attempt = Some(Wording { id: "not.wellformed".into(), sentence });
        let lowered = ivl::Lowered { sentence: None, attempt, unchecked: false, body };
        checks.push(at.statement(Target::Lowered(lowered)));
        self.aside(|_| Vec::new(), checks, at)
    }

    fn measure_check(&mut self, index: usize, clause: &Clause, recursion: &Cycles) -> Statements {
        let function = &self.source.functions[index];
        let clauses = |kind| assertions(&function.clauses, kind).collect::<Vec<_>>();
        let before = clauses(ClauseKind::Requires);
        let after = clauses(ClauseKind::Ensures);
        let at = At(clause.span);
        for part in after.iter().copied().chain(function.body.expression()) {
            self.refuse_pairs_around_recursion(part, &|id| recursion.are_mutual(index, id.0));
        }

        let mut saving = Vec::new();
        let measure =
            self.save_measure(&Clause { operands: Vec::new(), ..clause.clone() }, &mut saving);
        let mut walk = Walk { lowering: self, measure, function: index, recursion };
        let checks = walk.in_turn(&before);
        let mut body = walk.lowering.aside(|_| saving, checks, at);

        let mut entry: Statements = before.iter().map(|it| walk.lowering.inhale(it)).collect();
        walk.measure = walk.lowering.save_measure(clause, &mut entry);
        let mut checks = function.body.expression().map_or(Vec::new(), |value| walk.checks(value));
        let result = at.silently(vec![
            at.statement(Target::Declare(walk.lowering.variable(&function.results[0]))),
        ]);
        let in_postconditions = walk.in_turn(&after);
        checks.extend(walk.lowering.aside(|_| vec![result], in_postconditions, at));
        if !checks.is_empty() {
            body.extend(entry.into_iter().chain(checks));
        }
        body
    }

    /// The check would see only the inhaled half of a pair that steers a recursive call.
    fn refuse_pairs_around_recursion(
        &mut self,
        part: &Expression,
        recurs: &dyn Fn(FunctionId) -> bool,
    ) {
        let has_pair = part.any(&mut |it| matches!(it.kind, Kind::InhaleExhale));
        if let Kind::InhaleExhale | Kind::Binary(Token::And) = part.kind {
            for operand in &part.operands {
                self.refuse_pairs_around_recursion(operand, recurs);
            }
        } else if has_pair
            && part.any(&mut |it| matches!(it.kind, Kind::Function { id, .. } if recurs(id)))
        {
            self.refuse(
                part.span,
                "`[…, …]` beside a recursive call with a measure is not supported.",
            );
        }
    }

    fn inhale(&mut self, assertion: &Expression) -> ivl::Statement {
        let at = At(assertion.span);
        at.unchecked(vec![at.statement(Target::Inhale(self.assertion(assertion)))])
    }

    /// Runs the checks after a setup, on a path of their own that ends with them.
    fn aside(
        &mut self,
        setup: impl FnOnce(&mut Self) -> Statements,
        checks: Statements,
        at: At,
    ) -> Statements {
        if checks.is_empty() {
            return checks;
        }
        let at = at.hidden();
        let choice = self.temporary("choice", ivl::Type::Bool);
        let end = at.statement(Target::Inhale(at.boolean(false).into()));
        let then = setup(self).into_iter().chain(checks).chain([end]).collect();
        let branch = Target::If { condition: at.variable(&choice), then, otherwise: Vec::new() };
        vec![at.statement(Target::Declare(choice)), at.statement(branch)]
    }
}

impl Walk<'_, '_> {
    /// Checks each assertion, knowing the earlier ones.
    fn in_turn(&mut self, assertions: &[&Expression]) -> Statements {
        let (mut out, mut known) = (Vec::new(), 0);
        for (index, assertion) in assertions.iter().enumerate() {
            let checks = self.checks(assertion);
            if !checks.is_empty() {
                out.extend(
                    assertions[known..index].iter().map(|earlier| self.lowering.inhale(earlier)),
                );
                out.extend(checks);
                known = index;
            }
        }
        out
    }

    /// Checks `part` where the condition has this value.
    fn given(&mut self, condition: &Expression, value: bool, part: &Expression) -> Statements {
        let (at, checks) = (At(condition.span), self.checks(part));
        let assume = |this: &mut Lowering| {
            if value {
                return vec![this.inhale(condition)];
            }
            let negation = at.not(this.expression(condition));
            vec![at.unchecked(vec![at.statement(Target::Inhale(negation.into()))])]
        };
        self.lowering.aside(assume, checks, at)
    }

    fn checks(&mut self, expression: &Expression) -> Statements {
        let at = At(expression.span);
        match (&expression.kind, &expression.operands[..]) {
            (Kind::Binary(Token::And | Token::Implies), [left, right]) => {
                [self.checks(left), self.given(left, true, right)].concat()
            }
            (Kind::Binary(Token::Or), [left, right]) => {
                [self.checks(left), self.given(left, false, right)].concat()
            }
            (Kind::Conditional, [condition, then, otherwise]) => [
                self.checks(condition),
                self.given(condition, true, then),
                self.given(condition, false, otherwise),
            ]
            .concat(),
            (Kind::Let(name), [value, body]) => {
                let (first, checks) = (self.checks(value), self.checks(body));
                let bind = |this: &mut Lowering| {
                    let (variable, value) = this.let_binding(name, value);
                    vec![at.unchecked(at.define(&variable, value).into())]
                };
                [first, self.lowering.aside(bind, checks, at)].concat()
            }
            (Kind::Quantifier { variables, .. } | Kind::ForPermission(variables), [.., body]) => {
                let checks = self.checks(body);
                let declare = |variable| at.hidden().statement(Target::Declare(variable));
                self.lowering.aside(
                    |this| this.variables(variables).into_iter().map(declare).collect(),
                    checks,
                    at,
                )
            }
            (Kind::Unfolding, [access, body]) => {
                let (first, checks) = (self.checks(access), self.checks(body));
                let unfold = |this: &mut Lowering| vec![at.unchecked(this.unfold(access, at))];
                [first, self.lowering.aside(unfold, checks, at)].concat()
            }
            (kind, operands) => {
                let mut out: Statements =
                    operands.iter().flat_map(|operand| self.checks(operand)).collect();
                if let Kind::Function { id, .. } = kind {
                    let callee = &self.lowering.source.functions[id.0];
                    let recursive = self.recursion.are_mutual(self.function, id.0);
                    self.lowering.check_call(
                        &self.measure,
                        Call { callee, arguments: operands, recursive, at },
                        &mut out,
                    );
                }
                out
            }
        }
    }
}
