//! New symbols. They are named after the source, and numbered along the path: `x.f₀`, `x.f₁`.

use heaplight_ivl::{Resource, Variable};
use heaplight_logic::{Compound, Notation, Op, Sort, Term, subscript};
use heaplight_semantics::Pure;

use crate::executor::Executor;
use crate::prove::Why;
use crate::scope::Scope;
use crate::state::Topic;

/// Longer terms get a name before they are stored, so that a term never grows with the program.
const LARGEST_STORED: u32 = 24;
const LONGEST_HINT: usize = 28;

impl Executor {
    pub fn pure(&self) -> Pure<'_> {
        Pure(&self.terms)
    }

    pub fn opaque_sort(&self, name: &str) -> Sort {
        self.terms.sort(Compound::Uninterpreted(name.into()))
    }

    /// An arbitrary value. Under a quantifier it may differ for each value of the variables.
    pub fn fresh(&mut self, scope: &Scope, hint: &str, sort: Sort) -> Term {
        self.fresh_application(hint, &scope.binders, sort, None)
    }

    pub fn fresh_for(&mut self, scope: &Scope, variable: &Variable) -> Term {
        self.fresh(scope, &variable.name, self.pure().sort(&variable.ty))
    }

    /// Applies a new function. If a term determines it wholly, that is its `definition`.
    pub fn fresh_application(
        &mut self,
        hint: &str,
        arguments: &[Term],
        sort: Sort,
        definition: Option<Term>,
    ) -> Term {
        let (stem, tag) = hint.split_at(hint.find('#').unwrap_or(hint.len()));
        let count = self.state.name_counts.get(stem).copied().unwrap_or(0);
        self.state.name_counts.insert_mut(stem.into(), count + 1);
        let term = self.terms.call(
            &format!("{stem}{}{tag}", subscript(count)),
            Notation::Plain,
            arguments,
            sort,
        );
        if let (Op::Apply(symbol), false) = (self.terms[term].op, self.state.reserves.is_empty()) {
            self.state.package_symbols.push_front_mut((symbol, definition));
        }
        term
    }

    pub fn has_variables(&self, term: Term) -> bool {
        !self.terms[term].free.is_empty()
    }

    pub fn recall(&self, key: Term) -> Option<Term> {
        [&self.state.memory, &self.state.bound_memory]
            .iter()
            .find_map(|memory| memory.names.get(&key).copied())
    }

    pub fn remember(&mut self, key: Term, name: Term) {
        let has_variables = self.has_variables(key) || self.has_variables(name);
        self.state.memory_for(has_variables).names.insert_mut(key, name);
    }

    /// Whether the topic still has to be dealt with under this guard. From now on it has not.
    pub fn is_news(&mut self, topic: Topic, subject: Term, guard: Term) -> bool {
        let (terms, key) = (self.terms.clone(), (topic, subject));
        let known = terms.conjuncts(guard);
        let is_weaker =
            |&guard: &Term| terms.conjuncts(guard).iter().all(|part| known.contains(part));
        let memories = [&self.state.memory, &self.state.bound_memory];
        if memories.iter().filter_map(|memory| memory.said.get(&key)).flatten().any(is_weaker) {
            return false;
        }
        let has_variables = self.has_variables(subject) || self.has_variables(guard);
        let said = &mut self.state.memory_for(has_variables).said;
        said.insert_mut(key, said.get(&key).cloned().unwrap_or_default().push_front(guard));
        true
    }

    /// A constant that equals the term, the same one each time. A term with variables stays.
    pub fn name(
        &mut self,
        scope: &Scope,
        term: Term,
        hint: impl FnOnce(&Executor) -> String,
        why: Why,
    ) -> Term {
        if let Some(name) = self.recall(term).or(self.has_variables(term).then_some(term)) {
            return name;
        }
        let name = self.fresh_application(&hint(self), &[], self.terms[term].sort, Some(term));
        self.remember(term, name);
        self.state_fact(scope.origin, self.terms.equal(name, term), why);
        name
    }

    pub fn shorten(
        &mut self,
        scope: &Scope,
        term: Term,
        hint: impl FnOnce(&Executor) -> String,
    ) -> Term {
        if self.terms[term].size > LARGEST_STORED && self.terms.elements(term).is_none() {
            self.name(scope, term, hint, Why::Abbreviation)
        } else {
            term
        }
    }

    /// What to name the value at a location after.
    pub fn hint(&self, resource: Resource, arguments: &[Term]) -> String {
        let is_short = arguments.iter().all(|&argument| self.terms[argument].size < 6);
        let mut text =
            if is_short { self.show_location(resource, arguments) } else { String::new() };
        text.retain(|character| !matches!(character, '₀'..='₉' | '#'));
        match resource {
            Resource::Wand(_) => "wand".into(),
            Resource::Field(id) if self.shared.program[id].name.starts_with('$') => {
                self.resource_name(resource).into()
            }
            _ if is_short && text.len() <= LONGEST_HINT => text,
            _ => self.resource_name(resource).into(),
        }
    }

    pub fn resource_name(&self, resource: Resource) -> &str {
        let name = match resource {
            Resource::Field(id) => &*self.shared.program[id].name,
            Resource::Predicate(id) => &*self.shared.program[id].name,
            Resource::Wand(_) => "wand",
        };
        name.split('#').next().unwrap_or_default()
    }

    pub fn show_location(&self, resource: Resource, arguments: &[Term]) -> String {
        let shown = arguments.iter().map(|&argument| self.terms.show(argument));
        match resource {
            Resource::Field(_) => format!(
                "{}.{}",
                self.terms.show_operand(arguments[0]),
                self.resource_name(resource)
            ),
            Resource::Predicate(_) => format!(
                "{}({})",
                self.resource_name(resource),
                shown.collect::<Vec<_>>().join(", ")
            ),
            Resource::Wand(id) => {
                let pieces = &self.shared.program[id].pieces;
                let filled = shown.zip(&pieces[1..]).map(|(argument, piece)| argument + piece);
                pieces[0].clone() + &filled.collect::<String>()
            }
        }
    }
}
