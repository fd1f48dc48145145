//! Tables hold the values of many locations at once: those of a quantified chunk, of a whole
//! resource in one heap, or of a quantified permission's slot in a snapshot. They are the field
//! value functions of Müller, Schwerhoff and Summers, "Automatic Verification of Iterated
//! Separating Conjunctions using Symbolic Execution" (CAV 2016).

use std::rc::Rc;

use heaplight_ivl::Resource;
use heaplight_logic::{Notation, Op, Sort, Term};
use heaplight_source::Span;

use super::chunk::{Chunk, Claim, sum_at};
use crate::path::decider::knowledge::{Deferred, Why};
use crate::path::decider::names::Hint;
use crate::path::decider::questions::Decider;
use crate::path::licence::Licence;
use crate::path::site::Site;
use crate::path::symbols::Symbols;

/// The value of every location in the chunks, as one entry. Unlike a choice among the chunks, that
/// can serve as a trigger. The chunks are for one resource, and coexist under the guard.
pub(super) fn summary(
    decider: &mut Decider,
    origin: Span,
    guard: Term,
    chunks: &[Rc<Chunk>],
) -> Term {
    if let [only] = chunks
        && only.claim.is_quantified()
        && matches!(decider.terms[only.value].op, Op::Apply(_))
    {
        return only.value;
    }
    let terms = decider.terms.clone();
    let resource = chunks[0].claim.resource;
    let key = chunks_key(&terms, "summary", guard, resource, chunks);
    if let Some(table) = decider.recall(key) {
        return terms.entry(resource, table);
    }
    let entry = terms.entry(resource, new_table(decider, resource, key, None));
    for (index, chunk) in chunks.iter().enumerate() {
        let Claim { ref arguments, amount, .. } = chunk.claim;
        let rivals = if chunk.claim.has_one_value() { &[] } else { &chunks[..index] };
        let is_first = terms.not(terms.is_positive(sum_at(&terms, rivals, arguments)));
        let agreement =
            terms.equal(terms.substitute(entry, &terms.formals(resource), arguments), chunk.value);
        let fact =
            terms.implies(terms.all([guard, terms.is_positive(amount), is_first]), agreement);
        decider.add_fact(
            origin,
            chunk.claim.everywhere(&terms, &[entry, chunk.value], fact),
            Why::Snapshot,
        );
    }
    entry
}

fn new_table(
    decider: &mut Decider,
    resource: Resource,
    key: Term,
    definition: Option<Term>,
) -> Term {
    let terms = decider.terms.clone();
    let hint = Hint::Word(terms.resource_name(resource));
    let table =
        decider.fresh_application(hint, &terms[key].free, terms.table_sort(resource), definition);
    decider.remember(key, table);
    table
}

/// The amount held of the location that the formal variables are, as a term fit for a trigger.
pub(super) fn total(
    decider: &mut Decider,
    origin: Span,
    resource: Resource,
    chunks: &[Rc<Chunk>],
) -> Term {
    let terms = decider.terms.clone();
    let key = chunks_key(&terms, "total", Term::TRUE, resource, chunks);
    if let Some(known) = decider.recall(key) {
        return terms.parts_of_key(known)[0];
    }
    let formals = terms.formals(resource);
    let hint = format!("perm.{}", terms.resource_name(resource));
    let arguments = [&terms[key].free, &*formals].concat();
    let total = decider.fresh_application(Hint::Word(&hint), &arguments, Sort::Real, Some(key));
    decider.remember(key, terms.key(&formals, &[total]));
    let definition = terms.equal(total, sum_at(&terms, chunks, &formals));
    decider.add_fact(origin, terms.forall(&formals, &[vec![total]], definition), Why::Range);
    total
}

fn chunks_key(
    terms: &Symbols,
    purpose: &str,
    guard: Term,
    resource: Resource,
    chunks: &[Rc<Chunk>],
) -> Term {
    let mut parts = vec![terms.constant(purpose, terms.table_sort(resource)), guard];
    for chunk in chunks {
        parts.extend(chunk.claim.arguments.iter().chain([&chunk.claim.amount, &chunk.value]));
    }
    terms.key(&terms.formals(resource), &parts)
}

/// The table that has the claim's locations, with their values in the chunks, and no others.
pub fn slot_table(
    decider: &mut Decider,
    origin: Span,
    guard: Term,
    claim: &Claim,
    chunks: &[Rc<Chunk>],
) -> Term {
    let terms = decider.terms.clone();
    let resource = claim.resource;
    let value = match chunks {
        [] => terms.entry(resource, terms.unused(terms.table_sort(resource))),
        _ => summary(decider, origin, guard, chunks),
    };
    let key = table_key(&terms, claim, value);
    if let Some(table) = decider.recall(key) {
        return table;
    }
    let table = new_table(decider, resource, key, Some(key));
    let entry = terms.entry(resource, table);
    let agreement = terms.implies(terms.is_positive(claim.amount), terms.equal(entry, value));
    decider.add_fact(origin, claim.everywhere(&terms, &[entry], agreement), Why::Range);
    decider.add_fact(origin, has_exactly(&terms, claim, table), Why::Range);
    table
}

/// Says that a table from a snapshot has the locations of the claim that it is the slot for.
pub fn open_table(
    decider: &mut Decider,
    licence: Licence,
    site: &Site,
    claim: &Claim,
    table: Term,
) {
    let terms = decider.terms.clone();
    decider.assume(licence, site, has_exactly(&terms, claim, table), Why::Snapshot);
    if terms.and(site.guard, licence.guard()) == Term::TRUE {
        decider.remember(table_key(&terms, claim, terms.entry(claim.resource, table)), table);
    }
}

fn table_key(terms: &Symbols, claim: &Claim, value: Term) -> Term {
    terms.key(&claim.arguments, &[terms.is_positive(claim.amount), value])
}

fn has_exactly(terms: &Symbols, claim: &Claim, table: Term) -> Term {
    let has = terms.has_entry(claim.resource, table);
    claim.everywhere(terms, &[has], terms.equal(has, terms.is_positive(claim.amount)))
}

/// Lets Z3 see that the table equals another one for the same place in the source, if their
/// entries are the same. That is what frames a function over quantified permissions.
pub fn make_comparable(decider: &mut Decider, origin: Span, resource: Resource, table: Term) {
    let terms = decider.terms.clone();
    let fills = |table| {
        terms.call(&format!("fills#{}", origin.start), Notation::Bookkeeping, &[table], Sort::Bool)
    };
    decider.add_fact(origin, fills(table), Why::Snapshot);
    let formals = terms.formals(resource);
    let tables =
        ["a#table", "b#table"].map(|name| terms.variable(name, terms.table_sort(resource)));
    let mismatch = |(index, &formal): (usize, &Term)| {
        terms.call(&format!("mismatch#{index}"), Notation::Bookkeeping, &tables, terms[formal].sort)
    };
    let mismatch: Vec<Term> = formals.iter().enumerate().map(mismatch).collect();
    let has = tables.map(|it| terms.substitute(terms.has_entry(resource, it), &formals, &mismatch));
    let entries = tables.map(|it| terms.substitute(terms.entry(resource, it), &formals, &mismatch));
    let agree = terms.and(
        terms.equal(has[0], has[1]),
        terms.implies(has[0], terms.equal(entries[0], entries[1])),
    );
    let are_equal = terms.implies(agree, terms.equal(tables[0], tables[1]));
    let axiom = terms.forall(&tables, &[tables.map(fills).to_vec()], are_equal);
    decider.knowledge.deferred.push_front_mut(Deferred::Extensionality(axiom));
}
