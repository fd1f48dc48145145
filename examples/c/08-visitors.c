// A counter without a limit
// The assertion holds, but after two thousand million rounds the counter
// overflows. Switch that check off to count in unbounded integers.
// expect: failed
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main() {
  int visitors = 0;
  while (__VERIFIER_nondet_int()) {
    visitors++; // error: overflow
  }
  assert(visitors >= 0);
}
