use chumsky::prelude::*;

use super::{Grammar, Rule, braced, bracketed, list, parenthesised, quiet, semicolon};
use crate::lexer::Token;
use crate::syntax::*;
use crate::types::{Head, Type};

pub enum Declaration {
    Import(Import),
    Macro(Macro),
    Fields(Vec<Binding>),
    Domain(Domain),
    Member(Token, Member),
}

impl Declaration {
    pub fn add_to(self, program: &mut Program) {
        match self {
            Declaration::Import(import) => program.imports.push(import),
            Declaration::Macro(definition) => program.macros.push(definition),
            Declaration::Fields(fields) => program.fields.extend(fields),
            Declaration::Domain(domain) => program.domains.push(domain),
            Declaration::Member(Token::Method, member) => program.methods.push(member),
            Declaration::Member(Token::Function, member) => program.functions.push(member),
            Declaration::Member(_, member) => program.predicates.push(member),
        }
    }
}

enum DomainItem {
    Function(DomainFunction),
    Axiom(Axiom),
}

impl<'a> Grammar<'a> {
    pub(super) fn declarations(&'a self) -> Rule<'a, Vec<Declaration>> {
        let expression = self.expression();
        let block = self.block(&expression);
        let declaration = choice([
            self.member(&expression, &block),
            just(Token::Field).ignore_then(self.bindings()).map(Declaration::Fields).boxed(),
            self.definition(&expression, &block).map(Declaration::Macro).boxed(),
            self.domain(&expression).map(Declaration::Domain).boxed(),
            self.adt().map(Declaration::Domain).boxed(),
            self.import().map(Declaration::Import).boxed(),
        ]);
        let annotations = self.annotation().repeated().collect::<Vec<_>>();
        let annotated = annotations.then(declaration).map(|(keys, mut declaration)| {
            if let Declaration::Member(_, member) = &mut declaration {
                member.opaque = keys.iter().any(|key| &**key == "opaque");
            }
            declaration
        });
        let labelled = annotated.labelled("a declaration such as a `method`").boxed();
        let skipped = self.skip_declaration().map(|()| Declaration::Fields(Vec::new()));
        let recovered = labelled.recover_with(via_parser(skipped));
        recovered.then_ignore(semicolon()).repeated().collect().boxed()
    }

    fn skip_declaration(&'a self) -> Rule<'a, ()> {
        use Token::*;
        let inner = any().to_span().filter(|at: &SimpleSpan| match self.tokens[at.start] {
            Method | Predicate | Field | Adt | Import => false,
            // These also occur inside declarations, where they are indented.
            Function | Domain | Define => {
                !self.file.text[..self.spans[at.start].start as usize].ends_with('\n')
            }
            _ => true,
        });
        any().then(inner.repeated()).ignored().boxed()
    }

    fn import(&'a self) -> Rule<'a, Import> {
        let words = none_of([Token::Greater]).repeated().at_least(1).to_span();
        let standard =
            words.delimited_by(just(Token::Less), just(Token::Greater)).map(|at: SimpleSpan| {
                (
                    at.into_range().map(|position| self.text(position)).collect::<String>().into(),
                    true,
                )
            });
        let path = standard.or(self.quoted().map(|path| (path, false)));
        just(Token::Import)
            .ignore_then(path)
            .map_with(|(path, standard), extra| Import {
                path,
                standard,
                span: self.span(extra.span()),
            })
            .boxed()
    }

    fn member(
        &'a self,
        expression: &Rule<'a, Expression>,
        block: &Rule<'a, Block>,
    ) -> Rule<'a, Declaration> {
        let parameters = parenthesised(list(self.binding()));
        let returns = just(Token::Returns).ignore_then(parameters.clone()).or_not();
        let result = just(Token::Colon).ignore_then(self.written_type()).map(|written| {
            vec![Binding {
                name: Identifier { name: "result".into(), span: written.span },
                written,
            }]
        });
        let value = braced(expression.clone()).map(Body::Expression).boxed();
        let clauses = self.clauses(expression);
        let member = |keyword, results: Rule<'a, Vec<Binding>>, body: Rule<'a, Body>| {
            let head = just(keyword).ignore_then(self.identifier()).then(parameters.clone());
            let absent = quiet(Token::OpenBrace).not().to(Body::Abstract);
            let whole = head.then(results).then(clauses.clone()).then(body.or(absent));
            whole
                .map_with(move |((((name, parameters), results), clauses), body), extra| {
                    let span = self.span(extra.span());
                    let member =
                        Member { name, span, parameters, results, clauses, body, opaque: false };
                    Declaration::Member(keyword, member)
                })
                .boxed()
        };
        let statements = block.clone().map(Body::Block).boxed();
        choice([
            member(Token::Method, returns.map(Option::unwrap_or_default).boxed(), statements),
            member(Token::Function, result.boxed(), value.clone()),
            member(Token::Predicate, empty().to(Vec::new()).boxed(), value),
        ])
        .boxed()
    }

    fn domain_head(&'a self, keyword: Token) -> Rule<'a, Domain> {
        let parameters = bracketed(list(self.identifier())).or_not();
        let head = just(keyword).ignore_then(self.identifier()).then(parameters);
        head.map(move |(name, parameters)| Domain {
            name,
            parameters: parameters.unwrap_or_default(),
            functions: Vec::new(),
            axioms: Vec::new(),
            interpretations: Vec::new(),
            is_adt: keyword == Token::Adt,
            standard: false,
            derives: Vec::new(),
        })
        .boxed()
    }

    fn domain(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Domain> {
        let axiom = just(Token::Axiom)
            .ignore_then(self.identifier().or_not())
            .then(braced(expression.clone()));
        let axiom = axiom.map(|(name, body)| DomainItem::Axiom(Axiom { name, body }));
        let item = self.domain_function().map(DomainItem::Function).or(axiom).boxed();
        let items = item.delimited_by(self.annotation().repeated(), semicolon()).repeated();
        let entry = self.identifier().then_ignore(just(Token::Colon)).then(self.quoted());
        let interpretations =
            self.word("interpretation").ignore_then(parenthesised(list(entry.boxed())));
        self.domain_head(Token::Domain)
            .then(interpretations.or_not())
            .then(braced(items.collect::<Vec<_>>().boxed()))
            .map(|((mut domain, interpretations), items)| {
                domain.interpretations = interpretations.unwrap_or_default();
                for item in items {
                    match item {
                        DomainItem::Function(function) => domain.functions.push(function),
                        DomainItem::Axiom(axiom) => domain.axioms.push(axiom),
                    }
                }
                domain
            })
            .boxed()
    }

    fn domain_function(&'a self) -> Rule<'a, DomainFunction> {
        let name = self.identifier().then_ignore(just(Token::Colon)).or_not();
        let parameters = parenthesised(list(name.then(self.written_type()).boxed()));
        let head = quiet(Token::Unique)
            .or_not()
            .then_ignore(just(Token::Function))
            .then(self.identifier());
        let interpretation = self.word("interpretation").ignore_then(self.quoted()).or_not();
        let result =
            just(Token::Colon).ignore_then(self.written_type()).then(interpretation).boxed();
        head.then(parameters)
            .then(result)
            .map(|(((unique, name), parameters), (result, interpretation))| {
                let role = if unique.is_some() { Role::Unique } else { Role::Plain };
                DomainFunction {
                    name,
                    parameters,
                    result,
                    role: interpretation.map_or(role, Role::Interpreted),
                }
            })
            .boxed()
    }

    fn adt(&'a self) -> Rule<'a, Domain> {
        let constructor = self.identifier().then(parenthesised(list(self.binding())));
        let constructors =
            constructor.delimited_by(self.annotation().repeated(), semicolon()).repeated();
        let without = self.word("without").ignore_then(list(self.identifier())).or_not();
        let derivation =
            self.identifier().then_ignore(bracketed(self.written_type()).or_not()).then(without);
        let derivation = derivation
            .map(|(name, without)| Derivation { name, without: without.unwrap_or_default() });
        let derives =
            self.word("derives").ignore_then(braced(derivation.repeated().collect().boxed()));
        self.domain_head(Token::Adt)
            .then(braced(constructors.collect().boxed()))
            .then(derives.or_not())
            .map(|((adt, constructors), derives)| Domain {
                functions: adt_functions(&adt, constructors),
                derives: derives.unwrap_or_default(),
                ..adt
            })
            .boxed()
    }
}

fn adt_functions(
    adt: &Domain,
    constructors: Vec<(Identifier, Vec<Binding>)>,
) -> Vec<DomainFunction> {
    let span = adt.name.span;
    let arguments = adt.parameters.iter().map(|it| Head::Named(it.name.clone()).into()).collect();
    let own =
        WrittenType { ty: Type { head: Head::Named(adt.name.name.clone()), arguments }, span };
    let observer = |name, result, role| DomainFunction {
        name,
        parameters: vec![(None, own.clone())],
        result,
        role,
    };
    let mut functions = Vec::new();
    for (name, fields) in constructors {
        let parameters =
            fields.iter().map(|it| (Some(it.name.clone()), it.written.clone())).collect();
        functions.push(DomainFunction {
            name,
            parameters,
            result: own.clone(),
            role: Role::Constructor,
        });
        functions
            .extend(fields.into_iter().map(|it| observer(it.name, it.written, Role::Destructor)));
    }
    let tag = Identifier { name: format!("tag#{}", adt.name).into(), span };
    functions.push(observer(tag, WrittenType { ty: Head::Int.into(), span }, Role::Tag));
    functions
}
