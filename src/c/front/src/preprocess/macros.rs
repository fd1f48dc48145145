use heaplight_source::{Span, limits};

use super::Preprocessor;
use crate::error::{Checked, malformed, refuse, too_deep};
use crate::lexer::{Kind, Token, lex};

pub struct Macro<'a> {
    parameters: Option<Vec<&'a str>>,
    /// The last parameter takes all remaining arguments.
    is_variadic: bool,
    body: Vec<Token<'a>>,
}

enum Pending<'a> {
    Token(Token<'a>),
    /// From here on, the named macro may expand again.
    End(&'a str),
}

/// What is still to be scanned: first the results of macros, then the text.
struct Input<'a, 'b> {
    pending: Vec<Pending<'a>>,
    text: &'b [Token<'a>],
}

impl<'a> Macro<'a> {
    /// `tokens` follow the macro's name.
    pub fn parse(tokens: &[Token<'a>], span: Span) -> Checked<Macro<'a>> {
        if !tokens.first().is_some_and(|open| open.text == "(" && !open.follows_space) {
            return Ok(Macro { parameters: None, is_variadic: false, body: tokens.into() });
        }
        let Some(close) = tokens.iter().position(|token| token.text == ")") else {
            return malformed(span, "The parameters of this macro have no closing `)`.");
        };
        let list = &tokens[1..close];
        let parameters = list.split(|token| token.text == ",").filter(|_| !list.is_empty());
        let parameters = parameters.map(|parameter| match parameter {
            [dots] if dots.text == "..." => Ok("__VA_ARGS__"),
            [name] | [name, Token { text: "...", .. }] if name.kind == Kind::Name => Ok(name.text),
            _ => malformed(span, "The parameters of a macro are names with commas between them."),
        });
        Ok(Macro {
            parameters: Some(parameters.collect::<Checked<_>>()?),
            is_variadic: tokens[close - 1].text == "...",
            body: tokens[close + 1..].into(),
        })
    }

    fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|&name| name == token.text)
    }
}

