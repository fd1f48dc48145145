use chumsky::prelude::*;

use super::tokens::*;
use super::*;
use crate::lexer::is_basic_type;

pub struct Rules<'a> {
    pub type_name: Rule<'a, Box<TypeName<'a>>>,
    pub declaration: Rule<'a, Declaration<'a>>,
    pub attributes: Rule<'a, Vec<Attribute<'a>>>,
    specifiers: Rule<'a, Vec<Specifier<'a>>>,
    /// A declarator that puts its name in scope.
    declared: Rule<'a, Declarator<'a>>,
}

fn is_modifier(word: &str) -> bool {
    matches!(word, "const" | "volatile" | "restrict" | "static" | "extern" | "typedef" | "auto")
        || matches!(word, "register" | "inline" | "_Noreturn")
}

fn starts_type(token: &Token, state: &State) -> bool {
    match token.kind {
        Kind::Name => state.is_type(token.text),
        Kind::Keyword => {
            is_basic_type(token.text)
                || is_modifier(token.text)
                || matches!(
                    token.text,
                    "struct" | "union" | "enum" | "typeof" | "__attribute__" | "_Alignas"
                )
        }
        _ => false,
    }
}

/// Looks past `opening`, and reads nothing.
pub fn no_type_after<'a>(opening: Rule<'a, Option<Span>>) -> Rule<'a, ()> {
    opening
        .then(name_where("", |token, state| !starts_type(token, state)))
        .rewind()
        .ignored()
        .boxed()
}

pub fn subject<'a>(
    type_name: Rule<'a, Box<TypeName<'a>>>,
    opening: Rule<'a, Option<Span>>,
    expr: Rule<'a, Expr<'a>>,
) -> Rule<'a, Subject<'a>> {
    type_name
        .map(Subject::Type)
        .or(no_type_after(opening).ignore_then(expr).map(Subject::Expr))
        .boxed()
}

fn bare_subject<'a>(grammar: &Grammar<'a>) -> Rule<'a, Subject<'a>> {
    subject(grammar.type_name.clone(), empty().to(None).boxed(), nested(grammar.expr.clone()))
}

impl<'a> Rules<'a> {
    pub fn new(grammar: &Grammar<'a>) -> Rules<'a> {
        let attributes = attribute(grammar).repeated().collect::<Vec<_>>();
        let attributes = attributes.map(|groups| groups.into_iter().flatten().collect()).boxed();
        let declarator = declarator(grammar, &attributes);
        let specifiers = specifiers(grammar, &attributes, &declarator);
        let type_name = specifiers.clone().then(declarator.clone());
        let type_name =
            type_name.map(|(specifiers, declarator)| Box::new(TypeName { specifiers, declarator }));
        let starts = name_where("a name", |token, _| {
            token.kind == Kind::Name || matches!(token.text, "*" | "(" | "__attribute__")
        });
        let declared = starts.rewind().ignore_then(declarator).map_with(declare).boxed();
        let type_name = nested(type_name.boxed());
        let mut rules = Rules {
            type_name,
            declaration: static_assert(grammar),
            attributes,
            specifiers,
            declared,
        };
        let names =
            rules.opening(rules.specifiers.clone()).then(rules.rest(grammar)).map_with(names);
        rules.declaration = names.or(rules.declaration).boxed();
        rules
    }

    /// The specifiers and the first declarator, which declarations and definitions share.
    fn opening(&self, specifiers: Rule<'a, Vec<Specifier<'a>>>) -> Rule<'a, Opening<'a>> {
        let noted =
            specifiers.map_with(|specifiers: Vec<Specifier<'a>>, context: &mut Context<'a, '_>| {
                let is_typedef = |specifier: &_| {
                    matches!(specifier, Specifier::Word(Name { text: "typedef", .. }))
                };
                context.state().declarations.push(specifiers.iter().any(is_typedef));
                specifiers
            });
        noted.then(self.declared.clone().or_not()).boxed()
    }

