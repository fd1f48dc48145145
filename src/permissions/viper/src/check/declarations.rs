//! The program's global names and their types.

use std::collections::hash_map::Entry;

use heaplight_ivl::{FieldId, FunctionId, MethodId, Name, PredicateId};
use heaplight_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::{duplicate, type_error};
use crate::counted;
use crate::syntax::*;
use crate::types::{Head, Type};

#[derive(Default)]
pub struct Declarations {
    pub globals: FxHashMap<Name, Global>,
    /// Destructors and discriminators. Several ADTs may use the same name.
    pub observers: FxHashMap<Name, Vec<Global>>,
    observer_names: Vec<Identifier>,
}

pub struct Global {
    pub meaning: Meaning,
    pub span: Span,
    /// The number of type parameters.
    pub generics: usize,
    pub parameters: Vec<Type>,
    pub results: Vec<Type>,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Field(FieldId),
    Predicate(PredicateId),
    Function(FunctionId),
    Method(MethodId),
    Domain,
    DomainFunction(DomainMember),
    Discriminator(DomainMember),
    Axiom,
}

impl Meaning {
    pub fn noun(self) -> &'static str {
        match self {
            Meaning::Field(_) => "a field",
            Meaning::Predicate(_) => "a predicate",
            Meaning::Function(_) | Meaning::DomainFunction(_) | Meaning::Discriminator(_) => {
                "a function"
            }
            Meaning::Method(_) => "a method",
            Meaning::Domain => "a type",
            Meaning::Axiom => "an axiom",
        }
    }
}

impl Global {
    fn new(meaning: Meaning, name: &Identifier) -> Global {
        Global {
            meaning,
            span: name.span,
            generics: 0,
            parameters: Vec::new(),
            results: Vec::new(),
        }
    }
}

impl Declarations {
    /// Also resolves the types in all signatures.
    pub fn collect(program: &mut Program, errors: &mut Vec<Diagnostic>) -> Declarations {
        let mut all = Declarations::default();
        for domain in &program.domains {
            let global = Global {
                generics: domain.parameters.len(),
                ..Global::new(Meaning::Domain, &domain.name)
            };
            all.declare(&domain.name, global, errors);
        }
        for (index, field) in program.fields.iter_mut().enumerate() {
            let results = vec![all.resolve(&mut field.written, &[], errors)];
            let global =
                Global { results, ..Global::new(Meaning::Field(FieldId(index)), &field.name) };
            all.declare(
                &field.name,
                Global { parameters: vec![Head::Ref.into()], ..global },
                errors,
            );
        }
        all.members(
            &mut program.predicates,
            |index| Meaning::Predicate(PredicateId(index)),
            errors,
        );
        all.members(&mut program.functions, |index| Meaning::Function(FunctionId(index)), errors);
        all.members(&mut program.methods, |index| Meaning::Method(MethodId(index)), errors);
        for (index, domain) in program.domains.iter_mut().enumerate() {
            all.domain(index, domain, errors);
        }
        let clash = |name: &Identifier| Some(duplicate(name, all.globals.get(&name.name)?.span));
        errors.extend(all.observer_names.iter().filter_map(clash));
        all
    }

    fn declare(&mut self, name: &Identifier, global: Global, errors: &mut Vec<Diagnostic>) {
        match self.globals.entry(name.name.clone()) {
            Entry::Occupied(earlier) => errors.push(duplicate(name, earlier.get().span)),
            Entry::Vacant(free) => drop(free.insert(global)),
        }
    }

    fn members(
        &mut self,
        members: &mut [Member],
        meaning: fn(usize) -> Meaning,
        errors: &mut Vec<Diagnostic>,
    ) {
        for (index, member) in members.iter_mut().enumerate() {
            let [parameters, results] = [&mut member.parameters, &mut member.results].map(|list| {
                list.iter_mut()
                    .map(|binding| self.resolve(&mut binding.written, &[], errors))
                    .collect()
            });
            let global =
                Global { parameters, results, ..Global::new(meaning(index), &member.name) };
            self.declare(&member.name, global, errors);
        }
    }

