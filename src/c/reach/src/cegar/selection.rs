//! Refinement selection: which of a path's sliced prefixes gives the refinement.
//!
//! Beyer, Löwe and Wendler, *Refinement Selection* (SPIN 2015). Each strategy measures the prefixes
//! by their [`Score`](super::prefix::Score), and takes the least or the greatest:
//!
//! ```text
//! length       the moves up to the contradiction
//! width        the positions whose interpolant speaks of a variable
//! depth        the first such position
//! domain type  1 + the weights of those variables; infinite if one is a loop counter
//! ```

use fastrand::Rng;
use heaplight_solver::Interrupt;

use super::path::Path;
use super::precision::Precision;
use super::prefix::Prefix;
use super::refinement::Basis;
use crate::settings::Selection;
use crate::task::Task;

/// The index of the prefix that the strategy prefers. Among equals it is the first.
pub(crate) fn select(strategy: Selection, prefixes: &[Prefix], random: &mut Rng) -> usize {
    if strategy == Selection::Random {
        return random.u32(..prefixes.len() as u32) as usize;
    }
    (0..prefixes.len()).min_by_key(|&index| cost(strategy, &prefixes[index])).unwrap_or(0)
}

/// The later numbers break ties.
fn cost(strategy: Selection, prefix: &Prefix) -> [i64; 4] {
    let length = i64::from(prefix.score.length);
    let width = i64::from(prefix.score.width);
    let depth = i64::from(prefix.score.depth);
    let domain_type = i64::from(prefix.score.domain_type.unwrap_or(u32::MAX));
    match strategy {
        Selection::None | Selection::Random => [0, 0, 0, 0],
        Selection::Shortest => [length, 0, 0, 0],
        Selection::Longest => [-length, 0, 0, 0],
        // An interpolant for any number of rounds ends a loop's unrolling. Failing that, values are
        // cheaper to track than predicates.
        Selection::DomainBest => {
            [domain_type, prefix.fixed_rounds().into(), prefix.domain() as i64, width]
        }
        Selection::DomainWorst => [-domain_type, 0, 0, 0],
        Selection::Narrow => [width, 0, 0, 0],
        Selection::Wide => [-width, 0, 0, 0],
        Selection::Shallow => [depth, 0, 0, 0],
        Selection::Deep => [-depth, 0, 0, 0],
    }
}

/// Whoever selects for the loop: a strategy, or a user who overrules it.
pub(crate) trait Selector {
    /// None if the loop must wait for the user.
    fn select(
        &mut self,
        task: &mut Task,
        precision: &Precision,
        path: &Path,
        prefixes: &[Prefix],
    ) -> Result<Option<Basis>, Interrupt>;
}
