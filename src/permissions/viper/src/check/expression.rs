use heaplight_ivl::Name;
use heaplight_source::Span;
use rustc_hash::FxHashMap;

use super::Checker;
use super::declarations::{Global, Meaning};
use super::inference::{Overload, signatures};
use crate::lexer::Token;
use crate::syntax::*;
use crate::types::{Head, Type};
use crate::{counted, library};

impl Checker<'_> {
    /// Checks an expression that is not part of another, and settles all its types.
    pub(super) fn whole(&mut self, expression: &mut Expression, expected: impl Into<Type>) {
        self.expect(expression, expected);
        self.inference.finish();
        for misfit in std::mem::take(&mut self.inference.misfits) {
            self.report_misfit(misfit);
        }
        self.prefer_own_parameters(expression);
        self.ground(expression);
    }

    /// In an axiom, a function of the same domain has the domain's own type arguments by default.
    fn prefer_own_parameters(&mut self, expression: &Expression) {
        let Some(domain) = self.domain else { return };
        expression.visit(&mut |part| {
            let Kind::DomainFunction(member, arguments) = &part.kind else { return };
            for (index, ty) in arguments.iter().enumerate().filter(|_| member.domain == domain) {
                if let Head::Unknown(_) = self.inference.shallow(ty).head {
                    self.inference.unify(
                        ty,
                        &Head::Parameter(index, self.generics[index].name.clone()).into(),
                    );
                }
            }
        });
    }

    fn ground(&self, expression: &mut Expression) {
        expression.ty = self.inference.ground(&expression.ty);
        if let Kind::DomainFunction(_, arguments) = &mut expression.kind {
            for ty in arguments.iter_mut() {
                *ty = self.inference.ground(ty);
            }
        }
        for operand in &mut expression.operands {
            self.ground(operand);
        }
    }

    fn report_misfit(&mut self, Overload { mut types, symbol, span, .. }: Overload) {
        let result = self.inference.resolve(&types.pop().unwrap_or_default());
        let types: Vec<_> =
            types.iter().map(|ty| format!("`{}`", self.inference.resolve(ty))).collect();
        let symbol = match symbol {
            Token::Bar => "|…|",
            Token::OpenBracket => "[…]",
            Token::Question => "? :",
            _ => symbol.text(),
        };
        let goal = if result.head == Head::Invalid {
            String::new()
        } else {
            format!(" to give `{result}`")
        };
        self.error(span, format!("`{symbol}` cannot be applied to {}{goal}.", types.join(" and ")));
    }

    fn expect(&mut self, expression: &mut Expression, expected: impl Into<Type>) {
        self.infer(expression);
        self.agree(&expression.ty, &expected.into(), expression.span);
    }

    pub(super) fn agree(&mut self, found: &Type, expected: &Type, span: Span) {
        if !self.inference.unify(found, expected) {
            let [found, expected] = [found, expected].map(|ty| self.inference.resolve(ty));
            self.error(
                span,
                format!("This has the type `{found}`, but `{expected}` is needed here."),
            );
        }
    }

    fn infer(&mut self, expression: &mut Expression) {
        let Expression { kind, operands, span, .. } = expression;
        expression.ty = match kind {
            Kind::Number(_) => Head::Int.into(),
            Kind::Constant(token) => self.constant(*token, *span),
            Kind::Variable(name) => self.variable(name),
            Kind::Call { .. } => self.call(kind, operands, *span),
            Kind::Member(_) => self.selection(kind, &mut operands[0]),
            Kind::Collection(written) => self.collection(written, operands),
            Kind::TooDeep => {
                self.errors.push(crate::too_deep(*span));
                Head::Invalid.into()
            }
            Kind::Unary(symbol) | Kind::Binary(symbol) => {
                self.operator(*symbol, kind, operands, *span)
            }
            Kind::Conditional => self.operator(Token::Question, kind, operands, *span),
            Kind::Index | Kind::Update | Kind::Take | Kind::Drop => {
                self.operator(Token::OpenBracket, kind, operands, *span)
            }
            _ => self.special_form(kind, operands),
        };
    }

    fn special_form(&mut self, kind: &mut Kind, operands: &mut [Expression]) -> Type {
        let [others @ .., last] = operands else { return Head::Invalid.into() };
        match kind {
            Kind::Access => {
                self.infer(&mut operands[0]);
                for amount in operands[1..].iter_mut() {
                    self.expect(amount, Head::Perm);
                }
                Head::Bool.into()
            }
            Kind::Permission => {
                self.infer(last);
                Head::Perm.into()
            }
            Kind::Instance => {
                self.infer(last);
                Head::Named(library::PREDICATE_INSTANCE.into()).into()
            }
            Kind::Range => {
                for bound in operands.iter_mut() {
                    self.expect(bound, Head::Int);
                }
                Type { head: Head::Seq, arguments: vec![Head::Int.into()] }
            }
            Kind::Let(name) => {
                self.infer(&mut others[0]);
                self.declare(name, others[0].ty.clone(), false);
                self.infer(last);
                self.locals.remove(&name.name);
                last.ty.clone()
            }
            Kind::Quantifier { variables, .. } | Kind::ForPermission(variables) => {
                self.binding(variables, |this| {
                    for pattern in others.iter_mut() {
                        this.infer(pattern);
                    }
                    this.expect(last, Head::Bool);
                });
                Head::Bool.into()
            }
            Kind::Trigger => {
                for term in operands.iter_mut() {
                    self.infer(term);
                }
                Head::Bool.into()
            }
            Kind::InhaleExhale => {
                for half in operands.iter_mut() {
                    self.expect(half, Head::Bool);
                }
                Head::Bool.into()
            }
            _ => {
                if let Kind::Old(Some(label)) = kind
                    && &*label.name != WAND_LABEL
                {
                    self.label(label);
                }
                for subject in others.iter_mut() {
                    self.expect(subject, Head::Bool);
                }
                self.infer(last);
                last.ty.clone()
            }
        }
    }

    pub(super) fn label(&mut self, label: &mut Identifier) {
        reach_into_macro(label, &self.labels);
        if !self.labels.contains_key(&label.name) {
            self.error(label.span, format!("There is no label `{label}` here."));
        }
    }

    fn constant(&mut self, token: Token, span: Span) -> Type {
        match token {
            Token::True | Token::False => Head::Bool.into(),
            Token::Null => Head::Ref.into(),
            Token::Result => self.result.clone().unwrap_or_else(|| {
                self.error(span, "`result` can be used only in a function's postcondition.".into())
            }),
            _ => Head::Perm.into(),
        }
    }

    fn variable(&mut self, name: &mut Identifier) -> Type {
        reach_into_macro(name, &self.locals);
        let message = match (self.locals.get(&name.name), self.declarations.globals.get(&name.name))
        {
            (Some(local), _) if local.usable => return local.ty.clone(),
            (Some(_), _) => format!("`{name}` is used before its declaration."),
            (_, Some(Global { meaning: Meaning::Field(_), .. })) => {
                format!("`{name}` is a field, so it needs a receiver, as in `x.{name}`.")
            }
            (_, Some(global)) => format!("`{name}` is {}, not a variable.", global.meaning.noun()),
            _ => format!("`{name}` is not declared."),
        };
        self.error(name.span, message)
    }

    fn operator(
        &mut self,
        symbol: Token,
        kind: &Kind,
        operands: &mut [Expression],
        span: Span,
    ) -> Type {
        if let Token::And | Token::Or | Token::Implies | Token::Iff | Token::Wand | Token::Not =
            symbol
        {
            for operand in operands.iter_mut() {
                self.expect(operand, Head::Bool);
            }
            return Head::Bool.into();
        }
        for operand in operands.iter_mut() {
            self.infer(operand);
        }
        let result = self.inference.unknown();
        let types = operands.iter().map(|it| it.ty.clone()).chain([result.clone()]).collect();
        self.inference.require(Overload { signatures: signatures(kind), types, symbol, span });
        result
    }

    fn collection(&mut self, written: &mut WrittenType, elements: &mut [Expression]) -> Type {
        let count = if written.ty.head == Head::Map { 2 } else { 1 };
        let ty = if written.ty.arguments.is_empty() {
            let arguments = (0..count).map(|_| self.inference.unknown()).collect();
            Type { head: written.ty.head.clone(), arguments }
        } else if elements.is_empty() {
            self.resolve(written)
        } else {
            self.error(
                written.span,
                "Only an empty collection is written with type arguments.".into(),
            )
        };
        for (element, expected) in elements.iter_mut().zip(ty.arguments.iter().cycle()) {
            self.expect(element, expected.clone());
        }
        ty
    }

    pub(super) fn has_arity(
        &mut self,
        name: &Identifier,
        global: &Global,
        given: usize,
        span: Span,
    ) -> bool {
        let wanted = global.parameters.len();
        if given != wanted {
            self.error(
                span,
                format!("`{name}` takes {}, but is given {given}.", counted(wanted, "argument")),
            );
        }
        given == wanted
    }

    fn call(&mut self, kind: &mut Kind, arguments: &mut [Expression], span: Span) -> Type {
        let Kind::Call { name, ascribed, reveal } = kind else { return Head::Invalid.into() };
        for argument in arguments.iter_mut() {
            self.infer(argument);
        }
        let Some(global) = self.declarations.globals.get(&name.name) else {
            return self.error(name.span, format!("There is no function or predicate `{name}`."));
        };
        let generics: Vec<_> = (0..global.generics).map(|_| self.inference.unknown()).collect();
        let resolved = match global.meaning {
            Meaning::Predicate(id) => Kind::Predicate(id),
            Meaning::Function(id) => Kind::Function { id, reveal: *reveal },
            Meaning::DomainFunction(member) => Kind::DomainFunction(member, generics.clone()),
            Meaning::Method(_) => {
                let message =
                    format!("`{name}` is a method, so its call must be a statement of its own.");
                return self.error(span, message);
            }
            other => {
                return self
                    .error(name.span, format!("`{name}` is {}, not a function.", other.noun()));
            }
        };
        if !self.has_arity(name, global, arguments.len(), span) {
            return Head::Invalid.into();
        }
        let result = self.apply(global, &generics, arguments);
        if let Some(written) = ascribed {
            let ascribed = self.resolve(written);
            self.agree(&result, &ascribed, span);
        }
        *kind = resolved;
        result
    }

    fn apply(&mut self, global: &Global, generics: &[Type], arguments: &[Expression]) -> Type {
        for (argument, parameter) in arguments.iter().zip(&global.parameters) {
            self.agree(&argument.ty, &parameter.substitute(generics), argument.span);
        }
        global.results.first().map_or(Head::Bool.into(), |result| result.substitute(generics))
    }

    /// `receiver.name` reads a field, or observes a value of an ADT.
    fn selection(&mut self, kind: &mut Kind, receiver: &mut Expression) -> Type {
        let Kind::Member(name) = kind else { return Head::Invalid.into() };
        self.infer(receiver);
        let head = &self.inference.shallow(&receiver.ty).head;
        let observers = self.declarations.observers.get(&name.name).map_or(&[][..], Vec::as_slice);
        let observer =
            observers.iter().find(|it| it.parameters[0].head == *head).or(observers.first());
        let Some(global) = observer.or(self.declarations.globals.get(&name.name)) else {
            return self.error(name.span, format!("There is no field `{name}`."));
        };
        let generics: Vec<_> = (0..global.generics).map(|_| self.inference.unknown()).collect();
        *kind = match global.meaning {
            Meaning::Field(id) => Kind::Field(id),
            Meaning::Discriminator(member) => Kind::Discriminator(member),
            Meaning::DomainFunction(member) if observer.is_some() => {
                Kind::DomainFunction(member, generics.clone())
            }
            other => {
                return self
                    .error(name.span, format!("`{name}` is {}, not a field.", other.noun()));
            }
        };
        self.apply(global, &generics, std::slice::from_ref(receiver))
    }
}

/// A name that is otherwise unknown means what the first macro in scope declared under it.
fn reach_into_macro<T>(name: &mut Identifier, scope: &FxHashMap<Name, T>) {
    if !scope.contains_key(&name.name) {
        let renamed = scope
            .keys()
            .filter(|key| key.strip_prefix(&*name.name).is_some_and(|it| it.starts_with('#')));
        name.name = renamed.min_by_key(|key| (key.len(), *key)).unwrap_or(&name.name).clone();
    }
}
