use heaplight_equiv::model::Version;
use heaplight_present::equiv::{determinism, overview};
use heaplight_trace::Verdict::{Failed, Unknown, Verified};

use crate::{Compared, check, label, outputs, partial, two_threads, versions};

const SWAPS: &str = "static int x1, x2; int o1, o2;";
const LOCKED: &str = "static pthread_mutex_t m; static int x; int o;
    #define LOCK pthread_mutex_lock(&m);\n#define UNLOCK pthread_mutex_unlock(&m);\n";

#[test]
fn the_three_swaps_of_the_talk_lose_its_outputs() {
    for (first, second, input, common, lost) in [
        (
            "«x1 = in; x2 = in;|x2 = in; x1 = in;»",
            "o1 = x1; o2 = x2;",
            ["1", "0"],
            ["0 0", "0 1", "1 1"],
            "1 0",
        ),
        (
            "«x1 = in; o1 = x2;|o1 = x2; x1 = in;»",
            "o2 = x1; x2 = in;",
            ["1", "2"],
            ["0 0", "0 1", "2 0"],
            "2 1",
        ),
        (
            "«o1 = x1; o2 = x2;|o2 = x2; o1 = x1;»",
            "x1 = in; x2 = in;",
            ["0", "1"],
            ["0 0", "1 0", "1 1"],
            "0 1",
        ),
    ] {
        let [old, new] = outputs(&mut check(&two_threads(SWAPS, first, second), Failed), &input);
        assert_eq!(new, common);
        assert_eq!(old.iter().filter(|output| !new.contains(output)).collect::<Vec<_>>(), [lost]);
    }
}

#[test]
fn a_failed_premise_shows_where_the_streams_part() {
    let mut comparison =
        check(&two_threads(SWAPS, "x1 = 5; «x2 = 6|x2 = 7»;", "o1 = x1; o2 = x2;"), Failed);
    let step = comparison
        .mapping()
        .functions
        .iter()
        .find(|function| function.name == "first")
        .unwrap()
        .step
        .unwrap();
    let pair = comparison.step(step).pair.unwrap();
    let streams = pair.streams.unwrap();
    assert_eq!(
        (streams.parting, &*streams.old[1].text, &*streams.new[1].text),
        (Some(1), "W(x2 = 6)", "W(x2 = 7)")
    );
    assert!(pair.new.iter().any(|line| line.event.as_deref() == Some("W(x2, 7)")));
    let witness = overview(&comparison.comparison).unwrap().witness.unwrap().schedule;
    assert_eq!(witness.lanes, ["run", "first", "second"]);
    assert!(witness.events.iter().any(|event| event.lane == 2 && event.text == "read x2 → 6"));
}

#[test]
fn rule_1_allows_private_changes() {
    let recursive = "static int x; int o; void walk(int n, int *r) {
        «int t = x; if (n > 0) { x = n; walk(n - 1, &t); } *r = t;|if (n <= 0) *r = x; else { x = n; walk(n - 1, r); }» }";
    assert_eq!(
        label(
            &check(&two_threads(recursive, "int r; walk(in, &r); o = r;", "x = in;"), Verified),
            "walk"
        ),
        "rule 1"
    );
    for (globals, first, second) in [
        (SWAPS, "for (int «i|k» = 0; «i|k» < in; «i|k»++) x1 = «i + i|2 * k»;", "o1 = x1;"),
        (
            SWAPS,
            "__VERIFIER_atomic_begin(); «x1 = in; x2 = 1;|x2 = 1; x1 = in;» __VERIFIER_atomic_end();",
            "o1 = x1; o2 = x2;",
        ),
        (LOCKED, "LOCK «x += in; x += in;|x += 2 * in;» UNLOCK", "LOCK o = x; UNLOCK"),
        ("static int x; int o; «|void put(int v) { x = v; }»", "«x = in|put(in)»;", "o = x;"),
        (
            "int a[2]; static sem_t s;",
            "a[in & 1] = «in + in|2 * in»; sem_post(&s);",
            "sem_wait(&s); a[0]++;",
        ),
    ] {
        assert_eq!(
            label(&check(&two_threads(globals, first, second), Verified), "first"),
            "rule 1",
            "{first}"
        );
    }
}

#[test]
fn a_read_that_a_call_overwrites_is_dropped() {
    let recursive = "static int x; int o; void walk(int n, int *r) { int t;
        «if (n <= 0) t = x; else|t = x; if (n > 0)» { x = n; walk(n - 1, &t); } *r = t; }";
    check(&two_threads(recursive, "int r; walk(in, &r); o = r;", "x = in;"), Verified);
}

#[test]
fn rule_2_knows_what_can_be_written() {
    let reader = "int t = x1; o1 = «t|t > 9 ? 9 : t»;";
    assert_eq!(
        label(&check(&two_threads(SWAPS, reader, "x1 = in & 7;"), Verified), "first"),
        "rule 2"
    );
    check(&two_threads(SWAPS, reader, "for (int i = 0; i < 11; i++) x1 = i;"), Failed);
    let atomic = "__VERIFIER_atomic_begin(); o1 = «1|2»; «|added++;» __VERIFIER_atomic_end();";
    check(&two_threads("int o1; «|static int added;»", atomic, "«|added++;» o1 = 1;"), Failed);
    check(&two_threads("static int x1 = 10; int o1;", reader, "x1 = 0;"), Failed);
}

