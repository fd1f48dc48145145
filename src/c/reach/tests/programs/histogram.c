// Counts up to a thousand marks by tens.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  unsigned bins[11] = {0};
  int n = __VERIFIER_nondet_int();
  if (n > 1000)
    return 1;
  for (int i = 0; i < n; i++) {
    int mark = __VERIFIER_nondet_int();
    if (mark >= 0 && mark <= 100)
      bins[mark / 10]++;
  }
}
