use heaplight_c::Check;
use heaplight_trace::StepName;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub domain: Domain,
    pub select: Selection,
    /// The checks that the user has switched off.
    pub unchecked: Vec<Check>,
    /// Keeps the steps, for the page.
    pub record: bool,
    /// Has Z3 check the Craig conditions of each selected sequence of interpolants.
    pub audit: bool,
    /// The user's choices at refinements. See [`crate::Pick`] for their text.
    pub choices: Vec<(StepName, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Domain {
    /// Values and predicates together, with other searches beside them.
    #[default]
    Auto,
    Value,
    Predicate,
}

/// Which of the sliced prefixes of a spurious path gives the refinement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    /// The path is interpolated as it is.
    None,
    Shortest,
    Longest,
    #[default]
    DomainBest,
    DomainWorst,
    Narrow,
    Wide,
    Shallow,
    Deep,
    Random,
}

impl Selection {
    pub const ALL: [Selection; 10] = {
        use Selection::*;
        [None, Shortest, Longest, DomainBest, DomainWorst, Narrow, Wide, Shallow, Deep, Random]
    };
}
