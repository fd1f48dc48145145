//! C's syntax tree as an [`Outline`]. What a macro expands to has the span of the macro's use.

use std::collections::BTreeSet;

use heaplight_outline::{Jump, Kind, Meaning, Member, Outline, Tokens, Trust};
use heaplight_source::{Sources, Span};

use crate::lexer::{self, keyword, lex};
use crate::syntax::*;
use crate::{DataModel, preprocess};

const CONTROL: [&str; 10] =
    ["if", "else", "do", "while", "for", "goto", "return", "break", "continue", "switch"];

/// The tokens and the directives alone, which is quick.
pub fn scan(text: &str) -> Outline<'_> {
    let mut tokens = Tokens::new(text);
    let mut directives: Vec<Span> = Vec::new();
    let mut is_in_directive = false;
    for token in lex(text, 0) {
        if token.kind == lexer::Kind::Comment {
            tokens.comments.push(token.span);
            continue;
        }
        tokens.push(token.span, token.kind == lexer::Kind::Name && keyword(token.text).is_none());
        if token.starts_line {
            is_in_directive = token.text == "#";
            directives.extend(is_in_directive.then_some(token.span));
        } else if is_in_directive && let Some(line) = directives.last_mut() {
            line.end = token.span.end;
        }
    }
    let mut builder = Builder(Outline::new(tokens));
    for line in directives {
        builder.directive(line);
    }
    // The tree does not look into an expression, which may hold statements and attributes.
    // Nor does it show where a statement lies in the argument of a macro.
    let mut parentheses = 0;
    for pair in builder.0.tokens.windows(2) {
        parentheses += i32::from(pair[0].text == "(") - i32::from(pair[0].text == ")");
        let word = keyword(pair[0].text);
        if matches!(word, Some("__attribute__" | "_Noreturn" | "_Pragma" | "asm"))
            || (pair[0].text, pair[1].text) == ("(", "{")
            || parentheses > 0 && CONTROL.contains(&pair[0].text)
            || pair[0].text == "noreturn"
            || parentheses > 0 && opens_enum(&builder.0.tokens, pair[0].span)
            || pastes_a_name(&builder.0.tokens, pair[0].span)
        {
            builder.0.trusted.push((pair[0].span, Trust::Directive));
        }
    }
    builder.0
}

fn words_from<'a>(tokens: &Tokens<'a>, first: Span) -> Vec<&'a str> {
    tokens[tokens.position(first.start)..].iter().take(3).map(|token| token.text).collect()
}

/// Its constants are declarations, also inside an expression.
fn opens_enum(tokens: &Tokens, first: Span) -> bool {
    tokens.text(first) == "enum" && words_from(tokens, first).contains(&"{")
}

/// `INT64_C(1)` and its like append a suffix to their argument, which makes another name of a name.
fn pastes_a_name(tokens: &Tokens, first: Span) -> bool {
    let name = tokens.text(first);
    name.contains("INT")
        && name.ends_with("_C")
        && !words_from(tokens, first).last().is_some_and(|it| it.starts_with(char::is_numeric))
}

/// The file is the first of the sources. The others are there for it to include.
pub fn outline(sources: &Sources) -> Outline<'_> {
    let file = &sources.files()[0];
    let mut builder = Builder(scan(&file.text));
    let texts = preprocess::Texts::new();
    let Ok(preprocessed) =
        preprocess::preprocess(file, sources.files(), &texts, DataModel::default())
    else {
        return builder.0;
    };
    let Ok(unit) = parse(&preprocessed.tokens) else { return builder.0 };
    let directives: BTreeSet<Span> = builder.0.nodes.iter().map(|node| node.span).collect();
    let is_own = |span: Span| {
        !span.range().is_empty() && file.span().contains(span) && !directives.contains(&span)
    };
    for item in &unit.items {
        match item {
            Item::Function(definition) if is_own(definition.span) => builder.function(definition),
            Item::Declaration(declaration @ Declaration::Names { span, .. }) if is_own(*span) => {
                builder.declaration(declaration, *span, file.span());
            }
            _ => {}
        }
    }
    builder.0.finish()
}

