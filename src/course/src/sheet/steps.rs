//! Links from a lesson's text to a step of one of its programs: `step:a.vpr?line=7&kind=fold&n=2`.

use heaplight_api::Mark;
use heaplight_source::Span;
use serde::Serialize;
use ts_rs::TS;

use super::listing::Listing;

#[derive(Debug, Serialize, TS)]
pub struct StepLink {
    pub listing: String,
    pub mark: Option<Mark>,
    pub tab: Option<String>,
    /// What the step's view is stated to contain.
    #[serde(skip)]
    pub shows: Vec<String>,
}

impl StepLink {
    /// `target` is what follows `step:`.
    pub(super) fn read(target: &str, listings: &[&Listing]) -> Option<StepLink> {
        let (name, query) = target.split_once('?').unwrap_or((target, ""));
        let listing = listings.iter().find(|listing| listing.name == name)?;
        let mut link = StepLink { listing: name.into(), mark: None, tab: None, shows: Vec::new() };
        for (key, value) in query.split('&').filter_map(|part| part.split_once('=')) {
            let index = value.parse::<u32>().ok().and_then(|number| number.checked_sub(1));
            match key {
                "tab" => link.tab = Some(value.into()),
                "kind" => link.mark.get_or_insert_default().kind = Some(value.into()),
                "n" => link.mark.get_or_insert_default().occurrence = index?,
                "line" => {
                    let span = line_span(&listing.request.programs[0].text, index?)?;
                    link.mark.get_or_insert_default().span = Some(span);
                }
                _ => return None,
            }
        }
        Some(link)
    }
}

fn line_span(text: &str, index: u32) -> Option<Span> {
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(index as usize).map(str::len).sum();
    Some((start..start + lines.next()?.len() - 1).into())
}
