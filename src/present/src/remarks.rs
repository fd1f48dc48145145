//! The warnings about functions that may not end, and about vacuous proofs.

use heaplight_ivl::{Expression, ExpressionKind, Operator, Program};
use heaplight_semantics::{Limit, Measure, Member, Remarks, Vacuity};
use heaplight_source::{Diagnostic, Sources, Span};
use heaplight_trace::Outcome;

/// Adds the warnings to the outcome, and the reason if only termination is missing.
pub fn add_to(outcome: &mut Outcome, remarks: &Remarks, sources: &Sources) {
    let writer = Writer { program: remarks.program, sources };
    for &(member, limit) in &remarks.undecided {
        outcome.reason.get_or_insert_with(|| writer.reason(member, limit));
    }
    for limit in remarks.limits {
        let is_needed = remarks.undecided.iter().any(|(_, it)| it.function == limit.function);
        // A conditional `decreases` clause says that the author knows.
        if is_needed || !remarks.program.decreases.contains_key(&limit.function) {
            outcome.diagnostics.push(writer.limit(limit));
        }
    }
    for warning in remarks.vacuities.iter().filter_map(|it| writer.vacuity(it)) {
        if !outcome.diagnostics.iter().any(|it| it.span == warning.span && it.id == warning.id) {
            outcome.diagnostics.push(warning);
        }
    }
    outcome.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
}

struct Writer<'a> {
    program: &'a Program,
    sources: &'a Sources,
}