    fn rest(&self, grammar: &Grammar<'a>) -> Rule<'a, Rest<'a>> {
        let initializer = word("=").ignore_then(grammar.initializer.clone()).or_not().boxed();
        let more = word(",").ignore_then(self.declared.clone()).then(initializer.clone());
        let more = more.map(|(declarator, initializer)| initialized(declarator, initializer));
        let close = required(";").then(effect(|state| _ = state.declarations.pop()));
        initializer.then(more.repeated().collect()).then_ignore(close).boxed()
    }

    pub fn items(&self, grammar: &Grammar<'a>) -> Rule<'a, Vec<Item<'a>>> {
        // Old programs leave out `int`, as in `main() {`.
        let implicit = name_where("a declaration", |token, _| token.kind == Kind::Name)
            .rewind()
            .map(|_| Vec::new());
        let enter = effect(|state| {
            state.declarations.pop();
            state.open_scope();
            state.addressed_before = state.addressed.len();
            std::mem::take(&mut state.parameters)
                .into_iter()
                .for_each(|name| state.declare(name, false));
        });
        let is_function =
            looking(|state, before, next| next == "{" || before == ")" && state.is_old_style);
        let body = is_function
            .then(enter)
            .ignore_then(self.declaration.clone().repeated().collect())
            .then(grammar.block.clone())
            .then_ignore(effect(State::close_scope));
        let opening = self.opening(self.specifiers.clone().or(implicit).boxed());
        let item = opening.then(self.rest(grammar).map(Ok).or(body.map(Err))).map_with(
            |(opening, rest), context: &mut Context<'a, '_>| match rest {
                Ok(rest) => Item::Declaration(names((opening, rest), context)),
                Err((parameter_types, body)) => {
                    let (specifiers, declarator) = (opening.0, opening.1.unwrap_or_default());
                    let state = context.state();
                    let addressed = state.addressed_before..state.addressed.len();
                    Item::Function(Definition {
                        specifiers,
                        declarator,
                        parameter_types,
                        body,
                        addressed,
                        span: span_of(context),
                    })
                }
            },
        );
        let item = item.or(static_assert(grammar).map(Item::Declaration));
        item.padded_by(word(";").repeated()).repeated().collect().boxed()
    }
}

type Opening<'a> = (Vec<Specifier<'a>>, Option<Declarator<'a>>);
/// The first declarator's initializer, and the other declarators.
type Rest<'a> = (Option<Initializer<'a>>, Vec<Declarator<'a>>);

fn names<'a>(parts: (Opening<'a>, Rest<'a>), context: &mut Context<'a, '_>) -> Declaration<'a> {
    let ((specifiers, first), (initializer, others)) = parts;
    let first = first.map(|first| initialized(first, initializer));
    Declaration::Names {
        specifiers,
        declarators: first.into_iter().chain(others).collect(),
        span: span_of(context),
    }
}

fn initialized<'a>(
    declarator: Declarator<'a>,
    initializer: Option<Initializer<'a>>,
) -> Declarator<'a> {
    let span = match &initializer {
        Some(Initializer::Single(Expr { span, .. }) | Initializer::List(_, span)) => {
            declarator.span.to(*span)
        }
        None => declarator.span,
    };
    Declarator { initializer, span, ..declarator }
}

fn declare<'a>(declarator: Declarator<'a>, context: &mut Context<'a, '_>) -> Declarator<'a> {
    let state = context.state();
    if let Some(name) = declarator.name {
        let is_type = state.declarations.last() == Some(&true);
        state.declare(name.text, is_type);
    }
    let parameters = match declarator.layers.first() {
        Some(Layer::Function { parameters, .. }) => &parameters[..],
        _ => &[],
    };
    state.is_old_style = parameters.first().is_some_and(|first| first.specifiers.is_empty());
    state.parameters =
        parameters.iter().filter_map(|parameter| Some(parameter.declarator.name?.text)).collect();
    declarator
}

fn static_assert<'a>(grammar: &Grammar<'a>) -> Rule<'a, Declaration<'a>> {
    let operands = grammar.assignment.clone().then_ignore(word(",").then(strings()).or_not());
    let whole = parenthesized(operands.boxed()).delimited_by(word("_Static_assert"), required(";"));
    whole.map(Declaration::StaticAssert).boxed()
}

