// An interpolant for any number of rounds
// The first path skips the loop, yet Farkas' lemma finds what every round
// keeps. Only assertions are checked, in the runs without overflow.
// expect: verified
// options: --domain predicate --property unreach-call
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main() {
  int total = __VERIFIER_nondet_int();
  int left = total, moved = 0;
  while (left != 0) {
    left--;
    moved += 2;
  }
  assert(moved == 2 * total);
}