impl Writer<'_> {
    fn reason(&self, member: Member, limit: &Limit) -> String {
        format!(
            "The proof of `{}` holds only if `{}` ends, but the call `{}` in line {} may repeat for \
             ever. {}",
            member.name(self.program),
            self.program[limit.function].name,
            self.sources.quote(limit.call),
            self.sources.position(limit.call.start).line,
            self.advice(limit),
        )
    }

    fn limit(&self, limit: &Limit) -> Diagnostic {
        let name = &self.program[limit.function].name;
        let call = self.sources.quote(limit.call);
        let consequence = match self.condition(limit) {
            Some(condition) => format!("What `{name}` means is known only where `{condition}`."),
            None => format!("Neither the body nor the postcondition of `{name}` is used."),
        };
        let message = format!("No measure was found that `{call}` makes smaller. {consequence}");
        Diagnostic::warning("termination.not.shown", limit.call, message)
    }

    fn advice(&self, limit: &Limit) -> String {
        let name = &self.program[limit.function].name;
        // Chalice has no `decreases` clause.
        if self.program.percentages {
            return format!("Let `{name}` count a parameter down, or unfold a predicate.");
        }
        let measure = limit.measure.as_ref().map_or("…".into(), |it| self.measure(it));
        format!(
            "Mend the call or the precondition, or give `{name}` a clause such as `decreases \
             {measure}`. To assume that it ends, write `decreases _`."
        )
    }

    fn condition(&self, limit: &Limit) -> Option<String> {
        let mut conditions = Vec::new();
        for condition in limit.conditions.iter().map(|it| self.expression(it)) {
            if !conditions.contains(&condition) {
                conditions.push(condition);
            }
        }
        (!conditions.is_empty()).then(|| conditions.join(" || "))
    }

    fn measure(&self, measure: &Measure) -> String {
        match measure {
            Measure::Number(value) | Measure::Structure(value) => self.expression(value),
            Measure::Instance(instance) => self.sources.quote(instance.span),
        }
    }

    /// A guess is made of the user's own expressions, joined by parts that have no text.
    fn expression(&self, expression: &Expression) -> String {
        let operand = |it: &Expression| match *it.kind {
            ExpressionKind::Operation(Operator::Add | Operator::Subtract, _) => {
                format!("({})", self.expression(it))
            }
            _ => self.expression(it),
        };
        match &*expression.kind {
            _ if is_written(expression.span) => self.sources.quote(expression.span),
            ExpressionKind::Variable(variable) => variable.name.to_string(),
            ExpressionKind::Number(value) => value.to_string(),
            ExpressionKind::ApplyDomain(id, arguments) if let [argument] = &arguments[..] => {
                format!("{}({})", self.program[*id].name, self.expression(argument))
            }
            ExpressionKind::Operation(operator, operands) => {
                let first = self.expression(&operands[0]);
                match (operator, &operands[1..]) {
                    (Operator::Size, []) => format!("|{first}|"),
                    (Operator::Subtract, [second]) => format!("{first} - {}", operand(second)),
                    (Operator::Conditional, [then, otherwise]) => {
                        format!("{first} ? {} : {}", operand(then), operand(otherwise))
                    }
                    (_, [second]) => {
                        format!("{first} {} {}", sign(*operator), self.expression(second))
                    }
                    _ => "…".into(),
                }
            }
            _ => "…".into(),
        }
    }

    fn vacuity(&self, vacuity: &Vacuity) -> Option<Diagnostic> {
        let program = self.program;
        let (id, span, message) = match *vacuity {
            Vacuity::Empty => {
                let message =
                    "There is nothing to check: the file has no method, function or predicate.";
                return Some(Diagnostic::warning("vacuous.file", Span::default(), message));
            }
            Vacuity::Axiom(span) => (
                "vacuous.axiom",
                span,
                "This axiom is contradictory, so anything would verify.".into(),
            ),
            Vacuity::IdleInvariant(span) => (
                "vacuous.invariant",
                span,
                "No loop starts at this label, so its invariants are not checked. Use `assert`."
                    .into(),
            ),
            Vacuity::NoBaseCase(id) => {
                let message = format!(
                    "`{}` has no base case, so it can never be folded. Code that requires it \
                     verifies, but can never run.",
                    program[id].name
                );
                ("vacuous.predicate", program[id].span, message)
            }
            Vacuity::HeldTwice { instance, is_conditional } => {
                let consequence = if is_conditional {
                    "That is possible only where its body leaves that field out."
                } else {
                    "That is impossible, so what assumes it would verify whatever it said."
                };
                let message = format!(
                    "`{}` is held twice, which adds up to more than the full permission to a \
                     field. {consequence}",
                    self.sources.quote(instance)
                );
                ("vacuous.conjunction", instance, message)
            }
            Vacuity::Start(member @ Member::Predicate(_)) => {
                let name = member.name(program);
                let message =
                    format!("The body of `{name}` is contradictory, so it can never be folded.");
                ("vacuous.body", member.span(program), message)
            }
            Vacuity::Start(member) => {
                let name = member.name(program);
                let (span, premise) = match self.precondition(member) {
                    Some(span) => (
                        span,
                        format!(
                            "The precondition of `{name}` is contradictory: no call can meet it"
                        ),
                    ),
                    None => {
                        (member.span(program), format!("What `{name}` assumes is contradictory"))
                    }
                };
                ("vacuous.precondition", span, format!("{premise}, so anything would verify."))
            }
            Vacuity::End(member) => {
                let name = member.name(program);
                let message = format!(
                    "No run reaches the end of `{name}`, so any postcondition would verify."
                );
                ("vacuous.end", member.span(program), message)
            }
            Vacuity::Statement(span) => {
                let message = "No run reaches this code, so it would verify whatever it said.";
                ("vacuous.statement", span, message.into())
            }
        };
        let line = self.sources.text(span).lines().next()?;
        Some(Diagnostic::warning(id, Span { end: span.start + line.len() as u32, ..span }, message))
    }

    /// From the first clause that the user wrote to the last.
    fn precondition(&self, member: Member) -> Option<Span> {
        let clauses = match member {
            Member::Function(id) => &self.program[id].preconditions,
            Member::Method(id) => &self.program[id].preconditions,
            Member::Predicate(_) => return None,
        };
        clauses.iter().map(|clause| clause.span).filter(|&span| is_written(span)).reduce(Span::to)
    }
}

fn is_written(span: Span) -> bool {
    span.start < span.end
}

fn sign(operator: Operator) -> &'static str {
    match operator {
        Operator::And => "&&",
        Operator::Add => "+",
        Operator::Greater => ">",
        Operator::GreaterEqual => ">=",
        Operator::LessEqual => "<=",
        _ => "…",
    }
}
