use heaplight_ivl::Resource;
use heaplight_ivl::is_generated;
use heaplight_logic::Term;
use heaplight_symex::{Chunk, Claim, Heap, StepKind};
use num_traits::ToPrimitive;

use super::types::{AmountView, Change, ChunkKind, ChunkView};
use crate::symex::run::Viewer;

impl Viewer<'_> {
    pub(in crate::symex) fn kept_chunks<'a>(
        &self,
        heaps: impl IntoIterator<Item = &'a Heap>,
    ) -> Vec<ChunkView> {
        let mut views: Vec<_> = heaps
            .into_iter()
            .flat_map(Heap::chunks)
            .map(|chunk| self.chunk_view(chunk, Change::Kept))
            .collect();
        views.sort_by_cached_key(|view| view.key);
        views
    }

    /// In the order in which the chunks came, with the removed ones in their places.
    pub(in crate::symex) fn changed_chunks(
        &self,
        before: &Heap,
        after: &Heap,
        kind: StepKind,
    ) -> Vec<ChunkView> {
        let view = |chunk: &Chunk| match before.find(chunk) {
            None => self.chunk_view(chunk, Change::Added),
            Some(old) if old.claim.amount != chunk.claim.amount => ChunkView {
                previous_amount: Some(self.amount_view(&old.claim)),
                ..self.chunk_view(chunk, Change::Changed)
            },
            Some(old) => self.chunk_view(
                chunk,
                if old.value == chunk.value { Change::Kept } else { Change::Changed },
            ),
        };
        let removed = before
            .chunks()
            .filter(|chunk| after.find(chunk).is_none())
            .map(|chunk| self.chunk_view(chunk, Change::Removed));
        let mut views: Vec<ChunkView> =
            after.chunks().map(|chunk| view(chunk)).chain(removed).collect();
        views.sort_by_cached_key(|view| view.key);
        link(&mut views, kind);
        views
    }

    fn chunk_view(&self, chunk: &Chunk, change: Change) -> ChunkView {
        let claim = &chunk.claim;
        let arguments = claim.range.as_ref().map_or(&*claim.arguments, |range| &range.arguments);
        ChunkView {
            key: chunk.key,
            kind: match claim.resource {
                Resource::Field(_) => ChunkKind::Field,
                Resource::Predicate(_) => ChunkKind::Predicate,
                Resource::Wand(_) => ChunkKind::Wand,
            },
            location: self.show_location(claim.resource, arguments),
            range: self.show_range(claim),
            taken: chunk.taken.reverse().iter().map(|part| self.show_part(part)).collect(),
            value: self.terms.show(chunk.value_at(self.terms, arguments)),
            amount: self.amount_view(claim),
            previous_amount: None,
            change,
            into: None,
            out_of: None,
            origin: chunk.origin,
            bookkeeping: is_generated(self.terms.resource_name(claim.resource)),
        }
    }

    fn show_range(&self, claim: &Claim) -> Option<String> {
        let range = claim.range.as_ref()?;
        let variables: Vec<String> =
            range.variables.iter().map(|&variable| self.terms.show(variable)).collect();
        Some(format!("∀ {}. {}", variables.join(", "), self.terms.show(range.condition)))
    }

    fn show_part(&self, claim: &Claim) -> String {
        let location = self.show_location(
            claim.resource,
            claim.range.as_ref().map_or(&*claim.arguments, |range| &range.arguments),
        );
        let amount = self.amount_view(claim);
        let share =
            if amount.share == Some(1.0) { String::new() } else { format!(" # {}", amount.text) };
        self.show_range(claim)
            .map_or(format!("{location}{share}"), |range| format!("{range}: {location}{share}"))
    }

    /// A quantified chunk shows the amount that each location had at first; the rest is in `taken`.
    fn amount_view(&self, claim: &Claim) -> AmountView {
        self.show_amount(claim.range.as_ref().map_or(claim.amount, |range| range.amount))
    }

    pub(in crate::symex) fn show_amount(&self, amount: Term) -> AmountView {
        let terms = self.terms;
        let share = terms.as_number(amount).and_then(ToPrimitive::to_f64);
        let text = if share.is_some() && self.shared.program.percentages {
            format!("{}%", terms.show(terms.multiply(terms.real(100), amount)))
        } else {
            terms.show(amount)
        };
        AmountView { text, share }
    }
}

/// Says where the chunks of a fold went to, or where those of an unfold came from.
fn link(views: &mut [ChunkView], kind: StepKind) {
    let is_container = |view: &ChunkView| view.kind != ChunkKind::Field;
    let has_grown = |view: &ChunkView| {
        view.change == Change::Added
            || view.previous_amount.as_ref().is_some_and(|old| old.share < view.amount.share)
    };
    let has_shrunk = |view: &ChunkView| {
        view.change == Change::Removed || (view.previous_amount.is_some() && !has_grown(view))
    };
    match kind {
        StepKind::Fold | StepKind::Package | StepKind::Merge => {
            let target = views
                .iter()
                .rfind(|view| has_grown(view) && (kind == StepKind::Merge || is_container(view)))
                .map(|view| view.key);
            for view in views.iter_mut().filter(|view| view.change == Change::Removed) {
                view.into = target;
            }
        }
        StepKind::Unfold | StepKind::Apply => {
            let wanted =
                if kind == StepKind::Apply { ChunkKind::Wand } else { ChunkKind::Predicate };
            let source = views
                .iter()
                .find(|view| has_shrunk(view) && view.kind == wanted)
                .map(|view| view.key);
            for view in views.iter_mut().filter(|view| view.change == Change::Added) {
                view.out_of = source;
            }
        }
        _ => {}
    }
}
