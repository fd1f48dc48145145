// Climbs some stairs, and comes down again.
// expect: verified
// refinement over predicates, without overflow
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  int steps = 0, height = 0;
  while (__VERIFIER_nondet_int()) {
    steps++;
    height += 17;
  }
  while (steps > 0) {
    steps--;
    height -= 17;
  }
  assert(height == 0);
}
