// The counter passes n, which may be the largest int.
// expect: failed Overflow
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  int n = __VERIFIER_nondet_int();
  unsigned last = 0;
  for (int i = 1; i <= n; i++)
    last = i;
  return last == 7;
}
