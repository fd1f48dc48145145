//! The grammar of C with the GNU extensions. Alternatives differ in their first tokens, so
//! parsing takes linear time.

mod declarations;
mod expressions;
mod statements;
mod tokens;
mod tree;

use chumsky::extra::SimpleState;
use chumsky::prelude::*;
use heaplight_source::Span;

use crate::error::{Checked, malformed, too_deep};
use crate::lexer::{Kind, Token};
use tokens::{Failure, Input, Rule, State};
pub use tree::*;

/// The rules that refer to one another.
struct Grammar<'a> {
    /// With commas.
    expr: Rule<'a, Expr<'a>>,
    assignment: Rule<'a, Expr<'a>>,
    initializer: Rule<'a, Initializer<'a>>,
    type_name: Rule<'a, Box<TypeName<'a>>>,
    block: Rule<'a, Vec<Statement<'a>>>,
}

const BUILT: &str = "`recursive` calls its closure at once";

pub fn parse<'a>(tokens: Input<'a>) -> Checked<Unit<'a>> {
    let mut state = SimpleState(State::new(tokens));
    let end = tokens.last().map(|last| last.span).unwrap_or_default();
    let items = with_grammar(|grammar, rules| run(rules.items(grammar), &mut state, end))?;
    let mentions = |name| tokens.iter().filter(move |token| token.text == name);
    Ok(Unit {
        items,
        addressed: state.0.addressed,
        uses_errno: mentions("__errno_location").count() > 1,
        reads_further_arguments: mentions("__builtin_va_start").next().is_some(),
    })
}

pub fn parse_condition<'a>(tokens: Input<'a>, span: Span) -> Checked<Expr<'a>> {
    with_grammar(|grammar, _| run(grammar.expr.clone(), &mut SimpleState(State::new(tokens)), span))
}

/// The rules hold one another weakly, so they work only while `user` runs, and then are freed.
fn with_grammar<'a, T>(user: impl FnOnce(&Grammar<'a>, &declarations::Rules<'a>) -> T) -> T {
    let (mut built, mut owners) = (None, (None, None));
    let _assignment = recursive(|assignment| {
        let mut for_assignment = None;
        owners.0 = Some(recursive(|type_name| {
            let mut for_type_name = None;
            owners.1 = Some(recursive(|block| {
                let assignment = assignment.boxed();
                let grammar = Grammar {
                    expr: expressions::with_commas(assignment.clone()),
                    initializer: expressions::initializer(assignment.clone()),
                    assignment,
                    type_name: type_name.boxed(),
                    block: block.boxed(),
                };
                let declarations = declarations::Rules::new(&grammar);
                for_assignment = Some(expressions::assignment(&grammar));
                for_type_name = Some(declarations.type_name.clone());
                let block = statements::block(&grammar, &declarations);
                built = Some((grammar, declarations));
                block
            }));
            for_type_name.expect(BUILT)
        }));
        for_assignment.expect(BUILT)
    });
    let (grammar, declarations) = built.expect(BUILT);
    user(&grammar, &declarations)
}

fn run<'a, T>(rule: Rule<'a, T>, state: &mut SimpleState<State<'a>>, end: Span) -> Checked<T> {
    let tokens = state.tokens;
    let result = rule.parse_with_state(tokens, state).into_result();
    if let Some(position) = state.too_deep_at {
        return too_deep(tokens.get(position).map_or(end, |token| token.span));
    }
    result.or_else(|failures| explain(failures[0], state, end))
}

fn explain<T>(failure: Failure, state: &State, end: Span) -> Checked<T> {
    let found = state.tokens.get(failure.position);
    let previous = failure.position.checked_sub(1).map(|index| &state.tokens[index]);
    let expected = match failure.expected {
        phrase if phrase.contains(' ') => phrase.to_owned(),
        text => format!("`{text}`"),
    };
    match (previous, found) {
        (None | Some(Token { text: ";" | "}", .. }), Some(Token { text: "asm", span, .. })) => {
            crate::error::unsupported(*span, "Assembly code outside a function")
        }
        (_, None) => malformed(end, format!("Expected {expected} after this, but the text ends.")),
        (
            Some(name @ Token { kind: Kind::Name, .. }),
            Some(next @ Token { kind: Kind::Name, .. }),
        ) if !next.starts_line
            && !state.is_type(name.text)
            && starts_declaration(state, failure) =>
        {
            malformed(name.span, crate::error::unknown_name("type", name.text))
        }
        (Some(previous), Some(Token { starts_line: true, .. } | Token { text: "}", .. }))
            if failure.expected == ";" =>
        {
            malformed(previous.span, format!("Expected `;` after `{}`.", previous.text))
        }
        (_, Some(Token { text, span, .. })) if failure.expected.is_empty() => {
            malformed(*span, format!("`{text}` cannot stand here."))
        }
        (_, Some(Token { text, span, .. })) => {
            malformed(*span, format!("Expected {expected}, but found `{text}`."))
        }
    }
}

/// A type could stand where the token before the failure does.
fn starts_declaration(state: &State, failure: Failure) -> bool {
    let before = failure.position.checked_sub(2).map(|index| state.tokens[index].text);
    before.is_none_or(|text| {
        matches!(text, ";" | "{" | "}" | "(" | "," | "static" | "const" | "extern" | "typedef")
    })
}
