//! A limit gives `unknown`, never `failed` and never `verified`.

use heaplight_trace::Verdict;

use crate::verify;

fn verdict(text: &str) -> Verdict {
    verify(text, Default::default(), false).0.outcome().verdict
}

const COUNT: &str =
    "function count(n: Int): Int requires n >= 0 decreases n { n == 0 ? 0 : 1 + count(n - 1) }";

#[test]
fn a_computation_that_is_too_long_is_undecided() {
    assert_eq!(
        verdict(&format!("{COUNT} method m() {{ assert count(5000) == 5000 }}")),
        Verdict::Unknown
    );
}

#[test]
fn an_open_question_refutes_nothing() {
    assert_eq!(
        verdict(&format!("{COUNT} method m() {{ refute count(5000) == 5000 }}")),
        Verdict::Unknown
    );
}

#[test]
fn a_function_follows_a_list_further_than_the_stack_would() {
    let pushes =
        "cell := new(next); cell.next := head; fold List(cell); head := cell; ".repeat(160);
    let text = format!(
        "field next: Ref
         predicate List(x: Ref) {{ acc(x.next) && (x.next != null ==> List(x.next)) }}
         function odd(x: Ref): Bool requires List(x) {{ unfolding List(x) in x.next == null || !odd(x.next) }}
         method m() {{ var head: Ref := null; var cell: Ref; {pushes} assert !odd(head) }}"
    );
    assert_eq!(verdict(&text), Verdict::Verified);
}
