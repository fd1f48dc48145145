//! Evaluation under quantifiers.
//!
//! The body is evaluated once, for arbitrary values of the variables. The facts learnt on the way,
//! such as what a function application means, hold for all values, and are kept in that form.

use heaplight_ivl::{Expression, ExpressionKind, Location, Quantifier, Trigger, Variable};
use heaplight_logic::{Notation, Op, Term};
use heaplight_solver::Fact;

use crate::executor::{Executor, Run};
use crate::heap::is_positive;
use crate::prove::Why;
use crate::scope::Scope;

pub(super) struct Bound<T> {
    pub variables: Vec<Term>,
    pub patterns: Vec<Vec<Term>>,
    /// What was learnt about the variables.
    pub facts: Term,
    pub content: T,
}

impl Executor {
    /// Runs a rule with the variables bound. It gives its result, and the patterns for its facts.
    pub(super) fn under_binders<T>(
        &mut self,
        scope: &Scope,
        variables: &[Variable],
        rule: impl FnOnce(&mut Executor, &Scope, &[Term]) -> Run<(T, Vec<Vec<Term>>)>,
    ) -> Run<Bound<T>> {
        let terms = self.terms.clone();
        // Named by depth, so that evaluating a quantifier twice gives one term.
        let bind = |(depth, variable): (usize, &Variable)| {
            terms.variable(&format!("{}#{depth}", variable.name), self.pure().sort(&variable.ty))
        };
        let bound: Vec<Term> = (scope.binders.len()..).zip(variables).map(bind).collect();
        let binders = scope.binders.iter().chain(&bound).copied().collect();
        let inner =
            Scope { binders, depth: None, may_fork: false, ..scope.binding(variables, &bound) };
        let (facts, memory) = (self.state.facts.clone(), self.state.bound_memory.clone());
        self.open_facts(scope);
        let (content, patterns) = rule(self, &inner, &bound)?;
        let learnt = self.state.facts.since(facts.len() + 1);
        (self.state.facts, self.state.bound_memory) = (facts, memory);
        let facts = self.keep_for_all(scope, &bound, &patterns, learnt);
        Ok(Bound { variables: bound, patterns, facts, content })
    }

    /// Marks the start of facts that will be taken back, so that Z3 can keep the earlier ones.
    pub(super) fn open_facts(&mut self, scope: &Scope) {
        self.state.facts.push(Fact {
            term: Term::TRUE,
            origin: scope.origin,
            reason: Why::Snapshot.word(),
            branch: true,
        });
    }

    fn keep_for_all(
        &mut self,
        scope: &Scope,
        variables: &[Term],
        patterns: &[Vec<Term>],
        learnt: Vec<Fact>,
    ) -> Term {
        let terms = self.terms.clone();
        let (open, closed): (Vec<Fact>, Vec<Fact>) =
            learnt.into_iter().partition(|fact| terms.mentions(fact.term, variables));
        closed.into_iter().for_each(|fact| self.state.facts.push(fact));
        let useful = open.iter().filter(|fact| !Why::is_among(fact, &[Why::Proved]));
        let body = terms.all(useful.map(|fact| fact.term));
        let why = if open.iter().any(|fact| Why::is_among(fact, &[Why::Definition])) {
            Why::Definition
        } else {
            Why::Snapshot
        };
        self.state_fact(scope.origin, self.quantify(true, variables, patterns, body), why);
        let is_closed = |note: &&crate::heap::Unspoken| {
            !note.subjects().iter().any(|&term| terms.mentions(term, variables))
        };
        if !self.state.unspoken.iter().all(|note| is_closed(&note)) {
            self.state.unspoken = self.state.unspoken.iter().filter(is_closed).cloned().collect();
        }
        body
    }

    /// `check` sees the body's value and the patterns while the variables are still arbitrary constants.
    pub(super) fn evaluate_quantifier(
        &mut self,
        scope: &Scope,
        quantifier: &Quantifier,
        check: impl FnOnce(&mut Executor, &Scope, Term, &[Vec<Term>]) -> Run,
    ) -> Run<Term> {
        let bound =
            self.under_binders(scope, &quantifier.variables, |this, scope, variables| {
                let body = this.evaluate(scope, &quantifier.body)?;
                let mut patterns =
                    this.evaluate_triggers(scope, &quantifier.triggers, variables)?;
                if patterns.is_empty() {
                    patterns = this.infer_patterns(variables, &[body]);
                }
                check(this, scope, body, &patterns)?;
                Ok((body, patterns))
            })?;
        Ok(self.quantify(quantifier.universal, &bound.variables, &bound.patterns, bound.content))
    }

    pub(super) fn infer_patterns(&self, variables: &[Term], body: &[Term]) -> Vec<Vec<Term>> {
        let used = variables
            .iter()
            .copied()
            .filter(|&variable| body.iter().any(|&term| self.terms.mentions(term, &[variable])));
        self.terms.infer_patterns(&used.collect::<Vec<_>>(), body)
    }

