use heaplight_present::cegar::{RefinementView, Views, check_interpolant};
use heaplight_reach::{Analysis, Domain, Selection, Settings};
use heaplight_solver::Solver;
use heaplight_trace::{StepName, Verdict};

use crate::{run, settings, spend, with_prelude};

const DOMAINS: [Domain; 2] = [Domain::Value, Domain::Predicate];

/// A flag explains at once what a counter explains only after a million rounds.
const FLAG_OR_COUNTER: &str = "int main() {
    int flag = 0, count = 0;
    while (count < 1000000) count++;
    if (flag != 0) assert(count == 1000000);
}";

/// Each has spurious paths that both domains can refute, most of them in several ways.
const SPURIOUS: [&str; 6] = [
    "int main() { int a = 0, i = 0, s = 1; while (i < 3) { s = s * 2 % 7; i++; } if (a) assert(s < 2); }",
    "int g; int twice(int x) { g = 1; return x + x; }
     int main() { int y = twice(2); while (any) g = 1; if (y != 4) assert(g == 1); }",
    "int main() { int c = any, on = 0; if (c == 3) { while (any) on = 0; if (c != 3) assert(!on); } }",
    "void set(int *p, int v) { *p = v; }
     int main() { int x, y; set(&x, 1); set(&y, 2); while (any) {} if (x == 2) assert(y == 2); }",
    "int down(int n) { if (n == 0) return 0; return down(n - 1) + 1; } int main() { assert(down(2) == 2); }",
    "int main() { char c = 127; unsigned u = 0; c++; while (any) {} if (u - 1 < 5) assert(c < 0); }",
];

fn recorded(domain: Domain, select: Selection) -> Settings {
    Settings { record: true, ..settings(domain, select) }
}

fn asking(domain: Domain, choices: &[(StepName, String)]) -> Settings {
    let anywhere = StepName { span: Default::default(), kind: "start".into(), occurrence: 0 };
    let choices = [&[(anywhere, "ask".into())], choices].concat();
    Settings { choices, audit: true, ..recorded(domain, Selection::DomainBest) }
}

fn moves(view: &RefinementView) -> Vec<(u32, &str)> {
    view.rows.iter().map(|row| (row.position, &row.text[..])).collect()
}

#[test]
fn the_first_path_has_one_prefix_over_the_counter_and_one_over_the_flag() {
    for domain in DOMAINS {
        let analysis = run(FLAG_OR_COUNTER, recorded(domain, Selection::DomainBest));
        let view = Views::of(&analysis).refinement_view(0, None).unwrap();
        let [counter, flag] = &view.prefixes[..] else { panic!("{:?}", view.prefixes) };
        assert_eq!((&*counter.variables[0].name, counter.score.domain_type), ("count", None));
        assert_eq!((&*flag.variables[0].name, flag.score.domain_type), ("flag", Some(2)));
        assert_eq!(flag.cells.iter().filter(|cell| cell.is_sliced).count(), 1);
        assert_eq!(flag.cells[flag.cells.len() - 2].interpolant, "flag == 0");

        let outcome = Views::of(&analysis).outcome(&crate::sources());
        assert_eq!((outcome.verdict, outcome.statistics.refinements), (Verdict::Verified, 1));
        assert!(outcome.statistics.states < 100);
        assert_eq!(
            Views::of(&analysis).result_view(&crate::sources()).invariants[0].cases,
            ["flag == 0"]
        );
    }
}

#[test]
fn the_worst_prefix_unrolls_the_loop() {
    for domain in DOMAINS {
        let settings = settings(domain, Selection::DomainWorst);
        let analysis =
            Analysis::new(with_prelude(FLAG_OR_COUNTER), settings, Solver::child_process());
        let outcome = Views::of(&spend(analysis, 3_000_000)).outcome(&crate::sources());
        assert_eq!((outcome.verdict, outcome.reason), (Verdict::Unknown, None));
        assert!(outcome.statistics.states > 1000 || outcome.statistics.refinements > 4);
    }
}

#[test]
fn each_strategy_takes_the_prefix_that_it_is_named_for() {
    use Selection::*;
    let over_counter = [None, Shortest, DomainWorst, Narrow, Deep];
    for select in over_counter.into_iter().chain([Longest, DomainBest, Wide, Shallow]) {
        let text = FLAG_OR_COUNTER.replace("1000000", "3");
        let view = Views::of(&run(&text, recorded(Domain::Value, select)))
            .refinement_view(0, Option::None)
            .unwrap();
        let expected = if over_counter.contains(&select) { "count" } else { "flag" };
        assert_eq!(view.precision[0].text, expected, "{select:?}");
    }
}

/// The audit has Z3 check the Craig conditions, and makes the run fail if one does not hold.
#[test]
fn whole_runs_refine_with_craig_interpolants() {
    for (text, domain) in SPURIOUS.into_iter().flat_map(|text| DOMAINS.map(|domain| (text, domain)))
    {
        for select in [Selection::None, Selection::Shortest] {
            let outcome =
                Views::of(&run(text, Settings { audit: true, ..settings(domain, select) }))
                    .outcome(&crate::sources());
            assert_eq!(outcome.verdict, Verdict::Verified, "{domain:?} {select:?} {text}");
            assert!(outcome.statistics.refinements > 0);
        }
    }
}