/// The words of the built-in headers that a file includes, whose meaning it must not change.
pub fn header_words(text: &str) -> BTreeSet<&'static str> {
    let mut words = BTreeSet::new();
    let mut waiting = included_headers(text);
    waiting.extend(preprocess::headers::predefined(DataModel::default()));
    let mut seen = BTreeSet::new();
    while let Some(header) = waiting.pop() {
        if seen.insert(header) {
            words.extend(lex(header, 0).map(|token| token.text));
            waiting.extend(included_headers(header));
        }
    }
    words
}

fn included_headers(text: &str) -> Vec<&'static str> {
    let outline = scan(text);
    let named = outline.nodes.iter().filter_map(|node| {
        let words = outline.tokens.words(node.span);
        let name = words.strip_prefix(&["#", "include"])?.concat();
        preprocess::headers::named(name.trim_matches(['<', '>', '"']))
    });
    named.collect()
}

struct Builder<'a>(Outline<'a>);

impl Builder<'_> {
    fn directive(&mut self, line: Span) {
        let words = self.0.tokens.words(line);
        match words[1..] {
            ["include", "<", ..] => {}
            ["include", path] => self.0.imports.push(path.trim_matches('"').into()),
            ["define", _, ..] => {
                let name = self.0.tokens.within(line)[2].span;
                let scope = Span { start: line.end, ..self.0.tokens.everything() };
                self.0
                    .add(Kind::Member(Member { meaning: Meaning::Macro, name, body: None }), line);
                self.0.declare(name, Meaning::Macro, scope, line);
                // The tree cannot show the statements that such a macro would hide.
                let is_control = |word: &&str| {
                    matches!(*word, ";" | "{" | "}" | "#" | "##") || CONTROL.contains(word)
                };
                let depth = self.0.tokens.within(line).iter().try_fold(0, |depth, token| {
                    Some(depth + token.nesting()).filter(|&depth| depth >= 0)
                });
                if words[3..].iter().any(is_control) || depth != Some(0) {
                    self.0.trusted.push((line, Trust::Directive));
                }
            }
            _ => self.0.trusted.push((line, Trust::Directive)),
        }
        self.0.add(Kind::Head, line);
    }

    fn function(&mut self, definition: &Definition) {
        let span = definition.span;
        let Some(name) = definition.declarator.name.map(|name| name.span) else { return };
        let body = self.0.tokens.last_group(span);
        let head = Span { end: body.map_or(span.end, |body| body.start), ..span };
        self.0.add(Kind::Member(Member { meaning: Meaning::Method, name, body }), span);
        self.0.add(Kind::Head, head);
        self.0.declare(name, Meaning::Method, self.0.tokens.everything(), head);
        self.specifiers(&definition.specifiers, self.0.tokens.everything());
        if let Some(Layer::Function { parameters, .. }) = definition.declarator.layers.first() {
            for TypeName { declarator, .. } in parameters {
                let Some(name) = declarator.name else { continue };
                let opening = self.0.tokens.keyword_before(declarator.span.start, &["(", ","]);
                let whole = Span { start: opening.unwrap_or(head).end, ..declarator.span };
                self.0.declare(name.span, Meaning::Parameter, span, whole);
            }
        }
        self.block(&definition.body, span);
    }

    fn declaration(&mut self, declaration: &Declaration, span: Span, scope: Span) {
        let mut targets = Vec::new();
        self.names(declaration, scope, Meaning::Variable, &mut targets);
        self.0.add(Kind::Action { targets }, span);
    }

    fn names(
        &mut self,
        declaration: &Declaration,
        scope: Span,
        plain: Meaning,
        all: &mut Vec<Span>,
    ) {
        let Declaration::Names { specifiers, declarators, span } = declaration else { return };
        self.specifiers(specifiers, scope);
        let is_typedef = specifiers
            .iter()
            .any(|specifier| matches!(specifier, Specifier::Word(word) if word.text == "typedef"));
        for declarator in declarators {
            let Some(name) = declarator.name else { continue };
            let meaning = match declarator.layers.first() {
                _ if is_typedef => Meaning::Type,
                Some(Layer::Function { .. }) => Meaning::Method,
                _ => plain,
            };
            self.0.declare(name.span, meaning, scope, span.to(declarator.span));
            all.push(name.span);
        }
    }

    fn specifiers(&mut self, specifiers: &[Specifier], scope: Span) {
        for specifier in specifiers {
            match specifier {
                Specifier::Record { tag, members: Some(members), .. } => {
                    if let Some(tag) = tag {
                        self.0.declare(tag.span, Meaning::Type, scope, tag.span);
                    }
                    for member in members {
                        self.names(member, Span::default(), Meaning::Field, &mut Vec::new());
                    }
                }
                Specifier::Enum { constants: Some(constants), .. } => {
                    for (name, _) in constants {
                        self.0.declare(name.span, Meaning::Variable, scope, name.span);
                    }
                }
                _ => {}
            }
        }
    }

    fn block(&mut self, statements: &[Statement], outer: Span) {
        for statement in statements {
            self.statement(statement, Span { start: statement.span.start, ..outer });
        }
    }

    /// `rest` reaches from the statement to the end of its block.
    fn statement(&mut self, statement: &Statement, rest: Span) {
        let span = statement.span;
        match &*statement.command {
            Command::Empty => {}
            Command::Expr(_) => self.action(span),
            Command::Declaration(declaration) => self.declaration(declaration, span, rest),
            Command::Block(statements) => {
                self.0.add(Kind::Block, span);
                self.block(statements, span);
            }
            Command::If(branches, otherwise) => {
                self.0.add(Kind::If, span);
                for (condition, _) in branches {
                    self.0.add(Kind::Condition, self.0.tokens.balanced(condition.span));
                }
                let arms = branches.iter().map(|(_, arm)| arm).chain(otherwise);
                for (number, arm) in arms.enumerate() {
                    self.0.add(Kind::Arm(number), arm.span);
                    self.statement(arm, arm.span);
                }
            }
            Command::Switch(value, body) => {
                self.0.add(Kind::If, span);
                self.0.add(Kind::Condition, self.0.tokens.balanced(value.span));
                self.statement(body, span);
            }
            Command::Loop(Loop { setup, condition, step, body, .. }) => {
                let condition = condition.as_ref().map(|it| self.0.tokens.balanced(it.span));
                self.0.add(Kind::Loop { condition, body: body.span }, span);
                if let Some(condition) = condition {
                    self.0.add(Kind::Condition, condition);
                }
                if let Some(step) = step {
                    self.action(self.0.tokens.balanced(step.span));
                }
                for part in setup.iter().chain([body]) {
                    self.statement(part, span);
                }
            }
            Command::Goto(_) => self.0.add(Kind::Jump(Jump::Goto), span),
            Command::Break => self.0.add(Kind::Jump(Jump::Break), span),
            Command::Continue => self.0.add(Kind::Jump(Jump::Continue), span),
            Command::Return(_) => self.0.add(Kind::Jump(Jump::Return), span),
            Command::Assembly(_) | Command::Unsupported(_) => {
                self.0.trusted.push((span, Trust::Directive));
            }
        }
    }

    /// Through pointers, a statement may change all that it names.
    fn action(&mut self, span: Span) {
        let names = self.0.tokens.within(span).iter().filter(|token| token.is_name);
        self.0.add(Kind::Action { targets: names.map(|token| token.span).collect() }, span);
    }
}