#[test]
fn what_another_thread_can_see_is_a_difference() {
    for (globals, first, second) in [
        (SWAPS, "o1 = «2 * x1|x1 + x1»;", "x1 = 1;"),
        (
            "static int x; int o; int get(void) { return x; }",
            "o = «2 * get()|get() + get()»;",
            "x = 1;",
        ),
        ("static int g; int o; void show(void) { o = g; }", "g = «1|2»; show(); g = 0;", "o = 0;"),
        (LOCKED, "LOCK «x++; x++;|x += 2;» UNLOCK", "o = x;"),
        (LOCKED, "LOCK «x++; x++;|x += 2;» UNLOCK", "UNLOCK LOCK o = x; UNLOCK"),
        (LOCKED, "LOCK x++; «UNLOCK LOCK|» x++; UNLOCK", "LOCK o = x; UNLOCK"),
        ("static sem_t s; static int x; int o;", "x = 1; sem_post(&s);", "«sem_wait(&s);|» o = x;"),
        ("int a[2];", "a[0] = «1|2»;", "a[1] = a[0];"),
        ("int o;", "«o = 1; o = 2;|o = 2;»", "exit(0);"),
    ] {
        check(&two_threads(globals, first, second), Failed);
    }
}

#[test]
fn runs_that_repeat_for_ever_give_no_output() {
    for globals in [
        "void stall(int n) { while (n == 1); }",
        "int stall(int n) { return n == 1 ? 1 + stall(n) : 0; }",
        "void stall(int n) { if (n == 1 && x1 < 5) stall(n); }",
    ] {
        let comparison = check(
            &two_threads(
                &format!("{SWAPS} {globals}"),
                "«|stall(in);» o1 = 1;",
                "x1 = 1; stall(0);",
            ),
            Failed,
        );
        assert!(comparison.outcome().diagnostics[0].message.contains("never ends"), "{globals}");
    }
}

#[test]
fn a_search_that_was_cut_gives_only_a_candidate() {
    let starts_many = "void *idle(void *unused) { return 0; }
        void run(void) { for (int i = 0; i < «1|300»; i++) { pthread_t t; pthread_create(&t, 0, idle, 0); pthread_join(t, 0); } }";
    let comparison = check(&format!("#include <pthread.h>\n{starts_many}"), Unknown);
    assert!(overview(&comparison.comparison).unwrap().witness.unwrap().is_candidate);
}

#[test]
fn a_new_deadlock_is_a_warning() {
    let globals = "static pthread_mutex_t m, k; int o;\n#define BOTH(a, b) pthread_mutex_lock(&a); \
         pthread_mutex_lock(&b); o++; pthread_mutex_unlock(&b); pthread_mutex_unlock(&a);\n";
    let text = two_threads(globals, "BOTH(m, k)", "BOTH(«m, k|k, m»)")
        .replace("(void *)in1", "0")
        .replace("(void *)in2", "0");
    assert_eq!(check(&text, Verified).outcome().diagnostics[0].id, "equiv.deadlock");
}

#[test]
fn determinism_is_checked_for_each_version() {
    let mut compared =
        check(&two_threads(LOCKED, "«LOCK|» o++; «UNLOCK|»", "LOCK o++; UNLOCK"), Failed);
    assert_eq!(
        Version::BOTH.map(|it| determinism(&mut compared.comparison.cases[0], it).input.is_some()),
        [false, true]
    );
}

#[test]
fn the_cost_follows_the_change() {
    let function = |index: usize| match index {
        100 => "int f100(int n) { x += «n + n|2 * n»; return n; }\n".into(),
        _ if index.is_multiple_of(25) => format!("int f{index}(int n) {{ x += n; return n; }}\n"),
        _ => format!(
            "int f{index}(int n) {{ for (int i = 0; i < n; i++) x += i; return f{}(n + x); }}\n",
            index - 1
        ),
    };
    let thread = |index: usize| {
        format!("void *t{index}(void *n) {{ f{}((long)n); return 0; }}\n", 25 * index + 24)
    };
    let starts: String =
        (0..8).map(|index| format!("pthread_create(&t, 0, t{index}, (void *)n);")).collect();
    let functions: String = (0..200).map(function).chain((0..8).map(thread)).collect();
    let [old, new] = versions(&format!(
        "#include <pthread.h>\nint x;\n{functions} void run(long n) {{ pthread_t t; {starts} }}"
    ));
    let outcome = Compared::run(&old, &new, partial()).outcome();
    assert_eq!((outcome.verdict, outcome.statistics.z3_queries), (Verified, 1));
}

#[test]
fn a_thread_may_end_by_pthread_exit() {
    let text = |body| {
        format!(
            "#include <pthread.h>\nint g; void *work(void *n) {{ {body} }}
        int main() {{ pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); }}"
        )
    };
    check(&text("g = 1; «pthread_exit(0); g = 2;|return 0;»"), Verified);
    check(&text("g = «1|2»; pthread_exit(0);"), Failed);
}

#[test]
fn the_values_of_handles_are_no_difference() {
    let text = "#include <pthread.h>\npthread_t t, u; void *work(void *n) { return 0; }
        int main() { pthread_create(«&t|&u», 0, work, 0); pthread_create(«&u|&t», 0, work, 0); }";
    check(text, Unknown);
}
