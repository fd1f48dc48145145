//! New symbols. They are named after the source, and numbered along the path: `x.f₀`, `x.f₁`.

use std::rc::Rc;

use heaplight_ivl::{Resource, Variable, is_generated, written_name};
use heaplight_logic::{Notation, Op, Sort, Term, subscript};
use heaplight_source::Span;

use super::knowledge::{NewSymbol, Why};
use super::questions::Decider;
use crate::budgets::BUDGETS;
use crate::path::site::Site;
use crate::path::symbols::Symbols;

/// What a new symbol is named after. The name is worked out only if a symbol is made.
#[derive(Clone, Copy)]
pub enum Hint<'a> {
    Word(&'a str),
    Location(Resource, &'a [Term]),
}

/// A location that takes more text than this is named after its resource alone.
const LONGEST_NAME: usize = 28;

impl Hint<'_> {
    fn name(self, terms: &Symbols) -> Rc<str> {
        let (resource, arguments) = match self {
            Hint::Word(word) => return written_name(word).into(),
            Hint::Location(resource, arguments) => (resource, arguments),
        };
        let name = terms.resource_name(resource);
        let mut text = match resource {
            _ if is_generated(name) || arguments.iter().any(|&it| terms[it].size > 5) => {
                return name.into();
            }
            Resource::Wand(_) => return name.into(),
            Resource::Field(_) => format!("{}.{name}", terms.show_operand(arguments[0])),
            Resource::Predicate(_) => {
                let arguments: Vec<_> = arguments.iter().map(|&it| terms.show(it)).collect();
                format!("{name}({})", arguments.join(", "))
            }
        };
        text.retain(|character| !matches!(character, '₀'..='₉' | '#'));
        if text.len() <= LONGEST_NAME { text.into() } else { name.into() }
    }
}

impl Decider {
    /// An arbitrary value. Under a quantifier it may differ for each value of the variables.
    pub fn fresh(&mut self, site: &Site, hint: Hint, sort: Sort) -> Term {
        self.fresh_application(hint, &site.binders, sort, None)
    }

    pub fn fresh_for(&mut self, site: &Site, variable: &Variable) -> Term {
        self.fresh(site, Hint::Word(&variable.name), self.terms.pure().sort(&variable.ty))
    }

    pub fn fresh_value(&mut self, site: &Site, resource: Resource, location: &[Term]) -> Term {
        self.fresh(site, Hint::Location(resource, location), self.terms.value_sort(resource))
    }

    pub fn fresh_table(&mut self, site: &Site, resource: Resource) -> Term {
        let terms = self.terms.clone();
        self.fresh(site, Hint::Word(terms.resource_name(resource)), terms.table_sort(resource))
    }

    /// An arbitrary positive amount.
    pub fn wildcard(&mut self, site: &Site) -> Term {
        self.wildcard_at(site, &[])
    }

    /// An arbitrary positive amount for each value of the variables.
    pub fn wildcard_at(&mut self, site: &Site, variables: &[Term]) -> Term {
        let arguments = [&*site.binders, variables].concat();
        // The tag keeps it apart from a variable `w` that gets the same number on another path.
        let wildcard = self.numbered("w".into(), "#wildcard", &arguments, Sort::Real, None);
        self.terms.mark_as_wildcard(wildcard);
        let mut fact = self.terms.less(self.terms.real(0), wildcard);
        if !variables.is_empty() {
            fact = self.terms.forall(variables, &[vec![wildcard]], fact);
        }
        self.add_fact(site.origin, fact, Why::Permissions);
        wildcard
    }

    /// Applies a new function. If a term determines it wholly, that is its `definition`.
    pub(in crate::path) fn fresh_application(
        &mut self,
        hint: Hint,
        arguments: &[Term],
        sort: Sort,
        definition: Option<Term>,
    ) -> Term {
        self.numbered(hint.name(&self.terms), "", arguments, sort, definition)
    }

    fn numbered(
        &mut self,
        hint: Rc<str>,
        tag: &str,
        arguments: &[Term],
        sort: Sort,
        definition: Option<Term>,
    ) -> Term {
        let count = self.knowledge.name_counts.get(&hint).copied().unwrap_or(0);
        self.knowledge.name_counts.insert_mut(hint.clone(), count + 1);
        let name = format!("{hint}{}{tag}", subscript(count));
        let term = self.terms.call(&name, Notation::Plain, arguments, sort);
        if let Some(supposed) = &mut self.knowledge.supposed
            && let Op::Apply(symbol) = self.terms[term].op
        {
            supposed.push_front_mut(NewSymbol { symbol, hint, definition });
        }
        term
    }

    pub(in crate::path) fn recall(&self, key: Term) -> Option<Term> {
        let memories = [&self.knowledge.memory, &self.knowledge.bound_memory];
        memories.iter().find_map(|memory| memory.names.get(&key).copied())
    }

    pub(in crate::path) fn remember(&mut self, key: Term, name: Term) {
        let has_variables = self.terms.any_has_variables(&[key, name]);
        self.knowledge.memory_for(has_variables).names.insert_mut(key, name);
    }

    /// A constant that equals the term, the same one each time. A term with variables stays.
    pub fn name(&mut self, origin: Span, term: Term, hint: Hint, why: Why) -> Term {
        if let Some(name) = self.recall(term) {
            return name;
        }
        if self.terms.has_variables(term) {
            return term;
        }
        let name = self.fresh_application(hint, &[], self.terms[term].sort, Some(term));
        self.remember(term, name);
        self.add_fact(origin, self.terms.equal(name, term), why);
        name
    }

    /// The term, or a name for it if it is long.
    pub fn shorten(&mut self, origin: Span, term: Term, hint: Hint) -> Term {
        if self.terms[term].size > BUDGETS.stored_term && self.terms.elements(term).is_none() {
            self.name(origin, term, hint, Why::Abbreviation)
        } else {
            term
        }
    }
}
