//! A member's result does not depend on what else is verified, or on whether steps are recorded.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::verify;

const PROGRAMS: [&str; 3] = [
    include_str!("programs/functions.vpr"),
    include_str!("programs/quantified.vpr"),
    include_str!("programs/collections.vpr"),
];

/// By name, each member's verdict, errors and questions.
fn results(text: &str, record: bool) -> Vec<String> {
    let (run, sources) = verify(text, Default::default(), record);
    let outcome = run.outcome();
    let describe = |member: &heaplight_trace::MemberOutcome| {
        let errors = outcome.diagnostics.iter().filter(|it| member.span.contains(it.span));
        let errors: Vec<_> =
            errors.map(|it| (&it.id, &it.message, sources.text(it.span))).collect();
        format!("{} {:?} {errors:?}", member.name, member.verdict)
    };
    let mut results: Vec<String> = outcome.members.iter().map(describe).collect();
    results.sort();
    results.push(format!("{:?}", outcome.statistics));
    results
}

fn shuffled() -> impl Strategy<Value = (&'static str, Vec<&'static str>)> {
    let declarations = |text: &'static str| {
        (Just(text), Just(text.trim().split("\n\n").collect::<Vec<_>>()).prop_shuffle())
    };
    prop::sample::select(&PROGRAMS[..]).prop_flat_map(declarations)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn the_order_of_declarations_changes_nothing((text, declarations) in shuffled()) {
        prop_assert_eq!(results(&declarations.join("\n\n"), true), results(text, false));
    }
}
