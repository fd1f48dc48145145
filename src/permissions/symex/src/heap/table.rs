//! Tables hold the values of many locations at once: those of a quantified chunk, of a whole
//! resource in one heap, or of a quantified permission's slot in a snapshot.

use std::rc::Rc;

use heaplight_ivl::Resource;
use heaplight_logic::{Notation, Op, Sort, Term};

use super::{Chunk, Claim, Heap, Unspoken, is_positive};
use crate::executor::Executor;
use crate::prove::Why;
use crate::scope::Scope;

impl Executor {
    pub fn table_sort(&self, resource: Resource) -> Sort {
        self.opaque_sort(&format!("Table#{resource:?}"))
    }

    /// The table's entry at the resource's formal variables.
    pub fn entry(&self, resource: Resource, table: Term) -> Term {
        self.terms.call(
            "entry",
            Notation::Lookup,
            &[&[table], &*self.formals(resource)].concat(),
            self.value_sort(resource),
        )
    }

    fn has_entry(&self, resource: Resource, table: Term) -> Term {
        self.terms.call(
            "has",
            Notation::Bookkeeping,
            &[&[table], &*self.formals(resource)].concat(),
            Sort::Bool,
        )
    }

    /// The value of every location in the chunks, as one entry. Unlike a choice among the chunks,
    /// that can serve as a trigger. The chunks are for one resource, and coexist under the guard.
    pub fn summary(&mut self, scope: &Scope, guard: Term, chunks: &[Rc<Chunk>]) -> Term {
        let (terms, resource) = (self.terms.clone(), chunks[0].claim.resource);
        if let [only] = chunks
            && only.claim.is_quantified()
        {
            return only.value;
        }
        let key = self.chunks_key("summary", guard, resource, chunks);
        if let Some(table) = self.recall(key) {
            return self.entry(resource, table);
        }
        let hint = self.resource_name(resource).to_owned();
        let table =
            self.fresh_application(&hint, &terms[key].free, self.table_sort(resource), None);
        self.remember(key, table);
        let (entry, formals) = (self.entry(resource, table), self.formals(resource));
        for (index, chunk) in chunks.iter().enumerate() {
            let Claim { ref arguments, amount, .. } = chunk.claim;
            let rivals = if chunk.claim.has_one_value() { &[] } else { &chunks[..index] };
            let is_first = terms.not(is_positive(&terms, self.sum_at(rivals, arguments)));
            let agreement = terms.equal(terms.substitute(entry, &formals, arguments), chunk.value);
            let fact =
                terms.implies(terms.all([guard, is_positive(&terms, amount), is_first]), agreement);
            self.state_fact(
                scope.origin,
                chunk.claim.everywhere(&terms, &[entry, chunk.value], fact),
                Why::Snapshot,
            );
        }
        entry
    }

    /// The amount held of the location that the formal variables are, as a term fit for a trigger.
    pub(super) fn total(&mut self, scope: &Scope, heap: &Heap, resource: Resource) -> Term {
        let (terms, formals) = (self.terms.clone(), self.formals(resource));
        let chunks: Vec<_> = heap.of(resource).cloned().collect();
        let key = self.chunks_key("total", Term::TRUE, resource, &chunks);
        if let Some(known) = self.recall(key) {
            return terms[known].arguments[0];
        }
        let hint = format!("perm.{}", self.resource_name(resource));
        let total = self.fresh_application(
            &hint,
            &[&terms[key].free, &*formals].concat(),
            Sort::Real,
            Some(key),
        );
        self.remember(key, self.closed(&formals, total));
        let definition = terms.equal(total, self.sum_at(&chunks, &formals));
        self.state_fact(
            scope.origin,
            terms.forall(&formals, &[vec![total]], definition),
            Why::Range,
        );
        total
    }

    fn chunks_key(
        &self,
        purpose: &str,
        guard: Term,
        resource: Resource,
        chunks: &[Rc<Chunk>],
    ) -> Term {
        let mut parts = vec![self.terms.constant(purpose, self.table_sort(resource)), guard];
        for chunk in chunks {
            parts.extend(chunk.claim.arguments.iter().chain([&chunk.claim.amount, &chunk.value]));
        }
        self.closed(&self.formals(resource), self.terms.intern(Op::Pattern, &parts))
    }

