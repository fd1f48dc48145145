//! The further runs that tell whether a submission verifies only because nothing gets to its checks.

use heaplight_reach::Domain;

use super::fixed::Tokens;
use crate::options::PermissionEngine;
use crate::{EngineKind, Language, Options, Request};

/// Fixed code that starts so is not meant to be reached from the statement before it.
const NOT_REACHED: [&str; 5] = ["case", "else", "reach_error", "__VERIFIER_error", "__assert_fail"];

/// Only symbolic execution finds vacuous proofs, so it repeats the work of VC generation. In C, each
/// probe has an error put in front of a fixed statement, and has to fail.
pub fn probes(task: &Request, submission: &Request) -> Vec<Request> {
    let with = |options| Request { options, choices: Vec::new(), ..submission.clone() };
    let options = submission.options.clone();
    match submission.engine() {
        Some(EngineKind::Vcg | EngineKind::Compare) => {
            vec![with(Options { engine: PermissionEngine::Symex, compare: false, ..options })]
        }
        Some(EngineKind::Cegar) => {
            let options = Options { domain: Domain::Auto, error_label: None, ..options };
            let probe = |offset: u32| {
                let mut probe = with(options.clone());
                probe.programs[0].text.insert_str(offset as usize, "reach_error(); ");
                probe
            };
            waypoints(task, submission).into_iter().map(probe).collect()
        }
        _ => Vec::new(),
    }
}

/// Where the fixed statements start that some run must reach: the first after each gap, and the
/// last one of `main`.
pub(super) fn waypoints(task: &Request, submission: &Request) -> Vec<u32> {
    let ([given], [answer], Some(Language::C)) =
        (&task.programs[..], &submission.programs[..], submission.language())
    else {
        return Vec::new();
    };
    let mut tokens = Tokens::new(answer, Language::C);
    if tokens.adopt_regions(&Tokens::new(given, Language::C)).is_err() {
        return Vec::new();
    }
    let after_gaps = tokens.regions.iter().map(|region| region.start);
    let mut positions: Vec<_> =
        after_gaps.filter(|&it| tokens.depth(it) > 0 && is_waypoint(&tokens, it)).collect();
    positions.extend(last_of_main(&tokens).filter(|last| !positions.contains(last)));
    positions.into_iter().map(|position| tokens.span(position).start).collect()
}

/// What follows a `return` is reached by a jump, if at all.
fn last_of_main(tokens: &Tokens) -> Option<usize> {
    let main = tokens.words.windows(2).rposition(|pair| pair == ["main", "("])?;
    let (mut depth, mut last) = (0, None);
    for (position, &word) in tokens.words.iter().enumerate().skip(main) {
        if depth == 1 && is_waypoint(tokens, position) {
            last = tokens.is_fixed(&(position..position + 1)).then_some(position).or(last);
            if word == "return" {
                break;
            }
        }
        depth += i32::from(matches!(word, "{" | "(")) - i32::from(matches!(word, "}" | ")"));
        if word == "}" && depth == 0 {
            break;
        }
    }
    last
}

fn is_waypoint(tokens: &Tokens, position: usize) -> bool {
    match &tokens.words[position.saturating_sub(1)..] {
        [_, _, ":", ..] | [_, "assert", "(", "0" | "false", ")", ..] => false,
        [";" | "{" | "}", word, ..] => {
            word.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '*'))
                && !NOT_REACHED.contains(word)
        }
        _ => false,
    }
}
