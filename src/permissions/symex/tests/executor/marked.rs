//! Programs in which `//! ID` marks each line that has an error.

use heaplight_trace::Verdict;

use crate::{all_techniques, errors, verify};

fn has_the_marked_errors(text: &str) {
    let mark = |(line, it): (u32, &str)| Some((line, it.split_once("//! ")?.1.to_owned()));
    let marked: Vec<_> = (1..).zip(text.lines()).filter_map(mark).collect();
    let [usual, others @ ..] = all_techniques();
    let run = verify(text, usual, true);
    assert_eq!(errors(&run), marked);

    let members = run.0.outcome().members;
    for techniques in others {
        for (other, member) in
            verify(text, techniques, false).0.outcome().members.iter().zip(&members)
        {
            let gains_a_proof =
                member.verdict == Some(Verdict::Failed) && other.verdict == Some(Verdict::Verified);
            assert!(!gains_a_proof, "{} with {techniques:?}", member.name);
        }
    }
}

macro_rules! programs {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            has_the_marked_errors(include_str!(concat!("programs/", stringify!($name), ".vpr")));
        }
    )*};
}

programs!(
    definedness,
    unrolling,
    permissions,
    predicates,
    functions,
    control,
    collections,
    quantified,
    wands
);

#[test]
fn a_loop_with_two_entries_is_undecided() {
    let text = "method m(b: Bool) { if (b) { goto inside } while (b) { label inside } }";
    let outcome = verify(text, Default::default(), false).0.outcome();
    assert_eq!(outcome.verdict, Verdict::Unknown);
    assert!(outcome.reason.unwrap().contains("more than one place"));
}
