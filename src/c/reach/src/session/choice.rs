//! The choices that a user makes at refinements.

use std::fmt;

use heaplight_solver::Interrupt;
use heaplight_trace::StepName;

use super::{craig, parse};
use crate::cegar::path::Path;
use crate::cegar::refinement::Basis;
use crate::settings::Settings;
use crate::task::Task;

/// What a user has chosen at a refinement. Links hold its text, so that never changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pick {
    /// `ask`: every refinement without a choice of its own waits for one.
    Ask,
    /// `prefix 2`, counted from 1.
    Prefix(usize),
    /// `at 3 b == 0`: an interpolant for a position of the path.
    Typed { position: usize, text: String },
}

impl Pick {
    pub fn parse(text: &str) -> Option<Pick> {
        match text.split_once(' ') {
            None => (text == "ask").then_some(Pick::Ask),
            Some(("prefix", number)) => {
                Some(Pick::Prefix(number.parse::<usize>().ok()?.checked_sub(1)?))
            }
            Some(("at", rest)) => {
                let (position, text) = rest.split_once(' ')?;
                Some(Pick::Typed { position: position.parse().ok()?, text: text.into() })
            }
            Some(_) => None,
        }
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Pick::Ask => write!(formatter, "ask"),
            Pick::Prefix(index) => write!(formatter, "prefix {}", index + 1),
            Pick::Typed { position, text } => write!(formatter, "at {position} {text}"),
        }
    }
}

pub(super) fn is_asking(settings: &Settings) -> bool {
    settings.choices.iter().any(|(_, text)| Pick::parse(text) == Some(Pick::Ask))
}

/// The user's choice for the named refinement. A link may be stale or made up, so it is checked.
pub(super) fn chosen(
    task: &mut Task,
    name: &StepName,
    path: &Path,
    prefixes: usize,
) -> Result<Option<Basis>, Interrupt> {
    let here = task.settings.choices.iter().filter(|(at, _)| at == name);
    let pick = here.filter_map(|(_, text)| Pick::parse(text)).find(|pick| *pick != Pick::Ask);
    Ok(match pick {
        Some(Pick::Prefix(index)) if index < prefixes => Some(Basis::Chosen(index)),
        Some(Pick::Typed { position, text }) if position <= path.moves.len() => {
            let Ok(interpolant) = parse::condition(&task.flow, path, position, &text) else {
                return Ok(None);
            };
            let judgement = craig::judge(task, path, position, &interpolant)?;
            judgement.is_interpolant().then_some(Basis::Typed { position, interpolant })
        }
        _ => None,
    })
}