    fn domain(&mut self, index: usize, domain: &mut Domain, errors: &mut Vec<Diagnostic>) {
        distinct(domain.parameters.iter(), errors);
        for name in domain.axioms.iter().flat_map(|axiom| &axiom.name) {
            self.declare(name, Global::new(Meaning::Axiom, name), errors);
        }
        let destructors = domain.functions.iter().filter(|it| it.role == Role::Destructor);
        distinct(destructors.map(|destructor| &destructor.name), errors);
        let generics = domain.parameters.len();
        for (position, function) in domain.functions.iter_mut().enumerate() {
            distinct(function.parameters.iter().flat_map(|(name, _)| name), errors);
            let mut resolve = |written| self.resolve(written, &domain.parameters, errors);
            let parameters = function.parameters.iter_mut().map(|it| resolve(&mut it.1)).collect();
            let results = vec![resolve(&mut function.result)];
            let member = DomainMember { domain: index, function: position };
            let name = &function.name;
            let global = Global {
                generics,
                parameters,
                results,
                ..Global::new(Meaning::DomainFunction(member), name)
            };
            if function.role == Role::Constructor {
                let (parameters, results) = (global.results.clone(), vec![Head::Bool.into()]);
                let test = Global {
                    meaning: Meaning::Discriminator(member),
                    parameters,
                    results,
                    ..global
                };
                self.observer(
                    &Identifier { name: format!("is{name}").into(), span: name.span },
                    test,
                );
            }
            match function.role {
                Role::Destructor => self.observer(name, global),
                _ => self.declare(name, global, errors),
            }
        }
    }

    fn observer(&mut self, name: &Identifier, global: Global) {
        self.observer_names.push(name.clone());
        self.observers.entry(name.name.clone()).or_default().push(global);
    }

    pub fn resolve(
        &self,
        written: &mut WrittenType,
        generics: &[Identifier],
        errors: &mut Vec<Diagnostic>,
    ) -> Type {
        written.ty = self.resolved(&written.ty, generics).unwrap_or_else(|message| {
            errors.push(type_error(written.span, message));
            Head::Invalid.into()
        });
        written.ty.clone()
    }

    fn resolved(&self, ty: &Type, generics: &[Identifier]) -> Result<Type, String> {
        let mut head = ty.head.clone();
        let wanted = match &ty.head {
            Head::Seq | Head::Set | Head::Multiset => 1,
            Head::Map => 2,
            Head::Named(name) => {
                match (generics.iter().position(|it| it.name == *name), self.globals.get(name)) {
                    (Some(index), _) => {
                        head = Head::Parameter(index, name.clone());
                        0
                    }
                    (_, Some(Global { meaning: Meaning::Domain, generics, .. })) => *generics,
                    (_, Some(other)) => {
                        return Err(format!("`{name}` is {}, not a type.", other.meaning.noun()));
                    }
                    (_, None) => return Err(unknown_type(name)),
                }
            }
            _ => 0,
        };
        if ty.arguments.len() != wanted {
            return Err(format!(
                "`{}` takes {}.",
                Type::from(head),
                counted(wanted, "type argument")
            ));
        }
        let arguments = ty.arguments.iter().map(|argument| self.resolved(argument, generics));
        Ok(Type { head, arguments: arguments.collect::<Result<_, _>>()? })
    }
}

fn unknown_type(name: &str) -> String {
    let built_in = ["Int", "Bool", "Perm", "Ref", "Seq", "Set", "Multiset", "Map"];
    match built_in.iter().find(|known| known.eq_ignore_ascii_case(name)) {
        Some(known) => format!("There is no type `{name}`. Did you mean `{known}`?"),
        None => format!("There is no type `{name}`."),
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a Identifier>, errors: &mut Vec<Diagnostic>) {
    let mut seen = FxHashMap::default();
    errors.extend(
        names.filter_map(|name| Some(duplicate(name, seen.insert(&name.name, name.span)?))),
    );
}
