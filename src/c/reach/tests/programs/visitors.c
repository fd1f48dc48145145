// A counter without a limit overflows after two thousand million rounds.
// expect: failed Overflow
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  int visitors = 0;
  while (__VERIFIER_nondet_int())
    visitors++;
  assert(visitors >= 0);
}
