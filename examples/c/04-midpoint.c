// The midpoint that overflows
// Integers wrap around, so the sum of two indices can be negative. The
// Result tab steps through the run that shows it.
// expect: failed
#include <assert.h>
int __VERIFIER_nondet_int(void);

int midpoint(int low, int high) {
  return (low + high) / 2;
}

int main() {
  int low = __VERIFIER_nondet_int();
  int high = __VERIFIER_nondet_int();
  if (0 <= low && low <= high) {
    int middle = midpoint(low, high);
    assert(middle >= low); // error: error.reachable
  }
}
