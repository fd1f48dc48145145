//! A short hunt for false proofs. `HEAPLIGHT_PROGRAMS` sets how many faulty programs each setting gets.

use heaplight_api::Request;
use heaplight_hunt::{Hunt, Language};
use heaplight_trace::Verdict;
use serde_json::{Value, json};

use crate::{begin, finish};

fn hunt(language: Language, seed: u64, options: Value) {
    let programs = std::env::var("HEAPLIGHT_PROGRAMS").map_or(60, |count| count.parse().unwrap());
    let hunt = Hunt { language, trusts_termination: false, seed, programs, deadline: None };
    let verifies = |text: &String| {
        let options = serde_json::from_value(options.clone()).unwrap();
        let request = Request::single(&format!("a.{}", language.extension()), text);
        finish(begin(&Request { options, ..request }, false)).outcome().verdict == Verdict::Verified
    };
    let catch = hunt.run(&mut |texts| texts.iter().map(verifies).collect());
    let texts: Vec<_> = catch.false_proofs.iter().map(|proof| &*proof.text).collect();
    assert!(texts.is_empty(), "these have a failing run, and verify:\n{}", texts.join("\n"));
    assert!(catch.verified * 12 >= programs, "only {} programs verify", catch.verified);
}

#[test]
fn the_executor_proves_nothing_false() {
    hunt(Language::Viper, 1, json!({}));
}

#[test]
fn nor_with_each_switch_the_other_way() {
    let techniques = json!({
        "compression": false,
        "disjointness": false,
        "conditionalChunks": true,
        "branchOnPure": true,
        "joinBranches": true,
    });
    hunt(Language::Viper, 2, json!({ "techniques": techniques }));
}

#[test]
fn nor_does_vc_generation() {
    hunt(Language::Viper, 5, json!({ "engine": "vcg" }));
}

#[test]
fn nor_is_anything_false_proved_of_chalice() {
    hunt(Language::Chalice, 4, json!({}));
}
