//! All schedules of small programs, by saving and restoring states.

use std::collections::HashSet;

use heaplight_c::{Fault, Options, Property};
use heaplight_c_semantics::machine::{Mode, Stop, Witness};

use crate::{compile, machine};

/// The faults that some schedule reaches. The search must end, so states have to repeat.
fn faults(worker: &str, end: &str) -> HashSet<Fault> {
    let text = format!(
        "int count, *shared; pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
         int depth(int n) {{ int own = n, *p = &own; return n ? depth(n - 1) + *p : 0; }}
         void *work(void *argument) {{ {worker} return argument; }}
         int main() {{
           pthread_t first, second; void *result;
           pthread_create(&first, 0, work, &count); pthread_create(&second, 0, work, 0);
           pthread_join(first, &result); pthread_join(second, 0);
           assert(result == &count); {end}
         }}"
    );
    let options = Options { properties: vec![Property::UnreachCall], ..Options::default() };
    let program = compile(&text, &options);
    let mut machine = machine(&program, Mode::Stepping);
    let mut pending = vec![machine.save(&program)];
    let mut seen = HashSet::new();
    let mut faults = HashSet::new();
    while let Some(state) = pending.pop() {
        assert!(seen.len() < 100_000, "the states do not repeat");
        for thread in 0..state.threads().len() {
            machine.restore(&program, &state, thread);
            if !machine.is_enabled(&program) {
                continue;
            }
            match machine.step(&program, &mut Witness::default()) {
                Stop::Error(edge) => faults.extend(program[edge].action.fault()),
                Stop::Undefined(_) => faults.extend([Fault::InvalidWrite]),
                Stop::Took(_) | Stop::Entered(_) | Stop::Returned(_) | Stop::Finished => {
                    let next = machine.save(&program);
                    if seen.insert(next.clone()) {
                        pending.push(next);
                    }
                }
                other => panic!("{other:?}"),
            }
        }
    }
    faults
}

#[test]
fn a_lock_prevents_a_lost_update() {
    let update = "int old = count; count = old + 1;";
    assert_eq!(faults(update, "assert(count == 2);"), [Fault::Assertion].into());
    let locked = format!("pthread_mutex_lock(&lock); {update} pthread_mutex_unlock(&lock);");
    assert_eq!(faults(&locked, "assert(count == 2);"), [].into());
}

#[test]
fn each_thread_has_its_own_locals() {
    assert_eq!(faults("int n = argument ? 2 : 1; assert(depth(n) == 2 * n - 1);", ""), [].into());
}

#[test]
fn a_loop_that_allocates_and_frees_comes_back_to_its_states() {
    assert_eq!(faults("while (1) { int *p = malloc(4); *p = 1; free(p); }", ""), [].into());
}

#[test]
fn a_block_that_another_thread_has_freed_is_dead() {
    let worker = "if (argument) { int *p = malloc(4); shared = p; free(p); malloc(4); }
        else { int *p = shared; if (p) *p = 1; }";
    assert_eq!(faults(worker, ""), [Fault::InvalidWrite].into());
}