fn attribute<'a>(grammar: &Grammar<'a>) -> Rule<'a, Vec<Attribute<'a>>> {
    let any_name =
        name_where("a name", |token, _| matches!(token.kind, Kind::Name | Kind::Keyword));
    let argument = within("(", bare_subject(grammar).or_not().boxed(), ")").or_not();
    let one = any_name.then(argument).map(|(name, argument): (Name<'a>, _)| Attribute {
        name: Name { text: name.text.trim_matches('_'), ..name },
        argument: argument.flatten(),
    });
    let alignment =
        word("_Alignas").then(parenthesized(bare_subject(grammar))).map(|(span, argument)| {
            vec![Attribute { name: Name { text: "aligned", span }, argument: Some(argument) }]
        });
    word("__attribute__")
        .ignore_then(parenthesized(parenthesized(list(one.boxed()))))
        .or(alignment)
        .boxed()
}

fn specifiers<'a>(
    grammar: &Grammar<'a>,
    attributes: &Rule<'a, Vec<Attribute<'a>>>,
    declarator: &Rule<'a, Declarator<'a>>,
) -> Rule<'a, Vec<Specifier<'a>>> {
    let modifier = name_where("", |token, _| is_modifier(token.text)).map(Specifier::Word);
    let modifier = modifier.or(attribute(grammar).map(Specifier::Attributes)).boxed();
    let modifiers = modifier.clone().repeated().collect::<Vec<_>>().boxed();
    let basic = name_where("", |token, _| is_basic_type(token.text)).map(Specifier::Word).boxed();
    let typedef = name_where("", |token, state| state.is_type(token.text)).map(Specifier::Typedef);
    let type_of =
        word("typeof").ignore_then(parenthesized(bare_subject(grammar))).map(Specifier::TypeOf);
    let rule = recursive(|specifiers| {
        let record = record(grammar, attributes, nested(specifiers.boxed()), declarator.clone());
        let main = choice([
            basic.clone(),
            typedef.boxed(),
            record,
            enumeration(grammar, attributes),
            type_of.boxed(),
        ]);
        let after = basic.or(modifier).repeated().collect::<Vec<_>>();
        let all = modifiers.then(main.or_not()).then(after).map(|((mut all, main), after)| {
            all.extend(main.into_iter().chain(after));
            all
        });
        name_where("a type", starts_type).rewind().ignore_then(all)
    });
    rule.boxed()
}

/// What follows `struct`, `union` or `enum`: attributes, a tag, and a body in braces.
fn tagged<'a, T: 'a>(
    attributes: &Rule<'a, Vec<Attribute<'a>>>,
    body: Rule<'a, T>,
) -> Rule<'a, (Option<Name<'a>>, Option<T>, Vec<Attribute<'a>>)> {
    let body = within("{", body, "}").then(attributes.clone()).or_not();
    let all =
        attributes.clone().then(name().or_not()).then(body).map(|((mut before, tag), body)| {
            let (body, after) = body.unzip();
            before.extend(after.into_iter().flatten());
            (tag, body, before)
        });
    all.boxed()
}

fn record<'a>(
    grammar: &Grammar<'a>,
    attributes: &Rule<'a, Vec<Attribute<'a>>>,
    specifiers: Rule<'a, Vec<Specifier<'a>>>,
    declarator: Rule<'a, Declarator<'a>>,
) -> Rule<'a, Specifier<'a>> {
    let width =
        word(":").ignore_then(nested(grammar.assignment.clone())).then(attributes.clone()).or_not();
    let declarator = declarator.then(width).map(|(mut declarator, width)| {
        let (width, attributes) = width.unzip();
        declarator.attributes.extend(attributes.into_iter().flatten());
        Declarator { width, ..declarator }
    });
    let member = specifiers.then(list(declarator.boxed())).then_ignore(required(";"));
    let member = member.map_with(|(specifiers, declarators), context| Declaration::Names {
        specifiers,
        declarators,
        span: span_of(context),
    });
    let members =
        member.or(static_assert(grammar)).then_ignore(word(";").repeated()).repeated().collect();
    let keyword = word("struct").to(false).or(word("union").to(true));
    keyword
        .then(tagged(attributes, members.boxed()))
        .map(|(is_union, (tag, members, attributes))| Specifier::Record {
            is_union,
            tag,
            members,
            attributes,
        })
        .boxed()
}

