// Every element is clamped, however many there are.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int level[50000];

int main(void) {
  int n = __VERIFIER_nondet_int();
  if (n < 0 || n > 50000)
    return 1;
  for (int i = 0; i < n; i++) {
    int reading = __VERIFIER_nondet_int();
    level[i] = reading > 255 ? 255 : reading;
  }
  for (int i = 0; i < n; i++)
    assert(level[i] <= 255);
}
