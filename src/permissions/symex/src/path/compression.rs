//! Heap compression (the Syxc talk, "State separation consequence I"):
//!
//! ```text
//! π ⊢ r = r′
//! ──────────────────────────────────────────────────────────────────
//! r.f ↦ v # p,  r′.f ↦ v′ # p′   become   r.f ↦ v # p + p′,  v = v′
//! ```

use std::rc::Rc;

use heaplight_logic::{Op, Term};
use rustc_hash::FxHashMap;

use super::events::Event;
use super::heap::chunk::{Chunk, Claim};
use super::running::Path;
use super::scope::Scope;
use crate::halt::Run;

/// Merges the chunks that a new fact shows to be for one location.
pub(crate) fn compress(path: &mut Path, scope: &Scope, fact: Term) -> Run {
    let terms = path.terms();
    if terms[fact].op != Op::Equal || !path.decider.settings.techniques.compression {
        return Ok(());
    }
    let compared = terms.compared_references(fact);
    if compared.is_empty() || compared.contains(&terms.null()) {
        return Ok(());
    }
    let heap = path.state.heap.clone();
    let mut first_at = FxHashMap::<_, Rc<Chunk>>::default();
    for chunk in heap.chunks().filter(|it| !it.claim.is_quantified() && it.claim.has_one_value()) {
        let roots = chunk.claim.arguments.iter().map(|&it| path.decider.representative(it));
        let location = (chunk.claim.resource, roots.collect::<Run<Vec<_>>>()?);
        let first = first_at.entry(location).or_insert_with(|| chunk.clone());
        if first.key != chunk.key
            && path.decider.knows(
                Term::TRUE,
                terms.all_equal(&first.claim.arguments, &chunk.claim.arguments),
            )?
        {
            let claim = Claim { arguments: first.claim.arguments.clone(), ..chunk.claim.clone() };
            let renamed = Chunk { claim, ..Chunk::clone(chunk) };
            path.state.heap.remove(chunk);
            path.state.heap.add_chunk(
                &mut path.decider,
                scope.site.origin,
                renamed,
                scope.amounts,
            )?;
            path.record(scope, Event::Merge([first.claim.clone(), chunk.claim.clone()].into()));
        }
    }
    Ok(())
}