    /// The table that has the claim's locations, with their values in the chunks, and no others.
    pub fn slot_table(&mut self, scope: &Scope, claim: &Claim, chunks: &[Rc<Chunk>]) -> Term {
        let (terms, resource) = (self.terms.clone(), claim.resource);
        let hint = self.resource_name(resource).to_owned();
        let value = match chunks {
            [] => self.entry(resource, self.unused(self.table_sort(resource))),
            _ => self.summary(scope, self.state.heap.guard, chunks),
        };
        let key = self.table_key(claim, value);
        if let Some(table) = self.recall(key) {
            return table;
        }
        let table =
            self.fresh_application(&hint, &terms[key].free, self.table_sort(resource), Some(key));
        self.remember(key, table);
        let entry = self.entry(resource, table);
        let agreement = terms.implies(is_positive(&terms, claim.amount), terms.equal(entry, value));
        self.state_fact(scope.origin, claim.everywhere(&terms, &[entry], agreement), Why::Range);
        self.state_fact(scope.origin, self.has_exactly(claim, table), Why::Range);
        table
    }

    /// Says that a table from a snapshot has the locations of the claim that it is the slot for.
    pub fn open_table(&mut self, scope: &Scope, claim: &Claim, table: Term) {
        self.assume(scope, self.has_exactly(claim, table), Why::Snapshot);
        if scope.guard == Term::TRUE {
            self.remember(self.table_key(claim, self.entry(claim.resource, table)), table);
        }
    }

    fn table_key(&self, claim: &Claim, value: Term) -> Term {
        self.closed(
            &claim.arguments,
            self.terms.intern(Op::Pattern, &[is_positive(&self.terms, claim.amount), value]),
        )
    }

    fn has_exactly(&self, claim: &Claim, table: Term) -> Term {
        let has = self.has_entry(claim.resource, table);
        claim.everywhere(
            &self.terms,
            &[has],
            self.terms.equal(has, is_positive(&self.terms, claim.amount)),
        )
    }

    /// Lets Z3 see that the table equals another one for the same place in the source, if their
    /// entries are the same. That is what frames a function over quantified permissions.
    pub fn make_comparable(&mut self, scope: &Scope, resource: Resource, table: Term) {
        let (terms, sort, formals) =
            (self.terms.clone(), self.table_sort(resource), self.formals(resource));
        let fills = |table| {
            terms.call(
                &format!("fills#{}", scope.origin.start),
                Notation::Bookkeeping,
                &[table],
                Sort::Bool,
            )
        };
        self.state_fact(scope.origin, fills(table), Why::Snapshot);
        let tables = ["a#table", "b#table"].map(|name| terms.variable(name, sort));
        let mismatch = |(index, &formal): (usize, &Term)| {
            terms.call(
                &format!("mismatch#{index}"),
                Notation::Bookkeeping,
                &tables,
                terms[formal].sort,
            )
        };
        let mismatch: Vec<Term> = formals.iter().enumerate().map(mismatch).collect();
        let has = tables
            .map(|table| terms.substitute(self.has_entry(resource, table), &formals, &mismatch));
        let entries =
            tables.map(|table| terms.substitute(self.entry(resource, table), &formals, &mismatch));
        let agree = terms.and(
            terms.equal(has[0], has[1]),
            terms.implies(has[0], terms.equal(entries[0], entries[1])),
        );
        let axiom = terms.forall(
            &tables,
            &[tables.map(fills).to_vec()],
            terms.implies(agree, terms.equal(tables[0], tables[1])),
        );
        self.state.unspoken.push_front_mut(Unspoken::Extensionality(axiom));
    }

    /// What fills a slot for which no permission is held.
    pub fn unused(&self, sort: Sort) -> Term {
        self.terms.constant("–#unused", sort)
    }
}
