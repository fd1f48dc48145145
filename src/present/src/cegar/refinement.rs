//! A refinement: the path, its prefixes side by side, and the precision.

use std::collections::BTreeSet;

use heaplight_reach::Pick;
use heaplight_reach::cegar::prefix::{Interpolants, Prefix, Score, Technique, class_of, weight};
use heaplight_reach::cegar::refinement::{Basis, Refinement};
use heaplight_reach::program::Class;
use heaplight_reach::session::RecordedRefinement;
use heaplight_source::Span;
use heaplight_trace::StepName;
use serde::Serialize;
use ts_rs::TS;

use super::words::{Views, item_name, location_name, move_text, preference, show_formula};

const PREFIXES_PER_PAGE: usize = 8;
/// Of a longer path, only the moves that matter to some prefix are shown.
const SHORT_PATH: usize = 30;
const MOST_ROWS: usize = 120;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RefinementView {
    pub name: StepName,
    pub is_waiting: bool,
    pub rows: Vec<PathRow>,
    pub prefixes: Vec<PrefixView>,
    pub prefix_count: u32,
    pub page: u32,
    pub pages: u32,
    /// The precision afterwards.
    pub precision: Vec<PrecisionEntry>,
}

/// A move, and the position behind it.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PathRow {
    pub position: u32,
    /// How many moves before it are left out.
    pub skipped: u32,
    pub text: String,
    pub span: Span,
    pub location: String,
    pub is_loop_head: bool,
    /// The interpolant that the user gave for this position.
    pub typed: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PrefixView {
    pub number: u32,
    /// The text of the choice that picks it.
    pub choice: String,
    /// Where its interpolants come from, in a few words.
    pub origin: &'static str,
    /// It is no prefix, but the path itself.
    pub is_whole_path: bool,
    pub score: Score,
    pub variables: Vec<ScoredVariable>,
    /// Why it was taken, or would be.
    pub reason: Option<String>,
    /// One for each row, as far as the prefix goes.
    pub cells: Vec<PrefixCell>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ScoredVariable {
    pub name: String,
    pub class: Class,
    pub weight: Option<u32>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PrefixCell {
    pub is_sliced: bool,
    pub is_contradiction: bool,
    pub interpolant: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PrecisionEntry {
    pub text: String,
    /// Where a predicate is kept. Values are tracked everywhere.
    pub location: Option<String>,
    pub is_new: bool,
}

impl Views<'_> {
    /// Without a page, the one that has the selected prefix.
    pub fn refinement_view(&self, index: u32, page: Option<u32>) -> Option<RefinementView> {
        let recorded = self.recording?.refinements.get(index as usize)?;
        let (refinement, program) = (&recorded.refinement, self.program());
        let reason = preference(self.task.settings.select);
        let taken = match refinement.basis {
            Basis::Selected(index) if refinement.prefixes.len() == 1 => {
                Some((index, "Selected: it is the only one".into()))
            }
            Basis::Selected(index) => Some((index, format!("Selected: {reason}"))),
            Basis::Waiting(index) => Some((index, format!("Suggested: {reason}"))),
            Basis::Chosen(index) => Some((index, "Your choice".to_string())),
            Basis::Typed { .. } => None,
        };
        let pages = refinement.prefixes.len().div_ceil(PREFIXES_PER_PAGE);
        let own_page = taken.as_ref().map_or(0, |taken| taken.0 / PREFIXES_PER_PAGE);
        let page = page.map_or(own_page, |page| (page as usize).min(pages - 1));
        let listed = || {
            refinement
                .prefixes
                .iter()
                .enumerate()
                .skip(page * PREFIXES_PER_PAGE)
                .take(PREFIXES_PER_PAGE)
        };
        let moves = notable_moves(refinement, listed().map(|entry| entry.1));
        let row = |(row, &index): (usize, &usize)| {
            let step = &refinement.path.moves[index];
            PathRow {
                position: index as u32 + 1,
                skipped: (index - row.checked_sub(1).map_or(0, |above| moves[above] + 1)) as u32,
                text: move_text(program, step.edge, step.kind),
                span: program[step.edge].span,
                location: location_name(step.to.location),
                is_loop_head: program[step.to.location].is_loop_head,
                typed: match &refinement.basis {
                    Basis::Typed { position, interpolant } if *position == index + 1 => {
                        Some(program.show_expression(interpolant))
                    }
                    _ => None,
                },
            }
        };
        let prefix = |(index, prefix)| {
            let reason = taken.clone().filter(|taken| taken.0 == index).map(|taken| taken.1);
            self.prefix_view(index, prefix, &moves, reason)
        };
        Some(RefinementView {
            name: recorded.name.clone(),
            is_waiting: matches!(refinement.basis, Basis::Waiting(_)),
            rows: moves.iter().enumerate().map(row).collect(),
            prefixes: listed().map(prefix).collect(),
            prefix_count: refinement.prefixes.len() as u32,
            page: page as u32,
            pages: pages as u32,
            precision: self.precision_view(recorded),
        })
    }

    fn prefix_view(
        &self,
        index: usize,
        prefix: &Prefix,
        moves: &[usize],
        reason: Option<String>,
    ) -> PrefixView {
        let variable = |&item| {
            let class = class_of(self.task, item);
            ScoredVariable { name: item_name(self.program(), item), class, weight: weight(class) }
        };
        let cell = |&index: &usize| PrefixCell {
            is_sliced: prefix.is_sliced(index),
            is_contradiction: index == prefix.end,
            interpolant: show_formula(
                self.program(),
                &prefix.interpolant(&self.task.flow, index + 1),
            ),
        };
        PrefixView {
            number: index as u32 + 1,
            choice: Pick::Prefix(index).to_string(),
            origin: match prefix.technique() {
                None => "values",
                Some(Technique::Weakest) => "weakest preconditions",
                Some(Technique::Farkas) => "Farkas’ lemma",
                Some(Technique::Generalised { .. }) => "Farkas’ lemma, for any number of rounds",
            },
            is_whole_path: prefix.contradictions.is_empty(),
            score: prefix.score,
            variables: prefix.items.iter().map(variable).collect(),
            reason,
            cells: moves.iter().take_while(|&&index| index <= prefix.end).map(cell).collect(),
        }
    }

    fn precision_view(&self, recorded: &RecordedRefinement) -> Vec<PrecisionEntry> {
        let (refinement, program) = (&recorded.refinement, self.program());
        let items = recorded.items.iter().map(|item| PrecisionEntry {
            text: item_name(program, *item),
            location: None,
            is_new: refinement.new_items.contains(item),
        });
        let predicates = recorded.predicates.iter().map(|entry| PrecisionEntry {
            text: program.show_expression(&entry.1),
            location: Some(location_name(entry.0)),
            is_new: refinement.new_predicates.contains(entry),
        });
        items.chain(predicates).collect()
    }
}

/// The indices of the moves to show.
fn notable_moves<'a>(
    refinement: &Refinement,
    prefixes: impl Iterator<Item = &'a Prefix>,
) -> Vec<usize> {
    let length = refinement.path.moves.len();
    if length <= SHORT_PATH {
        return (0..length).collect();
    }
    let (mut essential, mut changes) = (BTreeSet::from([0, length - 1]), BTreeSet::new());
    if let Basis::Typed { position, .. } = refinement.basis {
        essential.insert(position.saturating_sub(1));
    }
    for prefix in prefixes {
        essential.insert(prefix.end);
        changes.extend(prefix.contradictions.iter().filter(|&&index| index < prefix.end));
        match &prefix.interpolants {
            Interpolants::Values(facts) => changes.extend(
                facts.iter().flat_map(|fact| [fact.positions.start - 1, fact.positions.end - 1]),
            ),
            Interpolants::Formulas(formulas, _) => changes.extend(
                (0..prefix.end).filter(|&index| !formulas[index].is_same(&formulas[index + 1])),
            ),
        }
    }
    changes.extend(refinement.path.nodes[1..].iter().map(|node| node.0 - 1));
    essential
        .extend(changes.iter().take(MOST_ROWS / 2).chain(changes.iter().rev().take(MOST_ROWS / 2)));
    essential.into_iter().collect()
}
