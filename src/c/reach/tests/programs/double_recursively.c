// The depth of the recursion has no bound.
// expect: verified
// without overflow
#include <assert.h>
int __VERIFIER_nondet_int(void);

int twice(int n) {
  if (n <= 0)
    return 0;
  return twice(n - 1) + 2;
}

int main(void) {
  int n = __VERIFIER_nondet_int();
  if (n >= 0)
    assert(twice(n) == 2 * n);
}
