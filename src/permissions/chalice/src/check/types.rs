//! Which types fit which.

use std::rc::Rc;

use heaplight_ivl::Operator;

use super::{Checker, Member};
use crate::syntax::{Identifier, WrittenType};
use crate::typed::{Term, TermKind, Type};

impl Checker {
    pub(super) fn resolve_type(&mut self, written: Option<&WrittenType>) -> Type {
        match written {
            None => Type::Int,
            Some(WrittenType::Named(name)) => match &*name.name {
                "int" => Type::Int,
                "bool" => Type::Bool,
                "string" => Type::Text,
                "object" => Type::Object,
                _ => self.resolve_class(name).map_or(Type::Any, Type::Class),
            },
            Some(WrittenType::Sequence(element)) => {
                Type::Sequence(Rc::new(self.resolve_type(Some(element))))
            }
            Some(WrittenType::Token { class, method }) => {
                let Some(owner) = self.resolve_class(class) else { return Type::Any };
                if let Some(Member::Method(id)) = self.members.get(&(owner, method.name.clone())) {
                    return Type::Token(*id);
                }
                self.report(
                    method.span,
                    format!("`{}` has no method `{}`.", class.name, method.name),
                );
                Type::Any
            }
        }
    }

    pub(super) fn resolve_class(
        &mut self,
        Identifier { name, span }: &Identifier,
    ) -> Option<usize> {
        let class = self.classes.get(name).copied();
        if class.is_none() {
            self.report(*span, format!("There is no class or channel `{name}`."));
        }
        class
    }

    pub(super) fn is_channel(&self, ty: &Type) -> bool {
        matches!(ty, Type::Class(class) if self.program.classes[*class].message.is_some())
    }

    /// Whether values of the type have a monitor.
    pub(super) fn is_object(&self, ty: &Type) -> bool {
        matches!(ty, Type::Class(_) | Type::Object) && !self.is_channel(ty)
    }

    fn fits(&self, found: &Type, wanted: &Type) -> bool {
        match (found, wanted) {
            (Type::Any, _) | (_, Type::Any) => true,
            (Type::Null, Type::Class(_) | Type::Token(_) | Type::Object) => true,
            (_, Type::Object) => self.is_object(found),
            (Type::Sequence(found), Type::Sequence(wanted)) => self.fits(found, wanted),
            _ => found == wanted,
        }
    }

    /// Checks that a term has a type, and tells the `[]` in it which one.
    pub(super) fn fit(&mut self, mut term: Term, wanted: &Type) -> Term {
        if !self.fits(&term.ty, wanted) {
            let (wanted, found) = (self.show(wanted), self.show(&term.ty));
            return self.faulty(term.span, format!("Expected {wanted} here, but this is {found}."));
        }
        settle(&mut term, wanted);
        term
    }

    /// Gives the terms one type, that of the least special among them.
    pub(super) fn unify(&mut self, terms: Vec<Term>) -> (Vec<Term>, Type) {
        let widest = terms.iter().fold(&Type::Any, |widest, term| {
            let wider = is_open(widest) || !is_open(&term.ty) && self.fits(widest, &term.ty);
            if wider && term.ty != Type::Any { &term.ty } else { widest }
        });
        let ty = widest.clone();
        (terms.into_iter().map(|term| self.fit(term, &ty)).collect(), ty)
    }

    pub(super) fn element_type(&mut self, sequence: &Term) -> Type {
        match &sequence.ty {
            Type::Sequence(element) => return (**element).clone(),
            Type::Any => {}
            other => {
                let found = self.show(other);
                self.report(sequence.span, format!("Expected a sequence, but this is {found}."));
            }
        }
        Type::Any
    }

    pub(super) fn show(&self, ty: &Type) -> String {
        match ty {
            Type::Level => "a lock level".into(),
            Type::Amount => "a permission amount".into(),
            Type::Null => "`null`".into(),
            _ => {
                let name = self.spell(ty);
                let vowel = name.starts_with(['i', 'o', 'A', 'E', 'I', 'O']);
                format!("{} `{name}`", if vowel { "an" } else { "a" })
            }
        }
    }

    fn spell(&self, ty: &Type) -> String {
        match ty {
            Type::Int => "int".into(),
            Type::Bool => "bool".into(),
            Type::Text => "string".into(),
            Type::Object | Type::Null => "object".into(),
            Type::Class(class) => self.program.classes[*class].name.to_string(),
            Type::Token(method) => format!("token<{}>", self.program.methods[method.0].name),
            Type::Sequence(element) => format!("seq<{}>", self.spell(element)),
            Type::Level | Type::Amount | Type::Any => "?".into(),
        }
    }
}

/// Whether the type is that of `[]`, or is built from it.
pub fn is_open(ty: &Type) -> bool {
    match ty {
        Type::Sequence(element) => is_open(element),
        other => *other == Type::Any,
    }
}

fn settle(term: &mut Term, ty: &Type) {
    let Type::Sequence(element) = ty else { return };
    if !is_open(&term.ty) {
        return;
    }
    term.ty = ty.clone();
    let inner = match term.kind {
        TermKind::Operation(Operator::Collection) => element,
        _ => ty,
    };
    for operand in &mut term.operands {
        settle(operand, inner);
    }
}
