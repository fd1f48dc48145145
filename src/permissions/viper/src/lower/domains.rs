//! Makes an instance of a generic domain for each list of type arguments that the program uses.

use std::rc::Rc;

use heaplight_ivl::{self as ivl, At, DomainFunctionId, ExpressionKind, Name, Operator};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Lowering;
use crate::syntax::*;
use crate::types::{Head, Type};

/// Axioms that mention ever larger types could call for instances without end.
const MOST_INSTANCES: usize = 2_000;

/// The SMT-LIB operators that a function may stand for. No other text of the user's reaches Z3.
const INTERPRETATIONS: &str =
    "not and or xor => = distinct ite + - * / div mod abs < <= > >= to_real to_int is_int";

pub struct Instances {
    by_name: FxHashMap<Name, usize>,
    pub(super) domains: IndexSet<(usize, Vec<Type>), FxBuildHasher>,

    functions: IndexMap<(DomainMember, Vec<Type>), DomainFunctionId, FxBuildHasher>,
    /// How many of the domains and of the functions have their axioms.
    done: (usize, usize),
}

impl Instances {
    pub fn new(program: &Program) -> Instances {
        let domains = program.domains.iter().enumerate();
        let always = domains
            .clone()
            .filter(|(_, it)| it.parameters.is_empty() && !it.standard && !it.is_adt);
        Instances {
            by_name: domains.map(|(index, domain)| (domain.name.name.clone(), index)).collect(),
            domains: always.map(|(index, _)| (index, Vec::new())).collect(),
            functions: IndexMap::default(),
            done: (0, 0),
        }
    }
}

/// An axiom's use of another domain's function. An instance of that function that fits the
/// pattern calls for the axiom's domain too.
struct Extension<'a> {
    domain: usize,
    function: DomainMember,
    pattern: &'a [Type],
}

impl<'a> Lowering<'a> {
    pub(super) fn ty(&mut self, ty: &Type) -> ivl::Type {
        let mut argument = |index: usize| Rc::new(self.ty(&ty.arguments[index]));
        match &ty.head {
            Head::Int | Head::Unknown(_) | Head::Invalid => ivl::Type::Int,
            Head::Bool => ivl::Type::Bool,
            Head::Perm => ivl::Type::Perm,
            Head::Ref => ivl::Type::Ref,
            Head::Seq => ivl::Type::Seq(argument(0)),
            Head::Set => ivl::Type::Set(argument(0)),
            Head::Multiset => ivl::Type::Multiset(argument(0)),
            Head::Map => ivl::Type::Map(argument(0), argument(1)),
            Head::Parameter(index, _) => self.ty(&self.generics[*index].clone()),
            Head::Named(name) => {
                let ground = ty.substitute(&self.generics);
                let lowered = ivl::Type::Domain(ground.to_string().into());
                if let Some(&index) = self.instances.by_name.get(name) {
                    let domain = &self.source.domains[index];
                    if !domain.interpretations.is_empty() {
                        self.refuse(
                            domain.name.span,
                            "A type with an `interpretation` is not supported.",
                        );
                    }
                    self.instances.domains.insert((index, ground.arguments));
                }
                lowered
            }
        }
    }

    /// The function of a domain with these ground type arguments.
    pub(super) fn instance(&mut self, member: DomainMember, generics: &[Type]) -> DomainFunctionId {
        let key = (member, generics.to_vec());
        if let Some(id) = self.instances.functions.get(&key) {
            return *id;
        }
        let function = &self.source.domains[member.domain].functions[member.function];
        if let Role::Interpreted(name) = &function.role
            && !INTERPRETATIONS.split(' ').any(|known| known == &**name)
        {
            self.refuse(
                function.name.span,
                "Only SMT-LIB's logical and arithmetic operators can be an `interpretation`.",
            );
        }
        let mut lower = |written: &WrittenType| self.ty(&written.ty.substitute(generics));
        let lowered = ivl::DomainFunction {
            name: function.name.name.clone(),
            parameters: function.parameters.iter().map(|(_, written)| lower(written)).collect(),
            result: lower(&function.result),
            interpretation: if let Role::Interpreted(name) = &function.role {
                Some(name.clone())
            } else {
                None
            },
        };
        let id = DomainFunctionId(self.target.domain_functions.len());
        self.target.domain_functions.push(lowered);
        if function.role == Role::Constructor {
            self.target.constructors.push(id);
        }
        self.instances.functions.insert(key, id);
        self.instances.domains.insert((member.domain, generics.to_vec()));
        id
    }

    pub(super) fn apply(
        &mut self,
        member: DomainMember,
        generics: &[Type],
        arguments: Vec<ivl::Expression>,
        at: At,
    ) -> ivl::Expression {
        let id = self.instance(member, generics);
        at.expression(ExpressionKind::ApplyDomain(id, arguments), self.target[id].result.clone())
    }

    /// A function of the standard library, or the user's own version of it.
    pub(super) fn library_function(&self, domain: &str, name: &str) -> Option<DomainMember> {
        let domain = *self.instances.by_name.get(domain)?;
        let function =
            self.source.domains[domain].functions.iter().position(|it| &*it.name.name == name)?;
        Some(DomainMember { domain, function })
    }

