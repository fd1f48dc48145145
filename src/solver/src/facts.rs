use std::rc::Rc;

use heaplight_logic::Term;
use heaplight_source::Span;

/// What is known on a path, as a persistent list: a copy is a pointer, and paths share their past.
#[derive(Clone, Default)]
pub struct Facts(Option<Rc<Link>>);

struct Link {
    fact: Fact,
    earlier: Facts,
    length: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub term: Term,
    pub origin: Span,
    /// Why it is known, in a word or two.
    pub reason: &'static str,
    /// Whether other paths part just before this fact. Z3 opens a scope there.
    pub branch: bool,
}

impl Facts {
    pub fn push(&mut self, fact: Fact) {
        let earlier = std::mem::take(self);
        self.0 = Some(Rc::new(Link { fact, length: earlier.len() + 1, earlier }));
    }

    /// These facts and one more, which has no place in the source.
    pub fn with(&self, term: Term) -> Facts {
        let mut facts = self.clone();
        facts.push(Fact { term, origin: Span::default(), reason: "assumed", branch: false });
        facts
    }

    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.length)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Fact> {
        std::iter::successors(self.0.as_deref(), |link| link.earlier.0.as_deref())
            .map(|link| &link.fact)
    }

    /// The facts after the first `length`, oldest first.
    pub fn since(&self, length: usize) -> Vec<Fact> {
        let mut facts: Vec<Fact> =
            self.newest_first().take(self.len().saturating_sub(length)).copied().collect();
        facts.reverse();
        facts
    }

    /// How many facts the two lists have from a common past.
    pub fn shared_length(&self, other: &Facts) -> usize {
        let (mut left, mut right) = (self, other);
        while let (Some(first), Some(second)) = (&left.0, &right.0) {
            match first.length.cmp(&second.length) {
                _ if Rc::ptr_eq(first, second) => return first.length,
                std::cmp::Ordering::Less => right = &second.earlier,
                _ => left = &first.earlier,
            }
        }
        0
    }
}

impl Drop for Facts {
    /// A loop, as dropping a long list link by link would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut link) = self.0.take().and_then(Rc::into_inner) {
            self.0 = link.earlier.0.take();
        }
    }
}
