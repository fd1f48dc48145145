//! A value of an algebraic data type is a finite tree, so it is higher than its parts.

use heaplight_ivl::{DomainFunctionId, Program, Type};
use heaplight_logic::{CollectionOperator, Notation, Sort, Term};

use crate::fixed_heap::FixedHeap;

pub fn is_adt(program: &Program, ty: &Type) -> bool {
    program.constructors.iter().any(|&id| program[id].result == *ty)
}

pub fn height(heap: &FixedHeap, value: Term) -> Term {
    let name = format!("height#{:?}", heap.terms[value].sort);
    heap.terms.call(&name, Notation::Plain, &[value], Sort::Int)
}

/// For each constructor, that its value is higher than its arguments and their elements.
pub fn axioms(heap: &FixedHeap) -> Vec<Term> {
    let (program, terms, finite) = (heap.program, &heap.terms, finite_types(heap.program));
    let mut axioms = Vec::new();
    for &id in program.constructors.iter().filter(|&&id| is_finite(program, id, &finite)) {
        let types = &program[id].parameters;
        let parts: Vec<_> =
            types.iter().map(|ty| heap.bound_variable(heap.pure().sort(ty))).collect();
        let whole = heap.pure().apply_domain(program, id, &parts);
        let is_lower = |part| terms.less(height(heap, part), height(heap, whole));
        for (&part, ty) in parts.iter().zip(types) {
            if finite.contains(&ty) {
                axioms.push(terms.forall(&parts, &[vec![whole]], is_lower(part)));
            } else if matches!(ty, Type::Seq(element) if finite.contains(&&**element)) {
                let index = heap.bound_variable(Sort::Int);
                let element = terms.collection(CollectionOperator::Index, &[part, index]);
                let size = terms.collection(CollectionOperator::Size, &[part]);
                let exists =
                    terms.and(terms.less_equal(terms.int(0), index), terms.less(index, size));
                let fact = terms.implies(exists, is_lower(element));
                let variables = [&parts[..], &[index]].concat();
                axioms.push(terms.forall(&variables, &[vec![whole, element]], fact));
            }
        }
    }
    axioms
}

/// The ADTs that have a finite value. The others, such as that of streams, have no heights.
fn finite_types(program: &Program) -> Vec<&Type> {
    let mut finite = Vec::new();
    while let Some(&id) = program
        .constructors
        .iter()
        .find(|&&id| !finite.contains(&&program[id].result) && is_finite(program, id, &finite))
    {
        finite.push(&program[id].result);
    }
    finite
}

fn is_finite(program: &Program, constructor: DomainFunctionId, finite: &[&Type]) -> bool {
    program[constructor].parameters.iter().all(|ty| finite.contains(&ty) || !is_adt(program, ty))
}
