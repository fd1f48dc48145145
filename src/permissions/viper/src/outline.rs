//! Viper's syntax tree as an [`Outline`]. Macros are not expanded.

use heaplight_outline::{self as outline, Jump, Kind as Node, Meaning, Outline, Tokens, Trust};
use heaplight_source::{Sources, Span};

use crate::lexer::{Token, lex};
use crate::parser::parse_file;
use crate::syntax::*;

/// The tokens and the imports alone, which is quick.
pub fn scan(text: &str) -> Outline<'_> {
    let mut tokens = Tokens::new(text);
    for (token, span) in lex(text) {
        match token {
            Token::Comment | Token::BlockComment => tokens.comments.push(span),
            _ => tokens.push(span, token == Token::Name),
        }
    }
    let imports = tokens.windows(2).filter(|pair| pair[0].text == "import");
    let paths = imports.filter_map(|pair| pair[1].text.strip_prefix('"')?.strip_suffix('"'));
    Outline { imports: paths.map(String::from).collect(), ..Outline::new(tokens) }
}

pub fn outline(text: &str) -> Outline<'_> {
    let mut program = Program::default();
    if parse_file(&Sources::default().add("", text), &mut program).is_err() {
        return scan(text);
    }
    let mut builder = Builder(scan(text));
    builder.program(&program);
    builder.0.finish()
}

struct Builder<'a>(Outline<'a>);

