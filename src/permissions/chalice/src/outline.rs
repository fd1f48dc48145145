//! Chalice's syntax tree as an [`Outline`].

use heaplight_outline::{self as outline, Kind, Meaning, Outline, Tokens, Trust};
use heaplight_source::{Sources, Span};

use crate::lexer::{TokenKind, lex};
use crate::parser::parse;
use crate::syntax::*;

fn scan(text: &str) -> Outline<'_> {
    let mut tokens = Tokens::new(text);
    for token in lex(text, 0) {
        match token.kind {
            TokenKind::Comment => tokens.comments.push(token.span),
            kind => tokens.push(token.span, kind == TokenKind::Name),
        }
    }
    Outline::new(tokens)
}

pub fn outline(text: &str) -> Outline<'_> {
    let Ok(declarations) = parse(&Sources::default().add("", text)) else { return scan(text) };
    let mut builder = Builder(scan(text));
    for declaration in &declarations {
        builder.declaration(declaration);
    }
    builder.0.finish()
}

struct Builder<'a>(Outline<'a>);

impl Builder<'_> {
    fn declaration(&mut self, declaration: &Declaration) {
        let file = self.0.tokens.everything();
        match declaration {
            Declaration::Class { name, external, members } => {
                let tokens = &self.0.tokens;
                let keyword = if *external { "external" } else { "class" };
                let start = tokens.keyword_before(name.span.start, &[keyword]).unwrap_or(name.span);
                let mut later = tokens.position(name.span.end)..tokens.len();
                let body = later.find(|&it| tokens[it].text == "{").and_then(|it| tokens.group(it));
                let class = start.to(body.unwrap_or(name.span));
                self.0.add(Kind::Group, class);
                self.0.add(Kind::Head, start.to(name.span));
                self.0.declare(name.span, Meaning::Type, file, start.to(name.span));
                if *external {
                    self.0.trusted.push((start.to(name.span), Trust::NoBody));
                }
                for member in members {
                    self.member(member, class);
                }
            }
            Declaration::Channel { name, parameters, condition, span } => {
                self.0.add(Kind::Head, *span);
                self.0.declare(name.span, Meaning::Type, file, *span);
                self.bind(parameters, Meaning::Parameter, *span);
                if let Some(condition) = condition {
                    self.look_into(condition);
                }
            }
        }
    }

    fn bind(&mut self, bindings: &[Binding], meaning: Meaning, scope: Span) {
        for Binding { name, ty } in bindings {
            let whole = ty.as_ref().map_or(name.span, |ty| name.span.to(last_name(ty)));
            self.0.declare(name.span, meaning, scope, whole);
        }
    }

    fn member(&mut self, Member { kind, span }: &Member, class: Span) {
        match kind {
            MemberKind::Fields(_, fields) => {
                self.0.add(Kind::Head, *span);
                self.bind(fields, Meaning::Field, class);
            }
            MemberKind::Invariant(claim) => {
                self.0.add(Kind::Clause(outline::Clause::Invariant), *span);
                self.look_into(claim);
            }
            MemberKind::Predicate(name, body) => {
                let signature =
                    Signature { name: name.clone(), parameters: Vec::new(), clauses: Vec::new() };
                self.signature(&signature, Meaning::Predicate, true, *span, class);
                self.expression(body);
            }
            MemberKind::Function { signature, body, .. } => {
                self.signature(signature, Meaning::Function, body.is_some(), *span, class);
                match body {
                    Some(body) => self.expression(body),
                    None => self.0.trusted.push((signature.name.span, Trust::NoBody)),
                }
            }
            MemberKind::Method { signature, results, body } => {
                self.signature(signature, Meaning::Method, true, *span, class);
                self.bind(results, Meaning::Variable, *span);
                self.block(body);
            }
        }
    }

    fn signature(
        &mut self,
        signature: &Signature,
        meaning: Meaning,
        has_body: bool,
        span: Span,
        class: Span,
    ) {
        let name = signature.name.span;
        let body = if has_body { self.0.tokens.last_group(span) } else { None };
        let up_to = |next: Option<Span>| Span { end: next.map_or(span.end, |it| it.start), ..span };
        self.0.add(Kind::Member(outline::Member { meaning, name, body }), span);
        let first_clause = self.clauses(&signature.clauses);
        self.0.add(Kind::Head, up_to(first_clause.or(body)));
        self.0.declare(name, meaning, class, up_to(body));
        self.bind(&signature.parameters, Meaning::Parameter, span);
    }

    /// Returns the span of the first.
    fn clauses(&mut self, clauses: &[Clause]) -> Option<Span> {
        let mut first = None;
        for clause in clauses {
            use std::slice::from_ref;
            let (kind, keyword, operands) = match clause {
                Clause::Requires(it) => (outline::Clause::Requires, "requires", from_ref(it)),
                Clause::Ensures(it) => (outline::Clause::Ensures, "ensures", from_ref(it)),
                Clause::Invariant(it) => (outline::Clause::Invariant, "invariant", from_ref(it)),
                Clause::LockChange(all) => (outline::Clause::LockChange, "lockchange", &all[..]),
            };
            let Some(span) = operands.iter().map(|it| it.span).reduce(Span::to) else { continue };
            let tokens = &self.0.tokens;
            let start = tokens.keyword_before(span.start, &[keyword]).unwrap_or(span);
            let span = tokens.balanced(start.to(span));
            first.get_or_insert(span);
            self.0.add(Kind::Clause(kind), span);
            for operand in operands {
                self.look_into(operand);
            }
        }
        first
    }

    fn expression(&mut self, expression: &Expression) {
        self.0.add(Kind::Expression, self.0.tokens.balanced(expression.span));
        self.look_into(expression);
    }

    fn look_into(&mut self, expression: &Expression) {
        if let ExpressionKind::Quantifier { variables, .. } = &expression.kind {
            self.bind(variables, Meaning::Variable, expression.span);
        }
        for operand in &expression.operands {
            self.look_into(operand);
        }
    }

    fn block(&mut self, statements: &[Statement]) {
        for statement in statements {
            let end = statements.last().map_or(statement.span, |last| last.span);
            self.statement(statement, statement.span.to(end));
        }
    }

    /// `rest` reaches from the statement to the end of its block.
    fn statement(&mut self, Statement { kind, span }: &Statement, rest: Span) {
        use StatementKind::*;
        let span = *span;
        let condition = || self.0.tokens.next_parentheses(span.start).unwrap_or(span);
        match kind {
            Declare(_, variables, _) => {
                let targets = variables.iter().map(|variable| variable.name.span).collect();
                self.0.add(Kind::Action { targets }, span);
                self.bind(variables, Meaning::Variable, Span { start: span.end, ..rest });
            }
            Assign(target, _) => {
                let target = match &target.kind {
                    ExpressionKind::Member(field) => field.span,
                    _ => target.span,
                };
                self.0.add(Kind::Action { targets: vec![target] }, span);
            }
            Call(targets, _) | Fork(targets, _) | Join(targets, _) | Receive(targets, _) => {
                for target in targets {
                    self.declare_if_new(target, Span { start: span.end, ..rest });
                }
                let targets = targets.iter().map(|target| target.span).collect();
                self.0.add(Kind::Action { targets }, span);
            }
            Send(_) | Monitor(..) => self.0.add(Kind::Action { targets: Vec::new() }, span),
            Assert(claim) | Assume(claim) | Fold(claim) | Unfold(claim) => {
                self.0.add(Kind::Proof, span);
                self.look_into(claim);
                if let Assume(_) = kind {
                    self.0.trusted.push((span, Trust::Assumption));
                }
            }
            Lock { body, .. } | Block(body) => {
                self.0.add(Kind::Block, span);
                self.block(body);
            }
            If(_, then, otherwise) => {
                let condition = condition();
                self.0.add(Kind::If, span);
                self.0.add(Kind::Condition, condition);
                for (number, arm) in [then, otherwise].into_iter().enumerate() {
                    self.0.add_arm(number, arm.iter().map(|statement| statement.span));
                    self.block(arm);
                }
            }
            While(_, clauses, statements) => {
                let condition = condition();
                let body = self.0.tokens.last_group(span).unwrap_or(span);
                self.0.add(Kind::Loop { condition: Some(condition), body }, span);
                self.0.add(Kind::Condition, condition);
                self.clauses(clauses);
                self.block(statements);
            }
        }
    }

    /// The target of a call declares a local, unless one of that name is visible.
    fn declare_if_new(&mut self, target: &Identifier, scope: Span) {
        let is_visible = |known: &outline::Declaration| {
            matches!(known.meaning, Meaning::Variable | Meaning::Parameter)
                && known.scope.contains(target.span)
                && self.0.text(known.name) == &*target.name
        };
        if !self.0.declarations.iter().rev().any(is_visible) {
            self.0.declare(target.span, Meaning::Variable, scope, target.span);
        }
    }
}

fn last_name(ty: &WrittenType) -> Span {
    match ty {
        WrittenType::Named(name) | WrittenType::Token { method: name, .. } => name.span,
        WrittenType::Sequence(element) => {
            let inner = last_name(element);
            Span { end: inner.end + 1, ..inner }
        }
    }
}
