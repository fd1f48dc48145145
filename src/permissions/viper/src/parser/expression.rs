use chumsky::prelude::*;
use heaplight_source::Span;

use super::operators::{Infix, Operand, combine, strength};
use super::{Grammar, Rule, braced, bracketed, collection_head, list, parenthesised, quiet};
use crate::lexer::Token;
use crate::syntax::{Expression, Kind, WrittenType};
use crate::types::Type;

/// An expression that still lacks its span.
type Node = (Kind, Vec<Expression>);

enum Suffix {
    /// Its operands follow the expression that it is attached to.
    Plain(Node),
    /// `[low..high]`.
    Slice(Box<[Expression; 2]>),
}

impl<'a> Grammar<'a> {
    pub(super) fn expression(&'a self) -> Rule<'a, Expression> {
        recursive(|expression| {
            let expression = expression.boxed();
            let operand = self.operand(&expression);
            let binary = select! { token if strength(token).is_some() => Infix::Binary(token) };
            let conditional = expression.delimited_by(quiet(Token::Question), just(Token::Colon));
            let infix = binary.or(conditional.map(Infix::Conditional));
            let row = operand.clone().then(infix.then(operand).repeated().collect());
            self.nested(row.map(|(first, rest)| combine(first, rest)).boxed())
        })
        .boxed()
    }

    fn operand(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Operand> {
        let atom = self.atom(expression).map_with(|atom, extra| (atom, self.span(extra.span())));
        let suffix = self.suffix(expression).map_with(|it, extra| (it, self.span(extra.span())));
        let suffixed = atom.foldl(suffix.repeated(), attach).boxed();
        let sign = select! { token @ (Token::Not | Token::Minus) => token }
            .map_with(|token, extra| (token, self.span(extra.span())));
        let signed = sign.repeated().foldr(suffixed, |(token, start), (operand, end): Operand| {
            let span = start.to(end);
            (Expression::new(Kind::Unary(token), vec![operand], span), span)
        });
        signed.labelled("an expression").boxed()
    }

    fn suffix(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Suffix> {
        let value = || expression.clone();
        let member = quiet(Token::Dot).ignore_then(self.identifier());
        let take = quiet(Token::Dots).ignore_then(value());
        let update = quiet(Token::Assign).then(value().map(Some));
        let rest = update.or(quiet(Token::Dots).then(value().or_not())).or_not();
        let indexed = value().then(rest).map(|(first, rest)| match rest {
            None => Suffix::Plain((Kind::Index, vec![first])),
            Some((_, None)) => Suffix::Plain((Kind::Drop, vec![first])),
            Some((Token::Dots, Some(high))) => Suffix::Slice(Box::new([first, high])),
            Some((_, Some(value))) => Suffix::Plain((Kind::Update, vec![first, value])),
        });
        let inside = take.map(|count| Suffix::Plain((Kind::Take, vec![count]))).or(indexed);
        let member = member.map(|name| Suffix::Plain((Kind::Member(name), vec![])));
        member.or(bracketed(inside.boxed())).boxed()
    }

    fn atom(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Expression> {
        let number = just(Token::Number).to_span().map(|at: SimpleSpan| {
            (Kind::Number(self.text(at.start).parse().unwrap_or_default()), vec![])
        });
        let constant = select! {
            token @ (Token::True | Token::False | Token::Null | Token::Result | Token::Write
                | Token::NoPerm | Token::Wildcard | Token::Epsilon) => (Kind::Constant(token), vec![])
        };
        let common = [self.named(expression), self.access(expression), number.or(constant).boxed()];
        let rare = [
            self.heap_forms(expression),
            self.collections(expression),
            self.binders(expression),
            self.instance(expression),
        ];
        let atom = choice([
            self.spanned(choice(common).boxed()),
            self.grouped(expression),
            self.spanned(choice(rare).boxed()),
        ]);
        let annotated = self.annotation().repeated().foldr(atom, |key, mut atom: Expression| {
            if let Kind::Call { reveal, .. } = &mut atom.kind {
                *reveal |= &*key == "reveal";
            }
            atom
        });
        annotated.boxed()
    }

    fn spanned(&'a self, node: Rule<'a, Node>) -> Rule<'a, Expression> {
        node.map_with(|(kind, operands), extra| {
            Expression::new(kind, operands, self.span(extra.span()))
        })
        .boxed()
    }

    fn named(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Node> {
        // A parenthesis on a new line starts the next statement.
        let open =
            quiet(Token::OpenParen).to_span().filter(|at: &SimpleSpan| !self.starts_line(at.start));
        let arguments = list(expression.clone()).delimited_by(open, just(Token::CloseParen));
        let named = self.identifier().then(arguments.or_not());
        named
            .map(|(name, arguments)| match arguments {
                Some(arguments) => (Kind::Call { name, ascribed: None, reveal: false }, arguments),
                None => (Kind::Variable(name), vec![]),
            })
            .boxed()
    }

    fn access(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Node> {
        let operands = expression.clone().separated_by(just(Token::Comma)).at_least(1).at_most(2);
        let operands = parenthesised(operands.collect().boxed());
        just(Token::Acc).ignore_then(operands).map(|operands| (Kind::Access, operands)).boxed()
    }

    /// `(expression)`, or a call with its type: `(nil(): List[Int])`.
    fn grouped(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Expression> {
        let ascription = quiet(Token::Colon).ignore_then(self.written_type());
        let inner = expression.clone().then(ascription.or_not()).validate(
            |(mut inner, written), extra, errors| {
                match (&mut inner.kind, written) {
                    (_, None) => {}
                    (Kind::Call { ascribed, .. }, Some(written)) => {
                        *ascribed = Some(Box::new(written))
                    }
                    _ => errors.emit(super::Mismatch::wanting(
                        "a call before a `:` and a type",
                        extra.span(),
                    )),
                }
                inner
            },
        );
        parenthesised(inner.boxed())
    }

    fn instance(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Node> {
        let instance = just(Token::At).ignore_then(self.spanned(self.named(expression)));
        instance.map(|predicate| (Kind::Instance, vec![predicate])).boxed()
    }

    fn heap_forms(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Node> {
        let group = || parenthesised(expression.clone());
        let label = bracketed(self.identifier()).or_not();
        let old = just(Token::Old).ignore_then(label).then(group());
        let permission = just(Token::Perm).ignore_then(group());
        let keyword = select! {
            Token::Unfolding => Kind::Unfolding,
            Token::Applying => Kind::Applying,
            Token::Asserting => Kind::Asserting,
        };
        let subject = self.spanned(self.access(expression).or(self.named(expression)).boxed());
        let body = just(Token::In).ignore_then(expression.clone());
        let scoped = keyword.then(subject.or(group())).then(body);
        choice([
            old.map(|(label, inner)| (Kind::Old(label), vec![inner])).boxed(),
            permission.map(|location| (Kind::Permission, vec![location])).boxed(),
            scoped.map(|((kind, subject), body)| (kind, vec![subject, body])).boxed(),
        ])
        .boxed()
    }

    fn collections(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Node> {
        let value = || expression.clone();
        let size = value().delimited_by(just(Token::Bar), just(Token::Bar));
        let projection = one_of([Token::Domain, Token::Range]).then(parenthesised(value()));
        let range = value().delimited_by(just(Token::Dots), just(Token::CloseParen));
        let pair = value().delimited_by(just(Token::Comma), just(Token::CloseBracket));
        let second = range.map(|it| (Kind::Range, it)).or(pair.map(|it| (Kind::InhaleExhale, it)));
        let bracket = just(Token::OpenBracket).ignore_then(value()).then(second);
        let arguments = bracketed(list(self.written_type().map(|it| it.ty).boxed())).or_not();
        let head = collection_head().then(arguments).map_with(|(head, arguments), extra| {
            let ty = Type { head, arguments: arguments.unwrap_or_default() };
            Kind::Collection(Box::new(WrittenType { ty, span: self.span(extra.span()) }))
        });
        let head = head.boxed();
        let maplet = value().then_ignore(just(Token::Assign)).then(value()).map(<[_; 2]>::from);
        let maplets = parenthesised(list(maplet.boxed())).map(Vec::into_flattened);
        let is_map = || just(Token::Map).rewind();
        choice([
            size.map(|inner| (Kind::Unary(Token::Bar), vec![inner])).boxed(),
            is_map().ignore_then(head.clone()).then(maplets).boxed(),
            is_map().not().ignore_then(head).then(parenthesised(list(value()))).boxed(),
            bracket.map(|(first, (kind, second))| (kind, vec![first, second])).boxed(),
            projection.map(|(token, map)| (Kind::Unary(token), vec![map])).boxed(),
        ])
        .boxed()
    }

    fn binders(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Node> {
        let body = || expression.clone();
        let terms = body().separated_by(just(Token::Comma)).at_least(1).collect().boxed();
        let trigger = self.spanned(braced(terms).map(|terms| (Kind::Trigger, terms)).boxed());
        let quantifier = select! { Token::Forall => true, Token::Exists => false }
            .then(self.bindings().then_ignore(just(Token::Colons)))
            .map(|(universal, variables)| Kind::Quantifier { universal, variables })
            .then(trigger.repeated().collect::<Vec<_>>().then(body()))
            .map(|(kind, (mut operands, body))| {
                operands.push(body);
                (kind, operands)
            });
        let let_head = self.identifier().delimited_by(just(Token::Let), just(Token::Equal));
        let let_head =
            let_head.map(Kind::Let).then(parenthesised(body())).then_ignore(just(Token::In));
        let pattern = body().delimited_by(just(Token::OpenBracket), just(Token::CloseBracket));
        let for_head = just(Token::ForPerm).ignore_then(self.bindings()).map(Kind::ForPermission);
        let for_head = for_head.then(pattern).then_ignore(just(Token::Colons));
        let other = let_head.boxed().or(for_head.boxed()).then(body());
        quantifier.or(other.map(|((kind, first), body)| (kind, vec![first, body]))).boxed()
    }
}

fn attach((base, start): Operand, (suffix, end): (Suffix, Span)) -> Operand {
    let span = start.to(end);
    let (kind, operands) = match suffix {
        Suffix::Plain((kind, rest)) => (kind, [base].into_iter().chain(rest).collect()),
        Suffix::Slice(bounds) => {
            let [low, high] = *bounds;
            (Kind::Drop, vec![Expression::new(Kind::Take, vec![base, high], span), low])
        }
    };
    (Expression::new(kind, operands, span), span)
}