impl Builder<'_> {
    fn program(&mut self, program: &Program) {
        let file = self.0.tokens.everything();
        for token in self.0.tokens.iter() {
            match token.text {
                "@" => self.0.trusted.push((token.span, Trust::Directive)),
                "axiom" | "unique" => self.0.trusted.push((token.span, Trust::Axiom)),
                _ => {}
            }
        }
        for field in &program.fields {
            self.bind(field, Meaning::Field, file);
        }
        for definition in &program.macros {
            self.definition(definition, file);
        }
        for domain in &program.domains {
            self.domain(domain, file);
        }
        for (members, meaning) in [
            (&program.predicates, Meaning::Predicate),
            (&program.functions, Meaning::Function),
            (&program.methods, Meaning::Method),
        ] {
            for member in members {
                self.member(member, meaning, file);
            }
        }
    }

    fn bind(&mut self, binding: &Binding, meaning: Meaning, scope: Span) {
        let name = binding.name.span;
        self.0.declare(name, meaning, scope, name.to(binding.written.span));
    }

    fn domain(&mut self, domain: &Domain, file: Span) {
        let name = domain.name.span;
        self.0.declare(name, Meaning::Type, file, name);
        if !domain.interpretations.is_empty() {
            self.0.trusted.push((name, Trust::Axiom));
        }
        for function in &domain.functions {
            let name = function.name.span;
            let (meaning, end) = match function.role {
                Role::Tag => continue,
                Role::Constructor => {
                    (Meaning::Function, self.0.tokens.next_parentheses(name.end).unwrap_or(name))
                }
                Role::Destructor => (Meaning::Field, function.result.span),
                _ => (Meaning::Function, function.result.span),
            };
            if let Role::Interpreted(_) = function.role {
                self.0.trusted.push((name, Trust::Axiom));
            }
            self.0.declare(name, meaning, file, name.to(end));
        }
        for axiom in &domain.axioms {
            self.phrase(Node::Expression, &axiom.body);
        }
    }

    fn member(&mut self, member: &Member, meaning: Meaning, file: Span) {
        let name = member.name.span;
        let body = match member.body {
            Body::Abstract => None,
            _ => self.0.tokens.last_group(member.span),
        };
        if body.is_none() {
            self.0.trusted.push((name, Trust::NoBody));
        }
        let up_to = |next: Option<Span>| Span {
            end: next.map_or(member.span.end, |next| next.start),
            ..member.span
        };
        self.0.add(Node::Member(outline::Member { meaning, name, body }), member.span);
        self.0.add(Node::Head, up_to(member.clauses.first().map(|it| it.span).or(body)));
        self.0.declare(name, meaning, file, up_to(body));
        for parameter in &member.parameters {
            self.bind(parameter, Meaning::Parameter, member.span);
        }
        if meaning == Meaning::Method {
            for result in &member.results {
                self.bind(result, Meaning::Variable, member.span);
            }
        }
        self.clauses(&member.clauses);
        self.body(&member.body, member.span);
    }

    fn definition(&mut self, definition: &Macro, scope: Span) {
        let tokens = &self.0.tokens;
        let name = definition.name.span;
        let start = tokens.keyword_before(name.start, &["define"]).unwrap_or(name);
        let parameters = definition.parameters.as_ref().and(tokens.next_parentheses(name.end));
        let head = start.to(parameters.unwrap_or(name));
        let body = match &definition.body {
            Body::Expression(body) => Some(tokens.balanced(head.to(body.span))),
            _ => tokens.group(tokens.position(head.end)),
        };
        let whole = head.to(body.unwrap_or(head));
        let meaning = Meaning::Macro;
        self.0.add(Node::Member(outline::Member { meaning, name, body: None }), whole);
        self.0.add(Node::Head, head);
        self.0.declare(name, meaning, scope, whole);
        for parameter in definition.parameters.iter().flatten() {
            self.0.declare(parameter.span, Meaning::Parameter, whole, parameter.span);
        }
        self.body(&definition.body, whole);
    }

    fn body(&mut self, body: &Body, member: Span) {
        match body {
            Body::Abstract => {}
            Body::Expression(body) => self.phrase(Node::Expression, body),
            Body::Block(statements) => self.block(statements, member),
        }
    }

    fn clauses(&mut self, clauses: &[Clause]) {
        for clause in clauses {
            let kind = match clause.kind {
                ClauseKind::Requires => outline::Clause::Requires,
                ClauseKind::Ensures => outline::Clause::Ensures,
                ClauseKind::Invariant => outline::Clause::Invariant,
                _ => outline::Clause::Decreases,
            };
            self.0.add(Node::Clause(kind), clause.span);
            let is_unchecked =
                matches!(clause.kind, ClauseKind::AssumedToEnd | ClauseKind::MayNotEnd);
            if is_unchecked || clause.condition.is_some() {
                self.0.trusted.push((clause.span, Trust::Termination));
            }
            for operand in &clause.operands {
                self.look_into(operand);
            }
        }
    }

    fn phrase(&mut self, kind: Node, expression: &Expression) {
        self.0.add(kind, self.0.tokens.balanced(expression.span));
        self.look_into(expression);
    }

    fn look_into(&mut self, expression: &Expression) {
        expression.visit(&mut |part| match &part.kind {
            Kind::InhaleExhale => self.0.trusted.push((part.span, Trust::InhaleExhale)),
            Kind::Let(name) => self.0.declare(name.span, Meaning::Variable, part.span, name.span),
            Kind::Quantifier { variables, .. } | Kind::ForPermission(variables) => {
                for variable in variables {
                    self.bind(variable, Meaning::Variable, part.span);
                }
            }
            _ => {}
        });
    }

    fn block(&mut self, statements: &[Statement], member: Span) {
        for statement in statements {
            let end = statements.last().map_or(statement.span, |last| last.span);
            self.statement(statement, statement.span.to(end), member);
        }
    }

    /// `rest` reaches from the statement to the end of its block.
    fn statement(&mut self, statement: &Statement, rest: Span, member: Span) {
        let span = statement.span;
        let condition = || self.0.tokens.next_parentheses(span.start).unwrap_or(span);
        match &statement.kind {
            StatementKind::Declare(variables, initial) => {
                let targets = variables.iter().map(|variable| variable.name.span).collect();
                self.0.add(Node::Action { targets }, span);
                for variable in variables {
                    self.bind(variable, Meaning::Variable, rest);
                }
                for value in initial.iter().flat_map(|assignment| assignment.parts().0) {
                    self.look_into(value);
                }
                return;
            }
            StatementKind::Assign(targets, _) | StatementKind::Call(targets, ..) => {
                self.0.add(Node::Action { targets: targets.iter().map(assigned).collect() }, span);
            }
            StatementKind::New(target, _) => {
                self.0.add(Node::Action { targets: vec![assigned(target)] }, span);
            }
            StatementKind::Command(word, _) => {
                self.0.add(Node::Proof, span);
                if matches!(word, Token::Assume | Token::Inhale) {
                    self.0.trusted.push((span, Trust::Assumption));
                }
            }
            StatementKind::Havoc(..) => self.0.add(Node::Proof, span),
            StatementKind::Package(wand, _) => {
                self.0.add(Node::Block, span);
                self.0
                    .add(Node::Proof, self.0.tokens.balanced(Span { end: wand.span.end, ..span }));
            }
            StatementKind::If(_, then, otherwise) => {
                let condition = condition();
                self.0.add(Node::If, span);
                self.0.add(Node::Condition, condition);
                for (number, arm) in [then, otherwise].into_iter().enumerate() {
                    self.0.add_arm(number, arm.iter().map(|statement| statement.span));
                }
            }
            StatementKind::While(test, clauses, statements) => {
                let condition = condition();
                let body = self.0.tokens.last_group(span).unwrap_or(span);
                self.0.add(Node::Loop { condition: Some(condition), body }, span);
                self.0.add(Node::Condition, condition);
                self.look_into(test);
                self.clauses(clauses);
                return self.block(statements, member);
            }
            StatementKind::Label(name, clauses) => {
                self.0.add(Node::Proof, span);
                self.0.declare(name.span, Meaning::Label, member, span);
                return self.clauses(clauses);
            }
            StatementKind::Goto(_) => self.0.add(Node::Jump(Jump::Goto), span),
            StatementKind::Block(_) => self.0.add(Node::Block, span),
            StatementKind::Define(definition) => self.definition(definition, member),
        }
        let (expressions, blocks) = statement.parts();
        for expression in expressions {
            self.look_into(expression);
        }
        for block in blocks {
            self.block(block, member);
        }
    }
}

/// The name of the variable or the field that an assignment's target stands for.
fn assigned(target: &Expression) -> Span {
    match &target.kind {
        Kind::Member(field) => field.span,
        _ => target.span,
    }
}
