// The counter stops exactly at its limit.
// expect: verified
// refinement over predicates, without overflow
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  int seconds = 86400;
  while (seconds > 0)
    seconds--;
  assert(seconds == 0);
}
