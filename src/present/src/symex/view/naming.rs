//! Speaks of symbolic values in the program's own words: `x.next` where the state says `x.next₁`.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_ivl::{Program, Resource};
use heaplight_ivl::{is_generated, written_name};
use heaplight_logic::{Op, Term};
use heaplight_symex::{Chunk, Claim, Heap, Store, Symbols};

use crate::symex::run::Viewer;

/// How many fields deep a name may go.
const LONGEST_PATH: usize = 4;

#[derive(Clone)]
pub(in crate::symex) struct Naming<'a> {
    terms: &'a Symbols,
    program: &'a Program,
    /// The user's variables and their values, in the order of declaration.
    pub variables: Vec<(String, Term)>,
    names: BTreeMap<Term, String>,
}

impl<'a> Naming<'a> {
    /// Names each symbol that a variable holds after the first such variable.
    pub fn new(viewer: Viewer<'a>, store: &Store) -> Naming<'a> {
        let own = store.entries().into_iter().filter(|(name, _)| !is_generated(name));
        let mut naming = Naming {
            terms: viewer.terms,
            program: &viewer.shared.program,
            variables: own.map(|(name, value)| (written_name(name).into(), value)).collect(),
            names: BTreeMap::from([(viewer.terms.null(), "null".into())]),
        };
        for (name, value) in naming.variables.clone() {
            naming.name(value, name);
        }
        naming
    }

    /// Also names the values of the fields that the named objects lead to, and lists those fields.
    pub fn through(&mut self, heap: &Heap) -> Vec<(String, Term)> {
        let is_shown = |chunk: &&Rc<Chunk>| match chunk.claim.resource {
            Resource::Field(id) => {
                !is_generated(&self.program[id].name) && !chunk.claim.is_quantified()
            }
            _ => false,
        };
        let mut waiting: Vec<_> = heap.chunks().filter(is_shown).collect();
        waiting.sort_by_cached_key(|chunk| chunk.key);
        let mut fields = Vec::new();
        for _ in 0..LONGEST_PATH {
            let is_named =
                |chunk: &mut &Rc<Chunk>| self.names.contains_key(&chunk.claim.arguments[0]);
            for chunk in waiting.extract_if(.., is_named).collect::<Vec<_>>() {
                let location = self.location(&chunk.claim);
                self.name(chunk.value, location.clone());
                fields.push((location, chunk.value));
            }
        }
        fields
    }

    fn name(&mut self, value: Term, name: String) {
        let node = &self.terms[value];
        if matches!(node.op, Op::Apply(_)) && node.arguments.is_empty() {
            self.names.entry(value).or_insert(name);
        }
    }

    pub fn name_of(&self, value: Term) -> Option<&str> {
        self.names.get(&value).map(String::as_str)
    }

    pub fn show(&self, term: Term) -> String {
        self.terms.show(self.renamed(term))
    }

    fn renamed(&self, term: Term) -> Term {
        self.terms.rewrite(term, |part| {
            if part == self.terms.null() {
                return None;
            }
            let name = self.names.get(&part)?;
            Some(self.terms.constant(&format!("{name}#source"), self.terms[part].sort))
        })
    }

    /// Such as `x.f` or `list(x)`.
    pub fn location(&self, claim: &Claim) -> String {
        let arguments = claim.range.as_ref().map_or(&*claim.arguments, |range| &range.arguments);
        let texts = arguments.iter().map(|&argument| self.show(argument));
        match claim.resource {
            Resource::Field(id) => {
                let receiver = self.terms.show_operand(self.renamed(arguments[0]));
                format!("{receiver}.{}", written_name(&self.program[id].name))
            }
            Resource::Predicate(id) => {
                format!(
                    "{}({})",
                    written_name(&self.program[id].name),
                    texts.collect::<Vec<_>>().join(", ")
                )
            }
            Resource::Wand(id) => {
                let pieces = &self.program[id].pieces;
                let mut wand = pieces[0].clone();
                for ((text, &argument), piece) in texts.zip(arguments).zip(&pieces[1..]) {
                    // A whole permission is written without its amount.
                    match wand.strip_suffix(", ") {
                        Some(start) if argument == self.terms.real(1) => wand.truncate(start.len()),
                        _ => wand += &text,
                    }
                    wand += piece;
                }
                wand
            }
        }
    }

    /// The bound variables and the condition of a quantified claim.
    pub fn range(&self, claim: &Claim) -> Option<(String, String)> {
        let range = claim.range.as_ref()?;
        let variables: Vec<_> = range.variables.iter().map(|&it| self.terms.show(it)).collect();
        Some((variables.join(", "), self.show(range.condition)))
    }

    /// None for a whole permission.
    pub fn fraction(&self, claim: &Claim) -> Option<String> {
        let amount = claim.range.as_ref().map_or(claim.amount, |range| range.amount);
        (amount != self.terms.real(1)).then(|| self.show(amount))
    }

    /// As Viper writes it, such as `acc(x.f, 1/2)`.
    pub fn assertion(&self, claim: &Claim) -> String {
        let location = self.location(claim);
        let access = match self.fraction(claim) {
            Some(amount) if claim.has_one_value() => format!("acc({location}, {amount})"),
            _ if claim.is_field() => format!("acc({location})"),
            _ => location,
        };
        match self.range(claim) {
            Some((variables, condition)) => format!("∀ {variables}. {condition} ⇒ {access}"),
            None => access,
        }
    }

    /// As separation logic writes it, such as `x.f ↦ 3` or `[1/2] list(x)`.
    pub fn chunk(&self, chunk: &Chunk) -> String {
        let whole = self.resource(&chunk.claim, Some(chunk.value));
        let taken = chunk.taken.reverse();
        taken.iter().fold(whole, |rest, part| format!("{rest} ∖ {}", self.resource(part, None)))
    }

    /// The value is left out where it is only known as a table.
    pub fn resource(&self, claim: &Claim, value: Option<Term>) -> String {
        let location = self.location(claim);
        let text = match (claim.resource, value) {
            (Resource::Field(_), Some(value)) if !claim.is_quantified() => {
                format!("{location} ↦ {}", self.show(value))
            }
            (Resource::Field(_), _) => format!("{location} ↦ _"),
            (Resource::Predicate(_), _) => location,
            (Resource::Wand(_), _) => format!("({})", location.replace("--*", "−∗")),
        };
        let text = self.fraction(claim).map_or(text.clone(), |amount| format!("[{amount}] {text}"));
        match self.range(claim) {
            Some((variables, condition)) => format!("(⊛ {variables} : {condition}. {text})"),
            None => text,
        }
    }
}
