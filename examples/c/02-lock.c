// A lock that is always released
// The first abstraction forgets the lock. One refinement brings it back,
// and nothing else about the program is ever tracked.
// Only assertions are checked, and integers wrap around.
// expect: verified
// options: --domain value --property unreach-call --overflow wrap
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main() {
  int locked = 0;
  int served = 0;
  while (__VERIFIER_nondet_int()) {
    assert(!locked);
    locked = 1;
    served = served + 1;
    locked = 0;
  }
}
