use std::rc::Rc;

use heaplight_source::{File, Span, limits};

use super::macros::Macro;
use super::{Preprocessor, headers};
use crate::error::{Checked, malformed, unsupported};
use crate::lexer::{Kind, Token};

const DEEPEST_INCLUSION: usize = 64;

/// An estimate, by which included text counts towards the limit on expansion.
const BYTES_PER_TOKEN: usize = 4;

/// An open `#if`.
pub struct Conditional {
    pub span: Span,
    is_active: bool,
    /// No later branch may be taken.
    is_settled: bool,
    has_else: bool,
}

/// The code before such a line must be expanded first. Other lines may stand inside a macro call.
pub fn changes_macros(line: &[Token]) -> bool {
    line.first().is_some_and(|name| matches!(name.text, "define" | "undef" | "include"))
}

impl<'a> Preprocessor<'a> {
    pub fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|innermost| innermost.is_active)
    }

    pub fn directive(&mut self, hash: Token<'a>, line: &[Token<'a>]) -> Checked<()> {
        let [name, rest @ ..] = line else { return Ok(()) };
        let span = hash.span.to(rest.last().unwrap_or(name).span);
        let first = rest.first().map_or("", |token| token.text);
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let is_reached = self.is_active();
                let is_active = is_reached
                    && match name.text {
                        "if" => self.holds(rest, span)?,
                        test => self.is_defined(macro_name(rest, span)?) == (test == "ifdef"),
                    };
                let is_settled = is_active || !is_reached;
                self.conditionals.push(Conditional {
                    span,
                    is_active,
                    is_settled,
                    has_else: false,
                });
            }
            "elif" | "else" | "endif" => self.next_branch(name.text, rest, span)?,
            _ if !self.is_active() => {}
            "define" => {
                let name = macro_name(rest, span)?;
                self.macros.insert(name, Rc::new(Macro::parse(&rest[1..], span)?));
            }
            "undef" => drop(self.macros.remove(macro_name(rest, span)?)),
            "include" => self.include(rest, span)?,
            "error" => {
                let words: Vec<_> = rest.iter().map(|token| token.text).collect();
                return malformed(span, format!("The program stops here: `{}`.", words.join(" ")));
            }
            "pragma" if matches!(first, "pack" | "omp" | "push_macro" | "pop_macro") => {
                return unsupported(span, &format!("`#pragma {first}`"));
            }
            "pragma" if first == "once" => _ = self.included.insert(self.file.name.clone()),
            "pragma" | "line" | "warning" | "ident" => {}
            _ if name.kind == Kind::Number => {}
            other => return malformed(span, format!("`#{other}` is not a directive.")),
        }
        Ok(())
    }

    fn next_branch(&mut self, name: &str, condition: &[Token<'a>], span: Span) -> Checked<()> {
        let Some(mut open) = self.conditionals.pop() else {
            return malformed(span, format!("This `#{name}` has no `#if`."));
        };
        if name == "endif" {
            return Ok(());
        }
        if open.has_else {
            return malformed(span, format!("This `#{name}` comes after an `#else`."));
        }
        open.has_else = name == "else";
        open.is_active = !open.is_settled && (open.has_else || self.holds(condition, span)?);
        open.is_settled |= open.is_active;
        self.conditionals.push(open);
        Ok(())
    }

    fn include(&mut self, operand: &[Token<'a>], span: Span) -> Checked<()> {
        let written: String = operand.iter().map(|token| token.text).collect();
        if !written.starts_with(['<', '"']) || !written.ends_with(['>', '"']) {
            return malformed(span, "Expected a header, as in `#include <assert.h>`.");
        }
        let name = written.trim_matches(['<', '>', '"']);
        if written.starts_with('"') {
            let path = heaplight_source::resolve(&self.file.name, name);
            if let Some(file) = self.project.iter().find(|file| file.name == path) {
                return self.include_own(file, span);
            }
        }
        let Some(text) = headers::named(name) else {
            return unsupported(span, &format!("The header `{name}`"));
        };
        // Each inclusion of this one looks at `NDEBUG` anew.
        if self.included.insert(name.into()) || name == "assert.h" {
            self.read(text, Some(span))?;
        }
        Ok(())
    }

    fn include_own(&mut self, file: &'a File, span: Span) -> Checked<()> {
        if self.included.contains(&file.name) {
            return Ok(());
        }
        self.expanded_tokens += file.text.len() / BYTES_PER_TOKEN + 1;
        if self.includers == DEEPEST_INCLUSION || self.expanded_tokens > limits::MACRO_EXPANSION {
            return malformed(
                span,
                "This file is included too often. Does it lack an include guard?",
            );
        }
        let includer = (self.file, self.known_line);
        (self.file, self.known_line) = (file, (0, 1));
        self.includers += 1;
        self.read(&file.text, None)?;
        self.includers -= 1;
        (self.file, self.known_line) = includer;
        Ok(())
    }
}

fn macro_name<'a>(operands: &[Token<'a>], span: Span) -> Checked<&'a str> {
    match operands.first() {
        Some(name) if name.kind == Kind::Name => Ok(name.text),
        _ => malformed(span, "Expected the name of a macro."),
    }
}
