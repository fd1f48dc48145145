//! The check of one program with threads.

use heaplight_c::{Check, Options};
use heaplight_present::threads::{checks, outcome, step_view};
use heaplight_schedules::ThreadCheck;
use heaplight_source::{Refusal, Sources};
use heaplight_trace::Verdict::{self, Failed, Unknown, Verified};

const GLOBALS: &str = "#include <assert.h>\n#include <pthread.h>\n#include <stdlib.h>
    int x, y, *p; pthread_mutex_t m; pthread_cond_t c; pthread_rwlock_t rw; pthread_barrier_t bar;
    int __VERIFIER_nondet_int(void);
    #define LOCKED(s) pthread_mutex_lock(&m); s; pthread_mutex_unlock(&m);\n";

/// `main` starts the two threads, joins them, and then does `last`.
fn run(first: &str, second: &str, last: &str) -> (ThreadCheck, Sources) {
    let text = format!(
        "{GLOBALS}void *one(void *n) {{ {first} return 0; }}\nvoid *two(void *n) {{ {second} return 0; }}
         int main(void) {{ pthread_t a, b; pthread_barrier_init(&bar, 0, 2);
           pthread_create(&a, 0, one, 0); pthread_create(&b, 0, two, 0);
           pthread_join(a, 0); pthread_join(b, 0); {last} }}"
    );
    let (sources, options) = (Sources::single("a.c", &text), Options::default());
    let mut check = ThreadCheck::new(
        heaplight_c::compile(&sources.files()[0], &options).unwrap(),
        &options,
        &[],
    );
    while !check.advance() {}
    (check, sources)
}

#[track_caller]
fn expect(verdict: Verdict, first: &str, second: &str, last: &str) {
    let outcome = outcome(&run(first, second, last).0);
    assert_eq!(outcome.verdict, verdict, "{first} | {second} | {last}: {outcome:?}");
}

#[test]
fn a_lost_update_is_drawn() {
    let (check, _) = run("x++;", "x++;", "assert(x == 2);");
    let view = step_view(&check, check.trace.steps().len() as u32 - 1).unwrap();
    let schedule = view.schedule.unwrap();
    let rows = schedule
        .events
        .iter()
        .map(|it| format!("{}: {}\n", schedule.lanes[it.lane as usize], it.text));
    insta::assert_snapshot!(rows.collect::<String>() + &view.narration);
}

#[test]
fn synchronisation_orders_the_threads() {
    expect(Verified, "LOCKED(x++)", "LOCKED(x++)", "assert(x == 2);");
    let signal = "LOCKED(x = 1; pthread_cond_signal(&c))";
    expect(Verified, signal, "LOCKED(while (!x) pthread_cond_wait(&c, &m); assert(x))", "");
    expect(Failed, signal, "LOCKED(if (!x) pthread_cond_wait(&c, &m); assert(x))", "");
    let writer = "pthread_rwlock_wrlock(&rw); x++; pthread_rwlock_unlock(&rw);";
    expect(Verified, writer, writer, "assert(x == 2);");
    let reader = writer.replace("wrlock", "rdlock");
    expect(Failed, &reader, &reader, "assert(x == 2);");
    expect(
        Verified,
        "x = 1; pthread_barrier_wait(&bar);",
        "pthread_barrier_wait(&bar); assert(x);",
        "",
    );
    let attempt = "if (!pthread_mutex_trylock(&m)) { x++; pthread_mutex_unlock(&m); }";
    expect(Verified, attempt, attempt, "assert(x >= 1);");
    expect(Failed, attempt, attempt, "assert(x == 2);");
}

#[test]
fn undefined_behaviour_under_some_schedule_is_an_error() {
    expect(Failed, "p = &x; p = 0;", "if (p) *p = 1;", "");
    expect(Failed, "int *q = malloc(4); p = q; free(q);", "int *q = p; if (q) *q = 1;", "");
    let outlived = "int own = 0; pthread_create(&a, 0, one, &own); pthread_exit(0);";
    expect(Failed, "if (n) *(int *)n = 1;", "", outlived);
    expect(Failed, "x = 1; x = 0;", "if (x) y = 10 / x;", "");
    expect(Verified, "x = 1; x = 0;", "int t = x; if (t) y = 10 / t;", "");
}

#[test]
fn shared_operands_are_read_in_any_order() {
    expect(Failed, "x = 1; y = 1;", "assert(y - x != 1);", "");
    expect(Verified, "x = 1; y = 1;", "int later = y; assert(later - x != 1);", "");
    expect(Verified, "x = 1;", "y = 2;", "assert(x + y == 3);");
}

#[test]
fn a_tested_value_is_read_once() {
    expect(Verified, "x = 1;", "switch (x) { case 1: case 0: break; default: assert(0); }", "");
    expect(Verified, "x = 1; x = 0;", "int t = x ?: 7; assert(t);", "");
}

#[test]
fn threads_do_not_share_errno() {
    let text = "#include <errno.h>\n#include <pthread.h>
        void *one(void *n) { errno = 1; return 0; }
        int main(void) { pthread_t a; pthread_create(&a, 0, one, 0); return errno; }";
    let compiled =
        heaplight_c::compile(&Sources::single("a.c", text).files()[0], &Options::default());
    assert!(matches!(compiled, Err(Refusal::Unsupported { .. })));
}

#[test]
fn one_error_does_not_hide_another() {
    let (check, sources) = run("x = 1; y = 1 / y;", "assert(x == 0);", "");
    let failed = checks(&check, &sources).into_iter().filter(|it| it.verdict == Failed);
    assert_eq!(failed.map(|it| it.check).collect::<Vec<_>>(), [Check::Assertions, Check::Division]);
}

#[test]
fn the_reduction_puts_no_thread_off_for_ever() {
    expect(Failed, "for (;;) y = !y;", "assert(x);", "");
    expect(Failed, "for (int t = 0;; t = !t);", "assert(x);", "");
    expect(Failed, "x = 1; __VERIFIER_assume(0);", "assert(!x);", "");
}

#[test]
fn inputs_are_unknown_for_a_proof_and_sampled_for_a_bug() {
    expect(
        Verified,
        "LOCKED(y = __VERIFIER_nondet_int(); x++)",
        "LOCKED(if (y > 5) y = 0; x++)",
        "assert(x == 2);",
    );
    expect(Failed, "y = __VERIFIER_nondet_int();", "assert(y != 3);", "");
    expect(Unknown, "y = __VERIFIER_nondet_int();", "assert(y % 1000 != 771);", "");
}

#[test]
fn a_deadlock_is_a_warning() {
    let (check, _) = run("pthread_mutex_lock(&m);", "pthread_mutex_lock(&m);", "assert(0);");
    let outcome = outcome(&check);
    assert_eq!((outcome.verdict, &*outcome.diagnostics[0].id), (Verified, "threads.deadlock"));
}