impl<'a> Preprocessor<'a> {
    pub fn expand(&mut self, text: &[Token<'a>]) -> Checked<Vec<Token<'a>>> {
        let mut input = Input { pending: Vec::new(), text };
        let mut output = Vec::with_capacity(text.len());
        while let Some(token) = self.next(&mut input) {
            let is_candidate = token.kind == Kind::Name && !token.is_spent;
            let Some(definition) =
                is_candidate.then(|| self.macros.get(token.text).cloned()).flatten()
            else {
                output.push(self.built_in(token));
                continue;
            };
            let (arguments, span) = match definition.parameters {
                None => (Vec::new(), token.span),
                Some(_) => match self.next(&mut input) {
                    Some(Token { text: "(", .. }) => {
                        self.arguments(&definition, token, &mut input)?
                    }
                    other => {
                        input.pending.extend(other.map(Pending::Token));
                        output.push(token);
                        continue;
                    }
                },
            };
            let mut replacement = self.substitute(&definition, &arguments, span)?;
            if let Some(first) = replacement.first_mut() {
                first.follows_space = token.follows_space;
            }
            self.expanding.insert(token.text);
            input.pending.push(Pending::End(token.text));
            input.pending.extend(replacement.into_iter().rev().map(Pending::Token));
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Input<'a, '_>) -> Option<Token<'a>> {
        let token = loop {
            match input.pending.pop() {
                Some(Pending::End(name)) => drop(self.expanding.remove(name)),
                Some(Pending::Token(token)) => break token,
                None => break *input.text.split_off_first()?,
            }
        };
        Some(Token { is_spent: token.is_spent || self.expanding.contains(token.text), ..token })
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name)
            || matches!(name, "__LINE__" | "__FILE__" | "__COUNTER__" | "__has_include")
    }

    /// Expands the macros whose value depends on where they stand.
    fn built_in(&mut self, token: Token<'a>) -> Token<'a> {
        match token.text {
            "__LINE__" => self.line_of(token),
            "__FILE__" => self.made_up(Kind::Text, quoted(&self.file.name), token),
            "__COUNTER__" => {
                self.counter += 1;
                self.made_up(Kind::Number, (self.counter - 1).to_string(), token)
            }
            _ => token,
        }
    }

    fn line_of(&mut self, token: Token<'a>) -> Token<'a> {
        let (offset, (known, line)) =
            ((token.span.start - self.file.base) as usize, self.known_line);
        let between = self.file.text[offset.min(known)..offset.max(known)].matches('\n').count();
        self.known_line = (offset, if offset < known { line - between } else { line + between });
        self.made_up(Kind::Number, self.known_line.1.to_string(), token)
    }

    /// Also gives the span of the whole call.
    fn arguments(
        &mut self,
        definition: &Macro<'a>,
        name: Token<'a>,
        input: &mut Input<'a, '_>,
    ) -> Checked<(Vec<Vec<Token<'a>>>, Span)> {
        let wanted = definition.parameters.as_ref().map_or(0, Vec::len);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let span = loop {
            let Some(token) = self.next(input) else {
                return malformed(name.span, "The arguments of this macro have no closing `)`.");
            };
            self.spend(1, name.span)?;
            let takes_commas = definition.is_variadic && arguments.len() + 1 == wanted;
            match token.text {
                ")" if depth == 0 => break name.span.to(token.span),
                "," if depth == 0 && !takes_commas => arguments.push(std::mem::take(&mut current)),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push(token);
                }
            }
        };
        if wanted > 0 || !current.is_empty() {
            arguments.push(current);
        }
        if definition.is_variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let (name, given) = (name.text, arguments.len());
            return malformed(span, crate::error::wrong_count(name, wanted, given));
        }
        Ok((arguments, span))
    }

    fn substitute(
        &mut self,
        definition: &Macro<'a>,
        arguments: &[Vec<Token<'a>>],
        span: Span,
    ) -> Checked<Vec<Token<'a>>> {
        let mut expanded: Vec<Option<Vec<Token<'a>>>> = vec![None; arguments.len()];
        let mut result: Vec<Token<'a>> = Vec::new();
        let mut body = definition.body.iter().map(|&token| Token { span, ..token }).peekable();
        // `has_left` is false after an empty argument, to which nothing can be pasted.
        let (mut pastes, mut has_left) = (false, false);
        while let Some(token) = body.next() {
            if token.text == "##" {
                pastes = true;
                continue;
            }
            let quoted = body
                .peek()
                .filter(|_| token.text == "#")
                .and_then(|next| definition.parameter(next));
            let parameter = definition.parameter(&token);
            let is_raw = pastes || body.peek().is_some_and(|next| next.text == "##");
            let mut piece = match (quoted, parameter) {
                (Some(index), _) => {
                    body.next();
                    vec![self.made_up(Kind::Text, quote(&arguments[index]), token)]
                }
                (_, Some(index)) if is_raw => arguments[index].clone(),
                (_, Some(index)) => match &mut expanded[index] {
                    Some(known) => known.clone(),
                    unknown => {
                        unknown.insert(self.expand_argument(&arguments[index], span)?).clone()
                    }
                },
                _ => vec![token],
            };
            self.spend(piece.len(), span)?;
            if let Some(first) = piece.first_mut() {
                first.follows_space = token.follows_space;
            }
            let is_rest = definition.is_variadic && parameter == Some(arguments.len() - 1);
            match result.pop_if(|_| pastes && has_left) {
                // GNU C drops the comma of `, ## __VA_ARGS__` when there are no more arguments.
                Some(left) if left.text == "," && is_rest => {
                    result.extend(piece.first().map(|_| left))
                }
                Some(left) if piece.is_empty() => piece.push(left),
                Some(left) => piece[0] = self.paste(left, piece[0], span)?,
                None => {}
            }
            (pastes, has_left) = (false, !piece.is_empty());
            result.extend(piece);
        }
        Ok(result)
    }

    fn expand_argument(&mut self, argument: &[Token<'a>], span: Span) -> Checked<Vec<Token<'a>>> {
        if self.argument_depth == limits::NESTING {
            return too_deep(span);
        }
        self.argument_depth += 1;
        let expanded = self.expand(argument);
        self.argument_depth -= 1;
        expanded
    }

    fn paste(&mut self, left: Token<'a>, right: Token<'a>, span: Span) -> Checked<Token<'a>> {
        let text = [left.text, right.text].concat();
        self.spend(text.len(), span)?;
        let kinds: Vec<_> = lex(&text, 0).map(|token| token.kind).collect();
        match kinds[..] {
            [kind] if kind != Kind::Comment => Ok(self.made_up(kind, text, Token { span, ..left })),
            _ => malformed(span, format!("`##` makes `{text}`, which is not one token.")),
        }
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Checked<()> {
        self.expanded_tokens += tokens;
        if self.expanded_tokens <= limits::MACRO_EXPANSION {
            return Ok(());
        }
        let message = format!("Macros expand to more than {} tokens.", limits::MACRO_EXPANSION);
        refuse("limit.exceeded", span, message)
    }
}

fn quote(tokens: &[Token]) -> String {
    let spaced =
        tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, token.text]);
    quoted(spaced.collect::<String>().trim_start())
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
