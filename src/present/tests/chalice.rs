//! What the Threads tab shows, and how errors are worded.

use heaplight_present::chalice::compile;
use heaplight_present::chalice::threads::{LockMode, PartyKind, Threads, ThreadsView};
use heaplight_present::symex::Presenter;
use heaplight_solver::Solver;
use heaplight_source::Sources;
use heaplight_symex::{Settings, Verification};
use heaplight_trace::StepId;

/// The view at the last step of the statement that starts with the given text.
fn view_at(text: &str, statement: &str) -> ThreadsView {
    let sources = Sources::single("test.chalice", text);
    let program = compile(&sources, Default::default()).unwrap().program;
    let settings = Settings { record: true, ..Settings::default() };
    let mut run =
        Verification::new(program.into(), sources.clone(), Solver::child_process(), settings);
    while !run.advance().unwrap() {}
    let start = text.find(statement).unwrap() as u32;
    let step = run.trace().steps().iter().rposition(|step| step.span.start == start).unwrap();
    Threads::new(sources, Default::default())
        .view(Presenter(&run), step as StepId)
        .unwrap()
        .unwrap()
}

const PROGRAM: &str = "channel Ch() class C { var f: int var g: int invariant acc(g)
        method work(c: Ch) requires acc(f, 40) && credit(c) ensures acc(f, 40) {}
        method main(other: C) requires rd(other.mu) && waitlevel << other {
            var a := new C; share a; var c := new Ch between waitlevel and a
            fork t := a.work(c); acquire a; send c(); release a; join t
        } }";

#[test]
fn permissions_are_with_a_thread_from_its_fork_to_its_join() {
    for (statement, has_cargo) in [("fork t", true), ("join t", false)] {
        let view = view_at(PROGRAM, statement);
        let thread = view.parties.iter().find(|party| party.is_active).unwrap();
        assert_eq!(
            (thread.kind, &*thread.name, thread.has_cargo),
            (PartyKind::Thread, "t", has_cargo)
        );
        let cargo: Vec<_> =
            thread.cargo.iter().map(|it| (&*it.location, &*it.amount.text)).collect();
        assert_eq!(cargo, [("a₁.f", "40%")]);
    }
}

#[test]
fn locks_debts_and_levels_are_shown_while_they_last() {
    let view = view_at(PROGRAM, "acquire a");
    assert_eq!((&*view.locks[0].object, view.locks[0].mode), ("a₁", LockMode::Write));
    assert_eq!((&*view.credits[0].channel, view.credits[0].is_debt), ("c₁", true));
    assert_eq!(view.chains, [&["waitlevel₀", "other₀"][..], &["waitlevel₀", "c₁", "a₁"]]);
    assert_eq!(view.unordered, [["other₀", "a₁"], ["other₀", "c₁"]]);
    let view = view_at(PROGRAM, "release a");
    assert!(view.locks.is_empty() && view.credits.is_empty());
}

#[test]
fn a_party_is_one_whatever_it_is_called() {
    let text = "class C { method run() {} method main() {
        var a := new C; share a; var b := a; acquire a; release b
        a := new C; share a; fork run(); fork run(); fork t := run(); var u := t; join u
    } }";
    let view = view_at(text, "join u");
    let parties: Vec<_> = view.parties.iter().map(|it| (&*it.name, &*it.state)).collect();
    let running = ("", "runs `C.run`");
    assert_eq!(
        parties,
        [("b", "released"), ("a", "shared"), running, running, ("u", "has finished `C.run`")]
    );
    assert!(view.locks.is_empty());
}

#[test]
fn a_deadlock_is_explained_by_two_levels() {
    let text = "class C { method run() requires rd(mu) && waitlevel << mu { lock (this) {} }
        method m(a: C) requires rd(mu) && rd(a.mu) && waitlevel << mu && waitlevel << a {
            fork t := run(); acquire this
            if (a == this) { join t } else { lock (a) {} } release this } }";
    let sources = Sources::single("test.chalice", text);
    let program = compile(&sources, Default::default()).unwrap().program;
    let mut run =
        Verification::new(program.into(), sources, Solver::child_process(), Settings::default());
    while !run.advance().unwrap() {}
    let outcome = run.outcome();
    let messages: Vec<&str> = outcome.diagnostics.iter().map(|error| &*error.message).collect();
    let expected = [
        "This join might fail, or wait for ever. The level of the thread of `t` might not be \
         above that of `this`, which is locked on line 3.",
        "Acquiring `a` might deadlock. The level of `a` might not be above that of `this`, \
         which is locked on line 3.",
    ];
    assert_eq!(messages, expected);
}