#[test]
fn refining_with_any_sliced_prefix_excludes_the_path() {
    let mut tried = 0;
    for (text, domain) in SPURIOUS.into_iter().flat_map(|text| DOMAINS.map(|domain| (text, domain)))
    {
        let first = Views::of(&run(text, asking(domain, &[]))).refinement_view(0, None).unwrap();
        assert!(first.is_waiting);
        for prefix in &first.prefixes {
            let analysis =
                run(text, asking(domain, &[(first.name.clone(), prefix.choice.clone())]));
            match Views::of(&analysis).refinement_view(1, None) {
                Some(next) => assert_ne!(moves(&next), moves(&first), "{domain:?} {text}"),
                None => {
                    assert_eq!(
                        Views::of(&analysis).outcome(&crate::sources()).verdict,
                        Verdict::Verified,
                        "{domain:?} {text}"
                    )
                }
            }
            tried += 1;
        }
    }
    assert!(tried > 20, "{tried}");
}

#[test]
fn a_typed_interpolant_is_judged_by_each_condition() {
    let text = "int main() { int spare = 7, x = any, y = x; while (any) { x++; y++; } assert(x == \
         y); return spare; }";
    let mut analysis = run(text, asking(Domain::Predicate, &[]));
    let view = Views::of(&analysis).refinement_view(0, None).unwrap();
    let head = view.rows.iter().find(|row| row.is_loop_head).unwrap().position;
    let mut check = |text| check_interpolant(&mut analysis, 0, head, text).unwrap().unwrap();
    for (text, expected) in [
        ("x == y && x == 0", [false, true, true]),
        ("x >= y", [true, false, true]),
        ("x == y && spare == 7", [true, true, false]),
        ("!(x < y || y < x)", [true, true, true]),
    ] {
        let judged = check(text);
        assert_eq!(
            judged.conditions.iter().map(|condition| condition.holds).collect::<Vec<_>>(),
            expected,
            "{text}"
        );
        assert!(
            judged.conditions[..2]
                .iter()
                .all(|condition| condition.holds == condition.model.is_empty())
        );
        assert_eq!(judged.choice.is_some(), expected == [true; 3]);
    }
    for text in ["x ==", "z == 1", "x); exit(0", "f(x)", "*(int *)x", "x ≤ y"] {
        assert!(check(text).error.is_some(), "{text}");
    }
    let choice = check("x - y == 0").choice.unwrap();
    let refined = run(text, asking(Domain::Predicate, &[(view.name.clone(), choice)]));
    assert_eq!(Views::of(&refined).outcome(&crate::sources()).verdict, Verdict::Verified);

    for forged in
        [format!("at {head} x > y"), "at 999 x == y".into(), "prefix 0".into(), "prefix 9".into()]
    {
        let analysis = run(text, asking(Domain::Predicate, &[(view.name.clone(), forged)]));
        assert!(Views::of(&analysis).refinement_view(0, None).unwrap().is_waiting);
    }
}

#[test]
fn recording_changes_nothing_and_every_step_has_its_views() {
    let faulty = "int main() { int x = 0; while (any) x++; assert(x != 2); }";
    for text in SPURIOUS.into_iter().chain([faulty]) {
        for domain in [Domain::Auto, Domain::Value, Domain::Predicate] {
            let plain = run(text, settings(domain, Selection::Shortest));
            let analysis = run(text, recorded(domain, Selection::Shortest));
            assert!(Views::of(&plain).trace().is_none());
            assert_eq!(
                Views::of(&plain).outcome(&crate::sources()),
                Views::of(&analysis).outcome(&crate::sources())
            );
            for step in 0..Views::of(&analysis).trace().unwrap().steps().len() as u32 {
                let graph = Views::of(&analysis).graph_view(step).unwrap();
                let is_shown = |id| graph.states.iter().any(|state| state.id == id);
                assert!(
                    is_shown(graph.current)
                        && graph.states[1..].iter().all(|state| is_shown(state.parent.unwrap()))
                );
                assert!(
                    Views::of(&analysis).step_view(step).is_some()
                        && Views::of(&analysis).automaton_view(step).is_some()
                );
                assert_eq!(Views::of(&analysis).run_view(step).is_some(), text == faulty);
            }
        }
    }
}

#[test]
fn a_large_graph_is_shown_around_the_step() {
    let analysis = run(
        &FLAG_OR_COUNTER.replace("1000000", "500"),
        recorded(Domain::Value, Selection::Shortest),
    );
    let graph = Views::of(&analysis).graph_view(900).unwrap();
    let accounted: u32 = graph.states.iter().map(|state| 1 + state.skipped + state.hidden).sum();
    assert!(graph.states.len() <= 140 && graph.total > 800);
    assert_eq!(accounted, graph.total);
}