    pub(super) fn apply_library(
        &mut self,
        domain: &str,
        name: &str,
        generics: &[Type],
        arguments: Vec<ivl::Expression>,
        at: At,
    ) -> ivl::Expression {
        let fits = |member: &DomainMember| {
            let domain = &self.source.domains[member.domain];
            let function = &domain.functions[member.function];
            domain.parameters.len() == generics.len()
                && function.parameters.len() == arguments.len()
                && function.result.ty.head == Head::Bool
        };
        let Some(member) = self.library_function(domain, name).filter(fits) else {
            self.refuse(
                at.0,
                format!("This needs the standard function `{name}` of the domain `{domain}`."),
            );
            return at.boolean(false);
        };
        self.apply(member, generics, arguments, at)
    }

    /// The type that was lowered to this one.
    pub fn source_type(&self, ty: &ivl::Type) -> Type {
        let (head, arguments) = match ty {
            ivl::Type::Int => (Head::Int, vec![]),
            ivl::Type::Bool => (Head::Bool, vec![]),
            ivl::Type::Perm => (Head::Perm, vec![]),
            ivl::Type::Ref => (Head::Ref, vec![]),
            ivl::Type::Seq(element) => (Head::Seq, vec![element]),
            ivl::Type::Set(element) => (Head::Set, vec![element]),
            ivl::Type::Multiset(element) => (Head::Multiset, vec![element]),
            ivl::Type::Map(key, value) => (Head::Map, vec![key, value]),
            ivl::Type::Domain(name) => {
                let mut known = self.instances.domains.iter().map(|(index, arguments)| Type {
                    head: Head::Named(self.source.domains[*index].name.name.clone()),
                    arguments: arguments.clone(),
                });
                return known.find(|ty| ty.to_string() == **name).unwrap_or_default();
            }
        };
        Type { head, arguments: arguments.into_iter().map(|it| self.source_type(it)).collect() }
    }

    pub(super) fn axiom(&mut self, body: ivl::Expression) {
        self.target.axioms.push(ivl::Axiom { body });
    }

    /// Lowering an axiom can call for more instances, up to a little deeper than the program's.
    pub(super) fn add_axioms(&mut self) {
        let extensions = self.extensions();
        let depth = |generics: &[Type]| generics.iter().map(Type::depth).max().unwrap_or(0);
        let (mut domains, mut functions) = self.instances.done;
        let written = self.instances.domains.len();
        let deepest =
            self.instances.domains.iter().map(|(_, generics)| depth(generics)).max().unwrap_or(0);
        while domains < written + MOST_INSTANCES {
            if let Some((domain, generics)) = self.instances.domains.get_index(domains).cloned() {
                if depth(&generics) <= deepest + 2 {
                    self.domain_axioms(domain, generics);
                }
                domains += 1;
            } else if let Some(((member, generics), _)) =
                self.instances.functions.get_index(functions)
            {
                let (member, generics) = (*member, generics.clone());
                self.extend(&extensions, member, &generics);
                self.adt_extensions(member, &generics);
                functions += 1;
            } else {
                break;
            }
        }
        self.generics.clear();
        self.instances.done = (domains, functions);
        self.unique_constants();
    }

    fn domain_axioms(&mut self, index: usize, generics: Vec<Type>) {
        let domain = &self.source.domains[index];
        if domain.is_adt {
            self.adt_axioms(index, &generics);
        }
        self.generics = generics;
        for axiom in &domain.axioms {
            let body = self.expression(&axiom.body);
            self.axiom(body);
        }
    }

    fn extensions(&self) -> Vec<Extension<'a>> {
        let mut extensions = Vec::new();
        for (domain, declared) in self.source.domains.iter().enumerate() {
            for axiom in declared
                .axioms
                .iter()
                .filter(|_| declared.standard || !declared.parameters.is_empty())
            {
                axiom.body.visit(&mut |part| match &part.kind {
                    Kind::DomainFunction(function, pattern) if function.domain != domain => {
                        extensions.push(Extension { domain, function: *function, pattern });
                    }
                    _ => {}
                });
            }
        }
        extensions
    }

    fn extend(&mut self, extensions: &[Extension], member: DomainMember, generics: &[Type]) {
        for extension in extensions.iter().filter(|extension| extension.function == member) {
            let mut bindings = vec![None; self.source.domains[extension.domain].parameters.len()];
            if extension
                .pattern
                .iter()
                .zip(generics)
                .all(|(own, actual)| own.matches(actual, &mut bindings))
            {
                let arguments =
                    bindings.into_iter().map(|ty| ty.unwrap_or(Head::Int.into())).collect();
                self.instances.domains.insert((extension.domain, arguments));
            }
        }
    }

    /// Numbering the `unique` constants of a type makes them differ without comparing all pairs.
    fn unique_constants(&mut self) {
        let mut by_type = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        for ((member, _), &id) in &self.instances.functions {
            let function = &self.source.domains[member.domain].functions[member.function];
            if function.role == Role::Unique {
                let ty = self.target[id].result.clone();
                let constant = At(function.name.span)
                    .expression(ExpressionKind::ApplyDomain(id, vec![]), ty.clone());
                by_type.entry(ty).or_default().push(constant);
            }
        }
        for (ty, constants) in by_type.into_iter().filter(|(_, constants)| constants.len() > 1) {
            let id = DomainFunctionId(self.target.domain_functions.len());
            let (name, result) = ("$unique".into(), ivl::Type::Int);
            self.target.domain_functions.push(ivl::DomainFunction {
                name,
                parameters: vec![ty],
                result,
                interpretation: None,
            });
            for (index, constant) in constants.into_iter().enumerate() {
                let at = At(constant.span);
                let number =
                    at.expression(ExpressionKind::ApplyDomain(id, vec![constant]), ivl::Type::Int);
                self.axiom(at.test(number, Operator::Equal, at.number(index, ivl::Type::Int)));
            }
        }
    }
}
