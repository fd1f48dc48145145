// An invariant that interpolation misses
// Refinement would count the rounds one by one. The automatic
// domain also guesses invariants from runs, and proves them.
// expect: verified
#include <assert.h>
unsigned __VERIFIER_nondet_uint(void);

int main() {
  unsigned total = __VERIFIER_nondet_uint();
  unsigned left = total, moved = 0;
  while (left > 0) {
    left--;
    moved += 2;
  }
  assert(moved == 2 * total);
}