fn enumeration<'a>(
    grammar: &Grammar<'a>,
    attributes: &Rule<'a, Vec<Attribute<'a>>>,
) -> Rule<'a, Specifier<'a>> {
    let declared = name().map_with(|name: Name<'a>, context: &mut Context<'a, '_>| {
        context.state().declare(name.text, false);
        name
    });
    let value = word("=").ignore_then(nested(grammar.assignment.clone())).or_not();
    let constants = declared
        .then_ignore(attributes.clone())
        .then(value)
        .separated_by(word(","))
        .allow_trailing();
    word("enum")
        .ignore_then(tagged(attributes, constants.collect().boxed()))
        .map(|(tag, constants, attributes)| Specifier::Enum { tag, constants, attributes })
        .boxed()
}

/// With or without a name, so it may be empty.
fn declarator<'a>(
    grammar: &Grammar<'a>,
    attributes: &Rule<'a, Vec<Attribute<'a>>>,
) -> Rule<'a, Declarator<'a>> {
    let qualifier = name_where("", |token, _| {
        matches!(token.text, "const" | "volatile" | "restrict" | "static")
    });
    let qualifier = qualifier.map(|name| name.text == "const").or(attribute(grammar).to(false));
    let is_const = qualifier.repeated().collect::<Vec<_>>().map(|all| all.contains(&true)).boxed();
    let pointers =
        word("*").ignore_then(is_const.clone()).map(|is_const| Layer::Pointer { is_const });
    let length = is_const.ignore_then(nested(grammar.assignment.clone()).or_not());
    let suffix = within("[", length.boxed(), "]").map(Layer::Array).or(parameters(grammar));
    let renamed = word("asm").then(parenthesized(strings())).or_not();
    let rule = recursive(|declarator| {
        let opens = name_where("", |token, state| match token.kind {
            Kind::Name => !state.is_type(token.text),
            _ => matches!(token.text, "*" | "(" | "[" | "__attribute__"),
        });
        let grouped =
            within("(", opens.rewind().ignore_then(nested(declarator.boxed())).boxed(), ")");
        let named = name_where("", |token, _| token.kind == Kind::Name);
        let core = named
            .map(|name| Declarator { name: Some(name), ..Declarator::default() })
            .or(grouped)
            .or_not();
        let before = attributes.clone().then(pointers.repeated().collect::<Vec<_>>()).boxed();
        let after = suffix
            .repeated()
            .collect::<Vec<_>>()
            .then_ignore(renamed)
            .then(attributes.clone())
            .boxed();
        before.then(core).then(after).map_with(
            |(((early, pointers), core), (suffixes, late)), context| {
                let mut declarator: Declarator = core.unwrap_or_default();
                declarator.layers.extend(suffixes.into_iter().chain(pointers.into_iter().rev()));
                declarator.attributes.extend(early.into_iter().chain(late));
                Declarator { span: span_of(context), ..declarator }
            },
        )
    });
    rule.boxed()
}

fn parameters<'a>(grammar: &Grammar<'a>) -> Rule<'a, Layer<'a>> {
    let old_style =
        name_where("", |token, state| token.kind == Kind::Name && !state.is_type(token.text)).map(
            |name| TypeName {
                specifiers: Vec::new(),
                declarator: Declarator {
                    name: Some(name),
                    span: name.span,
                    ..Declarator::default()
                },
            },
        );
    let parameters = list(grammar.type_name.clone().map(|name| *name).or(old_style).boxed());
    let dots = word(",").or_not().then(word("...")).or_not();
    let layer = parameters
        .then(dots)
        .map(|(parameters, dots)| Layer::Function { parameters, is_variadic: dots.is_some() });
    within("(", layer.boxed(), ")")
}
