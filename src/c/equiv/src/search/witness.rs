//! When the runs of the two versions on one input tell them apart.

use super::bench::{Bench, Gap, Runs, Way};
use super::inputs::Input;
use super::outputs::{End, Outcome};
use crate::model::{Both, Version};

pub struct Witness {
    pub input: Input,
    /// The version whose run it is.
    pub version: Version,
    pub way: Way,
    pub claim: Claim,
    pub runs: Both<Runs>,
    /// A version whose runs could not all be followed. Then this is only a candidate.
    pub doubt: Option<(Version, Gap)>,
}

pub enum Claim {
    /// The old version is defined on this input, and the new one is not.
    Undefined,
    /// No run of the other version has this outcome.
    Outcome(Outcome),
}

/// Gives the runs back if they show no difference.
pub fn tell_apart(
    bench: &Bench,
    input: &Input,
    runs: Both<Runs>,
) -> Result<Box<Witness>, Box<Both<Runs>>> {
    let gap = |version: Version| runs[version].gap.map(|gap| (version, gap));
    // For the partial question with threads, ending on no schedule is a difference too.
    let counts = |version: Version| {
        !runs[version].possible.is_empty() || bench.has_threads && bench.is_partial
    };
    let mut found = Vec::new();
    if let Some(way) = runs.new.fault.as_ref().filter(|_| !runs.old.outcomes.is_empty()) {
        found.push((gap(Version::Old), Version::New, way, Claim::Undefined));
    }
    for version in [Version::New, Version::Old] {
        let other = version.other();
        let lone =
            runs[version].outcomes.iter().find(|(outcome, _)| !runs[other].may_give(outcome));
        if let (true, Some((outcome, way))) = (counts(other), lone) {
            // A run of the old version that was not followed might be undefined.
            let doubt = gap(other).or(if bench.is_partial { None } else { gap(Version::Old) });
            found.push((doubt, version, way, Claim::Outcome(outcome.clone())));
        }
    }
    let rank = |doubt: &Option<_>, version, claim: &Claim| {
        let is_plain = matches!(claim, Claim::Outcome(it) if it.end != End::Never);
        (doubt.is_some(), is_plain, version == Version::New)
    };
    match found.into_iter().min_by_key(|(doubt, version, _, claim)| rank(doubt, *version, claim)) {
        Some((doubt, version, way, claim)) if !runs.old.may_fault && runs.old.fault.is_none() => {
            Ok(Box::new(Witness {
                input: input.clone(),
                version,
                way: way.clone(),
                claim,
                doubt,
                runs,
            }))
        }
        _ => Err(Box::new(runs)),
    }
}
