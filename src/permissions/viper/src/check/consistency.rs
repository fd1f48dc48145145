//! The rules that a well-typed program must also follow, for declarations and statements.

use heaplight_source::Diagnostic;

use super::placement::{Introspection, Place, Rules};
use crate::calls::{function_cycles, postcondition_cycles};
use crate::lexer::Token;
use crate::syntax::*;

pub fn check_program(program: &Program) -> Vec<Diagnostic> {
    let mut rules = Rules { program, errors: Vec::new() };
    for domain in &program.domains {
        rules.domain(domain);
    }
    for predicate in &program.predicates {
        rules.predicate(predicate);
    }
    for function in &program.functions {
        rules.function(function);
    }
    for method in &program.methods {
        rules.method(method);
    }
    rules.recursion_in_contracts();
    rules.errors
}

impl Rules<'_> {
    fn domain(&mut self, domain: &Domain) {
        for function in &domain.functions {
            if function.role == Role::Unique && !function.parameters.is_empty() {
                self.error(function.name.span, "A `unique` function cannot have parameters.");
            }
        }
        if domain.is_adt && !domain.functions.iter().any(|it| it.role == Role::Constructor) {
            self.error(domain.name.span, "An `adt` needs at least one constructor.");
        }
        for axiom in &domain.axioms {
            self.pure(&axiom.body, Place { heap: false, ..Place::definition("an axiom") });
        }
        for Derivation { name, without } in &domain.derives {
            if &*name.name != "contains" {
                self.error(name.span, "Only `contains` can be derived.");
            }
            let destructors = || domain.functions.iter().filter(|it| it.role == Role::Destructor);
            for field in
                without.iter().filter(|it| !destructors().any(|own| own.name.name == it.name))
            {
                self.error(field.span, format!("`{}` has no argument `{field}`.", domain.name));
            }
        }
    }

    fn predicate(&mut self, predicate: &Member) {
        if let Some(clause) = predicate.clauses.first() {
            self.error(clause.span, "A predicate has no contract.");
        }
        if let Body::Expression(body) = &predicate.body {
            self.assertion(body, Place::definition("a predicate"));
        }
    }

    fn function(&mut self, function: &Member) {
        self.contract(&function.clauses);
        let inside = |name| Place { wildcards: true, ..Place::definition(name) };
        let before =
            Place { introspection: Introspection::InPairs, ..inside("a function's precondition") };
        for clause in &function.clauses {
            match clause.kind {
                ClauseKind::Requires => self.assertion(&clause.operands[0], before),
                ClauseKind::Ensures => {
                    self.pure(&clause.operands[0], inside("a function's postcondition"))
                }
                _ => self.measure(clause, before),
            }
        }
        if let Body::Expression(body) = &function.body {
            self.pure(body, inside("a function"));
        }
    }

    fn method(&mut self, method: &Member) {
        self.contract(&method.clauses);
        let before = Place { old: false, ..Place::contract("a precondition") };
        for clause in &method.clauses {
            match clause.kind {
                ClauseKind::Requires => self.assertion(&clause.operands[0], before),
                ClauseKind::Ensures => {
                    self.assertion(&clause.operands[0], Place::contract("a postcondition"))
                }
                _ => self.measure(clause, before),
            }
            for Binding { name, .. } in
                method.results.iter().filter(|_| clause.kind != ClauseKind::Ensures)
            {
                if clause.operands.iter().chain(&clause.condition).any(|it| it.mentions(&name.name))
                {
                    self.error(
                        clause.span,
                        format!("The result `{name}` has no value before the method runs."),
                    );
                }
            }
        }
        self.block(method.statements(), false);
    }

    fn contract(&mut self, clauses: &[Clause]) {
        let mut after_postcondition = false;
        for clause in clauses {
            match clause.kind {
                ClauseKind::Invariant => {
                    self.error(clause.span, "Only a loop or a label has an `invariant`.")
                }
                ClauseKind::Requires if after_postcondition => {
                    self.error(
                        clause.span,
                        "Every `requires` must come before the first `ensures`.",
                    );
                }
                kind => after_postcondition |= kind == ClauseKind::Ensures,
            }
        }
        self.one_measure(clauses);
    }

    fn one_measure(&mut self, clauses: &[Clause]) {
        for kind in [ClauseKind::Decreases, ClauseKind::AssumedToEnd, ClauseKind::MayNotEnd] {
            if let Some(second) = clauses.iter().filter(|clause| clause.kind == kind).nth(1) {
                self.error(
                    second.span,
                    "There is already a `decreases` clause of this kind. Join measures with \
                     commas.",
                );
            }
        }
    }

    fn measure(&mut self, clause: &Clause, place: Place) {
        let place =
            Place { name: "a `decreases` clause", introspection: Introspection::Nowhere, ..place };
        for part in clause.operands.iter().chain(&clause.condition) {
            self.pure(part, place);
            if part.any(&mut |it| matches!(it.kind, Kind::InhaleExhale)) {
                self.error(part.span, "A measure must have one value, so it cannot use `[…, …]`.");
            }
        }
    }

    fn invariants(&mut self, clauses: &[Clause], place: Place) {
        for clause in clauses {
            match clause.kind {
                ClauseKind::Invariant => self.assertion(&clause.operands[0], place),
                ClauseKind::Requires | ClauseKind::Ensures => {
                    self.error(
                        clause.span,
                        "A loop has no `requires` or `ensures`. Write an `invariant`.",
                    );
                }
                _ => self.measure(clause, place),
            }
        }
        self.one_measure(clauses);
    }

    fn block(&mut self, block: &[Statement], in_script: bool) {
        for statement in block {
            if in_script && !fits_script(statement) {
                self.error(
                    statement.span,
                    "A proof script cannot write to fields, allocate, loop or jump.",
                );
            }
            self.statement(statement, Place { wand_left: in_script, ..Place::STATEMENT });
            let in_script = in_script || matches!(statement.kind, StatementKind::Package(..));
            for inner in statement.parts().1 {
                self.block(inner, in_script);
            }
        }
    }

    fn statement(&mut self, statement: &Statement, place: Place) {
        match &statement.kind {
            StatementKind::Command(Token::Fold | Token::Unfold, access) => {
                self.unfoldable(access, place)
            }
            StatementKind::Command(Token::Apply, wand) | StatementKind::Package(wand, _) => {
                self.wand(wand, place)
            }
            StatementKind::Command(Token::Assume, assertion) => {
                self.assertion(assertion, Place { assumed: true, ..place })
            }
            StatementKind::Command(_, assertion) => self.assertion(assertion, place),
            StatementKind::Havoc(_, operand) => {
                let (condition, location) = operand.split_condition();
                if let Some(condition) = condition {
                    self.pure(condition, place);
                }
                self.location(location, place);
            }
            StatementKind::While(condition, clauses, _) => {
                self.pure(condition, place);
                self.invariants(clauses, Place::contract("an invariant"));
            }
            StatementKind::Label(_, clauses) => {
                if let Some(measure) = clauses.iter().find(|it| it.kind == ClauseKind::Decreases) {
                    self.error(
                        measure.span,
                        "A label cannot have a `decreases` clause. Use a `while` loop.",
                    );
                }
                self.invariants(clauses, place);
            }
            _ => {
                for operand in statement.parts().0 {
                    self.pure(operand, place);
                }
            }
        }
        if let StatementKind::Call(targets, ..) = &statement.kind {
            for (index, target) in targets.iter().enumerate() {
                if targets[..index].iter().any(|earlier| same_target(earlier, target)) {
                    self.error(target.span, "A call cannot assign the same target twice.");
                }
            }
        }
    }

    /// A function that is defined by its own contract could be given any meaning.
    fn recursion_in_contracts(&mut self) {
        let program = self.program;
        let (cycles, promises) = (function_cycles(program), postcondition_cycles(program));
        for (index, function) in program.functions.iter().enumerate() {
            let measured = function.clauses.iter().any(Clause::is_about_termination);
            let has_body = function.body.expression().is_some();
            for clause in &function.clauses {
                let message = match clause.kind {
                    ClauseKind::Requires => {
                        "A function's precondition cannot depend on the function itself."
                    }
                    ClauseKind::Ensures if measured => continue,
                    ClauseKind::Ensures => {
                        "A postcondition that depends on its own function needs a \
                         `decreases` clause. For the function's value, write `result`."
                    }
                    _ => "A function's `decreases` clause cannot depend on the function itself.",
                };
                let mut recurs = |part: &Expression| match part.kind {
                    Kind::Function { id, .. } if clause.kind == ClauseKind::Ensures => {
                        id.0 == index || has_body && promises.are_mutual(index, id.0)
                    }
                    Kind::Function { id, .. } => cycles.are_mutual(index, id.0),
                    _ => false,
                };
                if clause.operands.iter().chain(&clause.condition).any(|it| it.any(&mut recurs)) {
                    self.error(clause.span, message);
                }
            }
        }
    }
}

fn fits_script(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Assign(targets, _) | StatementKind::Call(targets, ..) => {
            targets.iter().all(|target| matches!(target.kind, Kind::Variable(_)))
        }
        StatementKind::New(..) | StatementKind::While(..) | StatementKind::Goto(_) => false,
        _ => true,
    }
}

fn same_target(one: &Expression, other: &Expression) -> bool {
    match (&one.kind, &other.kind) {
        (Kind::Variable(name), _) => other.is_variable(&name.name),
        (Kind::Field(field), Kind::Field(second)) => {
            field == second && same_target(&one.operands[0], &other.operands[0])
        }
        _ => false,
    }
}
