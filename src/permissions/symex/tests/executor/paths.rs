//! Where paths split, and where they are joined.

use heaplight_symex::Techniques;

use crate::verify;

#[test]
fn only_impure_implications_fork_and_conditional_chunks_avoid_that() {
    let text = "field f: Int method m(a: Bool, b: Bool, x: Ref, n: Int) requires (a ==> acc(x.f)) \
         && (b ==> n > 0) {}";
    let paths = |conditional_chunks, branch_on_pure| {
        let techniques = Techniques { conditional_chunks, branch_on_pure, ..Techniques::default() };
        verify(text, techniques, false).0.outcome().statistics.paths
    };
    assert_eq!([paths(false, false), paths(true, false), paths(false, true)], [2, 1, 4]);
}

#[test]
fn many_ifs_in_a_row_share_one_path() {
    let outcome = |count: usize, bound: usize| {
        let ifs =
            (0..count).map(|it| format!("if (b[{it}]) {{ x.f := x.f + 1 }} else {{ keep(x) }}"));
        let text = format!(
            "field f: Int method keep(x: Ref) requires acc(x.f) ensures acc(x.f) && x.f == old(x.f)
             method m(x: Ref, b: Seq[Bool]) requires acc(x.f) && |b| == {count}
             ensures acc(x.f) && x.f <= old(x.f) + {bound} {{ {} }}",
            ifs.collect::<String>()
        );
        let outcome = verify(&text, Techniques::default(), false).0.outcome();
        (outcome.diagnostics.len(), outcome.statistics.paths)
    };
    assert_eq!([outcome(3, 3), outcome(12, 12), outcome(12, 11)], [(0, 9), (0, 2), (1, 2)]);
}

#[test]
fn a_joined_arm_does_not_assign_a_variable_on_the_other_side() {
    let text =
        "method m(b: Bool) { goto on; var x: Int; label on; if (b) { x := 1 } assert x == 1 }";
    let techniques = Techniques { join_branches: true, ..Techniques::default() };
    assert_eq!(verify(text, techniques, false).0.outcome().diagnostics.len(), 1);
}

#[test]
fn what_one_arm_learns_or_holds_does_not_count_for_the_other() {
    let techniques = Techniques { join_branches: true, ..Techniques::default() };
    for (arms, fact) in [
        ("{ inhale acc(x.f) } else { inhale acc(y.f) }", "acc(x.f)"),
        ("{ inhale acc(x.f) && acc(y.f) }", "x != y"),
        ("{ inhale acc(x.f, 1/2) && acc(y.f, 1/2) && x.f != y.f }", "x != y"),
        ("{ inhale forall r: Ref :: r in s ==> acc(r.f) }", "x in s ==> acc(x.f)"),
        ("{ var z: Ref; z := new(f) }", "!(forall r: Ref :: r in s)"),
        ("{ assume false }", "false"),
    ] {
        let errors = |claim: &str| {
            let text = format!(
                "field f: Int method m(b: Bool, x: Ref, y: Ref, s: Set[Ref]) {{ if (b) {arms} assert {claim} }}"
            );
            verify(&text, techniques, false).0.outcome().diagnostics.len()
        };
        assert_eq!([errors(&format!("b ==> ({fact})")), errors(fact)], [0, 1], "{arms}");
    }
}

#[test]
fn many_optional_parts_become_conditional_chunks() {
    let fields: String = (0..14).map(|it| format!("field f{it}: Int ")).collect();
    let parts: Vec<_> = (0..14).map(|it| format!("(b[{it}] ==> acc(x.f{it}))")).collect();
    let text = format!(
        "{fields} predicate P(x: Ref, b: Seq[Bool]) {{ |b| == 14 && {} }}
         method m(x: Ref, b: Seq[Bool]) requires P(x, b) {{ unfold P(x, b); fold P(x, b); x.f3 := 0 }}",
        parts.join(" && ")
    );
    let outcome = verify(&text, Techniques::default(), false).0.outcome();
    assert_eq!((outcome.diagnostics.len(), outcome.statistics.paths), (1, 2));
}
