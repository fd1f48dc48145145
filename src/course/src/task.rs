//! What a lecturer sets: a program with fixed regions, and comments that relax the rules.

use heaplight_api::Request;
use heaplight_outline::Outline;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const BEGIN: &str = "// begin fixed";
const END: &str = "// end fixed";
const ALLOW: &str = "// allow:";

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Exercise {
    /// The blank task, with its options and the files that it may import.
    pub request: Request,
    /// Members that are put into an answer, which must then still verify.
    pub hidden: Vec<String>,
    /// Members whose bodies replace those of an answer, which must then fail.
    pub wrong: Vec<String>,
}

/// A rule that a task relaxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Allowance {
    /// Any member may get further preconditions.
    Preconditions,
    /// `assume`, axioms and members without a body; in C, ending the run.
    Assumptions,
    /// Loops and recursion need not be shown to end.
    Endless,
    /// `goto`, and in C a `return`, `break` or `continue` before fixed code.
    Jumps,
}

pub(crate) struct Task<'a> {
    pub outline: Outline<'a>,
    /// Each as the positions of its significant tokens.
    pub regions: Vec<Vec<usize>>,
    allowances: Vec<Allowance>,
    /// The first word in an `allow` comment that names no rule.
    pub unknown_allowance: Option<&'a str>,
}

impl<'a> Task<'a> {
    /// `significant` tells for each token whether it counts, as a spare semicolon does not.
    pub fn read(outline: Outline<'a>, significant: &[bool]) -> Task<'a> {
        let mut task =
            Task { outline, regions: Vec::new(), allowances: Vec::new(), unknown_allowance: None };
        let mut ranges = Vec::new();
        let mut opened = None;
        for comment in task.outline.tokens.comments.clone() {
            let position = task.outline.tokens.position(comment.start);
            match task.outline.text(comment).trim() {
                BEGIN => _ = opened.get_or_insert(position),
                END => ranges.extend(opened.take().map(|first| first..position)),
                other => task.read_allowances(other.strip_prefix(ALLOW).unwrap_or_default()),
            }
        }
        ranges.extend(opened.map(|first| first..task.outline.tokens.len()));
        for range in ranges {
            let region: Vec<usize> = range.filter(|&position| significant[position]).collect();
            if !region.is_empty() {
                task.regions.push(region);
            }
        }
        task
    }

    fn read_allowances(&mut self, list: &'a str) {
        for word in list.split([',', ' ', '\t']).filter(|word| !word.is_empty()) {
            match serde_json::from_value(word.into()) {
                Ok(allowance) => self.allowances.push(allowance),
                Err(_) => _ = self.unknown_allowance.get_or_insert(word),
            }
        }
    }

    pub fn allows(&self, allowance: Allowance) -> bool {
        self.allowances.contains(&allowance)
    }

    /// Whether the token that starts at an offset is fixed.
    pub fn is_fixed(&self, offset: u32) -> bool {
        let position = self.outline.tokens.position(offset);
        self.regions.iter().any(|region| region.binary_search(&position).is_ok())
    }
}
