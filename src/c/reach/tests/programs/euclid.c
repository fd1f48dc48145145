// The divisor is tested before each remainder.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  int a = __VERIFIER_nondet_int(), b = __VERIFIER_nondet_int();
  if (a <= 0 || b < 0)
    return 1;
  while (b != 0) {
    int rest = a % b;
    a = b;
    b = rest;
  }
  assert(a > 0);
}
