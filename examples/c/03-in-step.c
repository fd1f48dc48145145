// Two variables in step
// No single value explains why this is safe, but a predicate does. Tick
// "You choose" in the Refinement tab, and find it yourself.
// Only assertions are checked, and integers wrap around.
// expect: verified
// options: --domain predicate --property unreach-call --overflow wrap
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main() {
  int opened = __VERIFIER_nondet_int();
  int closed = opened;
  while (__VERIFIER_nondet_int()) {
    opened++;
    closed++;
  }
  assert(opened == closed);
}