    /// Each pattern binds the variables that it and the body have, and the blanks in it.
    fn quantify(
        &self,
        universal: bool,
        variables: &[Term],
        patterns: &[Vec<Term>],
        body: Term,
    ) -> Term {
        let terms = &self.terms;
        let mut groups: Vec<(Vec<Term>, Vec<Vec<Term>>)> = Vec::new();
        for pattern in patterns {
            let blanks = pattern
                .iter()
                .flat_map(|&part| &terms[part].free)
                .copied()
                .filter(|&free| self.is_blank(free));
            let occurs = |&variable: &Term| {
                pattern.iter().chain([&body]).any(|&term| terms.mentions(term, &[variable]))
            };
            let bound: Vec<Term> = variables.iter().copied().filter(occurs).chain(blanks).collect();
            match groups.iter_mut().find(|group| group.0 == bound) {
                Some(group) => group.1.push(pattern.clone()),
                None if terms.is_pattern(pattern, &bound) => {
                    groups.push((bound, vec![pattern.clone()]))
                }
                None => {}
            }
        }
        if groups.is_empty() {
            groups.push((variables.to_vec(), Vec::new()));
        }
        let copies = groups
            .iter()
            .map(|(bound, patterns)| terms.quantifier(universal, bound, patterns, body));
        if universal { terms.all(copies) } else { terms.any(copies) }
    }

    fn is_blank(&self, variable: Term) -> bool {
        matches!(self.terms[variable].op, Op::Variable(symbol) if self.terms[symbol].name.starts_with("_#blank"))
    }

    /// The triggers that Z3 can use.
    pub(super) fn evaluate_triggers(
        &mut self,
        scope: &Scope,
        triggers: &[Trigger],
        variables: &[Term],
    ) -> Run<Vec<Vec<Term>>> {
        let scope = Scope { checks: false, defines: false, ..scope.clone() };
        let mut patterns = Vec::new();
        for trigger in triggers {
            let (mut pattern, mut blanks) = (Vec::new(), 0);
            for part in trigger {
                let term = match &*part.kind {
                    ExpressionKind::Permission(location) => {
                        self.evaluate_read(&scope, location, false)?
                    }
                    _ => self.evaluate(&scope, part)?,
                };
                pattern.push(self.matchable(&scope, term, &mut blanks));
            }
            pattern.retain(|&part| self.terms.mentions(part, variables));
            if self.terms.is_pattern(
                &pattern,
                &Vec::from_iter(variables.iter().copied().filter(|&variable| {
                    pattern.iter().any(|&part| self.terms.mentions(part, &[variable]))
                })),
            ) && !pattern.is_empty()
            {
                patterns.push(pattern);
            }
        }
        Ok(patterns)
    }

    /// A pattern can have no choice in it. One gets a name, or else a blank that matches anything.
    fn matchable(&mut self, scope: &Scope, term: Term, blanks: &mut u32) -> Term {
        let terms = self.terms.clone();
        let is_framing_table = |part: Term| {
            let framed =
                terms.subterms(&[term], |_| true).into_iter().filter_map(|user| {
                    match terms[user].op {
                        Op::Apply(symbol) => match terms[symbol].notation {
                            Notation::Framed(count) => Some(&terms[user].arguments[count..]),
                            _ => None,
                        },
                        _ => None,
                    }
                });
            !terms[part].free.is_empty() && framed.flatten().any(|&slot| slot == part)
        };
        terms.rewrite(term, |part| {
            use Op::*;
            let is_choice = matches!(
                terms[part].op,
                Ite | Not | And | Or | Implies | Equal | Less | LessEqual | Quantifier { .. }
            );
            if part == term || !(is_choice || is_framing_table(part)) {
                return None;
            }
            *blanks += 1;
            Some(match self.has_variables(part) {
                true => terms.variable(
                    &format!("_#blank{}.{blanks}", scope.binders.len()),
                    terms[part].sort,
                ),
                false => self.name(scope, part, |_| "t".into(), Why::Abbreviation),
            })
        })
    }

    pub(super) fn for_each_permission(
        &mut self,
        scope: &Scope,
        variables: &[Variable],
        pattern: &Location,
        body: &Expression,
    ) -> Run<Term> {
        let (terms, heap) = (self.terms.clone(), self.state.heap.clone());
        let position = |variable: &Variable| {
            pattern.arguments.iter().position(|argument| matches!(&*argument.kind, ExpressionKind::Variable(named) if named == variable))
        };
        let (scope, mut conjuncts) = (&Scope { reads: None, ..scope.clone() }, Vec::new());
        for chunk in heap.of(pattern.resource) {
            let holds = |this: &mut Executor, scope: &Scope| -> Run<Term> {
                let location = this.evaluate_all(scope, &pattern.arguments)?;
                let is_held = is_positive(&terms, chunk.claim.amount_at(&terms, &location));
                Ok(terms.implies(is_held, this.evaluate(&scope.assuming(&terms, is_held), body)?))
            };
            let values = variables
                .iter()
                .map(|variable| Some(chunk.claim.arguments[position(variable)?]))
                .collect::<Option<Vec<Term>>>();
            conjuncts.push(match values.filter(|_| !chunk.claim.is_quantified()) {
                Some(values) => holds(self, &scope.binding(variables, &values))?,
                None => {
                    let bound =
                        self.under_binders(scope, variables, |this, scope, variables| {
                            let body = holds(this, scope)?;
                            Ok((body, this.infer_patterns(variables, &[body])))
                        })?;
                    self.quantify(true, &bound.variables, &bound.patterns, bound.content)
                }
            });
        }
        Ok(terms.all(conjuncts))
    }
}
