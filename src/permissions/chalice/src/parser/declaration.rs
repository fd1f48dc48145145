//! Classes, their members, and channels.

use chumsky::prelude::*;

use super::statement::{clauses, modifiers};
use super::{Grammar, Rule, between, fixed, flag, identifier, maybe, one_of, or_empty};
use super::{recovering, wanting};
use crate::syntax::{Binding, Declaration, Expression, Member, MemberKind, Signature};

impl<'a> Grammar<'a> {
    pub(super) fn program(&'a self) -> Rule<'a, Vec<Declaration>> {
        let whole = self.expression();
        let declaration = choice([
            self.class(whole.clone()),
            self.channel(whole),
            wanting("a class or a channel"),
        ]);
        recovering(self, declaration.boxed(), &["class", "channel", "external"])
    }

    fn class(&'a self, whole: Rule<'a, Expression>) -> Rule<'a, Declaration> {
        let module = maybe("module").then(identifier()).or_not();
        let head = flag("external").then_ignore(maybe("class")).then(identifier());
        let starters = &["method", "function", "predicate", "var", "ghost"];
        let members = between("{", recovering(self, self.member(whole), starters), "}");
        let parts = head.then_ignore(module).then(members);
        parts
            .map(|((external, name), members)| Declaration::Class { name, external, members })
            .boxed()
    }

    fn channel(&'a self, whole: Rule<'a, Expression>) -> Rule<'a, Declaration> {
        let condition = maybe("where").ignore_then(whole).or_not();
        let parts =
            maybe("channel").ignore_then(identifier()).then(self.parameters()).then(condition);
        let channel = self.spanned(parts.boxed()).map(|(((name, parameters), condition), span)| {
            Declaration::Channel { name, parameters, condition, span }
        });
        channel.boxed()
    }

    fn parameters(&'a self) -> Rule<'a, Vec<Binding>> {
        between("(", or_empty(self.bindings()), ")")
    }

    fn member(&'a self, whole: Rule<'a, Expression>) -> Rule<'a, Member> {
        let fields = modifiers().then(self.bindings());
        let predicate = maybe("predicate").ignore_then(identifier());
        let predicate = predicate.then(between("{", whole.clone(), "}"));
        let kind = choice([
            fields.map(|(modifiers, fields)| MemberKind::Fields(modifiers, fields)).boxed(),
            maybe("invariant").ignore_then(whole.clone()).map(MemberKind::Invariant).boxed(),
            predicate.map(|(name, body)| MemberKind::Predicate(name, body)).boxed(),
            self.function(whole.clone()),
            self.method(whole),
            wanting("a field, method, function, predicate or invariant"),
        ]);
        self.spanned(kind.boxed()).map(|(kind, span)| Member { kind, span }).boxed()
    }

    fn function(&'a self, whole: Rule<'a, Expression>) -> Rule<'a, MemberKind> {
        let is_static = one_of(&["unlimited", "static"])
            .repeated()
            .collect::<Vec<_>>()
            .map(|words| words.contains(&"static"));
        let head = is_static
            .then_ignore(maybe("function"))
            .then(identifier())
            .then(self.parameters())
            .boxed();
        let head = head.then_ignore(fixed(":")).then(self.written_type());
        let contract = clauses(whole.clone(), &["requires", "ensures"]);
        let parts = head.then(contract).then(between("{", whole, "}").or_not());
        let function = parts.map(|(((((is_static, name), parameters), result), clauses), body)| {
            MemberKind::Function {
                is_static,
                signature: Signature { name, parameters, clauses },
                result,
                body,
            }
        });
        function.boxed()
    }

    fn method(&'a self, whole: Rule<'a, Expression>) -> Rule<'a, MemberKind> {
        let word = flag("ghost").then(maybe("method"));
        let head = word.ignore_then(identifier()).then(self.parameters()).boxed();
        let head = head.then(or_empty(maybe("returns").ignore_then(self.parameters()).boxed()));
        let contract = clauses(whole.clone(), &["requires", "ensures"]);
        let parts = head.then(contract).then(self.block(whole));
        let method = parts.map(|((((name, parameters), results), clauses), body)| {
            MemberKind::Method { signature: Signature { name, parameters, clauses }, results, body }
        });
        method.boxed()
    }
}
