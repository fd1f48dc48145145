//! Sets the rules against the enumeration of all schedules, on small generated pairs.

use std::cell::RefCell;
use std::collections::BTreeMap;

use heaplight_present::equiv::PairResult;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::{Compared, outputs, partial, two_threads, versions};

/// Each is code in which `«old|new»` may or may not be a harmless change. `X` and `Y` are globals.
const CHANGES: [&str; 20] = [
    "X = «t + t|2 * t»;",
    "X = «t|t + 1»;",
    "«X = in; Y = 1;|Y = 1; X = in;»",
    "«t = X; u = Y;|u = Y; t = X;»",
    "t = «X + X|2 * X»;",
    "«t = X;|» t = Y;",
    "«X = 2;|» X = t;",
    "«u = X; if (in) t = u;|if (in) t = X;»",
    "t = X; «|if (t < 0) t = 0;»",
    "t = X; «|if (t == 2) t = 0;»",
    "«X = 1; t = X;|X = 1; t = 1;»",
    "«if (t) X = 1; else X = 2;|X = t ? 1 : 2;»",
    "«if (t) X = 1;|X = t ? 1 : X;»",
    "t = «get()|x»;",
    "«t = get() + get()|t = 2 * get()»;",
    "«add(&t);|t += y;»",
    "for (int i = 0; i < «2|3»; i++) X = i;",
    "for (int i = 0; i < 2; i++) X = «i + t|t + i»;",
    "«X++; X++;|X += 2;»",
    "«|while (X == 2);»",
];

const PLAIN: [&str; 8] =
    ["X = 1;", "X = 2;", "X = in;", "t = X;", "u = X; t += u;", "X++;", "X = in & 1;", "o = t;"];

/// Whether these are harmless depends on the values that are written, which is rule 2's case.
const FILTERS: [&str; 3] =
    ["t = x; «|if (t < 0) t = 0;»", "t = x; «|if (t == 2) t = 0;»", "t = x; «|t &= 3;»"];
const WRITES: [&str; 4] = ["x = 1;", "x = 2;", "x = in & 1;", "x = in & 5;"];

const WRAPPERS: [(&str, &str); 4] = [
    ("", ""),
    ("pthread_mutex_lock(&m);", "pthread_mutex_unlock(&m);"),
    ("__VERIFIER_atomic_begin();", "__VERIFIER_atomic_end();"),
    ("if (in) {", "}"),
];

const GLOBALS: &str = "static pthread_mutex_t m; static int x, y; int o, o1, o2;
    static int get(void) { return x; } static void add(int *p) { *p += y; }";

fn statement(codes: &'static [&'static str]) -> impl Strategy<Value = String> {
    let variables = prop::sample::select(&[("x", "y"), ("y", "x"), ("x", "o")][..]);
    (prop::sample::select(codes), variables, prop::sample::select(&WRAPPERS[..])).prop_map(
        |(code, (first, second), (open, close))| {
            format!("{open} {} {close}", code.replace('X', first).replace('Y', second))
        },
    )
}

fn pair() -> impl Strategy<Value = String> {
    let some = |codes, count: std::ops::Range<usize>| {
        prop::collection::vec(statement(codes), count).prop_map(|statements| statements.concat())
    };
    let general = (some(&PLAIN, 0..2), statement(&CHANGES), some(&PLAIN, 0..2), some(&PLAIN, 0..4));
    let filtered =
        (some(&WRITES, 0..2), statement(&FILTERS), some(&WRITES, 0..1), some(&WRITES, 1..3));
    prop_oneof![3 => general, 1 => filtered].prop_map(|(before, change, after, other)| {
        let first = format!("int t = 0, u = 0; {before} {change} {after} o1 = 3 * t + u;");
        let second = format!("int t = get() & 0, u = 0; {other} add(&t); o2 = t;");
        two_threads(GLOBALS, &first, &second)
    })
}

#[test]
fn whatever_a_rule_proves_enumeration_confirms() {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(150)
    };
    let tally = RefCell::new(BTreeMap::<String, u32>::new());
    let result = TestRunner::new(config).run(&pair(), |text| {
        let [old, new] = versions(&text);
        let mut comparison = Compared::start(&old, &new, partial()).unwrap();
        comparison.comparison.advance().unwrap();
        // Only the rules run here: the search would start after the last pair.
        while comparison
            .mapping()
            .functions
            .iter()
            .any(|function| function.result == PairResult::Waiting)
        {
            comparison.comparison.advance().unwrap();
        }
        let is_proved = comparison.mapping().functions.last().unwrap().result == PairResult::Proved;
        *tally.borrow_mut().entry(crate::label(&comparison, "first")).or_default() += 1;
        for input in [["0", "0"], ["1", "2"], ["2", "-1"], ["-1", "1"]].iter().filter(|_| is_proved)
        {
            let [old, new] = outputs(&mut comparison, input);
            prop_assert_eq!(old, new, "{:?}", input);
        }
        Ok(())
    });
    result.unwrap();
    let tally = tally.into_inner();
    assert!(
        ["rule 1", "rule 2", "premise fails"].iter().all(|label| tally.get(*label) >= Some(&5)),
        "{tally:?}"
    );
}
