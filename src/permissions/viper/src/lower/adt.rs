//! The axioms of algebraic data types.

use heaplight_ivl::{self as ivl, At, Operator, Variable};

use super::Lowering;
use crate::library;
use crate::syntax::*;
use crate::types::{Head, Type};

/// A constructor applied to variables.
struct Pattern {
    constructor: DomainMember,
    variables: Vec<Variable>,
    /// Each variable with its type.
    fields: Vec<(ivl::Expression, Type)>,
    value: ivl::Expression,
    at: At,
}

impl Pattern {
    fn destructor(&self, field: usize) -> DomainMember {
        DomainMember { function: self.constructor.function + 1 + field, ..self.constructor }
    }
}

impl Lowering<'_> {
    pub(super) fn discriminator(
        &mut self,
        constructor: DomainMember,
        operand: &Expression,
        at: At,
    ) -> ivl::Expression {
        let generics = operand.ty.substitute(&self.generics).arguments;
        let value = self.expression(operand);
        self.is_made_by(constructor, &generics, value, at)
    }

    fn tag(
        &mut self,
        domain: usize,
        generics: &[Type],
        value: ivl::Expression,
        at: At,
    ) -> ivl::Expression {
        let function = self.source.domains[domain].functions.len() - 1;
        self.apply(DomainMember { domain, function }, generics, vec![value], at)
    }

    fn is_made_by(
        &mut self,
        constructor: DomainMember,
        generics: &[Type],
        value: ivl::Expression,
        at: At,
    ) -> ivl::Expression {
        let earlier = &self.source.domains[constructor.domain].functions[..constructor.function];
        let number = earlier.iter().filter(|function| function.role == Role::Constructor).count();
        let tag = self.tag(constructor.domain, generics, value, at);
        at.test(tag, Operator::Equal, at.number(number, ivl::Type::Int))
    }

    fn patterns(&mut self, domain: usize, generics: &[Type]) -> Vec<Pattern> {
        let functions = self.source.domains[domain].functions.iter().enumerate();
        let pattern = |(function, declared): (usize, &DomainFunction)| {
            let (constructor, at) = (DomainMember { domain, function }, At(declared.name.span));
            let (mut variables, mut fields) = (Vec::new(), Vec::new());
            for (name, written) in &declared.parameters {
                let ty = written.ty.substitute(generics);
                let name = name.as_ref().map_or("".into(), |name| name.name.clone());
                let variable = Variable { name, ty: self.ty(&ty) };
                fields.push((at.variable(&variable), ty));
                variables.push(variable);
            }
            let arguments = fields.iter().map(|(field, _)| field.clone()).collect();
            let value = self.apply(constructor, generics, arguments, at);
            Pattern { constructor, variables, fields, value, at }
        };
        functions.filter(|(_, function)| function.role == Role::Constructor).map(pattern).collect()
    }

    fn for_each_value(&mut self, pattern: &Pattern, facts: &[ivl::Expression]) {
        let at = pattern.at;
        if !facts.is_empty() {
            self.axiom(at.forall(
                &pattern.variables,
                vec![vec![pattern.value.clone()]],
                at.all(facts),
            ));
        }
    }

    pub(super) fn adt_axioms(&mut self, domain: usize, generics: &[Type]) {
        let patterns = self.patterns(domain, generics);
        let Some(first) = patterns.first() else { return };
        let at = At(self.source.domains[domain].name.span);
        let variable = Variable { name: "value#".into(), ty: first.value.ty.clone() };
        let value = at.variable(&variable);
        let mut triggers = vec![vec![self.tag(domain, generics, value.clone(), at)]];
        let mut cases = Vec::new();
        for pattern in &patterns {
            let mut facts =
                vec![self.is_made_by(pattern.constructor, generics, pattern.value.clone(), at)];
            let mut parts = Vec::new();
            for (index, (field, _)) in pattern.fields.iter().enumerate() {
                let got = self.apply(
                    pattern.destructor(index),
                    generics,
                    vec![pattern.value.clone()],
                    at,
                );
                facts.push(at.test(got, Operator::Equal, field.clone()));
                parts.push(self.apply(
                    pattern.destructor(index),
                    generics,
                    vec![value.clone()],
                    at,
                ));
            }
            self.for_each_value(pattern, &facts);
            triggers.extend(parts.iter().map(|part| vec![part.clone()]));
            let rebuilt = self.apply(pattern.constructor, generics, parts, at);
            cases.push(at.test(value.clone(), Operator::Equal, rebuilt));
        }
        self.axiom(at.forall(&[variable], triggers, at.any(&cases)));
    }

    /// Adds what ADTs contribute to an instance of `decreasing` or `contains`.
    pub(super) fn adt_extensions(&mut self, member: DomainMember, generics: &[Type]) {
        let Some(whole @ Type { head: Head::Named(name), .. }) = generics.last() else { return };
        let domains = &self.source.domains;
        let Some(adt) = domains.iter().position(|it| it.is_adt && it.name.name == *name) else {
            return;
        };
        if Some(member) == self.library_function(library::ORDER, "decreasing") {
            self.structural_order(member, adt, whole);
        } else if Some(member) == self.library_function(library::CONTAINS, "contains")
            && let Some(derivation) = domains[adt].derives.first()
        {
            self.containment(member, adt, derivation, generics);
        }
    }

    /// A value is larger than its parts of the same type. If each constructor has such a part, that
    /// order would descend for ever.
    fn structural_order(&mut self, decreasing: DomainMember, adt: usize, whole: &Type) {
        let generics = std::slice::from_ref(whole);
        let at = At(self.source.domains[adt].name.span);
        let patterns = self.patterns(adt, &whole.arguments);
        let has_base = patterns.iter().any(|it| it.fields.iter().all(|(_, ty)| ty != whole));
        for pattern in patterns.into_iter().filter(|_| has_base) {
            let parts = pattern.fields.iter().filter(|(_, ty)| ty == whole);
            let smaller = |(part, _): &(ivl::Expression, _)| {
                self.apply(decreasing, generics, vec![part.clone(), pattern.value.clone()], at)
            };
            let facts: Vec<_> = parts.map(smaller).collect();
            self.for_each_value(&pattern, &facts);
        }
        self.transitivity(decreasing, [whole; 3], at);
        if let Some(bounded) = self.library_function(library::ORDER, "bounded") {
            let variable = Variable { name: "value".into(), ty: self.ty(whole) };
            let fact = self.apply(bounded, generics, vec![at.variable(&variable)], at);
            self.axiom(at.forall(&[variable], vec![vec![fact.clone()]], fact));
        }
    }

    /// A value contains its parts, and all that they contain.
    fn containment(
        &mut self,
        contains: DomainMember,
        adt: usize,
        derivation: &Derivation,
        generics: &[Type],
    ) {
        let ([part, whole], at) = (generics, At(derivation.name.span)) else { return };
        let mut middles = Vec::new();
        for pattern in self.patterns(adt, &whole.arguments) {
            let mut facts = Vec::new();
            for (variable, (field, ty)) in pattern.variables.iter().zip(&pattern.fields) {
                if derivation.without.iter().any(|excluded| excluded.name == variable.name) {
                    continue;
                }
                if ty == part {
                    facts.push(self.apply(
                        contains,
                        generics,
                        vec![field.clone(), pattern.value.clone()],
                        at,
                    ));
                }
                if matches!(ty.head, Head::Named(_)) && !middles.contains(ty) {
                    middles.push(ty.clone());
                }
            }
            self.for_each_value(&pattern, &facts);
        }
        for middle in middles.iter() {
            self.transitivity(contains, [part, middle, whole], at);
        }
    }

    fn transitivity(&mut self, relation: DomainMember, types: [&Type; 3], at: At) {
        let variables = [(0, "inner"), (1, "middle"), (2, "outer")]
            .map(|(index, name)| Variable { name: name.into(), ty: self.ty(types[index]) });
        let generics = self.source.domains[relation.domain].parameters.len();
        let [first, second, both] = [[0, 1], [1, 2], [0, 2]].map(|pair| {
            let arguments = pair.map(|index| at.variable(&variables[index])).into();
            self.apply(
                relation,
                &pair.map(|index| types[index].clone())[..generics.min(2)],
                arguments,
                at,
            )
        });
        let steps = vec![first, second];
        self.axiom(at.forall(&variables, vec![steps.clone()], at.given(&steps, both)));
    }
}
