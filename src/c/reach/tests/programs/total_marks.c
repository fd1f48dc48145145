// Ten thousand marks of up to 100 fit in an int.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  int n = __VERIFIER_nondet_int(), total = 0;
  if (n < 1 || n > 10000)
    return 1;
  for (int i = 0; i < n; i++) {
    int mark = __VERIFIER_nondet_int();
    if (mark < 0 || mark > 100)
      return 1;
    total += mark;
  }
  return total / n;
}
