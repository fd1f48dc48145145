//! What a run takes over from earlier runs and from other workers changes nothing but its time.

use heaplight_api::{Memory, Move, Request, Run};
use heaplight_trace::Verdict;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::{ask, begin, finish, run};

const VIPER: &str = include_str!("reuse.vpr");
const CHALICE: &str = include_str!("reuse.chalice");

/// Each changes a meaning, so that a member which is not itself edited may stop verifying.
const CHANGES: [(&str, &str); 9] = [
    ("> 0", "> 1"),
    ("> 1", "> 0"),
    (">= 0", ">= -1"),
    (">= -1", ">= 0"),
    ("+ 1", "- 1"),
    ("- 1", "+ 1"),
    ("1/2", "1/4"),
    ("function", "@opaque() function"),
    ("\n", "\n// é\n"),
];

fn request(name: &str, text: &str, engine: &str) -> Request {
    let options = serde_json::from_value(json!({ "engine": engine })).unwrap();
    Request { options, ..Request::single(name, text) }
}

fn edit(text: &str, choice: Index) -> String {
    let places = CHANGES.iter().flat_map(|&(old, new)| {
        let most = if old == "\n" { 4 } else { usize::MAX };
        text.match_indices(old).take(most).map(move |(start, _)| (start, old.len(), new))
    });
    let (start, length, new) = *choice.get(&places.collect::<Vec<_>>());
    [&text[..start], new, &text[start + length..]].concat()
}

/// The verdict must be right before the steps are filled in, and the steps afterwards.
fn assert_is_as_fresh(mut reusing: Run, request: &Request, engine: &str) {
    let mut fresh = run(request);
    assert_eq!(reusing.outcome(), fresh.outcome(), "{}", request.programs[0].text);
    while reusing.lacks_steps() {
        reusing.fill_in();
    }
    assert_eq!(json!(reusing.status()), json!(fresh.status()));
    for step in (0..fresh.status().steps).step_by(5) {
        assert_eq!(reusing.navigate(&Move::To(step)), fresh.navigate(&Move::To(step)));
        let query = json!({ engine: { "step": step } });
        assert_eq!(ask(&mut reusing, query.clone()), ask(&mut fresh, query));
    }
}

fn backlog_after(old: &str, new: &str) -> usize {
    let memory = Memory::default();
    let first = finish(begin(&request("a.vpr", VIPER, "symex"), true).with_memory(memory.clone()));
    assert_eq!(first.outcome().verdict, Verdict::Verified);
    assert!(VIPER.contains(old));
    let edited = request("a.vpr", &VIPER.replacen(old, new, 1), "symex");
    let mut second = begin(&edited, true).with_memory(memory);
    second.advance();
    second.backlog().len()
}

#[test]
fn an_edit_costs_only_the_members_that_it_touches() {
    assert_eq!(backlog_after("field", "// Everything moves.\nfield"), 0);
    assert_eq!(backlog_after("x.f := x.f + 1", "x.f := 1 + x.f"), 1);
    assert_eq!(backlog_after("ensures x.f > 0", "ensures 0 < x.f"), 2);
    // The third one, `content`, is verified first, and so is no backlog.
    assert_eq!(backlog_after("acc(x.f, 1/2) && x.f > 0", "acc(x.f, 1/2) && 0 < x.f"), 2);
}

#[test]
fn helpers_change_no_report() {
    let faulty = VIPER.replace("next(n) > n", "next(n) > n + 1");
    for engine in ["symex", "vcg"] {
        let (request, memory) = (request("a.vpr", &faulty, engine), Memory::default());
        let mut leader = begin(&request, true).with_memory(memory.clone());
        leader.advance();
        let backlog = leader.backlog();
        for share in backlog.chunks(3) {
            let own = Memory::default();
            finish(begin(&request, false).with_memory(own.clone()).with_share(Some(share.into())));
            memory.learn(&own.hand_over()).unwrap();
        }
        assert_eq!(leader.backlog().len(), 1, "only the faulty method is left");
        assert_is_as_fresh(finish(leader), &request, engine);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn a_cached_result_equals_a_fresh_one(
        (name, original) in prop::sample::select(&[("a.vpr", VIPER), ("a.vpr", VIPER), ("a.chalice", CHALICE)][..]),
        engine in prop::sample::select(&["symex", "symex", "vcg"][..]),
        edits in prop::collection::vec(any::<(Index, bool)>(), 10),
    ) {
        let (memory, mut text) = (Memory::default(), original.to_string());
        finish(begin(&request(name, &text, engine), true).with_memory(memory.clone()));
        for (choice, is_undone) in edits {
            text = edit(if is_undone { original } else { &text }, choice);
            let request = request(name, &text, engine);
            let reusing = finish(begin(&request, true).with_memory(memory.clone()));
            assert_is_as_fresh(reusing, &request, engine);
        }
    }
}
