// The midpoint that overflows
// The sum of two indices need not fit in an int. Each check has its own
// verdict, and the Result tab steps through the run that fails.
// expect: failed
#include <assert.h>
int __VERIFIER_nondet_int(void);

int midpoint(int low, int high) {
  return (low + high) / 2; // error: overflow
}

int main() {
  int low = __VERIFIER_nondet_int();
  int high = __VERIFIER_nondet_int();
  if (0 <= low && low <= high) {
    int middle = midpoint(low, high);
    assert(middle >= low);
  }
}
