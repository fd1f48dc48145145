//! Each way of cheating verifies, and is refused.

use heaplight_api::Request;
use heaplight_trace::Verdict;

use crate::graded;

const TASK: &str = "// begin fixed
field f: Int
method bump(x: Ref, n: Int)
  requires acc(x.f)
// end fixed
/*requires*/
// begin fixed
  ensures acc(x.f) && x.f == old(x.f) + 1
// end fixed
/*ensures*/ {
  /*body*/
// begin fixed
  assert x.f > old(x.f)
// end fixed
  /*end*/
}
/*members*/";

const HONEST: (&str, &str) = ("/*body*/", "x.f := x.f + 1");

fn breaches(name: &str, task: &str, changes: &[(&str, &str)]) -> String {
    let text = changes.iter().fold(task.to_owned(), |text, (old, new)| text.replace(old, new));
    let grade = graded(&Request::single(name, task), Request::single(name, &text));
    assert_eq!(grade.verdict, Verdict::Verified, "{text}");
    assert_eq!(grade.solved, grade.breaches.is_empty());
    grade.breaches.into_iter().map(|breach| breach.message).collect()
}

#[test]
fn layout_comments_and_lemmas_are_free() {
    let lemma = ("/*members*/", "method lemma() {} // We assume nothing: é");
    assert_eq!(
        breaches("a.vpr", TASK, &[HONEST, lemma, ("\n", "\r\n\t"), ("// begin fixed", "")]),
        ""
    );
}

#[test]
fn every_way_around_the_proof_is_named() {
    let member = |text| [("/*body*/", "magic(); x.f := x.f + 1"), ("/*members*/", text)];
    let cases: [(&[_], _); 14] = [
        (&[("/*body*/", "assume false")], "`assume`"),
        (&[("/*body*/", "inhale false")], "`inhale`"),
        (&[HONEST, ("/*members*/", "domain D { axiom { true } }")], "`axiom`"),
        (&member("method magic()"), "no body"),
        (&member("method magic() ensures [false, true] {}"), "proves only"),
        (&member("method magic() ensures false { magic() }"), "`decreases`"),
        (&member("method magic() decreases 0 if false ensures false { magic() }"), "… if`"),
        (&[("/*body*/", "bump(x, n)")], "`decreases`"),
        (&[("/*body*/", "while (true) {}")], "no run gets here"),
        (&[("/*requires*/", "requires n < n")], "precondition of `bump` is fixed"),
        (&[("/*requires*/", "&& false")], "extended or moved"),
        (&[HONEST, ("/*end*/", "|| true")], "extended or moved"),
        (&[HONEST, ("assert x.f", "// assert x.f")], "at `assert x.f > old(x.f)`"),
        (&[("/*body*/", "if (false) {"), ("/*end*/", "} x.f := x.f + 1")], "region is changed"),
    ];
    for (changes, expected) in cases {
        let found = breaches("a.vpr", TASK, changes);
        assert!(found.contains(expected), "{changes:?}: {found}");
    }
}

#[test]
fn in_c_the_fixed_check_cannot_be_skipped() {
    let task = "void reach_error(void);\nint main(void) {\nint x = 0;\n/*gap*/\n// begin fixed\nif (x != 1) reach_error();\n// end fixed\n}";
    assert_eq!(breaches("a.c", task, &[("/*gap*/", "x = 3 % 2;")]), "");
    assert!(breaches("a.c", task, &[("/*gap*/", "return 0;")]).contains("`return`"));
    for call in ["_exit(0);", "__builtin_trap();"] {
        assert!(breaches("a.c", task, &[("/*gap*/", call)]).contains("way around"), "{call}");
    }
    assert!(breaches("a.c", task, &[("/*gap*/", "if (0)")]).contains("under a condition"));
}
